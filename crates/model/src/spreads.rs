//! Judges a sample against how far apart the recordings of its predicted class usually are.
//!
//! The distances are those between features. In shape a new sample lies nearer to the landmarks than
//! they do to each other, so it would seem too familiar.

use ndarray::ArrayView1;
use nnksc_core::DistanceRows;

/// For each class, the usual squared distance from a member to its two nearest fellows.
#[derive(Clone, Debug, PartialEq)]
pub struct Spreads(pub Vec<f64>);

impl Spreads {
    /// Also gives, in ascending order, the strangeness that each reference has as a new sample.
    ///
    /// `units` are ways to tell which references cannot vouch for each other, the strictest first.
    /// Each reference takes the first that leaves it a fellow in a class.
    pub fn fit(
        among: &DistanceRows,
        classes: &[Vec<usize>],
        units: &[&[usize]],
    ) -> (Self, Vec<f64>) {
        let distances = among.view();
        let gap_to = |members: &[usize], reference: usize| {
            units.iter().find_map(|units| {
                let fellows = members.iter().filter(|&&other| units[other] != units[reference]);
                gap(distances.row(reference), fellows)
            })
        };
        let gaps_in = |members: &Vec<usize>| {
            Vec::from_iter(members.iter().filter_map(|&member| gap_to(members, member)))
        };
        let gaps: Vec<_> = classes.iter().map(gaps_in).collect();
        let count = gaps.iter().map(Vec::len).sum::<usize>().max(1);
        let overall = (gaps.iter().flatten().sum::<f64>() / count as f64).max(f64::EPSILON);
        // The mean over all classes counts as one more member, which steadies a small class.
        let spread =
            |gaps: &Vec<f64>| (overall + gaps.iter().sum::<f64>()) / (gaps.len() + 1) as f64;
        let spreads: Vec<_> = gaps.iter().map(spread).collect();

        // The nearest class stands for the one that would be predicted.
        let strangeness = |&reference: &usize| {
            let to_classes = classes.iter().zip(&spreads);
            let gaps = to_classes
                .filter_map(|(members, spread)| Some((gap_to(members, reference)?, spread)));
            gaps.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(gap, spread)| gap / spread)
        };
        // The only recording of a class is rightly unfamiliar.
        let with_fellows = classes.iter().filter(|members| members.len() > 1).flatten();
        let mut held_out: Vec<_> = with_fellows.filter_map(strangeness).collect();
        held_out.sort_by(f64::total_cmp);
        (Self(spreads), held_out)
    }

    /// A sample's gap to a class, over the usual one. `members` are the class's references.
    pub fn strangeness(&self, distances: ArrayView1<f64>, class: usize, members: &[usize]) -> f64 {
        let Self(spreads) = self;
        gap(distances, members.iter()).unwrap_or(0.0) / spreads[class]
    }
}

/// The mean squared distance to the two nearest of some references.
fn gap<'a>(distances: ArrayView1<f64>, references: impl Iterator<Item = &'a usize>) -> Option<f64> {
    let (mut nearest, mut second) = (f64::INFINITY, f64::INFINITY);
    for &reference in references {
        second = second.min(nearest.max(distances[reference]));
        nearest = nearest.min(distances[reference]);
    }
    let second = if second.is_finite() { second } else { nearest };
    nearest.is_finite().then(|| nearest.powi(2).midpoint(second.powi(2)))
}
