//! What every command says of a study's data. Each phase adds what it knows.

use std::collections::BTreeSet;

use nnksc_core::count_of;
use serde::Serialize;

use crate::imported::Imported;
use crate::ingested::Ingested;
use crate::recordings::Recordings;
use crate::samples::{Samples, Source};
use crate::study::Study;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DataSummary {
    pub recordings: usize,
    /// The number of samples, where recordings are cut or left out. The frames are then theirs.
    pub segments: Option<usize>,
    /// An imported matrix has no channels and no frames.
    pub channels: Option<usize>,
    pub min_frames: Option<usize>,
    pub max_frames: Option<usize>,
    pub classes: Option<usize>,
    /// The column whose groups are never on both sides of a split, and their number.
    pub group_column: Option<String>,
    pub groups: Option<usize>,
    /// The columns that were not taken as channels.
    pub other_columns: BTreeSet<String>,
    /// The parts of the files that were not read.
    pub other_sections: BTreeSet<String>,
    /// What was done to the recordings, in words.
    pub preparation: Vec<String>,
    /// The names of the views. There are none where one view is used as it is.
    pub views: Vec<String>,
    /// The number of training rows that the Gram matrix is of, where those are not all.
    pub landmarks: Option<usize>,
}

impl DataSummary {
    pub fn in_words(&self) -> String {
        let mut parts = vec![count_of(self.recordings, "recording")];
        parts.extend(self.segments.map(|segments| count_of(segments, "segment")));
        parts.push(match self.min_frames.zip(self.max_frames) {
            Some((shortest, longest)) if shortest == longest => count_of(longest, "frame"),
            Some((shortest, longest)) => format!("{shortest} to {longest} frames"),
            None => "imported distances".to_owned(),
        });
        parts.extend(self.channels.map(|channels| count_of(channels, "channel")));
        parts.extend(self.classes.map(|classes| count_of(classes, "class")));
        if let (Some(groups), Some(column)) = (self.groups, &self.group_column) {
            parts.push(format!("split by {column} ({})", count_of(groups, "group")));
        }
        parts.extend(self.landmarks.map(|landmarks| count_of(landmarks, "landmark")));
        parts.join(", ")
    }

    fn of_matrix(imported: &Imported) -> Self {
        Self { recordings: imported.members.len(), ..Self::default() }
    }

    fn of_recordings(recordings: &Recordings) -> Self {
        let entries = &recordings.entries;
        let frames = || entries.iter().map(|entry| entry.recording.frames());
        Self {
            recordings: entries.len(),
            channels: Some(recordings.channels().len()),
            min_frames: frames().min(),
            max_frames: frames().max(),
            other_columns: entries
                .iter()
                .flat_map(|entry| entry.origin.other_columns.clone())
                .collect(),
            other_sections: entries
                .iter()
                .flat_map(|entry| entry.origin.other_sections.clone())
                .collect(),
            preparation: recordings.report.steps.clone(),
            ..Self::default()
        }
    }
}

impl Ingested {
    pub fn summary(&self) -> DataSummary {
        match self {
            Self::Recordings { recordings, .. } => DataSummary::of_recordings(recordings),
            Self::Matrix(imported) => DataSummary::of_matrix(imported),
        }
    }
}

impl Samples<'_> {
    pub fn summary(&self) -> DataSummary {
        let views = self.views.names.iter().filter(|name| !name.is_empty()).cloned().collect();
        let cut = match &self.source {
            Source::Matrix(imported) => {
                return DataSummary { views, ..DataSummary::of_matrix(imported) };
            }
            Source::Recordings(cut) => cut,
        };
        let summary = DataSummary::of_recordings(cut.recordings());
        let frames = || cut.samples.iter().map(|sample| sample.segment.frames.len());
        let is_cut = self.manifest.input.segmenting.cutting.is_some();
        DataSummary {
            segments: (is_cut || cut.samples.len() < summary.recordings)
                .then_some(cut.samples.len()),
            min_frames: frames().min(),
            max_frames: frames().max(),
            views,
            ..summary
        }
    }
}

impl Study<'_> {
    pub fn summary(&self) -> DataSummary {
        DataSummary {
            classes: self.labels().map(|labels| labels.names().len()),
            group_column: self.group_column.clone(),
            groups: self.dataset.groups.as_ref().map(|groups| groups.names().len()),
            landmarks: self.landmarks,
            ..self.samples.summary()
        }
    }
}
