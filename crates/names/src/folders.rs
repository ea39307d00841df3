//! Tells which of the folders above the recordings are their classes.

use std::collections::{BTreeSet, HashMap};

use crate::candidate::Partition;
use crate::tags::{has_tag, tagged_people};
use crate::template::is_stamp;
use crate::words::{self, words};

/// The files' folders may as well be people as classes.
#[derive(Debug, PartialEq)]
pub struct UnclearFolders {
    /// The names of the folders in doubt.
    pub names: BTreeSet<String>,
    /// It is 1 for the folders that hold the files, 2 for those above, and so on.
    pub level: usize,
    /// The level of the other folders that may be the classes, if there is one.
    pub rival: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    People,
    Classes,
    /// Trials, sessions, dates or the sides of a split.
    Neither,
    Unknown,
}

struct Level {
    number: usize,
    names: BTreeSet<String>,
    partition: Partition,
    meaning: Meaning,
}

/// The level of the folders that are the classes: 1 for those that hold the files, and so on.
///
/// `paths` lie below the folder that all share. The `explained` levels are known to be something
/// else, and with `has_people` the people are known from elsewhere.
pub fn class_level(
    paths: &[&str],
    explained: &[usize],
    has_people: bool,
) -> Result<Option<usize>, UnclearFolders> {
    let rows: Vec<Vec<_>> = paths.iter().map(|path| path.rsplit('/').collect()).collect();
    let depths: BTreeSet<_> = rows.iter().map(Vec::len).collect();
    let levels = (1..depths.first().map_or(0, |&depth| depth.max(2)))
        .filter(|number| !explained.contains(number))
        .map(|number| Level::of(&rows, number))
        .filter(|level| level.names.len() > 1);
    let levels: Vec<_> = levels.collect();
    let Some(inner) = levels.first().filter(|_| !explained.contains(&1)) else { return Ok(None) };
    let people = levels.iter().find(|level| level.meaning == Meaning::People);
    if inner.number > 1 && people.is_none() {
        return Ok(None);
    }
    // Folders that only repeat what those within them say are no rivals.
    let may_be_classes = |level: &&Level| {
        matches!(level.meaning, Meaning::Classes | Meaning::Unknown)
            && (level.number == inner.number
                || inner.meaning == Meaning::People
                || level.partition != inner.partition)
    };
    let rivals: Vec<_> = levels.iter().filter(may_be_classes).collect();
    let unclear = |level: &Level| {
        let rival = rivals.iter().map(|rival| rival.number).find(|&rival| rival != level.number);
        Err(UnclearFolders { names: level.names.clone(), level: level.number, rival })
    };
    let knows_people = || has_people || people.is_some() || !tagged_people(paths).is_empty();
    match (&rivals[..], people) {
        // Folders of people with nothing above them are the classes only if the user says so.
        ([], Some(people)) if people.number == 1 => unclear(people),
        ([], Some(_)) if inner.number > 1 || inner.meaning == Meaning::People => Ok(None),
        ([], _) => Ok(Some(1)),
        ([first, ..], _) if first.number == 1 => {
            let may_be_people =
                || rivals.len() > 1 || first.has_codes() || hold_several_actions(&rows, 1);
            let is_outdone = rivals.iter().any(|rival| rival.meaning == Meaning::Classes);
            let is_clear = first.meaning == Meaning::Classes
                || (!is_outdone && (knows_people() || !may_be_people()));
            if is_clear { Ok(Some(1)) } else { unclear(first) }
        }
        ([only], _) => {
            let is_clear = only.meaning == Meaning::Classes
                || (knows_people() && !hold_several_actions(&rows, only.number));
            if is_clear && depths.len() == 1 { Ok(Some(only.number)) } else { unclear(only) }
        }
        ([first, ..], _) => unclear(first),
    }
}

impl Level {
    /// A file that lies in the shared folder itself has "" for its folder.
    fn of(rows: &[Vec<&str>], number: usize) -> Self {
        let name = |row: &Vec<&str>| Some(row.get(number).copied().unwrap_or_default().to_owned());
        let values: Vec<_> = rows.iter().map(name).collect();
        let names: BTreeSet<_> = values.iter().flatten().cloned().collect();
        let most_are = |fits: fn(&str) -> bool| {
            2 * names.iter().filter(|name| fits(name)).count() > names.len()
        };
        let meaning = if most_are(has_tag) {
            Meaning::People
        } else if most_are(is_neither) {
            Meaning::Neither
        } else if words::are_actions(names.iter().map(String::as_str))
            || names.iter().any(|name| words::mentions_class(name))
        {
            Meaning::Classes
        } else {
            Meaning::Unknown
        };
        Self { number, partition: Partition::of(&values), names, meaning }
    }

    fn has_codes(&self) -> bool {
        self.names.iter().all(|name| words::is_code(name))
    }
}

fn is_neither(name: &str) -> bool {
    let is_numbered = name.ends_with(|letter: char| letter.is_ascii_digit());
    words::is_side_of_split(name)
        || is_stamp(name)
        || (name.len() == 4 && is_stamp(&format!("{name}-01-01")))
        || (is_numbered && matches!(&words(name)[..], [word] if words::means_repetition(word)))
}

/// Whether most files are named for an action, and one folder has files of several.
fn hold_several_actions(rows: &[Vec<&str>], level: usize) -> bool {
    let mut actions = HashMap::<_, BTreeSet<_>>::new();
    let mut named = 0;
    for row in rows {
        if let Some(action) = words(row[0]).into_iter().find(|word| words::mentions_action(word)) {
            actions.entry(row.get(level)).or_default().insert(action);
            named += 1;
        }
    }
    2 * named > rows.len() && actions.values().any(|actions| actions.len() > 1)
}
