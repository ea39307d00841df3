//! Brings recordings to one rate.

use ndarray::{Array2, azip};
use nnksc_core::{Error, Recording, Result, Timing, count_of};

use super::filter::low_pass;
use super::gaps::USUAL_GAP;
use super::{Fault, Preparation, Report, each};

/// Rates read from time columns differ by a little even on one device.
const SAME_RATE_WITHIN: f64 = 0.05;
/// Rates further apart than this have been misread.
const MAX_GROWTH: f64 = 100.0;
/// Of the new rate. What is faster would fold back into slow movement.
const ANTI_ALIAS: f64 = 0.4;

pub(super) fn median(recordings: &[Recording]) -> Option<f64> {
    let mut rates: Vec<_> = recordings.iter().filter_map(|one| one.timing.rate).collect();
    rates.sort_by(f64::total_cmp);
    rates.get(rates.len().saturating_sub(1) / 2).copied()
}

/// Unless the manifest names the rate, recordings that are near it stay as they are.
pub(super) fn to_rate(
    settings: &Preparation,
    recordings: &mut [Recording],
    rate: Option<f64>,
    report: &mut Report,
) -> Result<(), Fault> {
    let Some(rate) = rate else { return Ok(()) };
    let differs = |one: &Recording| match (one.timing.rate, settings.rate) {
        (Some(own), None) => (own / rate - 1.0).abs() > SAME_RATE_WITHIN,
        (Some(own), Some(_)) => own != rate || !one.timing.times.is_empty(),
        (None, _) => false,
    };
    let count = recordings.iter().filter(|one| differs(one)).count();
    if let Some(unknown) = recordings.iter().position(|one| one.timing.rate.is_none()) {
        if count > 0 || settings.rate.is_some() {
            let problem =
                format!("the recording has no rate, so it cannot be brought to {rate} Hz");
            return Err(Fault::Recording(
                unknown,
                None,
                Error::new(problem, "give its frames per second as data.rate"),
            ));
        }
        let id = &recordings[unknown].id;
        report.warnings.push(format!("\"{id}\" states no rate, and is taken to be at the others' {rate} Hz; data.rate says otherwise"));
        recordings.iter_mut().for_each(|one| one.timing.rate = one.timing.rate.or(Some(rate)));
    }
    if let Some((one, skip)) = recordings
        .iter()
        .filter(|one| !differs(one))
        .find_map(|one| Some((one, long_skip(one, settings)?)))
    {
        report.warnings.push(format!(
            "in \"{}\" {}, and the frames around that are taken as neighbours",
            one.id, skip
        ));
    }
    each(recordings, |one| if differs(one) { resample(one, rate, settings) } else { Ok(()) })?;
    if count > 0 {
        report.steps.push(format!("{} resampled to {rate} Hz", count_of(count, "recording")));
    }
    Ok(())
}

/// Where the clock leaves out more frames than a gap may have, in words.
fn long_skip(one: &Recording, settings: &Preparation) -> Option<String> {
    let (times, rate) = (&one.timing.times, one.timing.rate?);
    let longest = settings.max_gap.unwrap_or(USUAL_GAP).frames(Some(rate))?.max(2) as f64;
    let frame = times.windows(2).position(|pair| (pair[1] - pair[0]) * rate > longest + 1.5)?;
    Some(format!(
        "the clock skips {:.2} s after frame {}",
        times[frame + 1] - times[frame],
        one.file_frame(frame) + 1
    ))
}

/// Along straight lines between the frames, at their own times.
fn resample(one: &mut Recording, rate: f64, settings: &Preparation) -> Result<()> {
    if let Some(skip) = long_skip(one, settings) {
        return Err(Error::new(skip, "to resample across that, raise prepare.max_gap"));
    }
    let (own, last) = (one.timing.rate.unwrap_or(rate), one.frames() - 1);
    let since_start = |frame: usize| {
        one.timing.times.get(frame).map_or(frame as f64 / own, |time| time - one.timing.start)
    };
    let frames = (since_start(last) * rate + 1e-6).floor() + 1.0;
    if frames > MAX_GROWTH * one.frames() as f64 {
        let problem =
            format!("its rate of {own} Hz is more than {MAX_GROWTH} times below {rate} Hz");
        return Err(Error::new(
            problem,
            "name the unit of its time column, as in time_ms, or give its rate under [data.rates]",
        ));
    }
    if rate < 0.8 * own {
        low_pass(&mut one.values, ANTI_ALIAS * rate / own);
    }
    let (mut values, mut before) = (Array2::zeros((frames as usize, one.values.ncols())), 0);
    for (frame, mut row) in values.rows_mut().into_iter().enumerate() {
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
        azip!((own in &mut row, a in one.values.row(before), b in one.values.row(after)) *own = a + share * (b - a));
    }
    one.replace_frames(values, Timing::even(Some(rate), one.timing.start));
    Ok(())
}
