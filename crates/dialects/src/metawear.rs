//! MbientLab MetaWear's CSV, as MetaBase writes it: three clocks, and then one sensor's values
//! with their units, as in "x-axis (g)".

use nnksc_core::{Channel, Result};
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};

use crate::description::Description;
use crate::header::{self, SECONDS, SENSOR_UP};

const ELAPSED: &str = "elapsed (s)";
/// Some versions of the app spell it without the h.
const EPOCHS: [&str; 2] = ["epoch (ms)", "epoc (ms)"];

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    let names = header::row_with(table, |name| EPOCHS.contains(&name))?;
    table.cells(names).find(|&name| name == ELAPSED)?;
    let fields = table.cells(names).map(|name| {
        let (quantity, unit) =
            name.strip_suffix(')').and_then(|name| name.split_once(" (")).unzip();
        match (quantity, unit) {
            _ if name == ELAPSED => Field::with_role(name, SECONDS),
            _ if EPOCHS.contains(&name) => Field::with_role(name, Role::Dates(Some(1e-3))),
            // The brackets hold the time zone.
            (Some("time" | "timestamp"), _) => Field::with_role(name, Role::Dates(None)),
            (Some(letter), Some("number")) if let Some(part) = header::axis(letter) => {
                header::orientation(name, part)
            }
            (_, Some(unit)) => Field::channel(Channel::new(name, unit)),
            _ => Field::named(name, ""),
        }
    });
    let heading = Heading::on_rows(table, names, names, fields.collect());
    Some(Ok(Description::new("MetaWear", Heading { up: SENSOR_UP, ..heading })))
}
