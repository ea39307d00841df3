//! Labels and groups the samples, checks that they can be split, and deals the splits.

use nnksc_config::{Key, Manifest};
use nnksc_core::{Error, Labels, Progress, Result, count_of, some_of};
use nnksc_estimator::{Dataset, Fold, Stream};
use nnksc_eval::{Pool, Protocol, Split};

use crate::copies::{Copies, Sharing};
use crate::grouping::Grouping;
use crate::labelling::numbered;
use crate::samples::Samples;

/// What groups the samples where the chains of overlapping files do.
const BY_CHAIN: &str = "chain of shared frames";

/// Samples with their labels and groups, which have been found fit to be split.
pub struct LabelledSamples<'a> {
    samples: &'a Samples<'a>,
    dataset: Dataset,
    group_column: Option<String>,
    copies: Copies,
}

/// How a study's samples are labelled and split.
pub struct Design {
    pub dataset: Dataset,
    /// The column whose groups are never on both sides of a split.
    pub group_column: Option<String>,
    pub copies: Copies,
    /// How the splits were dealt, with the defaults filled in.
    pub protocol: Protocol,
    /// There is at least one.
    pub folds: Vec<Fold>,
    /// How many landmarks the first fold has, if the folds have any.
    pub landmarks: Option<usize>,
}

impl<'a> LabelledSamples<'a> {
    /// The rows of a matrix take their ids from the label table, if there is one.
    pub fn read(samples: &'a mut Samples<'_>, progress: &dyn Progress) -> Result<Self> {
        let table = samples.name_rows(progress)?;
        let labels = samples.labels(table.as_ref(), progress)?.map(numbered).transpose()?;
        check_suits_labels(samples.manifest, labels.is_some(), progress)?;
        let grouping = Grouping::find(samples, labels.as_ref(), table.as_ref(), progress)?;
        check_fixed_split(samples)?;
        Self::new(samples, labels, grouping, progress)
    }

    pub(crate) fn new(
        samples: &'a Samples<'a>,
        labels: Option<Labels>,
        grouping: Option<Grouping>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (group_column, groups) =
            grouping.map(|Grouping { column, groups }| (column, groups)).unzip();
        let mut dataset = Dataset::new(samples.contents(), labels, groups);
        let sharing = Sharing::find(samples);
        sharing.warn_of_shared(&dataset, progress);
        sharing.keep_together(&mut dataset);
        let tested = sharing.tested_copies(&dataset, group_column.as_deref(), progress)?;
        let differ = |&&(a, b): &&(usize, usize)| dataset.contents[a] != dataset.contents[b];
        let overlap = sharing.dealt_pairs.iter().find(differ).copied();

        let mut labelled = Self { samples, dataset, group_column, copies: Copies::default() };
        if overlap.is_some_and(|(a, b)| samples.take_of(a) != samples.take_of(b)) {
            labelled.group_by_chains();
        }
        let merged_groups = labelled.with_pool(|pool| sharing.merged_groups(pool, progress));
        labelled.copies = Copies { tested, merged_groups };
        labelled.with_pool(|pool| labelled.check(pool, overlap, progress))?;
        Ok(labelled)
    }

    /// Files that the user cut with overlap form chains, which are the takes that they came from.
    /// Where those cannot be dealt class by class, they become the groups, if each class is in two.
    fn group_by_chains(&mut self) {
        let is_free = self.dataset.groups.is_none() && self.samples.training_count.is_none();
        if !is_free || self.with_pool(|pool| pool.check_class_sizes()).is_ok() {
            return;
        }
        let Dataset { labels, originals, .. } = &self.dataset;
        let is_in_two = |class: &Vec<usize>| {
            class.iter().any(|&sample| originals[sample] != originals[class[0]])
        };
        if Labels::members_or_all(labels.as_ref(), originals.len()).iter().all(is_in_two) {
            let chains = Labels::new(originals.iter().map(|&first| self.samples.id(first)));
            self.dataset.groups = Some(chains);
            self.group_column = Some(BY_CHAIN.to_owned());
        }
    }

