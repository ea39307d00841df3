//! The first part of the Gram stage: the views' weights and σ.

use std::sync::OnceLock;

use nnksc_config::{Key, Manifest};
use nnksc_core::{Digest, Result};
use nnksc_estimator::{Blend, Fold, family_of_view};
use nnksc_store::Recipe;
use serde::{Deserialize, Serialize};

use super::context::{Halt, Pipeline};
use crate::cache::{Keyed, Part, Stored};
use crate::stage::Stage;

const REVISION: u32 = 1;

impl Pipeline<'_> {
    fn blend_recipe(&self, manifest: &Manifest, fold: &Fold) -> Recipe {
        let (names, settings) = (&self.study.samples.views.names, &manifest.estimator);
        let families = Digest::of_texts(names.iter().map(|name| family_of_view(name)));
        let distances = self.distances.views.fingerprint_of(0..names.len(), &fold.fitted, families);
        Recipe::new(Stage::Gram, REVISION)
            .setting("choosing σ", Blend::chooses_sigma(&self.study.dataset, settings))
            .setting(Key::WEIGHTS.name(), serde_json::json!(settings.view_weights()))
            .input("training distances", distances)
            .input("labels and folds", self.inner_folds_digest(fold))
    }

    /// A blend for each pair of a manifest and a fold. One that has nothing to choose is not stored.
    pub(super) fn blends(&self, pairs: &[(&Manifest, &Fold)]) -> Result<Vec<Blend>, Halt> {
        if self.study.samples.has_space() {
            return self.spaces(&Vec::from_iter(pairs.iter().map(|&(_, fold)| fold)));
        }
        let (names, dataset) = (&self.study.samples.views.names, &self.study.dataset);
        let is_needed = |manifest: &Manifest| Blend::is_needed(names, dataset, &manifest.estimator);
        let needed: Vec<_> =
            pairs.iter().copied().filter(|(manifest, _)| is_needed(manifest)).collect();
        let matrices = OnceLock::new();
        let fitted = self.obtain(
            needed.iter().map(|(manifest, fold)| Part {
                work: self.forecast(manifest, fold).blend(),
                ..Part::alone(self.blend_recipe(manifest, fold))
            }),
            |blend: Keyed<Blend>| blend.value,
            || self.distances.views.for_training().map(|read| matrices.get_or_init(|| read)),
            |matrices, _| Ok(matrices),
            |matrices, part| {
                let (manifest, fold) = needed[part];
                let among = |view: usize, rows: &[usize]| matrices[view].select(rows, rows);
                let blend = Blend::fit(names, dataset, fold, &manifest.estimator, among);
                self.cache.progress.advance(1);
                Ok(blend)
            },
        )?;
        let mut fitted = fitted.into_iter();
        let blends =
            pairs.iter().map(|(manifest, _)| is_needed(manifest).then(|| fitted.next()).flatten());
        Ok(blends.map(Option::unwrap_or_default).collect())
    }
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    weights: Vec<f64>,
    learned: Vec<f64>,
    factors: Vec<f64>,
    sigma_scale: Option<f64>,
}

impl Stored for Blend {
    const STAGE: Stage = Stage::Gram;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let Self { weights, learned, factors, sigma_scale, .. } = self.clone();
        (Header { weights, learned, factors, sigma_scale }, Vec::new())
    }

    fn decode(
        Header { weights, learned, factors, sigma_scale }: Header,
        _: Vec<f64>,
    ) -> Option<Self> {
        Some(Self { weights, learned, factors, sigma_scale, ..Self::default() })
    }
}
