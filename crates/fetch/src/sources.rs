//! The two layouts: a Zenodo record that lists its files or a zip file of them, and the archive's
//! own zip file.

use std::fs::File;
use std::io::{BufReader, Read};

use serde::Deserialize;
use zip::ZipArchive;

use crate::catalogue::DataSet;
use crate::transfer::{Attempt, Transfer};

/// A record is only a page of metadata, so a longer answer is cut off.
const MAX_RECORD_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
struct Record {
    files: Vec<RecordFile>,
}

#[derive(Deserialize)]
struct RecordFile {
    key: String,
    size: Option<u64>,
    links: Links,
}

#[derive(Deserialize)]
struct Links {
    #[serde(rename = "self")]
    content: String,
}

pub(crate) fn from_zenodo(
    set: &DataSet,
    record: &str,
    host: &str,
    transfer: &Transfer,
) -> Attempt<[File; 2]> {
    let url = format!("{host}/api/records/{record}");
    let answer = BufReader::new(transfer.request(&url)?.take(MAX_RECORD_BYTES));
    let Record { files } = serde_json::from_reader(answer)
        .map_err(|cause| format!("{url} is not a list of files ({cause})"))?;
    let listed = |name: &str| files.iter().find(|file| file.key == name);
    let has_both = set.file_names().iter().all(|name| listed(name).is_some());
    if !has_both && let Some(zip) = listed(&format!("{}.zip", set.name)) {
        return from_zip(set, &zip.links.content, zip.size, transfer);
    }
    train_and_test(set, |name| {
        let file = listed(name).ok_or(format!("{url} lacks {name}"))?;
        transfer.download(&file.links.content, file.size)
    })
}

pub(crate) fn from_archive(set: &DataSet, host: &str, transfer: &Transfer) -> Attempt<[File; 2]> {
    from_zip(set, &format!("{host}/aeon-toolkit/{}.zip", set.name), None, transfer)
}

fn from_zip(
    set: &DataSet,
    url: &str,
    size: Option<u64>,
    transfer: &Transfer,
) -> Attempt<[File; 2]> {
    // For an unknown name the site sends a web page, with the status of a success.
    let mut archive = ZipArchive::new(BufReader::new(transfer.download(url, size)?))
        .map_err(|_| format!("{url} is not a zip archive"))?;
    train_and_test(set, |name| {
        let entry = archive.by_name(name).map_err(|cause| format!("{url}, {name}: {cause}"))?;
        let size = entry.size();
        transfer
            .keep("unpack", entry, Some(size))
            .map_err(|cause| format!("{url}, {name}: {cause}"))
    })
}

fn train_and_test(set: &DataSet, mut get: impl FnMut(&str) -> Attempt<File>) -> Attempt<[File; 2]> {
    let [train, test] = set.file_names();
    Ok([get(&train)?, get(&test)?])
}
