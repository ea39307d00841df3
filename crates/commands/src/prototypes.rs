//! The motions that a split's atoms stand for, as curves and as figures.

use ndarray::Array1;
use nnksc_coding::Dictionary;
use nnksc_core::{Error, Recording, Result, Silent, Skeleton};
use nnksc_estimator::Fold;
use nnksc_model::{Motions, Prototype};
use nnksc_segment::{Figure, Pose, Preparation};
use nnksc_study::{CutRecordings, files, prepare_by_sides};
use rayon::prelude::*;

pub struct Prototypes<'a> {
    cut: &'a CutRecordings<'a>,
    fold: &'a Fold,
    /// How much each channel usually moves.
    pub scales: Array1<f64>,
    /// Each atom that was asked for, with its prototype.
    pub by_atom: Vec<(usize, Prototype)>,
}

/// A study's recordings with the positions of all their points, whatever channels it compares.
struct WholeBodies {
    recordings: Vec<Recording>,
    skeletons: Vec<Option<Skeleton>>,
    /// The vertical axis of a recording that states none.
    usual_up: usize,
}

impl<'a> Prototypes<'a> {
    pub fn new(
        cut: &'a CutRecordings<'a>,
        fold: &'a Fold,
        dictionary: &Dictionary,
        atoms: &[usize],
    ) -> Self {
        let references = fold.fitted.iter().map(|&sample| cut.values_of(sample)).collect();
        let motions = Motions::new(references, cut.recordings().channels());
        let with_prototype = |&atom: &usize| (atom, motions.prototype(&dictionary.atoms[atom]));
        let by_atom = atoms.par_iter().map(with_prototype).collect();
        Self { cut, fold, scales: motions.ranges.scales.clone(), by_atom }
    }

    /// The time that one frame of a prototype lasts, if the recordings have a rate.
    pub fn frame_seconds(&self, prototype: &Prototype) -> Option<f64> {
        self.cut.recordings().report.standard.rate.map(|rate| prototype.stride / rate)
    }

    /// Gives the whole body in each prototype. That takes reading the files again.
    pub fn figures(&self) -> Result<Vec<Figure>> {
        let bodies = WholeBodies::read(self.cut)?;
        let figures = self.by_atom.par_iter().map(|(_, prototype)| self.figure(prototype, &bodies));
        figures.collect::<Option<_>>().ok_or_else(|| no_body(self.cut))
    }

    fn figure(&self, prototype: &Prototype, bodies: &WholeBodies) -> Option<Figure> {
        let segment_of = |&member: &usize| &self.cut.samples[self.fold.fitted[member]].segment;
        let segments = prototype.members.iter().map(segment_of);
        let values: Vec<_> =
            segments.map(|segment| segment.values(&bodies.recordings[segment.recording])).collect();

        let heaviest = segment_of(prototype.members.first()?).recording;
        let Recording { channels, up: stated_up, .. } = &bodies.recordings[heaviest];
        let named_up = self.cut.marked.manifest.input.preparation.up;
        let up = named_up.or(*stated_up).unwrap_or(bodies.usual_up);
        let positions = prototype.in_other_channels(&values, channels);
        Figure::new(positions.view(), channels, bodies.skeletons[heaviest].as_ref(), up)
    }
}

impl WholeBodies {
    fn read(cut: &CutRecordings) -> Result<Self> {
        let manifest = cut.marked.manifest;
        let of_study = cut.recordings();
        let paths: Vec<_> = of_study.files.iter().map(|file| file.path.clone()).collect();
        let entries = files::read(&files::open(&paths, manifest)?, manifest, &Silent)?;
        let mut recordings: Vec<_> = entries.into_iter().map(|entry| entry.recording).collect();
        let skeletons: Vec<_> = recordings
            .iter()
            .map(|recording| recording.skeleton.clone().filter(|skeleton| skeleton.has_bones))
            .collect();

        let have_bones = skeletons.iter().all(Option::is_some);
        let preparation = of_whole_body(manifest.input.preparation.clone(), have_bones);
        let changed = || {
            let error = Error::new("the files have changed during the run", "run it again");
            Err(error.in_file(&manifest.path))
        };
        if recordings.len() != of_study.entries.len() {
            return changed();
        }
        let report = prepare_by_sides(&preparation, &mut recordings, of_study.is_tested.as_deref())
            .map_err(|_| no_body(cut))?;

        let frames_in_study = of_study.entries.iter().map(|entry| entry.recording.frames());
        if !recordings.iter().map(Recording::frames).eq(frames_in_study) {
            return changed();
        }
        Ok(Self { recordings, skeletons, usual_up: report.standard.body.up })
    }
}

/// Changes a study's preparation to give the same frames, but the position of every point.
fn of_whole_body(preparation: Preparation, have_bones: bool) -> Preparation {
    Preparation {
        skeleton: have_bones.then_some(Pose::Positions),
        channels: Vec::new(),
        exclude: if have_bones { Vec::new() } else { preparation.exclude },
        keeps_root: false,
        units: Vec::new(),
        differentiate: 0,
        ..preparation
    }
}

fn no_body(cut: &CutRecordings) -> Error {
    let problem = "the recordings have no skeleton, and no markers on a body";
    Error::new(problem, "export the prototypes as .csv").in_file(&cut.marked.manifest.path)
}
