//! Shimmer's Consensys export: a row of names such as "Shimmer_40AC_Accel_LN_X_CAL", and a row of
//! units.

use nnksc_core::{Channel, Quantity, Result, Unit};
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};

use crate::description::Description;
use crate::header::{self, SENSOR_UP};

/// The sensor's own clock ticks so often in a second.
const TICKS_PER_SECOND: f64 = 32_768.0;
/// A name with one of these is of the device's state, and not of the person.
const STATUSES: [&str; 5] = ["_Batt", "_Event_Marker", "_Status", "_Range_", "_Packet_"];

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    let names = header::row_with(table, |name| is_signal(name) && name.contains("Timestamp"))?;
    let units = header::rows(table).find(|&row| row > names);
    let fields = table.cells(names).enumerate().map(|(column, name)| {
        let unit = units.map_or("", |units| table.cell(units, column));
        if is_signal(name) { field(name, unit) } else { Field::named(name, "") }
    });
    let heading = Heading::on_rows(table, names, units.unwrap_or(names), fields.collect());
    Some(Ok(Description::new("Shimmer", Heading { up: SENSOR_UP, ..heading })))
}

fn is_signal(name: &str) -> bool {
    ["_CAL", "_UNCAL"].iter().any(|ending| name.ends_with(ending))
}

fn field(name: &str, unit: &str) -> Option<Field> {
    if name.contains("Timestamp") {
        let tick = match Unit::size_of(unit, Quantity::Time) {
            _ if name.contains("Formatted") => None,
            None if name.ends_with("_UNCAL") => Some(1.0 / TICKS_PER_SECOND),
            stated => stated.or(Some(1e-3)),
        };
        // The computer stamps samples as they arrive, in bursts.
        let is_of_computer = name.contains("System_Timestamp");
        return Field::with_role(
            name,
            if is_of_computer { Role::Dates(tick) } else { Role::Clock(tick) },
        );
    }
    if STATUSES.iter().any(|word| name.contains(word)) {
        return Field::with_role(name, Role::Unread);
    }
    if let Some((_, signal)) = name.split_once("Quat_")
        && let Some(part) = signal.split('_').find_map(header::axis)
    {
        return header::orientation(name, part);
    }
    let unit = match unit {
        "m/(s^2)" | "m/(sec^2)" => "m/s^2",
        "no_units" => "",
        unit => unit,
    };
    Field::channel(Channel::new(name, unit))
}
