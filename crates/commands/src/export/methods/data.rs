//! What the data were, and how they were prepared and cut.

use nnksc_config::{Describe, Key, as_text};
use nnksc_core::count_of;
use nnksc_segment::{Cutting, Method};
use nnksc_study::{DataSummary, Study};

pub(super) fn sentences(study: &Study, data: &DataSummary) -> Vec<String> {
    let mut sentences = vec![format!(
        "We analysed {}{}{} with nnksc {}.",
        count_of(data.recordings, "recording"),
        data.channels.map_or(String::new(), |count| format!(" of {}", count_of(count, "channel"))),
        data.classes.map_or(String::new(), |count| format!(" in {}", count_of(count, "class"))),
        env!("CARGO_PKG_VERSION"),
    )];
    if data.sensors.len() > 1 {
        let names = Vec::from_iter(data.sensors.iter().map(|sensor| sensor.name.as_str()));
        sentences.push(format!("Each joined the data of these sensors: {}.", names.join(", ")));
    }
    if !data.preparation.is_empty() {
        sentences.push(format!("They were prepared as follows: {}.", data.preparation.join("; ")));
    }
    match (data.segments, study.manifest().input.segmenting.cutting) {
        (Some(count), Some(cutting)) => sentences.push(cut(count, cutting)),
        (Some(count), None) => sentences.push(format!("Of the recordings, {count} were used.")),
        (None, _) => {}
    }
    sentences
}

fn cut(count: usize, cutting: Cutting) -> String {
    let manner = match cutting.method {
        Method::Spans => "at marked spans",
        Method::Windows => "by a sliding window",
        Method::Cycles => "at the cycles of the movement",
        Method::Changes => "at detected change points",
    };
    let settings = cutting.describe();
    let durations = [Key::SEGMENT_LENGTH, Key::SEGMENT_STEP, Key::SEGMENT_PERIOD];
    let durations = durations.into_iter().filter_map(|key| {
        let value = as_text(settings.get(key.name())?);
        let is_set = value.starts_with(|first: char| first.is_ascii_digit());
        is_set.then(|| format!(", with a {} of {value}", Key::short_name(key.name())))
    });
    format!(
        "They were cut into {} {manner}{}.",
        count_of(count, "segment"),
        String::from_iter(durations)
    )
}
