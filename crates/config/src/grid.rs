//! Expands `[sweep]` into one manifest for each point.

use std::path::Path;

use nnksc_core::{Error, Result};

use crate::entries::{Entries, Entry};
use crate::load::read_entries;
use crate::manifest::Manifest;
use crate::overrides::Override;
use crate::setting::KeyValues;
use crate::values::items;

const MAX_POINTS: usize = 20_000;

/// Every point has been checked. The last key varies fastest.
pub struct Grid {
    /// There is at least one.
    pub points: Vec<Point>,
}

pub struct Point {
    /// The swept keys and their values, in the manifest's order.
    pub settings: KeyValues,
    pub manifest: Manifest,
}

impl Grid {
    pub fn load(path: &Path, overrides: &[Override]) -> Result<Self> {
        Self::expand(read_entries(path)?.with(overrides), path)
    }

    pub fn is_experiment(&self) -> bool {
        self.points[0].manifest.is_experiment()
    }

    pub(crate) fn expand(Entries(entries): Entries, path: &Path) -> Result<Self> {
        let (swept, fixed): (Vec<_>, _) =
            entries.into_iter().partition(|entry| entry.swept_key().is_some());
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
            let mut entries = Entries(fixed.clone());
            let mut settings = KeyValues::new();
            let mut stride = count;
            for axis in &axes {
                stride /= axis.len();
                let entry = &axis[number / stride % axis.len()];
                settings.insert(entry.key.clone(), entry.json());
                entry.clone().into_leaves().into_iter().for_each(|leaf| entries.set(leaf));
            }
            Ok(Point { settings, manifest: Manifest::of_file(entries, path)? })
        };
        Ok(Self { points: (0..count).map(point).collect::<Result<_>>()? })
    }
}

/// An entry for each distinct value of a swept key.
fn axis(entry: &Entry, swept: &[Entry]) -> Result<Vec<Entry>> {
    let key = entry.swept_key().unwrap_or_default();
    if swept.iter().filter(|other| other.key == entry.key).count() > 1 {
        let problem = format!("{key} is swept twice");
        return Err(Error::new(problem, "list all its values on one line").at(&entry.place));
    }
    let values = items(&entry.value);
    if values.is_empty() || values.len() > MAX_POINTS {
        return Err(entry.expected(&format!("a list of 1 to {MAX_POINTS} values")));
    }
    let distinct = values.iter().enumerate().filter(|&(at, value)| !values[..at].contains(value));
    let entries = distinct.map(|(_, value)| Entry {
        key: key.to_owned(),
        value: value.clone(),
        written: value.to_string(),
        place: entry.place.clone(),
        is_inherited: false,
    });
    Ok(entries.collect())
}
