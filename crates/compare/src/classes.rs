//! Compares two classes in size, in timing and in duration.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use nnksc_core::{Channel, Progress, Result, Seed};

use crate::comparison::{Comparison, PermutationTest};
use crate::correction::Maxima;
use crate::curves::{change_per_phase, share_of};
use crate::design::Labellings;
use crate::measure::Measure;
use crate::template::{Aligned, Alignment, Template};
use crate::units::Units;

/// With so many, a p of 0.05 has a standard error of 0.002.
pub const USUAL_PERMUTATIONS: usize = 10_000;
/// This share of a unit's warped recordings is left out at either end of its mean, so that one
/// flipped Euler angle does not hide what the others show.
const TRIMMED_SHARE: f64 = 0.2;
/// A warp may leave this share of a difference of timing in place.
const TIMING_LEFT: f64 = 0.2;
/// Timing and duration must pass their own thresholds by this factor to count as much as size does
/// at its own. That leaves most of the level to size, which has far more to be corrected for.
const PACE_HANDICAP: f64 = 1.3;

/// A recording of one of the two classes.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// Frames × channels, as [`Template::fit`] takes them.
    pub values: ArrayView2<'a, f64>,
    /// It is 0 for the first class and 1 for the second.
    pub class: usize,
    /// A number for the person, or whatever else is independent of the others.
    pub unit: usize,
    /// Frames per second. Durations are in seconds if every member has it.
    pub rate: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub alignment: Alignment,
    /// At most so many labellings are tried, and at least one.
    pub permutations: usize,
    pub seed: Seed,
}

impl Default for Settings {
    fn default() -> Self {
        Self { alignment: Alignment::default(), permutations: USUAL_PERMUTATIONS, seed: Seed(0) }
    }
}

/// Each class must have a member. The result does not depend on the number of threads.
pub fn compare(
    members: &[Member],
    channels: &[Channel],
    Settings { alignment, permutations, seed }: Settings,
    progress: &dyn Progress,
) -> Result<Comparison> {
    let recordings: Vec<_> = members.iter().map(|member| member.values).collect();
    let (_, aligned) = Template::fit(&recordings, channels, alignment, progress)?;
    let split = |Aligned { values, warp }| (values, Array1::from(warp).insert_axis(Axis(1)));
    let (curves, warps): (Vec<_>, Vec<_>) = aligned.into_iter().map(split).unzip();
    let (duration_unit, durations) = durations(members);

    let units = Units::new(members.iter().map(|member| (member.unit, member.class)));
    let labellings = Labellings::new(units.design(), permutations, seed);
    let as_they_are = |curves: &[Array2<f64>]| {
        Measure::new(units.means(curves, 0.0), Array2::zeros(curves[0].dim()), labellings)
    };
    // A warp is right to about one phase, so what changes in that time is uncertain.
    let as_warped = |curves: &[Array2<f64>]| {
        Measure::new(units.means(curves, TRIMMED_SHARE), change_per_phase(curves), labellings)
    };
    let duration = as_they_are(&durations);
    let (size, timing, duration_maxima) = match alignment {
        Alignment::Dtw => {
            let (mut size, timing) = (as_warped(&curves), as_warped(&warps));
            let shifts = timing.family.differences.abs() / share_of(1);
            size.least_differences *= &(shifts * TIMING_LEFT + 1.0);
            let families = [&size.family, &timing.family, &duration.family];
            let alone = Maxima::of(families, labellings, progress)?;
            let [of_size, of_timing, of_duration] =
                Maxima::joint(&alone, [1.0, PACE_HANDICAP, PACE_HANDICAP]);
            let timing = timing.findings(&[Channel::new("timing", "")], &of_timing);
            (size.findings(channels, &of_size), Some(timing), of_duration)
        }
        Alignment::Linear => {
            let size = as_they_are(&curves);
            let alone = Maxima::of([&size.family, &duration.family], labellings, progress)?;
            let [_, of_duration] = Maxima::joint(&alone, [1.0, PACE_HANDICAP]);
            // The customary analysis corrects size for size alone.
            let [of_size, _] = alone;
            (size.findings(channels, &of_size), None, of_duration)
        }
    };
    Ok(Comparison {
        alignment,
        recordings: [0, 1].map(|class| units.of_class(class).map(Vec::len).sum()),
        size,
        timing,
        duration: duration.of_duration(duration_unit, &duration_maxima),
        test: PermutationTest {
            design: units.design(),
            left_out: units.left_out,
            permutations: labellings.count,
            exact: labellings.is_exact,
            least_p: labellings.least_p(),
        },
    })
}

/// The unit of the durations, and each as a curve of one phase.
fn durations(members: &[Member]) -> (&'static str, Vec<Array2<f64>>) {
    let has_rates = members.iter().all(|member| member.rate.is_some());
    let duration = |member: &Member| {
        let rate = member.rate.filter(|_| has_rates).unwrap_or(1.0);
        Array2::from_elem((1, 1), member.values.nrows() as f64 / rate)
    };
    (if has_rates { "s" } else { "frames" }, members.iter().map(duration).collect())
}
