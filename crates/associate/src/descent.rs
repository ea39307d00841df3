//! Polak-Ribière conjugate gradients with a strong Wolfe line search.
//!
//! A descent asks for one point at a time, so that the points of many can share a matrix product.

use ndarray::{Array1, ArrayView1};

/// Wolfe's c₁: a step must gain this share of what the slope at its start promises.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// Wolfe's c₂: a line search ends where the slope has shrunk to this share.
const FLAT_ENOUGH: f64 = 0.3;
const MAX_TRIALS: usize = 12;
/// The descent stops where its slope would gain this share of the function's scale over the reach.
const TOLERANCE: f64 = 1e-5;
/// The least move, as a share of the reach. Over less, values differ by little but rounding.
const LEAST_MOVE: f64 = 1e-7;

/// A place on the line that is being searched.
#[derive(Clone, Copy)]
struct Probe {
    step: f64,
    value: f64,
    slope: f64,
}

/// The state of a line search.
#[derive(Clone, Copy)]
struct Line {
    start: Probe,
    /// The lower end of the stretch that holds the minimum.
    low: Probe,
    /// The other end, once one has been found.
    high: Option<Probe>,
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
    /// This is `None` until the value at the starting point is known.
    line: Option<Line>,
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

    /// Takes the function's value and gradient at [`Self::trial`]. A component whose gradient is
    /// always 0 never moves.
    pub fn tell(&mut self, value: f64, gradient: ArrayView1<f64>) {
        let probe = Probe { step: self.step, value, slope: gradient.dot(&self.direction) };
        if value < self.lowest {
            self.best = self.trial();
            self.lowest = value;
            self.best_gradient = gradient.to_owned();
        }
        let Some(Line { start, mut low, mut high }) = self.line else {
            return self.start_line(f64::INFINITY);
        };
        self.trials += 1;
        if (probe.step - low.step).abs() < LEAST_MOVE * self.longest_step() {
            self.iterations_left = 0;
            return;
        }
        let has_fallen = value <= start.value + SUFFICIENT_DECREASE * probe.step * start.slope
            && value < low.value;
        let is_flat = probe.slope.abs() <= -FLAT_ENOUGH * start.slope;
        if (has_fallen && is_flat) || self.trials == MAX_TRIALS {
            if self.lowest < start.value {
                self.start_line(probe.step * start.slope);
            } else {
                self.iterations_left = 0;
            }
            return;
        }
        let before = low;
        if has_fallen {
            if probe.slope * high.map_or(1.0, |high| high.step - probe.step) > 0.0 {
                high = Some(low);
            }
            low = probe;
        } else {
            high = Some(probe);
        }
        self.step = match high {
            Some(high) => interpolate(low, high),
            None => self.extrapolate(before, low),
        };
        self.line = Some(Line { start, low, high });
    }

    /// Returns a step beyond `low`, which is from 1.1 to 5 times as long if the reach allows.
    fn extrapolate(&self, before: Probe, low: Probe) -> f64 {
        let most = (5.0 * low.step).min(low.step + self.longest_step());
        let minimum = cubic_minimum(before, low);
        if minimum > low.step { minimum.max(1.1 * low.step).min(most) } else { most }
    }

    fn longest_step(&self) -> f64 {
        self.reach / self.direction.dot(&self.direction).sqrt()
    }

    /// Starts the next line from the best point. Its first trial expects to `gain` as the last did.
    fn start_line(&mut self, gain: f64) {
        let gradient = &self.best_gradient;
        self.iterations_left -= 1;
        if gradient.iter().all(|slope| slope.abs() <= self.least_slope) {
            self.iterations_left = 0;
            return;
        }
        let beta = gradient.dot(&(gradient - &self.gradient)) / self.gradient.dot(&self.gradient);
        let beta = if beta.is_finite() { beta.max(0.0) } else { 0.0 };
        self.direction = &self.direction * beta - gradient;
        if gradient.dot(&self.direction) >= 0.0 {
            self.direction = -gradient;
        }
        let start = Probe { step: 0.0, value: self.lowest, slope: gradient.dot(&self.direction) };
        self.origin = self.best.clone();
        self.gradient = gradient.clone();
        self.step = (gain / start.slope).abs().min(0.25 * self.longest_step());
        self.line = Some(Line { start, low: start, high: None });
        self.trials = 0;
    }
}

/// Returns a step between two probes. It keeps clear of both, so that the stretch shrinks.
fn interpolate(low: Probe, high: Probe) -> f64 {
    let share = (cubic_minimum(low, high) - low.step) / (high.step - low.step);
    let share = if share.is_finite() { share.clamp(0.02, 0.9) } else { 0.5 };
    low.step + (high.step - low.step) * share
}

/// Returns the step to the minimum of the cubic through two probes, or NaN if it has none.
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
