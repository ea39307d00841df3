//! The first atoms: single samples, spread over the classes and k-means++ style within each.

use nnksc_core::Generator;
use rand::seq::IndexedRandom;

use crate::dictionary::{Dictionary, dominant_class, normalized, single_sample};
use crate::problem::Problem;
use crate::sparse::add_rows;

/// A sample with less than this left unexplained is a copy of an atom, and is never drawn.
const COVERED_BELOW: f64 = 1e-12;

/// Adds atoms to `start` until each group has its share.
pub(crate) fn seed_atoms(
    problem: &Problem,
    start: &Dictionary,
    generator: &mut Generator,
) -> Dictionary {
    let kernel = problem.labelled_kernel.view();
    let mut groups = vec![Vec::new(); problem.members.len()];
    for atom in &start.atoms {
        let group = problem.labels.map_or(0, |labels| dominant_class(atom, labels));
        groups[group].push(normalized(atom.clone(), kernel));
    }
    let shares = problem.members.iter().zip(&problem.learning.groups);
    for (atoms, (members, share)) in groups.iter_mut().zip(shares) {
        // What the nearest atom leaves unexplained of each member.
        let mut gaps: Vec<_> =
            members.iter().map(|&sample| (sample, kernel[[sample, sample]])).collect();
        for position in 0..share.atoms {
            if position == atoms.len() {
                // With no gap left, the remaining members are copies of those already chosen.
                let Ok(&(sample, _)) = gaps.choose_weighted(generator, |&(_, gap)| gap) else {
                    break;
                };
                atoms.push(single_sample(kernel, sample));
            }
            let mut response = vec![0.0; kernel.ncols()];
            add_rows(&mut response, &atoms[position], kernel);
            for (sample, gap) in &mut gaps {
                let left = kernel[[*sample, *sample]] - response[*sample].powi(2);
                *gap = if left > COVERED_BELOW { gap.min(left) } else { 0.0 };
            }
        }
    }
    Dictionary { atoms: groups.into_iter().flatten().collect() }
}
