//! `associate fit`, `score`, `recall` and `quality`, on a user's table.

use std::path::Path;

use ndarray::{Array2, ArrayView2};
use nnksc_associate::{Associator, Fitted, Region};
use nnksc_config::{Manifest, Override};
use nnksc_core::{Error, Progress, Result, Seed, count_of, some_of};
use nnksc_ingest::{PatternTable, SourceFile};
use nnksc_modelfile::AssociationFile;
use nnksc_output::{Output, Product, free_name};
use nnksc_store::Destination;
use polars::prelude::Column;
use serde::Serialize;

use crate::answer::Answer;
use crate::model::{AssociationModel, Fit, has_gap, nothing_given, sampled};

#[derive(Clone, Debug, Serialize)]
pub struct Quality {
    /// The thesis's Q, where the area is given.
    pub quality: Option<f64>,
    pub columns: Vec<ColumnError>,
}

/// RMS errors when the column alone is hidden.
#[derive(Clone, Debug, Serialize)]
pub struct ColumnError {
    pub column: String,
    pub recall: f64,
    pub nearest: f64,
    pub deviation: f64,
}

/// A table that has been read, and the settings to use on it.
pub struct TableJob<'a> {
    path: &'a Path,
    table: PatternTable,
    manifest: Manifest,
}

/// A model, with the table's numbers in the order of the model's columns.
struct Matched {
    model: AssociationModel,
    /// For each of the model's columns, its position in the table.
    positions: Vec<Option<usize>>,
    /// A column that the table lacks is NaN.
    values: Array2<f64>,
}

impl<'a> TableJob<'a> {
    pub fn new(path: &'a Path, overrides: &[Override]) -> Result<Self> {
        let manifest = Manifest::for_table(path, overrides)?;
        Ok(Self { path, table: PatternTable::read(&SourceFile::open(path)?)?, manifest })
    }

    /// Fits a model, and saves it at `out`.
    pub fn fit(&self, out: Destination<'a>, progress: &dyn Progress) -> Result<Fit> {
        self.output(out, Product::AssociationModel)?;
        let (used, unused) = self.columns_to_fit()?;
        let values = self.values(&used)?;
        let names = |columns: &[usize]| {
            columns.iter().map(|&column| self.table.names[column].clone()).collect()
        };
        let mut model = AssociationModel::fit_under(&self.manifest, values.view(), names(&used))?;
        model.file.other_columns = names(&unused);
        let summary = model.summary();
        if let Some(row) = values.rows().into_iter().position(has_gap) {
            progress.warn(&format!(
                "{}: {} with empty cells left out, the first on line {}",
                self.path.display(),
                count_of(values.nrows() - summary.patterns, "row"),
                self.table.line(row)
            ));
        }
        model.save(out)?;
        Ok(summary)
    }

    /// Completes the empty cells, and adds the model's columns that the table lacks.
    pub fn recall(&self, model: &Path, out: Option<Destination<'a>>) -> Result<Answer> {
        let output = out.map(|out| self.output(out, Product::CompletedTable)).transpose()?;
        let mut matched = self.match_with(model)?;
        let bare_row = AssociationModel::bare_row(matched.values.view());
        let bare_line = bare_row.map(|(row, _)| self.table.line(row));
        if let Some(line) = self.table.empty_line.or(bare_line) {
            return Err(nothing_given().at_line(line).in_file(self.path));
        }
        let start = self.manifest.association.start;
        matched.values = matched.model.recall(matched.values.view(), start);
        Answer::deliver(self.all_columns(&matched), output)
    }

    /// Adds each row's potential and rank.
    pub fn score(&self, model: &Path, out: Option<Destination<'a>>) -> Result<Answer> {
        let output = out.map(|out| self.output(out, Product::ScoredTable)).transpose()?;
        let matched = self.match_without_gaps(model)?;
        let [potentials, ranks] = matched.model.score(matched.values.view());
        let mut columns = self.all_columns(&matched);
        for (name, scores) in [("potential", potentials), ("rank", ranks)] {
            columns.push(Column::new(free_name(name, &columns).into(), scores));
        }
        Answer::deliver(columns, output)
    }

    /// Measures a model on the table. `area` is what evenly spread patterns cover.
    pub fn quality(&self, model: &Path, area: Option<f64>) -> Result<Quality> {
        let Matched { model, values, .. } = self.match_without_gaps(model)?;
        let AssociationFile { associator, columns, .. } = model.file;
        let quality = area.map(|area| self.share_inside(&associator, values.view(), area));
        let quality = quality.transpose()?;

        let sample = sampled(&values);
        let start = self.manifest.association.start;
        let recall_errors = associator.column_errors(sample.view(), start);
        let nearest_errors = associator.with(Fitted::Nearest).column_errors(sample.view(), start);
        let columns = columns.into_iter().enumerate().map(|(column, name)| ColumnError {
            column: name,
            recall: recall_errors[column],
            nearest: nearest_errors[column],
            deviation: sample.column(column).std(0.0),
        });
        Ok(Quality { quality, columns: columns.collect() })
    }

