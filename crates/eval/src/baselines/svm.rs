//! A linear SVM for each class against the rest, by dual coordinate descent (Hsieh et al. 2008).
//!
//! The loss is the squared hinge, and the intercept is penalised like any weight. That problem
//! has one minimum, which is the one that scikit-learn's `LinearSVC` finds.

use std::array::from_fn;

use nnksc_coding::{Sparse, argmax, dot};
use nnksc_core::{Labels, Seed};
use rand::seq::SliceRandom;

use super::settings::Settings;

/// Training ends when no projected gradient is larger. The margins are about 1.
const TOLERANCE: f64 = 1e-3;
/// The default limit at C = 1. The passes that are needed grow in step with C.
const MAX_PASSES: f64 = 1000.0;

pub(super) struct Svm {
    /// For each class, a weight for each feature and then the intercept.
    planes: Vec<Vec<f64>>,
    pub converged: bool,
}

/// The planes of several classes side by side, so that one pass over a sample serves them all.
struct Planes<const LANES: usize> {
    weights: Vec<[f64; LANES]>,
    intercepts: [f64; LANES],
}

impl Svm {
    /// Each sample's `features` have positions below `width`.
    pub fn fit(
        features: &[Sparse],
        width: usize,
        labels: &Labels,
        settings: Settings,
        seed: Seed,
    ) -> Self {
        let mut svm = Self { planes: Vec::new(), converged: true };
        while let left @ 1.. = labels.names().len() - svm.planes.len() {
            let train = match left {
                ..=4 => Self::train::<4>,
                5..=8 => Self::train::<8>,
                _ => Self::train::<16>,
            };
            train(&mut svm, features, width, labels, settings, seed);
        }
        svm
    }

    /// Adds the planes of the next few classes.
    fn train<const LANES: usize>(
        &mut self,
        features: &[Sparse],
        width: usize,
        labels: &Labels,
        settings: Settings,
        seed: Seed,
    ) {
        let first = self.planes.len();
        let classes = labels.names().len();
        let mut planes = Planes { weights: vec![[0.0; LANES]; width], intercepts: [0.0; LANES] };
        // Spare lanes repeat the last class, so they settle when it does.
        let lane_classes = from_fn(|lane| (first + lane).min(classes - 1));
        self.converged &= nnksc_core::vectorized(
            #[inline(always)]
            || planes.descend(features, labels.classes(), lane_classes, settings, seed),
        );
        let plane = |lane| {
            planes.weights.iter().chain([&planes.intercepts]).map(|weights| weights[lane]).collect()
        };
        self.planes.extend((0..LANES.min(classes - first)).map(plane));
    }

    pub fn classify(&self, features: &[Sparse]) -> Vec<Option<usize>> {
        let classify = |features| {
            let scores = self.planes.iter().map(|plane| score(plane, features));
            argmax(scores.enumerate()).map(|(class, _)| class)
        };
        features.iter().map(classify).collect()
    }
}

fn score(plane: &[f64], features: &Sparse) -> f64 {
    dot(features, plane) + plane[plane.len() - 1]
}

impl<const LANES: usize> Planes<LANES> {
    #[inline(always)]
    fn scores(&self, features: &Sparse) -> [f64; LANES] {
        let mut scores = self.intercepts;
        for &(feature, value) in features {
            add_scaled(&mut scores, value, &self.weights[feature]);
        }
        scores
    }

    /// Trains each lane's class against the rest. Returns whether the minimum was reached.
    #[inline(always)]
    fn descend(
        &mut self,
        features: &[Sparse],
        classes: &[usize],
        lane_classes: [usize; LANES],
        settings: Settings,
        seed: Seed,
    ) -> bool {
        let ridge = 0.5 / settings.svm_c;
        let square =
            |features: &Sparse| features.iter().map(|(_, value)| value * value).sum::<f64>();
        let steps: Vec<_> =
            features.iter().map(|features| (square(features) + 1.0 + ridge).recip()).collect();
        let mut duals = vec![[0.0; LANES]; features.len()];
        let mut order: Vec<_> = (0..features.len()).collect();
        let mut generator = seed.generator();
        let passes = (MAX_PASSES * settings.svm_c.max(1.0)) as usize;
        for _ in 0..settings.max_iterations.unwrap_or(passes) {
            order.shuffle(&mut generator);
            let mut steepest = [0.0; LANES];
            for &sample in &order {
                let scores = self.scores(&features[sample]);
                let duals = &mut duals[sample];
                let mut changes = [0.0; LANES];
                for lane in 0..LANES {
                    let sign = if lane_classes[lane] == classes[sample] { 1.0 } else { -1.0 };
                    let gradient = sign * scores[lane] - 1.0 + ridge * duals[lane];
                    let slope = if duals[lane] > 0.0 { gradient.abs() } else { -gradient };
                    steepest[lane] = slope.max(steepest[lane]);
                    let dual = (duals[lane] - steps[sample] * gradient).max(0.0);
                    changes[lane] = sign * (dual - duals[lane]);
                    duals[lane] = dual;
                }
                add_scaled(&mut self.intercepts, 1.0, &changes);
                for &(feature, value) in &features[sample] {
                    add_scaled(&mut self.weights[feature], value, &changes);
                }
            }
            if steepest.iter().all(|&slope| slope < TOLERANCE) {
                return true;
            }
        }
        false
    }
}

#[inline(always)]
fn add_scaled<const LANES: usize>(target: &mut [f64; LANES], factor: f64, values: &[f64; LANES]) {
    *target = from_fn(|lane| target[lane] + factor * values[lane]);
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_weights_are_a_minimum_of_the_primal_problem() {
        let mut random = Seed(0).generator();
        let names: Vec<_> = (0..200).map(|sample| format!("{:02}", sample % 20)).collect();
        let labels = Labels::new(names.iter().map(String::as_str));
        let mut feature =
            |sample: usize, axis| random.random::<f64>() - f64::from(sample % 5 == axis);
        let features: Vec<Sparse> = (0..200)
            .map(|sample| (0..5).map(|axis| (axis, feature(sample, axis))).collect())
            .collect();
        let settings = Settings { svm_c: 2.0, ..Settings::default() };
        let svm = Svm::fit(&features, 5, &labels, settings, Seed(1));
        assert!(svm.converged && svm.planes.len() == 20);
        for (class, plane) in svm.planes.iter().enumerate() {
            let mut gradient = plane.clone();
            for (sample, features) in features.iter().enumerate() {
                let sign = if sample % 20 == class { 1.0 } else { -1.0 };
                let loss = (1.0 - sign * score(plane, features)).max(0.0);
                for &(axis, value) in features.iter().chain(&[(5, 1.0)]) {
                    gradient[axis] -= 2.0 * settings.svm_c * loss * sign * value;
                }
            }
            assert!(gradient.iter().all(|slope| slope.abs() < 0.05), "{gradient:?}");
        }
    }
}
