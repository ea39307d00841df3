//! The recordings that are most like a query, and where it occurs.

use nnksc_commands::{Occurrence, Query, Search};
use nnksc_core::count_of;

use super::cells::{or_none, table};
use crate::host::printable;

pub fn search(search: &Search) -> String {
    let by_query = search.occurrences.chunk_by(|a, b| a.query == b.query);
    let mut text: String = by_query.map(places).chain(search.queries.iter().map(ranking)).collect();
    if search.takes > 0 {
        text += &format!("Looked for occurrences in {}.\n", count_of(search.takes, "take"));
    }
    if search.collection > 0 {
        let collection = count_of(search.collection, "recording");
        text += &format!("Searched {collection}; {} had no cached code.\n", search.coded);
    }
    text
}

/// The occurrences are those of one query.
fn places(occurrences: &[Occurrence]) -> String {
    let has_labels = occurrences.iter().any(|found| found.best_label.is_some());
    let rows = occurrences.iter().enumerate().map(|(position, found)| {
        let place = &found.place;
        let frames = place.start_frame.zip(place.end_frame);
        let times = place.start_time.zip(place.end_time);
        let mut row = vec![
            (position + 1).to_string(),
            place.recording.clone(),
            or_none(frames.map(|(first, last)| format!("{first}-{last}"))),
            or_none(times.map(|(start, end)| format!("{start:.2}-{end:.2}"))),
            format!("{:.3}", found.distance),
        ];
        row.extend(has_labels.then(|| or_none(found.best_label.clone())));
        row.push(found.file.clone());
        row
    });
    let mut header = vec!["rank", "take", "frames", "seconds", "distance"];
    header.extend(has_labels.then_some("best label").into_iter().chain(["file"]));
    let query = printable(&occurrences[0].query);
    format!("Where {query} occurs:\n{}\n\n", table(&header, &[0, 2, 3, 4], rows))
}

fn ranking(query: &Query) -> String {
    let rows = query.matches.iter().enumerate().map(|(position, found)| {
        vec![
            (position + 1).to_string(),
            found.place.id.clone(),
            format!("{:.3}", found.similarity),
            or_none(found.best_label.clone()),
            found.file.clone(),
        ]
    });
    let matches = table(&["rank", "recording", "similarity", "best label", "file"], &[0, 2], rows);
    format!("Like {}:\n{matches}\n\n", printable(&query.id))
}
