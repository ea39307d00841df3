//! OptiTrack Motive's CSV: a line of keys and values, then rows that give each column's type,
//! name, id and property, and a row of axes that starts with Frame and Time.

use std::collections::HashMap;

use nnksc_core::{Channel, Unit};
use nnksc_tables::columns::{Role, name_key};
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::names::{UniqueNames, is_unlabelled_marker};
use nnksc_tables::number;

/// The row of axes is among so many filled rows at the top.
const MAX_HEADER: usize = 30;

/// Reads the header of an OptiTrack file, and gives `None` for another kind of file.
pub(super) fn heading(table: &Table) -> Option<Heading> {
    let rows = &table.rows[..table.rows.len().min(MAX_HEADER)];
    let starting = |word: &str| rows.iter().position(|&row| table.cell(row, 0) == word);
    let settings = starting("Format Version")?;
    let axes = starting("Frame")?;
    let [types, names, .., properties] = *rows.get(settings + 1..axes)? else { return None };
    let cells: Vec<_> = table.cells(rows[settings]).collect();
    let value = |key: &str| cells.chunks_exact(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
    let length_unit = value("Length Units").and_then(Unit::parse).map_or("", |unit| unit.name);
    let is_quaternion = value("Rotation Type").is_none_or(|rotation| rotation == "Quaternion");

    // A rigid body's fitted marker and the marker that was seen can have one name.
    let mut unique = UniqueNames::default();
    let mut given_names = HashMap::new();
    let fields = table.cells(rows[axes]).enumerate().map(|(column, axis)| {
        let [kind, name, property] = [types, names, properties].map(|row| table.cell(row, column));
        match column {
            0 => return Field::with_role(axis, Role::Counter),
            1 => return Field::with_role(axis, Role::Clock(Some(1.0))),
            _ if name.is_empty() => return None,
            _ => {}
        }
        let name = given_names.entry((kind, name)).or_insert_with(|| unique.name(name));
        let angle_name = format!("{name}.r{}", axis.to_lowercase());
        let channel = match (property, ["X", "Y", "Z"].iter().position(|&letter| letter == axis)) {
            ("Position", Some(axis)) => Channel::position(name, axis, length_unit),
            ("Rotation", _) if is_quaternion => {
                Channel::new(format!("{name}.q{}", axis.to_lowercase()), "")
            }
            ("Rotation", _) => Channel::new(angle_name, "deg"),
            _ => return Field::with_role(&format!("{name} {property}"), Role::Counter),
        };
        let is_stray = is_unlabelled_marker(name) || name_key(kind) == "unlabeledmarker";
        Field::channel(Channel { is_aside: is_stray, ..channel })
    });
    Some(Heading {
        rate: value("Export Frame Rate")
            .or(value("Capture Frame Rate"))
            .and_then(number::parse_finite),
        has_markers: true,
        up: Some(1),
        ..Heading::on_rows(table, rows[axes], rows[axes], fields.collect())
    })
}
