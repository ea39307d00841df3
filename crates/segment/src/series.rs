//! A segment as DTW sees it.

use std::f64::consts::TAU;
use std::ops::Range;

use ndarray::{Array2, ArrayView2, CowArray, Ix2, s};
use nnksc_core::{Channel, Kind};

use crate::Normalize;

/// 2⁶⁴ over the golden ratio, whose multiples have well mixed bits. Stored distances rest on it.
const SCRAMBLER: u64 = 0x9e37_79b9_7f4a_7c15;

/// How a segment becomes a series. The result depends on nothing but the segment itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Treatment {
    pub normalize: Normalize,
    /// A longer segment is thinned to so many frames.
    pub frames: Option<usize>,
    /// The first channel and the one after the last, in place of all.
    pub channels: Option<(usize, usize)>,
    /// A series with more columns is mixed down to so many.
    pub mixes: Option<usize>,
}

impl Treatment {
    pub fn apply<'a>(
        self,
        values: ArrayView2<'a, f64>,
        channels: &[Channel],
    ) -> CowArray<'a, f64, Ix2> {
        let columns = self.columns(channels);
        let values = values.slice_move(s![.., columns.clone()]);
        let channels = &channels[columns];
        let is_plain = self.normalize.is_scored()
            || channels.iter().all(|channel| channel.kind == Kind::Plain);
        let series =
            if is_plain { values.into() } else { CowArray::from(embedded(values, channels)) };
        let frames = self.frames.unwrap_or(usize::MAX);
        let series = if self.normalize.precedes_thinning() {
            thinned(self.normalize.apply_to(series), frames)
        } else {
            self.normalize.apply_to(thinned(series, frames))
        };
        match self.mixes {
            Some(mixes) if mixes < series.ncols() => mixed(series.view(), mixes).into(),
            _ => series,
        }
    }

    /// The number of columns in the series. An angle takes two, unless it is scored.
    pub fn width(self, channels: &[Channel]) -> usize {
        let channels = &channels[self.columns(channels)];
        let angles = channels.iter().filter(|channel| channel.kind.turn().is_some());
        let width = channels.len() + if self.normalize.is_scored() { 0 } else { angles.count() };
        width.min(self.mixes.unwrap_or(usize::MAX))
    }

    fn columns(self, channels: &[Channel]) -> Range<usize> {
        self.channels.map_or(0..channels.len(), |(first, end)| {
            first.min(channels.len() - 1)..end.min(channels.len())
        })
    }
}

/// Deals the columns out to the mixes in turn, each with a sign that is as good as random. Squared
/// distances between frames are then right on average.
fn mixed(series: ArrayView2<f64>, mixes: usize) -> Array2<f64> {
    let sign = |column: usize| {
        let bits = (column as u64).wrapping_mul(SCRAMBLER).count_ones();
        if bits.is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    let signs: Vec<f64> = (0..series.ncols()).map(sign).collect();
    let mut sums = vec![0.0; series.nrows() * mixes];
    let series = series.as_standard_layout();
    let frames = series.as_slice().expect("it is row-major").chunks_exact(signs.len());
    for (sums, frame) in sums.chunks_exact_mut(mixes).zip(frames) {
        for (values, signs) in frame.chunks(mixes).zip(signs.chunks(mixes)) {
            let terms = sums.iter_mut().zip(values).zip(signs);
            terms.for_each(|((sum, value), sign)| *sum += sign * value);
        }
    }
    Array2::from_shape_vec((series.nrows(), mixes), sums).expect("it has that shape")
}

/// Positions and headings are measured from the centre of the segment.
pub fn recentred<'a>(values: ArrayView2<'a, f64>, channels: &[Channel]) -> CowArray<'a, f64, Ix2> {
    let mut moved = CowArray::from(values);
    let of_kind = |kind| (0..channels.len()).filter(move |&column| channels[column].kind == kind);
    let axes = (0..3).map(|axis| Vec::from_iter(of_kind(Kind::Position(axis))));
    // A body and a sensor beside it each have a heading of their own.
    for sharing_origin in axes.chain(of_kind(Kind::Heading).map(|column| vec![column])) {
        let columns = || sharing_origin.iter().copied();
        let (sum, count) = columns()
            .flat_map(|column| values.column(column))
            .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        for column in columns() {
            moved.column_mut(column).mapv_inplace(|value| value - sum / count);
        }
    }
    moved
}

/// Recentres the values, and makes each angle a point on a circle whose arcs are as long as the
/// angles.
fn embedded(values: ArrayView2<f64>, channels: &[Channel]) -> Array2<f64> {
    let width = Treatment::default().width(channels);
    let mut series = Vec::with_capacity(values.nrows() * width);
    for frame in recentred(values, channels).rows() {
        for (&value, channel) in frame.iter().zip(channels) {
            match channel.kind.turn() {
                Some(turn) => {
                    let radius = turn / TAU;
                    let (sine, cosine) = libm::sincos(value * (TAU / turn));
                    series.extend([radius * sine, radius * (1.0 - cosine)]);
                }
                None => series.push(value),
            }
        }
    }
    Array2::from_shape_vec((values.nrows(), width), series).expect("each frame has that width")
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
    let origin = &values[..width];
    let mut sums = vec![0.0; frames * width];
    // Time counts in units of one over `frames` of a frame, so each frame is in at most two stretches.
    let mut stretch = 0;
    let mut room = length;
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
        if room <= frames {
            stretch += 1;
            room += length;
        }
        room -= frames;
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
        let values = array![[9.0, 0.0], [9.0, 3.0], [9.0, 6.0]];
        let channels = [Channel::new("a", ""), Channel::new("b", "")];
        let apply = |normalize, frames| {
            Treatment { normalize, frames, channels: Some((1, 2)), mixes: None }
                .apply(values.view(), &channels)
                .into_owned()
        };
        assert_eq!(apply(Normalize::None, Some(2)), array![[1.0], [5.0]]);
        assert_eq!(apply(Normalize::Derivative, Some(3)), array![[3.0], [3.0], [3.0]]);
        assert_eq!(apply(Normalize::Integral, Some(2)), array![[-1.0], [1.0]]);
        assert_eq!(apply(Normalize::Centred, None), array![[-3.0], [0.0], [3.0]]);
        assert_eq!(apply(Normalize::Direction, Some(2)), array![[1.0], [1.0]]);
        let spread =
            Treatment { normalize: Normalize::Spread, frames: Some(2), ..Treatment::default() };
        let tremor = array![[1.0], [-1.0], [1.0], [-1.0]];
        assert_eq!(spread.apply(tremor.view(), &channels[..1]), array![[-1.0], [1.0]]);
    }
}
