//! Names the user's files from where the manifest lies.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use nnksc_ingest::find_files;

/// `folder` is the manifest's, with its links resolved. A path that shares only the root with it
/// stays whole.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    let absolute = with_folders_resolved(path).unwrap_or(path.to_owned());
    let shared = absolute.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let from_folder = if shared <= 1 {
        absolute
    } else {
        let mut steps: PathBuf = folder.components().skip(shared).map(|_| "..").collect();
        steps.extend(absolute.components().skip(shared));
        steps
    };
    let text = from_folder.to_string_lossy().replace('\\', "/");
    if text.is_empty() { ".".to_owned() } else { text }
}

/// A file keeps its name even if it is a link, since a recording's id comes from that name.
fn with_folders_resolved(path: &Path) -> io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if path.is_file() => {
            Ok(parent.join(".").canonicalize()?.join(name))
        }
        _ => path.canonicalize(),
    }
}

/// The longest path that all the files start with. There is at least one file.
pub(super) fn common_ancestor(files: &[PathBuf]) -> &Path {
    let holds_all = |ancestor: &&Path| files.iter().all(|file| file.starts_with(ancestor));
    files[0].ancestors().find(holds_all).unwrap_or(Path::new(""))
}

/// A glob that gives exactly `files`, leaving `tables` aside, or else a list of them. A glob for
/// one ending keeps what is later exported next to the recordings out of them.
pub(super) fn patterns(files: &[PathBuf], tables: &[PathBuf], folder: &Path) -> toml::Value {
    if let [file] = files {
        return relative(file, folder).into();
    }
    let common = glob::Pattern::escape(&relative(&common_ancestor(files).join("."), folder));
    let ending = files[0].extension().unwrap_or_default().to_string_lossy();
    let wanted = canonical(files);
    for wildcard in ["*", "*/*", "**/*"] {
        let glob = format!("{common}/{wildcard}.{ending}").trim_start_matches("./").to_owned();
        let found = find_files(folder, std::slice::from_ref(&glob), tables);
        if found.is_ok_and(|found| canonical(&found) == wanted) {
            return glob.into();
        }
    }
    Vec::from_iter(files.iter().map(|file| relative(file, folder))).into()
}

fn canonical(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
}
