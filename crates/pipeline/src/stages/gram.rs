//! Fits the map from distances to a kernel with no negative eigenvalues.

use std::sync::Arc;

use ndarray::{Array1, Array2};
use nnksc_config::{Describe, Manifest};
use nnksc_core::{Digest, DistanceRows, Result};
use nnksc_estimator::{Basis, Fit, Fold};
use nnksc_gram::{GramMap, Whitening};
use nnksc_store::Recipe;
use nnksc_study::locate;
use serde::{Deserialize, Serialize};

use super::context::{Halt, Pipeline, Trial};
use crate::cache::{Keyed, Outline, Part, Stored, WithKeys};
use crate::stage::Stage;

const REVISION: u32 = 2;

impl Pipeline<'_> {
    fn gram_recipe(&self, trial: &Trial, fit: Fit) -> Recipe {
        Recipe::new(Stage::Gram, REVISION)
            .with_keys(trial.blend.bandwidth(&trial.manifest.estimator).describe())
            .input("training distances", self.training_digest(trial, fit))
    }

    /// Stands for the distances of a fit's rows, and for any that its whitening takes in beside them.
    fn training_digest(&self, trial: &Trial, fit: Fit) -> Digest {
        let of_rows = self.distances_digest(trial, trial.fold.rows(fit));
        if !trial.blend.is_space {
            return of_rows;
        }
        let beside = self.steps(trial).whitened_beside(fit);
        let labels = self.labels_digest(&[trial.fold.rows(fit), &beside].concat());
        Digest::of_digests([of_rows, self.distances_digest(trial, &beside), labels])
    }

    /// Runs the distance and Gram stages. Gives the trials manifest by manifest, and fold by fold
    /// within each. The manifests agree with the study's on the data, the distances and the splits.
    pub fn gram<'t>(
        &self,
        manifests: &[&'t Manifest],
        folds: &'t [Fold],
    ) -> Result<Vec<Trial<'t>>, Halt> {
        let mut trials = self.blended_trials(manifests, folds)?;
        let with_fits =
            trials.iter().flat_map(|trial| [Fit::Tuning, Fit::Final].map(|fit| (trial, fit)));
        let wanted: Vec<_> = with_fits.collect();
        // Only the digests are kept, so that memory does not grow with the number of splits.
        let digests = self.obtain(
            wanted.iter().map(|&(trial, fit)| Part {
                group: self.training_digest(trial, fit),
                work: self.forecast(trial.manifest, trial.fold).gram(fit),
                ..Part::alone(self.gram_recipe(trial, fit))
            }),
            |map: Keyed<Outline<GramMap>>| map.digest,
            || self.load_distances(),
            |(), part| {
                let (trial, fit) = wanted[part];
                Ok(self.whitening(trial, fit))
            },
            |whitening, part| {
                let (trial, fit) = wanted[part];
                self.fit_gram(trial, fit, whitening.clone())
                    .map(Outline::Computed)
                    .inspect(|_| self.cache.progress.advance(1))
            },
        )?;
        let (pairs_of_digests, _) = digests.as_chunks();
        trials.iter_mut().zip(pairs_of_digests).for_each(|(trial, grams)| trial.grams = *grams);
        Ok(trials)
    }

    /// The blends say which views the test rows need, so distances are computed before and after them.
    fn blended_trials<'t>(
        &self,
        manifests: &[&'t Manifest],
        folds: &'t [Fold],
    ) -> Result<Vec<Trial<'t>>, Halt> {
        self.distances.run()?;
        let pairs =
            manifests.iter().flat_map(|&manifest| folds.iter().map(move |fold| (manifest, fold)));
        let pairs: Vec<_> = pairs.collect();
        let blends = self.blends(&pairs);
        match &blends {
            Ok(blends) => blends.iter().for_each(|blend| self.distances.views.adopt(blend)),
            // A plan does not know the weights, so any view may be needed.
            Err(Halt::Missing(_)) => self.distances.views.adopt_all(),
            Err(Halt::Failed(error)) => return Err(error.clone().into()),
        }
        self.distances.complete()?;
        let trial =
            |((manifest, fold), blend)| Trial { manifest, fold, blend, grams: Default::default() };
        Ok(pairs.into_iter().zip(blends?).map(trial).collect())
    }

    /// It is made about as fast as it would be read, so it is not stored.
    fn whitening(&self, trial: &Trial, fit: Fit) -> Option<Arc<Whitening>> {
        let fit_anew = || self.steps(trial).fit_whitening(fit);
        self.memory.whitenings.try_get_or(self.training_digest(trial, fit), fit_anew)
    }

    fn fit_gram(
        &self,
        trial: &Trial,
        fit: Fit,
        whitening: Option<Arc<Whitening>>,
    ) -> Result<GramMap> {
        let map = self.steps(trial).fit_gram_after(fit, whitening);
        map.map_err(|fault| locate(fault, &[], &[], trial.manifest))
    }

    /// Reads back the map of one of a trial's fits.
    pub(super) fn gram_map(&self, trial: &Trial, fit: Fit) -> Result<GramMap> {
        let whitening = self.whitening(trial, fit);
        let fit_anew = || self.fit_gram(trial, fit, whitening.clone());
        let map = self.cache.reload(&self.gram_recipe(trial, fit), fit_anew)?;
        Ok(GramMap { whitening, ..map })
    }

    /// The basis of the rows that a trial's final model is made of. It is not for use inside parallel work.
    pub fn basis<'t>(&'t self, trial: &'t Trial) -> Result<Basis<'t>> {
        self.load_distances()?;
        self.steps(trial).basis(&|fit| self.gram_map(trial, fit))
    }

    /// A trial's blended distances. The columns are among its fold's fitted rows.
    pub fn blended_distances(
        &self,
        trial: &Trial,
        rows: &[usize],
        columns: &[usize],
    ) -> Result<DistanceRows> {
        self.load_distances()?;
        Ok(self.steps(trial).distances(rows, columns))
    }
}

/// The values are the eigenvalues, then the clipped eigenvectors one after another.
#[derive(Serialize, Deserialize)]
pub struct Header {
    sigma: f64,
    rows: usize,
    clipped: usize,
    /// Such a map has no eigenvalues.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_euclidean: bool,
}

impl Stored for GramMap {
    const STAGE: Stage = Stage::Gram;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let Self { sigma, eigenvalues, clipped, .. } = self;
        let is_euclidean = eigenvalues.is_empty();
        let header =
            Header { sigma: *sigma, rows: clipped.ncols(), clipped: clipped.nrows(), is_euclidean };
        (header, eigenvalues.iter().chain(clipped).copied().collect())
    }

    fn decode(
        Header { sigma, rows, clipped, is_euclidean }: Header,
        mut values: Vec<f64>,
    ) -> Option<Self> {
        let eigenvalues = Array1::from(values.get(..if is_euclidean { 0 } else { rows })?.to_vec());
        values.drain(..eigenvalues.len());
        let clipped = Array2::from_shape_vec((clipped, rows), values).ok()?;
        Some(Self { whitening: None, sigma, eigenvalues, clipped })
    }
}
