//! Finds the bouts that best fit the steps' scores: a semi-Markov Viterbi search with a fixed lag.
//!
//! Only the latest steps are undecided. Before them lies one open bout, whose start is settled and
//! whose state is not, so the work for each step is the same however long a bout lasts.

use std::collections::VecDeque;
use std::ops::Range;

use crate::grammar::State;
use crate::lessons::{Run, first_half};

/// So many steps are seen after a boundary before it is settled.
const LAG: usize = 16;
/// The search runs once in so many steps.
const PERIOD: usize = 8;
/// A bout is settled at most so many scored steps after its end.
pub(crate) const DECISION_STEPS: usize = LAG + PERIOD;
/// The first half of a longer bout is taken to end here, which keeps the memory constant.
const MAX_FIRST_HALF: usize = 256;

/// Each score, summed from the start of the take.
type Totals = Vec<f64>;

pub(crate) struct Decoder {
    /// The last bout that was settled. The open one begins where it ends.
    settled: Option<Run>,
    /// The totals after each of the open bout's first steps, beginning with none.
    head: Vec<Totals>,
    /// The totals at each boundary that is undecided. The last is the present.
    recent: VecDeque<Totals>,
    /// The steps so far.
    now: usize,
    /// For each state, its scores for lasting each number of steps that an undecided bout can have.
    lasting: Vec<Vec<f64>>,
}

/// The best way to some point of the search.
#[derive(Clone, Copy)]
struct Way {
    score: f64,
    /// The undecided boundary at which its last bout began, and the state before that. There is none
    /// if that bout is the open one.
    origin: Option<(usize, usize)>,
}

impl Way {
    fn better(self, other: Self) -> Self {
        if other.score > self.score { other } else { self }
    }
}

impl Decoder {
    pub fn new(states: &[State]) -> Self {
        let lasting =
            |state: &State| (0..=DECISION_STEPS).map(|steps| state.lasting(steps)).collect();
        Self {
            settled: None,
            head: vec![vec![0.0; 2 * states.len()]],
            recent: VecDeque::new(),
            now: 0,
            lasting: states.iter().map(lasting).collect(),
        }
    }

    /// Takes in one step's scores, and gives the bouts that are now settled.
    pub fn push(&mut self, states: &[State], scores: &[f32]) -> Vec<Run> {
        let before = self.recent.back().unwrap_or(&self.head[0]);
        let totals: Totals =
            before.iter().zip(scores).map(|(sum, &score)| sum + f64::from(score)).collect();
        if self.head.len() <= MAX_FIRST_HALF {
            self.head.push(totals.clone());
        }
        self.recent.push_back(totals);
        self.now += 1;
        if self.recent.len() < DECISION_STEPS {
            return Vec::new();
        }
        let mut runs = self.best_runs(states, false);
        runs.retain(|run| run.steps.end <= self.now - LAG);
        if let Some(last) = runs.last() {
            self.head = self.recent.range(last.steps.end - self.step_at(0)..).cloned().collect();
            self.settled = Some(last.clone());
        }
        self.recent.drain(..PERIOD);
        runs
    }

    /// Gives the remaining bouts of a take that has ended.
    pub fn finish(self, states: &[State]) -> Vec<Run> {
        if self.now == 0 { Vec::new() } else { self.best_runs(states, true) }
    }

    fn open_start(&self) -> usize {
        self.settled.as_ref().map_or(0, |run| run.steps.end)
    }

    /// The step that begins at an undecided boundary.
    fn step_at(&self, boundary: usize) -> usize {
        self.now + 1 + boundary - self.recent.len()
    }

