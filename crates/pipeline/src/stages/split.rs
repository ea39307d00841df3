use nnksc_core::{Labels, Result, Seed};
use nnksc_eval::{Protocol, Split};
use nnksc_store::{Digest, Recipe};
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Stored};
use crate::stage::Stage;

const REVISION: u32 = 1;

/// One repeat of the experiment.
pub(crate) struct Fold {
    pub split: Split,
    /// The rows that the final dictionary is made of: with a fixed split, train and tune together.
    pub fitted: Vec<usize>,
    pub seed: Seed,
}

impl Fold {
    pub fn has_refit(&self) -> bool {
        self.fitted.len() > self.split.train.len()
    }

    /// Where no class is large enough to spare a row, training is judged on its own rows.
    pub fn tune(&self) -> &[usize] {
        if self.split.tune.is_empty() { &self.split.train } else { &self.split.tune }
    }
}

/// With a fixed split, the first `training` samples train, and `labels` are theirs alone.
pub(crate) fn run(
    samples: usize,
    training: Option<usize>,
    labels: Option<&Labels>,
    protocol: Protocol,
    cache: &Cache,
) -> Result<Vec<Fold>> {
    let repeats = protocol.repeats(training.is_some());
    let recipe = Recipe::new(Stage::Split, REVISION)
        .setting("evaluate.repeats", repeats)
        .setting("evaluate.seed", protocol.seed)
        .setting("recordings", samples)
        .optional("fixed training recordings", training)
        .input("labels", digest_of(labels));
    let seed = |stage: Stage, repeat| Seed(protocol.seed).derive(stage as usize).derive(repeat);
    let split = |repeat| match training {
        Some(training) => Ok(Split::fixed(training, samples, labels, seed(Stage::Split, repeat))),
        None => Split::stratified(samples, labels, seed(Stage::Split, repeat)),
    };
    let splits: Vec<Split> = cache.prepare(recipe, || (0..repeats).map(split).collect())?.value;
    let fold = |(repeat, split): (usize, Split)| Fold {
        fitted: training.map_or_else(|| split.train.clone(), |training| (0..training).collect()),
        seed: seed(Stage::Train, repeat),
        split,
    };
    Ok(splits.into_iter().enumerate().map(fold).collect())
}

pub(crate) fn digest_of(labels: Option<&Labels>) -> Digest {
    let names = labels.map(|labels| (0..labels.classes().len()).map(|row| labels.name_of(row)));
    Digest::of_texts(names.into_iter().flatten())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Roles {
    train: Vec<usize>,
    tune: Vec<usize>,
    test: Vec<usize>,
}

impl Stored for Vec<Split> {
    const STAGE: Stage = Stage::Split;
    type Header = Vec<Roles>;

    fn encode(&self) -> (Vec<Roles>, Vec<f64>) {
        let roles = |Split { train, tune, test }| Roles { train, tune, test };
        (self.iter().cloned().map(roles).collect(), Vec::new())
    }

    fn decode(header: Vec<Roles>, _: Vec<f64>) -> Option<Self> {
        let split = |Roles { train, tune, test }| Split { train, tune, test };
        Some(header.into_iter().map(split).collect())
    }
}
