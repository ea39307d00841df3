//! Tells the recordings among a file's variables, or a struct's fields, from what describes them.

use ndarray::{ArrayD, Ix2};

use super::{Variable, Variables, is_vector};
use crate::tables::columns::{Role, names_a_person, role, squeezed};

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
const CHANNEL_NAMES: [&str; 5] = ["channels", "channelnames", "columns", "columnnames", "names"];

/// What the other variables say of the arrays beside them.
#[derive(Clone, Default)]
pub(super) struct About {
    /// Each variable's name, and one label for each recording or for each frame.
    pub labels: Vec<(String, Vec<String>)>,
    pub people: Option<(String, Vec<String>)>,
    pub rate: Option<f64>,
    /// With the seconds in a tick, where the name says.
    pub clock: Option<(Vec<f64>, Option<f64>)>,
    pub channels: Vec<String>,
    pub others: Vec<String>,
}

impl About {
    /// Leaves only the variables that may be recordings.
    pub fn take_from(variables: &mut Variables) -> Self {
        let (mut about, has_matrix) = (Self::default(), has_matrix(variables));
        variables.retain(|(name, variable)| {
            let is_described = about.note(name, variable, has_matrix).is_some();
            if is_described || !may_be_recordings(variable) {
                about.others.push(name.clone());
            }
            !is_described && may_be_recordings(variable)
        });
        about
    }

    /// `None` for a variable that describes nothing.
    fn note(&mut self, name: &str, variable: &Variable, has_matrix: bool) -> Option<()> {
        let (bare, role) = (squeezed(name), role(name));
        match variable {
            _ if names_labels(name, has_matrix) => self.labels.push((bare, variable.texts()?)),
            _ if names_a_person(name.trim_end_matches('s')) => {
                self.people = Some((name.trim_end_matches('s').to_owned(), variable.texts()?))
            }
            Variable::Numbers(own) if own.len() == 1 && RATES.contains(&bare.as_str()) => {
                self.rate = own.first().copied();
            }
            Variable::Numbers(own) if is_vector(own) => match role {
                Role::Clock(tick) => self.clock = Some((own.iter().copied().collect(), tick)),
                Role::ClockIfRising(tick) if own.iter().is_sorted() => {
                    self.clock = Some((own.iter().copied().collect(), tick));
                }
                Role::Counter | Role::Id | Role::Take => {}
                _ => return None,
            },
            _ if CHANNEL_NAMES.contains(&bare.as_str()) => self.channels = variable.texts()?,
            _ => return None,
        }
        Some(())
    }

    /// Of X_train, they are y_train.
    pub fn labels_of(&self, name: &str) -> Option<&[String]> {
        let side =
            |name: &str| ["train", "test", "val"].into_iter().find(|side| name.contains(side));
        let name = squeezed(name);
        self.labels.iter().find(|own| side(&own.0) == side(&name)).map(|own| own.1.as_slice())
    }
}

/// Beside vectors x and z, a vector y is a channel.
fn names_labels(name: &str, has_matrix: bool) -> bool {
    let bare = squeezed(name);
    let bare = ["train", "test", "val"].iter().fold(bare, |bare, side| bare.replace(side, ""));
    role(&bare) == Role::Label
        || bare.ends_with("labels")
        || has_matrix && ["y", "target", "classes"].contains(&bare.as_str())
}

fn has_matrix(variables: &Variables) -> bool {
    variables.iter().any(|(_, own)| match own {
        Variable::Numbers(numbers) => !is_vector(numbers),
        other => may_be_recordings(other),
    })
}

fn may_be_recordings(variable: &Variable) -> bool {
    match variable {
        Variable::Numbers(numbers) => numbers.len() > 1 && !is_distance_matrix(numbers),
        Variable::List(items) => items.iter().any(may_be_recordings),
        Variable::Record(fields) => fields.iter().any(|field| may_be_recordings(&field.1)),
        Variable::Texts(_) | Variable::Unusable(_) => false,
    }
}

/// Square, with zeros down its diagonal and a first row like its first column.
pub(crate) fn is_distance_matrix(numbers: &ArrayD<f64>) -> bool {
    let Ok(matrix) = numbers.view().into_dimensionality::<Ix2>() else { return false };
    matrix.is_square()
        && matrix.nrows() > 2
        && matrix.diag().iter().all(|&own| own == 0.0)
        && matrix.row(0).iter().zip(matrix.column(0)).all(|(a, b)| (a - b).abs() <= 1e-4 * a)
}

/// The labels among some variables, or the unnamed array of a `.npy` file.
pub(crate) fn labels_in(variables: &Variables) -> Option<Vec<String>> {
    let named = variables.iter().filter(|own| own.0.is_empty() || names_labels(&own.0, true));
    named.filter_map(|own| own.1.texts()).next()
}
