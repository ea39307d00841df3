//! The atoms that other models lend to a training, by `model.warm_start`.

use std::collections::HashSet;
use std::sync::OnceLock;

use ndarray::{Array2, Axis};
use nnksc_coding::{Dictionary, Sparse, WarmAtom};
use nnksc_core::{Channel, DistanceRows, Error, Result, some_of};
use nnksc_model::Comparer;
use nnksc_store::{Digest, Recipe};

use super::SavedModel;
use crate::run::{Pipeline, Trial};
use crate::stages::gram::Basis;
use crate::stages::segment::content_of;
use crate::study::Study;

#[derive(Default)]
pub(crate) struct Lenders {
    /// The recordings that the atoms are made of.
    values: Vec<Array2<f64>>,
    /// Each atom's class, and its weights on those.
    atoms: Vec<(Option<String>, Sparse)>,
    digests: Vec<Digest>,
    /// For each view, from those recordings to the study's.
    distances: OnceLock<Vec<DistanceRows>>,
}

impl Lenders {
    pub fn read(study: &Study) -> Result<Self> {
        let (manifest, mut lenders) = (study.manifest, Self::default());
        let at = |key| move |error: Error| error.at(manifest.place_of(&[key]));
        let mut known = Vec::new();
        for path in manifest.warm_starts() {
            let saved = SavedModel::read(&path).map_err(at("model.warm_start"))?;
            known.extend(saved.model.labels.iter().flat_map(|own| own.names().to_vec()));
            lenders
                .add(&saved, study)
                .map_err(|error| error.in_file(&path))
                .map_err(at("model.warm_start"))?;
        }
        let is_lent = |name: &&String| lenders.atoms.iter().any(|own| own.0.as_ref() == Some(name));
        if let Some(name) = manifest.warm_classes.iter().find(|name| !is_lent(name)) {
            let problem = format!(
                "\"{name}\" is not a class of both this study and a model in model.warm_start"
            );
            return Err(Error::new(problem, "`nnksc inspect MODEL` lists its classes"))
                .map_err(at("model.warm_classes"));
        } else if lenders.atoms.is_empty() && !lenders.digests.is_empty() {
            let problem = format!(
                "this study has none of the model's classes, which are [{}]",
                some_of(known)
            );
            return Err(Error::new(problem, "label the classes alike, or remove the key"))
                .map_err(at("model.warm_start"));
        }
        Ok(lenders)
    }

    fn add(&mut self, saved: &SavedModel, study: &Study) -> Result<()> {
        let Some(recorded) = saved.recorded().filter(|_| study.imported.is_none()) else {
            return Err(Error::new(
                "a warm start needs recordings, in the model and in this study",
                "remove the key",
            ));
        };
        let describe = |all: &[Channel]| {
            all.iter()
                .map(|own| format!("{} {}", own.name, own.unit).trim_end().to_owned())
                .collect::<Vec<_>>()
        };
        if describe(&recorded.channels) != describe(study.channels()) {
            let problem = format!(
                "its channels are {}, and this study's {}",
                some_of(describe(&recorded.channels)),
                some_of(describe(study.channels()))
            );
            return Err(Error::new(problem, "give both the same [prepare] keys"));
        }
        let classes =
            saved.model.labels.as_ref().map(|labels| saved.model.dictionary.classes(labels));
        let mut places = std::collections::HashMap::new();
        for (at, atom) in saved.model.dictionary.atoms.iter().enumerate() {
            let (class, wanted) = (
                saved.class_name(classes.as_ref().map(|own| own[at])),
                &study.manifest.warm_classes,
            );
            let is_among = |names: &[String]| class.as_ref().is_some_and(|own| names.contains(own));
            if (wanted.is_empty() || is_among(wanted))
                && study.labels.as_ref().is_none_or(|own| is_among(own.names()))
            {
                let mut place = |own: usize| {
                    *places.entry(own).or_insert_with(|| {
                        self.values.push(recorded.values[own].clone());
                        self.values.len() - 1
                    })
                };
                let atom = atom.iter().map(|&(own, weight)| (place(own), weight)).collect();
                self.atoms.push((class, atom));
            }
        }
        self.digests.push(saved.digest);
        Ok(())
    }
}

impl Pipeline<'_> {
    pub fn with_lenders(&self, recipe: Recipe, Trial { fold, manifest, .. }: Trial) -> Recipe {
        if self.study.lenders.digests.is_empty() {
            return recipe;
        }
        let (models, tested) = (
            self.study.lenders.digests.iter().copied(),
            fold.split.test.iter().map(|&own| self.study.segments[own].content),
        );
        manifest
            .with_settings(recipe, &["model.warm_classes"])
            .input("warm start", Digest::of_digests(models.chain(tested)))
    }

    /// Not for use inside parallel work.
    pub fn compare_lenders(&self) {
        let (study, Lenders { values, distances, .. }) = (self.study, &self.study.lenders);
        if !values.is_empty() {
            let views: Vec<_> = self.distances.each.iter().map(|own| own.view.parts()).collect();
            let own: Vec<_> = (0..study.training_count().unwrap_or(study.len()))
                .map(|own| study.values_of(own))
                .collect();
            let comparer = Comparer {
                channels: study.channels(),
                views: &views,
                level: self.cache.options.simd,
            };
            distances.get_or_init(|| {
                comparer.distances(
                    &values.iter().map(|own| own.view()).collect::<Vec<_>>(),
                    &comparer.treated(&own),
                )
            });
        }
    }

    /// After [`Self::compare_lenders`]. A recording that this split tunes or tests on has no part in them.
    pub fn borrowed(&self, Trial { fold, blend, .. }: Trial, basis: &Basis) -> Vec<WarmAtom> {
        let (study, Lenders { values, atoms, distances, .. }) = (self.study, &self.study.lenders);
        let Some(distances) = distances.get() else { return Vec::new() };
        let held: HashSet<_> = fold
            .split
            .tune
            .iter()
            .chain(&fold.split.test)
            .map(|&own| study.segments[own].content)
            .collect();
        let is_held: Vec<_> = values
            .iter()
            .map(|own| held.contains(&content_of(study.channels(), own.view())))
            .collect();
        let of_view = |view: usize| {
            DistanceRows::new(
                distances[view]
                    .view()
                    .select(Axis(1), &fold.split.train)
                    .as_standard_layout()
                    .into_owned(),
            )
        };
        let (kernel, labels) =
            (basis.map.transform(blend.combine(of_view)), study.labels_of(&fold.split.train));
        let borrowed = atoms.iter().filter_map(|(class, atom)| {
            let group = labels.as_ref().map_or(Some(0), |own| {
                own.names().iter().position(|own| Some(own) == class.as_ref())
            })?;
            let atom = Some(atom.iter().copied().filter(|own| !is_held[own.0]).collect::<Sparse>())
                .filter(|own| !own.is_empty())?;
            Some(WarmAtom {
                group,
                products: Dictionary { atoms: vec![atom] }
                    .responses(kernel.view())
                    .into_flat()
                    .to_vec(),
            })
        });
        borrowed.collect()
    }
}
