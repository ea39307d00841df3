//! Labels new recordings, and says why.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nnksc_core::{Progress, Result};
use nnksc_model::Inference;
use rayon::prelude::*;
use serde::Serialize;

use super::intake::{Intake, Place, Sample};
use super::{Judge, SavedModel};
use crate::export::write::{Format, Output};
use crate::manifest::Override;
use crate::run::Options;

/// Recordings with less of an atom's weight are not listed.
const LISTED_ABOVE: f64 = 0.01;
const LISTED_CHANNELS: usize = 10;

#[derive(Clone, Copy)]
pub struct Asking<'a> {
    pub model: &'a Path,
    pub files: &'a [PathBuf],
    /// Keys that say how to read and cut the files.
    pub overrides: &'a [Override],
    /// The share of real recordings that may be called unknown. At 0 none is, whatever it is like.
    pub refuse: f64,
    pub with_paths: bool,
    /// Gets a row for each prediction.
    pub out: Option<&'a Path>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Predictions {
    pub predictions: Vec<Prediction>,
    /// The residual above which a recording is unknown.
    pub threshold: Option<f64>,
    /// Of the takes that were cut: the runs of one label.
    pub timeline: Vec<Stretch>,
    /// The familiar recordings by their leading atom, the largest group first.
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Prediction {
    #[serde(flatten)]
    pub row: Row,
    /// The heaviest first.
    pub atoms: Vec<UsedAtom>,
    /// Against the leading atom's prototype.
    pub explanation: Option<Differences>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub place: Place,
    pub label: Option<String>,
    pub best_label: Option<String>,
    /// Why it is unknown, if it is.
    pub unknown: Option<String>,
    pub margin: Option<f64>,
    pub residual: f64,
    pub novelty: f64,
    pub leading_atom: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct UsedAtom {
    pub atom: usize,
    pub label: Option<String>,
    pub weight: f64,
    pub recordings: Vec<Share>,
}

/// Of a recording in an atom, or of a channel in a difference.
#[derive(Clone, Debug, Serialize)]
pub struct Share {
    pub id: String,
    pub weight: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Differences {
    pub channels: Vec<Share>,
    pub phases: Vec<Phase>,
    /// Pairs of the file's frames and the prototype's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<[usize; 2]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Phase {
    pub start_frame: usize,
    pub end_frame: usize,
    pub weight: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Stretch {
    pub recording: String,
    pub label: Option<String>,
    pub start_frame: Option<usize>,
    pub end_frame: Option<usize>,
    pub start_time: Option<f64>,
    pub end_time: Option<f64>,
    pub segments: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub atom: usize,
    pub ids: Vec<String>,
}

pub fn predict(asking: Asking, options: &Options, progress: &dyn Progress) -> Result<Predictions> {
    let output =
        asking.out.map(|path| Output::new(path, "predictions", Format::RECORDS)).transpose()?;
    let saved = SavedModel::read(asking.model)?;
    let intake = Intake::new(&saved, asking.model, asking.overrides, options.simd, progress)?;
    let files = intake.open(asking.files, &options.artifacts)?;
    let inputs = files.iter().map(|file| file.path.clone()).chain(intake.manifest.side_files());
    output.as_ref().map(|output| output.check_is_not_among(inputs)).transpose()?;
    let read = intake.read(files)?;
    let classes = saved.model.labels.as_ref().map(|labels| saved.model.dictionary.classes(labels));
    let teller = Teller { saved: &saved, judge: Judge::new(&saved), asking, classes };
    let predictions: Vec<_> =
        read.into_par_iter().map(|(sample, reading)| teller.prediction(sample, &reading)).collect();
    let rows: Vec<_> = predictions.iter().map(|own| &own.row).collect();
    output.map(|output| output.records(&rows)).transpose()?;
    let threshold = saved.model.threshold(asking.refuse).filter(|_| asking.refuse > 0.0);
    Ok(Predictions { threshold, timeline: timeline(&rows), groups: groups(&rows), predictions })
}

/// Puts a judge's findings in terms of the user's files.
struct Teller<'a> {
    saved: &'a SavedModel,
    judge: Judge<'a>,
    asking: Asking<'a>,
    /// Of the atoms.
    classes: Option<Vec<usize>>,
}

impl Teller<'_> {
    fn prediction(&self, sample: Sample, reading: &Inference) -> Prediction {
        let (best_label, unknown) = (
            self.saved.class_name(reading.class),
            self.judge.doubt(sample.values.view(), reading, self.asking.refuse),
        );
        let mut atoms: Vec<_> =
            reading.code.weights.iter().map(|&(atom, weight)| self.used(atom, weight)).collect();
        atoms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let explanation = self.differences(&sample, reading);
        let row = Row {
            place: sample.place,
            label: best_label.clone().filter(|_| unknown.is_none()),
            best_label,
            unknown,
            margin: reading.margin,
            residual: reading.code.residual,
            novelty: reading.novelty,
            leading_atom: reading.leading_atom().map(|atom| atom + 1),
        };
        Prediction { row, atoms, explanation }
    }

    fn used(&self, atom: usize, weight: f64) -> UsedAtom {
        let members = &self.saved.model.dictionary.atoms[atom];
        let all: f64 = members.iter().map(|own| own.1).sum();
        let mut recordings =
            heaviest(members.iter().map(|&(own, weight)| (&self.saved.ids[own], weight / all)));
        recordings.truncate(recordings.partition_point(|own| own.weight >= LISTED_ABOVE).max(1));
        UsedAtom {
            atom: atom + 1,
            label: self.saved.class_name(self.classes.as_ref().map(|own| own[atom])),
            weight,
            recordings,
        }
    }

    fn differences(
        &self,
        Sample { place, values, .. }: &Sample,
        reading: &Inference,
    ) -> Option<Differences> {
        let (motions, found) =
            (self.judge.motions.as_ref()?, self.judge.explain(values.view(), reading)?);
        // The file may have had another rate.
        let (first, last) = (place.start_frame?, place.end_frame?);
        let in_file = |frame: usize| first + frame * (last + 1 - first) / values.nrows();
        let starts = [0].into_iter().chain(found.phases.iter().map(|own| own.0));
        let phases = starts.zip(&found.phases).map(|(start, &(end, weight))| Phase {
            start_frame: in_file(start),
            end_frame: (in_file(end) - 1).max(in_file(start)),
            weight,
        });
        let mut channels =
            heaviest(motions.channels.iter().map(|own| &own.name).zip(found.channels));
        channels.truncate(LISTED_CHANNELS);
        let path = found
            .path
            .iter()
            .filter(|_| self.asking.with_paths)
            .map(|&(own, other)| [in_file(own), other + 1]);
        Some(Differences { channels, phases: phases.collect(), path: path.collect() })
    }
}

fn heaviest<'a>(weights: impl Iterator<Item = (&'a String, f64)>) -> Vec<Share> {
    let mut shares: Vec<_> = weights.map(|(id, weight)| Share { id: id.clone(), weight }).collect();
    shares.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    shares
}

