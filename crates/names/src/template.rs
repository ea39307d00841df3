//! Compares the names of files, and finds the text that they share and the fields that differ.

use std::collections::BTreeSet;
use std::path::Path;

use nnksc_ingest::stem;

use crate::words::is_sensor;

/// Names are divided at the first of these that nearly all of them have.
const SEPARATORS: [&str; 4] = ["_", "-", " ", "."];
/// One name in so many may be a stray, which the template need not fit.
const NAMES_PER_STRAY: usize = 20;
/// Letters before a number that are fewer make a code with it, as in "D01" and "SA01".
const MIN_WORD_LETTERS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Text(String),
    /// A part that only some names have.
    Optional,
    Number,
    Word,
}

/// The pieces of paths, which are given below their common folder and with "/" between names.
pub(crate) fn pieces_of_paths(paths: &[&str]) -> Vec<Piece> {
    let rows: Vec<Vec<_>> = paths.iter().map(|path| path.rsplit('/').collect()).collect();
    let depth = usual_least(rows.iter().map(Vec::len));
    let rows: Vec<_> = rows.iter().filter(|row| row.len() >= depth).collect();
    let mut pieces = Vec::new();
    for level in (1..depth).rev() {
        let folders: Vec<_> = rows.iter().map(|row| row[level].to_owned()).collect();
        pieces.extend(pieces_of_folders(&folders));
        pieces.push(Piece::Text("/".to_owned()));
    }
    let stems: Vec<_> = rows.iter().map(|row| stem(Path::new(row[0]))).collect();
    pieces.extend(pieces_of(&stems));
    let endings = rows.iter().zip(&stems).map(|(row, stem)| row[0].strip_prefix(stem.as_str()));
    // A pattern with no ending fits every ending.
    if let [Some(ending)] = Vec::from_iter(BTreeSet::from_iter(endings))[..] {
        pieces.push(Piece::Text(ending.to_owned()));
    }
    pieces
}

/// Folders that are named in words alone, such as "swipe_left", are one field.
fn pieces_of_folders(folders: &[String]) -> Vec<Piece> {
    let has_digits = folders.iter().any(|folder| folder.contains(is_digit));
    if has_digits || are_equal(folders) { pieces_of(folders) } else { vec![Piece::Word] }
}

fn pieces_of(values: &[String]) -> Vec<Piece> {
    if are_equal(values) {
        return vec![Piece::Text(values[0].clone())];
    } else if are_sensors(values) || values.iter().all(|value| is_stamp(value)) {
        return vec![Piece::Word];
    }
    let divided = SEPARATORS.iter().find_map(|separator| divided_at(separator, values));
    divided.unwrap_or_else(|| divided_at_digits(values))
}

fn divided_at(separator: &str, values: &[String]) -> Option<Vec<Piece>> {
    let rows: Vec<Vec<_>> = values.iter().map(|value| value.split(separator).collect()).collect();
    let width = usual_least(rows.iter().map(Vec::len));
    let is_decimal = |row: &Vec<&str>| row[0].ends_with(is_digit) && row[1].starts_with(is_digit);
    let rows: Vec<_> = rows.into_iter().filter(|row| row.len() >= width).collect();
    if width < 2 || (separator == "." && rows.iter().all(is_decimal)) {
        return None;
    }
    let columns_with = |wide: usize| columns_of(&rows, width, wide, separator);
    let variety =
        |wide: &usize| columns_with(*wide).iter().map(|cells| shapes(cells)).sum::<usize>();
    let is_even = rows.iter().all(|row| row.len() == width);
    let wide = if is_even { width - 1 } else { (0..width).rev().min_by_key(variety)? };

    // A tag such as "run-2" that only some names have is no part of the value before it.
    let is_tag = |part: &&str| part.contains(is_digit) || part.contains('-');
    let has_tags = wide + 1 < width
        && !is_even
        && rows.iter().all(|row| row[wide + 1..=wide + row.len() - width].iter().all(is_tag));
    let mut columns = columns_with(wide + usize::from(has_tags));
    let untagged = has_tags.then(|| pieces_of(&columns_with(wide)[wide + 1]));
    if columns.iter().any(|cells| cells.iter().any(String::is_empty) && !are_equal(cells)) {
        return None;
    } else if !has_tags {
        columns = with_sensors_merged(columns, separator);
    }
    let mut parts: Vec<_> = columns.iter().map(|cells| pieces_of(cells)).collect();
    if let Some(untagged) = untagged.filter(|pieces| matches!(pieces[0], Piece::Text(_))) {
        parts[wide + 1] = [vec![Piece::Optional], untagged].concat();
    }
    Some(parts.join(&Piece::Text(separator.to_owned())))
}

