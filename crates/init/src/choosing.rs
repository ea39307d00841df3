//! Tries the proposed drafts in turn, and gives up as little of the user's data as it can.

use std::path::Path;

use nnksc_config::{Draft, Key};
use nnksc_core::{Error, Progress, Result, some_of};

use crate::dry_run::DryRun;
use crate::gaps::with_gaps_repaired;
use crate::proposal::Proposal;
use crate::survey::Survey;
use crate::{cuttings, sources};

/// Fewer samples of a class cannot be split.
const MIN_CLASS_SIZE: usize = 3;
/// If it keeps this share of the samples, leaving out small classes beats cutting more finely.
const MIN_KEPT_SHARE: f64 = 0.75;

/// A table is only given up if nothing runs with it, and the labels only if nothing runs with any.
/// `folder` is the manifest's.
pub(crate) fn first_that_runs(
    survey: &Survey,
    folder: &Path,
    dry_run: &DryRun,
    progress: &dyn Progress,
) -> Result<Draft> {
    let mut first_fault: Option<Error> = None;
    let mut unlabelled = Vec::new();
    for mut proposal in sources::propose(survey, folder) {
        let warning = first_fault
            .as_ref()
            .map(|fault| format!("a table is not used, since with it: {fault}"));
        let notes = warning.iter().map(|warning| format!("Note that {warning}"));
        proposal.draft.preamble.extend(notes);
        proposal.marks.retain(|mark| !dry_run.is_finished_by_overrides(mark));
        if !proposal.marks.is_empty() {
            warning.iter().for_each(|warning| progress.warn(warning));
            return Ok(to_be_finished(proposal, survey, dry_run, progress));
        }
        let Proposal { draft: mut base, has_labels, .. } = proposal;
        let mut drafts = cuttings::propose(survey, &base, has_labels);
        if dry_run.check_study(&drafts[0]).is_err() && dry_run.check_recordings(&base).is_err() {
            base = with_gaps_repaired(base, survey);
            dry_run.check_recordings(&base)?;
            drafts = cuttings::propose(survey, &base, has_labels);
        }
        match first_with_labels(&drafts, dry_run) {
            Ok(draft) => {
                if let Some(warning) = &warning {
                    progress.warn(warning);
                }
                return Ok(draft);
            }
            Err(fault) => {
                let comment = format!("With the labels it would not run: {}.", fault.problem);
                let without_labels = |draft: Draft| draft.set(Key::DATA_LABELS, false, &comment);
                unlabelled.extend(drafts.into_iter().map(without_labels));
                first_fault.get_or_insert(fault);
            }
        }
    }
    let fault = first_fault.expect("there is always a proposal");
    let Some(draft) = unlabelled.into_iter().find(|draft| dry_run.check_study(draft).is_ok())
    else {
        return Err(fault);
    };
    progress.warn(&format!("the labels are not used: {fault}"));
    Ok(draft)
}

/// What the user has yet to say cannot be tried. The reading of the files can, and so can their
/// classes, if no marked line has a say in those.
fn to_be_finished(
    Proposal { mut draft, marks, has_labels, are_classes_open }: Proposal,
    survey: &Survey,
    dry_run: &DryRun,
    progress: &dyn Progress,
) -> Draft {
    let first_cutting = |draft: &Draft| cuttings::propose(survey, draft, has_labels).swap_remove(0);
    let runs = !are_classes_open && dry_run.check_study(&first_cutting(&draft)).is_ok();
    if !runs && dry_run.check_recordings(&draft).is_err() {
        draft = with_gaps_repaired(draft, survey);
        if let Err(fault) = dry_run.check_recordings(&draft) {
            progress.warn(&format!("once it is finished, the manifest may be refused: {fault}"));
        }
    }
    let with_marks = |draft| marks.iter().cloned().fold(draft, |draft, mark| mark.put_into(draft));
    let try_labels =
        || first_with_labels(&cuttings::propose(survey, &draft, has_labels), dry_run).ok();
    match (!are_classes_open).then(try_labels).flatten() {
        Some(tried) => with_marks(tried),
        None => first_cutting(&with_marks(draft)),
    }
}

/// Keeps all the classes if it can, or else those that are large enough. Only then does it give up
/// keeping people apart. The fault is that of the first draft.
fn first_with_labels(drafts: &[Draft], dry_run: &DryRun) -> Result<Draft> {
    let runs = |draft: &Draft| dry_run.check_study(draft).is_ok();
    let mut first_fault = None;
    let mut first_thinned = None;
    for draft in drafts {
        let Err(fault) = dry_run.check_study(draft) else { return Ok(draft.clone()) };
        first_fault.get_or_insert(fault);
        let thinned = without_small_classes(draft, dry_run).filter(|(thinned, _)| runs(thinned));
        if let Some((thinned, kept_share)) = thinned {
            if kept_share >= MIN_KEPT_SHARE {
                return Ok(thinned);
            }
            first_thinned.get_or_insert(thinned);
        }
    }
    let fault = first_fault.expect("there is always a proposal");
    let comment = format!(
        "People are not kept apart, since {}. Scores say nothing of new people.",
        fault.problem
    );
    let ungrouped = |draft: &Draft| draft.clone().set(Key::DATA_GROUP, false, &comment);
    first_thinned.or_else(|| drafts.iter().map(ungrouped).find(runs)).ok_or(fault)
}

/// Also gives the share of the labelled samples that it keeps. It needs two classes to remain.
fn without_small_classes(draft: &Draft, dry_run: &DryRun) -> Option<(Draft, f64)> {
    let mut labels = dry_run.labels(draft).ok()?;
    labels.sort();
    let classes = labels.chunk_by(|a, b| a == b);
    let (large, small): (Vec<_>, Vec<_>) = classes.partition(|class| class.len() >= MIN_CLASS_SIZE);
    if large.len() < 2 {
        return None;
    }
    let comment = if small.is_empty() {
        "Samples without a label are left out.".to_owned()
    } else {
        let names = some_of(small.iter().map(|class| &class[0]));
        format!("Left out, with fewer than {MIN_CLASS_SIZE} distinct samples each: {names}.")
    };
    let kept: usize = large.iter().map(|class| class.len()).sum();
    let names: Vec<_> = large.iter().map(|class| class[0].as_str()).collect();
    let thinned = draft.clone().set(Key::SEGMENT_LABELS, names, &comment);
    Some((thinned, kept as f64 / labels.len() as f64))
}
