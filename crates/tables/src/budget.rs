//! Keeps a compressed file from unpacking to far more than any recording would.

use nnksc_core::{Error, Result};

/// Real recordings pack by less than ten times; deflate can pack zeros by a thousand.
const MAX_GROWTH: usize = 200;
/// So many bytes do no harm, however small the file is that holds them.
const ALWAYS_ALLOWED: usize = 256_000_000;

/// The bytes that a file may still unpack to.
pub struct Budget(usize);

impl Budget {
    pub fn for_file(bytes: &[u8]) -> Self {
        Self(bytes.len().saturating_mul(MAX_GROWTH).max(ALWAYS_ALLOWED))
    }

    pub fn left(&self) -> u64 {
        self.0 as u64
    }

    /// Takes `count` values of `size` bytes each from what is left.
    pub fn spend(&mut self, count: usize, size: usize) -> Result<()> {
        self.0 = self.0.checked_sub(count.saturating_mul(size)).ok_or_else(|| {
            Error::new(
                format!(
                    "it would unpack to more than the limit of 256 MB and {MAX_GROWTH} times its size"
                ),
                "if it is sound, save it without compression",
            )
        })?;
        Ok(())
    }
}
