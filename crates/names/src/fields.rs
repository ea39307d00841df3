//! The fields of a set of names, with their values and what they look like.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use nnksc_config::Draft;
use nnksc_ingest::NamePattern;
use nnksc_tables::people::means_person;

use crate::template::{Piece, is_stamp, pieces_of_paths};
use crate::words::{self, words};

/// The name of a field that the user has yet to name.
pub(crate) const OPEN: &str = Draft::OPEN_VALUE;

/// What the inference knows of a file.
#[derive(Clone, Debug)]
pub struct NamedFile {
    /// Its path below the folder that all files share, with "/" between names.
    pub name: String,
    /// Files of one format and with like channels share this number. The largest family is 0.
    pub family: usize,
    pub frames: usize,
}

pub(crate) struct Field {
    /// The word before it in lower case, such as "sub" in "sub-01". It may be empty.
    pub key: String,
    /// Whether no separator stands between the key and the value.
    pub touches_key: bool,
    pub is_number: bool,
    /// Whether it is a date, a time or a serial number, or a part of one.
    pub is_stamp: bool,
    /// It is 0 in the file's name, 1 in the name of its folder, and so on.
    pub level: usize,
    /// Its value in each file.
    pub values: Vec<String>,
    pub distinct: BTreeSet<String>,
}

/// What the names of some files have in common, and where they differ.
pub(crate) struct Fields {
    pieces: Vec<Piece>,
    /// The files that fit.
    pub files: Vec<NamedFile>,
    pub list: Vec<Field>,
}

impl Fields {
    /// There is at least one file.
    pub fn of(files: &[NamedFile]) -> Self {
        let names: Vec<_> = files.iter().map(|file| file.name.as_str()).collect();
        let pieces = pieces_of_paths(&names);
        let is_field = |place: &usize| matches!(pieces[*place], Piece::Number | Piece::Word);
        let places: Vec<_> = (0..pieces.len()).filter(is_field).collect();
        let numbered: Vec<_> = places.iter().map(|place| Some(format!("f{place}"))).collect();
        let pattern = written(&pieces, &numbered, true);
        let rows = files.iter().cloned().zip(values_by(&pattern, files));
        let (fitting, rows): (Vec<_>, Vec<_>) =
            rows.filter_map(|(file, row)| Some((file, row?))).unzip();
        if fitting.is_empty() {
            return Self { pieces: vec![Piece::Optional], files: files.to_vec(), list: Vec::new() };
        }
        let mut list: Vec<Field> = Vec::new();
        for (column, &place) in places.iter().enumerate() {
            let values = rows.iter().map(|row| row[column].clone()).collect();
            list.push(Field::new(&pieces, place, values, list.last()));
        }
        Self { pieces, files: fitting, list }
    }

    /// The pattern in which the fields have these names. One with no name becomes a `*`.
    pub fn pattern(&self, names: &[Option<String>]) -> String {
        let numbered =
            (0..names.len()).map(|field| names[field].as_ref().map(|_| format!("f{field}")));
        let plain = written(&self.pieces, &Vec::from_iter(numbered), false);
        let named = || self.list.iter().zip(names).filter(|(_, name)| name.is_some());
        let is_read_rightly = |(file, row): (usize, Option<Vec<String>>)| {
            row.is_some_and(|row| row.iter().eq(named().map(|(field, _)| &field.values[file])))
        };
        let needs_digits =
            !values_by(&plain, &self.files).into_iter().enumerate().all(is_read_rightly);
        written(&self.pieces, names, needs_digits)
    }
}

/// With `tells_digits`, the pattern says which fields are numbers.
fn written(pieces: &[Piece], names: &[Option<String>], tells_digits: bool) -> String {
    let mut names = names.iter();
    let mut text = String::new();
    for piece in pieces {
        let is_number = tells_digits && *piece == Piece::Number;
        text += &match piece {
            Piece::Text(text) => text.replace(['{', '}', '\\'], "*"),
            Piece::Optional => "*".to_owned(),
            Piece::Number | Piece::Word => match names.next().and_then(Option::as_ref) {
                Some(name) if is_number && name != OPEN => format!("{{{name}:d}}"),
                Some(name) => format!("{{{name}}}"),
                None => "*".to_owned(),
            },
        };
    }
    // Folders at the start that hold no field say nothing.
    let first_field = text.find('{').unwrap_or(0);
    text[text[..first_field].rfind('/').map_or(0, |slash| slash + 1)..].to_owned()
}

