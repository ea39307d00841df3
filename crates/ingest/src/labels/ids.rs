//! Finds the recording that a table's cell names.

use std::collections::HashMap;

use nnksc_tables::endings::without_ending;
use nnksc_tables::names::id_in_cell;

use crate::{Entry, SourceFile};

/// The names that a recording goes by: its id and, for a file that is one recording, every tail
/// of its path, with or without the ending.
pub(crate) struct Ids(HashMap<String, Vec<usize>>);

impl Ids {
    pub fn of_recordings(entries: &[Entry], files: &[SourceFile]) -> Self {
        let mut names = HashMap::<String, Vec<usize>>::new();
        for (position, entry) in
            entries.iter().enumerate().filter(|(_, entry)| !entry.origin.is_part)
        {
            let parts = files[entry.origin.file].path_parts();
            for tail in (0..parts.len()).map(|start| parts[start..].join("/")) {
                let bare = Some(without_ending(&tail)).filter(|bare| *bare != tail);
                let unpacked = tail.rsplit_once('.').map(|(unpacked, _)| unpacked.to_owned());
                let unpacked = unpacked.filter(|unpacked| Some(unpacked) != bare.as_ref());
                let number = bare.as_deref().and_then(without_zeros);
                for name in [bare, unpacked, number, Some(tail)].into_iter().flatten() {
                    names.entry(name).or_default().push(position);
                }
            }
        }
        let ids = entries.iter().map(|entry| &entry.recording.id);
        let parts = ids.clone().zip(0..).filter(|&(_, position)| entries[position].origin.is_part);
        Self::with_ids(names, parts, ids)
    }

    pub fn of_names(ids: &[String]) -> Self {
        Self::with_ids(HashMap::new(), ids.iter().zip(0..), ids.iter())
    }

    /// Adds the `ids` to `names`.
    /// `numbered` are the ids that `names` does not yet have without their zeros.
    fn with_ids<'a>(
        mut names: HashMap<String, Vec<usize>>,
        numbered: impl Iterator<Item = (&'a String, usize)>,
        ids: impl Iterator<Item = &'a String>,
    ) -> Self {
        for (number, position) in
            numbered.filter_map(|(id, position)| Some((without_zeros(id)?, position)))
        {
            names.entry(number).or_default().push(position);
        }
        // An id is never ambiguous, even where it is also the tail of a longer path.
        names.extend(ids.zip(0..).map(|(id, position)| (id.clone(), vec![position])));
        Self(names)
    }

    /// The positions of the recordings that `name` could mean.
    pub fn find(&self, name: &str) -> &[usize] {
        let name = &id_in_cell(name);
        let as_path = || self.0.get(name.replace('\\', "/").trim_start_matches(['.', '/']));
        self.0.get(name).or_else(as_path).map_or(&[], Vec::as_slice)
    }
}

/// A spreadsheet saves the id 007 as 7.
fn without_zeros(id: &str) -> Option<String> {
    id.parse::<u64>().ok().map(|number| number.to_string()).filter(|number| number != id)
}
