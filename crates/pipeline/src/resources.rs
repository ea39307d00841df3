//! Estimates of memory and disk, from the sizes of the arrays that each stage holds.

use std::path::Path;

use nnksc_core::{Block, Error, Result};
use nnksc_forecast::{Work, machine_memory};
use nnksc_segment::Treatment;
use nnksc_study::{Imported, Ingested, Recordings, Samples, Source, Study};

use crate::stage::Stage;

const NUMBER: u64 = size_of::<f64>() as u64;
/// The program, its threads and the tiles in flight take about this much.
const BASE_MEMORY: u64 = 40_000_000;
/// A sample's id, channels and bookkeeping take about this much.
const MEMORY_PER_SAMPLE: u64 = 1_000;
/// A file's footer and header take about this much, apart from what they list.
const FILE_OVERHEAD: u64 = 1_500;
/// A stored pair takes its number, and a share of its tile's header.
const BYTES_PER_TEN_PAIRS: u64 = 82;
/// So many square matrices over the training rows are alive at once, the eigensolver's included.
const SQUARES_PER_FOLD: u64 = 6;

/// The default model has about so many features.
const FEATURES: u64 = 8_000;
/// Its space and its two whitenings hold so many square matrices over the references.
const SQUARES_PER_SPACE: u64 = 7;
/// The spaces that are kept between stages take no more than this.
const KEPT_MEMORY: u64 = 1_000_000_000;

/// The sizes of a study, as far as its phase knows them.
#[derive(Clone, Default)]
pub struct Resources {
    /// The numbers in the recordings, or in an imported matrix.
    values: u64,
    /// The numbers in the samples as DTW sees them.
    series_values: u64,
    samples: u64,
    mean_frames: Option<f64>,
    distinct_series: usize,
    views: u64,
    /// The pairs that each view holds in memory.
    held_pairs: u64,
    folds: usize,
    has_space: bool,
    /// The fitted rows of the largest fold.
    fitted: u64,
    /// The distances from every sample to one fold's landmarks.
    against_landmarks: u64,
    machine_memory: Option<u64>,
}

impl Resources {
    fn of_sizes(values: usize, samples: usize) -> Self {
        Self {
            values: values as u64,
            series_values: values as u64,
            samples: samples as u64,
            distinct_series: samples,
            machine_memory: machine_memory(),
            ..Self::default()
        }
    }

    fn of_matrix(imported: &Imported) -> Self {
        Self::of_sizes(Block::pairs_among(imported.members.len()), imported.members.len())
    }

    fn of_recordings(Recordings { entries, .. }: &Recordings) -> Self {
        Self::of_sizes(
            entries.iter().map(|entry| entry.recording.values.len()).sum(),
            entries.len(),
        )
    }

    pub(crate) fn of_ingested(ingested: &Ingested) -> Self {
        match ingested {
            Ingested::Recordings { recordings, .. } => Self::of_recordings(recordings),
            Ingested::Matrix(imported) => Self::of_matrix(imported),
        }
    }

    pub(crate) fn of_samples(samples: &Samples) -> Self {
        let views = samples.views.names.len() as u64;
        let cut = match &samples.source {
            Source::Matrix(imported) => return Self { views, ..Self::of_matrix(imported) },
            Source::Recordings(cut) => cut,
        };
        let resources = Self::of_recordings(cut.recordings());
        // Windows that overlap, and angles, make the series larger than the recordings.
        let frames: usize = cut.samples.iter().map(|sample| sample.segment.frames.len()).sum();
        let series_values = frames * Treatment::default().width(samples.channels());
        Self {
            series_values: resources.values.max(series_values as u64),
            samples: resources.samples.max(cut.samples.len() as u64),
            mean_frames: Some(frames as f64 / cut.samples.len() as f64),
            views,
            ..resources
        }
    }

    pub(crate) fn of_study(study: &Study) -> Self {
        Self {
            folds: study.folds.len(),
            has_space: study.samples.has_space(),
            fitted: study.folds.iter().map(|fold| fold.fitted.len() as u64).max().unwrap_or(0),
            against_landmarks: (study.samples.count() * study.landmarks.unwrap_or(0)) as u64,
            ..Self::of_samples(&study.samples)
        }
    }

    pub(crate) fn with_distances(self, distinct_series: usize, held_pairs: usize) -> Self {
        Self { distinct_series, held_pairs: held_pairs as u64, ..self }
    }

    pub(crate) fn folds(&self) -> usize {
        self.folds
    }

    /// It is `None` where only the samples' distances are known.
    pub(crate) fn mean_frames(&self) -> Option<f64> {
        self.mean_frames
    }

    /// How many folds may be worked on together, within half of the machine's memory.
    pub(crate) fn folds_at_once(&self) -> usize {
        let spare = (self.machine_memory.unwrap_or(0) / 2).saturating_sub(self.matrix_memory());
        (spare / self.fold_memory().max(1)).max(1) as usize
    }

    /// For how many folds the default model's space stays in memory from one stage to the next.
    pub(crate) fn spaces_kept(&self) -> usize {
        ((KEPT_MEMORY / self.space_memory().max(1)) as usize).min(self.folds)
    }

    /// The references' features, two whitenings, and every sample's distances to the references.
    fn space_memory(&self) -> u64 {
        let singles = self.fitted * (FEATURES + self.samples);
        u64::from(self.has_space) * NUMBER * (singles / 2 + SQUARES_PER_SPACE * self.fitted.pow(2))
    }

