//! What is known of each part of a take, and which part is worth computing next.

use std::ops::Range;

use nnksc_core::Result;

use super::Pair;
use crate::wavefront::{Side, Start};

/// A take is divided into at most so many zones.
const MAX_ZONES: usize = 1024;
/// Shorter zones would take more memory than their frames do.
const MIN_ZONE_FRAMES: usize = 16;
/// Few matches are longer than so many times the query.
pub(super) const USUAL_STRETCH: usize = 2;
/// An exact pass goes on past its zone, whose neighbours are often as good, for its lead over this.
const LEAD_PER_TRAIL: usize = 8;

/// Some neighbouring frames of a take that no match has taken.
#[derive(Clone)]
pub(super) struct Zone {
    pub frames: Range<usize>,
    /// No match that ends in the zone costs less.
    pub cost: f64,
    /// The frames of a match that has this very cost, if one is known.
    pub best: Option<Range<usize>>,
    /// How many frames before the zone its next exact pass begins.
    lead: usize,
}

pub(super) struct Zones<'a> {
    pair: Pair<'a>,
    /// In the order of their frames.
    zones: Vec<Zone>,
    /// The position of the zone with the least cost, while there is any.
    best: Option<usize>,
    /// The end of the latest match, until the zones after it have been screened again.
    cut: Option<usize>,
    /// How many frames the short exact passes have covered since the last long one.
    spent: usize,
}

impl<'a> Zones<'a> {
    /// Finds a bound for each zone.
    pub fn screened(pair: Pair<'a>) -> Result<Self> {
        let mut zones = unknown_zones(pair);
        pair.screen(&mut zones)?;
        Ok(Self::new(pair, zones))
    }

    /// Finds the best match of each zone.
    pub fn exact(pair: Pair<'a>) -> Result<Self> {
        let mut zones = unknown_zones(pair);
        pair.compute(&mut zones, Start::AnyColumn)?;
        pair.progress.advance(pair.take.frames() as u64);
        Ok(Self::new(pair, zones))
    }

    fn new(pair: Pair<'a>, zones: Vec<Zone>) -> Self {
        Self { pair, best: best_of(&zones), zones, cut: None, spent: 0 }
    }

    pub fn least_cost(&self) -> Option<f64> {
        Some(self.zones[self.best?].cost)
    }

    /// Takes the match of the least cost out of the take. Where that cost is only a bound, this
    /// tightens it and gives nothing, as another zone may then be the best.
    pub fn take_best(&mut self) -> Result<Option<(f64, Range<usize>)>> {
        let Some(position) = self.best else { return Ok(None) };
        let Zone { cost, best, .. } = self.zones[position].clone();
        match (&best, self.cut.take()) {
            (Some(frames), _) => self.remove(frames),
            (None, Some(cut)) => self.screen_after(cut)?,
            (None, None) => self.tighten(position)?,
        }
        self.best = best_of(&self.zones);
        Ok(best.map(|frames| (cost, frames)))
    }

    /// The zones just after a match owe their low bounds to paths through it.
    fn screen_after(&mut self, cut: usize) -> Result<()> {
        let first = self.zones.partition_point(|zone| zone.frames.start < cut);
        if self.zones.get(first).is_none_or(|zone| zone.frames.start > cut) {
            return Ok(());
        }
        let run = self.run_around(first, cut..cut + self.pair.query.frames());
        self.pair.screen_part(&mut self.zones[run], 0)
    }

    /// Computes a zone exactly, with some of its neighbours.
    fn tighten(&mut self, position: usize) -> Result<()> {
        let Zone { frames, lead, .. } = self.zones[position].clone();
        // Where bounds tell too little, as in a long pause, one long pass beats many short ones.
        let is_long = self.spent > self.pair.take.frames();
        let wanted = match is_long {
            true => 0..usize::MAX,
            false => frames.start.saturating_sub(lead)..frames.end + lead / LEAD_PER_TRAIL,
        };
        let run = self.run_around(position, wanted);
        let start =
            if self.follows(run.start) { Start::AnyColumnOrEarlier } else { Start::AnyColumn };
        self.zones[position].lead = lead.saturating_mul(2);
        let zones = &mut self.zones[run];
        self.spent = if is_long { 0 } else { self.spent + frames_of(zones).len() };
        self.pair.compute(zones, start)
    }

