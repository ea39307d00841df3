//! Vicon Nexus's CSV. Each section has its name, its rate, a row of markers or devices, a row of
//! their components that starts with Frame and Sub Frame, and a row of units.

use nnksc_core::{Channel, Error, Recording, Result};
use nnksc_tables::columns::{Role, is_unit, name_key};
use nnksc_tables::grid::{Delimited, Sheet, Table, forward_filled};
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::names::{UniqueNames, event_name, is_unlabelled_marker};
use nnksc_tables::number;
use nnksc_tables::text::filled_lines;

use crate::description::Description;
use crate::header;

/// What a spreadsheet adds around a section's name.
const PADDING: [char; 5] = [',', ';', '\t', ' ', '"'];
const MARKERS: &str = "Trajectories";
const EVENTS: &str = "Events";
/// The sections' names. Unless one is asked for, the first of these that a file has is read.
const SECTIONS: [&str; 6] = [MARKERS, "Model Outputs", "Joints", "Segments", "Devices", EVENTS];
/// A section's name, and its row of components, are among so many filled lines at the top.
const MAX_TITLES: usize = 20;

/// A Vicon file, divided.
pub struct Export<'a> {
    /// The sections that hold frames, in order of preference.
    pub sections: Vec<Section<'a>>,
    events: Vec<Section<'a>>,
}

pub struct Section<'a> {
    pub name: &'static str,
    /// The line on which the section starts.
    pub line: usize,
    pub text: &'a str,
}

pub fn has_sections(text: &str) -> bool {
    filled_lines(text).take(MAX_TITLES).any(|(_, line)| section_name(line).is_some())
}

impl<'a> Export<'a> {
    /// Gives `None` for another kind of file.
    pub fn of(text: &'a str) -> Option<Self> {
        if !has_sections(text) {
            return None;
        }
        let (events, mut sections): (Vec<_>, Vec<_>) =
            split_sections(text).into_iter().partition(|section| section.name == EVENTS);
        sections.sort_by_key(|section| SECTIONS.iter().position(|&name| name == section.name));
        let has_frames = |section: &Section| {
            filled_lines(section.text).take(MAX_TITLES).any(|(_, line)| is_components(line))
        };
        sections.iter().any(has_frames).then_some(Self { sections, events })
    }

    /// The time and the name of each event, on the clock on which frame 1 is at 0.
    pub fn events(&self) -> Result<Vec<(f64, String)>> {
        let mut events = Vec::new();
        for Section { text, line, .. } in &self.events {
            let table = Delimited::new(text, *line)?.table()?;
            let is_names = |&&row: &&usize| table.cell(row, 0) == "Subject";
            let Some(&names) = table.rows.iter().find(is_names) else { continue };
            for &row in table.rows_below(names) {
                let cell = |name: &str| {
                    let column = table.cells(names).position(|cell| cell == name);
                    column.map_or("", |column| table.cell(row, column))
                };
                let time = number::parse_finite(cell("Time (s)")).ok_or_else(|| {
                    let remedy = "give it a number under \"Time (s)\", or remove the line";
                    Error::new("this event has no time", remedy).at_line(table.line(row))
                })?;
                events.push((time, event_name(cell("Context"), cell("Name"))));
            }
        }
        Ok(events)
    }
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

impl Section<'_> {
    /// Describes the table that this section's text makes.
    pub fn describe(&self, table: &Table) -> Result<Description> {
        let [_, rate, groups, components, ref rest @ ..] = table.rows[..] else {
            return Err(broken());
        };
        if table.width() < 3 || table.cell(components, 0) != "Frame" {
            return Err(broken().at_line(table.line(components)));
        }
        let has_markers = self.name == MARKERS;
        let units = rest.first().copied().filter(|&row| is_unit(table.cell(row, 0)));
        let mut unique = UniqueNames::default();
        let mut group = String::new();
        let named = table.cells(components).zip(forward_filled(table.cells(groups))).enumerate();
        let fields = named.map(|(column, (component, spanned))| {
            if !table.cell(groups, column).is_empty() {
                group = unique.name(spanned);
            }
            let unit = units.map_or("", |units| table.cell(units, column));
            let channel = match header::axis(component) {
                _ if column == 0 => return Field::with_role(component, Role::Counter),
                _ if column == 1 => return Field::with_role(component, Role::Unread),
                _ if component.is_empty() => return None,
                Some(axis @ ..3) if has_markers => Channel::position(&group, axis, unit),
                _ => Channel::new(format!("{group}.{component}"), unit),
            };
            let is_aside = has_markers && is_unlabelled_marker(&group);
            Field::channel(Channel { is_aside, ..channel })
        });
        let heading = Heading {
            rate: header::hertz(table.cell(rate, 0)),
            up: Some(2),
            has_markers,
            ..Heading::on_rows(table, components, units.unwrap_or(components), fields.collect())
        };
        Ok(Description::new("Vicon Nexus", heading).amended(start_at_first_frame))
    }
}

/// A cropped trial keeps its frames' numbers. Devices have several sub-frames in each frame.
fn start_at_first_frame(sheet: &Sheet, recording: &mut Recording) {
    let (Some(frame), Some(rate)) = (sheet.number(0, 0), recording.timing.rate) else { return };
    let sub_frames =
        sheet.numbers(1, |cell| number::parse_finite(cell).or(Some(0.0))).unwrap_or_default();
    let per_frame = 1.0 + sub_frames.iter().copied().fold(0.0, f64::max);
    let sub_frame = sub_frames.first().map_or(0.0, |first| first.max(0.0));
    let start = ((frame - 1.0) * per_frame + sub_frame) / rate;
    if number::is_usable(start) {
        recording.timing.shift(start - recording.timing.start);
    }
}

fn broken() -> Error {
    Error::new(
        "this Vicon section lacks a part of its header",
        "keep its five lines: name, rate, markers, components and units",
    )
}
