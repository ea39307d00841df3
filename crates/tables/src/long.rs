//! A long table holds several recordings, and has columns that say which a row belongs to.

use std::collections::{HashMap, HashSet};

use nnksc_core::{Error, Result, some_of};

use crate::columns::{Role, names_channels};
use crate::grid::{Sheet, forward_filled};
use crate::heading::Column;
use crate::names::composed;
use crate::people::names_a_person;

/// The words with which a spreadsheet's user marks a row that sums up the others.
const SUMMARIES: [&str; 5] = ["total", "totals", "sum", "mean", "average"];

/// The frames of one recording in a table.
pub struct Part {
    /// The recording's id, which is `None` where the table is one recording.
    pub id: Option<String>,
    pub frames: Vec<usize>,
}

/// Divides the frames into recordings, in the order of their first rows.
pub fn divide(
    sheet: &Sheet,
    columns: &mut [Column],
    id_columns: Option<&[String]>,
) -> Result<Vec<Part>> {
    let keys = match id_columns {
        None => keys_by_name(sheet, columns),
        Some(names) => names.iter().map(|name| find(columns, name)).collect::<Result<_>>()?,
    };
    for Column { position, field } in
        columns.iter_mut().filter(|column| column.field.role == Role::CounterOrId)
    {
        field.role = if keys.contains(position) { Role::Id } else { Role::Counter };
    }
    if keys.is_empty() {
        return Ok(vec![Part { id: None, frames: (0..sheet.frames()).collect() }]);
    }
    let cells: Vec<Vec<_>> = keys.iter().map(|&key| filled_down(sheet, key).collect()).collect();
    let mut parts = Vec::<Part>::new();
    let mut positions = HashMap::new();
    let mut position = 0;
    for frame in 0..sheet.frames() {
        if frame == 0 || cells.iter().any(|column| column[frame] != column[frame - 1]) {
            let key: Vec<_> = cells.iter().map(|column| column[frame]).collect();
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
    let is_summary = |part: &&Part| {
        part.frames.len() == 1
            && SUMMARIES.iter().any(|word| cells[0][part.frames[0]].eq_ignore_ascii_case(word))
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
    forward_filled(sheet.texts(column))
}

/// The id column if it tells the recordings apart, and otherwise also the person and the trial.
/// A column that is constant names the whole file, and one that never repeats numbers its rows.
fn keys_by_name(sheet: &Sheet, columns: &[Column]) -> Vec<usize> {
    let distinct = |keys: &[usize]| {
        let mut cells: Vec<_> = keys.iter().map(|&key| filled_down(sheet, key)).collect();
        let mut seen = HashSet::new();
        let mut key = Vec::new();
        for _ in 0..sheet.frames() {
            key.clear();
            key.extend(cells.iter_mut().flat_map(Iterator::next));
            if !seen.contains(&key) {
                seen.insert(key.clone());
            }
        }
        seen.len()
    };
    let comes_in_runs = |position: usize| {
        let neighbours = sheet.texts(position).zip(sheet.texts(position).skip(1));
        let repeats = neighbours.filter(|(cell, next)| cell == next).count();
        4 * repeats > 3 * sheet.frames() && distinct(&[position]) > 1
    };
    let divides = |column: &&Column| match column.field.role {
        Role::Id | Role::Take => (2..sheet.frames()).contains(&distinct(&[column.position])),
        // A counter that starts anew with each recording repeats too, but never on the next row.
        Role::CounterOrId => comes_in_runs(column.position),
        // "pid" or "driver" may also name a signal.
        Role::Channel => names_a_person(column.name()) && comes_in_runs(column.position),
        _ => false,
    };
    let dividing: Vec<_> = columns.iter().filter(divides).collect();
    let all_keys: Vec<_> = dividing.iter().map(|column| column.position).collect();
    let ids =
        dividing.iter().filter(|column| matches!(column.field.role, Role::Id | Role::CounterOrId));
    let is_enough = |id: &Vec<usize>| all_keys.len() == 1 || distinct(id) == distinct(&all_keys);
    ids.map(|column| vec![column.position]).find(is_enough).unwrap_or(all_keys)
}

fn find(columns: &[Column], name: &str) -> Result<usize> {
    let found = columns.iter().find(|column| column.name().eq_ignore_ascii_case(name));
    found.map(|column| column.position).ok_or_else(|| {
        let names = some_of(columns.iter().map(Column::name));
        Error::new(format!("there is no id column \"{name}\", only {names}"), "correct data.id")
    })
}

/// Refuses rows that take turns among sensors, which would pass for the frames of one.
pub fn check_is_wide(sheet: &Sheet, others: &[Column]) -> Result<()> {
    let varies = |column| sheet.texts(column).any(|cell| Some(cell) != sheet.texts(column).next());
    match others.iter().find(|column| names_channels(column.name()) && varies(column.position)) {
        None => Ok(()),
        Some(column) => Err(Error::new(
            format!("the column \"{}\" gives the rows to different channels", column.name()),
            "pivot the table, so that each row is one frame and each channel has a column",
        )),
    }
}
