//! Finds the samples that share frames, so that none is tested on what was learned.

mod overlap;
mod sources;
mod takes;

use std::collections::{BTreeMap, BTreeSet};

use nnksc_config::Key;
use nnksc_core::{Error, Labels, Progress, Result, count_of, some_of};
use nnksc_estimator::Dataset;
use nnksc_eval::{DisjointSets, Pool};

use crate::samples::Samples;
use overlap::Overlaps;
pub(crate) use takes::SharedTakes;

/// With more than one in so many test samples left out, the rest is not the test that was meant.
const REFUSED_ONE_IN: usize = 4;
/// A message names so many pairs. The summary has them all.
const MAX_NAMED: usize = 10;

/// What copies have done to a study's splits.
#[derive(Default)]
pub struct Copies {
    /// The test samples that share frames with training, in their order. Only a fixed split has
    /// any, as the others keep such samples on one side.
    pub tested: Vec<TestCopy>,
    /// The groups that share frames, and so count as one.
    pub merged_groups: Vec<Vec<String>>,
}

pub struct TestCopy {
    pub sample: usize,
    /// A training sample that it shares frames with.
    pub original: usize,
}

impl Copies {
    /// Whether a sample is left out of the scores.
    pub fn is_tested_copy(&self, sample: usize) -> bool {
        self.tested.binary_search_by_key(&sample, |copy| copy.sample).is_ok()
    }
}

/// For a caller that splits the samples by itself.
impl Samples<'_> {
    /// Groups that share frames become one, with a name such as "A+E".
    pub fn merge_groups(&self, groups: &Labels) -> Labels {
        let group_of = groups.classes();
        let mut units = DisjointSets::from(Vec::from_iter(0..groups.names().len()));
        for (a, b) in Overlaps::new(self.frame_sources()).pairs_among(0..self.count()) {
            units.join(group_of[a], group_of[b]);
        }
        let units = units.into_roots();
        let merged = names_by_unit(groups.names(), &units).into_iter();
        let merged: BTreeMap<_, _> = merged.map(|(unit, names)| (unit, names.join("+"))).collect();
        Labels::new(group_of.iter().map(|&group| merged[&units[group]].as_str()))
    }

    /// With a fixed split, the test samples that share no frames with training.
    pub fn scored_tests(&self, progress: &dyn Progress) -> Option<Vec<usize>> {
        let training = self.training_count?;
        let pairs = Overlaps::new(self.frame_sources()).pairs_across(training);
        let copies: BTreeSet<_> = pairs.into_iter().map(|(copy, _)| copy).collect();
        if !copies.is_empty() {
            let ids = some_of(copies.iter().map(|&copy| self.id(copy)));
            progress.warn(&format!("the split leaves out {ids}, for repeating training frames"));
        }
        Some((training..self.count()).filter(|sample| !copies.contains(sample)).collect())
    }
}

fn names_by_unit(names: &[String], units: &[usize]) -> BTreeMap<usize, Vec<String>> {
    let mut by_unit = BTreeMap::<_, Vec<_>>::new();
    for (name, &unit) in names.iter().zip(units) {
        by_unit.entry(unit).or_default().push(name.clone());
    }
    by_unit
}

/// Which of a study's samples share frames.
pub(crate) struct Sharing<'a> {
    samples: &'a Samples<'a>,
    overlaps: Overlaps,
    /// Pairs that join each chain among the samples that are dealt.
    pub dealt_pairs: Vec<(usize, usize)>,
}

impl<'a> Sharing<'a> {
    pub fn find(samples: &'a Samples<'a>) -> Self {
        let overlaps = Overlaps::new(samples.frame_sources());
        let dealt_pairs = overlaps.pairs_among(0..samples.dealt_count());
        Self { samples, overlaps, dealt_pairs }
    }

    /// Makes the samples that share frames stay together, within each side of a fixed split.
    pub fn keep_together(&self, dataset: &mut Dataset) {
        let dealt = self.samples.dealt_count();
        let group_of = |sample| dataset.groups.as_ref().map(|groups| groups.classes()[sample]);
        // Equal values alone join no groups, since every person's idle sensor may have them.
        let keys = dataset.originals.iter().enumerate();
        let keys = keys.map(|(sample, &original)| (original, sample < dealt, group_of(sample)));
        dataset.originals = nnksc_eval::firsts(keys);
        dataset.keep_together(&self.dealt_pairs);
        dataset.keep_together(&self.overlaps.pairs_among(dealt..self.samples.count()));
    }

