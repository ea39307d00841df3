//! Describes recordings as they are in their files, before any preparation, and shared matrices.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Result, Silent};
use nnksc_ingest::{Entry, Gaps, SourceFile, find_files, read_all};
use nnksc_store::{Member, SharedMatrix};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    pub recordings: Vec<RecordingSummary>,
    pub matrices: Vec<MatrixSummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MatrixSummary {
    pub file: String,
    pub recordings: usize,
    /// `None` where another tool made the distances.
    pub settings: Option<BTreeMap<String, String>>,
    /// How many recordings have each label, are in each group, and are on each side of a fixed split.
    pub labels: BTreeMap<String, usize>,
    pub groups: BTreeMap<String, usize>,
    pub split: BTreeMap<String, usize>,
    pub group_column: Option<String>,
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
    let (mut found, mut matrices) = (Vec::new(), Vec::new());
    for path in paths {
        if let Some(matrix) = SharedMatrix::read(path)? {
            matrices.push(summarize_matrix(path, matrix));
        } else if path.is_file() && path.extension() == Some("parquet".as_ref()) {
            let problem = "this is not a matrix that nnksc exported, or it has been cut short";
            return Err(Error::new(problem, "export or copy it again").in_file(path));
        } else if path.is_file() {
            found.push(path.clone());
        } else {
            found.extend(find_files(Path::new(""), &[path.to_string_lossy().into_owned()], None)?);
        }
    }
    let entries = read_all(&SourceFile::open_all(&found)?, Gaps::Keep, &Silent)?;
    Ok(Inspection { recordings: entries.into_iter().map(summarize).collect(), matrices })
}

fn summarize_matrix(
    path: &Path,
    SharedMatrix { about, members, .. }: SharedMatrix,
) -> MatrixSummary {
    let tally = |value: fn(&Member) -> &Option<String>| {
        let mut counts = BTreeMap::new();
        members
            .iter()
            .flat_map(value)
            .for_each(|name| *counts.entry(name.clone()).or_default() += 1);
        counts
    };
    MatrixSummary {
        file: path.display().to_string(),
        recordings: members.len(),
        settings: about.dtw.map(|recipe| recipe.settings().clone()),
        labels: tally(|member| &member.label),
        groups: tally(|member| &member.group),
        split: tally(|member| &member.split),
        group_column: about.group_column,
    }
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
