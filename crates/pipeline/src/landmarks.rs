//! Where the training rows are too many for a square matrix, some of them stand for all.

use nnksc_core::Labels;
use nnksc_eval::{fair_share, firsts};

use crate::cache::Cache;
use crate::stage::Stage;
use crate::stages::split::Fold;
use crate::study::Study;

/// Training rows whose Gram matrix is still made whole.
const MOST_WITHOUT: usize = 5000;
const USUAL: usize = 1500;
const LEAST_IN_CLASS: usize = 4;

/// What `gram.landmarks` says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Landmarks {
    #[default]
    AsNeeded,
    Never,
    Count(usize),
}

impl Study<'_> {
    /// Of so many training rows. It hangs on nothing but the manifest, so that every machine gives one result.
    fn landmarks_for(&self, rows: usize) -> Option<usize> {
        match self.manifest.landmarks {
            Landmarks::AsNeeded => (rows > MOST_WITHOUT).then_some(USUAL),
            Landmarks::Never => None,
            Landmarks::Count(count) => (rows > count).then_some(count),
        }
    }

    /// Takes `folds` as its own, each with landmarks if any needs them.
    pub fn set_folds(&mut self, mut folds: Vec<Fold>) {
        let count = folds.iter().find_map(|fold| self.landmarks_for(fold.fitted.len()));
        if let Some(count) = count {
            // The order of the digests is as good as random, and stays when recordings are added.
            // So all splits, and all later runs, share most of their landmarks.
            let contents = self.contents();
            for fold in &mut folds {
                let mut order = fold.split.train.clone();
                order.sort_by_key(|&row| contents[row]);
                fold.keep_landmarks(self.evenly_by_class(&order, count));
            }
        }
        (self.landmarks, self.folds) = (count.map(|_| folds[0].fitted.len()), folds);
    }

    /// The first of each class in `order`. A copy, or a segment that overlaps an earlier one, comes last.
    fn evenly_by_class(&self, order: &[usize], count: usize) -> Vec<usize> {
        let originals = firsts(order.iter().map(|&row| self.originals[row]));
        let mut classes = Labels::members_or_all(self.labels_of(order).as_ref(), order.len());
        classes.iter_mut().for_each(|own| own.sort_by_key(|&at| originals[at] != at));
        let most = fair_share(&classes, count, LEAST_IN_CLASS);
        let mut rows: Vec<_> =
            classes.iter().flat_map(|own| own.iter().take(most)).map(|&at| order[at]).collect();
        rows.sort_unstable();
        rows
    }

    /// A run that stops at the distances looks at the splits only to learn whether landmarks will
    /// spare it pairs. One view that is named gets every pair, as do data that cannot be split.
    pub fn look_ahead(&mut self, cache: &Cache, until: Stage) {
        if until == Stage::Distance
            && self.views.len() > 1
            && self.landmarks_for(self.len()).is_some()
        {
            self.split(cache).ok();
        }
    }

    /// The first `count` of the samples in this order are those that every other is compared with.
    pub fn anchors_first(&self) -> (Vec<usize>, usize) {
        let mut is_anchor = vec![self.landmarks.is_none(); self.len()];
        match self.landmarks {
            Some(_) => self
                .folds
                .iter()
                .flat_map(|fold| &fold.fitted)
                .for_each(|&row| is_anchor[row] = true),
            None => is_anchor[self.training_count().unwrap_or(self.len())..].fill(false),
        }
        let (mut order, others): (Vec<_>, Vec<_>) =
            (0..self.len()).partition(|&row| is_anchor[row]);
        let count = order.len();
        order.extend(others);
        (order, count)
    }
}

impl Fold {
    fn keep_landmarks(&mut self, landmarks: Vec<usize>) {
        let lacking = |rows: &[usize], from: &[usize]| {
            Vec::from_iter(rows.iter().copied().filter(|row| from.binary_search(row).is_err()))
        };
        self.crowd =
            [lacking(&self.split.train, &landmarks), lacking(&self.fitted, &self.split.train)];
        (self.split.train, self.fitted) = (landmarks.clone(), landmarks);
    }
}
