//! Distances from new recordings to those of an imported matrix.

use std::collections::HashMap;

use ndarray::{Array2, Axis};
use nnksc_core::{DistanceRows, Error, Result, count_of, some_of};
use nnksc_tables::names::counting_prefix;
use nnksc_tables::number;

use super::{Grid, Values, bad_value, grid_of};
use crate::SourceFile;

/// What the columns of a file may be.
#[derive(Clone, Copy)]
pub struct Columns<'a> {
    /// The ids of the matrix that was imported.
    pub ids: &'a [String],
    /// The positions in `ids` of the recordings to which distances are needed.
    pub wanted: &'a [usize],
}

impl Columns<'_> {
    /// Finds the wanted ids among `names`. An error lists those that are not there.
    pub fn among<'n>(self, names: impl Iterator<Item = &'n str>) -> Result<Vec<usize>> {
        let places: HashMap<_, _> = names.zip(0..).collect();
        let ids = || self.wanted.iter().map(|&position| self.ids[position].as_str());
        ids().map(|id| places.get(id).copied()).collect::<Option<_>>().ok_or_else(|| {
            let lacking = some_of(ids().filter(|id| !places.contains_key(id)));
            Error::new(format!("it has no distances to {lacking}"), self.remedy())
        })
    }

    pub(super) fn may_be(self, count: usize) -> bool {
        count == self.ids.len() || count == self.wanted.len()
    }

    fn remedy(self) -> String {
        format!(
            "give a row for each new recording, with its distances to the {} of the imported matrix or to the \
             model's {} references: in their order, or under their ids",
            self.ids.len(),
            self.wanted.len()
        )
    }
}

/// The rows' ids, where the file has them, and their distances to the wanted columns.
pub fn read_rows(
    file: &SourceFile,
    values: Values,
    columns: Columns,
) -> Result<(Option<Vec<String>>, DistanceRows)> {
    let grid = grid_of(file, None, Some(columns));
    grid.and_then(|grid| checked(grid, values, columns)).map_err(|error| error.in_file(&file.path))
}

/// Does what [`read_rows`] does, for an array of distances that are not squared.
pub fn given_rows(values: Array2<f64>, columns: Columns) -> Result<DistanceRows> {
    checked(Grid { values, ..Grid::default() }, Values::Distance, columns).map(|(_, rows)| rows)
}

fn checked(
    Grid { row_ids, column_ids, values: cells, .. }: Grid,
    values: Values,
    columns: Columns,
) -> Result<(Option<Vec<String>>, DistanceRows)> {
    let named = column_ids.filter(|ids| {
        counting_prefix(ids).is_none() || columns.among(ids.iter().map(String::as_str)).is_ok()
    });
    let places = match named {
        Some(ids) => columns.among(ids.iter().map(String::as_str))?,
        None if cells.ncols() == columns.ids.len() => columns.wanted.to_vec(),
        None if columns.may_be(cells.ncols()) => (0..cells.ncols()).collect(),
        None => {
            return Err(Error::new(
                format!("it has {}", count_of(cells.ncols(), "column")),
                columns.remedy(),
            ));
        }
    };
    if !cells.iter().all(|&value| number::is_usable(value) && value >= 0.0) {
        return Err(bad_value(&cells, 0.0, |row, column| {
            format!("row {}, column {}", row + 1, column + 1)
        }));
    }
    let cells = cells.select(Axis(1), &places).as_standard_layout().into_owned();
    Ok((row_ids, DistanceRows::new(if values == Values::Squared { cells.sqrt() } else { cells })))
}
