//! Smoothing and differentiating.

use std::f64::consts::{PI, SQRT_2};

use ndarray::{Array2, azip};
use nnksc_core::{Error, Kind, Recording, Result};

use super::Preparation;

/// The filter settles within this many periods of its cutoff.
const SETTLING_PERIODS: f64 = 3.0;

/// Smooths the recording, if the settings name a cutoff.
pub(super) fn smooth(settings: &Preparation, recording: &mut Recording) -> Result<()> {
    let Some(cutoff) = settings.smooth else { return Ok(()) };
    let Some(rate) = recording.timing.rate else {
        let problem = "prepare.smooth is in Hz, but the recording has no rate";
        return Err(Error::new(problem, "set data.rate"));
    };
    if cutoff >= rate / 2.0 {
        let problem = format!("a recording at {rate} Hz cannot be smoothed at {cutoff} Hz");
        return Err(Error::new(problem, "set prepare.smooth below half the rate"));
    }
    low_pass(&mut recording.values, cutoff / rate);
    Ok(())
}

/// A Butterworth filter of second order, run forwards and backwards so that nothing is delayed.
/// `cutoff` is in cycles per frame, below a half.
pub(super) fn low_pass(values: &mut Array2<f64>, cutoff: f64) {
    let warped = libm::tan(PI * cutoff);
    let scale = 1.0 / (1.0 + SQRT_2 * warped + warped * warped);
    let gain = warped * warped * scale;
    let feedback =
        [2.0 * (warped * warped - 1.0) * scale, (1.0 - SQRT_2 * warped + warped * warped) * scale];

    // Each end is mirrored through its last point, for as long as the filter takes to settle.
    let last = values.nrows() - 1;
    let width = values.ncols();
    let padding = ((SETTLING_PERIODS / cutoff) as usize).min(last);
    let mut padded = Vec::with_capacity((last + 1 + 2 * padding) * width);
    let mirrored = |end: usize, frame: usize| {
        values.row(end).into_iter().zip(values.row(frame)).map(|(end, value)| end + (end - value))
    };
    padded.extend((1..=padding).rev().flat_map(|frame| mirrored(0, frame)));
    padded.extend(values.iter());
    padded.extend((1..=padding).flat_map(|frame| mirrored(last, last - frame)));

    let pass = |frames: &mut dyn Iterator<Item = &mut [f64]>| {
        // Measured from the first frame, a constant channel stays exactly constant.
        let origin = frames.next().map_or(Vec::new(), |first| first.to_vec());
        let mut states = vec![[0.0; 2]; width];
        for frame in frames {
            for ((value, state), origin) in frame.iter_mut().zip(&mut states).zip(&origin) {
                let input = gain * (*value - origin);
                let output = input + state[0];
                *state =
                    [2.0 * input - feedback[0] * output + state[1], input - feedback[1] * output];
                *value = origin + output;
            }
        }
    };
    pass(&mut padded.chunks_exact_mut(width));
    pass(&mut padded.chunks_exact_mut(width).rev());
    values.iter_mut().zip(&padded[padding * width..]).for_each(|(value, smooth)| *value = *smooth);
}

/// Differentiates the recording as many times as the settings say.
pub(super) fn differentiate(settings: &Preparation, recording: &mut Recording) -> Result<()> {
    (0..settings.differentiate).try_for_each(|_| differentiate_once(recording))
}

/// Takes central differences, one-sided at the ends, per second or else per frame.
fn differentiate_once(recording: &mut Recording) -> Result<()> {
    let Recording { channels, values, timing, .. } = recording;
    let last = values.nrows() - 1;
    if last == 0 {
        return Err(Error::new("a single frame cannot be differentiated", "remove this recording"));
    }
    let mut slopes = Array2::zeros(values.dim());
    for (frame, mut slope) in slopes.rows_mut().into_iter().enumerate() {
        let before = frame.saturating_sub(1);
        let after = (frame + 1).min(last);
        let step = match (timing.time_of(before), timing.time_of(after)) {
            (Some(start), Some(end)) if !timing.times.is_empty() => end - start,
            _ => (after - before) as f64 / timing.rate.unwrap_or(1.0),
        };
        azip!((slope in &mut slope, a in values.row(after), b in values.row(before)) *slope = (a - b) / step);
    }
    *values = slopes;
    for channel in channels {
        channel.kind = Kind::Plain;
        if !channel.unit.is_empty() {
            channel.unit += if timing.rate.is_some() { "/s" } else { "/frame" };
        }
    }
    Ok(())
}
