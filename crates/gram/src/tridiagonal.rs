//! Brings a symmetric matrix to tridiagonal form, which is half of finding its eigenvectors.
//!
//! faer's own routine rewrites the rest of the matrix for each column, and is bound by memory. Here,
//! as in LAPACK's `dsytrd`, a column only reads the rest, and a panel of columns updates it once.

use std::array::from_fn;

use faer::linalg::householder::{make_householder_in_place, upgrade_householder_factor};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Accum, ColMut, Mat, MatMut, MatRef, Par};
use pulp::{Arch, Simd, WithSimd};

/// So many columns are reduced between two updates of the rest.
const PANEL: usize = 16;
/// A product with a vector takes so many columns together, which share their loads of the vectors.
const STRIP: usize = 4;

/// Leaves in the column-major `matrix`, and returns, what faer's `tridiag_in_place` does: the two
/// diagonals with the reflectors below them, and the reflectors' block factors.
pub(crate) fn reduce(matrix: &mut [f64], size: usize) -> Mat<f64> {
    let taus = Arch::new().dispatch(Reduction { matrix, size });
    block_factors(MatRef::from_column_major_slice(matrix, size, size).get(1.., ..size - 1), &taus)
}

struct Reduction<'a> {
    matrix: &'a mut [f64],
    size: usize,
}

impl WithSimd for Reduction<'_> {
    /// Each reflector's τ.
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let Self { matrix, size } = self;
        let mut taus = Vec::with_capacity(size);
        for first in (0..size).step_by(PANEL) {
            let mut panel = Panel::new(size - first);
            let end = size.min(first + PANEL);
            for column in first..end {
                let (reduced, rest) = matrix[column * size..].split_at_mut(size);
                taus.extend(panel.reduce(simd, &mut reduced[column..], rest, size));
            }
            panel.update(
                MatMut::from_column_major_slice_mut(matrix, size, size).get_mut(end.., end..),
            );
        }
        taus
    }
}

/// The updates that the rest of the matrix is still owed. Each takes away `v·wᵀ + w·vᵀ`.
struct Panel {
    /// The rows of the matrix from the panel's first column on.
    height: usize,
    /// Each update's v and then its w, as columns.
    vectors: Vec<f64>,
}

impl Panel {
    fn new(height: usize) -> Self {
        Self { height, vectors: Vec::with_capacity(2 * PANEL * height) }
    }

    /// The last rows of each update's v and w.
    #[inline(always)]
    fn owed(&self, rows: usize) -> impl Iterator<Item = (&[f64], &[f64])> {
        self.vectors.chunks_exact(2 * self.height).map(move |both| {
            let (v, w) = both.split_at(self.height);
            (&v[self.height - rows..], &w[self.height - rows..])
        })
    }

    /// Reduces a column, which is given from its diagonal down, by a reflector `I - v·vᵀ/τ`. `rest`
    /// has the later columns whole. Gives τ, unless the column is the last.
    #[inline(always)]
    fn reduce<S: Simd>(
        &mut self,
        simd: S,
        column: &mut [f64],
        rest: &[f64],
        size: usize,
    ) -> Option<f64> {
        for (v, w) in self.owed(column.len()) {
            subtract_both(column, w[0], v, v[0], w);
        }
        let (head, tail) = column[1..].split_first_mut()?;
        let tau = make_householder_in_place(head, ColMut::from_slice_mut(tail)).tau;
        let reflector = [&[1.0], &*tail].concat();
        let rows = reflector.len();

        let mut partner = symmetric_product(simd, rest, size, &reflector);
        for (v, w) in self.owed(rows) {
            subtract_both(&mut partner, dot(simd, w, &reflector), v, dot(simd, v, &reflector), w);
        }
        let along = dot(simd, &partner, &reflector) / (2.0 * tau);
        for (value, reflector) in partner.iter_mut().zip(&reflector) {
            *value = (*value - along * reflector) / tau;
        }
        for vector in [reflector, partner] {
            self.vectors.resize(self.vectors.len() + self.height - rows, 0.0);
            self.vectors.extend(vector);
        }
        Some(tau)
    }

    fn update(&self, rest: MatMut<f64>) {
        let count = self.vectors.len() / self.height;
        let vectors = MatRef::from_column_major_slice(&self.vectors, self.height, count);
        let vectors = vectors.get(self.height - rest.nrows().., ..);
        let partners = Mat::from_fn(rest.nrows(), count, |row, column| vectors[(row, column ^ 1)]);
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        matmul(
            rest,
            lower,
            Accum::Add,
            vectors,
            whole,
            partners.transpose(),
            whole,
            -1.0,
            Par::Seq,
        );
    }
}

