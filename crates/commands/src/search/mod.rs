//! Ranks a collection by how like a query its codes are.

mod collection;

use std::path::{Path, PathBuf};

use nnksc_coding::dot;
use nnksc_config::{Key, Override};
use nnksc_core::{Progress, Result};
use nnksc_model::CodeSimilarity;
use nnksc_modelfile::ModelFile;
use nnksc_pipeline::{Cache, Options};
use rayon::prelude::*;
use serde::Serialize;

use crate::predictor::{Place, Predictor};
use collection::{CodedSample, Collection};

#[derive(Clone, Copy)]
pub struct SearchRequest<'a> {
    pub model: &'a Path,
    /// Each recording or segment in these files is looked for.
    pub query: &'a [PathBuf],
    /// The files, folders or globs of the collection.
    pub within: &'a [PathBuf],
    /// How many matches each query gets.
    pub top: usize,
    /// Keys that say how to read and cut the files.
    pub overrides: &'a [Override],
}

#[derive(Clone, Debug, Serialize)]
pub struct Search {
    /// How many recordings or segments were searched.
    pub collection: usize,
    /// How many of those had no cached code.
    pub coded: usize,
    pub queries: Vec<Query>,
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

pub fn search(
    request: SearchRequest,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Search> {
    let model_file = ModelFile::read(request.model)?;
    let predictor_with = |overrides: &[Override]| {
        Predictor::new(&model_file, request.model, overrides, options.simd, progress)
    };
    let predictor = predictor_with(request.overrides)?;
    let query_files = predictor.open(request.query)?;
    let files = predictor.open(request.within)?;
    let paths: Vec<_> = files.iter().map(|file| file.path.display().to_string()).collect();

    let queries = collection::code(&predictor_with(&for_query(request.overrides))?, &query_files)?;
    let Collection { samples, newly_coded } =
        Collection::obtain(&predictor, files, &Cache::new(options, progress))?;

    let estimator = &model_file.estimator;
    let code_similarity = CodeSimilarity::new(&estimator.model);
    let queries = queries.into_par_iter().map(|query| {
        let nearest = ranked(&code_similarity, &query, &samples).into_iter().take(request.top);
        let matches = nearest.map(|(similarity, sample)| Match {
            place: sample.place.clone(),
            file: paths[sample.file].clone(),
            similarity,
            best_label: estimator.class_name(sample.class),
        });
        Query {
            matches: matches.collect(),
            id: query.place.id,
            best_label: estimator.class_name(query.class),
        }
    });
    Ok(Search { collection: samples.len(), coded: newly_coded, queries: queries.collect() })
}

/// A table of segments is about the collection, and so is its clock.
fn for_query(overrides: &[Override]) -> Vec<Override> {
    let is_about_table =
        |setting: &Override| setting.sets(Key::SEGMENT_TABLE) || setting.sets(Key::SEGMENT_CLOCK);
    overrides.iter().filter(|setting| !is_about_table(setting)).cloned().collect()
}

/// Each sample with its similarity to the query, the most similar first.
fn ranked<'a>(
    code_similarity: &CodeSimilarity,
    query: &CodedSample,
    samples: &'a [CodedSample],
) -> Vec<(f64, &'a CodedSample)> {
    let products = code_similarity.products(&query.code);
    let mut ranked: Vec<_> =
        samples.iter().map(|sample| (dot(&sample.code, &products), sample)).collect();
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    ranked
}
