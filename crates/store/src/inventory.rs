//! The files of a cache. Whatever has another name, or is another program's Parquet, is never seen
//! here, and so is never pruned or pushed.

use std::fs::{self, Metadata};
use std::time::SystemTime;

use nnksc_core::Digest;

use crate::artifacts::Store;
use crate::atomic::PARTIAL;
use crate::flaw::SET_ASIDE;
use crate::lease::{has_gate, has_lapsed};
use crate::name::Name;
use crate::provenance::is_foreign;
use crate::record;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Artifact(Name),
    /// A file that is being written, or that a killed run has left.
    Partial,
    /// A damaged file that has been taken out of use.
    SetAside,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// The path below the cache's root, with / between its parts.
    pub path: String,
    pub kind: Kind,
    pub bytes: u64,
    pub used: SystemTime,
}

impl Entry {
    pub fn name(&self) -> Option<&Name> {
        if let Kind::Artifact(name) = &self.kind { Some(name) } else { None }
    }
}

impl Store {
    /// Lists the files stage by stage. Only their ends are read.
    pub fn inventory(&self, stages: &[&str]) -> Vec<Entry> {
        let names_in = |folder: &str| -> Vec<String> {
            let children = record::children(&self.root().join(folder));
            children
                .iter()
                .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
                .collect()
        };
        let mut entries = Vec::new();
        for &stage in stages {
            let keys = names_in(stage).into_iter().filter(|name| Digest::parse(name).is_some());
            let tile_folders = keys.map(|key| format!("{stage}/{key}"));
            for folder in tile_folders.chain([stage.to_owned()]) {
                entries.extend(
                    names_in(&folder).iter().filter_map(|file| self.entry(&folder, file, stages)),
                );
            }
        }
        entries
    }

    /// Removes what killed runs have left half written, if no run is alive that it could belong to.
    pub fn tidy(&self, stages: &[&str]) {
        if !has_lapsed(self.root()) {
            return;
        }
        if let Some(standstill) = self.standstill().ok().filter(|standstill| standstill.runs == 0) {
            for entry in self.inventory(stages).iter().filter(|entry| entry.kind == Kind::Partial) {
                fs::remove_file(self.root().join(&entry.path)).ok();
            }
            standstill.end_lapsed_leases();
        }
    }

    fn entry(&self, folder: &str, file: &str, stages: &[&str]) -> Option<Entry> {
        let path = format!("{folder}/{file}");
        let kind = match file.split_once('.') {
            _ if file.starts_with(PARTIAL) => Kind::Partial,
            Some((digest, SET_ASIDE)) => Digest::parse(digest).map(|_| Kind::SetAside)?,
            _ => Kind::Artifact(Name::parse(&path, stages)?),
        };
        let whole_path = self.root().join(&path);
        let metadata = whole_path.metadata().ok().filter(Metadata::is_file)?;
        // A leftover has no footer to show, so it counts only where a run has been.
        let is_leftover = !matches!(kind, Kind::Artifact(_));
        if is_leftover && !has_gate(self.root()) || is_foreign(&whole_path) {
            return None;
        }
        Some(Entry { path, kind, bytes: metadata.len(), used: metadata.modified().ok()? })
    }
}
