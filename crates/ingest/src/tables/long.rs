//! A long table holds several recordings, and has columns that say which a row belongs to.

use std::collections::{HashMap, HashSet};

use nnksc_core::{Error, Result, some_of};

use super::Sheet;
use super::columns::{Role, names_channels};
use super::frames::Column;
use crate::Options;
use crate::names::composed;

const SUMMARIES: [&str; 5] = ["total", "totals", "sum", "mean", "average"];

pub(super) struct Part {
    /// `None` where the table is one recording.
    pub id: Option<String>,
    pub frames: Vec<usize>,
}

/// The recordings, in the order of their first rows.
pub(super) fn divide(
    sheet: &Sheet,
    columns: &mut [Column],
    options: &Options,
) -> Result<Vec<Part>> {
    let keys = match &options.id {
        None => keys_by_name(sheet, columns),
        Some(names) => names.iter().map(|name| find(columns, name)).collect::<Result<_>>()?,
    };
    for (column, field) in columns.iter_mut().filter(|own| own.1.role == Role::CounterOrId) {
        field.role = if keys.contains(column) { Role::Id } else { Role::Counter };
    }
    if keys.is_empty() {
        return Ok(vec![Part { id: None, frames: (0..sheet.frames()).collect() }]);
    }
    let cells: Vec<Vec<_>> = keys.iter().map(|&key| filled_down(sheet, key).collect()).collect();
    let (mut parts, mut positions) = (Vec::<Part>::new(), HashMap::new());
    let mut position = 0;
    for frame in 0..sheet.frames() {
        if frame == 0 || cells.iter().any(|own| own[frame] != own[frame - 1]) {
            let key: Vec<_> = cells.iter().map(|own| own[frame]).collect();
            if key.contains(&"") {
                let error = Error::new("this row has no id", "give every row its recording's id");
                return Err(sheet.locate(error, frame));
            }
            position = *positions.entry(key).or_insert_with_key(|key| {
                parts.push(Part { id: Some(composed(&key.join("/"))), frames: Vec::new() });
                parts.len() - 1
            });
        }
        parts[position].frames.push(frame);
    }
    let is_summary = |own: &&Part| {
        own.frames.len() == 1
            && SUMMARIES.iter().any(|word| cells[0][own.frames[0]].eq_ignore_ascii_case(word))
    };
    if let Some(Part { frames, .. }) = parts.iter().find(is_summary) {
        let problem = format!("\"{}\" stands where a recording's id belongs", cells[0][frames[0]]);
        return Err(
            sheet.locate(Error::new(problem, "remove the rows that are not frames"), frames[0])
        );
    }
    Ok(parts)
}

/// People write an id on its first row alone, and merged cells are saved so.
fn filled_down(sheet: &Sheet, column: usize) -> impl Iterator<Item = &str> {
    sheet.texts(column).scan("", |last, cell| {
        *last = if cell.is_empty() { last } else { cell };
        Some(*last)
    })
}

/// The id column if it tells the recordings apart, and otherwise also the person and the trial.
/// A column that is constant names the whole file, and one that never repeats numbers its rows.
fn keys_by_name(sheet: &Sheet, columns: &[Column]) -> Vec<usize> {
    let distinct = |keys: &[usize]| {
        let mut cells: Vec<_> = keys.iter().map(|&key| filled_down(sheet, key)).collect();
        let (mut seen, mut key) = (HashSet::new(), Vec::new());
        for _ in 0..sheet.frames() {
            key.clear();
            key.extend(cells.iter_mut().flat_map(Iterator::next));
            if !seen.contains(&key) {
                seen.insert(key.clone());
            }
        }
        seen.len()
    };
    let divides = |(column, field): &&Column| match field.role {
        Role::Id | Role::Take => (2..sheet.frames()).contains(&distinct(&[*column])),
        // A counter that starts anew with each recording repeats too, but never on the next row.
        Role::CounterOrId => {
            let repeats =
                sheet.texts(*column).zip(sheet.texts(*column).skip(1)).filter(|(a, b)| a == b);
            4 * repeats.count() > 3 * sheet.frames() && distinct(&[*column]) > 1
        }
        _ => false,
    };
    let dividing: Vec<_> = columns.iter().filter(divides).collect();
    let all: Vec<_> = dividing.iter().map(|own| own.0).collect();
    let mut ids = dividing.iter().filter(|own| own.1.role != Role::Take).map(|own| vec![own.0]);
    ids.find(|id| all.len() == 1 || distinct(id) == distinct(&all)).unwrap_or(all)
}

fn find(columns: &[Column], name: &str) -> Result<usize> {
    let found = columns.iter().find(|own| own.1.channel.name.eq_ignore_ascii_case(name));
    found.map(|own| own.0).ok_or_else(|| {
        let names = some_of(columns.iter().map(|own| &own.1.channel.name));
        Error::new(format!("there is no id column \"{name}\", only {names}"), "correct data.id")
    })
}

/// Rows that take turns among sensors would pass for the frames of one.
pub(super) fn check_is_wide(sheet: &Sheet, others: &[Column]) -> Result<()> {
    let varies = |column| sheet.texts(column).any(|cell| Some(cell) != sheet.texts(column).next());
    match others.iter().find(|own| names_channels(&own.1.channel.name) && varies(own.0)) {
        None => Ok(()),
        Some((_, field)) => Err(Error::new(
            format!("the column \"{}\" gives the rows to different channels", field.channel.name),
            "pivot the table, so that each row is one frame and each channel has a column",
        )),
    }
}
