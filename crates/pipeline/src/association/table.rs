//! `associate fit`, `score`, `recall` and `quality`, on a user's table.

use std::path::Path;

use ndarray::Array2;
use nnksc_associate::{Fitted, Region};
use nnksc_core::{Error, Progress, Result, Seed, count_of, some_of};
use nnksc_ingest::{PatternTable, SourceFile};
use polars::prelude::Column;
use serde::Serialize;
use serde_json::Value;

use super::portable::{AssociationModel, Fit, nothing_given, sampled};
use crate::export::write::{Format, Output, csv_text};
use crate::manifest::{Manifest, Override};

/// The table that was given, with its cells completed or its scores added.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    pub rows: Vec<serde_json::Map<String, Value>>,
    /// The same. Empty where it has gone to a file.
    #[serde(skip)]
    pub csv: String,
}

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

pub struct TableJob<'a> {
    path: &'a Path,
    table: PatternTable,
    manifest: Manifest,
}

struct Loaded {
    model: AssociationModel,
    /// For each of the model's columns, its place in the table.
    places: Vec<Option<usize>>,
    values: Array2<f64>,
}

impl<'a> TableJob<'a> {
    pub fn new(path: &'a Path, overrides: &[Override]) -> Result<Self> {
        let manifest = Manifest::of_table(path, overrides)?;
        Ok(Self { path, table: PatternTable::read(&SourceFile::open(path)?)?, manifest })
    }

    fn fault(&self, problem: String, remedy: &str) -> Error {
        Error::new(problem, remedy).in_file(self.path)
    }

