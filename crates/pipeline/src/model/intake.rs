//! From a user's new files to the model's readings of them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ndarray::{Array2, ArrayView2, s};
use nnksc_core::{Error, Progress, Result, Silent, Span};
use nnksc_dtw::Level;
use nnksc_ingest::{Entry, Format, SourceFile, SpanTable, find_files, kind_of_table};
use nnksc_model::{Comparer, Inference};
use nnksc_segment::{Fault, Method};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Recorded, SavedModel, Source, cutting};
use crate::manifest::{Manifest, Override};
use crate::overlap;
use crate::stages::ingest::{self, Ingested};
use crate::stages::segment::spans;

/// Distances that are held at once, over all views.
const CELLS_AT_ONCE: usize = 1 << 23;

/// Frames count from 1 in the file, and the end is included. Times are in seconds on its clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub id: String,
    pub recording: String,
    pub start_frame: Option<usize>,
    pub end_frame: Option<usize>,
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    /// The label that the file itself gives.
    pub file_label: Option<String>,
}

pub(super) struct Sample {
    /// Its position among the files.
    pub file: usize,
    pub place: Place,
    /// Prepared. Empty for a row of distances.
    pub values: Array2<f64>,
}

pub(super) struct Intake<'a> {
    pub saved: &'a SavedModel,
    pub manifest: Manifest,
    level: Level,
    progress: &'a dyn Progress,
}

impl<'a> Intake<'a> {
    pub fn new(
        saved: &'a SavedModel,
        path: &Path,
        overrides: &[Override],
        level: Level,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        let manifest =
            Manifest::of_model(saved.recorded().map_or("", |own| &own.keys), path, overrides)?;
        Ok(Self { saved, manifest, level, progress })
    }

    /// Each path is a file, a folder or a glob. Tables and caches in a folder are passed over.
    pub fn open(&self, paths: &[PathBuf], artifacts: &Path) -> Result<Vec<SourceFile>> {
        let patterns: Vec<_> =
            paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let caches = paths.iter().map(|path| path.join("artifacts")).chain([artifacts.to_owned()]);
        let except: Vec<_> = caches
            .flat_map(|own| ingest::shelves(&own))
            .chain(self.manifest.side_files())
            .collect();
        let mut files = SourceFile::open_all(&find_files(Path::new(""), &patterns, &except)?)?;
        let Some(recorded) = self.saved.recorded() else { return Ok(files) };
        let is_table = |file: &SourceFile| {
            Format::of_path(&file.path) == Some(Format::Csv) && is_small_table(file)
        };
        files.retain(|file| {
            paths.contains(&file.path) || !is_table(file) && !ingest::holds_distances(&file.path)
        });
        if files.is_empty() {
            return Err(Error::new("it holds tables, but no recording", "check the path")
                .in_file(&paths[0]));
        }
        for file in &mut files {
            // A skeleton beside the file is that of its own person.
            match (ingest::open_skeleton(file, &self.manifest), &recorded.skeleton) {
                (Err(_), Some(text)) if self.manifest.data.skeleton.is_none() => {
                    let (path, name) = ("the model's skeleton".into(), String::new());
                    file.skeleton = Some(Box::new(SourceFile {
                        path,
                        name,
                        bytes: text.clone().into(),
                        skeleton: None,
                    }));
                }
                (opened, _) => opened?,
            }
        }
        Ok(files)
    }

