/// A set of pairs of series, named by index: the unit in which distances are computed and stored.
///
/// Its values are laid out row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    /// Every row against every column.
    Rectangle { rows: Vec<usize>, columns: Vec<usize> },
    /// Every member against the members before it.
    Triangle(Vec<usize>),
}

impl Block {
    #[inline]
    pub fn rows(&self) -> &[usize] {
        match self {
            Self::Rectangle { rows, .. } | Self::Triangle(rows) => rows,
        }
    }

    #[inline]
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Rectangle { columns, .. } | Self::Triangle(columns) => columns,
        }
    }

    /// The offset at which the values of the row at position `row` start.
    #[inline]
    pub fn row_start(&self, row: usize) -> usize {
        match self {
            Self::Rectangle { columns, .. } => row * columns.len(),
            Self::Triangle(_) => Self::pairs_among(row),
        }
    }

    /// The number of leading columns that the row at position `row` is paired with.
    #[inline]
    pub fn row_width(&self, row: usize) -> usize {
        self.row_start(row + 1) - self.row_start(row)
    }

    pub fn pair_count(&self) -> usize {
        self.row_start(self.rows().len())
    }

    /// The pairs, in the order of the block's values.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.rows().iter().enumerate().flat_map(move |(position, &row)| {
            self.columns()[..self.row_width(position)].iter().map(move |&column| (row, column))
        })
    }

    #[inline]
    pub fn pairs_among(count: usize) -> usize {
        count * count.saturating_sub(1) / 2
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_come_row_by_row() {
        let triangle = Block::Triangle(vec![7, 3, 5]);
        assert_eq!(triangle.pairs().collect::<Vec<_>>(), [(3, 7), (5, 7), (5, 3)]);
        assert_eq!(triangle.pair_count(), 3);

        let rectangle = Block::Rectangle { rows: vec![1, 2], columns: vec![8, 9] };
        assert_eq!(rectangle.pairs().collect::<Vec<_>>(), [(1, 8), (1, 9), (2, 8), (2, 9)]);
        assert_eq!(rectangle.row_start(1), 2);
    }
}
