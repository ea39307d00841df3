//! Learns how much each view of the data should count.
//!
//! Each training sample picks another as its neighbour, with a chance that falls with their
//! weighted distance. The weights make it likeliest that it picks one of the same class, and are
//! pulled towards their prior so that a few samples cannot sway them.

use ndarray::{Array1, Array2, Axis};
use nnksc_core::Labels;

/// The penalty on the square of each weight's logarithm, against the samples' summed log-likelihood.
/// It is the same for a small weight as for a large one, or one channel of many would win by chance.
const PENALTY: f64 = 0.125;
/// The descent takes a fixed number of steps, which bounds its time.
const STEPS: usize = 30;
/// The sharpness is the factor on the distances. Its logarithm starts here.
const INITIAL_LOG_SHARPNESS: f64 = 2.5;
/// With a lower sharpness, every neighbour would be about as likely as any other.
const MIN_LOG_SHARPNESS: f64 = 0.0;
/// With a higher sharpness, only the nearest neighbour would count, and the slopes would vanish.
const MAX_LOG_SHARPNESS: f64 = 4.5;
/// A sample with no like one nearby has this chance, so that it cannot rule the sum.
const LEAST_CHANCE: f64 = 1e-3;
/// A view that keeps less than this share of its prior weight is dropped.
const NEGLIGIBLE: f64 = 0.25;

/// One parameter's step size under Rprop. It grows while the slope keeps its sign, so that no
/// scale has to be known.
#[derive(Clone)]
struct Rprop {
    size: f64,
    last_slope: f64,
}

impl Rprop {
    /// The first step changes a weight by about a tenth.
    const INITIAL_SIZE: f64 = 0.1;
    /// No step doubles a weight.
    const MAX_SIZE: f64 = 0.5;
    /// Rprop's usual factor while the slope keeps its sign.
    const GROWTH: f64 = 1.2;
    /// Rprop's usual factor after a step has passed the minimum.
    const SHRINKAGE: f64 = 0.5;

    /// What to subtract from the parameter.
    fn step(&mut self, slope: f64) -> f64 {
        let factor = if slope * self.last_slope < 0.0 { Self::SHRINKAGE } else { Self::GROWTH };
        self.size = (self.size * factor).min(Self::MAX_SIZE);
        self.last_slope = slope;
        if slope == 0.0 { 0.0 } else { slope.signum() * self.size }
    }
}

/// Learns a weight for each view. `prior` and the result add up to 1.
///
/// `views` has a row for each view: its square matrix of distances, with mean 1. Samples of one
/// unit are too close to vouch for each other.
pub fn learn_weights(
    views: &Array2<f32>,
    prior: &[f64],
    labels: &Labels,
    units: &[usize],
) -> Vec<f64> {
    let weights_at = |logs: &[f64]| {
        normalized(prior.iter().zip(logs).map(|(prior, log)| prior * log.exp()).collect())
    };
    // The logarithm of each weight over its prior.
    let mut logs = vec![0.0; prior.len()];
    let mut log_sharpness = INITIAL_LOG_SHARPNESS;
    let mut sharpness_rprop = Rprop { size: Rprop::INITIAL_SIZE, last_slope: 0.0 };
    let mut weight_rprops = vec![sharpness_rprop.clone(); prior.len()];
    for _ in 0..STEPS {
        let weights = weights_at(&logs);
        let slopes = slopes(views, &weights, log_sharpness.exp(), labels, units);
        let mean_slope: f64 =
            weights.iter().zip(&slopes).map(|(weight, slope)| weight * slope).sum();
        for (view, (log, rprop)) in logs.iter_mut().zip(&mut weight_rprops).enumerate() {
            let slope = weights[view] * (slopes[view] - mean_slope) + 2.0 * PENALTY * *log;
            *log -= rprop.step(slope);
        }
        log_sharpness -= sharpness_rprop.step(mean_slope);
        log_sharpness = log_sharpness.clamp(MIN_LOG_SHARPNESS, MAX_LOG_SHARPNESS);
    }
    weights_at(&logs)
}

/// Drops the views whose weights have fallen far below their prior, and scales the rest to add up to 1.
pub fn pruned(weights: &[f64], prior: &[f64]) -> Vec<f64> {
    let kept =
        |(&weight, prior): (&f64, &f64)| if weight < NEGLIGIBLE * prior { 0.0 } else { weight };
    normalized(weights.iter().zip(prior).map(kept).collect())
}

/// Scales the weights to add up to 1, unless all are 0.
pub fn normalized(weights: Vec<f64>) -> Vec<f64> {
    let sum = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    weights.into_iter().map(|weight| weight / sum).collect()
}

/// The slope of the negative log-likelihood along each view's weight.
fn slopes(
    views: &Array2<f32>,
    weights: &[f64],
    sharpness: f64,
    labels: &Labels,
    units: &[usize],
) -> Vec<f64> {
    let classes = labels.classes();
    let members = labels.members();
    let mut cells = Array1::<f32>::zeros(views.ncols());
    for (view, weight) in views.rows().into_iter().zip(weights) {
        cells.scaled_add((sharpness * weight) as f32, &view);
    }
    let rows = cells.as_slice_mut().expect("it was just made").chunks_exact_mut(units.len());
    for (sample, row) in rows.enumerate() {
        let others = || (0..units.len()).filter(|&other| units[other] != units[sample]);
        let nearest = others().map(|other| row[other]).fold(f32::INFINITY, f32::min);
        for (cell, &unit) in row.iter_mut().zip(units) {
            *cell = if unit == units[sample] { 0.0 } else { (nearest - *cell).exp() };
        }
        let total = f64::from(row.iter().sum::<f32>()).max(f64::MIN_POSITIVE);
        let chance =
            members[classes[sample]].iter().map(|&other| f64::from(row[other])).sum::<f64>()
                / total;
        // Every class counts the same, however many samples it has.
        let share = units.len() as f64 / (members.len() * members[classes[sample]].len()) as f64;
        let factor = share * sharpness / (total * (chance + LEAST_CHANCE));
        for (cell, &class) in row.iter_mut().zip(classes) {
            *cell =
                (f64::from(*cell) * factor * (f64::from(class == classes[sample]) - chance)) as f32;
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
            (0..40).map(|sample| (sample / 10) as f32 + random.random_range(-0.6..0.6)).collect();
        let paired: Vec<f32> = (0..20).flat_map(|_| [random.random_range(0.0..4.0); 2]).collect();
        let views = Array2::from_shape_fn((2, 1600), |(view, cell)| {
            let values = [&telling, &paired][view];
            (values[cell / 40] - values[cell % 40]).abs() / 1.3
        });
        let labels = Labels::new((0..40).map(|sample| ["a", "b", "c", "d"][sample / 10]));
        learn_weights(&views, &[0.5, 0.5], &labels, units)
    }

    #[test]
    fn a_view_earns_nothing_by_matching_samples_of_one_unit() {
        let apart = learned(&Vec::from_iter(0..40));
        let paired = learned(&Vec::from_iter((0..40).map(|sample| sample / 2)));
        assert!(paired[0] > 0.8 && apart[0] < paired[0] - 0.2, "{apart:?} {paired:?}");
        assert!((paired.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }
}
