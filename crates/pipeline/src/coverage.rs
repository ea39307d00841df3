//! Works out which pairs the stored tiles lack, and cuts them into new tiles.
//!
//! Series that lie on the same sides of the same tiles are interchangeable here, so the work is
//! done on such groups and never on single pairs.

use std::cmp::Reverse;
use std::collections::HashMap;

use nnksc_core::Block;

/// Disjoint blocks that hold exactly the pairs among `0..count` that no `stored` block has.
pub(crate) fn missing(count: usize, stored: &[&Block]) -> Vec<Block> {
    let (group_of, groups) = group(count, stored);
    let mut covered = vec![vec![false; groups.len()]; groups.len()];
    for block in stored {
        let groups_in = |side: &[usize]| {
            let mut found: Vec<_> = side.iter().map(|&series| group_of[series]).collect();
            found.sort_unstable();
            found.dedup();
            found
        };
        let columns = groups_in(block.columns());
        for a in groups_in(block.rows()) {
            for &b in &columns {
                (covered[a][b], covered[b][a]) = (true, true);
            }
        }
    }

    // The group that lacks most goes first, so new recordings make one block against all the old.
    let mut order: Vec<_> = (0..groups.len()).collect();
    order.sort_by_cached_key(|&a| Reverse(covered[a].iter().filter(|&&has| !has).count()));
    let mut blocks = Vec::new();
    for (position, &a) in order.iter().enumerate() {
        if !covered[a][a] {
            blocks.push(Block::Triangle(groups[a].clone()));
        }
        let partners = order[position + 1..].iter().filter(|&&b| !covered[a][b]);
        let columns = partners.flat_map(|&b| groups[b].iter().copied()).collect();
        blocks.push(Block::Rectangle { rows: groups[a].clone(), columns });
    }
    blocks.retain(|block| block.pair_count() > 0);
    blocks
}

/// Each series' group, and each group's series.
fn group(count: usize, stored: &[&Block]) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut sides = vec![Vec::new(); count];
    for (number, side) in
        stored.iter().flat_map(|block| [block.rows(), block.columns()]).enumerate()
    {
        for &series in side {
            sides[series].push(number);
        }
    }
    let mut numbers = HashMap::new();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let group_of = sides.iter().enumerate().map(|(series, sides)| {
        let number = *numbers.entry(sides).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(series);
        number
    });
    (group_of.collect(), groups)
}

/// Cuts a block into tiles of about `side`² pairs, sorted by length for the DTW kernel.
pub(crate) fn cut(block: &Block, side: usize, length: impl Fn(usize) -> usize) -> Vec<Block> {
    let sorted = |series: &[usize]| {
        let mut series = series.to_vec();
        series.sort_by_key(|&one| length(one));
        series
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
                tiles.extend(members.chunks(side).take(position).map(|c| rectangle(rows, c)));
                tiles.push(Block::Triangle(rows.to_vec()));
            }
        }
        Block::Rectangle { rows, columns } => {
            // Columns fill the SIMD lanes, so they are the longer side.
            let (few, many) =
                if rows.len() <= columns.len() { (rows, columns) } else { (columns, rows) };
            let many = sorted(many);
            for rows in sorted(few).chunks(side) {
                tiles.extend(many.chunks(side * (side / rows.len())).map(|c| rectangle(rows, c)));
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
                blocks.iter().flat_map(|block| cut(block, side, |i| i % 3)).collect();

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
