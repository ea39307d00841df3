//! Makes a recording of each individual that a video's table follows.

use std::collections::HashMap;

use nnksc_core::{Error, Result, count_of};
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Sheet;
use nnksc_tables::heading::Heading;
use nnksc_tables::names::composed;
use nnksc_tables::number;

use super::entries;
use crate::entry::Entry;

/// Reads a table in which each individual has its own columns. Any others are shared.
pub(super) fn side_by_side(
    sheet: &Sheet,
    heading: &Heading,
    individuals: &[(String, Vec<usize>)],
    name: &str,
) -> Result<Vec<Entry>> {
    let is_shared =
        |column: &usize| individuals.iter().all(|(_, columns)| !columns.contains(column));
    let shared: Vec<_> = (0..sheet.width()).filter(is_shared).collect();
    let mut found = Vec::new();
    for (individual, columns) in individuals {
        let columns = [&shared[..], columns].concat();
        let id = format!("{name}:{}", composed(individual));
        let part = sheet.select(&columns, 0..sheet.frames());
        found.extend(entries(&part, heading.select(&columns), &id, Some(&[]))?);
    }
    // A project lists all its animals in each video's table, also those that are not in it.
    found.retain(|entry| entry.recording.values.iter().any(|value| !value.is_nan()));
    found.iter_mut().for_each(|entry| entry.origin.is_part = true);
    if found.is_empty() {
        return Err(Error::new(
            "no individual is seen in any frame",
            "remove the file, or lower data.confidence",
        ));
    }
    Ok(found)
}

/// Reads a table in which each row names its individual's `track`, and its `frame` in the video.
pub(super) fn in_rows(
    sheet: &Sheet,
    mut heading: Heading,
    [track, frame]: [usize; 2],
    name: &str,
    id_columns: Option<&[String]>,
) -> Result<Vec<Entry>> {
    let tracks: Vec<_> = sheet.texts(track).collect();
    let has_tracks = tracks.iter().any(|track| !track.is_empty());
    let rows: Vec<_> =
        (0..tracks.len()).filter(|&row| !has_tracks || !tracks[row].is_empty()).collect();
    let frames = sheet.numbers(frame, number::parse_either_mark).unwrap_or_default();
    let mut last_frames = HashMap::new();
    for (&row, frame) in rows.iter().filter_map(|row| Some((row, frames.get(*row)?))) {
        if last_frames.insert(tracks[row], frame) == Some(frame) {
            let problem = format!("frame {frame} has two individuals that no track tells apart");
            let remedy = "run the tracker, or give each its own track, and export it again";
            return Err(sheet.locate(Error::new(problem, remedy), row));
        }
    }
    if !has_tracks && let Some(field) = &mut heading.fields[track] {
        field.role = Role::Empty;
    }
    let columns: Vec<_> = (0..sheet.width()).collect();
    let mut found =
        entries(&sheet.select(&columns, rows.iter().copied()), heading, name, id_columns)?;
    for Entry { recording, .. } in found.iter_mut().filter(|entry| entry.origin.is_part) {
        recording.id = format!("{name}:{}", recording.id);
    }
    if rows.len() < tracks.len() {
        let untracked = count_of(tracks.len() - rows.len(), "row");
        found[0]
            .origin
            .warnings
            .push(format!("it has {untracked} of no track, which were left out"));
    }
    Ok(found)
}
