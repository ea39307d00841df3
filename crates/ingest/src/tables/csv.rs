//! A table of frames with any header, or none.

use nnksc_core::Result;

use super::columns::{Role, squeezed};
use super::heading::{self, Field, Heading};
use super::layout::Layout;
use super::{Table, optitrack, vicon};
use crate::names::all_differ;
use crate::{Entry, Options, number};

const RATE_TITLES: [&str; 8] = [
    "samplerate",
    "samplingrate",
    "framerate",
    "updaterate",
    "samplingfrequency",
    "samplefrequency",
    "frequency",
    "fps",
];

pub(crate) fn parse(text: &str, name: &str, options: &Options) -> Result<Vec<Entry>> {
    if let Some(entries) = vicon::parse(text, name, options)? {
        return Ok(entries);
    }
    heading::read(text, 1, name, options, |table| {
        let mut heading = optitrack::heading(table).map_or_else(|| plain_heading(table), Ok)?;
        mark_ids(&mut heading.fields, options);
        Ok(heading)
    })
}

/// The columns that the manifest names as ids are not channels, whatever they are called.
pub(super) fn mark_ids(fields: &mut [Option<Field>], options: &Options) {
    for field in fields.iter_mut().flatten().filter(|field| !field.is_text()) {
        if options.id.iter().flatten().any(|id| id.eq_ignore_ascii_case(&field.channel.name)) {
            field.role = Role::Id;
        }
    }
}

fn plain_heading(table: &Table) -> Result<Heading> {
    let Layout { header, units, frames } = Layout::find(table)?;
    let first_row = frames.first().copied().unwrap_or(table.rows[table.rows.len() - 1] + 1);
    let titles = table.rows.iter().take_while(|&&row| row < header.unwrap_or(first_row));
    let rate = titles.filter_map(|&row| stated_rate(table, row)).next();
    let Some(header) = header else { return Ok(Heading { first_row, rate, ..Heading::default() }) };
    let unit = |column| units.map_or("", |units| table.cell(units, column));
    let fields = qualified_names(table, header).into_iter().enumerate().map(|(column, name)| {
        let mut field = Field::named(&name, unit(column))?;
        // Pose estimators rate each of their points.
        if name.ends_with(".likelihood") {
            field.role = Role::Other;
        }
        Some(field)
    });
    Ok(Heading { first_row, rate, ..Heading::on_rows(table, header, header, fields.collect()) })
}

/// Names such as X, Y, Z that repeat get the names above them in front.
fn qualified_names(table: &Table, header: usize) -> Vec<String> {
    let mut names: Vec<_> = table.cells(header).map(str::to_owned).collect();
    let differ = |names: &[String]| all_differ(names.iter().filter(|name| !name.is_empty()));
    for above in (header.saturating_sub(2)..header).rev() {
        if differ(&names) || table.filled_cells(above).count() < 2 {
            break;
        }
        for (name, group) in names.iter_mut().zip(spanning(table, above)) {
            let is_channel = Field::named(name, "").is_some_and(|own| own.role == Role::Channel);
            if is_channel && !group.is_empty() {
                *name = format!("{group}.{name}");
            }
        }
    }
    names
}

/// A row whose cells each stand for the empty ones to their right.
pub(super) fn spanning(table: &Table, row: usize) -> impl Iterator<Item = &str> {
    table.cells(row).scan("", |last, cell| {
        *last = if cell.is_empty() { last } else { cell };
        Some(*last)
    })
}

/// From a title such as "// Sample rate: 50.0Hz".
fn stated_rate(table: &Table, row: usize) -> Option<f64> {
    let title = table.filled_cells(row).take(6).collect::<Vec<_>>().join(" ").to_lowercase();
    let (key, value) = title.split_at(title.find(|c: char| c.is_ascii_digit())?);
    let value = value.trim_end_matches("hz").trim_end();
    RATE_TITLES
        .contains(&squeezed(key).trim_end_matches("hz"))
        .then(|| number::parse_finite(value))?
}
