//! Prepared recordings with all that prepares new ones alike, as a model and a shared matrix hold them.

use ndarray::Array2;
use nnksc_config::{Describe, InputSettings, Reading, view_keys, view_of_keys};
use nnksc_estimator::{Preprocessor, RecordingInput};
use nnksc_segment::Standard;

use super::header::RecordingsHeader;
use crate::values::ValueReader;

pub struct StoredRecordings {
    pub reading: Reading,
    /// The text of the ASF file that the manifest named.
    pub skeleton: Option<String>,
    pub input: RecordingInput,
}

impl StoredRecordings {
    /// All but the recordings' values.
    pub fn header(&self) -> serde_json::Value {
        let header = header_of(&self.reading, self.skeleton.as_ref(), &self.input);
        serde_json::to_value(header).expect("it has text keys")
    }

    /// `values` has each recording frame by frame. Gives `None` unless they agree with the header.
    pub fn from_header(header: serde_json::Value, values: &[f64]) -> Option<Self> {
        Self::read(serde_json::from_value(header).ok()?, &mut ValueReader::new(values))
    }

    pub(super) fn read(header: RecordingsHeader, reader: &mut ValueReader) -> Option<Self> {
        let RecordingsHeader {
            keys,
            settings,
            had_table,
            skeleton,
            standard,
            channels,
            views,
            frames,
            features,
            labeller,
        } = header;
        let settings = match settings {
            Some(settings) => InputSettings::from_key_values(&settings),
            None => InputSettings::from_toml(&keys?),
        };
        let InputSettings { reading, preparation, segmenting } = settings.ok()?;
        let standard = Standard::from(standard);
        let is_sound = !channels.is_empty()
            && standard.channels.len() == channels.len()
            && !frames.contains(&0)
            && features.as_ref().is_none_or(|map| map.fits(channels.len()));
        is_sound.then_some(())?;
        let references = frames.iter().map(|&length| reader.matrix(length, channels.len()));
        let references = references.collect::<Option<_>>()?;
        let mut input = RecordingInput::new(
            Preprocessor { preparation, standard, segmenting, had_table },
            channels.into_iter().map(Into::into).collect(),
            views.iter().map(view_of_keys).collect::<Option<_>>()?,
            references,
        );
        input.feature_map = features;
        input.labeller = labeller;
        Some(Self { reading, skeleton, input })
    }
}

pub(super) fn settings_of(reading: &Reading, input: &RecordingInput) -> InputSettings {
    InputSettings {
        reading: reading.clone(),
        preparation: input.preprocessor.preparation.clone(),
        segmenting: input.preprocessor.segmenting.clone(),
    }
}

pub(super) fn header_of(
    reading: &Reading,
    skeleton: Option<&String>,
    input: &RecordingInput,
) -> RecordingsHeader {
    RecordingsHeader {
        keys: None,
        settings: Some(settings_of(reading, input).describe()),
        had_table: input.preprocessor.had_table,
        skeleton: skeleton.cloned(),
        standard: (&input.preprocessor.standard).into(),
        channels: input.channels.iter().map(Into::into).collect(),
        views: input.views.iter().copied().map(view_keys).collect(),
        frames: input.references.iter().map(Array2::nrows).collect(),
        features: input.feature_map.clone(),
        labeller: input.labeller.clone(),
    }
}
