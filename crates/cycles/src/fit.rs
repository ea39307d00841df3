//! How well one template explains a movement, and which of several is its cycle.

use std::array;

use crate::frames::Track;
use crate::pose::{DIRECTIONS, Pose, mean, mean_square, resampled, variance};
use crate::rhythm::Rhythm;
use crate::template::{Alignment, PHASES, Template};
use crate::turns::{Turn, turns};

/// Fewer cycles can keep time by chance.
const LEAST_CYCLES: usize = 4;

pub(crate) struct Fit {
    pub alignment: Alignment,
    pub turns: Vec<Turn>,
    /// The poses in a cycle at the template's own pace.
    pub period: usize,
    /// The peak of the autocorrelation at about that period.
    pub rhythm: Option<Rhythm>,
    /// The share of the variance that the template explains.
    pub quality: f32,
    /// The same if each cycle is only stretched evenly. Noise can be warped to fit, but not so.
    rigid_quality: f32,
    /// The variance at the template's steps, without drift.
    variance: f32,
    /// The variance that is too quick for those steps.
    too_quick: f32,
    /// How many other guesses have led to the same number of cycles.
    seconded: usize,
}

impl Fit {
    /// Fits a template of `period` poses to some of a track's. It needs two cycles. The drift is
    /// what is slower than `drift` poses.
    pub fn new(
        template: Template,
        period: usize,
        poses: &[Pose],
        track: &Track,
        rounds: usize,
        drift: usize,
    ) -> Option<Self> {
        let movement = resampled(poses, poses.len() * PHASES / period);
        let too_quick = variance(poses) - variance(&movement);
        let alignment = template.aligned(movement, rounds, drift * PHASES / period);
        let turns = turns(&alignment, track);
        if turns.len() < 2 {
            return None;
        }
        let mut even_path = alignment.path.clone();
        for Turn { steps, .. } in &turns {
            let (first, last) = (even_path[steps.start], even_path[steps.end - 1]);
            let pace = (last - first) as f32 / (steps.len() - 1) as f32;
            for (phase, step) in even_path[steps.clone()].iter_mut().zip(0_i32..) {
                *phase = first + (pace * step as f32 + 0.5) as u32 as usize;
            }
        }
        let steps = &alignment.steps;
        let variance = variance(steps);
        // A template fits the few cycles that it was made of better than it would fit others.
        let optimism = alignment.turns() / (alignment.turns() - 1.0);
        let quality = |template: &Template, path: &[usize]| {
            let misses = steps.iter().zip(path).map(|(&step, &phase)| step - template.at(phase));
            1.0 - optimism * mean_square(misses) / variance
        };
        let rigid_quality = quality(&alignment.template.refitted(steps, &even_path), &even_path);
        let quality = quality(&alignment.template, &alignment.path);
        Some(Self {
            alignment,
            turns,
            period,
            rhythm: None,
            quality,
            rigid_quality,
            variance,
            too_quick,
            seconded: 0,
        })
    }

    pub fn mean_quality(&self) -> f32 {
        self.quality.midpoint(self.rigid_quality)
    }

    fn correlation(&self) -> f32 {
        self.rhythm.map_or(0.0, |rhythm| rhythm.correlation)
    }

    fn has_sure_rhythm(&self) -> bool {
        self.turns.len() >= LEAST_CYCLES && self.rhythm.is_some_and(|rhythm| rhythm.is_sure)
    }

    /// Whether it has so steady a rhythm as no filter makes of noise.
    pub fn keeps_time(&self) -> bool {
        const LEAST_CORRELATION: f32 = 0.2;
        const LEAST_QUALITY: f32 = 0.5;
        /// A filter rings for a few cycles, so this over their number is needed too.
        const RINGING: f32 = 3.0;

        let count = self.turns.len() as f32;
        let by_chance = count.sqrt().recip().max(RINGING / count);
        self.has_sure_rhythm()
            && self.correlation() >= by_chance.max(LEAST_CORRELATION)
            && self.mean_quality() > LEAST_QUALITY
    }

