//! A path's cost C and the distance d = √C are separate types, so that nothing is squared twice.

use ndarray::{Array2, ArrayView2};

use crate::Block;

/// The sum of squared frame distances along the cheapest warping path.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Cost(pub f64);

/// The square root of a [`Cost`].
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Distance(pub f64);

impl Cost {
    pub fn distance(self) -> Distance {
        Distance(self.0.sqrt())
    }
}

/// The distances among a set of series. Only one triangle is held.
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceMatrix {
    triangle: Vec<f64>,
}

/// Distances from some series (rows) to others (columns).
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceRows(Array2<f64>);

impl DistanceMatrix {
    pub fn zeros(size: usize) -> Self {
        Self { triangle: vec![0.0; Block::pairs_among(size)] }
    }

    /// Calls `distance` once for each pair.
    pub fn from_fn(size: usize, mut distance: impl FnMut(usize, usize) -> Distance) -> Self {
        let all = Block::Triangle((0..size).collect());
        Self { triangle: all.pairs().map(|(a, b)| distance(a, b).0).collect() }
    }

    /// `triangle` holds d for each series against those before it. `None` if it has another length.
    pub fn from_triangle(size: usize, triangle: Vec<f64>) -> Option<Self> {
        (triangle.len() == Block::pairs_among(size)).then_some(Self { triangle })
    }

    pub fn triangle(&self) -> &[f64] {
        &self.triangle
    }

    #[inline]
    pub fn get(&self, a: usize, b: usize) -> Distance {
        Distance(if a == b { 0.0 } else { self.triangle[position(a, b)] })
    }

    /// Sets the distance between two different series.
    #[inline]
    pub fn set(&mut self, a: usize, b: usize, distance: Distance) {
        debug_assert_ne!(a, b);
        self.triangle[position(a, b)] = distance.0;
    }

    pub fn select(&self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        let shape = (rows.len(), columns.len());
        DistanceRows(Array2::from_shape_fn(shape, |(i, j)| self.get(rows[i], columns[j]).0))
    }
}

#[inline]
fn position(a: usize, b: usize) -> usize {
    Block::pairs_among(a.max(b)) + a.min(b)
}

impl DistanceRows {
    /// The values of d, not d².
    pub fn view(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }
}
