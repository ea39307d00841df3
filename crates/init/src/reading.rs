//! Proposes the keys that say how each sensor's files are read.

use ndarray::s;
use nnksc_config::{Draft, Key};
use nnksc_core::Recording;
use nnksc_ingest::{Entry, Format, counting_channels};

use crate::proposal::Proposal;
use crate::survey::{StudyFile, Survey};
use nnksc_names::lengths::nearly_all;

/// A frame has no more rows than this, if each joint has one.
const MAX_ROWS_PER_FRAME: usize = 150;
/// Fewer rows are no body.
const MIN_ROWS_PER_FRAME: usize = 5;
/// A row for one joint has its coordinates, and at most a number and a confidence beside them.
const MAX_JOINT_COLUMNS: usize = 5;
/// A joint is so many times nearer to itself in the next frame than to the joint in the next row.
const JOINT_CONTRAST: f64 = 4.0;
/// So many files show a period of their rows well enough.
const SAMPLED_FILES: usize = 10;

pub(crate) fn add_keys(proposal: &mut Proposal, survey: &Survey) {
    for (sensor, files) in survey.files_by_sensor() {
        add_axes(proposal, sensor, &files);
        let entries: Vec<_> = files.iter().flat_map(|file| &file.entries).collect();
        let is_table = Format::of_path(&files[0].path) == Some(Format::Csv);
        if is_table && entries.iter().all(|entry| has_no_header(entry)) {
            let recordings: Vec<_> = entries.iter().map(|entry| &entry.recording).collect();
            add_columns(proposal, sensor, &recordings);
        }
    }
}

fn add_axes(proposal: &mut Proposal, sensor: Option<&str>, files: &[&StudyFile]) {
    let mut all_axes = files.iter().filter_map(|file| file.axes.as_ref());
    let Some(axes) = all_axes.find(|axes| !axes.is_usual()) else { return };
    let comment = "The frames are the axis whose length differs between the files.";
    proposal.set_for(sensor, Key::DATA_AXES, axes.names(), comment);
    if !axes.is_certain {
        let comments = [
            format!("say what each axis of an array of the shape {:?} counts.", axes.shape),
            "Write \"frame\", \"channel\" or \"recording\"; joints and their coordinates are channels."
                .to_owned(),
        ];
        let open = vec![Draft::OPEN_VALUE; axes.shape.len()];
        proposal.mark_for(sensor, Key::DATA_AXES, open, &comments);
    }
}

fn has_no_header(Entry { recording, origin }: &Entry) -> bool {
    let is_numbered = |(column, name): (usize, &str)| name == format!("dim_{column}");
    !origin.is_part
        && origin.other_columns.is_empty()
        && recording.names().enumerate().all(is_numbered)
}

fn add_columns(proposal: &mut Proposal, sensor: Option<&str>, recordings: &[&Recording]) {
    let counts_first = |recording: &&Recording| {
        recording.channels.len() > 1 && counting_channels(recording).contains(&0)
    };
    if let Some(rows) = rows_per_frame(recordings) {
        let comment = format!("The values repeat every {rows} rows, as with a row for each joint.");
        proposal.set_for(sensor, Key::DATA_ROWS_PER_FRAME, rows as i64, &comment);
    } else if nearly_all(recordings, counts_first) {
        let (name, comment) = if recordings.iter().all(|recording| starts_with_seconds(recording)) {
            ("time", "The first column only rises, by less than 1, so it is taken as seconds.")
        } else {
            ("frame", "The first column only counts up, so it is no channel.")
        };
        proposal.set_for(sensor, Key::DATA_COLUMNS, vec![name, "..."], comment);
    }
}

fn starts_with_seconds(recording: &Recording) -> bool {
    let times = recording.values.column(0);
    times[times.len() - 1] - times[0] < (times.len() - 1) as f64
        && times.iter().any(|time| time.fract() != 0.0)
}

/// The number of rows that divides every file, and after which the values come back.
fn rows_per_frame(recordings: &[&Recording]) -> Option<usize> {
    let sample = || recordings.iter().step_by(recordings.len().div_ceil(SAMPLED_FILES));
    let change = |recording: &Recording, rows: usize| {
        let later = recording.values.slice(s![rows.., ..]);
        let earlier = recording.values.slice(s![..recording.frames() - rows, ..]);
        (&later - &earlier).abs().mean().unwrap_or(f64::NAN)
    };
    let fits = |&rows: &usize| {
        let is_divided = |recording: &&Recording| {
            recording.frames() > rows && recording.frames().is_multiple_of(rows)
        };
        recordings.iter().all(is_divided)
            && sample()
                .all(|recording| JOINT_CONTRAST * change(recording, rows) < change(recording, 1))
    };
    // In files of one length, a steady rhythm could divide them all by chance.
    let differ = recordings.iter().any(|recording| recording.frames() != recordings[0].frames());
    let is_narrow = recordings[0].channels.len() <= MAX_JOINT_COLUMNS;
    (MIN_ROWS_PER_FRAME..=MAX_ROWS_PER_FRAME).find(|rows| differ && is_narrow && fits(rows))
}
