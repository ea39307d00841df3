//! A study of arrays that a caller holds. It is the training side of a fixed split.

use ndarray::Array2;
use nnksc_config::Manifest;
use nnksc_core::{Error, Labels, Progress, Recording, Result, count_of};
use nnksc_ingest::{ForeignMatrix, given_entries, given_source};

use crate::grouping::Grouping;
use crate::import::check_is_one_view;
use crate::imported::Imported;
use crate::marked::MarkedRecordings;
use crate::recordings::RecordingFiles;
use crate::samples::Samples;
use crate::splitting::{LabelledSamples, check_suits_labels};
use crate::study::Study;

/// Each case is one sample, and is never cut.
pub enum Cases {
    Recordings(Vec<Recording>),
    /// The distances d among the cases to train on, or from new cases to those.
    Distances(Array2<f64>),
}

impl<'a> Study<'a> {
    /// The folds that choose the settings keep each of the `groups` whole.
    pub fn of_arrays(
        manifest: &'a Manifest,
        cases: Cases,
        labels: Option<Vec<String>>,
        groups: Option<Vec<String>>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut samples = samples_of(manifest, cases, progress)?;
        samples.training_count = Some(samples.count());
        let numbered = |what: &str, names: Vec<String>| {
            if names.len() == samples.count() {
                return Ok(Labels::new(names.iter().map(String::as_str)));
            }
            let (given, cases) = (count_of(names.len(), what), count_of(samples.count(), "case"));
            Err(Error::new(format!("there are {given} for {cases}"), "give one for each"))
        };
        let labels = labels.map(|names| numbered("label", names)).transpose()?;
        let groups = groups.or_else(|| people_in_columns(&samples));
        let groups = groups.map(|names| numbered("group", names)).transpose()?;
        let grouping = groups.map(|groups| Grouping { column: "group".to_owned(), groups });
        check_suits_labels(manifest, labels.is_some(), progress)?;

        let labelled = LabelledSamples::new(&samples, labels, grouping, progress)?;
        let splits = labelled.deal();
        let design = labelled.into_design(splits, progress)?;
        Ok(Self::new(samples, design))
    }
}

/// Data frames may have a column of people.
fn people_in_columns(samples: &Samples) -> Option<Vec<String>> {
    samples.groups(None).ok()??.values.into_iter().map(Result::ok).collect()
}

fn samples_of<'a>(
    manifest: &'a Manifest,
    cases: Cases,
    progress: &dyn Progress,
) -> Result<Samples<'a>> {
    match cases {
        Cases::Recordings(recordings) => {
            let files = RecordingFiles {
                files: vec![given_source()],
                training_files: None,
                left_out: Vec::new(),
            };
            let entries = given_entries(recordings, &manifest.input.reading.options)?;
            let prepared = files.prepare(entries, None, manifest)?;
            let recordings = files.into_recordings(prepared, manifest, progress);
            let marked = MarkedRecordings::new(manifest, recordings, progress)?;
            let whole = marked.whole();
            Samples::of_recordings(marked, whole, None)
        }
        Cases::Distances(values) => {
            let path = &manifest.path;
            let matrix = ForeignMatrix::of_array(values).map_err(|error| error.in_file(path))?;
            check_is_one_view(path, manifest)?;
            Ok(Samples::of_matrix(manifest, Imported::of_foreign(matrix, path)))
        }
    }
}
