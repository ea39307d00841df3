//! The part of the evaluate stage that looks for wrong labels.

use nnksc_coding::{Classifier, Sparse};
use nnksc_core::{Labels, Result, some_of};
use nnksc_estimator::Fold;
use nnksc_scores::{ClassShares, Suspect};
use nnksc_store::Recipe;
use nnksc_study::Study;

use super::context::{Pipeline, Trained};
use crate::cache::{Cache, HeaderOnly, Keyed, Part};
use crate::stage::Stage;

const REVISION: u32 = 1;

impl HeaderOnly for ClassShares {
    const STAGE: Stage = Stage::Evaluate;
}

/// Tests every sample with a model that has seen neither it, nor its group, nor its copies, and
/// gives the likeliest wrong label first. The study is left as it was.
///
/// There are none without two classes, or with too few samples to hold any out.
pub fn suspects(study: &mut Study, cache: &Cache) -> Result<Vec<Suspect>> {
    let Some(labels) = study.labels().filter(|labels| labels.names().len() > 1).cloned() else {
        return Ok(Vec::new());
    };
    let tested = study.with_all_tested(|study, folds| test_in(folds, study, &labels, cache));
    let mut suspects = tested.transpose()?.unwrap_or_default();
    suspects.sort_by(|a, b| b.suspicion.total_cmp(&a.suspicion).then(a.sample.cmp(&b.sample)));

    let unchecked = suspects.iter().filter(|suspect| !suspect.could_be_right);
    let unchecked = Labels::new(unchecked.map(|suspect| labels.name_of(suspect.sample)));
    if !unchecked.names().is_empty() {
        cache.progress.warn(&format!(
            "the labels {} cannot be checked, as all their recordings are held out together",
            some_of(unchecked.names())
        ));
    }
    Ok(suspects)
}

fn test_in(folds: &[Fold], study: &Study, labels: &Labels, cache: &Cache) -> Result<Vec<Suspect>> {
    let pipeline = Pipeline::new(study, cache, Stage::Train)?;
    let trained = pipeline.train(pipeline.gram(&[study.manifest()], folds)?)?;
    let shares = pipeline.class_shares(&trained)?;
    pipeline.finish()?;
    let of_fold = |(fold, shares): (&Fold, ClassShares)| shares.suspects(&fold.split.test, labels);
    Ok(folds.iter().zip(shares).flat_map(of_fold).collect())
}

impl Pipeline<'_> {
    fn class_shares(&self, trained: &[Trained]) -> Result<Vec<ClassShares>> {
        let parts = trained.iter().map(|Trained { trial, model }| {
            let recipe = Recipe::new(Stage::Evaluate, REVISION).setting("answers", "class shares");
            let recipe = self.with_test(recipe, trial).input("model", model.digest);
            Part { work: self.scoring_work(trial.manifest, trial.fold), ..Part::alone(recipe) }
        });
        Ok(self.obtain(
            parts,
            |shares: Keyed<ClassShares>| shares.value,
            || self.load_distances(),
            |(), _| Ok(()),
            |(), part| {
                self.class_shares_of(&trained[part]).inspect(|_| self.cache.progress.advance(1))
            },
        )?)
    }

    fn class_shares_of(&self, trained: &Trained) -> Result<ClassShares> {
        let (trial, selected) = (&trained.trial, trained.selected());
        let steps = self.steps(trial);
        let basis = steps.basis(&|fit| self.gram_map(trial, fit))?;
        let set = basis.training_set();
        let assessment = steps.assess(&set, selected, &basis.held_out(&trial.fold.split.test));

        let labels = set.labels.as_ref().expect("only labelled studies have suspects");
        let rule = steps.settings.params.label_rule;
        let classifier = Classifier::new(&selected.learned.dictionary, labels, rule);
        let shares_of = |code: &Sparse| {
            let scores = classifier.scores(code);
            let total: f64 = scores.iter().sum();
            let weighty = scores.into_iter().enumerate().filter(|&(_, score)| score > 0.0);
            weighty.map(|(class, score)| (class, score / total)).collect()
        };
        Ok(ClassShares {
            classes: labels.names().to_vec(),
            shares: assessment.codes.iter().map(shares_of).collect(),
            predicted: assessment.predicted.into_iter().flatten().collect(),
        })
    }
}
