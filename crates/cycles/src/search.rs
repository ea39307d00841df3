//! Tries the guesses at a track's cycle, and decides whether the best shows a repetition.

use std::ops::{Range, RangeInclusive};

use crate::bounds::{Found, Movement, WIDEST_MARGIN, with_margins};
use crate::excursions::Excursions;
use crate::fit::{self, Fit};
use crate::frames::{Frames, Track};
use crate::pose::{Pose, straightened};
use crate::rhythm::{MIN_LAG, Rhythm, best_repeated, is_exact, liveliest, rhythms};
use crate::template::{PHASES, Template};
use crate::turns::Turn;

/// The signal is thinned to at least this many poses in each of its memories.
const POSES_PER_MEMORY: f64 = 5.0;
/// The period may be these multiples of a rough one.
const NEAR_THE_ROUGH_PERIOD: RangeInclusive<f64> = 0.7..=1.4;
/// A cycle is guessed to hold up to this many excursions.
const MOST_PEAKS: usize = 3;
/// A guess is matched and corrected so many times.
const ROUNDS: usize = 3;
/// Drift is what is slower than this many of the longest guess.
const DRIFT_PERIODS: usize = 2;
/// The cycle of a long track is first looked for in so many of its poses.
const EXCERPT: usize = 768;
/// So many cycles in the excerpt make a template for the whole track.
const CYCLES_IN_EXCERPT: usize = 5;
/// That template may lose this much of its quality on the whole track.
const MAY_LOSE: f32 = 0.15;
/// The quality that clear excursions are given.
const QUALITY_OF_EXCURSIONS: f32 = 0.8;

/// What is taken for a repetition.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Evidence {
    Any,
    /// Filtered noise swings too, so only a steady rhythm counts in a filtered signal.
    Rhythm,
}

pub(crate) struct Search {
    track: Track,
    frame_count: usize,
    /// The signal's memory, in poses.
    memory: usize,
    /// In poses.
    rough_period: Option<f64>,
    evidence: Evidence,
}

/// A stretch that may be one cycle.
struct Guess {
    poses: Range<usize>,
    /// The peak of the autocorrelation that suggested it.
    rhythm: Option<Rhythm>,
}

impl Search {
    /// The `memory` and the `rough_period` are in frames.
    pub fn cycles(
        frames: &Frames,
        scales: &[f64],
        memory: f64,
        rough_period: Option<usize>,
        evidence: Evidence,
    ) -> Found {
        let frames_per_pose = match rough_period {
            Some(period) => (period / PHASES).max(1),
            None => ((memory / POSES_PER_MEMORY) as usize).max(1),
        };
        if frames.count() / frames_per_pose < 2 * MIN_LAG {
            return Found::default();
        }
        let in_poses = |frames: f64| frames / frames_per_pose as f64;
        let search = Self {
            track: frames.track(scales, frames_per_pose),
            frame_count: frames.count(),
            memory: (in_poses(memory).round() as usize).clamp(1, PHASES),
            rough_period: rough_period.map(|period| in_poses(period as f64)),
            evidence,
        };
        search.by_excerpt().unwrap_or_else(|| search.in_whole())
    }

    /// Spares a long track the trial of every guess. It gives nothing if the excerpt cannot tell.
    fn by_excerpt(&self) -> Option<Found> {
        let poses = &self.track.poses;
        if poses.len() < 2 * EXCERPT {
            return None;
        }
        let excerpt = &poses[liveliest(poses, self.memory, EXCERPT)];
        let Some(fit) = self.best_fit(excerpt) else {
            let is_noise = self.evidence == Evidence::Rhythm
                || Excursions::new(excerpt, self.memory).is_restless();
            return is_noise.then(Found::default);
        };
        if fit.turns.len() < CYCLES_IN_EXCERPT {
            return None;
        }
        let drift = (DRIFT_PERIODS + 1) * fit.period;
        let whole = Fit::new(fit.alignment.template, fit.period, poses, &self.track, 1, drift)?;
        (whole.quality >= fit.quality - MAY_LOSE).then(|| self.cycles_of(&whole))
    }

