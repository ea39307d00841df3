//! An experiment's three cached stages: generating the patterns, fitting and scoring.

use std::convert::identity;
use std::sync::Arc;

use ndarray::Array2;
use nnksc_associate::Associator;
use nnksc_config::{AssociationMethod as Method, Key, METHODS};
use nnksc_core::{Result, name_of};
use nnksc_estimator::Stream;
use nnksc_modelfile::{AssociatorHeader, ValueReader, decode_associator, encode_associator};
use nnksc_pipeline::{Cache, HeaderOnly, Job, Keyed, Part, Stage, Status, Stored, WithKeys};
use nnksc_store::Recipe;

use crate::design::{Design, Trial};
use crate::fit::{baseline, fit, keys_of};
use crate::scores::Scores;

/// This must be raised when a change alters the output of any of the three stages.
const REVISION: u32 = 2;
/// A fit can hold a kernel matrix of 300 MB, so only so many run together, or one for each thread.
const FITS_AT_ONCE: usize = 8;

/// Each list has an entry for each of a design's trials, or is empty if its stage was not reached.
#[derive(Default)]
pub(crate) struct Products {
    pub models: Vec<Arc<Associator>>,
    pub scores: Vec<Scores>,
}

pub(crate) fn run(design: &Design, cache: &Cache, until: Stage) -> Result<Products> {
    // Nothing is held back, but a commit also clears what interrupted runs have left.
    cache.commit()?;
    let mut products = Products::default();
    let patterns = generate_all(design, cache)?;
    if until >= Stage::Train {
        products.models = fit_all(design, cache, &patterns)?;
    }
    if until >= Stage::Evaluate {
        products.scores = score_all(design, cache, &products.models)?;
    }
    Ok(products)
}

/// Notes in the cache's reports which stages would run.
pub(crate) fn plan(design: &Design, cache: &Cache) -> Result<()> {
    let trials = design.trials();
    look_for::<Patterns>(cache, pattern_parts(design))?;
    look_for::<FittedMethod>(cache, parts(design, &trials, fit_recipe))?;
    look_for::<Scores>(cache, parts(design, &trials, score_recipe))
}

fn generate_all(design: &Design, cache: &Cache) -> Result<Vec<Arc<Array2<f64>>>> {
    let generate = |repeat: usize| Ok(Patterns(design.generate(repeat)));
    obtain(cache, pattern_parts(design), generate, |Patterns(patterns)| Arc::new(patterns))
}

/// The full models are fitted first, since each reduced set is made from one.
fn fit_all(
    design: &Design,
    cache: &Cache,
    patterns: &[Arc<Array2<f64>>],
) -> Result<Vec<Arc<Associator>>> {
    let fit_trials = |trials: &[Trial], full_models: &[Arc<Associator>]| {
        let fit_trial = |position: usize| {
            let Trial { method, repeat } = trials[position];
            let seed = design.seed(Stream::Training, repeat);
            let patterns = patterns[repeat].view();
            let base: &Associator = match full_models.get(repeat) {
                Some(full) => full,
                None => &baseline(patterns, design.scaling(patterns)),
            };
            fit(method, base, design.manifest, seed).map(FittedMethod)
        };
        let keep = |FittedMethod(model)| Arc::new(model);
        obtain(cache, parts(design, trials, fit_recipe), fit_trial, keep)
    };
    let mut full_trials = Vec::new();
    if design.methods.iter().any(|method| matches!(method, Method::Full | Method::Reduced)) {
        full_trials.extend(design.trials_of(Method::Full));
    }
    let full_models = fit_trials(&full_trials, &[])?;

    let mut other_trials = design.trials();
    other_trials.retain(|trial| trial.method != Method::Full);
    let mut other_models = fit_trials(&other_trials, &full_models)?.into_iter();
    let model_of = |Trial { method, repeat }| match method {
        Method::Full => Some(Arc::clone(&full_models[repeat])),
        _ => other_models.next(),
    };
    Ok(design.trials().into_iter().filter_map(model_of).collect())
}

