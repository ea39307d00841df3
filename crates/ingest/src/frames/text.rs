//! Reads the frames of delimited text, by what its header says.

use nnksc_core::{Error, Result};
use nnksc_dialects::{Description, Division};
use nnksc_tables::grid::{Delimited, Sheet, Table};
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::{number, props};
use polars::prelude::DataType;

use super::{entries, individuals, streams};
use crate::entry::Entry;
use crate::subjects::note_people;
use crate::truncation::cut_short;

/// So many lines of digits in a row show that the header is over. The second number is for a
/// header that lists many events, and for a frame of many rows.
const HEAD_FRAMES: [usize; 2] = [12, 600];

/// Reads `text`, which starts on `first_line` of its file, as `describe` says.
pub(crate) fn read_text(
    text: &str,
    first_line: usize,
    name: &str,
    id_columns: Option<&[String]>,
    describe: impl Fn(&Table) -> Result<Description>,
) -> Result<Vec<Entry>> {
    let delimited = Delimited::new(text, first_line)?;
    let finish = |description: Description, sheet: Sheet| {
        let warning =
            check_length(&description.heading, sheet.frames(), text, delimited.separator)?;
        let mut entries = described_entries(&sheet, description, name, id_columns)?;
        entries[0].origin.warnings.extend(warning);
        Ok(entries)
    };
    // Taking the frames as numbers is three times as fast as taking them as text. Only text can
    // show what is wrong with a cell, though, or hold decimal commas.
    let as_numbers = || {
        let (head, description) = HEAD_FRAMES.into_iter().find_map(|frames| {
            let head = delimited.head(frames)?;
            let description = describe(&head).ok()?;
            Some((head, description))
        })?;
        let heading = &description.heading;
        let first_line = head.line(*head.rows.iter().find(|&&row| row >= heading.first_row)?);
        let body = delimited.body(first_line, types(&head, heading))?;
        finish(description, Sheet::of_frame(&body, delimited.separator, Some(first_line))).ok()
    };
    if let Some(entries) = as_numbers() {
        return Ok(entries);
    }
    let table = delimited.table()?;
    let description = describe(&table)?;
    let first_row = description.heading.first_row;
    let rows = &table.rows[table.rows.partition_point(|&row| row < first_row)..];
    finish(description, Sheet::of_table(&table, rows))
}

fn described_entries(
    sheet: &Sheet,
    Description { dialect, heading, division, mut events, amendment }: Description,
    name: &str,
    id_columns: Option<&[String]>,
) -> Result<Vec<Entry>> {
    let has_markers = heading.has_markers;
    let mut found = match division {
        Division::Whole => entries(sheet, heading, name, id_columns)?,
        Division::Individuals(columns) => {
            individuals::side_by_side(sheet, &heading, &columns, name)?
        }
        Division::Tracks { track, frame } => {
            individuals::in_rows(sheet, heading, [track, frame], name, id_columns)?
        }
        Division::Streams(channels) => vec![streams::join(sheet, &heading, &channels, name)?],
    };
    events.sort_by(|(time, _), (other_time, _)| time.total_cmp(other_time));
    for Entry { recording, origin } in &mut found {
        origin.dialect = dialect;
        origin.events.clone_from(&events);
        if let Some(amend) = &amendment {
            amend(sheet, recording);
        }
        // With no body in the take, its rigid bodies are what was studied.
        if has_markers
            && recording.names().any(|name| name.contains(':'))
            && props::has_a_body(&recording.channels)
        {
            note_people(origin, &props::set_aside(&mut recording.channels));
        }
    }
    Ok(found)
}

fn types(head: &Table, heading: &Heading) -> Vec<DataType> {
    let rows: Vec<_> = head.rows.iter().copied().filter(|&row| row >= heading.first_row).collect();
    let is_text = |column: usize| {
        heading.fields.get(column).and_then(Option::as_ref).is_some_and(Field::is_text)
            || head.column(column, &rows).any(|cell| number::parse(cell).is_none())
    };
    (0..head.width())
        .map(|column| if is_text(column) { DataType::String } else { DataType::Float64 })
        .collect()
}

/// People delete rows in a spreadsheet and leave the header as it was. Such a file shows by the
/// separators that pad its first line. Any other that lacks frames has lost them.
fn check_length(
    heading: &Heading,
    held: usize,
    text: &str,
    separator: u8,
) -> Result<Option<String>> {
    let Some(declared) =
        heading.declared_frames.filter(|&declared| declared > held + heading.may_lack)
    else {
        return Ok(None);
    };
    let first_line = text.split(['\n', '\r']).next().unwrap_or_default();
    let Error { problem, .. } = cut_short(declared, held);
    match first_line.as_bytes().ends_with(&[separator; 2]) && declared < text.len() {
        true => Ok(Some(format!("{problem}; it seems to have been shortened in a spreadsheet"))),
        false => Err(cut_short(declared, held)),
    }
}
