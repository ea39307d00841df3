//! Looks at a user's folder: which files are the recordings of one study, and which are its tables.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Recording, Result, Silent};
use nnksc_ingest::{Entry, Format, SourceFile, TableKind, find_files, kind_of_table, read_each};

use crate::manifest::Manifest;
use crate::stages::ingest::{open_skeleton, shelves};

/// A table of labels or segments is far smaller.
const LARGEST_TABLE: usize = 8 << 20;

#[derive(Default)]
pub(super) struct Survey {
    /// The most files that have one format and one set of channels.
    pub files: Vec<PathBuf>,
    pub entries: Vec<Entry>,
    pub label_tables: Vec<PathBuf>,
    pub segment_tables: Vec<PathBuf>,
    /// Each with the reason.
    pub left_out: Vec<(PathBuf, String)>,
}

impl Survey {
    pub fn of(path: &Path, settings: &Manifest) -> Result<Self> {
        let caches = [shelves(&path.join("artifacts")), shelves("artifacts".as_ref())].concat();
        let paths = find_files(Path::new(""), &[path.to_string_lossy().into_owned()], &caches)?;
        let (mut survey, mut files, mut faults) = (Self::default(), Vec::new(), Vec::new());
        for mut file in SourceFile::open_all(&paths)? {
            match (survey.take_table(&file), open_skeleton(&mut file, settings)) {
                (true, _) => {}
                (false, Ok(())) => files.push(file),
                (false, Err(error)) => faults.push((file.path, error)),
            }
        }
        survey.look_beside(path);
        let mut families = Vec::<(Vec<PathBuf>, Vec<Entry>)>::new();
        for (file, entries) in files.iter().zip(read_each(&files, &settings.data.reading, &Silent))
        {
            match entries {
                Err(error) => faults.push((file.path.clone(), error)),
                Ok(entries) => {
                    let is_kin = |own: &(Vec<PathBuf>, Vec<Entry>)| {
                        Format::of_path(&own.0[0]) == Format::of_path(&file.path)
                            && are_alike(&own.1[0].recording, &entries[0].recording)
                    };
                    let position = families.iter().position(is_kin).unwrap_or(families.len());
                    families.resize_with(families.len().max(position + 1), Default::default);
                    let family = &mut families[position];
                    family.0.push(file.path.clone());
                    family.1.extend(entries);
                }
            }
        }
        let size =
            |entries: &[Entry]| entries.iter().map(|own| own.recording.values.len()).sum::<usize>();
        families.sort_by_key(|own| (own.1.len(), own.0.len(), size(&own.1)));
        let Some(largest) = families.pop() else {
            let none =
                Error::new("it holds tables, but no recording", "name the recordings' folder");
            return Err(faults.into_iter().next().map_or(none.in_file(path), |own| own.1));
        };
        (survey.files, survey.entries) = largest;
        let others = families.into_iter().flat_map(|own| own.0);
        survey
            .left_out
            .extend(others.map(|own| (own, "it has another format or other channels".to_owned())));
        survey.left_out.extend(faults.into_iter().map(|(own, error)| (own, error.problem)));
        survey.left_out.sort();
        Ok(survey)
    }

    fn take_table(&mut self, file: &SourceFile) -> bool {
        let stem = file.path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let kind = match Format::of_path(&file.path) {
            _ if file.bytes.len() > LARGEST_TABLE => None,
            Some(Format::Csv | Format::Parquet) => kind_of_table(file),
            _ => None,
        };
        // A column of bare labels shows only by its name.
        let is_named = ["labels", "label", "classes"].contains(&stem.as_str())
            || stem == "y" && file.path.extension() == Some("npy".as_ref());
        match kind.or(is_named.then_some(TableKind::Labels)) {
            Some(TableKind::Labels) => self.label_tables.push(file.path.clone()),
            Some(TableKind::Segments) => self.segment_tables.push(file.path.clone()),
            None => return false,
        }
        true
    }

    /// The tables often lie next to the recordings' folder.
    fn look_beside(&mut self, path: &Path) {
        if self.label_tables.is_empty() && self.segment_tables.is_empty() {
            let around = if path.is_dir() { path.join("..") } else { path.with_file_name("") };
            for file in ["labels.csv", "segments.csv"]
                .iter()
                .filter_map(|name| SourceFile::open(&around.join(name)).ok())
            {
                self.take_table(&file);
            }
        }
    }
}

/// People's names and units may differ. So may marker sets, as a study uses what they share.
fn are_alike(a: &Recording, b: &Recording) -> bool {
    let [own, other] = [a, b].map(|one| {
        let used = one.channels.iter().filter(|own| !own.is_aside);
        used.filter_map(|own| own.bare_name().rsplit(':').next()).collect::<BTreeSet<_>>()
    });
    own == other || a.has_markers() && 3 * (&own & &other).len() >= 2 * (&own | &other).len()
}
