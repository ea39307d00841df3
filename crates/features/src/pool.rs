//! Sums a bank's responses up in a few features for each kernel.

use pulp::Simd;

use crate::bank::Bank;
use crate::lanes::{Lanes, PerKernel, WithLanes};
use crate::respond::Slider;
use crate::signal::Signal;

/// A weaker response may be the rounding of a flat stretch.
pub(crate) const LEAST_RESPONSE: f32 = 1e-4;

/// Writes the features of all banks, one bank after another.
pub(crate) struct Pooling<'a> {
    pub banks: &'a [Bank],
    pub signal: &'a Signal,
    pub features: &'a mut [f32],
}

impl WithLanes for Pooling<'_> {
    #[inline(always)]
    fn run<S: Simd, const N: usize>(self, zero: Lanes<S, N>) {
        let mut slider = Slider::default();
        let (mut rest, _) = self.features.as_chunks_mut();
        for bank in self.banks {
            let features = rest.split_off_mut(..bank.poolings()).expect("each bank has its room");
            let responses = slider.respond(zero, bank, self.signal);
            let thresholds = zero.load(&bank.thresholds);
            if bank.is_convolution() {
                features.copy_from_slice(&of_convolutions(responses, thresholds));
            } else {
                features.copy_from_slice(&of_shapelets(responses, thresholds));
            }
        }
    }
}

/// How often a kernel fires, how early or late, and for how long at a stretch; then how strongly
/// it leads its bank, and how often it trails it.
#[inline(always)]
fn of_convolutions<S: Simd, const N: usize>(
    responses: &[PerKernel],
    thresholds: Lanes<S, N>,
) -> [PerKernel; 5] {
    let (zero, one) = (thresholds.splat(0.0), thresholds.splat(1.0));
    let share = zero.splat(1.0 / responses.len() as f32);
    let [mut count, mut moment, mut stretch, mut longest, mut leads, mut trails] = [zero; 6];
    for response in responses {
        let response = zero.load(response);
        let fires = response.if_at_least(thresholds, one, zero);
        count = count.plus(fires);
        // A firing is added again at each later position, so early ones weigh more.
        moment = count.times_plus(share, moment);
        stretch = stretch.times_plus(fires, fires);
        longest = longest.max(stretch);
        leads = leads.plus(response.if_at_least(response.largest(), response, zero));
        let negated = zero.minus(response);
        let deepest = negated.largest().max(zero.splat(LEAST_RESPONSE));
        trails = trails.plus(negated.if_at_least(deepest, one, zero));
    }
    [
        count.times(share).values(),
        moment.plus(moment).minus(count).times(share).values(),
        longest.times(share).values(),
        leads.max(zero).times(share).sqrt().values(),
        trails.times(share).sqrt().values(),
    ]
}

/// How near a shapelet comes, how often it is near, by how much, and where it is nearest.
#[inline(always)]
fn of_shapelets<S: Simd, const N: usize>(
    responses: &[PerKernel],
    thresholds: Lanes<S, N>,
) -> [PerKernel; 4] {
    let (zero, one) = (thresholds.splat(0.0), thresholds.splat(1.0));
    let share = zero.splat(1.0 / responses.len() as f32);
    let mut best = zero.splat(f32::MIN);
    let mut position = zero.splat(0.5);
    let [mut count, mut excess, mut best_position] = [zero; 3];
    for response in responses {
        let response = zero.load(response);
        count = count.plus(response.if_at_least(thresholds, one, zero));
        excess = excess.plus(response.minus(response.min(thresholds)));
        best_position = best.if_at_least(response, best_position, position);
        best = best.max(response);
        position = position.plus(one);
    }
    [
        best.values(),
        count.times(share).values(),
        excess.times(share).values(),
        best_position.times(share).values(),
    ]
}
