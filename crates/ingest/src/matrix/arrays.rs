//! A square array in a NumPy or MATLAB file, with the labels beside it.

use nnksc_core::{Error, Result, some_of};

use super::Grid;
use crate::Format;
use crate::arrays::{Variable, is_distance_matrix, labels_in, variables};

pub(super) fn parse(
    bytes: &[u8],
    format: Format,
    wanted: Option<&str>,
    may_be_row: bool,
) -> Result<Grid> {
    let mut variables = variables(bytes, format)?;
    let those = |fits: &dyn Fn(&str, &Variable) -> bool| -> Vec<usize> {
        (0..variables.len()).filter(|&at| fits(&variables[at].0, &variables[at].1)).collect()
    };
    let is_square = |shape: &[usize]| matches!(*shape, [a, b] if a == b && a > 1);
    let candidates = match wanted {
        Some(wanted) => vec![those(&|name, _| name == wanted)],
        None => vec![
            those(&|_, own| matches!(own, Variable::Numbers(own) if is_distance_matrix(own))),
            those(&|_, own| matches!(own, Variable::Numbers(own) if is_square(own.shape()))),
            those(&|_, _| true),
        ],
    };
    let Some(&[chosen]) = candidates.iter().map(Vec::as_slice).find(|own| !own.is_empty()) else {
        let names = some_of(variables.iter().map(|own| &own.0));
        let problem = format!("it is not clear which variable is the matrix: there are {names}");
        return Err(Error::new(problem, "name one of them as distance.variable"));
    };
    let values = match variables.remove(chosen).1 {
        Variable::Numbers(mut values) => {
            if may_be_row && values.ndim() == 1 {
                values.insert_axis_inplace(ndarray::Axis(0));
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
