//! A table of frames with any header, or none.

mod declared;
mod optitrack;
mod vicon;

pub(super) use vicon::has_sections;

use nnksc_core::Result;
use nnksc_tables::columns::{Role, name_key};
use nnksc_tables::grid::{Table, forward_filled};
use nnksc_tables::heading::{self, Field, Heading};
use nnksc_tables::layout::Layout;
use nnksc_tables::names::all_differ;
use nnksc_tables::number;

use crate::frames::read_text;
use crate::{Entry, Options, counting};

/// A title that states the rate has no more cells than this.
const MAX_TITLE_CELLS: usize = 6;
/// The words before the number in a title that states the rate.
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
    let is_plain = options.describes_columns();
    if !is_plain && let Some(entries) = vicon::parse(text, name, options)? {
        return Ok(entries);
    }
    let mut entries = read_text(text, 1, name, options.id_columns(), |table| {
        let of_optitrack = if is_plain { None } else { optitrack::heading(table) };
        let mut heading = of_optitrack.map_or_else(|| plain_heading(table, options), Ok)?;
        heading::mark_ids(&mut heading.fields, options.id_columns());
        Ok(Heading { rows_per_frame: options.rows_per_frame, ..heading })
    })?;
    counting::warn(&mut entries);
    Ok(entries)
}

fn plain_heading(table: &Table, options: &Options) -> Result<Heading> {
    let layout = Layout::find(table)?;
    let Layout { header, units, frames } = layout;
    let first_row = frames.first().copied().unwrap_or(table.rows[table.rows.len() - 1] + 1);
    let titles = table.rows.iter().take_while(|&&row| row < header.unwrap_or(first_row));
    let rate = titles.filter_map(|&row| stated_rate(table, row)).next();
    if !options.columns.is_empty() && !frames.is_empty() {
        let has_row_per_joint = options.rows_per_frame.is_some();
        let fields = declared::fields(table, &layout, &options.columns, has_row_per_joint)?;
        let line = Some(table.line(header.unwrap_or(first_row)));
        return Ok(Heading { fields, line, first_row, rate, ..Heading::default() });
    }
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
        for (name, group) in names.iter_mut().zip(forward_filled(table.cells(above))) {
            let is_channel =
                Field::named(name, "").is_some_and(|field| field.role == Role::Channel);
            if is_channel && !group.is_empty() {
                *name = format!("{group}.{name}");
            }
        }
    }
    names
}

/// Reads the rate in a title such as "// Sample rate: 50.0Hz".
fn stated_rate(table: &Table, row: usize) -> Option<f64> {
    let title =
        table.filled_cells(row).take(MAX_TITLE_CELLS).collect::<Vec<_>>().join(" ").to_lowercase();
    let (key, value) = title.split_at(title.find(|c: char| c.is_ascii_digit())?);
    let value = value.trim_end_matches("hz").trim_end();
    let is_rate = RATE_TITLES.contains(&name_key(key).trim_end_matches("hz"));
    if is_rate { number::parse_finite(value) } else { None }
}
