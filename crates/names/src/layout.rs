//! Chooses the files of one study by their names, and writes the pattern that reads them.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_config::Key;
use nnksc_core::{count_of, some_of};
use nnksc_ingest::NamePattern;

use crate::fields::{Field, Fields, NamedFile, OPEN};
use crate::pairing::{Pairing, pairings};
use crate::roles::{Known, Role, roles};
use crate::template::count_numbers;
use crate::words::{mentions_calibration, mentions_still_pose};

/// A family is no sensor if the largest has so many times its files.
const STRAY_FAMILY_FACTOR: usize = 20;
/// Calibrations are at most one file in so many. More of them are what the study is about.
const FILES_PER_CALIBRATION: usize = 3;
pub const UNLIKE: &str = "it has another format or other channels";

/// The files of one study, and the fields of their names.
pub struct Layout {
    fields: Fields,
    pairings: Vec<Pairing>,
    /// The name of each file that is left out, with the reason.
    pub left_out: Vec<(String, String)>,
}

/// What a manifest should say about the names.
#[derive(Debug, Default)]
pub struct Naming {
    /// There is none where the names add nothing, as with a folder for each class.
    pub pattern: Option<String>,
    /// The same with `{?}` for each field that cannot be told, if there is any.
    pub marked: Option<String>,
    /// A sentence on each field.
    pub findings: Vec<String>,
    /// Whether a field is the class.
    pub has_label: bool,
    /// Whether the files lie in folders whose names are no classes.
    pub has_other_folders: bool,
}

impl Layout {
    /// There is at least one file, and one of them is of family 0.
    pub fn of(mut files: Vec<NamedFile>) -> Self {
        let mut left_out = Vec::new();
        let mut leave_out =
            |files: &mut Vec<NamedFile>, is_out: &dyn Fn(&NamedFile) -> bool, reason: &str| {
                let out = files.extract_if(.., |file| is_out(file));
                left_out.extend(out.map(|file| (file.name, reason.to_owned())));
            };
        let mut sizes = BTreeMap::<_, usize>::new();
        files.iter().for_each(|file| *sizes.entry(file.family).or_default() += 1);
        let is_stray = |file: &NamedFile| STRAY_FAMILY_FACTOR * sizes[&file.family] < sizes[&0];
        leave_out(&mut files, &is_stray, UNLIKE);
        let calibrations = calibrations(&files);
        let is_calibration = |file: &NamedFile| calibrations.contains(&file.name);
        leave_out(&mut files, &is_calibration, "its name says that it is a calibration");
        loop {
            let fields = Fields::of(&files);
            let pairings = pairings(&fields);
            let largest = files.iter().map(|file| file.family).min();
            let is_unlike = |file: &NamedFile| Some(file.family) != largest;
            match pairings.first() {
                Some(first) if let Some(rare) = first.rare_sensors().first() => {
                    let having = first.recordings.iter().filter_map(|sensors| sensors.get(*rare));
                    let mut names: Vec<_> = having.map(|&file| &fields.files[file].name).collect();
                    names.sort();
                    let reason = format!(
                        "\"{rare}\" is a sensor or a form that only {} of {} have",
                        names.len(),
                        count_of(first.recordings.len(), "recording")
                    );
                    leave_out(
                        &mut files,
                        &|file| names.binary_search(&&file.name).is_ok(),
                        &reason,
                    );
                }
                None if files.iter().any(is_unlike) => leave_out(&mut files, &is_unlike, UNLIKE),
                _ => return Self { fields, pairings, left_out },
            }
        }
    }

    /// For each recording, the name of each sensor's file. It is empty where there are no sensors.
    pub fn joined(&self) -> Vec<BTreeMap<String, String>> {
        let name = |(sensor, &file): (&String, &usize)| {
            (sensor.clone(), self.fields.files[file].name.clone())
        };
        let recordings = self.pairings.first().into_iter().flat_map(|first| &first.recordings);
        recordings.map(|sensors| sensors.iter().map(name).collect()).collect()
    }

