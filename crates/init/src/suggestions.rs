//! The keys that a manifest offers behind a #.

use nnksc_config::{Draft, Key};
use nnksc_ingest::{Entry, counting_channels};

use crate::survey::Survey;

/// So many unnamed channels, in threes, are likely to be the joints of a body.
const MIN_BODY_CHANNELS: usize = 30;

/// The first recording gives the examples.
pub(crate) fn with_suggestions(draft: Draft, survey: &Survey) -> Draft {
    let first = &survey.files[0];
    let prefix = first.sensor.as_ref().map(|sensor| format!("{sensor}.")).unwrap_or_default();
    let draft = about_data(draft, &Vec::from_iter(survey.entries()));
    let draft = about_preparing(draft, &first.entries[0], &prefix);
    let draft = about_bodies(draft, survey);
    let draft = about_cutting(draft, &first.entries[0]);
    about_learning(draft)
}

fn about_data(mut draft: Draft, entries: &[&Entry]) -> Draft {
    let comment =
        "A table of id,label. Without one, labels come from the files or their folders' names.";
    draft = draft.suggest(Key::DATA_LABELS, &quoted("labels.csv"), comment);
    if entries.iter().any(|entry| entry.recording.timing.rate.is_none()) {
        let comment =
            "The files state no rate, so everything counts in frames until you give it in Hz.";
        draft = draft.suggest(Key::DATA_RATE, "100", comment);
    }
    if let Some(section) = entries[0].origin.other_sections.first() {
        draft = draft.suggest(Key::DATA_SECTION, &quoted(section), "Another part of the files.");
    }
    if draft.has(Key::SEGMENT_BY) {
        let comment =
            "Tests on whole takes that were not trained on, which is harder and more honest.";
        draft = draft.suggest(Key::DATA_GROUP, &quoted("recording"), comment);
    }
    draft
}

/// Only the user knows whether plain numbers are places in the room.
fn about_bodies(draft: Draft, survey: &Survey) -> Draft {
    let may_be_body = |Entry { recording, .. }: &Entry| {
        let count = recording.channels.len() - counting_channels(recording).len();
        let is_plain = recording.skeleton.is_none() && !recording.has_markers();
        is_plain && count >= MIN_BODY_CHANNELS && count.is_multiple_of(3)
    };
    let sensors = survey.entries_by_sensor();
    let Some((sensor, _)) = sensors.iter().find(|(_, entries)| may_be_body(entries[0])) else {
        return draft;
    };
    let channels = sensor.map_or("*".to_owned(), |sensor| format!("{sensor}.*"));
    let comment = "If these are the joints' x, y and z, the place in the room then does not count.";
    draft.suggest(Key::PREPARE_POSITIONS, &format!("[{}]", quoted(&channels)), comment)
}

/// `prefix` is what stands before the names of the recording's channels.
fn about_preparing(mut draft: Draft, Entry { recording, .. }: &Entry, prefix: &str) -> Draft {
    let channels = format!("[{}]", quoted(&format!("{prefix}{}", recording.channels[0].name)));
    draft = draft.suggest(Key::PREPARE_CHANNELS, &channels, "Only these; * stands for any text.");
    if recording.skeleton.as_ref().is_some_and(|skeleton| skeleton.has_bones) {
        let comment = "In place of the joints' positions.";
        draft = draft.suggest(Key::PREPARE_SKELETON, &quoted("angles"), comment);
    }
    draft.suggest(Key::PREPARE_SMOOTH, "6", "A low-pass filter, in Hz.")
}

fn about_cutting(mut draft: Draft, Entry { origin, .. }: &Entry) -> Draft {
    let comment =
        "Or \"window\", \"changes\" or \"table\". Without it, each recording is one sample.";
    draft = draft.suggest(Key::SEGMENT_BY, &quoted("cycles"), comment);
    if let Some((_, event)) = origin.events.first() {
        let comment = "From each such event to the next.";
        draft = draft.suggest(Key::SEGMENT_EVENTS, &quoted(event), comment);
    }
    draft
}

fn about_learning(draft: Draft) -> Draft {
    draft
        .suggest(
            Key::NORMALIZE,
            &quoted("zscore"),
            "Plain DTW on z-scores, in place of the default model.",
        )
        .suggest(
            Key::ATOMS_PER_CLASS,
            "2",
            "So many prototypes for each class: quicker to look through, but less accurate.",
        )
        .suggest(Key::BASELINES, &quoted("all"), "Other classifiers, on the same splits.")
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}