    /// The peak while a stage runs.
    pub(crate) fn memory(&self, stage: Stage) -> u64 {
        if stage < Stage::Gram {
            // The text, the recordings, the copy that waits to be stored, and one that is being
            // normalised or written.
            let numbers = 3 * self.values + self.series_values;
            return BASE_MEMORY + NUMBER * numbers + MEMORY_PER_SAMPLE * self.samples;
        }
        let together = self.folds_at_once().min(rayon::current_num_threads()).min(self.folds);
        let spaces = self.folds.min(self.spaces_kept() + together) as u64;
        self.matrix_memory() + self.fold_memory() * together as u64 + self.space_memory() * spaces
    }

    /// The same, where a plan has seen the stage make memory grow by so much.
    pub(crate) fn memory_after_growth(&self, stage: Stage, growth: u64) -> u64 {
        self.memory(stage).max(BASE_MEMORY + growth)
    }

    /// The work of writing what a plan has computed and held back.
    pub(crate) fn storing_work(&self, stage: Stage) -> Work {
        match stage {
            Stage::Ingest | Stage::Segment | Stage::Split => {
                Work::of_storing(1, self.disk(stage, 1) / NUMBER)
            }
            _ => Work::default(),
        }
    }

    /// What `parts` new artifacts of a stage take. For distances a part is a pair.
    pub(crate) fn disk(&self, stage: Stage, parts: usize) -> u64 {
        // The factors are the bytes that a row takes in the stage's JSON header.
        let contents = match stage {
            Stage::Distance => return parts as u64 * BYTES_PER_TEN_PAIRS / 10,
            Stage::Ingest => NUMBER * self.values + 150 * self.samples,
            Stage::Segment => 90 * self.samples,
            Stage::Split => 5 * self.samples * self.folds as u64,
            Stage::Gram if self.has_space => NUMBER * self.samples * self.fitted / 2,
            // Rarely are more than half of the eigenvectors clipped.
            Stage::Gram => NUMBER * self.fitted * self.fitted / 2,
            Stage::Train => 30 * self.fitted,
            Stage::Evaluate => 40 * self.samples.saturating_sub(self.fitted),
        };
        parts as u64 * (FILE_OVERHEAD + contents)
    }

    /// The peak while the distances are exported: as a whole square, or else in batches of rows.
    pub fn export_memory(&self, is_whole: bool) -> u64 {
        self.matrix_memory() + if is_whole { self.square_bytes() } else { 0 }
    }

    /// The size of the square matrices of all views.
    pub fn square_bytes(&self) -> u64 {
        NUMBER * self.views * self.samples * self.samples
    }

    /// Refuses a need of `memory` that this machine cannot meet. `manifest` is the fault's place.
    pub fn check_fits(&self, memory: u64, manifest: &Path) -> Result<()> {
        let Some(available) = self.machine_memory.filter(|&available| memory > available) else {
            return Ok(());
        };
        let pairs = Block::pairs_among(self.distinct_series);
        let problem = format!(
            "{} recordings ({pairs} pairs, {} on disk) need about {} of memory, and this machine has {}",
            self.samples,
            format_bytes(self.disk(Stage::Distance, self.views as usize * pairs)),
            format_bytes(memory),
            format_bytes(available),
        );
        let remedy =
            "use fewer recordings or a larger machine; `run --until distance` needs little memory";
        Err(Error::new(problem, remedy).in_file(manifest))
    }

    fn matrix_memory(&self) -> u64 {
        self.memory(Stage::Distance)
            + NUMBER * (self.views * self.held_pairs + 2 * self.against_landmarks)
    }

    fn fold_memory(&self) -> u64 {
        NUMBER * (SQUARES_PER_FOLD * self.fitted * self.fitted + self.against_landmarks / 4)
    }
}

/// For a study that is fitted in memory, with no cache.
pub fn check_study_fits(study: &Study) -> Result<()> {
    let pairs = Block::pairs_among(study.folds[0].fitted.len());
    let resources = Resources::of_study(study).with_distances(study.samples.count(), pairs);
    resources.check_fits(resources.memory(Stage::Train), &study.manifest().path)
}

/// `path` need not exist yet. Where the free space cannot be told, the write itself will tell.
pub fn check_room(path: &Path, bytes: u64, remedy: &str) -> Result<()> {
    let mut folders = path.ancestors().chain([Path::new(".")]);
    match folders.find_map(|folder| fs4::available_space(folder).ok()) {
        Some(free) if bytes > free => {
            let (bytes, free) = (format_bytes(bytes), format_bytes(free));
            let problem = format!("about {bytes} of disk space are needed, and {free} are free");
            Err(Error::new(problem, remedy).in_file(path))
        }
        _ => Ok(()),
    }
}

/// An allocation that fails would end the caller's whole process.
pub fn check_matrix_fits(rows: usize, columns: usize) -> Result<()> {
    let bytes = NUMBER.saturating_mul((rows as u64).saturating_mul(columns as u64));
    match (bytes > BASE_MEMORY).then(machine_memory).flatten() {
        Some(available) if bytes > available => Err(Error::new(
            format!(
                "{rows} × {columns} distances need {} of memory, and this machine has {}",
                format_bytes(bytes),
                format_bytes(available)
            ),
            "ask for fewer rows at a time; training needs no such matrix",
        )),
        _ => Ok(()),
    }
}

pub fn format_bytes(bytes: u64) -> String {
    let units = [("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|&(_, size)| bytes as f64 >= size) {
        Some((unit, size)) => format!("{:.1} {unit}", bytes as f64 / size),
        None => format!("{bytes} B"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disk_that_is_too_small_is_refused_with_the_figure() {
        let folder = Path::new("not/made/yet");
        assert_eq!(check_room(folder, 1, "free some"), Ok(()));
        let message = check_room(folder, 10_u64.pow(19), "free some").unwrap_err().to_string();
        assert!(message.starts_with("not/made/yet: about 10000000.0 TB of disk space are needed"));
    }
}
