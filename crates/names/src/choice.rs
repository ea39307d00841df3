//! Chooses the one column or field that holds the people.
//!
//! To keep a needless group apart costs little, and to miss one ruins a study. So whatever has the
//! shape of people is taken for them, under any name.

use std::cmp::Reverse;

use crate::candidate::{Candidate, Evidence, Partition};

/// Something with so many values may be the people, of whom a finer column counts the visits.
const MIN_ENCLOSING_PEOPLE: usize = 4;
/// Against a rival with no hint, the values of an id or an initial count so many times.
const WEIGHT_OF_HINT: usize = 3;

/// The position of the candidate that holds the people. Of those that are named so, the first wins.
///
/// `labels` has an item for each of the first recordings, and only the shape of those is judged.
/// That keeps the test side of a fixed split from having a say.
pub fn choose_people(candidates: &[Candidate], labels: &[Option<String>]) -> Option<usize> {
    let classes = Partition::of(labels);
    let shapes = candidates.iter().enumerate().filter_map(|(position, candidate)| {
        let values = &candidate.values[..labels.len()];
        let evidence = candidate.evidence;
        (evidence != Evidence::Against).then(|| Shape {
            position,
            evidence,
            partition: Partition::of(values),
        })
    });
    let (named, others): (Vec<_>, Vec<_>) =
        shapes.partition(|shape| shape.evidence == Evidence::Named);

    // A column "patient" of 0 and 1, or a single "user", gives way to a "subject".
    let rank = |shape: &&Shape| {
        let is_within_classes = classes.count_divided_by(&shape.partition) > 0;
        (shape.partition.count() > 1, is_within_classes, Reverse(shape.position))
    };
    let chosen = named.iter().max_by_key(rank);
    chosen.or_else(|| likeliest(&others, &classes)).map(|shape| shape.position)
}

struct Shape {
    position: usize,
    evidence: Evidence,
    partition: Partition,
}

fn likeliest<'s>(shapes: &'s [Shape], classes: &Partition) -> Option<&'s Shape> {
    let fitting = || shapes.iter().filter(|shape| shape.fits_people(classes));
    let best = fitting().max_by_key(|shape| {
        let weight = if shape.evidence > Evidence::Neutral { WEIGHT_OF_HINT } else { 1 };
        let is_direct = shape.evidence > Evidence::Indirect;
        (is_direct, weight * shape.partition.count(), shape.evidence, Reverse(shape.position))
    })?;
    // Of two that nest, the outer one keeps both apart.
    let enclosing = fitting().filter(|outer| {
        outer.evidence >= best.evidence.min(Evidence::Neutral)
            && (outer.evidence == Evidence::Initial || best.evidence < Evidence::Initial)
            && (MIN_ENCLOSING_PEOPLE..best.partition.count()).contains(&outer.partition.count())
            && best.partition.count_divided_by(&outer.partition) == 0
    });
    Some(enclosing.min_by_key(|outer| outer.partition.count()).unwrap_or(best))
}

impl Shape {
    /// Something that is the classes again would leave most of them with one group.
    fn fits_people(&self, classes: &Partition) -> bool {
        let partition = &self.partition;
        if self.evidence == Evidence::Initial {
            return partition.is_mostly_filled() && partition.divides_and_repeats();
        }
        partition.has_shape_of_people()
            && 2 * classes.count_divided_by(partition) >= classes.count()
    }
}
