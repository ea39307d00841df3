//! One thing that is compared (size, timing or duration), and what its test finds.

use ndarray::{Array2, s};
use nnksc_core::Channel;

use crate::angles::unit_of;
use crate::comparison::{Curves, Difference, DurationDifference, Findings};
use crate::correction::{LEVEL, Maxima};
use crate::curves::{mean_and_spread, share_of};
use crate::design::Labellings;
use crate::statistic::Family;
use crate::stretch::{Stretch, stretches};
use crate::units::UnitMeans;

/// Every array is phases × channels.
pub(crate) struct Measure {
    pub family: Family,
    /// A stretch is reported only if its difference is somewhere larger than this.
    pub least_differences: Array2<f64>,
    mean: [Array2<f64>; 2],
    spread: [Array2<f64>; 2],
    statistic: Array2<f64>,
    has_enough_units: bool,
}

impl Measure {
    /// The `uncertainty` is added to the noise, and no smaller difference is reported.
    pub fn new(means: UnitMeans, uncertainty: Array2<f64>, labellings: Labellings) -> Self {
        let family = Family::new(&means, labellings.design, &uncertainty);
        let [(first_mean, first_spread), (second_mean, second_spread)] =
            means.map(|units| mean_and_spread(units.iter()));
        Self {
            mean: [first_mean, second_mean],
            spread: [first_spread, second_spread],
            statistic: family.statistic(labellings.signs(0..1).view()),
            family,
            least_differences: uncertainty,
            has_enough_units: labellings.least_p() <= LEVEL,
        }
    }

    pub fn findings(&self, channels: &[Channel], maxima: &Maxima) -> Findings {
        let differences = &self.family.differences;
        let threshold = self.has_enough_units.then(|| maxima.threshold());
        let is_large = |Stretch { channel, phases, .. }: &Stretch| {
            let mut cells = phases.clone().map(|phase| [phase, *channel]);
            cells.any(|cell| differences[cell].abs() > self.least_differences[cell])
        };
        let difference = |Stretch { channel, phases, score, peak, difference }| Difference {
            channel: channels[channel].name.clone(),
            unit: unit_of(&channels[channel]).to_owned(),
            start: share_of(phases.start),
            end: share_of(phases.end - 1),
            peak: share_of(peak),
            difference,
            mean_difference: differences.slice(s![phases.clone(), channel]).sum()
                / phases.len() as f64,
            statistic: score,
            p: maxima.p_value(score),
        };
        let curves = |(column, channel): (usize, &Channel)| {
            let curve = |values: &Array2<f64>| values.column(column).to_vec();
            Curves {
                channel: channel.name.clone(),
                unit: unit_of(channel).to_owned(),
                mean: self.mean.each_ref().map(curve),
                spread: self.spread.each_ref().map(curve),
                difference: curve(differences),
                statistic: curve(&self.statistic),
            }
        };
        let found = threshold
            .into_iter()
            .flat_map(|threshold| stretches(self.statistic.view(), differences.view(), threshold));
        Findings {
            differences: found.filter(is_large).map(difference).collect(),
            threshold,
            curves: channels.iter().enumerate().map(curves).collect(),
        }
    }

    /// What a measure of one cell finds.
    pub fn of_duration(&self, unit: &'static str, maxima: &Maxima) -> DurationDifference {
        let only = |values: &Array2<f64>| values[[0, 0]];
        DurationDifference {
            unit,
            mean: self.mean.each_ref().map(only),
            spread: self.spread.each_ref().map(only),
            difference: only(&self.family.differences),
            statistic: only(&self.statistic),
            p: maxima.p_value(only(&self.statistic)),
        }
    }
}
