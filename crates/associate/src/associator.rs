//! Any of the methods, on patterns in their own units.

use ndarray::{Array2, ArrayView2};

use crate::{Mixture, Potential, Scaling, Start, copy_nearest};

#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "there are only ever a few")]
pub enum Fitted {
    Potential(Potential),
    Mixture(Mixture),
    /// The baseline, which copies the nearest pattern.
    Nearest,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Associator {
    pub scaling: Scaling,
    /// The training patterns. They are scaled, as is everything that is fitted.
    pub patterns: Array2<f64>,
    pub fitted: Fitted,
}

impl Associator {
    /// Returns `None` for the baseline, which has no potential.
    pub fn potentials(&self, points: ArrayView2<f64>) -> Option<Vec<f64>> {
        self.of_scaled(self.scaling.apply(points).view())
    }

    pub fn of_scaled(&self, points: ArrayView2<f64>) -> Option<Vec<f64>> {
        match &self.fitted {
            Fitted::Potential(potential) => Some(potential.values(points)),
            Fitted::Mixture(mixture) => Some(mixture.values(points)),
            Fitted::Nearest => None,
        }
    }

    pub fn recall(&self, queries: ArrayView2<f64>, start: Start) -> Array2<f64> {
        self.scaling.complete(queries, |queries| match &self.fitted {
            Fitted::Potential(potential) => potential.recall(queries, self.patterns.view(), start),
            Fitted::Mixture(mixture) => mixture.recall(queries),
            Fitted::Nearest => copy_nearest(queries, self.patterns.view()),
        })
    }

    pub fn potential(&self) -> Option<&Potential> {
        if let Fitted::Potential(potential) = &self.fitted { Some(potential) } else { None }
    }

    pub fn with(&self, fitted: Fitted) -> Self {
        Self { scaling: self.scaling.clone(), patterns: self.patterns.clone(), fitted }
    }

    /// The RMS error of each column when it alone is hidden.
    pub fn column_errors(&self, patterns: ArrayView2<f64>, start: Start) -> Vec<f64> {
        let errors = (0..patterns.ncols()).map(|column| {
            let mut queries = patterns.to_owned();
            queries.column_mut(column).fill(f64::NAN);
            let recalled = self.recall(queries.view(), start);
            let errors = &recalled.column(column) - &patterns.column(column);
            errors.pow2().mean().unwrap_or(0.0).sqrt()
        });
        errors.collect()
    }
}
