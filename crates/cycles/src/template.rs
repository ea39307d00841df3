//! One typical cycle, and the way of a whole movement round and round it.

use std::array;

use crate::pose::{
    DIRECTIONS, Pose, mean, mean_square, moving_mean, resampled, straightened, variance,
};

/// A template has so many phases.
pub(crate) const PHASES: usize = 32;
/// What it costs to stay in a phase while the body moves, as a share of the template's variance.
const COST_OF_STAYING: f32 = 0.05;
/// What it costs to skip a phase, in the same measure.
const COST_OF_SKIPPING: f32 = 0.1;
/// Staying costs less below this share of the template's mean squared step, and nothing at rest.
const SLOW: f32 = 0.25;
/// The former pose of a phase counts as so many visits, in case the phase is always skipped.
const FORMER_WEIGHT: f32 = 0.1;

pub(crate) struct Template {
    poses: [Pose; PHASES],
}

/// A movement at the pace of one step for each phase, matched to a template.
pub(crate) struct Alignment {
    pub template: Template,
    /// The movement, with its drift taken out.
    pub steps: Vec<Pose>,
    /// Each step's phase, counted on through the cycles. It never falls, and starts in the second
    /// cycle, so that the phases before it can be named.
    pub path: Vec<usize>,
    /// Each step's squared distance from the one before, as a share of the template's mean.
    pub speeds: Vec<f32>,
}

impl Template {
    pub fn new(cycle: &[Pose]) -> Self {
        let poses = resampled(cycle, PHASES);
        Self { poses: array::from_fn(|phase| poses[phase]) }
    }

    /// The mean pose of the steps in each phase. Each visit counts once, however long it lasts.
    pub fn refitted(&self, steps: &[Pose], path: &[usize]) -> Self {
        let mut sums = self.poses.map(|pose| pose * FORMER_WEIGHT);
        let mut weights = [FORMER_WEIGHT; PHASES];
        let mut rest = steps;
        for visit in path.chunk_by(|a, b| a == b) {
            let steps = rest.split_off(..visit.len()).expect("each step has a phase");
            sums[visit[0] % PHASES] += if let [step] = steps { *step } else { mean(steps) };
            weights[visit[0] % PHASES] += 1.0;
        }
        Self { poses: array::from_fn(|phase| sums[phase] * weights[phase].recip()) }
    }

    /// The phase may be counted on through the cycles.
    #[inline(always)]
    pub fn at(&self, phase: usize) -> Pose {
        self.poses[phase % PHASES]
    }

    pub fn poses(&self) -> &[Pose; PHASES] {
        &self.poses
    }

    /// The way from each phase to the next.
    pub fn moves(&self) -> [Pose; PHASES] {
        array::from_fn(|phase| self.at(phase + 1) - self.at(phase))
    }

    fn mean_squared_move(&self) -> f32 {
        mean_square(self.moves().into_iter()).max(f32::MIN_POSITIVE)
    }

    /// The squared move from a phase to the next, as a share of the mean.
    pub fn speed_at(&self, phase: usize) -> f32 {
        (self.at(phase + 1) - self.at(phase)).squared() / self.mean_squared_move()
    }

    /// Matches a movement, and then corrects the template and the drift, so many times. The drift
    /// is what is slower than `drift_steps`.
    pub fn aligned(mut self, movement: Vec<Pose>, rounds: usize, drift_steps: usize) -> Alignment {
        // A move over three steps is less noisy than one over a single step.
        let per_move = (9.0 * self.mean_squared_move()).recip();
        let speed = |step: usize| {
            let before = step.saturating_sub(2).min(movement.len() - 4);
            (movement[before + 3] - movement[before]).squared() * per_move
        };
        let speeds = Vec::from_iter((0..movement.len()).map(speed));
        let (mut steps, mut path) = (Vec::new(), Vec::new());
        for round in 0..rounds {
            let latest = if round == 0 { &movement } else { &steps };
            path = self.best_path(latest, &speeds);
            self = self.refitted(latest, &path);
            let misses = movement.iter().zip(&path).map(|(&pose, &phase)| pose - self.at(phase));
            let misses = straightened(misses.collect());
            steps = moving_mean(&misses, drift_steps);
            for ((step, miss), &phase) in steps.iter_mut().zip(misses).zip(&path) {
                *step = self.at(phase) + miss - *step;
            }
        }
        Alignment { template: self, steps, path, speeds }
    }

