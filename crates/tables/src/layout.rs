//! Finds where a recording's header and frames are, below any titles.

use nnksc_core::{Error, Result};

use crate::columns::{self, Role};
use crate::grid::Table;
use crate::names::all_differ;
use crate::number;

/// The last rows show which columns hold numbers.
const SAMPLED_ROWS: usize = 10;
/// A title that states the rate has no more cells than this.
const MAX_TITLE_CELLS: usize = 6;
/// The words before the number in a title that states the rate.
const RATE_TITLES: [&str; 8] = [
    "samplerate",
    "samplingrate",
    "framerate",
    "updaterate",
    "samplingfrequency",
    "samplefrequency",
    "frequency",
    "fps",
];

/// The rows of a table that hold its names, its units and its frames.
pub struct Layout<'a> {
    pub header: Option<usize>,
    pub units: Option<usize>,
    pub frames: &'a [usize],
}

impl<'a> Layout<'a> {
    pub fn find(table: &'a Table) -> Result<Self> {
        let rows = table.rows.as_slice();
        let last_rows = &rows[rows.len().saturating_sub(SAMPLED_ROWS)..];
        let numeric: Vec<usize> = (0..table.width())
            .filter(|&column| table.column(column, last_rows).any(is_value))
            .collect();
        let values_in =
            |row| numeric.iter().filter(|&&column| is_value(table.cell(row, column))).count();
        let names_a_role = |row| {
            numeric.iter().any(|&column| columns::role(table.cell(row, column)) != Role::Channel)
        };
        let is_frame = |&row: &usize| 2 * values_in(row) > numeric.len() && !names_a_role(row);
        let first = rows
            .iter()
            .position(is_frame)
            .or_else(|| rows.iter().position(|&row| values_in(row) > 0 && !names_a_role(row)));
        let Some(mut first) = first else {
            return Err(Error::new(
                "the recording is empty: there is no row of numbers",
                "write one frame a line, with commas, semicolons, tabs or spaces between the channels, or \
                 remove the file; if this is the label table, name it as data.labels",
            ));
        };

        // A frame with holes or typing errors must not pass for the header.
        let is_text = |&row: &usize| values_in(row) == 0 || names_a_role(row);
        let names_all =
            |row| numeric.iter().all(|&column| column == 0 || !table.cell(row, column).is_empty());
        if let Some(text) = rows[..first].iter().rposition(|row| is_text(row) && names_all(*row)) {
            let is_units = |&&row: &&usize| is_text(&row) && table.cells(row).all(columns::is_unit);
            first = text + 1 + rows[text + 1..first].iter().take_while(is_units).count();
        }
        // A title can stand above such a header, but a line that names every column is the header.
        let is_named = first > 0
            && numeric.len() > 1
            && is_text(&rows[first - 1])
            && names_all(rows[first - 1]);
        if !is_named && is_numbered_header(table, &rows[first..])? {
            first += 1;
        }
        let (header, units) = match rows[..first] {
            [.., header, units]
                if table.cells(units).all(columns::is_unit) && names_all(header) =>
            {
                (Some(header), Some(units))
            }
            [.., header] => (Some(header), None),
            [] => (None, None),
        };
        if let Some(header) = header
            && let Some(&above) = rows[..first].iter().find(|&&row| row + 1 == header)
            && numeric.len() > 1
            && all_differ(table.filled_cells(header))
            && is_text(&above)
            && names_all(above)
        {
            return Err(Error::new(
                format!("this line and line {} could both name the channels", table.line(above)),
                "keep one line of names; put units in brackets, and a blank line after a title",
            )
            .at_line(table.line(header)));
        }
        Ok(Self { header, units, frames: &rows[first..] })
    }
}

/// Reads the rate in a title such as "// Sample rate: 50.0Hz".
pub fn stated_rate(table: &Table, row: usize) -> Option<f64> {
    let title =
        table.filled_cells(row).take(MAX_TITLE_CELLS).collect::<Vec<_>>().join(" ").to_lowercase();
    let (key, value) = title.split_at(title.find(|c: char| c.is_ascii_digit())?);
    let value = value.trim_end_matches("hz").trim_end();
    let is_rate = RATE_TITLES.contains(&columns::name_key(key).trim_end_matches("hz"));
    if is_rate { number::parse_finite(value) } else { None }
}

/// A number, or a written mark for a missing one.
fn is_value(cell: &str) -> bool {
    !cell.is_empty() && number::parse_either_mark(cell).is_some()
}

/// pandas names the columns of a bare array 0, 1, 2, …, after an unnamed index if it writes one.
fn is_numbered_header(table: &Table, rows: &[usize]) -> Result<bool> {
    let has_index = table.cell(rows[0], 0).is_empty();
    let names = table.cells(rows[0]).skip(usize::from(has_index));
    let names: Vec<_> = names.take_while(|name| !name.is_empty()).collect();
    if names.is_empty() || (0..).zip(&names).any(|(number, name)| *name != format!("{number}")) {
        return Ok(false);
    }
    let has_fractions =
        || rows[1..].iter().any(|&row| table.cells(row).any(|cell| cell.contains(['.', ','])));
    match names.len() {
        _ if has_index => Ok(rows.len() > 1),
        1 => Ok(false),
        2 if has_fractions() => Err(Error::new(
            "\"0\" and \"1\" could be the channels' names or the first frame",
            "start the file with a line of names such as x,y",
        )
        .at_line(table.line(rows[0]))),
        _ => Ok(has_fractions()),
    }
}
