//! All that is known before any DTW: the samples, their labels and their splits, all checked.

use std::collections::BTreeSet;
use std::path::PathBuf;

use nnksc_core::{Error, Labels, Progress, Result};
use nnksc_ingest::{LabelTable, SourceFile, labels_of_recordings};
use nnksc_store::{Digest, SharedMatrix};
use serde::Serialize;

use crate::cache::Cache;
use crate::grouping::{self, Grouping};
use crate::manifest::{LabelChoice, Manifest};
use crate::stage::Stage;
use crate::stages::distance::View;
use crate::stages::import::{self, Import, Imported};
use crate::stages::ingest::{self, Ingested};
use crate::stages::segment::{self, Segment};
use crate::stages::split::{self, Fold};

/// Rates read from time columns differ by a little even on one device.
const SAME_RATE_WITHIN: f64 = 1.1;

/// Its samples are the segments of recordings, or the rows of an imported matrix.
pub(crate) struct Study<'a> {
    /// In a sweep, any of the points that share this study.
    pub manifest: &'a Manifest,
    /// Empty where a matrix is imported.
    pub ingested: Ingested,
    pub imported: Option<Imported>,
    /// A file that serves some pairs of the recordings.
    pub shared: Option<SharedMatrix>,
    /// The manifest's, or that file's.
    pub view: View,
    /// Empty before the segment stage.
    pub segments: Vec<Segment>,
    /// Of the samples. `None` before the split stage, and for unlabelled data.
    pub labels: Option<Labels>,
    pub grouping: Option<Grouping>,
    /// Empty before the split stage.
    pub folds: Vec<Fold>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DataSummary {
    pub recordings: usize,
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
}

impl<'a> Study<'a> {
    /// Checks only what the stages up to `until` need. Nothing is written.
    pub fn prepare(manifest: &'a Manifest, cache: &Cache, until: Stage) -> Result<Self> {
        let mut study = Self {
            manifest,
            ingested: Ingested::default(),
            imported: None,
            shared: None,
            view: manifest.view,
            segments: Vec::new(),
            labels: None,
            grouping: None,
            folds: Vec::new(),
        };
        cache.timed(Stage::Ingest, || study.ingest(cache))?;
        study.warn_of_mixed_rates(cache.progress);
        if until >= Stage::Segment {
            study.segments =
                cache.timed(Stage::Segment, || segment::run(&study.ingested, cache))?;
        }
        if until >= Stage::Split {
            cache.timed(Stage::Split, || study.split(cache))?;
        }
        Ok(study)
    }

    pub fn len(&self) -> usize {
        self.imported.as_ref().map_or(self.segments.len(), |imported| imported.matrix.size)
    }

    pub fn id(&self, sample: usize) -> &str {
        match &self.imported {
            Some(imported) => &imported.members[sample].id,
            None => &self.ingested.entries[self.segments[sample].recording].recording.id,
        }
    }

    /// Samples with one digest are copies.
    pub fn contents(&self) -> Vec<Digest> {
        let own = || self.segments.iter().map(|segment| segment.content).collect();
        self.imported.as_ref().map_or_else(own, Imported::contents)
    }

    /// With a fixed split, how many of the first samples are for training.
    pub fn training_count(&self) -> Option<usize> {
        if let Some(imported) = &self.imported {
            return imported.training_count();
        }
        let Ingested { entries, training_files, .. } = &self.ingested;
        let files = (*training_files)?;
        Some(self.segments.partition_point(|one| entries[one.recording].origin.file < files))
    }

    pub fn channel_count(&self) -> usize {
        self.ingested.entries.first().map_or(0, |entry| entry.recording.channels.len())
    }

    pub fn input_files(&self) -> impl Iterator<Item = PathBuf> {
        let recordings = self.ingested.files.iter().map(|file| file.path.clone());
        recordings.chain(self.manifest.label_table()).chain(self.manifest.imported_file())
    }

    pub fn labels_of(&self, samples: &[usize]) -> Option<Labels> {
        self.labels.as_ref().map(|labels| labels.select(samples))
    }

