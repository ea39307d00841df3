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

/// The samples to be split.
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    /// For each sample, the first of its class with the same content: itself, unless it is a
    /// copy. A copy goes where its original goes, or it would be tested on what was learned.
    pub originals: &'a [usize],
    pub labels: Option<&'a Labels>,
}

impl Pool<'_> {
    /// The samples of each class that are not copies.
    pub fn classes(self) -> Vec<Vec<usize>> {
        let mut classes = Labels::members_or_all(self.labels, self.originals.len());
        for class in &mut classes {
            class.retain(|&sample| self.originals[sample] == sample);
        }
        classes
    }
}

#[derive(Clone, Copy)]
enum Role {
    Train,
    Tune,
    Test,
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
    pub fn stratified(pool: Pool, seed: Seed) -> Result<Self> {
        let smallest = pool.classes().iter().map(Vec::len).zip(0..).min();
        if let Some((size, class)) = smallest.filter(|&(size, _)| size < SMALLEST_CLASS) {
            let size = count_of(size, "distinct recording");
            let subject = match pool.labels {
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
        Ok(Self::deal(pool, seed, |size| {
            let test = (size + 2) / 4;
            ((size / 2 - test).max(1), test)
        }))
    }

    /// Keeps a given division of `samples` into the first, which are the `pool`, and the rest.
    /// A third of each class of the pool tunes, so `tune` is empty when all have fewer than three.
    pub fn fixed(pool: Pool, samples: usize, seed: Seed) -> Self {
        let inside = Self::deal(pool, seed, |size| (size / 3, 0));
        Self { test: (pool.originals.len()..samples).collect(), ..inside }
    }

    /// `shares` gives the numbers to tune and to test in a class of some size.
    fn deal(pool: Pool, seed: Seed, shares: fn(usize) -> (usize, usize)) -> Self {
        let mut generator = seed.generator();
        let mut roles = vec![Role::Train; pool.originals.len()];
        for mut class in pool.classes() {
            class.shuffle(&mut generator);
            let (tune, test) = shares(class.len());
            class.drain(..tune).for_each(|sample| roles[sample] = Role::Tune);
            class.drain(..test).for_each(|sample| roles[sample] = Role::Test);
        }
        let mut split = Self::default();
        for (sample, &original) in pool.originals.iter().enumerate() {
            match roles[original] {
                Role::Train => split.train.push(sample),
                Role::Tune => split.tune.push(sample),
                Role::Test => split.test.push(sample),
            }
        }
        split
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn study(sizes: &[usize]) -> (Vec<usize>, Labels) {
        let names = ["a", "b", "c"].into_iter().zip(sizes);
        let labels = Labels::new(names.flat_map(|(name, &size)| std::iter::repeat_n(name, size)));
        ((0..labels.classes().len()).collect(), labels)
    }

    fn sizes(samples: &[usize], labels: &Labels) -> Vec<usize> {
        labels.select(samples).members().iter().map(Vec::len).collect()
    }

    #[test]
    fn every_class_is_in_every_role_and_every_sample_in_one() {
        let (originals, labels) = study(&[3, 20, 23]);
        let pool = Pool { originals: &originals, labels: Some(&labels) };
        let split = Split::stratified(pool, Seed(1)).unwrap();
        assert_eq!(sizes(&split.train, &labels), [1, 10, 12]);
        assert_eq!(sizes(&split.tune, &labels), [1, 5, 5]);
        assert_eq!(sizes(&split.test, &labels), [1, 5, 6]);
        let mut all = [split.train.clone(), split.tune.clone(), split.test.clone()].concat();
        all.sort_unstable();
        assert_eq!(all, originals);
        assert_ne!(split, Split::stratified(pool, Seed(2)).unwrap());
    }

    #[test]
    fn a_copy_goes_where_its_original_goes() {
        let originals: Vec<_> = (0..8).chain(0..8).collect();
        let split =
            Split::stratified(Pool { originals: &originals, labels: None }, Seed(0)).unwrap();
        for (role, size) in [(split.train, 8), (split.tune, 4), (split.test, 4)] {
            assert_eq!(role.len(), size);
            assert!(role.iter().all(|sample| role.contains(&((sample + 8) % 16))));
        }
    }

    #[test]
    fn a_small_class_is_named() {
        let (originals, labels) = study(&[5, 2]);
        let error =
            Split::stratified(Pool { originals: &originals, labels: Some(&labels) }, Seed(0));
        assert!(
            error.unwrap_err().problem.starts_with("class \"b\" has only 2 distinct recordings")
        );
    }

    #[test]
    fn a_fixed_split_tunes_inside_train() {
        let (originals, labels) = study(&[9, 1]);
        let split =
            Split::fixed(Pool { originals: &originals, labels: Some(&labels) }, 14, Seed(0));
        assert_eq!(split.test, [10, 11, 12, 13]);
        assert_eq!(sizes(&split.train, &labels), [6, 1]);
        assert_eq!(sizes(&split.tune, &labels), [3]);
    }
}
