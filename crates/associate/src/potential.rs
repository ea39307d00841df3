use ndarray::{Array2, ArrayView2, Axis};
use nnksc_core::{Error, Result, Seed};
use nnksc_gram::Solver;
use nnksc_gram::dense::product;
use rayon::prelude::*;

use crate::arrays::CHUNK_ROWS;
use crate::cylinder::Cylinder;
use crate::expansion::Centres;
use crate::kernel::Kernel;
use crate::landmarks;

/// The kernel matrix of this many patterns takes 290 MB. More are fitted through landmarks.
const MOST_EXACT: usize = 6000;

/// The cylindrical potential of some patterns: the full model, or one on fewer centres.
#[derive(Clone, Debug, PartialEq)]
pub struct Potential {
    pub(crate) centres: Centres,
    pub cylinder: Cylinder,
}

impl Potential {
    /// The cylinder has a coefficient for each of `centres`.
    pub fn new(kernel: Kernel, centres: Array2<f64>, cylinder: Cylinder) -> Self {
        Self { centres: Centres::new(kernel, centres), cylinder }
    }

    pub fn fit(
        patterns: ArrayView2<f64>,
        kernel: Kernel,
        components: usize,
        solver: Solver,
        seed: Seed,
    ) -> Result<Self> {
        let potential = Self::fit_up_to(patterns, kernel, components, solver, seed)?;
        match potential.cylinder.components() {
            held if held < components => Err(Error::new(
                format!(
                    "{components} components are asked for, and at this σ the {} patterns hold only {held}",
                    patterns.nrows()
                ),
                "ask for fewer components, or lower σ",
            )),
            _ => Ok(potential),
        }
    }

    /// Fits fewer components where the patterns hold no more.
    pub fn fit_up_to(
        patterns: ArrayView2<f64>,
        kernel: Kernel,
        components: usize,
        solver: Solver,
        seed: Seed,
    ) -> Result<Self> {
        if patterns.nrows() > MOST_EXACT {
            let (centres, cylinder) = landmarks::fit(patterns, kernel, components, seed)?;
            return Ok(Self { centres, cylinder });
        }
        let centres = Centres::new(kernel, patterns.to_owned());
        Ok(Self {
            cylinder: Cylinder::fit(centres.rows(patterns).view(), components, solver)?,
            centres,
        })
    }

    pub fn kernel(&self) -> Kernel {
        self.centres.kernel
    }

    pub fn centres(&self) -> ArrayView2<'_, f64> {
        self.centres.points.view()
    }

    pub fn explained(&self) -> f64 {
        self.cylinder.explained.last().copied().unwrap_or(0.0)
    }

    /// The potential's mean over the training patterns.
    pub(crate) fn usual_value(&self) -> f64 {
        (1.0 - self.explained()) * (self.kernel().diagonal() - self.cylinder.constants[0])
    }

    /// The distance from the mean alone, which ranks points as a Parzen density does.
    pub fn spherical(&self) -> Self {
        Self { centres: self.centres.clone(), cylinder: self.cylinder.truncated(0) }
    }

    pub fn values(&self, points: ArrayView2<f64>) -> Vec<f64> {
        let chunks: Vec<_> = points.axis_chunks_iter(Axis(0), CHUNK_ROWS).collect();
        chunks.into_par_iter().flat_map_iter(|chunk| self.unclamped(chunk)).collect()
    }

    /// The potential of a reduced set can fall a little below 0, and its order there still counts.
    pub(crate) fn unclamped(&self, points: ArrayView2<f64>) -> Vec<f64> {
        let rows = self.centres.rows(points);
        let (values, _) = self.cylinder.project(rows.view(), self.kernel().diagonal());
        values
    }

    pub fn values_and_gradients(&self, points: ArrayView2<f64>) -> (Vec<f64>, Array2<f64>) {
        let rows = self.centres.rows(points);
        let (values, projections) = self.cylinder.project(rows.view(), self.kernel().diagonal());
        let weights = product(projections.view(), self.cylinder.coefficients.view());
        (values, self.centres.slopes(points, &rows, weights) * -2.0)
    }
}
