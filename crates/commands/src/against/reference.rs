//! Makes the norm of one of a model's classes.

use nnksc_conformity::{MIN_RECORDINGS, Norm};
use nnksc_core::{Channel, Error, Labels, Progress, Result, count_of, some_of};
use nnksc_estimator::{Estimator, Units};

use super::departure::Departure;
use super::located::Located;

/// With fewer recordings than this, a share of 0.05 is less than one of them.
const ENOUGH_RECORDINGS: usize = 20;

/// What is usual in one class, by which recordings are judged.
pub struct Reference<'a> {
    /// The class's name.
    pub class: String,
    pub norm: Norm,
    pub channels: &'a [Channel],
}

impl<'a> Reference<'a> {
    /// A model without labels has one class, which goes by any name. A model's only class need not
    /// be named.
    pub(crate) fn of_model(
        estimator: &'a Estimator,
        class: Option<&str>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let input = estimator.recording_input().ok_or_else(|| {
            let problem = "a model of distances has no channels in which a recording could depart";
            Error::new(problem, "train it on the recordings")
        })?;
        let is_named = class.is_some();
        let (class, members) = match &estimator.model.labels {
            Some(labels) => class_named(labels, class)?,
            None => (class.unwrap_or("training").to_owned(), (0..estimator.ids.len()).collect()),
        };
        let recordings =
            Vec::from_iter(members.iter().map(|&member| input.references[member].view()));
        let (units, caveat) = units_of(estimator.units.as_ref(), &members);
        let norm = Norm::fit(&recordings, &units, &input.channels).ok_or_else(|| {
            let count = count_of(members.len(), "recording");
            Error::new(
                format!("the model has only {count} of \"{class}\", too few to tell what is usual"),
                format!("train it on {MIN_RECORDINGS} at least; `export --split all` learns from every one"),
            )
        })?;
        if let Some(caveat) = caveat {
            progress.warn(&format!("a new person's conformity may be too low, as {caveat}"));
        }
        if members.len() < ENOUGH_RECORDINGS {
            let count = members.len();
            progress.warn(&format!("conformity is rough, as it rests on only {count} recordings"));
        }
        if estimator.model.labels.is_none() && is_named {
            let count = count_of(members.len(), "training recording");
            progress.warn(&format!(
                "the model has no labels, so \"{class}\" stands for all its {count}"
            ));
        }
        Ok(Self { class, norm, channels: &input.channels })
    }

    pub fn judge(&self, recording: &Located) -> Departure {
        Departure::new(self.norm.judge(recording.values), &self.class, self.channels, recording)
    }
}

/// A class's name and its references.
fn class_named(labels: &Labels, wanted: Option<&str>) -> Result<(String, Vec<usize>)> {
    let names = labels.names();
    let class = match wanted {
        Some(wanted) => names.iter().position(|name| name == wanted),
        None => (names.len() == 1).then_some(0),
    };
    let class = class.ok_or_else(|| {
        let problem = match wanted {
            Some(wanted) => format!("the model has no class \"{wanted}\""),
            None => "the model has several classes to compare with".to_owned(),
        };
        Error::new(problem, format!("name one of {}", some_of(names)))
    })?;
    Ok((names[class].clone(), labels.members().swap_remove(class)))
}

/// What is held out together, and why that falls short of whole people if it is known to.
fn units_of(units: Option<&Units>, members: &[usize]) -> (Vec<usize>, Option<&'static str>) {
    let Some(Units { groups, originals }) = units else {
        let caveat = "the model is too old to know who made each recording; export it again";
        return (members.to_vec(), Some(caveat));
    };
    let of_members =
        |units: &Vec<usize>| Vec::from_iter(members.iter().map(|&member| units[member]));
    match groups.as_ref().map(of_members) {
        Some(groups) if groups.iter().any(|&group| group != groups[0]) => (groups, None),
        Some(_) => (of_members(originals), Some("one group made all the class's recordings")),
        None => (of_members(originals), None),
    }
}
