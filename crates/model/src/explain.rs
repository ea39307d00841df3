//! Where a recording differs from a prototype.

use ndarray::{Array2, ArrayView2, Axis};
use nnksc_dtw::Radius;

use crate::{Motions, Prototype};

const PHASES: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// Pairs of the recording's frames and the prototype's.
    pub path: Vec<(usize, usize)>,
    /// Each channel's share of the squared differences along the path.
    pub channels: Vec<f64>,
    /// The same for equal parts of the recording, with the frame before which each ends.
    pub phases: Vec<(usize, f64)>,
}

impl Motions<'_> {
    /// A model that never `sees_posture` cannot be swayed by an offset, so none is counted.
    pub fn explain(
        &self,
        values: ArrayView2<f64>,
        prototype: &Prototype,
        sees_posture: bool,
        radius: Option<Radius>,
    ) -> Explanation {
        let placed = self.beside(values, prototype.values.view());
        let both = [placed.view(), prototype.values.view()];
        let mut compared = both.map(|own| self.shape(own));
        let path = nnksc_dtw::path(compared[0].view(), compared[1].view(), radius);
        if sees_posture {
            compared = both.map(|own| &own / &self.ranges.scales);
        }
        let (frames, phases) = (placed.nrows(), PHASES.min(placed.nrows()));
        let mut squares = Array2::<f64>::zeros((phases, self.channels.len()));
        for &(own, other) in &path {
            let gaps = compared[0].row(own).into_iter().zip(compared[1].row(other));
            squares
                .row_mut(own * phases / frames)
                .iter_mut()
                .zip(gaps)
                .for_each(|(sum, (a, b))| *sum += (a - b).powi(2));
        }
        squares /= squares.sum().max(f64::MIN_POSITIVE);
        let unthinned = |frame: usize| frame * values.nrows() / frames;
        let ends = (1..=phases).map(|phase| unthinned((phase * frames).div_ceil(phases)));
        Explanation {
            path: path.into_iter().map(|(own, other)| (unthinned(own), other)).collect(),
            channels: squares.sum_axis(Axis(0)).to_vec(),
            phases: ends.zip(squares.sum_axis(Axis(1))).collect(),
        }
    }
}
