//! `[evaluate]` and `[baselines]`: the splits, and the methods to compare with.

use nnksc_eval::Protocol;
use nnksc_eval::baselines::{self, Baseline};
use schemars::{JsonSchema, Schema, json_schema};
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::setting::{Expected, Form, Setting};
use crate::values::{Choice, NONE, either, is_word};

const ALL: &str = "all";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub repeats: Setting<usize>,
    pub seed: Setting<usize>,
    pub folds: Setting<Option<usize>>,
    pub test_groups: Setting<Option<Vec<String>>>,
    pub baselines: Setting<BaselineList>,
    pub permutations: Setting<usize>,
    pub timeline: Setting<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BaselinesSection {
    pub neighbours: Setting<usize>,
    pub svm_c: Setting<f64>,
    pub damping: Setting<f64>,
    pub max_iterations: Setting<Option<usize>>,
}

impl Section {
    pub fn protocol(&self) -> Protocol {
        Protocol {
            repeats: self.repeats.get(),
            folds: self.folds.or_default(),
            seed: self.seed.or_default() as u64,
        }
    }

    pub fn baselines(&self) -> Vec<Baseline> {
        self.baselines.get().map_or(Vec::new(), |BaselineList(baselines)| baselines)
    }

    pub fn of_protocol(Protocol { repeats, folds, seed }: Protocol) -> Self {
        let seed = (seed as usize).into();
        Self { repeats: Setting(repeats), folds: folds.into(), seed, ..Self::default() }
    }
}

impl BaselinesSection {
    pub fn settings(&self) -> baselines::Settings {
        let usual = baselines::Settings::default();
        baselines::Settings {
            neighbours: self.neighbours.or(usual.neighbours),
            svm_c: self.svm_c.or(usual.svm_c),
            damping: self.damping.or(usual.damping),
            max_iterations: self.max_iterations.or(usual.max_iterations),
        }
    }

    pub fn of_settings(settings: baselines::Settings) -> Self {
        let baselines::Settings { neighbours, svm_c, damping, max_iterations } = settings;
        Self {
            neighbours: neighbours.into(),
            svm_c: svm_c.into(),
            damping: damping.into(),
            max_iterations: max_iterations.into(),
        }
    }
}

impl Choice for Baseline {
    const WORDS: &[(&str, Self)] = &Self::NAMES;
}

/// Each baseline once, in the order in which they were named.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BaselineList(Vec<Baseline>);

impl Form for BaselineList {
    fn read(value: &Value) -> Result<Self, Expected> {
        if is_word(value, ALL) {
            return Ok(Self(Baseline::NAMES.map(|(_, baseline)| baseline).into()));
        }
        let mut distinct = Vec::new();
        for baseline in Option::<Vec<Baseline>>::read(value)?.unwrap_or_default() {
            if !distinct.contains(&baseline) {
                distinct.push(baseline);
            }
        }
        Ok(Self(distinct))
    }

    fn write(&self) -> Value {
        self.0.write()
    }

    fn schema() -> Schema {
        either(Vec::<Baseline>::schema(), json_schema!({ "enum": [ALL, NONE] }))
    }
}
