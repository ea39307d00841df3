//! The keys that a manifest offers behind a #.

use nnksc_ingest::Entry;

use super::draft::Draft;

pub(super) fn with_suggestions(mut draft: Draft, entries: &[Entry]) -> Draft {
    let Entry { recording, origin } = &entries[0];
    let quoted = |text: &str| toml::Value::from(text).to_string();
    draft = draft.suggest(
        "data.labels",
        "\"labels.csv\"",
        "A table of id,label. Without one, labels come from the files or their folders' names.",
    );
    if entries.iter().any(|own| own.recording.timing.rate.is_none()) {
        draft = draft.suggest(
            "data.rate",
            "100",
            "The files state no rate, so everything counts in frames until you give it in Hz.",
        );
    }
    if let Some(section) = origin.other_sections.first() {
        draft = draft.suggest("data.section", &quoted(section), "Another part of the files.");
    }
    if draft.has("segment.by") {
        draft = draft.suggest(
            "data.group",
            "\"recording\"",
            "Tests on whole takes that were not trained on, which is harder and more honest.",
        );
    }
    draft = draft.suggest(
        "prepare.channels",
        &format!("[{}]", quoted(&recording.channels[0].name)),
        "Only these; * stands for any text.",
    );
    if recording.skeleton.as_ref().is_some_and(|own| own.has_bones) {
        draft =
            draft.suggest("prepare.skeleton", "\"angles\"", "In place of the joints' positions.");
    }
    draft = draft.suggest("prepare.smooth", "6", "A low-pass filter, in Hz.");
    draft = draft.suggest(
        "segment.by",
        "\"cycles\"",
        "Or \"window\", \"changes\" or \"table\". Without it, each recording is one sample.",
    );
    if let Some((_, event)) = origin.events.first() {
        draft =
            draft.suggest("segment.events", &quoted(event), "From each such event to the next.");
    }
    draft
        .suggest(
            "distance.normalize",
            "\"zscore\"",
            "This one view of the data, in place of several with learned weights.",
        )
        .suggest(
            "model.atoms_per_class",
            "2",
            "So many prototypes for each class: quicker to look through, but less accurate.",
        )
        .suggest("evaluate.baselines", "\"all\"", "Other classifiers, on the same splits.")
}
