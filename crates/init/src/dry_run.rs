//! Checks a draft's input as a run would, and writes nothing.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;

use nnksc_config::{Draft, Manifest, Override};
use nnksc_core::{Progress, Result, Silent};
use nnksc_pipeline::{Cache, Options, prepare_ingested, prepare_samples, prepare_study};
use nnksc_study::DataSummary;

use crate::proposal::Mark;

pub(crate) struct DryRun<'a> {
    /// Where the manifest will lie.
    path: &'a Path,
    overrides: &'a [Override],
    options: Options,
    /// What came of each draft that has been checked as a study, by its text.
    checked: RefCell<HashMap<String, Result<Checked>>>,
}

#[derive(Clone)]
struct Checked {
    summary: DataSummary,
    warnings: Vec<String>,
}

/// Holds warnings back until their draft is chosen.
#[derive(Default)]
struct HeldWarnings(Mutex<Vec<String>>);

impl Progress for HeldWarnings {
    fn warn(&self, message: &str) {
        self.0.lock().expect("no thread panics with it").push(message.to_owned());
    }
}

impl<'a> DryRun<'a> {
    pub fn new(path: &'a Path, overrides: &'a [Override]) -> Self {
        let options = Options::new("artifacts".into());
        Self { path, overrides, options, checked: RefCell::default() }
    }

    pub fn is_finished_by_overrides(&self, mark: &Mark) -> bool {
        mark.clone().put_into(Draft::default()).with(self.overrides).marked_keys().is_empty()
    }

    /// Checks that the recordings can be read and prepared.
    pub fn check_recordings(&self, draft: &Draft) -> Result<()> {
        prepare_ingested(&self.manifest(draft)?, &self.cache(&Silent)).map(drop)
    }

    /// Checks that they can also be cut, labelled and split.
    pub fn check_study(&self, draft: &Draft) -> Result<()> {
        self.study(draft).map(drop)
    }

    pub fn summary(&self, draft: &Draft, progress: &dyn Progress) -> Result<DataSummary> {
        let Checked { summary, warnings } = self.study(draft)?;
        warnings.iter().for_each(|warning| progress.warn(warning));
        Ok(summary)
    }

    /// Whether a run would give an accuracy with no people kept apart.
    pub fn scores_without_people(&self, draft: &Draft) -> bool {
        self.study(draft).is_ok_and(|Checked { summary, .. }| {
            summary.has_labels == Some(true) && !summary.has_people()
        })
    }

    /// The label of each sample that has one. Copies count once.
    pub fn labels(&self, draft: &Draft) -> Result<Vec<String>> {
        let manifest = self.manifest(draft)?;
        let samples = prepare_samples(&manifest, &self.cache(&Silent))?;
        let labels = samples.labels(samples.label_table(&Silent)?.as_ref(), &Silent)?;
        let labelled = labels.unwrap_or_default().into_iter().zip(samples.contents());
        let distinct: HashSet<_> =
            labelled.filter_map(|(label, values)| Some((label.ok()?, values))).collect();
        Ok(distinct.into_iter().map(|(label, _)| label).collect())
    }

    fn study(&self, draft: &Draft) -> Result<Checked> {
        let check = || {
            let held = HeldWarnings::default();
            let manifest = self.manifest(draft)?;
            let study = prepare_study(&manifest, &self.cache(&held))?;
            study.check_can_be_scored()?;
            let summary = study.summary();
            Ok(Checked {
                summary,
                warnings: held.0.into_inner().expect("no thread panics with it"),
            })
        };
        self.checked.borrow_mut().entry(draft.text()).or_insert_with(check).clone()
    }

    fn manifest(&self, draft: &Draft) -> Result<Manifest> {
        Manifest::parse(&draft.clone().with(self.overrides).text(), self.path)
    }

    fn cache<'c>(&'c self, progress: &'c dyn Progress) -> Cache<'c> {
        Cache::for_looking(&self.options, progress)
    }
}
