//! Lets a clock or a counter go on where it runs out of digits.

use super::steps::{steps, usual_rise};

/// Devices count in 16, 24, 31 or 32 bits.
const BINARY: [f64; 4] = [65_536.0, 16_777_216.0, 2_147_483_648.0, 4_294_967_296.0];
/// A counter of packets may have a single byte.
const BYTE: [f64; 1] = [256.0];
/// Counts of 16 or 32 bits, after a program has divided them by a thousand or a million.
const DIVIDED: [f64; 3] = [65.536, 4_294.967_296, 4_294_967.296];
/// A written time may lack its hours, or show only twelve of them.
const WRITTEN: [f64; 2] = [3_600.0, 43_200.0];
/// So many usual steps may be lost just where a clock wraps. Beyond that it has started again.
const MAX_STEPS_LOST: f64 = 10.0;
/// No take ends by chance within this share of a period from its end.
const NEVER_BY_CHANCE: f64 = 1e-3;
/// However long the steps, a clock wraps within this share of a period from its end.
const MAX_SHARE_LOST: f64 = 0.125;

/// Adds a period to the ticks after each wrap. `is_written` says that they were times of day.
pub(crate) fn unwrap(ticks: &mut [f64], is_written: bool) {
    let fall = -steps(ticks).fold(0.0, f64::min);
    if fall == 0.0 {
        return;
    }
    let Some(usual) = usual_rise(ticks) else { return };
    let further_periods: &[f64] = if is_written {
        &WRITTEN
    } else if ticks.iter().any(|tick| tick.fract() != 0.0) {
        &DIVIDED
    } else if usual == 1.0 {
        &BYTE
    } else {
        &[]
    };
    let is_near = |length: f64, period: f64| {
        let slack = (MAX_STEPS_LOST * usual).max(NEVER_BY_CHANCE * period);
        (length - period).abs() <= slack.min(MAX_SHARE_LOST * period)
    };
    // Ticks that wrap all lie within one period, which tells a wrap from a late row's fall.
    let highest = ticks.iter().copied().fold(f64::MIN, f64::max);
    let extent = highest - ticks.iter().copied().fold(f64::MAX, f64::min);
    let mut periods = BINARY.iter().chain(further_periods);
    let Some(&period) = periods.find(|&&period| extent <= period && is_near(fall, period)) else {
        return;
    };
    let mut before = ticks[0];
    let mut offset = 0.0;
    for tick in ticks {
        // A late row from before the wrap leaps up by a period.
        if is_near((*tick - before).abs(), period) {
            offset += period.copysign(before - *tick);
        }
        before = *tick;
        *tick += offset;
    }
}
