//! Gives back the frames that a clock or a counter skips, so that no two moments are spliced.

use ndarray::Array2;
use nnksc_core::{Error, Recording, Result, Timing, count_of};

use super::{Preparation, gaps};

/// A step shorter than this many frames has left none out.
pub(super) const MIN_SKIP_STEP: f64 = 1.5;
/// Frames that only came late are made up for within so many frames.
const CATCH_UP_FRAMES: usize = 16;
/// A worn sensor loses its radio link for seconds. Such dropouts are bridged while they make up no
/// more than this share of the recording.
const MAX_DROPOUT_SHARE: f64 = 0.2;
/// A clock that would make a recording so many times longer has a wrong time in it.
const MAX_GROWTH: usize = 100;

/// Some frames that are missing between two that the file has.
#[derive(Clone, Copy)]
struct Skip {
    after: usize,
    frames: usize,
}

/// What was done about a recording's skips.
#[derive(Default)]
pub(super) struct Filled {
    pub frames: usize,
    pub warning: Option<String>,
}

/// Lays the skipped frames on a straight line between their neighbours, or refuses a long skip.
pub(super) fn fill(settings: &Preparation, recording: &mut Recording) -> Result<Filled> {
    let skips = find(&recording.timing);
    let Some(&longest) = skips.iter().max_by_key(|skip| skip.frames) else {
        return Ok(Filled::default());
    };
    let frames = skips.iter().fold(0_usize, |sum, skip| sum.saturating_add(skip.frames));
    let problem = describe(longest, &recording.timing);
    if frames / MAX_GROWTH > recording.frames() {
        return Err(Error::new(problem, "correct that time, or give each take a file of its own"));
    }
    let limit = limit(settings, recording.timing.rate);
    let dropped: usize = skips.iter().map(|skip| skip.frames).filter(|&lost| lost > limit).sum();
    let may_drop_out = settings.max_gap.is_none() && !recording.has_markers();
    let share = dropped as f64 / (recording.frames() + frames) as f64;
    if dropped > 0 && !(may_drop_out && share <= MAX_DROPOUT_SHARE) {
        let remedy = format!(
            "cut the file in two there, or bridge such gaps with prepare.max_gap = \"{}\"",
            count_of(longest.frames, "frame")
        );
        return Err(Error::new(problem, remedy));
    }
    insert(settings, recording, &skips);
    let warning = (dropped > 0)
        .then(|| format!("in \"{}\" {problem}, and a straight line bridges that", recording.id));
    Ok(Filled { frames, warning })
}

/// A [legacy](super::Standard::is_legacy) model learned from recordings whose skips were left as
/// they were, so new ones keep theirs too. A long one is warned of.
pub(super) fn leave(recording: &Recording) -> Filled {
    let Recording { id, timing, .. } = recording;
    let limit = gaps::usual_frames(timing.rate).max(gaps::HARMLESS_FRAMES);
    let warning = find(timing).into_iter().find(|skip| skip.frames > limit).map(|skip| {
        let problem = describe(skip, timing);
        format!("in \"{id}\" {problem}, which a model of an earlier release does not fill; train it again")
    });
    Filled { frames: 0, warning }
}

/// The frame that follows the longest skip, if any is too long to be filled in every case.
pub(super) fn end_of_longest(settings: &Preparation, timing: &Timing) -> Option<usize> {
    let longest = find(timing).into_iter().max_by_key(|skip| skip.frames)?;
    (longest.frames > limit(settings, timing.rate)).then_some(longest.after + 1)
}

/// The frames of the longest skip that is always filled.
pub(super) fn limit(settings: &Preparation, rate: Option<f64>) -> usize {
    let stated = settings.max_gap.and_then(|max_gap| max_gap.frames(rate));
    stated.unwrap_or(gaps::usual_frames(rate).max(gaps::HARMLESS_FRAMES))
}

/// A long step is a skip only as far as the frames after it stay behind those before it.
fn find(Timing { times, rate, .. }: &Timing) -> Vec<Skip> {
    let rate = rate.unwrap_or(1.0);
    let mut skips = Vec::new();
    // How many frames each one lies behind its place on an even grid.
    let mut delays = vec![0.0];
    let mut longest_late_step: f64 = 1.0;
    for (after, [earlier, later]) in times.array_windows().enumerate() {
        let step = (later - earlier) * rate;
        let mut lost = 0.0;
        // The last frames have no time to catch up, so they are held against earlier late ones.
        let is_near_end = after + CATCH_UP_FRAMES >= times.len();
        if step >= MIN_SKIP_STEP + if is_near_end { longest_late_step - 1.0 } else { 0.0 } {
            let before = delays.iter().rev().take(CATCH_UP_FRAMES).copied();
            let since = times[after + 1..].iter().take(CATCH_UP_FRAMES).zip(1..);
            let since = since.map(|(time, steps)| (time - earlier) * rate - f64::from(steps));
            let lasting = delays[after] + least(since) - least(before);
            lost = lasting.min(step - 1.0).round().max(0.0);
        }
        if lost > 0.0 {
            skips.push(Skip { after, frames: lost as usize });
        }
        longest_late_step = longest_late_step.max(step - lost);
        delays.push(delays[after] + step - 1.0 - lost);
    }
    skips
}

fn least(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(f64::INFINITY, f64::min)
}

fn describe(Skip { after, frames }: Skip, Timing { times, rate, .. }: &Timing) -> String {
    let length = match rate {
        Some(_) => format!("{:.2} s", times[after + 1] - times[after]),
        None => count_of(frames, "frame"),
    };
    format!("the clock skips {length} after frame {}", after + 1)
}

fn insert(settings: &Preparation, recording: &mut Recording, skips: &[Skip]) {
    let mut skips = skips.iter().peekable();
    let (mut places, mut times) = (Vec::new(), Vec::new());
    for (frame, &time) in recording.timing.times.iter().enumerate() {
        places.push(frame as f64);
        times.push(time);
        if let Some(skip) = skips.next_if(|skip| skip.after == frame) {
            let step = recording.timing.times[frame + 1] - time;
            for share in (1..=skip.frames).map(|lost| lost as f64 / (skip.frames + 1) as f64) {
                places.push(frame as f64 + share);
                times.push(time + share * step);
            }
        }
    }
    let mut values = Array2::zeros((places.len(), recording.channels.len()));
    settings.interpolate(recording, &places, values.view_mut());
    recording.replace_frames(values, Timing { times, ..recording.timing });
}
