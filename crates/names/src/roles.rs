//! Decides which field holds the people and which the classes, and which cannot be told.

use crate::fields::{Field, Fields};
use crate::pairing::Pairing;
use crate::words::{is_sensor, mentions_sensor, words};

/// What tables, or the recordings themselves, already say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Known {
    pub labels: bool,
    pub people: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Label,
    Subject,
    Sensor,
    /// It tells recordings apart, and means nothing to the study.
    Other,
    /// It says only what another field says.
    Repeat,
    /// The user must say what it is.
    Open,
}

/// The role of each field. The first of the `pairings` is the one that is used.
pub(crate) fn roles(fields: &Fields, pairings: &[Pairing], known: Known) -> Vec<Role> {
    let recordings = pairings.first().map_or(fields.files.len(), |first| first.recordings.len());
    let mut casting =
        Casting { list: &fields.list, roles: vec![None; fields.list.len()], recordings };
    casting.cast_sensors(pairings);
    casting.cast_repeats();
    casting.cast_people(known);
    for position in casting.free(|field| field.is_stamp || field.tells_split()) {
        casting.roles[position] = Some(Role::Other);
    }
    if !known.labels {
        casting.cast_classes(known);
    }
    // Files that only pair up may as well be two conditions, if nothing else is the class.
    if let Some(first) = pairings.first().filter(|first| !first.is_certain)
        && !known.labels
        && !casting.has(Role::Label)
    {
        casting.roles[first.field] = Some(Role::Open);
    }
    casting.roles.into_iter().map(|role| role.unwrap_or(Role::Other)).collect()
}

struct Casting<'f> {
    list: &'f [Field],
    roles: Vec<Option<Role>>,
    recordings: usize,
}

