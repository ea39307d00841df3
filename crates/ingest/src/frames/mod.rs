//! Turns a table's frames into recordings.

mod individuals;
mod live;
mod points;
mod streams;
mod text;

pub use live::RowLayout;
pub(crate) use text::read_text;

use std::collections::HashSet;

use ndarray::Axis;
use nnksc_core::{Channel, Error, Recording, Result};
use nnksc_tables::clock::Timeline;
use nnksc_tables::clocks::Clocks;
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Sheet;
use nnksc_tables::heading::{Column, Field, Heading};
use nnksc_tables::long::{self, Part};
use nnksc_tables::names::numbered_channel_name;
use nnksc_tables::number::{self, excerpt};
use nnksc_tables::values::by_rows;
use nnksc_tables::{clock, joints};

use crate::entry::{Entry, Origin, label_or_stretches};

/// Makes the recordings of a sheet. `id_columns` are those that tell them apart, if the manifest
/// names any.
pub(crate) fn entries(
    rows: &Sheet,
    heading: Heading,
    name: &str,
    id_columns: Option<&[String]>,
) -> Result<Vec<Entry>> {
    let Settled { columns, joint_count, first_rows, parts } = settle(rows, &heading, id_columns)?;
    let sheet = first_rows.as_ref().unwrap_or(rows);
    let (measured, others): (Vec<_>, Vec<_>) =
        columns.into_iter().partition(|column| column.field.role == Role::Channel);
    long::check_is_wide(sheet, &others)?;
    let tracked: Vec<_> = measured.iter().map(|column| column.field.point).collect();
    let (positions, mut channels): (Vec<_>, Vec<_>) =
        measured.into_iter().map(|column| (column.position, column.field.channel)).unzip();
    check_names(&channels).map_err(|error| error.at_line(heading.line.unwrap_or(1)))?;

    let place = |error: Error, row: usize, column: usize| {
        error.at_value(row / joint_count.unwrap_or(1), &channels[column].name)
    };
    let mut values = by_rows(rows.values(&positions, place)?);
    let has_gaps = number::accept_all(&mut values, |error, row, column| {
        rows.locate(place(error, row, column), row)
    })?;
    let read = |cell: &str| number::parse_either_mark(cell).or(Some(f64::NAN));
    let numbers_in = |column| rows.numbers(column, read).unwrap_or_default();
    let has_gaps = points::hide_doubtful(numbers_in, &others, &tracked, &mut values) || has_gaps;
    if let Some(count) = joint_count {
        (channels, values) = joints::side_by_side(&channels, values, count);
    }
    let has_gaps =
        points::find_markers(&mut channels, &mut values, heading.has_markers) || has_gaps;
    let lines = if has_gaps || parts.len() > 1 { sheet.lines() } else { Vec::new() };
    let clocks = Clocks::find(sheet, &others);
    let is_alone = parts.len() == 1;
    let texts = others.iter().filter(|column| column.field.is_text());
    let texts: Vec<(_, Vec<_>)> =
        texts.map(|column| (&column.field, sheet.texts(column.position).collect())).collect();

    let entry = |Part { id, frames }: Part| {
        let Timeline { rows, timing, times: stamps } = clocks.timeline(&frames, heading.rate)?;
        let is_whole = is_alone && rows.is_none();
        let frames = rows.unwrap_or(frames);
        let values =
            if is_whole { std::mem::take(&mut values) } else { values.select(Axis(0), &frames) };
        let line = |frame: &usize| lines.get(*frame).copied();
        let origin = Origin {
            is_part: id.is_some(),
            line: id.as_ref().and(line(&frames[0])),
            frame_lines: frames
                .iter()
                .map_while(|frame| line(frame).filter(|_| has_gaps))
                .collect(),
            other_columns: others.iter().map(|column| column.name().to_owned()).collect(),
            column_roles: others
                .iter()
                .map(|column| (column.name().to_owned(), column.field.role.name()))
                .collect(),
            stamps,
            ..Origin::default()
        };
        let recording = Recording::new(id.unwrap_or(name.to_owned()), channels.clone(), values);
        let mut entry =
            Entry { recording: Recording { timing, up: heading.up, ..recording }, origin };
        add_texts(&mut entry, &texts, &frames);
        Ok(entry)
    };
    parts.into_iter().map(entry).collect()
}

/// What a sheet's columns hold, and how its rows make frames and recordings.
struct Settled {
    columns: Vec<Column>,
    /// The rows of a frame, where there are several.
    joint_count: Option<usize>,
    /// The first of those in each frame, which has its time, its id and its label.
    first_rows: Option<Sheet>,
    parts: Vec<Part>,
}

fn settle(rows: &Sheet, heading: &Heading, id_columns: Option<&[String]>) -> Result<Settled> {
    if rows.frames() == 0 {
        let remedy = "write one frame a row, or remove the file";
        return Err(Error::new("the recording is empty: there is no row of numbers", remedy));
    }
    let mut columns = name_columns(rows, heading)?;
    let joint_count = heading.rows_per_frame.filter(|&count| count > 1);
    if let Some(count) = joint_count {
        joints::check_rows(rows, &mut columns, count)?;
    }
    let first_rows = joint_count.map(|count| rows.every(count));
    let sheet = first_rows.as_ref().unwrap_or(rows);
    let parts = long::divide(sheet, &mut columns, id_columns)?;
    for Column { position, field } in &mut columns {
        field.role = settle_role(sheet, *position, field.role, &parts)?;
    }
    Ok(Settled { columns, joint_count, first_rows, parts })
}

