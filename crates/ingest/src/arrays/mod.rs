//! Finds recordings and labels among named arrays, such as NumPy's and MATLAB's files hold.

mod axes;
mod describe;
mod metadata;
mod recordings;
mod search;

pub use axes::ArrayAxis;
pub(crate) use metadata::{is_distance_matrix, labels_in};
pub(crate) use recordings::recordings;

use ndarray::ArrayD;
use nnksc_core::Pattern;

/// What the manifest says about a file's arrays.
#[derive(Clone, Copy)]
pub(crate) struct Selection<'a> {
    /// The variables that hold the recordings. If there are none, they are searched for.
    pub variables: &'a [Pattern],
    /// What each axis counts. If there are none, the shapes decide.
    pub axes: &'a [ArrayAxis],
}

/// The variables of a file, or the fields of a struct, each with its name.
pub(crate) type Variables = Vec<(String, Variable)>;

#[derive(Debug)]
pub(crate) enum Variable {
    Numbers(ArrayD<f64>),
    Texts(Vec<String>),
    /// A cell array, or an array of structs.
    List(Vec<Variable>),
    Record(Variables),
    /// Something that cannot be read. The text says what it is, for a message.
    Unusable(&'static str),
}

impl Variable {
    pub fn numbers(&self) -> Option<&ArrayD<f64>> {
        match self {
            Self::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    /// Gives a row or a column of numbers or texts as text.
    pub fn texts(&self) -> Option<Vec<String>> {
        match self {
            Self::Texts(texts) => Some(texts.clone()),
            Self::Numbers(numbers) if is_vector(numbers) => {
                Some(numbers.iter().map(f64::to_string).collect())
            }
            Self::List(items) => items.iter().map(Self::text).collect(),
            _ => None,
        }
    }

    fn text(&self) -> Option<String> {
        if self.numbers().is_some_and(|numbers| numbers.len() != 1) {
            return None;
        }
        self.texts().filter(|texts| texts.len() <= 1).map(|texts| texts.concat())
    }
}

fn is_vector(numbers: &ArrayD<f64>) -> bool {
    numbers.shape().iter().filter(|&&length| length != 1).count() <= 1
}

/// The shape of the only array that is not a vector, among those that `wanted` names if any.
pub(crate) fn only_shape(variables: &Variables, wanted: &[Pattern]) -> Option<Vec<usize>> {
    let is_wanted = |name| wanted.is_empty() || wanted.iter().any(|pattern| pattern.matches(name));
    let named = variables.iter().filter(|(name, _)| is_wanted(name));
    let mut arrays =
        named.filter_map(|(_, variable)| variable.numbers()).filter(|array| !is_vector(array));
    arrays.next().filter(|_| arrays.next().is_none()).map(|array| array.shape().to_vec())
}