    /// The share of the patterns inside the contour that holds `area`.
    fn share_inside(
        &self,
        model: &Associator,
        patterns: ArrayView2<f64>,
        area: f64,
    ) -> Result<f64> {
        let region = Region::around(patterns, area);
        if area >= region.box_area() {
            let problem =
                format!("an area of {area} is more than that of the box around the patterns");
            return Err(self.fault(problem, "give --area in the table's own units"));
        }
        let potentials = |points: ArrayView2<f64>| model.potentials(points).unwrap_or_default();
        let (_, share) = region.quality(potentials, patterns, Seed(self.manifest.protocol.seed));
        Ok(share)
    }

    /// The positions of the columns that a model is fitted on, and those of the others.
    fn columns_to_fit(&self) -> Result<(Vec<usize>, Vec<usize>)> {
        let PatternTable { names, is_measured, .. } = &self.table;
        let wanted = &self.manifest.association.columns;
        if let Some(name) = wanted.iter().find(|name| !names.contains(name)) {
            let problem = format!("there is no column \"{name}\", only {}", some_of(names));
            return Err(self.fault(problem, "correct --columns"));
        }
        let is_used = |&column: &usize| {
            if wanted.is_empty() {
                is_measured[column] && self.table.texts(column).any(|text| !text.is_empty())
            } else {
                wanted.contains(&names[column])
            }
        };
        Ok((0..names.len()).partition(is_used))
    }

    fn match_with(&self, model: &Path) -> Result<Matched> {
        let model = AssociationModel::read(model)?;
        let positions = self.positions_of(&model.file)?;
        let given = self.values(&Vec::from_iter(positions.iter().flatten().copied()))?;
        let mut values = Array2::from_elem((self.table.row_count(), positions.len()), f64::NAN);
        let present = (0..positions.len()).filter(|&column| positions[column].is_some());
        for (column, numbers) in present.zip(given.columns()) {
            values.column_mut(column).assign(&numbers);
        }
        Ok(Matched { model, positions, values })
    }

    fn match_without_gaps(&self, model: &Path) -> Result<Matched> {
        let matched = self.match_with(model)?;
        match matched.values.indexed_iter().find(|(_, value)| value.is_nan()) {
            Some(((row, column), _)) => {
                let problem = format!("\"{}\" is missing", matched.model.file.columns[column]);
                let remedy =
                    "fill it in, or complete the table first with `nnksc associate recall`";
                Err(Error::new(problem, remedy).at_line(self.table.line(row)).in_file(self.path))
            }
            None => Ok(matched),
        }
    }

    /// Finds each of a model's columns in the table, and refuses numbers that it has never seen.
    fn positions_of(&self, model: &AssociationFile) -> Result<Vec<Option<usize>>> {
        let AssociationFile { columns, other_columns, .. } = model;
        let PatternTable { names, is_measured, .. } = &self.table;
        let position_of = |wanted: &String| {
            let differs_in_case =
                |name: &String| name.eq_ignore_ascii_case(wanted) && !columns.contains(name);
            let exact = names.iter().position(|name| name == wanted);
            exact.or_else(|| names.iter().position(differs_in_case))
        };
        let positions: Vec<_> = columns.iter().map(position_of).collect();
        let unknown: Vec<_> = (0..names.len())
            .filter(|&column| is_measured[column] && !positions.contains(&Some(column)))
            .map(|column| &names[column])
            .filter(|name| !other_columns.contains(name))
            .collect();
        if unknown.is_empty() {
            return Ok(positions);
        }
        let problem = format!(
            "the model does not know {}; its columns are {}",
            some_of(unknown),
            some_of(columns)
        );
        Err(self.fault(problem, "rename or remove such columns"))
    }

    /// The table's columns in their order, and then the model's that it lacks.
    fn all_columns(&self, Matched { model, positions, values }: &Matched) -> Vec<Column> {
        let numbers =
            |name: &str, column: usize| Column::new(name.into(), values.column(column).to_vec());
        let of_table = self.table.names.iter().enumerate().map(|(position, name)| match positions
            .iter()
            .position(|&found| found == Some(position))
        {
            Some(column) => numbers(name, column),
            None => Column::new(name.into(), Vec::from_iter(self.table.texts(position))),
        });
        let lacking = (0..positions.len()).filter(|&column| positions[column].is_none());
        of_table.chain(lacking.map(|column| numbers(&model.file.columns[column], column))).collect()
    }

    fn values(&self, columns: &[usize]) -> Result<Array2<f64>> {
        self.table.values(columns).map_err(|error| error.in_file(self.path))
    }

    /// Refuses to overwrite the table itself.
    fn output(&self, out: Destination<'a>, product: Product) -> Result<Output<'a>> {
        let output = Output::new(out, product)?;
        output.check_may_write([self.path.to_owned()])?;
        Ok(output)
    }

    fn fault(&self, problem: String, remedy: &str) -> Error {
        Error::new(problem, remedy).in_file(self.path)
    }
}
