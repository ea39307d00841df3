//! OpenSim's MOT and STO: a title and lines of `key=value` down to `endheader`, and then a row of
//! names. OpenSense's tables have a quaternion in each cell.

mod columns;

use std::borrow::Cow;

use nnksc_core::{Channel, Error, Quantity, Result, Unit};
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::number;
use nnksc_tables::text::filled_lines;

use crate::description::Description;
use crate::header::{self, SECONDS, SENSOR_UP};
use columns::Contents;

/// The lines down to `endheader`, in lower case, and what they say.
pub struct Header {
    lines: Vec<String>,
    cell: Cell,
    /// Whether the file ends in `.mot`, as SIMM's do.
    is_mot: bool,
}

/// What each cell of a frame holds.
#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Number,
    Vector,
    Quaternion,
}

impl Header {
    pub fn read(text: &str, is_mot: bool) -> Result<Self> {
        let mut header = Self { lines: Vec::new(), cell: Cell::Number, is_mot };
        let lines = filled_lines(text).map(|(_, line)| line.trim_matches([',', ';', '"', '\t']));
        let has_end = lines.map(str::to_lowercase).any(|line| {
            let is_end = line == "endheader";
            header.lines.push(line);
            is_end
        });
        if !has_end {
            return Err(Error::new(
                "this is not a whole OpenSim file: the line endheader is missing",
                "export it again; a plain table is read with data.format = \"csv\"",
            ));
        }
        header.cell = match header.value("datatype") {
            None | Some("double") => Cell::Number,
            Some("vec3") => Cell::Vector,
            Some("quaternion") => Cell::Quaternion,
            Some(kind) => {
                return Err(Error::new(
                    format!("its cells are of type {}", number::excerpt(kind)),
                    "save the table after flatten(), which gives each component a column",
                ));
            }
        };
        Ok(header)
    }

    /// The text with a column for each number. Vectors have commas within their cells.
    pub fn flattened<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.cell == Cell::Number {
            return text.into();
        }
        let separated = text.bytes().map(|byte| match byte {
            b',' | b';' => b'\t',
            b'"' | b'~' | b'[' | b']' => b' ',
            byte => byte,
        });
        String::from_utf8(separated.collect()).expect("only ASCII was replaced").into()
    }

    /// Describes the table that the flattened text makes.
    pub fn describe(&self, table: &Table) -> Result<Description> {
        let is_end = |row: &&usize| {
            table.filled_cells(**row).any(|cell| cell.eq_ignore_ascii_case("endheader"))
        };
        let names = table.rows.iter().find(is_end).and_then(|&end| table.rows_below(end).first());
        let &row =
            names.ok_or_else(|| Error::new("nothing follows the header", "export it again"))?;
        let mut names: Vec<_> = table.cells(row).collect();
        if table.filled_cells(row).count() == 1 {
            names = table.filled_cells(row).flat_map(str::split_whitespace).collect();
        }
        let contents = Contents::of_title(&self.lines[0]);
        let angle_unit = if self.is_in_degrees() { "deg" } else { "rad" };
        let mut fields = Vec::new();
        for (column, name) in names.into_iter().enumerate() {
            match (Field::named(name, ""), self.cell) {
                _ if column == 0 && name.eq_ignore_ascii_case("time") => {
                    fields.push(Field::with_role(name, SECONDS));
                }
                (None, _) => fields.push(None),
                (Some(field), _) if matches!(field.role, Role::Clock(_) | Role::Counter) => {
                    fields.push(Some(field));
                }
                (_, Cell::Number) => {
                    fields.push(Field::channel(contents.channel(name, angle_unit)))
                }
                (_, Cell::Vector) => {
                    fields.extend([0, 1, 2].map(|axis| self.component(name, axis)))
                }
                // The real part comes first.
                (_, Cell::Quaternion) => fields.extend(
                    [3, 0, 1, 2].map(|part| Field::channel(Channel::orientation(name, part))),
                ),
            }
        }
        let is_of_sensors = self.cell == Cell::Quaternion;
        let heading = Heading {
            rate: self.value("datarate").and_then(header::hertz),
            up: if is_of_sensors { SENSOR_UP } else { Some(1) },
            declared_frames: self
                .value("nrows")
                .or(self.value("datarows"))
                .and_then(number::parse_count),
            // Some writers count the row of names.
            may_lack: 1,
            ..Heading::on_rows(table, row, row, fields)
        };
        let description =
            Description::new(if is_of_sensors { "OpenSense" } else { "OpenSim" }, heading);
        Ok(description.amended(|_, recording| recording.skeleton = columns::root(recording)))
    }

    fn value(&self, key: &str) -> Option<&str> {
        let mut values = self
            .lines
            .iter()
            .filter_map(|line| line.strip_prefix(key)?.strip_prefix(['=', ' ', '\t']));
        Some(values.next()?.trim_start_matches(['=', ' ', '\t']))
    }

    /// Where a file does not say, OpenSim assumes radians, unless it is SIMM's: a `.mot` with no
    /// version.
    fn is_in_degrees(&self) -> bool {
        let says = |unit: &str| {
            let mut sentences =
                self.lines.iter().filter_map(|line| line.strip_prefix("angles are in "));
            sentences.any(|rest| rest.starts_with(unit))
        };
        let is_of_simm = self.is_mot && self.value("version").is_none_or(|version| version == "0");
        match self.value("indegrees") {
            Some(answer) => answer.starts_with('y'),
            None => says("degrees") || is_of_simm && !says("radians"),
        }
    }

    /// Only a table of markers states a unit of length. Others hold a sensor's readings.
    fn component(&self, name: &str, axis: usize) -> Option<Field> {
        let unit =
            self.value("units").filter(|unit| Unit::size_of(unit, Quantity::Length).is_some());
        let position = Channel::position(name, axis, unit.unwrap_or_default());
        Field::channel(if unit.is_some() { position } else { Channel::new(position.name, "") })
    }
}
