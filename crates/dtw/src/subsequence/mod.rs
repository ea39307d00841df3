//! Finds where a short query occurs in long takes.
//!
//! This is DTW with a free start and a free end in the take. A take is divided into a limited number
//! of zones, so memory does not grow with its length. A fast pass gives each zone a lower bound on
//! the cost of the matches that end in it. Only a zone whose bound is the least of all is then
//! computed exactly, and so the result is that of computing everything.

mod exact;
mod frames;
mod screen;
mod zones;

use std::ops::Range;

use ndarray::ArrayView2;
use nnksc_core::{Cost, Distance, Progress, Result};
use rayon::prelude::*;

use crate::level::Level;
use frames::Frames;
use zones::{Zones, cheapest};

/// Screening pays once the takes have so many times the frames of the matches that are wanted.
const SCREENING_RATIO: usize = 4;

/// A stretch of a take that is like the query.
#[derive(Clone, Debug, PartialEq)]
pub struct Occurrence {
    /// The position of the take.
    pub take: usize,
    pub frames: Range<usize>,
    /// The DTW distance between the query and those frames.
    pub distance: Distance,
}

/// What the passes over one take work on.
#[derive(Clone, Copy)]
struct Pair<'a> {
    query: Frames<'a>,
    take: Frames<'a>,
    level: Level,
    progress: &'a dyn Progress,
}

/// The `top` best matches of a query in some takes, the best first. No two share a frame: each is
/// the best in what the better ones have left. Of equal ones, the earliest comes first.
///
/// Each series is frames × channels. All must have at least one frame, the same channels, and no
/// value beyond ±1e100. `progress` advances by the takes' frames, and only it can make this fail.
pub fn occurrences(
    query: ArrayView2<f64>,
    takes: &[ArrayView2<f64>],
    top: usize,
    level: Level,
    progress: &dyn Progress,
) -> Result<Vec<Occurrence>> {
    let query = query.as_standard_layout();
    let takes: Vec<_> = takes.iter().map(|take| take.as_standard_layout()).collect();
    let frames: usize = takes.iter().map(|take| take.nrows()).sum();
    let is_screened = frames / query.nrows() / SCREENING_RATIO >= top;
    let is_quick = crate::is_quick(frames.saturating_mul(query.nrows()) as u64, query.ncols());
    let searches =
        takes.par_iter().with_min_len(if is_quick { usize::MAX } else { 1 }).map(|take| {
            let pair =
                Pair { query: Frames::new(&query), take: Frames::new(take), level, progress };
            if is_screened { Zones::screened(pair) } else { Zones::exact(pair) }
        });
    let mut searches = searches.collect::<Result<Vec<_>>>()?;

    let mut found = Vec::new();
    while found.len() < top
        && let Some(take) = cheapest(searches.iter().map(Zones::least_cost))
    {
        if let Some((cost, frames)) = searches[take].take_best()? {
            found.push(Occurrence { take, frames, distance: Cost(cost).distance() });
        }
    }
    Ok(found)
}
