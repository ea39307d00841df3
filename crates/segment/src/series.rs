//! A segment as DTW sees it.

use std::f64::consts::TAU;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, CowArray, Ix2, s};
use nnksc_core::{Channel, Kind};

use crate::Normalize;

/// It depends on nothing but the segment itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Treatment {
    pub normalize: Normalize,
    /// A longer segment is thinned to so many frames.
    pub frames: Option<usize>,
    /// The first channel and the one after the last, in place of all.
    pub channels: Option<(usize, usize)>,
}

impl Treatment {
    pub fn apply<'a>(
        self,
        values: ArrayView2<'a, f64>,
        channels: &[Channel],
    ) -> CowArray<'a, f64, Ix2> {
        let (values, channels) =
            (values.slice_move(s![.., self.columns(channels)]), &channels[self.columns(channels)]);
        // z-scores have no origin and no wrap.
        let is_plain =
            self.normalize.is_scored() || channels.iter().all(|own| own.kind == Kind::Plain);
        let mut series =
            if is_plain { values.into() } else { CowArray::from(placed(values, channels)) };
        // Sorted before it is thinned, or a fast tremor would be averaged away.
        if self.normalize == Normalize::Spread {
            series = self.normalize.apply(series.view()).into_owned().into();
        }
        if let Some(frames) = self.frames.filter(|&frames| frames < series.nrows()) {
            series = thinned(series.view(), frames).into();
        }
        match self.normalize {
            Normalize::None | Normalize::Spread => series,
            normalize => normalize.apply(series.view()).into_owned().into(),
        }
    }

    pub fn width(self, channels: &[Channel]) -> usize {
        let is_doubled = |own: &&Channel| !self.normalize.is_scored() && own.kind.turn().is_some();
        self.columns(channels).len()
            + channels[self.columns(channels)].iter().filter(is_doubled).count()
    }

    fn columns(self, channels: &[Channel]) -> Range<usize> {
        self.channels.map_or(0..channels.len(), |(first, end)| {
            first.min(channels.len() - 1)..end.min(channels.len())
        })
    }
}

/// Positions are measured from the segment's own centre, and each angle becomes a point on a
/// circle whose arcs are as long as the angles.
fn placed(values: ArrayView2<f64>, channels: &[Channel]) -> Array2<f64> {
    let centre = |kind: Kind| {
        let own = (0..channels.len()).filter(|&column| channels[column].kind == kind);
        let (sum, count) =
            own.flat_map(|c| values.column(c)).fold((0.0, 0.0), |(sum, n), v| (sum + v, n + 1.0));
        sum / count
    };
    let (position, heading) =
        ([0, 1, 2].map(|axis| centre(Kind::Position(axis))), centre(Kind::Heading));
    let shape = (values.nrows(), Treatment::default().width(channels));
    let mut series = Vec::with_capacity(shape.0 * shape.1);
    for frame in values.rows() {
        for (&value, channel) in frame.iter().zip(channels) {
            match (channel.kind, channel.kind.turn()) {
                (_, Some(turn)) => {
                    let (radius, (sine, cosine)) = (turn / TAU, libm::sincos(value * (TAU / turn)));
                    series.extend([radius * sine, radius * (1.0 - cosine)]);
                }
                (Kind::Position(axis), _) => series.push(value - position[axis]),
                (Kind::Heading, _) => series.push(value - heading),
                _ => series.push(value),
            }
        }
    }
    Array2::from_shape_vec(shape, series).expect("each frame has that width")
}

/// The means of so many equal stretches. Measured from the first frame, a constant channel stays
/// exactly constant.
fn thinned(values: ArrayView2<f64>, frames: usize) -> Array2<f64> {
    let length = values.nrows();
    Array2::from_shape_fn((frames, values.ncols()), |(frame, channel)| {
        // In units of one over `frames` of a frame.
        let (start, end, origin) = (frame * length, (frame + 1) * length, values[[0, channel]]);
        let parts = (start / frames..end.div_ceil(frames)).map(|own| {
            (end.min((own + 1) * frames) - start.max(own * frames)) as f64
                * (values[[own, channel]] - origin)
        });
        origin + parts.sum::<f64>() / length as f64
    })
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_view_takes_its_channels_thins_them_and_then_normalises() {
        let (values, channels) = (
            array![[9.0, 0.0], [9.0, 3.0], [9.0, 6.0]],
            [Channel::new("a", ""), Channel::new("b", "")],
        );
        let apply = |normalize, frames| {
            Treatment { normalize, frames, channels: Some((1, 2)) }
                .apply(values.view(), &channels)
                .into_owned()
        };
        assert_eq!(apply(Normalize::None, Some(2)), array![[1.0], [5.0]]);
        assert_eq!(apply(Normalize::Derivative, Some(3)), array![[3.0], [3.0], [3.0]]);
        assert_eq!(apply(Normalize::Integral, Some(2)), array![[-1.0], [1.0]]);
        assert_eq!(apply(Normalize::Centred, None), array![[-3.0], [0.0], [3.0]]);
        assert_eq!(apply(Normalize::Direction, Some(2)), array![[1.0], [1.0]]);
        let spread = Treatment { normalize: Normalize::Spread, frames: Some(2), channels: None };
        let tremor = array![[1.0], [-1.0], [1.0], [-1.0]];
        assert_eq!(spread.apply(tremor.view(), &channels[..1]), array![[-1.0], [1.0]]);
    }
}
