//! The arguments of `search`, whose first file is the model only if there is a second.

use std::ops::Range;
use std::path::PathBuf;
use std::slice;

use clap::Args;
use nnksc_commands::SearchRequest;
use nnksc_config::Override;
use nnksc_pipeline::Options;

use super::values;

#[derive(Args)]
pub struct SearchArguments {
    /// A .nnksc file, from `export MANIFEST model`. Where only one file is named, that is the query
    #[arg(value_name = "MODEL")]
    first: PathBuf,
    /// The recording to look for
    #[arg(value_name = "QUERY")]
    second: Option<PathBuf>,
    /// The collection: files, folders or globs
    #[arg(long = "in", required = true, num_args = 1.., value_name = "PATH")]
    within: Vec<PathBuf>,
    /// Look only for these frames of the query, as in 120-180
    #[arg(long, value_name = "FIRST-LAST", value_parser = values::frames)]
    frames: Option<Range<usize>>,
    /// How many matches, and how many occurrences, to give
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// Say how to read or cut the files, as in data.rate=120 (repeatable)
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    /// The cache folder, in which a collection's codes are kept
    #[arg(long, value_name = "DIR", default_value = "artifacts")]
    artifacts: PathBuf,
}

impl SearchArguments {
    pub fn request(&self) -> SearchRequest<'_> {
        SearchRequest {
            model: self.second.is_some().then_some(self.first.as_path()),
            query: slice::from_ref(self.second.as_ref().unwrap_or(&self.first)),
            frames: self.frames.as_ref(),
            within: &self.within,
            top: self.top as usize,
            overrides: &self.set,
        }
    }

    pub fn options(&self) -> Options {
        Options::new(self.artifacts.clone())
    }
}
