//! Takes the classes from the folders' names, unless those may be people.

use nnksc_config::{Key, Manifest};
use nnksc_core::{Error, Result, some_of};
use nnksc_ingest::{Entry, NamePattern, SourceFile};
use nnksc_names::{UnclearFolders, class_level};
use nnksc_tables::people::names_a_person;

/// The path of each entry's file below the folder that all share, with "/" between names.
pub(super) fn paths_below_common_folder(entries: &[Entry], files: &[SourceFile]) -> Vec<String> {
    let runs: Vec<_> = entries.chunk_by(|a, b| a.origin.file == b.origin.file).collect();
    let paths =
        SourceFile::paths_below_common_folder(runs.iter().map(|run| &files[run[0].origin.file]));
    paths
        .into_iter()
        .zip(runs)
        .flat_map(|(path, run)| std::iter::repeat_n(path, run.len()))
        .collect()
}

/// Each recording's class, if the first `training` of them lie in folders of several classes.
pub(crate) fn labels_of_folders(
    manifest: &Manifest,
    entries: &[Entry],
    files: &[SourceFile],
    training: usize,
) -> Result<Option<Vec<String>>> {
    let pattern = manifest.input.reading.name.as_ref().map_or("", NamePattern::as_str);
    let levels = pattern.rsplit('/').enumerate();
    let explained: Vec<_> =
        levels.filter(|(_, part)| part.contains('{')).map(|(level, _)| level).collect();
    let has_people = entries.first().is_some_and(|Entry { origin, .. }| {
        origin.fields.iter().chain(&origin.notes).any(|(name, _)| names_a_person(name))
    });
    let mut paths = paths_below_common_folder(&entries[..training], files);
    paths.dedup();
    let paths: Vec<_> = paths.iter().map(String::as_str).collect();
    let level = class_level(&paths, &explained, has_people).map_err(|unclear| {
        let keys = [Key::DATA_NAME, Key::DATA_PATH, Key::DATA_TRAIN];
        refusal(&unclear).at(manifest.place_of(&keys))
    })?;
    let folders = |level| {
        let folder = |file: &SourceFile| file.path_parts().into_iter().nth_back(level);
        let folders: Vec<_> = files.iter().map(|file| folder(file).unwrap_or_default()).collect();
        entries.iter().map(|entry| folders[entry.origin.file].clone()).collect()
    };
    Ok(level.map(folders))
}

fn refusal(UnclearFolders { names, level, rival }: &UnclearFolders) -> Error {
    let pattern = |field: &str, of_rival: &str| {
        let part = |at: usize| match at {
            _ if at == *level => format!("{{{field}}}"),
            _ if Some(at) == *rival => of_rival.to_owned(),
            _ => "*".to_owned(),
        };
        let outermost = rival.unwrap_or(0).max(*level);
        Vec::from_iter((0..=outermost).rev().map(part)).join("/")
    };
    Error::new(
        format!("it is not clear whether the folders {} are classes or people", some_of(names)),
        format!(
            "write data.name = \"{}\" if they are classes, or \"{}\" if they are people",
            pattern(NamePattern::LABEL, "*"),
            pattern(NamePattern::SUBJECT, "{label}")
        ),
    )
}
