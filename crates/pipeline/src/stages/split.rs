use std::collections::HashMap;

use nnksc_core::{Error, Labels, Result, Seed, count_of, some_of};
use nnksc_eval::{CrossValidation, Pool, Protocol, Split, Tunable, firsts};
use nnksc_store::{Digest, Recipe};
use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Stored};
use crate::manifest::Manifest;
use crate::overlap;
use crate::stage::Stage;
use crate::study::Study;

const REVISION: u32 = 2;

/// One repeat of the experiment, or one fold of it.
pub(crate) struct Fold {
    pub split: Split,
    /// The rows that the final dictionary is made of: with a fixed split or folds, train and tune.
    pub fitted: Vec<usize>,
    /// With landmarks, those alone are the train and the fitted rows. These are then the other train
    /// rows, and the tune rows if the final fit takes them in.
    pub crowd: [Vec<usize>; 2],
    pub seed: Seed,
}

impl Fold {
    /// Where each train row is among the fitted rows, if those are more.
    pub fn refit_positions(&self) -> Option<Vec<usize>> {
        let position = |row: &usize| self.fitted.partition_point(|other| other < row);
        (self.fitted.len() > self.split.train.len())
            .then(|| self.split.train.iter().map(position).collect())
    }

    /// All that the final dictionary is fitted to.
    pub fn learned(&self) -> impl Iterator<Item = usize> {
        self.fitted.iter().chain(self.crowd.iter().flatten()).copied()
    }

    /// Where no class is large enough to spare a row, training is judged on its own rows.
    pub fn tune(&self) -> &[usize] {
        if self.split.tune.is_empty() { &self.split.train } else { &self.split.tune }
    }
}

impl Study<'_> {
    /// Inside a fold's fitted rows. `None` without labels.
    pub fn cross_validation(&self, fold: &Fold) -> Option<CrossValidation> {
        self.with_inner_pool(fold, |pool| CrossValidation::new(pool, fold.seed))
    }

    /// For a model that learns from every sample, as it would if they were the training side of a fixed split.
    pub fn fold_of_all(&self) -> Fold {
        let (protocol, all) = (self.manifest.protocol, Vec::from_iter(0..self.len()));
        let mut fold = Fold {
            split: Split::default(),
            fitted: all,
            crowd: Default::default(),
            seed: seed(protocol, Stage::Train, 0),
        };
        fold.split = self.with_inner_pool(&fold, |pool| {
            Split::fixed(pool, self.len(), seed(protocol, Stage::Split, 0))
        });
        fold
    }

    /// All that such a cross-validation depends on, beside the distances.
    pub fn inner_digest(&self, fold: &Fold) -> Digest {
        self.with_inner_pool(fold, |Pool { originals, labels, groups }| {
            let seed = Digest::of_bytes(&fold.seed.0.to_le_bytes());
            Digest::of_digests([
                Digest::of_counts(originals),
                digest_of(labels),
                digest_of(groups),
                seed,
            ])
        })
    }

    pub fn with_inner_pool<T>(&self, Fold { fitted, .. }: &Fold, work: impl Fn(Pool) -> T) -> T {
        let (originals, labels) =
            (firsts(fitted.iter().map(|&row| self.originals[row])), self.labels_of(fitted));
        let groups = self.grouping.as_ref().map(|own| own.groups.select(fitted));
        work(Pool { originals: &originals, labels: labels.as_ref(), groups: groups.as_ref() })
    }

    /// The model's settings that cross-validation may choose. It needs labels.
    pub fn open(&self, manifest: &Manifest) -> Tunable {
        let is_open = |keys: &[&str]| self.labels.is_some() && manifest.leaves_open(keys);
        Tunable {
            size: is_open(&["model.atoms_per_class", "model.atom_share"]),
            sparsity: is_open(&["model.sparsity"]),
            label_weight: is_open(&["model.alpha", "model.beta"]),
        }
    }
}

