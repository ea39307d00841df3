//! The part of each prototype that is drawn: all of it, or one cycle of a repeated movement.

use std::ops::Range;

use ndarray::{CowArray, Ix2, s};
use nnksc_commands::Prototypes;
use nnksc_model::Prototype;
use nnksc_segment::{Method, recentred};
use nnksc_study::CutRecordings;

use super::atoms::ClassAtoms;
use super::cycle;
use crate::clock::Clock;

pub(super) struct Excerpt<'a> {
    pub atom: usize,
    /// Its prototype's position among all that were made.
    pub position: usize,
    /// Which of the prototype's frames it is.
    pub frames: Range<usize>,
    /// Frames × channels.
    pub values: CowArray<'a, f64, Ix2>,
    /// How many frames of a recording each of its own stands for.
    pub stride: f64,
}

pub(super) struct DrawnClass<'a> {
    pub atoms: &'a ClassAtoms,
    /// There is at least one, and the most used comes first.
    pub excerpts: Vec<Excerpt<'a>>,
    pub shows_one_cycle: bool,
}

impl Excerpt<'_> {
    /// How many frames of a recording it stands for.
    pub fn length(&self) -> f64 {
        self.frames.len() as f64 * self.stride
    }
}

impl<'a> DrawnClass<'a> {
    /// `prototypes` are those of the classes' shown atoms, in their order.
    pub fn all(
        cut: &CutRecordings,
        classes: &'a [ClassAtoms],
        prototypes: &'a Prototypes,
    ) -> Vec<Self> {
        let mut end = 0;
        let class = |atoms: &'a ClassAtoms| {
            end += atoms.shown.len();
            Self::new(cut, atoms, prototypes, end - atoms.shown.len()..end)
        };
        classes.iter().map(class).collect()
    }

    fn new(
        cut: &CutRecordings,
        atoms: &'a ClassAtoms,
        prototypes: &'a Prototypes,
        positions: Range<usize>,
    ) -> Self {
        let channels = cut.recordings().channels();
        let wholes: Vec<&Prototype> =
            prototypes.by_atom[positions.clone()].iter().map(|(_, prototype)| prototype).collect();
        let cutting = cut.marked.manifest.input.segmenting.cutting.as_ref();
        let cycles = match cutting.map(|cutting| cutting.method) {
            Some(Method::Cycles) => None,
            _ => cycle::one_of_each(&wholes, channels, &prototypes.scales, Clock::of(cut).rate),
        };
        let excerpt = |(rank, position): (usize, usize)| {
            let Prototype { values, stride, .. } = wholes[rank];
            let frames =
                cycles.as_ref().map_or(Some(0..values.nrows()), |cycles| cycles[rank].clone())?;
            // Where in the room a cycle happened to lie says nothing about it.
            let values = recentred(values.slice(s![frames.clone(), ..]), channels);
            Some(Excerpt { atom: atoms.shown[rank], position, frames, values, stride: *stride })
        };
        let excerpts = positions.enumerate().filter_map(excerpt).collect();
        Self { atoms, excerpts, shows_one_cycle: cycles.is_some() }
    }

    pub fn longest(&self) -> f64 {
        self.excerpts.iter().map(Excerpt::length).fold(0.0, f64::max)
    }

    /// The lowest and the highest value of a channel.
    pub fn range(&self, column: usize) -> (f64, f64) {
        nnksc_report::extent(
            self.excerpts.iter().flat_map(|part| part.values.column(column)).copied(),
        )
    }
}