impl Casting<'_> {
    fn cast_sensors(&mut self, pairings: &[Pairing]) {
        if let Some(first) = pairings.first() {
            self.roles[first.field] = Some(Role::Sensor);
            first.tied.iter().for_each(|&tied| self.roles[tied] = Some(Role::Repeat));
        }
        // A second field of sensors, or one whose files do not pair up, must not be pooled.
        let names_sensors = |field: &Field| {
            field.distinct.iter().all(|value| is_sensor(value))
                || (!field.has_actions() && self.repeats(field) && are_several_sensors(field))
        };
        let unjoined = self.free(names_sensors);
        for position in pairings.iter().map(|pairing| pairing.field).chain(unjoined) {
            self.roles[position].get_or_insert(Role::Open);
        }
    }

    /// Of fields that divide the files alike, the one that says most is kept.
    fn cast_repeats(&mut self) {
        let is_person = |field: &Field| field.is_called_person() || field.has_person_initial();
        let is_class = |field: &Field| field.is_called_class() || field.has_actions();
        let mut order = self.free(|_| true);
        order.sort_by_key(|&position| {
            let field = &self.list[position];
            let says_nothing = !is_person(field) && !is_class(field);
            let is_class_folder = says_nothing && field.level == 1;
            let is_about_sensor = field.distinct.iter().any(|value| mentions_sensor(value));
            let flaws = [says_nothing, is_about_sensor, field.is_stamp, field.is_number];
            (flaws, !is_class_folder, field.level)
        });
        for (rank, &position) in order.iter().enumerate() {
            let field = &self.list[position];
            let is_repeated_by = |&better: &usize| {
                let better = &self.list[better];
                // With one person in each class, both fields are still needed.
                let is_other_kind = is_person(better) != is_person(field);
                better.is_twin_of(field)
                    && !(is_other_kind && (is_class(field) || is_person(field)))
            };
            if order[..rank].iter().any(is_repeated_by) {
                self.roles[position] = Some(Role::Repeat);
            }
        }
    }

    fn cast_people(&mut self, known: Known) {
        let called = self.free(Field::is_called_person);
        let people = if called.is_empty() { self.free(Field::has_person_initial) } else { called };
        let role = match people.len() {
            _ if known.people => Role::Other,
            1 => Role::Subject,
            _ => Role::Open,
        };
        people.into_iter().for_each(|position| self.roles[position] = Some(role));
    }

    fn cast_classes(&mut self, known: Known) {
        let has_people = known.people || self.has(Role::Subject);
        let unexplained = self
            .free(|field| !field.counts_repetitions() && (field.level > 0 || self.repeats(field)));
        let is_word = |position: &usize| !self.list[*position].is_number;
        let is_bare = |position: &usize| !is_word(position) && self.list[*position].key.is_empty();
        let (words, numbers): (Vec<_>, Vec<_>) = unexplained.iter().copied().partition(is_word);
        let in_folder = Vec::from_iter(
            unexplained.iter().copied().filter(|&position| self.list[position].level == 1),
        );

        let called = self.free(Field::is_called_class);
        let actions = self.free(|field| field.has_actions() && !self.is_free_text(field));
        let label = match (&called[..], &actions[..], &in_folder[..], &words[..]) {
            (&[label], ..) | ([], &[label], ..) => Some(label),
            ([], [], &[label], _) if self.is_class_folder(label, &unexplained, has_people) => {
                Some(label)
            }
            ([], [], [], &[label]) if has_people && numbers.iter().all(is_bare) => Some(label),
            _ => None,
        };
        let Some(label) = label else {
            for position in unexplained.into_iter().chain(called).chain(actions) {
                self.roles[position] = Some(Role::Open);
            }
            return;
        };

        // Other words may be the people, the rest of the class's name, or the real question.
        let is_settled = |position: usize| {
            let field = &self.list[position];
            has_people && field.level == 0 && (called == [label] || !field.key.is_empty())
        };
        let mut open: Vec<_> = words.into_iter().filter(|&word| !is_settled(word)).collect();
        // One number counts the repetitions. Of two, one is likely to be the person.
        let counts = self.free(|field| field.is_number && field.counts_repetitions()).len();
        let numbers: Vec<_> = numbers.into_iter().filter(|&number| number != label).collect();
        let is_folder = |position: usize| self.list[position].level > 0;
        let is_plain_folder = self.list[label].level == 1 && counts == 0;
        let may_be_people = (numbers.len() + counts > 1 && !is_plain_folder)
            || numbers.iter().any(|&number| is_folder(number));
        if !has_people && may_be_people {
            open.extend(numbers);
        }
        open.into_iter().for_each(|position| self.roles[position] = Some(Role::Open));
        // "walk" and "walk_2" are more likely two takes than two classes.
        let is_clear = self.list[label].two_spellings().is_none();
        self.roles[label] = Some(if is_clear { Role::Label } else { Role::Open });
    }

    /// Whether the files' folder is their class, though no word says so.
    fn is_class_folder(&self, position: usize, unexplained: &[usize], has_people: bool) -> bool {
        let folder = &self.list[position];
        let is_rival = |&other: &usize| {
            let field = &self.list[other];
            other != position && (!field.is_number || (folder.is_number && !field.key.is_empty()))
        };
        (has_people || !folder.has_codes()) && !unexplained.iter().any(is_rival)
    }

    /// The fields that have no role yet, and fit.
    fn free(&self, fits: impl Fn(&Field) -> bool) -> Vec<usize> {
        let is_free =
            |&position: &usize| self.roles[position].is_none() && fits(&self.list[position]);
        (0..self.list.len()).filter(is_free).collect()
    }

    fn has(&self, role: Role) -> bool {
        self.roles.contains(&Some(role))
    }

    /// Whether its values stand for two recordings or more, on average.
    fn repeats(&self, field: &Field) -> bool {
        2 * field.distinct.len() <= self.recordings
    }

    /// Names such as "walk in the park" and "walk2" are each a recording's, and no classes.
    fn is_free_text(&self, field: &Field) -> bool {
        let is_one_word = |value: &String| value.chars().all(char::is_alphabetic);
        let has_folders = self.list.iter().any(|other| other.level > 0);
        field.level == 0
            && !self.repeats(field)
            && (has_folders || !field.distinct.iter().all(is_one_word))
    }
}

/// Whether each value has a sensor's name in it, and not all the same one.
fn are_several_sensors(field: &Field) -> bool {
    let sensor_in = |value: &String| words(value).into_iter().find(|word| mentions_sensor(word));
    let sensors: Option<Vec<_>> = field.distinct.iter().map(sensor_in).collect();
    sensors.is_some_and(|sensors| sensors.iter().any(|sensor| *sensor != sensors[0]))
}
