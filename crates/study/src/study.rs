//! The last phase of a study: samples that are labelled and split, and ready to be learned from.

use nnksc_coding::Dictionary;
use nnksc_config::Manifest;
use nnksc_core::{Error, Labels, Progress, Result};
use nnksc_estimator::{Dataset, Fold, MAX_SHAPE_LANDMARKS, shape_landmarks};
use nnksc_eval::{Pool, Protocol};

use crate::copies::Copies;
use crate::samples::Samples;
use crate::splitting::{Design, check_suits_labels};

pub struct Study<'a> {
    pub samples: Samples<'a>,
    pub dataset: Dataset,
    /// The column whose groups are never on both sides of a split.
    pub group_column: Option<String>,
    pub copies: Copies,
    /// How the splits were dealt, with the defaults filled in.
    pub protocol: Protocol,
    /// There is at least one.
    pub folds: Vec<Fold>,
    /// How many landmarks the first fold has, if the folds have any.
    pub landmarks: Option<usize>,
}

/// The samples that every other one is compared with: the landmarks, or else the training side.
pub struct Anchors {
    /// All the samples, the anchors first.
    pub order: Vec<usize>,
    pub count: usize,
    pub are_landmarks: bool,
}

impl<'a> Study<'a> {
    pub fn new(samples: Samples<'a>, design: Design) -> Self {
        let Design { dataset, group_column, copies, protocol, folds, landmarks } = design;
        Self { samples, dataset, group_column, copies, protocol, folds, landmarks }
    }

    pub fn manifest(&self) -> &'a Manifest {
        self.samples.manifest
    }

    pub fn labels(&self) -> Option<&Labels> {
        self.dataset.labels.as_ref()
    }

    /// For each sample, a number for the independent unit that it is of: its group or else its take,
    /// together with all those that it shares frames with.
    pub fn units(&self) -> Vec<usize> {
        let takes = || Labels::new((0..self.samples.count()).map(|row| self.samples.take_of(row)));
        let groups = self.dataset.groups.clone().unwrap_or_else(takes);
        let pool = Pool { originals: &self.dataset.originals, labels: None, groups: Some(&groups) };
        let units = pool.units_of_groups();
        groups.classes().iter().map(|&group| units[group]).collect()
    }

    /// Puts one fold that learns from every sample in the place of its splits.
    pub fn learn_from_all(&mut self) {
        let manifest = self.manifest();
        let across = std::mem::take(&mut self.copies.tested).into_iter();
        self.dataset
            .keep_together(&Vec::from_iter(across.map(|copy| (copy.sample, copy.original))));
        self.folds = vec![Fold::of_all(&self.dataset, manifest.protocol.seed)];
        self.landmarks = self.samples.landmarks().place(&mut self.folds, &self.dataset);
    }

    /// A model can learn a single class, but its accuracy would mean nothing.
    pub fn check_can_be_scored(&self) -> Result<()> {
        let trained = self.dataset.labels_of(&Vec::from_iter(0..self.samples.dealt_count()));
        let Some([only]) = trained.as_ref().map(Labels::names) else { return Ok(()) };
        let error = Error::new(
            format!(
                "every training recording has the label \"{only}\", so there is nothing to score"
            ),
            "add a second class, or set data.labels = false to learn without labels; \
             `nnksc export MANIFEST model OUT` needs neither, and gives a model for `predict --against`",
        );
        Err(error.at(self.samples.place_of_label(0)))
    }

    /// Checks another manifest that shares this study, such as a point of a sweep.
    pub fn check_settings(&self, manifest: &Manifest, progress: &dyn Progress) -> Result<()> {
        check_suits_labels(manifest, self.labels().is_some(), progress)
    }

    /// The class of each atom of a fold's dictionary.
    pub fn atom_labels(&self, fold: &Fold, dictionary: &Dictionary) -> Vec<Option<String>> {
        let Some(labels) = self.dataset.labels_of(&fold.fitted) else {
            return vec![None; dictionary.atoms.len()];
        };
        let classes = dictionary.classes(&labels).into_iter();
        classes.map(|class| Some(labels.names()[class].clone())).collect()
    }

    pub fn anchors(&self) -> Anchors {
        let has_space = self.samples.has_space();
        let is_large = |fold: &Fold| has_space && fold.fitted.len() > MAX_SHAPE_LANDMARKS;
        if self.landmarks.is_none() && !self.folds.iter().any(is_large) {
            return Anchors::of_training_side(&self.samples);
        }
        let mut is_landmark = vec![false; self.samples.count()];
        for Fold { fitted, .. } in &self.folds {
            let positions = match has_space {
                true => shape_landmarks(&self.dataset.contents, fitted),
                false => (0..fitted.len()).collect(),
            };
            positions.into_iter().for_each(|position| is_landmark[fitted[position]] = true);
        }
        let (landmarks, others): (Vec<_>, _) =
            (0..is_landmark.len()).partition(|&row| is_landmark[row]);
        Anchors { count: landmarks.len(), order: [landmarks, others].concat(), are_landmarks: true }
    }
}

impl Anchors {
    /// Without a fixed split, every sample is an anchor.
    pub fn of_training_side(samples: &Samples) -> Self {
        let count = samples.dealt_count();
        Self { order: (0..samples.count()).collect(), count, are_landmarks: false }
    }
}
