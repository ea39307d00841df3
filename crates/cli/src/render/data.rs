//! What a study's data are, and what `init` and `data get` have written.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use nnksc_commands::Initialised;
use nnksc_core::count_of;
use nnksc_fetch::Fetched;
use nnksc_study::{DataSummary, LeftOutFile};

use super::cells::comma_separated;
use crate::host::printable;

/// A line has room for so many classes or groups, and for so many files.
const SHOWN_NAMES: usize = 12;
const SHOWN_FILES: usize = 3;
/// More reasons than this would push the results off the screen.
const SHOWN_REASONS: usize = 6;

pub fn fetched(Fetched { name, train, test, downloaded }: &Fetched) -> String {
    let state = if *downloaded { "is downloaded" } else { "is already there" };
    let [train, test] = [train, test].map(|path| printable(&path.to_string_lossy()));
    format!("{name} {state}:\n{train}\n{test}\n")
}

pub fn initialised(Initialised { manifest, data, found, unfinished }: &Initialised) -> String {
    let manifest = printable(manifest);
    if let Some(data) = data {
        let summary = data_summary(data);
        return format!(
            "{summary}\n\nWrote {manifest}. Read it, and then start `nnksc run` on it.\n"
        );
    }
    let mut lines = found.clone();
    for marked in unfinished {
        lines.extend([String::new(), format!("line {}: {}", marked.line, marked.text)]);
        lines.extend(marked.help.iter().map(|help| format!("  {help}")));
    }
    let lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
    format!(
        "{}\n\nWrote {manifest}. Finish {}, and then start `nnksc run` on it.\n",
        lines.join("\n"),
        if unfinished.len() == 1 { "that line" } else { "those lines" }
    )
}

pub fn data_summary(data: &DataSummary) -> String {
    let sensors = data.sensors.iter();
    let sensors =
        sensors.map(|sensor| format!("{} ({})", sensor.name, count_of(sensor.channels, "channel")));
    let lists = [
        ("Sensors", comma_separated(sensors)),
        ("Prepared", data.preparation.join("; ")),
        ("Columns that are not channels", comma_separated(data.other_columns.clone())),
        ("Sections that are not read", comma_separated(data.other_sections.clone())),
    ];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    let mut lines = vec![data.in_words()];
    lines.extend([classes(data), groups(data), test_groups(data)].into_iter().flatten());
    lines.extend(lists.map(|(title, list)| format!("{title}: {list}")));
    lines.extend(left_out(&data.left_out));
    Vec::from_iter(lines.iter().map(|line| printable(line))).join("\n")
}

fn classes(data: &DataSummary) -> Option<String> {
    match &data.labels_from {
        Some(source) => Some(format!("Classes, from {source}: {}", counted(&data.class_counts))),
        None => data.has_labels.map(|_| {
            "No labels, so there is no accuracy; data.labels or {label} in data.name gives them"
                .into()
        }),
    }
}

fn groups(data: &DataSummary) -> Option<String> {
    let may_be_flattered = data.has_labels == Some(true) && data.tested.is_none();
    match &data.group_column {
        Some(column) if !data.shared_groups.is_empty() => {
            let shared = in_natural_order(&data.shared_groups).into_iter().cloned();
            Some(format!(
                "Groups, by {column}: {}; both learned from and tested: {}",
                counted(&data.group_counts),
                shortened(shared, SHOWN_NAMES)
            ))
        }
        Some(column) => Some(format!("Groups, by {column}: {}", counted(&data.group_counts))),
        None if may_be_flattered => {
            Some("No groups, so one person can be both learned from and tested".to_owned())
        }
        None => None,
    }
}

fn test_groups(data: &DataSummary) -> Option<String> {
    let tested = count_of(data.tested.filter(|_| !data.test_groups.is_empty())?, "sample");
    let names = in_natural_order(&data.test_groups).into_iter().cloned();
    Some(format!("Tested: {} ({tested}); the other groups train", shortened(names, SHOWN_NAMES)))
}

/// Each name with its number of samples. Of many, the rest are told by their range.
fn counted(counts: &BTreeMap<String, usize>) -> String {
    let names = in_natural_order(counts.keys());
    let list =
        shortened(names.iter().map(|&name| format!("{name} ({})", counts[name])), SHOWN_NAMES);
    let rest = || names.iter().skip(SHOWN_NAMES).map(|&name| counts[name]);
    match rest().min().zip(rest().max()) {
        Some((fewest, most)) if fewest < most => format!("{list} ({fewest} to {most} each)"),
        Some((_, count)) => format!("{list} ({count} each)"),
        None => list,
    }
}

/// Puts "s2" before "s10".
fn in_natural_order<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<&'a String> {
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|name| {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        (stem, name[stem.len()..].parse::<u64>().ok())
    });
    names
}

fn shortened(items: impl ExactSizeIterator<Item = String>, shown: usize) -> String {
    let rest = items.len().saturating_sub(shown);
    let list = comma_separated(items.take(shown));
    if rest == 0 { list } else { format!("{list} and {rest} more") }
}

/// A heading, and a line for each reason.
fn left_out(files: &[LeftOutFile]) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for LeftOutFile { path, reason } in files {
        by_reason.entry(reason).or_default().push(path.clone());
    }
    let is_cut_short = by_reason.len() > SHOWN_REASONS
        || by_reason.values().any(|paths| paths.len() > SHOWN_FILES);
    let hint = if is_cut_short { " (--json lists all)" } else { "" };
    let heading = format!("Left out, {}{hint}:", count_of(files.len(), "file"));
    let mut by_reason = Vec::from_iter(by_reason);
    by_reason.sort_by_key(|(_, paths)| Reverse(paths.len()));
    let lines = by_reason.into_iter().take(SHOWN_REASONS);
    let lines = lines.map(|(reason, paths)| {
        format!("  {}: {reason}", shortened(paths.into_iter(), SHOWN_FILES))
    });
    [heading].into_iter().chain(lines).collect()
}
