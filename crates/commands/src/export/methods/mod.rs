//! Exports a paragraph for a paper that says what this run did, with its references.

mod data;
mod model;
mod references;
mod scores;

use nnksc_core::Result;
use nnksc_output::{Exported, Format, METHODS_SIGNATURE};
use nnksc_pipeline::Outcome;
use nnksc_study::Study;

use super::job::Job;
use references::References;

pub(super) fn export(job: &Job) -> Result<Exported<Outcome>> {
    let study = job.study()?;
    job.with_scores(&study, |_, outcome| {
        let text = text(&study, outcome);
        job.output.text(&if job.output.format == Format::Markdown { escaped(&text) } else { text })
    })
}

fn text(study: &Study, outcome: &Outcome) -> String {
    let mut references = References::default();
    let sentences = [
        data::sentences(study, &outcome.data),
        model::sentences(study, outcome, &mut references),
        scores::sentences(study, outcome, &mut references),
    ];
    // A name with a line break in it must not end the paragraph.
    let paragraph = sentences.concat().join(" ").replace(char::is_control, " ");
    let version = env!("CARGO_PKG_VERSION");
    format!(
        "{paragraph}\n\nReferences\n\n{}\n\n{METHODS_SIGNATURE} {version}.\n",
        references.list()
    )
}

/// Keeps users' names from being read as Markdown or as HTML.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>&~$".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
