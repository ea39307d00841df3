//! All that is known before any DTW: the samples, their labels and their splits, all checked.

use std::path::PathBuf;

use ndarray::{ArrayView2, s};
use nnksc_coding::Dictionary;
use nnksc_core::{Channel, Error, Labels, Progress, Result};
use nnksc_ingest::{SourceFile, SpanTable};
use nnksc_store::{Digest, SharedMatrix};

use crate::cache::Cache;
use crate::grouping::{self, Grouping};
use crate::labelling::numbered;
use crate::manifest::Manifest;
use crate::manifest::keys::ABOUT_DTW;
use crate::model::Lenders;
use crate::overlap;
use crate::stage::Stage;
use crate::stages::distance::{Named, View, usual_names};
use crate::stages::import::{self, Import, Imported};
use crate::stages::ingest::{self, Ingested};
use crate::stages::segment::{self, Segment};
use crate::stages::split::{self, Fold};

/// Its samples are the segments of recordings, or the rows of an imported matrix.
pub(crate) struct Study<'a> {
    /// In a sweep, any of the points that share this study.
    pub manifest: &'a Manifest,
    /// Empty where a matrix is imported.
    pub ingested: Ingested,
    pub imported: Option<Imported>,
    /// A file that serves some pairs of the recordings.
    pub shared: Option<SharedMatrix>,
    /// The manifest's, that file's, or the usual ones.
    pub views: Vec<Named>,
    pub span_table: Option<SpanTable>,
    /// Empty before the segment stage.
    pub segments: Vec<Segment>,
    /// Of the segments, where recordings are cut.
    pub segment_ids: Vec<String>,
    /// Of the samples. `None` before the split stage, and for unlabelled data.
    pub labels: Option<Labels>,
    pub grouping: Option<Grouping>,
    /// For each sample, the first that it must stay with.
    pub originals: Vec<usize>,
    /// Empty before the split stage.
    pub folds: Vec<Fold>,
    /// How many the first fold has, if the folds have any.
    pub landmarks: Option<usize>,
    /// Whether a caller gave its samples, all to be learned from.
    pub is_given: bool,
    /// Empty before the train stage.
    pub lenders: Lenders,
}

impl<'a> Study<'a> {
    pub fn empty(manifest: &'a Manifest) -> Self {
        Self {
            manifest,
            ingested: Ingested::default(),
            imported: None,
            shared: None,
            views: Vec::new(),
            originals: Vec::new(),
            span_table: None,
            segments: Vec::new(),
            segment_ids: Vec::new(),
            labels: None,
            grouping: None,
            folds: Vec::new(),
            landmarks: None,
            is_given: false,
            lenders: Lenders::default(),
        }
    }

    /// Checks only what the stages up to `until` need. Nothing is written.
    pub fn prepare(manifest: &'a Manifest, cache: &Cache, until: Stage) -> Result<Self> {
        if manifest.is_experiment() {
            let error = Error::new(
                "an experiment in pattern association has no such product",
                "it can be run, swept and reported, and its results exported",
            );
            return Err(error.in_file(&manifest.path));
        }
        let mut study = Self::empty(manifest);
        cache.timed(Stage::Ingest, || study.ingest(cache))?;
        if until >= Stage::Segment {
            cache.timed(Stage::Segment, || study.segment(cache))?;
        }
        study.views = study.find_views()?;
        if until >= Stage::Split {
            cache.timed(Stage::Split, || study.split(cache))?;
        }
        if until >= Stage::Train {
            study.lenders = Lenders::read(&study)?;
        }
        Ok(study)
    }

    pub fn len(&self) -> usize {
        self.imported.as_ref().map_or(self.segments.len(), |imported| imported.members.len())
    }

