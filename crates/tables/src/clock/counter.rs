//! Reads a counter of frames, or a clock in no known unit, for the frames that it skips.

use super::order::{self, Restart};
use super::steps::{GRID_TOLERANCE, is_multiple, share, steps, usual_rise};
use super::timeline::{Fall, fall_at};
use super::wrapping;

/// A steady counter takes at least this share of its steps at one length.
const MIN_USUAL: f64 = 0.75;
/// At most this share of its steps are no multiple of that length, as when a packet comes twice.
const MAX_ODD: f64 = 0.01;
/// A counter that starts again more often than this share allows counts within packets.
const MIN_USUAL_IN_TAKES: f64 = 0.95;

/// What a steady counter says of the rows.
pub struct Count {
    /// The row of each frame, if some came late.
    pub rows: Option<Vec<usize>>,
    /// The number of steps from the first frame to each.
    pub places: Vec<f64>,
}

/// Gives `None` for ticks with no steady step, which say nothing of time.
pub fn count(written: &[f64], is_clock: bool) -> Result<Option<Count>, Fall> {
    let mut ticks = written.to_vec();
    wrapping::unwrap(&mut ticks, false);
    let Some(usual) = usual_rise(&ticks) else { return Ok(None) };
    let is_usual = |step: f64| (step / usual - 1.0).abs() < GRID_TOLERANCE;
    let rows = match order::sort(&mut ticks) {
        Ok(rows) => rows,
        Err(Restart(frame)) if is_clock => return Err(fall_at("time", written, frame)),
        Err(Restart(frame)) if share(&ticks, is_usual) >= MIN_USUAL_IN_TAKES => {
            return Err(fall_at("frame number", written, frame));
        }
        Err(_) => return Ok(None),
    };
    let (sum, usual_count) = steps(&ticks)
        .filter(|&step| is_usual(step))
        .fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0));
    // The ticks of a clock are rounded, so the mean measures a long skip better than the median.
    let unit = sum / usual_count;
    if share(&ticks, is_usual) < MIN_USUAL
        || share(&ticks, |step| !is_multiple(step, unit)) > MAX_ODD
    {
        return Ok(None);
    }
    let later = steps(&ticks).scan(0.0, |place, step| {
        *place += (step / unit).round().max(1.0);
        Some(*place)
    });
    Ok(Some(Count { rows, places: std::iter::once(0.0).chain(later).collect() }))
}
