//! The typical movement of some recordings, and each recording on its phases.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, Progress, Result};
use rayon::prelude::*;

use crate::angles::{bring_near, mean_directions};
use crate::curves::{PHASES, even_shares, mean_and_spread, sampled};
use crate::shape::Shape;
use crate::warp::{self, POSITIONS};

/// How often recordings are aligned, each time with what the last alignment showed.
const ROUNDS: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Alignment {
    /// Each recording is warped smoothly, all its channels together.
    #[default]
    Dtw,
    /// Each recording is stretched evenly.
    Linear,
}

impl Alignment {
    pub const ALL: [Self; 2] = [Self::Dtw, Self::Linear];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dtw => "dtw",
            Self::Linear => "linear",
        }
    }
}

/// A recording on the phases of a template.
#[derive(Clone, Debug, PartialEq)]
pub struct Aligned {
    /// Its values in their own units, as phases × channels. An angle is within half a turn of the
    /// template's, so the two can be subtracted.
    pub values: Array2<f64>,
    /// For each phase, the share of the recording that has passed.
    pub warp: Vec<f64>,
}

impl Aligned {
    /// The frames that some phases lie in, of a recording with so many. There is at least one.
    pub fn frames(&self, phases: &Range<usize>, frames: usize) -> Range<usize> {
        let frame = |phase: usize| (self.warp[phase] * (frames - 1) as f64).round() as usize;
        frame(phases.start)..frame(phases.end - 1) + 1
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    /// For each channel that is an angle, the size of a whole turn.
    pub turns: Vec<Option<f64>>,
    /// The mean of the aligned recordings, as phases × channels.
    pub mean: Array2<f64>,
    /// Their standard deviation, which is 0 in a constant channel.
    pub spread: Array2<f64>,
    /// What recordings are warped by. Linear alignment has none.
    pub shape: Option<Shape>,
}

impl Template {
    /// Aligns at least one recording, each as frames × channels with no gaps and with its angles
    /// unwrapped. Gives the template, and each recording on it.
    pub fn fit(
        recordings: &[ArrayView2<f64>],
        channels: &[Channel],
        alignment: Alignment,
        progress: &dyn Progress,
    ) -> Result<(Self, Vec<Aligned>)> {
        let turns: Vec<_> = channels.iter().map(|channel| channel.kind.turn()).collect();
        let mut warps = vec![even_shares(PHASES); recordings.len()];
        let (mut curves, mut centre) = on_phases(recordings, &warps, &turns);
        if alignment == Alignment::Dtw {
            progress.start("aligning", (ROUNDS * recordings.len()) as u64);
            for _ in 0..ROUNDS {
                let shape = Shape::of(&curves);
                let matcher = shape.matcher();
                let around = sampled(centre.view(), &even_shares(POSITIONS));
                let warp_of = |(recording, curves): (&ArrayView2<f64>, _)| {
                    progress.check()?;
                    progress.advance(1);
                    let positions = on_positions(*recording, around.view(), &turns);
                    Ok(matcher.warp_of(positions.view(), curves))
                };
                warps = recordings.par_iter().zip(&curves).map(warp_of).collect::<Result<_>>()?;
                warp::centre(&mut warps);
                (curves, centre) = on_phases(recordings, &warps, &turns);
            }
            progress.finish();
        }
        let shape = (alignment == Alignment::Dtw).then(|| Shape::of(&curves));
        let (mean, spread) = mean_and_spread(curves.iter());
        let aligned = curves.into_iter().zip(warps).map(|(values, warp)| Aligned { values, warp });
        Ok((Self { turns, mean, spread, shape }, aligned.collect()))
    }

    /// Aligns a further recording, which has the template's channels.
    pub fn align(&self, recording: ArrayView2<f64>) -> Aligned {
        let under = |warp: Vec<f64>| {
            let mut values = sampled(recording, &warp);
            bring_near(&mut values, self.mean.view(), &self.turns);
            Aligned { values, warp }
        };
        let stretched = under(even_shares(PHASES));
        let Some(shape) = &self.shape else { return stretched };
        let (matcher, around) =
            (shape.matcher(), sampled(self.mean.view(), &even_shares(POSITIONS)));
        let positions = on_positions(recording, around.view(), &self.turns);
        (0..ROUNDS)
            .fold(stretched, |so_far, _| under(matcher.warp_of(positions.view(), &so_far.values)))
    }
}

/// Each recording under its warp, and the centre that their angles were brought near to.
fn on_phases(
    recordings: &[ArrayView2<f64>],
    warps: &[Vec<f64>],
    turns: &[Option<f64>],
) -> (Vec<Array2<f64>>, Array2<f64>) {
    let pairs = recordings.par_iter().zip(warps);
    let mut curves: Vec<_> = pairs.map(|(recording, warp)| sampled(*recording, warp)).collect();
    let centre = mean_directions(&curves, turns);
    curves.par_iter_mut().for_each(|curves| bring_near(curves, centre.view(), turns));
    (curves, centre)
}

/// A recording at every position that a phase can be matched with. The centre has as many.
fn on_positions(
    recording: ArrayView2<f64>,
    centre: ArrayView2<f64>,
    turns: &[Option<f64>],
) -> Array2<f64> {
    let mut positions = sampled(recording, &even_shares(POSITIONS));
    bring_near(&mut positions, centre, turns);
    positions
}
