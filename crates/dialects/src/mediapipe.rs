//! Tables of MediaPipe's landmarks, and of other estimators' points with their confidences.
//!
//! MediaPipe writes no files itself. Scripts give each landmark's x, y, z and visibility either
//! columns of their own ("nose_x", "x0"), or a row.

use std::collections::HashMap;

use nnksc_core::{Channel, Error, Kind, Recording, Result};
use nnksc_tables::columns::{Role, is_unit, name_key, names_channels};
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::layout::stated_rate;
use nnksc_tables::names::{all_differ, composed};

use crate::description::Description;
use crate::keypoints::{LEAST_LIKELIHOOD, LEAST_SCORE, LEAST_VISIBILITY, PIXELS, Points};
use crate::{header, landmarks};

const SEPARATORS: [char; 4] = ['_', '.', ' ', '-'];
/// A column of such a name, with or without "id", says whose points a row holds.
const INDIVIDUALS: [&str; 3] = ["track", "individual", "animal"];
/// Neither shares of a picture nor metres from the hips go beyond this.
const SMALLEST_PICTURE: f64 = 10.0;
/// World landmarks lie around the hips, so at least this share of their x and y is negative.
const NEGATIVE_SHARE_IN_WORLD: f64 = 0.2;

/// What a column says of its point.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Axis(usize),
    Visibility,
    /// Another estimator's confidence, with the least that is believed.
    Confidence(f64),
}

pub(crate) fn describe(table: &Table) -> Option<Result<Description>> {
    let names =
        header::row_with(table, |name| split(name).is_some_and(|(_, part)| part == Part::Axis(1)))?;
    let columns: Vec<_> = table.cells(names).map(split).collect();
    let (points, is_mediapipe) = tracked_points(&columns)?;
    let known = landmarks::names_of_numbered(&points).filter(|_| is_mediapipe);
    let places: HashMap<_, _> = points.iter().copied().zip(0..).collect();
    let units =
        table.rows_below(names).first().copied().filter(|&row| table.cells(row).all(is_unit));

    let mut numbers = Points::default();
    let fields = table.cells(names).zip(&columns).enumerate().map(|(column, (name, &parts))| {
        let unit =
            units.map_or("", |units| table.cell(units, column).trim_matches(['(', ')', '[', ']']));
        let place = parts.and_then(|(point, _)| places.get(point).copied());
        let Some(((point, part), place)) = parts.zip(place) else {
            return other_field(name, unit);
        };
        match part {
            Part::Visibility => numbers.confidence(point, name, LEAST_VISIBILITY),
            Part::Confidence(least) => numbers.confidence(point, name, least),
            Part::Axis(axis) if known.is_none() && name.starts_with(point) => {
                numbers.coordinate(point, name, axis, unit)
            }
            Part::Axis(axis) => {
                let point_name = known.map_or(point, |known: [&str; 33]| known[place]);
                numbers.coordinate(point, &Channel::position(point_name, axis, "").name, axis, unit)
            }
        }
    });
    let last = units.unwrap_or(names);
    let mut heading =
        Heading { has_markers: true, ..Heading::on_rows(table, names, last, fields.collect()) };
    heading.rate =
        header::rows(table).take_while(|&row| row < names).find_map(|row| stated_rate(table, row));
    let joints = match points[..] {
        [""] => joints_in_rows(table, names, &mut heading),
        _ => Ok(Vec::new()),
    };
    let dialect = if is_mediapipe { "MediaPipe" } else { "keypoints" };
    Some(joints.map(|joints| {
        Description::new(dialect, heading).amended(move |_, recording| {
            name_joints(recording, &joints);
            if is_mediapipe && units.is_none() {
                settle_unit(recording);
            }
        })
    }))
}

fn other_field(name: &str, unit: &str) -> Option<Field> {
    match INDIVIDUALS.contains(&name_key(name).trim_end_matches("id")) {
        true => Field::with_role(name, Role::Id),
        false => Field::named(name, unit),
    }
}

/// The points that a tracker found, in order, and whether it was MediaPipe. Any other x and y, such
/// as those of a velocity, stay what their own names say.
fn tracked_points<'a>(columns: &[Option<(&'a str, Part)>]) -> Option<(Vec<&'a str>, bool)> {
    let mut parts = HashMap::<_, Vec<_>>::new();
    for &(point, part) in columns.iter().flatten() {
        parts.entry(point).or_default().push(part);
    }
    let has = |point: &str, part: Part| parts[point].contains(&part);
    let firsts = columns.iter().flatten().filter(|(_, part)| *part == Part::Axis(0));
    let mut points: Vec<_> =
        firsts.map(|&(point, _)| point).filter(|point| has(point, Part::Axis(1))).collect();
    let is_mediapipe =
        points.iter().any(|point| has(point, Part::Visibility) || landmarks::is_telling(point));
    points.retain(|&point| {
        // A bare "score" may be anything.
        let is_rated = parts[point].iter().any(|part| matches!(part, Part::Confidence(_)));
        has(point, Part::Visibility)
            || is_rated && !point.is_empty()
            || is_mediapipe && landmarks::could_be_one(point)
    });
    (!points.is_empty() && all_differ(points.iter())).then_some((points, is_mediapipe))
}

