//! What was chosen from the training data, as a run reports it and as a manifest can fix it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::run::Trial;
use crate::stages::distance::{family_of, part_in};
use crate::stages::train::Model;
use crate::study::Study;

/// Of one split.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Chosen {
    /// By the manifest's keys. With these, the split is run with nothing left to choose.
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// The views' weights by their kind, which add up to 1.
    pub views: BTreeMap<String, f64>,
    /// Each channel's share of the weight that the views of single channels have.
    pub channels: BTreeMap<String, f64>,
}

impl Chosen {
    /// Over some splits, the heaviest first. Those with no weight are left out.
    pub fn mean_weights(
        splits: &[Self],
        weights: fn(&Self) -> &BTreeMap<String, f64>,
    ) -> Vec<(String, f64)> {
        let mut means = BTreeMap::<_, f64>::new();
        for (name, weight) in splits.iter().flat_map(weights).filter(|own| *own.1 > 0.0) {
            *means.entry(name.clone()).or_default() += weight / splits.len() as f64;
        }
        let mut means = Vec::from_iter(means);
        means.sort_by(|a, b| b.1.total_cmp(&a.1));
        means
    }

    /// Each key but those of the views, with every value that some split chose.
    pub fn settled(splits: &[Self]) -> Vec<(&str, String)> {
        let keys = splits
            .iter()
            .take(1)
            .flat_map(|own| own.settings.keys())
            .filter(|key| !key.starts_with("distance."));
        let values = |key| {
            splits
                .iter()
                .filter_map(|own| Some(own.settings.get(key)?.to_string()))
                .collect::<BTreeSet<_>>()
        };
        keys.map(|key| (key.as_str(), Vec::from_iter(values(key)).join(" or "))).collect()
    }

    /// `None` where nothing was chosen.
    pub(crate) fn new(
        study: &Study,
        Trial { blend, manifest, .. }: Trial,
        model: &Model,
    ) -> Option<Self> {
        let (mut settings, mut views, mut channels) =
            (serde_json::Map::new(), BTreeMap::new(), BTreeMap::new());
        let weighted =
            || study.views.iter().map(|own| own.name.as_str()).zip(blend.weights.iter().copied());
        for (name, weight) in weighted() {
            let kind =
                format!("{}{}", family_of(name), part_in(name).map_or("", |_| " by channel"));
            *views.entry(kind).or_default() += weight;
        }
        let parts = || {
            study
                .views
                .iter()
                .zip(&blend.learned)
                .filter_map(|(view, weight)| Some((part_in(&view.name)?, weight)))
        };
        let of_parts: f64 = parts().map(|own| own.1).sum();
        for (part, weight) in parts().filter(|_| of_parts > 0.0) {
            *channels.entry(part.to_owned()).or_default() += weight / of_parts;
        }
        if study.is_blended() {
            let (names, weights): (Vec<_>, Vec<_>) = weighted().filter(|own| own.1 > 0.0).unzip();
            settings.extend([
                ("distance.views".to_owned(), names.into()),
                ("distance.weights".to_owned(), weights.into()),
            ]);
        }
        settings.extend(blend.sigma_scale.map(|own| ("gram.sigma_scale".to_owned(), own.into())));
        let (open, params) = (study.open(manifest), model.value.params(&manifest.model));
        let model = [
            (open.size, "model.atom_share", params.atom_share.into()),
            (open.sparsity, "model.sparsity", params.sparsity.into()),
            (open.label_weight, "model.beta", params.beta.into()),
        ];
        settings.extend(model.into_iter().filter(|own| own.0).map(|own| (own.1.to_owned(), own.2)));
        (!settings.is_empty()).then_some(Self { settings, views, channels })
    }
}
