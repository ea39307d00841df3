//! Describes recordings as they are in their files, before any preparation.

use std::path::{Path, PathBuf};

use nnksc_core::{Result, Silent};
use nnksc_ingest::{Entry, Gaps, SourceFile, find_files, read_all};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    pub recordings: Vec<RecordingSummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RecordingSummary {
    pub id: String,
    pub frames: usize,
    pub channels: Vec<String>,
    pub rate: Option<f64>,
    pub label: Option<String>,
    /// For each channel, with gaps left out. `None` for one that is all gaps.
    pub min: Vec<Option<f64>>,
    pub max: Vec<Option<f64>>,
    /// For each channel, how many values are missing, NaN or infinite.
    pub gaps: Vec<usize>,
    /// Columns that are not channels.
    pub other_columns: Vec<String>,
}

/// Each path is a file, a folder or a glob.
pub fn inspect(paths: &[PathBuf]) -> Result<Inspection> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_file() {
            found.push(path.clone());
        } else {
            found.extend(find_files(Path::new(""), &[path.to_string_lossy().into_owned()], None)?);
        }
    }
    let entries = read_all(&SourceFile::open_all(&found)?, Gaps::Keep, &Silent)?;
    Ok(Inspection { recordings: entries.into_iter().map(summarize).collect() })
}

fn summarize(Entry { recording, origin }: Entry) -> RecordingSummary {
    let channels = || recording.values.columns().into_iter();
    // `f64::min` and `f64::max` pass over NaN.
    let extreme = |pick: fn(f64, f64) -> f64| {
        let extremes = channels().map(|values| values.fold(f64::NAN, |a, &b| pick(a, b)));
        extremes.map(|value| (!value.is_nan()).then_some(value)).collect()
    };
    RecordingSummary {
        frames: recording.values.nrows(),
        min: extreme(f64::min),
        max: extreme(f64::max),
        gaps: channels().map(|values| values.iter().filter(|v| v.is_nan()).count()).collect(),
        label: recording.label.filter(|_| origin.label_changes_at.is_none()),
        id: recording.id,
        channels: recording.channels,
        rate: recording.rate,
        other_columns: origin.other_columns,
    }
}
