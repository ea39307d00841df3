//! Segments that share frames. A segment's id says which frames it has, so this also holds for a
//! matrix that has been exported and imported.

use std::ops::Range;

/// "86_01@551-1150", with frames from 1 and the end included.
pub(crate) fn id_of(recording: &str, frames: &Range<usize>) -> String {
    format!("{recording}@{}-{}", frames.start + 1, frames.end)
}

/// The recording, and the first and the last frame.
fn parts_of(id: &str) -> Option<(&str, usize, usize)> {
    let (recording, frames) = id.rsplit_once('@')?;
    let (first, last) = frames.split_once('-')?;
    Some((recording, first.parse().ok()?, last.parse().ok()?))
}

pub(crate) fn recording_in(id: &str) -> &str {
    parts_of(id).map_or(id, |own| own.0)
}

/// Enough pairs of samples that overlap to join each chain of them.
pub(crate) fn links<'a>(ids: impl Iterator<Item = &'a str>) -> Vec<(usize, usize)> {
    let mut segments: Vec<_> =
        ids.enumerate().filter_map(|(sample, id)| Some((parts_of(id)?, sample))).collect();
    segments.sort_unstable();
    let (mut links, mut furthest) = (Vec::new(), None);
    for ((recording, first, last), sample) in segments {
        let earlier = furthest.filter(|&(own, reach, _)| own == recording && first <= reach);
        links.extend(earlier.map(|(_, _, other)| (other, sample)));
        if earlier.is_none_or(|(_, reach, _)| last > reach) {
            furthest = Some((recording, last, sample));
        }
    }
    links
}

/// Makes each sample point at the first of all those that it is joined to.
pub(crate) fn join(firsts: &mut [usize], links: &[(usize, usize)]) {
    let first_of = |firsts: &mut [usize], mut sample: usize| {
        while firsts[sample] != sample {
            firsts[sample] = firsts[firsts[sample]];
            sample = firsts[sample];
        }
        sample
    };
    for &(a, b) in links {
        let (a, b) = (first_of(firsts, a), first_of(firsts, b));
        firsts[a.max(b)] = a.min(b);
    }
    (0..firsts.len()).for_each(|sample| firsts[sample] = first_of(firsts, sample));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_are_joined_and_neighbours_are_not() {
        let ids = ["a@151-200", "a@1-100", "b@1-100", "a@51-150", "a@60-70", "whole", "a@150-150"];
        let mut firsts: Vec<_> = (0..ids.len()).collect();
        join(&mut firsts, &links(ids.into_iter()));
        assert_eq!(firsts, [0, 1, 2, 1, 1, 5, 1]);
    }
}
