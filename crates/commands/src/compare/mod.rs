//! Says where two classes of a study differ. It needs no model and no split.

mod words;

use nnksc_compare::{Comparison, Member, Settings};
use nnksc_config::Manifest;
use nnksc_core::{Error, Labels, Progress, Result, count_of, some_of};
use nnksc_pipeline::{Cache, Options, prepare_samples};
use nnksc_segment::recentred;
use nnksc_study::Samples;
use nnksc_study::files::warn_of_left_out;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct ClassComparison {
    pub classes: [String; 2],
    /// What the test counts, such as "subject" or "recording".
    pub units: String,
    #[serde(flatten)]
    pub comparison: Comparison,
}

/// Nothing is written, though a cache that has the prepared recordings is used.
pub fn compare(
    manifest: &Manifest,
    classes: [&str; 2],
    settings: Settings,
    options: &Options,
    progress: &dyn Progress,
) -> Result<ClassComparison> {
    let samples = prepare_samples(manifest, &Cache::for_looking(options, progress))?;
    if let Some(cut) = samples.cut_recordings() {
        warn_of_left_out(&cut.recordings().left_out, progress);
    }
    compare_classes(&samples, classes, settings, progress)
}

/// The same, for samples that have been read.
pub fn compare_classes(
    samples: &Samples,
    classes: [&str; 2],
    settings: Settings,
    progress: &dyn Progress,
) -> Result<ClassComparison> {
    let refuse = |problem, remedy| Error::new(problem, remedy).in_file(&samples.manifest.path);
    let Some(cut) = samples.cut_recordings() else {
        let remedy = "name the recordings under [data]";
        return Err(refuse("an imported matrix has no curves to compare", remedy));
    };
    let (Some(labels), people) = samples.labels_and_people(progress)? else {
        let remedy = "name a table in data.labels, or write {label} in data.name";
        return Err(refuse("the recordings have no labels, so there are no classes", remedy));
    };
    check_classes(classes, &labels).map_err(|error| error.in_file(&samples.manifest.path))?;
    let class_of = |sample| classes.iter().position(|&class| class == labels.name_of(sample));
    let (chosen, sides): (Vec<_>, Vec<_>) =
        (0..samples.count()).filter_map(|sample| Some((sample, class_of(sample)?))).unzip();
    let units = samples.units_of(&chosen, people, progress)?;

    let channels = samples.channels();
    let values = chosen.iter().map(|&sample| recentred(cut.values_of(sample), channels));
    let values: Vec<_> = values.collect();
    let member = |position: usize| Member {
        values: values[position].view(),
        class: sides[position],
        unit: units.names.classes()[position],
        rate: cut.recording_of(chosen[position]).timing.rate,
    };
    let members: Vec<_> = (0..chosen.len()).map(member).collect();
    let comparison = nnksc_compare::compare(&members, channels, settings, progress)?;

    let left_out = &comparison.test.left_out;
    if !left_out.is_empty() {
        progress.warn(&format!(
            "the test is paired, and leaves out {} with only one of the classes: {}",
            count_of(left_out.len(), &units.noun),
            some_of(left_out.iter().map(|&unit| &units.names.names()[unit]))
        ));
    }
    let compared =
        ClassComparison { classes: classes.map(String::from), units: units.noun, comparison };
    compared.too_few_in_words().inspect(|warning| progress.warn(warning));
    Ok(compared)
}

fn check_classes(classes @ [first, second]: [&str; 2], labels: &Labels) -> Result<()> {
    let known = labels.names();
    let remedy = || format!("name two of {}", some_of(known));
    match classes.into_iter().find(|&class| known.iter().all(|name| name != class)) {
        Some(unknown) => Err(Error::new(format!("there is no class \"{unknown}\""), remedy())),
        None if first == second => Err(Error::new(format!("\"{first}\" is named twice"), remedy())),
        None => Ok(()),
    }
}
