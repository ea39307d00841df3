//! Lloyd's k-means among points, from a k-means++ start.

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_core::Seed;
use nnksc_gram::dense::product;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::kernel::squared_lengths;

/// The centres only have to cover the points.
const MAX_ROUNDS: usize = 10;

/// Fewer than `count` where the points have no more distinct values.
pub(crate) fn centres(points: ArrayView2<f64>, count: usize, seed: Seed) -> Array2<f64> {
    let (mut random, mut chosen) = (seed.generator(), Vec::new());
    let mut gaps: Vec<_> = (0..points.nrows()).map(|at| (at, 1e200_f64)).collect();
    while let Some(&(next, _)) =
        gaps.choose_weighted(&mut random, |own| own.1).ok().filter(|_| chosen.len() < count)
    {
        chosen.push(next);
        let centre = points.row(next);
        gaps.par_iter_mut().with_min_len(4096).for_each(|(at, gap)| {
            *gap = gap.min(points.row(*at).iter().zip(centre).map(|(a, b)| (a - b).powi(2)).sum())
        });
    }
    let mut centres = points.select(Axis(0), &chosen).as_standard_layout().into_owned();
    let chunks: Vec<_> = points.axis_chunks_iter(Axis(0), 128).collect();
    for _ in 0..MAX_ROUNDS {
        let squares = squared_lengths(centres.view());
        let nearest = chunks.par_iter().flat_map_iter(|some| {
            let best = |row: ndarray::ArrayView1<f64>| {
                let gaps =
                    row.into_iter().zip(&squares).map(|(product, square)| square - 2.0 * product);
                gaps.enumerate()
                    .fold((0, f64::INFINITY), |best, own| if own.1 < best.1 { own } else { best })
                    .0
            };
            product(some.view(), centres.t()).rows().into_iter().map(best).collect::<Vec<_>>()
        });
        let mut counts = vec![0.0; chosen.len()];
        for (centre, point) in nearest.collect::<Vec<_>>().into_iter().zip(points.rows()) {
            counts[centre] += 1.0;
            centres
                .row_mut(centre)
                .zip_mut_with(&point, |mean, own| *mean += (own - *mean) / counts[centre]);
        }
    }
    centres
}