    /// A zone and its neighbours, until they cover the `wanted` frames or meet some that are taken.
    fn run_around(&self, position: usize, wanted: Range<usize>) -> Range<usize> {
        let (mut first, mut end) = (position, position + 1);
        while self.follows(first) && self.zones[first].frames.start > wanted.start {
            first -= 1;
        }
        while self.follows(end) && self.zones[end].frames.start < wanted.end {
            end += 1;
        }
        first..end
    }

    /// Whether there is a zone at a position, and it begins where another ends.
    fn follows(&self, position: usize) -> bool {
        (1..self.zones.len()).contains(&position)
            && self.zones[position - 1].frames.end == self.zones[position].frames.start
    }

    /// No match gets cheaper by this, so the costs of those that are lost still serve as bounds.
    fn remove(&mut self, taken: &Range<usize>) {
        self.cut = Some(taken.end);
        let lead = USUAL_STRETCH * self.pair.query.frames();
        let first = self.zones.partition_point(|zone| zone.frames.end <= taken.start);
        let end = self.zones.partition_point(|zone| zone.frames.start < taken.end);
        let (before, after) = (&self.zones[first], &self.zones[end - 1]);
        let rests = [
            Zone { frames: before.frames.start..taken.start, lead, ..before.clone() },
            Zone { frames: taken.end..after.frames.end, lead, ..after.clone() },
        ];
        self.zones.splice(first..end, rests.into_iter().filter(|zone| !zone.frames.is_empty()));
        for Zone { frames, best, .. } in &mut self.zones[first..] {
            best.take_if(|best| {
                best.start < taken.end && taken.start < best.end
                    || !frames.contains(&(best.end - 1))
            });
        }
    }
}

fn unknown_zones(Pair { query, take, .. }: Pair) -> Vec<Zone> {
    let length = take.frames().div_ceil(MAX_ZONES).max(MIN_ZONE_FRAMES);
    let zone = |start: usize| Zone {
        frames: start..take.frames().min(start + length),
        cost: 0.0,
        best: None,
        lead: USUAL_STRETCH * query.frames(),
    };
    (0..take.frames()).step_by(length).map(zone).collect()
}

/// The frames of some zones that follow each other.
pub(super) fn frames_of(zones: &[Zone]) -> Range<usize> {
    zones[0].frames.start..zones[zones.len() - 1].frames.end
}

fn best_of(zones: &[Zone]) -> Option<usize> {
    cheapest(zones.iter().map(|zone| Some(zone.cost)))
}

/// The position of the first of the least costs.
pub(super) fn cheapest(costs: impl Iterator<Item = Option<f64>>) -> Option<usize> {
    let costs = costs.enumerate().filter_map(|(position, cost)| Some((position, cost?)));
    costs.min_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(position, _)| position)
}

/// Follows the last row of a cost matrix through some zones, and finds the cheapest cell of each.
pub(super) struct Minima<'z, R, const HOLDS: usize> {
    zones: &'z [Zone],
    /// For each zone that has begun, its first cell with the least total, and the frame of that.
    pub found: Vec<(usize, [R; HOLDS])>,
}

impl<'z, R: Copy + PartialOrd, const HOLDS: usize> Minima<'z, R, HOLDS> {
    /// The zones follow each other without gaps.
    pub fn new(zones: &'z [Zone]) -> Self {
        Self { zones, found: Vec::with_capacity(zones.len()) }
    }

    /// Takes the next cells, from the frame `first` on. Those before the zones are passed over.
    pub fn add(&mut self, first: usize, cells: &[[R; HOLDS]]) {
        let early = self.zones[0].frames.start.saturating_sub(first);
        for (frame, cell) in (first..).zip(cells).skip(early) {
            let begun = self.found.len();
            match self.found.last_mut() {
                Some((at, least)) if frame < self.zones[begun - 1].frames.end => {
                    if cell[0] < least[0] {
                        (*at, *least) = (frame, *cell);
                    }
                }
                _ => self.found.push((frame, *cell)),
            }
        }
    }
}
