//! Tells in what plain way a new sample is unlike the training ones: in its scale or in its length.
//!
//! A user can mend such a cause, by converting a unit or stating a rate. A residual does not show it.

use ndarray::ArrayView2;
use nnksc_core::Channel;
use rayon::prelude::*;

use crate::fitted::RecordingInput;

/// A size or a length is far off when it is beyond all in training by this factor. The slowest
/// performance of a gesture seldom takes more than twice the usual time.
const FAR_OFF: f64 = 3.0;
/// From this factor on, a size or a length is named as the likely cause of some other doubt.
const SUSPECT: f64 = 1.5;
/// Single channels vary more between people than all of them together do.
const SUSPECT_CHANNEL: f64 = 4.0;

pub(crate) struct Mismatch {
    pub text: String,
    /// Whether it matters even if the model has no other doubt about the sample.
    pub is_far: bool,
}

/// The least and the greatest of some figure over the training samples.
#[derive(Clone, Copy)]
struct Extent {
    least: f64,
    greatest: f64,
}

/// How far a figure is beyond an extent.
#[derive(Clone, Copy)]
struct Excess {
    factor: f64,
    is_above: bool,
}

impl Extent {
    fn of(figures: impl Iterator<Item = f64>) -> Self {
        figures.fold(Self { least: f64::INFINITY, greatest: 0.0 }, |extent, figure| Self {
            least: extent.least.min(figure),
            greatest: extent.greatest.max(figure),
        })
    }

    /// No factor leads to 0 or away from it, so a dead channel has no excess.
    fn excess(self, figure: f64, least_factor: f64) -> Option<Excess> {
        let is_above = figure > self.greatest;
        let factor = if is_above { figure / self.greatest } else { self.least / figure };
        (factor.is_finite() && factor >= least_factor).then_some(Excess { factor, is_above })
    }
}

impl Excess {
    fn in_words(self, above: &str, below: &str) -> String {
        let factor = match self.factor {
            factor @ ..10.0 => format!("{factor:.1}"),
            factor @ ..1e6 => format!("{factor:.0}"),
            factor => format!("{factor:.0e}"),
        };
        format!("{factor} times {}", if self.is_above { above } else { below })
    }
}

/// The lengths and sizes of a model's references. A size is the root mean square of the values,
/// with their offset, as a change of unit also scales gravity.
pub(crate) struct Extents<'a> {
    channels: &'a [Channel],
    frames: Extent,
    size: Extent,
    channel_sizes: Vec<Extent>,
}

impl<'a> Extents<'a> {
    pub fn new(RecordingInput { channels, references, .. }: &'a RecordingInput) -> Self {
        let sizes: Vec<_> =
            references.par_iter().map(|values| channel_sizes(values.view(), channels)).collect();
        let of_channel = |channel: usize| Extent::of(sizes.iter().map(|sizes| sizes[channel]));
        Self {
            channels,
            frames: Extent::of(references.iter().map(|values| values.nrows() as f64)),
            size: Extent::of(sizes.iter().map(|sizes| whole_size(sizes))),
            channel_sizes: (0..channels.len()).map(of_channel).collect(),
        }
    }

    pub fn is_far_longer(&self, frames: usize) -> bool {
        self.frames.excess(frames as f64, FAR_OFF).is_some_and(|excess| excess.is_above)
    }

    pub fn in_length(&self, frames: usize) -> Option<Mismatch> {
        let excess = self.frames.excess(frames as f64, SUSPECT)?;
        let text = format!(
            "it is {} than any training recording, so check its length and its rate",
            excess.in_words("longer", "shorter")
        );
        Some(Mismatch { text, is_far: excess.factor >= FAR_OFF })
    }

    pub fn in_scale(&self, values: ArrayView2<f64>) -> Option<Mismatch> {
        let text = |subject: &str, excess: Excess| {
            format!(
                "{subject} is {} than in any training recording, so check its unit",
                excess.in_words("larger", "smaller")
            )
        };
        let sizes = channel_sizes(values, self.channels);
        let of_channel = |(channel, extent): (usize, &Extent)| {
            Some((channel, extent.excess(sizes[channel], SUSPECT_CHANNEL)?))
        };
        let worst_channel = (self.channel_sizes.iter().enumerate().filter_map(of_channel))
            .max_by(|(_, a), (_, b)| a.factor.total_cmp(&b.factor));
        match (self.size.excess(whole_size(&sizes), SUSPECT), worst_channel) {
            (Some(excess), _) => {
                // Where the training samples differ widely in size, so may a new one.
                let is_far = excess.factor >= FAR_OFF.max(self.size.greatest / self.size.least);
                Some(Mismatch { text: text("its scale", excess), is_far })
            }
            (None, Some((channel, excess))) => {
                let subject = format!("the scale of \"{}\"", self.channels[channel].name);
                Some(Mismatch { text: text(&subject, excess), is_far: false })
            }
            (None, None) => None,
        }
    }
}

/// An angle has no size, as it may hold any number of whole turns.
fn channel_sizes(values: ArrayView2<f64>, channels: &[Channel]) -> Vec<f64> {
    let columns = values.columns().into_iter().zip(channels);
    let sizes = columns.map(|(column, channel)| match channel.kind.turn() {
        Some(_) => 0.0,
        None => (column.dot(&column) / column.len() as f64).sqrt(),
    });
    sizes.collect()
}

fn whole_size(channel_sizes: &[f64]) -> f64 {
    channel_sizes.iter().map(|size| size * size).sum::<f64>().sqrt()
}
