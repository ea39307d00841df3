//! What an artifact depends on, and the key that follows from it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use nnksc_core::Digest;
use serde::{Deserialize, Serialize};

use crate::format::FORMAT;

/// Everything that an artifact depends on. Its digest is the artifact's key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recipe {
    stage: String,
    /// This is raised whenever the stage's code starts to give other output.
    revision: u32,
    settings: BTreeMap<String, String>,
    inputs: BTreeMap<String, Digest>,
    /// The manifest's keys that each setting or input follows from. They are not in the key.
    #[serde(skip)]
    pub(crate) origins: BTreeMap<String, BTreeMap<String, String>>,
}

impl Recipe {
    pub fn new(stage: impl Display, revision: u32) -> Self {
        let stage = stage.to_string();
        Self {
            stage,
            revision,
            settings: BTreeMap::new(),
            inputs: BTreeMap::new(),
            origins: BTreeMap::new(),
        }
    }

    pub fn setting(mut self, name: &str, value: impl Display) -> Self {
        self.settings.insert(name.to_owned(), value.to_string());
        self
    }

    pub fn with_settings(mut self, settings: impl IntoIterator<Item = (String, String)>) -> Self {
        self.settings.extend(settings);
        self
    }

    pub fn optional(self, name: &str, value: Option<impl Display>) -> Self {
        self.setting(name, value.map_or("none".to_owned(), |value| value.to_string()))
    }

    /// Notes that the setting or input `name` follows from a key of the manifest.
    pub fn origin(mut self, name: &str, key: &str, value: impl Display) -> Self {
        self.origins.entry(name.to_owned()).or_default().insert(key.to_owned(), value.to_string());
        self
    }

    /// Whether it has every origin that `other` has.
    pub fn has_origins_of(&self, other: &Self) -> bool {
        other.origins.iter().all(|(name, keys)| self.origins.get(name) == Some(keys))
    }

    pub fn input(mut self, name: &str, digest: Digest) -> Self {
        self.inputs.insert(name.to_owned(), digest);
        self
    }

    pub fn stage(&self) -> &str {
        &self.stage
    }

    pub fn revision(&self) -> u32 {
        self.revision
    }

    pub fn settings(&self) -> &BTreeMap<String, String> {
        &self.settings
    }

    pub fn inputs(&self) -> &BTreeMap<String, Digest> {
        &self.inputs
    }

    pub fn key(&self) -> Digest {
        let recipe = serde_json::to_string(self).expect("a recipe is plain text and numbers");
        Digest::of_texts([FORMAT.to_string().as_str(), &recipe])
    }

    /// Says in words what has changed since `earlier`.
    pub fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let mut settings = BTreeSet::new();
        for (name, change) in differences(&earlier.settings, &self.settings) {
            let origins = earlier.origins.get(name).zip(self.origins.get(name));
            let causes = origins.into_iter().flat_map(|(before, now)| differences(before, now));
            let causes: Vec<_> = causes.map(|(_, cause)| cause).collect();
            settings.extend(if causes.is_empty() { vec![change] } else { causes });
        }
        let inputs =
            self.inputs.iter().filter(|&(name, now)| earlier.inputs.get(name) != Some(now));
        let revision = (self.revision != earlier.revision).then(|| "a newer algorithm".to_owned());
        settings
            .into_iter()
            .chain(inputs.map(|(name, _)| format!("other {name}")))
            .chain(revision)
            .collect()
    }
}

/// Returns each name whose value differs, and the change in words.
fn differences<'a>(
    before: &'a BTreeMap<String, String>,
    now: &'a BTreeMap<String, String>,
) -> impl Iterator<Item = (&'a String, String)> {
    now.iter().filter_map(|(name, now)| {
        let before = before.get(name).map_or("none", String::as_str);
        (before != now).then(|| (name, format!("{name}: {before} → {now}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_follows_every_part_but_not_their_order() {
        let rows = Digest::of_bytes(b"rows");
        let base = || Recipe::new("gram", 1).setting("a", 1).setting("b", 2).input("rows", rows);
        let reordered = Recipe::new("gram", 1).input("rows", rows).setting("b", 2).setting("a", 1);
        assert_eq!(base().key(), reordered.key());

        let other_rows = base().input("rows", Digest::of_bytes(b"more rows"));
        assert_eq!(other_rows.changes_since(&base()), ["other rows"]);
        assert_eq!(base().setting("b", 3).changes_since(&base()), ["b: 2 → 3"]);
        for changed in [other_rows, base().setting("b", 3), Recipe { revision: 2, ..base() }] {
            assert_ne!(changed.key(), base().key());
        }
    }
}
