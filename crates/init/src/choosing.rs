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

/// A draft, and what the user must be told that it gives up.
struct Choice {
    draft: Draft,
    loss: Option<String>,
}

impl Choice {
    fn announced(self, progress: &dyn Progress) -> Draft {
        self.loss.iter().for_each(|loss| progress.warn(loss));
        self.draft
    }
}

/// A table is only given up if nothing runs with it, and the labels only if nothing runs with any.
/// People are never given up: where they stand in the way, the user must decide.
/// `folder` is the manifest's.
pub(crate) fn first_that_runs(
    survey: &Survey,
    folder: &Path,
    dry_run: &DryRun,
    progress: &dyn Progress,
) -> Result<Draft> {
    let mut first_fault: Option<Error> = None;
    let mut unlabelled = Vec::new();
    let mut is_table_of_people_lost = false;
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
        let Proposal { draft: mut base, has_labels, has_table_of_people, .. } = proposal;
        let mut drafts = cuttings::propose(survey, &base, has_labels);
        if dry_run.check_study(&drafts[0]).is_err() && dry_run.check_recordings(&base).is_err() {
            base = with_gaps_repaired(base, survey);
            dry_run.check_recordings(&base)?;
            drafts = cuttings::propose(survey, &base, has_labels);
        }
        match first_with_labels(&drafts, dry_run) {
            Ok(choice) => {
                let is_flattered = || dry_run.scores_without_people(&choice.draft);
                if let Some(fault) =
                    first_fault.filter(|_| is_table_of_people_lost && is_flattered())
                {
                    return Err(fault);
                }
                warning.iter().for_each(|warning| progress.warn(warning));
                return Ok(choice.announced(progress));
            }
            Err(fault) => {
                let comment = format!("With the labels it would not run: {}.", fault.problem);
                let without_labels = |draft: Draft| draft.set(Key::DATA_LABELS, false, &comment);
                unlabelled.extend(drafts.into_iter().map(without_labels));
                first_fault.get_or_insert(fault);
                is_table_of_people_lost |= has_table_of_people;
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
    Proposal { mut draft, marks, has_labels, are_classes_open, .. }: Proposal,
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
        Some(tried) => with_marks(tried.announced(progress)),
        None => first_cutting(&with_marks(draft)),
    }
}

/// Keeps all the classes if it can, or else those that are large enough. The fault is that of the
/// first draft.
fn first_with_labels(drafts: &[Draft], dry_run: &DryRun) -> Result<Choice> {
    let runs = |draft: &Draft| dry_run.check_study(draft).is_ok();
    let mut first_fault = None;
    let mut first_thinned = None;
    for draft in drafts {
        let Err(fault) = dry_run.check_study(draft) else {
            return Ok(Choice { draft: draft.clone(), loss: None });
        };
        let thinned = without_small_classes(draft, &fault, dry_run);
        first_fault.get_or_insert(fault);
        if let Some((thinned, kept_share)) = thinned.filter(|(thinned, _)| runs(&thinned.draft)) {
            if kept_share >= MIN_KEPT_SHARE {
                return Ok(thinned);
            }
            first_thinned.get_or_insert(thinned);
        }
    }
    let fault = first_fault.expect("there is always a proposal");
    let runs_ungrouped = |draft: &&Draft| runs(&(*draft).clone().set(Key::DATA_GROUP, false, ""));
    let asking = || drafts.iter().find(runs_ungrouped).map(|draft| asking_for_group(draft, &fault));
    first_thinned.or_else(asking).ok_or(fault)
}

fn asking_for_group(draft: &Draft, fault: &Error) -> Choice {
    let loss = format!("people cannot be kept apart: {fault}");
    let comments = [
        format!("{loss}."),
        "Mend that and remove this line, or name another column. With false, people are mixed, and"
            .to_owned(),
        "the scores say nothing of new people.".to_owned(),
    ];
    let draft = draft.clone().mark(Key::DATA_GROUP, Draft::OPEN_VALUE, &comments);
    Choice { draft, loss: Some(loss) }
}

/// Also gives the share of the labelled samples that it keeps. It needs two classes to remain.
fn without_small_classes(draft: &Draft, fault: &Error, dry_run: &DryRun) -> Option<(Choice, f64)> {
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
    let thinned = Choice {
        draft: draft.clone().set(Key::SEGMENT_LABELS, names, &comment),
        loss: Some(format!("segment.labels keeps only some samples, since {fault}. {comment}")),
    };
    Some((thinned, kept as f64 / labels.len() as f64))
}
