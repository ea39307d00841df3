//! Describes recordings as they are in their files, before any preparation, shared matrices and models.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use nnksc_core::{Progress, Recording, Result, Silent};
use nnksc_ingest::{Entry, Format, SourceFile, Values, find_files, read_matrix};
use nnksc_store::{About, Member, SharedMatrix};
use serde::Serialize;

use crate::association::{AssociationModel, Fit};
use crate::manifest::{Manifest, Override};
use crate::model::{FILE, ModelSummary};
use crate::stages::ingest;

#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    pub recordings: Vec<RecordingSummary>,
    pub matrices: Vec<MatrixSummary>,
    pub models: Vec<ModelSummary>,
    pub associations: Vec<Fit>,
    /// For opening and parsing the recordings' files.
    pub read_seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct MatrixSummary {
    pub file: String,
    pub recordings: usize,
    /// Where it has several.
    pub views: Vec<String>,
    /// `None` with several views, and where another tool made the distances.
    pub settings: Option<BTreeMap<String, String>>,
    /// How many recordings have each label, are in each group, and are on each side of a fixed split.
    pub labels: BTreeMap<String, usize>,
    pub groups: BTreeMap<String, usize>,
    pub split: BTreeMap<String, usize>,
    pub group_column: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RecordingSummary {
    pub id: String,
    pub frames: usize,
    pub channels: Vec<String>,
    /// For each channel, as the file writes it.
    pub units: Vec<Option<String>>,
    pub rate: Option<f64>,
    /// Of the first frame, in seconds on the file's clock.
    pub start_time: Option<f64>,
    pub label: Option<String>,
    /// For each channel, with gaps left out. `None` for one that is all gaps.
    pub min: Vec<Option<f64>>,
    pub max: Vec<Option<f64>>,
    /// For each channel, how many values are missing, NaN or infinite.
    pub gaps: Vec<usize>,
    /// Columns that are not channels.
    pub other_columns: Vec<String>,
    /// Parts of the file that `data.section` can name.
    pub other_sections: Vec<String>,
    pub events: Vec<Event>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub name: String,
    pub time: f64,
    /// Counted from 1. `None` outside the recording.
    pub frame: Option<usize>,
}

/// Each path is a file, a folder or a glob. The `data` keys among `overrides` say how to read them.
pub fn inspect(
    paths: &[PathBuf],
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Inspection> {
    let (manifest, mut found, mut matrices) =
        (Manifest::of_overrides(overrides)?, Vec::new(), Vec::new());
    let (mut models, mut associations) = (Vec::new(), Vec::new());
    for path in paths {
        if AssociationModel::is_in(path) {
            associations.push(AssociationModel::read(path)?.summary());
        } else if path.extension().is_some_and(|own| own.eq_ignore_ascii_case("nnksc"))
            || FILE.is_in(path)
        {
            models.push(ModelSummary::of_file(path)?);
        } else if let Some(SharedMatrix { about, members, .. }) = SharedMatrix::read(path)? {
            matrices.push(summarize_matrix(path, about, &members));
        } else {
            found.extend(files_at(path)?);
        }
    }
    let start = Instant::now();
    let mut files = ingest::open(&found, &manifest)?;
    let entries = ingest::read(&files, &manifest, &Silent).or_else(|error| {
        let count = files.len();
        files
            .retain(|file| foreign_matrix(file, &manifest).map(|own| matrices.push(own)).is_none());
        if files.len() == count { Err(error) } else { ingest::read(&files, &manifest, &Silent) }
    })?;
    let read_seconds = start.elapsed().as_secs_f64();
    ingest::warn_of_files(&entries, &files, progress);
    Ok(Inspection {
        recordings: entries.into_iter().map(summarize).collect(),
        matrices,
        models,
        associations,
        read_seconds,
    })
}

/// The recordings themselves, as [`inspect`] would describe them.
pub fn read(
    paths: &[PathBuf],
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Vec<Recording>> {
    let (manifest, found) =
        (Manifest::of_overrides(overrides)?, paths.iter().map(|path| files_at(path)));
    let files = ingest::open(&found.collect::<Result<Vec<_>>>()?.concat(), &manifest)?;
    let entries = ingest::read(&files, &manifest, progress)?;
    ingest::warn_of_files(&entries, &files, progress);
    Ok(entries.into_iter().map(|entry| entry.recording).collect())
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    find_files(
        Path::new(""),
        &[path.to_string_lossy().into_owned()],
        &ingest::shelves(&path.join("artifacts")),
    )
}

/// Of an array file that holds distances.
fn foreign_matrix(file: &SourceFile, manifest: &Manifest) -> Option<MatrixSummary> {
    Format::of_path(&file.path)
        .filter(|own| [Format::Npy, Format::Npz, Format::Mat].contains(own))?;
    let matrix = read_matrix(file, Values::Distance, manifest.variable.as_deref()).ok()?;
    let member = |row: usize| Member {
        label: matrix.labels.as_ref().map(|own| own[row].clone()),
        ..Member::default()
    };
    let members: Vec<_> = (0..matrix.size).map(member).collect();
    Some(summarize_matrix(&file.path, About::default(), &members))
}

fn summarize_matrix(path: &Path, about: About, members: &[Member]) -> MatrixSummary {
    let tally = |value: fn(&Member) -> &Option<String>| {
        let mut counts = BTreeMap::new();
        members
            .iter()
            .flat_map(value)
            .for_each(|name| *counts.entry(name.clone()).or_default() += 1);
        counts
    };
    MatrixSummary {
        file: path.display().to_string(),
        recordings: members.len(),
        views: about.views.into_iter().map(|own| own.0).collect(),
        settings: about.dtw.map(|recipe| recipe.settings().clone()),
        labels: tally(|member| &member.label),
        groups: tally(|member| &member.group),
        split: tally(|member| &member.split),
        group_column: about.group_column,
    }
}

fn summarize(Entry { recording, origin }: Entry) -> RecordingSummary {
    let (width, frames, timing) = (recording.channels.len(), recording.frames(), &recording.timing);
    let (mut min, mut max, mut gaps) =
        (vec![f64::INFINITY; width], vec![f64::NEG_INFINITY; width], vec![0; width]);
    for frame in recording.values.as_standard_layout().as_slice().unwrap_or_default().chunks(width)
    {
        // A comparison with NaN is false.
        for (((min, max), gaps), &value) in min.iter_mut().zip(&mut max).zip(&mut gaps).zip(frame) {
            *min = if value < *min { value } else { *min };
            *max = if value > *max { value } else { *max };
            *gaps += usize::from(value.is_nan());
        }
    }
    let seen = |extremes: Vec<f64>| {
        extremes.into_iter().map(|own| own.is_finite().then_some(own)).collect()
    };
    let events = origin.events.into_iter().map(|(time, name)| {
        let frame = timing.frame_at(time).and_then(|own| usize::try_from(own).ok());
        Event { name, time, frame: frame.filter(|&own| own < frames).map(|own| own + 1) }
    });
    RecordingSummary {
        frames,
        min: seen(min),
        max: seen(max),
        gaps,
        events: events.collect(),
        rate: timing.rate,
        start_time: timing.rate.map(|_| timing.start),
        units: recording
            .channels
            .iter()
            .map(|own| Some(own.unit.clone()).filter(|own| !own.is_empty()))
            .collect(),
        channels: recording.channels.into_iter().map(|own| own.name).collect(),
        label: recording.label,
        id: recording.id,
        other_columns: origin.other_columns,
        other_sections: origin.other_sections,
    }
}
