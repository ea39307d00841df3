//! One of several runs that share a job, without a word to each other.

use std::str::FromStr;

use nnksc_core::Block;

const MOST: usize = 100_000;
/// A block that two shards would share is halved, until it is no more than one part in this of a share.
const FINE: u128 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    /// 0/N is N/N, so that I may count from 0 or from 1.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(a, b)| (a.trim().parse::<usize>(), b.trim().parse())) {
            Some((Ok(index), Ok(count @ 1..=MOST))) if index <= count => {
                Ok(Self { index: (index + count - 1) % count, count })
            }
            _ => Err("write I/N, as in 3/8, with I from 1 to N and N up to 100000"),
        }
    }
}

impl Shard {
    /// Of the points of a grid. They are dealt diagonally, so that no shard gets one value of a key alone.
    pub(crate) fn has(self, point: usize) -> bool {
        (point + point / self.count) % self.count == self.index
    }

    /// Its part of some blocks, which has an equal share of their cells.
    pub(crate) fn share(
        self,
        mut blocks: Vec<Block>,
        length: impl Fn(usize) -> usize,
    ) -> Vec<Block> {
        let cells = |block: &Block| {
            let sum = |side: &[usize], power| {
                side.iter().map(|&own| (length(own) as u128).pow(power)).sum::<u128>()
            };
            match block {
                Block::Rectangle { rows, columns } => sum(rows, 1) * sum(columns, 1),
                Block::Triangle(members) => (sum(members, 1).pow(2) - sum(members, 2)) / 2,
            }
        };
        let (all, count) = (blocks.iter().map(cells).sum::<u128>(), self.count as u128);
        let (owner, own) = (|cell: u128| cell * count / all, self.index as u128);
        let (mut share, mut dealt) = (Vec::new(), 0);
        while let Some(block) = blocks.pop() {
            let size = cells(&block);
            if size == 0 {
                continue;
            }
            let owners = owner(dealt)..=owner(dealt + size - 1);
            if owners.start() < owners.end()
                && owners.contains(&own)
                && size * count * FINE > all
                && block.pair_count() > 1
            {
                blocks.extend(halved(block, &length));
                continue;
            }
            share.extend((owner(dealt + size / 2) == own).then_some(block));
            dealt += size;
        }
        share
    }
}

/// Each half takes every other series by length. Its pairs, and its cells within any band, are then in
/// proportion to its cells.
fn halved(block: Block, length: impl Fn(usize) -> usize) -> Vec<Block> {
    let halves = |mut series: Vec<usize>| {
        series.sort_by_key(|&own| length(own));
        [0, 1].map(|first| Vec::from_iter(series.iter().copied().skip(first).step_by(2)))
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

    #[test]
    fn shards_hold_each_pair_once_and_equal_work() {
        let length = |series: usize| 10 + series * 37 % 290;
        let grown = vec![
            Block::Rectangle { rows: vec![0, 1, 2], columns: (3..700).collect() },
            Block::Triangle(vec![0, 1, 2]),
        ];
        for blocks in [vec![Block::Triangle((0..120).collect())], grown] {
            for count in [1, 2, 3, 4, 7, 16] {
                let pairs_of = |blocks: &[Block]| {
                    Vec::from_iter(
                        blocks.iter().flat_map(Block::pairs).map(|(a, b)| (a.max(b), a.min(b))),
                    )
                };
                let shares =
                    Vec::from_iter((0..count).map(|index| {
                        pairs_of(&Shard { index, count }.share(blocks.clone(), length))
                    }));
                let work = shares
                    .iter()
                    .map(|own| own.iter().map(|&(a, b)| length(a) * length(b)).sum::<usize>());
                assert!(work.clone().max().unwrap() * 100 <= work.min().unwrap() * 103, "{count}");
                let (mut found, mut expected) = (shares.concat(), pairs_of(&blocks));
                found.sort_unstable();
                expected.sort_unstable();
                assert_eq!(found, expected);
            }
        }
    }
}
