//! `[association]`, `[reduced]` and `[ngpca]`: the keys of pattern association.

use nnksc_associate::{Kernel, Planar, Solver, Start, Width};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::setting::Setting;
use crate::values::{Choice, Within, checked, choice};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub data: Setting<GeneratedSet>,
    pub patterns: Count<20, 1_000_000>,
    pub columns: Setting<Vec<String>>,
    pub methods: Setting<Vec<AssociationMethod>>,
    pub scale: Setting<bool>,
    pub kernel: Setting<Kernel>,
    pub sigma: Setting<Option<Sigma>>,
    pub components: Count<0, 5000>,
    pub solver: Setting<Solver>,
    pub start: Setting<Start>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReducedSection {
    pub centres: Count<1, 5000>,
    pub by: Setting<ByKmeans>,
    pub iterations: Count<1, 10_000>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct NgpcaSection {
    pub units: Count<1, 10_000>,
    pub components: Count<1, 1000>,
    pub steps: Count<1, 1_000_000_000>,
    pub rho: Setting<Rho>,
    pub epsilon: Setting<Epsilon>,
}

type Count<const MIN: usize, const MAX: usize> = Setting<Option<Within<MIN, MAX>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GeneratedSet {
    Planar(Planar),
    Arm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssociationMethod {
    Full,
    Reduced,
    /// On k-means centres, with σ and q chosen whatever the manifest says.
    Chosen,
    Ngpca,
    Nearest,
}

pub const GENERATED_SETS: [(&str, GeneratedSet); 4] = [
    ("ring-line-square", GeneratedSet::Planar(Planar::RingLineSquare)),
    ("vortex", GeneratedSet::Planar(Planar::Vortex)),
    ("sine", GeneratedSet::Planar(Planar::Sine)),
    ("arm", GeneratedSet::Arm),
];
pub const METHODS: [(&str, AssociationMethod); 5] = [
    ("kernel-pca", AssociationMethod::Full),
    ("kernel-pca-reduced", AssociationMethod::Reduced),
    ("kernel-pca-chosen", AssociationMethod::Chosen),
    ("ngpca", AssociationMethod::Ngpca),
    ("nearest", AssociationMethod::Nearest),
];
/// Each kernel at width 1. The first is the default.
pub const KERNELS: [(&str, Kernel); 2] = [
    ("gaussian", Kernel::Gaussian(Width(1.0))),
    ("inverse-multiquadric", Kernel::InverseMultiquadric(Width(1.0))),
];

/// The settings of pattern association. What is `None` follows from the patterns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Association {
    pub data: Option<GeneratedSet>,
    pub patterns: Option<usize>,
    pub columns: Vec<String>,
    pub methods: Vec<AssociationMethod>,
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

fn count<const MIN: usize, const MAX: usize>(setting: &Count<MIN, MAX>) -> Option<usize> {
    setting.or_default().map(|Within(count)| count)
}

impl Association {
    pub(crate) fn new(main: &Section, reduced: &ReducedSection, ngpca: &NgpcaSection) -> Self {
        Self {
            data: main.data.get(),
            patterns: count(&main.patterns),
            columns: main.columns.or_default(),
            methods: main.methods.or_default(),
            scales: main.scale.get(),
            kernel: main.kernel.get(),
            width: main.sigma.or_default().map(|Sigma(sigma)| Width(sigma)),
            components: count(&main.components),
            solver: main.solver.or_default(),
            start: main.start.or_default(),
            centres: count(&reduced.centres),
            by_kmeans: reduced.by.get().map(|ByKmeans(by_kmeans)| by_kmeans),
            iterations: count(&reduced.iterations),
            units: count(&ngpca.units),
            unit_components: count(&ngpca.components),
            steps: count(&ngpca.steps),
            rho: ngpca.rho.get().and_then(|Rho(ends)| ends.try_into().ok()),
            epsilon: ngpca.epsilon.get().and_then(|Epsilon(ends)| ends.try_into().ok()),
        }
    }

    pub(crate) fn sections(&self) -> (Section, ReducedSection, NgpcaSection) {
        let Self {
            data,
            patterns,
            columns,
            methods,
            scales,
            kernel,
            width,
            components,
            solver,
            start,
            centres,
            by_kmeans,
            iterations,
            units,
            unit_components,
            steps,
            rho,
            epsilon,
        } = self.clone();
        let [(_, usual_kernel), ..] = KERNELS;
        let main = Section {
            data: Setting(data),
            patterns: patterns.map(Within).into(),
            columns: columns.into(),
            methods: methods.into(),
            scale: Setting(scales),
            kernel: kernel.unwrap_or(usual_kernel).into(),
            sigma: width.map(|Width(sigma)| Sigma(sigma)).into(),
            components: components.map(Within).into(),
            solver: solver.into(),
            start: start.into(),
        };
        let reduced = ReducedSection {
            centres: centres.map(Within).into(),
            by: Setting(by_kmeans.map(ByKmeans)),
            iterations: iterations.map(Within).into(),
        };
        let ngpca = NgpcaSection {
            units: units.map(Within).into(),
            components: unit_components.map(Within).into(),
            steps: steps.map(Within).into(),
            rho: Setting(rho.map(|ends| Rho(ends.into()))),
            epsilon: Setting(epsilon.map(|ends| Epsilon(ends.into()))),
        };
        (main, reduced, ngpca)
    }
}

impl Choice for GeneratedSet {
    const WORDS: &[(&str, Self)] = &GENERATED_SETS;
}

impl Choice for AssociationMethod {
    const WORDS: &[(&str, Self)] = &METHODS;
}

impl Choice for Kernel {
    const WORDS: &[(&str, Self)] = &KERNELS;
}

impl Choice for Solver {
    const WORDS: &[(&str, Self)] = &[("lanczos", Self::Lanczos), ("power", Self::Power)];
}

impl Choice for Start {
    const WORDS: &[(&str, Self)] = &[("near", Self::Near), ("zero", Self::Zero)];
}

choice! { ByKmeans(bool) { "gradients" => false, "kmeans" => true } }

/// Within these bounds, a number's square neither vanishes nor overflows.
fn is_positive(number: &f64) -> bool {
    (1e-50..1e50).contains(number)
}

fn are_ends_up_to(ends: &[f64], max: f64) -> bool {
    ends.len() == 2 && ends.iter().all(|end| is_positive(end) && *end <= max)
}

checked! { Sigma(f64), is_positive, "a number above 0" }
checked! {
    Rho(Vec<f64>),
    |ends| are_ends_up_to(ends, 1e6),
    "the first and the last value, as in [0.5, 0.001], above 0 and up to 1000000"
}
checked! {
    Epsilon(Vec<f64>),
    |ends| are_ends_up_to(ends, 0.99),
    "the first and the last value, as in [0.5, 0.001], above 0 and up to 0.99"
}
