//! The thesis's sets in the plane, and its measure of how well a potential outlines a region.

use std::f64::consts::{PI, TAU};

use ndarray::{Array2, ArrayView2, array};
use nnksc_core::Seed;
use rand::RngExt;

use crate::arrays::{extent, stacked};

const MONTE_CARLO_POINTS: usize = 40_000;
/// One pattern in so many of the sine wave's is an outlier.
const OUTLIER_IN: usize = 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Planar {
    RingLineSquare,
    Vortex,
    Sine,
}

/// The area that evenly spread patterns cover, and a box around it.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub area: f64,
    pub bounds: Vec<(f64, f64)>,
}

pub fn sine(x: f64) -> f64 {
    0.72 * (2.0 * x).sin()
}

impl Planar {
    pub fn usual_count(self) -> usize {
        if self == Self::Vortex { 700 } else { 850 }
    }

    pub fn bounds(self) -> [(f64, f64); 2] {
        match self {
            Self::RingLineSquare => [(0.0, 6.7), (-0.1, 3.1)],
            Self::Vortex => [(-1.5, 1.5); 2],
            Self::Sine => [(0.0, TAU), (-1.5, 1.5)],
        }
    }

    /// Returns `None` for the sine wave, as its outliers lie everywhere.
    pub fn region(self) -> Option<Region> {
        let area = match self {
            Self::RingLineSquare => 0.75 * PI + 1.9,
            Self::Vortex => 0.056 * PI * PI + 0.02 * PI,
            Self::Sine => return None,
        };
        Some(Region { area, bounds: self.bounds().into() })
    }

    pub fn generate(self, count: usize, seed: Seed) -> Array2<f64> {
        let mut random = seed.generator();
        let point = |row: usize| loop {
            let [x, y] = self.bounds().map(|(low, high)| random.random_range(low..high));
            match self {
                Self::Sine if row >= count / OUTLIER_IN => {
                    break array![x, sine(x) + random.random_range(-0.05..0.05)];
                }
                _ if self.contains(x, y) => break array![x, y],
                _ => {}
            }
        };
        stacked((0..count).map(point), 2)
    }

    pub(crate) fn contains(self, x: f64, y: f64) -> bool {
        match self {
            Self::RingLineSquare => {
                let ring = (x - 1.5).hypot(y - 1.5);
                let frame = (x - 5.1).abs().max((y - 1.5).abs());
                (0.5..=1.0).contains(&ring)
                    || (0.9..=1.1).contains(&frame)
                    || ((2.5..=4.0).contains(&x) && (1.4..=1.6).contains(&y))
            }
            Self::Vortex => [0.0, TAU].iter().any(|turn| {
                let angle = y.atan2(x).rem_euclid(TAU) + turn;
                (0.0..=0.1).contains(&(x.hypot(y) - 0.07 * angle))
            }),
            Self::Sine => true,
        }
    }
}

impl Region {
    /// The patterns' box, a fifth wider on each side.
    pub fn around(patterns: ArrayView2<f64>, area: f64) -> Self {
        let bounds = patterns.columns().into_iter().map(extent);
        Self {
            area,
            bounds: bounds
                .map(|(low, high)| (low - (high - low) / 5.0, high + (high - low) / 5.0))
                .collect(),
        }
    }

    pub fn box_area(&self) -> f64 {
        self.bounds.iter().map(|(low, high)| high - low).product()
    }

    /// The potential below which there is as much area as the region has, and the share of the
    /// patterns that lie there: the thesis's Q.
    pub fn quality(
        &self,
        potential: impl Fn(ArrayView2<f64>) -> Vec<f64>,
        patterns: ArrayView2<f64>,
        seed: Seed,
    ) -> (f64, f64) {
        let mut random = seed.generator();
        let points = Array2::from_shape_fn((MONTE_CARLO_POINTS, self.bounds.len()), |(_, axis)| {
            let (low, high) = self.bounds[axis];
            low + (high - low) * random.random::<f64>()
        });
        let mut values = potential(points.view());
        let rank = (MONTE_CARLO_POINTS as f64 * self.area / self.box_area()).ceil() as usize;
        let index = rank.clamp(1, MONTE_CARLO_POINTS) - 1;
        let (_, &mut level, _) = values.select_nth_unstable_by(index, f64::total_cmp);
        let inside = potential(patterns).iter().filter(|&&value| value <= level).count();
        (level, inside as f64 / patterns.nrows() as f64)
    }
}