    fn in_whole(&self) -> Found {
        let fit = self.best_fit(&self.track.poses);
        if self.evidence == Evidence::Any
            && self.rough_period.is_none()
            && let Some(movements) = Excursions::new(&self.track.poses, self.memory).movements()
            && fit.as_ref().is_none_or(|fit| fit.gives_way_to(movements.len()))
        {
            let frame_at = |pose: usize| (pose * self.track.frames_per_pose) as f64;
            let movements = movements.into_iter().map(|poses| Movement {
                frames: frame_at(poses.start)..frame_at(poses.end),
                is_partial: false,
            });
            let cycles = with_margins(&Vec::from_iter(movements), WIDEST_MARGIN, self.frame_count);
            return Found { cycles, quality: QUALITY_OF_EXCURSIONS };
        }
        fit.map_or_default(|fit| self.cycles_of(&fit))
    }

    fn allows(&self, period: usize) -> bool {
        let is_near = |rough| NEAR_THE_ROUGH_PERIOD.contains(&(period as f64 / rough));
        period >= MIN_LAG && self.rough_period.is_none_or(is_near)
    }

    fn guesses(&self, poses: &[Pose]) -> Vec<Guess> {
        let rhythms = rhythms(&straightened(poses.to_vec()), |lag| self.allows(lag));
        let of_rhythm = |&rhythm: &Rhythm| Guess {
            poses: best_repeated(poses, rhythm.lag),
            rhythm: Some(rhythm),
        };
        if is_exact(&rhythms, poses.len()) {
            return vec![of_rhythm(&rhythms[0])];
        }
        let mut guesses = Vec::from_iter(rhythms.iter().map(of_rhythm));
        if self.evidence == Evidence::Any {
            let excursions = Excursions::new(poses, self.memory);
            let runs = (1..=MOST_PEAKS).filter_map(|count| excursions.typical(count));
            let rough = self.rough_period.map(|period| period.round() as usize);
            let rough = rough.filter(|period| (MIN_LAG..poses.len()).contains(period));
            let stretches = runs.chain(rough.map(|period| best_repeated(poses, period)));
            let allowed = stretches.filter(|stretch| self.allows(stretch.len()));
            guesses.extend(allowed.map(|poses| Guess { poses, rhythm: None }));
        }
        guesses
    }

    fn best_fit(&self, poses: &[Pose]) -> Option<Fit> {
        let guesses = self.guesses(poses);
        let has_rhythm =
            guesses.iter().filter_map(|guess| guess.rhythm).any(|rhythm| rhythm.is_sure);
        if !has_rhythm && self.evidence == Evidence::Rhythm {
            return None;
        }
        // With a drift of its own, a short cycle could explain the swing of a longer one.
        let drift = DRIFT_PERIODS * guesses.iter().map(|guess| guess.poses.len()).max()?;
        let fit = |guess: Guess| {
            let period = guess.poses.len();
            let template = Template::new(&poses[guess.poses]);
            let mut fit = Fit::new(template, period, poses, &self.track, ROUNDS, drift)?;
            fit.rhythm = guess.rhythm;
            Some(fit)
        };
        fit::best(guesses.into_iter().filter_map(fit).collect()).filter(|best| {
            match self.evidence {
                Evidence::Any => best.is_beyond_chance(has_rhythm),
                Evidence::Rhythm => best.keeps_time(),
            }
        })
    }

    fn cycles_of(&self, fit: &Fit) -> Found {
        let frames = self.track.poses.len() * self.track.frames_per_pose;
        let frames_per_step = frames as f64 / fit.alignment.path.len() as f64;
        let movement = |Turn { phases, steps, is_partial, .. }: &Turn| {
            let frame_at = |phase, step| fit.alignment.time_at(phase, step) * frames_per_step;
            let frames = frame_at(phases.start, steps.start)..frame_at(phases.end, steps.end);
            Movement { frames, is_partial: *is_partial }
        };
        let moving = fit.turns[0].phases.len() as f64;
        let margin = ((PHASES as f64 - moving) / 2.0 / moving).min(WIDEST_MARGIN);
        let movements = Vec::from_iter(fit.turns.iter().map(movement));
        Found {
            cycles: with_margins(&movements, margin, self.frame_count),
            quality: fit.mean_quality(),
        }
    }
}
