//! A linear SVM for each class against the rest, by dual coordinate descent (Hsieh et al. 2008).
//!
//! The loss is the squared hinge, and the intercept is penalised like any weight. That problem
//! has one minimum, which is the one that scikit-learn's `LinearSVC` finds.

use std::array::from_fn;

use nnksc_coding::{Sparse, argmax};
use nnksc_core::{Labels, Seed};
use rand::seq::SliceRandom;

use super::Settings;

/// Classes that are trained side by side, so that one pass over a sample serves them all.
const LANES: usize = 16;
/// Training ends when no projected gradient is larger. The margins are about 1.
const TOLERANCE: f64 = 1e-3;
/// At C = 1. The passes that are needed grow in step with C.
const MAX_PASSES: f64 = 1000.0;

type Lanes = [f64; LANES];

pub(super) struct Svm {
    planes: Vec<Planes>,
    classes: usize,
    pub converged: bool,
}

struct Planes {
    weights: Vec<Lanes>,
    intercepts: Lanes,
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
        let classes = labels.names().len();
        let mut svm = Self { planes: Vec::new(), classes, converged: true };
        for first in (0..classes).step_by(LANES) {
            let mut planes =
                Planes { weights: vec![[0.0; LANES]; width], intercepts: [0.0; LANES] };
            // Spare lanes repeat the last class, so they settle when it does.
            let own = from_fn(|lane| (first + lane).min(classes - 1));
            svm.converged &= pulp::Arch::new().dispatch(
                #[inline(always)]
                || planes.descend(features, labels.classes(), own, settings, seed),
            );
            svm.planes.push(planes);
        }
        svm
    }

    pub fn classify(&self, features: &[Sparse]) -> Vec<Option<usize>> {
        let classify = |features| {
            let scores = self.planes.iter().flat_map(|planes| planes.scores(features));
            argmax(scores.take(self.classes).enumerate()).map(|(class, _)| class)
        };
        features.iter().map(classify).collect()
    }
}

impl Planes {
    #[inline(always)]
    fn scores(&self, features: &Sparse) -> Lanes {
        let mut scores = self.intercepts;
        for &(feature, value) in features {
            add_scaled(&mut scores, value, &self.weights[feature]);
        }
        scores
    }

    /// `own` is each lane's class. Returns whether the minimum was reached.
    #[inline(always)]
    fn descend(
        &mut self,
        features: &[Sparse],
        classes: &[usize],
        own: [usize; LANES],
        settings: Settings,
        seed: Seed,
    ) -> bool {
        let ridge = 0.5 / settings.svm_c;
        let length = |features: &Sparse| features.iter().map(|(_, x)| x * x).sum::<f64>();
        let steps: Vec<_> = features.iter().map(|x| (length(x) + 1.0 + ridge).recip()).collect();
        let mut duals = vec![[0.0; LANES]; features.len()];
        let (mut order, mut generator) =
            ((0..features.len()).collect::<Vec<_>>(), seed.generator());
        let passes = (MAX_PASSES * settings.svm_c.max(1.0)) as usize;
        for _ in 0..settings.max_iterations.unwrap_or(passes) {
            order.shuffle(&mut generator);
            let mut steepest = [0.0; LANES];
            for &sample in &order {
                let (scores, duals) = (self.scores(&features[sample]), &mut duals[sample]);
                let mut changes = [0.0; LANES];
                for lane in 0..LANES {
                    let sign = if own[lane] == classes[sample] { 1.0 } else { -1.0 };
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
fn add_scaled(target: &mut Lanes, factor: f64, values: &Lanes) {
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
        let mut feature = |sample: usize, at| random.random::<f64>() - f64::from(sample % 5 == at);
        let features: Vec<Sparse> =
            (0..200).map(|sample| (0..5).map(|at| (at, feature(sample, at))).collect()).collect();
        let settings = Settings { svm_c: 2.0, ..Settings::default() };
        let svm = Svm::fit(&features, 5, &labels, settings, Seed(1));
        assert!(svm.converged);
        for class in 0..20 {
            let (planes, lane) = (&svm.planes[class / LANES], class % LANES);
            let weights = planes.weights.iter().chain([&planes.intercepts]);
            let mut gradient: Vec<_> = weights.map(|weights| weights[lane]).collect();
            for (sample, features) in features.iter().enumerate() {
                let sign = if sample % 20 == class { 1.0 } else { -1.0 };
                let loss = (1.0 - sign * planes.scores(features)[lane]).max(0.0);
                for &(at, value) in features.iter().chain(&[(5, 1.0)]) {
                    gradient[at] -= 2.0 * settings.svm_c * loss * sign * value;
                }
            }
            assert!(gradient.iter().all(|slope| slope.abs() < 0.05), "{gradient:?}");
        }
    }
}
