use ndarray::{Array1, Array2};
use nnksc_coding::NewSamples;
use nnksc_core::Result;
use nnksc_eval::HeldOut;
use nnksc_gram::{Bandwidth, GramMap};
use nnksc_store::{Digest, Recipe};
use serde::{Deserialize, Serialize};

use super::distance::Matrix;
use super::split::Fold;
use crate::cache::{Job, Keyed, Stored};
use crate::run::Pipeline;
use crate::stage::Stage;

const REVISION: u32 = 1;

/// The digests of a fold's maps: over its train rows, and over its fitted rows. Only a fixed
/// split has two.
pub(crate) type FoldGrams = [Digest; 2];

/// The kernel of some training rows, ready for use.
pub(crate) struct Kernel<'a> {
    pub map: GramMap,
    /// K₊
    pub values: Array2<f64>,
    rows: &'a [usize],
    matrix: &'a Matrix,
}

impl Kernel<'_> {
    pub fn new_samples(&self, segments: &[usize]) -> NewSamples {
        NewSamples::new(self.map.transform(&self.matrix.select(segments, self.rows)).view())
    }
}

impl Pipeline<'_> {
    pub fn gram_rows(fold: &Fold) -> [&[usize]; 2] {
        [&fold.split.train, &fold.fitted]
    }

    pub fn gram_recipe(&self, rows: &[usize]) -> Recipe {
        let Bandwidth { sigma, sigma_scale } = self.study.manifest.bandwidth;
        Recipe::new(Stage::Gram, REVISION)
            .optional("gram.sigma", sigma)
            .setting("gram.sigma_scale", sigma_scale)
            .input("training distances", self.distances.fingerprint(rows))
    }

    /// Keeps only digests, so that memory does not grow with the number of splits.
    pub fn run_gram(&self, folds: &[Fold]) -> Result<Vec<FoldGrams>> {
        let rows: Vec<_> = folds.iter().flat_map(Self::gram_rows).collect();
        let recipes: Vec<_> = rows.iter().map(|rows| self.gram_recipe(rows)).collect();
        let digests = self.cache.obtain_all(
            Job { recipes: &recipes, steps_each: 1, at_once: self.resources.folds_at_once },
            |map: Keyed<GramMap>| map.digest,
            || self.distances.matrix(),
            |matrix, index| {
                self.fit_gram(matrix, rows[index]).inspect(|_| self.cache.progress.advance(1))
            },
        )?;
        Ok(digests.as_chunks().0.to_vec())
    }

    fn fit_gram(&self, matrix: &Matrix, rows: &[usize]) -> Result<GramMap> {
        let manifest = self.study.manifest;
        GramMap::fit(&matrix.select(rows, rows), manifest.bandwidth)
            .map_err(|error| error.at(manifest.place_of(&["gram.sigma", "gram.sigma_scale"])))
    }

    pub fn kernel<'m>(&self, matrix: &'m Matrix, rows: &'m [usize]) -> Result<Kernel<'m>> {
        let map = self.cache.reload(&self.gram_recipe(rows), || self.fit_gram(matrix, rows))?;
        Ok(Kernel { values: map.train_kernel(&matrix.select(rows, rows)), map, rows, matrix })
    }

    pub fn held_out(&self, kernel: &Kernel, segments: &[usize]) -> HeldOut {
        HeldOut { samples: kernel.new_samples(segments), labels: self.study.labels_of(segments) }
    }
}

/// The values are the eigenvalues, then the clipped eigenvectors one after another.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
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
        Some(Self {
            sigma,
            eigenvalues,
            clipped: Array2::from_shape_vec((clipped, rows), values).ok()?,
        })
    }
}