    /// The best bouts from the open one to the present. The last may go on.
    fn best_runs(&self, states: &[State], has_ended: bool) -> Vec<Run> {
        let present = self.recent.len() - 1;
        // For each boundary and state, the best way to begin that state there.
        let mut entries: Vec<Vec<Way>> = Vec::with_capacity(present);
        // The same to end it there.
        let mut exits: Vec<Vec<Way>> = Vec::with_capacity(present + 1);
        for boundary in 0..present {
            let exit = |state| self.ending(states, state, boundary, &entries);
            let ways: Vec<_> = (0..states.len()).map(exit).collect();
            let entry = |state: &State| {
                let from = |(previous, way): (usize, &Way)| Way {
                    score: way.score + state.entry(Some((previous, &states[previous]))),
                    origin: Some((boundary, previous)),
                };
                ways.iter().enumerate().map(from).reduce(Way::better).expect("there are states")
            };
            entries.push(states.iter().map(entry).collect());
            exits.push(ways);
        }
        let going_on = |state| self.going_on(states, state, &entries, has_ended);
        exits.push((0..states.len()).map(going_on).collect());

        let score = |state: usize| exits[present][state].score;
        let best = (0..states.len()).max_by(|&a, &b| score(a).total_cmp(&score(b)));
        let mut runs = Vec::new();
        let mut place = best.map(|state| (present, state));
        while let Some((boundary, state)) = place {
            place = exits[boundary][state].origin;
            let start = place.map_or(self.open_start(), |(start, _)| self.step_at(start));
            runs.push(Run { steps: start..self.step_at(boundary), state });
        }
        runs.reverse();
        runs
    }

    /// The best way to end a bout of a state at a boundary.
    fn ending(&self, states: &[State], state: usize, end: usize, entries: &[Vec<Way>]) -> Way {
        let steps = self.step_at(end) - self.open_start();
        let evidence = self.evidence_of_open(state, first_half(steps), end);
        let score = self.entry_of_open(states, state) + states[state].lasting(steps) + evidence;
        let from = |(start, entries): (usize, &Vec<Way>)| {
            let evidence = self.evidence(state, start..end, first_half(end - start));
            let score = entries[state].score + self.lasting[state][end - start] + evidence;
            Way { score, ..entries[state] }
        };
        entries.iter().enumerate().map(from).fold(Way { score, origin: None }, Way::better)
    }

    /// The best way to be in a bout of a state at present. Its first half may not be over yet.
    fn going_on(
        &self,
        states: &[State],
        state: usize,
        entries: &[Vec<Way>],
        has_ended: bool,
    ) -> Way {
        let present = entries.len();
        let best_of = |steps: usize, evidence: &dyn Fn(usize) -> f64| {
            let halves = [first_half(steps), (first_half(steps) + steps) / 2, steps];
            let evidence = halves.into_iter().map(evidence).fold(f64::NEG_INFINITY, f64::max);
            evidence + states[state].lasting_at_least(steps)
        };
        let steps = self.now - self.open_start();
        let score = self.entry_of_open(states, state)
            + best_of(steps, &|half| self.evidence_of_open(state, half, present));
        let from = |(start, entries): (usize, &Vec<Way>)| {
            let score =
                best_of(present - start, &|half| self.evidence(state, start..present, half));
            Way { score: entries[state].score + score, ..entries[state] }
        };
        let shortest = if has_ended { states[state].shortest } else { 1 };
        let starts = entries.iter().enumerate().filter(|(start, _)| present - start >= shortest);
        starts.map(from).fold(Way { score, origin: None }, Way::better)
    }

    fn entry_of_open(&self, states: &[State], state: usize) -> f64 {
        states[state].entry(self.settled.as_ref().map(|run| (run.state, &states[run.state])))
    }

    /// The scores of a bout between two undecided boundaries, whose first half has so many steps.
    fn evidence(&self, state: usize, Range { start, end }: Range<usize>, half: usize) -> f64 {
        of_halves(state, [&self.recent[start], &self.recent[start + half], &self.recent[end]])
    }

    fn evidence_of_open(&self, state: usize, half: usize, end: usize) -> f64 {
        of_halves(state, [&self.head[0], &self.head[half.min(MAX_FIRST_HALF)], &self.recent[end]])
    }
}

fn of_halves(state: usize, [start, middle, end]: [&Totals; 3]) -> f64 {
    let (first, second) = (2 * state, 2 * state + 1);
    middle[first] - start[first] + end[second] - middle[second]
}
