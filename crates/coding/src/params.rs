//! A dictionary's settings, their defaults and their legal ranges.

use nnksc_core::{Labels, OutOfRange};

use crate::classify::LabelRule;
use crate::coder::Pursuit;

/// The label terms are added to kernel values of about 1, which larger weights would drown.
const MAX_WEIGHT: f64 = 1e4;

/// What a user may choose. [`Params::resolve`] turns it into what a training depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Params {
    /// The weight α of the term that ties each class to its atoms.
    pub alpha: f64,
    /// The weight β of the classification term.
    pub beta: f64,
    /// The most atoms in one code: the paper's T.
    pub sparsity: usize,
    /// See [`Pursuit::min_gain`].
    pub min_gain: f64,
    pub atoms_per_class: usize,
    /// The dictionary's size as a share of the training samples. With it, `atoms_per_class` is
    /// only the most that a class gets.
    pub atom_share: Option<f64>,
    /// The dictionary's size without labels. By default, the square root of the training rows.
    pub atoms: Option<usize>,
    /// The weight of the L1 penalty on atoms.
    pub lambda: f64,
    /// Whether that penalty also falls on an atom's own class, so that it uses fewer recordings.
    pub shrink_own_class: bool,
    pub max_iterations: usize,
    pub restarts: usize,
    /// Whether the first restart begins with clusters. The others begin with single samples.
    pub starts_clustered: bool,
    pub label_rule: LabelRule,
    /// Lets atoms and codes be negative, with no penalty: the baseline LC-KKSVD.
    pub signed: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            alpha: 0.0,
            sparsity: 8,
            min_gain: 0.001,
            atoms_per_class: 64,
            atom_share: Some(0.5),
            restarts: 1,
            label_rule: LabelRule::Largest,
            starts_clustered: true,
            ..Self::PAPER
        }
    }
}

/// Samples that atoms are seeded from: a class, or everything when there are no labels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AtomGroup {
    pub atoms: usize,
    /// `atoms · α + β`: what the label terms add to the kernel value of two of its samples.
    pub label_weight: f64,
}

/// The settings that one dictionary depends on. Only [`Params::resolve`] makes one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Learning {
    pub groups: Vec<AtomGroup>,
    pub pursuit: Pursuit,
    pub lambda: f64,
    pub shrink_own_class: bool,
    pub max_iterations: usize,
}

impl Learning {
    /// The dictionary's size before any atoms are merged.
    pub fn atoms(&self) -> usize {
        self.groups.iter().map(|group| group.atoms).sum()
    }
}

impl Params {
    /// The paper's settings.
    pub const PAPER: Self = Self {
        alpha: 1.0,
        beta: 1.0,
        sparsity: 4,
        min_gain: 0.01,
        atoms_per_class: 2,
        atom_share: None,
        atoms: None,
        lambda: 0.1,
        shrink_own_class: false,
        max_iterations: 30,
        restarts: 10,
        label_rule: LabelRule::NearestOne,
        starts_clustered: false,
        signed: false,
    };

    pub fn check(&self) -> Result<(), OutOfRange> {
        let is_weight = |value: f64| (0.0..=MAX_WEIGHT).contains(&value);
        let weight_range = "a number from 0 to 10000";
        OutOfRange::check(&[
            ("alpha", is_weight(self.alpha), weight_range),
            ("beta", is_weight(self.beta), weight_range),
            ("lambda", is_weight(self.lambda), weight_range),
            ("min_gain", (0.0..1.0).contains(&self.min_gain), "a number from 0 to below 1"),
            (
                "atom_share",
                self.atom_share.is_none_or(|share| share > 0.0 && share <= 1.0),
                "a number above 0, up to 1",
            ),
            OutOfRange::count("sparsity", Some(self.sparsity)),
            OutOfRange::count("atoms_per_class", Some(self.atoms_per_class)),
            OutOfRange::count("atoms", self.atoms),
            OutOfRange::count("max_iterations", Some(self.max_iterations)),
            OutOfRange::count("restarts", Some(self.restarts)),
        ])
    }

    pub fn pursuit(&self) -> Pursuit {
        Pursuit { sparsity: self.sparsity, min_gain: self.min_gain, signed: self.signed }
    }

    /// The settings for so many training `samples`. A group never has more atoms than samples.
    pub fn resolve(&self, samples: usize, labels: Option<&Labels>) -> Learning {
        let of_class = |atoms: usize| {
            // Rounded, so that 2·0.1 + 0.5 and 2·0.2 + 0.3 are one training.
            let label_weight = ((atoms as f64 * self.alpha + self.beta) * 1e9).round() / 1e9;
            AtomGroup { atoms, label_weight }
        };
        let groups = match labels {
            Some(labels) => self.class_sizes(labels).into_iter().map(of_class).collect(),
            None => {
                let atoms = self.atoms.unwrap_or((samples as f64).sqrt().ceil() as usize);
                vec![AtomGroup { atoms: atoms.min(samples), label_weight: 0.0 }]
            }
        };
        Learning {
            groups,
            pursuit: self.pursuit(),
            lambda: self.lambda,
            shrink_own_class: self.shrink_own_class,
            max_iterations: self.max_iterations,
        }
    }

    /// Each class gets its share, rounded up. The largest then give back until the whole is within
    /// that share too, since a small class has more to lose.
    fn class_sizes(&self, labels: &Labels) -> Vec<usize> {
        let share = |count: usize| self.atom_share.unwrap_or(1.0) * count as f64;
        let counts: Vec<_> = labels.members().iter().map(Vec::len).collect();
        let rounded_up = |&count| self.atoms_per_class.min(share(count).ceil() as usize);
        let mut sizes: Vec<_> = counts.iter().map(rounded_up).collect();
        let excess =
            sizes.iter().sum::<usize>().saturating_sub(share(counts.iter().sum()) as usize);
        for _ in 0..excess {
            let givers = (0..sizes.len()).filter(|&class| sizes[class] > 1);
            let Some(giver) = givers
                .max_by_key(|&class| (sizes[class] as f64 > share(counts[class]), sizes[class]))
            else {
                break;
            };
            sizes[giver] -= 1;
        }
        sizes
    }
}
