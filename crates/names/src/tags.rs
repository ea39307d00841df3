//! Finds tags such as "sub-01" and "P3", wherever in a name they stand.

use std::collections::BTreeMap;

use nnksc_ingest::NamePattern;
use nnksc_tables::people::{means_kind_of_person, means_person};

use crate::candidate::{Candidate, Evidence, Partition};
use crate::lengths::nearly_all;
use crate::template::runs;
use crate::words::{self, words};

/// The tags of one family name the same set of people.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    /// "sub-01" and "Subject 1" are one person.
    Subject,
    /// "patient01" and "control01" are two.
    Kind,
    Initial(String),
}

struct Tag<'n> {
    family: Family,
    /// The word as it is written, with any separator after it.
    prefix: &'n str,
    id: &'n str,
}

/// The people that some paths or ids name with tags. A name may lack the tag that others have.
pub fn tagged_people(names: &[&str]) -> Vec<Candidate> {
    let mut families = BTreeMap::<Family, Vec<Option<Tag>>>::new();
    for (position, name) in names.iter().enumerate() {
        for tag in name.split('/').flat_map(tags_in) {
            let no_tags = || names.iter().map(|_| None).collect();
            families.entry(tag.family.clone()).or_insert_with(no_tags)[position].get_or_insert(tag);
        }
    }
    let mut found = Vec::new();
    for (family, tags) in families {
        let is_usual = match family {
            Family::Subject => 2 * tags.iter().flatten().count() > tags.len(),
            _ => nearly_all(&tags, Option::is_some),
        };
        let shared = tags.iter().flatten().next().filter(|_| family != Family::Kind);
        let value = |tag: &Tag| [shared.map_or(tag.prefix, |first| first.prefix), tag.id].concat();
        let values = tags.iter().map(|tag| tag.as_ref().map(value)).collect();
        let is_initial = matches!(family, Family::Initial(_));
        let evidence = if is_initial { Evidence::Initial } else { Evidence::Named };
        let candidate = Candidate { name: NamePattern::SUBJECT.to_owned(), evidence, values };
        let folders = names.iter().filter_map(|name| name.rsplit_once('/'));
        let is_in_folders = folders
            .flat_map(|(folders, _)| folders.split('/').flat_map(tags_in))
            .any(|tag| tag.family == family);
        if is_usual && Partition::of(&candidate.values).divides_and_repeats() {
            found.push((candidate, is_in_folders));
        }
    }
    // In "p3/s12.txt" the file is a segment or a sample, and no subject.
    let has_folders = found.iter().any(|&(_, is_in_folders)| is_in_folders);
    found.retain(|(candidate, is_in_folders)| {
        candidate.evidence == Evidence::Named || *is_in_folders || !has_folders
    });
    found.into_iter().map(|(candidate, _)| candidate).collect()
}

/// Whether the name of one file or folder has a person's tag.
pub(crate) fn has_tag(name: &str) -> bool {
    !tags_in(name).is_empty()
}

fn tags_in(name: &str) -> Vec<Tag<'_>> {
    let mut tags = Vec::new();
    let mut start = 0;
    while let Some(offset) = name[start..].find(char::is_alphabetic) {
        start += offset;
        let rest = &name[start..];
        let length = length_of_word(rest);
        tags.extend(tag_after(rest, length));
        start += length;
    }
    tags
}

/// A word ends where the letters do, or where a capital follows a small letter.
fn length_of_word(text: &str) -> usize {
    let mut pairs = text.chars().zip(text.char_indices().skip(1));
    let end = pairs.find(|&(letter, (_, next))| {
        !next.is_alphabetic() || (letter.is_lowercase() && next.is_uppercase())
    });
    end.map_or(text.len(), |(_, (end, _))| end)
}

/// The tag with which `text` begins, if its first word, of `length` bytes, makes one.
fn tag_after(text: &str, length: usize) -> Option<Tag<'_>> {
    let word = text[..length].to_lowercase();
    let rest = text[length..].trim_start_matches(['_', '-', ' ', '=', '#']);
    let prefix = &text[..text.len() - rest.len()];
    let chunk = rest.split(|letter: char| !letter.is_alphanumeric()).next()?;
    let first_run = *runs(chunk).first()?;
    let is_number = first_run.starts_with(|letter: char| letter.is_ascii_digit());
    let id = if is_number { first_run } else { chunk };
    let family = if means_person(&word) {
        // "person_walking" and "userAcceleration" say what was recorded, and not who.
        let is_other = words::mentions_action(id)
            || words::mentions_sensor(id)
            || words(id).iter().any(|word| word.len() > 1 && words::rules_out_people(word));
        if is_other {
            return None;
        }
        Family::Subject
    } else if is_number && (means_kind_of_person(&word) || words::means_control(&word)) {
        Family::Kind
    } else if is_number && prefix.len() == length && words::is_person_initial(&word) {
        Family::Initial(word)
    } else {
        return None;
    };
    Some(Tag { family, prefix, id })
}
