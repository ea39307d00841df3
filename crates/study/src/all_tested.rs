//! Folds that test every sample once, whatever the manifest's own splits do.

use nnksc_estimator::{Fold, Stream};
use nnksc_eval::{Pool, Split};

use crate::study::Study;

const FOLDS: usize = 5;
/// Above so many samples, half of them are plenty to learn from, and two folds do.
const MANY_SAMPLES: usize = 2000;

impl Study<'_> {
    /// Lends the study with folds that test each sample once, and that keep groups and copies
    /// together. They are its own folds if those do so. Gives `None` if there are too few samples.
    pub fn with_all_tested<T>(&mut self, work: impl FnOnce(&Self, &[Fold]) -> T) -> Option<T> {
        if let Some(folds) = self.protocol.folds {
            return Some(work(self, &self.folds[..folds]));
        }
        let originals = self.dataset.originals.clone();
        let across = self.copies.tested.iter().map(|copy| (copy.sample, copy.original));
        self.dataset.keep_together(&Vec::from_iter(across));
        let mut folds = self.folds_over_all();
        let landmarks = self.samples.landmarks().place(&mut folds, &self.dataset);

        // These say which distances are needed.
        let training_count = self.samples.training_count.take();
        let landmarks = std::mem::replace(&mut self.landmarks, landmarks);
        let folds = std::mem::replace(&mut self.folds, folds);
        // σ comes from the distances between training rows, so there must be two.
        let smallest = self.folds.iter().map(|fold| fold.split.train.len()).min();
        let result = (smallest > Some(1)).then(|| work(self, &self.folds));

        self.samples.training_count = training_count;
        self.landmarks = landmarks;
        self.folds = folds;
        self.dataset.originals = originals;
        result
    }

    fn folds_over_all(&self) -> Vec<Fold> {
        let count = self.samples.count();
        let splits = self.dataset.with_pool(&Vec::from_iter(0..count), |pool| {
            // Both sides of a fixed split may be of one person.
            let pool = Pool { groups: pool.groups.filter(|_| pool.unit_count() > 1), ..pool };
            let folds = pool.unit_count().min(if count > MANY_SAMPLES { 2 } else { FOLDS });
            Split::folds(pool, folds, Stream::Splitting.seed(self.protocol.seed, 0))
        });
        let fold = |(number, mut split): (usize, Split)| {
            // The default model tunes nothing, and is spared the fit that tune rows would judge.
            if self.samples.has_space() {
                split.train.append(&mut split.tune);
                split.train.sort_unstable();
            }
            Fold::new(split, true, Stream::Training.seed(self.protocol.seed, number))
        };
        splits.into_iter().enumerate().map(fold).collect()
    }
}
