//! Names the user's files from where the manifest lies.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use nnksc_ingest::find_files;

/// `folder` is the manifest's, with its links resolved. A path that shares only the root with it
/// stays whole.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    let path = match path.parent().zip(path.file_name()).filter(|_| path.is_file()) {
        Some((parent, name)) => parent.join(".").canonicalize().map(|parent| parent.join(name)),
        None => path.canonicalize(),
    }
    .unwrap_or(path.to_owned());
    let shared = path.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let mut own: PathBuf = folder.components().skip(shared).map(|_| "..").collect();
    own.extend(path.components().skip(shared));
    let own = if shared <= 1 { path } else { own };
    Some(own.to_string_lossy().replace('\\', "/"))
        .filter(|own| !own.is_empty())
        .unwrap_or(".".to_owned())
}

/// The shortest of a glob and a list that gives exactly `files`, leaving `tables` aside. A glob
/// for one ending keeps what is later exported next to the recordings out of them.
pub(super) fn patterns(files: &[PathBuf], tables: &[PathBuf], folder: &Path) -> toml::Value {
    let listed: Vec<_> = files.iter().map(|file| relative(file, folder)).collect();
    let [first, _, ..] = files else { return listed[0].clone().into() };
    let common = first
        .ancestors()
        .find(|own| files.iter().all(|file| file.starts_with(own)))
        .unwrap_or(Path::new(""));
    let common = glob::Pattern::escape(&relative(&common.join("."), folder));
    let ending = first.extension().unwrap_or_default().to_string_lossy();
    let identities = |paths: &[PathBuf]| {
        paths.iter().filter_map(|own| own.canonicalize().ok()).collect::<BTreeSet<_>>()
    };
    let mut globs = ["*", "*/*", "**/*"]
        .into_iter()
        .map(|own| format!("{common}/{own}.{ending}").trim_start_matches("./").to_owned());
    let is_exact = |glob: &String| {
        find_files(folder, std::slice::from_ref(glob), tables)
            .is_ok_and(|own| identities(&own) == identities(files))
    };
    globs.find(is_exact).map_or(listed.into(), toml::Value::from)
}
