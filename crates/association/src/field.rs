//! Draws one fitted method's potential over the plane.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2};
use nnksc_associate::{Associator, Fitted, Planar, Unit, sine};
use nnksc_config::AssociationMethod as Method;
use nnksc_estimator::Stream;
use nnksc_report::Field;

use crate::design::Design;
use crate::scores::{outline, recalled_wave, unscaled};

/// A field has so many cells along its longer side.
const CELLS: f64 = 220.0;
/// A unit's ellipse is drawn at so many standard deviations.
const ELLIPSE_DEVIATIONS: f64 = 2.0;
/// A polygon with so many sides looks round.
const ELLIPSE_SIDES: usize = 48;

/// The model is the one that `method` gave for the design's first seed.
pub(crate) fn field(
    title: &str,
    model: &Associator,
    method: Method,
    set: Planar,
    design: &Design,
) -> Field {
    let in_plane = |scaled: ArrayView2<f64>| points(unscaled(model, scaled).view());
    let centres = match model.potential() {
        // The full model's centres are the patterns themselves.
        Some(potential) if method != Method::Full => in_plane(potential.centres()),
        _ => Vec::new(),
    };
    let ellipses = match &model.fitted {
        Fitted::Mixture(mixture) => {
            mixture.units.iter().map(|unit| in_plane(ellipse(unit).view())).collect()
        }
        _ => Vec::new(),
    };
    let recalled = match set {
        Planar::Sine => points(recalled_wave(model, design.start(method)).view()),
        _ => Vec::new(),
    };
    Field {
        title: title.to_owned(),
        bounds: set.bounds(),
        values: potentials_on_grid(model, set.bounds()),
        outline: outline(model, set, design.seed(Stream::Scoring, 0)).map(|(level, _)| level),
        patterns: in_plane(model.patterns.view()),
        centres,
        ellipses,
        truth: recalled.iter().map(|&(x, _)| (x, sine(x))).collect(),
        recalled,
    }
}

fn points(rows: ArrayView2<f64>) -> Vec<(f64, f64)> {
    rows.rows().into_iter().map(|row| (row[0], row[1])).collect()
}

/// The potential at the centre of each cell, with the top row first.
fn potentials_on_grid(model: &Associator, bounds: [(f64, f64); 2]) -> Option<Array2<f64>> {
    let lows = bounds.map(|(low, _)| low);
    let spans = bounds.map(|(low, high)| high - low);
    let counts = spans.map(|span| (CELLS * span / spans[0].max(spans[1])) as usize);
    let [width, height] = counts;
    let centres = Array2::from_shape_fn((width * height, 2), |(cell, axis)| {
        let position = [cell % width, height - 1 - cell / width];
        lows[axis] + spans[axis] * (position[axis] as f64 + 0.5) / counts[axis] as f64
    });
    Array2::from_shape_vec((height, width), model.potentials(centres.view())?).ok()
}

/// The corners of a closed polygon around a unit, in scaled coordinates.
fn ellipse(unit: &Unit) -> Array2<f64> {
    let major_axis = [unit.axes[0], unit.axes[1]];
    let minor_axis = [-unit.axes[1], unit.axes[0]];
    let [major_radius, minor_radius] = [0, 1].map(|component| {
        ELLIPSE_DEVIATIONS * unit.variances.get(component).unwrap_or(&unit.rest).sqrt()
    });
    Array2::from_shape_fn((ELLIPSE_SIDES + 1, 2), |(corner, axis)| {
        let (sin, cos) = (TAU * corner as f64 / ELLIPSE_SIDES as f64).sin_cos();
        unit.centre[axis]
            + major_axis[axis] * major_radius * cos
            + minor_axis[axis] * minor_radius * sin
    })
}
