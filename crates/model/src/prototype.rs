//! The motion that an atom stands for.

use ndarray::{Array2, ArrayView2};
use nnksc_coding::Sparse;
use nnksc_core::Channel;
use nnksc_dtw::Barycentre;
use nnksc_segment::{Normalize, recentred, thinned};

use crate::ranges::Ranges;

/// A path takes memory in the square of this. Longer recordings are averaged down to it.
pub(crate) const MAX_FRAMES: usize = 600;
/// The lightest recordings of an atom are left out, up to this share of its weight.
const NEGLIGIBLE: f64 = 0.01;

/// The recordings of a model's references.
pub struct Motions<'a> {
    pub channels: &'a [Channel],
    pub values: Vec<ArrayView2<'a, f64>>,
    pub ranges: Ranges<'a>,
}

/// The DTW barycentre of an atom's recordings, under its weights.
pub struct Prototype {
    /// Frames × channels.
    pub values: Array2<f64>,
    /// The references that are averaged, the heaviest first. The prototype has that one's timing.
    pub members: Vec<usize>,
    /// How many frames of the heaviest reference each frame of the prototype stands for.
    pub stride: f64,
    alignment: Barycentre,
}

impl<'a> Motions<'a> {
    pub fn new(values: Vec<ArrayView2<'a, f64>>, channels: &'a [Channel]) -> Self {
        Self { ranges: Ranges::new(&values, channels), channels, values }
    }

    /// The average motion of an atom, which must have a weight above 0.
    pub fn prototype(&self, atom: &Sparse) -> Prototype {
        let mut atom = atom.clone();
        atom.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let mut spare = NEGLIGIBLE * atom.iter().map(|&(_, weight)| weight).sum::<f64>();
        while let Some((_, weight)) = atom.pop_if(|(_, weight)| *weight < spare) {
            spare -= weight;
        }
        let (members, weights): (Vec<_>, Vec<_>) = atom.into_iter().unzip();
        let heaviest = self.values[members[0]];
        let series: Vec<_> =
            members.iter().map(|&member| self.registered(self.values[member], heaviest)).collect();
        let shapes: Vec<_> = series.iter().map(|values| self.shape(values.view())).collect();
        let alignment = Barycentre::new(&views(&shapes), &weights);
        let values = alignment.of(&views(&series));
        let stride = heaviest.nrows() as f64 / values.nrows() as f64;
        Prototype { values, members, stride, alignment }
    }

    /// Makes `values` fit to be averaged with `target`: their place in the room is taken out, and
    /// their angles are moved by whole turns to lie near the target's.
    pub(crate) fn registered(
        &self,
        values: ArrayView2<f64>,
        target: ArrayView2<f64>,
    ) -> Array2<f64> {
        let mut values = thinned(recentred(values, self.channels), MAX_FRAMES).into_owned();
        for (column, channel) in self.channels.iter().enumerate() {
            let Some(turn) = channel.kind.turn() else { continue };
            let mean = values.column(column).mean().unwrap_or(0.0);
            let target_mean = target.column(column).mean().unwrap_or(0.0);
            let shift = turn * ((mean - target_mean) / turn).round();
            values.column_mut(column).mapv_inplace(|value| value - shift);
        }
        values
    }

    /// The values as they are aligned: centred and scaled, so that neither an offset nor a
    /// channel's unit bends the path.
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
            .map(|values| thinned(recentred(values.view(), channels), MAX_FRAMES).into_owned());
        self.alignment.of(&views(&series.collect::<Vec<_>>()))
    }
}

fn views(series: &[Array2<f64>]) -> Vec<ArrayView2<'_, f64>> {
    series.iter().map(|values| values.view()).collect()
}
