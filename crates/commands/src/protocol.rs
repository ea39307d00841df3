//! How a study is split, in words.

use nnksc_core::count_of;
use nnksc_study::Study;

/// A phrase that can follow "tested by".
pub fn in_words(study: &Study) -> String {
    let splits = study.folds.len();
    let repeated = |repeats: usize| match repeats {
        1 => String::new(),
        _ => format!(", repeated {repeats} times"),
    };
    if let Some(training) = study.samples.training_count {
        let tested = study.samples.count() - training;
        return format!(
            "a fixed split of {training} training and {tested} test samples{}",
            repeated(splits)
        );
    }
    let kind = match study.protocol.folds {
        Some(folds) => format!("{folds}-fold cross-validation{}", repeated(splits / folds)),
        None => format!("{}, with a quarter for testing", count_of(splits, "random split")),
    };
    match &study.group_column {
        Some(column) => format!("{kind}, in which no {column} was on both sides"),
        None => kind,
    }
}
