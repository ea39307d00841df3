//! Weka's ARFF: `@attribute` lines, then after `@data` one instance a line. An instance is a
//! recording if it has a relational attribute or numbered ones, and otherwise a frame.

use std::borrow::Cow;

use nnksc_core::{Error, Recording, Result, count_of};
use nnksc_tables::columns::{Role, role};
use nnksc_tables::names::share_a_stem;
use nnksc_tables::number::{self, excerpt};
use nnksc_tables::text::filled_lines;

use super::{Series, each_line};
use crate::Entry;
use crate::format::{Options, csv};

const QUOTES: [char; 2] = ['\'', '"'];

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Number,
    Nominal,
    Text,
    /// A nested table. The number counts its attributes, which are the frames.
    Relational(usize),
}

struct Attribute<'a> {
    name: &'a str,
    kind: Type,
}

/// Where a recording is among the attributes.
struct Shape {
    /// The number of attributes before the recording's values.
    before: usize,
    /// The number of attributes after them.
    after: usize,
    frames: usize,
    is_relational: bool,
    /// The label's position among the attributes that are not the recording's values.
    label: Option<usize>,
}

pub(crate) fn parse(text: &str, name: &str, options: &Options) -> Result<Vec<Entry>> {
    let mut lines = filled_lines(text).filter(|(_, line)| !line.starts_with('%'));
    let attributes = read_attributes(&mut lines)?;
    if let Some((line, _)) = lines.clone().find(|(_, line)| line.starts_with('{')) {
        let remedy = "save it in full, as Weka's SparseToNonSparse filter does";
        return Err(Error::new("sparse ARFF cannot be read", remedy).at_line(line));
    }
    match Shape::of(&attributes) {
        Some(shape) => each_line(lines, name, |line| shape.recording(&with_commas(line))),
        None => csv::parse(&as_table(&attributes, lines), name, options),
    }
}

fn read_attributes<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<Attribute<'a>>> {
    let mut attributes = Vec::new();
    let mut is_nested = false;
    for (line, text) in lines {
        let fault = |problem: String| {
            let remedy = "an ARFF file has lines such as @attribute x numeric, and then @data";
            Err(Error::new(problem, remedy).at_line(line))
        };
        let (tag, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        match tag.to_lowercase().as_str() {
            "@data" if !is_nested => return Ok(attributes),
            "@relation" => {}
            "@end" => is_nested = false,
            "@attribute" => {
                let (name, kind) = first_field(rest, &[' ', '\t']);
                let kind = kind.trim().to_lowercase();
                let kind = match kind.split_whitespace().next().unwrap_or_default() {
                    "numeric" | "real" | "integer" => Type::Number,
                    "string" | "date" => Type::Text,
                    "relational" => Type::Relational(0),
                    _ if kind.starts_with('{') || name.contains('{') => Type::Nominal,
                    _ => return fault(format!("\"{}\" is not a type", excerpt(&kind))),
                };
                match attributes.last_mut().filter(|_| is_nested) {
                    Some(Attribute { kind: Type::Relational(frames), .. })
                        if kind == Type::Number =>
                    {
                        *frames += 1
                    }
                    Some(_) => return fault("a relational attribute may hold only numbers".into()),
                    None => attributes.push(Attribute { name, kind }),
                }
                is_nested |= kind == Type::Relational(0);
            }
            _ => return fault(format!("\"{}\" does not belong in the header", excerpt(tag))),
        }
    }
    Err(Error::new("the line @data is missing", "copy the file again; it may be cut short"))
}

impl Shape {
    /// Gives `None` where each instance is a frame.
    fn of(attributes: &[Attribute]) -> Option<Self> {
        let is_target = |name: &str| name.eq_ignore_ascii_case("target");
        let is_value = |&Attribute { name, kind }: &Attribute| {
            kind == Type::Number && role(name) != Role::Label && !is_target(name)
        };
        let relational =
            attributes.iter().enumerate().find_map(|(position, attribute)| match attribute.kind {
                Type::Relational(frames) => Some((position..position + 1, frames)),
                _ => None,
            });
        let (positions, frames) = relational.clone().or_else(|| {
            let first = attributes.iter().position(is_value)?;
            let last = attributes.iter().rposition(is_value)?;
            let values = &attributes[first..=last];
            let is_series =
                values.iter().all(is_value) && share_a_stem(values.iter().map(|value| value.name));
            (is_series && values.len() > 1).then_some((first..last + 1, values.len()))
        })?;
        let others: Vec<_> =
            attributes[..positions.start].iter().chain(&attributes[positions.end..]).collect();
        let label = others.iter().rposition(|other| role(other.name) == Role::Label);
        Some(Self {
            before: positions.start,
            after: attributes.len() - positions.end,
            frames,
            is_relational: relational.is_some(),
            label: label.or(others.iter().rposition(|other| other.kind == Type::Nominal)),
        })
    }

