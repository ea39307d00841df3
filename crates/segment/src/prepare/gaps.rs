//! Short gaps are bridged. A long one that cannot be recalled costs the study its marker, or else
//! is refused.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use ndarray::{ArrayView1, ArrayViewMut1, s};
use nnksc_core::{Channel, Duration, Error, Recording, Timing, count_of, some_of};

use super::channels::{marker_sensors, owner, selected};
use super::report::Warnings;
use super::{Fault, Preparation, markers};

/// The longest gap in a marker that is bridged unasked. A straight line over this long stays within
/// a few centimetres of a walking foot.
const USUAL_GAP: Duration = Duration::Seconds(0.2);
/// Stands in for [`USUAL_GAP`] where there is no rate.
const USUAL_GAP_FRAMES: usize = 10;

/// A sensor has no other markers to go by. Its gap may be this many times the usual one, while that
/// is a small share of the recording.
const DROPOUT_FACTOR: usize = 5;
const SMALL_SHARE: f64 = 0.1;
/// However low a sensor's rate, it may lose so many frames.
pub(super) const HARMLESS_FRAMES: usize = 2;
/// However short it is in seconds, a gap of more than this share leaves too little of a recording.
const LARGEST_SHARE: f64 = 0.25;

/// The longest gap that may be bridged.
pub(super) fn longest(settings: &Preparation) -> Duration {
    settings.max_gap.unwrap_or(USUAL_GAP)
}

/// The frames of the longest gap that is bridged unasked.
pub(super) fn usual_frames(rate: Option<f64>) -> usize {
    USUAL_GAP.frames(rate).unwrap_or(USUAL_GAP_FRAMES)
}

pub(super) fn has_gaps(recording: &Recording) -> bool {
    recording.values.fold(false, |any, value| any | value.is_nan())
}

/// Cuts off the ends at which a person is outside the cameras' view. Gives the number of frames lost.
pub(super) fn trim(recording: &mut Recording) -> usize {
    let Some(frames) = in_view(recording) else { return 0 };
    let times = recording.timing.times.get(frames.clone()).unwrap_or_default().to_vec();
    // With no rate, time counts in frames.
    let in_frames = times.first().copied().unwrap_or(recording.timing.start + frames.start as f64);
    let start = recording.timing.time_of(frames.start).unwrap_or(in_frames);
    let lost = recording.frames() - frames.len();
    let values = recording.values.slice(s![frames, ..]).to_owned();
    recording.replace_frames(values, Timing { start, times, ..recording.timing });
    lost
}

/// An end at which most markers are hidden for long moves in to where nearly all are seen.
fn in_view(recording: &Recording) -> Option<Range<usize>> {
    let longest = usual_frames(recording.timing.rate);
    if !recording.has_markers() || !has_gaps(recording) {
        return None;
    }
    let sensors = marker_sensors(recording);
    let counts = |channel: &Channel| !channel.is_aside && sensors.contains(&channel.sensor);
    let count_seen = |frame: ArrayView1<f64>| {
        let values = frame.iter().zip(&recording.channels);
        values.filter(|(value, channel)| !value.is_nan() && counts(channel)).count()
    };
    let seen: Vec<_> = recording.values.rows().into_iter().map(count_seen).collect();
    let most = *seen.iter().max()?;
    let are_nearly_all = |count: usize| 10 * count >= 9 * most;
    let are_under_half = |count: usize| 2 * count < most;
    let lost = |from_end: &mut dyn Iterator<Item = &usize>| {
        let edge: Vec<_> = from_end.copied().take_while(|&count| !are_nearly_all(count)).collect();
        let mostly_hidden = edge.iter().filter(|&&count| are_under_half(count)).count();
        if mostly_hidden > longest { edge.len() } else { 0 }
    };
    let frames = lost(&mut seen.iter())..seen.len() - lost(&mut seen.iter().rev());
    (frames.len() < seen.len()).then_some(frames)
}

/// Bridges short gaps: unasked, only in sensors that have markers. Gives the number of values filled.
pub(super) fn bridge(settings: &Preparation, recording: &mut Recording) -> Result<usize, Error> {
    if !has_gaps(recording) {
        return Ok(0);
    }
    let rate = recording.timing.rate;
    let longest = match settings.max_gap {
        Some(max_gap) => max_gap.frames(rate).ok_or_else(|| {
            Error::new(
                "prepare.max_gap is in seconds, but the recording has no rate",
                "set data.rate",
            )
        })?,
        None if recording.has_markers() => usual_frames(rate),
        None => return Ok(0),
    };
    let sensors = marker_sensors(recording);
    let channels = recording.channels.iter().zip(recording.values.columns_mut());
    let bridged = channels
        .filter(|(channel, _)| settings.max_gap.is_some() || sensors.contains(&channel.sensor));
    Ok(bridged.map(|(_, values)| bridge_channel(values, longest)).sum())
}

/// Bridges the short dropouts of sensors without markers, unless the settings name a longest gap.
/// Gives the number of values filled.
pub(super) fn bridge_dropouts(
    settings: &Preparation,
    recording: &mut Recording,
    warnings: &mut Warnings,
) -> usize {
    if settings.max_gap.is_some() || !has_gaps(recording) {
        return 0;
    }
    let usual = usual_frames(recording.timing.rate);
    let share = |share: f64| (share * recording.frames() as f64) as usize;
    let longest = share(SMALL_SHARE).clamp(usual, DROPOUT_FACTOR * usual);
    let longest = longest.max(HARMLESS_FRAMES).min(share(LARGEST_SHARE));
    let sensors = marker_sensors(recording);
    let selected = selected(settings, &recording.channels);
    let mut filled = 0;
    for column in 0..recording.channels.len() {
        let is_of_skeleton = column < recording.skeleton_width();
        let is_in_use = is_of_skeleton || selected.contains(&column);
        if is_in_use && !sensors.contains(&recording.channels[column].sensor) {
            filled += bridge_channel(recording.values.column_mut(column), longest);
        }
    }
    if filled > 0 {
        warnings.push(|| {
            let values = count_of(filled, "missing value");
            format!("in \"{}\", short gaps are bridged by a straight line ({values})", recording.id)
        });
    }
    filled
}

