//! The prototypes that a report shows.

use ndarray::{Array2, Axis};
use nnksc_coding::{Dictionary, Sparse};
use nnksc_commands::Prototypes;
use nnksc_core::{Channel, Kind, count_of};
use nnksc_estimator::Fold;
use nnksc_eval::Assessment;
use nnksc_pipeline::Trained;
use nnksc_report::{Body, Class, Prototype, Report};
use nnksc_segment::{Figure, Pose, Preparation};
use nnksc_study::{CutRecordings, Study};

use crate::channels::{self, MAX_CHANNELS};
use crate::order::ByClass;

/// More curves than this in one plot cannot be told apart.
const MAX_PROTOTYPES_IN_CLASS: usize = 12;
/// This bounds the page's size where there are many classes.
const MAX_PROTOTYPES: usize = 600;
/// Only a class's most used prototypes get a moving figure.
const MAX_FIGURES_IN_CLASS: usize = 3;
/// A moving figure takes far more of the page's size than a curve does.
const MAX_FIGURES: usize = 150;
/// A figure takes this long for its movement where the recordings have no rate.
const USUAL_SECONDS: f64 = 2.0;
/// A recording with less than this share of an atom's weight is not counted as part of it.
const NEGLIGIBLE_SHARE: f64 = 0.01;
/// So many of an atom's recordings are named, which keeps its description to one line.
const NAMED_RECORDINGS: usize = 2;

/// Adds the classes with their prototypes. `assessment` says how much each atom is used.
pub(crate) fn add(report: &mut Report, study: &Study, trained: &Trained, assessment: &Assessment) {
    let fold = trained.trial.fold;
    let dictionary = &trained.selected().learned.dictionary;
    report.classes = classes(study, fold, dictionary, assessment);
    let Some(cut) = study.samples.cut_recordings() else {
        report.channel_note =
            "The study has distances but no recordings, so there are no motions to draw."
                .to_owned();
        return;
    };

    let shown = report.classes.iter().flat_map(|class| &class.prototypes);
    let atoms: Vec<_> = shown.map(|prototype| prototype.atom - 1).collect();
    let prototypes = Prototypes::new(cut, fold, dictionary, &atoms);
    let channels = study.samples.channels();
    let columns = channels::most_telling(channels, &report.channel_weights, &prototypes);
    report.channels = columns.iter().map(|&column| with_unit(&channels[column])).collect();
    report.channel_note = channel_note(channels.len());
    add_curves(&mut report.classes, &prototypes, &columns);
    if may_be_body(cut)
        && let Ok(figures) = prototypes.figures()
    {
        add_bodies(&mut report.classes, &prototypes, figures);
    }
}

/// Gives each class with its most used atoms, as yet without their motions.
fn classes(
    study: &Study,
    fold: &Fold,
    dictionary: &Dictionary,
    assessment: &Assessment,
) -> Vec<Class> {
    let mut uses = vec![0.0; dictionary.atoms.len()];
    for &(atom, weight) in assessment.codes.iter().flatten() {
        uses[atom] += weight;
    }
    // Without labels, each atom is a class of its own.
    let labels = study.atom_labels(fold, dictionary).into_iter().enumerate();
    let labels = labels.map(|(atom, label)| label.or_else(|| Some((atom + 1).to_string())));
    let ByClass { mut order, runs } = ByClass::new(labels);
    let shown_in_class = (MAX_PROTOTYPES / runs.len()).clamp(1, MAX_PROTOTYPES_IN_CLASS);

    let prototype = |atom: usize| Prototype {
        atom: atom + 1,
        description: composition(study, fold, &dictionary.atoms[atom]),
        curves: Array2::default((0, 0)),
        body: None,
    };
    let class = |(name, count): (String, usize)| {
        let mut atoms: Vec<_> = order.drain(..count).collect();
        atoms.sort_by(|&a, &b| uses[b].total_cmp(&uses[a]));
        Class {
            name: if study.labels().is_some() { name } else { format!("Group {name}") },
            atoms: count,
            prototypes: atoms.into_iter().take(shown_in_class).map(prototype).collect(),
        }
    };
    runs.into_iter().map(class).collect()
}

