//! Where each kind of random work gets its seeds.

use nnksc_core::Seed;

/// Every split and every score follows from these numbers, so they must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// The generated patterns of an experiment in pattern association.
    Patterns = 0,
    Splitting = 3,
    Training = 5,
    Scoring = 6,
    Permuting = 9,
}

impl Stream {
    /// The seed of one repeat, given the seed that the user chose.
    pub fn seed(self, user_seed: u64, repeat: usize) -> Seed {
        Seed(user_seed).derive(self as usize).derive(repeat)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_streams_keep_their_released_numbers() {
        let streams = [Stream::Patterns, Stream::Splitting, Stream::Training, Stream::Scoring];
        let released = [0, 3, 5, 6].map(|number| Seed(7).derive(number).derive(2));
        assert_eq!(streams.map(|stream| stream.seed(7, 2)), released);
    }
}
