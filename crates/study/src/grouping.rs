//! Decides whether a study is split by group, and checks that it can be.

use std::collections::HashSet;

use nnksc_config::{GroupChoice, Key};
use nnksc_core::{Error, Labels, Progress, Result, some_of};
use nnksc_ingest::{Groups, LabelTable, find_groups};

use crate::imported::Imported;
use crate::labelling::numbered;
use crate::samples::Samples;

/// A class needs one take each to train, tune and test on.
const MIN_TAKES_OF_CLASS: usize = 3;
const OPT_OUT: &str = "set data.group = false to split without regard to it";
/// These two name no column. They group the samples by where they come from.
const BY_RECORDING: &str = "recording";
const BY_FILE: &str = "file";

pub(crate) struct Grouping {
    pub column: String,
    /// Each sample's group.
    pub groups: Labels,
}

impl Samples<'_> {
    /// Each sample's group, as the tables and files give it. A label table comes before the groups
    /// that an imported file has.
    pub fn groups(&self, table: Option<&LabelTable>) -> Result<Option<Groups>> {
        let wanted = match &self.manifest.group {
            GroupChoice::Ignore => return Ok(None),
            GroupChoice::Person { .. } => None,
            GroupChoice::Column(name) => Some(name.as_str()),
        };
        if let Some(origin) = wanted.map(str::to_lowercase)
            && [BY_RECORDING, BY_FILE].contains(&origin.as_str())
        {
            return Ok(Some(self.groups_by_origin(origin)));
        }
        let imported = self.imported().and_then(Imported::groups).filter(|groups| {
            wanted.is_none_or(|name| name == "group" || name.eq_ignore_ascii_case(&groups.column))
        });
        let found = match self.cut_recordings() {
            Some(cut) => {
                let spans = cut.marked.span_table.as_ref().map(|spans| &spans.by_recording);
                let tables: Vec<_> = table.into_iter().chain(spans).collect();
                find_groups(wanted, &tables, &cut.recordings().entries, &cut.recordings().files)
            }
            None => find_groups(wanted, table.as_slice(), &[], &[]),
        };
        match found {
            Ok(Some(groups)) => Ok(Some(Groups { values: self.spread(&groups.values), ..groups })),
            Ok(None) => Ok(imported),
            Err(error) if error.place.is_some() => Err(error),
            Err(error) => {
                imported.map(Some).ok_or(error.at(self.manifest.place_of(&[Key::DATA_GROUP])))
            }
        }
    }

    fn groups_by_origin(&self, column: String) -> Groups {
        let group = |sample: usize| match self.cut_recordings().filter(|_| column == BY_FILE) {
            Some(cut) => {
                let entry = &cut.recordings().entries[cut.samples[sample].segment.recording];
                Ok(cut.recordings().files[entry.origin.file].name.clone())
            }
            None => Ok(self.take_of(sample).to_owned()),
        };
        Groups { values: (0..self.count()).map(group).collect(), column }
    }
}

impl Grouping {
    pub fn find(
        samples: &Samples,
        labels: Option<&Labels>,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let Some(Groups { column, values }) = samples.groups(table)? else {
            return Ok(Self::by_take(samples, labels, progress));
        };
        let grouping = Self { column, groups: numbered(values)? };
        let is_named = matches!(samples.manifest.group, GroupChoice::Column(_));
        // A study of one person makes no claim about others.
        if !is_named && grouping.groups.names().len() == 1 {
            return Ok(Self::by_take(samples, labels, progress));
        }
        let checked = match samples.training_count {
            None => labels.map_or(Ok(()), |labels| grouping.check_classes(labels, progress)),
            Some(training) => match grouping.check_sides(training) {
                // The user chose these sides, and may mean to test people who are known.
                Err(error) if !is_named => {
                    progress.warn(&error.problem);
                    Ok(())
                }
                checked => checked,
            },
        };
        checked.map_err(|error| error.at(samples.manifest.place_of(&[Key::DATA_GROUP])))?;
        Ok(Some(grouping))
    }

    /// Segments of one take share a day and a placing of the markers, so testing on some of them
    /// flatters a model.
    fn by_take(
        samples: &Samples,
        labels: Option<&Labels>,
        progress: &dyn Progress,
    ) -> Option<Self> {
        let manifest = samples.manifest;
        if manifest.group != (GroupChoice::Person { or_take: true })
            || samples.training_count.is_some()
        {
            return None;
        }
        let takes = Labels::new((0..samples.count()).map(|sample| samples.take_of(sample)));
        if takes.names().len() == samples.count() {
            return None;
        }
        let has_enough_takes = |class: &Vec<usize>| {
            let distinct: HashSet<_> =
                class.iter().map(|&sample| takes.classes()[sample]).collect();
            distinct.len() >= MIN_TAKES_OF_CLASS
        };
        if Labels::members_or_all(labels, samples.count()).iter().all(has_enough_takes)
            && takes.names().len() >= manifest.protocol.folds.unwrap_or(0)
        {
            return Some(Self { column: BY_RECORDING.to_owned(), groups: takes });
        }
        if labels.is_some() {
            progress.warn(
                "the takes are too few to test on whole ones, so the scores say little of new takes; \
                 data.group = false accepts that",
            );
        }
        None
    }

    fn check_sides(&self, training: usize) -> Result<()> {
        let (train, test) = self.groups.classes().split_at(training);
        let train: HashSet<_> = train.iter().collect();
        let Some(&shared) = test.iter().find(|group| train.contains(group)) else { return Ok(()) };
        let (column, name) = (&self.column, &self.groups.names()[shared]);
        Err(Error::new(
            format!("{column} \"{name}\" is in both data.train and data.test"),
            format!("keep each {column} on one side, or {OPT_OUT}"),
        ))
    }

    /// A class that one group has to itself is never both learned and tested.
    fn check_classes(&self, labels: &Labels, progress: &dyn Progress) -> Result<()> {
        let (column, group_of) = (&self.column, self.groups.classes());
        let is_of_one_group = |members: &[usize]| {
            members.iter().all(|&sample| group_of[sample] == group_of[members[0]])
        };
        let classes = labels.members().into_iter().zip(labels.names());
        let lone: Vec<_> =
            classes.filter(|(members, _)| is_of_one_group(members)).map(|(_, name)| name).collect();
        if lone.len() == labels.names().len() {
            return Err(Error::new(
                format!(
                    "each class comes from one {column} alone, so none can be both learned and tested"
                ),
                format!("add recordings of another {column}, or {OPT_OUT}"),
            ));
        }
        if !lone.is_empty() {
            let lone = some_of(lone);
            progress
                .warn(&format!("only one {column} has {lone}; where tested, that counts as wrong"));
        }
        Ok(())
    }
}
