//! An experiment's report.

use ndarray::{Array2, ArrayView2};
use nnksc_associate::{Associator, Fitted, Planar, sine};
use nnksc_core::{Progress, Result, count_of};
use nnksc_report::{Comparison, Field, Page, Table};

use super::design::Design;
use super::experiment::Experiment;
use super::scores::{outline, recalled_wave, unscaled};
use super::sweep_experiment;
use crate::cache::Cache;
use crate::manifest::association::{Generated, Method};
use crate::manifest::{Grid, Manifest};
use crate::run::Options;
use crate::stage::Stage;

/// Of a field, along its longer side.
const CELLS: f64 = 220.0;

pub(crate) fn page(
    manifest: &Manifest,
    grid: Option<&Grid>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<(Page, Experiment)> {
    let (cache, design) = (Cache::new(options, progress), Design::new(manifest)?);
    let (results, models) = design.run(&cache, Stage::Evaluate)?;
    let (outcome, mut fields) = (design.outcome(&cache, results), Vec::new());
    let table = |own: &Experiment| {
        let (header, rows, first_number) = own.table();
        Table { header, rows, first_number }
    };
    let firsts =
        design.methods.iter().zip(&outcome.results).zip(models.iter().step_by(design.seeds));
    for ((&method, row), model) in firsts {
        let Generated::Planar(set) = design.set else { break };
        if let Some(full) = model.potential().filter(|_| method == Method::Full) {
            fields.push(field(
                "spherical potential",
                &model.with(Fitted::Potential(full.spherical())),
                method,
                set,
                &design,
            ));
        }
        fields.push(field(row.method, model, method, set, &design));
    }
    let settings = manifest
        .written()
        .filter(|own| !own.1.is_null())
        .map(|(key, value)| vec![key.to_owned(), value.to_string()]);
    let comparison = Comparison {
        title: manifest.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        subject: format!(
            "Pattern association on {} of the set \"{}\". Figures are medians over {}.",
            count_of(outcome.patterns, "pattern"),
            outcome.data,
            count_of(design.seeds, "seed")
        ),
        results: table(&outcome),
        fields,
        sweep: grid
            .map(|grid| sweep_experiment(grid, None, options, progress))
            .transpose()?
            .as_ref()
            .map(table),
        settings: Table {
            header: vec!["key".to_owned(), "value".to_owned()],
            rows: settings.collect(),
            first_number: 2,
        },
    };
    Ok((Page::of_comparison(&comparison), outcome))
}

fn field(title: &str, model: &Associator, method: Method, set: Planar, design: &Design) -> Field {
    let bounds = set.bounds();
    let spans = bounds.map(|(low, high)| high - low);
    let [width, height] = spans.map(|span| (CELLS * span / spans[0].max(spans[1])) as usize);
    let grid = Array2::from_shape_fn((width * height, 2), |(cell, axis)| {
        let (at, count) = [(cell % width, width), (height - 1 - cell / width, height)][axis];
        bounds[axis].0 + spans[axis] * (at as f64 + 0.5) / count as f64
    });
    let points =
        |own: ArrayView2<f64>| Vec::from_iter(own.rows().into_iter().map(|own| (own[0], own[1])));
    let placed = |own: ArrayView2<f64>| points(unscaled(model, own).view());
    let units = if let Fitted::Mixture(own) = &model.fitted { &own.units[..] } else { &[] };
    // At two standard deviations.
    let ellipses = units.iter().map(|unit| {
        let (axis, [long, short]) = (
            (unit.axes[0], unit.axes[1]),
            [0, 1].map(|at| 2.0 * unit.variances.get(at).unwrap_or(&unit.rest).sqrt()),
        );
        let rim = Array2::from_shape_fn((49, 2), |(step, part)| {
            let (sine, cosine) = (std::f64::consts::TAU * step as f64 / 48.0).sin_cos();
            unit.centre[part]
                + [axis.0, axis.1][part] * long * cosine
                + [-axis.1, axis.0][part] * short * sine
        });
        placed(rim.view())
    });
    let recalled = if set == Planar::Sine {
        points(recalled_wave(model, design.start(method)).view())
    } else {
        Vec::new()
    };
    Field {
        title: title.to_owned(),
        bounds,
        values: model
            .potentials(grid.view())
            .and_then(|own| Array2::from_shape_vec((height, width), own).ok()),
        outline: outline(model, set, design.seed(Stage::Evaluate, 0)).map(|own| own.0),
        patterns: placed(model.patterns.view()),
        centres: model
            .potential()
            .filter(|_| method != Method::Full)
            .map_or(Vec::new(), |own| placed(own.centres())),
        ellipses: ellipses.collect(),
        truth: recalled.iter().map(|own| (own.0, sine(own.0))).collect(),
        recalled,
    }
}
