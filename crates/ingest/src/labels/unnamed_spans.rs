//! Proposes names for the columns of a table of segments that has no header.

use std::collections::HashSet;

use nnksc_core::Silent;
use nnksc_tables::endings::stem;
use nnksc_tables::grid::Table;
use nnksc_tables::names::all_differ;
use nnksc_tables::number;

use super::fields::{FieldColumn, FieldIndex, comparable, field_names, value_of};
use super::ids::Ids;
use crate::table_file::read_span_cells;
use crate::{Entry, SourceFile};

/// What stands for a column whose meaning the table does not show.
const UNKNOWN: &str = "?";
/// A table of more columns than this is a recording.
const MAX_COLUMNS: usize = 12;

/// Proposes `segment.columns`, with "?" for a column that it cannot tell. A table gives `None`
/// unless its rows name most of the recordings, by their ids or by the fields of their names, and
/// each row has a start and then an end.
pub fn span_columns(file: &SourceFile, entries: &[Entry]) -> Option<Vec<String>> {
    let table = read_span_cells(file, &Silent).ok()?;
    let rows = table.rows.as_slice();
    let width = Some(table.width_of(rows)).filter(|&width| width <= MAX_COLUMNS)?;
    let mut names = vec![UNKNOWN.to_owned(); width];
    let recordings = match recordings_by_id(&table, entries) {
        Some((column, recordings)) => {
            names[column] = "recording".to_owned();
            recordings
        }
        None => {
            let columns = columns_of_fields(&table, entries);
            columns.iter().for_each(|key| names[key.column] = key.field.clone());
            let index = FieldIndex::new(&columns, entries);
            rows.iter().map(|&row| only(index.find(&table, row))).collect()
        }
    };
    let named: HashSet<_> = recordings.iter().flatten().collect();
    if 2 * named.len() <= entries.len() || names.iter().all(|name| name == UNKNOWN) {
        return None;
    }

    let numbers = |column| -> Option<Vec<_>> {
        let cells = table.column(column, rows).map(number::parse_finite);
        cells.collect::<Option<_>>().filter(|_| names[column] == UNKNOWN)
    };
    // A column of classes can also lie below the starts, but then the spans would overlap.
    let pairs = (1..width).filter_map(|end| Some((end, numbers(end - 1)?, numbers(end)?)));
    let mut ordered =
        pairs.filter(|(_, starts, ends)| starts.iter().zip(ends).all(|(start, end)| start <= end));
    let (end, starts, ends) = ordered.next_back()?;
    let marks = recordings.iter().zip(&starts).filter(|(recording, _)| recording.is_some());
    if !all_differ(marks.map(|(recording, start)| (recording, start.to_bits()))) {
        return None;
    }
    if let Some(unit) = unit_of(&starts, &ends, &recordings, entries) {
        names[end - 1] = format!("start_{unit}");
        names[end] = format!("end_{unit}");
    }
    let is_free = |&column: &usize| names[column] == UNKNOWN && ![end - 1, end].contains(&column);
    if let Some(label) = only(&Vec::from_iter((0..width).filter(is_free))) {
        names[label] = "label".to_owned();
    }
    Some(names)
}

fn only(positions: &[usize]) -> Option<usize> {
    if let [only] = positions { Some(*only) } else { None }
}

/// The column that names the most recordings by their ids, and the recording of each row.
fn recordings_by_id(table: &Table, entries: &[Entry]) -> Option<(usize, Vec<Option<usize>>)> {
    let ids: Vec<_> = entries.iter().map(|entry| entry.recording.id.clone()).collect();
    let ids = Ids::of_names(&ids);
    let find = |cell: &str| only(ids.find(cell)).or(only(ids.find(&stem(cell.as_ref()))));
    let columns = (0..table.width())
        .rev()
        .map(|column| (column, table.column(column, &table.rows).map(find).collect::<Vec<_>>()));
    let count = |recordings: &[Option<usize>]| recordings.iter().flatten().count();
    let best = columns.max_by_key(|(_, recordings)| count(recordings));
    best.filter(|(_, recordings)| 2 * count(recordings) > table.rows.len())
}

/// Gives each field the first column that, with those of the other fields, names most recordings.
/// The field with the most values goes first, as the fewest columns can pass for it.
fn columns_of_fields(table: &Table, entries: &[Entry]) -> Vec<FieldColumn> {
    let variety = |field: &str| {
        let values = entries.iter().filter_map(|entry| value_of(entry, field));
        values.map(comparable).collect::<HashSet<_>>().len()
    };
    let mut fields = field_names(entries);
    fields.sort_by_cached_key(|field| std::cmp::Reverse(variety(field)));
    let mut chosen = Vec::<FieldColumn>::new();
    for field in fields {
        let key = |column| FieldColumn { column, field: field.to_owned() };
        let count_named = |column| {
            let columns = [chosen.as_slice(), &[key(column)]].concat();
            let index = FieldIndex::new(&columns, entries);
            let found: HashSet<_> = table.rows.iter().map(|&row| index.find(table, row)).collect();
            found.into_iter().map(<[_]>::len).sum::<usize>()
        };
        let free =
            (0..table.width()).filter(|&column| chosen.iter().all(|key| key.column != column));
        let best =
            free.rev().map(|column| (column, count_named(column))).max_by_key(|&(_, count)| count);
        if let Some((column, _)) = best.filter(|&(_, count)| 2 * count > entries.len()) {
            chosen.push(key(column));
        }
    }
    chosen
}

/// Bounds with fractions are times. Whole ones are frames if they all lie within their recordings,
/// and one reaches the second half of its recording, which whole seconds would not.
fn unit_of(
    starts: &[f64],
    ends: &[f64],
    recordings: &[Option<usize>],
    entries: &[Entry],
) -> Option<&'static str> {
    if starts.iter().chain(ends).any(|bound| bound.fract() != 0.0) {
        return Some("time");
    }
    let reaches = ends
        .iter()
        .zip(recordings)
        .filter_map(|(end, &recording)| Some(end / entries[recording?].recording.frames() as f64));
    (0.5..=1.0).contains(&reaches.fold(0.0, f64::max)).then_some("frame")
}
