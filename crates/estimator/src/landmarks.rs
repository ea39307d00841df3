//! Where the training rows are too many for a square matrix, some of them stand for all.

use nnksc_core::Labels;
use nnksc_eval::{fair_share, firsts};

use crate::dataset::Dataset;
use crate::fold::Fold;

/// The Gram matrix of up to so many training rows is still made whole.
const MAX_ROWS_WITHOUT: usize = 5000;
const USUAL_COUNT: usize = 1500;
const COUNT_IN_SPACE: usize = 1000;
/// A small class keeps enough landmarks to be cross-validated.
const MIN_IN_CLASS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmarks {
    AsNeeded,
    Never,
    Count(usize),
}

impl Landmarks {
    /// The default model whitens with all rows, so it needs fewer than a blend of views does.
    pub fn in_space(self) -> Self {
        if self == Self::AsNeeded { Self::Count(COUNT_IN_SPACE) } else { self }
    }

    /// How many stand for so many training rows. Free memory has no say, so that every machine
    /// gives one result.
    pub fn count_for(self, rows: usize) -> Option<usize> {
        match self {
            Self::AsNeeded => (rows > MAX_ROWS_WITHOUT).then_some(USUAL_COUNT),
            Self::Never => None,
            Self::Count(count) => (rows > count).then_some(count),
        }
    }

    /// Gives every fold landmarks if any needs them, and says how many the first one got.
    pub fn place(self, folds: &mut [Fold], dataset: &Dataset) -> Option<usize> {
        let count = folds.iter().find_map(|fold| self.count_for(fold.fitted.len()))?;
        for fold in &mut *folds {
            // The order of the digests is as good as random, and stays when recordings are added.
            // So all splits, and all later runs, share most of their landmarks.
            let mut order = fold.split.train.clone();
            order.sort_by_key(|&row| dataset.contents[row]);
            let landmarks = evenly_by_class(dataset, &order, count);
            fold.extra_train = without(&fold.split.train, &landmarks);
            fold.extra_tune = without(&fold.fitted, &fold.split.train);
            fold.split.train.clone_from(&landmarks);
            fold.fitted = landmarks;
        }
        Some(folds[0].fitted.len())
    }
}

/// The first rows of each class in `order`. A copy, or a segment that overlaps an earlier one, comes last.
fn evenly_by_class(dataset: &Dataset, order: &[usize], count: usize) -> Vec<usize> {
    let originals = firsts(order.iter().map(|&row| dataset.originals[row]));
    let mut classes = Labels::members_or_all(dataset.labels_of(order).as_ref(), order.len());
    for members in &mut classes {
        members.sort_by_key(|&position| originals[position] != position);
    }
    let per_class = fair_share(&classes, count, MIN_IN_CLASS);
    let positions = classes.iter().flat_map(|members| members.iter().take(per_class));
    let mut rows: Vec<_> = positions.map(|&position| order[position]).collect();
    rows.sort_unstable();
    rows
}

/// The rows that are left out are in ascending order.
fn without(rows: &[usize], left_out: &[usize]) -> Vec<usize> {
    rows.iter().copied().filter(|row| left_out.binary_search(row).is_err()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn landmarks_begin_above_five_thousand_rows() {
        assert_eq!(
            [5000, 5001].map(|rows| Landmarks::AsNeeded.count_for(rows)),
            [None, Some(1500)]
        );
    }
}
