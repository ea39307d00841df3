//! What a stage's output must offer in order to be cached.

use nnksc_config::{KeyValues, as_text};
use nnksc_core::Digest;
use nnksc_store::Recipe;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::stage::Stage;

/// A stage's output. Its stored form is its own, so the numeric crates know no wire format.
pub trait Stored: Sized + Send {
    const STAGE: Stage;
    /// Whether [`Self::decode`] needs the values. If not, they are checked but not decoded.
    const NEEDS_VALUES: bool = true;
    type Header: Serialize + DeserializeOwned;

    fn encode(&self) -> (Self::Header, Vec<f64>);
    fn decode(header: Self::Header, values: Vec<f64>) -> Option<Self>;
}

/// An output with no long list of numbers.
pub trait HeaderOnly: Clone + Send + Serialize + DeserializeOwned {
    const STAGE: Stage;
}

impl<T: HeaderOnly> Stored for T {
    const STAGE: Stage = T::STAGE;
    type Header = Self;

    fn encode(&self) -> (Self, Vec<f64>) {
        (self.clone(), Vec::new())
    }

    fn decode(header: Self, _: Vec<f64>) -> Option<Self> {
        Some(header)
    }
}

/// A large output, of which its stage hands on no more than the header and the digest.
pub(crate) enum Outline<T: Stored> {
    Computed(T),
    Read(T::Header),
}

impl<T: Stored<Header: Send>> Stored for Outline<T> {
    const STAGE: Stage = T::STAGE;
    const NEEDS_VALUES: bool = false;
    type Header = T::Header;

    fn encode(&self) -> (T::Header, Vec<f64>) {
        match self {
            Self::Computed(output) => output.encode(),
            Self::Read(_) => unreachable!("what was read is not stored again"),
        }
    }

    fn decode(header: T::Header, _: Vec<f64>) -> Option<Self> {
        Some(Self::Read(header))
    }
}

/// An output, and the digest that later stages are keyed on.
#[derive(Clone)]
pub struct Keyed<T> {
    pub value: T,
    pub digest: Digest,
}

/// Puts resolved settings into a recipe.
pub trait WithKeys {
    fn with_keys(self, keys: KeyValues) -> Self;
}

impl WithKeys for Recipe {
    fn with_keys(self, keys: KeyValues) -> Self {
        self.with_settings(keys.into_iter().map(|(key, value)| (key, as_text(&value))))
    }
}