/// The product of a vector with the symmetric matrix whose lower triangle is in the last rows of
/// these columns.
#[inline(always)]
fn symmetric_product<S: Simd>(simd: S, columns: &[f64], size: usize, vector: &[f64]) -> Vec<f64> {
    let rows = vector.len();
    let column = |number: usize| &columns[number * size..][size - rows..size];
    let mut product = vec![0.0; rows];
    let strips = rows.div_ceil(STRIP);
    for step in 0..strips {
        // Every other product goes backwards, and so begins with what is still in the cache.
        let first = STRIP * if rows.is_multiple_of(2) { step } else { strips - 1 - step };
        let end = rows.min(first + STRIP);
        // Whole vectors of rows lie below this one.
        let bulk = end + (rows - end) % S::F64_LANES;
        for number in first..end {
            let (values, weight) = (column(number), vector[number]);
            let mut sum = values[number] * weight;
            for row in number + 1..bulk {
                sum += values[row] * vector[row];
                product[row] += values[row] * weight;
            }
            product[number] += sum;
        }
        if bulk < rows {
            let strip = from_fn(|offset| &column(first + offset)[bulk..]);
            let weights = from_fn(|offset| vector[first + offset]);
            let dots = add_strip(simd, strip, weights, &vector[bulk..], &mut product[bulk..]);
            product[first..end].iter_mut().zip(dots).for_each(|(sum, dot)| *sum += dot);
        }
    }
    product
}

/// Adds the weighted columns to `product`, and gives each one's dot product with `vector`.
#[inline(always)]
fn add_strip<S: Simd>(
    simd: S,
    strip: [&[f64]; STRIP],
    weights: [f64; STRIP],
    vector: &[f64],
    product: &mut [f64],
) -> [f64; STRIP] {
    let (product, _) = S::as_mut_simd_f64s(product);
    let vector = in_lanes::<S>(vector, product.len());
    let strip: [_; STRIP] = from_fn(|column| in_lanes::<S>(strip[column], product.len()));
    let mut dots = [simd.splat_f64s(0.0); STRIP];
    for row in 0..product.len() {
        let mut sum = product[row];
        for column in 0..STRIP {
            let values = strip[column][row];
            dots[column] = simd.mul_add_e_f64s(values, vector[row], dots[column]);
            sum = simd.mul_add_e_f64s(values, simd.splat_f64s(weights[column]), sum);
        }
        product[row] = sum;
    }
    let mut sums = [0.0; STRIP];
    for (sum, dot) in sums.iter_mut().zip(dots) {
        *sum = simd.reduce_sum_f64s(dot);
    }
    sums
}

/// The first `count` vectors. Knowing their number spares the loop its checks of bounds.
#[inline(always)]
fn in_lanes<S: Simd>(values: &[f64], count: usize) -> &[S::f64s] {
    let (whole, _) = S::as_simd_f64s(values);
    &whole[..count]
}

/// `target -= a · x + b · y`
#[inline(always)]
fn subtract_both(target: &mut [f64], a: f64, x: &[f64], b: f64, y: &[f64]) {
    for ((target, x), y) in target.iter_mut().zip(x).zip(y) {
        *target -= a * x + b * y;
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (S::as_simd_f64s(a), S::as_simd_f64s(b));
    // Two sums take turns, so that neither waits for its last addition.
    let [mut sum, mut other] = [simd.splat_f64s(0.0); 2];
    for (&a, &b) in a.iter().zip(b) {
        (sum, other) = (other, simd.mul_add_e_f64s(a, b, sum));
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    simd.reduce_sum_f64s(simd.add_f64s(sum, other)) + rest
}

/// The triangular factors with which faer applies a block of reflectors at once.
fn block_factors(reflectors: MatRef<f64>, taus: &[f64]) -> Mat<f64> {
    let count = taus.len();
    let mut factors = Mat::zeros(recommended_block_size::<f64>(count + 1, count + 1), count);
    for first in (0..count).step_by(factors.nrows()) {
        let width = factors.nrows().min(count - first);
        let mut factor = factors.as_mut().submatrix_mut(0, first, width, width);
        (0..width).for_each(|column| factor[(column, column)] = taus[first + column]);
        let block = reflectors.get(first.., first..first + width);
        upgrade_householder_factor(factor, block, width, 1, Par::Seq);
    }
    factors
}
