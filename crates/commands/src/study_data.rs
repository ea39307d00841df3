//! Gives a study's samples to a caller that splits and learns by itself.

use std::path::Path;

use nnksc_config::{Manifest, Override};
use nnksc_core::{Error, Labels, Progress, Recording, Result, Timing};
use nnksc_pipeline::{Cache, Options, prepare_samples, prepare_study};
use nnksc_study::files::warn_of_left_out;

/// A recording, and the group that a run would keep on one side of each split with it.
pub struct GroupedRecording {
    pub recording: Recording,
    pub group: Option<String>,
}

/// The samples of one split. A test sample that repeats training frames is on neither side.
pub struct Sides {
    pub learned: Vec<usize>,
    pub tested: Vec<usize>,
}

pub struct StudyData {
    /// They are prepared and cut, and each has its sample's id and label.
    pub samples: Vec<GroupedRecording>,
    /// The split that the manifest fixes, if it does.
    pub split: Option<Sides>,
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
    warn_of_left_out(&cut.recordings().left_out, progress);
    let (labels, groups) = samples.labels_and_groups(progress)?;
    let groups = groups.map(|groups| samples.merge_groups(&groups));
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
    let grouped = |sample| GroupedRecording {
        recording: recording(sample),
        group: groups.as_ref().map(|groups| name(groups, sample)),
    };
    let sides = samples.training_count.zip(samples.scored_tests(progress));
    let split = sides.map(|(training, tested)| Sides { learned: (0..training).collect(), tested });
    Ok(StudyData { samples: (0..samples.count()).map(grouped).collect(), split })
}

/// The splits of a run. Each learns from all the samples that it does not test.
pub fn load_splits(
    path: &Path,
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Vec<Sides>> {
    let manifest = Manifest::load(path, overrides)?;
    let options = Options::new(manifest.folder().join("artifacts"));
    let study = prepare_study(&manifest, &Cache::for_looking(&options, progress))?;
    let sides = study.folds.iter().map(|fold| {
        let mut is_tested = vec![false; study.samples.count()];
        fold.split.test.iter().for_each(|&sample| is_tested[sample] = true);
        let (mut tested, learned): (Vec<_>, _) =
            (0..is_tested.len()).partition(|&sample| is_tested[sample]);
        tested.retain(|&sample| !study.copies.is_tested_copy(sample));
        Sides { learned, tested }
    });
    Ok(sides.collect())
}
