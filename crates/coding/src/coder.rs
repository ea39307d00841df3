//! NN-KOMP: greedy non-negative coding. Once G = AᵀKA is formed, no step touches a training sample.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use crate::dictionary::{Dictionary, NewSamples};
use crate::nnls::Nnls;
use crate::sparse::{Sparse, add_scaled, argmax, dot, row};

/// Fewer samples than this would not repay handing them to another thread.
const SAMPLES_PER_TASK: usize = 128;
/// A residual above this is 0 or more, up to rounding.
const CLAMPED_BELOW: f64 = -1e-9;

/// What a code may hold, and when it is complete.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pursuit {
    /// The most atoms in one code: the paper's T.
    pub sparsity: usize,
    /// An atom after the first must lower the residual by this share of the sample's self-similarity.
    pub min_gain: f64,
    /// Whether weights may be negative, which makes this plain KOMP.
    pub signed: bool,
}

/// A sample as a mix of atoms.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub weights: Sparse,
    /// The squared distance from the sample to its reconstruction, at least 0.
    pub residual: f64,
    /// The sample's kernel value with itself.
    pub self_similarity: f64,
    /// The residual came out negative, as it can for a new sample under a clipped kernel.
    pub clamped: bool,
}

/// One use of an atom: a sample whose code holds it, and its slot in that code.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub sample: usize,
    pub slot: usize,
}

impl Usage {
    pub fn weight(self, codes: &[Code]) -> f64 {
        let (_, weight) = codes[self.sample].weights[self.slot];
        weight
    }

    pub fn weight_mut(self, codes: &mut [Code]) -> &mut f64 {
        let (_, weight) = &mut codes[self.sample].weights[self.slot];
        weight
    }
}

/// Σ residual / Σ self-similarity.
pub fn reconstruction_error(codes: &[Code]) -> f64 {
    let residual: f64 = codes.iter().map(|code| code.residual).sum();
    residual / codes.iter().map(|code| code.self_similarity).sum::<f64>()
}

/// Codes samples with one dictionary under one kernel.
pub struct Coder<'a> {
    dictionary: &'a Dictionary,
    kernel: ArrayView2<'a, f64>,
    /// Atoms × training samples.
    responses: Array2<f64>,
    encoder: Encoder,
}

/// All that coding needs beside the samples' products with the atoms.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoder {
    pursuit: Pursuit,
    gram: Array2<f64>,
    inverse_lengths: Vec<f64>,
}

/// The atoms' inner products: with the training samples, and with each other.
pub(crate) struct Products {
    pub responses: Array2<f64>,
    pub gram: Array2<f64>,
}

#[derive(Default)]
struct Scratch {
    nnls: Nnls,
    products: Vec<f64>,
    correlations: Vec<f64>,
    chosen: Vec<usize>,
}

impl<'a> Coder<'a> {
    /// `kernel` is that of the training samples, row-major.
    pub fn new(dictionary: &'a Dictionary, kernel: ArrayView2<'a, f64>, pursuit: Pursuit) -> Self {
        let responses = dictionary.responses(kernel);
        let count = dictionary.atoms.len();
        let mut gram = Array2::zeros((count, count));
        for a in 0..count {
            let response = row(responses.view(), a);
            for (b, atom) in dictionary.atoms[..=a].iter().enumerate() {
                let product = dot(atom, response);
                gram[[a, b]] = product;
                gram[[b, a]] = product;
            }
        }
        Self { dictionary, kernel, responses, encoder: Encoder::new(gram, pursuit) }
    }

    pub fn code_training(&self) -> Vec<Code> {
        self.encoder.code_all(self.responses.view(), |sample| self.kernel[[sample, sample]])
    }

    pub fn code_new(&self, samples: &NewSamples) -> Vec<Code> {
        self.encoder.code_new(self.dictionary, samples)
    }

    /// The cosine between two atoms.
    pub(crate) fn cosine(&self, a: usize, b: usize) -> f64 {
        let Encoder { gram, inverse_lengths, .. } = &self.encoder;
        gram[[a, b]] * inverse_lengths[a] * inverse_lengths[b]
    }

    pub(crate) fn into_products(self) -> Products {
        Products { responses: self.responses, gram: self.encoder.gram }
    }

