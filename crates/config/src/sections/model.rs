//! `[model]`: the dictionary, and how it is learned.

use nnksc_coding::{LabelRule, Params};
use nnksc_eval::Tunable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::setting::Setting;
use crate::values::{Choice, PathList, choice};

pub const LABEL_RULES: [(&str, LabelRule); 2] =
    [("largest", LabelRule::Largest), ("nearest-one", LabelRule::NearestOne)];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub alpha: Setting<f64>,
    pub beta: Setting<f64>,
    pub sparsity: Setting<usize>,
    pub min_gain: Setting<f64>,
    pub atom_share: Setting<f64>,
    pub atoms_per_class: Setting<usize>,
    pub atoms: Setting<Option<usize>>,
    pub lambda: Setting<f64>,
    pub shrink_own_class: Setting<bool>,
    pub max_iterations: Setting<usize>,
    pub start: Setting<StartsClustered>,
    pub warm_start: Setting<Option<PathList>>,
    pub warm_classes: Setting<Vec<String>>,
    pub restarts: Setting<usize>,
    pub label_rule: Setting<LabelRule>,
}

impl Section {
    pub fn params(&self, is_paper: bool) -> Params {
        let usual = if is_paper { Params::PAPER } else { Params::default() };
        // A number of atoms for each class takes the place of the usual share.
        let usual_share = usual.atom_share.filter(|_| !self.atoms_per_class.is_set());
        Params {
            alpha: self.alpha.or(usual.alpha),
            beta: self.beta.or(usual.beta),
            sparsity: self.sparsity.or(usual.sparsity),
            min_gain: self.min_gain.or(usual.min_gain),
            atom_share: self.atom_share.get().or(usual_share),
            atoms_per_class: self.atoms_per_class.or(usual.atoms_per_class),
            atoms: self.atoms.or(usual.atoms),
            lambda: self.lambda.or(usual.lambda),
            shrink_own_class: self.shrink_own_class.or(usual.shrink_own_class),
            max_iterations: self.max_iterations.or(usual.max_iterations),
            starts_clustered: self.start.or(StartsClustered(usual.starts_clustered)).0,
            restarts: self.restarts.or(usual.restarts),
            label_rule: self.label_rule.or(usual.label_rule),
            signed: false,
        }
    }

    /// What neither the preset nor a key has settled is chosen from the data.
    pub fn tunable(&self, is_paper: bool) -> Tunable {
        Tunable {
            size: !(is_paper || self.atoms_per_class.is_set() || self.atom_share.is_set()),
            sparsity: !(is_paper || self.sparsity.is_set()),
            label_weight: !(is_paper || self.alpha.is_set() || self.beta.is_set()),
        }
    }

    pub fn of_params(params: &Params) -> Self {
        let Params {
            alpha,
            beta,
            sparsity,
            min_gain,
            atom_share,
            atoms_per_class,
            atoms,
            lambda,
            shrink_own_class,
            max_iterations,
            starts_clustered,
            restarts,
            label_rule,
            // No key sets this. Only a baseline does, whose name is in its cache key.
            signed: _,
        } = *params;
        Self {
            alpha: alpha.into(),
            beta: beta.into(),
            sparsity: sparsity.into(),
            min_gain: min_gain.into(),
            atom_share: Setting(atom_share),
            atoms_per_class: atoms_per_class.into(),
            atoms: atoms.into(),
            lambda: lambda.into(),
            shrink_own_class: shrink_own_class.into(),
            max_iterations: max_iterations.into(),
            start: StartsClustered(starts_clustered).into(),
            restarts: restarts.into(),
            label_rule: label_rule.into(),
            ..Self::default()
        }
    }
}

choice! { StartsClustered(bool) { "clusters" => true, "samples" => false } }

impl Choice for LabelRule {
    const WORDS: &[(&str, Self)] = &LABEL_RULES;
}