    /// Viterbi's method. Each step stays in its phase, goes on to the next, or skips one.
    fn best_path(&self, steps: &[Pose], speeds: &[f32]) -> Vec<usize> {
        let variance = variance(&self.poses);
        let squares = self.poses.map(Pose::squared);
        let slopes: [[f32; PHASES]; DIRECTIONS] =
            array::from_fn(|direction| self.poses.map(|pose| -2.0 * pose.along[direction]));
        let mut advances = vec![[0_u8; PHASES]; steps.len()];
        let mut totals = [0.0; PHASES];
        nnksc_core::vectorized(
            #[inline(always)]
            || {
                for ((step, speed), advances) in steps.iter().zip(speeds).zip(&mut advances) {
                    // The step's own square is the same in every phase, and so is the total that
                    // is taken off to keep the sums small.
                    let mut costs = squares;
                    for (slopes, value) in slopes.iter().zip(step.along) {
                        for phase in 0..PHASES {
                            costs[phase] += slopes[phase] * value;
                        }
                    }
                    let staying = COST_OF_STAYING * variance * (speed / SLOW).min(1.0);
                    let mut ring = [0.0; PHASES + 2];
                    ring[..2].copy_from_slice(&totals[PHASES - 2..]);
                    ring[2..].copy_from_slice(&totals);
                    for phase in 0..PHASES {
                        let stayed = ring[phase + 2] + staying;
                        let skipped = ring[phase] + COST_OF_SKIPPING * variance;
                        let (mut best, mut advance) = (ring[phase + 1], 1);
                        if stayed < best {
                            (best, advance) = (stayed, 0);
                        }
                        if skipped < best {
                            (best, advance) = (skipped, 2);
                        }
                        totals[phase] = best - ring[0] + costs[phase];
                        advances[phase] = advance;
                    }
                }
            },
        );
        let last = (0..PHASES).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
        let mut phase = last + PHASES * steps.len();
        let mut path = vec![0; steps.len()];
        for (place, advances) in path.iter_mut().zip(&advances).rev() {
            *place = phase;
            phase -= usize::from(advances[phase % PHASES]);
        }
        let surplus = (path[0] / PHASES).saturating_sub(1) * PHASES;
        path.iter_mut().for_each(|phase| *phase -= surplus);
        path
    }
}

impl Alignment {
    pub fn first(&self) -> usize {
        self.path[0]
    }

    pub fn last(&self) -> usize {
        self.path[self.path.len() - 1]
    }

    /// How often the movement goes round the template.
    pub fn turns(&self) -> f32 {
        (self.last() - self.first() + 1) as f32 / PHASES as f32
    }

    /// The first step that has reached a phase, or the number of steps.
    pub fn step_at(&self, phase: usize) -> usize {
        self.path.partition_point(|&other| other < phase)
    }

    /// The time at which a phase is reached, to a fraction of its `step`.
    pub fn time_at(&self, phase: usize, step: usize) -> f64 {
        if step == 0 || step == self.path.len() {
            return step as f64;
        }
        let beyond = |step: usize| {
            let (found, template) = (self.path[step], &self.template);
            let onward = (template.at(found + 1) - template.at(found - 1)) * 0.5;
            let ahead = (self.steps[step] - template.at(found)).dot(onward)
                / onward.squared().max(f32::MIN_POSITIVE);
            found as f64 - phase as f64 + 0.5 + f64::from(ahead.clamp(-0.49, 0.49))
        };
        let (before, after) = (beyond(step - 1), beyond(step));
        step as f64 + 0.5 - after / (after - before)
    }
}
