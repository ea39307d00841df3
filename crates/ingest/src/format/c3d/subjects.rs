//! The SUBJECTS group says whose each marker is, by a prefix of its label.

use nnksc_core::Channel;
use nnksc_tables::props;

use super::parameters::Parameters;
use crate::Origin;
use crate::subjects::note_people;

pub(super) struct Subjects {
    names: Vec<String>,
    /// The longest comes first, as "P1" also begins "P10".
    prefixes: Vec<String>,
}

impl Subjects {
    pub fn read(parameters: &Parameters) -> Self {
        let filled =
            |key| Vec::from_iter(parameters.texts(key).into_iter().filter(|text| !text.is_empty()));
        let mut prefixes = filled("SUBJECTS:LABEL_PREFIXES");
        if parameters.count("SUBJECTS:USES_PREFIXES") == Some(0) {
            prefixes.clear();
        }
        prefixes.sort_by_key(|prefix| std::cmp::Reverse(prefix.len()));
        Self { names: filled("SUBJECTS:NAMES"), prefixes }
    }

    /// Puts a colon between a label's prefix and the rest, as other formats do: "P01_LASI" becomes
    /// "P01:LASI".
    pub fn with_colon(&self, label: &str) -> String {
        let is_mark = |letter: char| !letter.is_alphanumeric();
        let renamed = self.prefixes.iter().find_map(|prefix| {
            let marker = label.strip_prefix(prefix).filter(|rest| !rest.is_empty())?;
            Some(format!("{}:{}", prefix.trim_end_matches(is_mark), marker.trim_start()))
        });
        renamed.filter(|_| !label.contains(':')).unwrap_or_else(|| label.to_owned())
    }

    /// Sets the props aside, and notes who the person is.
    pub fn sort_out(&self, channels: &mut [Channel], origin: &mut Origin) {
        if self.names.is_empty() && self.prefixes.is_empty() {
            return;
        }
        let people = props::set_aside(channels);
        match (&people[..], &self.names[..]) {
            ([] | [_], [_]) => note_people(origin, &self.names),
            _ => note_people(origin, &people),
        }
    }
}
