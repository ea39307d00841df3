//! A square matrix of distances that some other tool made.

mod arrays;
mod csv;
mod parquet;
mod rows;

pub use rows::{Columns, given_rows, read_rows};

use std::collections::{HashMap, HashSet};

use ndarray::{Array2, Axis};
use nnksc_core::{Cost, Distance, DistanceMatrix, Error, Result, count_of};
use nnksc_tables::names::counting_prefix;
use nnksc_tables::number;

use crate::{Format, SourceFile};

/// Two mirrored values may differ by this share of the larger, as sums of 32-bit floats do.
const MIRRORED_WITHIN: f64 = 1e-5;
/// A value within this share of the matrix's largest is 0, up to rounding.
const ZERO_WITHIN: f64 = 1e-7;
/// What pandas, R, polars and MATLAB put before the numbers of unnamed rows and columns.
const DEFAULT_PREFIXES: [&str; 5] = ["", "V", "X", "column_", "Var"];

/// What a matrix's numbers are. Nothing in them can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    Distance,
    Squared,
}

/// A matrix of distances that has been read and checked.
#[derive(Clone, Debug, PartialEq)]
pub struct ForeignMatrix {
    pub size: usize,
    pub ids: Option<Vec<String>>,
    /// The samples' labels, where the file has them beside the matrix.
    pub labels: Option<Vec<String>>,
    pub distances: DistanceMatrix,
}

impl ForeignMatrix {
    /// Checks a square array of distances that are not squared.
    pub fn of_array(values: Array2<f64>) -> Result<Self> {
        Grid { values, ..Grid::default() }.check(Values::Distance)
    }
}

/// A file's numbers, before anything is checked.
#[derive(Default)]
struct Grid {
    labels: Option<Vec<String>>,
    row_ids: Option<Vec<String>>,
    column_ids: Option<Vec<String>>,
    values: Array2<f64>,
}

/// Reads and checks a matrix. `variable` chooses among the arrays of a `.mat` or `.npz` file.
pub fn read_matrix(
    file: &SourceFile,
    values: Values,
    variable: Option<&str>,
) -> Result<ForeignMatrix> {
    grid_of(file, variable, None)
        .and_then(|grid| grid.check(values))
        .map_err(|error| error.in_file(&file.path))
}

/// Reads a file's numbers and ids. With `columns`, they need not form a square.
fn grid_of(file: &SourceFile, variable: Option<&str>, columns: Option<Columns>) -> Result<Grid> {
    let format = Format::of_path(&file.path);
    if let Some(parse) = format.and_then(Format::array_parser) {
        return arrays::choose(parse(&file.bytes)?, variable, columns.is_some());
    }
    match format {
        Some(Format::Csv) => csv::parse(&file.text(), columns),
        Some(Format::Parquet) => parquet::parse(&file.bytes),
        _ => Err(Error::new(
            "a matrix cannot be read from this kind of file",
            "save it as .npy, .npz, .mat, .csv or .parquet",
        )),
    }
}

fn not_square(rows: usize, columns: usize) -> Error {
    let rows = count_of(rows, "row");
    let columns = count_of(columns, "column");
    Error::new(
        format!("the matrix is not square: it has {rows} and {columns} of numbers"),
        "save the distances of every recording to every recording",
    )
}

