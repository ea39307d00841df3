//! A segment as DTW sees it.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use nnksc_core::{Channel, Kind};

use crate::Normalize;

/// z-scores have no origin and no wrap. Without them, positions are measured from the segment's
/// own centre, and each angle becomes a point on a circle whose arcs are as long as the angles.
pub fn series<'a>(
    values: ArrayView2<'a, f64>,
    channels: &[Channel],
    normalize: Normalize,
) -> CowArray<'a, f64, Ix2> {
    if normalize != Normalize::None || channels.iter().all(|own| own.kind == Kind::Plain) {
        return normalize.apply(values);
    }
    let centre = |kind: Kind| {
        let own = (0..channels.len()).filter(|&column| channels[column].kind == kind);
        let (sum, count) =
            own.flat_map(|c| values.column(c)).fold((0.0, 0.0), |(sum, n), v| (sum + v, n + 1.0));
        sum / count
    };
    let (position, heading) =
        ([0, 1, 2].map(|axis| centre(Kind::Position(axis))), centre(Kind::Heading));
    let shape = (values.nrows(), series_width(channels, normalize));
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
    Array2::from_shape_vec(shape, series).expect("each frame has that width").into()
}

pub fn series_width(channels: &[Channel], normalize: Normalize) -> usize {
    let is_doubled = |own: &&Channel| normalize == Normalize::None && own.kind.turn().is_some();
    channels.len() + channels.iter().filter(is_doubled).count()
}
