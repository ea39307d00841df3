//! What was chosen from the training data, as a run reports it and as a manifest can fix it.

use std::collections::BTreeMap;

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
