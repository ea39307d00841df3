//! The kernel for a band so narrow that a whole row of it stays in registers.
//!
//! A strip of rows would be nearly all edge there. As in the other kernels, everything must inline
//! into `WithSimd::with_simd`.

use pulp::Simd;

use crate::batch::{Batch, Lanes, splat};
use crate::form;
use crate::level::apart;
use crate::real::Real;
use crate::series::{GROUP, Series};

/// The last cell of a series against each of a batch, which are all as long as it is. A row of the
/// band has `WIDTH` cells, with the diagonal in the middle.
#[inline(always)]
pub(crate) fn last_cells<S: Simd, R: Real, const V: usize, const FORM: u8, const WIDTH: usize>(
    simd: S,
    batch: &Batch<S, R, V>,
    series: &Series<R>,
) -> Lanes<S, R, V> {
    apart(
        simd,
        #[inline(always)]
        || {
            let radius = WIDTH / 2;
            let mut cells = [splat::<S, R, V>(simd, f64::INFINITY); WIDTH];
            cells[radius] = splat::<S, R, V>(simd, 0.0);
            let mut row = 0;
            while row < series.len() {
                fill_row::<S, R, V, FORM, WIDTH, true>(simd, batch, series, row, &mut cells);
                row += 1;
                while row >= radius && row + radius < series.len() {
                    fill_row::<S, R, V, FORM, WIDTH, false>(simd, batch, series, row, &mut cells);
                    row += 1;
                }
            }
            cells[radius]
        },
    )
}

/// Turns the `cells` of the row above into this row's. At an `END` some lie outside the matrix.
#[inline(always)]
fn fill_row<
    S: Simd,
    R: Real,
    const V: usize,
    const FORM: u8,
    const WIDTH: usize,
    const END: bool,
>(
    simd: S,
    batch: &Batch<S, R, V>,
    series: &Series<R>,
    row: usize,
    cells: &mut [Lanes<S, R, V>; WIDTH],
) {
    let radius = WIDTH / 2;
    let channels = if FORM == form::ONE_CHANNEL { 1 } else { batch.channels.len() };
    let group = &series.group(row, batch.channels.clone())[..channels];
    let column_of = |cell: usize| match END {
        true => (row + cell).saturating_sub(radius).min(series.len() - 1),
        false => row - radius + cell,
    };
    let frames: [_; WIDTH] =
        std::array::from_fn(|cell| &batch.frames[column_of(cell) * channels..][..channels]);

    let mut steps = [splat::<S, R, V>(simd, 0.0); WIDTH];
    if FORM == form::PRODUCTS {
        let half_square = series.half_squares[row].splat(simd);
        for cell in 0..WIDTH {
            let others = &batch.half_squares[column_of(cell)];
            for v in 0..V {
                steps[cell][v] = form::begin::<S, R, FORM>(simd, others[v], half_square);
            }
        }
    }
    for (channel, values) in group.iter().enumerate() {
        let value = values[row % GROUP].splat(simd);
        for cell in 0..WIDTH {
            for v in 0..V {
                let other = frames[cell][channel][v];
                steps[cell][v] =
                    form::add_channel::<S, R, FORM>(simd, steps[cell][v], value, other);
            }
        }
    }
    for cell in 0..WIDTH {
        // Cells after the last column reach no result, but those before the first would.
        if END && row + cell < radius {
            continue;
        }
        for v in 0..V {
            let mut cheapest = cells[cell][v];
            if cell + 1 < WIDTH {
                cheapest = R::min(simd, cheapest, cells[cell + 1][v]);
            }
            if cell > 0 {
                cheapest = R::min(simd, cheapest, cells[cell - 1][v]);
            }
            cells[cell][v] = form::total::<S, R, FORM>(simd, steps[cell][v], cheapest);
        }
    }
}
