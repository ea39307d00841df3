//! A table of frames with any header, or none.

mod declared;

use nnksc_core::Result;
use nnksc_dialects::Description;
use nnksc_dialects::vicon::Export;
use nnksc_tables::columns::Role;
use nnksc_tables::grid::{Table, forward_filled};
use nnksc_tables::heading::{self, Field, Heading};
use nnksc_tables::layout::{Layout, stated_rate};
use nnksc_tables::names::all_differ;

use crate::frames::{RowLayout, read_text};
use crate::{Entry, Options, counting};

pub(crate) fn parse(text: &str, name: &str, options: &Options) -> Result<Vec<Entry>> {
    if !options.describes_columns()
        && let Some(export) = Export::of(text)
    {
        return read_section(&export, name, options);
    }
    let mut entries =
        read_text(text, 1, name, options.id_columns(), |table| describe(table, options))?;
    counting::warn(&mut entries);
    Ok(entries)
}

/// Learns from the first lines of a table how to read its further rows as they come.
pub fn read_head(text: &str, options: &Options) -> Result<RowLayout> {
    let table = Table::parse(text)?;
    RowLayout::new(&table, describe(&table, options)?)
}

fn describe(table: &Table, options: &Options) -> Result<Description> {
    let is_plain = options.describes_columns();
    let of_dialect = if is_plain { None } else { nnksc_dialects::describe(table) };
    let mut description = of_dialect.unwrap_or_else(|| {
        let heading = plain_heading(table, options)?;
        Ok(Heading { rows_per_frame: options.rows_per_frame, ..heading }.into())
    })?;
    heading::mark_ids(&mut description.heading.fields, options.id_columns());
    for field in description.heading.fields.iter_mut().flatten() {
        if let Role::Confidence(least) = &mut field.role {
            *least = options.confidence.unwrap_or(*least);
        }
    }
    Ok(description)
}

/// Reads one section of a Vicon file, with the file's events.
fn read_section(export: &Export, name: &str, options: &Options) -> Result<Vec<Entry>> {
    let mut names: Vec<_> = export.sections.iter().map(|section| section.name).collect();
    let chosen = options.choose_section(&names)?;
    names.remove(chosen);
    let section = &export.sections[chosen];
    let events = export.events()?;
    let mut entries = read_text(section.text, section.line, name, options.id_columns(), |table| {
        Ok(Description { events: events.clone(), ..section.describe(table)? })
    })?;
    entries[0].origin.other_sections = names.into_iter().map(str::to_owned).collect();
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
            field.role = Role::Unread;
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
