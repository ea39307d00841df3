//! Writes a page's figures into a folder, in the place of those of an earlier report.
//!
//! Each file ends with a seal, which is a digest of its name and its picture. A file whose seal is
//! whole is as nnksc wrote it. One that the user has edited, renamed or copied is theirs.

use std::fs;
use std::path::{Path, PathBuf};

use nnksc_core::{Digest, Error, Result, some_of};
use nnksc_output::{Output, Product, file_part};
use nnksc_report::Page;
use nnksc_store::Destination;

const SEAL_OPENING: &str = "\n<!-- A figure of a report by nnksc: ";

/// All names are checked before the first file is written. Returns a note, if the folder is left
/// with pictures that could be taken for the new report's.
pub(crate) fn write(page: &Page, folder: Destination) -> Result<Option<String>> {
    fs::create_dir_all(folder.path).map_err(|cause| Error::unwritable(folder.path, cause))?;
    let digits = page.figures.len().to_string().len().max(2);
    let paths = (1..).zip(&page.figures).map(|(number, (title, _))| {
        folder.path.join(format!("{number:0digits$}-{}.svg", file_part(&title.to_lowercase())))
    });
    let paths: Vec<_> = paths.collect();
    let mut outputs = Vec::new();
    for path in &paths {
        let destination = Destination { path, ..folder };
        let output = Output::new(destination, Product::Figure)?;
        output.check_may_write([])?;
        destination.check(|| is_sealed(path) != Some(false), "was changed after nnksc wrote it")?;
        outputs.push(output);
    }
    for (output, (_, picture)) in outputs.iter().zip(&page.figures) {
        output.text(&sealed(output.path, picture))?;
    }
    remove_earlier(folder.path, &paths)
}

fn remove_earlier(folder: &Path, written: &[PathBuf]) -> Result<Option<String>> {
    let entries = fs::read_dir(folder).map_err(|cause| Error::unwritable(folder, cause))?;
    let mut kept = Vec::new();
    for path in entries.flatten().map(|entry| entry.path()) {
        if written.contains(&path) || path.extension().is_none_or(|ending| ending != "svg") {
            continue;
        }
        // A link or a read-only file shows the user's hand too.
        let is_plain = |about: fs::Metadata| about.is_file() && !about.permissions().readonly();
        if path.symlink_metadata().is_ok_and(is_plain) && is_sealed(&path) == Some(true) {
            fs::remove_file(&path).map_err(|cause| Error::unwritable(&path, cause))?;
        } else {
            kept.push(name_of(&path));
        }
    }
    kept.sort();
    Ok((!kept.is_empty()).then(|| {
        format!(
            "{} also holds {}, which this report did not write.",
            folder.display(),
            some_of(&kept)
        )
    }))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn sealed(path: &Path, picture: &str) -> String {
    let digest = Digest::of_texts([name_of(path).as_str(), picture]);
    format!("{picture}{SEAL_OPENING}{digest} -->\n")
}

/// Whether a file's seal is whole. There is no answer if it has none.
fn is_sealed(path: &Path) -> Option<bool> {
    let text = fs::read_to_string(path).ok()?;
    let (picture, _) = text.rsplit_once(SEAL_OPENING)?;
    Some(sealed(path, picture) == text)
}
