//! DeepLabCut's CSV: rows of "scorer", perhaps "individuals", "bodyparts" and "coords", and then
//! each frame's number and points.

use nnksc_core::Result;
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};

use crate::description::{Description, Division};
use crate::header;
use crate::keypoints::{LEAST_LIKELIHOOD, PIXELS, Points};

/// The individual under which a project keeps points of no animal, such as an arena's corners.
const SURROUNDINGS: &str = "single";

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    let parts = header::row_of(table, "bodyparts")?;
    let coordinates = header::row_of(table, "coords")?;
    let owners = header::row_of(table, "individuals");
    let has_animals = owners
        .is_some_and(|row| table.filled_cells(row).skip(1).any(|owner| owner != SURROUNDINGS));
    // Triangulated points are in the unit of a calibration, which the file does not state.
    let unit = if table.cells(coordinates).any(|cell| cell == "z") { "" } else { PIXELS };

    let mut points = Points::default();
    let mut individuals = Vec::<(String, Vec<usize>)>::new();
    let fields = table.cells(coordinates).enumerate().map(|(column, coordinate)| {
        let part = table.cell(parts, column);
        if column == 0 {
            return Field::with_role(coordinate, Role::Counter);
        }
        if part.is_empty() || coordinate.is_empty() {
            return Field::named(if part.is_empty() { coordinate } else { part }, "");
        }
        let name = format!("{part}.{coordinate}");
        let owner = owners.filter(|_| has_animals).map(|row| table.cell(row, column));
        if owner == Some(SURROUNDINGS) {
            return Field::with_role(&name, Role::Unread);
        }
        if let Some(owner) = owner {
            match individuals.iter_mut().find(|(known, _)| known == owner) {
                Some((_, columns)) => columns.push(column),
                None => individuals.push((owner.to_owned(), vec![column])),
            }
        }
        match header::axis(coordinate) {
            Some(axis @ ..3) => points.coordinate(part, &name, axis, unit),
            _ if coordinate == "likelihood" => points.confidence(part, &name, LEAST_LIKELIHOOD),
            _ => Field::with_role(&name, Role::Unread),
        }
    });
    let heading = Heading::on_rows(table, coordinates, coordinates.max(parts), fields.collect());
    let description = Description::new("DeepLabCut", Heading { has_markers: true, ..heading });
    let division =
        if individuals.len() > 1 { Division::Individuals(individuals) } else { Division::Whole };
    Some(Ok(Description { division, ..description }))
}
