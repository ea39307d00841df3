//! First atoms that need no luck: the means of Ward's clusters within each class.

use kodama::{Method, linkage};
use nnksc_core::Block;

use crate::dictionary::Dictionary;
use crate::problem::Problem;
use crate::sparse::Sparse;

/// A first dictionary in which close recordings share an atom, and an unusual one keeps its own.
pub fn clustered(problem: &Problem) -> Dictionary {
    let groups = problem.members.iter().zip(&problem.learning.groups);
    let atoms = groups.flat_map(|(members, group)| clusters(problem, members, group.atoms));
    Dictionary { atoms: atoms.collect() }
}

fn clusters(problem: &Problem, members: &[usize], count: usize) -> Vec<Sparse> {
    let kernel = &problem.labelled_kernel;
    let mut distances = Vec::with_capacity(Block::pairs_among(members.len()));
    for (position, &a) in members.iter().enumerate() {
        let square = |&b: &usize| kernel[[a, a]] + kernel[[b, b]] - 2.0 * kernel[[a, b]];
        distances.extend(members[position + 1..].iter().map(|b| square(b).max(0.0).sqrt()));
    }
    let mut clusters: Vec<Sparse> = members.iter().map(|&sample| vec![(sample, 1.0)]).collect();
    let tree = linkage(&mut distances, members.len(), Method::Ward);
    for step in &tree.steps()[..members.len() - count] {
        let mut joined = std::mem::take(&mut clusters[step.cluster1]);
        joined.append(&mut clusters[step.cluster2]);
        clusters.push(joined);
    }
    clusters.retain(|cluster| !cluster.is_empty());
    clusters.iter_mut().for_each(|cluster| cluster.sort_unstable_by_key(|&(sample, _)| sample));
    clusters.sort_unstable_by_key(|cluster| cluster.first().map(|&(sample, _)| sample));
    clusters
}
