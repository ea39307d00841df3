//! What every command says of a study's data.

use std::collections::BTreeSet;

use nnksc_core::count_of;
use serde::Serialize;

use crate::study::Study;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DataSummary {
    pub recordings: usize,
    /// Where recordings are cut. The frames are then those of the segments.
    pub segments: Option<usize>,
    /// These three are `None` for an imported matrix.
    pub channels: Option<usize>,
    pub min_frames: Option<usize>,
    pub max_frames: Option<usize>,
    pub classes: Option<usize>,
    /// The column whose groups are never on both sides of a split, and their number.
    pub group_column: Option<String>,
    pub groups: Option<usize>,
    /// Columns that were not taken as channels.
    pub other_columns: BTreeSet<String>,
    /// Parts of the files that were not read.
    pub other_sections: BTreeSet<String>,
    /// What was done to the recordings, in words.
    pub preparation: Vec<String>,
    /// Their names. Empty where one view is used as it is.
    pub views: Vec<String>,
    /// Where the Gram matrix is that of so many training rows alone.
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
        parts.extend(self.landmarks.map(|own| count_of(own, "landmark")));
        parts.join(", ")
    }
}

impl Study<'_> {
    pub fn summary(&self) -> DataSummary {
        let entries = &self.ingested.entries;
        let frames: Vec<_> = match self.segments.is_empty() {
            true => entries.iter().map(|entry| entry.recording.frames()).collect(),
            false => self.segments.iter().map(|own| own.end - own.start).collect(),
        };
        let frames = || frames.iter().copied();
        DataSummary {
            recordings: self.imported.as_ref().map_or(entries.len(), |_| self.len()),
            segments: (!self.segment_ids.is_empty()
                || (1..entries.len()).contains(&self.segments.len()))
            .then_some(self.segments.len()),
            channels: (!entries.is_empty()).then(|| self.channels().len()),
            min_frames: frames().min(),
            max_frames: frames().max(),
            classes: self.labels.as_ref().map(|labels| labels.names().len()),
            group_column: self.grouping.as_ref().map(|grouping| grouping.column.clone()),
            groups: self.grouping.as_ref().map(|grouping| grouping.groups.names().len()),
            other_columns: entries.iter().flat_map(|e| e.origin.other_columns.clone()).collect(),
            other_sections: entries.iter().flat_map(|e| e.origin.other_sections.clone()).collect(),
            landmarks: self.landmarks,
            preparation: self.ingested.preparation.clone(),
            views: self
                .views
                .iter()
                .map(|own| own.name.clone())
                .filter(|own| !own.is_empty())
                .collect(),
        }
    }
}
