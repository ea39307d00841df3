//! The motion that an atom stands for.

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_coding::Sparse;
use nnksc_core::Channel;
use nnksc_dtw::Barycentre;
use nnksc_segment::{Normalize, recentred, thinned};

use crate::Ranges;

/// A path takes memory in the square of this. Longer recordings are averaged down to it.
pub(crate) const MAX_FRAMES: usize = 600;
/// The lightest recordings of an atom are left out, up to this share of its weight.
const NEGLIGIBLE: f64 = 0.01;

/// The references of a model.
pub struct Motions<'a> {
    pub channels: &'a [Channel],
    pub values: Vec<ArrayView2<'a, f64>>,
    pub ranges: Ranges<'a>,
}

/// The DTW barycentre of an atom's recordings, under its weights.
pub struct Prototype {
    /// Frames × channels.
    pub values: Array2<f64>,
    /// The references in it, the heaviest first. It has that one's timing.
    pub members: Vec<usize>,
    /// How many of that one's frames each of its own stands for.
    pub stride: f64,
    alignment: Barycentre,
}

impl<'a> Motions<'a> {
    pub fn new(values: Vec<ArrayView2<'a, f64>>, channels: &'a [Channel]) -> Self {
        Self { ranges: Ranges::new(&values, channels), channels, values }
    }

    /// `atom` has a weight above 0.
    pub fn prototype(&self, atom: &Sparse) -> Prototype {
        let mut atom = atom.clone();
        atom.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut spare = NEGLIGIBLE * atom.iter().map(|own| own.1).sum::<f64>();
        while let Some((_, weight)) = atom.pop_if(|own| own.1 < spare) {
            spare -= weight;
        }
        let (members, weights): (Vec<_>, Vec<_>) = atom.into_iter().unzip();
        let first = self.values[members[0]];
        let series: Vec<_> =
            members.iter().map(|&own| self.beside(self.values[own], first)).collect();
        let shapes: Vec<_> = series.iter().map(|own| self.shape(own.view())).collect();
        let alignment = Barycentre::new(&views(&shapes), &weights);
        let values = alignment.of(&views(&series));
        Prototype {
            stride: first.nrows() as f64 / values.nrows() as f64,
            values,
            members,
            alignment,
        }
    }

    /// Fit to be averaged with `other`: in no place in the room, and with its angles in the same turn.
    pub(crate) fn beside(&self, values: ArrayView2<f64>, other: ArrayView2<f64>) -> Array2<f64> {
        let mut values = thinned(recentred(values, self.channels), MAX_FRAMES).into_owned();
        for (column, turn) in
            self.channels.iter().enumerate().filter_map(|(at, own)| Some((at, own.kind.turn()?)))
        {
            let [own, other] =
                [values.view(), other.view()].map(|own| own.column(column).mean().unwrap_or(0.0));
            values
                .index_axis_mut(Axis(1), column)
                .mapv_inplace(|value| value - turn * ((own - other) / turn).round());
        }
        values
    }

    /// What is aligned. Neither an offset nor a channel's unit may bend the path.
    pub(crate) fn shape(&self, values: ArrayView2<f64>) -> Array2<f64> {
        Normalize::Centred.apply(values).into_owned() / &self.ranges.scales
    }
}

impl Prototype {
    /// The same average of other channels. `of_members` have the frames of [`Self::members`].
    pub fn in_other_channels(
        &self,
        of_members: &[ArrayView2<f64>],
        channels: &[Channel],
    ) -> Array2<f64> {
        let series = of_members
            .iter()
            .map(|own| thinned(recentred(own.view(), channels), MAX_FRAMES).into_owned());
        self.alignment.of(&views(&series.collect::<Vec<_>>()))
    }
}

fn views(series: &[Array2<f64>]) -> Vec<ArrayView2<'_, f64>> {
    series.iter().map(|own| own.view()).collect()
}
