//! Finds the channels that only count up, which are likely to be frame numbers or times.

use std::collections::HashSet;

use ndarray::ArrayView1;
use nnksc_core::{Recording, vectors};
use nnksc_tables::names::numbered_channel_name;

use crate::entry::Entry;

/// A shorter rise may well be a movement.
const MIN_FRAMES: usize = 12;
/// The steps of a clock are within this share of their mean.
const STEP_TOLERANCE: f64 = 0.25;
/// A warning has the channel's name between these two.
const BEFORE_NAME: &str = "the channel \"";
const AFTER_NAME: &str = "\" only counts up; if it is a frame number or a time, call it \"frame\" \
                          or \"time\" in data.columns, or leave it out with prepare.exclude";

/// The channels of whole numbers that never fall and mostly rise, as frame numbers do even where
/// they skip and repeat. A first channel with no name also counts if it rises evenly, as times do.
pub fn counting_channels(recording: &Recording) -> Vec<usize> {
    if recording.frames() < MIN_FRAMES || recording.channels.len() < 2 {
        return Vec::new();
    }
    let is_unnamed = recording.channels[0].name == numbered_channel_name(0);
    let counts = |&channel: &usize| {
        let values = recording.values.column(channel);
        counts_up(values) || (channel == 0 && is_unnamed && rises_evenly(values))
    };
    let mut counting: Vec<_> = (0..recording.channels.len()).filter(counts).collect();
    if !counting.is_empty() {
        // A point may well move one way, in whole pixels or millimetres.
        let points = vectors::<2>(&recording.channels, |_| true);
        let point_of = |channel: usize| recording.channels[channel].component();
        counting.retain(|&channel| {
            point_of(channel).is_none_or(|(point, _)| points.iter().all(|&(name, _)| name != point))
        });
    }
    counting
}

fn steps(values: ArrayView1<'_, f64>) -> impl Iterator<Item = f64> {
    (1..values.len()).map(move |frame| values[frame] - values[frame - 1])
}

fn counts_up(values: ArrayView1<f64>) -> bool {
    values[0].fract() == 0.0
        && steps(values).all(|step| step >= 0.0 && step.fract() == 0.0)
        && 2 * steps(values).filter(|&step| step > 0.0).count() > values.len()
}

fn rises_evenly(values: ArrayView1<f64>) -> bool {
    let last = values.len() - 1;
    let mean = (values[last] - values[0]) / last as f64;
    steps(values).all(|step| (step - mean).abs() < STEP_TOLERANCE * mean)
}

/// Warns of each channel that counts up in all the recordings of one table.
pub(crate) fn warn(entries: &mut [Entry]) {
    let Some((first, others)) = entries.split_first_mut() else { return };
    let mut channels = counting_channels(&first.recording);
    for other in others {
        if !channels.is_empty() && other.recording.frames() >= MIN_FRAMES {
            let counting = counting_channels(&other.recording);
            channels.retain(|channel| counting.contains(channel));
        }
    }
    let names = channels.into_iter().map(|channel| &first.recording.channels[channel].name);
    first.origin.warnings.extend(names.map(|name| format!("{BEFORE_NAME}{name}{AFTER_NAME}")));
}

/// Keeps only the first warning about each channel, as a study's files are alike.
pub(crate) fn warn_once(entries: &mut [Entry]) {
    let mut seen = HashSet::new();
    for Entry { origin, .. } in entries {
        origin.warnings.retain(|text| channel_in(text).is_none() || seen.insert(text.clone()));
    }
}

fn channel_in(warning: &str) -> Option<&str> {
    // The warning of a joined recording first names the sensor.
    let (_, rest) = warning.split_once(BEFORE_NAME)?;
    rest.strip_suffix(AFTER_NAME)
}

impl Entry {
    /// What its reader warned of, but for counting channels that have since been left out.
    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        // A sensor's name may have been put before the channel's.
        let is_kept = |name: &str| self.recording.names().any(|kept| kept.ends_with(name));
        self.origin.warnings.iter().filter(move |text| channel_in(text).is_none_or(is_kept))
    }
}
