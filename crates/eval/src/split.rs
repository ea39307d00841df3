use nnksc_core::{Error, Labels, OutOfRange, Result, Seed, count_of};
use rand::seq::SliceRandom;

/// One sample each for train, tune and test.
const SMALLEST_CLASS: usize = 3;

/// How often to split, and from which seed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Protocol {
    pub repeats: Option<usize>,
    pub seed: u64,
}

impl Protocol {
    pub fn check(self) -> Result<(), OutOfRange> {
        let holds = self.repeats.is_none_or(|repeats| (1..=10_000).contains(&repeats));
        OutOfRange::check(&[("repeats", holds, "a whole number from 1 to 10000")])
    }

    /// Random splits are repeated to show their spread; a fixed one runs once unless asked.
    pub fn repeats(self, is_fixed: bool) -> usize {
        self.repeats.unwrap_or(if is_fixed { 1 } else { 10 })
    }
}

/// Samples by their role, each in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    pub train: Vec<usize>,
    /// Decides when to stop, and which restart to keep.
    pub tune: Vec<usize>,
    pub test: Vec<usize>,
}

impl Split {
    /// Half of each class trains, a quarter tunes and a quarter tests.
    pub fn stratified(samples: usize, labels: Option<&Labels>, seed: Seed) -> Result<Self> {
        let classes = members(samples, labels);
        if let Some(class) = classes.iter().position(|class| class.len() < SMALLEST_CLASS) {
            let size = count_of(classes[class].len(), "recording");
            let subject = match labels {
                Some(labels) => format!("class \"{}\" has", labels.names()[class]),
                None => "the data have".to_owned(),
            };
            return Err(Error::new(
                format!("{subject} only {size}, too few to split into train, tune and test"),
                format!(
                    "give each class at least {SMALLEST_CLASS} recordings, correct the label, or \
                     name a fixed split with data.train and data.test"
                ),
            ));
        }
        Ok(Self::deal(classes, seed, |size| {
            let test = (size + 2) / 4;
            ((size / 2 - test).max(1), test)
        }))
    }

    /// Keeps a given division into the first `train` samples and the rest. A third of each
    /// training class tunes, so `tune` is empty when every class has fewer than three.
    /// `labels` are those of the training samples alone.
    pub fn fixed(train: usize, samples: usize, labels: Option<&Labels>, seed: Seed) -> Self {
        let inside = Self::deal(members(train, labels), seed, |size| (size / 3, 0));
        Self { test: (train..samples).collect(), ..inside }
    }

    /// `shares` gives the numbers to tune and to test in a class of some size.
    fn deal(classes: Vec<Vec<usize>>, seed: Seed, shares: fn(usize) -> (usize, usize)) -> Self {
        let mut generator = seed.generator();
        let mut split = Self::default();
        for mut class in classes {
            class.shuffle(&mut generator);
            let (tune, test) = shares(class.len());
            split.tune.extend(class.drain(..tune));
            split.test.extend(class.drain(..test));
            split.train.extend(class);
        }
        for role in [&mut split.train, &mut split.tune, &mut split.test] {
            role.sort_unstable();
        }
        split
    }
}

fn members(samples: usize, labels: Option<&Labels>) -> Vec<Vec<usize>> {
    labels.map_or_else(|| vec![(0..samples).collect()], Labels::members)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(sizes: &[usize]) -> Labels {
        let names = ["a", "b", "c"].into_iter().zip(sizes);
        Labels::new(names.flat_map(|(name, &size)| std::iter::repeat_n(name, size)))
    }

    fn sizes(samples: &[usize], labels: &Labels) -> Vec<usize> {
        labels.select(samples).members().iter().map(Vec::len).collect()
    }

    #[test]
    fn every_class_is_in_every_role_and_every_sample_in_one() {
        let labels = labels(&[3, 20, 23]);
        let split = Split::stratified(46, Some(&labels), Seed(1)).unwrap();
        assert_eq!(sizes(&split.train, &labels), [1, 10, 12]);
        assert_eq!(sizes(&split.tune, &labels), [1, 5, 5]);
        assert_eq!(sizes(&split.test, &labels), [1, 5, 6]);
        let mut all = [split.train.clone(), split.tune.clone(), split.test.clone()].concat();
        all.sort_unstable();
        assert_eq!(all, (0..46).collect::<Vec<_>>());
        assert_ne!(split, Split::stratified(46, Some(&labels), Seed(2)).unwrap());
    }

    #[test]
    fn a_small_class_is_named() {
        let error = Split::stratified(7, Some(&labels(&[5, 2])), Seed(0)).unwrap_err();
        assert!(error.problem.starts_with("class \"b\" has only 2 recordings"), "{error}");
    }

    #[test]
    fn a_fixed_split_tunes_inside_train() {
        let labels = labels(&[9, 1]);
        let split = Split::fixed(10, 14, Some(&labels), Seed(0));
        assert_eq!(split.test, [10, 11, 12, 13]);
        assert_eq!(sizes(&split.train, &labels), [6, 1]);
        assert_eq!(sizes(&split.tune, &labels), [3]);
    }
}