    /// Tells of equal samples, and of files that overlap. Segments of one take do so by design.
    pub fn warn_of_shared(&self, dataset: &Dataset, progress: &dyn Progress) {
        let (samples, contents) = (self.samples, &dataset.contents);
        let firsts = nnksc_eval::firsts(contents.iter());
        let mut duplicates = firsts.into_iter().enumerate().filter(|(copy, first)| copy != first);
        if let Some((copy, first)) = duplicates.next() {
            let count = count_of(1 + duplicates.count(), "duplicate");
            let (copy, first) = (samples.id(copy), samples.id(first));
            progress.warn(&format!("the data hold {count}: \"{copy}\" equals \"{first}\""));
        }
        let mut overlapping = self.dealt_pairs.iter().filter(|&&(a, b)| {
            contents[a] != contents[b] && samples.take_of(a) != samples.take_of(b)
        });
        if let Some(&(a, b)) = overlapping.next() {
            progress.warn(&format!(
                "some recordings share frames, and so stay on one side of every split: {}",
                self.describe(a.max(b), a.min(b), dataset),
            ));
        }
    }

    /// The groups of a pool that are dealt as one.
    pub fn merged_groups(&self, pool: Pool, progress: &dyn Progress) -> Vec<Vec<String>> {
        let units = names_by_unit(pool.groups.map_or(&[], Labels::names), &pool.units_of_groups());
        let mut merged: Vec<_> = units.into_values().filter(|names| names.len() > 1).collect();
        merged.sort();
        for names in merged.iter().take(MAX_NAMED) {
            let names = some_of(names);
            progress.warn(&format!(
                "the groups {names} hold copies of the same frames, so they are merged into one"
            ));
        }
        merged
    }

    /// Names the test samples of a fixed split that share frames with training, and refuses many.
    pub fn tested_copies(
        &self,
        dataset: &Dataset,
        group_column: Option<&str>,
        progress: &dyn Progress,
    ) -> Result<Vec<TestCopy>> {
        let (samples, training) = (self.samples, self.samples.dealt_count());
        let pairs = self.overlaps.pairs_across(training).into_iter();
        let copies: Vec<_> =
            pairs.map(|(sample, original)| TestCopy { sample, original }).collect();
        if copies.is_empty() {
            return Ok(copies);
        }
        let tested = samples.count() - training;
        let named = copies.iter().take(MAX_NAMED);
        let named = named.map(|copy| self.describe(copy.sample, copy.original, dataset));
        let rest =
            (copies.len() > MAX_NAMED).then(|| format!("and {} more", copies.len() - MAX_NAMED));
        let mut details = copying_groups(&copies, dataset, group_column);
        details.extend(named.chain(rest));
        let details = details.join("; ");
        let finding = format!(
            "{} of {} {} frames of the training data",
            copies.len(),
            count_of(tested, "test sample"),
            if copies.len() == 1 { "repeats" } else { "repeat" },
        );
        if copies.len() * REFUSED_ONE_IN > tested {
            let error = Error::new(
                format!("{finding}, which is over a quarter: {details}"),
                "remove the copies, cut training and test files from different takes, or list all \
                 files as data.path with no evaluate.test_groups, which keeps copies on one side",
            );
            let keys = [Key::TEST_GROUPS, Key::DATA_TEST, Key::IMPORT];
            return Err(error.at(samples.manifest.place_of(&keys)));
        }
        progress.warn(&format!("{finding}, and the scores leave such copies out: {details}"));
        Ok(copies)
    }

    /// Says what a sample has of another.
    fn describe(&self, copy: usize, original: usize, dataset: &Dataset) -> String {
        let shared = self.overlaps.shared_frames(copy, original);
        let is_equal = dataset.contents[copy] == dataset.contents[original];
        let [copy, original] = [copy, original].map(|sample| self.name(sample));
        match shared.filter(|_| !is_equal) {
            Some(frames) => {
                let [here, there] =
                    frames.map(|frames| format!("{} to {}", frames.start + 1, frames.end));
                format!("frames {here} of {copy} are frames {there} of {original}")
            }
            None => format!("{copy} equals {original}"),
        }
    }

    /// A sample goes by its file, where it is all of one.
    fn name(&self, sample: usize) -> String {
        let of_whole = self.samples.cut_recordings().and_then(|cut| {
            let (segment, recordings) = (&cut.samples[sample].segment, cut.recordings());
            let entry = &recordings.entries[segment.recording];
            (segment.file_frames.is_none() && !entry.origin.is_part)
                .then(|| entry.place(&recordings.files))
        });
        of_whole.unwrap_or_else(|| format!("\"{}\"", self.samples.id(sample)))
    }
}

/// Says for the first few tested groups which others they copy.
fn copying_groups(copies: &[TestCopy], dataset: &Dataset, column: Option<&str>) -> Vec<String> {
    let Some((groups, column)) = dataset.groups.as_ref().zip(column) else { return Vec::new() };
    let mut copied = BTreeMap::<&str, BTreeSet<&str>>::new();
    for &TestCopy { sample, original } in copies {
        let (group, other) = (groups.name_of(sample), groups.name_of(original));
        if group != other {
            copied.entry(group).or_default().insert(other);
        }
    }
    let sentences = copied.into_iter().take(MAX_NAMED).map(|(group, others)| {
        format!("{column} {group} copies {}", Vec::from_iter(others).join(" and "))
    });
    sentences.collect()
}
