//! Notes whose markers a capture holds.

use nnksc_core::some_of;

use crate::entry::Origin;

/// The name under which a file's one person is noted, so that the splits keep people apart.
const PERSON_NOTE: &str = "subject";

/// Notes a file's one person, or warns that it has several.
pub(crate) fn note_people(origin: &mut Origin, people: &[String]) {
    match people {
        [] => {}
        [person] if person.is_empty() => {}
        [person] => origin.notes.push((PERSON_NOTE.to_owned(), person.clone())),
        [.., last] => origin.warnings.push(format!(
            "the markers of {} are read as one body; to keep one subject, write prepare.channels = [\"{last}:*\"]",
            some_of(people),
        )),
    }
}