    /// Whether it fits better than noise would. `has_rhythm` says whether any guess had a sure one.
    pub fn is_beyond_chance(&self, has_rhythm: bool) -> bool {
        /// The swings of noise differ in size.
        const FOR_UNEVENNESS: f32 = 0.7;
        /// Along one line, any swing is like any other.
        const FOR_STRAIGHTNESS: f32 = 0.25;
        /// Chance makes a few swings alike, so this is divided by their number.
        const FOR_FEW_CYCLES: f32 = 0.4;
        /// Above this correlation, the fit shares in the rhythm.
        const SOME_CORRELATION: f32 = 0.15;
        /// In noise, each guess leads to another count, unless that is small.
        const AGREEING_GUESSES: usize = 2;
        const LEAST_IF_BACKED: f32 = 0.18;
        const LEAST_OTHERWISE: f32 = 0.38;
        /// One whole cycle and a piece show a repetition only if they are this much alike.
        const LEAST_QUALITY_OF_A_PIECE: f32 = 0.85;

        let whole_cycles = self.turns.iter().filter(|turn| !turn.is_partial).count();
        if whole_cycles < 2 && self.quality < LEAST_QUALITY_OF_A_PIECE {
            return false;
        }
        let by_chance = FOR_UNEVENNESS * self.unevenness()
            + FOR_STRAIGHTNESS * self.straightness()
            + FOR_FEW_CYCLES / self.turns.len() as f32;
        let is_backed = has_rhythm && self.correlation() > SOME_CORRELATION
            || self.seconded >= AGREEING_GUESSES && self.turns.len() >= LEAST_CYCLES;
        self.mean_quality() - by_chance > if is_backed { LEAST_IF_BACKED } else { LEAST_OTHERWISE }
    }

    /// The deviation of the cycles' spreads, as a share of their mean.
    fn unevenness(&self) -> f32 {
        let sum_of = |power| self.turns.iter().map(|turn| turn.spread.powi(power)).sum::<f32>();
        (self.turns.len() as f32 * sum_of(2) / sum_of(1).powi(2) - 1.0).max(0.0).sqrt()
    }

    /// One over the number of directions that the movement fills.
    fn straightness(&self) -> f32 {
        let steps = &self.alignment.steps;
        let middle = mean(steps);
        let products: [Pose; DIRECTIONS] = array::from_fn(|direction| {
            let swings = steps.iter().map(|&step| step - middle);
            swings.map(|swing| swing * swing.along[direction]).sum()
        });
        let total = self.variance * steps.len() as f32;
        products.map(Pose::squared).iter().sum::<f32>() / total.powi(2)
    }

    /// Whether so many clear excursions from rest are a better account than its cycles.
    pub fn gives_way_to(&self, excursions: usize) -> bool {
        const CLEAR_QUALITY: f32 = 0.85;
        const CLEAR_RIGID_QUALITY: f32 = 0.6;
        const CLEAR_CORRELATION: f32 = 0.6;

        let is_clear = self.quality >= CLEAR_QUALITY && self.rigid_quality > CLEAR_RIGID_QUALITY;
        let misses_unlike_ones = !is_clear && excursions >= self.turns.len();
        let splits_two_peaks =
            excursions == 1 && self.turns.len() == 2 && self.correlation() < CLEAR_CORRELATION;
        misses_unlike_ones || splits_two_peaks
    }

    fn residual(&self) -> f32 {
        /// Warping hides much of a wrong template's misfit, so the rigid fit has this part.
        const RIGID_PART: f32 = 0.4;

        (1.0 - self.quality + RIGID_PART * (self.quality - self.rigid_quality)) * self.variance
    }

    fn unexplained(&self) -> f32 {
        self.residual() + self.too_quick
    }

    /// How much more each cycle misses the template as the next but one does than as the next.
    /// It is near 0 for true cycles, and up to 2 for the two halves of one.
    fn alternation(&self) -> f32 {
        /// Misses are summed within so many parts of a cycle.
        const PARTS: usize = 4;

        let Alignment { steps, path, template, .. } = &self.alignment;
        let misses = Vec::from_iter(self.turns.iter().map(|turn| {
            let mut sums = [Pose::default(); PARTS];
            for step in turn.steps.clone() {
                let part = (path[step] - turn.phases.start) * PARTS / turn.phases.len();
                sums[part] += steps[step] - template.at(path[step]);
            }
            let length = sums.map(Pose::squared).iter().sum::<f32>().sqrt();
            sums.map(|sum| sum * length.max(f32::MIN_POSITIVE).recip())
        }));
        let likeness = |lag: usize| {
            let pairs = misses.as_flattened().iter().zip(misses[lag..].as_flattened());
            pairs.map(|(&a, &b)| a.dot(b)).sum::<f32>() / (misses.len() - lag) as f32
        };
        likeness(2) - likeness(1)
    }

