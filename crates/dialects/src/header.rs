//! Finds rows and values in a header, and makes the fields that several dialects have.

use nnksc_core::{Channel, Error, Kind};
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Table;
use nnksc_tables::heading::Field;
use nnksc_tables::number;

/// A dialect shows itself within so many filled rows.
const TOP_ROWS: usize = 40;
/// A column of times in seconds.
pub(crate) const SECONDS: Role = Role::Clock(Some(1.0));
/// Inertial sensors give their orientation in a room whose z points up.
pub(crate) const SENSOR_UP: Option<usize> = Some(2);

/// The filled rows above the first that starts with a number.
pub(crate) fn rows(table: &Table) -> impl Iterator<Item = usize> + Clone {
    let is_text = |&row: &usize| {
        table.filled_cells(row).next().is_some_and(|cell| number::parse_either_mark(cell).is_none())
    };
    table.rows.iter().copied().take_while(is_text)
}

/// The first row at the top of the header that has a cell which `fits`.
pub(crate) fn row_with(table: &Table, fits: impl Fn(&str) -> bool) -> Option<usize> {
    rows(table).take(TOP_ROWS).find(|&row| table.filled_cells(row).any(&fits))
}

/// The first row at the top of the header whose first cell is `key`, in either case.
pub(crate) fn row_of(table: &Table, key: &str) -> Option<usize> {
    rows(table).take(TOP_ROWS).find(|&row| table.cell(row, 0).eq_ignore_ascii_case(key))
}

/// The filled cells of a row, as one line of words.
pub(crate) fn line(table: &Table, row: usize) -> String {
    Vec::from_iter(table.filled_cells(row)).join(" ")
}

/// The positive number in "60Hz" or "148.1481 Hz".
pub(crate) fn hertz(text: &str) -> Option<f64> {
    number::parse_finite(text.trim().trim_end_matches("Hz").trim_end()).filter(|rate| *rate > 0.0)
}

/// 0 to 2 for "x", "y" or "z" in either case, and 3 for "w".
pub(crate) fn axis(letter: &str) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|known| known.eq_ignore_ascii_case(letter))
}

/// A part of a sensor's orientation, under the name that its file gives it.
pub(crate) fn orientation(name: &str, part: usize) -> Option<Field> {
    Field::channel(Channel { kind: Kind::Orientation(part), ..Channel::new(name, "") })
}

/// A channel that is used only if the manifest names it.
pub(crate) fn aside(channel: Channel) -> Option<Field> {
    Field::channel(Channel { is_aside: true, ..channel })
}

/// Says that a file shows its dialect, but has lost a part of its header.
pub(crate) fn incomplete(dialect: &str, lacking: &str) -> Error {
    Error::new(
        format!("this {dialect} file lacks {lacking}"),
        "export it again with its whole header, or name its columns as data.columns",
    )
}