    pub fn samples(&self) -> &Samples<'a> {
        self.samples
    }

    /// The manifest's protocol, with its defaults filled in.
    pub fn protocol(&self) -> Protocol {
        let (manifest, is_fixed) = (self.samples.manifest, self.samples.training_count.is_some());
        let mut protocol = manifest.protocol;
        if self.dataset.groups.is_some() && !is_fixed && !manifest.fixes_dealing() {
            protocol = protocol.for_groups(self.with_pool(|pool| pool.unit_count()));
        }
        Protocol { repeats: Some(protocol.repeats(is_fixed)), ..protocol }
    }

    /// Lends all that the splits are dealt from.
    pub fn with_pool<T>(&self, work: impl FnOnce(Pool) -> T) -> T {
        let is_fixed = self.samples.training_count.is_some();
        self.dataset.with_pool(&Vec::from_iter(0..self.samples.dealt_count()), |pool| {
            // A training side of one person can spare no person to tune on.
            let groups = pool.groups.filter(|groups| !is_fixed || groups.names().len() > 1);
            work(Pool { groups, ..pool })
        })
    }

    pub fn deal(&self) -> Vec<Split> {
        let Protocol { repeats, folds, seed } = self.protocol();
        self.with_pool(|pool| {
            let deal_once = |repeat| {
                let seed = Stream::Splitting.seed(seed, repeat);
                match (self.samples.training_count, folds) {
                    (Some(_), _) => vec![Split::fixed(pool, self.samples.count(), seed)],
                    (None, Some(folds)) => Split::folds(pool, folds, seed),
                    (None, None) => vec![Split::held_out(pool, seed)],
                }
            };
            (0..repeats.unwrap_or(1)).flat_map(deal_once).collect()
        })
    }

    /// The splits are those that [`Self::deal`] gives.
    pub fn into_design(self, splits: Vec<Split>, progress: &dyn Progress) -> Result<Design> {
        // σ comes from the distances between training rows, so there must be two.
        if splits.iter().any(|split| split.train.len() < 2) {
            let error = Error::new("only one recording is left to train on", "add recordings");
            return Err(self.with_pool(|pool| self.at_smallest_class(error, pool)));
        }
        let protocol = self.protocol();
        let Self { samples, dataset, group_column, copies } = self;
        let manifest = samples.manifest;
        let refits = protocol.refits(samples.training_count.is_some());
        let fold = |(number, split)| {
            Fold::new(split, refits, Stream::Training.seed(protocol.seed, number))
        };
        let mut folds: Vec<_> = splits.into_iter().enumerate().map(fold).collect();
        let landmarks = self.samples.landmarks().place(&mut folds, &dataset);
        if landmarks.is_some() && !manifest.baselines.is_empty() {
            progress.warn(
                "the baselines learn from the landmarks alone; gram.landmarks = \"none\" gives them \
                 every recording",
            );
        }
        Ok(Design { dataset, group_column, copies, protocol, folds, landmarks })
    }

    /// `overlap` is a pair of samples that share frames, if there is any.
    fn check(
        &self,
        pool: Pool,
        overlap: Option<(usize, usize)>,
        progress: &dyn Progress,
    ) -> Result<()> {
        self.warn_of_unseen_classes(pool, progress);
        if self.samples.training_count.is_some() {
            return Ok(());
        }
        match (pool.check_class_sizes(), overlap) {
            (Ok(()), _) => {}
            (Err(error), None) => return Err(self.at_smallest_class(error, pool)),
            // Two takes of a class are enough to test one of them.
            (Err(_), Some(_)) if pool.groups.is_some() => {}
            (Err(_), Some(pair)) => return Err(self.too_few_stretches(pair)),
        }
        self.check_units(pool)
    }

    fn warn_of_unseen_classes(&self, pool: Pool, progress: &dyn Progress) {
        let (Some(labels), Some(trained)) = (&self.dataset.labels, pool.labels) else {
            return;
        };
        let unseen: Vec<_> =
            labels.names().iter().filter(|name| !trained.names().contains(name)).collect();
        if !unseen.is_empty() {
            let unseen = some_of(unseen);
            progress
                .warn(&format!("only test recordings are labelled {unseen}; they count as wrong"));
        }
    }

    /// Each fold needs a group of its own to test, or a recording.
    fn check_units(&self, pool: Pool) -> Result<()> {
        let manifest = self.samples.manifest;
        let (units, folds) = (pool.unit_count(), manifest.protocol.folds);
        if units >= folds.unwrap_or(2) {
            return Ok(());
        }
        let found = match &self.group_column {
            Some(column) => format!("{} by {column}", count_of(units, "separate group")),
            None => count_of(units, "distinct recording"),
        };
        Err(match folds {
            Some(folds) if units > 1 => {
                let problem = format!("the data have {found}, too few for {folds} folds");
                Error::new(problem, "lower evaluate.folds").at(manifest.place_of(&[Key::FOLDS]))
            }
            _ => {
                let problem = format!("the data have {found}, too few to test on another");
                let remedy = if self.copies.merged_groups.is_empty() {
                    "add a group, or set data.group = false"
                } else {
                    "remove the copies that merged the groups, add a group, or set another data.group"
                };
                Error::new(problem, remedy).at(manifest.place_of(&[Key::DATA_GROUP]))
            }
        })
    }

    fn too_few_stretches(&self, (a, b): (usize, usize)) -> Error {
        let are_files = self.samples.take_of(a) != self.samples.take_of(b);
        let (what, remedy) = if are_files {
            ("recordings", "add recordings of other takes, or cut the files without overlap")
        } else {
            let remedy = "split by subject or by recording with data.group = \"recording\", add \
                          recordings, or cut without overlap";
            ("segments", remedy)
        };
        let (a, b) = (self.samples.id(a), self.samples.id(b));
        let problem = format!(
            "{what} that overlap, such as \"{a}\" and \"{b}\", must stay on one side of a split, and \
             that leaves a class too few separate stretches for train, tune and test"
        );
        let keys = [Key::SEGMENT_STEP, Key::SEGMENT_TABLE, Key::IMPORT];
        Error::new(problem, remedy).at(self.samples.manifest.place_of(&keys))
    }

    /// Points at where a sample of the smallest class got its label.
    fn at_smallest_class(&self, error: Error, pool: Pool) -> Error {
        let smallest = pool.classes().into_iter().min_by_key(Vec::len);
        let sample = smallest.and_then(|class| class.first().copied()).unwrap_or(0);
        error.at(self.samples.place_of_label(sample))
    }
}

