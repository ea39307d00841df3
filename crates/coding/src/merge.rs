//! Merges atoms that training has made the same.

use std::collections::BTreeMap;

use crate::dictionary::{Dictionary, normalized};
use crate::problem::Problem;

/// Two atoms with a larger cosine are duplicates.
const SAME_ABOVE_COSINE: f64 = 0.99;

/// Replaces atoms that point the same way by their mean. Atoms of different classes stay apart,
/// however close, so that no class loses its prototype.
pub(crate) fn merge_duplicates(problem: &Problem, dictionary: &Dictionary) -> Dictionary {
    // Not under K̃: a large label weight would make all the atoms of a class look alike.
    let coder = problem.coder(dictionary);
    let classes = problem.labels.map(|labels| dictionary.classes(labels));
    let same = |a: usize, b: usize| {
        classes.as_ref().is_none_or(|classes| classes[a] == classes[b])
            && coder.cosine(a, b) > SAME_ABOVE_COSINE
    };
    // For each set of duplicates, the first of its atoms and the sum of them all.
    let mut firsts = Vec::new();
    let mut sums: Vec<BTreeMap<usize, f64>> = Vec::new();
    for (index, atom) in dictionary.atoms.iter().enumerate() {
        let position = firsts.iter().position(|&first| same(first, index)).unwrap_or_else(|| {
            firsts.push(index);
            sums.push(BTreeMap::new());
            sums.len() - 1
        });
        for &(sample, weight) in atom {
            *sums[position].entry(sample).or_default() += weight;
        }
    }
    let kernel = problem.labelled_kernel.view();
    let atoms = sums.into_iter().map(|sum| normalized(sum.into_iter().collect(), kernel));
    Dictionary { atoms: atoms.collect() }
}
