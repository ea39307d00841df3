//! The result of comparing two classes. In every pair, the first class comes first.

use serde::Serialize;

use crate::design::Design;
use crate::template::Alignment;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub alignment: Alignment,
    /// How many recordings of each class were tested.
    pub recordings: [usize; 2],
    pub test: PermutationTest,
    /// The differences of size.
    #[serde(flatten)]
    pub size: Findings,
    /// Its one curve is the share of a recording that has passed in each phase, so a positive
    /// difference means that the second class gets there later. Linear alignment has none.
    pub timing: Option<Findings>,
    pub duration: DurationDifference,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PermutationTest {
    #[serde(flatten)]
    pub design: Design,
    /// The units that could not be tested: they are in one class alone, and none is in the other alone.
    #[serde(skip)]
    pub left_out: Vec<usize>,
    /// How many labellings were tried, the true one among them.
    pub permutations: usize,
    /// Whether those are all that there are.
    pub exact: bool,
    /// The smallest p that so many could give.
    pub least_p: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Findings {
    /// Those with a corrected p of at most [`LEVEL`](crate::LEVEL), the strongest first.
    pub differences: Vec<Difference>,
    /// The |t| that a difference is beyond. There is none if the units are too few for any.
    pub threshold: Option<f64>,
    /// One for each channel, in their order.
    pub curves: Vec<Curves>,
}

/// A stretch of one channel in which the classes differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    pub channel: String,
    pub unit: String,
    /// The first and the last phase, as shares of the movement.
    pub start: f64,
    pub end: f64,
    /// The share at which the difference is largest.
    pub peak: f64,
    /// The second class less the first, at the peak.
    pub difference: f64,
    /// The same, averaged from the start to the end.
    pub mean_difference: f64,
    /// The t that is furthest from 0.
    pub statistic: f64,
    pub p: f64,
}

/// One channel, with a value for each of the [`PHASES`](crate::PHASES).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curves {
    pub channel: String,
    pub unit: String,
    /// Each class's mean over its units, which count alike.
    pub mean: [Vec<f64>; 2],
    /// The standard deviation between those units.
    pub spread: [Vec<f64>; 2],
    pub difference: Vec<f64>,
    pub statistic: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DurationDifference {
    /// It is "s", or "frames" for recordings with no rate.
    pub unit: &'static str,
    pub mean: [f64; 2],
    pub spread: [f64; 2],
    pub difference: f64,
    pub statistic: f64,
    pub p: f64,
}
