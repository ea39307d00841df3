//! How a C3D file stores its numbers.

/// The byte that marks Intel. DEC and MIPS have the next two.
const INTEL_MARK: usize = 84;

/// How the machine that wrote a file stored its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Processor {
    Intel,
    Dec,
    Mips,
}

impl Processor {
    pub fn of_mark(mark: u8) -> Option<Self> {
        [Self::Intel, Self::Dec, Self::Mips]
            .get(usize::from(mark).checked_sub(INTEL_MARK)?)
            .copied()
    }

    /// Reads the first two bytes as an integer.
    #[inline]
    pub fn word(self, bytes: &[u8]) -> u16 {
        let bytes = [bytes[0], bytes[1]];
        if self == Self::Mips { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
    }

    /// Reads the first four bytes as a float.
    #[inline]
    pub fn float(self, bytes: &[u8]) -> f32 {
        let bytes = [bytes[0], bytes[1], bytes[2], bytes[3]];
        match self {
            Self::Intel => f32::from_le_bytes(bytes),
            Self::Mips => f32::from_be_bytes(bytes),
            // A VAX float has its words swapped, and an exponent that is larger by 2.
            Self::Dec => f32::from_bits(u32::from_le_bytes(bytes).rotate_left(16)) / 4.0,
        }
    }
}

/// The unsigned value of a 16-bit word that was read as signed.
pub(super) fn as_unsigned(value: f64) -> f64 {
    if value < 0.0 { value + 65536.0 } else { value }
}

/// The shortest decimal that a 32-bit float stands for. A rate of 59.94 is stored as 59.939999.
pub(super) fn as_typed(value: f64) -> f64 {
    (value as f32).to_string().parse().unwrap_or(value)
}
