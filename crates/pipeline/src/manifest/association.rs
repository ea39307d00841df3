//! The keys of pattern association.

use nnksc_associate::{Kernel, Planar, Solver, Start, Width};
use nnksc_core::{Error, Result};

use super::Manifest;
use super::entries::{Entry, SWEEP};
use super::keys::{Setter, or_none};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Generated {
    Planar(Planar),
    Arm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Full,
    Reduced,
    /// On k-means centres, with σ and q chosen whatever the manifest says.
    Chosen,
    Ngpca,
    Nearest,
}

pub(crate) const SETS: [(&str, Generated); 4] = [
    ("ring-line-square", Generated::Planar(Planar::RingLineSquare)),
    ("vortex", Generated::Planar(Planar::Vortex)),
    ("sine", Generated::Planar(Planar::Sine)),
    ("arm", Generated::Arm),
];
pub(crate) const METHODS: [(&str, Method); 5] = [
    ("kernel-pca", Method::Full),
    ("kernel-pca-reduced", Method::Reduced),
    ("kernel-pca-chosen", Method::Chosen),
    ("ngpca", Method::Ngpca),
    ("nearest", Method::Nearest),
];
pub(crate) const KERNELS: [(&str, Kernel); 2] = [
    ("gaussian", Kernel::Gaussian(Width(1.0))),
    ("inverse-multiquadric", Kernel::InverseMultiquadric(Width(1.0))),
];

/// What is `None` follows from the patterns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Association {
    pub data: Option<Generated>,
    pub patterns: Option<usize>,
    pub columns: Vec<String>,
    pub methods: Vec<Method>,
    pub scales: Option<bool>,
    pub kernel: Option<Kernel>,
    pub width: Option<Width>,
    pub components: Option<usize>,
    pub solver: Solver,
    pub start: Start,
    pub centres: Option<usize>,
    pub by_kmeans: Option<bool>,
    pub iterations: Option<usize>,
    pub units: Option<usize>,
    pub unit_components: Option<usize>,
    pub steps: Option<usize>,
    pub rho: Option<[f64; 2]>,
    pub epsilon: Option<[f64; 2]>,
}

pub(super) const KEYS: [(&str, Setter); 18] = [
    ("association.data", |m, e| e.choice(&SETS).map(|v| m.association.data = Some(v))),
    ("association.patterns", |m, e| within(e, 20, 1_000_000).map(|v| m.association.patterns = v)),
    ("association.columns", |m, e| e.texts().map(|v| m.association.columns = v)),
    ("association.methods", |m, e| methods(e).map(|v| m.association.methods = v)),
    ("association.scale", |m, e| e.flag().map(|v| m.association.scales = Some(v))),
    ("association.kernel", |m, e| e.choice(&KERNELS).map(|v| m.association.kernel = Some(v))),
    ("association.sigma", |m, e| or_none(e, positive).map(|v| m.association.width = v.map(Width))),
    ("association.components", |m, e| within(e, 0, 5000).map(|v| m.association.components = v)),
    ("association.solver", |m, e| {
        e.choice(&[("lanczos", Solver::Lanczos), ("power", Solver::Power)])
            .map(|v| m.association.solver = v)
    }),
    ("association.start", |m, e| {
        e.choice(&[("near", Start::Near), ("zero", Start::Zero)]).map(|v| m.association.start = v)
    }),
    ("reduced.centres", |m, e| within(e, 1, 5000).map(|v| m.association.centres = v)),
    ("reduced.by", |m, e| {
        e.choice(&[("gradients", false), ("kmeans", true)])
            .map(|v| m.association.by_kmeans = Some(v))
    }),
    ("reduced.iterations", |m, e| within(e, 1, 10_000).map(|v| m.association.iterations = v)),
    ("ngpca.units", |m, e| within(e, 1, 10_000).map(|v| m.association.units = v)),
    ("ngpca.components", |m, e| within(e, 1, 1000).map(|v| m.association.unit_components = v)),
    ("ngpca.steps", |m, e| within(e, 1, 1_000_000_000).map(|v| m.association.steps = v)),
    ("ngpca.rho", |m, e| ends(e, 1e6).map(|v| m.association.rho = Some(v))),
    ("ngpca.epsilon", |m, e| ends(e, 0.99).map(|v| m.association.epsilon = Some(v))),
];

fn within(entry: &Entry, least: usize, most: usize) -> Result<Option<usize>> {
    let count = or_none(entry, Entry::count)
        .ok()
        .filter(|own| own.is_none_or(|own| (least..=most).contains(&own)));
    count.ok_or_else(|| entry.expected(&format!("a whole number from {least} to {most}")))
}

fn positive(entry: &Entry) -> Result<f64> {
    Some(entry.number()?)
        .filter(|own| (1e-50..1e50).contains(own))
        .ok_or_else(|| entry.expected("a number above 0"))
}

fn ends(entry: &Entry, most: f64) -> Result<[f64; 2]> {
    let numbers = entry
        .value
        .items()
        .iter()
        .map(|item| positive(&entry.with(item)).ok().filter(|&own| own <= most));
    let ends = numbers.collect::<Option<Vec<_>>>().and_then(|own| own.try_into().ok());
    ends.ok_or_else(|| {
        entry.expected(&format!(
            "the first and the last value, as in [0.5, 0.001], above 0 and up to {most}"
        ))
    })
}

fn methods(entry: &Entry) -> Result<Vec<Method>> {
    entry.value.items().iter().map(|item| entry.with(item).choice(&METHODS)).collect()
}

impl Manifest {
    /// Whether it describes an experiment in pattern association, and no study of motions.
    pub fn is_experiment(&self) -> bool {
        self.association.data.is_some()
    }

    /// Refuses the other method's keys, which would be without effect.
    pub(crate) fn check_method(&self, is_association: bool) -> Result<()> {
        let is_stray = |entry: &&Entry| {
            let key = entry.key.trim_start_matches(SWEEP);
            let is_shared = ["evaluate.repeats", "evaluate.seed"].contains(&key)
                || !key.contains('.') && key != "preset";
            !is_shared && KEYS.iter().any(|own| own.0 == key) != is_association
        };
        let Some(Entry { key, place, .. }) = self.entries.0.iter().find(is_stray) else {
            return Ok(());
        };
        let (owner, remedy) = match is_association {
            true => (
                "a study of motions",
                "remove it; here σ is association.sigma, and q is association.components",
            ),
            false => (
                "pattern association",
                "remove it, or name a set as association.data; `nnksc associate` takes your own table",
            ),
        };
        Err(Error::new(format!("{key} is for {owner}"), remedy).at(place))
    }
}
