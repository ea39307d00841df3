//! Delsys Trigno's CSV, from EMGworks and from Trigno Discover. Each channel has its own rate, and
//! mostly its own column of times before it, so a row is no moment.

use nnksc_core::{Channel, Result};
use nnksc_tables::columns::{Role, name_key};
use nnksc_tables::grid::{Table, forward_filled};
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::names::UniqueNames;
use nnksc_tables::number;

use crate::description::{Description, Division, Stream};
use crate::header::{self, SECONDS};

const NAME: &str = "Delsys Trigno";

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    if header::row_with(table, |cell| cell.starts_with("Trigno Discover")).is_some() {
        let lacking = || header::incomplete(NAME, "its row of channels or of rates");
        return Some(discover(table).ok_or_else(lacking));
    }
    let names = header::rows(table).find(|&row| is_emgworks_clock(table.cell(row, 0)))?;
    Some(Ok(emgworks(table, names)))
}

/// pandas writes the second "X[s]" as "X[s].1".
fn is_emgworks_clock(name: &str) -> bool {
    ["X[s]", "X [s]", "x[s]"].iter().any(|start| name.starts_with(start))
}

/// EMGworks may put a line for each channel above the names, with its rate, length and unit.
fn emgworks(table: &Table, names: usize) -> Description {
    let titles = header::rows(table).map(|row| header::line(table, row));
    let labels: Vec<_> = titles.filter(|title| title.starts_with("Label:")).collect();
    let mut unique = UniqueNames::default();
    let mut streams = Vec::new();
    let mut clock = None;
    let fields = table.cells(names).enumerate().map(|(column, name)| {
        if name.is_empty() {
            return None;
        }
        if is_emgworks_clock(name) {
            clock = Some(column);
            return Field::with_role(name, SECONDS);
        }
        let bracketed = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        let (bare, unit) = bracketed.map_or((name, None), |(bare, unit)| (bare.trim(), Some(unit)));
        let is_its_label = |label: &&String| {
            let stated = label["Label:".len()..].split("Sampling frequency:").next();
            stated.is_some_and(|stated| [bare, name].contains(&stated.trim()))
        };
        let label = labels.iter().find(is_its_label);
        let value = |key: &str| label?.split_once(key)?.1.split_whitespace().next();
        // Any other column was added by a user, and goes by its name.
        if unit.is_none()
            && label.is_none()
            && !name.contains(':')
            && clock.is_none_or(|clock| clock + 1 < column)
        {
            return Field::named(name, "");
        }
        let rate = value("Sampling frequency:").and_then(header::hertz);
        let samples = value("Number of points:").and_then(number::parse_count);
        streams.push(Stream { column, clock, rate, samples });
        channel(&unique.name(name), unit.or(value(" Unit:")).unwrap_or_default())
    });
    let heading = Heading::on_rows(table, names, names, fields.collect());
    Description { division: Division::Streams(streams), ..Description::new(NAME, heading) }
}

/// Discover has rows of sensors, of their modes, of channels, of rates, and perhaps of periods.
/// A table of events may stand to the right of the channels.
fn discover(table: &Table) -> Option<Description> {
    let rates =
        header::row_with(table, |cell| cell.ends_with("Hz") && header::hertz(cell).is_some())?;
    let above: Vec<_> = header::rows(table).take_while(|&row| row < rates).collect();
    let (&names, titles) = above.split_last()?;
    let is_sensors = |&row: &usize| {
        let first = table.cell(row, 0);
        !first.ends_with(':') && !name_key(first).starts_with("sensormode")
    };
    let sensors = titles.iter().copied().find(is_sensors);
    let sensors =
        Vec::from_iter(sensors.into_iter().flat_map(|row| forward_filled(table.cells(row))));
    let mut unique = UniqueNames::default();
    let mut streams = Vec::new();
    let mut clock = None;
    let fields = table.cells(names).enumerate().map(|(column, name)| {
        if name.ends_with("Time Series (s)") {
            clock = Some(column);
            return Field::with_role(name, SECONDS);
        }
        let Some(rate) = header::hertz(table.cell(rates, column)) else {
            return Field::named(name, "")
                .filter(Field::is_text)
                .or_else(|| Field::with_role(&format!("(column {})", column + 1), Role::Unread));
        };
        streams.push(Stream { column, clock: clock.take(), rate: Some(rate), samples: None });
        let unit = name.strip_suffix(')').and_then(|name| name.rsplit_once('('));
        let name = match sensors.get(column) {
            Some(sensor) => format!("{}.{name}", without_serial_number(sensor)),
            None => name.to_owned(),
        };
        channel(&unique.name(&name), unit.map_or("", |(_, unit)| unit))
    });
    let heading = Heading::on_rows(table, names, header::rows(table).last()?, fields.collect());
    Some(Description { division: Division::Streams(streams), ..Description::new(NAME, heading) })
}

/// A sensor that is replaced keeps its name, but not the number in "Biceps (75923)".
fn without_serial_number(sensor: &str) -> &str {
    match sensor.strip_suffix(')').and_then(|sensor| sensor.rsplit_once(" (")) {
        Some((name, serial)) if serial.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => sensor,
    }
}

fn channel(name: &str, unit: &str) -> Option<Field> {
    Field::channel(Channel::new(name, if unit == "Volts" { "V" } else { unit }))
}
