//! SLEAP's analysis CSV: a row for each animal in each frame in which it was found, with "track",
//! "frame_idx", "instance.score", and each node's x, y and score.

use nnksc_core::Result;
use nnksc_tables::columns::{Role, name_key};
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};

use crate::description::{Description, Division};
use crate::header;
use crate::keypoints::{LEAST_SCORE, PIXELS, Points};

// These are spelled as `name_key` gives them.
const TRACK: &str = "track";
const FRAME: &str = "frameidx";

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    let names = header::row_with(table, |name| name_key(name) == FRAME)?;
    let column = |wanted: &str| table.cells(names).position(|name| name_key(name) == wanted);
    let (track, frame) = (column(TRACK)?, column(FRAME)?);
    table.cells(names).find(|name| name.ends_with(".x"))?;

    let mut points = Points::default();
    let fields = table.cells(names).map(|name| match name.rsplit_once('.') {
        None if name_key(name) == TRACK => Field::with_role(name, Role::Id),
        None if name_key(name) == FRAME => Field::with_role(name, Role::Counter),
        // This sums up the nodes' scores, and has no fixed range.
        Some(("instance", "score")) => Field::with_role(name, Role::Unread),
        Some((node, "score")) => points.confidence(node, name, LEAST_SCORE),
        Some((node, letter)) if let Some(axis @ ..3) = header::axis(letter) => {
            points.coordinate(node, name, axis, PIXELS)
        }
        _ => Field::named(name, ""),
    });
    let heading = Heading::on_rows(table, names, names, fields.collect());
    let description = Description::new("SLEAP", Heading { has_markers: true, ..heading });
    Some(Ok(Description { division: Division::Tracks { track, frame }, ..description }))
}
