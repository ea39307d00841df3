//! Proposes how the sensors of one recording are laid on one clock.

use nnksc_config::{Draft, Key};
use nnksc_core::Recording;
use nnksc_ingest::Entry;

use crate::proposal::Proposal;
use crate::survey::Survey;
use nnksc_names::lengths::{are_proportional, have_ratio, nearly_all};

const CHOICES: [&str; 3] = [
    "the files do not show how the sensors' frames belong together.",
    "Write \"stretch\" if the sensors start and end together, \"start\" if they only start together",
    "(each then needs its rate), or \"clock\" if they have time columns on one clock.",
];

pub(crate) fn add_key(proposal: &mut Proposal, survey: &Survey) {
    let sensors = survey.files_by_sensor();
    let sensors: Vec<_> = sensors.keys().flatten().collect();
    let Some((first, others)) = sensors.split_first() else { return };
    let pairs_with = |other: &&&str| -> Vec<[&Entry; 2]> {
        let entry = |file: &usize| &survey.files[*file].entries[0];
        let pairs = survey.joined.iter().map(|files| files.get(**first).zip(files.get(**other)));
        pairs.flatten().map(|(first, other)| [entry(first), entry(other)]).collect()
    };
    let pairs: Vec<_> = others.iter().map(pairs_with).collect();
    let all = |fits: fn(&[[&Entry; 2]]) -> bool| pairs.iter().all(|pairs| fits(pairs));
    if all(share_a_clock) {
        proposal.set(Key::DATA_ALIGN, "clock", "The sensors are joined by their time columns.");
    } else if all(last_as_long) {
        proposal.set(Key::DATA_ALIGN, "start", "The files of one recording are equally long.");
    } else {
        let comment =
            "The lengths of the sensors' files have one ratio, so they start and end together.";
        proposal.set(Key::DATA_ALIGN, "stretch", comment);
        if !all(|pairs| are_proportional(&lengths(pairs))) {
            proposal.mark(Key::DATA_ALIGN, Draft::OPEN_VALUE, &CHOICES);
        }
    }
}

/// Whether both have times, and the shorter file lies mostly within the longer.
fn share_a_clock(pairs: &[[&Entry; 2]]) -> bool {
    let span = |entry: &Entry| Some((*entry.origin.stamps.first()?, *entry.origin.stamps.last()?));
    nearly_all(pairs, |[first, second]| {
        span(first).zip(span(second)).is_some_and(|((start, end), (other_start, other_end))| {
            let shared = end.min(other_end) - start.max(other_start);
            2.0 * shared > (end - start).min(other_end - other_start)
        })
    })
}

/// Without rates, files last as long if they have as many frames.
fn last_as_long(pairs: &[[&Entry; 2]]) -> bool {
    let rate = |recording: &Recording| recording.timing.rate;
    let ratio =
        |[first, second]: &[&Entry; 2]| match (rate(&first.recording), rate(&second.recording)) {
            (Some(first), Some(second)) => have_ratio(&lengths(pairs), second / first),
            (None, None) => lengths(pairs).iter().all(|[first, second]| first == second),
            _ => false,
        };
    pairs.first().is_some_and(ratio)
}

fn lengths(pairs: &[[&Entry; 2]]) -> Vec<[usize; 2]> {
    pairs.iter().map(|pair| pair.map(|entry| entry.recording.frames())).collect()
}
