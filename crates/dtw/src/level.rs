//! The instruction sets that the kernel can run with.

use std::fmt;
use std::str::FromStr;

use pulp::{Arch, Simd, WithSimd};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    name: &'static str,
    arch: Arch,
}

impl Level {
    /// Every level of this processor, fastest first.
    pub fn available() -> Vec<Self> {
        Self::detect().collect()
    }

    pub fn fastest() -> Self {
        Self::detect().next().expect("every processor has scalars")
    }

    fn detect() -> impl Iterator<Item = Self> {
        let candidates = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", pulp::x86::V4::try_new().map(Arch::V4)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", pulp::x86::V3::try_new().map(Arch::V3)),
            #[cfg(target_arch = "aarch64")]
            ("neon", pulp::aarch64::Neon::try_new().map(Arch::Neon)),
            ("scalar", Some(Arch::Scalar)),
        ];
        candidates.into_iter().filter_map(|(name, arch)| Some(Self { name, arch: arch? }))
    }

    pub(crate) fn dispatch<Op: WithSimd>(self, op: Op) -> Op::Output {
        self.arch.dispatch(op)
    }
}

/// Whether minima keep the adders busy, as from AMD's Zen 3 on, and not the multipliers.
pub(crate) fn adders_find_minima() -> bool {
    cfg_select! {
        target_arch = "x86_64" => {
            // Only AMD has the first of these, and it has had the second since Zen 3.
            is_x86_feature_detected!("sse4a") && is_x86_feature_detected!("vaes")
        }
        _ => false,
    }
}

/// Runs some `work` as a function of its own, with the instruction set still switched on. One function
/// for all the kernels would take minutes to compile. The closure must be `#[inline(always)]`.
#[inline(never)]
pub(crate) fn apart<T>(simd: impl Simd, work: impl FnOnce() -> T) -> T {
    simd.vectorize(work)
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl FromStr for Level {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let available = Self::available();
        available.iter().copied().find(|level| level.name == name).ok_or_else(|| {
            let names: Vec<_> = available.iter().map(|level| level.name).collect();
            format!("this processor has {}", names.join(", "))
        })
    }
}
