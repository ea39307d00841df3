//! One number for each of a bank's kernels, in SIMD registers.

use pulp::{Arch, Simd, WithSimd};

/// So many kernels make a bank. They fill one AVX2 register, or two of NEON.
pub(crate) const KERNELS: usize = 8;
pub(crate) type PerKernel = [f32; KERNELS];

/// `N` is the number of registers that hold the kernels.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S: Simd, const N: usize> {
    simd: S,
    registers: [S::f32s; N],
}

/// Work that is compiled once for each instruction set.
pub(crate) trait WithLanes {
    fn run<S: Simd, const N: usize>(self, zero: Lanes<S, N>);
}

struct Dispatch<Work>(Work);

impl<Work: WithLanes> WithSimd for Dispatch<Work> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(work) = self;
        let zero = simd.splat_f32s(0.0);
        match const { KERNELS / S::F32_LANES } {
            1 => work.run(Lanes { simd, registers: [zero; 1] }),
            2 => work.run(Lanes { simd, registers: [zero; 2] }),
            KERNELS => work.run(Lanes { simd, registers: [zero; KERNELS] }),
            _ => unreachable!("no instruction set in use has such registers"),
        }
    }
}

/// Every instruction set gives the same bits, since each lane adds its terms in one order.
pub(crate) fn dispatch(work: impl WithLanes) {
    // The registers of AVX-512 are wider than a bank, so AVX2 serves there too.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = pulp::x86::V3::try_new() {
        return Simd::vectorize(avx2, Dispatch(work));
    }
    Arch::new().dispatch(Dispatch(work));
}

macro_rules! lanewise {
    ($($name:ident($($other:ident),*) = $method:ident;)*) => {$(
        #[inline(always)]
        pub fn $name(mut self, $($other: Self),*) -> Self {
            for register in 0..N {
                self.registers[register] =
                    self.simd.$method(self.registers[register], $($other.registers[register]),*);
            }
            self
        }
    )*};
}

impl<S: Simd, const N: usize> Lanes<S, N> {
    lanewise! {
        plus(other) = add_f32s;
        minus(other) = sub_f32s;
        times(other) = mul_f32s;
        times_plus(factor, term) = mul_add_f32s;
        max(other) = max_f32s;
        min(other) = min_f32s;
        sqrt() = sqrt_f32s;
    }

    #[inline(always)]
    pub fn splat(self, value: f32) -> Self {
        Self { registers: [self.simd.splat_f32s(value); N], ..self }
    }

    #[inline(always)]
    pub fn load(mut self, values: &PerKernel) -> Self {
        bytemuck::cast_slice_mut(&mut self.registers).copy_from_slice(values);
        self
    }

    #[inline(always)]
    pub fn values(self) -> PerKernel {
        let mut values = PerKernel::default();
        values.copy_from_slice(bytemuck::cast_slice(&self.registers));
        values
    }

    /// Takes `then` in the lanes that are at least `limit`, and `otherwise` in the rest.
    #[inline(always)]
    pub fn if_at_least(mut self, limit: Self, then: Self, otherwise: Self) -> Self {
        for register in 0..N {
            let (value, limit) = (self.registers[register], limit.registers[register]);
            let mask = self.simd.greater_than_or_equal_f32s(value, limit);
            self.registers[register] = self.simd.select_f32s(
                mask,
                then.registers[register],
                otherwise.registers[register],
            );
        }
        self
    }

    /// The largest value, in every lane.
    #[inline(always)]
    pub fn largest(self) -> Self {
        let mut largest = self.registers[0];
        for register in 1..N {
            largest = self.simd.max_f32s(largest, self.registers[register]);
        }
        self.splat(self.simd.reduce_max_f32s(largest))
    }
}
