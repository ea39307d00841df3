//! Reads fields, such as a label or a person, from the names of a file and of its folders.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Component, Path};

use nnksc_tables::names::composed;

/// A path is given up after so many steps. Only fields that stand twice can come near it.
const MAX_STEPS: usize = 1_000_000;
/// The search recurses once for each piece of a pattern.
const MAX_PIECES: usize = 256;
const EXAMPLE: &str = "\"{label}_s{subject}_*.csv\"";

/// A pattern such as `a{label}_s{subject}_*.mat`, which is matched against the end of a path.
///
/// `{field}` and `*` match the shortest text within one file or folder name, and a field is never
/// empty. `{field:d}` matches a whole run of digits. The file's ending may be left out, and is compared in any case.
#[derive(Clone, Debug, PartialEq)]
pub struct NamePattern {
    text: String,
    pieces: Vec<Piece>,
    /// How many names of a path it covers: the file's, and one for each folder.
    depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    Any,
    /// A field's name, and whether it is a whole run of digits.
    Field(String, bool),
}

impl NamePattern {
    /// The field that gives a recording's class.
    pub const LABEL: &str = "label";
    /// The field that says who was recorded.
    pub const SUBJECT: &str = "subject";
    /// The field in which the files of one recording differ.
    pub const SENSOR: &str = "sensor";

    /// An error says what to write.
    pub fn parse(text: &str) -> Result<Self, String> {
        let written = composed(text).replace('\\', "/");
        let mut rest = written.trim_start_matches("./").trim_start_matches("**/");
        rest = rest.trim_start_matches('/');
        if rest.split('/').any(|name| ["", ".", "..", "**"].contains(&name)) {
            return Err(format!(
                "write the file's name, after a name or a * for each folder, such as {EXAMPLE}"
            ));
        }
        let depth = rest.split('/').count();
        let mut pieces = Vec::new();
        while !rest.is_empty() {
            let (piece, after) = first_piece(rest)?;
            pieces.push(piece);
            rest = after;
        }
        if pieces.len() > MAX_PIECES {
            return Err(format!("write a shorter pattern, such as {EXAMPLE}"));
        }
        Ok(Self { text: text.to_owned(), pieces, depth })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether it says what the name of a file's folder means.
    pub fn spans_folders(&self) -> bool {
        self.depth > 1
    }

    /// The fields' names, each once and in the order in which they stand.
    pub fn fields(&self) -> Vec<&str> {
        let mut fields = Vec::new();
        for piece in &self.pieces {
            if let Piece::Field(name, _) = piece
                && !fields.contains(&name.as_str())
            {
                fields.push(name.as_str());
            }
        }
        fields
    }

    /// The name and the value of each of [`Self::fields`], if the path matches.
    pub fn fields_of(&self, path: &Path) -> Option<Vec<(String, String)>> {
        let path = path_parts(path).join("/");
        let places = self.places_in(&path)?;
        let with_value = |field: &str| {
            let (_, place) = places.iter().find(|&&(name, _)| name == field)?;
            Some((field.to_owned(), path[place.clone()].to_owned()))
        };
        self.fields().into_iter().map(with_value).collect()
    }

    /// Takes a field's text, and the separator beside it, out of a file's name. That name is the
    /// end of its path, with or without the ending. If nothing is left, it is the folder's name.
    pub fn name_without(&self, field: &str, path: &Path, name: &str) -> Option<String> {
        let path = path_parts(path).join("/");
        let places = self.places_in(&path)?;
        let start = start_of_last(&path, name.split('/').count())?;
        let mut rest = name.to_owned();
        for (_, place) in places.iter().rev().filter(|&&(name, _)| name == field) {
            let within = place.start.saturating_sub(start)..place.end.saturating_sub(start);
            if !within.is_empty() && rest.get(within.clone()) == path.get(place.clone()) {
                rest = Self::cut_out(&rest, within);
            }
        }
        if rest.is_empty() { path.rsplit('/').nth(1).map(str::to_owned) } else { Some(rest) }
    }

    /// Takes a part out of a name, with the separator that set it off: "walk_acc_1" gives "walk_1".
    pub fn cut_out(name: &str, part: Range<usize>) -> String {
        const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];
        let before = &name[..part.start];
        let after = &name[part.end..];
        let is_break = |letter: char| letter == '/' || SEPARATORS.contains(&letter);
        if !before.is_empty() && !before.ends_with('/') {
            let ends_word = after.is_empty() || after.starts_with(is_break);
            let shorter = before.strip_suffix(SEPARATORS).filter(|_| ends_word);
            return [shorter.unwrap_or(before), after].concat();
        }
        let after = after.strip_prefix(is_break).unwrap_or(after);
        [before, after].concat().trim_end_matches('/').to_owned()
    }