/// Lines up rows in `width` columns. What a row has beyond those goes into the column `wide`.
fn columns_of(rows: &[Vec<&str>], width: usize, wide: usize, separator: &str) -> Vec<Vec<String>> {
    let cell = |row: &Vec<&str>, column: usize| {
        let surplus = row.len() - width;
        let first = if column > wide { column + surplus } else { column };
        let last = if column >= wide { column + surplus } else { column };
        row[first..=last].join(separator)
    };
    (0..width).map(|column| rows.iter().map(|row| cell(row, column)).collect()).collect()
}

/// Makes one field of "accel_phone", since only one field can be the sensor.
fn with_sensors_merged(columns: Vec<Vec<String>>, separator: &str) -> Vec<Vec<String>> {
    let mut merged: Vec<Vec<String>> = Vec::new();
    for cells in columns {
        match merged.last_mut() {
            Some(earlier) if are_sensors(earlier) && are_sensors(&cells) => {
                for (joined, cell) in earlier.iter_mut().zip(cells) {
                    *joined = format!("{joined}{separator}{cell}");
                }
            }
            _ => merged.push(cells),
        }
    }
    merged
}

fn are_sensors(values: &[String]) -> bool {
    let fits = |value: &String| !value.contains(is_digit) && is_sensor(value);
    !are_equal(values) && BTreeSet::from_iter(values).into_iter().all(fits)
}

/// Divides values such as "S001C002" and "walk1" where letters and digits meet.
fn divided_at_digits(values: &[String]) -> Vec<Piece> {
    let rows: Vec<_> = values.iter().map(|value| runs(value)).collect();
    let width = usual_least(rows.iter().map(Vec::len));
    let rows: Vec<_> = rows.into_iter().filter(|row| row.len() >= width).collect();
    let starts_with_digit = |row: &Vec<&str>| row[0].starts_with(is_digit);
    if width == 0 || rows.iter().any(|row| starts_with_digit(row) != starts_with_digit(&rows[0])) {
        return vec![Piece::Word];
    }
    let is_word = |cell: &String| cell.chars().count() >= MIN_WORD_LETTERS;
    let piece_of = |cells: &Vec<String>| match cells {
        _ if are_equal(cells) => Some(Piece::Text(cells[0].clone())),
        _ if cells.iter().all(|cell| cell.chars().all(is_digit)) => Some(Piece::Number),
        _ if cells.iter().all(|cell| is_word(cell) || cell.contains(is_digit)) => Some(Piece::Word),
        _ => None,
    };
    let columns = columns_of(&rows, width, width - 1, "");
    let pieces: Option<Vec<_>> = columns.iter().map(piece_of).collect();
    // No pattern can tell where one word ends and the next begins.
    let can_be_read = |pieces: &Vec<Piece>| !pieces.ends_with(&[Piece::Word, Piece::Word]);
    pieces.filter(can_be_read).unwrap_or(vec![Piece::Word])
}

/// The runs of digits in a value, and those of all else.
pub(crate) fn runs(value: &str) -> Vec<&str> {
    let mut runs = Vec::new();
    let mut rest = value;
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|letter| is_digit(letter) != is_digit(first)).unwrap_or(rest.len());
        runs.push(&rest[..end]);
        rest = &rest[end..];
    }
    runs
}

/// How many numbers a name holds.
pub(crate) fn count_numbers(name: &str) -> usize {
    runs(name).iter().filter(|run| run.starts_with(is_digit)).count()
}

/// How many different values there are, if all numbers count as the same.
fn shapes(values: &[String]) -> usize {
    let shape = |value| {
        let blank = |run: &&str| if run.starts_with(is_digit) { "0" } else { run }.to_owned();
        runs(value).iter().map(blank).collect::<String>()
    };
    values.iter().map(|value| shape(value)).collect::<BTreeSet<_>>().len()
}

/// Whether a value is a date, with or without a time, or a serial number.
pub(crate) fn is_stamp(value: &str) -> bool {
    /// "2019-01-11" has so many digits, and a serial number at least as many places.
    const DATE_DIGITS: usize = 8;
    let digits = value.chars().filter(|&letter| is_digit(letter)).count();
    let is_dated = ["19", "20"].iter().any(|century| value.starts_with(century))
        && digits >= DATE_DIGITS
        && value.chars().all(|letter| is_digit(letter) || "-_.:TZ ".contains(letter));
    // Codes such as "A001C002" are hexadecimal too, but have leading zeros.
    let is_serial = value.len() >= DATE_DIGITS
        && digits > 0
        && value.chars().all(|letter| letter.is_ascii_hexdigit())
        && !runs(value).iter().skip(1).step_by(2).any(|run| run.starts_with("00"));
    is_dated || is_serial
}

/// The least of some counts, apart from those of strays.
fn usual_least(counts: impl Iterator<Item = usize>) -> usize {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts[counts.len() / NAMES_PER_STRAY]
}

fn are_equal(values: &[String]) -> bool {
    values.iter().all(|value| *value == values[0])
}

fn is_digit(letter: char) -> bool {
    letter.is_ascii_digit()
}