    pub(crate) fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    pub fn into_encoder(self) -> Encoder {
        self.encoder
    }
}

impl Encoder {
    /// `gram` is G, the atoms' products with each other, row-major.
    pub fn new(gram: Array2<f64>, pursuit: Pursuit) -> Self {
        let inverse = |&square: &f64| if square > 0.0 { square.sqrt().recip() } else { 0.0 };
        Self { inverse_lengths: gram.diag().iter().map(inverse).collect(), gram, pursuit }
    }

    pub fn gram(&self) -> ArrayView2<'_, f64> {
        self.gram.view()
    }

    pub fn pursuit(&self) -> Pursuit {
        self.pursuit
    }

    pub fn code_new(&self, dictionary: &Dictionary, samples: &NewSamples) -> Vec<Code> {
        self.code_all(dictionary.responses(samples.kernel.view()).view(), |_| 1.0)
    }

    /// As [`Self::code_new`], from each sample's kernel values in a row.
    pub fn code_rows(&self, dictionary: &Dictionary, rows: ArrayView2<f64>) -> Vec<Code> {
        self.code_each(rows.nrows(), |sample, products| {
            products.extend(dictionary.atoms.iter().map(|atom| dot(atom, row(rows, sample))));
            1.0
        })
    }

    fn code_all(
        &self,
        responses: ArrayView2<f64>,
        self_similarity: impl Fn(usize) -> f64 + Sync,
    ) -> Vec<Code> {
        self.code_each(responses.ncols(), |sample, products| {
            responses.column(sample).for_each(|&product| products.push(product));
            self_similarity(sample)
        })
    }

    /// `describe` lists a sample's products with the atoms, and gives its self-similarity.
    pub(crate) fn code_each(
        &self,
        count: usize,
        describe: impl Fn(usize, &mut Vec<f64>) -> f64 + Sync,
    ) -> Vec<Code> {
        (0..count)
            .into_par_iter()
            .with_min_len(SAMPLES_PER_TASK)
            .map_init(Scratch::default, |scratch, sample| {
                scratch.products.clear();
                let self_similarity = describe(sample, &mut scratch.products);
                self.code(self_similarity, scratch)
            })
            .collect()
    }

    fn code(&self, self_similarity: f64, scratch: &mut Scratch) -> Code {
        let Scratch { nnls, products, correlations, chosen } = scratch;
        let mut weights = Sparse::new();
        let mut explained = 0.0;
        nnls.reset();
        chosen.clear();
        while weights.len() < self.pursuit.sparsity {
            correlations.clone_from(products);
            for &(atom, weight) in &weights {
                add_scaled(correlations, -weight, row(self.gram.view(), atom));
            }
            for &atom in chosen.iter() {
                correlations[atom] = 0.0;
            }
            if self.pursuit.signed {
                correlations.iter_mut().for_each(|correlation| *correlation = correlation.abs());
            }
            let scores = correlations
                .iter()
                .zip(&self.inverse_lengths)
                .map(|(correlation, inverse)| correlation * inverse);
            let Some((atom, _)) = argmax(scores.enumerate()).filter(|&(_, score)| score > 0.0)
            else {
                break;
            };
            // Only atoms in use are kept, so that one more can never take the code past T.
            chosen.clear();
            chosen.extend(weights.iter().map(|&(atom, _)| atom).chain([atom]));
            match self.pursuit.signed {
                true => nnls.extend_signed(self.gram.view(), products, atom),
                false => nnls.solve(self.gram.view(), products, chosen),
            }
            // At the minimum xᵀGx = bᵀx, so the residual is self_similarity − bᵀx.
            let now_explained = dot(nnls.weights(), products);
            let gain = now_explained - explained;
            if gain <= 0.0
                || (!weights.is_empty() && gain < self.pursuit.min_gain * self_similarity)
            {
                break;
            }
            explained = now_explained;
            weights.clear();
            weights.extend_from_slice(nnls.weights());
        }
        let residual = self_similarity - explained;
        Code {
            weights,
            residual: residual.max(0.0),
            self_similarity,
            clamped: residual < CLAMPED_BELOW,
        }
    }
}
