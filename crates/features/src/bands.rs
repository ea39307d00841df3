//! Finds the frequencies at which classes differ most in one channel.

use std::f64::consts::{SQRT_2, TAU};

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

/// The highest band's centre, in cycles for each frame. Its octave ends at half the rate.
const HIGHEST: f64 = 0.5 / SQRT_2;
/// A band is tried only if the usual recording holds so many of its cycles.
const MIN_CYCLES: f64 = 3.0;
/// A filter of this quality passes half an octave.
const QUALITY: f64 = 2.9;
/// A band with less than this share of the strongest one's power counts as silent.
const SILENT_BELOW: f64 = 1e-9;

/// An octave, in cycles for each frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub low: f64,
    pub high: f64,
    /// The share of the variance of its logarithmic power that lies between the classes.
    pub explained: f64,
}

/// The power of some series in bands that lie half an octave apart.
pub struct Spectra {
    /// The bands' centres in cycles for each frame, from the highest down.
    pub centres: Vec<f64>,
    /// For each series, its mean power in each band.
    pub powers: Vec<Vec<f64>>,
}

impl Spectra {
    /// There must be at least one series.
    pub fn of(series: &[ArrayView1<f64>]) -> Self {
        let usual_frames = series.iter().map(|values| values.len()).sum::<usize>() / series.len();
        let centres = std::iter::successors(Some(HIGHEST), |centre| Some(centre / SQRT_2));
        let centres: Vec<_> =
            centres.take_while(|centre| centre * usual_frames as f64 >= MIN_CYCLES).collect();
        Self { powers: series.iter().map(|&values| powers(values, &centres)).collect(), centres }
    }
}

/// `classes` has the positions of each class's series. There is none where nothing moves.
pub fn telling_band(series: &[ArrayView1<f64>], classes: &[Vec<usize>]) -> Option<Band> {
    let Spectra { centres, powers } = Spectra::of(series);
    let floor = SILENT_BELOW * powers.iter().flatten().copied().fold(0.0, f64::max);

    let rate = |(band, centre): (usize, &f64)| {
        let levels: Vec<_> = powers.iter().map(|powers| (powers[band] + floor).ln()).collect();
        let mean = levels.iter().sum::<f64>() / levels.len() as f64;
        let of_class = |members: &Vec<usize>| {
            let sum: f64 = members.iter().map(|&member| levels[member] - mean).sum();
            sum * sum / members.len() as f64
        };
        let between: f64 = classes.iter().map(of_class).sum();
        let explained = between / levels.iter().map(|level| (level - mean).powi(2)).sum::<f64>();
        // A band's neighbours hear it too, so a difference must be large as well as sure.
        let merit = between * explained;
        let band = Band { low: centre / SQRT_2, high: centre * SQRT_2, explained };
        merit.is_finite().then_some((band, merit))
    };
    let rated = centres.iter().enumerate().filter_map(rate);
    rated.max_by(|(_, a), (_, b)| a.total_cmp(b)).map(|(band, _)| band)
}

/// The mean power that two band-pass filters in a row let through, for each centre.
fn powers(values: ArrayView1<f64>, centres: &[f64]) -> Vec<f64> {
    let mut filters: Vec<_> = centres.iter().map(|&centre| [BandPass::new(centre); 2]).collect();
    let mut sums = vec![0.0; centres.len()];
    for value in values {
        for ([first, second], sum) in filters.iter_mut().zip(&mut sums) {
            *sum += second.step(first.step(value - values[0])).powi(2);
        }
    }
    sums.into_iter().map(|sum| sum / values.len() as f64).collect()
}

/// A biquad with a gain of 1 at its centre.
#[derive(Clone, Copy)]
struct BandPass {
    gain: f64,
    feedback: [f64; 2],
    state: [f64; 2],
}

impl BandPass {
    fn new(centre: f64) -> Self {
        let (sine, cosine) = (TAU * centre).sin_cos();
        let damping = sine / (2.0 * QUALITY);
        let feedback = [2.0 * cosine, damping - 1.0].map(|term| term / (1.0 + damping));
        Self { gain: damping / (1.0 + damping), feedback, state: [0.0; 2] }
    }

    fn step(&mut self, input: f64) -> f64 {
        let output = self.gain * input + self.state[0];
        self.state = [
            self.state[1] + self.feedback[0] * output,
            self.feedback[1] * output - self.gain * input,
        ];
        output
    }
}
