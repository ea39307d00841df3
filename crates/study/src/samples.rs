//! The second phase of a study: its samples and its views. That is all that distances need.

use std::ops::Range;
use std::path::PathBuf;

use ndarray::ArrayView2;
use nnksc_config::Manifest;
use nnksc_core::{Channel, Digest, Recording, Result};
use nnksc_estimator::{Landmarks, segment_id};
use nnksc_ingest::SourceFile;
use nnksc_store::{Frames, SharedMatrix};

use crate::imported::Imported;
use crate::marked::{MarkedRecordings, Sample};
use crate::recordings::{Recordings, locate};
use crate::views::StudyViews;

pub struct Samples<'a> {
    /// In a sweep, this is any of the points that share these samples.
    pub manifest: &'a Manifest,
    pub source: Source<'a>,
    /// The manifest's views, a shared file's, or the usual ones.
    pub views: StudyViews,
    /// With a fixed split, how many of the first samples are for training.
    pub training_count: Option<usize>,
}

#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub enum Source<'a> {
    Recordings(CutRecordings<'a>),
    Matrix(Imported),
}

pub struct CutRecordings<'a> {
    pub marked: MarkedRecordings<'a>,
    pub samples: Vec<Sample>,
    /// The id of each sample that was cut. A whole recording goes by its own.
    segment_ids: Vec<Option<String>>,
    /// A file that serves some pairs of the samples.
    pub shared: Option<SharedMatrix>,
}

impl CutRecordings<'_> {
    pub fn recordings(&self) -> &Recordings {
        &self.marked.recordings
    }

    /// The recording that a sample is, or was cut from.
    pub fn recording_of(&self, sample: usize) -> &Recording {
        &self.recordings().entries[self.samples[sample].segment.recording].recording
    }

    /// A sample's prepared values.
    pub fn values_of(&self, sample: usize) -> ArrayView2<'_, f64> {
        self.samples[sample].segment.values(self.recording_of(sample))
    }

    /// A sample's frames in its file, counted from 0.
    pub fn file_frames(&self, sample: usize) -> Range<usize> {
        self.samples[sample].segment.in_file(self.recording_of(sample))
    }
}

impl<'a> Samples<'a> {
    pub fn of_matrix(manifest: &'a Manifest, imported: Imported) -> Self {
        let views = StudyViews::of_file(&imported.about);
        let training_count = imported.training_count();
        Self { manifest, source: Source::Matrix(imported), views, training_count }
    }

    pub fn of_recordings(
        marked: MarkedRecordings<'a>,
        mut samples: Vec<Sample>,
        shared: Option<SharedMatrix>,
    ) -> Result<Self> {
        let MarkedRecordings { manifest, ref recordings, .. } = marked;
        let is_training = |sample: &Sample| !recordings.is_for_testing(sample.segment.recording);
        samples.sort_by_key(|sample| !is_training(sample));
        let training = samples.partition_point(is_training);
        let views = match &shared {
            Some(shared) => StudyViews::of_file(&shared.about),
            None => {
                let named = manifest.estimator.named_views(recordings.channels());
                StudyViews::new(named.map_err(|fault| locate(fault, &[], &[], manifest))?)
            }
        };
        let id = |Sample { segment, .. }: &Sample| {
            let recording = &recordings.entries[segment.recording].recording;
            segment.file_frames.as_ref().map(|frames| segment_id(&recording.id, frames))
        };
        let segment_ids = samples.iter().map(id).collect();
        let training_count = recordings.is_tested.as_ref().map(|_| training);
        let source = Source::Recordings(CutRecordings { marked, samples, segment_ids, shared });
        Ok(Self { manifest, source, views, training_count })
    }

    /// Whether the model is the default one, whose space takes the place of a blend of views.
    pub fn has_space(&self) -> bool {
        let has_recordings = self.imported().is_none_or(|imported| imported.recordings.is_some());
        self.manifest.estimator.has_space(&self.views.names, has_recordings)
    }

    pub fn landmarks(&self) -> Landmarks {
        let landmarks = self.manifest.estimator.landmarks;
        if self.has_space() { landmarks.in_space() } else { landmarks }
    }

    /// The recordings, unless the samples are the rows of a matrix.
    pub fn cut_recordings(&self) -> Option<&CutRecordings<'a>> {
        match &self.source {
            Source::Recordings(cut) => Some(cut),
            Source::Matrix(_) => None,
        }
    }

    pub fn imported(&self) -> Option<&Imported> {
        match &self.source {
            Source::Recordings(_) => None,
            Source::Matrix(imported) => Some(imported),
        }
    }

    pub fn count(&self) -> usize {
        match &self.source {
            Source::Recordings(cut) => cut.samples.len(),
            Source::Matrix(imported) => imported.members.len(),
        }
    }

    /// How many of the first samples are dealt. With a fixed split, nothing about a test sample
    /// may reach the splits.
    pub(crate) fn dealt_count(&self) -> usize {
        self.training_count.unwrap_or(self.count())
    }

    pub fn id(&self, sample: usize) -> &str {
        match &self.source {
            Source::Recordings(cut) => {
                cut.segment_ids[sample].as_ref().unwrap_or(&cut.recording_of(sample).id)
            }
            Source::Matrix(imported) => &imported.members[sample].id,
        }
    }

    /// The id of the recording that a sample is, or was cut from.
    pub fn take_of(&self, sample: usize) -> &str {
        match &self.source {
            Source::Recordings(cut) => &cut.recording_of(sample).id,
            Source::Matrix(imported) => match &imported.segments[sample] {
                Some(frames) => &frames.recording,
                None => &imported.members[sample].id,
            },
        }
    }

    /// Which frames of which recording a sample is, if it was cut.
    pub fn frames_of(&self, sample: usize) -> Option<Frames> {
        match &self.source {
            Source::Recordings(cut) => {
                let frames = cut.samples[sample].segment.file_frames.as_ref()?;
                let recording = cut.recording_of(sample).id.clone();
                Some(Frames { recording, start_frame: frames.start + 1, end_frame: frames.end })
            }
            Source::Matrix(imported) => imported.segments[sample].clone(),
        }
    }

    /// Each sample's digest. Samples with one digest are copies.
    pub fn contents(&self) -> Vec<Digest> {
        match &self.source {
            Source::Recordings(cut) => cut.samples.iter().map(|sample| sample.content).collect(),
            Source::Matrix(imported) => imported.contents(),
        }
    }

    /// The prepared channels. A matrix has none.
    pub fn channels(&self) -> &[Channel] {
        self.cut_recordings().map_or(&[], |cut| cut.recordings().channels())
    }

    /// Every file that the study reads, which no output may replace.
    pub fn input_files(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.cut_recordings().into_iter().flat_map(|cut| &cut.recordings().files);
        let recordings = files.flat_map(SourceFile::with_companion).map(|file| file.path.clone());
        recordings.chain(self.manifest.side_files()).chain([self.manifest.path.clone()])
    }
}
