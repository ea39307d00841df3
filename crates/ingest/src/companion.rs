//! Finds and opens the skeleton that an AMC file needs.

use std::path::{Path, PathBuf};

use nnksc_core::{Error, Result};
use nnksc_tables::endings::{ending, stem};

use crate::format::{Format, Options};
use crate::sources::SourceFile;

impl SourceFile {
    /// Gives an AMC file the `named` skeleton, or else the one beside it.
    pub fn open_skeleton(&mut self, named: Option<&Path>, options: &Options) -> Result<()> {
        if options.format_of(&self.path) == Some(Format::Amc) {
            let path = match named {
                Some(path) => path.to_owned(),
                None => skeleton_beside(&self.path)?,
            };
            self.skeleton = Some(Box::new(Self::open(&path)?));
        }
        Ok(())
    }
}

/// The ASF file in the same folder whose stem is the longest prefix of the AMC file's.
fn skeleton_beside(motion: &Path) -> Result<PathBuf> {
    let folder = motion.parent().unwrap_or(Path::new(""));
    let stem = |path: &Path| stem(path).to_lowercase();
    let listing = folder.join(".").read_dir().map_err(|cause| Error::unreadable(folder, cause))?;
    let paths = listing.flatten().map(|entry| folder.join(entry.file_name()));
    let fitting =
        paths.filter(|path| ending(path) == "asf" && stem(motion).starts_with(&stem(path)));
    fitting.max_by_key(|path| (stem(path).len(), path.clone())).ok_or_else(|| {
        Error::new(
            "its skeleton is missing: no .asf file in its folder has the start of its name",
            "put 86.asf beside 86_01.amc, or name the file as data.skeleton",
        )
        .in_file(motion)
    })
}
