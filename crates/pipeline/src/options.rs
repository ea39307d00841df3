use std::path::PathBuf;

use nnksc_dtw::Level;
use nnksc_remote::Shard;

use crate::stage::Stage;

/// How to run. None of this changes a result.
#[derive(Clone, Debug)]
pub struct Options {
    pub artifacts: PathBuf,
    /// Stages to compute even if they are cached.
    pub force: Vec<Stage>,
    pub simd: Level,
    /// A shard does only its share of the distances in a run that stops there, or of a sweep's points.
    pub shard: Option<Shard>,
}

impl Options {
    pub fn new(artifacts: PathBuf) -> Self {
        Self { artifacts, force: Vec::new(), simd: Level::fastest(), shard: None }
    }
}
