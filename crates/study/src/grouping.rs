//! Decides whether a study is split by group, and checks that it can be.

use std::collections::{BTreeSet, HashSet};

use nnksc_config::{GroupChoice, Key};
use nnksc_core::{Error, Labels, Progress, Result, Silent, some_of};
use nnksc_ingest::LabelTable;

use crate::imported::Imported;
use crate::labelling::numbered;
use crate::people::{Groups, Search};
use crate::recordings::Recordings;
use crate::samples::{Samples, Source};
use crate::side_tables::{
    BY_RECORDING, groups_of_recordings, known_values, training_entries, wanted_column,
    wanted_origin,
};
use crate::test_groups::{at_group_key, sides, training_first};

/// A class needs one take each to train, tune and test on.
const MIN_TAKES_OF_CLASS: usize = 3;
const OPT_OUT: &str = "set data.group = false to split without regard to it";

pub(crate) struct Grouping {
    pub column: String,
    /// Each sample's group.
    pub groups: Labels,
}

impl Samples<'_> {
    /// Each sample's group, as the tables and files give it. A label table comes before the groups
    /// that an imported file has.
    pub fn groups(&self, table: Option<&LabelTable>) -> Result<Option<Groups>> {
        let manifest = self.manifest;
        if manifest.group == GroupChoice::Ignore {
            return Ok(None);
        }
        let wanted = wanted_column(manifest);
        let imported = self.imported().and_then(Imported::groups).filter(|groups| {
            wanted.is_none_or(|name| name == "group" || name.eq_ignore_ascii_case(&groups.column))
        });
        let found = match (&self.source, wanted_origin(manifest)) {
            (Source::Recordings(cut), _) => {
                let Recordings { entries, files, training_files, .. } = cut.recordings();
                let spans = cut.marked.span_table.as_ref();
                let training = training_entries(entries, *training_files);
                groups_of_recordings(manifest, table, spans, entries, files, training)
            }
            (Source::Matrix(_), Some(column)) => {
                let values = (0..self.count()).map(|sample| Ok(self.take_of(sample).to_owned()));
                let (column, values) = (column.to_owned(), values.collect());
                return Ok(Some(Groups { column, values, is_guess: false }));
            }
            (Source::Matrix(matrix), None) => self.groups_of_rows(matrix, table),
        };
        match found {
            Ok(Some(groups)) if !groups.is_guess || imported.is_none() => {
                Ok(Some(Groups { values: self.spread(&groups.values), ..groups }))
            }
            Ok(_) => Ok(imported),
            Err(error) if error.place.is_none() && imported.is_some() => Ok(imported),
            Err(error) => Err(at_group_key(error, manifest)),
        }
    }

    /// What the label table and the ids say of a matrix's rows, in the order of its file.
    fn groups_of_rows(
        &self,
        matrix: &Imported,
        table: Option<&LabelTable>,
    ) -> Result<Option<Groups>> {
        let mut rows = Vec::from_iter(matrix.file_rows.iter().zip(&matrix.members));
        rows.sort_by_key(|&(row, _)| row);
        // A file that has groups needs no guess from its ids.
        let has_groups = matrix.about.group_column.is_some();
        let ids = rows.iter().map(|(_, member)| if has_groups { "" } else { member.id.as_str() });
        let is_split_by_file = self.manifest.test_groups.is_empty();
        let training = self.training_count.filter(|_| is_split_by_file).unwrap_or(rows.len());
        let labels = match table {
            Some(table) => known_values(table.labels(&Silent).map(Some), training),
            None => rows[..training].iter().map(|(_, member)| member.label.clone()).collect(),
        };
        let (tables, ids) = (table.as_slice(), &Vec::from_iter(ids));
        let search = Search { tables, entries: &[], files: &[], ids, labels: &labels };
        search.groups(wanted_column(self.manifest))
    }

    /// The labels, and the groups that a run keeps on one side of each split.
    pub fn labels_and_groups(
        &self,
        progress: &dyn Progress,
    ) -> Result<(Option<Labels>, Option<Labels>)> {
        let table = self.label_table(progress)?;
        let labels = self.labels(table.as_ref(), progress)?.map(numbered).transpose()?;
        let grouping = Grouping::find(self, labels.as_ref(), table.as_ref(), progress)?;
        Ok((labels, grouping.map(|grouping| grouping.groups)))
    }

    /// Puts a matrix's rows of the test groups last, in place of any split that its file has.
    /// Recordings were told apart before they were prepared.
    pub fn with_test_groups(mut self, progress: &dyn Progress) -> Result<Self> {
        if self.manifest.test_groups.is_empty() || self.imported().is_none() {
            return Ok(self);
        }
        let table = self.name_rows(&Silent)?;
        let is_tested = sides(self.groups(table.as_ref())?, |_| true, self.manifest)?;
        let (order, training) = training_first(&is_tested);
        if let Source::Matrix(imported) = &mut self.source {
            let differs = |of_file| of_file != training || !order.is_sorted();
            if self.training_count.is_some_and(differs) {
                let path = imported.path.display();
                progress.warn(&format!("evaluate.test_groups replaces the split that {path} has"));
            }
            imported.reorder(&order);
        }
        Ok(Self { training_count: Some(training), ..self })
    }
}

