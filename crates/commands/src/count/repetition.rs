//! What is said of one repetition.

use std::collections::BTreeMap;

use ndarray::{Array1, Zip, s};
use nnksc_core::{Error, Recording, Result, some_of};
use nnksc_segment::Cycle;
use serde::Serialize;

/// So many repetitions are enough to choose a channel by.
const REPETITIONS_TO_CHOOSE_BY: usize = 32;

/// Frames count from 1 in the file, and the end is included. Times are in seconds on its clock.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Repetition {
    pub recording: String,
    /// It counts from 1 within its recording and class.
    pub repetition: usize,
    pub label: Option<String>,
    pub start_frame: usize,
    pub end_frame: usize,
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    /// In seconds. Without a rate there is none.
    pub duration: Option<f64>,
    /// The channel's highest value less its lowest.
    pub range: f64,
    pub channel: String,
    pub unit: String,
    /// Whether the start or the end of the recording cuts much of it off.
    pub partial: bool,
}

/// The channel in which a recording's repetitions are measured.
pub(super) struct Measure<'a> {
    recording: &'a Recording,
    column: usize,
}

impl<'a> Measure<'a> {
    pub fn new(recording: &'a Recording, cycles: &[Cycle], channel: Option<&str>) -> Result<Self> {
        let Some(name) = channel else {
            return Ok(Self { recording, column: leading_column(recording, cycles) });
        };
        let channels = &recording.channels;
        let column = recording.names().position(|other| other == name);
        let column = column.or_else(|| channels.iter().position(|other| other.bare_name() == name));
        let column = column.ok_or_else(|| {
            let remedy = format!("name one of {}", some_of(recording.names()));
            Error::new(format!("there is no channel \"{name}\" to give the range of"), remedy)
        })?;
        Ok(Self { recording, column })
    }

    pub fn repetition(&self, cycle: &Cycle, number: usize, label: Option<String>) -> Repetition {
        let Self { recording, column } = *self;
        let frames = recording.file_frames(&cycle.frames);
        let (timing, _) = recording.in_file();
        let values = recording.values.slice(s![cycle.frames.clone(), column]);
        let [lowest, highest] = values
            .fold([f64::INFINITY, f64::NEG_INFINITY], |[lowest, highest], &value| {
                [lowest.min(value), highest.max(value)]
            });
        Repetition {
            recording: recording.id.clone(),
            repetition: number,
            label,
            start_frame: frames.start + 1,
            end_frame: frames.end,
            start_time: timing.time_of(frames.start),
            end_time: timing.time_of(frames.end),
            duration: recording.timing.rate.map(|rate| cycle.frames.len() as f64 / rate),
            range: highest - lowest,
            channel: recording.channels[column].name.clone(),
            unit: recording.channels[column].unit.clone(),
            partial: cycle.is_partial,
        }
    }
}

/// In each unit, one channel goes furthest and comes back. Of those, this does so most smoothly.
fn leading_column(recording: &Recording, cycles: &[Cycle]) -> usize {
    let width = recording.channels.len();
    let (mut swings, mut ways) = (Array1::<f64>::zeros(width), Array1::<f64>::zeros(width));
    for cycle in cycles.iter().step_by(1 + cycles.len() / REPETITIONS_TO_CHOOSE_BY) {
        let values = recording.values.slice(s![cycle.frames.clone(), ..]);
        Zip::from(values.columns()).and(&mut swings).and(&mut ways).for_each(
            |values, swing, way| {
                let [mut lowest, mut highest, mut latest] = [values[0]; 3];
                for &value in values {
                    *way += (value - latest).abs();
                    (lowest, highest, latest) = (lowest.min(value), highest.max(value), value);
                }
                *swing += highest - lowest - (latest - values[0]).abs();
            },
        );
    }
    let mut widest = BTreeMap::new();
    for (column, channel) in recording.channels.iter().enumerate() {
        let leader = widest.entry((&channel.sensor, &channel.unit)).or_insert(column);
        if swings[column] > swings[*leader] {
            *leader = column;
        }
    }
    let smoothness = |column: usize| swings[column] / ways[column].max(f64::MIN_POSITIVE);
    widest.into_values().max_by(|&a, &b| smoothness(a).total_cmp(&smoothness(b))).unwrap_or(0)
}
