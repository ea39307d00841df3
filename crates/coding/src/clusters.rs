//! First atoms that need no luck: the means of Ward's clusters within each class.

use kodama::{Method, linkage};
use nnksc_core::Block;

use crate::dictionary::Dictionary;
use crate::problem::Problem;
use crate::sparse::Sparse;

/// Close recordings share an atom, and an unusual one keeps its own.
pub fn clustered(problem: &Problem) -> Dictionary {
    let groups = problem.members.iter().zip(&problem.learning.groups);
    let atoms = groups.flat_map(|(members, group)| clusters(problem, members, group.atoms));
    Dictionary { atoms: atoms.collect() }
}

fn clusters(problem: &Problem, members: &[usize], count: usize) -> Vec<Sparse> {
    let kernel = &problem.labelled_kernel;
    let mut gaps = Vec::with_capacity(Block::pairs_among(members.len()));
    for (position, &a) in members.iter().enumerate() {
        let square = |&b: &usize| kernel[[a, a]] + kernel[[b, b]] - 2.0 * kernel[[a, b]];
        gaps.extend(members[position + 1..].iter().map(|b| square(b).max(0.0).sqrt()));
    }
    let mut clusters: Vec<Sparse> = members.iter().map(|&own| vec![(own, 1.0)]).collect();
    let tree = linkage(&mut gaps, members.len(), Method::Ward);
    for step in &tree.steps()[..members.len() - count] {
        let mut joined = std::mem::take(&mut clusters[step.cluster1]);
        joined.append(&mut clusters[step.cluster2]);
        clusters.push(joined);
    }
    clusters.retain(|own| !own.is_empty());
    clusters.iter_mut().for_each(|own| own.sort_unstable_by_key(|entry| entry.0));
    clusters.sort_unstable_by_key(|own| own[0].0);
    clusters
}
