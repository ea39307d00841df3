//! Deals the samples into train, tune and test.

use nnksc_config::Describe;
use nnksc_core::{Digest, Labels, Result};
use nnksc_estimator::MAX_SHAPE_LANDMARKS;
use nnksc_eval::Split;
use nnksc_store::Recipe;
use nnksc_study::{Design, LabelledSamples, Samples};
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Stored, WithKeys};
use crate::stage::Stage;

const REVISION: u32 = 2;

pub(super) fn run(samples: &mut Samples, cache: &Cache) -> Result<Design> {
    cache.timed(Stage::Split, || {
        let labelled = LabelledSamples::read(samples, cache.progress)?;
        let recipe = labelled.with_pool(|pool| {
            Recipe::new(Stage::Split, REVISION)
                .with_keys(labelled.protocol().describe())
                .setting("recordings", labelled.samples().count())
                .optional("fixed training recordings", labelled.samples().training_count)
                .input("recordings to split", Digest::of_counts(pool.originals))
                .input("labels", digest_of_labels(pool.labels))
                .input("groups", digest_of_labels(pool.groups))
        });
        let SplitList(splits) = cache.prepare(recipe, || Ok(SplitList(labelled.deal())))?.value;
        labelled.into_design(splits, cache.progress)
    })
}

/// A run that stops at the distances looks at the splits only to learn whether landmarks will spare
/// it pairs. One view that is named gets every pair, as do data that cannot be split.
pub(super) fn look_ahead(samples: &mut Samples, cache: &Cache) -> Option<Design> {
    let has_landmarks = samples.landmarks().count_for(samples.count()).is_some()
        || samples.has_space() && samples.count() > MAX_SHAPE_LANDMARKS;
    (has_landmarks && samples.views.names.len() > 1).then(|| run(samples, cache).ok()).flatten()
}

/// The digest of each sample's label or group.
pub fn digest_of_labels(labels: Option<&Labels>) -> Digest {
    let names = labels.map(|labels| (0..labels.classes().len()).map(|row| labels.name_of(row)));
    Digest::of_texts(names.into_iter().flatten())
}

struct SplitList(Vec<Split>);

#[derive(Serialize, Deserialize)]
struct Roles {
    train: Vec<usize>,
    tune: Vec<usize>,
    test: Vec<usize>,
}

impl Stored for SplitList {
    const STAGE: Stage = Stage::Split;
    type Header = Vec<Roles>;

    fn encode(&self) -> (Vec<Roles>, Vec<f64>) {
        let roles = |Split { train, tune, test }| Roles { train, tune, test };
        (self.0.iter().cloned().map(roles).collect(), Vec::new())
    }

    fn decode(header: Vec<Roles>, _: Vec<f64>) -> Option<Self> {
        let split = |Roles { train, tune, test }| Split { train, tune, test };
        Some(Self(header.into_iter().map(split).collect()))
    }
}
