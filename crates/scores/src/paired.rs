//! Tests whether two methods differ in accuracy, unit by unit on the same splits.

use crate::answers::SplitResult;
use crate::distributions::chance_of_heads;
use crate::sampling::Sampling;

/// Up to so many differences, every way to flip their signs is tried.
const MAX_ENUMERATED: usize = 16;
/// Sums of weights that differ by less than this differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// The two-sided p of a sign-flip test: if the methods are equally good, each unit's difference
/// could as well have had the other sign. With single samples as units, that is McNemar's exact test.
pub(crate) fn paired_p_value(
    sampling: &Sampling,
    first: &[SplitResult],
    second: &[SplitResult],
) -> f64 {
    let pairs = sampling.unit_scores(first).into_iter().zip(sampling.unit_scores(second));
    let differences = pairs.map(|(first, second)| first.right - second.right);
    let differences: Vec<_> =
        differences.filter(|difference| difference.abs() > ROUNDING).collect();
    let lead = differences.iter().sum::<f64>().abs() / sampling.variance_factor().sqrt();
    if differences.len() <= MAX_ENUMERATED {
        share_of_flips_reaching(lead, &differences)
    } else {
        chance_of_equal_steps_reaching(lead, &differences)
    }
}

fn share_of_flips_reaching(lead: f64, differences: &[f64]) -> f64 {
    let mut sums = vec![0.0];
    for difference in differences {
        sums = sums.iter().flat_map(|sum| [sum + difference, sum - difference]).collect();
    }
    sums.iter().filter(|sum: &&f64| sum.abs() >= lead - ROUNDING).count() as f64 / sums.len() as f64
}

/// Takes the differences to be of one size, with the same sum of squares.
fn chance_of_equal_steps_reaching(lead: f64, differences: &[f64]) -> f64 {
    let count = differences.len() as f64;
    let step =
        (differences.iter().map(|difference| difference.powi(2)).sum::<f64>() / count).sqrt();
    (2.0 * chance_of_heads(f64::midpoint(count, lead / step), count)).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_differences_give_mcnemars_exact_p_either_way() {
        let differences = [[0.01; 8].as_slice(), &[-0.01; 2]].concat();
        assert_eq!(share_of_flips_reaching(0.06, &differences), 112.0 / 1024.0);
        assert!((chance_of_equal_steps_reaching(0.06, &differences) - 112.0 / 1024.0).abs() < 1e-9);
        assert_eq!(share_of_flips_reaching(0.0, &[]), 1.0);
    }
}
