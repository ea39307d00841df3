//! What the lengths of paired files say of them. Each pair is two counts of frames.

use std::collections::BTreeSet;

/// Two sensors that are started and stopped together differ in length by at most this share.
const TOLERANCE: f64 = 0.03;
/// So many different lengths do not agree by chance, or because a protocol fixes them.
const TELLING_LENGTHS: usize = 12;
/// Fewer lengths say nothing, however few the pairs are.
const MIN_LENGTHS: usize = 4;

/// Whether the second of each pair is `ratio` times as long as the first, but for rounding.
pub fn have_ratio(pairs: &[[usize; 2]], ratio: f64) -> bool {
    nearly_all(pairs, |&[first, second]| {
        let expected = ratio * first as f64;
        (second as f64 - expected).abs() <= (TOLERANCE * expected).max(ratio.max(1.0))
    })
}

/// Whether the lengths have one ratio, as those of two sensors at their own rates do.
pub fn are_proportional(pairs: &[[usize; 2]]) -> bool {
    let ratio = |&[first, second]: &[usize; 2]| second as f64 / first.max(1) as f64;
    let mut ratios: Vec<_> = pairs.iter().map(ratio).collect();
    ratios.sort_by(f64::total_cmp);
    ratios.get(ratios.len() / 2).is_some_and(|&median| have_ratio(pairs, median))
}

/// Whether the lengths vary so much that their agreement shows the same recording.
pub fn tell_recordings_apart(pairs: &[[usize; 2]]) -> bool {
    let lengths: BTreeSet<_> = pairs.iter().map(|&[first, _]| first).collect();
    let shifted = pairs.iter().zip(pairs.iter().cycle().skip(pairs.len().div_ceil(2)));
    let mismatched: Vec<_> = shifted.map(|(&[first, _], &[_, second])| [first, second]).collect();
    lengths.len() >= (pairs.len() / 2 + 1).clamp(MIN_LENGTHS, TELLING_LENGTHS)
        && !are_proportional(&mismatched)
}

/// Whether nine in ten fit, which allows for a few recordings that broke off.
pub fn nearly_all<T>(items: &[T], fits: impl Fn(&T) -> bool) -> bool {
    10 * items.iter().filter(|item| fits(item)).count() >= 9 * items.len()
}
