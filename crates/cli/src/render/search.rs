//! The recordings that are most like a query.

use nnksc_commands::{Query, Search};
use nnksc_core::count_of;

use super::cells::{or_none, table};
use crate::host::printable;

pub fn search(search: &Search) -> String {
    let rankings: String = search.queries.iter().map(ranking).collect();
    let collection = count_of(search.collection, "recording");
    format!("{rankings}Searched {collection}; {} had no cached code.\n", search.coded)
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
