use std::collections::HashMap;

use nnksc_core::{Error, Labels, Result, Seed, count_of, some_of};
use nnksc_eval::{Pool, Split};
use nnksc_store::{Digest, Hasher, Recipe};
use serde::{Deserialize, Serialize};

use super::ingest::Ingested;
use crate::cache::{Cache, Stored};
use crate::stage::Stage;
use crate::study::Study;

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

pub(crate) fn run(study: &Study, cache: &Cache) -> Result<Vec<Fold>> {
    let (segments, entries) = (&study.segments, &study.ingested.entries);
    let training = study.ingested.training_files.map(|files| {
        segments.partition_point(|segment| entries[segment.recording].origin.file < files)
    });
    // With a fixed split, nothing about a test recording may reach what follows.
    let pooled: Vec<_> = (0..training.unwrap_or(segments.len())).collect();
    let (originals, labels) = (find_originals(study, cache), study.labels_of(&pooled));
    let pool = Pool { originals: &originals[..pooled.len()], labels: labels.as_ref() };
    let locate = |error: Error| error.at(place_of_smallest_class(study, pool));
    check_classes(study, pool, cache).map_err(locate)?;

    let protocol = study.manifest.protocol;
    let repeats = protocol.repeats(training.is_some());
    let mut copies = Hasher::default();
    for &original in pool.originals {
        copies.count(original);
    }
    let recipe = Recipe::new(Stage::Split, REVISION)
        .setting("evaluate.repeats", repeats)
        .setting("evaluate.seed", protocol.seed)
        .setting("recordings", segments.len())
        .optional("fixed training recordings", training)
        .input("recordings to split", copies.finish())
        .input("labels", digest_of(pool.labels));
    let seed = |stage: Stage, repeat| Seed(protocol.seed).derive(stage as usize).derive(repeat);
    let split = |repeat| match training {
        Some(_) => Ok(Split::fixed(pool, segments.len(), seed(Stage::Split, repeat))),
        None => Split::stratified(pool, seed(Stage::Split, repeat)),
    };
    let splits = cache.prepare(recipe, || (0..repeats).map(split).collect());
    let splits: Vec<Split> = splits.map_err(locate)?.value;
    // σ comes from the distances between training rows, so there must be two.
    if splits.iter().any(|split| split.train.len() < 2) {
        return Err(locate(Error::new("only one recording is left to train on", "add recordings")));
    }
    let fold = |(repeat, split): (usize, Split)| Fold {
        fitted: if training.is_some() { pooled.clone() } else { split.train.clone() },
        seed: seed(Stage::Train, repeat),
        split,
    };
    Ok(splits.into_iter().enumerate().map(fold).collect())
}

/// For each segment, the first with the same content and label.
fn find_originals(study: &Study, cache: &Cache) -> Vec<usize> {
    let mut first_with = HashMap::new();
    let originals = study.segments.iter().enumerate().map(|(position, segment)| {
        let class = study.labels.as_ref().map(|labels| labels.classes()[position]);
        *first_with.entry((segment.content, class)).or_insert(position)
    });
    let originals: Vec<_> = originals.collect();
    if let Some(copy) = (0..originals.len()).find(|&segment| originals[segment] != segment) {
        cache.progress.warn(&format!(
            "the data hold {}: \"{}\" equals \"{}\"",
            count_of(originals.len() - first_with.len(), "duplicate"),
            study.id(copy),
            study.id(originals[copy]),
        ));
    }
    originals
}

fn check_classes(study: &Study, pool: Pool, cache: &Cache) -> Result<()> {
    let (Some(all), Some(trainable)) = (&study.labels, pool.labels) else { return Ok(()) };
    if let [only] = trainable.names() {
        return Err(Error::new(
            format!("every training recording has the label \"{only}\""),
            "add a second class, or set data.labels = false to learn without labels",
        ));
    }
    let unseen: Vec<_> = all.names().iter().filter(|n| !trainable.names().contains(n)).collect();
    if !unseen.is_empty() {
        let warning =
            format!("only test recordings are labelled {}; they count as wrong", some_of(unseen));
        cache.progress.warn(&warning);
    }
    Ok(())
}

/// Where a recording of the smallest class got its label.
fn place_of_smallest_class(study: &Study, pool: Pool) -> String {
    let segment = pool.classes().into_iter().min_by_key(Vec::len).map_or(0, |class| class[0]);
    let Ingested { entries, files, .. } = &study.ingested;
    match study.manifest.label_table() {
        Some(table) => format!("{}, id \"{}\"", table.display(), study.id(segment)),
        None => entries[study.segments[segment].recording].origin.place(files),
    }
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
