use ndarray::{Array1, Array2};
use nnksc_coding::NewSamples;
use nnksc_core::Result;
use nnksc_eval::{ExtraSamples, HeldOut, Refit, TrainingData, TrainingSet};
use nnksc_gram::{Bandwidth, GramMap};
use nnksc_store::{Digest, Recipe};
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::distance::Views;
use super::split::Fold;
use crate::cache::{Keyed, Part, Stored};
use crate::run::{Pipeline, Trial};
use crate::stage::Stage;
use crate::study::Study;

const REVISION: u32 = 1;

/// The digests of a trial's maps: over its train rows, and over its fitted rows. They differ only
/// where the final fit takes in the tune rows.
pub(crate) type Grams = [Digest; 2];

/// The map of some training rows, which gives kernel values against them.
pub(crate) struct Basis<'a, 'v> {
    pub map: GramMap,
    rows: &'a [usize],
    views: &'a Views<'v>,
    blend: &'a Blend,
    study: &'a Study<'a>,
}

impl Basis<'_, '_> {
    pub fn training_set(&self) -> TrainingSet {
        let kernel = self.map.train_kernel(&self.views.select(self.blend, self.rows, self.rows));
        TrainingSet { kernel, labels: self.study.labels_of(self.rows) }
    }

    pub fn held_out(&self, samples: &[usize]) -> HeldOut {
        let distances = self.views.select(self.blend, samples, self.rows);
        let (nearest, rows) = (distances.nearest(), self.map.transform(distances));
        HeldOut {
            samples: NewSamples::new(rows.view()),
            nearest,
            labels: self.study.labels_of(samples),
        }
    }

    /// Its own rows are the fold's landmarks, if that has any.
    pub fn others(&self, Fold { crowd, .. }: &Fold) -> ExtraSamples {
        let (samples, known) = (crowd.concat(), self.study.labels_of(self.rows));
        let class = |&sample: &usize| {
            let name = self.study.labels.as_ref()?.name_of(sample);
            known.as_ref()?.names().binary_search_by(|own| own.as_str().cmp(name)).ok()
        };
        ExtraSamples {
            rows: self.map.transform(self.views.select(self.blend, &samples, self.rows)),
            classes: samples.iter().map(class).collect(),
            tuning: crowd[1].len(),
        }
    }
}

impl<'a> Trial<'a> {
    pub fn gram_rows(self) -> [&'a [usize]; 2] {
        [&self.fold.split.train, &self.fold.fitted]
    }

    /// Trials with one such digest have the same rows and the same kernels.
    pub fn kernel_group(self, grams: Grams) -> Digest {
        Digest::of_digests(grams.into_iter().chain([self.seed_digest()]))
    }

    pub fn seed_digest(self) -> Digest {
        Digest::of_bytes(&self.fold.seed.0.to_le_bytes())
    }
}

impl Pipeline<'_> {
    pub fn gram_recipe(&self, trial: Trial, rows: &[usize]) -> Recipe {
        let Bandwidth { sigma, sigma_scale } = trial.blend.bandwidth(trial.manifest);
        Recipe::new(Stage::Gram, REVISION)
            .optional("gram.sigma", sigma)
            .setting("gram.sigma_scale", sigma_scale)
            .input("training distances", self.distances.fingerprint(trial.blend, rows))
    }

    /// Keeps only digests, so that memory does not grow with the number of splits.
    pub fn run_gram(&self, trials: &[Trial]) -> Result<Vec<Grams>> {
        let wanted = trials.iter().flat_map(|&t| t.gram_rows().map(|rows| (t, rows)));
        let wanted: Vec<_> = wanted.collect();
        let parts = wanted.iter().map(|&(trial, rows)| Part::alone(self.gram_recipe(trial, rows)));
        let digests = self.cache.obtain_all(
            self.job(parts),
            |map: Keyed<GramMap>| map.digest,
            || self.distances.loaded(),
            |views, _| Ok(views),
            |views, index| {
                let (trial, rows) = wanted[index];
                fit_gram(views, trial, rows).inspect(|_| self.cache.progress.advance(1))
            },
        )?;
        Ok(digests.as_chunks().0.to_vec())
    }

    pub fn basis<'m, 'v>(
        &'m self,
        views: &'m Views<'v>,
        trial: Trial<'m>,
        rows: &'m [usize],
    ) -> Result<Basis<'m, 'v>> {
        let recipe = self.gram_recipe(trial, rows);
        let map = self.cache.reload(&recipe, || fit_gram(views, trial, rows))?;
        Ok(Basis { map, rows, views, blend: trial.blend, study: self.study })
    }

    /// Also gives the basis of the rows that the final model is made of.
    pub fn course<'m, 'v>(
        &'m self,
        views: &'m Views<'v>,
        trial: Trial<'m>,
    ) -> Result<(TrainingData, Basis<'m, 'v>)> {
        let fold = trial.fold;
        let mut basis = self.basis(views, trial, &fold.split.train)?;
        let mut course = TrainingData {
            train: basis.training_set(),
            tune: basis.held_out(fold.tune()),
            refit: None,
            warm_atoms: Vec::new(),
            extra: ExtraSamples::default(),
        };
        course.warm_atoms = self.borrowed(trial, &basis);
        if let Some(positions) = fold.refit_positions() {
            basis = self.basis(views, trial, &fold.fitted)?;
            course.refit = Some(Refit { set: basis.training_set(), positions });
        }
        Ok((course, basis))
    }
}

fn fit_gram(
    views: &Views,
    Trial { manifest, blend, .. }: Trial,
    rows: &[usize],
) -> Result<GramMap> {
    GramMap::fit(&views.select(blend, rows, rows), blend.bandwidth(manifest))
        .map_err(|error| error.at(manifest.place_of(&["gram.sigma", "gram.sigma_scale"])))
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
