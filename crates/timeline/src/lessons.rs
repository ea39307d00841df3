//! Turns marked takes into what is learned from: bouts in steps, and a balanced sample of the steps.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::bout::{Gaps, MarkedTake};

/// The shortest class usually lasts at least so many steps.
const STEPS_IN_SHORTEST: usize = 6;
/// A longer step would blur the starts and ends of lasting activities.
const MAX_STEP_SECONDS: f64 = 1.0 / 3.0;
/// Without a rate, so many frames are taken for a second.
const ASSUMED_RATE: f64 = 100.0;
/// About so many steps are learned from, which bounds the time and memory of the regression.
const MAX_EXAMPLES: f64 = 3000.0;
/// Unexamined frames together weigh this share of the lightest class, however many they are. So
/// they cannot outweigh a class that also occurs among them.
const WEIGHT_OF_UNEXAMINED: f64 = 0.3;

/// A bout in steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub steps: Range<usize>,
    /// The position of its class, or of having none, among those that occur in training.
    pub state: usize,
}

/// A step that the regression learns from.
#[derive(Clone, Copy)]
pub(crate) struct Example {
    pub take: usize,
    pub step: usize,
    pub state: usize,
    /// It is 0 in the first half of a bout, and 1 in the second. Idle steps have no halves.
    pub half: Option<usize>,
    pub weight: f64,
}

pub(crate) struct Lessons {
    /// The frames in a step.
    pub step: usize,
    /// The class of each state. Idling comes first, if it occurs.
    pub classes: Vec<Option<usize>>,
    /// The bouts of each take.
    pub runs: Vec<Vec<Run>>,
}

impl Lessons {
    /// There are none unless some bout has a class.
    pub fn new(takes: &[MarkedTake], rate: Option<f64>) -> Option<Self> {
        let bouts = || takes.iter().flat_map(|take| &take.bouts);
        let median_length = |class: usize| {
            let of_class = bouts().filter(|bout| bout.class == Some(class));
            let mut lengths: Vec<_> = of_class.map(|bout| bout.frames.len()).collect();
            lengths.sort_unstable();
            lengths[lengths.len() / 2]
        };
        let classes: BTreeSet<_> = bouts().filter_map(|bout| bout.class).collect();
        let shortest = classes.iter().copied().map(median_length).min()?;
        let longest_step = (rate.unwrap_or(ASSUMED_RATE) * MAX_STEP_SECONDS) as usize;
        let step = 1 << (shortest / STEPS_IN_SHORTEST).min(longest_step).max(1).ilog2();

        let nearest = |frame: usize| (frame + step / 2) / step;
        // A gap that rounds to nothing is a slip of the table, and no rest.
        let is_kept = |frames: &Range<usize>, class: Option<usize>| {
            class.is_some() || nearest(frames.start) < nearest(frames.end)
        };
        let kept = bouts().filter(|bout| is_kept(&bout.frames, bout.class));
        let classes = Vec::from_iter(BTreeSet::from_iter(kept.map(|bout| bout.class)));
        let runs_of = |take: &MarkedTake| {
            let last = (take.values.nrows() - 1) / step;
            let kept = take.bouts.iter().filter(|bout| is_kept(&bout.frames, bout.class));
            let runs = kept.map(|bout| {
                let start = nearest(bout.frames.start).min(last);
                let state = classes.partition_point(|&class| class < bout.class);
                Run { steps: start..nearest(bout.frames.end).max(start + 1), state }
            });
            runs.collect()
        };
        let runs = takes.iter().map(runs_of).collect();
        Some(Self { step, classes, runs })
    }

    /// Steps at even intervals, in the order of their takes and times. A half that is four times as
    /// common as another weighs twice as much in all, so that rare actions are not drowned.
    pub fn examples(&self, gaps: Gaps) -> Vec<Example> {
        let slot = |example: &Example| 2 * example.state + example.half.unwrap_or(0);
        let mut counts = vec![0.0_f64; 2 * self.classes.len()];
        self.all_steps().for_each(|example| counts[slot(&example)] += 1.0);
        let per_root = MAX_EXAMPLES / counts.iter().map(|count| count.sqrt()).sum::<f64>();

        let mut credits = vec![0.5; counts.len()];
        let mut examples = Vec::new();
        for example in self.all_steps() {
            let share = per_root / counts[slot(&example)].sqrt();
            let credit = &mut credits[slot(&example)];
            *credit += share.min(1.0);
            if *credit >= 1.0 {
                *credit -= 1.0;
                examples.push(Example { weight: share.max(1.0), ..example });
            }
        }
        if gaps == Gaps::Unexamined {
            self.lighten_gaps(&mut examples);
        }
        examples.sort_by_key(|example| (example.take, example.step));
        examples
    }

    fn lighten_gaps(&self, examples: &mut [Example]) {
        let mut totals = vec![0.0; self.classes.len()];
        examples.iter().for_each(|example| totals[example.state] += example.weight);
        let of_classes = totals.iter().zip(&self.classes).filter(|(_, class)| class.is_some());
        let lightest = of_classes.map(|(&total, _)| total).fold(f64::INFINITY, f64::min);
        for example in examples.iter_mut().filter(|example| example.half.is_none()) {
            example.weight *= (WEIGHT_OF_UNEXAMINED * lightest / totals[example.state]).min(1.0);
        }
    }

    fn all_steps(&self) -> impl Iterator<Item = Example> {
        let takes = self.runs.iter().enumerate();
        let runs = takes.flat_map(|(take, runs)| runs.iter().map(move |run| (take, run)));
        runs.flat_map(move |(take, &Run { ref steps, state })| {
            let middle = steps.start + first_half(steps.len());
            steps.clone().map(move |step| {
                let half = self.classes[state].map(|_| usize::from(step >= middle));
                Example { take, step, state, half, weight: 1.0 }
            })
        })
    }
}

/// The steps in the first half of a bout.
pub(crate) fn first_half(steps: usize) -> usize {
    steps.div_ceil(2)
}
