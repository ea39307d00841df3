//! OptiTrack Motive's CSV: a line of keys and values, then rows that give each column's type,
//! name, id and property, and a row of axes that starts with Frame and Time.
//!
//! The vertical axis is an option of the export, which the file does not state.

use std::collections::HashMap;

use nnksc_core::{Channel, Kind, Result, Unit};
use nnksc_tables::columns::{Role, name_key};
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::names::{UniqueNames, is_unlabelled_marker};

use crate::description::Description;
use crate::header::{self, SECONDS};
use crate::rotation::{Rotation, add_quaternions};

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    let settings = header::row_of(table, "Format Version")?;
    let axes = header::row_of(table, "Frame")?;
    let between = table.rows_below(settings).iter().copied().take_while(|&row| row < axes);
    let [types, names, .., properties] = between.collect::<Vec<_>>()[..] else { return None };
    let cells: Vec<_> = table.cells(settings).collect();
    let value = |key: &str| {
        cells.as_chunks().0.iter().find(|[name, _]| *name == key).map(|&[_, value]| value)
    };
    let length_unit = value("Length Units").and_then(Unit::parse).map_or("", |unit| unit.name);
    let euler_order = value("Rotation Type").filter(|&rotation| rotation != "Quaternion");
    let is_local = value("Coordinate Space") == Some("Local");

    // A rigid body's fitted marker and the marker that was seen can have one name.
    let mut unique = UniqueNames::default();
    let mut given_names = HashMap::new();
    let mut roots = HashMap::new();
    let mut rotations = Vec::new();
    let fields = table.cells(axes).enumerate().map(|(column, letter)| {
        let [kind, name, property] = [types, names, properties].map(|row| table.cell(row, column));
        match column {
            0 => return Field::with_role(letter, Role::Counter),
            1 => return Field::with_role(letter, SECONDS),
            // The time code counts frames and sub-frames, and says no more than the time does.
            _ if name_key(letter).contains("timecode") => {
                return Field::with_role(letter, Role::Unread);
            }
            _ if name.is_empty() => return Field::named(letter, ""),
            _ => {}
        }
        // Local bones are measured from their parents, but for each skeleton's first.
        let skeleton = name.split_once(':').map_or("", |(skeleton, _)| skeleton);
        let is_relative =
            is_local && kind == "Bone" && *roots.entry(skeleton).or_insert(name) != name;
        let name = given_names.entry((kind, name)).or_insert_with(|| unique.name(name));
        let is_stray = is_unlabelled_marker(name) || name_key(kind) == "unlabeledmarker";
        let channel = match (property, header::axis(letter), euler_order) {
            ("Position", Some(axis @ ..3), _) => {
                Channel { is_aside: is_relative, ..Channel::position(name, axis, length_unit) }
            }
            ("Rotation", Some(part), None) if is_relative => {
                Channel { kind: Kind::Plain, ..Channel::orientation(name, part) }
            }
            ("Rotation", Some(part), None) => Channel::orientation(name, part),
            ("Rotation", Some(axis @ ..3), Some(order)) => {
                let has_all = is_one_of_three(table, [names, properties], column);
                let rotation = euler(name, order).filter(|_| has_all && !is_relative);
                let is_aside = rotation.is_some();
                rotations
                    .extend(rotation.filter(|_| axis == 0).map(|angles| (name.clone(), angles)));
                Channel { is_aside, ..Channel::new(angle_name(name, axis), "deg") }
            }
            _ => return Field::with_role(&format!("{name} {property}"), Role::Unread),
        };
        Field::channel(Channel { is_aside: channel.is_aside || is_stray, ..channel })
    });
    let heading = Heading {
        rate: value("Export Frame Rate").or(value("Capture Frame Rate")).and_then(header::hertz),
        has_markers: true,
        ..Heading::on_rows(table, axes, axes, fields.collect())
    };
    let description = Description::new("OptiTrack Motive", heading);
    Some(Ok(description.amended(move |_, recording| add_quaternions(recording, &rotations))))
}

/// Whether three columns near this one agree with it in these rows.
fn is_one_of_three(table: &Table, rows: [usize; 2], column: usize) -> bool {
    let agrees =
        |&other: &usize| rows.iter().all(|&row| table.cell(row, other) == table.cell(row, column));
    (column.saturating_sub(2)..table.width().min(column + 3)).filter(agrees).count() == 3
}

fn angle_name(body: &str, axis: usize) -> String {
    format!("{body}.{}", ["rx", "ry", "rz"][axis])
}

/// The rotation of a body whose angles turn it in an `order` such as "XYZ".
fn euler(body: &str, order: &str) -> Option<Rotation> {
    let axes = order.chars().map(|letter| "XYZ".find(letter)).collect::<Option<Vec<_>>>()?;
    let axes: [usize; 3] = axes.try_into().ok()?;
    Some(Rotation::Euler(axes.map(|axis| (axis, angle_name(body, axis)))))
}
