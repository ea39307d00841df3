//! Lloyd's k-means among points, from a k-means++ start.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use nnksc_core::Seed;
use nnksc_gram::dense::product;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::kernel::squared_lengths;

/// The centres only have to cover the points.
const MAX_ROUNDS: usize = 10;
/// The squared distance of every point before there is a centre. A sum of many is still finite.
const FAR: f64 = 1e200;

/// Returns `count` centres, or fewer if the points have no more distinct values.
pub(crate) fn centres(points: ArrayView2<f64>, count: usize, seed: Seed) -> Array2<f64> {
    let chosen = seed_points(points, count, seed);
    let mut centres = points.select(Axis(0), &chosen).as_standard_layout().into_owned();
    let chunks: Vec<_> = points.axis_chunks_iter(Axis(0), 128).collect();
    for _ in 0..MAX_ROUNDS {
        let squares = squared_lengths(centres.view());
        let assignments = chunks.par_iter().flat_map_iter(|chunk| {
            let products = product(chunk.view(), centres.t());
            products.rows().into_iter().map(|row| nearest(row, &squares)).collect::<Vec<_>>()
        });
        let assignments: Vec<_> = assignments.collect();
        let mut counts = vec![0.0; chosen.len()];
        for (centre, point) in assignments.into_iter().zip(points.rows()) {
            counts[centre] += 1.0;
            centres
                .row_mut(centre)
                .zip_mut_with(&point, |mean, value| *mean += (value - *mean) / counts[centre]);
        }
    }
    centres
}

/// Draws each point in proportion to its squared distance from those drawn before.
fn seed_points(points: ArrayView2<f64>, count: usize, seed: Seed) -> Vec<usize> {
    let mut random = seed.generator();
    let mut chosen = Vec::new();
    let mut gaps: Vec<_> = (0..points.nrows()).map(|row| (row, FAR)).collect();
    while chosen.len() < count
        && let Ok(&(next, _)) = gaps.choose_weighted(&mut random, |&(_, gap)| gap)
    {
        chosen.push(next);
        let centre = points.row(next);
        gaps.par_iter_mut().with_min_len(4096).for_each(|(row, gap)| {
            *gap = gap.min(points.row(*row).iter().zip(centre).map(|(a, b)| (a - b).powi(2)).sum())
        });
    }
    chosen
}

/// Finds the nearest centre from a point's products with the centres, and their squared lengths.
fn nearest(products: ArrayView1<f64>, squares: &[f64]) -> usize {
    let gaps = products.into_iter().zip(squares).map(|(product, square)| square - 2.0 * product);
    let (nearest, _) = gaps.enumerate().fold((0, f64::INFINITY), |(best, least), (centre, gap)| {
        if gap < least { (centre, gap) } else { (best, least) }
    });
    nearest
}
