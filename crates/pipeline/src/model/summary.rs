use std::collections::BTreeMap;
use std::path::Path;

use nnksc_core::Result;
use serde::Serialize;

use super::SavedModel;

/// What `inspect` says of a model.
#[derive(Clone, Debug, Serialize)]
pub struct ModelSummary {
    pub file: String,
    pub atoms: usize,
    /// The atoms of each class.
    pub classes: BTreeMap<String, usize>,
    /// The ids of the training recordings.
    pub references: Vec<String>,
    /// Otherwise it predicts from rows of distances.
    pub has_recordings: bool,
    pub channels: Vec<String>,
    pub rate: Option<f64>,
    pub views: Vec<String>,
    /// How files are read, prepared and cut, and what was chosen in training.
    pub settings: serde_json::Map<String, serde_json::Value>,
}

impl ModelSummary {
    pub(crate) fn of_file(path: &Path) -> Result<Self> {
        Ok(Self { file: path.display().to_string(), ..Self::of(&SavedModel::read(path)?) })
    }

    pub fn of(saved: &SavedModel) -> Self {
        let (model, recorded, mut classes) = (&saved.model, saved.recorded(), BTreeMap::new());
        for class in model.labels.iter().flat_map(|labels| model.dictionary.classes(labels)) {
            *classes.entry(saved.class_name(Some(class)).unwrap_or_default()).or_default() += 1;
        }
        let mut settings: serde_json::Map<_, _> =
            recorded.and_then(|own| toml::from_str(&own.keys).ok()).unwrap_or_default();
        settings.extend(saved.chosen.clone());
        Self {
            file: String::new(),
            atoms: model.dictionary.atoms.len(),
            classes,
            references: saved.ids.clone(),
            has_recordings: recorded.is_some(),
            channels: recorded
                .iter()
                .flat_map(|own| &own.channels)
                .map(|own| own.name.clone())
                .collect(),
            rate: recorded.and_then(|own| own.standard.rate),
            views: saved.views.iter().filter(|own| !own.is_empty()).cloned().collect(),
            settings,
        }
    }
}
