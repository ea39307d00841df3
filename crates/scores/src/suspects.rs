//! How far a model that has not seen a sample disputes its label.

use nnksc_core::Labels;
use serde::{Deserialize, Serialize};

/// This is added to both shares before they are compared. A label with no share at all then ranks
/// above one that is merely outvoted by a class that resembles it.
const SLACK: f64 = 0.05;
/// The suspicion of a label about which a model can tell nothing.
const UNDECIDED: f64 = 0.5;
/// So few samples of a class that training never met may have a mistyped label. More are a class.
const MAX_MISTYPED: usize = 2;

/// What a model made of its test rows, in their order. It holds no sample's number, so the cache
/// can serve it to every study that has these rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassShares {
    /// The names of the training classes.
    pub classes: Vec<String>,
    /// Each row's class among those.
    pub predicted: Vec<usize>,
    /// For each row, the classes that have a share of its code's weight, each with that share.
    pub shares: Vec<Vec<(usize, f64)>>,
}

/// One sample's label beside the model's opinion. Classes count among all the study's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suspect {
    pub sample: usize,
    pub label: usize,
    pub predicted: usize,
    /// The label's share of the code's weight.
    pub label_share: f64,
    pub predicted_share: f64,
    /// From near 0 to near 1. It is above a half where another class outweighs the label.
    pub suspicion: f64,
    /// It is false for a class that was held out whole, and so could not have been predicted.
    pub could_be_right: bool,
}

impl Suspect {
    pub fn is_disputed(&self) -> bool {
        self.could_be_right && self.predicted != self.label
    }
}

impl ClassShares {
    /// `tested` are the samples of the test rows, and `labels` are those of all samples.
    pub fn suspects(&self, tested: &[usize], labels: &Labels) -> Vec<Suspect> {
        let in_study =
            |class: usize| labels.names().partition_point(|name| *name < self.classes[class]);
        let members = labels.members();
        let suspect = |((&sample, &predicted), shares): ((&usize, &usize), &Vec<(usize, f64)>)| {
            let (label, predicted) = (labels.classes()[sample], in_study(predicted));
            let largest_share = |is_meant: &dyn Fn(usize) -> bool| {
                let meant = shares.iter().filter(|&&(class, _)| is_meant(in_study(class)));
                meant.map(|&(_, share)| share).fold(0.0, f64::max)
            };
            let label_share = largest_share(&|class| class == label);
            let rival_share = largest_share(&|class| class != label);
            let could_be_right = self.classes.contains(&labels.names()[label])
                || members[label].len() <= MAX_MISTYPED;
            let suspicion = match could_be_right {
                true => (rival_share + SLACK) / (rival_share + label_share + 2.0 * SLACK),
                false => UNDECIDED,
            };
            let predicted_share = largest_share(&|class| class == predicted);
            Suspect {
                sample,
                label,
                predicted,
                label_share,
                predicted_share,
                suspicion,
                could_be_right,
            }
        };
        tested.iter().zip(&self.predicted).zip(&self.shares).map(suspect).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_with_no_share_ranks_above_one_that_is_outvoted() {
        let labels = Labels::new(["a", "b", "b", "c", "c", "c", "typo"]);
        let shares = ClassShares {
            classes: vec!["a".into(), "b".into()],
            predicted: vec![1, 0, 1, 0, 0],
            shares: vec![
                vec![(1, 0.6)],
                vec![(0, 0.9), (1, 0.1)],
                vec![(1, 1.0)],
                vec![(0, 1.0)],
                vec![(0, 1.0)],
            ],
        };
        let found = shares.suspects(&[0, 1, 2, 3, 6], &labels);
        let [absent, outvoted, right, never_learned, mistyped] = found[..] else { panic!() };
        assert!(absent.suspicion > outvoted.suspicion && outvoted.suspicion > 0.5);
        assert_eq!((outvoted.label_share, outvoted.predicted_share), (0.1, 0.9));
        assert!(right.suspicion < 0.1 && !right.is_disputed());
        assert!(never_learned.suspicion == 0.5 && !never_learned.is_disputed());
        assert!(mistyped.suspicion > 0.9 && mistyped.is_disputed());
    }
}