/// Splits "nose_x", "x_nose", "x0" or a bare "x" into the point and the part.
fn split(name: &str) -> Option<(&str, Part)> {
    let (point, last) = name.rsplit_once(SEPARATORS).unwrap_or(("", name));
    let part_first = || {
        let (first, point) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
        let point = point.trim_start_matches(SEPARATORS);
        let is_numbered = point.parse::<usize>().is_ok();
        let part = if first == "v" && is_numbered { Some(Part::Visibility) } else { part(first) };
        // Brackets hold a unit, which the plain reader understands.
        (!point.contains(['(', '['])).then_some((point, part?))
    };
    part(last).map(|part| (point, part)).or_else(part_first)
}

fn part(word: &str) -> Option<Part> {
    Some(match word.to_lowercase().as_str() {
        "visibility" | "vis" | "presence" => Part::Visibility,
        "likelihood" => Part::Confidence(LEAST_LIKELIHOOD),
        "score" | "confidence" | "conf" => Part::Confidence(LEAST_SCORE),
        letter => Part::Axis(header::axis(letter).filter(|&axis| axis < 3)?),
    })
}

/// Where each landmark has a row, tells the heading how many make a frame, and gives their names.
fn joints_in_rows(table: &Table, names: usize, heading: &mut Heading) -> Result<Vec<String>> {
    let naming = table.cells(names).enumerate().filter(|(_, name)| names_channels(name));
    // A column of names is better than one of numbers.
    let Some((column, _)) = naming.max_by_key(|(_, name)| name_key(name).ends_with("name")) else {
        return Ok(Vec::new());
    };
    let rows = table.rows_below(heading.first_row - 1);
    let mut cells = table.column(column, rows);
    let first = cells.next().unwrap_or_default();
    let mut joints = vec![first];
    joints.extend(cells.take_while(|&joint| joint != first));
    if joints.len() >= rows.len() {
        let remedy = "give each frame a row for each landmark, in the same order";
        return Err(Error::new("no landmark has a second row", remedy).at_line(table.line(names)));
    }
    heading.rows_per_frame = Some(joints.len());
    for field in
        heading.fields.iter_mut().flatten().filter(|field| names_channels(&field.channel.name))
    {
        field.role = Role::Unread;
    }
    let known = landmarks::names_of_numbered(&joints);
    Ok(known
        .as_ref()
        .map_or(&joints[..], |known| known)
        .iter()
        .map(|name| composed(name))
        .collect())
}

/// Puts the landmarks' names in place of "joint1", "joint2" and so on.
fn name_joints(recording: &mut Recording, joints: &[String]) {
    if joints.len() < 2 || !recording.channels.len().is_multiple_of(joints.len()) {
        return;
    }
    let width = recording.channels.len() / joints.len();
    for (channels, joint) in recording.channels.chunks_mut(width).zip(joints) {
        for Channel { name, .. } in channels {
            name.replace_range(..name.find('.').unwrap_or(0), joint);
        }
    }
}

/// No name tells landmarks in a picture from those in the world, but their values do.
fn settle_unit(recording: &mut Recording) {
    let (mut seen, mut negative, mut largest) = (0, 0, 0.0_f64);
    for frame in recording.values.rows() {
        for (&value, channel) in frame.iter().zip(&recording.channels) {
            if matches!(channel.kind, Kind::Position(0 | 1)) && !value.is_nan() {
                seen += 1;
                negative += usize::from(value < 0.0);
                largest = largest.max(value.abs());
            }
        }
    }
    let is_in_world = negative as f64 > NEGATIVE_SHARE_IN_WORLD * f64::from(seen);
    let unit = match (is_in_world, largest > SMALLEST_PICTURE) {
        (true, true) => "",
        (true, false) => "m",
        (false, true) => PIXELS,
        (false, false) => "picture",
    };
    recording.up = is_in_world.then_some(1);
    for channel in recording.channels.iter_mut().filter(|channel| channel.kind.is_position()) {
        unit.clone_into(&mut channel.unit);
    }
}
