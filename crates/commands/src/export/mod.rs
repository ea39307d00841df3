//! Writes one of a run's products to a file of the user's, and computes it first if need be.

mod bvh;
mod codes;
mod job;
mod matrices;
mod members;
mod methods;
mod model;
mod predictions;
mod prototypes;
mod request;
mod results;
mod segments;
mod settings;
mod suspects;
mod timeline;

use nnksc_config::Manifest;
use nnksc_core::{Progress, Result};
use nnksc_output::Exported;
use nnksc_pipeline::{Options, Outcome};

use job::Job;
pub use request::{Export, Exportable};

pub fn export(
    manifest: &Manifest,
    request: Export,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Exported<Outcome>> {
    let mut manifest = manifest.clone();
    manifest.scores_timelines |= request.what == Exportable::Timeline;
    let job = Job::new(&manifest, request, options, progress)?;
    match request.what {
        Exportable::Segments => segments::export(&job),
        Exportable::Distances => matrices::export_distances(&job),
        Exportable::Gram => matrices::export_gram(&job),
        Exportable::Model => model::export(&job),
        Exportable::Codes => codes::export(&job),
        Exportable::Results => results::export(&job),
        Exportable::Predictions => predictions::export(&job),
        Exportable::Timeline => timeline::export(&job),
        Exportable::Suspects => suspects::export(&job),
        Exportable::Methods => methods::export(&job),
        Exportable::Settings => settings::export(&job),
        Exportable::Prototypes => prototypes::export(&job),
    }
}
