//! Joins a table of `id,label` to the samples. Rows are matched by id or by the fields of the
//! files' names, and by position only for a matrix that has no ids.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Progress, Result, count_of, some_of};
use nnksc_tables::grid::Table;
use nnksc_tables::names::{composed, counting_prefix};

use super::columns::Columns;
use super::fields::{FieldColumn, FieldIndex, field_names};
use super::ids::Ids;
use super::{is_missing, warn_of_near_twins};
use crate::arrays::labels_in;
use crate::table_file::read_table;
use crate::{Entry, Format, SourceFile};

/// A table whose rows have been matched to the samples.
pub struct LabelTable {
    path: PathBuf,
    pub(super) table: Table,
    pub(super) columns: Columns,
    samples: Vec<Sample>,
}

struct Sample {
    id: String,
    /// The file that the sample comes from.
    file: PathBuf,
    /// The rows of the table that name the sample.
    rows: Vec<usize>,
}

impl LabelTable {
    /// A row for a recording that is not there is only warned of: studies are often run in part.
    pub fn for_recordings(
        source: &SourceFile,
        entries: &[Entry],
        files: &[SourceFile],
        progress: &dyn Progress,
    ) -> Result<Self> {
        let join = || {
            let ids = Ids::of_recordings(entries, files);
            let (table, columns) = open(source, &ids, &field_names(entries), progress)?;
            Self::of_recordings(&source.path, (table, columns), &ids, entries, files, progress)
        };
        join().map_err(|error: Error| error.in_file(&source.path))
    }

    pub(super) fn of_recordings(
        path: &Path,
        (table, columns): (Table, Columns),
        ids: &Ids,
        entries: &[Entry],
        files: &[SourceFile],
        progress: &dyn Progress,
    ) -> Result<Self> {
        let samples = entries
            .iter()
            .map(|entry| Sample::new(&entry.recording.id, &files[entry.origin.file].path));
        let mut joined = Self { path: path.to_owned(), table, columns, samples: samples.collect() };
        let mut unmatched = Vec::new();
        match (joined.columns.id, files) {
            _ if !joined.columns.fields.is_empty() => unmatched = joined.join_by_fields(entries)?,
            (None, _) if entries.len() == 1 => joined.samples[0].rows = joined.columns.rows.clone(),
            // The recordings of one array have nothing but their order.
            (None, [file]) => joined.take_in_order(entries.len(), &file.path)?,
            _ => unmatched = joined.join(ids)?,
        }
        let unmatched: BTreeSet<_> = unmatched.iter().map(|&row| joined.name_in(row)).collect();
        if !unmatched.is_empty() {
            let path = path.display();
            let count = count_of(unmatched.len(), "id");
            let unmatched = some_of(unmatched);
            progress.warn(&format!("{path}: no recording is found for {count}: {unmatched}"));
        }
        Ok(joined)
    }

    /// The table must have a row for each of the matrix's, which is in `file`, and no other.
    pub fn for_matrix(
        source: &SourceFile,
        (ids, size): (Option<&[String]>, usize),
        file: &Path,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let names = ids.unwrap_or_default();
        let join = || {
            let ids = Ids::of_names(names);
            let samples = names.iter().map(|id| Sample::new(id, file));
            let (table, columns) = open(source, &ids, &[], progress)?;
            let path = source.path.clone();
            let mut joined = Self { path, table, columns, samples: samples.collect() };
            let only_counts = names.is_empty() || counting_prefix(names).is_some();
            let is_known = |&row: &usize| !ids.find(joined.id_in(row)).is_empty();
            if only_counts && !joined.columns.rows.iter().any(is_known) {
                if let Some(first) = names.first() {
                    progress.warn(&format!(
                        "{} only numbers its rows (\"{first}\", …), so they are taken in the order of {}",
                        file.display(),
                        source.path.display(),
                    ));
                }
                return joined.take_in_order(size, file).map(|()| joined);
            }
            let unmatched = joined.join(&ids)?;
            joined.check_complete(&unmatched, file).map(|()| joined)
        };
        join().map_err(|error| error.in_file(&source.path))
    }

    pub fn ids(&self) -> Vec<String> {
        self.samples.iter().map(|sample| sample.id.clone()).collect()
    }

