//! Finds the cycles of a recording's channels, which may hold several movements.

use std::collections::HashMap;
use std::ops::Range;
use std::slice;

use ndarray::{ArrayView2, s};
use nnksc_core::Channel;
use nnksc_cycles::{Cycle, Found};

use super::signal::{self, Signal};
use super::{changes, shifted};
use crate::Treatment;

/// With cycles of this quality, one movement fills the whole span.
const CLEAR_QUALITY: f32 = 0.7;
/// Parts fit better by chance, so they must explain this many times as much.
const GAIN_OF_PARTS: f32 = 1.3;
/// A part with fewer cycles may be only a phase of a slow movement.
const LEAST_IN_A_PART: usize = 3;

/// Each repetition in frames × channels, which must have no gaps. `rough_period` is in frames.
pub fn cycles(
    values: ArrayView2<f64>,
    channels: &[Channel],
    rough_period: Option<usize>,
    rate: Option<f64>,
) -> Vec<Cycle> {
    let signal = signal::pose(values, channels);
    let groups = groups_of(&signal);
    let find = |frames: Range<usize>| {
        let mut found =
            nnksc_cycles::find(signal.values.slice(s![frames.clone(), ..]), &groups, rough_period);
        for cycle in &mut found.cycles {
            cycle.frames = shifted(cycle.frames.clone(), frames.start);
        }
        found
    };
    let whole = find(0..values.nrows());
    if whole.quality >= CLEAR_QUALITY || values.is_empty() {
        return whole.cycles;
    }
    let parts = changes::find(&signal, None, rate);
    if parts.len() == 1 {
        return whole.cycles;
    }
    let in_parts =
        parts.into_iter().map(find).filter(|found| found.cycles.len() >= LEAST_IN_A_PART);
    let in_parts = Vec::from_iter(in_parts);
    if in_parts.iter().map(Found::explained).sum::<f32>() > GAIN_OF_PARTS * whole.explained() {
        in_parts.into_iter().flat_map(|found| found.cycles).collect()
    } else {
        whole.cycles
    }
}

/// For each column, the first that is of the same sensor and in the same unit.
fn groups_of(signal: &Signal) -> Vec<usize> {
    let mut firsts = HashMap::new();
    let mut groups = Vec::new();
    for channel in &signal.channels {
        let group = *firsts.entry((&channel.sensor, &channel.unit)).or_insert(groups.len());
        let columns = Treatment::default().width(slice::from_ref(channel));
        groups.resize(groups.len() + columns, group);
    }
    groups
}
