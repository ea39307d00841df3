//! Tests a score against those of shuffled labels, which are shuffled as the study was designed.

use std::collections::BTreeMap;
use std::convert::Infallible;

use nnksc_core::Seed;
use rand::seq::SliceRandom;

use crate::answers::{Answer, SplitResult};
use crate::sampling::Sampling;
use crate::tally::Tally;

/// So many labels and answers are in memory together.
const CELLS_AT_ONCE: usize = 1 << 22;
/// Scores that differ by less than this differ only by rounding, and count as a tie.
const ROUNDING: f64 = 1e-12;

/// Samples of one class that get their new label together.
type Block = Vec<usize>;

pub struct PermutationTest<'a> {
    pub sampling: &'a Sampling,
    pub permutations: usize,
    pub seed: Seed,
}

impl PermutationTest<'_> {
    /// The share of labellings, the true one among them, whose balanced accuracy reaches the true one's.
    ///
    /// `tested` has the sample of each test, and only those are relabelled. A labelling has a class
    /// for every sample. For each labelling, `predict` gives each test's answer. The test is exact
    /// if `predict` knows nothing else of the true labels.
    pub fn p_value<E>(
        &self,
        tested: &[usize],
        predict: impl Fn(&[Vec<usize>]) -> Result<Vec<Vec<Option<usize>>>, E>,
    ) -> Result<f64, E> {
        let labels = &self.sampling.labels;
        let pools = self.pools(tested);
        let labelling = |&number: &usize| match number {
            0 => labels.classes().to_vec(),
            _ => shuffled(labels.classes(), &pools, self.seed.derive(number)),
        };
        let score = |(classes, predicted): (&Vec<usize>, Vec<Option<usize>>)| {
            let answer = |(&sample, predicted)| Answer { sample, predicted, margin: None };
            let answers = tested.iter().zip(predicted).map(answer);
            Tally::new(answers, classes, labels.names().len()).balanced_accuracy()
        };

        let at_once = CELLS_AT_ONCE.div_ceil(labels.classes().len() + tested.len());
        let mut scores = Vec::new();
        for numbers in Vec::from_iter(0..=self.permutations).chunks(at_once) {
            let labellings: Vec<_> = numbers.iter().map(labelling).collect();
            scores.extend(labellings.iter().zip(predict(&labellings)?).map(score));
        }
        let as_good = scores.iter().filter(|&&score| score >= scores[0] - ROUNDING);
        Ok(as_good.count() as f64 / scores.len() as f64)
    }

    /// A fixed split's model has seen no test label, so its answers stay as they are.
    pub fn p_value_of_fixed_split(&self, splits: &[SplitResult]) -> f64 {
        let answers = splits.iter().flat_map(|split| split.answers.iter());
        let (tested, predicted): (Vec<_>, Vec<_>) =
            answers.map(|answer| (answer.sample, answer.predicted)).unzip();
        let Ok(p_value) = self.p_value(&tested, |labellings| {
            Ok::<_, Infallible>(vec![predicted.clone(); labellings.len()])
        });
        p_value
    }

    /// The blocks of one pool trade their labels. Units that have one class trade with each other.
    /// Within any other unit its takes do likewise, and within any other take its bouts.
    fn pools(&self, tested: &[usize]) -> Vec<Vec<Block>> {
        let Sampling { labels, units, takes, bouts, .. } = self.sampling;
        let classes = labels.classes();
        let has_one_class =
            |part: &Block| part.iter().all(|&sample| classes[sample] == classes[part[0]]);
        let mut samples = tested.to_vec();
        samples.sort_unstable();
        samples.dedup();

        let mut pools = Vec::new();
        let mut mixed = vec![samples];
        for part_of in [units, takes, bouts] {
            for whole in std::mem::take(&mut mixed) {
                let mut parts = BTreeMap::<usize, Block>::new();
                for sample in whole {
                    parts.entry(part_of[sample]).or_default().push(sample);
                }
                let (pool, others): (Vec<_>, Vec<_>) = parts.into_values().partition(has_one_class);
                pools.push(pool);
                mixed.extend(others);
            }
        }
        pools
    }
}

fn shuffled(classes: &[usize], pools: &[Vec<Block>], seed: Seed) -> Vec<usize> {
    let mut generator = seed.generator();
    let mut shuffled = classes.to_vec();
    for pool in pools {
        let mut dealt: Vec<_> = pool.iter().map(|block| classes[block[0]]).collect();
        dealt.shuffle(&mut generator);
        for (block, class) in pool.iter().zip(dealt) {
            block.iter().for_each(|&sample| shuffled[sample] = class);
        }
    }
    shuffled
}

#[cfg(test)]
mod tests {
    use nnksc_core::Labels;

    use super::*;

    #[test]
    fn people_of_one_class_trade_labels_whole_and_others_keep_theirs_among_takes_and_bouts() {
        let sampling = Sampling {
            labels: Labels::new("a a b b a a b a a b".split(' ')),
            groups: None,
            units: vec![0, 0, 1, 1, 2, 2, 2, 3, 3, 3],
            takes: vec![0, 1, 2, 3, 4, 4, 5, 6, 6, 6],
            bouts: vec![0, 1, 2, 3, 4, 5, 6, 7, 7, 8],
            is_cross_validated: true,
        };
        let test = PermutationTest { sampling: &sampling, permutations: 0, seed: Seed(0) };
        let mut pools = test.pools(&Vec::from_iter(0..10));
        pools.retain(|pool| !pool.is_empty());
        let expected =
            [[vec![0, 1], vec![2, 3]], [vec![4, 5], vec![6]], [vec![7, 8], vec![9]]].map(Vec::from);
        assert_eq!(pools, expected);
    }
}
