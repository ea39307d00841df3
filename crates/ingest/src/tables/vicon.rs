//! Vicon Nexus's CSV. Each section has its name, its rate, a row of markers or devices, a row of
//! their components that starts with Frame and Sub Frame, and a row of units.

use nnksc_core::{Channel, Error, Result};

use super::Table;
use super::columns::{Role, is_unit, squeezed};
use super::csv::spanning;
use super::heading::{self, Field, Heading};
use crate::format::choose_section;
use crate::names::{Unique, is_unlabelled_marker};
use crate::sources::filled_lines;
use crate::{Entry, Options, number};

const PADDING: [char; 5] = [',', ';', '\t', ' ', '"'];
const SECTIONS: [&str; 6] =
    ["Trajectories", "Model Outputs", "Joints", "Segments", "Devices", "Events"];
/// Of filled lines, before the first section's components.
const MAX_TITLES: usize = 20;

/// `None` for another kind of file.
pub(super) fn parse(text: &str, name: &str, options: &Options) -> Result<Option<Vec<Entry>>> {
    let rank = |line: &str| SECTIONS.iter().position(|own| *own == line.trim_matches(PADDING));
    if !filled_lines(text).take(MAX_TITLES).any(|(_, line)| rank(line).is_some()) {
        return Ok(None);
    }
    // Each line is a part of the text.
    let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    let starts = filled_lines(text).filter_map(|(line, own)| Some((rank(own)?, line, offset(own))));
    let starts: Vec<_> = starts.collect();
    let ends = starts.iter().skip(1).map(|start| start.2).chain([text.len()]);
    let sections =
        starts.iter().zip(ends).map(|(&(rank, line, start), end)| (rank, line, &text[start..end]));
    let has_frames = |text| filled_lines(text).take(MAX_TITLES).any(|own| is_components(own.1));
    let mut sections: Vec<_> = sections.filter(|own| SECTIONS[own.0] != "Events").collect();
    if !sections.iter().any(|section| has_frames(section.2)) {
        return Ok(None);
    }
    sections.sort_by_key(|section| section.0);
    let mut names: Vec<_> = sections.iter().map(|section| SECTIONS[section.0]).collect();
    let chosen = choose_section(&names, options)?;
    let (has_markers, (_, line, text)) = (names.remove(chosen) == SECTIONS[0], sections[chosen]);
    let mut entries =
        heading::read(text, line, name, options, |table| heading(table, has_markers))?;
    entries[0].origin.other_sections = names.into_iter().map(str::to_owned).collect();
    Ok(Some(entries))
}

fn is_components(line: &str) -> bool {
    line.trim_start_matches(PADDING).starts_with("Frame")
        && squeezed(line).starts_with("framesubframe")
}

fn heading(table: &Table, has_markers: bool) -> Result<Heading> {
    let [_, rate, groups, components, ref rest @ ..] = table.rows[..] else { return Err(broken()) };
    if table.width() < 3 || table.cell(components, 0) != "Frame" {
        return Err(broken().at_line(table.line(components)));
    }
    let units = rest.first().copied().filter(|&row| is_unit(table.cell(row, 0)));
    let (mut unique, mut group) = (Unique::default(), String::new());
    let named = table.cells(components).zip(spanning(table, groups)).enumerate();
    let fields = named.map(|(column, (component, spanned))| {
        if !table.cell(groups, column).is_empty() {
            group = unique.name(spanned);
        }
        let unit = units.map_or("", |units| table.cell(units, column));
        let channel = match ["X", "Y", "Z"].iter().position(|own| *own == component) {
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
