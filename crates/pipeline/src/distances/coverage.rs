//! Works out which pairs the stored tiles lack, and cuts them into new tiles.
//!
//! Series that lie on the same sides of the same tiles are interchangeable here, so the work is
//! done on such groups and never on single pairs.

use std::cmp::Reverse;
use std::collections::HashMap;

use nnksc_core::Block;

/// Disjoint blocks that hold exactly the pairs among `0..count` that no `stored` block has.
pub(super) fn missing(count: usize, stored: &[&Block]) -> Vec<Block> {
    let groups = Groups::new(count, stored);
    let covered = groups.covered_by(stored);
    let members = groups.members;

    // The group that lacks most goes first, so new recordings make one block against all the old.
    let mut order: Vec<_> = (0..members.len()).collect();
    order.sort_by_cached_key(|&a| {
        Reverse(covered[a].iter().filter(|&&is_stored| !is_stored).count())
    });
    let mut blocks = Vec::new();
    for (position, &a) in order.iter().enumerate() {
        if !covered[a][a] {
            blocks.push(Block::Triangle(members[a].clone()));
        }
        let partners = order[position + 1..].iter().filter(|&&b| !covered[a][b]);
        let columns = partners.flat_map(|&b| members[b].iter().copied()).collect();
        blocks.push(Block::Rectangle { rows: members[a].clone(), columns });
    }
    blocks.retain(|block| block.pair_count() > 0);
    blocks
}

struct Groups {
    /// The group of each series.
    group_of: Vec<usize>,
    /// The series of each group.
    members: Vec<Vec<usize>>,
}

impl Groups {
    fn new(count: usize, stored: &[&Block]) -> Self {
        let sides = stored.iter().flat_map(|block| [block.rows(), block.columns()]);
        let mut sides_of = vec![Vec::new(); count];
        for (number, side) in sides.enumerate() {
            for &series in side {
                sides_of[series].push(number);
            }
        }
        let mut groups = Self { group_of: Vec::new(), members: Vec::new() };
        let mut group_on_sides = HashMap::new();
        for (series, sides) in sides_of.iter().enumerate() {
            let group = *group_on_sides.entry(sides).or_insert_with(|| {
                groups.members.push(Vec::new());
                groups.members.len() - 1
            });
            groups.members[group].push(series);
            groups.group_of.push(group);
        }
        groups
    }

    /// For any two groups, whether the pairs between them are stored.
    fn covered_by(&self, stored: &[&Block]) -> Vec<Vec<bool>> {
        let mut covered = vec![vec![false; self.members.len()]; self.members.len()];
        for block in stored {
            let columns = self.in_side(block.columns());
            for a in self.in_side(block.rows()) {
                for &b in &columns {
                    covered[a][b] = true;
                    covered[b][a] = true;
                }
            }
        }
        covered
    }

    fn in_side(&self, side: &[usize]) -> Vec<usize> {
        let mut groups: Vec<_> = side.iter().map(|&series| self.group_of[series]).collect();
        groups.sort_unstable();
        groups.dedup();
        groups
    }
}

/// Cuts a block into tiles of about `side`² pairs, sorted by length for the DTW kernel.
pub(super) fn cut(block: &Block, side: usize, length: impl Fn(usize) -> usize) -> Vec<Block> {
    let sorted = |members: &[usize]| {
        let mut members = members.to_vec();
        members.sort_by_key(|&series| length(series));
        members
    };
    let rectangle = |rows: &[usize], columns: &[usize]| Block::Rectangle {
        rows: rows.to_vec(),
        columns: columns.to_vec(),
    };
    let mut tiles = Vec::new();
    match block {
        Block::Triangle(members) => {
            let members = sorted(members);
            for (position, rows) in members.chunks(side).enumerate() {
                let earlier = members.chunks(side).take(position);
                tiles.extend(earlier.map(|columns| rectangle(rows, columns)));
                tiles.push(Block::Triangle(rows.to_vec()));
            }
        }
        Block::Rectangle { rows, columns } => {
            // Columns fill the SIMD lanes, so they are the longer side.
            let (few, many) =
                if rows.len() <= columns.len() { (rows, columns) } else { (columns, rows) };
            let many = sorted(many);
            for rows in sorted(few).chunks(side) {
                let width = side * (side / rows.len());
                tiles.extend(many.chunks(width).map(|columns| rectangle(rows, columns)));
            }
        }
    }
    tiles.retain(|tile| tile.pair_count() > 0);
    tiles
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use nnksc_core::Seed;
    use rand::RngExt;
    use rand::seq::SliceRandom;

    use super::*;

    fn pairs(blocks: &[Block]) -> Vec<(usize, usize)> {
        let pairs = blocks.iter().flat_map(Block::pairs).map(|(a, b)| (a.max(b), a.min(b)));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_unstable();
        pairs
    }

    #[test]
    fn new_tiles_hold_each_missing_pair_once_and_no_stored_one() {
        let mut random = Seed(1).generator();
        for _ in 0..300 {
            let count = random.random_range(0..25);
            let stored: Vec<_> = (0..random.random_range(0..6))
                .map(|_| {
                    let mut rows: Vec<_> = (0..count).filter(|_| random.random_bool(0.6)).collect();
                    rows.shuffle(&mut random);
                    if random.random_bool(0.5) {
                        return Block::Triangle(rows);
                    }
                    let columns = rows.split_off(rows.len() / 3);
                    Block::Rectangle { rows, columns }
                })
                .collect();
            let side = random.random_range(1..8);
            let blocks = missing(count, &stored.iter().collect::<Vec<_>>());
            let tiles: Vec<_> =
                blocks.iter().flat_map(|block| cut(block, side, |series| series % 3)).collect();

            let held: BTreeSet<_> = pairs(&stored).into_iter().collect();
            let mut expected = pairs(&[Block::Triangle((0..count).collect())]);
            expected.retain(|pair| !held.contains(pair));
            assert_eq!(pairs(&tiles), expected);
        }
    }

    #[test]
    fn an_addition_is_two_blocks_however_the_old_pairs_are_stored() {
        let old = cut(&Block::Triangle((0..40).collect()), 4, |_| 0);
        let blocks = missing(45, &old.iter().collect::<Vec<_>>());
        assert_eq!(blocks.iter().map(Block::pair_count).collect::<Vec<_>>(), [10, 200]);
    }
}
