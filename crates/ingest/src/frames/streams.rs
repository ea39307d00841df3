//! Joins the channels of a table that each run down their columns at a pace of their own.
//!
//! They are joined as sensors are: at the highest rate, through the time that all cover.

use std::ops::Range;

use ndarray::{Array2, s};
use nnksc_core::{Error, Recording, Result};
use nnksc_dialects::Stream;
use nnksc_segment::Preparation;
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Sheet;
use nnksc_tables::heading::Heading;

use super::entries;
use crate::entry::Entry;
use crate::truncation::cut_short;

/// Times within this share of a step are the same, as they are written with few digits.
const ROUNDING_IN_STEPS: f64 = 0.05;
/// A step of more than so many usual ones has skipped a sample.
const SKIP_IN_STEPS: f64 = 1.75;

/// What the channels that were sampled together have in common.
#[derive(PartialEq)]
struct Pace {
    rate: Option<f64>,
    samples: usize,
    first_time: Option<f64>,
    last_time: Option<f64>,
}

pub(super) fn join(
    sheet: &Sheet,
    heading: &Heading,
    streams: &[Stream],
    name: &str,
) -> Result<Entry> {
    let mut groups = Vec::<(Pace, Vec<usize>)>::new();
    for stream in streams {
        let Some(pace) = Pace::of(stream, sheet)? else { continue };
        match groups.iter_mut().find(|(known, _)| *known == pace) {
            Some((_, columns)) => columns.push(stream.column),
            None => groups.push((pace, stream.clock.into_iter().chain([stream.column]).collect())),
        }
    }
    groups.sort_by(|(a, _), (b, _)| b.density().total_cmp(&a.density()));
    // The fastest channels' rows are the frames, and so have the labels and notes.
    let is_spare = |column: &usize| groups.iter().all(|(_, columns)| !columns.contains(column));
    let spare: Vec<_> = (0..sheet.width()).filter(is_spare).collect();
    let mut parts = Vec::new();
    for (Pace { rate, samples, .. }, mut columns) in groups {
        let used = columns.len();
        columns.extend(spare.iter().filter(|_| parts.is_empty()));
        let mut heading = Heading { rate, ..heading.select(&columns) };
        for field in heading.fields[used..].iter_mut().flatten() {
            if matches!(field.role, Role::Clock(_)) {
                field.role = Role::Unread;
            }
        }
        parts.extend(entries(&sheet.select(&columns, 0..samples), heading, name, Some(&[]))?);
    }
    let mut parts = parts.into_iter();
    let mut joined = parts.next().ok_or_else(|| {
        Error::new(
            "the recording is empty: no channel has a value",
            "export it again, or remove it",
        )
    })?;
    let slower: Vec<_> = parts.map(|part| part.recording).collect();
    if !slower.is_empty() {
        add_slower(&mut joined, slower)?;
    }
    Ok(joined)
}

impl Pace {
    /// A channel with no values has none.
    fn of(stream: &Stream, sheet: &Sheet) -> Result<Option<Self>> {
        let held = sheet.filled_length(stream.column);
        let time = |sample: usize| sheet.number(stream.clock?, sample);
        let mut samples = match stream.samples {
            Some(declared) if declared > held => return Err(cut_short(declared, held)),
            declared => declared.unwrap_or(held),
        };
        // Some exports pad a short channel and its clock with zeros.
        while samples > 1 && time(samples - 1) == Some(0.0) {
            samples -= 1;
        }
        let rate = stream.rate;
        Ok((samples > 0).then(|| Self {
            rate,
            samples,
            first_time: time(0),
            last_time: time(samples - 1),
        }))
    }

    /// The samples in a second, or in the whole channel where nothing tells the time.
    fn density(&self) -> f64 {
        let span = self.last_time.zip(self.first_time).map_or(1.0, |(last, first)| last - first);
        self.rate.unwrap_or((self.samples - 1) as f64 / span)
    }
}

fn add_slower(joined: &mut Entry, slower: Vec<Recording>) -> Result<()> {
    let times_of = |recording: &Recording| -> Result<Vec<f64>> {
        let times = (0..recording.frames()).map(|frame| recording.timing.time_of(frame));
        times.collect::<Option<_>>().ok_or_else(|| {
            let problem = format!("the rate of \"{}\" cannot be told", recording.channels[0].name);
            Error::new(problem, "export it again with its columns of times")
        })
    };
    let times = times_of(&joined.recording)?;
    let slower_times = slower.iter().map(times_of).collect::<Result<Vec<_>>>()?;
    let start = slower_times.iter().map(|times| times[0]).fold(f64::MIN, f64::max);
    let end = slower_times.iter().map(|times| times[times.len() - 1]).fold(f64::MAX, f64::min);
    let slack = ROUNDING_IN_STEPS / joined.recording.timing.rate.unwrap_or(1.0);
    let kept = times.partition_point(|&time| time < start - slack)
        ..times.partition_point(|&time| time <= end + slack);
    if kept.is_empty() {
        let remedy = "export the channels of one recording, with their columns of times";
        return Err(Error::new("its channels do not overlap in time", remedy));
    }

    let mut first = joined.recording.channels.len();
    let width = first + slower.iter().map(|part| part.channels.len()).sum::<usize>();
    let mut values = Array2::zeros((kept.len(), width));
    values.slice_mut(s![.., ..first]).assign(&joined.recording.values.slice(s![kept.clone(), ..]));
    for (part, sampled) in slower.into_iter().zip(&slower_times) {
        let places = places(&times[kept.clone()], sampled);
        let mut columns = values.slice_mut(s![.., first..first + part.channels.len()]);
        Preparation::default().interpolate(&part, &places, columns.view_mut());
        let longest = SKIP_IN_STEPS / part.timing.rate.unwrap_or(1.0);
        for (mut frame, place) in columns.rows_mut().into_iter().zip(places) {
            if sampled[place.ceil() as usize] - sampled[place as usize] > longest {
                frame.fill(f64::NAN);
            }
        }
        first += part.channels.len();
        joined.recording.channels.extend(part.channels);
    }
    joined.recording.values = values;
    joined.recording.timing.start = times[kept.start];
    keep_frames(joined, kept);
    Ok(())
}

/// Where each of the `wanted` times lies among the `sampled` ones. Both rise.
fn places(wanted: &[f64], sampled: &[f64]) -> Vec<f64> {
    let mut before = 0;
    let place = |&time: &f64| {
        before += sampled[before + 1..].iter().take_while(|&&next| next <= time).count();
        let step = sampled.get(before + 1).map_or(f64::INFINITY, |next| next - sampled[before]);
        before as f64 + ((time - sampled[before]) / step).max(0.0)
    };
    wanted.iter().map(place).collect()
}

/// Cuts what an entry has for each frame, but for its values.
fn keep_frames(Entry { recording, origin }: &mut Entry, kept: Range<usize>) {
    fn keep<T>(items: &mut Vec<T>, kept: &Range<usize>) {
        items.truncate(kept.end);
        items.drain(..kept.start.min(items.len()));
    }
    keep(&mut recording.timing.times, &kept);
    keep(&mut origin.stamps, &kept);
    keep(&mut origin.frame_lines, &kept);
    let moved = |frame: usize| frame.clamp(kept.start, kept.end) - kept.start;
    origin.stretches.retain_mut(|(frames, _)| {
        *frames = moved(frames.start)..moved(frames.end);
        frames.start < frames.end
    });
}
