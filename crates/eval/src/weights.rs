//! Learns how much each view of the data should count.
//!
//! Each training sample picks another as its neighbour, with a chance that falls with their
//! weighted distance. The weights make it likeliest that it picks one of its own class, and are
//! pulled towards their prior so that a few samples cannot sway them.

use ndarray::{Array1, Array2, Axis};
use nnksc_core::Labels;

/// On the square of each weight's logarithm, against the samples' summed log-likelihood. It is the
/// same for a small weight as for a large one, or one channel of many would win by chance.
const PULL: f64 = 0.125;
const STEPS: usize = 30;
/// Of the logarithm of the factor on the distances: its start and its range.
const SHARPNESS: (f64, f64, f64) = (2.5, 0.0, 4.5);
/// A sample with no like one nearby has this chance, so that it cannot rule the sum.
const LEAST_CHANCE: f64 = 1e-3;
/// A view that keeps less than this share of its prior weight is dropped.
const NEGLIGIBLE: f64 = 0.25;

/// `views` has a row for each view: its square matrix of distances, with mean 1. Samples of one
/// `unit` are too close to vouch for each other. `prior` and the result add up to 1.
pub fn learn_weights(
    views: &Array2<f32>,
    prior: &[f64],
    labels: &Labels,
    units: &[usize],
) -> Vec<f64> {
    let weights_at = |logs: &[f64]| {
        normalized(prior.iter().zip(logs).map(|(prior, log)| prior * log.exp()).collect())
    };
    // The last parameter is the sharpness. Each has a stride of its own, which grows while its
    // slope keeps its sign, so that no scale has to be known.
    let mut logs = [vec![0.0; prior.len()], vec![SHARPNESS.0]].concat();
    let mut strides = vec![(0.1_f64, 0.0); logs.len()];
    for _ in 0..STEPS {
        let weights = weights_at(&logs);
        let slopes = slopes(views, &weights, logs[prior.len()].exp(), labels, units);
        let shared: f64 = weights.iter().zip(&slopes).map(|(weight, slope)| weight * slope).sum();
        for (at, (log, (stride, last))) in logs.iter_mut().zip(&mut strides).enumerate() {
            let slope = prior
                .get(at)
                .map_or(shared, |_| weights[at] * (slopes[at] - shared) + 2.0 * PULL * *log);
            *stride = (*stride * if slope * *last < 0.0 { 0.5 } else { 1.2 }).min(0.5);
            *last = slope;
            *log -= if slope == 0.0 { 0.0 } else { slope.signum() * *stride };
        }
        logs[prior.len()] = logs[prior.len()].clamp(SHARPNESS.1, SHARPNESS.2);
    }
    weights_at(&logs)
}

pub fn pruned(weights: &[f64], prior: &[f64]) -> Vec<f64> {
    let kept = |(&own, prior): (&f64, &f64)| if own < NEGLIGIBLE * prior { 0.0 } else { own };
    normalized(weights.iter().zip(prior).map(kept).collect())
}

pub fn normalized(weights: Vec<f64>) -> Vec<f64> {
    let sum = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    weights.into_iter().map(|weight| weight / sum).collect()
}

/// Of the negative log-likelihood, by each view's weight.
fn slopes(
    views: &Array2<f32>,
    weights: &[f64],
    sharpness: f64,
    labels: &Labels,
    units: &[usize],
) -> Vec<f64> {
    let (classes, members) = (labels.classes(), labels.members());
    let mut cells = Array1::<f32>::zeros(views.ncols());
    for (view, weight) in views.rows().into_iter().zip(weights) {
        cells.scaled_add((sharpness * weight) as f32, &view);
    }
    let rows = cells.as_slice_mut().expect("it was just made").chunks_exact_mut(units.len());
    for (own, row) in rows.enumerate() {
        let others = || (0..units.len()).filter(|&other| units[other] != units[own]);
        let nearest = others().map(|other| row[other]).fold(f32::INFINITY, f32::min);
        for (cell, &unit) in row.iter_mut().zip(units) {
            *cell = if unit == units[own] { 0.0 } else { (nearest - *cell).exp() };
        }
        let all = f64::from(row.iter().sum::<f32>()).max(f64::MIN_POSITIVE);
        let chance =
            members[classes[own]].iter().map(|&other| f64::from(row[other])).sum::<f64>() / all;
        // Every class counts the same, however many samples it has.
        let share = units.len() as f64 / (members.len() * members[classes[own]].len()) as f64;
        let factor = share * sharpness / (all * (chance + LEAST_CHANCE));
        for (cell, &class) in row.iter_mut().zip(classes) {
            *cell =
                (f64::from(*cell) * factor * (f64::from(class == classes[own]) - chance)) as f32;
        }
    }
    views.axis_iter(Axis(0)).map(|view| f64::from(view.dot(&cells))).collect()
}

#[cfg(test)]
mod tests {
    use nnksc_core::Seed;
    use rand::RngExt;

    use super::*;

    /// 40 samples in 4 classes, seen through a telling value and through one that tells only which
    /// pair a sample is in.
    fn learned(units: &[usize]) -> Vec<f64> {
        let mut random = Seed(0).generator();
        let telling: Vec<f32> =
            (0..40).map(|own| (own / 10) as f32 + random.random_range(-0.6..0.6)).collect();
        let paired: Vec<f32> = (0..20).flat_map(|_| [random.random_range(0.0..4.0); 2]).collect();
        let views = Array2::from_shape_fn((2, 1600), |(view, cell)| {
            let values = [&telling, &paired][view];
            (values[cell / 40] - values[cell % 40]).abs() / 1.3
        });
        learn_weights(
            &views,
            &[0.5, 0.5],
            &Labels::new((0..40).map(|own| ["a", "b", "c", "d"][own / 10])),
            units,
        )
    }

    #[test]
    fn a_view_earns_nothing_by_matching_samples_of_one_unit() {
        let (apart, paired) =
            (learned(&Vec::from_iter(0..40)), learned(&Vec::from_iter((0..40).map(|own| own / 2))));
        assert!(paired[0] > 0.8 && apart[0] < paired[0] - 0.2, "{apart:?} {paired:?}");
        assert!((paired.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }
}
