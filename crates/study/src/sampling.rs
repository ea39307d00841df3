//! What the intervals and the tests of a study's scores need to know of its design.

use nnksc_core::Labels;
use nnksc_estimator::{Fold, Stream};
use nnksc_eval::{Pool, Split};
use nnksc_scores::Sampling;

use crate::study::Study;

impl Study<'_> {
    /// There is none without labels.
    pub fn sampling(&self) -> Option<Sampling> {
        let labels = self.labels()?;
        let takes = self.dataset.originals.iter().map(|&original| self.samples.take_of(original));
        Some(Sampling {
            labels: labels.clone(),
            groups: self.dataset.groups.clone(),
            units: self.units(),
            takes: Labels::new(takes).classes().to_vec(),
            bouts: self.bouts(labels.classes()),
            is_cross_validated: self.samples.training_count.is_none(),
        })
    }

    /// For each sample, the first of its run of touching segments that have one class.
    fn bouts(&self, classes: &[usize]) -> Vec<usize> {
        let frames =
            Vec::from_iter((0..classes.len()).map(|sample| self.samples.frames_of(sample)));
        let mut bouts = Vec::from_iter(0..classes.len());
        for (earlier, pair) in frames.array_windows().enumerate() {
            if let [Some(first), Some(second)] = pair
                && first.recording == second.recording
                && (first.start_frame..=first.end_frame + 1).contains(&second.start_frame)
                && classes[earlier] == classes[earlier + 1]
            {
                bouts[earlier + 1] = bouts[earlier];
            }
        }
        bouts
    }

    /// Folds that keep groups apart as the study's do, but are dealt without regard to labels.
    ///
    /// The study's own splits give the true labels an even mix of classes on each side, and
    /// shuffled labels an uneven one. That would favour the true labels.
    pub fn unstratified_folds(&self) -> Vec<Fold> {
        let seed = Stream::Permuting.seed(self.protocol.seed, 1);
        let splits = self.dataset.with_pool(&Vec::from_iter(0..self.samples.count()), |pool| {
            let pool = Pool { labels: None, ..pool };
            let units = pool.unit_count();
            let folds = self.protocol.folds.or(self.protocol.for_groups(units).folds);
            Split::folds(pool, folds.map_or(units, |folds| folds.min(units)), seed)
        });
        // With landmarks, only they have a distance to every sample.
        let anchors = self.anchors();
        let anchors = &anchors.order[..anchors.count];
        let fold = |(number, Split { test, .. }): (usize, Split)| {
            let train = anchors.iter().copied().filter(|row| test.binary_search(row).is_err());
            let split = Split { train: train.collect(), tune: Vec::new(), test };
            Fold::new(split, false, seed.derive(number))
        };
        // σ comes from the distances between training rows, so there must be two.
        splits.into_iter().enumerate().map(fold).filter(|fold| fold.fitted.len() > 1).collect()
    }
}
