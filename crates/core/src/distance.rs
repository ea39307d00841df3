//! A path's cost C and the distance d = √C are separate types, so that nothing is squared twice.

use std::sync::atomic::{AtomicU64, Ordering};

use ndarray::{Array2, ArrayView2};

use crate::Block;

/// The side of the squares in which a matrix is copied. Their rows stay in the cache.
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
    /// Series from this one on have distances only to those before it.
    width: usize,
}

/// Distances from some series (rows) to others (columns).
#[derive(Clone, Debug, PartialEq)]
pub struct DistanceRows(Array2<f64>);

impl DistanceMatrix {
    /// Calls `distance` once for each pair.
    pub fn from_fn(size: usize, mut distance: impl FnMut(usize, usize) -> Distance) -> Self {
        let block = Block::Triangle((0..size).collect());
        Self { triangle: block.pairs().map(|(a, b)| distance(a, b).0).collect(), width: size }
    }

    /// `triangle` holds d for each series against those before it. Returns `None` if it has
    /// another length.
    pub fn from_triangle(size: usize, triangle: Vec<f64>) -> Option<Self> {
        (triangle.len() == Block::pairs_among(size)).then_some(Self { triangle, width: size })
    }

    pub fn triangle(&self) -> &[f64] {
        &self.triangle
    }

    #[inline]
    pub fn get(&self, a: usize, b: usize) -> Distance {
        Distance(if a == b { 0.0 } else { self.triangle[position(a, b, self.width)] })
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
pub struct MatrixBuilder {
    cells: Vec<AtomicU64>,
    size: usize,
    width: usize,
}

impl MatrixBuilder {
    pub fn new(size: usize) -> Self {
        Self::against_first(size, size)
    }

    /// Holds the pairs that have one of the first `width` series in them, and passes over others.
    pub fn against_first(width: usize, size: usize) -> Self {
        let cells = vec![0; Self::pairs(width, size)].into_iter().map(AtomicU64::new).collect();
        Self { cells, size, width }
    }

    pub fn pairs(width: usize, size: usize) -> usize {
        position(size, 0, width)
    }

    /// Sets the distance between two different series.
    #[inline]
    pub fn set(&self, a: usize, b: usize, distance: Distance) {
        if a.min(b) < self.width && a.max(b) < self.size {
            self.cells[position(a, b, self.width)].store(distance.0.to_bits(), Ordering::Relaxed);
        }
    }

    /// `values` are in the block's order.
    pub fn set_block(&self, block: &Block, values: &[Distance]) {
        let last_column = block.columns().iter().copied().max().unwrap_or(0);
        for (row, &a) in block.rows().iter().enumerate() {
            let pairs =
                block.columns().iter().zip(&values[block.row_start(row)..][..block.row_width(row)]);
            if last_column < a.min(self.width) && a < self.size {
                let slots = &self.cells[position(a, 0, self.width)..];
                pairs.for_each(|(&b, distance)| {
                    slots[b].store(distance.0.to_bits(), Ordering::Relaxed)
                });
            } else {
                pairs.for_each(|(&b, &distance)| self.set(a, b, distance));
            }
        }
    }

    pub fn finish(self) -> DistanceMatrix {
        let triangle = self.cells.into_iter().map(|bits| f64::from_bits(bits.into_inner()));
        DistanceMatrix { triangle: triangle.collect(), width: self.width }
    }
}

#[inline]
fn position(a: usize, b: usize, width: usize) -> usize {
    let row = a.max(b);
    Block::pairs_among(row.min(width)) + row.saturating_sub(width) * width + a.min(b)
}

impl DistanceRows {
    /// The values must be d, not d².
    pub fn new(distances: Array2<f64>) -> Self {
        Self(distances)
    }

    /// The nearest column of each row.
    pub fn nearest(&self) -> Vec<usize> {
        let nearest = |row: ndarray::ArrayView1<f64>| {
            (0..row.len()).min_by(|&a, &b| row[a].total_cmp(&row[b]))
        };
        self.0.rows().into_iter().map(|row| nearest(row).unwrap_or(0)).collect()
    }

    pub fn into_array(self) -> Array2<f64> {
        self.0
    }

    /// The values of d, not d².
    pub fn view(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }
}
