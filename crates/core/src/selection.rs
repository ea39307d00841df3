//! Some rows and columns of a distance matrix that is never held whole.

use std::sync::atomic::{AtomicU64, Ordering};

use ndarray::{Array2, Axis};

use crate::{Block, Distance, DistanceRows};

/// A part of a distance matrix that several threads fill, block by block. It starts as zeros.
pub struct Selection {
    rows: Side,
    columns: Side,
    cells: Vec<AtomicU64>,
}

/// The rows or the columns. A series that is asked for twice has one slot, and is filled in once.
struct Side {
    slot_of: Vec<Option<usize>>,
    slots: usize,
    asked: Vec<usize>,
}

impl Side {
    fn new(wanted: &[usize], series: usize) -> Self {
        let mut slot_of = vec![None; series];
        let mut slots = 0;
        let mut slot = |number: usize| {
            *slot_of[number].get_or_insert_with(|| {
                slots += 1;
                slots - 1
            })
        };
        let asked = wanted.iter().map(|&number| slot(number)).collect();
        Self { slot_of, slots, asked }
    }

    /// Returns the position and the slot of each of `series` that is on this side.
    fn among<'a>(&'a self, series: &'a [usize]) -> impl Iterator<Item = (usize, usize)> {
        let numbers = series.iter().enumerate();
        numbers.filter_map(|(position, &number)| Some((position, self.slot_of[number]?)))
    }
}

impl Selection {
    /// `rows` and `columns` index a list whose length is `series`.
    pub fn new(rows: &[usize], columns: &[usize], series: usize) -> Self {
        let rows = Side::new(rows, series);
        let columns = Side::new(columns, series);
        let cells = vec![0; rows.slots * columns.slots].into_iter().map(AtomicU64::new).collect();
        Self { rows, columns, cells }
    }

    pub fn wants(&self, block: &Block) -> bool {
        let meet = |a, b| self.rows.among(a).next().and(self.columns.among(b).next()).is_some();
        meet(block.rows(), block.columns()) || meet(block.columns(), block.rows())
    }

    /// `value` takes the positions of a pair's row and column in the block.
    pub fn set_block(&self, block: &Block, value: impl Fn(usize, usize) -> Distance) {
        let paired = |row, column| (column < block.row_width(row)).then(|| value(row, column));
        self.set_each(block.rows(), block.columns(), paired);
        self.set_each(block.columns(), block.rows(), |column, row| paired(row, column));
    }

    fn set_each(
        &self,
        rows: &[usize],
        columns: &[usize],
        value: impl Fn(usize, usize) -> Option<Distance>,
    ) {
        let columns: Vec<_> = self.columns.among(columns).collect();
        for (row, slot) in self.rows.among(rows) {
            let cells = &self.cells[slot * self.columns.slots..];
            for &(column, slot) in &columns {
                if let Some(distance) = value(row, column) {
                    cells[slot].store(distance.0.to_bits(), Ordering::Relaxed);
                }
            }
        }
    }

    pub fn finish(self) -> DistanceRows {
        let values = self.cells.into_iter().map(|bits| f64::from_bits(bits.into_inner())).collect();
        let mut values = Array2::from_shape_vec((self.rows.slots, self.columns.slots), values)
            .expect("it has that shape");
        for (axis, side) in [self.rows, self.columns].into_iter().enumerate() {
            if side.slots < side.asked.len() {
                values = values.select(Axis(axis), &side.asked);
            }
        }
        DistanceRows::new(if values.is_standard_layout() {
            values
        } else {
            values.as_standard_layout().into_owned()
        })
    }
}

#[test]
fn it_gives_what_the_whole_matrix_would() {
    let distance = |a: usize, b: usize| Distance((a * b + a + b) as f64);
    let (rows, columns) = ([4, 0, 4, 2], [2, 1, 2]);
    let selection = Selection::new(&rows, &columns, 5);
    let blocks = [
        Block::Triangle(vec![2, 0, 1]),
        Block::Rectangle { rows: vec![0, 1, 2], columns: vec![4, 3] },
    ];
    for block in &blocks {
        selection
            .set_block(block, |row, column| distance(block.rows()[row], block.columns()[column]));
    }
    assert!(!selection.wants(&Block::Triangle(vec![3, 4])));
    assert_eq!(
        selection.finish(),
        crate::DistanceMatrix::from_fn(5, distance).select(&rows, &columns)
    );
}
