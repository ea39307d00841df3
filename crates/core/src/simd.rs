/// Runs an `#[inline(always)]` closure with the processor's widest vectors. Without this bound, the
/// closure would be called through a shim that has none.
pub fn vectorized<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}
