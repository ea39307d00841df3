//! Gives each sample its role: by class, by group, in folds, or inside a fixed split.

mod deal;

use nnksc_core::{Error, Labels, OutOfRange, Result, Seed, count_of};

use crate::disjoint_sets::DisjointSets;
use deal::{Dealer, Role};

/// A class needs one sample each for train, tune and test.
const SMALLEST_CLASS: usize = 3;
/// More splits than this are taken for a typing mistake.
const MAX_SPLITS: usize = 10_000;
/// Up to so many groups, each is a fold of its own.
const MAX_GROUPS_LEFT_OUT: usize = 10;
/// More groups are dealt into so many folds.
const FOLDS_OF_MANY_GROUPS: usize = 5;

/// How to split, how often, and from which seed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Protocol {
    pub repeats: Option<usize>,
    /// The k of k-fold. Without it, a quarter is held out.
    pub folds: Option<usize>,
    pub seed: u64,
}

impl Protocol {
    pub fn check(self) -> Result<(), OutOfRange> {
        let within = |value: Option<usize>, least| {
            value.is_none_or(|value| (least..=MAX_SPLITS).contains(&value))
        };
        let total =
            self.repeats.zip(self.folds).map(|(repeats, folds)| repeats.saturating_mul(folds));
        OutOfRange::check(&[
            ("repeats", within(self.repeats, 1), "a whole number from 1 to 10000"),
            ("folds", within(self.folds, 2), "a whole number from 2 to 10000"),
            ("repeats", within(total, 1), "a number that gives at most 10000 folds in all"),
        ])
    }

    /// Tests each of so many groups once. Random quarters would test some often and others never.
    pub fn for_groups(self, groups: usize) -> Self {
        let folds = if groups <= MAX_GROUPS_LEFT_OUT { groups } else { FOLDS_OF_MANY_GROUPS };
        Self { folds: Some(folds), ..self }
    }

    /// Whether the final fit takes in the tune rows. It does wherever the test rows are not a
    /// random quarter, as everything outside them is then meant to be learned from.
    pub fn refits(self, is_fixed: bool) -> bool {
        is_fixed || self.folds.is_some()
    }

    /// A random quarter is drawn again to show its spread; the others run once unless asked.
    pub fn repeats(self, is_fixed: bool) -> usize {
        self.repeats.unwrap_or(if self.refits(is_fixed) { 1 } else { 10 })
    }
}

/// The samples to be split.
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    /// For each sample, its original: the first sample that shares frames with it, or that has its
    /// class and its content. Most samples are their own original. A copy goes where its original
    /// goes, or it would be tested on what was learned.
    pub originals: &'a [usize],
    pub labels: Option<&'a Labels>,
    /// Who made each sample, where no one may be on two sides.
    pub groups: Option<&'a Labels>,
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

    /// For each group, the one that stands for all those that it shares copies with.
    pub fn units_of_groups(self) -> Vec<usize> {
        let Some(groups) = self.groups else { return Vec::new() };
        let group_of = groups.classes();
        let mut units = DisjointSets::from((0..groups.names().len()).collect::<Vec<_>>());
        for (sample, &original) in self.originals.iter().enumerate() {
            units.join(group_of[sample], group_of[original]);
        }
        units.into_roots()
    }

    /// How many pieces there are to deal: groups, or else distinct samples.
    pub fn unit_count(self) -> usize {
        Dealer::new(self, Seed(0)).units().len()
    }

    pub fn check_class_sizes(self) -> Result<()> {
        let smallest = self.classes().iter().map(Vec::len).zip(0..).min();
        let Some((size, class)) = smallest.filter(|&(size, _)| size < SMALLEST_CLASS) else {
            return Ok(());
        };
        let size = count_of(size, "distinct recording");
        let subject = match self.labels {
            Some(labels) => format!("class \"{}\" has", labels.names()[class]),
            None => "the data have".to_owned(),
        };
        Err(Error::new(
            format!("{subject} only {size}, too few to split into train, tune and test"),
            format!(
                "give each class at least {SMALLEST_CLASS} recordings, correct the label, or \
                 name a fixed split with data.train and data.test"
            ),
        ))
    }
}

/// Samples by their role, each in ascending order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Split {
    pub train: Vec<usize>,
    /// These samples decide when to stop, and which restart to keep. There are none when no
    /// class can spare one.
    pub tune: Vec<usize>,
    pub test: Vec<usize>,
}

impl Split {
    /// Half trains, a quarter tunes and a quarter tests: of each class, or else of the groups.
    /// The pool's classes have been checked, and it has two units or more.
    pub fn held_out(pool: Pool, seed: Seed) -> Self {
        let mut dealer = Dealer::new(pool, seed);
        let mut roles = vec![Role::Train; pool.originals.len()];
        match pool.groups {
            Some(_) => {
                dealer.take_groups(&mut roles, 4, Role::Test);
                dealer.take_tune(&mut roles);
            }
            None => dealer.take_from_classes(&mut roles, |size| {
                let test = (size + 2) / 4;
                ((size / 2 - test).max(1), test)
            }),
        }
        Self::of_roles(pool, &roles)
    }

    /// Every sample is tested once. The pool has at least as many units as there are `folds`.
    pub fn folds(pool: Pool, folds: usize, seed: Seed) -> Vec<Self> {
        let mut dealer = Dealer::new(pool, seed);
        let parts = dealer.divide(dealer.units(), folds);
        let split = |test: &Vec<usize>| {
            let mut roles = vec![Role::Train; pool.originals.len()];
            test.iter().for_each(|&sample| roles[sample] = Role::Test);
            dealer.take_tune(&mut roles);
            Self::of_roles(pool, &roles)
        };
        parts.iter().map(split).collect()
    }

    /// Keeps a given split of so many `samples`. The first are the `pool`, and the rest are tested.
    pub fn fixed(pool: Pool, samples: usize, seed: Seed) -> Self {
        let mut roles = vec![Role::Train; pool.originals.len()];
        Dealer::new(pool, seed).take_tune(&mut roles);
        Self { test: (roles.len()..samples).collect(), ..Self::of_roles(pool, &roles) }
    }

    fn of_roles(pool: Pool, roles: &[Role]) -> Self {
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
mod tests;
