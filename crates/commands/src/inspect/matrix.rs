//! What `inspect` says of a matrix of distances.

use std::collections::BTreeMap;
use std::path::Path;

use nnksc_ingest::{Format, SourceFile, Values, read_matrix};
use nnksc_store::{About, Member};
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct MatrixSummary {
    pub file: String,
    pub recordings: usize,
    /// The names of its views, where it has several.
    pub views: Vec<String>,
    /// The settings of its one view. There are none where another tool made the distances.
    pub settings: Option<BTreeMap<String, String>>,
    /// How many recordings have each label.
    pub labels: BTreeMap<String, usize>,
    /// How many recordings are in each group.
    pub groups: BTreeMap<String, usize>,
    /// How many recordings are on each side of a fixed split.
    pub split: BTreeMap<String, usize>,
    pub group_column: Option<String>,
}

impl MatrixSummary {
    pub(super) fn new(path: &Path, about: About, members: &[Member]) -> Self {
        Self {
            file: path.display().to_string(),
            recordings: members.len(),
            views: about.views.into_iter().map(|(name, _)| name).collect(),
            settings: about.dtw.map(|recipe| recipe.settings().clone()),
            labels: tally(members.iter().flat_map(|member| &member.label)),
            groups: tally(members.iter().flat_map(|member| &member.group)),
            split: tally(members.iter().flat_map(|member| &member.split)),
            group_column: about.group_column,
        }
    }

    /// Describes another tool's array file, if it holds distances.
    pub(super) fn of_foreign(file: &SourceFile, variable: Option<&str>) -> Option<Self> {
        if !matches!(Format::of_path(&file.path)?, Format::Npy | Format::Npz | Format::Mat) {
            return None;
        }
        let matrix = read_matrix(file, Values::Distance, variable).ok()?;
        Some(Self {
            recordings: matrix.size,
            labels: tally(matrix.labels.iter().flatten()),
            ..Self::new(&file.path, About::default(), &[])
        })
    }
}

fn tally<'a>(names: impl Iterator<Item = &'a String>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for name in names {
        *counts.entry(name.clone()).or_default() += 1;
    }
    counts
}
