//! The words by which labs name the people whom they record.

use crate::columns::name_key;

const PEOPLE: &str = "sub subj subject subjects sbj participant participants user users person \
    persons people volunteer performer actor athlete player signer pp vp";
/// These words name a person in a column's name or before a number, and elsewhere often a class.
const KINDS_OF_PEOPLE: &str =
    "patient pid proband child infant animal writer speaker driver dancer runner worker";
const ID_ENDINGS: [&str; 10] =
    ["", "no", "nr", "num", "number", "id", "idx", "index", "name", "code"];

/// Whether a word in lower case stands for a person wherever it is.
pub fn means_person(word: &str) -> bool {
    PEOPLE.split(' ').any(|listed| listed == word)
}

/// Whether a word in lower case is such as "patient".
pub fn means_kind_of_person(word: &str) -> bool {
    KINDS_OF_PEOPLE.split(' ').any(|listed| listed == word)
}

/// Whether a column's name says that it holds who made each recording.
pub fn names_a_person(name: &str) -> bool {
    let key = name_key(name);
    let mut stems = ID_ENDINGS.iter().filter_map(|ending| key.strip_suffix(ending));
    stems.any(|stem| means_person(stem) || means_kind_of_person(stem))
}
