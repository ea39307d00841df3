//! The first part of the Gram stage for the default model: every sample's distances to the references.
//!
//! The space itself holds shapelets, which are pieces of recordings, so it is never stored.

use std::sync::Arc;

use ndarray::Array2;
use nnksc_core::{Digest, DistanceRows};
use nnksc_estimator::{Blend, Distances, FittedSpace, Fold, Reliance, SpaceInput, SpaceRows};
use nnksc_store::{Name, Recipe};
use serde::{Deserialize, Serialize};

use super::context::{Halt, Pipeline};
use crate::cache::{Keyed, Outline, Part, Stored};
use crate::stage::Stage;

pub(super) const REVISION: u32 = 2;

/// The distances from some samples to the references. The test samples' belong to the evaluate
/// stage, so that they change nothing before it.
struct Placed<const ARE_TESTED: bool> {
    values: Array2<f32>,
    reliance: Option<Reliance>,
}

impl Pipeline<'_> {
    /// Stands for a fold's space in a key.
    pub(super) fn space_digest(&self, fold: &Fold) -> Digest {
        let references = self.distances.views.fingerprint_in_all(&fold.fitted);
        let revision = Digest::of_counts(&[REVISION as usize]);
        Digest::of_digests([references, self.labels_digest(&fold.fitted), revision])
    }

    fn placing_recipe(&self, stage: Stage, fold: &Fold, samples: &[usize]) -> Recipe {
        Recipe::new(stage, REVISION)
            .input("references and their labels", self.space_digest(fold))
            .input("recordings to place", self.distances.views.fingerprint_in_all(samples))
    }

    /// Places each fold's training samples.
    pub(super) fn spaces(&self, folds: &[&Fold]) -> Result<Vec<Blend>, Halt> {
        let recipe = |fold: &Fold| self.placing_recipe(Stage::Gram, fold, &fold.seen());
        let recipes: Vec<_> = folds.iter().map(|fold| recipe(fold)).collect();
        self.obtain(
            recipes.iter().zip(folds).map(|(recipe, fold)| Part {
                work: self.forecast(self.study.manifest(), fold).blend(),
                ..Part::alone(recipe.clone())
            }),
            |placed: Keyed<Outline<Placed<false>>>| match placed.value {
                Outline::Computed(Placed { reliance, .. })
                | Outline::Read(Header { reliance, .. }) => Blend::of_space(reliance),
            },
            || self.load_distances(),
            |(), _| Ok(()),
            |(), part| {
                let placed: Placed<false> = self.place(folds[part], folds[part].seen());
                let rows =
                    || SpaceRows { samples: folds[part].seen(), values: placed.values.clone() };
                self.memory.rows.get_or(recipes[part].key(), rows);
                self.cache.progress.advance(1);
                Ok(Outline::Computed(placed))
            },
        )
    }

    fn place<const ARE_TESTED: bool>(
        &self,
        fold: &Fold,
        samples: Vec<usize>,
    ) -> Placed<ARE_TESTED> {
        let space = self.fitted_space(fold);
        let labels = self.study.dataset.labels_of(&fold.fitted).filter(|_| !ARE_TESTED);
        let (rows, reliance) = self.with_space_input(|input| {
            rayon::join(
                || space.rows(input, samples),
                || space.reliance(input.features, labels.as_ref()),
            )
        });
        Placed { values: rows.values, reliance }
    }

    /// The estimator's steps cannot fail. So if the cache does, they still get their distances, and
    /// the error ends the run when they are done.
    fn placed<const ARE_TESTED: bool>(&self, fold: &Fold, samples: Vec<usize>) -> Arc<SpaceRows> {
        let recipe = self.placing_recipe(Placed::<ARE_TESTED>::STAGE, fold, &samples);
        self.memory.rows.get_or(recipe.key(), || {
            let place = || self.place::<ARE_TESTED>(fold, samples.clone());
            let placed = self.cache.reload(&recipe, || Ok(place())).unwrap_or_else(|error| {
                self.failure.get_or_init(|| error);
                place()
            });
            SpaceRows { samples, values: placed.values }
        })
    }

    pub(super) fn has_stored_test_rows(&self, fold: &Fold) -> bool {
        let recipe = self.placing_recipe(Stage::Evaluate, fold, &self.unseen(fold));
        self.cache.store.path(&Name::of(&recipe)).is_file()
    }

    /// The samples that training does not look at.
    fn unseen(&self, fold: &Fold) -> Vec<usize> {
        let seen = fold.seen();
        (0..self.study.samples.count())
            .filter(|sample| seen.binary_search(sample).is_err())
            .collect()
    }

    fn fitted_space(&self, fold: &Fold) -> Arc<FittedSpace> {
        self.memory.spaces.get_or(self.space_digest(fold), || {
            let dataset = &self.study.dataset;
            let labels = dataset.labels_of(&fold.fitted);
            self.with_space_input(|input| FittedSpace::fit(input, dataset, fold, labels.as_ref()))
        })
    }

    /// Only the default model has one.
    pub(super) fn with_space_input<T>(&self, work: impl FnOnce(SpaceInput) -> T) -> T {
        let shapes = |rows: &[usize], columns: &[usize]| self.distances.views.shapes(rows, columns);
        let input = self.study.samples.training_input(None);
        work(SpaceInput { shapes: &shapes, features: input.feature_source() })
    }
}

impl Distances for Pipeline<'_> {
    /// The distances must have been loaded.
    fn blended(
        &self,
        blend: &Blend,
        fold: &Fold,
        rows: &[usize],
        columns: &[usize],
    ) -> DistanceRows {
        if !blend.is_space {
            return blend.combine(|view| self.distances.views.select(view, rows, columns));
        }
        let mut parts = vec![self.placed::<false>(fold, fold.seen())];
        if rows.iter().any(|&sample| parts[0].row(sample).is_none()) {
            parts.push(self.placed::<true>(fold, self.unseen(fold)));
        }
        SpaceRows::select(
            &Vec::from_iter(parts.iter().map(Arc::as_ref)),
            &fold.fitted,
            rows,
            columns,
        )
    }

    fn space(&self, fold: &Fold) -> Option<Arc<FittedSpace>> {
        self.study.samples.has_space().then(|| self.fitted_space(fold))
    }
}

/// Each of the values holds the bits of two distances in f32, the first in its lower half.
#[derive(Serialize, Deserialize)]
pub struct Header {
    samples: usize,
    references: usize,
    reliance: Option<Reliance>,
}

impl<const ARE_TESTED: bool> Stored for Placed<ARE_TESTED> {
    const STAGE: Stage = if ARE_TESTED { Stage::Evaluate } else { Stage::Gram };
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let (samples, references) = self.values.dim();
        let distances = self.values.as_slice().expect("it is row-major");
        let mut values = vec![0.0; distances.len().div_ceil(2)];
        bytemuck::cast_slice_mut(&mut values)[..distances.len()].copy_from_slice(distances);
        (Header { samples, references, reliance: self.reliance.clone() }, values)
    }

    fn decode(Header { samples, references, reliance }: Header, values: Vec<f64>) -> Option<Self> {
        let distances = bytemuck::cast_slice(&values).get(..samples.checked_mul(references)?)?;
        let values = Array2::from_shape_vec((samples, references), distances.to_vec()).ok()?;
        Some(Self { values, reliance })
    }
}
