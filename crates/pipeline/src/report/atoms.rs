//! The prototypes that a report shows.

use ndarray::{Array1, Array2, Axis};
use nnksc_coding::{Dictionary, argmax};
use nnksc_core::{Channel, count_of};
use nnksc_eval::Assessment;
use nnksc_report::{Body, Class, Prototype, Report};

use super::tested::by_class;
use crate::prototypes::Prototypes;
use crate::study::Study;

const CHANNELS: usize = 6;
/// These bound the page's size: prototypes in a class and in all, and moving figures in all.
const MOST: (usize, usize, usize) = (12, 600, 150);

pub(super) fn add(
    report: &mut Report,
    study: &Study,
    dictionary: &Dictionary,
    verdict: &Assessment,
) {
    let (fold, mut uses) = (&study.folds[0], vec![0.0; dictionary.atoms.len()]);
    verdict.codes.iter().flatten().for_each(|&(atom, weight)| uses[atom] += weight);
    let labels = study.atom_labels(fold, dictionary).into_iter().zip(1..);
    // Without labels, each atom is a class of its own.
    let (mut order, runs) = by_class(
        labels.map(|(label, atom): (_, usize)| label.or(Some(atom.to_string()))).collect(),
    );
    let (each, moving) = ((MOST.1 / runs.len()).clamp(1, MOST.0), (MOST.2 / runs.len()).min(3));
    let mut shown = Vec::new();
    for (name, count) in runs {
        let mut atoms: Vec<_> = order.drain(..count).collect();
        atoms.sort_by(|&a, &b| uses[b].total_cmp(&uses[a]));
        shown.extend(atoms.iter().take(each));
        let prototype = |&atom: &usize| Prototype {
            atom: atom + 1,
            description: made_of(study, &dictionary.atoms[atom]),
            curves: Array2::default((0, 0)),
            body: None,
        };
        let name = if study.labels.is_some() { name } else { format!("Group {name}") };
        report.classes.push(Class {
            name,
            atoms: count,
            prototypes: atoms.iter().take(each).map(prototype).collect(),
        });
    }
    if study.imported.is_some() {
        report.channel_note =
            "The study has distances but no recordings, so there are no motions to draw."
                .to_owned();
        return;
    }
    let prototypes = Prototypes::new(study, fold, dictionary, &shown);
    let columns = telling_channels(study.channels(), &report.channel_weights, &prototypes);
    let name = |Channel { name, unit, .. }: &Channel| {
        if unit.is_empty() { name.clone() } else { format!("{name} ({unit})") }
    };
    report.channels = columns.iter().map(|&own| name(&study.channels()[own])).collect();
    report.channel_note =
        "The most used are in colour, and each channel has one scale in all classes.".to_owned();
    if columns.len() < study.channels().len() {
        report.channel_note += &format!(
            " Of the {} channels, {CHANNELS} are drawn: heavy ones that vary much, and not alike.",
            study.channels().len()
        );
    }
    let is_body = study.ingested.standard.body.pose == nnksc_segment::Pose::Positions
        || study.channels().iter().any(|own| own.kind != nnksc_core::Kind::Plain)
        || study.manifest.prepare != Default::default();
    let mut figures = is_body.then(|| prototypes.figures().ok()).flatten().into_iter().flatten();
    let slots = report.classes.iter_mut().flat_map(|class| class.prototypes.iter_mut().enumerate());
    for ((rank, slot), (_, prototype)) in slots.zip(&prototypes.all) {
        let frames = prototype.values.nrows() as f64;
        let seconds = prototypes.seconds(prototype).map(|own| own * frames);
        let length = seconds
            .map_or(count_of((frames * prototype.stride).round() as usize, "frame"), |own| {
                format!("{own:.1} s")
            });
        slot.description = format!("({length}) {}", slot.description);
        slot.curves = prototype.values.select(Axis(1), &columns);
        slot.body = figures.next().filter(|_| rank < moving).map(|figure| Body {
            bones: figure
                .bones
                .iter()
                .enumerate()
                .filter_map(|(own, bone)| Some((bone.parent?, own)))
                .collect(),
            points: figure.points,
            seconds: seconds.unwrap_or(2.0),
        });
    }
}

fn made_of(study: &Study, atom: &[(usize, f64)]) -> String {
    let (mut members, all) = (atom.to_vec(), atom.iter().map(|own| own.1).sum::<f64>());
    members.sort_by(|a, b| b.1.total_cmp(&a.1));
    members.truncate(members.partition_point(|own| own.1 >= 0.01 * all).max(1));
    let named = members.iter().take(2).map(|own| {
        format!("{:.0}%\u{a0}{}", 100.0 * own.1 / all, study.id(study.folds[0].fitted[own.0]))
    });
    Vec::from_iter(named.chain((members.len() > 2).then(|| format!("{} more", members.len() - 2))))
        .join(", ")
}

/// In their own order.
fn telling_channels(
    channels: &[Channel],
    weights: &[(String, f64)],
    prototypes: &Prototypes,
) -> Vec<usize> {
    let weight_of = |channel: &Channel| {
        let is_its = |part: &str| {
            part.split("..").any(|end| {
                end == channel.name
                    || end.rsplit_once('.').is_some_and(|own| {
                        channel.name.rsplit_once('.').is_some_and(|name| name.0 == own.0)
                            && part.contains("..")
                    })
            })
        };
        weights.iter().find(|own| is_its(&own.0)).map_or(1.0 / channels.len() as f64, |own| own.1)
    };
    let curves = channels.iter().enumerate().map(|(column, channel)| {
        let values = Array1::from_iter(
            prototypes.all.iter().flat_map(|own| own.1.values.column(column)).copied(),
        );
        (&values - values.mean().unwrap_or(0.0)) * (weight_of(channel) / prototypes.scales[column])
    });
    let (mut curves, mut columns): (Vec<_>, _) = (curves.enumerate().collect(), Vec::new());
    // Each counts only what those before it leave, or a hand would come with all its fingers.
    while let Some((best, square)) = argmax(curves.iter().map(|own| own.1.dot(&own.1)).enumerate())
        .filter(|_| columns.len() < CHANNELS)
    {
        let (column, shown) = curves.swap_remove(best);
        curves.iter_mut().for_each(|own| {
            let share = own.1.dot(&shown) / square.max(f64::MIN_POSITIVE);
            own.1.scaled_add(-share, &shown)
        });
        columns.push(column);
    }
    columns.sort_unstable();
    columns
}
