//! A path's cost C and the distance d = √C are separate types, so that nothing is squared twice.

use std::sync::atomic::{AtomicU64, Ordering};

use ndarray::{Array2, ArrayView2};

use crate::Block;

const SQUARE: usize = 32;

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

    pub fn select(&self, rows: &[usize], columns: &[usize]) -> DistanceRows {
        let mut values = vec![0.0; rows.len() * columns.len()];
        // Half the values lie across the triangle's rows, so it is read a small square at a time.
        for (first_row, band) in (0..).step_by(SQUARE).zip(rows.chunks(SQUARE)) {
            for (first_column, span) in (0..).step_by(SQUARE).zip(columns.chunks(SQUARE)) {
                for (row, &a) in (first_row..).zip(band) {
                    let slots = values[row * columns.len() + first_column..].iter_mut();
                    slots.zip(span).for_each(|(slot, &b)| *slot = self.get(a, b).0);
                }
            }
        }
        DistanceRows(
            Array2::from_shape_vec((rows.len(), columns.len()), values).expect("it has that shape"),
        )
    }
}

/// A [`DistanceMatrix`] that several threads fill at once. It starts as zeros.
pub struct MatrixBuilder(Vec<AtomicU64>);

impl MatrixBuilder {
    pub fn new(size: usize) -> Self {
        Self(vec![0; Block::pairs_among(size)].into_iter().map(AtomicU64::new).collect())
    }

    /// Sets the distance between two different series.
    #[inline]
    pub fn set(&self, a: usize, b: usize, distance: Distance) {
        self.0[position(a, b)].store(distance.0.to_bits(), Ordering::Relaxed);
    }

    /// `values` are in the block's order.
    pub fn set_block(&self, block: &Block, values: &[Distance]) {
        let last_column = block.columns().iter().max();
        for (row, a) in block.rows().iter().enumerate() {
            let pairs =
                block.columns().iter().zip(&values[block.row_start(row)..][..block.row_width(row)]);
            if Some(a) > last_column {
                let slots = &self.0[position(*a, 0)..];
                pairs.for_each(|(&b, distance)| {
                    slots[b].store(distance.0.to_bits(), Ordering::Relaxed)
                });
            } else {
                pairs.for_each(|(&b, &distance)| self.set(*a, b, distance));
            }
        }
    }

    pub fn finish(self) -> DistanceMatrix {
        DistanceMatrix {
            triangle: self.0.into_iter().map(|bits| f64::from_bits(bits.into_inner())).collect(),
        }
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
