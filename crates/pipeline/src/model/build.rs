//! Gathers all that one split's model needs to stand alone.

use nnksc_core::Result;
use nnksc_eval::unseen_residuals;
use nnksc_ingest::Values;
use nnksc_model::Model;
use nnksc_store::Digest;

use super::{Matrix, Recorded, SavedModel, Source};
use crate::chosen::Chosen;
use crate::run::{Pipeline, Trial};
use crate::stages::{ingest, train};

/// Beside the keys that say how to read and prepare a file.
const CUTTING: [&str; 6] = [
    "segment.by",
    "segment.events",
    "segment.length",
    "segment.step",
    "segment.period",
    "segment.otherwise",
];

impl Pipeline<'_> {
    pub fn saved_model(&self, trial: Trial, trained: &train::Model) -> Result<SavedModel> {
        let (study, Trial { fold, manifest, blend }) = (self.study, trial);
        let basis = self.basis(self.distances.loaded()?, trial, &fold.fitted)?;
        let (set, params) = (basis.training_set(), trained.value.params(&manifest.model));
        let dictionary = trained.value.learned.dictionary.clone();
        let (mut used, factors): (Vec<_>, Vec<_>) = blend.used().unzip();
        used.extend(factors.is_empty().then_some(0));
        let source = match &study.imported {
            Some(_) => Source::Matrix(Matrix {
                ids: (0..study.len()).map(|sample| study.id(sample).to_owned()).collect(),
                references: fold.fitted.clone(),
                is_squared: manifest.values == Some(Values::Squared),
                keys: used
                    .iter()
                    .map(|&own| study.views[own].recipe.as_ref().map(|own| own.key()))
                    .collect(),
            }),
            None => Source::Recordings(self.recorded(trial, &used).into()),
        };
        let model = Model {
            factors,
            novelty: Model::fit_novelty(set.kernel.view())?,
            encoder: set.encoder(&dictionary, &params),
            dictionary,
            unseen_residuals: study
                .with_inner_pool(fold, |pool| unseen_residuals(&set, pool, &params, fold.seed)),
            label_rule: params.label_rule,
            labels: set.labels,
            map: basis.map,
        };
        Ok(SavedModel {
            model,
            ids: fold.fitted.iter().map(|&sample| study.id(sample).to_owned()).collect(),
            views: used.iter().map(|&view| study.views[view].name.clone()).collect(),
            chosen: Chosen::new(study, trial, trained).map(|own| own.settings).unwrap_or_default(),
            source,
            digest: Digest::default(),
        })
    }

    fn recorded(&self, Trial { fold, manifest, .. }: Trial, views: &[usize]) -> Recorded {
        let study = self.study;
        let kept = manifest.written().filter(|own| {
            ingest::SETTINGS.iter().chain(&CUTTING).any(|start| own.0.starts_with(start))
        });
        let mut keys: toml::Table = kept
            .filter_map(|(key, value)| Some((key.to_owned(), toml::Value::try_from(value).ok()?)))
            .collect();
        let had_table = manifest.segment.is_cut && manifest.segment.table.is_some();
        if had_table {
            keys.entry("segment.by").or_insert("table".into());
        }
        let skeleton = study
            .ingested
            .files
            .iter()
            .find_map(|file| file.skeleton.as_ref())
            .filter(|_| manifest.data.skeleton.is_some());
        Recorded {
            keys: keys.to_string(),
            had_table,
            treated: Default::default(),
            skeleton: skeleton.map(|own| own.text().into_owned()),
            standard: study.ingested.standard.clone(),
            channels: study.channels().to_vec(),
            views: views.iter().map(|&own| self.distances.each[own].view.parts()).collect(),
            values: fold.fitted.iter().map(|&sample| study.values_of(sample).to_owned()).collect(),
        }
    }
}