    fn output(&self, out: &'a Path, what: &str, formats: &[Format]) -> Result<Output<'a>> {
        let output = Output::new(out, what, formats)?;
        output.check_is_not_among([self.path.to_owned()].into_iter()).map(|()| output)
    }

    pub fn fit(&self, out: &'a Path, progress: &dyn Progress) -> Result<Fit> {
        self.output(out, "a model", &[Format::Nnksc])?;
        let (settings, names) = (&self.manifest.association, &self.table.names);
        if let Some(name) = settings.columns.iter().find(|own| !names.contains(own)) {
            return Err(self.fault(
                format!("there is no column \"{name}\", only {}", some_of(names)),
                "correct --columns",
            ));
        }
        let is_wanted = |&at: &usize| {
            if settings.columns.is_empty() {
                self.table.is_measured[at] && self.table.texts(at).any(|own| !own.is_empty())
            } else {
                settings.columns.contains(&names[at])
            }
        };
        let (places, others): (Vec<_>, Vec<_>) = (0..names.len()).partition(is_wanted);
        let values = self.table.values(&places).map_err(|error| error.in_file(self.path))?;
        let [columns, others] =
            [places, others].map(|own| Vec::from_iter(own.into_iter().map(|at| names[at].clone())));
        let mut model = AssociationModel::fit_under(&self.manifest, values.view(), columns)?;
        model.others = others;
        if let Some(first) = values.rows().into_iter().position(|row| row.sum().is_nan()) {
            let count = count_of(values.nrows() - model.associator.patterns.nrows(), "row");
            let (path, line) = (self.path.display(), self.table.line(first));
            progress.warn(&format!(
                "{path}: {count} with empty cells left out, the first on line {line}"
            ));
        }
        model.save(out).map(|()| model.summary())
    }

    fn load(&self, path: &Path) -> Result<Loaded> {
        let model = AssociationModel::read(path)?;
        let AssociationModel { columns, others, .. } = &model;
        let names = &self.table.names;
        let place = |name: &String| {
            names.iter().position(|own| own == name).or_else(|| {
                names
                    .iter()
                    .position(|own| own.eq_ignore_ascii_case(name) && !columns.contains(own))
            })
        };
        let places: Vec<_> = columns.iter().map(place).collect();
        let unknown = (0..names.len()).filter(|&at| {
            self.table.is_measured[at]
                && !places.contains(&Some(at))
                && !others.contains(&names[at])
        });
        if unknown.clone().next().is_some() {
            return Err(self.fault(
                format!(
                    "the model does not know {}; its columns are {}",
                    some_of(unknown.map(|at| &names[at])),
                    some_of(columns)
                ),
                "rename or remove such columns",
            ));
        }
        let given = self
            .table
            .values(&Vec::from_iter(places.iter().flatten().copied()))
            .map_err(|error| error.in_file(self.path))?;
        let mut values = Array2::from_elem((self.table.row_count(), columns.len()), f64::NAN);
        (0..columns.len())
            .filter(|&at| places[at].is_some())
            .zip(given.columns())
            .for_each(|(at, own)| values.column_mut(at).assign(&own));
        Ok(Loaded { model, places, values })
    }

    fn load_whole(&self, path: &Path) -> Result<Loaded> {
        let loaded = self.load(path)?;
        let Some(((row, column), _)) = loaded.values.indexed_iter().find(|own| own.1.is_nan())
        else {
            return Ok(loaded);
        };
        let error = Error::new(
            format!("\"{}\" is missing", loaded.model.columns[column]),
            "fill it in, or complete the table first with `nnksc associate recall`",
        );
        Err(error.at_line(self.table.line(row)).in_file(self.path))
    }

    pub fn recall(&self, model: &Path, out: Option<&'a Path>) -> Result<Answer> {
        let output = out
            .map(|out| self.output(out, "a table", &[Format::Csv, Format::Parquet]))
            .transpose()?;
        let mut loaded = self.load(model)?;
        let bare =
            AssociationModel::bare_row(loaded.values.view()).map(|own| self.table.line(own.0));
        if let Some(line) = self.table.empty_line.or(bare) {
            return Err(nothing_given().at_line(line).in_file(self.path));
        }
        loaded.values =
            loaded.model.associator.recall(loaded.values.view(), self.manifest.association.start);
        self.answer(&loaded, Vec::new(), output)
    }

    pub fn score(&self, model: &Path, out: Option<&'a Path>) -> Result<Answer> {
        let output = out
            .map(|out| self.output(out, "a table", &[Format::Csv, Format::Parquet]))
            .transpose()?;
        let loaded = self.load_whole(model)?;
        let [potentials, ranks] = loaded.model.score(loaded.values.view());
        self.answer(&loaded, vec![("potential", potentials), ("rank", ranks)], output)
    }

    pub fn quality(&self, model: &Path, area: Option<f64>) -> Result<Quality> {
        let Loaded { model: AssociationModel { associator: model, columns, .. }, values, .. } =
            self.load_whole(model)?;
        let region = area.map(|area| Region::around(values.view(), area));
        if let Some(own) = region.as_ref().filter(|own| own.area >= own.box_area()) {
            return Err(self.fault(
                format!("an area of {} is more than that of the box around the patterns", own.area),
                "give --area in the table's own units",
            ));
        }
        let quality = region.map(|own| {
            own.quality(
                |points| model.potentials(points).unwrap_or_default(),
                values.view(),
                Seed(self.manifest.protocol.seed),
            )
            .1
        });
        let some = sampled(&values);
        let [own, nearest] = [&model, &model.with(Fitted::Nearest)]
            .map(|own| own.column_errors(some.view(), self.manifest.association.start));
        let columns = columns.into_iter().enumerate().map(|(at, column)| ColumnError {
            column,
            recall: own[at],
            nearest: nearest[at],
            deviation: some.column(at).std(0.0),
        });
        Ok(Quality { quality, columns: columns.collect() })
    }

    /// The table's columns in their order, then the model's that it lacks, and then `more`.
    fn answer(
        &self,
        Loaded { model: AssociationModel { columns, .. }, places, values }: &Loaded,
        more: Vec<(&str, Vec<f64>)>,
        output: Option<Output>,
    ) -> Result<Answer> {
        let numbers = |name: &str, at: usize| Column::new(name.into(), values.column(at).to_vec());
        let own = self.table.names.iter().enumerate().map(|(at, name)| {
            match places.iter().position(|&own| own == Some(at)) {
                Some(column) => numbers(name, column),
                None => Column::new(name.into(), self.table.texts(at).collect::<Vec<_>>()),
            }
        });
        let mut all: Vec<_> = own
            .chain(
                (0..columns.len())
                    .filter(|&at| places[at].is_none())
                    .map(|at| numbers(&columns[at], at)),
            )
            .collect();
        for (name, values) in more {
            all.push(Column::new(crate::export::tables::free_name(name, &all).into(), values));
        }
        let cell = |column: &Column, row: usize| {
            column.f64().map_or_else(
                |_| column.str().ok().and_then(|own| own.get(row)).into(),
                |own| Value::from(own.get(row)),
            )
        };
        let rows = (0..values.nrows())
            .filter(|_| output.is_none())
            .map(|row| all.iter().map(|own| (own.name().to_string(), cell(own, row))).collect())
            .collect();
        let csv = output.map_or_else(
            || csv_text(all.clone()),
            |output| output.table(all.clone()).map(|()| String::new()),
        )?;
        Ok(Answer { rows, csv })
    }
}
