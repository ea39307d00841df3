//! Qualisys Track Manager's TSV: a key and its values on each line, and then the frames. The row
//! of names, and the columns of frame and time, are each an option of the export.

use nnksc_core::{Channel, Error, Kind, Result, count_of};
use nnksc_tables::columns::{Role, name_key};
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::names::{UniqueNames, is_unlabelled_marker};
use nnksc_tables::number;

use crate::description::Description;
use crate::header::{self, SECONDS};
use crate::rotation::{Rotation, add_quaternions};

const NAME: &str = "Qualisys TSV";
/// The keys that list what a file holds.
const MARKERS: &str = "MARKER_NAMES";
const BODIES: &str = "BODY_NAMES";
const ANALOG: &str = "CHANNEL_NAMES";
/// The columns that may stand before the values: the frame, the time, and a time code.
const LEADING: [(&str, Role); 3] =
    [("Frame", Role::Counter), ("Time", SECONDS), ("Timecode", Role::Unread)];
/// What a rigid body has between its position and its matrix.
const BODY_ANGLES: [&str; 3] = ["Roll", "Pitch", "Yaw"];
/// How a marker was found in a frame, as `name_key` spells it.
const TYPES: [&str; 5] = ["measured", "gapfilled", "virtual", "edited", "missing"];
/// So many frames show which columns are in use.
const SAMPLED_FRAMES: usize = 12;

/// The rows below the keys.
struct Body<'a> {
    table: &'a Table,
    names: Option<usize>,
    frames: &'a [usize],
    /// Whether empty columns stand between the values, as they may between rigid bodies.
    has_spacers: bool,
}

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    header::row_of(table, "DATA_INCLUDED")?;
    let lists = [MARKERS, BODIES, ANALOG];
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
        (["EVENT", "FREQUENCY", "DESCRIPTION"].contains(&key) || key.contains('_'))
            && !key.contains(|c: char| c.is_lowercase() || c == ' ')
    };
    let last_key = header::rows(table).filter(is_key).last().unwrap_or(list_row);
    let names = header::rows(table).last().filter(|&row| row > last_key);
    let last = names.unwrap_or(last_key);
    let frames = table.rows_below(last);
    let body = Body {
        table,
        names,
        frames: &frames[..frames.len().min(SAMPLED_FRAMES)],
        has_spacers: list == BODIES,
    };
    if frames.is_empty() {
        return Err(header::incomplete(NAME, "its frames"));
    }

    let mut unique = UniqueNames::default();
    let listed = table.filled_cells(list_row).skip(1).map(|name| unique.name(name));
    let listed: Vec<_> = listed.collect();
    let mut rotations = Vec::new();
    let has_types = body.has_types();
    let values = listed.iter().flat_map(|name| match list {
        MARKERS => marker_fields(name, has_types),
        BODIES => {
            rotations.push((name.clone(), Rotation::Matrix(matrix_names(name))));
            body_fields(name)
        }
        _ => vec![Field::channel(Channel::new(name, ""))],
    });
    let fields = body.around(values.collect(), listed.first().map_or("", String::as_str));
    let fields = fields.ok_or_else(|| {
        let problem =
            format!("the columns do not fit the {} of {list}", count_of(listed.len(), "name"));
        let remedy = "export it again, or correct that line";
        Error::new(problem, remedy).at_line(table.line(list_row))
    })?;
    let heading = Heading {
        rate: value("FREQUENCY").and_then(header::hertz).or(common_frequency(table)?),
        has_markers: list != ANALOG,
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
    /// Gives `values` the columns from the first that is named as one of theirs.
    fn around(&self, values: Vec<Option<Field>>, first_name: &str) -> Option<Vec<Option<Field>>> {
        let Some(names) = self.names else { return self.around_unnamed(values) };
        let is_first = |name: &str| name == first_name || name.ends_with(" X") || name == "X";
        let start = self.table.cells(names).position(is_first)?;
        let mut values = values.into_iter();
        let fields = self.table.cells(names).enumerate().map(|(column, name)| {
            if name.is_empty() {
                return Some(None);
            }
            let Some(field) = (column >= start).then(|| values.next()).flatten() else {
                return Some(other_field(name));
            };
            // A column that was moved must not pass for the one in whose place it stands.
            let axis = field.as_ref().map(|field| field.channel.kind);
            let is_moved = matches!(axis, Some(Kind::Position(axis)) if !name.ends_with(['X', 'Y', 'Z'][axis]));
            (!is_moved).then_some(field)
        });
        let fields = fields.collect::<Option<_>>()?;
        values.next().is_none().then_some(fields)
    }

    /// With no names, the number of columns tells whether the frame and the time are among them.
    fn around_unnamed(&self, values: Vec<Option<Field>>) -> Option<Vec<Option<Field>>> {
        let columns: Vec<_> = match self.has_spacers {
            true => self.table.used_columns(self.frames),
            false => (0..self.table.width_of(self.frames)).collect(),
        };
        let has_time_code =
            self.table.cells(self.frames[0]).nth(2).is_some_and(|cell| cell.contains(':'));
        let leading = match columns.len().checked_sub(values.len()) {
            _ if has_time_code => 3,
            Some(leading @ (0 | 2)) => leading,
            // The last markers may be hidden, and their cells empty.
            None if self.table.width() >= values.len() => 2 * usize::from(self.has_frame_numbers()),
            _ => return None,
        };
        let leading = LEADING[..leading].iter().map(|&(name, role)| Field::with_role(name, role));
        let mut fields = Vec::new();
        let mut columns = columns.into_iter();
        for field in leading.chain(values) {
            fields.resize(columns.next().unwrap_or(fields.len()), None);
            fields.push(field);
        }
        Some(fields)
    }

    /// Coordinates are written with decimals, and frame numbers without.
    fn has_frame_numbers(&self) -> bool {
        let numbers = self.table.column(0, self.frames).map(|cell| cell.parse::<u64>().ok());
        numbers
            .collect::<Option<Vec<_>>>()
            .is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b))
    }

    /// Whether each marker has a fourth column, with a word for how it was found.
    fn has_types(&self) -> bool {
        let is_type = |cell: &str| TYPES.contains(&name_key(cell).as_str());
        self.frames.iter().any(|&row| self.table.cells(row).any(is_type))
    }
}

