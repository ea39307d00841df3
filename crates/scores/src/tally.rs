//! Counts of right and wrong answers in each class.

use serde::Serialize;

use crate::answers::Answer;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassScore {
    pub label: String,
    /// How often a sample of the class was tested.
    pub tested: usize,
    /// How often the class was the answer.
    pub predicted: usize,
    /// There is none for a class that was never tested.
    pub recall: Option<f64>,
    /// As in scikit-learn, it is 0 for a class that was never predicted.
    pub precision: f64,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    tested: usize,
    predicted: usize,
    right: usize,
}

impl Counts {
    fn recall(&self) -> Option<f64> {
        (self.tested > 0).then(|| self.right as f64 / self.tested as f64)
    }
}

/// The counts of each class.
pub(crate) struct Tally(Vec<Counts>);

impl Tally {
    /// `classes` has each sample's true class, of so many.
    pub fn new(
        answers: impl IntoIterator<Item = Answer>,
        classes: &[usize],
        class_count: usize,
    ) -> Self {
        let mut counts = vec![Counts::default(); class_count];
        for answer in answers {
            counts[classes[answer.sample]].tested += 1;
            if let Some(predicted) = answer.predicted {
                counts[predicted].predicted += 1;
                counts[predicted].right += usize::from(answer.is_right(classes));
            }
        }
        Self(counts)
    }

    fn recalls(&self) -> impl Iterator<Item = f64> {
        let Self(counts) = self;
        counts.iter().filter_map(Counts::recall)
    }

    /// The mean recall of the classes that were tested.
    pub fn balanced_accuracy(&self) -> f64 {
        self.recalls().sum::<f64>() / self.recalls().count() as f64
    }

    /// The balanced accuracy of any guess that ignores the recording.
    pub fn balanced_chance(&self) -> f64 {
        1.0 / self.recalls().count() as f64
    }

    /// The classes that were tested or predicted.
    pub fn per_class(&self, names: &[String]) -> Vec<ClassScore> {
        let Self(counts) = self;
        let seen =
            counts.iter().zip(names).filter(|(counts, _)| counts.tested + counts.predicted > 0);
        let score = |(counts, name): (&Counts, &String)| ClassScore {
            label: name.clone(),
            tested: counts.tested,
            predicted: counts.predicted,
            recall: counts.recall(),
            precision: counts.right as f64 / counts.predicted.max(1) as f64,
        };
        seen.map(score).collect()
    }
}
