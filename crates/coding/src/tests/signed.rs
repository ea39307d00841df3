use ndarray::{Array1, Array2, array};
use nnksc_core::Seed;

use super::{gaussian, random_matrix};
use crate::seeding::seed_atoms;
use crate::update::update_atoms;
use crate::{Coder, Dictionary, NewSamples, Params, Problem, Pursuit};

fn dense(sparse: &[(usize, f64)], length: usize) -> Array1<f64> {
    let mut values = Array1::zeros(length);
    sparse.iter().for_each(|&(index, weight)| values[index] = weight);
    values
}

#[test]
fn a_signed_code_is_the_least_squares_fit_on_the_atoms_of_largest_magnitude() {
    let kernel = array![[1.0, 0.5, 0.0], [0.5, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let dictionary = Dictionary { atoms: (0..3).map(|sample| vec![(sample, 1.0)]).collect() };
    let samples = NewSamples::new(array![[0.0, -0.75, 0.125]].view());
    let pursuit = Pursuit { sparsity: 2, min_gain: 0.0, signed: true };
    let code = Coder::new(&dictionary, kernel.view(), pursuit).code_new(&samples).remove(0);
    let error = dense(&code.weights, 3) - array![0.5, -1.0, 0.0];
    assert!(error.abs().sum() < 1e-12 && (code.residual - 0.25).abs() < 1e-12, "{code:?}");
}

/// The first atom is updated against the old others, so its E_j can be built in full here.
#[test]
fn a_signed_atom_becomes_the_leading_singular_vector_of_its_residuals() {
    for case in 0..20 {
        let points = random_matrix(&mut Seed(case).generator(), (25, 4), 0.0);
        let kernel = gaussian(&points, &points, 1.0);
        let params = Params { atoms: Some(6), min_gain: 0.0, signed: true, ..Params::PAPER };
        let learning = params.resolve(25, None);
        let problem = Problem::new(kernel.view(), None, &learning);
        let mut dictionary =
            seed_atoms(&problem, &Dictionary::default(), &mut Seed(case).generator());
        let coder = problem.coder(&dictionary);
        let codes = coder.code_training();
        let products = coder.into_products();

        let mut residuals = Array2::zeros((25, 25));
        for (sample, code) in codes.iter().enumerate() {
            if code.weights.iter().any(|&(atom, _)| atom == 0) {
                let mut residual = residuals.column_mut(sample);
                residual[sample] = 1.0;
                for &(atom, weight) in code.weights.iter().filter(|&&(atom, _)| atom != 0) {
                    residual.scaled_add(-weight, &dense(&dictionary.atoms[atom], 25));
                }
            }
        }
        let mut leading = Array1::ones(25);
        for _ in 0..2000 {
            leading = residuals.dot(&residuals.t().dot(&kernel.dot(&leading)));
            leading /= leading.dot(&kernel.dot(&leading)).sqrt();
        }

        assert!(update_atoms(&problem, &mut dictionary, products, codes));
        let cosine = dense(&dictionary.atoms[0], 25).dot(&kernel.dot(&leading));
        assert!((cosine.abs() - 1.0).abs() < 1e-6, "case {case}: {cosine}");
        assert!(dictionary.atoms.iter().flatten().any(|&(_, weight)| weight < 0.0));
    }
}
