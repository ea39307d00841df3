//! Gives a study's samples to a caller that splits and learns by itself.

use std::path::Path;

use nnksc_config::{Manifest, Override};
use nnksc_core::{Error, Labels, Progress, Recording, Result, Timing};
use nnksc_pipeline::{Cache, Options, prepare_samples};

/// The lists have an entry for each sample.
pub struct StudyData {
    /// They are prepared and cut, and each has its sample's id and label.
    pub samples: Vec<Recording>,
    /// The groups that a run would keep on one side of each split.
    pub groups: Option<Vec<String>>,
    /// With a fixed split, how many of the first samples are for training.
    pub training_count: Option<usize>,
}

/// Nothing is written. The classes need not be large enough to split.
pub fn load_study(
    path: &Path,
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<StudyData> {
    let manifest = Manifest::load(path, overrides)?;
    let options = Options::new(manifest.folder().join("artifacts"));
    let samples = prepare_samples(&manifest, &Cache::for_looking(&options, progress))?;
    let Some(cut) = samples.cut_recordings() else {
        let remedy = "name the recordings under [data], or read a shared matrix with load_matrix";
        return Err(Error::new("an imported matrix has no motions", remedy).in_file(path));
    };
    let (labels, groups) = samples.labels_and_groups(progress)?;
    let name = |names: &Labels, sample| names.name_of(sample).to_owned();
    let recording = |sample| Recording {
        timing: Timing::even(cut.recording_of(sample).timing.rate, 0.0),
        label: labels.as_ref().map(|labels| name(labels, sample)),
        ..Recording::new(
            samples.id(sample),
            samples.channels().to_vec(),
            cut.values_of(sample).to_owned(),
        )
    };
    let all = || 0..samples.count();
    Ok(StudyData {
        samples: all().map(recording).collect(),
        groups: groups.map(|groups| all().map(|sample| name(&groups, sample)).collect()),
        training_count: samples.training_count,
    })
}
