//! Proposes what to do about gaps in the recordings.

use std::collections::BTreeMap;

use ndarray::ArrayView1;
use nnksc_config::{Draft, Key};
use nnksc_core::Duration;
use nnksc_ingest::Entry;

use crate::survey::Survey;

/// A channel with a gap of more than this share of its recording is left out, not filled.
const MAX_GAP_SHARE: f64 = 0.1;

/// What all the recordings show of one channel.
#[derive(Default)]
struct ChannelGaps {
    /// The length of its longest gap, in frames.
    longest: usize,
    has_long_gap: bool,
    /// How many recordings have the channel.
    recordings: usize,
}

/// Bridges the gaps that are short, and leaves out the channels that have others.
pub(crate) fn with_gaps_repaired(mut draft: Draft, survey: &Survey) -> Draft {
    let mut lost = Vec::new();
    let mut longest = 0;
    for (sensor, entries) in survey.entries_by_sensor() {
        let prefix = sensor.map(|sensor| format!("{sensor}.")).unwrap_or_default();
        for (name, gaps) in gaps_by_channel(&entries) {
            if gaps.has_long_gap || gaps.recordings < entries.len() {
                lost.push(glob::Pattern::escape(&format!("{prefix}{name}")));
            } else {
                longest = longest.max(gaps.longest);
            }
        }
    }
    if longest > 0 {
        let max_gap = Duration::Frames(longest as f64).to_string();
        let comment = "Gaps up to this long are bridged by a straight line.";
        draft = draft.set(Key::PREPARE_MAX_GAP, max_gap, comment);
    }
    if !lost.is_empty() {
        let comment = "Some recording lacks these, or has a long gap in them.";
        draft = draft.set(Key::PREPARE_EXCLUDE, lost, comment);
    }
    draft
}

fn gaps_by_channel<'e>(entries: &[&'e Entry]) -> BTreeMap<&'e str, ChannelGaps> {
    let mut channels = BTreeMap::<_, ChannelGaps>::new();
    for Entry { recording, .. } in entries {
        let max_bridged = (MAX_GAP_SHARE * recording.frames() as f64).max(1.0);
        for (name, values) in recording.names().zip(recording.values.columns()) {
            let longest = longest_gap(values);
            let gaps = channels.entry(name).or_default();
            gaps.longest = gaps.longest.max(longest);
            gaps.has_long_gap |= longest as f64 > max_bridged;
            gaps.recordings += 1;
        }
    }
    channels
}

fn longest_gap(values: ArrayView1<f64>) -> usize {
    let runs = values.iter().scan(0, |run, value| {
        *run = if value.is_nan() { *run + 1 } else { 0 };
        Some(*run)
    });
    runs.max().unwrap_or(0)
}
