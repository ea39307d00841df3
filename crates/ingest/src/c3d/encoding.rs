/// How the machine that wrote a file stored its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Processor {
    Intel,
    Dec,
    Mips,
}

impl Processor {
    pub fn of_mark(mark: u8) -> Option<Self> {
        [Self::Intel, Self::Dec, Self::Mips].get(usize::from(mark).checked_sub(84)?).copied()
    }

    /// Of the first two bytes.
    #[inline]
    pub fn word(self, bytes: &[u8]) -> u16 {
        let bytes = [bytes[0], bytes[1]];
        if self == Self::Mips { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) }
    }

    /// Of the first four bytes.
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

/// 59.94 is stored as 59.939999, and is meant as it was typed.
pub(super) fn as_typed(value: f64) -> f64 {
    (value as f32).to_string().parse().unwrap_or(value)
}
