//! Starts a dictionary from the atoms of another, which may be made of other recordings.

use ndarray::Axis;

use crate::dictionary::{Dictionary, dominant_class};
use crate::fista;
use crate::problem::Problem;
use crate::seeding::normalized;
use crate::sparse::{Sparse, argmax, dot, row};

/// An atom of another dictionary.
#[derive(Clone, Debug, PartialEq)]
pub struct WarmAtom {
    /// Its class among the training labels, or 0 without labels.
    pub group: usize,
    /// With each training sample.
    pub products: Vec<f64>,
}

impl WarmAtom {
    /// Each group takes the mixes of its samples that are nearest to its borrowed atoms. Where those
    /// are too few, atoms of the `usual` start fill it up.
    pub fn take_over(borrowed: &[Self], problem: &Problem, usual: Dictionary) -> Dictionary {
        if borrowed.is_empty() {
            return usual;
        }
        let group_of =
            |atom: &Sparse| problem.labels.map_or(0, |labels| dominant_class(atom, labels));
        let groups = problem.members.iter().enumerate().flat_map(|(group, members)| {
            let kernel = problem
                .kernel
                .select(Axis(0), members)
                .select(Axis(1), members)
                .as_standard_layout()
                .into_owned();
            let lent = borrowed.iter().filter(|atom| atom.group == group).map(|atom| {
                let products: Vec<_> = members.iter().map(|&own| atom.products[own]).collect();
                fista::solve(kernel.view(), &products, &[])
                    .atom
                    .into_iter()
                    .map(|(at, weight)| (members[at], weight))
                    .collect()
            });
            let own = usual.atoms.iter().filter(|atom| group_of(atom) == group).cloned();
            most_telling([lent.collect(), own.collect()], problem, group)
        });
        Dictionary { atoms: groups.collect() }
    }
}

/// The group's share of atoms, from one list after the other. Each is the one that explains most of
/// what the earlier ones leave.
fn most_telling(lists: [Vec<Sparse>; 2], problem: &Problem, group: usize) -> Vec<Sparse> {
    let members = &problem.members[group];
    let (mut kept, mut explained) = (Vec::new(), vec![0.0; members.len()]);
    for atoms in lists {
        let with_reach = atoms.into_iter().filter(|atom| !atom.is_empty()).map(|atom| {
            let atom = normalized(atom, problem.kernel);
            (
                members
                    .iter()
                    .map(|&own| dot(&atom, row(problem.kernel, own)).powi(2))
                    .collect::<Vec<_>>(),
                atom,
            )
        });
        let mut left: Vec<_> = with_reach.collect();
        while kept.len() < problem.learning.groups[group].atoms {
            let gain = |own: &(Vec<f64>, _)| {
                own.0.iter().zip(&explained).map(|(own, before)| f64::max(own - before, 0.0)).sum()
            };
            let Some((best, _)) =
                argmax(left.iter().map(gain).enumerate()).filter(|own| own.1 > 0.0)
            else {
                break;
            };
            let (reach, atom) = left.swap_remove(best);
            explained.iter_mut().zip(reach).for_each(|(before, own)| *before = own.max(*before));
            kept.push(atom);
        }
    }
    kept
}
