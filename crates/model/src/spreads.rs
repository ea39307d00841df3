//! Judges a sample against how far apart the recordings of its predicted class usually are.

use ndarray::ArrayView1;
use nnksc_core::DistanceRows;

/// For each class, the usual squared distance from a member to its two nearest fellows.
#[derive(Clone, Debug, PartialEq)]
pub struct Spreads(pub Vec<f64>);

impl Spreads {
    /// Also gives the strangeness of each reference that has fellows, in ascending order.
    ///
    /// `units` are ways to tell which references cannot vouch for each other, the strictest first.
    /// Each reference takes the first that leaves it a fellow.
    pub fn fit(
        among: &DistanceRows,
        classes: &[Vec<usize>],
        units: &[&[usize]],
    ) -> (Self, Vec<f64>) {
        let distances = among.view();
        let gaps_in = |members: &Vec<usize>| {
            let gap = |&member: &usize| {
                units.iter().find_map(|units| {
                    let fellows = members.iter().filter(|&&other| units[other] != units[member]);
                    gap(distances.row(member), fellows)
                })
            };
            members.iter().filter_map(gap).collect::<Vec<_>>()
        };
        let gaps: Vec<_> = classes.iter().map(gaps_in).collect();
        let count = gaps.iter().map(Vec::len).sum::<usize>().max(1);
        let overall = (gaps.iter().flatten().sum::<f64>() / count as f64).max(f64::EPSILON);

        let (mut spreads, mut scores) = (Vec::new(), Vec::new());
        for gaps in gaps {
            // The mean over all classes counts as one more member, which steadies a small class.
            let sum = overall + gaps.iter().sum::<f64>();
            spreads.push(sum / (gaps.len() + 1) as f64);
            scores
                .extend(gaps.iter().map(|gap| gap * gaps.len() as f64 / (sum - gap).max(overall)));
        }
        scores.sort_by(f64::total_cmp);
        (Self(spreads), scores)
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
