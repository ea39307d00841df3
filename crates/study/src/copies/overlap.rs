//! Finds the samples whose frames have a source in common.

use std::ops::Range;

use nnksc_store::FrameSource;

/// Sources in the order of their takes and first frames.
pub(super) struct Overlaps(Vec<FrameSource>);

impl Overlaps {
    pub fn new(mut sources: Vec<FrameSource>) -> Self {
        sources.sort_by_key(|source| (source.take, source.frames.start, source.frames.end));
        Self(sources)
    }

    fn by_take(&self) -> impl Iterator<Item = &[FrameSource]> {
        self.0.chunk_by(|a, b| a.take == b.take)
    }

    /// Enough pairs of these `samples` that overlap to join each chain of them.
    pub fn pairs_among(&self, samples: Range<usize>) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        for of_take in self.by_take() {
            let mut reach = Reach::default();
            for source in of_take.iter().filter(|source| samples.contains(&source.sample)) {
                let earlier = reach.sample_past(source.frames.start);
                let earlier = earlier.filter(|&earlier| earlier != source.sample);
                pairs.extend(earlier.map(|earlier| (earlier, source.sample)));
                reach.extend_by(source);
            }
        }
        pairs
    }

    /// Each sample from `training` on that itself has frames of one before, with such a one. A chain
    /// does not count, as the far end of it has nothing that was learned.
    pub fn pairs_across(&self, training: usize) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        for of_take in self.by_take() {
            let (trained, tested): (Vec<_>, Vec<_>) =
                of_take.iter().partition(|source| source.sample < training);
            let mut reach = Reach::default();
            let reaches = trained.iter().map(|source| {
                reach.extend_by(source);
                reach
            });
            let reaches: Vec<_> = reaches.collect();
            pairs.extend(tested.into_iter().filter_map(
                |FrameSource { sample, frames, .. }| {
                    let begun = trained.partition_point(|source| source.frames.start < frames.end);
                    Some((*sample, reaches[..begun].last()?.sample_past(frames.start)?))
                },
            ));
        }
        pairs.sort_unstable();
        pairs.dedup_by_key(|&mut (tested, _)| tested);
        pairs
    }

    /// The first stretch that two samples share, as the frames in the file of each.
    pub fn shared_frames(&self, a: usize, b: usize) -> Option<[Range<usize>; 2]> {
        let of = |sample| Vec::from_iter(self.0.iter().filter(|source| source.sample == sample));
        let (of_a, of_b) = (of(a), of(b));
        let pairs = of_a.iter().flat_map(|&a| of_b.iter().map(move |&b| [a, b]));
        let shared = pairs.filter_map(|[a, b]| {
            let (start, end) = (a.frames.start.max(b.frames.start), a.frames.end.min(b.frames.end));
            (a.take == b.take && start < end).then(|| {
                [a, b].map(|source| {
                    let first = source.start_in_file + (start - source.frames.start);
                    first..first + (end - start)
                })
            })
        });
        let mut shared: Vec<_> = shared.collect();
        shared.sort_by_key(|[in_a, _]| in_a.start);
        shared.into_iter().reduce(|[in_a, in_b], [next_in_a, next_in_b]| {
            if (in_a.end, in_b.end) == (next_in_a.start, next_in_b.start) {
                [in_a.start..next_in_a.end, in_b.start..next_in_b.end]
            } else {
                [in_a, in_b]
            }
        })
    }
}

/// The sample that has reached furthest into a take so far.
#[derive(Clone, Copy, Default)]
struct Reach {
    sample: usize,
    end: usize,
}

impl Reach {
    fn extend_by(&mut self, source: &FrameSource) {
        if source.frames.end > self.end {
            *self = Self { sample: source.sample, end: source.frames.end };
        }
    }

    fn sample_past(self, frame: usize) -> Option<usize> {
        (frame < self.end).then_some(self.sample)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlaps(samples: &[(usize, Range<usize>)]) -> Overlaps {
        let sources = samples.iter().cloned().enumerate();
        let sources = sources.map(|(sample, (take, frames))| FrameSource {
            sample,
            start_in_file: 0,
            take,
            frames,
        });
        Overlaps::new(sources.collect())
    }

    #[test]
    fn chains_are_joined_and_neighbours_are_not() {
        let samples =
            [(0, 150..200), (0, 0..100), (1, 0..100), (0, 50..150), (0, 59..70), (0, 149..150)];
        assert_eq!(overlaps(&samples).pairs_among(0..6), [(1, 3), (3, 4), (3, 5)]);
    }

    #[test]
    fn only_the_near_end_of_a_chain_is_a_copy() {
        let samples = [(0, 100..200), (0, 150..250), (0, 200..300), (0, 0..101), (1, 100..200)];
        let overlaps = overlaps(&samples);
        assert_eq!(overlaps.pairs_across(1), [(1, 0), (3, 0)]);
        assert_eq!(overlaps.shared_frames(1, 0), Some([0..50, 50..100]));
    }
}
