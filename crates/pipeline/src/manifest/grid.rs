//! Expands `[sweep]` into one manifest for each point.

use std::path::Path;

use nnksc_core::{Error, Result};

use super::entries::{Entries, Entry, SWEEP};
use super::{Manifest, Override, read_entries};
use crate::Shard;

const MAX_POINTS: usize = 20_000;

/// The swept keys and their values, in the manifest's order.
pub type Settings = serde_json::Map<String, serde_json::Value>;

/// Every point has been checked. The last key varies fastest.
pub struct Grid {
    pub(crate) points: Vec<Point>,
}

pub(crate) struct Point {
    pub settings: Settings,
    pub manifest: Manifest,
}

impl Grid {
    pub fn load(path: &Path, overrides: &[Override]) -> Result<Self> {
        Self::expand(read_entries(path, overrides)?, path)
    }

    /// `None` where the shard gets no point.
    pub fn share(mut self, shard: Shard) -> Option<Self> {
        let mut points = 0..;
        self.points.retain(|_| points.next().is_some_and(|own| shard.has(own)));
        // Where the points differ in their distances, the shards then begin with different ones.
        let first = self.points.len() * shard.index / shard.count;
        self.points.rotate_left(first);
        Some(self).filter(|own| !own.points.is_empty())
    }

    pub fn is_experiment(&self) -> bool {
        self.points[0].manifest.is_experiment()
    }

    pub(super) fn expand(Entries(entries): Entries, path: &Path) -> Result<Self> {
        let (swept, fixed): (Vec<_>, _) =
            entries.into_iter().partition(|e| e.key.starts_with(SWEEP));
        let axes = swept.iter().map(|entry| axis(entry, &swept)).collect::<Result<Vec<_>>>()?;
        if axes.is_empty() {
            let remedy = "add a section [sweep] with lines such as \"model.alpha\" = [0.1, 0.5, 1]";
            return Err(Error::new("there is nothing to sweep", remedy).in_file(path));
        }
        let count = axes.iter().fold(1, |count: usize, axis| count.saturating_mul(axis.len()));
        if count > MAX_POINTS {
            let problem = format!("the grid has {count} points, and the limit is {MAX_POINTS}");
            return Err(Error::new(problem, "sweep fewer keys or values").at(&swept[0].place));
        }
        let point = |number: usize| {
            let (mut entries, mut settings, mut stride) =
                (Entries(fixed.clone()), Settings::new(), count);
            for axis in &axes {
                stride /= axis.len();
                let entry = &axis[number / stride % axis.len()];
                settings.insert(entry.key.clone(), entry.value.to_json());
                entries.set(entry.clone());
            }
            Ok(Point { settings, manifest: Manifest::resolve(entries, path)? })
        };
        Ok(Self { points: (0..count).map(point).collect::<Result<_>>()? })
    }
}

/// An entry for each distinct value of a swept key.
fn axis(entry: &Entry, swept: &[Entry]) -> Result<Vec<Entry>> {
    let key = entry.key.trim_start_matches(SWEEP).to_owned();
    if swept.iter().filter(|other| other.key == entry.key).count() > 1 {
        let problem = format!("{key} is swept twice");
        return Err(Error::new(problem, "list all its values on one line").at(&entry.place));
    }
    let values = entry.value.items();
    if values.is_empty() || values.len() > MAX_POINTS {
        return Err(entry.expected(&format!("a list of 1 to {MAX_POINTS} values")));
    }
    let plain = Entry { key, ..entry.with(&values[0]) };
    let distinct = values.iter().enumerate().filter(|&(at, value)| !values[..at].contains(value));
    Ok(distinct.map(|(_, value)| plain.with(value)).collect())
}
