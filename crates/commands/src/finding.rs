//! Finds the recordings that a user names outside a manifest.

use std::path::{Path, PathBuf};

use nnksc_core::{Progress, Result};
use nnksc_ingest::{FoundFiles, PassedOver, search_files};
use nnksc_study::files::{LeftOut, warn_of_left_out};

/// Each path is a file, a folder or a glob. What else those hold is named in warnings, but for the
/// files to `except`.
pub(crate) fn find_recordings(
    paths: &[PathBuf],
    except: &[PathBuf],
    progress: &dyn Progress,
) -> Result<Vec<PathBuf>> {
    let patterns: Vec<_> = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    let FoundFiles { files, passed_over } = search_files(Path::new(""), &patterns, except)?;
    let left_out = |PassedOver { path, reason }| LeftOut { path, reason: reason.into() };
    warn_of_left_out(&Vec::from_iter(passed_over.into_iter().map(left_out)), progress);
    Ok(files)
}
