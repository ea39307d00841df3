//! The units of a test, and the recordings that each has in each class.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::curves::trimmed_mean_of;
use crate::design::Design;

/// The numbers of a unit's recordings in one class.
type Members = Vec<usize>;

pub(crate) struct Units {
    paired: Vec<[Members; 2]>,
    unpaired: [Vec<Members>; 2],
    /// Units that are in one class alone, where no unit is in the other alone to trade labels with.
    pub left_out: Vec<usize>,
}

/// Each unit's mean in each class that it is in. The paired units come first in both.
pub(crate) type UnitMeans = [Vec<Array2<f64>>; 2];

impl Units {
    /// Takes the unit and the class (0 or 1) of each recording. Both classes have one.
    pub fn new(recordings: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut all = BTreeMap::<usize, [Members; 2]>::new();
        for (recording, (unit, class)) in recordings.enumerate() {
            all.entry(unit).or_default()[class].push(recording);
        }
        let is_lacked = |class: usize| all.values().any(|members| members[class].is_empty());
        let can_trade = is_lacked(0) && is_lacked(1);
        let mut units =
            Self { paired: Vec::new(), unpaired: Default::default(), left_out: Vec::new() };
        for (unit, [first, second]) in all {
            match (first.is_empty(), second.is_empty()) {
                (false, false) => units.paired.push([first, second]),
                _ if !can_trade => units.left_out.push(unit),
                (false, true) => units.unpaired[0].push(first),
                (true, _) => units.unpaired[1].push(second),
            }
        }
        units
    }

    pub fn design(&self) -> Design {
        Design { paired: self.paired.len(), unpaired: self.unpaired.each_ref().map(Vec::len) }
    }

    /// The recordings of each unit in a class.
    pub fn of_class(&self, class: usize) -> impl Iterator<Item = &Members> {
        self.paired.iter().map(move |pair| &pair[class]).chain(&self.unpaired[class])
    }

    /// Every unit counts once, however many recordings it has. Its mean leaves out a share of
    /// them at either end.
    pub fn means(&self, curves: &[Array2<f64>], trimmed_share: f64) -> UnitMeans {
        let mean = |members: &Members| {
            let curves: Vec<_> = members.iter().map(|&member| &curves[member]).collect();
            trimmed_mean_of(&curves, (trimmed_share * curves.len() as f64) as usize)
        };
        [0, 1].map(|class| self.of_class(class).map(mean).collect())
    }
}
