//! The largest eigenpairs of a positive semi-definite matrix, by block Lanczos.
//!
//! faer's own partial solver takes one vector at a time, so it waits on memory, and it can miss
//! a repeated eigenvalue. With a block of vectors every step is a matrix product.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use nnksc_core::{Generator, Seed};
use rand::RngExt;

use crate::dense::{self, product, remove_span};

const BLOCK: usize = 8;
/// An eigenpair is found when `|Av - λv|` is below this share of the largest eigenvalue.
const TOLERANCE: f64 = 1e-11;

/// In descending order, with one vector in each row.
pub(crate) struct Eigenpairs {
    pub values: Array1<f64>,
    pub vectors: Array2<f64>,
}

/// `count` is at most the matrix's size.
pub(crate) fn leading(matrix: Array2<f64>, count: usize) -> Option<Eigenpairs> {
    lanczos(matrix.view(), count).or_else(|| direct(matrix, count))
}

pub(crate) fn direct(matrix: Array2<f64>, count: usize) -> Option<Eigenpairs> {
    let (negated, vectors) = dense::eigen(-matrix, |_| count)?;
    Some(Eigenpairs { values: -&negated.slice(s![..count]), vectors })
}

/// `None` where the direct solver is the cheaper one, or the safer.
pub(crate) fn lanczos(matrix: ArrayView2<f64>, count: usize) -> Option<Eigenpairs> {
    let size = matrix.nrows();
    let mut next_check = 3 * count + 6 * BLOCK;
    if next_check > size / 2 {
        return None;
    }
    let mut random = Seed(0).generator();
    let mut basis = Array2::zeros((0, size));
    let mut block = Array2::zeros((BLOCK, size));
    // Each block's rows of the matrix in that basis, up to the diagonal.
    let mut bands: Vec<Array2<f64>> = Vec::new();
    while basis.nrows() < size / 2 {
        orthonormalize(&mut block, basis.view(), &mut random);
        basis.append(Axis(0), block.view()).expect("blocks are as wide as the basis");
        block = product(block.view(), matrix);
        bands.push(remove_span(&mut block, basis.view()));
        let reached = basis.nrows();
        if reached < next_check {
            continue;
        }
        next_check = reached + reached / 5;
        let small = Array2::from_shape_fn((reached, reached), |(a, b)| {
            bands[a.max(b) / BLOCK][[a.max(b) % BLOCK, a.min(b)]]
        });
        let Eigenpairs { values, vectors } = direct(small, count)?;
        let last = vectors.slice(s![.., reached - BLOCK..]).to_owned();
        let residuals = product(last.view(), block.view());
        if residuals.rows().into_iter().all(|r| r.dot(&r).sqrt() <= TOLERANCE * values[0]) {
            // A block finds at most as many copies of an eigenvalue as it has vectors.
            let is_repeated = |run: ArrayView1<f64>| {
                run[0] - run[BLOCK - 1] < 1e-6 * run[0] && run[0] > TOLERANCE * values[0]
            };
            let is_sure = !values.windows(BLOCK).into_iter().any(is_repeated);
            return is_sure
                .then(|| Eigenpairs { vectors: product(vectors.view(), basis.view()), values });
        }
    }
    None
}

/// An empty row becomes a random one. The second pass removes what rounding left in the first.
fn orthonormalize(block: &mut Array2<f64>, basis: ArrayView2<f64>, random: &mut Generator) {
    for _ in 0..2 {
        for position in 0..block.nrows() {
            let (earlier, mut rest) = block.view_mut().split_at(Axis(0), position);
            let mut row = rest.row_mut(0);
            for other in earlier.rows() {
                let along = row.dot(&other);
                row.scaled_add(-along, &other);
            }
            if row.dot(&row) < f64::MIN_POSITIVE {
                row.map_inplace(|value| *value = random.random_range(-1.0..1.0));
            }
            let length = row.dot(&row).sqrt();
            row /= length;
        }
        remove_span(block, basis);
    }
}
