//! What the kernel needs of a number, so that one kernel serves both precisions.

use bytemuck::Pod;
use pulp::Simd;

pub(crate) trait Real: Pod + Into<f64> + Send + Sync {
    type Vector<S: Simd>: Pod;
    /// The unit roundoff.
    const ROUNDOFF: f64;
    /// A cost is kept only if its relative error is provably below this.
    const PROVEN_WITHIN: f64;

    fn of(value: f64) -> Self;
    fn splat<S: Simd>(self, simd: S) -> Self::Vector<S>;
    fn add<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn sub<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn min<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    /// `c + a·b`
    fn add_product<S: Simd>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        c: Self::Vector<S>,
    ) -> Self::Vector<S>;
    /// `c − a·b`
    fn sub_product<S: Simd>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        c: Self::Vector<S>,
    ) -> Self::Vector<S>;
    /// `then` in the lanes where `a < b`, and `otherwise` in the rest.
    fn if_less<S: Simd>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        then: Self::Vector<S>,
        otherwise: Self::Vector<S>,
    ) -> Self::Vector<S>;

    fn lanes<S: Simd>() -> usize {
        size_of::<Self::Vector<S>>() / size_of::<Self>()
    }
}

macro_rules! real {
    ($real:ident, $vector:ident, $within:expr, $splat:ident, $less:ident, $select:ident, $($method:ident($($argument:ident),*) = $simd_method:ident),*) => {
        impl Real for $real {
            type Vector<S: Simd> = S::$vector;
            const ROUNDOFF: f64 = $real::EPSILON as f64 / 2.0;
            const PROVEN_WITHIN: f64 = $within;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn splat<S: Simd>(self, simd: S) -> S::$vector {
                simd.$splat(self)
            }

            #[inline(always)]
            fn if_less<S: Simd>(
                simd: S,
                a: S::$vector,
                b: S::$vector,
                then: S::$vector,
                otherwise: S::$vector,
            ) -> S::$vector {
                simd.$select(simd.$less(a, b), then, otherwise)
            }

            $(
                #[inline(always)]
                fn $method<S: Simd>(simd: S, $($argument: S::$vector),*) -> S::$vector {
                    simd.$simd_method($($argument),*)
                }
            )*
        }
    };
}

real!(
    f64,
    f64s,
    1e-9,
    splat_f64s,
    less_than_f64s,
    select_f64s,
    add(a, b) = add_f64s,
    sub(a, b) = sub_f64s,
    min(a, b) = min_f64s,
    add_product(a, b, c) = mul_add_f64s,
    sub_product(a, b, c) = negate_mul_add_f64s
);
real!(
    f32,
    f32s,
    1e-3,
    splat_f32s,
    less_than_f32s,
    select_f32s,
    add(a, b) = add_f32s,
    sub(a, b) = sub_f32s,
    min(a, b) = min_f32s,
    add_product(a, b, c) = mul_add_f32s,
    sub_product(a, b, c) = negate_mul_add_f32s
);