fn timeline(rows: &[&Row]) -> Vec<Stretch> {
    let pieces: Vec<_> = rows.iter().filter(|own| own.place.id != own.place.recording).collect();
    let runs = pieces.chunk_by(|a, b| {
        let touch = a.place.end_frame.map(|end| end + 1) >= b.place.start_frame;
        let is_alike =
            a.label == b.label && (a.best_label.is_some() || a.leading_atom == b.leading_atom);
        touch && is_alike && a.place.recording == b.place.recording
    });
    let stretch = |run: &[&&Row]| {
        let (Place { recording, start_frame, start_time, .. }, last) =
            (run[0].place.clone(), &run[run.len() - 1].place);
        let atom = run[0]
            .leading_atom
            .filter(|_| run[0].best_label.is_none())
            .map(|atom| format!("atom {atom}"));
        Stretch {
            recording,
            label: run[0].label.clone().or(atom),
            start_frame,
            end_frame: last.end_frame,
            start_time,
            end_time: last.end_time,
            segments: run.len(),
        }
    };
    runs.map(stretch).collect()
}

fn groups(rows: &[&Row]) -> Vec<Group> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (atom, row) in rows
        .iter()
        .filter(|own| own.unknown.is_none())
        .filter_map(|own| Some((own.leading_atom?, own)))
    {
        members.entry(atom).or_default().push(row.place.id.clone());
    }
    let mut groups: Vec<_> = members.into_iter().map(|(atom, ids)| Group { atom, ids }).collect();
    groups.sort_by_key(|own| std::cmp::Reverse(own.ids.len()));
    groups
}
