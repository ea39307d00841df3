//! What a header says of the columns below it, and the reading of a table by that.

use nnksc_core::{Channel, Error, Result};
use polars::prelude::DataType;

use super::columns::{self, Role};
use super::delimited::Delimited;
use super::{Sheet, Table, frames};
use crate::names::composed;
use crate::truncation::cut_short;
use crate::{Entry, number};

/// What a header says of one column.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub channel: Channel,
    pub role: Role,
}

/// A column of a sheet, and what it holds.
pub(super) struct Column {
    pub position: usize,
    pub field: Field,
}

/// What a header says of a whole table.
#[derive(Default)]
pub(crate) struct Heading {
    /// The field of each column, or `None` for one that has no name.
    pub fields: Vec<Option<Field>>,
    /// The line of the names. Without one, every column that has values is a channel.
    pub line: Option<usize>,
    /// The table's row at which the frames begin.
    pub first_row: usize,
    pub rate: Option<f64>,
    pub up: Option<usize>,
    /// Whether this is a camera system's file, whose positions are markers.
    pub has_markers: bool,
    pub declared_frames: Option<usize>,
    /// How many of the declared frames a whole file can be without.
    pub may_lack: usize,
    /// How many rows make one frame, where each joint has a row.
    pub rows_per_frame: Option<usize>,
}

impl Column {
    pub fn name(&self) -> &str {
        &self.field.channel.name
    }
}

impl Field {
    /// Tells a column's role from its name. `unit` is from a row of units, or empty.
    pub fn named(name: &str, unit: &str) -> Option<Self> {
        // NumPy writes its header as a comment.
        let name = Some(name.trim_start_matches("# ")).filter(|name| !name.is_empty())?;
        let unit = unit.trim_matches(['(', ')', '[', ']']);
        let role = match (!unit.is_empty()).then(|| columns::role(&format!("{name} {unit}"))) {
            Some(role @ (Role::Clock(_) | Role::ClockIfRising(_) | Role::Dates(_))) => role,
            _ => columns::role(name),
        };
        let unit = if unit.is_empty() { columns::unit_in(name) } else { unit };
        Some(Self { channel: Channel::new(composed(name), unit), role })
    }

    /// Makes the field of a column whose role its format fixes.
    pub fn with_role(name: &str, role: Role) -> Option<Self> {
        Some(Self { channel: Channel::new(composed(name), ""), role })
    }

    pub fn channel(mut channel: Channel) -> Option<Self> {
        channel.name = composed(&channel.name);
        Some(Self { channel, role: Role::Channel })
    }

    /// Ids and labels are text, also where they look like numbers.
    pub fn is_text(&self) -> bool {
        matches!(self.role, Role::Other | Role::Take | Role::CounterOrId | Role::Label | Role::Id)
    }
}

impl Heading {
    /// Makes a heading with its names on the table's row `names`, and its end on the row `last`.
    pub fn on_rows(table: &Table, names: usize, last: usize, fields: Vec<Option<Field>>) -> Self {
        Self { fields, line: Some(table.line(names)), first_row: last + 1, ..Self::default() }
    }
}

/// The columns that the manifest names as ids are not channels, whatever they are called.
pub(crate) fn mark_ids(fields: &mut [Option<Field>], id_columns: Option<&[String]>) {
    let ids = id_columns.unwrap_or_default();
    for field in fields.iter_mut().flatten().filter(|field| !field.is_text()) {
        if ids.iter().any(|id| id.eq_ignore_ascii_case(&field.channel.name)) {
            field.role = Role::Id;
        }
    }
}

/// Reads `text`, which starts on `first_line` of its file, by the heading that `find` sees in it.
pub(crate) fn read(
    text: &str,
    first_line: usize,
    name: &str,
    id_columns: Option<&[String]>,
    find: impl Fn(&Table) -> Result<Heading>,
) -> Result<Vec<Entry>> {
    let delimited = Delimited::new(text, first_line)?;
    let finish = |heading: Heading, sheet: Sheet| {
        let warning = check_length(&heading, sheet.frames(), text, delimited.separator)?;
        let mut entries = frames::entries(&sheet, heading, name, id_columns)?;
        entries[0].origin.warnings.extend(warning);
        Ok(entries)
    };
    // Taking the frames as numbers is three times as fast as taking them as text. Only text can
    // show what is wrong with a cell, though, or hold decimal commas.
    let as_numbers = || {
        let head = delimited.head()?;
        let heading = find(&head).ok()?;
        let first_line = head.line(*head.rows.iter().find(|&&row| row >= heading.first_row)?);
        let body = delimited.body(first_line, types(&head, &heading))?;
        finish(heading, Sheet::of_frame(&body, delimited.separator, Some(first_line))).ok()
    };
    if let Some(entries) = as_numbers() {
        return Ok(entries);
    }
    let table = delimited.table()?;
    let heading = find(&table)?;
    let rows = &table.rows[table.rows.partition_point(|&row| row < heading.first_row)..];
    finish(heading, Sheet::of_table(&table, rows))
}

fn types(head: &Table, heading: &Heading) -> Vec<DataType> {
    let rows: Vec<_> = head.rows.iter().copied().filter(|&row| row >= heading.first_row).collect();
    let is_text = |column: usize| {
        heading.fields.get(column).and_then(Option::as_ref).is_some_and(Field::is_text)
            || head.column(column, &rows).any(|cell| number::parse(cell).is_none())
    };
    (0..head.width())
        .map(|column| if is_text(column) { DataType::String } else { DataType::Float64 })
        .collect()
}

/// People delete rows in a spreadsheet and leave the header as it was. Such a file shows by the
/// separators that pad its first line. Any other that lacks frames has lost them.
fn check_length(
    heading: &Heading,
    held: usize,
    text: &str,
    separator: u8,
) -> Result<Option<String>> {
    let Some(declared) =
        heading.declared_frames.filter(|&declared| declared > held + heading.may_lack)
    else {
        return Ok(None);
    };
    let first_line = text.split(['\n', '\r']).next().unwrap_or_default();
    let Error { problem, .. } = cut_short(declared, held);
    match first_line.as_bytes().ends_with(&[separator; 2]) && declared < text.len() {
        true => Ok(Some(format!("{problem}; it seems to have been shortened in a spreadsheet"))),
        false => Err(cut_short(declared, held)),
    }
}