impl Grouping {
    pub fn find(
        samples: &Samples,
        labels: Option<&Labels>,
        table: Option<&LabelTable>,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let Some(Groups { column, values, is_guess }) = samples.groups(table)? else {
            return Self::by_take(samples, labels, progress);
        };
        let grouping = Self { column, groups: numbered(values)? };
        let is_named = matches!(samples.manifest.group, GroupChoice::Column(_));
        // A study of one person makes no claim about others.
        if !is_named && grouping.groups.names().len() == 1 {
            return Self::by_take(samples, labels, progress);
        }
        // Values that all share frames are no people. They may say where each file was cut.
        if is_guess
            && samples.training_count.is_none()
            && samples.merge_groups(&grouping.groups).names().len() == 1
        {
            return Self::by_take(samples, labels, progress);
        }
        if is_guess {
            warn_of_guess(&grouping.column, &grouping.groups, progress);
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
    ) -> Result<Option<Self>> {
        let manifest = samples.manifest;
        if manifest.group != (GroupChoice::Person { or_take: true })
            || samples.training_count.is_some()
        {
            return Ok(None);
        }
        let takes = Labels::new((0..samples.count()).map(|sample| samples.take_of(sample)));
        if takes.names().len() == samples.count() {
            return Ok(None);
        }
        let count_takes = |class: &Vec<usize>| {
            HashSet::<_>::from_iter(class.iter().map(|&sample| takes.classes()[sample])).len()
        };
        let classes = Labels::members_or_all(labels, samples.count());
        let takes_of_classes: Vec<_> = classes.iter().map(count_takes).collect();
        let take_count = takes.names().len();
        let grouping = Self { column: BY_RECORDING.to_owned(), groups: takes };
        if takes_of_classes.iter().all(|&count| count >= MIN_TAKES_OF_CLASS)
            && take_count >= manifest.protocol.folds.unwrap_or(0)
        {
            return Ok(Some(grouping));
        }
        let Some(labels) = labels else { return Ok(None) };
        // Leaving one take out needs only two. A single take cannot give a class away.
        if take_count > 1 && !manifest.fixes_dealing() {
            if takes_of_classes.iter().all(|&count| count == 1) {
                let error = Error::new(
                    "each class comes from one take alone, so a score could not tell a class from its take",
                    "record each class twice, or set data.group = false to test on other parts of \
                     the same takes",
                );
                return Err(error.at(manifest.place_of(&[Key::DATA_GROUP])));
            }
            grouping.check_classes(labels, progress)?;
            return Ok(Some(grouping));
        }
        progress.warn(
            "the takes are too few to test on whole ones, so the scores say little of new takes; \
                 data.group = false accepts that",
        );
        Ok(None)
    }

    fn check_sides(&self, training: usize) -> Result<()> {
        let (column, groups) = (&self.column, &self.groups);
        let shared = shared_groups(groups, training);
        if shared.is_empty() {
            return Ok(());
        }
        let tested = training..groups.classes().len();
        let known = tested.clone().filter(|&sample| shared.contains(groups.name_of(sample)));
        Err(Error::new(
            format!(
                "{column} {} {} in both data.train and data.test: {} of {} test samples are of \
                 people who also train, so the score says little of new people",
                some_of(&shared),
                if shared.len() == 1 { "is" } else { "are" },
                known.count(),
                tested.len()
            ),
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

pub(crate) fn warn_of_guess(column: &str, groups: &Labels, progress: &dyn Progress) {
    progress.warn(&format!(
        "\"{column}\" is taken for the people, as several recordings share each of {}; to confirm \
         or change that, set data.group or write {{subject}} in data.name",
        some_of(groups.names())
    ));
}

/// The groups that are both among the first `training` samples and among the rest.
pub(crate) fn shared_groups(groups: &Labels, training: usize) -> BTreeSet<String> {
    let (train, test) = groups.classes().split_at(training);
    let train: HashSet<_> = train.iter().collect();
    let shared = test.iter().filter(|group| train.contains(group));
    shared.map(|&group| groups.names()[group].clone()).collect()
}
