//! How much of what tells the classes apart lies in each part of the default model's space.
//!
//! The classes are regressed on the landmarks' coordinates. A coordinate's share is its coefficient
//! times its covariance with the classes, and these add up to all that is explained (Pratt 1987).

use std::collections::BTreeMap;
use std::fmt;

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use nnksc_coding::argmax;
use nnksc_core::{Channel, Labels};
use nnksc_features::{Band, FeatureMap, FeatureShares, telling_band};
use nnksc_gram::dense::{cholesky, product, solve_lower, solve_upper};
use nnksc_model::Space;
use serde::{Deserialize, Serialize};

/// The regression's ridge, where the mean squared distance is 1. It is large, so that a part
/// gains little by fitting noise.
const RIDGE: f64 = 0.5;
/// A band or a shapelet is named where its part has at least this share.
const MIN_NAMED_SHARE: f64 = 0.25;
/// A band is named only if the classes explain so much of its power.
const MIN_EXPLAINED: f64 = 0.5;

/// Channels and recordings are known by their positions, so that a cache can hold it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reliance {
    shape: f64,
    features: FeatureShares,
    /// The most telling channel, and the octave in which the classes differ most there.
    band: Option<(usize, Band)>,
}

/// A [`Reliance`] in a study's own names and units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grounds {
    /// The shares of shape, shapelets, texture and duration, which add up to 1.
    pub parts: BTreeMap<String, f64>,
    /// Each channel's share of what shapelets and texture tell.
    pub channels: BTreeMap<String, f64>,
    pub band: Option<FrequencyBand>,
    pub shapelet: Option<Shapelet>,
}

/// The octave in which the classes' power differs most, in the most telling channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrequencyBand {
    pub channel: String,
    pub low: f64,
    pub high: f64,
    /// It is "Hz", or "cycles a frame" where there is no rate.
    pub unit: String,
    /// The share of the variance of its logarithmic power that lies between the classes.
    pub explained: f64,
}

/// The shapelet that tells most. Its frames count from 1 within the prepared sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shapelet {
    pub recording: String,
    pub start_frame: usize,
    pub end_frame: usize,
    pub channels: Vec<String>,
}

impl Reliance {
    /// `recordings`, `among` and `labels` are of the landmarks. There is none with one class.
    pub(crate) fn measure(
        space: &Space,
        map: &FeatureMap,
        vectors: ArrayView2<f32>,
        recordings: &[ArrayView2<f64>],
        among: Array2<f64>,
        labels: &Labels,
    ) -> Option<Self> {
        let (count, class_count) = (space.landmarks.len(), labels.names().len());
        let mut indicators = Array2::zeros((class_count, count));
        for (mut row, members) in indicators.rows_mut().into_iter().zip(labels.members()) {
            members.iter().for_each(|&member| row[member] = 1.0);
            row -= members.len() as f64 / count as f64;
            row /= (members.len() as f64).sqrt();
        }
        let mut products = among.pow2() / -2.0;
        for axis in [Axis(0), Axis(1)] {
            products -= &products.mean_axis(axis)?.insert_axis(axis);
        }
        let factor = cholesky(products, RIDGE)?;
        let mut coefficients = indicators.clone();
        solve_lower(factor.view(), &mut coefficients);
        solve_upper(factor.view(), &mut coefficients);

        // Each of these rows adds up to 0, so the coordinates need no centring.
        let mixes = concatenate![Axis(0), indicators, coefficients];
        let mixes = mixes.as_standard_layout();
        let shares_of = |coordinates: Array2<f64>| {
            let sums = product(mixes.view(), coordinates.view());
            let (covariances, coefficients) = sums.view().split_at(Axis(0), class_count);
            (&covariances * &coefficients).sum_axis(Axis(0))
        };
        let shape = shares_of(space.shapes.select(Axis(0), &space.landmarks)).sum().max(0.0);
        let features = shares_of(vectors.select(Axis(0), &space.landmarks).mapv(f64::from));
        let features = map.shares(&(features * space.feature_factor).to_vec());
        let (channel, _) = argmax(features.channels.iter().copied().enumerate())?;
        let mut reliance = Self { shape, features, band: None };
        if reliance.tells(reliance.features.texture) {
            let series: Vec<_> = recordings.iter().map(|values| values.column(channel)).collect();
            let band = telling_band(&series, &labels.members());
            reliance.band =
                band.filter(|band| band.explained >= MIN_EXPLAINED).map(|band| (channel, band));
        }
        (class_count > 1).then_some(reliance)
    }

    fn parts(&self) -> [(&'static str, f64); 4] {
        let FeatureShares { texture, shapelets, duration, .. } = self.features;
        [
            ("shape", self.shape),
            ("shapelets", shapelets),
            ("texture", texture),
            ("duration", duration),
        ]
    }

    fn tells(&self, share: f64) -> bool {
        share >= MIN_NAMED_SHARE * self.parts().iter().map(|(_, share)| share).sum::<f64>()
    }

    /// `id_of` names a reference by its position.
    pub(crate) fn in_words(
        &self,
        channels: &[Channel],
        rate: Option<f64>,
        id_of: impl Fn(usize) -> String,
    ) -> Grounds {
        let FeatureShares { shapelets, shapelet, .. } = &self.features;
        let names = channels.iter().map(|channel| channel.name.as_str());
        Grounds {
            parts: as_shares(self.parts().into_iter()),
            channels: as_shares(names.zip(self.features.channels.iter().copied())),
            band: self.band.map(|(channel, band)| FrequencyBand {
                channel: channels[channel].name.clone(),
                low: band.low * rate.unwrap_or(1.0),
                high: band.high * rate.unwrap_or(1.0),
                unit: if rate.is_some() { "Hz" } else { "cycles a frame" }.to_owned(),
                explained: band.explained,
            }),
            shapelet: shapelet.as_ref().filter(|_| self.tells(*shapelets)).map(|piece| Shapelet {
                recording: id_of(piece.recording),
                start_frame: piece.first_frame + 1,
                end_frame: piece.end_frame,
                channels: piece.channels.iter().map(|&at| channels[at].name.clone()).collect(),
            }),
        }
    }
}

fn as_shares<'a>(weights: impl Iterator<Item = (&'a str, f64)> + Clone) -> BTreeMap<String, f64> {
    let total = weights.clone().map(|(_, weight)| weight).sum::<f64>().max(f64::MIN_POSITIVE);
    weights.map(|(name, weight)| (name.to_owned(), weight / total)).collect()
}

impl fmt::Display for FrequencyBand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { channel, low, high, unit, .. } = self;
        // Two significant digits tell an octave's ends apart.
        let decimals = (1.0 - low.log10().floor()).max(0.0) as usize;
        write!(f, "{low:.decimals$} to {high:.decimals$} {unit} in {channel}")
    }
}

impl fmt::Display for Shapelet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { recording, start_frame, end_frame, channels } = self;
        write!(f, "{} in frames {start_frame} to {end_frame} of {recording}", channels.join(", "))
    }
}
