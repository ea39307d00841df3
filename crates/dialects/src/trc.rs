//! TRC, of Motion Analysis and OpenSim: a row of keys and one of their values, a row of markers
//! after Frame# and Time, and a row of axes.

use nnksc_core::{Channel, Error, Result};
use nnksc_tables::columns::{Role, name_key};
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::names::{UniqueNames, is_unlabelled_marker};
use nnksc_tables::number;

use crate::description::Description;
use crate::header::{self, SECONDS};

pub fn describe(table: &Table) -> Result<Description> {
    let starting = |word: &str| {
        let starts = |row| {
            table.filled_cells(row).next().is_some_and(|cell| name_key(cell).starts_with(word))
        };
        table.rows.iter().copied().find(|&row| starts(row)).ok_or_else(|| {
            Error::new(
                "this is not a whole TRC file: its line of DataRate or of Frame# is missing",
                "export it again, with all five lines of its header",
            )
        })
    };
    let keys = starting("datarate")?;
    let markers = starting("frame")?;
    // Writers pad these two rows with more tabs, or with spaces.
    let words = |row| table.filled_cells(row).flat_map(str::split_whitespace);
    let value = |key: &str| {
        let mut pairs = words(keys).zip(words(*table.rows_below(keys).first()?));
        pairs.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    };
    let is_axes = |row: &&usize| {
        table.filled_cells(**row).all(|cell| cell.starts_with(['X', 'Y', 'Z', 'x', 'y', 'z']))
    };
    let last = *table.rows_below(markers).first().filter(is_axes).unwrap_or(&markers);

    let cells: Vec<_> = table.cells(markers).skip(2).collect();
    let is_spaced = cells.chunks(3).all(|marker| marker[1..].iter().all(|cell| cell.is_empty()));
    let mut names: Vec<_> = match is_spaced {
        true => cells.into_iter().step_by(3).collect(),
        false => cells.into_iter().filter(|name| !name.is_empty()).collect(),
    };
    let count = value("NumMarkers").and_then(number::parse_count).unwrap_or(0);
    while names.len() > count && names.last() == Some(&"") {
        names.pop();
    }
    let mut unique = UniqueNames::default();
    let unit = value("Units").unwrap_or_default();
    let points = names.into_iter().flat_map(|name| {
        let name = unique.name(if name.is_empty() { "unnamed" } else { name });
        let is_aside = is_unlabelled_marker(&name);
        [0, 1, 2].map(|axis| {
            Field::channel(Channel { is_aside, ..Channel::position(&name, axis, unit) })
        })
    });
    let first = [Field::with_role("Frame#", Role::Counter), Field::with_role("Time", SECONDS)];
    let heading = Heading {
        rate: value("DataRate").and_then(header::hertz),
        has_markers: true,
        declared_frames: value("NumFrames").and_then(number::parse_count),
        ..Heading::on_rows(table, markers, last, first.into_iter().chain(points).collect())
    };
    Ok(Description::new("TRC", heading))
}