fn check_fixed_split(samples: &Samples) -> Result<()> {
    let (manifest, Some(training)) = (samples.manifest, samples.training_count) else {
        return Ok(());
    };
    if manifest.protocol.folds.is_some() {
        let remedy = "remove evaluate.folds, or list all the files as data.path";
        return Err(
            Error::new("a fixed split has no folds", remedy).at(manifest.place_of(&[Key::FOLDS]))
        );
    }
    for (size, side) in [(training, Key::DATA_TRAIN), (samples.count() - training, Key::DATA_TEST)]
    {
        if size == 0 && !manifest.test_groups.is_empty() {
            let purpose = if side == Key::DATA_TRAIN { "train" } else { "test" };
            let remedy = "check [segment] against evaluate.test_groups";
            let error = Error::new(format!("no sample is left to {purpose} on"), remedy);
            return Err(error.at(manifest.place_of(&[Key::TEST_GROUPS])));
        }
        if size == 0 {
            let remedy = "check [segment] against those recordings";
            let error = Error::new(format!("no sample is left in {side}"), remedy);
            return Err(error.at(manifest.place_of(&[side])));
        }
    }
    Ok(())
}

/// Some keys are only for data with labels, and some only for data without.
pub(crate) fn check_suits_labels(
    manifest: &Manifest,
    has_labels: bool,
    progress: &dyn Progress,
) -> Result<()> {
    let has_atom_count = manifest.estimator.params.atoms.is_some();
    if has_labels && has_atom_count {
        let remedy = "write model.atoms_per_class, or set data.labels = false";
        let error = Error::new("model.atoms is for data without labels", remedy);
        return Err(error.at(manifest.place_of(&[Key::ATOMS])));
    }
    if !has_labels && !manifest.baselines.is_empty() {
        let remedy = "name a label table as data.labels, or remove evaluate.baselines";
        let error =
            Error::new("the baselines are classifiers, and the data have no labels", remedy);
        return Err(error.at(manifest.place_of(&[Key::BASELINES])));
    }
    if let Some(place) = manifest.written_at(Key::ATOMS_PER_CLASS)
        && !has_labels
        && !has_atom_count
    {
        progress.warn(&format!("{place}: there are no labels, so model.atoms sets the size"));
    }
    Ok(())
}
