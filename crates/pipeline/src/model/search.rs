//! Ranks a collection by how like a query its codes are.

use std::path::{Path, PathBuf};

use nnksc_coding::dot;
use nnksc_core::{Progress, Result};
use nnksc_model::CodeSimilarity;
use rayon::prelude::*;
use serde::Serialize;

use super::intake::{Intake, Place};
use super::{SavedModel, collection};
use crate::cache::Cache;
use crate::manifest::Override;
use crate::run::Options;

#[derive(Clone, Debug, Serialize)]
pub struct Search {
    /// How many recordings or segments were searched, and how many of them had no cached code.
    pub collection: usize,
    pub coded: usize,
    pub queries: Vec<Query>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Query {
    pub id: String,
    pub best_label: Option<String>,
    /// The most alike first.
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

/// Gives the `top` matches of each recording or segment in `query`.
pub fn search(
    model: &Path,
    [query, within]: [&[PathBuf]; 2],
    top: usize,
    overrides: &[Override],
    options: &Options,
    progress: &dyn Progress,
) -> Result<Search> {
    let saved = SavedModel::read(model)?;
    let intake = Intake::new(&saved, model, overrides, options.simd, progress)?;
    let (query, files) =
        (intake.open(query, &options.artifacts)?, intake.open(within, &options.artifacts)?);
    let paths: Vec<_> = files.iter().map(|file| file.path.display().to_string()).collect();
    // A table of segments is about the collection.
    let plain: Vec<_> =
        overrides.iter().filter(|own| own.as_toml().0 != "segment.table").cloned().collect();
    let queries =
        collection::code(&Intake::new(&saved, model, &plain, options.simd, progress)?, query)?;
    let (items, coded) = collection::items(&intake, files, &Cache::new(options, progress))?;
    let likeness = CodeSimilarity::new(&saved.model);
    let queries = queries.into_par_iter().map(|query| {
        let products = likeness.products(&query.code);
        let mut ranked: Vec<_> =
            items.iter().map(|item| (dot(&item.code, &products), item)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let matches = ranked.into_iter().take(top).map(|(similarity, item)| Match {
            place: item.place.clone(),
            file: paths[item.file].clone(),
            similarity,
            best_label: saved.class_name(item.class),
        });
        Query {
            id: query.place.id,
            best_label: saved.class_name(query.class),
            matches: matches.collect(),
        }
    });
    Ok(Search { collection: items.len(), coded, queries: queries.collect() })
}
