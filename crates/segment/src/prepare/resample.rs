//! Brings recordings to one rate.

use ndarray::{Array2, azip};
use nnksc_core::{Error, Recording, Result, Timing};

use super::fault::try_each;
use super::filter::low_pass;
use super::{Fault, Preparation};

/// Rates read from time columns differ by this share even on one device.
const SAME_RATE_WITHIN: f64 = 0.05;
/// Rates further apart than this factor have been misread.
const MAX_GROWTH: f64 = 100.0;
/// Movement faster than this share of the new rate would fold back into slow movement.
const ANTI_ALIAS: f64 = 0.4;
/// At or above this share of the old rate, too little folds back to be worth filtering.
const FILTERED_BELOW: f64 = 0.8;
/// Keeps rounding from losing a last frame that falls exactly on the end.
pub(super) const FRAME_SLACK: f64 = 1e-6;

/// The lower median of the rates that are stated.
pub(super) fn median(recordings: &[Recording]) -> Option<f64> {
    let mut rates: Vec<_> =
        recordings.iter().filter_map(|recording| recording.timing.rate).collect();
    rates.sort_by(f64::total_cmp);
    rates.get(rates.len().saturating_sub(1) / 2).copied()
}

/// Brings the training recordings to `rate`, and gives the number that were resampled. Those that
/// state no rate are taken to have it, provided that all the others do.
pub(super) fn unify(
    settings: &Preparation,
    recordings: &mut [Recording],
    rate: f64,
    warnings: &mut Vec<String>,
) -> Result<usize, Fault> {
    let count = recordings.iter().filter(|recording| differs(settings, recording, rate)).count();
    if let Some(unknown) = recordings.iter().position(|recording| recording.timing.rate.is_none()) {
        if count > 0 || settings.rate.is_some() {
            return Err(Fault::in_recording(unknown, no_rate_error(rate)));
        }
        warnings.push(no_rate_warning(&recordings[unknown], rate));
        for recording in recordings.iter_mut() {
            assume_rate(recording, rate);
        }
    }
    try_each(recordings, |recording| to_rate(settings, recording, rate))?;
    Ok(count)
}

/// Gives a rate to a recording that has none, and that may have been trimmed.
pub(super) fn assume_rate(recording: &mut Recording, rate: f64) {
    if recording.timing.rate.is_none() {
        let frames_trimmed = time_trimmed(recording);
        recording.assume_rate(rate);
        recording.timing.shift(frames_trimmed / rate - frames_trimmed);
    }
}

/// Counts frames in place of seconds, in a recording that may have been trimmed.
pub(super) fn forget_rate(recording: &mut Recording) {
    let frames_trimmed = time_trimmed(recording) * recording.timing.rate.unwrap_or(1.0);
    recording.forget_rate();
    recording.timing.shift(frames_trimmed);
}

/// How much later a recording starts than its file does, in seconds or else in frames.
fn time_trimmed(recording: &Recording) -> f64 {
    let (in_file, _) = recording.in_file();
    recording.timing.start - in_file.start
}

pub(super) fn no_rate_error(rate: f64) -> Error {
    let problem = format!("the recording has no rate, so it cannot be brought to {rate} Hz");
    Error::new(problem, "give its frames per second as data.rate")
}

pub(super) fn no_rate_warning(Recording { id, .. }: &Recording, rate: f64) -> String {
    format!(
        "\"{id}\" states no rate, and is taken to be at the others' {rate} Hz; data.rate says otherwise"
    )
}

/// Resamples the recording if it needs that, and says whether it did.
pub(super) fn to_rate(
    settings: &Preparation,
    recording: &mut Recording,
    rate: f64,
) -> Result<bool> {
    if !differs(settings, recording, rate) {
        return Ok(false);
    }
    resample(recording, rate)?;
    Ok(true)
}

/// Unless the settings name the rate, a recording that is near it stays as it is.
pub(super) fn differs(settings: &Preparation, recording: &Recording, rate: f64) -> bool {
    match (recording.timing.rate, settings.rate) {
        (Some(stated), None) => (stated / rate - 1.0).abs() > SAME_RATE_WITHIN,
        (Some(stated), Some(_)) => stated != rate || !recording.timing.times.is_empty(),
        (None, _) => false,
    }
}

/// Interpolates along straight lines between the frames, each at the time that it was taken. The
/// first new frame is at the timing's start.
fn resample(recording: &mut Recording, rate: f64) -> Result<()> {
    let Recording { values, timing, .. } = recording;
    let old_rate = timing.rate.unwrap_or(rate);
    let last = values.nrows() - 1;
    let since_start = |frame: usize| {
        timing.times.get(frame).map_or(frame as f64 / old_rate, |time| time - timing.start)
    };
    let frames = (since_start(last) * rate + FRAME_SLACK).floor() + 1.0;
    if frames > MAX_GROWTH * values.nrows() as f64 {
        return Err(Error::new(
            format!("its rate of {old_rate} Hz is more than {MAX_GROWTH} times below {rate} Hz"),
            "name the unit of its time column, as in time_ms, or give its rate under [data.rates]",
        ));
    }
    if rate < FILTERED_BELOW * old_rate {
        low_pass(values, ANTI_ALIAS * rate / old_rate);
    }
    let mut resampled = Array2::zeros((frames as usize, values.ncols()));
    let mut before = 0;
    for (frame, mut row) in resampled.rows_mut().into_iter().enumerate() {
        let time = frame as f64 / rate;
        while before < last && since_start(before + 1) <= time {
            before += 1;
        }
        let after = (before + 1).min(last);
        let share = if after > before {
            (time - since_start(before)) / (since_start(after) - since_start(before))
        } else {
            0.0
        };
        azip!((value in &mut row, a in values.row(before), b in values.row(after)) *value = a + share * (b - a));
    }
    let timing = Timing::even(Some(rate), timing.start);
    recording.replace_frames(resampled, timing);
    Ok(())
}
