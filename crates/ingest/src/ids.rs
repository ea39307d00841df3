use std::collections::HashMap;

use crate::{Entry, SourceFile, composed};

/// The names that a recording goes by: its id and, for a file that is one recording, every tail
/// of its path, with or without the ending.
pub(crate) struct Ids(HashMap<String, Vec<usize>>);

impl Ids {
    pub fn of_recordings(entries: &[Entry], files: &[SourceFile]) -> Self {
        let mut names = HashMap::<String, Vec<usize>>::new();
        for (position, entry) in entries.iter().enumerate().filter(|(_, e)| e.origin.line.is_none())
        {
            let parts = files[entry.origin.file].path_parts();
            for tail in (0..parts.len()).map(|start| parts[start..].join("/")) {
                let bare = tail.rsplit_once('.').map(|(bare, _)| bare.to_owned());
                // A spreadsheet saves the id 007 as 7.
                let number = bare.as_ref().and_then(|bare| bare.parse::<u64>().ok());
                let number =
                    number.map(|number| number.to_string()).filter(|n| Some(n) != bare.as_ref());
                for name in [bare, number, Some(tail)].into_iter().flatten() {
                    names.entry(name).or_default().push(position);
                }
            }
        }
        // An id is never ambiguous, even where it is also the tail of a longer path.
        names.extend((0..).zip(entries).map(|(at, entry)| (entry.recording.id.clone(), vec![at])));
        Self(names)
    }

    pub fn of_names(ids: &[String]) -> Self {
        // A spreadsheet saves the id 007 as 7.
        let numbers =
            ids.iter().zip(0..).filter_map(|(id, at)| Some((id.parse::<u64>().ok()?, at)));
        let mut names = HashMap::<String, Vec<usize>>::new();
        for (number, at) in numbers {
            names.entry(number.to_string()).or_default().push(at);
        }
        names.extend(ids.iter().zip(0..).map(|(id, at)| (id.clone(), vec![at])));
        Self(names)
    }

    pub fn find(&self, name: &str) -> &[usize] {
        let name = &composed(name);
        let as_path = || self.0.get(name.replace('\\', "/").trim_start_matches(['.', '/']));
        self.0.get(name).or_else(as_path).map_or(&[], Vec::as_slice)
    }
}