/// Also gives, for each sample, the first that it must stay with.
pub(crate) fn run(study: &Study, cache: &Cache) -> Result<(Vec<Fold>, Vec<usize>)> {
    let (training, protocol) = (study.training_count(), study.manifest.protocol);
    if training.is_some() && protocol.folds.is_some() {
        let remedy = "remove evaluate.folds, or list all the files as data.path";
        return Err(Error::new("a fixed split has no folds", remedy)
            .at(study.manifest.place_of(&["evaluate.folds"])));
    }
    if let Some(side) = training.filter(|_| !study.is_given).and_then(|own| {
        [(0, "data.train"), (study.len(), "data.test")].into_iter().find(|side| side.0 == own)
    }) {
        let error = Error::new(
            format!("no sample is left in {}", side.1),
            "check [segment] against those recordings",
        );
        return Err(error.at(study.manifest.place_of(&[side.1])));
    }
    // With a fixed split, nothing about a test recording may reach what follows.
    let pooled: Vec<_> = (0..training.unwrap_or(study.len())).collect();
    let (mut originals, labels) = (find_originals(study, cache), study.labels_of(&pooled));
    let links = overlap::links(pooled.iter().map(|&sample| study.id(sample)));
    overlap::join(&mut originals[..pooled.len()], &links);
    let groups = study.grouping.as_ref().map(|grouping| grouping.groups.select(&pooled));
    let groups = groups.filter(|groups| training.is_none() || groups.names().len() > 1);
    let pool = Pool {
        originals: &originals[..pooled.len()],
        labels: labels.as_ref(),
        groups: groups.as_ref(),
    };
    let locate = |error: Error| error.at(place_of_smallest_class(study, pool));
    check_classes(study, pool, cache).map_err(locate)?;
    if training.is_none() {
        match (pool.check_class_sizes(), links.first()) {
            (Ok(()), _) => {}
            (Err(error), None) => return Err(locate(error)),
            // Two takes of a class are enough to test one of them.
            (Err(_), Some(_)) if pool.groups.is_some() => {}
            (Err(_), Some(&link)) => return Err(too_few_stretches(study, link)),
        }
        check_units(study, pool)?;
    }

    let repeats = protocol.repeats(training.is_some());
    let recipe = Recipe::new(Stage::Split, REVISION)
        .setting("evaluate.repeats", repeats)
        .optional("evaluate.folds", protocol.folds)
        .setting("evaluate.seed", protocol.seed)
        .setting("recordings", study.len())
        .optional("fixed training recordings", training)
        .input("recordings to split", Digest::of_counts(pool.originals))
        .input("labels", digest_of(pool.labels))
        .input("groups", digest_of(pool.groups));
    let split = |repeat| match (training, protocol.folds, seed(protocol, Stage::Split, repeat)) {
        (Some(_), _, seed) => vec![Split::fixed(pool, study.len(), seed)],
        (None, Some(folds), seed) => Split::folds(pool, folds, seed),
        (None, None, seed) => vec![Split::held_out(pool, seed)],
    };
    let splits: Vec<Split> =
        cache.prepare(recipe, || Ok((0..repeats).flat_map(split).collect()))?.value;
    // σ comes from the distances between training rows, so there must be two.
    if splits.iter().any(|split| split.train.len() < 2) {
        return Err(locate(Error::new("only one recording is left to train on", "add recordings")));
    }
    let fold = |(index, split): (usize, Split)| {
        let mut fitted = split.train.clone();
        if protocol.refits(training.is_some()) {
            fitted.extend(&split.tune);
            fitted.sort_unstable();
        }
        Fold { split, fitted, crowd: Default::default(), seed: seed(protocol, Stage::Train, index) }
    };
    Ok((splits.into_iter().enumerate().map(fold).collect(), originals))
}

fn seed(protocol: Protocol, stage: Stage, index: usize) -> Seed {
    Seed(protocol.seed).derive(stage as usize).derive(index)
}

fn too_few_stretches(study: &Study, (a, b): (usize, usize)) -> Error {
    Error::new(
        format!(
            "segments that overlap, such as \"{}\" and \"{}\", must stay on one side of a split, and that \
             leaves a class too few separate stretches for train, tune and test",
            study.id(a),
            study.id(b),
        ),
        "split by subject or by recording with data.group = \"recording\", add recordings, or cut without overlap",
    )
    .at(study.manifest.place_of(&["segment.step", "segment.table", "distance.import"]))
}

/// Each fold needs a group of its own to test, or a recording.
fn check_units(study: &Study, pool: Pool) -> Result<()> {
    let (units, folds) = (pool.unit_count(), study.manifest.protocol.folds);
    if units >= folds.unwrap_or(2) {
        return Ok(());
    }
    let found = match &study.grouping {
        Some(grouping) => format!("{} by {}", count_of(units, "separate group"), grouping.column),
        None => count_of(units, "distinct recording"),
    };
    let (aim, remedy, key) = match folds {
        Some(folds) if units > 1 => {
            (format!("for {folds} folds"), "lower evaluate.folds", "evaluate.folds")
        }
        _ => (
            "to test on another".to_owned(),
            "add a group, or set data.group = false",
            "data.group",
        ),
    };
    Err(Error::new(format!("the data have {found}, too few {aim}"), remedy)
        .at(study.manifest.place_of(&[key])))
}

/// For each segment, the first with the same content and label.
fn find_originals(study: &Study, cache: &Cache) -> Vec<usize> {
    let mut first_with = HashMap::new();
    let originals = study.contents().into_iter().enumerate().map(|(position, content)| {
        let class = study.labels.as_ref().map(|labels| labels.classes()[position]);
        *first_with.entry((content, class)).or_insert(position)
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
    let segment = pool
        .classes()
        .into_iter()
        .min_by_key(Vec::len)
        .and_then(|class| class.first().copied())
        .unwrap_or(0);
    study.place_of_label(segment)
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