/// The values that a pattern finds in each file, if it fits.
fn values_by(pattern: &str, files: &[NamedFile]) -> Vec<Option<Vec<String>>> {
    let pattern = NamePattern::parse(pattern).ok();
    let values = |file: &NamedFile| {
        let fields = pattern.as_ref()?.fields_of(&Path::new("/").join(&file.name))?;
        Some(fields.into_iter().map(|(_, value)| value).collect())
    };
    files.iter().map(values).collect()
}

impl Field {
    fn new(pieces: &[Piece], place: usize, values: Vec<String>, previous: Option<&Self>) -> Self {
        let text_of = |piece: &Piece| match piece {
            Piece::Text(text) => Some(text.clone()),
            _ => None,
        };
        let mut before: Vec<_> = pieces[..place].iter().rev().map_while(text_of).collect();
        before.reverse();
        let before = before.concat();
        let in_name = before.rsplit('/').next().unwrap_or_default();
        let trimmed = in_name.trim_end_matches(['_', '-', ' ', '.', '=']);
        let key = words(trimmed).pop().filter(|_| trimmed.ends_with(char::is_alphabetic));
        let is_number = pieces[place] == Piece::Number;
        let is_year = |text: &str| text.len() == 4 && is_stamp(&format!("{text}-01-01"));
        let is_date =
            |field: &Self| field.is_stamp && field.values[0].starts_with(char::is_numeric);
        let goes_on_from_date = in_name.split(['_', '-', ' ', '.']).any(is_year)
            || (before.len() == 1 && before != "/" && previous.is_some_and(is_date));
        let is_date_part = is_number && key.is_none() && goes_on_from_date;
        Self {
            key: key.unwrap_or_default(),
            touches_key: in_name.ends_with(char::is_alphabetic),
            is_number,
            is_stamp: is_date_part || values.iter().all(|value| is_stamp(value)),
            level: pieces[place..].iter().filter_map(text_of).filter(|text| text == "/").count(),
            distinct: values.iter().cloned().collect(),
            values,
        }
    }

    /// Whether each of its values occurs with only one value of the other field.
    pub fn determines(&self, other: &Self) -> bool {
        let mut partners = HashMap::new();
        let mut pairs = self.values.iter().zip(&other.values);
        pairs.all(|(value, partner)| *partners.entry(value).or_insert(partner) == partner)
    }

    /// Whether the two divide the files in the same way.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.distinct.len() == other.distinct.len() && self.determines(other)
    }

    /// Whether a word such as "subject" stands before it, or begins each of its values.
    pub fn is_called_person(&self) -> bool {
        means_person(&self.key) || self.all_begin_with(means_person)
    }

    /// Whether it is a number after a letter such as "s" or "P".
    pub fn has_person_initial(&self) -> bool {
        let is_numbered = |value: &String| value.ends_with(|letter: char| letter.is_ascii_digit());
        (words::is_person_initial(&self.key) && self.is_number)
            || (self.distinct.iter().all(is_numbered)
                && self.all_begin_with(words::is_person_initial))
    }

    /// Whether a word such as "task" stands before it, or it is a number after "a" or "g".
    pub fn is_called_class(&self) -> bool {
        // In "gesture_07.csv" the number only counts the files.
        let repeats = self.level > 0 || self.distinct.len() < self.values.len();
        repeats
            && (words::means_class(&self.key)
                || (words::is_class_initial(&self.key) && self.is_number && self.touches_key))
    }

    /// Whether a third or more of its values name something that people do.
    pub fn has_actions(&self) -> bool {
        words::are_actions(self.distinct.iter().map(String::as_str))
    }

    /// Whether its values are letters and then several digits, as the codes of people often are.
    pub fn has_codes(&self) -> bool {
        let is_code = |value: &String| {
            let letters = value.trim_end_matches(|letter: char| letter.is_ascii_digit());
            value.len() > letters.len() + 1 && !(letters.is_empty() && self.key.is_empty())
        };
        self.distinct.iter().all(is_code)
    }

    /// Two actions in files' names that differ only in case, in separators or by a number.
    pub fn two_spellings(&self) -> Option<[&String; 2]> {
        if self.level > 0 || !self.has_actions() {
            return None;
        }
        let mut by_words = HashMap::new();
        self.distinct.iter().find_map(|value| Some([by_words.insert(words(value), value)?, value]))
    }

    pub fn counts_repetitions(&self) -> bool {
        words::means_repetition(&self.key) && (self.is_number || self.key.len() > 1)
    }

    pub fn tells_split(&self) -> bool {
        self.distinct.iter().all(|value| words::is_side_of_split(value))
    }

    fn all_begin_with(&self, fits: fn(&str) -> bool) -> bool {
        self.distinct.iter().all(|value| words(value).first().is_some_and(|word| fits(word)))
    }
}