    /// Where each field stands in a path. The endings are matched only if they must be, so that a
    /// last field does not take them in.
    fn places_in(&self, path: &str) -> Option<Vec<(&str, Range<usize>)>> {
        let start = start_of_last(path, self.depth)?;
        let is_packed = |dot: &usize| path[*dot..].eq_ignore_ascii_case(".gz");
        let unpacked_end = start_of_ending(path).filter(is_packed).unwrap_or(path.len());
        let stem_end = start_of_ending(&path[..unpacked_end]).unwrap_or(unpacked_end);
        BTreeSet::from([stem_end, unpacked_end, path.len()]).into_iter().find_map(|end| {
            let mut search = Search {
                pieces: &self.pieces,
                path: &path[..end],
                stem_end,
                places: Vec::new(),
                failed: BTreeSet::new(),
                steps: 0,
            };
            search.matches(0, start).then_some(search.places)
        })
    }
}

/// Splits the first piece off a pattern that is not empty.
fn first_piece(pattern: &str) -> Result<(Piece, &str), String> {
    let unpaired = || format!("write each field's name between {{ and }}, as in {EXAMPLE}");
    if pattern.starts_with('*') {
        return Ok((Piece::Any, pattern.trim_start_matches('*')));
    } else if pattern.starts_with('}') {
        return Err(unpaired());
    }
    let Some(inside) = pattern.strip_prefix('{') else {
        let (text, rest) = pattern.split_at(pattern.find(['*', '{', '}']).unwrap_or(pattern.len()));
        return Ok((Piece::Text(text.to_owned()), rest));
    };
    let (name, rest) = inside.split_once('}').ok_or_else(unpaired)?;
    let digits_only = name.trim().strip_suffix(":d");
    let name = digits_only.unwrap_or(name).trim();
    let is_allowed = |letter: char| letter.is_alphanumeric() || "_- ".contains(letter);
    if name.is_empty() || !name.chars().all(is_allowed) {
        return Err(format!(
            "write a word in place of {{{name}}}, such as {{label}}, {{subject}}, {{sensor}} or \
             {{trial}}, or * for text that means nothing"
        ));
    }
    let meant = [NamePattern::LABEL, NamePattern::SUBJECT, NamePattern::SENSOR];
    let name = meant.into_iter().find(|word| word.eq_ignore_ascii_case(name)).unwrap_or(name);
    Ok((Piece::Field(name.to_owned(), digits_only.is_some()), rest))
}

/// Where the last `count` names of a path begin.
fn start_of_last(path: &str, count: usize) -> Option<usize> {
    let starts = path.rmatch_indices('/').map(|(slash, _)| slash + 1);
    starts.chain([0]).nth(count - 1)
}

/// Where the dot of an ending stands. The decimals of a number are no ending.
fn start_of_ending(path: &str) -> Option<usize> {
    let (stem, ending) = path.rsplit_once('.')?;
    let is_ending = ending.starts_with(|letter: char| letter.is_ascii_alphabetic())
        && ending.bytes().all(|letter| letter.is_ascii_alphanumeric());
    is_ending.then_some(stem.len())
}

/// The folders that lead to a file, and its name. Links keep the names that the user sees.
pub(crate) fn path_parts(path: &Path) -> Vec<String> {
    let mut parts = Vec::new();
    for part in std::path::absolute(path).unwrap_or(path.to_owned()).components() {
        match part {
            Component::Normal(name) => parts.push(composed(&name.to_string_lossy())),
            Component::ParentDir => drop(parts.pop()),
            _ => {}
        }
    }
    parts
}

/// A search for the shortest texts that make a path match, which tries no dead end twice.
struct Search<'p, 't> {
    pieces: &'p [Piece],
    path: &'t str,
    /// From here on the path is its ending.
    stem_end: usize,
    /// Where the fields stand that have been matched so far.
    places: Vec<(&'p str, Range<usize>)>,
    /// Each piece and position from which the rest is known not to match.
    failed: BTreeSet<(usize, usize)>,
    steps: usize,
}

impl<'p> Search<'p, '_> {
    /// Whether the pieces from `piece` on match all of the path from `start` on.
    fn matches(&mut self, piece: usize, start: usize) -> bool {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.failed.contains(&(piece, start)) {
            return false;
        }
        let pieces = self.pieces;
        let is_match = match pieces.get(piece) {
            None => return start == self.path.len(),
            Some(Piece::Text(text)) => {
                return self.holds(text, start) && self.matches(piece + 1, start + text.len());
            }
            Some(Piece::Any) => {
                ends_in_name(self.path, start).any(|end| self.matches(piece + 1, end))
            }
            Some(Piece::Field(name, digits_only)) => {
                self.field_matches(name, *digits_only, piece, start)
            }
        };
        if !is_match {
            self.failed.insert((piece, start));
        }
        is_match
    }

