//! Decides whether a study is split by group, and checks that it can be.

use std::collections::HashSet;

use nnksc_core::{Error, Labels, Progress, Result, some_of};
use nnksc_ingest::{Groups, LabelTable, find_groups};

use crate::labelling::numbered;
use crate::manifest::GroupChoice;
use crate::overlap;
use crate::stages::import::Imported;
use crate::stages::ingest::Ingested;
use crate::study::Study;

/// Of each class: one each to train, tune and test on.
const LEAST_TAKES: usize = 3;
const OPT_OUT: &str = "set data.group = false to split without regard to it";

pub(crate) struct Grouping {
    pub column: String,
    /// Of the samples.
    pub groups: Labels,
}

/// Each sample's group. A label table comes before the groups that an imported file has.
pub(crate) fn read(study: &Study, table: Option<&LabelTable>) -> Result<Option<Groups>> {
    let wanted = match &study.manifest.data.group {
        GroupChoice::Ignore => return Ok(None),
        GroupChoice::Person => None,
        GroupChoice::Column(name)
            if ["recording", "file"].contains(&name.to_lowercase().as_str()) =>
        {
            let Ingested { entries, files, .. } = &study.ingested;
            let value = |sample| match entries.get(study.recording_of(sample)) {
                Some(entry) if name.eq_ignore_ascii_case("file") => {
                    Ok(files[entry.origin.file].name.clone())
                }
                _ => Ok(overlap::recording_in(study.id(sample)).to_owned()),
            };
            return Ok(Some(Groups {
                column: name.to_lowercase(),
                values: (0..study.len()).map(value).collect(),
            }));
        }
        GroupChoice::Column(name) => Some(name.as_str()),
    };
    let imported = study.imported.as_ref().and_then(Imported::groups).filter(|groups| {
        wanted.is_none_or(|name| name == "group" || name.eq_ignore_ascii_case(&groups.column))
    });
    let tables: Vec<_> =
        table.into_iter().chain(study.span_table.as_ref().map(|own| &own.by_recording)).collect();
    match find_groups(wanted, &tables, &study.ingested.entries, &study.ingested.files) {
        Ok(found) => {
            Ok(found.map(|own| Groups { values: study.spread(&own.values), ..own }).or(imported))
        }
        Err(error) if error.place.is_some() => Err(error),
        Err(error) => imported.map(Some).ok_or(error.at(study.manifest.place_of(&["data.group"]))),
    }
}

pub(crate) fn find(
    study: &Study,
    table: Option<&LabelTable>,
    progress: &dyn Progress,
) -> Result<Option<Grouping>> {
    let Some(Groups { column, values }) = read(study, table)? else {
        return Ok(by_take(study, progress));
    };
    let grouping = Grouping { column, groups: numbered(values)? };
    let is_named = matches!(study.manifest.data.group, GroupChoice::Column(_));
    let locate = |error: Error| error.at(study.manifest.place_of(&["data.group"]));
    // A study of one person makes no claim about others.
    if !is_named && grouping.groups.names().len() == 1 {
        return Ok(by_take(study, progress));
    }
    match study.training_count() {
        None => grouping.check_classes(study, progress).map_err(locate)?,
        Some(training) => match grouping.check_sides(training) {
            Err(error) if is_named => return Err(locate(error)),
            // The user chose these sides, and may mean to test people who are known.
            Err(error) => progress.warn(&error.problem),
            Ok(()) => {}
        },
    }
    Ok(Some(grouping))
}

/// Segments of one take share a day and a placing of the markers, so testing on some of them flatters a model.
fn by_take(study: &Study, progress: &dyn Progress) -> Option<Grouping> {
    let manifest = study.manifest;
    if !manifest.leaves_open(&["data.group"]) || study.training_count().is_some() {
        return None;
    }
    let takes = Labels::new((0..study.len()).map(|sample| overlap::recording_in(study.id(sample))));
    if takes.names().len() == study.len() {
        return None;
    }
    let spread = |class: &Vec<usize>| {
        class.iter().map(|&own| takes.classes()[own]).collect::<HashSet<_>>().len()
    };
    let classes = Labels::members_or_all(study.labels.as_ref(), study.len());
    if classes.iter().all(|own| spread(own) >= LEAST_TAKES)
        && takes.names().len() >= manifest.protocol.folds.unwrap_or(0)
    {
        return Some(Grouping { column: "recording".to_owned(), groups: takes });
    } else if study.labels.is_some() {
        progress.warn("the takes are too few to test on whole ones, so the scores say little of new takes; data.group = false accepts that");
    }
    None
}

impl Grouping {
    fn check_sides(&self, training: usize) -> Result<()> {
        let (train, test) = self.groups.classes().split_at(training);
        let train: HashSet<_> = train.iter().collect();
        let Some(shared) = test.iter().find(|group| train.contains(group)) else { return Ok(()) };
        Err(Error::new(
            format!(
                "{} \"{}\" is in both data.train and data.test",
                self.column,
                self.groups.names()[*shared]
            ),
            format!("keep each {} on one side, or {OPT_OUT}", self.column),
        ))
    }

    /// A class that one group has to itself is never both learned and tested.
    fn check_classes(&self, study: &Study, progress: &dyn Progress) -> Result<()> {
        let Some(labels) = &study.labels else { return Ok(()) };
        let group_of = self.groups.classes();
        let classes = labels.members().into_iter().zip(labels.names());
        let lone = classes.filter(|(all, _)| all.iter().all(|&s| group_of[s] == group_of[all[0]]));
        let lone: Vec<_> = lone.map(|(_, name)| name).collect();
        let column = &self.column;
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
