use std::fmt;

use serde::{Deserialize, Serialize};

// Numbers are hashed as they lie in memory.
const _: () = assert!(cfg!(target_endian = "little"));

/// The first 128 bits of a BLAKE3 hash.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
#[serde(into = "String", try_from = "&str")]
pub struct Digest(u128);

impl Digest {
    /// Accepts only what a digest prints as: 32 hexadecimal digits in lower case.
    pub fn parse(text: &str) -> Option<Self> {
        // A tile names a thousand series, so these passes are kept simple enough to vectorise.
        let digits = <&[u8; 32]>::try_from(text.as_bytes()).ok()?;
        let is_valid =
            |&digit: &u8| (digit.wrapping_sub(b'0') < 10) | (digit.wrapping_sub(b'a') < 6);
        let values = digits.map(|digit| (digit & 15) + 9 * (digit >> 6));
        let bytes = std::array::from_fn(|byte| values[2 * byte] << 4 | values[2 * byte + 1]);
        let are_valid = digits.iter().fold(true, |so_far, digit| so_far & is_valid(digit));
        are_valid.then_some(Self(u128::from_be_bytes(bytes)))
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Hasher::default().bytes(bytes).finish()
    }

    pub fn of_digests(digests: impl IntoIterator<Item = Digest>) -> Self {
        let bytes: Vec<u8> =
            digests.into_iter().flat_map(|digest| digest.0.to_be_bytes()).collect();
        Self::of_bytes(&bytes)
    }

    pub fn of_counts(counts: &[usize]) -> Self {
        let bytes: Vec<u8> =
            counts.iter().flat_map(|&count| (count as u64).to_le_bytes()).collect();
        Self::of_bytes(&bytes)
    }

    pub fn of_numbers(numbers: &[f64]) -> Self {
        Hasher::default().numbers(numbers).finish()
    }

    pub fn of_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hasher = Hasher::default();
        for text in texts {
            hasher.bytes(text.as_bytes());
        }
        hasher.finish()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<&str> for Digest {
    type Error = &'static str;

    fn try_from(text: &str) -> Result<Self, Self::Error> {
        Self::parse(text).ok_or("not 32 hexadecimal digits")
    }
}

/// The length in bytes from which a field is hashed on its own. It is one chunk of BLAKE3.
const LONG_FIELD: usize = 1024;

/// Hashes fields, each after its length, so that no two lists of fields run together.
#[derive(Default)]
pub struct Hasher(blake3::Hasher);

impl Hasher {
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        // BLAKE3 is several times faster from the start of a stream, so long fields go in hashed.
        self.count(bytes.len());
        match bytes.len() {
            ..LONG_FIELD => self.0.update(bytes),
            _ => self.0.update(blake3::hash(bytes).as_bytes()),
        };
        self
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.0.update(&(count as u64).to_le_bytes());
        self
    }

    pub fn numbers(&mut self, numbers: &[f64]) -> &mut Self {
        self.bytes(bytemuck::cast_slice(numbers))
    }

    pub fn finish(&self) -> Digest {
        let mut bytes = [0; 16];
        self.0.finalize_xof().fill(&mut bytes);
        Digest(u128::from_be_bytes(bytes))
    }
}
