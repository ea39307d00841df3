//! Finds the segments that share frames.

use nnksc_store::Frames;

/// Enough pairs of samples that overlap to join each chain of them. A whole recording has no frames.
pub(crate) fn overlapping_pairs(
    frames: impl Iterator<Item = Option<Frames>>,
) -> Vec<(usize, usize)> {
    let mut segments: Vec<_> =
        frames.enumerate().filter_map(|(sample, frames)| Some((sample, frames?))).collect();
    segments.sort_by(|(_, a), (_, b)| {
        (&a.recording, a.start_frame, a.end_frame).cmp(&(&b.recording, b.start_frame, b.end_frame))
    });
    let mut pairs = Vec::new();
    for of_take in segments.chunk_by(|(_, a), (_, b)| a.recording == b.recording) {
        // The segment that has reached furthest so far, and its last frame.
        let mut furthest: Option<(usize, usize)> = None;
        for &(sample, Frames { start_frame, end_frame, .. }) in of_take {
            if let Some((earlier, _)) = furthest.filter(|&(_, reach)| start_frame <= reach) {
                pairs.push((earlier, sample));
            }
            if furthest.is_none_or(|(_, reach)| end_frame > reach) {
                furthest = Some((sample, end_frame));
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_are_joined_and_neighbours_are_not() {
        let of = |recording: &str, start_frame, end_frame| {
            Some(Frames { recording: recording.to_owned(), start_frame, end_frame })
        };
        let frames = [
            of("a", 151, 200),
            of("a", 1, 100),
            of("b", 1, 100),
            of("a", 51, 150),
            of("a", 60, 70),
            None,
            of("a", 150, 150),
        ];
        assert_eq!(overlapping_pairs(frames.into_iter()), [(1, 3), (3, 4), (3, 6)]);
    }
}
