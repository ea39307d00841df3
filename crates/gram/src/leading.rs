//! The largest eigenpairs of a centred kernel, by block Lanczos.
//!
//! faer's own partial solver takes one vector at a time, so it waits on memory, and it can miss
//! a repeated eigenvalue. With a block of vectors every step is a matrix product.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use nnksc_core::{Generator, Seed};
use rand::RngExt;

use crate::dense::{self, product, remove_span};

/// A kernel with this many rows or more is too large for the processor's cache.
const LARGE_FROM: usize = 2500;
/// The block for a small kernel is narrow, as that takes fewer vectors in all.
const NARROW_BLOCK: usize = 4;
/// The block for a large kernel is wide, as that takes fewer passes over the kernel.
const WIDE_BLOCK: usize = 12;
/// A Gaussian kernel's pairs are found with two to three times as many vectors, and about so many more.
const SPARE_VECTORS: usize = 40;
/// Eigenvalues that differ by less than this share may be copies of one.
const REPEATED_WITHIN: f64 = 1e-6;
/// An eigenpair is found when `|Av - λv|` is below this share of the largest eigenvalue.
const TOLERANCE: f64 = 1e-11;

/// Eigenvalues in descending order, and their vectors, one in each row.
pub(crate) struct Eigenpairs {
    pub values: Array1<f64>,
    pub vectors: Array2<f64>,
}

/// The `count` largest eigenpairs of `kernel` with its mean taken out. The kernel must be positive
/// semi-definite, and have `count` rows or more.
pub(crate) fn leading(kernel: ArrayView2<f64>, count: usize) -> Option<Eigenpairs> {
    lanczos(kernel, count).or_else(|| direct(centred(kernel), count))
}

pub(crate) fn centred(kernel: ArrayView2<f64>) -> Array2<f64> {
    let means = kernel.sum_axis(Axis(0)) / kernel.nrows() as f64;
    let mut centred = &kernel - &(&means - means.sum() / means.len() as f64);
    centred -= &means.insert_axis(Axis(1));
    centred
}

pub(crate) fn direct(matrix: Array2<f64>, count: usize) -> Option<Eigenpairs> {
    let (negated, vectors) = dense::eigen(-matrix, |_| count)?;
    Some(Eigenpairs { values: -&negated.slice(s![..count]), vectors })
}

/// Gives `None` where the direct solver is the cheaper one, or the safer.
pub(crate) fn lanczos(kernel: ArrayView2<f64>, count: usize) -> Option<Eigenpairs> {
    let size = kernel.nrows();
    let is_large = size >= LARGE_FROM;
    let width = if is_large { WIDE_BLOCK } else { NARROW_BLOCK };
    let mut next_check = 2 * count + SPARE_VECTORS;
    if next_check + count > size / 2 {
        return None;
    }
    let mut random = Seed(0).generator();
    // Staying orthogonal to the constant vector is what centres the kernel.
    let mut basis = Array2::from_elem((1, size), (size as f64).sqrt().recip());
    let mut block = Array2::zeros((width, size));
    // Each block's rows of the matrix in that basis, up to the diagonal.
    let mut bands: Vec<Array2<f64>> = Vec::new();
    while basis.nrows() < size / 2 {
        orthonormalize(&mut block, basis.view(), &mut random);
        basis.append(Axis(0), block.view()).expect("blocks are as wide as the basis");
        block = if is_large {
            product(kernel, block.t()).reversed_axes().as_standard_layout().into_owned()
        } else {
            dense::thin_product(block.view(), kernel)
        };
        bands.push(remove_span(block.view_mut(), basis.view()));
        let reached = bands.len() * width;
        if reached < next_check {
            continue;
        }
        next_check = reached + reached / 8;
        let projected = Array2::from_shape_fn((reached, reached), |(a, b)| {
            let (row, column) = (a.max(b), a.min(b));
            // A band's first column belongs to the constant vector.
            bands[row / width][[row % width, 1 + column]]
        });
        let Eigenpairs { values, vectors } = direct(projected, count)?;
        let last = vectors.slice(s![.., reached - width..]).to_owned();
        let residuals = product(last.view(), block.view());
        let is_small =
            |residual: ArrayView1<f64>| residual.dot(&residual).sqrt() <= TOLERANCE * values[0];
        if residuals.rows().into_iter().all(is_small) {
            // A block finds at most as many copies of an eigenvalue as it has vectors.
            let is_repeated = |run: ArrayView1<f64>| {
                run[0] - run[width - 1] < REPEATED_WITHIN * run[0] && run[0] > TOLERANCE * values[0]
            };
            let is_sure = !values.windows(width).into_iter().any(is_repeated);
            return is_sure.then(|| Eigenpairs {
                vectors: product(vectors.view(), basis.slice(s![1.., ..])),
                values,
            });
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
        remove_span(block.view_mut(), basis);
    }
}
