//! Proposes how the recordings are cut into samples.

use nnksc_config::{Draft, Key};
use nnksc_core::{Duration, Recording};

use crate::survey::Survey;

/// A recording that is longer holds more than one movement.
const LONG_TAKE_SECONDS: f64 = 20.0;
/// The same length at 100 Hz, for a recording that states no rate.
const LONG_TAKE_FRAMES: usize = 2000;
/// As a last resort, the shortest recording is cut into so many windows, which are enough to split.
const WINDOWS_IN_SHORTEST: usize = 8;

/// Adds each way of cutting that suits the recordings to `base`. The best comes first.
pub(crate) fn propose(survey: &Survey, base: &Draft, has_labels: bool) -> Vec<Draft> {
    let recordings = || survey.entries().map(|entry| &entry.recording);
    let by = |method: &str, comment: &str| base.clone().set(Key::SEGMENT_BY, method, comment);
    let windows = by("window", "Windows of one second, or of 100 frames where there is no rate.");

    let has_spans = base.has(Key::SEGMENT_TABLE)
        || survey.entries().any(|entry| !entry.origin.stretches.is_empty());
    let long_takes = recordings().filter(|recording| is_long(recording)).count();
    if has_spans {
        let spans = "Each labelled span is one sample. Or \"cycles\" or \"window\" within them.";
        let cycles = "Single periods within the labelled spans, which are too few to use whole.";
        vec![by("table", spans), by("cycles", cycles), windows]
    } else if 2 * long_takes <= recordings().count() {
        let usual = "Windows of one second or 100 frames, as there are too few recordings to use them whole.";
        let shortest = recordings().map(Recording::frames).min().unwrap_or(0);
        let length = Duration::Frames((shortest / WINDOWS_IN_SHORTEST).max(1) as f64).to_string();
        let short = by("window", "There are too few recordings to use them whole.");
        vec![base.clone(), by("window", usual), short.set(Key::SEGMENT_LENGTH, length, "")]
    } else if has_labels {
        vec![windows, base.clone()]
    } else {
        vec![by("changes", "Long takes are cut where the activity changes."), windows]
    }
}

fn is_long(recording: &Recording) -> bool {
    let limit = Duration::Seconds(LONG_TAKE_SECONDS).frames(recording.timing.rate);
    recording.frames() > limit.unwrap_or(LONG_TAKE_FRAMES)
}
