//! Angles, of which 179° and −179° are 2° apart.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, Kind};

use crate::curves::{PHASES, median};

/// Adds whole turns to an angle, until it is within half a turn of another.
fn nearest(angle: f64, other: f64, turn: f64) -> f64 {
    match (angle - other).abs() <= turn / 2.0 {
        true => angle,
        false => angle - turn * ((angle - other) / turn).round(),
    }
}

/// The angles among the channels, each with the size of its whole turn.
fn angles(turns: &[Option<f64>]) -> impl Iterator<Item = (usize, f64)> {
    turns.iter().enumerate().filter_map(|(channel, turn)| Some((channel, (*turn)?)))
}

/// Brings every angle within half a turn of the centre's.
pub fn bring_near(values: &mut Array2<f64>, centre: ArrayView2<f64>, turns: &[Option<f64>]) {
    for (channel, turn) in angles(turns) {
        let near = |angle: &mut f64, centre: &f64| *angle = nearest(*angle, *centre, turn);
        values.column_mut(channel).zip_mut_with(&centre.column(channel), near);
    }
}

/// The mean direction of each angle in each phase, as a curve without jumps that lies in the turn
/// where the recordings have it. Other channels are 0.
pub(crate) fn mean_directions(curves: &[Array2<f64>], turns: &[Option<f64>]) -> Array2<f64> {
    let mut centre = Array2::zeros((PHASES, turns.len()));
    for (channel, turn) in angles(turns) {
        let mut before = median(curves.iter().map(|curve| curve[[0, channel]]));
        for phase in 0..PHASES {
            let values = curves.iter().map(|curve| curve[[phase, channel]]);
            let (low, high) = values
                .clone()
                .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
            // Angles within half a turn of each other need no sines to find their side of the circle.
            let direction = match high - low < turn / 2.0 {
                true => low.midpoint(high),
                false => circular_mean(values, turn),
            };
            before = nearest(direction, before, turn);
            centre[[phase, channel]] = before;
        }
    }
    centre
}

fn circular_mean(angles: impl Iterator<Item = f64>, turn: f64) -> f64 {
    let points = angles.map(|angle| (angle * TAU / turn).sin_cos());
    let (y, x) = points.fold((0.0, 0.0), |(y, x), (sine, cosine)| (y + sine, x + cosine));
    f64::atan2(y, x) * turn / TAU
}

/// A channel's unit. An angle has one even where its file names none.
pub fn unit_of(channel: &Channel) -> &str {
    match (channel.unit.as_str(), channel.kind) {
        ("", Kind::Degrees) => "deg",
        ("", Kind::Radians) => "rad",
        (unit, _) => unit,
    }
}
