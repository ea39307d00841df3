//! A warp says, for each phase, what share of a recording has passed. It never goes back, and
//! runs from 0 to 1.

use ndarray::Array2;

use crate::curves::{PHASES, even_shares, neighbours};

/// At an even pace, a warp moves on by so many positions in a phase.
const EVEN_STEP: usize = 3;
/// It can pause, and can hurry up to four times.
const MAX_STEP: usize = 4 * EVEN_STEP;
/// The evenly spaced positions in a recording that a phase can be matched with.
pub(crate) const POSITIONS: usize = (PHASES - 1) * EVEN_STEP + 1;
/// A phase is never further from its place at an even pace than this, which is 35% of a recording.
const REACH: usize = 35 * EVEN_STEP;
/// How often a path's steps are averaged with their neighbours.
const SMOOTHINGS: usize = 8;

/// The positions that a phase can be matched with.
pub(crate) fn reachable(phase: usize) -> std::ops::Range<usize> {
    let even = phase * EVEN_STEP;
    even.saturating_sub(REACH)..(even + REACH + 1).min(POSITIONS)
}

/// The cheapest warp through costs of phases × positions, smoothed.
///
/// Plain DTW changes its pace for nothing, and so hides a difference of size by lingering beside
/// it. Here each step pays for how far its pace is from even, times `stiffness`.
pub(crate) fn cheapest(costs: &Array2<f32>, stiffness: f32) -> Vec<f64> {
    // A step pays for the time that it covers on both sides, so that skipping frames is not free.
    let steps: [_; MAX_STEP + 1] = std::array::from_fn(|step| {
        let pace = step as f32 / EVEN_STEP as f32;
        (pace.midpoint(1.0), stiffness * (pace.sqrt() - 1.0).powi(2))
    });
    let costs = costs.as_slice().expect("it is row-major");
    let mut totals = vec![f32::INFINITY; PHASES * POSITIONS];
    totals[0] = 0.0;
    nnksc_core::vectorized(
        #[inline(always)]
        || {
            for phase in 1..PHASES {
                let (before, current) = totals[(phase - 1) * POSITIONS..].split_at_mut(POSITIONS);
                let reached = reachable(phase);
                for (step, &(weight, penalty)) in steps.iter().enumerate() {
                    let first = reached.start.max(step);
                    let costs = &costs[phase * POSITIONS..][first..reached.end];
                    let cells = current[first..].iter_mut().zip(&before[first - step..]).zip(costs);
                    for ((total, before), cost) in cells {
                        let through = before + weight * cost + penalty;
                        *total = if through < *total { through } else { *total };
                    }
                }
            }
        },
    );

    let mut warp = vec![0.0; PHASES];
    let mut position = POSITIONS - 1;
    for phase in (1..PHASES).rev() {
        warp[phase] = position as f64 / (POSITIONS - 1) as f64;
        let through = |&step: &usize| {
            let (weight, penalty) = steps[step];
            let before = totals[(phase - 1) * POSITIONS + position - step];
            before + weight * costs[phase * POSITIONS + position] + penalty
        };
        let cheapest =
            (0..=MAX_STEP.min(position)).min_by(|a, b| through(a).total_cmp(&through(b)));
        position -= cheapest.expect("a pause is always possible");
    }
    smoothed(warp)
}

fn smoothed(mut warp: Vec<f64>) -> Vec<f64> {
    for _ in 0..SMOOTHINGS {
        let inner =
            warp.array_windows().map(|[before, at, after]| (before + 2.0 * at + after) / 4.0);
        warp = [0.0].into_iter().chain(inner).chain([1.0]).collect();
    }
    warp
}

/// The warp that applies `inner` first, and then `outer`.
pub(crate) fn composed(outer: &[f64], inner: &[f64]) -> Vec<f64> {
    let at = |&share: &f64| {
        let (before, after, part) = neighbours(share, PHASES);
        outer[before] + part * (outer[after] - outer[before])
    };
    inner.iter().map(at).collect()
}

/// Moves the phases so that the warps' mean is the even pace. A phase is then the share of a
/// typical recording.
pub(crate) fn centre(warps: &mut [Vec<f64>]) {
    let mean_at = |phase| warps.iter().map(|warp| warp[phase]).sum::<f64>() / warps.len() as f64;
    let mean: Vec<f64> = (0..PHASES).map(mean_at).collect();
    let mut inverse = even_shares(PHASES);
    for share in &mut inverse[1..PHASES - 1] {
        let after = mean.partition_point(|passed| passed < share);
        let part = (*share - mean[after - 1]) / (mean[after] - mean[after - 1]);
        *share = ((after - 1) as f64 + part) / (PHASES - 1) as f64;
    }
    warps.iter_mut().for_each(|warp| *warp = composed(warp, &inverse));
}
