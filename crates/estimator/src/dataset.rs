//! What is known of the samples, beside their values.

use std::collections::HashMap;

use nnksc_core::{Digest, Labels};
use nnksc_eval::{DisjointSets, Pool, firsts};

pub struct Dataset {
    /// The digest of each sample's values. Samples with one digest are copies.
    pub contents: Vec<Digest>,
    pub labels: Option<Labels>,
    /// The groups, such as people, that are never on two sides of a split.
    pub groups: Option<Labels>,
    /// For each sample, the first sample that it must stay with in every split.
    pub originals: Vec<usize>,
}

impl Dataset {
    /// A sample stays with the first one that has the same content and the same label.
    pub fn new(contents: Vec<Digest>, labels: Option<Labels>, groups: Option<Labels>) -> Self {
        let mut first_with = HashMap::new();
        let originals = contents.iter().enumerate().map(|(sample, &content)| {
            let class = labels.as_ref().map(|labels| labels.classes()[sample]);
            *first_with.entry((content, class)).or_insert(sample)
        });
        let originals = originals.collect();
        Self { contents, labels, groups, originals }
    }

    /// Makes the two samples of each pair stay together, and with all that either stays with.
    pub fn keep_together(&mut self, pairs: &[(usize, usize)]) {
        let mut sets = DisjointSets::from(std::mem::take(&mut self.originals));
        for &(a, b) in pairs {
            let (a, b) = (sets.root(a), sets.root(b));
            sets.join(a.max(b), a.min(b));
        }
        self.originals = sets.into_roots();
    }

    pub fn labels_of(&self, samples: &[usize]) -> Option<Labels> {
        self.labels.as_ref().map(|labels| labels.select(samples))
    }

    /// Lends some of the samples as a pool of their own, which knows nothing of the rest.
    pub fn with_pool<T>(&self, samples: &[usize], work: impl FnOnce(Pool) -> T) -> T {
        let originals = firsts(samples.iter().map(|&sample| self.originals[sample]));
        let labels = self.labels_of(samples);
        let groups = self.groups.as_ref().map(|groups| groups.select(samples));
        work(Pool { originals: &originals, labels: labels.as_ref(), groups: groups.as_ref() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_and_chains_of_pairs_stay_with_their_first_sample() {
        let contents = [0, 1, 2, 3, 4, 0].map(|value| Digest::of_counts(&[value]));
        let mut dataset = Dataset::new(contents.into(), None, None);
        dataset.keep_together(&[(3, 4), (1, 3)]);
        assert_eq!(dataset.originals, [0, 1, 2, 1, 1, 0]);
    }
}