    fn recording(&self, line: &str) -> Result<Recording> {
        let mut others = Vec::new();
        let mut rest = line;
        for _ in 0..self.before.min(line.len()) {
            let (field, later) = first_field(rest, &[',']);
            others.push(field);
            rest = later;
        }
        let before = others.len();
        for _ in 0..self.after.min(line.len()) {
            let (earlier, field) = last_field(rest);
            others.insert(before, field);
            rest = earlier;
        }
        let mut series = Series::for_text(rest);
        let rest = if self.is_relational { rest.trim().trim_matches(QUOTES) } else { rest };
        // The channels of a relational attribute have a written "\n" between them.
        for text in rest.split('\\').map(|text| text.strip_prefix('n').unwrap_or(text)) {
            series.add_channel(text, |values| number::scan_cells(text, b',', values))?;
        }
        if series.frames() != self.frames {
            return Err(Error::new(
                format!(
                    "the recording has {}, but the header declares {}",
                    count_of(series.frames(), "value"),
                    self.frames
                ),
                "write ? for each value that is missing; the line may be cut short",
            ));
        }
        let label = self.label.and_then(|label| others.get(label)).filter(|label| **label != "?");
        series.finish(label.map(|label| label.to_string()), true)
    }
}

/// Weka also takes tabs or spaces between values. A line that has only those gets commas.
fn with_commas(line: &str) -> Cow<'_, str> {
    if !line.contains(['\t', ' ']) || (line.contains(',') && !line.contains(QUOTES)) {
        return line.into();
    }
    let mut fields = Vec::new();
    let mut rest = line.trim();
    while !rest.is_empty() {
        let (_, later) = first_field(rest, &[' ', '\t']);
        fields.push(rest[..rest.len() - later.len()].trim());
        rest = later.trim_start();
    }
    let has_comma = |field: &&str| !field.starts_with(QUOTES) && field.contains(',');
    if fields.iter().any(has_comma) { line.into() } else { fields.join(",").into() }
}

/// A field without its quotes, and what follows its separator.
fn first_field<'a>(text: &'a str, separators: &[char]) -> (&'a str, &'a str) {
    let text = text.trim_start();
    let quoted = QUOTES.iter().find_map(|&quote| text.strip_prefix(quote)?.split_once(quote));
    match quoted {
        Some((field, rest)) => (field, rest.trim_start().trim_start_matches(separators)),
        None => {
            text.split_once(separators).map_or((text, ""), |(field, rest)| (field.trim(), rest))
        }
    }
}

/// What stands before the last field's comma, and that field without its quotes.
fn last_field(text: &str) -> (&str, &str) {
    let text = text.trim_end();
    match QUOTES.iter().find_map(|&quote| text.strip_suffix(quote)?.rsplit_once(quote)) {
        Some((rest, field)) => (rest.trim_end().trim_end_matches(','), field),
        None => text.rsplit_once(',').map_or(("", text), |(rest, field)| (rest, field.trim())),
    }
}

/// Rewrites the instances as CSV whose rows stand on the lines that they have in the file.
fn as_table<'a>(attributes: &[Attribute], lines: impl Iterator<Item = (usize, &'a str)>) -> String {
    let names: Vec<_> =
        attributes.iter().map(|Attribute { name, .. }| format!("\"{name}\"")).collect();
    let mut table = names.join(",");
    let mut last_line = 1;
    for (line, text) in lines {
        table.extend(std::iter::repeat_n('\n', line - last_line));
        table += &with_commas(text).replace('\'', "\"");
        last_line = line;
    }
    table
}
