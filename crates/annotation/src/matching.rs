//! Compares the found events of one take with the true ones.

use std::ops::Range;

use crate::event::{Event, TestedTake};

/// A take's events, on an axis that has only the frames that are scored.
pub(crate) struct Comparison {
    pub frames: usize,
    pub truth: Vec<Event>,
    found: Vec<Found>,
}

struct Found {
    event: Event,
    /// Whether at least half of it is scored. If not, it may well be right, and is no false alarm.
    can_be_false: bool,
}

/// What became of the found events.
#[derive(Default)]
pub(crate) struct Matches<'a> {
    /// The frames that have the right label, or rightly none.
    pub right_frames: usize,
    pub hits: Vec<Hit<'a>>,
    pub false_alarms: Vec<&'a Event>,
}

pub(crate) struct Hit<'a> {
    pub truth: &'a Event,
    pub found: &'a Event,
}

impl Comparison {
    pub fn of_all_frames(take: &TestedTake) -> Self {
        Self::new(take, |frame| frame)
    }

    pub fn of_labelled_frames(take: &TestedTake) -> Self {
        let mut frames_before = vec![0];
        for event in &take.truth {
            frames_before.push(frames_before[frames_before.len() - 1] + event.frames.len());
        }
        Self::new(take, |frame| {
            let ended = take.truth.partition_point(|event| event.frames.end <= frame);
            let next = take.truth.get(ended);
            frames_before[ended] + next.map_or(0, |event| frame.saturating_sub(event.frames.start))
        })
    }

    /// `scored_before` counts the scored frames before one of the take's.
    fn new(take: &TestedTake, scored_before: impl Fn(usize) -> usize) -> Self {
        let moved = |Event { frames, label }: &Event| Event {
            frames: scored_before(frames.start)..scored_before(frames.end),
            label: label.clone(),
        };
        let found = take.found.iter().map(|whole| {
            let event = moved(whole);
            Found { can_be_false: 2 * event.frames.len() >= whole.frames.len(), event }
        });
        Self {
            frames: scored_before(take.frames),
            truth: take.truth.iter().map(moved).collect(),
            found: found.collect(),
        }
    }

    /// Neither list overlaps itself, so an event has two partners only if each is exactly half of
    /// it, and those have no other. Taking the first thus gives the most matches.
    pub fn matches(&self) -> Matches<'_> {
        let mut matches = Matches::default();
        let mut is_matched = vec![false; self.truth.len()];
        let mut wrongly_labelled = 0;
        for Found { event: found, can_be_false } in &self.found {
            let mut hit = None;
            wrongly_labelled += found.frames.len();
            for position in self.true_events_within(&found.frames) {
                let truth = &self.truth[position];
                let shared = shared_frames(&truth.frames, &found.frames);
                wrongly_labelled -= shared;
                if truth.label != found.label {
                    continue;
                }
                matches.right_frames += shared;
                let union = truth.frames.len() + found.frames.len() - shared;
                if 2 * shared >= union && hit.is_none() && !is_matched[position] {
                    is_matched[position] = true;
                    hit = Some(Hit { truth, found });
                }
            }
            match hit {
                Some(hit) => matches.hits.push(hit),
                None if *can_be_false => matches.false_alarms.push(found),
                None => {}
            }
        }
        matches.right_frames += self.unlabelled_frames() - wrongly_labelled;
        matches
    }

    pub fn unlabelled_frames(&self) -> usize {
        self.frames - self.truth.iter().map(|event| event.frames.len()).sum::<usize>()
    }

    /// The positions of the true events that reach into some frames.
    fn true_events_within(&self, frames: &Range<usize>) -> Range<usize> {
        let first = self.truth.partition_point(|event| event.frames.end <= frames.start);
        first..self.truth.partition_point(|event| event.frames.start < frames.end)
    }
}

fn shared_frames(a: &Range<usize>, b: &Range<usize>) -> usize {
    a.end.min(b.end).saturating_sub(a.start.max(b.start))
}
