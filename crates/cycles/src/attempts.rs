//! Looks at a recording as it is and, where that shows little, in other ways.

use std::collections::BTreeSet;

use ndarray::{Array2, ArrayView2, Axis, s};

use crate::bounds::{Cycle, Found};
use crate::frames::Frames;
use crate::pose::quantile;
use crate::rhythm::MIN_LAG;
use crate::ripple::{levelled, quick_part};
use crate::search::{Evidence, Search};

/// Cycles of this quality end the search.
const GOOD_QUALITY: f32 = 0.6;
/// Cycles of this quality under a drift need no further filter.
const HIGH_QUALITY: f32 = 0.8;
/// Strong noise shortens a signal's memory. It is then also tried at these, in frames.
const MEMORIES_UNDER_NOISE: [f64; 2] = [40.0, 320.0];
/// Quick movement is looked for under the signal's memory, divided by these.
const RIPPLE_DIVISORS: [usize; 3] = [1, 2, 4];
/// A ripple's cycle with this many times the usual spread is the change of posture itself.
const TOO_LARGE: f32 = 3.0;

/// The cycles of frames × channels, whose values must be finite.
///
/// `groups` has a number below the number of channels for each. Channels whose sizes can be
/// compared, such as those of one sensor in one unit, share theirs. `rough_period` is in frames.
pub fn find(values: ArrayView2<f64>, groups: &[usize], rough_period: Option<usize>) -> Found {
    assert_eq!(groups.len(), values.ncols(), "each channel has a group");
    if values.is_empty() {
        return Found::default();
    }
    let values = values.as_standard_layout();
    let frames = Frames::new(values.view());
    let Some(scales) = frames.scales(|channel| Some(groups[channel])) else {
        return Found::default();
    };
    let memory = frames.memory(&scales);
    let mut found = Search::cycles(&frames, &scales, memory, rough_period, Evidence::Any);
    if found.quality < GOOD_QUALITY {
        let length = rough_period.unwrap_or(memory as usize);
        found = better(found, under_slow_movement(&frames, &scales, length, rough_period));
    }
    if found.cycles.is_empty() && rough_period.is_none() {
        let longer = MEMORIES_UNDER_NOISE.into_iter().filter(|&longer| longer > 4.0 * memory);
        let smoothed =
            longer.map(|memory| Search::cycles(&frames, &scales, memory, None, Evidence::Rhythm));
        found = smoothed.fold(found, better);
    }
    if found.cycles.is_empty() {
        found = among_some_channels(&frames, groups, rough_period);
    }
    found
}

fn better(first: Found, second: Found) -> Found {
    if second.explained() > first.explained() { second } else { first }
}

fn by_rhythm(
    frames: &Frames,
    group_of: impl Fn(usize) -> Option<usize>,
    rough_period: Option<usize>,
) -> Found {
    frames.scales(group_of).map_or_default(|scales| {
        Search::cycles(frames, &scales, frames.memory(&scales), rough_period, Evidence::Rhythm)
    })
}

/// A small, quick repetition such as clapping can hide under a drift, or under one large change of
/// posture that takes about `slow` frames.
fn under_slow_movement(
    frames: &Frames,
    scales: &[f64],
    slow: usize,
    rough_period: Option<usize>,
) -> Found {
    let mut found = Found::default();
    if slow < 2 * MIN_LAG {
        return found;
    }
    let values = frames.scaled(scales);
    let in_filtered =
        |values: &Array2<f64>| by_rhythm(&Frames::new(values.view()), |_| Some(0), rough_period);
    let spread = |cycle: &Cycle| {
        values.slice(s![cycle.frames.clone(), ..]).var_axis(Axis(0), 0.0).sum().sqrt() as f32
    };
    for length in RIPPLE_DIVISORS
        .map(|divisor| slow / divisor)
        .into_iter()
        .filter(|&length| length >= 2 * MIN_LAG)
    {
        let quick = quick_part(&values, length);
        if length == slow {
            found = in_filtered(&quick);
            if found.quality >= HIGH_QUALITY {
                break;
            }
        }
        let mut ripples = in_filtered(&levelled(quick, length));
        if !ripples.cycles.is_empty() {
            let usual = quantile(ripples.cycles.iter().map(spread), 0.5);
            ripples.cycles.retain(|cycle| spread(cycle) < TOO_LARGE * usual);
        }
        found = better(found, ripples);
    }
    found
}

/// A sensor that takes no part in the movement can drown one that does. So can a channel with
/// large numbers, where nothing tells the channels apart.
fn among_some_channels(frames: &Frames, groups: &[usize], rough_period: Option<usize>) -> Found {
    let distinct = BTreeSet::from_iter(groups);
    let alone = |&group: &usize| {
        by_rhythm(frames, |channel| (groups[channel] == group).then_some(0), rough_period)
    };
    match distinct.len() {
        1 if groups.len() > 1 => by_rhythm(frames, Some, rough_period),
        1 => Found::default(),
        _ => distinct.into_iter().map(alone).fold(Found::default(), better),
    }
}
