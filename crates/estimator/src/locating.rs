//! What is compared when a query is looked for in prepared takes.
//!
//! A view treats a segment as a whole, as z-scores do. Here the segments are yet to be found, so a
//! frame's signal depends only on the frames near it. Plain channels in one unit stay as they are.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, CowArray, Ix2, s};
use nnksc_core::{Channel, Kind, Progress, Result};
use nnksc_dtw::{Level, Occurrence};
use nnksc_segment::Treatment;
use rayon::prelude::*;

/// A speed is measured from this share of the query's length before a frame to as much after it.
const SPEED_REACH: f64 = 0.1;

/// Some `frames` of a prepared recording, which are looked for.
#[derive(Clone)]
pub struct Query<'a> {
    pub recording: ArrayView2<'a, f64>,
    pub frames: Range<usize>,
    /// The channels of the recording, and of the takes.
    pub channels: &'a [Channel],
}

/// Frames × columns, with the channel that each column stands for.
struct Signal<'a> {
    values: CowArray<'a, f64, Ix2>,
    channels: Vec<Channel>,
}

impl Query<'_> {
    /// The `top` best matches in some takes, which do not overlap.
    pub fn occurrences(
        &self,
        takes: &[ArrayView2<f64>],
        top: usize,
        level: Level,
        progress: &dyn Progress,
    ) -> Result<Vec<Occurrence>> {
        let Signal { values: mut query, channels } = self.signal(self.recording.view());
        let mut takes: Vec<_> =
            takes.par_iter().map(|take| self.signal(take.view()).values).collect();
        if let Some(factors) = unit_factors(&takes, &channels) {
            query *= &factors;
            takes.par_iter_mut().for_each(|take| *take *= &factors);
        }
        let takes: Vec<_> = takes.iter().map(|take| take.view()).collect();
        nnksc_dtw::occurrences(
            query.slice(s![self.frames.clone(), ..]),
            &takes,
            top,
            level,
            progress,
        )
    }

    /// Takes the room out, and makes each angle a point on a circle.
    fn signal<'v>(&self, values: ArrayView2<'v, f64>) -> Signal<'v> {
        let Signal { mut values, channels } = self.without_room(values);
        let columns_of = |channel: &Channel| {
            vec![channel.clone(); Treatment::default().width(std::slice::from_ref(channel))]
        };
        if channels.iter().any(|channel| channel.kind.turn().is_some()) {
            values = Treatment::default().apply(values.view(), &channels).into_owned().into();
        }
        Signal { values, channels: channels.iter().flat_map(columns_of).collect() }
    }

    /// Points are measured from their centre in each frame. That centre, and each heading, give way
    /// to their speeds.
    fn without_room<'v>(&self, values: ArrayView2<'v, f64>) -> Signal<'v> {
        let mut values = CowArray::from(values);
        let mut channels = self.channels.to_vec();
        let of_kind = |kind| {
            Vec::from_iter((0..self.channels.len()).filter(|&at| self.channels[at].kind == kind))
        };
        for column in of_kind(Kind::Heading) {
            let speeds = self.speeds(values.column(column));
            values.column_mut(column).assign(&speeds);
            channels[column].kind = Kind::Plain;
        }
        let mut travel = Vec::new();
        for columns in (0..3).map(|axis| of_kind(Kind::Position(axis))) {
            let Some(centre) = values.select(Axis(1), &columns).mean_axis(Axis(1)) else {
                continue;
            };
            for &column in &columns {
                values.column_mut(column).scaled_add(-1.0, &centre);
                channels[column].kind = Kind::Plain;
            }
            // The centre counts for all the points that move with it.
            travel.push(self.speeds(centre.view()) * (columns.len() as f64).sqrt());
            channels.push(channels[columns[0]].clone());
        }
        if !travel.is_empty() {
            let width = self.channels.len();
            let value = |(frame, column): (usize, usize)| match column.checked_sub(width) {
                Some(axis) => travel[axis][frame],
                None => values[[frame, column]],
            };
            values = Array2::from_shape_fn((values.nrows(), channels.len()), value).into();
        }
        Signal { values, channels }
    }

    /// Each speed is as large as the standard deviation of the way that it makes during the query.
    fn speeds(&self, way: ArrayView1<f64>) -> Array1<f64> {
        let length = self.frames.len() as f64;
        let reach = (SPEED_REACH * length).ceil() as usize;
        Array1::from_shape_fn(way.len(), |frame| {
            // Reaching further to one side would shift a query's ends in time.
            let reach = reach.min(frame).min(way.len() - 1 - frame).max(1);
            let (before, after) = (frame.saturating_sub(reach), (frame + reach).min(way.len() - 1));
            let per_frame = (way[after] - way[before]) / (after - before).max(1) as f64;
            per_frame * length / 12f64.sqrt()
        })
    }
}

/// Factors that make the columns of each unit and sensor vary as much in the takes as those of the
/// first do. Millimetres would otherwise drown volts. With one unit and sensor there are none.
fn unit_factors(takes: &[CowArray<f64, Ix2>], channels: &[Channel]) -> Option<Array1<f64>> {
    let are_alike = |a: &Channel, b: &Channel| a.unit == b.unit && a.sensor == b.sensor;
    if channels.iter().all(|channel| are_alike(channel, &channels[0])) {
        return None;
    }
    let squares = takes.iter().map(|take| take.var_axis(Axis(0), 0.0) * take.nrows() as f64);
    let squares = squares.reduce(|sum, squares| sum + squares)?;
    let spread_of = |channel: &Channel| {
        let alike = channels.iter().zip(&squares).filter(|(other, _)| are_alike(channel, other));
        let alike = Array1::from_iter(alike.map(|(_, &square)| square));
        alike.mean().unwrap_or(0.0).sqrt()
    };
    let spreads = Array1::from_iter(channels.iter().map(spread_of));
    let first = *spreads.iter().find(|&&spread| spread > 0.0)?;
    Some(spreads.mapv(|spread| if spread > 0.0 { first / spread } else { 1.0 }))
}
