//! Finds where a label table's header, ids and labels are.

use std::collections::HashSet;

use nnksc_core::{Error, Result};
use nnksc_tables::columns::{self, Role};
use nnksc_tables::grid::Table;
use nnksc_tables::number;
use nnksc_tables::people::names_a_person;

use super::fields::{FieldColumn, field_columns};

/// The header is among so many filled rows at the top.
pub(super) const MAX_TITLES: usize = 20;

pub(crate) struct Columns {
    pub header: Option<usize>,
    /// The column of ids. Without one, the rows are taken in order.
    pub id: Option<usize>,
    /// The columns that name the recordings by the fields of their names, in place of ids.
    pub fields: Vec<FieldColumn>,
    /// The column of labels, which only a table of segments may lack.
    pub label: Option<usize>,
    /// The rows below the header.
    pub rows: Vec<usize>,
}

impl Columns {
    /// Finds the columns by their names. A table of two columns needs none: it is `id,label`.
    /// `is_id` knows the samples' ids, and the header is above the first row that has one.
    pub fn find(table: &Table, is_id: impl Fn(&str) -> bool) -> Result<Self> {
        let rows = table.rows.as_slice();
        let matches = |column: usize| table.column(column, rows).filter(|id| is_id(id)).count();
        // A column of subjects or trials also has some ids' spellings, but over and over.
        let holds_ids = |column: usize| {
            let known: HashSet<_> = table.column(column, rows).filter(|id| is_id(id)).collect();
            2 * known.len() > rows.len()
        };
        let used = table.used_columns(rows);
        let filled = |row| table.filled_cells(row).count();
        let first_match = rows.iter().position(|&row| table.cells(row).any(&is_id));
        let candidates: Vec<usize> = match first_match {
            Some(first) => (0..first).rev().collect(),
            // With no id to go by, it is the first full row: "action" may be a label further down.
            None => Vec::from_iter(rows.iter().position(|&row| 2 * filled(row) > used.len())),
        };

        for position in candidates {
            let name = |column| table.cell(rows[position], column).trim_start_matches("# ");
            let named = |role| {
                used.iter().copied().filter(move |&column| columns::role(name(column)) == role)
            };
            let id = named(Role::Id).rev().max_by_key(|&column| matches(column));
            let plain =
                named(Role::Label).find(|&column| name(column).eq_ignore_ascii_case("label"));
            let labels: Vec<_> =
                plain.map_or_else(|| named(Role::Label).collect(), |column| vec![column]);
            let (id, label) = match (id, labels.as_slice(), used.as_slice()) {
                (Some(id), &[label], _) => (Some(id), label),
                (Some(id), [], &[left, right]) => (Some(id), if id == left { right } else { left }),
                (None, &[label], &[left, right])
                    if let other = if label == left { right } else { left }
                        && !names_a_person(name(other)) =>
                {
                    (Some(other), label)
                }
                (None, &[label], _) => (
                    used.iter().copied().find(|&column| column != label && holds_ids(column)),
                    label,
                ),
                _ => continue,
            };
            let header = Some(rows[position]);
            check_widths(table, rows[position], &rows[position + 1..])?;
            let rows = rows[position + 1..].to_vec();
            return Ok(Self { header, id, fields: Vec::new(), label: Some(label), rows });
        }
        let (id, label, first) = match used[..] {
            [id, label] => (Some(id), label, first_match.unwrap_or(0)),
            [label] => (None, label, 0),
            _ => return Err(Self::unclear()),
        };
        let rows = rows[first..].to_vec();
        Ok(Self { header: None, id, fields: Vec::new(), label: Some(label), rows })
    }

    /// Finds the columns of a table whose header has some of `fields`, unless it also has ids.
    pub fn by_fields(
        table: &Table,
        fields: &[&str],
        is_id: impl Fn(&str) -> bool,
    ) -> Result<Option<Self>> {
        let titles = table.rows.iter().take(MAX_TITLES).copied();
        let mut headers = titles
            .filter(|&row| table.filled_cells(row).count() > 1)
            .map(|row| (row, field_columns(table, row, fields)));
        let Some((header, fields)) = headers.find(|(_, found)| !found.is_empty()) else {
            return Ok(None);
        };
        let rows = table.rows_below(header).to_vec();
        let name = |column| table.cell(header, column);
        let mut others = table.used_columns(&[header]);
        others.retain(|&column| fields.iter().all(|key| key.column != column));
        // A number may be a class or an age, and only look like an id.
        let holds_ids = |&column: &usize| {
            let is_named = columns::role(name(column)) == Role::Id;
            let mut cells = table.column(column, &rows);
            cells.any(|cell| is_id(cell) && (is_named || number::parse(cell).is_none()))
        };
        if others.iter().any(holds_ids) {
            return Ok(None);
        }
        check_widths(table, header, &rows)?;
        others.retain(|&column| !names_a_person(name(column)));
        let is_plain = |&column: &usize| name(column).eq_ignore_ascii_case("label");
        let mut named = others.clone();
        named.retain(|&column| columns::role(name(column)) == Role::Label);
        let label = match (named.as_slice(), others.as_slice()) {
            (&[label], _) | ([], &[label]) => Some(label),
            _ => named.into_iter().find(is_plain),
        };
        Ok(Some(Self { header: Some(header), id: None, fields, label, rows }))
    }

    pub fn unclear() -> Error {
        Error::new(
            "it is not clear which columns hold the ids and the labels",
            "start the table with the line id,label, and give each recording a row",
        )
    }
}

/// An unquoted comma in a label would otherwise cut it short.
fn check_widths(table: &Table, header: usize, rows: &[usize]) -> Result<()> {
    let Some(row) = table.first_wider_row(rows, table.width_of(&[header])) else { return Ok(()) };
    let remedy = "name every column, and put quotes around a label that holds a separator";
    Err(Error::new("this row has more cells than the header", remedy).at_line(table.line(row)))
}
