//! Tells rows that arrived late from a time that starts again.
//!
//! Late rows fill a hole among the others. The rows of another take fall among rows that are
//! there already, or before them all.

use std::ops::Range;

use super::steps::{pace, usual_rise};

/// A clock may be set back by so many steps, and so many of the first rows may come late.
const FEW_STEPS: usize = 10;

/// The frame at which a time falls, never to fit in with the earlier ones.
pub(super) struct Restart(pub usize);

/// Puts the times in order, and gives the row that each came from if any has moved. Where a clock
/// was only set back a little, the rows stay, and their time stands still.
pub(super) fn sort(times: &mut [f64]) -> Result<Option<Vec<usize>>, Restart> {
    if times.is_sorted() {
        return Ok(None);
    }
    let runs = late_runs(times);
    let start = times[0];
    if times[times.len() - 1] <= start {
        return Err(Restart(runs[0].start));
    }
    let pace = pace(times);
    let rise = usual_rise(times).unwrap_or(pace);
    // Lost frames slow the pace, while bursts and coarse stamps make the usual rise no frame's.
    let step = if (pace / 2.0..pace).contains(&rise) { rise } else { pace };
    let small_fall = FEW_STEPS as f64 * rise.max(pace);
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    for run in runs {
        let latest = times[run.start - 1];
        let late = &mut times[run.clone()];
        let first = late.iter().copied().fold(f64::INFINITY, f64::min);
        let last = late.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let is_slight = late.len() <= FEW_STEPS && latest - first <= small_fall;
        // The late rows among the others, from the neighbour before them to the one after.
        let from = sorted.partition_point(|&time| time < first).saturating_sub(1);
        let to = sorted.partition_point(|&time| time <= last);
        let (room, taken) = ((sorted[to] - sorted[from]) / step, (to - from) as f64);
        let has_room = room > taken - late.len() as f64 / 2.0;
        let fills_a_hole = first > start && room < 2.0 * taken + FEW_STEPS as f64;
        match has_room {
            true if is_slight || fills_a_hole => {}
            false if is_slight && first > start => late.fill(latest),
            _ => return Err(Restart(run.start)),
        }
    }
    if times.is_sorted() {
        return Ok(None);
    }
    let mut rows = Vec::from_iter(0..times.len());
    rows.sort_by(|&row, &other| times[row].total_cmp(&times[other]));
    times.sort_by(f64::total_cmp);
    Ok(Some(rows))
}

/// The runs of rows whose times lie before that of an earlier row.
fn late_runs(times: &[f64]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    let mut latest = f64::NEG_INFINITY;
    for (row, &time) in times.iter().enumerate() {
        match runs.last_mut() {
            _ if time >= latest => latest = time,
            Some(run) if run.end == row => run.end += 1,
            _ => runs.push(row..row + 1),
        }
    }
    runs
}