    pub fn id(&self, sample: usize) -> &str {
        match &self.imported {
            Some(imported) => &imported.members[sample].id,
            None if let Some(id) = self.segment_ids.get(sample) => id,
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
        if self.is_given {
            return Some(self.len());
        } else if let Some(imported) = &self.imported {
            return imported.training_count();
        }
        self.ingested.training_files?;
        Some(self.segments.partition_point(|one| !self.ingested.is_for_testing(one.recording)))
    }

    pub fn channels(&self) -> &[Channel] {
        self.ingested.entries.first().map_or(&[], |entry| &entry.recording.channels)
    }

    /// Whether its views are weighted, and not one taken as it is.
    pub fn is_blended(&self) -> bool {
        !self.views[0].name.is_empty()
    }

    pub fn find_views(&self) -> Result<Vec<Named>> {
        let (manifest, imported) = (self.manifest, self.imported.as_ref().map(|own| &own.about));
        let views = match imported.or(self.shared.as_ref().map(|own| &own.about)) {
            Some(about) => return Ok(import::views_of(about)),
            None if !manifest.views.is_empty() => manifest.views.clone(),
            None if manifest.leaves_open(&ABOUT_DTW) => {
                usual_names(self.channels(), self.training_count().unwrap_or(self.len()))
            }
            None => {
                return Ok(vec![Named {
                    name: String::new(),
                    recipe: Some(manifest.view.recipe()),
                }]);
            }
        };
        let named = views.into_iter().map(|name| match View::of_name(&name, self.channels()) {
            Some(view) => Ok(Named { name, recipe: Some(view.in_precision(manifest.view.dtw.precision).recipe()) }),
            None => Err(Error::new(
                format!("there is no view \"{name}\""),
                "write raw, centred, zscore, derivative, direction, integral or spread, then perhaps -band, then perhaps :CHANNEL",
            )
            .at(manifest.place_of(&["distance.views"]))),
        });
        named.collect()
    }

    pub fn input_files(&self) -> impl Iterator<Item = PathBuf> {
        let recordings = self.ingested.files.iter().flat_map(SourceFile::with_companion);
        recordings
            .map(|file| file.path.clone())
            .chain(self.manifest.side_files())
            .chain([self.manifest.path.clone()])
    }

    pub fn labels_of(&self, samples: &[usize]) -> Option<Labels> {
        self.labels.as_ref().map(|labels| labels.select(samples))
    }

    /// The class of each atom of a fold's dictionary.
    pub fn atom_labels(&self, fold: &Fold, dictionary: &Dictionary) -> Vec<Option<String>> {
        match self.labels_of(&fold.fitted) {
            Some(labels) => dictionary
                .classes(&labels)
                .into_iter()
                .map(|own| Some(labels.names()[own].clone()))
                .collect(),
            None => vec![None; dictionary.atoms.len()],
        }
    }

    /// Prepared. The study has recordings.
    pub fn values_of(&self, sample: usize) -> ArrayView2<'_, f64> {
        let Segment { recording, start, end, .. } = self.segments[sample];
        self.ingested.entries[recording].recording.values.slice(s![start..end, ..])
    }

    /// An imported row is its own recording.
    pub fn recording_of(&self, sample: usize) -> usize {
        self.segments.get(sample).map_or(sample, |segment| segment.recording)
    }

    fn ingest(&mut self, cache: &Cache) -> Result<()> {
        let import =
            self.manifest.imported_file().map(|path| import::run(&path, self.manifest, cache));
        match import.transpose()? {
            Some(Import::Samples(imported)) => self.imported = Some(imported),
            Some(Import::Pairs(shared)) => self.shared = Some(shared),
            None => {}
        }
        if self.imported.is_none() {
            self.ingested = ingest::run(self.manifest, cache)?;
        }
        Ok(())
    }

    fn segment(&mut self, cache: &Cache) -> Result<()> {
        let (Ingested { entries, files, .. }, settings) = (&self.ingested, &self.manifest.segment);
        if let Some(path) = self.manifest.segment_table().filter(|_| settings.is_cut) {
            let source = SourceFile::open(&path)?;
            self.span_table = Some(SpanTable::read(
                &source,
                entries,
                files,
                settings.from_start,
                cache.progress,
            )?);
        }
        self.segments = segment::run(self, cache)?;
        let id = |own: &Segment| {
            Some(overlap::id_of(&entries[own.recording].recording.id, own.file_frames.as_ref()?))
        };
        self.segment_ids = self.segments.iter().filter_map(id).collect();
        Ok(())
    }

    pub fn split(&mut self, cache: &Cache) -> Result<()> {
        let table = self.label_table(cache.progress)?;
        if let (Some(imported), Some(table)) = (&mut self.imported, &table) {
            imported.members.iter_mut().zip(table.ids()).for_each(|(member, id)| member.id = id);
        }
        self.labels =
            self.sample_labels(table.as_ref(), cache.progress)?.map(numbered).transpose()?;
        self.check_settings(self.manifest, cache.progress)?;
        self.grouping = grouping::find(self, table.as_ref(), cache.progress)?;
        self.deal(cache)
    }

    /// Once the labels and the groups are known.
    pub fn deal(&mut self, cache: &Cache) -> Result<()> {
        let (folds, originals) = split::run(self, cache)?;
        self.originals = originals;
        self.set_folds(folds);
        if self.landmarks.is_some() && !self.manifest.baselines.is_empty() {
            cache.progress.warn("the baselines learn from the landmarks alone; gram.landmarks = \"none\" gives them every recording");
        }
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
}
