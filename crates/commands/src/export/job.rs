//! What all exports share: their checks, and the way to the phase of a study that each one needs.

use std::path::PathBuf;

use nnksc_config::Manifest;
use nnksc_core::{Error, Progress, Result, count_of};
use nnksc_output::{Exported, Format, Output};
use nnksc_pipeline::{
    Cache, Options, Outcome, Pipeline, Stage, Trained, Trial, prepare_samples, prepare_study,
};
use nnksc_scores::Series;
use nnksc_study::{CutRecordings, Samples, Study};

use super::request::Export;
use crate::predict::find_events;

pub(super) struct Job<'a> {
    pub manifest: &'a Manifest,
    pub request: Export<'a>,
    pub output: Output<'a>,
    pub cache: Cache<'a>,
}

/// The files that an export wrote, and what the user should know about them.
pub(super) struct Written {
    pub files: Vec<PathBuf>,
    pub notes: Vec<String>,
}

impl Written {
    pub fn with(self, outcome: Outcome) -> Exported<Outcome> {
        Exported { outcome, files: self.files, notes: self.notes }
    }
}

impl<'a> Job<'a> {
    pub fn new(
        manifest: &'a Manifest,
        request: Export<'a>,
        options: &'a Options,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let output = Output::new(request.out, request.what.product())?;
        Ok(Self { manifest, request, output, cache: Cache::new(options, progress) })
    }

    /// Gives the samples, for an export that needs neither labels nor splits.
    pub fn samples(&self) -> Result<Samples<'a>> {
        let samples = prepare_samples(self.manifest, &self.cache)?;
        self.check(&samples)?;
        Ok(samples)
    }

    pub fn study(&self) -> Result<Study<'a>> {
        let study = prepare_study(self.manifest, &self.cache)?;
        self.check(&study.samples)?;
        Ok(study)
    }

    fn check(&self, samples: &Samples) -> Result<()> {
        // Without --atom, the name only lends its stem to a file for each prototype.
        if self.output.format != Format::Bvh || self.request.atom.is_some() {
            self.output.check_may_write(samples.input_files())?;
        }
        if self.request.split.is_none() && samples.training_count.is_some() {
            let problem = "a fixed split keeps its test recordings out";
            let remedy = match self.manifest.test_groups.is_empty() {
                true => "list all the files as data.path",
                false => "add --set evaluate.test_groups=none",
            };
            return Err(self.refusal(problem, remedy));
        }
        Ok(())
    }

    /// Gives the recordings, or says that an imported matrix has none of what is `wanted`.
    pub fn recordings<'s>(
        &self,
        samples: &'s Samples<'s>,
        wanted: &str,
    ) -> Result<&'s CutRecordings<'s>> {
        samples.cut_recordings().ok_or_else(|| {
            let problem = format!("an imported matrix has no {wanted}");
            self.refusal(&problem, "export them where the recordings are")
        })
    }

    /// Runs the split that was asked for up to its Gram matrix, and lets `write` export from it.
    pub fn with_trial(
        &self,
        mut study: Study,
        write: impl FnOnce(&Pipeline, &Trial) -> Result<()>,
    ) -> Result<Exported<Outcome>> {
        let fold = self.select_fold(&mut study)?;
        let pipeline = Pipeline::new(&study, &self.cache, Stage::Gram)?;
        let trials = pipeline.gram(&[self.manifest], &study.folds[fold..=fold])?;
        write(&pipeline, &trials[0])?;
        pipeline.finish()?;
        Ok(self.one_file().with(Outcome::new(study.summary(), &self.cache, Stage::Gram)))
    }

    /// Trains the split that was asked for, and lets `write` export from its model.
    pub fn with_model(
        &self,
        mut study: Study,
        write: impl FnOnce(&Pipeline, &Trained) -> Result<Written>,
    ) -> Result<Exported<Outcome>> {
        let fold = self.select_fold(&mut study)?;
        let pipeline = Pipeline::new(&study, &self.cache, Stage::Train)?;
        let trained =
            pipeline.train(pipeline.gram(&[self.manifest], &study.folds[fold..=fold])?)?;
        let written = write(&pipeline, &trained[0])?;
        pipeline.finish()?;
        let outcome = Outcome::new(study.summary(), &self.cache, Stage::Train);
        Ok(written.with(Outcome { chosen: pipeline.chosen(&trained), ..outcome }))
    }

    /// Runs every split to its end, and lets `write` export from each method's series and the outcome.
    pub fn with_scores(
        &self,
        study: &Study,
        write: impl FnOnce(&[Series], &Outcome) -> Result<()>,
    ) -> Result<Exported<Outcome>> {
        let pipeline = Pipeline::new(study, &self.cache, Stage::Evaluate)?;
        let trained = pipeline.train(pipeline.gram(&[self.manifest], &study.folds)?)?;
        let methods = pipeline.evaluate(&trained)?.swap_remove(0);
        let results = pipeline.results(&methods, &trained, find_events)?;
        pipeline.finish()?;
        let outcome = Outcome::new(study.summary(), &self.cache, Stage::Evaluate);
        let outcome = Outcome { results, chosen: pipeline.chosen(&trained), ..outcome };
        write(&methods, &outcome)?;
        Ok(self.one_file().with(outcome))
    }

    /// Gives the position of the fold that was asked for. That of all samples has to be made first.
    fn select_fold(&self, study: &mut Study) -> Result<usize> {
        let Some(split) = self.request.split else {
            study.learn_from_all();
            return Ok(0);
        };
        let splits = study.folds.len();
        if !(1..=splits).contains(&split) {
            let problem =
                format!("there is no split {split}: the run has {}", count_of(splits, "split"));
            return Err(self.refusal(&problem, "lower --split, or raise evaluate.repeats"));
        }
        Ok(split - 1)
    }

    /// The account of an export that wrote just the file that was named.
    pub fn one_file(&self) -> Written {
        Written { files: vec![self.output.path.to_owned()], notes: Vec::new() }
    }

    /// An error that blames the manifest.
    pub fn refusal(&self, problem: &str, remedy: &str) -> Error {
        Error::new(problem, remedy).in_file(&self.manifest.path)
    }
}
