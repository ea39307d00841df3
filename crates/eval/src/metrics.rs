//! Accuracy, the paper's measures of sparsity, and their spread over splits.

use std::collections::BTreeSet;

use nnksc_coding::{Dictionary, Sparse};
use nnksc_core::Labels;

/// The share of samples given their true label. Classes are matched by name, so a class that
/// training never saw counts as wrong, as does a sample with no prediction.
pub(crate) fn accuracy(
    predicted: &[Option<usize>],
    trained: Option<&Labels>,
    truth: Option<&Labels>,
) -> Option<f64> {
    let (trained, truth) = (trained?, truth?);
    let right = predicted.iter().enumerate().filter(|&(sample, class)| {
        class.is_some_and(|class| trained.names()[class] == truth.name_of(sample))
    });
    Some(right.count() as f64 / predicted.len() as f64)
}

/// The mean number of atoms in a code.
pub(crate) fn mean_length(codes: &[Sparse]) -> f64 {
    codes.iter().map(Vec::len).sum::<usize>() as f64 / codes.len() as f64
}

/// The best and the worst value of a figure, over the classes or the atoms.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extremes {
    pub best: f64,
    pub worst: f64,
}

/// SP: the number of atoms that the codes of one class use. Fewer is better.
pub(crate) fn class_sparsity(codes: &[Sparse], labels: &Labels) -> Extremes {
    let counts = labels.members().into_iter().map(|members| {
        let atoms = members.iter().flat_map(|&sample| &codes[sample]);
        atoms.map(|&(atom, _)| atom).collect::<BTreeSet<_>>().len() as f64
    });
    let (best, worst) = range(counts);
    Extremes { best, worst }
}

/// DS: the share of an atom's weight that lies on its own class. More is better.
pub(crate) fn dictionary_sparseness(dictionary: &Dictionary, labels: &Labels) -> Extremes {
    let shares = dictionary.class_weights(labels).into_iter().map(|weights| {
        let magnitudes = weights.into_iter().map(f64::abs);
        magnitudes.clone().fold(0.0, f64::max) / magnitudes.sum::<f64>()
    });
    let (worst, best) = range(shares);
    Extremes { best, worst }
}

/// The lowest and the highest value.
fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let empty = (f64::INFINITY, f64::NEG_INFINITY);
    values.fold(empty, |(low, high), value| (low.min(value), high.max(value)))
}

/// A figure over repeated splits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub mean: f64,
    /// The population standard deviation, which is 0 for one split.
    pub deviation: f64,
}

impl Spread {
    /// `None` when there are no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        (!values.is_empty()).then_some(Self { mean, deviation: variance.sqrt() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(atoms: &[usize]) -> Sparse {
        atoms.iter().map(|&atom| (atom, 1.0)).collect()
    }

    #[test]
    fn unknown_samples_and_unseen_classes_count_as_wrong() {
        let trained = Labels::new(["run", "walk"]);
        let truth = Labels::new(["walk", "jump", "run", "run"]);
        assert_eq!(
            accuracy(&[Some(1), Some(0), None, Some(0)], Some(&trained), Some(&truth)),
            Some(0.5)
        );
    }

    #[test]
    fn sp_counts_the_atoms_of_a_class_once() {
        let codes = [code(&[0, 1]), code(&[1, 2]), code(&[3]), code(&[3])];
        let sp = class_sparsity(&codes, &Labels::new(["a", "a", "b", "b"]));
        assert_eq!(sp, Extremes { best: 1.0, worst: 3.0 });
    }

    #[test]
    fn ds_is_the_dominant_share_of_weight() {
        let dictionary =
            Dictionary { atoms: vec![vec![(0, 1.0), (1, 2.0), (2, -1.0)], vec![(2, 0.2)]] };
        let ds = dictionary_sparseness(&dictionary, &Labels::new(["a", "a", "b"]));
        assert_eq!(ds, Extremes { best: 1.0, worst: 0.75 });
    }

    #[test]
    fn spread_is_the_population_deviation() {
        assert_eq!(Spread::of([1.0, 3.0]), Some(Spread { mean: 2.0, deviation: 1.0 }));
        assert_eq!(Spread::of([]), None);
    }
}