    /// Whether its cycles are poor ones that alternate, and the `longer` ones their pairs.
    fn has_halves_of(&self, longer: &Self) -> bool {
        const POOR_QUALITY: f32 = 0.8;
        const LEAST_ALTERNATION: f32 = 0.2;

        longer.turns.len() >= LEAST_CYCLES
            && self.turns.len().abs_diff(2 * longer.turns.len()) <= 1 + longer.turns.len() / 4
            && self.mean_quality() < POOR_QUALITY
            && self.alternation() > LEAST_ALTERNATION
    }

    /// Whether its cycles are the repetitions, and the `shorter` ones only their parts. Two cycles
    /// fit as well as one, so it must explain clearly more, or keep better time.
    fn outdoes(&self, shorter: &Self) -> bool {
        /// A correlation leads clearly, or slightly, if it is higher by so much.
        const CLEAR_LEAD: f32 = 0.15;
        const SLIGHT_LEAD: f32 = 0.05;
        /// With a clear lead and this correlation, it may leave this share more unexplained.
        const STRONG_CORRELATION: f32 = 0.4;
        const MAY_LOSE: f32 = 0.2;
        /// With a slight lead, it is enough that its rigid misfit is smaller by this factor.
        const RIGID_FACTOR: f32 = 2.5;
        /// Otherwise it must gain this share of its residual, and the next over its cycles.
        const LEAST_GAIN: f32 = 0.25;
        const GAIN_BY_CHANCE: f32 = 2.0;
        /// It needs only this share of that gain with twice a slight lead.
        const WITH_LEAD: f32 = 0.35;
        /// Less than this share of the variance is no difference.
        const NEGLIGIBLE: f32 = 0.01;

        let gain = shorter.unexplained() - self.unexplained();
        let lead = self.correlation() - shorter.correlation();
        if lead >= CLEAR_LEAD && self.correlation() >= STRONG_CORRELATION && self.turns.len() > 2 {
            return gain > -MAY_LOSE * self.residual();
        }
        let joins_halves = gain > -MAY_LOSE * self.residual() && shorter.has_halves_of(self);
        let keeps_better_time = lead >= CLEAR_LEAD && self.has_sure_rhythm() && gain > 0.0;
        let is_more_rigid = lead > SLIGHT_LEAD
            && 1.0 - shorter.rigid_quality > RIGID_FACTOR * (1.0 - self.rigid_quality) + NEGLIGIBLE
            && self.quality >= shorter.quality - NEGLIGIBLE / 2.0;
        let needed = (LEAST_GAIN + GAIN_BY_CHANCE / self.alignment.turns()) * self.residual();
        let needed = if lead > 2.0 * SLIGHT_LEAD { WITH_LEAD * needed } else { needed };
        joins_halves
            || keeps_better_time
            || is_more_rigid
            || gain > needed.max(NEGLIGIBLE * self.variance)
    }
}

/// The fit with the shortest cycles, unless longer ones outdo it.
pub(crate) fn best(mut fits: Vec<Fit>) -> Option<Fit> {
    /// Fits whose numbers of turns are within this ratio have found the same cycle.
    const SAME_CYCLE: f32 = 0.75;

    fits.sort_by(|a, b| b.alignment.turns().total_cmp(&a.alignment.turns()));
    let counts = Vec::from_iter(fits.iter().map(|fit| fit.turns.len()));
    let mut distinct: Vec<Fit> = Vec::new();
    for mut fit in fits {
        fit.seconded = counts.iter().filter(|&&count| count == fit.turns.len()).count() - 1;
        let is_same =
            |other: &&mut Fit| fit.alignment.turns() > SAME_CYCLE * other.alignment.turns();
        let Some(same) = distinct.last_mut().filter(is_same) else {
            distinct.push(fit);
            continue;
        };
        let rhythm = if fit.correlation() > same.correlation() { fit.rhythm } else { same.rhythm };
        if fit.unexplained() < same.unexplained() {
            *same = fit;
        }
        same.rhythm = rhythm;
    }
    distinct
        .into_iter()
        .reduce(|shorter, longer| if longer.outdoes(&shorter) { longer } else { shorter })
}
