//! Qualisys Track Manager's TSV: a key and its values on each line, and then the frames. The row
//! of names, and the columns of frame and time, are each an option of the export.

use nnksc_core::{Channel, Error, Result, count_of};
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::names::{UniqueNames, is_unlabelled_marker};
use nnksc_tables::number;

use crate::description::Description;
use crate::header::{self, SECONDS};
use crate::rotation::{Rotation, add_quaternions};

const NAME: &str = "Qualisys TSV";
/// The columns that may stand before the values: the frame, the time, and a time code.
const LEADING: [(&str, Role); 3] =
    [("Frame", Role::Counter), ("Time", SECONDS), ("Timecode", Role::Unread)];
/// What a rigid body has between its position and its matrix.
const BODY_ANGLES: [&str; 3] = ["Roll", "Pitch", "Yaw"];
/// A rigid body has a position, three angles, a residual and a matrix.
const BODY_WIDTH: usize = 16;
/// So many frames show which columns are in use.
const SAMPLED_FRAMES: usize = 12;

/// The rows below the keys.
struct Body<'a> {
    table: &'a Table,
    names: Option<usize>,
    frames: &'a [usize],
}

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    header::row_of(table, "DATA_INCLUDED")?;
    let lists = ["MARKER_NAMES", "BODY_NAMES", "CHANNEL_NAMES"];
    let (list, row) = lists.into_iter().find_map(|key| Some((key, row_of(table, key)?)))?;
    Some(read_header(table, list, row))
}

/// A file may have any number of events above its list of names.
fn row_of(table: &Table, key: &str) -> Option<usize> {
    header::rows(table).find(|&row| table.cell(row, 0) == key)
}

fn read_header(table: &Table, list: &str, list_row: usize) -> Result<Description> {
    let value = |key| table.cells(row_of(table, key)?).nth(1);
    let is_key = |&row: &usize| {
        let key = table.cell(row, 0);
        (key == "EVENT" || key.contains('_')) && !key.contains(char::is_lowercase)
    };
    let last_key = header::rows(table).filter(is_key).last().unwrap_or(list_row);
    let names = header::rows(table).last().filter(|&row| row > last_key);
    let last = names.unwrap_or(last_key);
    let frames = table.rows_below(last);
    let body = Body { table, names, frames: &frames[..frames.len().min(SAMPLED_FRAMES)] };
    if frames.is_empty() {
        return Err(header::incomplete(NAME, "its frames"));
    }

    let mut unique = UniqueNames::default();
    let listed = table.filled_cells(list_row).skip(1).map(|name| unique.name(name));
    let listed: Vec<_> = listed.collect();
    let mut rotations = Vec::new();
    let fields = match list {
        "MARKER_NAMES" => body.markers(&listed),
        "BODY_NAMES" => body.rigid_bodies(&listed, &mut rotations),
        _ => body.analog_channels(&listed),
    };
    let fields = fields.ok_or_else(|| {
        let problem =
            format!("the columns do not fit the {} of {list}", count_of(listed.len(), "name"));
        let remedy = "export it again, or correct that line";
        Error::new(problem, remedy).at_line(table.line(list_row))
    })?;
    let heading = Heading {
        rate: value("FREQUENCY").and_then(header::hertz).or(common_frequency(table)?),
        has_markers: list != "CHANNEL_NAMES",
        declared_frames: value("NO_OF_FRAMES").and_then(number::parse_count),
        ..Heading::on_rows(table, names.unwrap_or(list_row), last, fields)
    };
    let description = Description { events: events(table), ..Description::new(NAME, heading) };
    Ok(description.amended(move |_, recording| add_quaternions(recording, &rotations)))
}

/// Newer analog files state a rate for each channel.
fn common_frequency(table: &Table) -> Result<Option<f64>> {
    let Some(row) = row_of(table, "CHANNEL_FREQUENCIES") else { return Ok(None) };
    let mut rates = table.filled_cells(row).filter_map(header::hertz);
    let first = rates.next();
    if rates.all(|rate| Some(rate) == first) {
        return Ok(first);
    }
    let error = Error::new("its channels have different rates", "export it as C3D");
    Err(error.at_line(table.line(row)))
}

