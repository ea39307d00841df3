//! Polak-Ribière conjugate gradients with a strong Wolfe line search.
//!
//! A descent asks for one point at a time, so that the points of many can share a matrix product.

use ndarray::{Array1, ArrayView1};

const SUFFICIENT_DECREASE: f64 = 1e-4;
const FLAT_ENOUGH: f64 = 0.3;
const MAX_TRIALS: usize = 12;
/// Of the function's scale: what its slope would gain over the reach, where the descent stops.
const TOLERANCE: f64 = 1e-5;
/// Of the reach. Over less, values differ by little but rounding.
const LEAST_MOVE: f64 = 1e-7;

/// A place on the line that is being searched.
#[derive(Clone, Copy)]
struct Probe {
    step: f64,
    value: f64,
    slope: f64,
}

pub(crate) struct Descent {
    /// The lowest point so far.
    pub best: Array1<f64>,
    pub lowest: f64,
    best_gradient: Array1<f64>,
    origin: Array1<f64>,
    gradient: Array1<f64>,
    direction: Array1<f64>,
    step: f64,
    /// No trial lies further than this from the last good one.
    reach: f64,
    least_slope: f64,
    /// The line's start, and the ends of the stretch that holds its minimum.
    line: Option<(Probe, Probe, Option<Probe>)>,
    trials: usize,
    iterations_left: usize,
}

impl Descent {
    /// Over the length `reach` the function changes much, and `scale` is a value that matters.
    pub fn new(start: Array1<f64>, reach: f64, scale: f64, iterations: usize) -> Self {
        let zeros = Array1::zeros(start.len());
        Self {
            best: start.clone(),
            lowest: f64::INFINITY,
            best_gradient: zeros.clone(),
            origin: start,
            gradient: zeros.clone(),
            direction: zeros,
            step: 0.0,
            reach,
            least_slope: TOLERANCE * scale / reach,
            line: None,
            trials: 0,
            iterations_left: iterations + 1,
        }
    }

    pub fn is_done(&self) -> bool {
        self.iterations_left == 0
    }

    pub fn trial(&self) -> Array1<f64> {
        &self.origin + &(&self.direction * self.step)
    }

    /// What the function is at [`Self::trial`]. A component whose gradient is always 0 never moves.
    pub fn tell(&mut self, value: f64, gradient: ArrayView1<f64>) {
        let own = Probe { step: self.step, value, slope: gradient.dot(&self.direction) };
        if value < self.lowest {
            (self.best, self.lowest, self.best_gradient) =
                (self.trial(), value, gradient.to_owned());
        }
        let Some((start, mut low, mut high)) = self.line else { return self.turn(f64::INFINITY) };
        let has_fallen = value <= start.value + SUFFICIENT_DECREASE * own.step * start.slope
            && value < low.value;
        self.trials += 1;
        if (own.step - low.step).abs() < LEAST_MOVE * self.longest_step() {
            self.iterations_left = 0;
            return;
        } else if has_fallen && own.slope.abs() <= -FLAT_ENOUGH * start.slope
            || self.trials == MAX_TRIALS
        {
            return match self.lowest < start.value {
                true => self.turn(own.step * start.slope),
                false => self.iterations_left = 0,
            };
        }
        let before = low;
        if !has_fallen {
            high = Some(own);
        } else {
            if own.slope * high.map_or(1.0, |high| high.step - own.step) > 0.0 {
                high = Some(low);
            }
            low = own;
        }
        self.step = match high {
            Some(high) => {
                let share = (cubic_minimum(low, high) - low.step) / (high.step - low.step);
                low.step
                    + (high.step - low.step)
                        * if share.is_finite() { share.clamp(0.02, 0.9) } else { 0.5 }
            }
            None => {
                let most = (5.0 * low.step).min(low.step + self.longest_step());
                Some(cubic_minimum(before, low))
                    .filter(|&own| own > low.step)
                    .map_or(most, |own| own.max(1.1 * low.step).min(most))
            }
        };
        self.line = Some((start, low, high));
    }

    fn longest_step(&self) -> f64 {
        self.reach / self.direction.dot(&self.direction).sqrt()
    }

    /// Starts the next line from the best point. Its first trial expects to `gain` as the last did.
    fn turn(&mut self, gain: f64) {
        let gradient = &self.best_gradient;
        self.iterations_left -= 1;
        if gradient.iter().all(|own| own.abs() <= self.least_slope) {
            self.iterations_left = 0;
            return;
        }
        let share = gradient.dot(&(gradient - &self.gradient)) / self.gradient.dot(&self.gradient);
        self.direction =
            &self.direction * if share.is_finite() { share.max(0.0) } else { 0.0 } - gradient;
        if gradient.dot(&self.direction) >= 0.0 {
            self.direction = -gradient;
        }
        let start = Probe { step: 0.0, value: self.lowest, slope: gradient.dot(&self.direction) };
        (self.origin, self.gradient) = (self.best.clone(), gradient.clone());
        (self.step, self.line, self.trials) = (
            (gain / start.slope).abs().min(0.25 * self.longest_step()),
            Some((start, start, None)),
            0,
        );
    }
}

/// Of the cubic through two probes. NaN where it has none.
fn cubic_minimum(a: Probe, b: Probe) -> f64 {
    let bend = a.slope + b.slope - 3.0 * (a.value - b.value) / (a.step - b.step);
    let root = (bend * bend - a.slope * b.slope).sqrt().copysign(b.step - a.step);
    b.step - (b.step - a.step) * (b.slope + root - bend) / (b.slope - a.slope + 2.0 * root)
}

#[test]
fn it_follows_rosenbrocks_valley() {
    let mut descent = Descent::new(ndarray::array![-1.2, 1.0], 1.0, 0.1, 200);
    while !descent.is_done() {
        let (x, y) = (descent.trial()[0], descent.trial()[1]);
        let gradient =
            ndarray::array![2.0 * (x - 1.0) - 400.0 * x * (y - x * x), 200.0 * (y - x * x)];
        descent.tell((1.0 - x).powi(2) + 100.0 * (y - x * x).powi(2), gradient.view());
    }
    assert!((descent.best - 1.0).abs().sum() < 1e-4);
}
