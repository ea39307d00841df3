//! Fits the map from distances to a kernel with no negative eigenvalues.

use ndarray::{Array1, Array2};
use nnksc_config::{Describe, Manifest};
use nnksc_core::{DistanceRows, Result};
use nnksc_estimator::{Basis, Fold};
use nnksc_gram::GramMap;
use nnksc_store::Recipe;
use nnksc_study::locate;
use serde::{Deserialize, Serialize};

use super::context::{Halt, Pipeline, Trial};
use crate::cache::{Keyed, Part, Stored, WithKeys};
use crate::stage::Stage;

const REVISION: u32 = 1;

impl Pipeline<'_> {
    fn gram_recipe(&self, trial: &Trial, rows: &[usize]) -> Recipe {
        Recipe::new(Stage::Gram, REVISION)
            .with_keys(trial.blend.bandwidth(&trial.manifest.estimator).describe())
            .input("training distances", self.distances_digest(trial, rows))
    }

    /// Runs the distance and Gram stages. Gives the trials manifest by manifest, and fold by fold
    /// within each. The manifests agree with the study's on the data, the distances and the splits.
    pub fn gram<'t>(
        &self,
        manifests: &[&'t Manifest],
        folds: &'t [Fold],
    ) -> Result<Vec<Trial<'t>>, Halt> {
        let mut trials = self.blended_trials(manifests, folds)?;
        let with_rows =
            trials.iter().flat_map(|trial| trial.fold.gram_rows().map(|rows| (trial, rows)));
        let wanted: Vec<_> = with_rows.collect();
        // Only the digests are kept, so that memory does not grow with the number of splits.
        let digests = self.obtain(
            wanted.iter().map(|(trial, rows)| Part::alone(self.gram_recipe(trial, rows))),
            |map: Keyed<GramMap>| map.digest,
            || self.load_distances(),
            |(), _| Ok(()),
            |(), part| {
                let (trial, rows) = wanted[part];
                self.fit_gram(trial, rows).inspect(|_| self.cache.progress.advance(1))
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

    fn fit_gram(&self, trial: &Trial, rows: &[usize]) -> Result<GramMap> {
        self.steps(trial).fit_gram(rows).map_err(|fault| locate(fault, &[], &[], trial.manifest))
    }

    /// Reads back the map of a trial's train rows or fitted rows.
    pub(super) fn gram_map(&self, trial: &Trial, rows: &[usize]) -> Result<GramMap> {
        self.cache.reload(&self.gram_recipe(trial, rows), || self.fit_gram(trial, rows))
    }

    /// The basis of the rows that a trial's final model is made of. It is not for use inside parallel work.
    pub fn basis<'t>(&'t self, trial: &'t Trial) -> Result<Basis<'t>> {
        self.load_distances()?;
        self.steps(trial).basis(&|rows| self.gram_map(trial, rows))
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
}

impl Stored for GramMap {
    const STAGE: Stage = Stage::Gram;
    type Header = Header;

    fn encode(&self) -> (Header, Vec<f64>) {
        let Self { sigma, eigenvalues, clipped } = self;
        let header = Header { sigma: *sigma, rows: eigenvalues.len(), clipped: clipped.nrows() };
        (header, eigenvalues.iter().chain(clipped).copied().collect())
    }

    fn decode(Header { sigma, rows, clipped }: Header, mut values: Vec<f64>) -> Option<Self> {
        let eigenvalues = Array1::from(values.get(..rows)?.to_vec());
        values.drain(..rows);
        let clipped = Array2::from_shape_vec((clipped, rows), values).ok()?;
        Some(Self { sigma, eigenvalues, clipped })
    }
}
