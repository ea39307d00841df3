//! From a manifest's settings to a fitted method.

use ndarray::ArrayView2;
use nnksc_associate::{
    Associator, Choice, Fitted, Mixture, Placement, Potential, Scaling, Schedule, choose,
};
use nnksc_config::{Association, AssociationMethod as Method, KERNELS, Key, Manifest};
use nnksc_core::{Error, Result, Seed};

/// A reduced set has one centre for so many patterns.
const PATTERNS_PER_CENTRE: usize = 10;
/// Where the components were chosen, a reduced set needs so many centres to follow each.
const CENTRES_PER_COMPONENT: usize = 2;
/// With more centres, a reduced set would be slow to fit and would save little.
const MAX_CENTRES: usize = 1000;
const GRADIENT_ITERATIONS: usize = 50;

/// Unless the user says otherwise, a unit of NGPCA has at most so many components.
const MAX_UNIT_COMPONENTS: usize = 8;
/// A unit needs so many patterns, and some more for each of its components.
const PATTERNS_PER_UNIT: usize = 40;
const PATTERNS_PER_UNIT_COMPONENT: usize = 2;
/// The time of training grows with the square of the number of units.
const MAX_UNITS: usize = 100;
const STEPS_PER_UNIT: usize = 3000;
/// At first a pattern moves about one unit in so many.
const UNITS_PER_NEIGHBOUR: f64 = 10.0;
/// In the end a pattern moves only its nearest unit.
const LAST_RHO: f64 = 0.001;
/// The first and the last learning rate.
const EPSILON: [f64; 2] = [0.5, 0.001];

/// The baseline on scaled patterns, which every other method starts from.
pub(crate) fn baseline(patterns: ArrayView2<f64>, scaling: Scaling) -> Associator {
    Associator { patterns: scaling.apply(patterns), scaling, fitted: Fitted::Nearest }
}

/// Fits a method on the patterns of `base`. If that is the full model, a reduced set reuses it.
pub(crate) fn fit(
    method: Method,
    base: &Associator,
    manifest: &Manifest,
    seed: Seed,
) -> Result<Associator> {
    let settings = &manifest.association;
    let patterns = base.patterns.view();
    let fit_full = || {
        potential(patterns, settings, seed).map_err(|error| {
            error.at(manifest.place_of(&[Key::ASSOCIATION_COMPONENTS, Key::ASSOCIATION_SIGMA]))
        })
    };
    Ok(base.with(match method {
        Method::Full => Fitted::Potential(fit_full()?),
        Method::Reduced => Fitted::Potential(match base.potential() {
            Some(full) => reduced(full, settings, seed),
            None => reduced(&fit_full()?, settings, seed),
        }),
        Method::Chosen => {
            let left_open =
                Association { width: None, components: None, by_kmeans: None, ..settings.clone() };
            Fitted::Potential(reduced(&potential(patterns, &left_open, seed)?, &left_open, seed))
        }
        Method::Ngpca => {
            Fitted::Mixture(Mixture::fit(patterns, schedule(manifest, patterns)?, seed))
        }
        Method::Nearest => Fitted::Nearest,
    }))
}

/// The keys that [`fit`] obeys for a method.
pub(crate) fn keys_of(method: Method) -> &'static [Key] {
    match method {
        Method::Full => &[
            Key::ASSOCIATION_KERNEL,
            Key::ASSOCIATION_SOLVER,
            Key::ASSOCIATION_SIGMA,
            Key::ASSOCIATION_COMPONENTS,
        ],
        Method::Reduced => &[
            Key::ASSOCIATION_KERNEL,
            Key::ASSOCIATION_SOLVER,
            Key::ASSOCIATION_SIGMA,
            Key::ASSOCIATION_COMPONENTS,
            Key::REDUCED_CENTRES,
            Key::REDUCED_BY,
            Key::REDUCED_ITERATIONS,
        ],
        Method::Chosen => &[Key::ASSOCIATION_KERNEL, Key::ASSOCIATION_SOLVER, Key::REDUCED_CENTRES],
        Method::Ngpca => &[
            Key::NGPCA_UNITS,
            Key::NGPCA_COMPONENTS,
            Key::NGPCA_STEPS,
            Key::NGPCA_RHO,
            Key::NGPCA_EPSILON,
        ],
        Method::Nearest => &[],
    }
}

fn potential(patterns: ArrayView2<f64>, settings: &Association, seed: Seed) -> Result<Potential> {
    let Association { kernel, width, components, solver, .. } = *settings;
    let [(_, usual_kernel), ..] = KERNELS;
    let kernel = kernel.unwrap_or(usual_kernel);
    let choice = Choice { kernel, width, components, outputs: None, is_sequence: false };
    let (kernel, count) = choose(patterns, choice, seed)?;
    let fit = if components.is_some() { Potential::fit } else { Potential::fit_up_to };
    fit(patterns, kernel, count, solver, seed)
}

/// Chosen components are many and faint, which the thesis's way of placing centres cannot follow.
fn reduced(full: &Potential, settings: &Association, seed: Seed) -> Potential {
    let are_components_chosen = settings.components.is_none();
    let mut usual_centres = full.centres().nrows() / PATTERNS_PER_CENTRE;
    if are_components_chosen {
        usual_centres = usual_centres.max(CENTRES_PER_COMPONENT * full.cylinder.components());
    }
    let placement = if settings.by_kmeans.unwrap_or(are_components_chosen) {
        Placement::KMeans
    } else {
        Placement::Gradients(settings.iterations.unwrap_or(GRADIENT_ITERATIONS))
    };
    full.reduced(settings.centres.unwrap_or(usual_centres.clamp(1, MAX_CENTRES)), placement, seed)
}

fn schedule(manifest: &Manifest, patterns: ArrayView2<f64>) -> Result<Schedule> {
    let settings = &manifest.association;
    let (count, columns) = patterns.dim();
    let components = settings.unit_components.unwrap_or(columns.min(MAX_UNIT_COMPONENTS));
    if components > columns {
        let problem =
            format!("a unit cannot have {components} components, as the patterns have {columns}");
        let place = manifest.place_of(&[Key::NGPCA_COMPONENTS]);
        return Err(Error::new(problem, "lower ngpca.components").at(place));
    }
    let patterns_per_unit = PATTERNS_PER_UNIT + PATTERNS_PER_UNIT_COMPONENT * components;
    let units = settings.units.unwrap_or((count / patterns_per_unit).clamp(1, MAX_UNITS));
    let first_rho = (units as f64 / UNITS_PER_NEIGHBOUR).max(1.0);
    Ok(Schedule {
        units,
        components,
        steps: settings.steps.unwrap_or(STEPS_PER_UNIT * units),
        rho: settings.rho.unwrap_or([first_rho, LAST_RHO]),
        epsilon: settings.epsilon.unwrap_or(EPSILON),
    })
}
