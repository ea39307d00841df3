//! A square array in a NumPy or MATLAB file, with the labels beside it.

use ndarray::{ArrayD, Axis};
use nnksc_core::{Error, Result, some_of};

use super::Grid;
use crate::arrays::{Variable, Variables, is_distance_matrix, labels_in};

/// Chooses the variable called `wanted` or, without that, the only one that looks like the matrix.
/// With `may_be_row`, a vector is a matrix of one row.
pub(super) fn choose(
    mut variables: Variables,
    wanted: Option<&str>,
    may_be_row: bool,
) -> Result<Grid> {
    let positions_of = |fits: &dyn Fn(&str, &Variable) -> bool| -> Vec<usize> {
        let fitting =
            variables.iter().enumerate().filter(|(_, (name, variable))| fits(name, variable));
        fitting.map(|(position, _)| position).collect()
    };
    let is_square = |array: &ArrayD<f64>| matches!(*array.shape(), [rows, columns] if rows == columns && rows > 1);
    let candidates = match wanted {
        Some(wanted) => vec![positions_of(&|name, _| name == wanted)],
        None => vec![
            positions_of(&|_, variable| variable.numbers().is_some_and(is_distance_matrix)),
            positions_of(&|_, variable| variable.numbers().is_some_and(is_square)),
            positions_of(&|_, _| true),
        ],
    };
    let best = candidates.iter().map(Vec::as_slice).find(|positions| !positions.is_empty());
    let Some(&[chosen]) = best else {
        let names = some_of(variables.iter().map(|(name, _)| name));
        let problem = format!("it is not clear which variable is the matrix: there are {names}");
        return Err(Error::new(problem, "name one of them as distance.variable"));
    };
    let (_, matrix) = variables.remove(chosen);
    let values = match matrix {
        Variable::Numbers(mut values) => {
            if may_be_row && values.ndim() == 1 {
                values.insert_axis_inplace(Axis(0));
            }
            let problem = format!("the matrix is not square: its shape is {:?}", values.shape());
            let remedy = "save a square array; squareform makes one of a list of pairs";
            values.into_dimensionality().map_err(|_| Error::new(problem, remedy))?
        }
        other => {
            let what = if let Variable::Unusable(what) = other { what } else { "no numbers" };
            return Err(Error::new(
                format!("the matrix holds {what}"),
                "save it as an array of floats",
            ));
        }
    };
    let labels = labels_in(&variables).filter(|labels| labels.len() == values.nrows());
    Ok(Grid { labels, values, ..Grid::default() })
}