    /// Gives each sample's label, or why it has none.
    pub fn labels(&self, progress: &dyn Progress) -> Result<Vec<Result<String>>> {
        let unclear = || {
            let remedy = "call that column \"label\" in the table's header";
            Error::new("it is not clear which column holds the labels", remedy).in_file(&self.path)
        };
        let labels = self.values(self.columns.label.ok_or_else(unclear)?, "label")?;
        warn_of_near_twins(&labels, progress);
        Ok(labels)
    }

    /// Where the labels come from elsewhere, any column is free to hold the groups.
    pub fn forget_labels(&mut self) {
        self.columns.label = None;
    }

    /// The columns that have a name.
    pub fn names(&self) -> impl Iterator<Item = (usize, &str)> {
        let names =
            self.columns.header.into_iter().flat_map(|row| self.table.cells(row).enumerate());
        names.filter(|(_, name)| !name.is_empty())
    }

    pub fn holds_ids_or_labels(&self, column: usize) -> bool {
        [self.columns.label, self.columns.id].contains(&Some(column))
    }

    /// Each sample's cell in a column, which holds its `what`.
    pub fn values(&self, column: usize, what: &str) -> Result<Vec<Result<String>>> {
        let table = &self.table;
        let mut first_fault = None;
        let cell = |row: usize| composed(table.cell(row, column));
        let values = self.samples.iter().map(|Sample { id, file, rows }| {
            let value = rows.first().map(|&row| cell(row)).unwrap_or_default();
            if let Some(&row) = rows.iter().find(|&&row| cell(row) != value) {
                let name = self.name_in(row);
                let other_value = cell(row);
                let line = table.line(rows[0]);
                let problem =
                    format!("\"{name}\" is \"{other_value}\" here, but \"{value}\" on line {line}");
                return Err(Error::new(problem, "keep one row for each recording")
                    .at_line(table.line(row))
                    .in_file(&self.path));
            }
            if !is_missing(&value) {
                return Ok(Ok(value));
            }
            // Only the first is ever shown, and finding a line takes a pass over the table.
            let fault = first_fault.get_or_insert_with(|| {
                let problem = format!("recording \"{id}\" ({}) has no {what}", file.display());
                match rows.first() {
                    Some(&row) => {
                        Error::new(problem, format!("fill in its {what}")).at_line(table.line(row))
                    }
                    None if !self.columns.fields.is_empty() => {
                        Error::new(problem, "add a row for it, or remove the recording")
                    }
                    None => Error::new(
                        problem,
                        format!("add a row {id},LABEL, or remove the recording"),
                    ),
                }
                .in_file(&self.path)
            });
            Ok(Err(fault.clone()))
        });
        values.collect()
    }

    /// Each sample's rows.
    pub(super) fn rows(&self) -> impl Iterator<Item = &[usize]> {
        self.samples.iter().map(|sample| sample.rows.as_slice())
    }

    /// The id in a row, which is empty where the table has no ids.
    fn id_in(&self, row: usize) -> &str {
        self.columns.id.map_or("", |column| self.table.cell(row, column))
    }

    /// What a row calls its recording, for a message.
    fn name_in(&self, row: usize) -> String {
        let fields = self.columns.fields.iter();
        let fields =
            fields.map(|key| format!("{} {}", key.field, self.table.cell(row, key.column)));
        let id = self.columns.id.map(|_| self.id_in(row).to_owned());
        id.unwrap_or_else(|| fields.collect::<Vec<_>>().join(" "))
    }

    /// The field that a column joins the recordings by, if it does.
    pub fn field_of(&self, column: usize) -> Option<&str> {
        let key = self.columns.fields.iter().find(|key| key.column == column);
        key.map(|key| key.field.as_str())
    }

    /// Gives each row to every sample that has its fields, and returns the rows that name none.
    fn join_by_fields(&mut self, entries: &[Entry]) -> Result<Vec<usize>> {
        let index = FieldIndex::new(&self.columns.fields, entries);
        let mut unmatched = Vec::new();
        for &row in &self.columns.rows {
            let lacks = |key: &&FieldColumn| is_missing(self.table.cell(row, key.column));
            match index.find(&self.table, row) {
                [] if let Some(FieldColumn { field, .. }) =
                    self.columns.fields.iter().find(lacks) =>
                {
                    let error =
                        Error::new(format!("this row has no {field}"), "fill it in on every row");
                    return Err(error.at_line(self.table.line(row)));
                }
                [] => unmatched.push(row),
                found => found.iter().for_each(|&sample| self.samples[sample].rows.push(row)),
            }
        }
        Ok(unmatched)
    }

