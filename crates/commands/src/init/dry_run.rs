//! Checks a draft's input as a run would, and writes nothing.

use std::path::Path;

use nnksc_config::{Draft, Manifest, Override};
use nnksc_core::{Progress, Result, Silent};
use nnksc_pipeline::{Cache, Options, prepare_ingested, prepare_samples, prepare_study};
use nnksc_study::DataSummary;

pub(super) struct DryRun<'a> {
    /// Where the manifest will lie.
    path: &'a Path,
    overrides: &'a [Override],
    options: Options,
}

impl<'a> DryRun<'a> {
    pub fn new(path: &'a Path, overrides: &'a [Override]) -> Self {
        Self { path, overrides, options: Options::new("artifacts".into()) }
    }

    /// Checks that the recordings can be read and prepared.
    pub fn check_recordings(&self, draft: &Draft) -> Result<()> {
        prepare_ingested(&self.manifest(draft)?, &self.cache(&Silent)).map(drop)
    }

    /// Checks that they can also be cut, labelled and split.
    pub fn check_study(&self, draft: &Draft) -> Result<()> {
        prepare_study(&self.manifest(draft)?, &self.cache(&Silent)).map(drop)
    }

    pub fn summary(&self, draft: &Draft, progress: &dyn Progress) -> Result<DataSummary> {
        Ok(prepare_study(&self.manifest(draft)?, &self.cache(progress))?.summary())
    }

    /// The label of each sample that has one.
    pub fn labels(&self, draft: &Draft) -> Result<Vec<String>> {
        let manifest = self.manifest(draft)?;
        let samples = prepare_samples(&manifest, &self.cache(&Silent))?;
        let labels = samples.labels(samples.label_table(&Silent)?.as_ref(), &Silent)?;
        Ok(labels.unwrap_or_default().into_iter().filter_map(Result::ok).collect())
    }

    fn manifest(&self, draft: &Draft) -> Result<Manifest> {
        Manifest::parse(&draft.clone().with(self.overrides).text(), self.path)
    }

    fn cache<'c>(&'c self, progress: &'c dyn Progress) -> Cache<'c> {
        Cache::for_looking(&self.options, progress)
    }
}
