//! Finds motions like a query: the recordings whose codes are most like its own, and the places
//! in long takes where it occurs.

mod collection;
mod occurrences;
mod with_model;
mod without_model;

use std::ops::Range;
use std::path::{Path, PathBuf};

use nnksc_config::Override;
use nnksc_core::{Error, Progress, Result};
use nnksc_pipeline::Options;
use serde::Serialize;

use crate::predictor::Place;
use crate::reader::{Failure, Failures};

#[derive(Clone, Copy)]
pub struct SearchRequest<'a> {
    /// Without a model there are no codes, and so only occurrences.
    pub model: Option<&'a Path>,
    /// Each recording or segment in these files is looked for.
    pub query: &'a [PathBuf],
    /// The frames of each query's file that are looked for, from 0, in place of all.
    pub frames: Option<&'a Range<usize>>,
    /// The files, folders or globs of the collection.
    pub within: &'a [PathBuf],
    /// How many matches, and how many occurrences, each query gets.
    pub top: usize,
    /// Keys that say how to read, prepare and cut the files.
    pub overrides: &'a [Override],
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Search {
    /// How many recordings or segments were ranked by their codes.
    pub collection: usize,
    /// How many of those had no cached code.
    pub coded: usize,
    pub queries: Vec<Query>,
    /// In how many takes occurrences were looked for.
    pub takes: usize,
    /// Query by query, the nearest first.
    pub occurrences: Vec<Occurrence>,
    /// The files and recordings that could not be used.
    pub failed: Vec<Failure>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Query {
    pub id: String,
    pub best_label: Option<String>,
    /// The most similar sample comes first.
    pub matches: Vec<Match>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Match {
    #[serde(flatten)]
    pub place: Place,
    pub file: String,
    pub similarity: f64,
    pub best_label: Option<String>,
}

/// A stretch of a take that is like a whole query.
#[derive(Clone, Debug, Serialize)]
pub struct Occurrence {
    pub query: String,
    #[serde(flatten)]
    pub place: Place,
    pub file: String,
    pub distance: f64,
    /// What the model, if there is one, calls these frames.
    pub best_label: Option<String>,
}

impl Search {
    /// The error for a search that had to leave something out.
    pub fn failure(&self) -> Option<Error> {
        Failure::summary(&self.failed, "searched")
    }
}

pub fn search(
    request: SearchRequest,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Search> {
    let failures = Failures::default();
    let search = match request.model {
        Some(model) => with_model::search(model, request, options, &failures, progress),
        None => without_model::search(request, options.simd, &failures, progress),
    }?;
    Ok(Search { failed: failures.into_list(), ..search })
}
