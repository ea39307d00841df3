//! The first atoms: single samples, spread over the classes and k-means++ style within each.

use ndarray::ArrayView2;
use nnksc_core::Generator;
use rand::seq::IndexedRandom;

use crate::dictionary::{Dictionary, dominant_class};
use crate::problem::Problem;
use crate::sparse::{Sparse, add_rows, dot, row};

/// The atom of unit length that is one sample.
pub(crate) fn single_sample(kernel: ArrayView2<f64>, sample: usize) -> Sparse {
    vec![(sample, kernel[[sample, sample]].sqrt().recip())]
}

/// Scales `atom` to aᵀKa = 1.
pub(crate) fn normalized(mut atom: Sparse, kernel: ArrayView2<f64>) -> Sparse {
    let square: f64 = atom.iter().map(|&(i, weight)| weight * dot(&atom, row(kernel, i))).sum();
    for (_, weight) in &mut atom {
        *weight /= square.sqrt();
    }
    atom
}

/// Adds atoms to `start` until each group has its share.
pub(crate) fn seed(problem: &Problem, start: &Dictionary, generator: &mut Generator) -> Dictionary {
    let kernel = problem.labelled_kernel.view();
    let mut groups = vec![Vec::new(); problem.members.len()];
    for atom in &start.atoms {
        let group = problem.labels.map_or(0, |labels| dominant_class(atom, labels));
        groups[group].push(normalized(atom.clone(), kernel));
    }
    let shares = problem.members.iter().zip(&problem.learning.groups);
    for (atoms, (members, share)) in groups.iter_mut().zip(shares) {
        // What the nearest atom leaves unexplained of each member.
        let mut gaps: Vec<_> = members.iter().map(|&i| (i, kernel[[i, i]])).collect();
        for position in 0..share.atoms {
            if position == atoms.len() {
                // With no gap left, the remaining members are copies of those already chosen.
                let Ok(&(sample, _)) = gaps.choose_weighted(generator, |gap| gap.1) else { break };
                atoms.push(single_sample(kernel, sample));
            }
            let mut response = vec![0.0; kernel.ncols()];
            add_rows(&mut response, &atoms[position], kernel);
            for (sample, gap) in &mut gaps {
                let left = kernel[[*sample, *sample]] - response[*sample].powi(2);
                *gap = if left > 1e-12 { gap.min(left) } else { 0.0 };
            }
        }
    }
    Dictionary { atoms: groups.into_iter().flatten().collect() }
}
