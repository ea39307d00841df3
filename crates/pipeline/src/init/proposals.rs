//! What a manifest for a surveyed folder might say, the best first.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use nnksc_core::{Duration, count_of, some_of};
use nnksc_ingest::Entry;

use super::draft::Draft;
use super::paths::{patterns, relative};
use super::survey::Survey;

/// A recording that is longer holds more than one movement: in seconds, or else in frames.
const LONG_TAKE: (f64, usize) = (20.0, 2000);
/// A channel with a gap of more than this share of its recording is left out, not filled.
const LONGEST_GAP: f64 = 0.1;
const LISTED_FILES: usize = 20;

pub(super) struct Proposer<'a> {
    pub survey: &'a Survey,
    /// The manifest's.
    pub folder: &'a Path,
}

impl Proposer<'_> {
    /// The files, with each table that was found and then without.
    pub fn sources(&self) -> Vec<Draft> {
        let Survey { label_tables, segment_tables, .. } = self.survey;
        let or_none =
            |tables: &[PathBuf]| tables.iter().cloned().map(Some).chain([None]).collect::<Vec<_>>();
        let mut drafts = Vec::new();
        for segments in or_none(segment_tables) {
            for labels in or_none(label_tables) {
                let tables: Vec<_> = segments.iter().chain(&labels).cloned().collect();
                let mut draft = self.files(&tables);
                if let Some(table) = &labels {
                    draft = draft.set(
                        "data.labels",
                        relative(table, self.folder),
                        "Each recording's class.",
                    );
                }
                if let Some(table) = &segments {
                    draft = draft.set(
                        "segment.table",
                        relative(table, self.folder),
                        "Where each movement starts and ends.",
                    );
                }
                let unused =
                    label_tables.iter().chain(segment_tables).filter(|own| !tables.contains(own));
                draft.preamble.extend(
                    unused
                        .map(|own| format!("Not used: the table {}.", relative(own, self.folder))),
                );
                drafts.push(draft);
            }
        }
        drafts
    }

    fn files(&self, tables: &[PathBuf]) -> Draft {
        let Survey { files, entries, left_out, .. } = self.survey;
        let mut draft = Draft::default();
        let first = &entries[0].recording;
        draft.preamble.push(format!(
            "{} in {}, with the channels {}.",
            count_of(entries.len(), "recording"),
            count_of(files.len(), "file"),
            some_of(first.names())
        ));
        draft.preamble.push(
            "Paths are relative to this file. Remove the # before a key to try it.".to_owned(),
        );
        let reasons = left_out.iter().map(|(file, reason)| {
            format!("Left out: {}, as {reason}.", relative(file, self.folder))
        });
        draft.preamble.extend(reasons.take(LISTED_FILES));
        let of_side = |side: &str| -> Vec<_> {
            let says = |name: &std::ffi::OsStr| {
                name.to_string_lossy()
                    .to_lowercase()
                    .split(['_', '-', '.', ' '])
                    .any(|word| word == side)
            };
            let shared = files[0]
                .ancestors()
                .find(|own| files.iter().all(|file| file.starts_with(own)))
                .unwrap_or(Path::new(""));
            files
                .iter()
                .filter(|file| file.strip_prefix(shared).is_ok_and(|own| own.iter().any(says)))
                .cloned()
                .collect()
        };
        let (train, test) = (of_side("train"), of_side("test"));
        match !train.is_empty()
            && !test.is_empty()
            && train.len() + test.len() == files.len()
            && !train.iter().any(|own| test.contains(own))
        {
            true => draft
                .set(
                    "data.train",
                    patterns(&train, tables, self.folder),
                    "A fixed split, as the names suggest.",
                )
                .set("data.test", patterns(&test, tables, self.folder), ""),
            false => draft.set(
                "data.path",
                patterns(files, tables, self.folder),
                "They are split at random into train, tune and test.",
            ),
        }
    }

    /// Bridges the gaps that are short, and leaves out the channels that have others.
    pub fn with_gaps_repaired(&self, draft: Draft) -> Draft {
        let (entries, mut channels) =
            (&self.survey.entries, BTreeMap::<&str, (usize, bool, usize)>::new());
        for Entry { recording, .. } in entries {
            for (name, values) in recording.names().zip(recording.values.columns()) {
                let runs = values.iter().scan(0, |run, value| {
                    *run = if value.is_nan() { *run + 1 } else { 0 };
                    Some(*run)
                });
                let (longest, own) = (runs.max().unwrap_or(0), channels.entry(name).or_default());
                *own = (
                    own.0.max(longest),
                    own.1 || longest as f64 > (LONGEST_GAP * recording.frames() as f64).max(1.0),
                    own.2 + 1,
                );
            }
        }
        let (lost, kept): (Vec<_>, Vec<_>) =
            channels.into_iter().partition(|own| own.1.1 || own.1.2 < entries.len());
        let longest = kept.iter().map(|own| own.1.0).max().unwrap_or(0);
        let mut draft = draft;
        if longest > 0 {
            draft = draft.set(
                "prepare.max_gap",
                Duration::Frames(longest as f64).to_string(),
                "Gaps up to this long are bridged by a straight line.",
            );
        }
        if !lost.is_empty() {
            let names: Vec<_> = lost.iter().map(|own| glob::Pattern::escape(own.0)).collect();
            draft = draft.set(
                "prepare.exclude",
                names,
                "Some recording lacks these, or has a long gap in them.",
            );
        }
        draft
    }

    pub fn cuttings(&self, base: &Draft) -> Vec<Draft> {
        let entries = &self.survey.entries;
        let by = |method: &str, about: &str| base.clone().set("segment.by", method, about);
        let windows =
            by("window", "Windows of one second, or of 100 frames where there is no rate.");
        let is_long = |Entry { recording, .. }: &&Entry| {
            recording.frames()
                > Duration::Seconds(LONG_TAKE.0)
                    .frames(recording.timing.rate)
                    .unwrap_or(LONG_TAKE.1)
        };
        let folders: BTreeSet<_> = self.survey.files.iter().map(|own| own.parent()).collect();
        let has_labels = base.has("data.labels")
            || folders.len() > 1
            || entries.iter().any(|own| own.recording.label.is_some());
        if base.has("segment.table") || entries.iter().any(|own| !own.origin.stretches.is_empty()) {
            let cycles = by(
                "cycles",
                "Single periods within the labelled spans, which are too few to use whole.",
            );
            vec![
                by(
                    "table",
                    "Each labelled span is one sample. Or \"cycles\" or \"window\" within them.",
                ),
                cycles,
                windows,
            ]
        } else if 2 * entries.iter().filter(is_long).count() <= entries.len() {
            let shortest = entries.iter().map(|own| own.recording.frames()).min().unwrap_or(0);
            let length = Duration::Frames((shortest / 8).max(1) as f64).to_string();
            let short = by("window", "There are too few recordings to use them whole.").set(
                "segment.length",
                length,
                "",
            );
            vec![
                base.clone(),
                by(
                    "window",
                    "Windows of one second or 100 frames, as there are too few recordings to use them whole.",
                ),
                short,
            ]
        } else if has_labels {
            vec![windows, base.clone()]
        } else {
            vec![by("changes", "Long takes are cut where the activity changes."), windows]
        }
    }
}
