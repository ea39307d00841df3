//! Estimates of memory and disk, from the sizes of the arrays that each stage holds.

use std::path::Path;

use nnksc_core::{Block, Error, Result};
use nnksc_segment::Treatment;

use crate::stage::Stage;
use crate::stages::distance::Views;
use crate::study::Study;

const NUMBER: u64 = size_of::<f64>() as u64;
/// The program, its threads and the tiles in flight.
const BASE_MEMORY: u64 = 40_000_000;
/// A file's footer and header, apart from what it lists.
const FILE_OVERHEAD: u64 = 1_500;
/// Square matrices over the training rows that are alive at once, the eigensolver's included.
const SQUARES_PER_FOLD: u64 = 6;

pub(crate) struct Resources {
    values: u64,
    series_values: u64,
    segments: u64,
    series: usize,
    views: u64,
    /// That each view holds in memory.
    pairs: u64,
    folds: u64,
    fitted: u64,
    /// Every sample against one fold's landmarks.
    against_landmarks: u64,
    machine_memory: Option<u64>,
    /// How many folds may be worked on together.
    pub folds_at_once: usize,
}

impl Resources {
    pub fn estimate(study: &Study, distances: &Views) -> Self {
        let entries = &study.ingested.entries;
        let values = match &study.imported {
            Some(imported) => Block::pairs_among(imported.members.len()),
            None => entries.iter().map(|entry| entry.recording.values.len()).sum(),
        };
        // Windows that overlap, and angles, make the series larger than the recordings.
        let frames: usize = study.segments.iter().map(|own| own.end - own.start).sum();
        let mut resources = Self {
            values: values as u64,
            series_values: (frames * Treatment::default().width(study.channels())).max(values)
                as u64,
            segments: entries.len().max(study.len()) as u64,
            series: distances.each[0].series_count(),
            pairs: distances.each[0].held_pairs() as u64,
            views: study.views.len() as u64,
            folds: study.folds.len() as u64,
            fitted: study.folds.iter().map(|fold| fold.fitted.len() as u64).max().unwrap_or(0),
            against_landmarks: (study.len() * study.landmarks.unwrap_or(0)) as u64,
            machine_memory: machine_memory(),
            folds_at_once: 1,
        };
        let spare = resources.machine_memory.unwrap_or(0) / 2;
        let spare = spare.saturating_sub(resources.matrix_memory());
        resources.folds_at_once = (spare / resources.fold_memory().max(1)).max(1) as usize;
        resources
    }

    /// The peak while a stage runs.
    pub fn memory(&self, stage: Stage) -> u64 {
        match stage {
            Stage::Ingest | Stage::Segment | Stage::Distance | Stage::Split => {
                // The text, the recordings, and a copy that is being normalised or written.
                BASE_MEMORY
                    + NUMBER * (2 * self.values + self.series_values)
                    + 1_000 * self.segments
            }
            Stage::Gram | Stage::Train | Stage::Evaluate => {
                let together = self.folds_at_once.min(rayon::current_num_threads()) as u64;
                self.matrix_memory() + self.fold_memory() * together.min(self.folds)
            }
        }
    }

    /// What `parts` new artifacts of a stage take. For distances a part is a pair.
    pub fn disk(&self, stage: Stage, parts: usize) -> u64 {
        let contents = match stage {
            Stage::Distance => return parts as u64 * 82 / 10,
            Stage::Ingest => NUMBER * self.values + 150 * self.segments,
            Stage::Segment => 90 * self.segments,
            Stage::Split => 5 * self.segments * self.folds,
            // Rarely are more than half of the eigenvectors clipped.
            Stage::Gram => NUMBER * self.fitted * self.fitted / 2,
            Stage::Train => 30 * self.fitted,
            Stage::Evaluate => 0,
        };
        parts as u64 * (FILE_OVERHEAD + contents)
    }

    /// The peak while the distances are exported: as a whole square, or else in batches of rows.
    pub fn export_memory(&self, is_whole: bool) -> u64 {
        self.matrix_memory() + if is_whole { self.square_bytes() } else { 0 }
    }

    pub fn square_bytes(&self) -> u64 {
        NUMBER * self.views * self.segments * self.segments
    }

    pub fn check_fits(&self, memory: u64) -> Result<()> {
        match self.machine_memory {
            Some(available) if memory > available => Err(Error::new(
                format!(
                    "{} recordings ({} pairs, {} on disk) need about {} of memory, and this machine has {}",
                    self.segments,
                    Block::pairs_among(self.series),
                    format_bytes(self.disk(
                        Stage::Distance,
                        self.views as usize * Block::pairs_among(self.series)
                    )),
                    format_bytes(memory),
                    format_bytes(available),
                ),
                "use fewer recordings or a larger machine; `run --until distance` needs little memory",
            )),
            _ => Ok(()),
        }
    }

    fn matrix_memory(&self) -> u64 {
        self.memory(Stage::Distance)
            + NUMBER * (self.views * self.pairs + 2 * self.against_landmarks)
    }

    fn fold_memory(&self) -> u64 {
        NUMBER * (SQUARES_PER_FOLD * self.fitted * self.fitted + self.against_landmarks / 4)
    }
}

/// `path` need not exist yet. Where the free space cannot be told, the write itself will.
pub(crate) fn check_room(path: &Path, bytes: u64, remedy: &str) -> Result<()> {
    let folders = path.ancestors().chain([Path::new(".")]);
    match folders.into_iter().find_map(|folder| fs4::available_space(folder).ok()) {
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

fn machine_memory() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    (limit > 0).then_some(limit)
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
