use rand::{Rng, SeedableRng};

/// A named generator, whose stream does not change between releases of `rand`.
pub type Generator = rand::rngs::ChaCha8Rng;

/// Each piece of work derives its own seed, so that no result depends on the order of threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    pub fn derive(self, index: usize) -> Self {
        let mut generator = self.generator();
        generator.set_stream(index as u64 + 1);
        Self(generator.next_u64())
    }

    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}
