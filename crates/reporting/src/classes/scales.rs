//! The ends of the axes on which the classes are drawn. They are shared, so that classes can be
//! compared, unless that would leave one too small to be seen.

use std::collections::BTreeMap;

use nnksc_report::extent;

use super::excerpts::DrawnClass;

/// A class that fills less than this share of an axis gets an axis of its own.
const MIN_FILLED: f64 = 0.35;

pub(super) struct Scales {
    /// How many frames the axis of time has.
    pub frames: f64,
    /// The lowest and the highest value of each of the class's lanes. There are none if the class is
    /// drawn larger than the others.
    pub shared_ranges: Option<Vec<(f64, f64)>>,
}

/// `columns` are each class's channels.
pub(super) fn of_each_class(classes: &[DrawnClass], columns: &[Vec<usize>]) -> Vec<Scales> {
    let mut ends = BTreeMap::<usize, Vec<f64>>::new();
    for (class, columns) in classes.iter().zip(columns) {
        for &column in columns {
            ends.entry(column).or_default().extend(<[f64; 2]>::from(class.range(column)));
        }
    }
    let scales = |(class, columns): (&DrawnClass, &Vec<usize>)| {
        let ranges =
            Vec::from_iter(columns.iter().map(|column| extent(ends[column].iter().copied())));
        let is_visible = |(&column, (low, high)): (&usize, &(f64, f64))| {
            let (lowest, highest) = class.range(column);
            highest - lowest > MIN_FILLED * (high - low)
        };
        // Single cycles are compared with one another, and so are whole movements.
        let alike = classes.iter().filter(|other| other.shows_one_cycle == class.shows_one_cycle);
        let longest = alike.map(DrawnClass::longest).fold(0.0, f64::max);
        let is_long_enough = class.longest() >= MIN_FILLED * longest;
        Scales {
            frames: if is_long_enough { longest } else { class.longest() },
            shared_ranges: columns.iter().zip(&ranges).any(is_visible).then_some(ranges),
        }
    };
    classes.iter().zip(columns).map(scales).collect()
}
