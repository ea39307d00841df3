//! Finds who made each recording: in a table, in its file, or in its path.

mod constants;
mod folders;
mod sources;

use std::collections::HashMap;

use nnksc_core::{Error, Result, some_of};
use nnksc_ingest::{Entry, LabelTable, SourceFile, composed};
use nnksc_names::{Candidate, Evidence, choose_people, group_spelling};

pub(crate) use constants::note_constant_columns;
pub(crate) use folders::labels_of_folders;
use sources::{Found, Source};

/// Who made each sample, and the column that says so.
pub struct Groups {
    pub column: String,
    /// For each sample its group, or why it has none.
    pub values: Vec<Result<String>>,
    /// Whether only the shape of its values says that the column holds people.
    pub is_guess: bool,
}

/// All that may say who made some recordings, or the rows of a matrix.
pub(crate) struct Search<'a> {
    pub tables: &'a [&'a LabelTable],
    /// A matrix has none.
    pub entries: &'a [Entry],
    pub files: &'a [SourceFile],
    pub ids: &'a [&'a str],
    /// The label of each of the first recordings, which are those that a guess may go by.
    pub labels: &'a [Option<String>],
}

impl Search<'_> {
    /// Finds the column called `wanted` or, without that, the one that holds the people.
    /// An error with no place is about `wanted`.
    pub fn groups(&self, wanted: Option<&str>) -> Result<Option<Groups>> {
        let mut found = self.in_columns(wanted)?;
        let is_named = |found: &Found| found.candidate.evidence == Evidence::Named;
        let is_settled = match wanted {
            Some(wanted) => found.iter().any(|found| is_called(&found.candidate.name, wanted)),
            None => found.iter().any(is_named),
        };
        let column_count = found.len();
        if !is_settled {
            self.add_paths(&mut found);
        }
        let (candidates, sources): (Vec<_>, Vec<_>) =
            found.into_iter().map(|Found { candidate, source }| (candidate, source)).unzip();
        let chosen = match wanted {
            None => choose_people(&candidates, self.labels),
            Some(wanted) => {
                let chosen = candidates.iter().position(|column| is_called(&column.name, wanted));
                Some(chosen.ok_or_else(|| no_such_column(wanted, &candidates[..column_count]))?)
            }
        };
        let groups = |chosen: usize| {
            let Candidate { name, evidence, .. } = &candidates[chosen];
            Ok(Groups {
                column: name.clone(),
                values: in_one_spelling(self.values(&candidates[chosen], &sources[chosen])?),
                is_guess: wanted.is_none() && *evidence < Evidence::Initial,
            })
        };
        chosen.map(groups).transpose()
    }

    /// Each recording's value, or an error that says where it lacks.
    fn values(&self, candidate: &Candidate, source: &Source) -> Result<Vec<Result<String>>> {
        let name = &candidate.name;
        let (lack, remedy) = match source {
            Source::Table(table, column) => return table.values(*column, name),
            Source::Recordings if let Some(error) = self.unreadable(candidate) => {
                return Err(error);
            }
            Source::Recordings => (format!("no single {name}"), "give it one"),
            Source::Names => {
                ("no person in its name".to_owned(), "rename it, write {subject} in data.name")
            }
        };
        let value = |(position, value): (usize, &Option<String>)| {
            value.clone().ok_or_else(|| {
                let error = Error::new(
                    format!("recording \"{}\" has {lack}, though others have", self.ids[position]),
                    format!("{remedy}, or set data.group = false to split without regard to it"),
                );
                match self.entries.get(position) {
                    Some(entry) => error.at(entry.place(self.files)),
                    None => error,
                }
            })
        };
        Ok(candidate.values.iter().enumerate().map(value).collect())
    }

    /// The fault of a file whose list of people is there, but in a form that cannot be read.
    fn unreadable(&self, candidate: &Candidate) -> Option<Error> {
        let lacking = candidate.values.iter().position(Option::is_none)?;
        let origin = &self.entries[lacking].origin;
        let remedy = "save the people as plain text, with astype(str) in Python or cellstr in MATLAB; \
                      or give them in the label table, or set data.group = false";
        Some(Error::new(origin.unreadable.clone()?, remedy).in_file(&self.files[origin.file].path))
    }
}

fn is_called(name: &str, wanted: &str) -> bool {
    composed(name).to_lowercase() == composed(wanted).to_lowercase()
}

fn no_such_column(wanted: &str, columns: &[Candidate]) -> Error {
    let others = match columns {
        [] => String::new(),
        _ => format!(", only {}", some_of(columns.iter().map(|column| &column.name))),
    };
    Error::new(
        format!("there is no group column \"{wanted}\"{others}"),
        "add it to the label table, to data.name, or to the recordings with one value in each",
    )
}

/// Each group goes by the first of its spellings.
fn in_one_spelling(values: Vec<Result<String>>) -> Vec<Result<String>> {
    let mut spellings = HashMap::new();
    let mut first = |name: String| spellings.entry(group_spelling(&name)).or_insert(name).clone();
    values.into_iter().map(|value| value.map(&mut first)).collect()
}