/// Each event has a line with its name, its frame and its time.
fn events(table: &Table) -> Vec<(f64, String)> {
    let rows = header::rows(table).filter(|&row| table.cell(row, 0) == "EVENT");
    let event = |row| {
        let time = number::parse_finite(table.cells(row).nth(3)?)?;
        Some((time, table.cell(row, 1).to_owned()))
    };
    rows.filter_map(event).collect()
}

impl Body<'_> {
    fn width(&self) -> usize {
        self.table.width_of(self.names.as_ref().map_or(self.frames, std::slice::from_ref))
    }

    /// The fields of the first `count` columns, which hold no values.
    fn leading(count: usize) -> Option<Vec<Option<Field>>> {
        let leading = LEADING.get(..count).filter(|_| count != 1)?;
        Some(leading.iter().map(|&(name, role)| Field::with_role(name, role)).collect())
    }

    /// Each marker has x, y and z in millimetres, and perhaps a word for how it was found.
    fn markers(&self, markers: &[String]) -> Option<Vec<Option<Field>>> {
        let width = self.width();
        let has_types = width >= 4 * markers.len() && self.has_words();
        let stride = if has_types { 4 } else { 3 };
        let leading = match width.checked_sub(stride * markers.len()) {
            Some(leading) => leading,
            // The last markers may be hidden, and their cells empty.
            None if self.names.is_none() && self.table.width() >= stride * markers.len() => {
                width % stride
            }
            None => return None,
        };
        let mut fields = Self::leading(leading)?;
        for marker in markers {
            let is_aside = is_unlabelled_marker(marker);
            fields.extend([0, 1, 2].map(|axis| {
                Field::channel(Channel { is_aside, ..Channel::position(marker, axis, "mm") })
            }));
            if has_types {
                fields.push(Field::with_role(&format!("{marker} Type"), Role::Unread));
            }
        }
        Some(fields)
    }

    fn has_words(&self) -> bool {
        let is_word =
            |cell: &str| cell.starts_with(char::is_alphabetic) && number::parse(cell).is_none();
        self.frames.iter().any(|&row| self.table.cells(row).any(is_word))
    }

    /// An empty column may stand between two bodies. What the angles mean is a setting that the
    /// file does not state, so the orientation is taken from the matrix.
    fn rigid_bodies(
        &self,
        bodies: &[String],
        rotations: &mut Vec<(String, Rotation)>,
    ) -> Option<Vec<Option<Field>>> {
        let used =
            self.table.used_columns(self.names.as_ref().map_or(self.frames, std::slice::from_ref));
        let mut named = Self::leading(used.len().checked_sub(BODY_WIDTH * bodies.len())?)?;
        for body in bodies {
            named.extend([0, 1, 2].map(|axis| Field::channel(Channel::position(body, axis, "mm"))));
            let angle = |name| header::aside(Channel::new(format!("{body}.{name}"), "deg"));
            named.extend(BODY_ANGLES.map(angle));
            named.push(Field::with_role(&format!("{body} Residual"), Role::Unread));
            let matrix: [_; 9] = std::array::from_fn(|cell| format!("{body}.Rot[{cell}]"));
            named.extend(matrix.iter().map(|name| header::aside(Channel::new(name, ""))));
            rotations.push((body.clone(), Rotation::Matrix(matrix)));
        }
        let mut fields = vec![None; self.width()];
        used.into_iter().zip(named).for_each(|(column, field)| fields[column] = field);
        Some(fields)
    }

    fn analog_channels(&self, channels: &[String]) -> Option<Vec<Option<Field>>> {
        let mut fields = Self::leading(self.width().checked_sub(channels.len())?)?;
        fields.extend(channels.iter().map(|name| Field::channel(Channel::new(name, ""))));
        Some(fields)
    }
}
