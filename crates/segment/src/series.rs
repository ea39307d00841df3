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
        series = thinned(series, self.frames.unwrap_or(usize::MAX));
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

/// Positions and headings are measured from the segment's own centre.
pub fn recentred<'a>(values: ArrayView2<'a, f64>, channels: &[Channel]) -> CowArray<'a, f64, Ix2> {
    let mut moved = CowArray::from(values);
    for kind in [Kind::Position(0), Kind::Position(1), Kind::Position(2), Kind::Heading] {
        let own = || (0..channels.len()).filter(|&column| channels[column].kind == kind);
        let (sum, count) =
            own().flat_map(|c| values.column(c)).fold((0.0, 0.0), |(sum, n), v| (sum + v, n + 1.0));
        own().for_each(|column| moved.column_mut(column).mapv_inplace(|value| value - sum / count));
    }
    moved
}

/// Recentred, and each angle becomes a point on a circle whose arcs are as long as the angles.
fn placed(values: ArrayView2<f64>, channels: &[Channel]) -> Array2<f64> {
    let shape = (values.nrows(), Treatment::default().width(channels));
    let mut series = Vec::with_capacity(shape.0 * shape.1);
    for frame in recentred(values, channels).rows() {
        for (&value, channel) in frame.iter().zip(channels) {
            match channel.kind.turn() {
                Some(turn) => {
                    let (radius, (sine, cosine)) = (turn / TAU, libm::sincos(value * (TAU / turn)));
                    series.extend([radius * sine, radius * (1.0 - cosine)]);
                }
                None => series.push(value),
            }
        }
    }
    Array2::from_shape_vec(shape, series).expect("each frame has that width")
}

/// The means of so many equal stretches, unless it has no more frames than that. Measured from
/// the first frame, a constant channel stays exactly constant.
pub fn thinned(values: CowArray<f64, Ix2>, frames: usize) -> CowArray<f64, Ix2> {
    let (length, width) = values.dim();
    if length <= frames {
        return values;
    }
    let values = values.as_standard_layout();
    let values = values.as_slice().expect("it is row-major");
    let (origin, mut sums) = (&values[..width], vec![0.0; frames * width]);
    // Time counts in units of one over `frames` of a frame, so each frame is in at most two stretches.
    let (mut stretch, mut room) = (0, length);
    for frame in values.chunks_exact(width) {
        let mut add = |stretch: usize, share: usize| {
            let terms = sums[stretch * width..].iter_mut().zip(frame).zip(origin);
            let share = f64::from(share as u32);
            terms.for_each(|((sum, value), origin)| *sum += share * (value - origin));
        };
        add(stretch, room.min(frames));
        if room < frames {
            add(stretch + 1, frames - room);
        }
        (stretch, room) = if room <= frames {
            (stretch + 1, length + room - frames)
        } else {
            (stretch, room - frames)
        };
    }
    for sums in sums.chunks_exact_mut(width) {
        sums.iter_mut().zip(origin).for_each(|(sum, origin)| *sum = origin + *sum / length as f64);
    }
    Array2::from_shape_vec((frames, width), sums).expect("it has that shape").into()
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
