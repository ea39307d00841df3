use std::sync::OnceLock;

/// As [`OnceLock::get_or_init`], for a value that is made in parallel work. A thread that waited
/// for it could be handed the very work that it waits for, so none waits, and two may both make it.
pub fn computed_once<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let fresh = compute();
        cell.get_or_init(|| fresh)
    })
}