impl Grid {
    fn check(mut self, values: Values) -> Result<ForeignMatrix> {
        let (size, columns) = self.values.dim();
        if size != columns {
            return Err(not_square(size, columns));
        }
        if size < 2 {
            let remedy = "save the distances among at least two recordings";
            return Err(Error::new("the matrix holds no pair", remedy));
        }
        let ids = self.align()?;
        let place = |row: usize, column: usize| match &ids {
            Some(ids) => format!("row \"{}\", column \"{}\"", ids[row], ids[column]),
            None => format!("row {}, column {}", row + 1, column + 1),
        };
        let cells = &self.values;
        let zero = ZERO_WITHIN * cells.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        if !cells.iter().all(|&value| number::is_usable(value) && value >= -zero) {
            return Err(bad_value(cells, zero, place));
        }
        if let Some(row) = cells.diag().iter().position(|&value| value > zero) {
            return Err(Error::new(
                format!(
                    "the diagonal holds {}, but a recording is at 0 from itself",
                    cells[[row, row]]
                ),
                "save distances, not similarities, with rows and columns in one order",
            )
            .at(place(row, row)));
        }
        let mut asymmetric = None;
        let distances = DistanceMatrix::from_fn(size, |row, column| {
            let value = cells[[row, column]];
            let mirrored = cells[[column, row]];
            if (value - mirrored).abs() > zero + MIRRORED_WITHIN * value.max(mirrored) {
                asymmetric.get_or_insert((row, column));
            }
            // Adding 0 turns -0 into 0.
            let mean = ((value + mirrored) / 2.0).max(0.0) + 0.0;
            if values == Values::Squared { Cost(mean).distance() } else { Distance(mean) }
        });
        let Some((row, column)) = asymmetric else {
            return Ok(ForeignMatrix { size, ids, labels: self.labels, distances });
        };
        let value = cells[[row, column]];
        let mirrored = cells[[column, row]];
        let mirror = place(column, row);
        Err(Error::new(
            format!("the matrix is not symmetric: it has {value} here, but {mirrored} at {mirror}"),
            "fill in both triangles; if the two directions differ, save their mean",
        )
        .at(place(row, column)))
    }

    /// Puts the columns into the rows' order, and gives the ids.
    fn align(&mut self) -> Result<Option<Vec<String>>> {
        let rows = self.row_ids.take();
        let columns = self.column_ids.take();
        rows.iter().chain(&columns).try_for_each(|ids| check_ids(ids))?;
        let (rows, columns) = match (rows, columns) {
            (Some(rows), Some(columns)) if rows != columns => (rows, columns),
            (rows, columns) => return Ok(rows.or(columns)),
        };
        let positions: HashMap<_, _> = columns.iter().zip(0..).collect();
        let order: Vec<usize> = rows.iter().map_while(|id| positions.get(id).copied()).collect();
        let is_default =
            |ids| counting_prefix(ids).is_some_and(|prefix| DEFAULT_PREFIXES.contains(&prefix));
        let is_shuffled = order.len() == rows.len();
        // Default names can be the other side's ids in another order, and still mean nothing.
        let may_count = !is_shuffled || self.values.diag().iter().all(|&value| value == 0.0);
        if may_count && is_default(&columns) {
            return Ok(Some(rows));
        }
        if may_count && is_default(&rows) {
            return Ok(Some(columns));
        }
        if is_shuffled {
            self.values = self.values.select(Axis(1), &order);
        } else if counting_prefix(&columns).is_none() || rows.iter().any(|id| columns.contains(id))
        {
            return Err(Error::new(
                format!("the row \"{}\" has no column", number::excerpt(&rows[order.len()])),
                "give the rows and the columns the same ids",
            ));
        }
        Ok(Some(rows))
    }
}

fn check_ids(ids: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    let problem = match ids.iter().find(|id| id.is_empty() || !seen.insert(*id)) {
        Some(id) if id.is_empty() => "an id is empty".to_owned(),
        Some(id) => format!("the id \"{}\" stands twice", number::excerpt(id)),
        None => return Ok(()),
    };
    Err(Error::new(problem, "give every recording an id of its own"))
}

/// The error for the first value that is not finite or, failing that, the first below 0.
fn bad_value(cells: &Array2<f64>, zero: f64, place: impl Fn(usize, usize) -> String) -> Error {
    let unusable = cells.indexed_iter().find(|(_, value)| !number::is_usable(**value));
    let negative = || cells.indexed_iter().find(|(_, value)| **value < -zero);
    let ((row, column), value) = unusable.or_else(negative).expect("one of the two was seen");
    let (problem, remedy) = match value {
        _ if !value.is_finite() => ("not finite", "compute the distance of every pair"),
        _ if unusable.is_some() => {
            ("past the limit of 1e100", "compute the distance of every pair")
        }
        _ => ("negative", "save distances, which are never below 0"),
    };
    Error::new(format!("the value {value:?} is {problem}"), remedy).at(place(row, column))
}
