//! Takes a record's one list of numbers apart.

use ndarray::Array2;
use nnksc_associate::Cylinder;

/// Reads values from the front. A piece is `None` unless it is all there, and finite.
pub struct ValueReader<'a> {
    rest: &'a [f64],
}

impl<'a> ValueReader<'a> {
    pub fn new(values: &'a [f64]) -> Self {
        Self { rest: values }
    }

    pub fn list(&mut self, count: usize) -> Option<Vec<f64>> {
        let values = self.rest.split_off(..count)?;
        // Unlike `all`, a fold has no early exit, so it is vectorised.
        let are_finite = values.iter().fold(true, |so_far, value| so_far & value.is_finite());
        are_finite.then(|| values.to_vec())
    }

    /// Reads a matrix row by row.
    pub fn matrix(&mut self, rows: usize, columns: usize) -> Option<Array2<f64>> {
        Array2::from_shape_vec((rows, columns), self.list(rows.checked_mul(columns)?)?).ok()
    }

    /// Reads a cylinder's coefficients, its constants and its shares explained.
    pub fn cylinder(&mut self, components: usize, centres: usize) -> Option<Cylinder> {
        // The first row is the mean's.
        let rows = components.checked_add(1)?;
        Some(Cylinder {
            coefficients: self.matrix(rows, centres)?,
            constants: self.list(rows)?.into(),
            explained: self.list(components)?,
        })
    }
}

/// The values that [`ValueReader::cylinder`] reads.
pub(crate) fn cylinder_values(cylinder: &Cylinder) -> impl Iterator<Item = &f64> {
    let Cylinder { coefficients, constants, explained } = cylinder;
    coefficients.iter().chain(constants).chain(explained)
}