/// Fills by a straight line or, at either end, by the nearest value. Gives the number of values filled.
fn bridge_channel(mut values: ArrayViewMut1<f64>, longest: usize) -> usize {
    let mut start = 0;
    let mut filled = 0;
    while start < values.len() {
        let length = gap_length(values.view(), start);
        if (1..=longest.min(values.len() - 1)).contains(&length) {
            let before = values.get(start.wrapping_sub(1)).copied();
            let after = values.get(start + length).copied();
            let from = before.or(after).unwrap_or(f64::NAN);
            let to = after.or(before).unwrap_or(f64::NAN);
            for step in 0..length {
                values[start + step] = from + (to - from) * (step + 1) as f64 / (length + 1) as f64;
            }
            filled += length;
        }
        let rest = values.slice(s![start + length..]);
        start += length + rest.iter().take_while(|value| !value.is_nan()).count();
    }
    filled
}

fn gap_length(values: ArrayView1<f64>, start: usize) -> usize {
    values.slice(s![start..]).iter().take_while(|value| value.is_nan()).count()
}

/// Leaves out the markers that some recording lacks or loses for long, unless most are such. The
/// channels of other `sensors` than those with markers stay.
pub(super) fn leave_out_hidden(
    settings: &Preparation,
    recordings: &mut [Recording],
    sensors: &[Option<Arc<str>>],
    warnings: &mut Vec<String>,
) {
    let is_marker = |channel: &Channel| sensors.contains(&channel.sensor);
    // For each marker, the number of recordings that have it throughout.
    let mut whole_in = BTreeMap::<String, usize>::new();
    let mut ever_seen = BTreeSet::new();
    for recording in recordings.iter() {
        let mut broken = HashSet::new();
        let channels = recording.channels.iter().zip(recording.values.columns());
        for (channel, values) in channels.filter(|(channel, _)| is_marker(channel)) {
            if values.iter().any(|value| value.is_nan()) {
                broken.insert(owner(channel));
            }
            if values.iter().any(|value| !value.is_nan()) {
                ever_seen.insert(owner(channel).to_owned());
            }
        }
        let of_markers = recording.channels.iter().filter(|channel| is_marker(channel));
        for marker in of_markers.map(owner).collect::<HashSet<_>>() {
            *whole_in.entry(marker.to_owned()).or_default() +=
                usize::from(!broken.contains(marker));
        }
    }
    let (kept, lost): (BTreeMap<_, _>, BTreeMap<_, _>) =
        whole_in.into_iter().partition(|&(_, count)| count == recordings.len());
    if lost.is_empty() || kept.is_empty() || 2 * kept.len() < ever_seen.len() {
        return;
    }
    for recording in recordings {
        let is_kept = |&column: &usize| {
            let channel = &recording.channels[column];
            !is_marker(channel) || kept.contains_key(owner(channel))
        };
        let columns: Vec<_> = (0..recording.channels.len()).filter(is_kept).collect();
        recording.select(&columns);
    }
    let cause = match settings.drops_hidden {
        true => "for longer than prepare.max_gap (prepare.long_gaps = \"recall\" fills such gaps)",
        false => "for too long to be recalled from the others",
    };
    warnings.push(format!(
        "{} left out, being absent from some recording or hidden {cause}: {}",
        markers::count_with_verb(lost.len()),
        some_of(lost.keys()),
    ));
}

/// A run of missing values that nothing has filled.
pub(super) struct Gap<'a> {
    channel: &'a str,
    /// The frame of the file at which it starts.
    file_frame: usize,
    pub length: usize,
    is_whole_channel: bool,
}

impl<'a> Gap<'a> {
    /// The earliest gap in any channel.
    pub fn first(recording: &'a Recording) -> Option<Self> {
        if !has_gaps(recording) {
            return None;
        }
        let ((_, column), _) = recording.values.indexed_iter().find(|(_, value)| value.is_nan())?;
        Self::in_column(recording, column)
    }

    /// The earliest gap in one channel.
    pub fn in_column(recording: &'a Recording, column: usize) -> Option<Self> {
        let values = recording.values.column(column);
        let start = values.iter().position(|value| value.is_nan())?;
        let length = gap_length(values, start);
        Some(Self {
            channel: &recording.channels[column].name,
            file_frame: recording.file_frame(start),
            length,
            is_whole_channel: length == recording.frames(),
        })
    }

    pub fn problem(&self) -> String {
        format!("the value is missing, NaN or infinite for {}", count_of(self.length, "frame"))
    }

    pub fn remedy(&self) -> String {
        if self.is_whole_channel {
            return format!("leave the channel out with prepare.exclude = [\"{}\"]", self.channel);
        }
        format!(
            "fill in the value, bridge such gaps with prepare.max_gap = \"{}\", or leave the \
             channel out with prepare.exclude",
            count_of(self.length, "frame")
        )
    }

    /// A saved model keeps the settings that it was trained with.
    pub fn remedy_after_training(&self) -> String {
        format!("{}; after changing a setting, train again", self.remedy())
    }

    /// A fault at the start of the gap, in the recording of this index.
    pub fn refusal(&self, index: usize, problem: String, remedy: String) -> Fault {
        let error = Error::new(problem, remedy).at_value(self.file_frame, self.channel);
        Fault::Recording(index, Some(self.file_frame), error)
    }
}
