//! How the cost of a step is worked out. Every kernel does it here, and so all give the same bits.
//!
//! The constants stand in for an enum, which cannot be a constant parameter.

use pulp::Simd;

use crate::real::Real;

/// `(a - b)²`, fused with the running total.
pub const ONE_CHANNEL: u8 = 0;
/// `Σ(a - b)²`: two operations a channel.
pub const DIFFERENCES: u8 = 1;
/// `|a|²/2 + |b|²/2 - a·b`: one operation a channel, but digits can cancel.
pub const PRODUCTS: u8 = 2;

/// A step before any channel is added, from half the squared lengths of its two frames.
#[inline(always)]
pub fn begin<S: Simd, R: Real, const FORM: u8>(
    simd: S,
    half_square_a: R::Vector<S>,
    half_square_b: R::Vector<S>,
) -> R::Vector<S> {
    match FORM {
        PRODUCTS => R::add(simd, half_square_a, half_square_b),
        _ => R::of(0.0).splat(simd),
    }
}

/// Adds one channel's values to a step. With one channel, the step is only their difference.
#[inline(always)]
pub fn add_channel<S: Simd, R: Real, const FORM: u8>(
    simd: S,
    step: R::Vector<S>,
    a: R::Vector<S>,
    b: R::Vector<S>,
) -> R::Vector<S> {
    match FORM {
        ONE_CHANNEL => R::sub(simd, a, b),
        PRODUCTS => R::sub_product(simd, a, b, step),
        _ => {
            let gap = R::sub(simd, a, b);
            R::add_product(simd, gap, gap, step)
        }
    }
}

/// The total of a cell, from its step and the `cheapest` of the cells before it.
#[inline(always)]
pub fn total<S: Simd, R: Real, const FORM: u8>(
    simd: S,
    step: R::Vector<S>,
    cheapest: R::Vector<S>,
) -> R::Vector<S> {
    match FORM {
        ONE_CHANNEL => R::add_product(simd, step, step, cheapest),
        _ => R::add(simd, step, cheapest),
    }
}

/// The cost of a path whose last cell has this total.
#[inline(always)]
pub fn cost<R: Real, const FORM: u8>(total: R) -> nnksc_core::Cost {
    nnksc_core::Cost(if FORM == PRODUCTS { 2.0 * total.into() } else { total.into() })
}
