//! NumPy's and MATLAB's files, which hold named arrays.

mod axes;
mod describe;
mod mat;
mod npy;
mod recordings;
mod scope;
mod search;

pub use axes::ArrayAxis;
pub(crate) use recordings::recordings;
pub(crate) use scope::{is_distance_matrix, labels_in};

use ndarray::ArrayD;
use nnksc_core::Result;

use crate::Format;

pub(crate) type Variables = Vec<(String, Variable)>;

#[derive(Debug)]
pub(crate) enum Variable {
    Numbers(ArrayD<f64>),
    Texts(Vec<String>),
    /// A cell array, or an array of structs.
    List(Vec<Variable>),
    Record(Variables),
    /// What it is, for a message.
    Unusable(&'static str),
}

/// The one array of a `.npy` file has an empty name.
pub(crate) fn variables(bytes: &[u8], format: Format) -> Result<Variables> {
    match format {
        Format::Mat => mat::parse(bytes),
        Format::Npz => npy::parse_archive(bytes),
        _ => Ok(vec![(String::new(), npy::parse(bytes)?)]),
    }
}

impl Variable {
    /// A row or a column of numbers or texts, as text.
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
        let is_single = !matches!(self, Self::Numbers(numbers) if numbers.len() != 1);
        is_single
            .then(|| self.texts())?
            .filter(|texts| texts.len() <= 1)
            .map(|texts| texts.concat())
    }
}

fn is_vector(numbers: &ArrayD<f64>) -> bool {
    numbers.shape().iter().filter(|&&length| length != 1).count() <= 1
}
