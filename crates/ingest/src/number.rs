//! Reads cells as numbers.

use nnksc_core::{Error, Result};

use crate::Gaps;
use crate::table::Table;

/// Far above any measurement, and low enough that sums of squares stay finite.
const LARGEST: f64 = 1e100;
const GAP_MARKS: [&str; 7] = ["", "?", "na", "n/a", "#n/a", "null", "none"];

/// `None` for text. A mark for a missing value gives NaN.
pub(crate) fn parse(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok().or_else(|| {
        if GAP_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(cell)) {
            return Some(f64::NAN);
        }
        fast_float2::parse(format!("-{}", cell.strip_prefix('−')?)).ok()
    })
}

/// As [`parse`], with a comma also taken as the decimal mark.
pub(crate) fn parse_either_mark(cell: &str) -> Option<f64> {
    let Some(comma) = cell.bytes().position(|byte| byte == b',') else { return parse(cell) };
    let mut buffer = [0; 64];
    let copy = buffer.get_mut(..cell.len())?;
    copy.copy_from_slice(cell.as_bytes());
    copy[comma] = b'.';
    parse(str::from_utf8(copy).ok()?)
}

/// As [`parse_either_mark`]. Where `has_commas` gets set, [`check_commas_are_decimal`] is due.
#[inline]
pub(crate) fn parse_noting_commas(cell: &str, has_commas: &mut bool) -> Option<f64> {
    parse(cell).or_else(|| {
        *has_commas = true;
        parse_either_mark(cell)
    })
}

/// "1,234" is about 1 in Germany and 1234 in Britain. Something in the file must say which.
pub(crate) fn check_commas_are_decimal(
    table: &Table,
    rows: &[usize],
    columns: &[usize],
) -> Result<()> {
    let with = |mark: char| {
        let cells = columns.iter().flat_map(|&column| rows.iter().zip(table.column(column, rows)));
        cells.filter(move |(_, cell)| cell.contains(mark))
    };
    let could_group_thousands = |cell: &str| {
        let (before, after) = cell.trim_start_matches('-').split_once(',').unwrap_or_default();
        (1..=3).contains(&before.len()) && !before.starts_with('0') && after.len() == 3
    };
    let Some((&row, cell)) = with(',').next() else { return Ok(()) };
    let problem = if let Some((_, other)) = with('.').next() {
        format!("\"{cell}\" has a comma, but \"{other}\" has a decimal point")
    } else if table.separator != b';' && with(',').all(|c| could_group_thousands(c.1)) {
        format!("the comma in \"{cell}\" could be a decimal mark or a thousands separator")
    } else {
        return Ok(());
    };
    let remedy = "write every number with a decimal point and no thousands separator";
    Err(Error::new(problem, remedy).at_line(table.line(row)))
}

pub(crate) fn is_usable(value: f64) -> bool {
    value.abs() <= LARGEST
}

/// The value of a channel's `cell`, which was read as `parsed`.
pub(crate) fn accept(cell: &str, parsed: Option<f64>, gaps: Gaps) -> Result<f64> {
    match parsed {
        Some(value) if is_usable(value) => Ok(value),
        Some(value) if gaps == Gaps::Keep => Ok(if value.is_finite() { value } else { f64::NAN }),
        _ => Err(refusal(cell, parsed)),
    }
}

#[cold]
fn refusal(cell: &str, parsed: Option<f64>) -> Error {
    let (cell, fill) = (excerpt(cell), "fill in the value, or remove this frame or recording");
    match parsed {
        None => Error::new(
            format!("\"{cell}\" is not a number"),
            "write a plain number such as -1234.5, with no unit or thousands separator",
        ),
        Some(_) if cell.is_empty() => Error::new("the value is missing (NaN)", fill),
        Some(value) if value.is_nan() => {
            Error::new(format!("\"{cell}\" is a missing value (NaN)"), fill)
        }
        Some(value) if value.is_infinite() => Error::new(format!("\"{cell}\" is infinite"), fill),
        Some(_) => Error::new(format!("\"{cell}\" is past the limit of {LARGEST:e}"), fill),
    }
}

/// The start of a cell, which in a broken file can be the rest of the file.
pub(crate) fn excerpt(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &cell[..end]),
        None => cell.to_owned(),
    }
}

pub(crate) fn at_value(error: Error, frame: usize, channel: &str) -> Error {
    error.at(format_args!("frame {}, channel \"{channel}\"", frame + 1))
}
