//! What every command says of a study's data. Each phase adds what it knows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use nnksc_core::{Labels, count_of};
use serde::Serialize;

use crate::grouping::shared_groups;
use crate::imported::Imported;
use crate::ingested::Ingested;
use crate::names::Naming;
use crate::recordings::Recordings;
use crate::samples::{CutRecordings, Samples, Source};
use crate::side_tables::BY_RECORDING;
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
    /// This is not known before the samples are split, which is when labels are read.
    pub has_labels: Option<bool>,
    pub classes: Option<usize>,
    /// The number of samples of each class.
    pub class_counts: BTreeMap<String, usize>,
    /// Where the labels came from, in words.
    pub labels_from: Option<String>,
    /// The column whose groups are never on both sides of a split, and their number.
    pub group_column: Option<String>,
    pub groups: Option<usize>,
    /// The number of samples of each group.
    pub group_counts: BTreeMap<String, usize>,
    /// The groups that a fixed split has on both of its sides.
    pub shared_groups: BTreeSet<String>,
    /// With a fixed split, the number of samples that are tested.
    pub tested: Option<usize>,
    /// The groups that the manifest names to be tested, as the data spell them.
    pub test_groups: BTreeSet<String>,
    /// The test samples that share frames with training, and are left out of the scores.
    pub copies: Vec<CopySummary>,
    /// The groups that share frames, and so count as one.
    pub merged_groups: Vec<Vec<String>>,
    /// The sensors that each recording is joined from.
    pub sensors: Vec<SensorSummary>,
    pub left_out: Vec<LeftOutFile>,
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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SensorSummary {
    pub name: String,
    /// How many of the prepared channels are the sensor's.
    pub channels: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CopySummary {
    pub id: String,
    /// The id of a training sample that it shares frames with.
    pub copy_of: String,
}

/// A file among the recordings that has no part in the study.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LeftOutFile {
    pub path: String,
    pub reason: String,
}

impl LeftOutFile {
    fn new(path: &Path, reason: &str) -> Self {
        Self { path: path.display().to_string(), reason: reason.to_owned() }
    }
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
            let groups = count_of(groups, "group");
            parts.push(match self.shared_groups.len() {
                0 => format!("split by {column} ({groups})"),
                shared => format!("{shared} of {groups} by {column} on both sides of the split"),
            });
        }
        parts.extend(self.landmarks.map(|landmarks| count_of(landmarks, "landmark")));
        parts.join(", ")
    }

    /// Whether the groups are more than the takes that the segments were cut from.
    pub fn has_people(&self) -> bool {
        self.group_column.as_ref().is_some_and(|column| column != BY_RECORDING)
    }

    fn of_matrix(imported: &Imported) -> Self {
        Self { recordings: imported.members.len(), ..Self::default() }
    }

    fn of_recordings(recordings: &Recordings) -> Self {
        let entries = &recordings.entries;
        let frames = || entries.iter().map(|entry| entry.recording.frames());
        let sensor = |name: &String| {
            let channels = recordings.channels().iter();
            let sensors = channels.map(|channel| channel.sensor.as_deref());
            SensorSummary {
                name: name.clone(),
                channels: sensors.filter(|&sensor| sensor == Some(name)).count(),
            }
        };
        let left_out = recordings.left_out.iter();
        Self {
            recordings: entries.len(),
            sensors: recordings.sensors.iter().map(sensor).collect(),
            left_out: left_out.map(|file| LeftOutFile::new(&file.path, &file.reason)).collect(),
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
        let tested = self.training_count.map(|training| self.count() - training);
        let cut = match &self.source {
            Source::Matrix(imported) => {
                return DataSummary { views, tested, ..DataSummary::of_matrix(imported) };
            }
            Source::Recordings(cut) => cut,
        };
        let mut summary = DataSummary::of_recordings(cut.recordings());
        summary.left_out.extend(files_without_samples(cut));
        let frames = || cut.samples.iter().map(|sample| sample.segment.frames.len());
        let is_cut = self.manifest.input.segmenting.cutting.is_some();
        DataSummary {
            segments: (is_cut || cut.samples.len() < summary.recordings)
                .then_some(cut.samples.len()),
            min_frames: frames().min(),
            max_frames: frames().max(),
            views,
            tested,
            ..summary
        }
    }
}

fn files_without_samples(cut: &CutRecordings) -> Vec<LeftOutFile> {
    let Recordings { entries, files, .. } = cut.recordings();
    let mut unused: BTreeSet<_> = entries.iter().map(|entry| entry.origin.file).collect();
    for sample in &cut.samples {
        unused.remove(&entries[sample.segment.recording].origin.file);
    }
    let reason = "[segment] takes no sample from its recording";
    // A recording of several files goes by its first, and its partners follow that.
    let runs = Naming::of_study(cut.marked.manifest).runs(files).unwrap_or_default();
    let unused = runs.into_iter().filter(|run| unused.contains(&run.start)).flatten();
    unused.map(|file| LeftOutFile::new(&files[file].path, reason)).collect()
}

impl Study<'_> {
    pub fn summary(&self) -> DataSummary {
        let (labels, groups) = (self.labels(), self.dataset.groups.as_ref());
        let copies = self.copies.tested.iter().map(|copy| CopySummary {
            id: self.samples.id(copy.sample).to_owned(),
            copy_of: self.samples.id(copy.original).to_owned(),
        });
        DataSummary {
            copies: copies.collect(),
            merged_groups: self.copies.merged_groups.clone(),
            has_labels: Some(labels.is_some()),
            classes: labels.map(|labels| labels.names().len()),
            class_counts: labels.map(counts).unwrap_or_default(),
            labels_from: labels.map(|_| self.samples.label_source()),
            group_column: self.group_column.clone(),
            groups: groups.map(|groups| groups.names().len()),
            group_counts: groups.map(counts).unwrap_or_default(),
            shared_groups: groups
                .zip(self.samples.training_count)
                .map(|(groups, training)| shared_groups(groups, training))
                .unwrap_or_default(),
            test_groups: self.tested_groups().unwrap_or_default(),
            landmarks: self.landmarks,
            ..self.samples.summary()
        }
    }

    fn tested_groups(&self) -> Option<BTreeSet<String>> {
        let are_named = !self.manifest().test_groups.is_empty();
        let groups = self.dataset.groups.as_ref().filter(|_| are_named)?;
        let tested = self.samples.training_count?..self.samples.count();
        Some(tested.map(|sample| groups.name_of(sample).to_owned()).collect())
    }
}

fn counts(labels: &Labels) -> BTreeMap<String, usize> {
    labels.names().iter().cloned().zip(labels.members().iter().map(Vec::len)).collect()
}
