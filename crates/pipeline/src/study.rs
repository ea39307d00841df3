//! All that is known before any DTW: the recordings, their labels and their splits, all checked.

use std::collections::{BTreeSet, HashMap};

use nnksc_core::{Error, Labels, Result, count_of, some_of};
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
        let (entries, samples) = (&self.ingested.entries, self.segments.len());
        let training = self.ingested.training_files.map(|files| {
            self.segments.partition_point(|segment| entries[segment.recording].origin.file < files)
        });
        let trainable = self.labels_of(&(0..training.unwrap_or(samples)).collect::<Vec<_>>());
        self.check_size_key(cache)?;
        self.folds = self
            .check_classes(trainable.as_ref(), cache)
            .and_then(|()| {
                split::run(samples, training, trainable.as_ref(), self.manifest.protocol, cache)
            })
            .and_then(check_enough_to_train)
            .map_err(|error| error.at(self.place_of_labels(trainable.as_ref())))?;
        self.warn_of_copies(cache);
        Ok(())
    }

    /// The label table, or else a recording of the smallest class.
    fn place_of_labels(&self, labels: Option<&Labels>) -> String {
        if let Some(table) = self.manifest.label_table() {
            return table.display().to_string();
        }
        let smallest = labels.and_then(|labels| labels.members().into_iter().min_by_key(Vec::len));
        let segment = &self.segments[smallest.map_or(0, |members| members[0])];
        self.ingested.entries[segment.recording].origin.place(&self.ingested.files)
    }

    fn check_classes(&self, trainable: Option<&Labels>, cache: &Cache) -> Result<()> {
        let (Some(all), Some(trainable)) = (&self.labels, trainable) else { return Ok(()) };
        if let [only] = trainable.names() {
            return Err(Error::new(
                format!("every training recording has the label \"{only}\""),
                "add a second class, or set data.labels = false to learn without labels",
            ));
        }
        let unseen: Vec<_> =
            all.names().iter().filter(|n| !trainable.names().contains(n)).collect();
        if !unseen.is_empty() {
            let names = some_of(unseen);
            cache
                .progress
                .warn(&format!("only test recordings are labelled {names}; they count as wrong"));
        }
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

    fn warn_of_copies(&self, cache: &Cache) {
        let mut first_with = HashMap::new();
        let copies = self.segments.iter().enumerate().filter_map(|(position, segment)| {
            let first = *first_with.entry(segment.content).or_insert(position);
            (first != position).then_some((position, first))
        });
        if let copies @ &[(copy, first), ..] = copies.collect::<Vec<_>>().as_slice() {
            cache.progress.warn(&format!(
                "the data hold {} of others, such as \"{}\" of \"{}\"",
                count_of(copies.len(), "exact duplicate"),
                self.id(copy),
                self.id(first),
            ));
        }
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

/// σ comes from the distances between training rows, so there must be two.
fn check_enough_to_train(folds: Vec<Fold>) -> Result<Vec<Fold>> {
    if folds.iter().all(|fold| fold.split.train.len() >= 2) {
        return Ok(folds);
    }
    Err(Error::new("the split leaves only one recording to train on", "add recordings"))
}