/// Gives each column its field, and leaves out the blank columns that spreadsheets add.
fn name_columns(sheet: &Sheet, heading: &Heading) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    for column in 0..sheet.width() {
        let named = heading.fields.get(column).cloned().flatten();
        let first_unnamed_value = match named {
            Some(_) => None,
            None => sheet.filled(column).position(|is_filled| is_filled),
        };
        let field = match (first_unnamed_value, heading.line) {
            (None, _) => named.map(|field| unless_empty(field, sheet, column, heading.has_markers)),
            (Some(_), None) => Field::with_role(&numbered_channel_name(column), Role::Channel),
            // pandas and R write their row numbers first, with no name.
            (Some(_), _) if column == 0 => Field::with_role("(row numbers)", Role::Counter),
            (Some(frame), Some(line)) => {
                let error = Error::new(
                    format!("column {} has a value, but no name on line {line}", column + 1),
                    "name every column; with decimal commas, separate the columns by semicolons",
                );
                return Err(sheet.locate(error, frame));
            }
        };
        columns.extend(field.map(|field| Column { position: column, field }));
    }
    if let Some(lost) = heading.fields.iter().skip(sheet.width()).flatten().next() {
        let problem = format!("no row reaches the column \"{}\"", excerpt(&lost.channel.name));
        return Err(Error::new(problem, "the file is damaged: export it again"));
    }
    Ok(columns)
}

/// Devices write the columns of what they did not measure, and leave them empty. A marker or a body
/// that was never seen stays, as one long gap.
fn unless_empty(field: Field, sheet: &Sheet, column: usize, has_markers: bool) -> Field {
    let is_tracked = has_markers && field.role == Role::Channel;
    match field.is_text() || is_tracked || sheet.filled_length(column) > 0 {
        true => field,
        false => Field { role: Role::Empty, ..field },
    }
}

/// Lets the values decide where the name alone cannot.
fn settle_role(sheet: &Sheet, column: usize, role: Role, parts: &[Part]) -> Result<Role> {
    let steps_are = |holds: fn(f64) -> bool| {
        sheet.numbers(column, number::parse_either_mark).is_some_and(|values| {
            let steps = parts.iter().flat_map(|part| part.frames.windows(2));
            steps.map(|pair| values[pair[1]] - values[pair[0]]).all(holds)
        })
    };
    let mut texts = sheet.texts(column);
    Ok(match role {
        Role::ClockIfRising(tick) if steps_are(|step| step >= 0.0) => Role::Clock(tick),
        Role::CounterIfCounting if steps_are(|step| step >= 1.0 && step.fract() == 0.0) => {
            Role::Counter
        }
        Role::Channel | Role::ClockIfRising(_) if holds_dates(sheet, column) => {
            let changes = |part: &Part| {
                part.frames.iter().any(|&frame| !sheet.are_equal(column, frame, part.frames[0]))
            };
            match parts.iter().any(changes) {
                true => settle_role(sheet, column, Role::Dates(None), parts)?,
                false => Role::Other,
            }
        }
        Role::Channel | Role::ClockIfRising(_) | Role::CounterIfCounting => {
            let is_words = texts.clone().all(|cell| cell.is_empty() || is_word(cell));
            if is_words && texts.any(|cell| !cell.is_empty()) { Role::Other } else { Role::Channel }
        }
        // A word among the times marks a row such as "mean" or "total", which is no frame.
        Role::Clock(_) | Role::Dates(_) | Role::Counter
            if texts.next().is_some_and(|cell| cell.starts_with(|c: char| c.is_ascii_digit()))
                && let Some((frame, word)) =
                    (1..).zip(texts.clone()).find(|(_, cell)| is_word(cell)) =>
        {
            let problem =
                format!("\"{}\" stands where a time or a frame number belongs", excerpt(word));
            return Err(
                sheet.locate(Error::new(problem, "remove the rows that are not frames"), frame)
            );
        }
        role => role,
    })
}

/// Whether the first filled cell starts with an ISO date.
fn holds_dates(sheet: &Sheet, column: usize) -> bool {
    let first = sheet.texts(column).find(|cell| !number::parse(cell).is_some_and(f64::is_nan));
    first.and_then(|cell| clock::since_1970(cell.get(.."2024-05-01".len())?)).is_some()
}

/// Cells such as "12 mm" are values that were written wrongly, not words.
fn is_word(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && number::parse(cell).is_none()
}

fn check_names(channels: &[Channel]) -> Result<()> {
    let mut seen = HashSet::new();
    match channels.iter().find(|channel| !seen.insert(&channel.name)) {
        Some(Channel { name, .. }) => Err(Error::new(
            format!("two columns are named \"{}\"", excerpt(name)),
            "give each channel its own name",
        )),
        None if channels.is_empty() => Err(Error::new(
            "no column is a channel",
            "add columns of numbers; if this is the label table, name it as data.labels",
        )),
        None => Ok(()),
    }
}

/// Gives an entry its label, and the notes that hold throughout.
fn add_texts(
    Entry { recording, origin }: &mut Entry,
    texts: &[(&Field, Vec<&str>)],
    frames: &[usize],
) {
    for (field, cells) in texts.iter().filter(|(_, cells)| !cells.is_empty()) {
        let (only, stretches) = label_or_stretches(frames.iter().map(|&frame| cells[frame]));
        if field.role != Role::Label {
            origin.notes.extend(only.map(|note| (field.channel.name.clone(), note)));
        } else if recording.label.is_none() && origin.stretches.is_empty() {
            (recording.label, origin.stretches) = (only, stretches);
        }
    }
}
