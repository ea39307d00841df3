//! The motions that a split's atoms stand for, as curves and as figures.

use ndarray::s;
use nnksc_coding::Dictionary;
use nnksc_core::{Error, Result, Silent, Skeleton};
use nnksc_ingest::Entry;
use nnksc_model::{Motions, Prototype};
use nnksc_segment::{Figure, Pose, Preparation};
use rayon::prelude::*;

use crate::stages::ingest;
use crate::stages::split::Fold;
use crate::study::Study;

pub(crate) struct Prototypes<'a> {
    study: &'a Study<'a>,
    fold: &'a Fold,
    /// How much each channel usually moves.
    pub scales: ndarray::Array1<f64>,
    /// With each one's atom.
    pub all: Vec<(usize, Prototype)>,
}

impl<'a> Prototypes<'a> {
    /// The study has recordings.
    pub fn new(study: &'a Study, fold: &'a Fold, dictionary: &Dictionary, atoms: &[usize]) -> Self {
        let motions = Motions::new(
            fold.fitted.iter().map(|&own| study.values_of(own)).collect(),
            study.channels(),
        );
        Self {
            study,
            fold,
            scales: motions.ranges.scales.clone(),
            all: atoms
                .par_iter()
                .map(|&atom| (atom, motions.prototype(&dictionary.atoms[atom])))
                .collect(),
        }
    }

    /// Of one of its frames, where there is a rate.
    pub fn seconds(&self, prototype: &Prototype) -> Option<f64> {
        self.study.ingested.standard.rate.map(|rate| prototype.stride / rate)
    }

    /// The whole body in each, whatever channels the study compares. That takes reading the files again.
    pub fn figures(&self) -> Result<Vec<Figure>> {
        let (study, manifest) = (self.study, self.study.manifest);
        let none = || {
            Error::new(
                "the recordings have no skeleton, and no markers on a body",
                "export the prototypes as .csv",
            )
            .in_file(&manifest.path)
        };
        let paths: Vec<_> = study.ingested.files.iter().map(|own| own.path.clone()).collect();
        let entries = ingest::read(&ingest::open(&paths, manifest)?, manifest, &Silent)?;
        let mut recordings: Vec<_> =
            entries.into_iter().map(|Entry { recording, .. }| recording).collect();
        let skeletons: Vec<Option<Skeleton>> =
            recordings.iter().map(|own| own.skeleton.clone().filter(|own| own.has_bones)).collect();
        let (have_bones, usual) = (skeletons.iter().all(Option::is_some), manifest.prepare.clone());
        let whole_body = Preparation {
            skeleton: have_bones.then_some(Pose::Positions),
            channels: Vec::new(),
            exclude: if have_bones { Vec::new() } else { usual.exclude },
            keeps_root: false,
            units: Vec::new(),
            differentiate: 0,
            ..usual
        };
        let training = (0..study.ingested.entries.len())
            .filter(|&own| !study.ingested.is_for_testing(own))
            .count()
            .min(recordings.len());
        let up = whole_body.apply(&mut recordings, training).map_err(|_| none())?.standard.body.up;
        if !recordings.iter().map(|own| own.frames()).eq(study
            .ingested
            .entries
            .iter()
            .map(|own| own.recording.frames()))
        {
            return Err(Error::new("the files have changed during the run", "run it again")
                .in_file(&manifest.path));
        }
        let figures = self.all.par_iter().map(|(_, prototype)| {
            let segments =
                || prototype.members.iter().map(|&own| &study.segments[self.fold.fitted[own]]);
            let values: Vec<_> = segments()
                .map(|own| recordings[own.recording].values.slice(s![own.start..own.end, ..]))
                .collect();
            let first = segments().next()?.recording;
            let (channels, up) =
                (&recordings[first].channels, whole_body.up.or(recordings[first].up).unwrap_or(up));
            Figure::new(
                prototype.in_other_channels(&values, channels).view(),
                channels,
                skeletons[first].as_ref(),
                up,
            )
        });
        figures.collect::<Option<_>>().ok_or_else(none)
    }
}
