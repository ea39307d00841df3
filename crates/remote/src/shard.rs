//! One of several runs that share a job, without a word to each other.

use std::str::FromStr;

use nnksc_core::Block;

const MAX_SHARDS: usize = 100_000;
/// A block that two shards would share is halved, until so many of it fit in one shard's work.
const BLOCKS_PER_SHARE: u128 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// The shard's position, counted from 0.
    pub index: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    /// Reads "I/N". 0/N is N/N, so that I may count from 0 or from 1.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |number: &str| number.trim().parse::<usize>();
        match text.split_once('/').map(|(number, count)| (parse(number), parse(count))) {
            Some((Ok(number), Ok(count @ 1..=MAX_SHARDS))) if number <= count => {
                Ok(Self { index: (number + count - 1) % count, count })
            }
            _ => Err("write I/N, as in 3/8, with I from 1 to N and N up to 100000"),
        }
    }
}

impl Shard {
    /// This shard's points of a grid.
    pub fn points_of<Point>(self, points: Vec<Point>) -> Vec<Point> {
        let numbered = points.into_iter().enumerate();
        let dealt = numbered.filter(|&(number, _)| self.has_point(number));
        let mut points: Vec<_> = dealt.map(|(_, point)| point).collect();
        // Where the points differ in their distances, the shards then begin with different ones.
        let first = points.len() * self.index / self.count;
        points.rotate_left(first);
        points
    }

    /// Points are dealt diagonally, so that no shard gets only one value of a key.
    fn has_point(self, number: usize) -> bool {
        (number + number / self.count) % self.count == self.index
    }

    /// This shard's part of some blocks, which has an equal share of their DTW cells.
    pub fn blocks_of(self, mut blocks: Vec<Block>, length: impl Fn(usize) -> usize) -> Vec<Block> {
        let total_cells: u128 = blocks.iter().map(|block| cell_count(block, &length)).sum();
        let (index, count) = (self.index as u128, self.count as u128);
        let owner_of = |cell: u128| cell * count / total_cells;
        let mut share = Vec::new();
        let mut dealt_cells = 0;
        while let Some(block) = blocks.pop() {
            let cells = cell_count(&block, &length);
            if cells == 0 {
                continue;
            }
            let owners = owner_of(dealt_cells)..=owner_of(dealt_cells + cells - 1);
            let is_shared = owners.start() < owners.end() && owners.contains(&index);
            let is_large = cells * count * BLOCKS_PER_SHARE > total_cells && block.pair_count() > 1;
            if is_shared && is_large {
                blocks.extend(halved(block, &length));
                continue;
            }
            if owner_of(dealt_cells + cells / 2) == index {
                share.push(block);
            }
            dealt_cells += cells;
        }
        share
    }
}

/// The product of the two series' lengths, summed over the block's pairs.
fn cell_count(block: &Block, length: impl Fn(usize) -> usize) -> u128 {
    let sum_of_powers = |side: &[usize], power| -> u128 {
        side.iter().map(|&series| (length(series) as u128).pow(power)).sum()
    };
    match block {
        Block::Rectangle { rows, columns } => sum_of_powers(rows, 1) * sum_of_powers(columns, 1),
        Block::Triangle(members) => {
            (sum_of_powers(members, 1).pow(2) - sum_of_powers(members, 2)) / 2
        }
    }
}

/// Each half takes every other series by length. Its pairs, and its cells within any band, are then
/// in proportion to its cells.
fn halved(block: Block, length: impl Fn(usize) -> usize) -> Vec<Block> {
    let halves = |mut side: Vec<usize>| {
        side.sort_by_key(|&series| length(series));
        [0, 1].map(|first| Vec::from_iter(side.iter().copied().skip(first).step_by(2)))
    };
    match block {
        Block::Triangle(members) => {
            let [rows, columns] = halves(members);
            vec![
                Block::Triangle(rows.clone()),
                Block::Triangle(columns.clone()),
                Block::Rectangle { rows, columns },
            ]
        }
        Block::Rectangle { rows, columns } => {
            let (many, few) =
                if rows.len() < columns.len() { (columns, rows) } else { (rows, columns) };
            halves(many).map(|columns| Block::Rectangle { rows: few.clone(), columns }).into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn length(series: usize) -> usize {
        10 + series * 37 % 290
    }

    fn sorted_pairs(blocks: &[Block]) -> Vec<(usize, usize)> {
        let pairs = blocks.iter().flat_map(Block::pairs).map(|(a, b)| (a.max(b), a.min(b)));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.sort_unstable();
        pairs
    }

    fn work(blocks: &[Block]) -> usize {
        blocks.iter().flat_map(Block::pairs).map(|(a, b)| length(a) * length(b)).sum()
    }

    #[test]
    fn shards_hold_each_pair_once_and_equal_work() {
        let fresh = vec![Block::Triangle((0..120).collect())];
        let grown = vec![
            Block::Rectangle { rows: vec![0, 1, 2], columns: (3..700).collect() },
            Block::Triangle(vec![0, 1, 2]),
        ];
        for blocks in [fresh, grown] {
            for count in [1, 2, 3, 4, 7, 16] {
                let share_of = |index| Shard { index, count }.blocks_of(blocks.clone(), length);
                let shares: Vec<_> = (0..count).map(share_of).collect();
                let most = shares.iter().map(|share| work(share)).max().unwrap();
                let least = shares.iter().map(|share| work(share)).min().unwrap();
                assert!(most * 100 <= least * 103, "{count}");
                assert_eq!(sorted_pairs(&shares.concat()), sorted_pairs(&blocks));
            }
        }
    }
}
