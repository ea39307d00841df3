//! Picks the few channels in which a class is drawn.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use nnksc_coding::argmax;
use nnksc_core::Channel;

use super::excerpts::DrawnClass;

/// A class is drawn in so many channels at most.
pub(super) const MAX_CHANNELS: usize = 6;
/// So many of them are the same for all classes, so that those can be compared.
pub(super) const COMMON_CHANNELS: usize = 3;
/// A class's posture counts so much beside its movement.
const POSTURE_WEIGHT: f64 = 0.5;

/// Gives the positions of each class's channels: first the common ones, which are heavy and vary
/// much over all classes, and then those in which the class itself moves or stands out most.
///
///  `scales` says how much each channel usually
/// moves. `weights` are by the names of channels, or of the parts that views of single channels have.
pub(super) fn of_each_class(
    classes: &[DrawnClass],
    channels: &[Channel],
    scales: &Array1<f64>,
    weights: &[(String, f64)],
) -> Vec<Vec<usize>> {
    if channels.len() <= MAX_CHANNELS {
        return vec![(0..channels.len()).collect(); classes.len()];
    }
    let weight = |channel: &Channel| {
        let part = weights.iter().find(|(part, _)| covers(part, &channel.name));
        part.map_or(1.0 / channels.len() as f64, |&(_, weight)| weight)
    };
    let postures: Vec<_> = classes.iter().map(|class| posture(class) / scales).collect();
    let usual =
        postures.iter().fold(Array1::<f64>::zeros(channels.len()), |sum, posture| sum + posture)
            / classes.len() as f64;
    // Prototypes of one class also differ in their postures, which tells nothing of the class.
    let marks_of = |(class, posture): (&DrawnClass, &Array1<f64>)| {
        let movements = class.excerpts.iter().map(|part| &part.values - &mean(part.values.view()));
        joined(&Vec::from_iter(movements)) / scales + (posture - &usual) * POSTURE_WEIGHT
    };
    let marks: Vec<_> = classes.iter().zip(&postures).map(marks_of).collect();
    let weighted = joined(&marks) * Array1::from_iter(channels.iter().map(weight));
    let common = most_varied(weighted, &[], COMMON_CHANNELS);
    marks.into_iter().map(|marks| most_varied(marks, &common, MAX_CHANNELS)).collect()
}

fn mean(values: ArrayView2<f64>) -> Array1<f64> {
    values.sum_axis(Axis(0)) / values.nrows() as f64
}

fn posture(class: &DrawnClass) -> Array1<f64> {
    let postures = class.excerpts.iter().map(|part| mean(part.values.view()).insert_axis(Axis(0)));
    mean(joined(&Vec::from_iter(postures)).view())
}

/// Puts the frames of some curves one after another.
fn joined(curves: &[Array2<f64>]) -> Array2<f64> {
    let curves = Vec::from_iter(curves.iter().map(|curves| curves.view()));
    ndarray::concatenate(Axis(0), &curves).expect("they have the same channels")
}

/// Picks `count` columns, beginning with `first`. Each counts only for what those before it leave, or
/// a hand would come with all its fingers.
fn most_varied(values: Array2<f64>, first: &[usize], count: usize) -> Vec<usize> {
    let mut curves = Vec::from_iter(values.columns().into_iter().map(|curve| curve.to_owned()));
    let mut picked = Vec::new();
    while picked.len() < count {
        let free = curves.iter().enumerate().filter(|(column, _)| !picked.contains(column));
        let largest = argmax(free.map(|(column, curve)| (column, curve.dot(curve))));
        let Some(column) = first.get(picked.len()).copied().or(largest.map(|(column, _)| column))
        else {
            break;
        };
        picked.push(column);
        let shown = curves[column].clone();
        let energy = shown.dot(&shown).max(f64::MIN_POSITIVE);
        for curve in &mut curves {
            let share = curve.dot(&shown) / energy;
            curve.scaled_add(-share, &shown);
        }
    }
    picked
}

/// A part is one channel, or a range such as `hand.x..hand.z`. A range covers its two ends, and
/// every channel of the same point as one of them.
fn covers(part: &str, channel: &str) -> bool {
    fn point_of(name: &str) -> Option<&str> {
        name.rsplit_once('.').map(|(point, _axis)| point)
    }
    let is_range = part.contains("..");
    let shares_point = |end| point_of(end).is_some_and(|point| point_of(channel) == Some(point));
    part.split("..").any(|end| end == channel || is_range && shares_point(end))
}
