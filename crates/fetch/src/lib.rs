//! Downloads a set of the UEA and UCR archives, from the places that aeon takes them from.
//!
//! Only `NAME_TRAIN.ts` and `NAME_TEST.ts` are kept, under names of our own making, so nothing
//! that a server or an archive says can choose a path.
//!
//! ```
//! // This set comes with the repository, so no server is asked.
//! let into = std::path::Path::new("../../data");
//! let server = Some("http://127.0.0.1:1");
//! let fetched = nnksc_fetch::get("BasicMotions", into, server, &nnksc_core::Silent)?;
//! assert!(fetched.train.ends_with("BasicMotions_TRAIN.ts"));
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod catalogue;
mod sources;
mod transfer;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use nnksc_core::{Error, Progress, Result};
use nnksc_store::write_atomically;
use serde::Serialize;

use catalogue::DataSet;
use transfer::Transfer;

const ZENODO: &str = "https://zenodo.org";
const ARCHIVE: &str = "https://timeseriesclassification.com";

#[derive(Clone, Debug, Serialize)]
pub struct Fetched {
    pub name: String,
    pub train: PathBuf,
    pub test: PathBuf,
    /// This is false when both files were already there.
    pub downloaded: bool,
}

/// Puts the set into `folder/NAME`. A file that is already there is left as it is.
/// `server` stands in for both public hosts.
pub fn get(
    name: &str,
    folder: &Path,
    server: Option<&str>,
    progress: &dyn Progress,
) -> Result<Fetched> {
    let set = DataSet::named(name)?;
    let target = folder.join(&set.name);
    let paths = set.file_names().map(|name| target.join(name));
    let downloaded = !paths.iter().all(|path| path.is_file());
    if downloaded {
        fs::create_dir_all(folder).map_err(|cause| Error::unwritable(folder, cause))?;
        let files = download(&set, server, &Transfer::new(folder, progress)?)?;
        fs::create_dir_all(&target).map_err(|cause| Error::unwritable(&target, cause))?;
        for (path, mut file) in paths.iter().zip(files).filter(|(path, _)| !path.is_file()) {
            write_atomically(path, |mut out| {
                io::copy(&mut file, &mut out)?;
                out.sync_all()
            })?;
        }
    }
    let [train, test] = paths;
    Ok(Fetched { name: set.name, train, test, downloaded })
}

/// aeon has moved from the archive's own site to Zenodo, so that is asked first.
fn download(set: &DataSet, server: Option<&str>, transfer: &Transfer) -> Result<[File; 2]> {
    let host = |public| server.map_or(public, |server| server.trim_end_matches('/'));
    let mut faults = Vec::new();
    if let Some(record) = set.record {
        match sources::from_zenodo(set, record, host(ZENODO), transfer) {
            Ok(files) => return Ok(files),
            Err(fault) => faults.push(fault),
        }
    }
    sources::from_archive(set, host(ARCHIVE), transfer).map_err(|fault| {
        faults.push(fault);
        let remedy = match (set.record, set.nearest_name()) {
            (Some(_), _) => "check the connection and the free space, and try again".to_owned(),
            (None, Some(near)) => format!("did you mean {near}?"),
            (None, None) => format!("check the name against {ARCHIVE}"),
        };
        Error::new(format!("{} cannot be downloaded: {}", set.name, faults.join("; ")), remedy)
    })
}
