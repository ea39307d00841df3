//! From a manifest's keys to a fitted method.

use ndarray::ArrayView2;
use nnksc_associate::{
    Associator, Choice, Fitted, Mixture, Placement, Potential, Scaling, Schedule, choose,
};
use nnksc_core::{Error, Result, Seed};

use crate::manifest::Manifest;
use crate::manifest::association::{Association, KERNELS, Method};

/// A reduced set has one centre for so many patterns.
const PATTERNS_PER_CENTRE: usize = 10;
const MOST_CENTRES: usize = 1000;

/// The baseline, which is also what every other method starts from.
pub(super) fn scaled(patterns: ArrayView2<f64>, scaling: Scaling) -> Associator {
    Associator { patterns: scaling.apply(patterns), scaling, fitted: Fitted::Nearest }
}

/// For the reduced set, `from` may be the full model.
pub(super) fn fit(
    method: Method,
    from: &Associator,
    manifest: &Manifest,
    seed: Seed,
) -> Result<Associator> {
    let (settings, patterns) = (&manifest.association, from.patterns.view());
    let fitted = match (method, from.potential()) {
        (Method::Nearest, _) => Fitted::Nearest,
        (Method::Ngpca, _) => {
            Fitted::Mixture(Mixture::fit(patterns, schedule(manifest, patterns.dim())?, seed))
        }
        (Method::Full, _) => {
            Fitted::Potential(potential(patterns, settings, seed).map_err(|error| {
                error.at(manifest.place_of(&["association.components", "association.sigma"]))
            })?)
        }
        (Method::Reduced, None) => {
            return fit(method, &fit(Method::Full, from, manifest, seed)?, manifest, seed);
        }
        (Method::Reduced, Some(full)) => Fitted::Potential(reduced(full, settings, seed)),
        (Method::Chosen, _) => {
            let open =
                Association { width: None, components: None, by_kmeans: None, ..settings.clone() };
            Fitted::Potential(reduced(&potential(patterns, &open, seed)?, &open, seed))
        }
    };
    Ok(from.with(fitted))
}

/// Chosen components are many and faint, which the thesis's way of placing centres cannot follow.
fn reduced(full: &Potential, settings: &Association, seed: Seed) -> Potential {
    let is_chosen = settings.components.is_none();
    let least = if is_chosen { 2 * full.cylinder.components() } else { 0 };
    let usual = (full.centres().nrows() / PATTERNS_PER_CENTRE).max(least).clamp(1, MOST_CENTRES);
    let placement = match settings.by_kmeans.unwrap_or(is_chosen) {
        true => Placement::KMeans,
        false => Placement::Gradients(settings.iterations.unwrap_or(50)),
    };
    full.reduced(settings.centres.unwrap_or(usual), placement, seed)
}

fn potential(patterns: ArrayView2<f64>, settings: &Association, seed: Seed) -> Result<Potential> {
    let Association { kernel, width, components, solver, .. } = *settings;
    let choice = Choice {
        kernel: kernel.unwrap_or(KERNELS[0].1),
        width,
        components,
        outputs: None,
        is_sequence: false,
    };
    let (kernel, count) = choose(patterns, choice, seed)?;
    let fit = if components.is_some() { Potential::fit } else { Potential::fit_up_to };
    fit(patterns, kernel, count, solver, seed)
}

fn schedule(manifest: &Manifest, (count, size): (usize, usize)) -> Result<Schedule> {
    let settings = &manifest.association;
    let components = settings.unit_components.unwrap_or(size.min(8));
    if components > size {
        let problem =
            format!("a unit cannot have {components} components, as the patterns have {size}");
        return Err(Error::new(problem, "lower ngpca.components")
            .at(manifest.place_of(&["ngpca.components"])));
    }
    let units = settings.units.unwrap_or((count / (40 + 2 * components)).clamp(1, 100));
    Ok(Schedule {
        units,
        components,
        steps: settings.steps.unwrap_or(3000 * units),
        rho: settings.rho.unwrap_or([(units as f64 / 10.0).max(1.0), 0.001]),
        epsilon: settings.epsilon.unwrap_or([0.5, 0.001]),
    })
}