/// A column beside the values: the export's own, or one that a user has added.
fn other_field(name: &str) -> Option<Field> {
    match name_key(name).as_str() {
        "frame" | "sample" => Field::with_role(name, Role::Counter),
        "time" => Field::with_role(name, SECONDS),
        key if key.contains("timecode") || key.contains("smpte") => {
            Field::with_role(name, Role::Unread)
        }
        _ => Field::named(name, ""),
    }
}

fn marker_fields(marker: &str, has_type: bool) -> Vec<Option<Field>> {
    let is_aside = is_unlabelled_marker(marker);
    let position =
        |axis| Field::channel(Channel { is_aside, ..Channel::position(marker, axis, "mm") });
    let kind = has_type.then(|| Field::with_role(&format!("{marker} Type"), Role::Unread));
    (0..3).map(position).chain(kind).collect()
}

/// What the angles mean is a setting that the file does not state, so the orientation is taken
/// from the matrix.
fn body_fields(body: &str) -> Vec<Option<Field>> {
    let position = |axis| Field::channel(Channel::position(body, axis, "mm"));
    let angle = |name| header::aside(Channel::new(format!("{body}.{name}"), "deg"));
    let residual = Field::with_role(&format!("{body} Residual"), Role::Unread);
    let matrix = matrix_names(body).map(|name| header::aside(Channel::new(name, "")));
    (0..3).map(position).chain(BODY_ANGLES.map(angle)).chain([residual]).chain(matrix).collect()
}

fn matrix_names(body: &str) -> [String; 9] {
    std::array::from_fn(|cell| format!("{body}.Rot[{cell}]"))
}
