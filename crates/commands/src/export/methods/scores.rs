//! How the model was tested, and what came of that.

use nnksc_annotation::{TimelineScores, Unlabelled};
use nnksc_core::count_of;
use nnksc_pipeline::Outcome;
use nnksc_scores::words::{boundary_errors, false_alarms, interval, p_value, percent, units};
use nnksc_scores::{Classification, ResultRow};
use nnksc_study::Study;

use super::references::{INTERVAL, PERMUTATION_TEST, References};
use crate::protocol;

pub(super) fn sentences(
    study: &Study,
    outcome: &Outcome,
    references: &mut References,
) -> Vec<String> {
    let (model, baselines) = (&outcome.results[0], &outcome.results[1..]);
    let seed = study.protocol.seed;
    let mut sentences =
        vec![format!("The model was tested by {}, with seed {seed}.", protocol::in_words(study))];
    if let count @ 1.. = study.copies.tested.len() {
        let copies = count_of(count, "test sample");
        sentences.push(format!("The scores leave out {copies} that repeated training data."));
    }
    let (Some(scores), Some(accuracy)) = (&model.classification, model.mean.accuracy) else {
        let error = percent(model.mean.reconstruction_error.unwrap_or_default());
        sentences.push(format!("The reconstruction error of the test samples was {error}."));
        return sentences;
    };
    sentences.push(format!(
        "Accuracy was {} (95% confidence interval {}; chance {}), and balanced accuracy was {} \
         (chance {}).",
        percent(accuracy),
        interval(scores.accuracy_interval),
        percent(scores.chance),
        percent(scores.balanced_accuracy),
        percent(scores.balanced_chance),
    ));
    let is_fixed = study.samples.training_count.is_some();
    sentences.push(format!(
        "The interval is a binomial one for the effective sample size {}, with {} as the \
         independent units{}.",
        references.cite(INTERVAL),
        units(scores, study.group_column.as_deref()),
        if is_fixed { "" } else { ", widened because the splits share training data" },
    ));
    if !scores.never_predicted.is_empty() {
        let names = scores.never_predicted.join(", ");
        sentences.push(format!("These classes were never predicted: {names}."));
    }
    sentences.extend(permutation_test(study, scores, references));
    if !baselines.is_empty() {
        sentences.push(format!(
            "Baselines ran on the same splits, and each was compared with the model by a two-sided \
             sign-flip test over the same units, with no correction for multiple tests: {}.",
            Vec::from_iter(baselines.iter().filter_map(comparison)).join("; ")
        ));
    }
    if model.on_given_spans {
        sentences.push("These scores are for spans whose starts and ends were given.".to_owned());
    }
    sentences.extend(model.timeline.iter().flat_map(timeline));
    sentences
}

fn timeline(scores: &TimelineScores) -> Vec<String> {
    let unlabelled = match scores.unlabelled_frames {
        Unlabelled::Scored => "counted as a class of their own",
        Unlabelled::LeftOut => "were left out",
    };
    let mut sentences = vec![
        format!(
            "Each split's model also labelled the whole takes that shared no frames with its \
             training, {} in all, and the results were pooled.",
            scores.takes
        ),
        format!(
            "Unlabelled frames {unlabelled}, and {} of the frames were right (chance {}).",
            percent(scores.frame_accuracy),
            percent(scores.frame_chance)
        ),
        format!(
            "Found and true events were matched one to one if they had the same class and an \
             intersection over union of at least 0.5. Event F1 was {:.2} (precision {:.2}, recall \
             {:.2}), and false alarms came to {}.",
            scores.event_f1,
            scores.event_precision,
            scores.event_recall,
            false_alarms(scores)
        ),
    ];
    sentences.extend(boundary_errors(scores).map(|[start, end]| {
        format!(
            "The matched events' mean absolute error was {start} at the start and {end} at the end."
        )
    }));
    sentences
}

fn permutation_test(
    study: &Study,
    scores: &Classification,
    references: &mut References,
) -> Option<String> {
    let result = p_equals(scores.p_value?);
    let procedure = match study.samples.training_count {
        Some(_) => {
            "the test labels were shuffled while the predictions stayed as they were".to_owned()
        }
        None => format!(
            "the true and the shuffled labels were each learned in {} unstratified folds, by a \
             briefly trained model in which no setting was chosen from labels",
            study.unstratified_folds().len()
        ),
    };
    Some(format!(
        "A permutation test of balanced accuracy {} with {} gave {result}. In it, {procedure}. Labels \
         were exchanged between the units that had one class, and within all others.",
        references.cite(PERMUTATION_TEST),
        count_of(study.manifest().permutations, "permutation"),
    ))
}

fn comparison(baseline: &ResultRow) -> Option<String> {
    let result = p_equals(baseline.classification.as_ref()?.p_value?);
    Some(format!("{} {} ({result})", baseline.method, percent(baseline.mean.accuracy?)))
}

fn p_equals(value: f64) -> String {
    format!("p = {}", p_value(value)).replace("= <", "<")
}
