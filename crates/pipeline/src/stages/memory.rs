//! What the default model's stages hand on in memory, since it is costly to make or to read again.

use std::sync::{Arc, Mutex};

use nnksc_core::Digest;
use nnksc_estimator::{FittedSpace, SpaceRows};
use nnksc_gram::Whitening;

pub(super) struct Memory {
    pub spaces: Memo<FittedSpace>,
    pub rows: Memo<SpaceRows>,
    pub whitenings: Memo<Whitening>,
}

impl Memory {
    /// Each fold has one space, and two of each of the others.
    pub fn for_folds(folds: usize) -> Self {
        Self {
            spaces: Memo::new(folds),
            rows: Memo::new(2 * folds),
            whitenings: Memo::new(2 * folds),
        }
    }
}

/// Keeps a bounded number of values. Each stage goes through the folds in one order, so the first
/// ones stay, beside the latest, which are still in use.
pub(super) struct Memo<T> {
    kept: Mutex<Vec<(Digest, Arc<T>)>>,
    lasting: usize,
}

impl<T> Memo<T> {
    fn new(lasting: usize) -> Self {
        Self { kept: Mutex::default(), lasting }
    }

    pub fn get_or(&self, key: Digest, make: impl FnOnce() -> T) -> Arc<T> {
        self.try_get_or(key, || Some(make())).expect("a value was made")
    }

    /// No lock is held while a value is made, since that work may be handed other threads' work.
    pub fn try_get_or(&self, key: Digest, make: impl FnOnce() -> Option<T>) -> Option<Arc<T>> {
        let lock = || self.kept.lock().expect("no thread panics while it holds the lock");
        let find = |kept: &[(Digest, Arc<T>)]| {
            kept.iter().find(|(known, _)| *known == key).map(|(_, value)| Arc::clone(value))
        };
        if let Some(value) = find(&lock()) {
            return Some(value);
        }
        let value = Arc::new(make()?);
        let mut kept = lock();
        if find(&kept).is_none() {
            kept.push((key, Arc::clone(&value)));
        }
        if kept.len() > self.lasting + 2 * rayon::current_num_threads() {
            kept.remove(self.lasting);
        }
        Some(value)
    }
}
