/// Numbered items in sets that can be joined. One item of each set, its root, stands for it.
pub struct DisjointSets {
    parents: Vec<usize>,
}

/// Takes for each item the root of its set.
impl From<Vec<usize>> for DisjointSets {
    fn from(parents: Vec<usize>) -> Self {
        Self { parents }
    }
}

impl DisjointSets {
    pub fn root(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            // Halving the path keeps long chains cheap.
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    /// The joined set keeps the root that `other` had.
    pub fn join(&mut self, item: usize, other: usize) {
        let root = self.root(item);
        self.parents[root] = self.root(other);
    }

    pub fn into_roots(mut self) -> Vec<usize> {
        (0..self.parents.len()).map(|item| self.root(item)).collect()
    }
}