    /// A label may hold for all of a person's recordings, but a span lies in one.
    pub(super) fn check_rows_name_one_sample(&self) -> Result<()> {
        let mut seen = HashSet::new();
        let Some(&row) = self.rows().flatten().find(|&&row| !seen.insert(row)) else {
            return Ok(());
        };
        let named = self.samples.iter().filter(|sample| sample.rows.contains(&row));
        let ids = some_of(named.map(|sample| &sample.id));
        let error = Error::new(
            format!("\"{}\" could be any of {ids}", self.name_in(row)),
            "add a column for each field of data.name that tells them apart",
        );
        Err(error.at_line(self.table.line(row)))
    }

    /// Gives each sample its rows, and returns the rows that name no sample.
    fn join(&mut self, ids: &Ids) -> Result<Vec<usize>> {
        if self.columns.id.is_none() {
            return Err(Columns::unclear());
        }
        let mut unmatched = Vec::new();
        for &row in &self.columns.rows {
            match ids.find(self.id_in(row)) {
                [] => unmatched.push(row),
                &[sample] => self.samples[sample].rows.push(row),
                several => {
                    let names = some_of(several.iter().map(|&sample| &self.samples[sample].id));
                    let problem = format!("\"{}\" could be any of {names}", self.id_in(row));
                    return Err(
                        Error::new(problem, "write one of those ids").at_line(self.table.line(row))
                    );
                }
            }
        }
        Ok(unmatched)
    }

    fn check_complete(&self, unmatched: &[usize], matrix: &Path) -> Result<()> {
        let lacking: Vec<_> = self.samples.iter().filter(|sample| sample.rows.is_empty()).collect();
        let mut faults = Vec::new();
        if !lacking.is_empty() {
            faults.push(format!("lacks {}", some_of(lacking.iter().map(|sample| &sample.id))));
        }
        if !unmatched.is_empty() {
            faults.push(format!("adds {}", some_of(unmatched.iter().map(|&row| self.id_in(row)))));
        }
        if faults.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            format!(
                "the ids differ from those of {}: the table {}",
                matrix.display(),
                faults.join(" and ")
            ),
            "give both the same ids, or save the matrix without ids to take it in the table's order",
        ))
    }

    fn take_in_order(&mut self, size: usize, matrix: &Path) -> Result<()> {
        let rows = &self.columns.rows;
        if rows.len() != size {
            let remedy = match self.columns.header {
                None if rows.len() == size + 1 => {
                    "if its first line is a header, write it as id,label"
                }
                _ => "give the table one row for each recording, in the same order",
            };
            let rows = count_of(rows.len(), "row");
            let matrix = matrix.display();
            return Err(Error::new(
                format!("the table has {rows}, but {matrix} has {size}"),
                remedy,
            ));
        }
        let sample = |(number, &row): (usize, &usize)| {
            let id = self.columns.id.map_or(number.to_string(), |_| composed(self.id_in(row)));
            Sample { id, file: matrix.to_owned(), rows: vec![row] }
        };
        self.samples = (1..).zip(rows).map(sample).collect();
        Ok(())
    }
}

/// A vector in a NumPy or MATLAB file is a table of one column.
fn open(
    source: &SourceFile,
    ids: &Ids,
    fields: &[&str],
    progress: &dyn Progress,
) -> Result<(Table, Columns)> {
    if let Some(parse) = Format::of_path(&source.path).and_then(Format::array_parser) {
        let labels = labels_in(&parse(&source.bytes)?).ok_or_else(|| {
            Error::new("it holds no vector of labels", "save one, and call it labels")
        })?;
        let table = Table::of_column("label", &labels);
        let rows = (1..=labels.len()).collect();
        return Ok((
            table,
            Columns { header: Some(0), id: None, fields: Vec::new(), label: Some(0), rows },
        ));
    }
    let table = read_table(source, &["labels"], progress)?;
    let is_id = |name: &str| !ids.find(name).is_empty();
    let by_fields = Columns::by_fields(&table, fields, is_id)?;
    let columns = by_fields.map_or_else(|| Columns::find(&table, is_id), Ok)?;
    Ok((table, columns))
}

impl Sample {
    fn new(id: &str, file: &Path) -> Self {
        Self { id: id.to_owned(), file: file.to_owned(), rows: Vec::new() }
    }
}
