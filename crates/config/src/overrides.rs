//! Keys that are given beside a manifest: after `--set`, as a flag, or as a Python parameter.

use std::str::FromStr;

use toml::Value;

use crate::key::Key;

/// The parameters of Python's estimators that are called as their keys are, without the section.
const PARAMETERS: [Key; 19] = [
    Key::PRESET,
    Key::VIEWS,
    Key::NORMALIZE,
    Key::WARPING,
    Key::RADIUS,
    Key::PRECISION,
    Key::SIGMA_SCALE,
    Key::LANDMARKS,
    Key::ALPHA,
    Key::BETA,
    Key::SPARSITY,
    Key::MIN_GAIN,
    Key::ATOM_SHARE,
    Key::ATOMS_PER_CLASS,
    Key::ATOMS,
    Key::RESTARTS,
    Key::ASSOCIATION_KERNEL,
    Key::ASSOCIATION_SIGMA,
    Key::ASSOCIATION_COMPONENTS,
];

/// One `KEY=VALUE`. A value that is not TOML is taken as text.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub(crate) key: String,
    pub(crate) written: String,
}

impl Override {
    pub fn new(key: Key, value: impl Into<Value>) -> Self {
        Self { key: key.name().to_owned(), written: value.into().to_string() }
    }

    /// Sets the key that a Python parameter stands for. There is none for an unknown parameter.
    pub fn of_parameter(parameter: &str, written: &str) -> Option<Self> {
        let key = match parameter {
            "random_state" => Key::SEED,
            "method" => Key::ASSOCIATION_METHODS,
            "scale" => Key::ASSOCIATION_SCALE,
            _ => PARAMETERS.into_iter().find(|key| Key::short_name(key.name()) == parameter)?,
        };
        Some(Self { key: key.name().to_owned(), written: written.trim().to_owned() })
    }

    /// Narrows a study to one of its named views.
    pub fn one_view(name: &str) -> [Self; 2] {
        [Self::new(Key::VIEWS, name), Self::new(Key::WEIGHTS, 1)]
    }

    pub fn sets(&self, key: Key) -> bool {
        self.key == key.name()
    }

    pub(crate) fn value(&self) -> Value {
        self.written.parse().unwrap_or_else(|_| self.written.as_str().into())
    }
}

impl FromStr for Override {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in model.alpha=0.5")?;
        // As in the manifest, a swept key may be in quotes.
        Ok(Self { key: key.trim().replace('"', ""), written: value.trim().to_owned() })
    }
}
