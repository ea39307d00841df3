//! Vicon Nexus's CSV. Each section has its name, its rate, a row of markers or devices, a row of
//! their components that starts with Frame and Sub Frame, and a row of units.

use nnksc_core::{Channel, Error, Result};
use nnksc_tables::columns::{Role, is_unit, name_key};
use nnksc_tables::grid::{Table, forward_filled};
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::names::{UniqueNames, is_unlabelled_marker};
use nnksc_tables::number;
use nnksc_tables::text::filled_lines;

use crate::frames::read_text;
use crate::{Entry, Options};

/// What a spreadsheet adds around a section's name.
const PADDING: [char; 5] = [',', ';', '\t', ' ', '"'];
/// The sections' names. Unless one is asked for, the first of these that a file has is read.
const SECTIONS: [&str; 6] =
    ["Trajectories", "Model Outputs", "Joints", "Segments", "Devices", "Events"];
/// A section's name, and its row of components, are among so many filled lines at the top.
const MAX_TITLES: usize = 20;

struct Section<'a> {
    name: &'static str,
    /// The line on which the section starts.
    line: usize,
    text: &'a str,
}

/// Reads a Vicon file, and gives `None` for another kind of file.
pub(super) fn parse(text: &str, name: &str, options: &Options) -> Result<Option<Vec<Entry>>> {
    if !has_sections(text) {
        return Ok(None);
    }
    let mut sections = split_sections(text);
    sections.retain(|section| section.name != "Events");
    let has_frames = |section: &Section| {
        filled_lines(section.text).take(MAX_TITLES).any(|(_, line)| is_components(line))
    };
    if !sections.iter().any(has_frames) {
        return Ok(None);
    }
    sections.sort_by_key(|section| SECTIONS.iter().position(|&name| name == section.name));
    let mut names: Vec<_> = sections.iter().map(|section| section.name).collect();
    let chosen = options.choose_section(&names)?;
    let has_markers = names.remove(chosen) == "Trajectories";
    let Section { line, text, .. } = sections[chosen];
    let mut entries =
        read_text(text, line, name, options.id_columns(), |table| heading(table, has_markers))?;
    entries[0].origin.other_sections = names.into_iter().map(str::to_owned).collect();
    Ok(Some(entries))
}

pub(crate) fn has_sections(text: &str) -> bool {
    filled_lines(text).take(MAX_TITLES).any(|(_, line)| section_name(line).is_some())
}

/// The name of the section that starts on a line, if one does.
fn section_name(line: &str) -> Option<&'static str> {
    SECTIONS.into_iter().find(|&name| name == line.trim_matches(PADDING))
}

/// The sections, in the file's order.
fn split_sections(text: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    for (line, content) in filled_lines(text) {
        let Some(name) = section_name(content) else { continue };
        // Each line is a slice of the text.
        let rest = &text[content.as_ptr().addr() - text.as_ptr().addr()..];
        if let Some(previous) = sections.last_mut() {
            previous.text = &previous.text[..previous.text.len() - rest.len()];
        }
        sections.push(Section { name, line, text: rest });
    }
    sections
}

fn is_components(line: &str) -> bool {
    line.trim_start_matches(PADDING).starts_with("Frame")
        && name_key(line).starts_with("framesubframe")
}

fn heading(table: &Table, has_markers: bool) -> Result<Heading> {
    let [_, rate, groups, components, ref rest @ ..] = table.rows[..] else { return Err(broken()) };
    if table.width() < 3 || table.cell(components, 0) != "Frame" {
        return Err(broken().at_line(table.line(components)));
    }
    let units = rest.first().copied().filter(|&row| is_unit(table.cell(row, 0)));
    let mut unique = UniqueNames::default();
    let mut group = String::new();
    let named = table.cells(components).zip(forward_filled(table.cells(groups))).enumerate();
    let fields = named.map(|(column, (component, spanned))| {
        if !table.cell(groups, column).is_empty() {
            group = unique.name(spanned);
        }
        let unit = units.map_or("", |units| table.cell(units, column));
        let channel = match ["X", "Y", "Z"].iter().position(|&letter| letter == component) {
            _ if column < 2 => return Field::with_role(component, Role::Counter),
            _ if component.is_empty() => return None,
            Some(axis) if has_markers => Channel::position(&group, axis, unit),
            _ => Channel::new(format!("{group}.{component}"), unit),
        };
        Field::channel(Channel { is_aside: has_markers && is_unlabelled_marker(&group), ..channel })
    });
    Ok(Heading {
        rate: number::parse_finite(table.cell(rate, 0)),
        up: Some(2),
        has_markers,
        ..Heading::on_rows(table, components, units.unwrap_or(components), fields.collect())
    })
}

fn broken() -> Error {
    Error::new(
        "this Vicon section lacks a part of its header",
        "keep its five lines: name, rate, markers, components and units",
    )
}
