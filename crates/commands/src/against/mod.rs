//! Judges new recordings against one class of a model.

mod departure;
mod figure;
mod located;
mod reference;

pub use departure::{Departure, Deviation};
pub use figure::channel_axis;
pub use located::Located;
pub use reference::Reference;

use nnksc_core::{Progress, Recording, Result};
use nnksc_dtw::Level;
use nnksc_ingest::{Entry, given_source};
use nnksc_modelfile::ModelFile;
use nnksc_output::Output;
use rayon::prelude::*;

use crate::predictor::{Predictor, Sample};

/// A figure shows so many recordings at most.
const MAX_DRAWN: usize = 12;

/// Judges each sample, and draws those that conform least into the `figure`, if there is one.
pub(crate) fn departures_of_samples(
    reference: &Reference,
    samples: &[Sample],
    figure: Option<&Output>,
) -> Result<Vec<Departure>> {
    let recordings = Vec::from_iter(samples.iter().map(Located::of_sample));
    let departures: Vec<_> =
        recordings.par_iter().map(|recording| reference.judge(recording)).collect();
    if let Some(output) = figure {
        let mut order = Vec::from_iter(0..samples.len());
        order.sort_by(|&a, &b| departures[a].conformity.total_cmp(&departures[b].conformity));
        let drawn = order.iter().take(MAX_DRAWN);
        let drawn =
            drawn.map(|&sample| (samples[sample].place.id.as_str(), recordings[sample].clone()));
        let title = match &departures[..] {
            [only] => format!("Against \"{}\": {}", reference.class, only.summary),
            _ => format!("The recordings that conform least to \"{}\"", reference.class),
        };
        output.text(&reference.figure(title, &Vec::from_iter(drawn)).to_svg())?;
    }
    Ok(departures)
}

/// Judges each of a caller's cases as a whole.
pub fn departures_of_cases(
    model_file: &ModelFile,
    cases: Vec<Recording>,
    class: Option<&str>,
    progress: &dyn Progress,
) -> Result<Vec<Departure>> {
    let reference = Reference::of_model(&model_file.estimator, class, progress)?;
    let input = model_file.estimator.recording_input().expect("a reference is made of recordings");
    let name = given_source().path;
    let predictor = Predictor::new(model_file, &name, &[], Level::fastest(), progress)?;
    let judge = |Entry { recording, .. }: &Entry| {
        progress.check()?;
        let (timing, _) = recording.in_file();
        let frames = recording.file_frames(&(0..recording.frames()));
        Ok(reference.judge(&Located { values: recording.values.view(), frames, timing }))
    };
    predictor.prepare_given(input, cases)?.par_iter().map(judge).collect()
}
