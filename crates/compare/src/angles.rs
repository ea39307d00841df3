//! Angles, of which 179° and −179° are 2° apart.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ArrayView2, Zip};
use nnksc_core::{Channel, Kind};

use crate::curves::{PHASES, median};

/// Adds whole turns to an angle, until it is within half a turn of another.
fn nearest(angle: f64, other: f64, turn: f64) -> f64 {
    match (angle - other).abs() <= turn / 2.0 {
        true => angle,
        false => angle - turn * ((angle - other) / turn).round(),
    }
}

/// Brings every angle within half a turn of the centre's.
pub fn bring_near(values: &mut Array2<f64>, centre: ArrayView2<f64>, turns: &[Option<f64>]) {
    if turns.iter().all(Option::is_none) {
        return;
    }
    // No value is further than half of an endless turn.
    let turns: Array1<f64> = turns.iter().map(|turn| turn.unwrap_or(f64::INFINITY)).collect();
    let cells = Zip::from(values).and(centre).and_broadcast(&turns);
    cells.for_each(|value, &centre, &turn| *value = nearest(*value, centre, turn));
}

/// Takes the jumps out of each angle, and brings its mean within half a turn of the centre's.
pub fn unwrap_near(values: &mut Array2<f64>, centre: ArrayView2<f64>, turns: &[Option<f64>]) {
    for (channel, &turn) in turns.iter().enumerate() {
        let Some(turn) = turn else { continue };
        let mut curve = values.column_mut(channel);
        curve.accumulate_axis_inplace(ndarray::Axis(0), |&before, angle| {
            *angle = nearest(*angle, before, turn);
        });
        let (level, usual) = (curve.mean(), centre.column(channel).mean());
        curve += level.zip(usual).map_or(0.0, |(level, usual)| nearest(level, usual, turn) - level);
    }
}

/// The mean direction of each angle in each phase, as a curve without jumps that lies in the turn
/// where the recordings have it. Other channels are 0.
pub(crate) fn mean_directions(curves: &[Array2<f64>], turns: &[Option<f64>]) -> Array2<f64> {
    let (mut lows, mut highs) = (curves[0].clone(), curves[0].clone());
    for curve in curves {
        lows.zip_mut_with(curve, |low, value| *low = low.min(*value));
        highs.zip_mut_with(curve, |high, value| *high = high.max(*value));
    }
    let mut centre = Array2::zeros(lows.dim());
    for (channel, turn) in turns.iter().enumerate() {
        let Some(turn) = *turn else { continue };
        let mut before = median(curves.iter().map(|curve| curve[[0, channel]]));
        for cell in (0..PHASES).map(|phase| [phase, channel]) {
            // Angles within half a turn of each other need no sines to find their side of the circle.
            let direction = match highs[cell] - lows[cell] < turn / 2.0 {
                true => lows[cell].midpoint(highs[cell]),
                false => circular_mean(curves.iter().map(|curve| curve[cell]), turn),
            };
            before = nearest(direction, before, turn);
            centre[cell] = before;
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
