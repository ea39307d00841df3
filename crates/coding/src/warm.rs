//! Starts a dictionary from the atoms of another, which may be made of other recordings.

use ndarray::{ArrayView2, Axis};

use crate::dictionary::{Dictionary, dominant_class, normalized};
use crate::fista;
use crate::problem::Problem;
use crate::sparse::{Sparse, argmax, dot, row};

/// An atom of another dictionary.
#[derive(Clone, Debug, PartialEq)]
pub struct WarmAtom {
    /// Its class among the training labels, or 0 without labels.
    pub group: usize,
    /// Its inner product with each training sample.
    pub products: Vec<f64>,
}

impl WarmAtom {
    /// A first dictionary in which each group has the mixes of its samples that are nearest to its
    /// warm atoms. Where those are too few, atoms of the `usual` start fill it up.
    pub fn take_over(warm_atoms: &[Self], problem: &Problem, usual: Dictionary) -> Dictionary {
        if warm_atoms.is_empty() {
            return usual;
        }
        let group_of =
            |atom: &Sparse| problem.labels.map_or(0, |labels| dominant_class(atom, labels));
        let atoms = problem.members.iter().enumerate().flat_map(|(group, members)| {
            let kernel = problem.kernel.select(Axis(0), members).select(Axis(1), members);
            let kernel = kernel.as_standard_layout();
            let warm = warm_atoms.iter().filter(|atom| atom.group == group);
            let projected = warm.map(|atom| atom.projected(members, kernel.view()));
            let fillers = usual.atoms.iter().filter(|atom| group_of(atom) == group).cloned();
            select_greedily([projected.collect(), fillers.collect()], problem, group)
        });
        Dictionary { atoms: atoms.collect() }
    }

    /// The non-negative mix of `members` that is nearest to this atom. `kernel` is among the members.
    fn projected(&self, members: &[usize], kernel: ArrayView2<f64>) -> Sparse {
        let products: Vec<_> = members.iter().map(|&sample| self.products[sample]).collect();
        let mix = fista::solve(kernel, &products, &[]).atom;
        mix.into_iter().map(|(position, weight)| (members[position], weight)).collect()
    }
}

struct Candidate {
    atom: Sparse,
    /// How much of each of the group's samples this atom explains alone.
    explained: Vec<f64>,
}

/// The group's share of atoms, from one list after the other. Each is the one that explains most of
/// what the earlier ones leave.
fn select_greedily(lists: [Vec<Sparse>; 2], problem: &Problem, group: usize) -> Vec<Sparse> {
    let members = &problem.members[group];
    let candidate = |atom| {
        let atom = normalized(atom, problem.kernel);
        let explained =
            members.iter().map(|&sample| dot(&atom, row(problem.kernel, sample)).powi(2));
        Candidate { explained: explained.collect(), atom }
    };
    let mut kept = Vec::new();
    let mut explained = vec![0.0; members.len()];
    for atoms in lists {
        let mut candidates: Vec<_> =
            atoms.into_iter().filter(|atom| !atom.is_empty()).map(candidate).collect();
        while kept.len() < problem.learning.groups[group].atoms {
            let gain = |candidate: &Candidate| {
                let pairs = candidate.explained.iter().zip(&explained);
                pairs.map(|(offered, so_far)| f64::max(offered - so_far, 0.0)).sum()
            };
            let best = argmax(candidates.iter().map(gain).enumerate());
            let Some((position, _)) = best.filter(|&(_, gain)| gain > 0.0) else { break };
            let chosen = candidates.swap_remove(position);
            for (so_far, offered) in explained.iter_mut().zip(chosen.explained) {
                *so_far = offered.max(*so_far);
            }
            kept.push(chosen.atom);
        }
    }
    kept
}
