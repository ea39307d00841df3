//! Counts the repetitions in recordings, by themselves or for each class that a model finds.

mod by_class;
mod repetition;

pub use repetition::Repetition;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::slice;

use nnksc_config::{Manifest, Override};
use nnksc_core::{Duration, Error, Progress, Recording, Result};
use nnksc_dtw::Level;
use nnksc_estimator::prepare;
use nnksc_ingest::{Entry, SourceFile, given_entries, given_source};
use nnksc_modelfile::ModelFile;
use nnksc_output::{Output, Product};
use nnksc_segment::{Cutting, Cycle};
use nnksc_store::Destination;
use nnksc_study::{locate, with_recordings};
use rayon::prelude::*;
use serde::Serialize;

use crate::predictor::Predictor;
use crate::reader::{Batch, Failure, Failures, Reader};
use repetition::Measure;

#[derive(Clone, Copy)]
pub struct CountRequest<'a> {
    pub files: &'a [PathBuf],
    /// A model, for each class of whose timeline there is a count.
    pub model: Option<&'a Path>,
    /// Keys that say how to read and prepare the files.
    pub overrides: &'a [Override],
    /// The channel whose range is given, in place of the one that moves most.
    pub channel: Option<&'a str>,
    /// A file that gets a row for each repetition.
    pub out: Option<Destination<'a>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Counts {
    pub counts: Vec<Count>,
    /// The files and recordings that could not be counted.
    pub failed: Vec<Failure>,
}

/// The repetitions in one recording or, with a model, those of one class in it.
#[derive(Clone, Debug, Serialize)]
pub struct Count {
    pub id: String,
    pub label: Option<String>,
    pub count: usize,
    pub repetitions: Vec<Repetition>,
}

impl Counts {
    /// The error for a batch that was counted only in part.
    pub fn failure(&self) -> Option<Error> {
        Failure::summary(&self.failed, "counted")
    }
}

impl Count {
    fn new(
        recording: &Recording,
        label: Option<String>,
        cycles: &[Cycle],
        channel: Option<&str>,
    ) -> Result<Self> {
        let measure = Measure::new(recording, cycles, channel)?;
        let repetitions = cycles
            .iter()
            .zip(1..)
            .map(|(cycle, number)| measure.repetition(cycle, number, label.clone()));
        let repetitions = repetitions.collect();
        Ok(Self { id: recording.id.clone(), label, count: cycles.len(), repetitions })
    }
}

pub fn count(request: CountRequest, progress: &dyn Progress) -> Result<Counts> {
    let output = request.out.map(|out| Output::new(out, Product::Repetitions)).transpose()?;
    let open = |reader: Reader| -> Result<_> {
        let files = reader.open(request.files)?;
        if let Some(output) = &output {
            let paths = files.iter().map(|file| file.path.clone());
            output.check_may_write(paths.chain(reader.manifest.side_files()))?;
        }
        Ok(files)
    };
    let failures = Failures::default();
    let counts = if let Some(path) = request.model {
        let model_file = ModelFile::read(path)?;
        let predictor =
            Predictor::new(&model_file, path, request.overrides, Level::fastest(), progress)?
                .noting(&failures);
        by_class::counts(&predictor, &open(predictor.reader())?, request.channel)?
    } else {
        if let Some(model) = request.files.iter().find(|path| ModelFile::is_in(path)) {
            let error = Error::new("it is a model, and no recording", "put --model before it");
            return Err(error.in_file(model));
        }
        let manifest = Manifest::for_counting(request.overrides)?;
        let reader = Reader { failures: Some(&failures), ..Reader::new(&manifest, progress) };
        let files = open(reader)?;
        let takes = reader.takes(&files, Batch::All, |entries, files, progress| {
            prepare_each(entries, files, &manifest, progress)
        })?;
        count_each(
            &takes.entries,
            &takes.files,
            manifest.rough_period(),
            request.channel,
            progress,
        )?
    };
    if let Some(output) = output {
        let rows = Vec::from_iter(counts.iter().flat_map(|count| &count.repetitions));
        output.records_or_header(&rows, &Repetition::default())?;
    }
    Ok(Counts { counts, failed: failures.into_list() })
}

/// The counts of a caller's recordings.
pub fn count_cases(
    recordings: Vec<Recording>,
    overrides: &[Override],
    channel: Option<&str>,
    progress: &dyn Progress,
) -> Result<Vec<Count>> {
    let manifest = Manifest::for_counting(overrides)?;
    let mut entries = given_entries(recordings, &manifest.input.reading.options)?;
    let files = [given_source()];
    prepare_each(&mut entries, &files, &manifest, progress)?;
    count_each(&entries, &files, manifest.rough_period(), channel, progress)
}

/// Each recording is prepared alone, so that its count does not depend on the others.
fn prepare_each(
    entries: &mut [Entry],
    files: &[SourceFile],
    manifest: &Manifest,
    progress: &dyn Progress,
) -> Result<()> {
    let prepare_alone = |entry| {
        let alone = slice::from_mut(entry);
        with_recordings(alone, |recordings| prepare(&manifest.input.preparation, recordings, 1))
            .map_err(|fault| locate(fault, alone, files, manifest))
    };
    let reports: Vec<_> = entries.par_iter_mut().map(prepare_alone).collect();
    let reports = reports.into_iter().collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    let warnings = reports.iter().flat_map(|report| &report.warnings);
    warnings.filter(|&warning| seen.insert(warning)).for_each(|warning| progress.warn(warning));
    Ok(())
}

fn count_each(
    entries: &[Entry],
    files: &[SourceFile],
    period: Option<Duration>,
    channel: Option<&str>,
    progress: &dyn Progress,
) -> Result<Vec<Count>> {
    let cutting = Cutting { period, ..Cutting::default() };
    let count = |entry: &Entry| {
        progress.check()?;
        let recording = &entry.recording;
        let cycles = cutting.cycles(recording, 0..recording.frames());
        cycles
            .and_then(|cycles| Count::new(recording, None, &cycles, channel))
            .map_err(|error| entry.locate(error, None, files))
    };
    // The results are gathered first, so that the error is the first recording's at any thread count.
    Vec::from_par_iter(entries.par_iter().map(count)).into_iter().collect()
}