/// Names the heaviest recordings of an atom with their shares, and counts the others.
fn composition(study: &Study, fold: &Fold, atom: &Sparse) -> String {
    let total: f64 = atom.iter().map(|(_, weight)| weight).sum();
    let mut members = atom.clone();
    members.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let counted = members.partition_point(|&(_, weight)| weight >= NEGLIGIBLE_SHARE * total).max(1);

    let mut parts = Vec::new();
    for &(reference, weight) in members.iter().take(counted.min(NAMED_RECORDINGS)) {
        let id = study.samples.id(fold.fitted[reference]);
        parts.push(format!("{:.0}%\u{a0}{id}", 100.0 * weight / total));
    }
    if counted > NAMED_RECORDINGS {
        parts.push(format!("{} more", counted - NAMED_RECORDINGS));
    }
    parts.join(", ")
}

fn with_unit(Channel { name, unit, .. }: &Channel) -> String {
    if unit.is_empty() { name.clone() } else { format!("{name} ({unit})") }
}

fn channel_note(channels: usize) -> String {
    let mut note =
        "The most used are in colour, and each channel has one scale in all classes.".to_owned();
    if channels > MAX_CHANNELS {
        note += &format!(
            " Of the {channels} channels, {MAX_CHANNELS} are drawn: heavy ones that vary much, and \
             not alike."
        );
    }
    note
}

/// Adds each prototype's values in `columns`, and puts its length before its description.
fn add_curves(classes: &mut [Class], prototypes: &Prototypes, columns: &[usize]) {
    let shown = classes.iter_mut().flat_map(|class| &mut class.prototypes);
    for (shown, (_, motion)) in shown.zip(&prototypes.by_atom) {
        let frames = motion.values.nrows() as f64;
        let length = match seconds(prototypes, motion) {
            Some(seconds) => format!("{seconds:.1} s"),
            None => count_of((frames * motion.stride).round() as usize, "frame"),
        };
        shown.description = format!("({length}) {}", shown.description);
        shown.curves = motion.values.select(Axis(1), columns);
    }
}

/// Whether it is worth reading the files again to look for a body in them.
fn may_be_body(cut: &CutRecordings) -> bool {
    let recordings = cut.recordings();
    recordings.report.standard.body.pose == Pose::Positions
        || recordings.channels().iter().any(|channel| channel.kind != Kind::Plain)
        || cut.marked.manifest.input.preparation != Preparation::default()
}

/// There is a figure for each prototype, but only the first few of each class are shown.
fn add_bodies(classes: &mut [Class], prototypes: &Prototypes, figures: Vec<Figure>) {
    let figures_in_class = (MAX_FIGURES / classes.len()).min(MAX_FIGURES_IN_CLASS);
    let ranked = classes.iter_mut().flat_map(|class| class.prototypes.iter_mut().enumerate());
    for (((rank, shown), (_, motion)), figure) in ranked.zip(&prototypes.by_atom).zip(figures) {
        if rank < figures_in_class {
            shown.body = Some(body(figure, seconds(prototypes, motion).unwrap_or(USUAL_SECONDS)));
        }
    }
}

fn body(Figure { points, bones }: Figure, seconds: f64) -> Body {
    let joined = bones.iter().enumerate().filter_map(|(point, bone)| Some((bone.parent?, point)));
    Body { points, bones: joined.collect(), seconds }
}

/// The time that a whole prototype lasts, if the recordings have a rate.
fn seconds(prototypes: &Prototypes, motion: &nnksc_model::Prototype) -> Option<f64> {
    Some(prototypes.frame_seconds(motion)? * motion.values.nrows() as f64)
}
