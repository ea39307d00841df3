//! What an experiment does: which set it generates, and which methods it tries on how many seeds.

use ndarray::{Array1, Array2, ArrayView2};
use nnksc_associate::{Scaling, Start, arm};
use nnksc_config::{
    Association, AssociationMethod as Method, Describe, GeneratedSet, Key, KeyValues, Manifest,
};
use nnksc_core::{Error, Result, Seed};
use nnksc_estimator::Stream;

/// A median over so many seeds is steady, and still quick.
const USUAL_REPEATS: usize = 5;
/// These are the methods that the thesis compares.
const USUAL_METHODS: [Method; 3] = [Method::Full, Method::Reduced, Method::Ngpca];

pub(crate) struct Design<'a> {
    pub manifest: &'a Manifest,
    pub set: GeneratedSet,
    pub pattern_count: usize,
    pub methods: Vec<Method>,
    /// Each repeat has its own seeds, and so its own patterns.
    pub repeats: usize,
    /// Whether each column is brought to variance 1.
    scales: bool,
}

/// One method on the patterns of one repeat.
#[derive(Clone, Copy)]
pub(crate) struct Trial {
    pub method: Method,
    pub repeat: usize,
}

impl<'a> Design<'a> {
    pub fn new(manifest: &'a Manifest) -> Result<Self> {
        let settings = &manifest.association;
        let Some(set) = settings.data else {
            let error = Error::new("no set is named", "set association.data");
            return Err(error.in_file(&manifest.path));
        };
        if let Some(place) = manifest.written_at(Key::ASSOCIATION_COLUMNS) {
            let error = Error::new("association.columns is for your own table", "remove it");
            return Err(error.at(place));
        }
        let usual_count = match set {
            GeneratedSet::Planar(planar) => planar.usual_count(),
            GeneratedSet::Arm => arm::USUAL_COUNT,
        };
        let methods =
            if settings.methods.is_empty() { &USUAL_METHODS } else { &settings.methods[..] };
        Ok(Self {
            manifest,
            set,
            pattern_count: settings.patterns.unwrap_or(usual_count),
            methods: methods.to_vec(),
            repeats: manifest.protocol.repeats.unwrap_or(USUAL_REPEATS),
            scales: settings.scales.unwrap_or(set == GeneratedSet::Arm),
        })
    }

    /// All the repeats of the first method, then those of the second, and so on.
    pub fn trials(&self) -> Vec<Trial> {
        self.methods.iter().flat_map(|&method| self.trials_of(method)).collect()
    }

    pub fn trials_of(&self, method: Method) -> impl Iterator<Item = Trial> {
        (0..self.repeats).map(move |repeat| Trial { method, repeat })
    }

    pub fn seed(&self, stream: Stream, repeat: usize) -> Seed {
        stream.seed(self.manifest.protocol.seed, repeat)
    }

    pub fn generate(&self, repeat: usize) -> Array2<f64> {
        let seed = self.seed(Stream::Patterns, repeat);
        match self.set {
            GeneratedSet::Planar(planar) => planar.generate(self.pattern_count, seed),
            GeneratedSet::Arm => arm::generate(self.pattern_count, seed),
        }
    }

    pub fn scaling(&self, patterns: ArrayView2<f64>) -> Scaling {
        if self.scales {
            return Scaling::fit(patterns, true);
        }
        // Centring would move a set from where the thesis has it, and so change a start from zero.
        Scaling { means: Array1::zeros(patterns.ncols()), scales: Array1::ones(patterns.ncols()) }
    }

    /// Where a recall begins. The method that chooses its settings also chooses that.
    pub fn start(&self, method: Method) -> Start {
        if method == Method::Chosen { Start::default() } else { self.manifest.association.start }
    }

    /// The resolved values of some keys. One whose value follows from the patterns may be absent.
    pub fn describe(&self, keys: &[Key]) -> KeyValues {
        let resolved = Association {
            patterns: Some(self.pattern_count),
            scales: Some(self.scales),
            ..self.manifest.association.clone()
        };
        let mut described = resolved.describe();
        described.retain(|name, _| keys.iter().any(|key| key.name() == name));
        described
    }
}
