//! `[distance]`: the views, or a matrix that is imported.

use nnksc_dtw::{Precision, Radius, Warping};
use nnksc_estimator::ViewChoice;
use nnksc_ingest::Values;
use nnksc_segment::Normalize;
use schemars::{JsonSchema, Schema, json_schema};
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::setting::{Expected, Form, Setting};
use crate::values::{Choice, PathText, checked, either};

/// The sum of larger weights could overflow.
const MAX_WEIGHT: f64 = 1e100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub views: Setting<ViewNames>,
    pub weights: Setting<Weights>,
    pub normalize: Setting<Normalize>,
    pub warping: Setting<Warping>,
    pub radius: Setting<Option<Radius>>,
    pub precision: Setting<Precision>,
    pub import: Setting<PathText>,
    pub values: Setting<Values>,
    pub variable: Setting<String>,
}

/// What another tool's file of distances cannot say of itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MatrixFormat {
    pub values: Option<Values>,
    /// The array that holds the matrix, in a file of several.
    pub variable: Option<String>,
}

impl Section {
    pub fn view_names(&self) -> Vec<String> {
        self.views.get().map_or(Vec::new(), |ViewNames(names)| names)
    }

    pub fn view_weights(&self) -> Vec<f64> {
        self.weights.get().map_or(Vec::new(), |Weights(weights)| weights)
    }

    pub fn view_choice(&self, is_paper: bool) -> ViewChoice {
        let names = self.view_names();
        if !names.is_empty() {
            return ViewChoice::Named { names, weights: self.view_weights() };
        }
        if !(is_paper || self.normalize.is_set() || self.warping.is_set() || self.radius.is_set()) {
            return ViewChoice::Usual;
        }
        ViewChoice::Single {
            normalize: self.normalize.or(if is_paper {
                Normalize::ZScore
            } else {
                Normalize::None
            }),
            warping: self.warping.or_default(),
            radius: self.radius.or_default(),
        }
    }

    pub fn matrix_format(&self) -> MatrixFormat {
        MatrixFormat { values: self.values.get(), variable: self.variable.get() }
    }

    pub fn of_matrix_format(format: &MatrixFormat) -> Self {
        let MatrixFormat { values, variable } = format.clone();
        Self { values: Setting(values), variable: Setting(variable), ..Self::default() }
    }
}

impl Choice for Normalize {
    const WORDS: &[(&str, Self)] = &Self::NAMES;
}

impl Choice for Warping {
    const WORDS: &[(&str, Self)] =
        &[("dependent", Self::Dependent), ("independent", Self::Independent)];
}

impl Choice for Precision {
    const WORDS: &[(&str, Self)] = &[("f64", Self::F64), ("f32", Self::F32)];
}

impl Choice for Values {
    const WORDS: &[(&str, Self)] = &[("distance", Self::Distance), ("squared", Self::Squared)];
}

checked! {
    ViewNames(Vec<String>),
    |names| (1..names.len()).all(|at| !names[..at].contains(&names[at])),
    "the name of each view once, in quotes"
}

checked! {
    Weights(Vec<f64>),
    |weights| {
        weights.iter().all(|weight| (0.0..MAX_WEIGHT).contains(weight))
            && weights.iter().any(|&weight| weight > 0.0)
    },
    "numbers that are not negative, and not all 0"
}

impl Form for Radius {
    fn read(value: &Value) -> Result<Self, Expected> {
        let share = value.as_str().map(str::trim).filter(|text| text.ends_with('%'));
        let expected = "a whole number of frames that is not negative, without quotes, or a share \
                        such as \"10%\"";
        share
            .and_then(Self::parse)
            .or(usize::read(value).ok().map(Self::Frames))
            .ok_or(expected.into())
    }

    fn write(&self) -> Value {
        match self {
            Self::Frames(frames) => frames.write(),
            Self::Percent(_) => self.to_string().into(),
        }
    }

    fn schema() -> Schema {
        either(usize::schema(), json_schema!({ "type": "string", "pattern": "%$" }))
    }
}
