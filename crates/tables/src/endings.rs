//! Splits a file's name into its stem and its ending, looking through a last `.gz`.

use std::path::Path;

const GZIP: &str = "gz";

pub fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(GZIP))
}

/// The ending that tells a file's format, in lower case: "csv" for `take.CSV` and `take.csv.gz`.
pub fn ending(path: &Path) -> String {
    let ending = unpacked_name(path).extension().or(path.extension());
    ending.unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file's name without its ending: "take" for `take.csv` and `take.csv.gz`.
pub fn stem(path: &Path) -> String {
    unpacked_name(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Takes the ending off a path whose parts are joined by slashes.
pub fn without_ending(path: &str) -> String {
    let folders = path.rfind('/').map_or("", |slash| &path[..=slash]);
    format!("{folders}{}", stem(path.as_ref()))
}

/// The name that a file has once it is unpacked.
fn unpacked_name(path: &Path) -> &Path {
    let name = if is_gzipped(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().as_ref()
}
