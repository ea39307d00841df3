//! Reads text as numbers.

use nnksc_core::{Error, Result};

/// Far above any measurement, and low enough that sums of squares stay finite.
const LARGEST: f64 = 1e100;
/// What stands for a missing value. The last three are how older Windows programs print NaN.
const GAP_MARKS: [&str; 11] =
    ["", "?", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "1.#qnan", "-1.#qnan", "-1.#ind"];

/// The most characters of a cell that a message quotes.
const EXCERPT_CHARS: usize = 40;
/// A cell with a decimal comma is copied to the stack. A longer one than this is no number.
const MAX_NUMBER_BYTES: usize = 64;

/// Reads a cell as a number. Text gives `None`, and a mark for a missing value gives NaN.
pub fn parse(cell: &str) -> Option<f64> {
    fast_float2::parse(cell).ok().or_else(|| {
        let unpadded = if cell.contains('#') { cell.trim_end_matches('0') } else { cell };
        if GAP_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(unpadded)) {
            return Some(f64::NAN);
        }
        fast_float2::parse(format!("-{}", cell.strip_prefix('−')?)).ok()
    })
}

/// Reads a cell as [`parse`] does, but also takes a comma as the decimal mark.
pub fn parse_either_mark(cell: &str) -> Option<f64> {
    let Some(comma) = cell.bytes().position(|byte| byte == b',') else { return parse(cell) };
    let mut buffer = [0; MAX_NUMBER_BYTES];
    let copy = buffer.get_mut(..cell.len())?;
    copy.copy_from_slice(cell.as_bytes());
    copy[comma] = b'.';
    parse(str::from_utf8(copy).ok()?)
}

/// Reads a cell as [`parse_either_mark`] does, but gives `None` for a value that is not usable.
pub fn parse_finite(cell: &str) -> Option<f64> {
    parse_either_mark(cell).filter(|&value| is_usable(value))
}

/// Reads a count, also as a spreadsheet writes it: "12.0".
pub fn parse_count(cell: &str) -> Option<usize> {
    let whole = parse_finite(cell).filter(|value| *value >= 0.0 && value.fract() == 0.0)?;
    Some(whole as usize)
}

pub fn is_usable(value: f64) -> bool {
    value.abs() <= LARGEST
}

/// Refuses a value that is past the limit. An infinity becomes NaN, and so a gap.
#[inline]
pub fn accept(value: f64) -> Result<f64> {
    match value {
        _ if is_usable(value) => Ok(value),
        _ if !value.is_finite() => Ok(f64::NAN),
        _ => Err(Error::new(
            format!("{value:e} is past the limit of {LARGEST:e}"),
            "correct the value, or leave it empty",
        )),
    }
}

/// Does [`accept`] for frames × channels, and says whether there is a gap.
/// `place` gets an error and its frame and column.
pub fn accept_all(
    values: &mut ndarray::Array2<f64>,
    place: impl Fn(Error, usize, usize) -> Error,
) -> Result<bool> {
    if values.fold(true, |are_usable, &value| are_usable & is_usable(value)) {
        return Ok(false);
    }
    for ((frame, column), value) in values.indexed_iter_mut() {
        *value = accept(*value).map_err(|error| place(error, frame, column))?;
    }
    Ok(true)
}

#[cold]
pub fn not_a_number(cell: &str) -> Error {
    let remedy = match cell.starts_with(|c: char| c.is_ascii_digit()) && cell.contains(':') {
        true => "if the column holds times, call it \"time\"; otherwise write a plain number",
        false => "write a plain number such as -1234.5, with no unit or thousands separator",
    };
    Error::new(format!("\"{}\" is not a number", excerpt(cell)), remedy)
}

/// Adds the numbers between `separator`s to `values`, as far as the first that is faulty.
pub fn scan_cells(text: &str, separator: u8, values: &mut Vec<f64>) -> Result<()> {
    let mut rest = Some(text);
    while let Some(text) = rest {
        let length = scan_cell(text, |byte| byte == separator, values)?;
        rest = text.get(length + 1..);
    }
    Ok(())
}

/// Does what [`scan_cells`] does, for numbers with any white space between them.
pub fn scan_words(text: &str, values: &mut Vec<f64>) -> Result<()> {
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() {
        let length = scan_cell(rest, |byte| byte.is_ascii_whitespace(), values)?;
        rest = rest[length..].trim_ascii_start();
    }
    Ok(())
}

/// Adds the first cell of `text` to `values`, and gives its length. Parsing finds the end of a
/// clean cell by itself, which saves a search.
#[inline(always)]
fn scan_cell(text: &str, ends: impl Fn(u8) -> bool, values: &mut Vec<f64>) -> Result<usize> {
    if let Ok((value, length)) = fast_float2::parse_partial(text)
        && is_usable(value)
        && text.as_bytes().get(length).is_none_or(|&next| ends(next))
    {
        values.push(value);
        return Ok(length);
    }
    let length = text.bytes().position(ends).unwrap_or(text.len());
    let cell = text[..length].trim().trim_matches('"');
    values.push(accept(parse_either_mark(cell).ok_or_else(|| not_a_number(cell))?)?);
    Ok(length)
}

/// The start of a cell, which in a broken file can be the rest of the file.
pub fn excerpt(cell: &str) -> String {
    match cell.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", &cell[..end]),
        None => cell.to_owned(),
    }
}
