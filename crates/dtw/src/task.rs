//! Some rows of a block against one batch of its columns: what one call of the kernel works on.

use std::marker::PhantomData;
use std::ops::Range;

use nnksc_core::{Block, Cost};
use pulp::{Simd, WithSimd};

use crate::batch::batch_vectors;
use crate::form;
use crate::kernel::Kernel;
use crate::level::apart;
use crate::real::Real;
use crate::series::Series;
use crate::settings::{Settings, Warping};

/// Some rows and columns, by their positions in a block.
pub(crate) struct Task {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Task {
    /// The columns that are paired with a row: on a triangle's edge, not all.
    pub fn columns_of(&self, block: &Block, row: usize) -> Range<usize> {
        self.columns.start..self.columns.end.min(block.row_width(row))
    }
}

/// How many series make a batch.
pub(crate) struct BatchWidth<R>(pub PhantomData<R>);

impl<R: Real> WithSimd for BatchWidth<R> {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        batch_vectors::<S>() * R::lanes::<S>()
    }
}

/// Gives a cost for each of the task's rows and columns, row by row. Those of pairs that are not
/// in the block mean nothing.
pub(crate) struct Costs<'a, R> {
    pub block: &'a Block,
    pub rows: &'a [Series<R>],
    pub columns: &'a [Series<R>],
    pub task: &'a Task,
    pub settings: Settings,
}

impl<R: Real> WithSimd for Costs<'_, R> {
    type Output = Vec<Cost>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<Cost> {
        let mut costs = vec![Cost(0.0); self.task.rows.len() * self.task.columns.len()];
        let fits_one_vector =
            batch_vectors::<S>() == 1 || self.task.columns.len() <= R::lanes::<S>();
        match (self.is_by_channel(), fits_one_vector) {
            (true, true) => self.by_channel::<S, 1>(simd, &mut costs),
            (true, false) => self.by_channel::<S, 2>(simd, &mut costs),
            (false, true) => self.together::<S, 1>(simd, &mut costs),
            (false, false) => self.together::<S, 2>(simd, &mut costs),
        }
        costs
    }
}

impl<R: Real> Costs<'_, R> {
    /// Whether each channel has a path of its own.
    pub fn is_by_channel(&self) -> bool {
        self.settings.warping == Warping::Independent || self.columns[0].channels == 1
    }

    #[inline(always)]
    fn by_channel<S: Simd, const V: usize>(&self, simd: S, costs: &mut [Cost]) {
        let batch = &self.columns[self.task.columns.clone()];
        apart(
            simd,
            #[inline(always)]
            || {
                for channel in 0..batch[0].channels {
                    let mut kernel = Kernel::<S, R, V>::new(
                        simd,
                        batch,
                        channel..channel + 1,
                        self.settings.radius,
                    );
                    for (row, costs) in
                        self.task.rows.clone().zip(costs.chunks_exact_mut(batch.len()))
                    {
                        kernel.fill::<{ form::ONE_CHANNEL }>(&self.rows[row]);
                        for (lane, cost) in costs.iter_mut().enumerate() {
                            cost.0 += kernel.cost::<{ form::ONE_CHANNEL }>(lane).0;
                        }
                    }
                }
            },
        );
    }

    /// Each pair alone decides which form it gets, so its bits never depend on its batch.
    #[inline(always)]
    fn together<S: Simd, const V: usize>(&self, simd: S, costs: &mut [Cost]) {
        let batch = &self.columns[self.task.columns.clone()];
        apart(
            simd,
            #[inline(always)]
            || {
                let mut kernel =
                    Kernel::<S, R, V>::new(simd, batch, 0..batch[0].channels, self.settings.radius);
                let mut doubtful = Vec::new();
                for (row, costs) in self.task.rows.clone().zip(costs.chunks_exact_mut(batch.len()))
                {
                    let series = &self.rows[row];
                    kernel.fill::<{ form::PRODUCTS }>(series);
                    for lane in 0..self.task.columns_of(self.block, row).len() {
                        costs[lane] = kernel.cost::<{ form::PRODUCTS }>(lane);
                        if !series.is_accurate(&batch[lane], costs[lane]) {
                            doubtful.push(lane);
                        }
                    }
                    if !doubtful.is_empty() {
                        kernel.fill::<{ form::DIFFERENCES }>(series);
                        for lane in doubtful.drain(..) {
                            costs[lane] = kernel.cost::<{ form::DIFFERENCES }>(lane);
                        }
                    }
                }
            },
        );
    }
}
