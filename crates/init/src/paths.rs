//! Names the user's files from where the manifest lies.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use nnksc_ingest::{NamePattern, composed, find_files, stem};

/// `folder` is the manifest's, with its links resolved. A path that shares only the root with it
/// stays whole.
pub fn relative(path: &Path, folder: &Path) -> String {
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
pub(crate) fn common_ancestor(files: &[PathBuf]) -> &Path {
    let holds_all = |ancestor: &&Path| files.iter().all(|file| file.starts_with(ancestor));
    files[0].ancestors().find(holds_all).unwrap_or(Path::new(""))
}

/// Globs that give exactly `files`, leaving aside `tables` and what does not match `name`, or else
/// a list of the files. A glob for each ending keeps what is later exported next to the recordings
/// out of them.
pub(crate) fn patterns(
    files: &[PathBuf],
    tables: &[PathBuf],
    name: Option<&NamePattern>,
    folder: &Path,
) -> toml::Value {
    let mut by_ending = BTreeMap::<_, Vec<PathBuf>>::new();
    for file in files {
        by_ending.entry(whole_ending(file).to_lowercase()).or_default().push(file.clone());
    }
    let of_ending = |files: &Vec<PathBuf>| match glob_for(files, tables, name, folder) {
        Some(glob) => vec![glob],
        None => files.iter().map(|file| relative(file, folder)).collect(),
    };
    match Vec::from_iter(by_ending.values().flat_map(of_ending)) {
        mut patterns if patterns.len() == 1 => patterns.remove(0).into(),
        patterns => patterns.into(),
    }
}

fn glob_for(
    files: &[PathBuf],
    tables: &[PathBuf],
    name: Option<&NamePattern>,
    folder: &Path,
) -> Option<String> {
    if files.len() == 1 {
        return None;
    }
    let ancestor = common_ancestor(files);
    let common = glob::Pattern::escape(&relative(&ancestor.join("."), folder));
    let ending = whole_ending(&files[0]);
    let matching = |files: &[PathBuf]| -> BTreeSet<PathBuf> {
        let matches = |file: &&PathBuf| name.is_none_or(|name| name.fields_of(file).is_some());
        files.iter().filter(matches).filter_map(|file| file.canonicalize().ok()).collect()
    };
    let wanted = matching(files);
    let named_folders = shared_folders(files, ancestor).map(|folders| folders + "/");
    let folders =
        ["", "*/"].map(str::to_owned).into_iter().chain(named_folders).chain(["**/".to_owned()]);
    let folders: Vec<_> = folders.collect();
    let starts = [String::new(), glob::Pattern::escape(&shared_start(files))];
    let ends = starts
        .iter()
        .flat_map(|start| folders.iter().map(move |folders| format!("{folders}{start}*")));
    let mut globs =
        ends.map(|end| format!("{common}/{end}{ending}").trim_start_matches("./").to_owned());
    globs.find(|glob| {
        let found = find_files(folder, std::slice::from_ref(glob), tables);
        found.is_ok_and(|found| matching(&found) == wanted)
    })
}

/// A glob such as "*/Angles", which names each folder below `ancestor` that all the files share.
/// There is none if they share no such folder.
fn shared_folders(files: &[PathBuf], ancestor: &Path) -> Option<String> {
    let folders_of = |file: &PathBuf| {
        let below = file.parent()?.strip_prefix(ancestor).ok()?;
        Some(Vec::from_iter(below.iter().map(|name| name.to_string_lossy().into_owned())))
    };
    let rows: Vec<_> = files.iter().map(folders_of).collect::<Option<_>>()?;
    let shared = |(depth, name): (usize, &String)| {
        let is_shared = rows.iter().all(|row| row.get(depth) == Some(name));
        if is_shared { glob::Pattern::escape(name) } else { "*".to_owned() }
    };
    let names: Vec<_> = rows[0].iter().enumerate().map(shared).collect();
    names.iter().any(|name| name != "*").then(|| names.join("/"))
}

/// The text before any digit with which all the files' names begin.
fn shared_start(files: &[PathBuf]) -> String {
    let stems: Vec<_> = files.iter().map(|file| stem(file)).collect();
    let mut start: String =
        stems[0].chars().take_while(|letter| !letter.is_ascii_digit()).collect();
    while !stems.iter().all(|stem| stem.starts_with(&start)) {
        start.pop();
    }
    start
}

/// What follows the stem of a file's name, such as ".txt.gz".
fn whole_ending(file: &Path) -> String {
    let name = composed(&file.file_name().unwrap_or_default().to_string_lossy());
    name.strip_prefix(&composed(&stem(file))).unwrap_or_default().to_owned()
}
