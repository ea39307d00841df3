//! Smoothing and differentiating.

use std::f64::consts::{PI, SQRT_2};

use ndarray::Array2;
use nnksc_core::{Error, Kind, Recording, Result};

pub(super) fn smooth(one: &mut Recording, cutoff: f64) -> Result<()> {
    let Some(rate) = one.timing.rate else {
        return Err(Error::new(
            "prepare.smooth is in Hz, but the recording has no rate",
            "set data.rate",
        ));
    };
    if cutoff >= rate / 2.0 {
        let problem = format!("a recording at {rate} Hz cannot be smoothed at {cutoff} Hz");
        return Err(Error::new(problem, "set prepare.smooth below half the rate"));
    }
    low_pass(&mut one.values, cutoff / rate);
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
    let (last, width) = (values.nrows() - 1, values.ncols());
    let padding = ((3.0 / cutoff) as usize).min(last);
    let mut padded = Vec::with_capacity((last + 1 + 2 * padding) * width);
    let mirrored = |end: usize, frame: usize| {
        values.row(end).into_iter().zip(values.row(frame)).map(|(end, own)| end + (end - own))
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

/// Central differences, one-sided at the ends, per second or else per frame.
pub(super) fn differentiate(one: &mut Recording) -> Result<()> {
    let last = one.frames() - 1;
    if last == 0 {
        return Err(Error::new("a single frame cannot be differentiated", "remove this recording"));
    }
    let mut slopes = Array2::zeros(one.values.dim());
    for (frame, mut slope) in slopes.rows_mut().into_iter().enumerate() {
        let (before, after) = (frame.saturating_sub(1), (frame + 1).min(last));
        let times = one
            .timing
            .time_of(after)
            .zip(one.timing.time_of(before))
            .filter(|_| !one.timing.times.is_empty());
        let step = times
            .map_or((after - before) as f64 / one.timing.rate.unwrap_or(1.0), |own| own.0 - own.1);
        ndarray::azip!((slope in &mut slope, a in one.values.row(after), b in one.values.row(before)) *slope = (a - b) / step);
    }
    one.values = slopes;
    for channel in &mut one.channels {
        channel.kind = Kind::Plain;
        if !channel.unit.is_empty() {
            channel.unit += if one.timing.rate.is_some() { "/s" } else { "/frame" };
        }
    }
    Ok(())
}