    pub fn read(&self, files: Vec<SourceFile>) -> Result<Vec<(Sample, Inference)>> {
        let recorded = match &self.saved.source {
            Source::Recordings(own) => own,
            Source::Matrix(matrix) => {
                let all = files
                    .iter()
                    .enumerate()
                    .map(|(at, file)| self.read_distances(at, file, matrix));
                return Ok(all.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
            }
        };
        let samples = self.samples(files, recorded)?;
        let readings =
            self.readings(&Vec::from_iter(samples.iter().map(|own| own.values.view())), recorded)?;
        Ok(samples.into_iter().zip(readings).collect())
    }

    /// Of prepared samples.
    pub fn readings(
        &self,
        samples: &[ArrayView2<f64>],
        recorded: &Recorded,
    ) -> Result<Vec<Inference>> {
        let (references, mut readings) = (recorded.references(), Vec::new());
        let comparer =
            Comparer { channels: &recorded.channels, views: &recorded.views, level: self.level };
        let at_once = (CELLS_AT_ONCE / (references.len() * recorded.views.len())).max(64);
        // Not in `get_or_init`: a thread that waits there could be handed the very work that it waits for.
        let treated = recorded.treated.get().unwrap_or_else(|| {
            let fresh = comparer.treated(&references);
            recorded.treated.get_or_init(|| fresh)
        });
        self.progress.start("coding", samples.len() as u64);
        for some in samples.chunks(at_once) {
            self.progress.check()?;
            let distances = comparer.distances(some, treated);
            self.progress.advance(some.len() as u64);
            readings.extend(self.saved.model.infer(|view| distances[view].clone()));
        }
        self.progress.finish();
        Ok(readings)
    }

    pub fn conform(
        &self,
        entries: &mut [Entry],
        files: &[SourceFile],
        recorded: &Recorded,
    ) -> Result<()> {
        let reports = entries.par_iter_mut().map(|entry| {
            self.manifest.prepare.conform(&mut entry.recording, &recorded.standard).map_err(
                |fault| match fault {
                    Fault::Recording(_, frame, error) => entry.locate(error, frame, files),
                    Fault::Setting(_, error) => entry.locate(error, None, files),
                },
            )
        });
        let warnings = reports
            .collect::<Vec<_>>()
            .into_iter()
            .map(|own| Ok(own?.warnings))
            .collect::<Result<Vec<_>>>()?;
        // A whole archive with no rate would give one for each recording.
        warnings.iter().flatten().take(3).for_each(|warning| self.progress.warn(warning));
        Ok(())
    }

    fn samples(&self, files: Vec<SourceFile>, recorded: &Recorded) -> Result<Vec<Sample>> {
        let mut entries = ingest::read(&files, &self.manifest, &Silent)?;
        ingest::warn_of_files(&entries, &files, self.progress);
        self.conform(&mut entries, &files, recorded)?;
        let ingested = Ingested { files, entries, ..Ingested::default() };
        let marked = self.marked_spans(&ingested, recorded)?;
        let cut = ingested.entries.par_iter().enumerate().map(|(at, entry)| {
            let spans = marked.iter().filter(|own| own.recording == at);
            let pieces = self
                .cut(entry, spans, recorded)
                .map_err(|error| error.at(entry.place(&ingested.files)))?;
            Ok(pieces.into_iter().map(|own| sample_of(entry, own)).collect::<Vec<_>>())
        });
        Ok(cut
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .flatten()
            .collect())
    }

    /// By a table that the user names, or by the files' own events or labels if training went by such.
    fn marked_spans(&self, ingested: &Ingested, recorded: &Recorded) -> Result<Vec<Span>> {
        let (Ingested { entries, files, .. }, settings) = (ingested, &self.manifest.segment);
        let table = self.manifest.segment_table().map(|path| {
            SpanTable::read(
                &SourceFile::open(&path)?,
                entries,
                files,
                settings.from_start,
                self.progress,
            )
        });
        let has_marks = |Entry { origin, .. }: &Entry| match settings.events.is_empty() {
            true => {
                !recorded.had_table
                    && (!origin.stretches.is_empty()
                        || settings.cutting.method == Method::Spans && !origin.events.is_empty())
            }
            false => !origin.events.is_empty(),
        };
        match table.transpose()? {
            table if settings.is_cut && (table.is_some() || entries.iter().any(has_marks)) => {
                spans::find(&self.manifest, ingested, table.as_ref(), self.progress)
            }
            _ => Ok(Vec::new()),
        }
    }

    fn cut<'s>(
        &self,
        Entry { recording, .. }: &Entry,
        spans: impl Iterator<Item = &'s Span>,
        recorded: &Recorded,
    ) -> Result<Vec<Range<usize>>> {
        let settings = &self.manifest.segment;
        if !settings.is_cut {
            return Ok(std::iter::once(0..recording.frames()).collect());
        }
        let spans = spans.filter(|_| settings.cutting.method != Method::Changes);
        let pieces = spans
            .map(|span| settings.cutting.cut(recording, recording.prepared_frames(&span.frames)));
        match pieces.collect::<Result<Vec<_>>>()?.concat() {
            none if none.is_empty() => {
                cutting::without_marks(recording, settings.cutting, recorded, self.progress)
            }
            pieces => Ok(pieces),
        }
    }
}

/// Parsing every recording as a table too would double the time.
fn is_small_table(file: &SourceFile) -> bool {
    let head = SourceFile {
        bytes: file
            .bytes
            .split_inclusive(|&byte| byte == b'\n')
            .take(12)
            .flatten()
            .copied()
            .collect(),
        path: file.path.clone(),
        name: String::new(),
        skeleton: None,
    };
    kind_of_table(&head).is_some() && kind_of_table(file).is_some()
}

fn sample_of(Entry { recording, origin }: &Entry, frames: Range<usize>) -> Sample {
    let (in_file, timing) = (recording.file_frames(&frames), recording.in_file().0);
    let is_whole = frames.len() == recording.frames();
    let place = Place {
        id: if is_whole { recording.id.clone() } else { overlap::id_of(&recording.id, &in_file) },
        recording: recording.id.clone(),
        start_frame: Some(in_file.start + 1),
        end_frame: Some(in_file.end),
        start_time: timing.time_of(in_file.start),
        end_time: timing.time_of(in_file.end),
        file_label: recording.label.clone(),
    };
    Sample { file: origin.file, place, values: recording.values.slice(s![frames, ..]).to_owned() }
}
