//! Tells the recordings among a file's variables, or a struct's fields, from what describes them.

use ndarray::{ArrayD, Ix2};
use nnksc_tables::columns::{Role, name_key, role};
use nnksc_tables::people::names_a_person;

use super::{Variable, Variables, is_vector};

/// The names of a variable that holds the frames per second.
const RATES: [&str; 10] = [
    "fs",
    "sr",
    "fps",
    "hz",
    "rate",
    "framerate",
    "samplerate",
    "samplingrate",
    "frequency",
    "mocapframerate",
];
/// The names of a variable that lists the channels.
const CHANNEL_NAMES: [&str; 5] = ["channels", "channelnames", "columns", "columnnames", "names"];
/// The words that mark a variable as a part of a split, as in X_train.
const SPLITS: [&str; 3] = ["train", "test", "val"];
/// Mirrored distances may differ by this share, as they are often summed in 32-bit floats.
const SYMMETRY_TOLERANCE: f64 = 1e-4;

/// A variable that holds the time of each frame.
#[derive(Clone)]
pub(super) struct Clock {
    pub times: Vec<f64>,
    /// The seconds in a tick, where the variable's name says.
    pub tick: Option<f64>,
}

/// What the other variables say of the arrays beside them.
#[derive(Clone, Default)]
pub(super) struct Metadata {
    /// Each variable's name, and one label for each recording or for each frame.
    pub labels: Vec<(String, Vec<String>)>,
    /// The name of the variable that says who made the recordings, and its values.
    pub people: Option<(String, Vec<String>)>,
    /// The name and the values of each other list, which may hold the people under any name.
    pub notes: Vec<(String, Vec<String>)>,
    /// What is wrong with a variable of labels or of people that cannot be read.
    pub unreadable: Option<String>,
    pub rate: Option<f64>,
    pub clock: Option<Clock>,
    pub channels: Vec<String>,
    /// The names of the variables that are not recordings.
    pub others: Vec<String>,
}

impl Metadata {
    /// Takes the metadata out of `variables`, and leaves only those that may be recordings.
    pub fn take_from(variables: &mut Variables) -> Self {
        let has_matrix = has_matrix(variables);
        let mut metadata = Self::default();
        variables.retain(|(name, variable)| {
            let is_described = metadata.note(name, variable, has_matrix).is_some();
            if !is_described && may_be_ids(variable) {
                metadata.notes.extend(variable.texts().map(|values| (name.clone(), values)));
            }
            if is_described || !may_be_recordings(variable) {
                metadata.others.push(name.clone());
            }
            !is_described && may_be_recordings(variable)
        });
        metadata
    }

    /// Notes what a variable says. Gives `None` for one that describes nothing.
    fn note(&mut self, name: &str, variable: &Variable, has_matrix: bool) -> Option<()> {
        let bare = name_key(name);
        let clock =
            |times: &ArrayD<f64>, tick| Clock { times: times.iter().copied().collect(), tick };
        match variable {
            Variable::Unusable(what)
                if names_labels(name, has_matrix) || names_a_person(name.trim_end_matches('s')) =>
            {
                self.unreadable = Some(format!("\"{name}\" cannot be read, as it holds {what}"));
                return None;
            }
            _ if names_labels(name, has_matrix) => self.labels.push((bare, variable.texts()?)),
            _ if names_a_person(name.trim_end_matches('s')) || (has_matrix && bare == "groups") => {
                self.people = Some((name.trim_end_matches('s').to_owned(), variable.texts()?))
            }
            Variable::Numbers(numbers) if numbers.len() == 1 && RATES.contains(&bare.as_str()) => {
                self.rate = numbers.first().copied();
            }
            Variable::Numbers(numbers) if is_vector(numbers) => match role(name) {
                Role::Clock(tick) => self.clock = Some(clock(numbers, tick)),
                Role::ClockIfRising(tick) if numbers.iter().is_sorted() => {
                    self.clock = Some(clock(numbers, tick));
                }
                Role::Counter | Role::Id | Role::Take => {}
                _ => return None,
            },
            _ if CHANNEL_NAMES.contains(&bare.as_str()) => self.channels = variable.texts()?,
            _ => return None,
        }
        Some(())
    }

    /// The labels of the variable called `name`. Those of X_train are y_train.
    pub fn labels_of(&self, name: &str) -> Option<&[String]> {
        let split = |name: &str| SPLITS.into_iter().find(|split| name.contains(split));
        let wanted = split(&name_key(name));
        let (_, labels) = self.labels.iter().find(|(name, _)| split(name) == wanted)?;
        Some(labels)
    }
}

/// Whether a variable's name says that it holds labels. Beside vectors x and z, y is a channel.
fn names_labels(name: &str, has_matrix: bool) -> bool {
    let bare = name_key(name);
    let bare = SPLITS.iter().fold(bare, |bare, split| bare.replace(split, ""));
    role(&bare) == Role::Label
        || bare.ends_with("labels")
        || (has_matrix && ["y", "target", "classes"].contains(&bare.as_str()))
}

fn may_be_ids(variable: &Variable) -> bool {
    variable.numbers().is_none_or(|numbers| {
        is_vector(numbers) && numbers.iter().all(|number| number.fract() == 0.0)
    })
}

fn has_matrix(variables: &Variables) -> bool {
    variables.iter().any(|(_, variable)| match variable {
        Variable::Numbers(numbers) => !is_vector(numbers),
        other => may_be_recordings(other),
    })
}

fn may_be_recordings(variable: &Variable) -> bool {
    match variable {
        Variable::Numbers(numbers) => numbers.len() > 1 && !is_distance_matrix(numbers),
        Variable::List(items) => items.iter().any(may_be_recordings),
        Variable::Record(fields) => fields.iter().any(|(_, field)| may_be_recordings(field)),
        Variable::Texts(_) | Variable::Unusable(_) => false,
    }
}

/// Whether an array is square, with zeros down its diagonal and a first row like its first column.
pub(crate) fn is_distance_matrix(numbers: &ArrayD<f64>) -> bool {
    let Ok(matrix) = numbers.view().into_dimensionality::<Ix2>() else { return false };
    matrix.is_square()
        && matrix.nrows() > 2
        && matrix.diag().iter().all(|&value| value == 0.0)
        && matrix
            .row(0)
            .iter()
            .zip(matrix.column(0))
            .all(|(a, b)| (a - b).abs() <= SYMMETRY_TOLERANCE * a)
}

/// The labels among some variables, or the unnamed array of a `.npy` file.
pub(crate) fn labels_in(variables: &Variables) -> Option<Vec<String>> {
    let mut named =
        variables.iter().filter(|(name, _)| name.is_empty() || names_labels(name, true));
    named.find_map(|(_, variable)| variable.texts())
}
