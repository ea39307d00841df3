//! Follows one take as its frames arrive, in constant memory.

use std::collections::VecDeque;

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use crate::bout::Bout;
use crate::decoder::Decoder;
use crate::grammar::State;
use crate::labeller::Labeller;
use crate::lessons::Run;
use crate::scorer::{HISTORY, LOOKAHEAD, STEPS_PER_TASK};
use crate::signals::Excerpt;

/// A long push is taken in parts of so many tasks, which bounds the memory.
const TASKS_AT_ONCE: usize = 32;

/// Its bouts do not depend on how the frames are split into pushes.
pub struct Follower {
    /// The frames that are still needed, one after another.
    values: Vec<f64>,
    channel_count: usize,
    /// The frames so far, and how many of them have been dropped.
    frames: usize,
    dropped: usize,
    /// What each of the latest steps gives to the scores around it.
    contributions: VecDeque<Vec<f32>>,
    /// The steps whose contributions have been found, and those that have been scored.
    described: usize,
    scored: usize,
    decoder: Decoder,
}

impl Labeller {
    /// Begins a take whose frames will come bit by bit.
    pub fn follow(&self) -> Follower {
        Follower::new(&self.states)
    }

    /// The bouts of a prepared take. Each frame is in exactly one of them.
    pub fn label(&self, take: ArrayView2<f64>) -> Vec<Bout> {
        let mut follower = self.follow();
        let mut bouts = follower.push(self, take);
        bouts.extend(follower.finish(self));
        bouts
    }
}

impl Follower {
    fn new(states: &[State]) -> Self {
        Self {
            values: Vec::new(),
            channel_count: 0,
            frames: 0,
            dropped: 0,
            contributions: VecDeque::new(),
            described: 0,
            scored: 0,
            decoder: Decoder::new(states),
        }
    }

    /// Takes in prepared frames, and gives the bouts that are now settled.
    pub fn push(&mut self, labeller: &Labeller, frames: ArrayView2<f64>) -> Vec<Bout> {
        let (step, reach) = (labeller.step(), labeller.filters.reach());
        let mut runs = Vec::new();
        for part in frames.axis_chunks_iter(Axis(0), TASKS_AT_ONCE * STEPS_PER_TASK * step) {
            self.channel_count = part.ncols();
            self.values.extend(part);
            self.frames += part.nrows();
            self.describe(labeller, self.frames.saturating_sub(reach) / step);
            runs.extend(self.score(labeller, self.described.saturating_sub(LOOKAHEAD)));

            // A frame's travel is measured from the one before it.
            let needed = (self.described * step).saturating_sub(reach + 1);
            self.values.drain(..(needed - self.dropped) * self.channel_count);
            self.dropped = needed;
        }
        bouts_of(labeller, runs, self.frames)
    }

    /// Gives the remaining bouts of a take that has ended.
    pub fn finish(mut self, labeller: &Labeller) -> Vec<Bout> {
        self.describe(labeller, self.frames.div_ceil(labeller.step()));
        let mut runs = self.score(labeller, self.described);
        runs.extend(self.decoder.finish(&labeller.states));
        bouts_of(labeller, runs, self.frames)
    }

    /// Finds the contributions of the steps before `end`.
    fn describe(&mut self, Labeller { filters, scorer, .. }: &Labeller, end: usize) {
        let shape = (self.frames - self.dropped, self.channel_count);
        let values = ArrayView2::from_shape(shape, &self.values);
        let take = Excerpt { values: values.expect("all frames are as wide"), first: self.dropped };
        let starts = (self.described..end).into_par_iter().step_by(STEPS_PER_TASK);
        let task =
            |start| scorer.contributions(filters, take, start..end.min(start + STEPS_PER_TASK));
        for steps in starts.map(task).collect::<Vec<_>>() {
            self.contributions.extend(steps.rows().into_iter().map(|step| step.to_vec()));
        }
        self.described = end;
    }

    /// Hands the steps before `end` to the decoder.
    fn score(&mut self, Labeller { scorer, states, .. }: &Labeller, end: usize) -> Vec<Run> {
        let first = self.described - self.contributions.len();
        let contributions = |step: usize| self.contributions[step - first].as_slice();
        let scores = (self.scored..end).into_par_iter().with_min_len(STEPS_PER_TASK);
        let scores = scores.map(|step| scorer.scores(step, self.described, contributions));
        let scores: Vec<_> = scores.collect();
        self.scored = end;
        self.contributions.drain(..end.saturating_sub(HISTORY) - first);
        scores.iter().flat_map(|scores| self.decoder.push(states, scores)).collect()
    }
}

fn bouts_of(labeller: &Labeller, runs: Vec<Run>, frames: usize) -> Vec<Bout> {
    let bout = |Run { steps, state }| Bout {
        frames: steps.start * labeller.step()..frames.min(steps.end * labeller.step()),
        class: labeller.states[state].class,
    };
    runs.into_iter().map(bout).collect()
}