    fn field_matches(
        &mut self,
        name: &'p str,
        digits_only: bool,
        piece: usize,
        start: usize,
    ) -> bool {
        let path = self.path;
        let earlier = self.places.iter().find(|&&(field, _)| field == name);
        let required = earlier.map(|(_, place)| &path[place.clone()]);
        let stands_again = self.pieces[piece + 1..]
            .iter()
            .any(|later| matches!(later, Piece::Field(field, _) if field == name));
        let after_digits = start + path[start..].bytes().take_while(u8::is_ascii_digit).count();
        for end in
            ends_in_name(path, start).skip(1).filter(|&end| !digits_only || end == after_digits)
        {
            if required.is_some_and(|value| *value != path[start..end]) {
                continue;
            } else if stands_again && required.is_none() {
                // What failed further on may match with this other value.
                self.failed.split_off(&(piece + 1, 0));
            }
            self.places.push((name, start..end));
            if self.matches(piece + 1, end) {
                return true;
            }
            self.places.pop();
        }
        false
    }

    fn holds(&self, text: &str, start: usize) -> bool {
        let in_stem = self.stem_end.saturating_sub(start).min(text.len());
        self.path.get(start..start + text.len()).is_some_and(|found| {
            found.as_bytes()[..in_stem] == text.as_bytes()[..in_stem]
                && found.eq_ignore_ascii_case(text)
        })
    }
}

/// Where a text that begins at `start` can end without leaving its name, the nearest first.
fn ends_in_name(path: &str, start: usize) -> impl Iterator<Item = usize> {
    let last = path[start..].find('/').map_or(path.len(), |slash| start + slash);
    (start..=last).filter(|&end| path.is_char_boundary(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(pattern: &str, path: &str) -> Option<String> {
        let fields = NamePattern::parse(pattern).unwrap().fields_of(path.as_ref())?;
        Some(fields.into_iter().map(|(_, value)| value).collect::<Vec<_>>().join("|"))
    }

    #[test]
    fn fields_take_the_shortest_text_within_one_name() {
        for (pattern, path, expected) in [
            ("a{label}_s{subject}.mat", "/d/a10_s2.mat", Some("10|2")),
            ("a{label}_s{subject}.mat", "/d/xa10_s2.mat", None),
            ("a{label}_s{subject}.mat", "/d/a_s2.mat", None),
            ("{label}_{trial}.csv", "/d/sit_down_1.csv", Some("sit|down_1")),
            ("{label}_{trial:d}.csv", "/d/sit_down_1.csv", Some("sit_down|1")),
            ("{label}{trial:d}*.csv", "/d/walk12.csv", Some("walk|12")),
            ("{label}_*.csv", "/a_b/c.csv", None),
            ("{subject}/*/{label}*x.csv", "/d/anna/day/ßx.csv", Some("anna|ß")),
            ("{subject}\\{label}.csv", "/d/anna/../bob/walk.CSV", Some("bob|walk")),
            ("{a}/{b}/{c}", "/d/walk.csv", None),
            ("{label}_{subject}", "/d/walk_1.5.txt.gz", Some("walk|1.5")),
            ("{label}.txt", "/d/walk.txt.gz", Some("walk")),
            ("{label}.{sensor}", "/d/walk.trc", Some("walk|trc")),
            ("é{label}.csv", "/d/e\u{301}1.csv", Some("1")),
        ] {
            assert_eq!(values(pattern, path).as_deref(), expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn a_field_that_stands_twice_agrees() {
        let pattern = "{subject}_*/{subject}-{label}.csv";
        assert_eq!(values(pattern, "/P_1_a/P_1-walk.csv").as_deref(), Some("P_1|walk"));
        assert_eq!(values(pattern, "/P_1_a/P_2-walk.csv"), None);
    }

    #[test]
    fn a_hopeless_match_ends() {
        let path = format!("/{}.csv", "a".repeat(250));
        assert_eq!(values(&format!("{}b", "*a".repeat(40)), &path), None);
        assert_eq!(values(&format!("{}b", "{p}*{q}*{r}*{s}*".repeat(2)), &path), None);
    }

    #[test]
    fn a_name_loses_its_sensor() {
        for (pattern, path, name, expected) in [
            ("{trial}_{sensor}.csv", "/d/t1_acc.csv", "t1_acc", "t1"),
            ("{sensor}_{trial}.csv", "/d/acc_acc.csv", "acc_acc", "acc"),
            ("{sensor}/{trial}_{sensor}.csv", "/d/acc/t1_acc.csv", "t1_acc", "t1"),
            ("{sensor}/{trial}.csv", "/d/s/acc/t1.csv", "s/acc/t1", "s/t1"),
            ("{trial}/{sensor}.csv", "/d/t1/acc.csv", "t1/acc", "t1"),
            ("{trial}/{sensor}.csv", "/d/t1/acc.csv", "acc", "t1"),
            ("{trial}.{sensor}", "/d/t1.trc", "t1.trc", "t1"),
        ] {
            let pattern = NamePattern::parse(pattern).unwrap();
            assert_eq!(pattern.name_without("sensor", path.as_ref(), name).unwrap(), expected);
        }
    }

    #[test]
    fn a_faulty_pattern_is_told_what_to_write() {
        for pattern in ["", "{label", "label}", "{}", "{?}", "a/**/b", "a//b", "{label}/"] {
            assert!(NamePattern::parse(pattern).unwrap_err().starts_with("write "), "{pattern}");
        }
    }
}
