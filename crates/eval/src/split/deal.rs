//! Deals out the samples that are not copies: one by one within a class, or as whole groups.

use std::collections::BTreeMap;

use nnksc_core::{Generator, Seed};
use rand::seq::SliceRandom;

use super::Pool;

/// Groups are drawn up to this many times. The first draw that leaves training the most classes
/// is taken.
const DRAWS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Train,
    Tune,
    Test,
}

/// Samples that must stay together.
type Unit = Vec<usize>;

pub(super) struct Dealer<'a> {
    pool: Pool<'a>,
    classes: Vec<Vec<usize>>,
    generator: Generator,
}

impl<'a> Dealer<'a> {
    pub fn new(pool: Pool<'a>, seed: Seed) -> Self {
        Self { pool, classes: pool.classes(), generator: seed.generator() }
    }

    /// The groups, or else the single samples. Two groups that hold copies of one recording are one unit.
    pub fn units(&self) -> Vec<Unit> {
        let originals = self.classes.iter().flatten().copied();
        let Some(groups) = self.pool.groups else {
            return originals.map(|sample| vec![sample]).collect();
        };
        let group_of = groups.classes();
        let unit_of = self.pool.units_of_groups();
        let mut units = BTreeMap::<usize, Unit>::new();
        for sample in originals {
            units.entry(unit_of[group_of[sample]]).or_default().push(sample);
        }
        units.into_values().collect()
    }

    /// A third of what trains goes to tune: whole groups, unless that would cost training a class.
    pub fn take_tune(&mut self, roles: &mut Vec<Role>) {
        if self.pool.groups.is_some() {
            let mut by_group = roles.clone();
            self.take_groups(&mut by_group, 3, Role::Tune);
            if self.trained_classes(&by_group) == self.trained_classes(roles) {
                *roles = by_group;
                return;
            }
        }
        self.take_from_classes(roles, |size| (size / 3, 0));
    }

    /// `shares` gives the numbers to tune and to test, of so many training samples in a class.
    pub fn take_from_classes(&mut self, roles: &mut [Role], shares: fn(usize) -> (usize, usize)) {
        for mut class in self.classes.clone() {
            class.retain(|&sample| roles[sample] == Role::Train);
            class.shuffle(&mut self.generator);
            let (tune, test) = shares(class.len());
            class.drain(..tune).for_each(|sample| roles[sample] = Role::Tune);
            class.drain(..test).for_each(|sample| roles[sample] = Role::Test);
        }
    }

    /// Gives `role` to one of so many `parts` of the groups that train.
    pub fn take_groups(&mut self, roles: &mut Vec<Role>, parts: usize, role: Role) {
        let mut units = self.units();
        units.retain(|unit| roles[unit[0]] == Role::Train);
        let classes_before = self.trained_classes(roles);
        let mut most_left = 0;
        let mut best_roles = Vec::new();
        for draw in 0..DRAWS {
            let mut drawn = roles.clone();
            let taken = self.divide(units.clone(), parts).swap_remove(0);
            taken.into_iter().for_each(|sample| drawn[sample] = role);
            let left = self.trained_classes(&drawn);
            if draw == 0 || left > most_left {
                most_left = left;
                best_roles = drawn;
            }
            if left == classes_before {
                break;
            }
        }
        *roles = best_roles;
    }

    /// Each unit, in random order, joins the part that has least of its classes, or else the
    /// smallest. So the first parts are filled first, and all get a like mix of classes.
    pub fn divide(&mut self, mut units: Vec<Unit>, count: usize) -> Vec<Vec<usize>> {
        units.shuffle(&mut self.generator);
        if self.pool.groups.is_none() {
            // Class by class, the folds' sizes come out within one of each other.
            units.sort_by_key(|unit| self.class_of(unit[0]));
        }
        let mut parts = vec![Vec::new(); count];
        let mut held = vec![vec![0_u32; self.classes.len()]; count];
        for unit in units {
            let overlap = |part: usize| -> f64 {
                let classes = unit.iter().map(|&sample| self.class_of(sample));
                classes
                    .map(|class| {
                        f64::from(held[part][class]) / self.classes[class].len().pow(2) as f64
                    })
                    .sum()
            };
            let ranks = (0..count).map(|part| (part, (overlap(part), parts[part].len())));
            let least = ranks.min_by(|(_, (overlap, size)), (_, (other_overlap, other_size))| {
                overlap.total_cmp(other_overlap).then(size.cmp(other_size))
            });
            let part = least.map_or(0, |(part, _)| part);
            unit.iter().for_each(|&sample| held[part][self.class_of(sample)] += 1);
            parts[part].extend(unit);
        }
        parts
    }

    fn class_of(&self, sample: usize) -> usize {
        self.pool.labels.map_or(0, |labels| labels.classes()[sample])
    }

    fn trained_classes(&self, roles: &[Role]) -> usize {
        let trains = |class: &&Vec<usize>| class.iter().any(|&sample| roles[sample] == Role::Train);
        self.classes.iter().filter(trains).count()
    }
}
