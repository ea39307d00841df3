//! Xsens MT Manager's text export, whose titles start with "//", and Movella DOT's CSV, whose
//! titles are keys and values. Both name their columns alike, and state no units.

use nnksc_core::{Channel, Result};
use nnksc_tables::columns::{Role, name_key};
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::number;

use crate::description::Description;
use crate::header::{self, SENSOR_UP};
use crate::rotation::{Rotation, add_quaternions};

// The names here are spelled as `name_key` gives them.
const CLOCK: &str = "sampletimefine";
const COUNTERS: [&str; 2] = ["packetcounter", "counter"];
/// The keys before the rate.
const RATE_KEYS: [&str; 3] = ["updaterate", "samplerate", "outputrate"];
/// The date and the time of day come in parts, none of which is a clock.
const DATE_PARTS: [&str; 7] =
    ["year", "month", "day", "hour", "minute", "second", "sampletimecoarse"];
/// The starts of the names of what says how the sensor is doing.
const STATUSES: [&str; 6] = ["utc", "status", "rssi", "trig", "clipcount", "battery"];
/// With no titles, a clock that steps by more ticks than this is a DOT's: that steps by at least
/// 8,333, and an MT's by no more than this from 2 Hz on.
const LONGEST_MT_STEP: f64 = 5_000.0;

/// What differs between the two.
struct Device {
    name: &'static str,
    /// The seconds in a tick of the clock.
    tick: f64,
    gyroscope_unit: &'static str,
}

const MT: Device = Device { name: "Xsens MT Manager", tick: 1e-4, gyroscope_unit: "rad/s" };
const DOT: Device = Device { name: "Movella DOT", tick: 1e-6, gyroscope_unit: "deg/s" };

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    let has_comments = header::row_with(table, |cell| cell.starts_with("//")).is_some();
    let names = header::row_with(table, |cell| {
        let key = name_key(cell);
        key == CLOCK || has_comments && (COUNTERS.contains(&key.as_str()) || cell == "Acc_X")
    })?;
    let has_dot_titles = ["DeviceTag:", "OutputRate:"].map(|key| header::row_of(table, key));
    let is_dot = has_dot_titles.iter().any(Option::is_some)
        || !has_comments && first_step(table, names).is_some_and(|step| step > LONGEST_MT_STEP);
    let device = if is_dot { DOT } else { MT };

    let matrix = matrix_names(table, names);
    let fields = table.cells(names).map(|name| match &matrix {
        Some(cells) if cells.iter().any(|cell| cell == name) => {
            header::aside(Channel::new(name, ""))
        }
        _ => field(name, &device),
    });
    let heading = Heading {
        rate: header::rows(table).find_map(|row| stated_rate(&header::line(table, row))),
        up: SENSOR_UP,
        ..Heading::on_rows(table, names, names, fields.collect())
    };
    let has_quaternion = table.cells(names).any(|name| name.starts_with("Quat_"));
    let matrix = matrix.filter(|_| !has_quaternion);
    let rotations = Vec::from_iter(matrix.map(|cells| ("Mat".to_owned(), Rotation::Matrix(cells))));
    let description = Description::new(device.name, heading);
    Some(Ok(description.amended(move |_, recording| add_quaternions(recording, &rotations))))
}

fn field(name: &str, device: &Device) -> Option<Field> {
    let key = name_key(name);
    let lower = name.to_lowercase();
    let (quantity, component) = lower.rsplit_once(['_', ' ']).unwrap_or((&lower, ""));
    let channel = |unit| Field::channel(Channel::new(name, unit));
    match name_key(quantity).as_str() {
        _ if key == CLOCK => Field::with_role(name, Role::Clock(Some(device.tick))),
        _ if COUNTERS.contains(&key.as_str()) => Field::with_role(name, Role::Counter),
        "quat" if let Some(part) = quaternion_part(component) => header::orientation(name, part),
        "acc" | "freeacc" => channel("m/s^2"),
        "gyr" => channel(device.gyroscope_unit),
        "roll" | "pitch" | "yaw" if component.is_empty() => channel("deg"),
        "euler" => channel("deg"),
        "vel" | "velinc" => channel("m/s"),
        _ if DATE_PARTS.contains(&key.as_str())
            || STATUSES.iter().any(|start| key.starts_with(start)) =>
        {
            Field::with_role(name, Role::Unread)
        }
        // Among these are the labels that people add.
        _ => Field::named(name, ""),
    }
}

/// q0 is the real part.
fn quaternion_part(component: &str) -> Option<usize> {
    header::axis(component).or(["q1", "q2", "q3", "q0"].iter().position(|&part| part == component))
}

/// The names of the orientation's matrix column by column, if the file has them all.
fn matrix_names(table: &Table, names: usize) -> Option<[String; 9]> {
    let cells = std::array::from_fn(|cell| format!("Mat[{}][{}]", cell % 3 + 1, cell / 3 + 1));
    cells.iter().all(|cell| table.cells(names).any(|name| name == cell)).then_some(cells)
}

/// Reads "// Update Rate: 100.0Hz" and "OutputRate: 60Hz".
fn stated_rate(title: &str) -> Option<f64> {
    let (key, value) = title.split_once(':')?;
    header::hertz(value).filter(|_| RATE_KEYS.contains(&name_key(key).as_str()))
}

/// The shortest of the clock's first few steps, as others may skip a sample or wrap.
fn first_step(table: &Table, names: usize) -> Option<f64> {
    let column = table.cells(names).position(|name| name_key(name) == CLOCK)?;
    let cells = table.column(column, table.rows_below(names)).take(8);
    let ticks: Vec<_> = cells.filter_map(number::parse_finite).collect();
    ticks.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0).reduce(f64::min)
}