    /// With `is_joined_by_fields`, a table needs the fields, and so there is always a pattern.
    pub fn naming(&self, known: Known, is_joined_by_fields: bool) -> Naming {
        let list = &self.fields.list;
        let roles = roles(&self.fields, &self.pairings, known);
        let cast = || list.iter().zip(roles.iter().copied());
        let in_folder = || list.iter().filter(|field| field.level == 1);
        let label = cast().find(|&(_, role)| role == Role::Label).map(|(field, _)| field);
        let is_by_folder = label.is_some_and(|label| {
            in_folder().any(|field| field.is_twin_of(label))
                && in_folder().all(|field| label.determines(field))
        });
        let is_open = roles.contains(&Role::Open);
        let is_needed = is_open
            || roles.contains(&Role::Subject)
            || roles.contains(&Role::Sensor)
            || (label.is_some() && !is_by_folder)
            || (is_joined_by_fields && !list.is_empty());
        let mut naming = Naming {
            has_label: label.is_some(),
            has_other_folders: !is_by_folder && in_folder().any(|field| !field.tells_split()),
            ..Naming::default()
        };
        if !is_needed {
            return naming;
        }

        let mut names = field_names(list, &roles);
        // While the user's word is lacking, files that pair up are read as sensors.
        let mut provisional = names.clone();
        if let Some(first) = self.pairings.first() {
            provisional[first.field] = Some(NamePattern::SENSOR.to_owned());
        }
        naming.pattern = Some(self.fields.pattern(&provisional));
        for (name, _) in names.iter_mut().zip(&roles).filter(|(_, role)| **role == Role::Open) {
            *name = Some(OPEN.to_owned());
        }
        naming.marked = is_open.then(|| self.fields.pattern(&names));
        naming.findings = self.findings(&names);
        naming
    }

    fn findings(&self, names: &[Option<String>]) -> Vec<String> {
        let mut open = 0;
        let mut findings = Vec::new();
        for (position, (field, name)) in self.fields.list.iter().zip(names).enumerate() {
            let Some(name) = name else { continue };
            open += usize::from(name == OPEN);
            let which = if name == OPEN { format!(" number {open}") } else { String::new() };
            let pairs_up = name == OPEN && self.pairings.iter().any(|by| by.field == position);
            findings.push(format!(
                "{{{name}}}{which} has {}: {}.{}",
                count_of(field.distinct.len(), "value"),
                some_of(&field.distinct),
                if pairs_up { " Their files pair up, as those of sensors do." } else { "" }
            ));
            if let Some([first, second]) = field.two_spellings().filter(|_| name == OPEN) {
                findings.push(format!(
                    "If \"{first}\" and \"{second}\" are one class, add {} = {{ \"{second}\" = \"{first}\" }}.",
                    Key::short_name(Key::DATA_RENAME.name())
                ));
            }
        }
        findings
    }
}

/// The names of the few calibrations among the takes. A still pose that is numbered like the other
/// takes is a class, and so is a folder.
fn calibrations(files: &[NamedFile]) -> BTreeSet<String> {
    let names = || files.iter().map(|file| &file.name);
    let last_part = |name: &str| name.rsplit('/').next().unwrap_or_default().to_owned();
    let takes = names().filter(|name| !mentions_calibration(name) && !mentions_still_pose(name));
    let usual_numbers = takes.map(|name| count_numbers(name)).min().unwrap_or(0);
    let is_calibration = |name: &&String| {
        let has_fewer_numbers = count_numbers(name) < usual_numbers;
        mentions_calibration(&last_part(name))
            || (has_fewer_numbers && mentions_still_pose(&last_part(name)))
    };
    let found: BTreeSet<_> = names().filter(is_calibration).cloned().collect();
    if FILES_PER_CALIBRATION * found.len() <= files.len() { found } else { BTreeSet::new() }
}

/// A field with no role is called by the word before it, or else by what it looks like.
fn field_names(list: &[Field], roles: &[Role]) -> Vec<Option<String>> {
    let meant = [NamePattern::LABEL, NamePattern::SUBJECT, NamePattern::SENSOR];
    let mut names: Vec<Option<String>> = Vec::new();
    for (field, role) in list.iter().zip(roles) {
        let has_meaning = meant.contains(&field.key.as_str())
            || field.is_called_person()
            || crate::words::means_class(&field.key)
            || field.key == "recording";
        let name = match role {
            Role::Repeat => {
                names.push(None);
                continue;
            }
            Role::Label => NamePattern::LABEL,
            Role::Subject => NamePattern::SUBJECT,
            Role::Sensor => NamePattern::SENSOR,
            _ if field.is_stamp => "stamp",
            _ if field.counts_repetitions() && field.key.len() == 1 => "trial",
            _ if !has_meaning
                && (field.touches_key || field.counts_repetitions())
                && !field.key.is_empty() =>
            {
                &field.key
            }
            _ if field.is_number => "number",
            _ => "part",
        };
        let numbered = (2..).map(|count| format!("{name}{count}"));
        let mut choices = std::iter::once(name.to_owned()).chain(numbered).map(Some);
        names.push(choices.find(|choice| !names.contains(choice)).flatten());
    }
    names
}
