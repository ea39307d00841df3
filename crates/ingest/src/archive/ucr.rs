//! The UCR archive's text: on each line a label, and then the values of one channel.

use std::collections::HashSet;
use std::path::Path;

use nnksc_core::{Error, Result};

use super::{Series, each_line};
use crate::sources::filled_lines;
use crate::{Entry, number};

const SEPARATORS: [char; 3] = ['\t', ';', ','];
const SAMPLED_LINES: usize = 200;
/// Recordings with fewer channels than this are far more common than series as short.
const USUAL_LENGTH: usize = 24;

/// Nothing in such a file tells it from one recording without a header. The archive's names do.
pub(crate) fn is_meant(text: &str, path: &Path) -> Result<bool> {
    let Some((_, first)) = rows_of(text).next() else { return Ok(false) };
    let mut values = Vec::new();
    // With spaces between the values, a line of words may well be their names.
    if !first.contains(SEPARATORS) && filled_lines(text).next().is_some_and(|own| own.1 != first) {
        return Ok(false);
    }
    if split(first).is_none_or(|(label, rest, separator)| {
        number::parse_finite(label).is_none() || scan(rest, separator, &mut values).is_err()
    }) {
        return Ok(false);
    }
    let rows: Vec<_> = rows_of(text).take(SAMPLED_LINES).filter_map(|l| split(l.1)).collect();
    let is_whole = |label| number::parse_finite(label).is_some_and(|value| value.fract() == 0.0);
    let classes = rows.iter().map(|row| row.0).collect::<HashSet<_>>().len();
    let has_fractions = values.iter().any(|value| value.fract().abs() > 0.0);
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_named = stem.ends_with("_TRAIN") || stem.ends_with("_TEST");
    match rows.iter().all(|row| is_whole(row.0)) {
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
        let (label, rest, separator) = split(line).unwrap_or((line, "", None));
        let mut series = Series::for_text(rest);
        series.add_channel(rest, |values| scan(rest, separator, values))?;
        // MATLAB wrote the class 1 as 1.0000000e+00.
        let label = number::parse_finite(label).map_or(label.to_owned(), |v| v.to_string());
        series.finish(Some(label), true)
    })
}

/// Without empty rows, and without the titles and comments above them.
fn rows_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_title = |line: &str| {
        line.starts_with('#')
            || line.starts_with(char::is_alphabetic)
                && !line.trim_end_matches(SEPARATORS).contains(SEPARATORS)
    };
    let filled = filled_lines(text).filter(|own| !own.1.trim_matches(SEPARATORS).is_empty());
    filled.skip_while(move |own| is_title(own.1))
}

/// The label, the rest, and what separates the values if spaces do not.
fn split(line: &str) -> Option<(&str, &str, Option<char>)> {
    let separator = SEPARATORS.into_iter().find(|&separator| line.contains(separator));
    let (label, rest) = line.split_once(separator.unwrap_or(' '))?;
    Some((label.trim().trim_matches('"'), rest, separator))
}

fn scan(text: &str, separator: Option<char>, values: &mut Vec<f64>) -> Result<()> {
    match separator {
        Some(separator) => number::scan_cells(text, separator as u8, values),
        None => number::scan_words(text, values),
    }
}
