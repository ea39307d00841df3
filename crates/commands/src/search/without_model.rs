//! A search in which the query stands in for a model: it settles the channels, units and rate.

use nnksc_config::Manifest;
use nnksc_core::{Error, Progress, Result};
use nnksc_dtw::Level;
use nnksc_estimator::{Fault, prepare};
use nnksc_modelfile::ModelFile;
use nnksc_segment::Standard;
use nnksc_study::files::sensors;
use nnksc_study::{locate, with_recordings};

use super::occurrences::{Excerpt, find};
use super::{Search, SearchRequest};
use crate::reader::{Batch, Failures, Reader, Takes};

pub(super) fn search(
    request: SearchRequest,
    level: Level,
    failures: &Failures,
    progress: &dyn Progress,
) -> Result<Search> {
    if let Some(model) = request.query.iter().find(|path| ModelFile::is_in(path)) {
        let error = Error::new("it is a model, and no query", "name the query's file after it");
        return Err(error.in_file(model));
    }
    let manifest = &Manifest::for_searching(request.overrides)?;
    let reader = Reader { failures: Some(failures), ..Reader::new(manifest, progress) };
    let query_files = reader.open(request.query)?;
    let mut queries = reader.unprepared(&query_files, Batch::Subset)?;

    let reader = Reader { sensors: &sensors(&query_files, manifest), ..reader };
    let files = reader.open(request.within)?;
    let takes = reader.unprepared(&files, Batch::Subset)?;
    lend_rate(&takes, &mut queries, progress);
    let standard = settle(&mut queries, manifest, progress)?;
    let takes = reader.prepared(takes, Batch::Subset, |entries, files, progress| {
        let preparation = &manifest.input.preparation;
        let report = with_recordings(entries, |takes| preparation.conform_all(takes, &standard))
            .map_err(|fault| about_query(locate(Fault::from(fault), entries, files, manifest)))?;
        report.warnings.iter().for_each(|warning| progress.warn(warning));
        Ok(())
    })?;

    let queries = Excerpt::of_queries(&queries, request.frames)?;
    let found = find(&queries, &takes, 0, request.top, level, progress)?;
    let occurrences = found.into_iter().map(|found| found.occurrence).collect();
    Ok(Search { takes: takes.entries.len(), occurrences, ..Search::default() })
}

/// Where no query states a rate, that of the takes would be ignored, and their times lost.
fn lend_rate(takes: &Takes, queries: &mut Takes, progress: &dyn Progress) {
    let rate_of =
        |takes: &Takes| takes.entries.iter().find_map(|entry| entry.recording.timing.rate);
    if let (None, Some(rate)) = (rate_of(queries), rate_of(takes)) {
        queries.entries.iter_mut().for_each(|entry| entry.recording.assume_rate(rate));
        progress.warn(&format!(
            "the query states no rate, and is taken to have the {rate} Hz of the first take that \
             does; if it has another, set data.rate"
        ));
    }
}

/// Prepares the queries as training recordings would be.
fn settle(queries: &mut Takes, manifest: &Manifest, progress: &dyn Progress) -> Result<Standard> {
    let Takes { entries, files, .. } = queries;
    let count = entries.len();
    if count == 0 {
        return Err(Error::new("the query holds no recording", "check the path"));
    }
    let report =
        with_recordings(entries, |queries| prepare(&manifest.input.preparation, queries, count))
            .map_err(|fault| locate(fault, entries, files, manifest))?;
    report.warnings.iter().for_each(|warning| progress.warn(warning));
    Ok(report.standard)
}

/// Preparation says that a recording's channels are not the model's, where it means the standard's.
fn about_query(mut error: Error) -> Error {
    if error.problem.contains("the model") {
        error.problem = error.problem.replace("the model", "the query");
        error.remedy =
            "name the channels as the query does, or choose some with prepare.channels".to_owned();
    }
    error
}
