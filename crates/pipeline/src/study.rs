//! All that is known before any DTW: the recordings, their labels and their splits, all checked.

use std::collections::BTreeSet;

use nnksc_core::{Error, Labels, Result};
use nnksc_ingest::{LabelSource, SourceFile, assign_labels};
use serde::Serialize;

use crate::cache::Cache;
use crate::manifest::{LabelChoice, Manifest};
use crate::stage::Stage;
use crate::stages::ingest::{self, Ingested};
use crate::stages::segment::{self, Segment};
use crate::stages::split::{self, Fold};

/// Rates read from time columns differ by a little even on one device.
const SAME_RATE_WITHIN: f64 = 1.1;

pub(crate) struct Study<'a> {
    pub manifest: &'a Manifest,
    pub ingested: Ingested,
    /// Empty before the segment stage.
    pub segments: Vec<Segment>,
    /// Of the segments. `None` before the split stage, and for unlabelled data.
    pub labels: Option<Labels>,
    /// Empty before the split stage.
    pub folds: Vec<Fold>,
}

#[derive(Clone, Debug, Serialize)]
pub struct DataSummary {
    pub recordings: usize,
    pub channels: usize,
    pub min_frames: usize,
    pub max_frames: usize,
    pub classes: Option<usize>,
    /// Columns that were not taken as channels.
    pub other_columns: BTreeSet<String>,
}

impl<'a> Study<'a> {
    /// Checks only what the stages up to `until` need. Nothing is written.
    pub fn prepare(manifest: &'a Manifest, cache: &Cache, until: Stage) -> Result<Self> {
        let ingested = cache.timed(Stage::Ingest, || ingest::run(manifest, cache))?;
        let mut study =
            Self { manifest, ingested, segments: Vec::new(), labels: None, folds: Vec::new() };
        study.warn_of_mixed_rates(cache);
        if until >= Stage::Segment {
            study.segments =
                cache.timed(Stage::Segment, || segment::run(&study.ingested, cache))?;
        }
        if until >= Stage::Split {
            cache.timed(Stage::Split, || study.split(cache))?;
        }
        Ok(study)
    }

    pub fn id(&self, segment: usize) -> &str {
        &self.ingested.entries[self.segments[segment].recording].recording.id
    }

    pub fn channel_count(&self) -> usize {
        self.ingested.entries.first().map_or(0, |entry| entry.recording.channels.len())
    }

    pub fn labels_of(&self, segments: &[usize]) -> Option<Labels> {
        self.labels.as_ref().map(|labels| labels.select(segments))
    }

    /// For each recording its label, or why it has none. `None` for unlabelled data.
    pub fn recording_labels(&self, cache: &Cache) -> Result<Option<Vec<Result<String>>>> {
        if self.manifest.data.labels == LabelChoice::Ignore {
            return Ok(None);
        }
        let Ingested { files, training_files, entries, .. } = &self.ingested;
        let table = self.manifest.label_table().map(|path| SourceFile::open(&path)).transpose()?;
        let own = LabelSource::Recordings { training_files: training_files.unwrap_or(files.len()) };
        assign_labels(
            entries,
            files,
            table.as_ref().map_or(own, LabelSource::Table),
            cache.progress,
        )
    }

    pub fn summary(&self) -> DataSummary {
        let entries = &self.ingested.entries;
        let frames = || entries.iter().map(|entry| entry.recording.values.nrows());
        DataSummary {
            recordings: entries.len(),
            channels: self.channel_count(),
            min_frames: frames().min().unwrap_or(0),
            max_frames: frames().max().unwrap_or(0),
            classes: self.labels.as_ref().map(|labels| labels.names().len()),
            other_columns: entries.iter().flat_map(|e| e.origin.other_columns.clone()).collect(),
        }
    }

    fn split(&mut self, cache: &Cache) -> Result<()> {
        if let Some(labels) = self.recording_labels(cache)? {
            let labels = labels.into_iter().collect::<Result<Vec<_>>>()?;
            self.labels =
                Some(Labels::new(self.segments.iter().map(|s| labels[s.recording].as_str())));
        }
        self.check_size_key(cache)?;
        self.folds = split::run(self, cache)?;
        Ok(())
    }

    /// The dictionary's size has one key with labels and another without.
    fn check_size_key(&self, cache: &Cache) -> Result<()> {
        let manifest = self.manifest;
        if self.labels.is_some() && manifest.model.atoms.is_some() {
            return Err(Error::new(
                "model.atoms is for data without labels",
                "write model.atoms_per_class, or set data.labels = false",
            )
            .at(manifest.place_of(&["model.atoms"])));
        }
        let idle = manifest.written_at("model.atoms_per_class");
        if let Some(place) =
            idle.filter(|_| self.labels.is_none() && manifest.model.atoms.is_none())
        {
            cache
                .progress
                .warn(&format!("{place}: there are no labels, so model.atoms sets the size"));
        }
        Ok(())
    }

    fn warn_of_mixed_rates(&self, cache: &Cache) {
        let recordings = self.ingested.entries.iter().map(|entry| &entry.recording);
        let rated = recordings.filter_map(|recording| Some((recording.rate?, &recording.id)));
        let slowest = rated.clone().min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(((low, slow), (high, fast))) =
            slowest.zip(rated.max_by(|a, b| a.0.total_cmp(&b.0)))
            && high > SAME_RATE_WITHIN * low
        {
            cache.progress.warn(&format!(
                "\"{slow}\" is at {low} Hz and \"{fast}\" at {high} Hz, and they are compared frame \
                 for frame; resample them to one rate"
            ));
        }
    }
}
