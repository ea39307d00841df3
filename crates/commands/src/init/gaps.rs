//! Proposes what to do about gaps in the recordings.

use std::collections::BTreeMap;

use ndarray::ArrayView1;
use nnksc_config::{Draft, Key};
use nnksc_core::Duration;
use nnksc_ingest::Entry;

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
pub(super) fn with_gaps_repaired(mut draft: Draft, entries: &[Entry]) -> Draft {
    let (lost, kept): (Vec<_>, Vec<_>) = gaps_by_channel(entries)
        .into_iter()
        .partition(|(_, gaps)| gaps.has_long_gap || gaps.recordings < entries.len());
    let longest = kept.iter().map(|(_, gaps)| gaps.longest).max().unwrap_or(0);
    if longest > 0 {
        let max_gap = Duration::Frames(longest as f64).to_string();
        let comment = "Gaps up to this long are bridged by a straight line.";
        draft = draft.set(Key::PREPARE_MAX_GAP, max_gap, comment);
    }
    if !lost.is_empty() {
        let names: Vec<_> = lost.iter().map(|(name, _)| glob::Pattern::escape(name)).collect();
        let comment = "Some recording lacks these, or has a long gap in them.";
        draft = draft.set(Key::PREPARE_EXCLUDE, names, comment);
    }
    draft
}

fn gaps_by_channel(entries: &[Entry]) -> BTreeMap<&str, ChannelGaps> {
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
