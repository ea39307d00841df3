//! Why recordings could not be prepared.

use nnksc_core::{Error, Recording};
use rayon::prelude::*;

/// An error, with the recording or the setting that is to blame.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// It is in the recording of this index, and perhaps at one of its file's frames.
    Recording(usize, Option<usize>, Error),
    /// It is in the setting of this name.
    Setting(&'static str, Error),
}

impl Fault {
    pub(super) fn in_recording(index: usize, error: Error) -> Self {
        Self::Recording(index, None, error)
    }
}

/// Runs a step on all recordings in parallel. If several fail, the fault is the first one's.
pub(super) fn try_each<T: Send>(
    recordings: &mut [Recording],
    step: impl Fn(&mut Recording) -> Result<T, Error> + Send + Sync,
) -> Result<Vec<T>, Fault> {
    let results: Vec<_> = recordings.par_iter_mut().map(step).collect();
    let results = results.into_iter().enumerate();
    results
        .map(|(index, result)| result.map_err(|error| Fault::in_recording(index, error)))
        .collect()
}
