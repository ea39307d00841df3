//! A warp says, for each phase, what share of a recording has passed. It never goes back, and
//! runs from 0 to 1.

use crate::curves::{PHASES, even_shares, neighbours};

/// At an even pace, a warp moves on by so many positions in a phase.
const EVEN_STEP: usize = 3;
/// It can pause, and can hurry up to four times.
const MAX_STEP: usize = 4 * EVEN_STEP;
/// The evenly spaced positions in a recording that a phase can be matched with.
pub(crate) const POSITIONS: usize = (PHASES - 1) * EVEN_STEP + 1;
/// A phase is never further from its place at an even pace than this, which is 35% of a recording.
const REACH: usize = 35 * EVEN_STEP;
/// How often a path's steps are averaged with their neighbours. That blurs it by four phases, so it
/// cannot bend around a short difference.
const SMOOTHINGS: usize = 30;

/// The positions that a phase can be matched with.
pub(crate) fn reachable(phase: usize) -> std::ops::Range<usize> {
    let even = phase * EVEN_STEP;
    even.saturating_sub(REACH)..(even + REACH + 1).min(POSITIONS)
}

/// A move from one phase to the next.
struct Step {
    /// The time that it covers on both sides, so that skipping frames is not free.
    length: f32,
    penalty: f32,
}

impl Step {
    fn new(positions: usize, stiffness: f32) -> Self {
        let pace = positions as f32 / EVEN_STEP as f32;
        Self { length: pace.midpoint(1.0), penalty: stiffness * (pace.sqrt() - 1.0).powi(2) }
    }

    #[inline(always)]
    fn total(&self, origin: f32, cost: f32) -> f32 {
        origin + self.length * cost + self.penalty
    }
}

/// The cheapest warp through costs of phases × positions, smoothed.
///
/// Plain DTW changes its pace for nothing, and so hides a difference of size by lingering beside
/// it. Here each step pays for how far its pace is from even, times `stiffness`.
pub(crate) fn cheapest(costs: &[[f32; POSITIONS]], stiffness: f32) -> Vec<f64> {
    let steps: [_; MAX_STEP + 1] = std::array::from_fn(|positions| Step::new(positions, stiffness));
    // Each row has a border of positions that are never reached, so that no step is a special case.
    let width = MAX_STEP + POSITIONS;
    let mut totals = vec![f32::INFINITY; PHASES * width];
    totals[MAX_STEP] = 0.0;
    nnksc_core::vectorized(
        #[inline(always)]
        || {
            for phase in 1..PHASES {
                let (before, current) = totals[(phase - 1) * width..].split_at_mut(width);
                let reached = reachable(phase);
                let costs = &costs[phase][reached.clone()];
                let current = &mut current[MAX_STEP..][reached.clone()];
                let origins = before[reached.start..].array_windows::<{ MAX_STEP + 1 }>();
                for ((total, origins), &cost) in current.iter_mut().zip(origins).zip(costs) {
                    let mut least = f32::INFINITY;
                    for (step, origin) in steps.iter().zip(origins.iter().rev()) {
                        let through = step.total(*origin, cost);
                        least = if through < least { through } else { least };
                    }
                    *total = least;
                }
            }
        },
    );

    let mut warp = vec![0.0; PHASES];
    let mut position = POSITIONS - 1;
    for phase in (1..PHASES).rev() {
        warp[phase] = position as f64 / (POSITIONS - 1) as f64;
        let through = |&step: &usize| {
            let origin = totals[(phase - 1) * width + MAX_STEP + position - step];
            steps[step].total(origin, costs[phase][position])
        };
        let cheapest = (0..=MAX_STEP).min_by(|a, b| through(a).total_cmp(&through(b)));
        position -= cheapest.expect("there are steps");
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
