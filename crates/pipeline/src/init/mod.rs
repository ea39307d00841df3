//! Writes a manifest for a user's folder. Each choice in it has been tried on the data.

mod draft;
mod paths;
mod proposals;
mod suggestions;
mod survey;

use std::io::Write;
use std::path::Path;

use nnksc_core::{Error, Progress, Result, Silent, count_of, some_of};
use nnksc_store::write_atomically;
use serde::Serialize;

use crate::cache::Cache;
use crate::manifest::{Manifest, Override};
use crate::run::Options;
use crate::stage::Stage;
use crate::study::Study;
use crate::summary::DataSummary;
pub(crate) use draft::Draft;
pub(crate) use paths::relative;
use proposals::Proposer;
use survey::Survey;

/// Fewer samples of a class cannot be split.
const SMALLEST_CLASS: usize = 3;
/// Of the samples. To keep so many, leaving out small classes beats cutting more finely.
const MOST: f64 = 0.75;

#[derive(Clone, Debug, Serialize)]
pub struct Initialised {
    pub manifest: String,
    pub data: DataSummary,
}

/// `overrides` go into the manifest as they are.
pub fn init(
    path: &Path,
    out: &Path,
    overrides: &[Override],
    progress: &dyn Progress,
) -> Result<Initialised> {
    if out.symlink_metadata().is_ok() {
        return Err(
            Error::new("this file exists", "remove it, or name another with --out").in_file(out)
        );
    }
    let folder =
        out.with_file_name(".").canonicalize().map_err(|cause| Error::unwritable(out, cause))?;
    let survey = Survey::of(path, &Manifest::of_overrides(overrides)?)?;
    let proposer = Proposer { survey: &survey, folder: &folder };
    let trial = Trial { out, overrides };
    let draft = trial.first_that_runs(&proposer, progress)?;
    if !survey.left_out.is_empty() {
        let names = some_of(survey.left_out.iter().map(|own| own.0.display()));
        let count = count_of(survey.left_out.len(), "file");
        progress.warn(&format!(
            "{count} left out, for the reasons at the top of the manifest: {names}"
        ));
    }
    let data = trial.prepare(&draft, Stage::Split, progress, |study| Ok(study.summary()))?;
    let text = suggestions::with_suggestions(draft.with(overrides), &survey.entries).text();
    write_atomically(out, |mut file| file.write_all(text.as_bytes()))?;
    Ok(Initialised { manifest: out.display().to_string(), data })
}

struct Trial<'a> {
    out: &'a Path,
    overrides: &'a [Override],
}

impl Trial<'_> {
    /// Checks the input as a run would, and writes nothing.
    fn prepare<T>(
        &self,
        draft: &Draft,
        until: Stage,
        progress: &dyn Progress,
        look: impl Fn(&Study) -> Result<T>,
    ) -> Result<T> {
        let manifest = Manifest::parse(&draft.clone().with(self.overrides).text(), self.out)?;
        let options = Options::new("artifacts".into());
        look(&Study::prepare(&manifest, &Cache::for_looking(&options, progress), until)?)
    }

    fn check(&self, draft: &Draft, until: Stage) -> Result<()> {
        self.prepare(draft, until, &Silent, |_| Ok(()))
    }

    /// A table is only given up if nothing runs with it, and the labels only if nothing runs with any.
    fn first_that_runs(&self, proposer: &Proposer, progress: &dyn Progress) -> Result<Draft> {
        let (mut first_fault, mut unlabelled) = (None::<Error>, Vec::new());
        for mut base in proposer.sources() {
            if self.check(&base, Stage::Ingest).is_err() {
                base = proposer.with_gaps_repaired(base);
                self.check(&base, Stage::Ingest)?;
            }
            let warning = first_fault
                .as_ref()
                .map(|fault| format!("a table is not used, since with it: {fault}"));
            base.preamble.extend(warning.iter().map(|own| format!("Note that {own}")));
            let drafts = proposer.cuttings(&base);
            match self.with_labels(&drafts) {
                Ok(draft) => {
                    warning.inspect(|own| progress.warn(own));
                    return Ok(draft);
                }
                Err(fault) => {
                    let about = format!("With the labels it would not run: {}.", fault.problem);
                    unlabelled.extend(
                        drafts.into_iter().map(|own| own.set("data.labels", false, &about)),
                    );
                    first_fault.get_or_insert(fault);
                }
            }
        }
        let fault = first_fault.expect("there is always a proposal");
        let draft = unlabelled.into_iter().find(|own| self.check(own, Stage::Split).is_ok());
        draft.inspect(|_| progress.warn(&format!("the labels are not used: {fault}"))).ok_or(fault)
    }

    /// All the classes if possible, or else those that are large enough.
    fn with_labels(&self, drafts: &[Draft]) -> Result<Draft> {
        let (mut faults, mut thinned) = (Vec::new(), Vec::new());
        for draft in drafts {
            let Err(fault) = self.check(draft, Stage::Split) else { return Ok(draft.clone()) };
            faults.push(fault);
            match self
                .with_large_classes(draft)
                .filter(|own| self.check(&own.0, Stage::Split).is_ok())
            {
                Some((draft, share)) if share >= MOST => return Ok(draft),
                smaller => thinned.extend(smaller.map(|own| own.0)),
            }
        }
        let fault = faults.swap_remove(0);
        let about = format!(
            "People are not kept apart, since {}. Scores say nothing of new people.",
            fault.problem
        );
        let ungrouped = drafts.iter().map(|own| own.clone().set("data.group", false, &about));
        thinned
            .into_iter()
            .chain(ungrouped.filter(|own| self.check(own, Stage::Split).is_ok()))
            .next()
            .ok_or(fault)
    }

    /// With the share of the labelled samples that it keeps.
    fn with_large_classes(&self, draft: &Draft) -> Option<(Draft, f64)> {
        let labels = self.prepare(draft, Stage::Segment, &Silent, |study| {
            study.sample_labels(study.label_table(&Silent)?.as_ref(), &Silent)
        });
        let mut labels: Vec<_> = labels.ok()??.into_iter().flatten().collect();
        labels.sort();
        let (large, small): (Vec<_>, Vec<_>) =
            labels.chunk_by(|a, b| a == b).partition(|own| own.len() >= SMALLEST_CLASS);
        let about = match small.is_empty() {
            true => "Samples without a label are left out.".to_owned(),
            false => format!(
                "Left out, with fewer than {SMALLEST_CLASS} samples each: {}.",
                some_of(small.iter().map(|own| &own[0]))
            ),
        };
        let share = large.iter().map(|own| own.len()).sum::<usize>() as f64 / labels.len() as f64;
        let large: Vec<_> = large.iter().map(|own| own[0].as_str()).collect();
        (large.len() > 1).then(|| (draft.clone().set("segment.labels", large, &about), share))
    }
}
