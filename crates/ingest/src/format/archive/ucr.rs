//! The UCR archive's text: on each line a label, and then the values of one channel.

use std::collections::HashSet;
use std::path::Path;

use nnksc_core::{Error, Result};
use nnksc_tables::endings::stem;
use nnksc_tables::number;
use nnksc_tables::text::filled_lines;

use super::{Series, each_line};
use crate::Entry;

const SEPARATORS: [char; 3] = ['\t', ';', ','];
/// So many lines are enough to show whether the first column holds classes.
const SAMPLED_LINES: usize = 200;
/// Recordings with fewer channels than this are far more common than series as short.
const USUAL_LENGTH: usize = 24;

/// A line, split after its first cell.
struct Row<'a> {
    label: &'a str,
    values: &'a str,
    /// What separates the values. `None` stands for spaces.
    separator: Option<char>,
}

/// Whether a text table is of this format. Nothing in such a file tells it from one recording
/// without a header, but the archive's file names do.
pub(crate) fn detect(text: &str, path: &Path) -> Result<bool> {
    let Some((_, first)) = rows_of(text).next() else { return Ok(false) };
    // With spaces between the values, a line of words may well be their names.
    if !first.contains(SEPARATORS) && filled_lines(text).next().is_some_and(|(_, top)| top != first)
    {
        return Ok(false);
    }
    let Some(first) = Row::split(first) else { return Ok(false) };
    let mut values = Vec::new();
    if number::parse_finite(first.label).is_none() || first.scan(&mut values).is_err() {
        return Ok(false);
    }
    let rows: Vec<_> =
        rows_of(text).take(SAMPLED_LINES).filter_map(|(_, line)| Row::split(line)).collect();
    let is_whole = |label| number::parse_finite(label).is_some_and(|value| value.fract() == 0.0);
    let classes = rows.iter().map(|row| row.label).collect::<HashSet<_>>().len();
    let has_fractions = values.iter().any(|value| value.fract().abs() > 0.0);
    let stem = stem(path);
    let is_named = stem.ends_with("_TRAIN") || stem.ends_with("_TEST");
    match rows.iter().all(|row| is_whole(row.label)) {
        true if is_named => Ok(true),
        true if values.len() >= USUAL_LENGTH && has_fractions && 2 * classes <= rows.len() => {
            Err(Error::new(
                "each line could be one frame, or a label and a whole recording as in the UCR archive",
                "set data.format = \"csv\" for frames, or \"ucr\" for recordings",
            ))
        }
        _ => Ok(false),
    }
}

pub(crate) fn parse(text: &str, name: &str) -> Result<Vec<Entry>> {
    each_line(rows_of(text), name, |line| {
        let row = Row::split(line).unwrap_or(Row { label: line, values: "", separator: None });
        let mut series = Series::for_text(row.values);
        series.add_channel(row.values, |values| row.scan(values))?;
        // MATLAB wrote the class 1 as 1.0000000e+00.
        let label =
            number::parse_finite(row.label).map_or(row.label.to_owned(), |class| class.to_string());
        series.finish(Some(label), true)
    })
}

/// The numbered lines that have cells, from below any titles and comments.
fn rows_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_title = |line: &str| {
        line.starts_with('#')
            || line.starts_with(char::is_alphabetic)
                && !line.trim_end_matches(SEPARATORS).contains(SEPARATORS)
    };
    let filled = filled_lines(text).filter(|(_, line)| !line.trim_matches(SEPARATORS).is_empty());
    filled.skip_while(move |(_, line)| is_title(line))
}

impl<'a> Row<'a> {
    /// Gives `None` for a line of one cell.
    fn split(line: &'a str) -> Option<Self> {
        let separator = SEPARATORS.into_iter().find(|&separator| line.contains(separator));
        let (label, values) = line.split_once(separator.unwrap_or(' '))?;
        Some(Self { label: label.trim().trim_matches('"'), values, separator })
    }

    fn scan(&self, values: &mut Vec<f64>) -> Result<()> {
        match self.separator {
            Some(separator) => number::scan_cells(self.values, separator as u8, values),
            None => number::scan_words(self.values, values),
        }
    }
}
