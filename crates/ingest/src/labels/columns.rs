//! Finds where a label table's header, ids and labels are.

use std::collections::HashSet;

use nnksc_core::{Error, Result};

use crate::tables::Table;
use crate::tables::columns::{self, Role};

pub(crate) struct Columns {
    pub header: Option<usize>,
    /// The column of ids. Without one, the rows are taken in order.
    pub id: Option<usize>,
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
                        && !columns::names_a_person(name(other)) =>
                {
                    (Some(other), label)
                }
                (None, &[label], _) => (
                    used.iter().copied().find(|&column| column != label && holds_ids(column)),
                    label,
                ),
                _ => continue,
            };
            // An unquoted comma in a label would otherwise cut it short.
            let width = used
                .iter()
                .rfind(|&&column| !name(column).is_empty())
                .map_or(0, |column| column + 1);
            let is_long =
                |&&row: &&usize| table.cells(row).skip(width).any(|cell| !cell.is_empty());
            let header = Some(rows[position]);
            let rows = rows[position + 1..].to_vec();
            if let Some(&row) = rows.iter().find(is_long) {
                let remedy =
                    "name every column, and put quotes around a label that holds a separator";
                return Err(Error::new("this row has more cells than the header", remedy)
                    .at_line(table.line(row)));
            }
            return Ok(Self { header, id, label: Some(label), rows });
        }
        let (id, label, first) = match used[..] {
            [id, label] => (Some(id), label, first_match.unwrap_or(0)),
            [label] => (None, label, 0),
            _ => return Err(Self::unclear()),
        };
        Ok(Self { header: None, id, label: Some(label), rows: rows[first..].to_vec() })
    }

    pub fn unclear() -> Error {
        Error::new(
            "it is not clear which columns hold the ids and the labels",
            "start the table with the line id,label, and give each recording a row",
        )
    }
}
