//! A search by a model's codes, with the occurrences in those takes that are long.

use std::path::Path;

use nnksc_coding::{Sparse, dot};
use nnksc_config::{Key, Override};
use nnksc_core::{Error, Progress, Result};
use nnksc_ingest::SourceFile;
use nnksc_model::CodeSimilarity;
use nnksc_modelfile::ModelFile;
use nnksc_pipeline::{Cache, Options};
use nnksc_study::renamed;
use rayon::prelude::*;

use super::collection::{self, CodedSample, Collection};
use super::occurrences::{Excerpt, Found, find};
use super::{Match, Occurrence, Query, Search, SearchRequest};
use crate::predictor::Predictor;
use crate::reader::{Batch, Failures};

/// A query is looked for within the recordings that are at least so many times as long.
const LONG_TAKE_RATIO: usize = 3;

pub(super) fn search(
    path: &Path,
    request: SearchRequest,
    options: &Options,
    failures: &Failures,
    progress: &dyn Progress,
) -> Result<Search> {
    let model_file = ModelFile::read(path)?;
    let predictor_with = |overrides: &[Override]| {
        let predictor = Predictor::new(&model_file, path, overrides, options.simd, progress);
        predictor.map(|predictor| predictor.noting(failures))
    };
    let predictor = predictor_with(request.overrides)?;
    let of_query = predictor_with(&for_query(request.overrides))?;
    let query_files = predictor.open(request.query)?;
    let files = predictor.open(request.within)?;

    let queries = code_queries(&of_query, &query_files, request)?;
    let collection = Collection::obtain(&predictor, &files, &Cache::new(options, progress))?;
    let mut search = Search {
        collection: collection.samples.len(),
        coded: collection.newly_coded,
        queries: ranked(&model_file, &queries, &collection.samples, &files, request.top),
        ..Search::default()
    };

    // The cache knows each take's length, so only the files with a long one are read again.
    let shortest = queries.iter().filter_map(|query| query.take_frames).min();
    let min_frames = shortest.map_or(usize::MAX, |frames| LONG_TAKE_RATIO * frames);
    let long_files = collection.files_with_takes(min_frames, &predictor, files)?;
    if let Some(input) = model_file.estimator.recording_input().filter(|_| !long_files.is_empty()) {
        let query_takes = of_query.takes(input, &query_files, Batch::Subset)?;
        let queries = Excerpt::of_queries(&query_takes, request.frames)?;
        let mut takes = predictor.takes(input, &long_files, Batch::Subset)?;
        takes.entries.retain(|entry| entry.recording.frames() >= min_frames);
        let found = find(&queries, &takes, LONG_TAKE_RATIO, request.top, options.simd, progress)?;
        search.takes = takes.entries.len();
        search.occurrences = labelled(&predictor, found)?;
    }
    Ok(search)
}

/// A table of segments is about the collection, and so is its clock.
fn for_query(overrides: &[Override]) -> Vec<Override> {
    let is_about_table =
        |setting: &Override| setting.sets(Key::SEGMENT_TABLE) || setting.sets(Key::SEGMENT_CLOCK);
    overrides.iter().filter(|setting| !is_about_table(setting)).cloned().collect()
}

/// Frames that the user has chosen are one query, and are not cut.
fn code_queries(
    predictor: &Predictor,
    files: &[SourceFile],
    request: SearchRequest,
) -> Result<Vec<CodedSample>> {
    if request.frames.is_none() {
        return collection::code(predictor, files);
    }
    let estimator = &predictor.model_file.estimator;
    let input = estimator.recording_input().ok_or_else(|| {
        Error::new("a model of distances has no frames", "remove --frames")
            .in_file(&predictor.manifest.path)
    })?;
    let takes = predictor.takes(input, files, Batch::Subset)?;
    let excerpts = Excerpt::of_queries(&takes, request.frames)?;
    let inferences =
        predictor.infer_prepared(input, excerpts.iter().map(|query| query.values()))?;
    let similarity = CodeSimilarity::new(&estimator.model);
    let coded = takes.entries.iter().zip(excerpts).zip(inferences);
    let coded = coded.map(|((entry, excerpt), inference)| CodedSample {
        file: takes.positions[entry.origin.file],
        take_frames: Some(excerpt.segment.frames.len()),
        place: excerpt.place(),
        class: inference.class,
        code: similarity.unit(&inference.code.weights),
    });
    Ok(coded.collect())
}

/// The `top` samples for each query, the most similar first.
fn ranked(
    model_file: &ModelFile,
    queries: &[CodedSample],
    samples: &[CodedSample],
    files: &[SourceFile],
    top: usize,
) -> Vec<Query> {
    let estimator = &model_file.estimator;
    let code_similarity = CodeSimilarity::new(&estimator.model);
    let nearest = |code: &Sparse| {
        let products = code_similarity.products(code);
        let mut ranked: Vec<_> =
            samples.iter().map(|sample| (dot(&sample.code, &products), sample)).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        ranked.into_iter().take(top).map(|(similarity, sample)| Match {
            place: sample.place.clone(),
            file: files[sample.file].path.display().to_string(),
            similarity,
            best_label: estimator.class_name(sample.class),
        })
    };
    let query = |query: &CodedSample| Query {
        id: query.place.id.clone(),
        best_label: estimator.class_name(query.class),
        matches: nearest(&query.code).collect(),
    };
    queries.par_iter().map(query).collect()
}

/// Gives each occurrence the model's label for its frames.
fn labelled(predictor: &Predictor, found: Vec<Found>) -> Result<Vec<Occurrence>> {
    let estimator = &predictor.model_file.estimator;
    let (mut occurrences, values): (Vec<_>, Vec<_>) =
        found.into_iter().map(|Found { occurrence, values }| (occurrence, values)).unzip();
    let rename = &predictor.manifest.input.reading.rename;
    for Occurrence { place, .. } in &mut occurrences {
        place.file_label = place.file_label.take().map(|label| renamed(rename, &label));
    }
    if let Some(input) = estimator.recording_input().filter(|_| estimator.model.labels.is_some()) {
        let inferences = predictor.infer_prepared(input, values.into_iter())?;
        for (occurrence, inference) in occurrences.iter_mut().zip(inferences) {
            occurrence.best_label = estimator.class_name(inference.class);
        }
    }
    Ok(occurrences)
}