fn score_all(design: &Design, cache: &Cache, models: &[Arc<Associator>]) -> Result<Vec<Scores>> {
    let trials = design.trials();
    let score = |position: usize| {
        let Trial { method, repeat } = trials[position];
        let seed = design.seed(Stream::Scoring, repeat);
        Ok(Scores::of(&models[position], design.set, design.start(method), seed))
    };
    obtain(cache, parts(design, &trials, score_recipe), score, identity)
}

/// The later stages' seeds follow from the same user's seed and repeat, so this recipe covers them.
fn pattern_recipe(design: &Design, repeat: usize) -> Recipe {
    Recipe::new(Stage::Ingest, REVISION)
        .with_keys(design.describe(&[Key::ASSOCIATION_DATA, Key::ASSOCIATION_PATTERNS]))
        .setting("seed", design.seed(Stream::Patterns, repeat).0)
}

fn fit_recipe(design: &Design, Trial { method, repeat }: Trial) -> Recipe {
    Recipe::new(Stage::Train, REVISION)
        .setting("method", name_of(&METHODS, method))
        .with_keys(design.describe(&[&[Key::ASSOCIATION_SCALE], keys_of(method)].concat()))
        .input("patterns", pattern_recipe(design, repeat).key())
}

fn score_recipe(design: &Design, trial: Trial) -> Recipe {
    let keys: &[Key] = match trial.method {
        Method::Full | Method::Reduced => &[Key::ASSOCIATION_START],
        Method::Chosen | Method::Ngpca | Method::Nearest => &[],
    };
    Recipe::new(Stage::Evaluate, REVISION)
        .with_keys(design.describe(keys))
        .input("fitted method", fit_recipe(design, trial).key())
}

fn pattern_parts(design: &Design) -> Vec<Part> {
    (0..design.repeats).map(|repeat| Part::alone(pattern_recipe(design, repeat))).collect()
}

fn parts(design: &Design, trials: &[Trial], recipe: fn(&Design, Trial) -> Recipe) -> Vec<Part> {
    trials.iter().map(|&trial| Part::alone(recipe(design, trial))).collect()
}

/// Looks each part up, or computes it from its position, and gives what `keep` makes of it.
fn obtain<T: Stored, Kept: Clone + Send>(
    cache: &Cache,
    parts: Vec<Part>,
    compute: impl Fn(usize) -> Result<T> + Sync,
    keep: impl Fn(T) -> Kept + Sync,
) -> Result<Vec<Kept>> {
    let at_once = FITS_AT_ONCE.max(rayon::current_num_threads());
    let job = Job { parts, at_once, shares_at_once: usize::MAX };
    let keep = |artifact: Keyed<T>| keep(artifact.value);
    let compute = |(): &(), part: usize| compute(part).inspect(|_| cache.progress.advance(1));
    // The parts have no input to load, and nothing to share.
    cache.timed(T::STAGE, || cache.obtain_all(job, keep, || Ok(()), |(), _| Ok(()), compute))
}

fn look_for<T: Stored>(cache: &Cache, parts: Vec<Part>) -> Result<()> {
    let status = match cache.look_for_all(&parts, drop::<Keyed<T>>)? {
        Some(_) => Status::Cached,
        None => Status::WouldRun,
    };
    cache.account(T::STAGE, |report| report.status = status);
    Ok(())
}

struct Patterns(Array2<f64>);

impl Stored for Patterns {
    const STAGE: Stage = Stage::Ingest;
    /// The numbers of rows and of columns.
    type Header = (usize, usize);

    fn encode(&self) -> (Self::Header, Vec<f64>) {
        (self.0.dim(), self.0.iter().copied().collect())
    }

    fn decode((rows, columns): Self::Header, values: Vec<f64>) -> Option<Self> {
        ValueReader::new(&values).matrix(rows, columns).map(Self)
    }
}

struct FittedMethod(Associator);

impl Stored for FittedMethod {
    const STAGE: Stage = Stage::Train;
    type Header = AssociatorHeader;

    fn encode(&self) -> (Self::Header, Vec<f64>) {
        encode_associator(&self.0)
    }

    fn decode(header: Self::Header, values: Vec<f64>) -> Option<Self> {
        decode_associator(header, &values).map(Self)
    }
}

impl HeaderOnly for Scores {
    const STAGE: Stage = Stage::Evaluate;
}
