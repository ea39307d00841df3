//! The atoms that stand for each class, and what they are made of.

use nnksc_coding::argmax;

use crate::order::ByClass;
use crate::run::Run;

/// More curves than this in one plot cannot be told apart.
const MAX_SHOWN_IN_CLASS: usize = 8;
/// This bounds the page's size where there are many classes.
const MAX_SHOWN: usize = 360;
/// A recording with less than this share of an atom's weight is not counted as part of it.
const NEGLIGIBLE_SHARE: f64 = 0.01;

pub(super) struct ClassAtoms {
    pub name: String,
    pub count: usize,
    /// The most used ones, from the most used down.
    pub shown: Vec<usize>,
}

/// Gives the first split's atoms by class. Without labels each atom is a class of its own, and the
/// most used come first.
pub(super) fn by_class(run: &Run) -> Vec<ClassAtoms> {
    let first = &run.detailed[0];
    let dictionary = &first.selected().learned.dictionary;
    let mut uses = vec![0.0; dictionary.atoms.len()];
    for &(atom, weight) in run.tested.assessments[0].codes.iter().flatten() {
        uses[atom] += weight;
    }
    let by_use = |mut atoms: Vec<usize>| {
        atoms.sort_by(|&a, &b| uses[b].total_cmp(&uses[a]));
        atoms.into_iter()
    };
    if run.study.labels().is_none() {
        let alone =
            |atom| ClassAtoms { name: format!("Group {}", atom + 1), count: 1, shown: vec![atom] };
        return by_use((0..uses.len()).collect()).map(alone).collect();
    }
    let ByClass { mut order, runs } =
        ByClass::new(run.study.atom_labels(first.trial.fold, dictionary));
    let shown_in_class = (MAX_SHOWN / runs.len()).clamp(1, MAX_SHOWN_IN_CLASS);
    let class = |(name, count): (String, usize)| {
        let shown = by_use(order.drain(..count).collect()).take(shown_in_class).collect();
        ClassAtoms { name, count, shown }
    };
    runs.into_iter().map(class).collect()
}

/// Names the heaviest recording of one of the first split's atoms, and counts the others.
pub(super) fn composition(run: &Run, atom: usize) -> String {
    let first = &run.detailed[0];
    let members = &first.selected().learned.dictionary.atoms[atom];
    let Some((heaviest, _)) = argmax(members.iter().copied()) else { return String::new() };
    let id = run.study.samples.id(first.trial.fold.fitted[heaviest]);
    let total: f64 = members.iter().map(|(_, weight)| weight).sum();
    match members.iter().filter(|&&(_, weight)| weight >= NEGLIGIBLE_SHARE * total).count() {
        0 | 1 => id.to_owned(),
        counted => format!("{id} and {} more", counted - 1),
    }
}
