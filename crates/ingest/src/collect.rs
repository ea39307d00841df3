//! Reads all the files of a study, and checks that their recordings can be compared.

use std::collections::HashMap;

use ndarray::Array2;
use nnksc_core::{Error, Progress, Recording, Result, count_of, some_of};

use crate::{Entry, Gaps, SourceFile, read_all};

/// Gives recordings with the same channels in the same order, and no gaps.
/// `rate` is given to recordings that state none. `progress` advances by each file's bytes.
pub fn collect(
    files: &[SourceFile],
    rate: Option<f64>,
    progress: &dyn Progress,
) -> Result<Vec<Entry>> {
    let mut entries = read_all(files, Gaps::Refuse, progress)?;
    for Entry { recording, .. } in &mut entries {
        recording.rate = recording.rate.or(rate);
        sort_channels(recording);
    }
    check_channels(&entries, files)?;
    Ok(entries)
}

/// With one fixed order, a recording's content is the same however its columns were saved and
/// whichever file came first.
fn sort_channels(recording: &mut Recording) {
    let channels = &recording.channels;
    let key = |&column: &usize| {
        let name = channels[column].as_str();
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem, name.len(), name)
    };
    let mut order: Vec<usize> = (0..channels.len()).collect();
    if !order.is_sorted_by_key(key) {
        order.sort_by_key(key);
        let values = &recording.values;
        recording.values = Array2::from_shape_fn(values.dim(), |(f, c)| values[[f, order[c]]]);
        recording.channels = order.iter().map(|&column| channels[column].clone()).collect();
    }
}

/// Blames the recording that differs from most, which need not be the later one.
fn check_channels(entries: &[Entry], files: &[SourceFile]) -> Result<()> {
    let mut votes = HashMap::<&[String], usize>::new();
    for entry in entries {
        *votes.entry(&entry.recording.channels).or_default() += 1;
    }
    let usual = entries.iter().rev().max_by_key(|entry| votes[entry.recording.channels.as_slice()]);
    let Some(Entry { recording: usual, .. }) = usual else { return Ok(()) };
    let Some(odd) = entries.iter().find(|entry| entry.recording.channels != usual.channels) else {
        return Ok(());
    };
    let own = &odd.recording.channels;
    let differences = [("lacks", &usual.channels, own), ("adds", own, &usual.channels)];
    let differences = differences.into_iter().filter_map(|(verb, these, those)| {
        let only: Vec<_> = these.iter().filter(|name| !those.contains(name)).collect();
        (!only.is_empty()).then(|| format!("{verb} {}", some_of(only)))
    });
    let problem = format!(
        "the channels differ from the {} of \"{}\": this recording {}",
        count_of(usual.channels.len(), "channel"),
        usual.id,
        differences.collect::<Vec<_>>().join(" and "),
    );
    let remedy = "give every recording the same channel names, in any order; if this is the label \
                  table, name it as data.labels";
    Err(Error::new(problem, remedy).at(odd.origin.place(files)))
}
