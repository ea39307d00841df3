//! Trains and asks a model with arrays that a caller holds, by the stages that files go through.

use ndarray::Array2;
use nnksc_core::{Error, Kind, Labels, Progress, Recording, Result, count_of};
use nnksc_dtw::Level;
use nnksc_ingest::{Columns, ForeignMatrix, given_entries, given_rows, given_source};
use nnksc_model::Inference;

use super::intake::Intake;
use super::{Lenders, Recorded, SavedModel, Source};
use crate::cache::Cache;
use crate::grouping::Grouping;
use crate::manifest::{Manifest, Override};
use crate::run::{Options, Pipeline, Trial};
use crate::stage::Stage;
use crate::stages::import::Imported;
use crate::stages::ingest::Ingested;
use crate::stages::segment;
use crate::study::Study;

/// Each is one sample.
pub enum Cases {
    Recordings(Vec<Recording>),
    /// d: among the cases to train on, or from new ones to those.
    Distances(Array2<f64>),
}

pub struct Lesson {
    pub cases: Cases,
    pub labels: Option<Vec<String>>,
    /// The folds that choose the settings keep each whole.
    pub groups: Option<Vec<String>>,
}

impl SavedModel {
    /// The model of a fixed split with these cases as its training side.
    pub fn fit(
        lesson: Lesson,
        overrides: &[Override],
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (manifest, cache) =
            (Manifest::of_given(&given_source().path, overrides)?, Cache::new(options, progress));
        let study = Study::of_lesson(&manifest, lesson, &cache)?;
        let pipeline = Pipeline::new(&study, &cache, Stage::Train)?;
        let products = pipeline.run(&[&manifest], &study.folds)?;
        let trial =
            Trial { fold: &study.folds[0], manifest: &manifest, blend: &products.blends[0] };
        pipeline.saved_model(trial, &products.models[0])
    }

    /// Also gives each case as prepared, which is empty for a row of distances. None is cut.
    pub fn ask(
        &self,
        cases: Cases,
        progress: &dyn Progress,
    ) -> Result<Vec<(Array2<f64>, Inference)>> {
        let source = given_source();
        let problem = match (cases, &self.source) {
            (Cases::Recordings(mut recordings), Source::Recordings(recorded)) => {
                recordings.iter_mut().for_each(|own| recorded.name_channels(own));
                let intake = Intake::new(self, &source.path, &[], Level::fastest(), progress)?;
                let mut entries = given_entries(recordings, &intake.manifest.data.reading)?;
                intake.conform(&mut entries, &[source], recorded)?;
                let values: Vec<_> = entries.into_iter().map(|own| own.recording.values).collect();
                let readings = intake
                    .readings(&Vec::from_iter(values.iter().map(|own| own.view())), recorded)?;
                return Ok(values.into_iter().zip(readings).collect());
            }
            (Cases::Distances(rows), Source::Matrix(matrix)) if matrix.keys.len() == 1 => {
                let rows =
                    given_rows(rows, Columns { ids: &matrix.ids, wanted: &matrix.references });
                let rows = rows.map_err(|error| error.in_file(&source.path))?;
                let readings = self.model.infer(|_| rows.clone());
                return Ok(readings
                    .into_iter()
                    .map(|own| (Array2::default((0, 0)), own))
                    .collect());
            }
            (_, Source::Recordings(_)) => "the model compares recordings, and was given distances",
            (_, Source::Matrix(_)) => {
                "the model has no recordings, and takes one matrix of distances only if it has one view"
            }
        };
        Err(Error::new(problem, "give it what it was trained on, or files through `predict`")
            .in_file(&source.path))
    }
}

impl Recorded {
    /// A bare array has the model's channels in their order. Places in the room are no such
    /// channels: the model's have had the room taken out.
    fn name_channels(&self, recording: &mut Recording) {
        let known = &self.standard.channels;
        let is_bare = recording
            .names()
            .enumerate()
            .all(|(at, name)| name.strip_prefix("dim_") == Some(&at.to_string()));
        let is_placed = known.iter().any(|own| own.kind.is_position() || own.kind == Kind::Heading);
        let is_named = known.iter().any(|own| !own.name.starts_with("dim_"));
        if is_bare && is_named && !is_placed && known.len() == recording.channels.len() {
            recording.channels.clone_from(known);
        }
    }
}

impl<'a> Study<'a> {
    /// The recordings never reach the cache.
    fn of_lesson(
        manifest: &'a Manifest,
        Lesson { cases, labels, groups }: Lesson,
        cache: &Cache,
    ) -> Result<Self> {
        let mut study = Self::empty(manifest);
        study.is_given = true;
        match cases {
            Cases::Recordings(recordings) => {
                study.ingested = Ingested::of_given(recordings, manifest, cache.progress)?;
                study.segments = segment::whole(&study.ingested.entries);
            }
            Cases::Distances(values) => {
                let matrix = ForeignMatrix::of_array(values)
                    .map_err(|error| error.in_file(&manifest.path))?;
                study.imported = Some(Imported::of_given(matrix, manifest)?);
            }
        }
        let numbered = |what: &str, names: Vec<String>| match names.len() == study.len() {
            true => Ok(Labels::new(names.iter().map(String::as_str))),
            false => Err(Error::new(
                format!(
                    "there are {} for {}",
                    count_of(names.len(), what),
                    count_of(study.len(), "case")
                ),
                "give one for each",
            )),
        };
        let (labels, groups) = (
            labels.map(|own| numbered("label", own)).transpose()?,
            groups.map(|own| numbered("group", own)).transpose()?,
        );
        (study.labels, study.grouping) =
            (labels, groups.map(|groups| Grouping { column: "group".to_owned(), groups }));
        study.views = study.find_views()?;
        study.check_settings(manifest, cache.progress)?;
        study.deal(cache)?;
        study.lenders = Lenders::read(&study)?;
        Ok(study)
    }
}