    /// Gives each sample the value of its recording, or fails with the first that is lacking.
    pub fn spread(&self, values: Vec<Result<String>>) -> Result<Labels> {
        let values = values.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Labels::new((0..self.len()).map(|sample| values[self.recording_of(sample)].as_str())))
    }

    /// An imported row is its own recording.
    pub fn recording_of(&self, sample: usize) -> usize {
        self.segments.get(sample).map_or(sample, |segment| segment.recording)
    }

    pub fn label_table(&self, progress: &dyn Progress) -> Result<Option<LabelTable>> {
        let Some(path) = self.manifest.label_table() else { return Ok(None) };
        let (source, Ingested { entries, files, .. }) = (SourceFile::open(&path)?, &self.ingested);
        Ok(Some(match &self.imported {
            Some(Imported { matrix, path, .. }) => {
                LabelTable::for_matrix(&source, matrix, path, progress)?
            }
            None => LabelTable::for_recordings(&source, entries, files, progress)?,
        }))
    }

    /// For each recording its label, or why it has none. `None` for unlabelled data.
    pub fn recording_labels(
        &self,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<Option<Vec<Result<String>>>> {
        let Ingested { files, training_files, entries, .. } = &self.ingested;
        Ok(match table {
            Some(table) => Some(table.labels(progress)?),
            None if self.manifest.data.labels == LabelChoice::Ignore => None,
            None if let Some(imported) = &self.imported => imported.labels(),
            None => labels_of_recordings(
                entries,
                files,
                training_files.unwrap_or(files.len()),
                progress,
            ),
        })
    }

    pub fn summary(&self) -> DataSummary {
        let entries = &self.ingested.entries;
        let frames = || entries.iter().map(|entry| entry.recording.values.nrows());
        DataSummary {
            recordings: self.imported.as_ref().map_or(entries.len(), |_| self.len()),
            channels: (!entries.is_empty()).then(|| self.channel_count()),
            min_frames: frames().min(),
            max_frames: frames().max(),
            classes: self.labels.as_ref().map(|labels| labels.names().len()),
            group_column: self.grouping.as_ref().map(|grouping| grouping.column.clone()),
            groups: self.grouping.as_ref().map(|grouping| grouping.groups.names().len()),
            other_columns: entries.iter().flat_map(|e| e.origin.other_columns.clone()).collect(),
        }
    }

    fn ingest(&mut self, cache: &Cache) -> Result<()> {
        let import =
            self.manifest.imported_file().map(|path| import::run(&path, self.manifest, cache));
        match import.transpose()? {
            Some(Import::Samples(imported)) => self.imported = Some(imported),
            Some(Import::Pairs(shared, view)) => (self.shared, self.view) = (Some(shared), view),
            None => {}
        }
        if self.imported.is_none() {
            self.ingested = ingest::run(self.manifest, cache)?;
        }
        Ok(())
    }

    fn split(&mut self, cache: &Cache) -> Result<()> {
        let table = self.label_table(cache.progress)?;
        if let (Some(imported), Some(table)) = (&mut self.imported, &table) {
            imported.members.iter_mut().zip(table.ids()).for_each(|(member, id)| member.id = id);
        }
        let labels = self.recording_labels(table.as_ref(), cache.progress)?;
        self.labels = labels.map(|labels| self.spread(labels)).transpose()?;
        self.check_settings(self.manifest, cache.progress)?;
        self.grouping = grouping::find(self, table.as_ref(), cache.progress)?;
        self.folds = split::run(self, cache)?;
        Ok(())
    }

    /// Some keys are only for data with labels, and some only for data without.
    pub fn check_settings(&self, manifest: &Manifest, progress: &dyn Progress) -> Result<()> {
        let (problem, remedy, key) = match (&self.labels, manifest.model.atoms) {
            (Some(_), None) => return Ok(()),
            (Some(_), Some(_)) => (
                "model.atoms is for data without labels",
                "write model.atoms_per_class, or set data.labels = false",
                "model.atoms",
            ),
            (None, _) if !manifest.baselines.is_empty() => (
                "the baselines are classifiers, and the data have no labels",
                "name a label table as data.labels, or remove evaluate.baselines",
                "evaluate.baselines",
            ),
            (None, atoms) => {
                if let (Some(place), None) = (manifest.written_at("model.atoms_per_class"), atoms) {
                    progress.warn(&format!(
                        "{place}: there are no labels, so model.atoms sets the size"
                    ));
                }
                return Ok(());
            }
        };
        Err(Error::new(problem, remedy).at(manifest.place_of(&[key])))
    }

    fn warn_of_mixed_rates(&self, progress: &dyn Progress) {
        let recordings = self.ingested.entries.iter().map(|entry| &entry.recording);
        let rated = recordings.filter_map(|recording| Some((recording.rate?, &recording.id)));
        let slowest = rated.clone().min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some(((low, slow), (high, fast))) =
            slowest.zip(rated.max_by(|a, b| a.0.total_cmp(&b.0)))
            && high > SAME_RATE_WITHIN * low
        {
            progress.warn(&format!(
                "\"{slow}\" is at {low} Hz and \"{fast}\" at {high} Hz, and they are compared frame \
                 for frame; resample them to one rate"
            ));
        }
    }
}
