//! The signals that filters look at. None depends on the place in the room or on a take's mean.

use std::f64::consts::TAU;
use std::iter;
use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use nnksc_core::{Channel, Generator, Kind};
use rand::seq::{IndexedRandom, SliceRandom};
use serde::{Deserialize, Serialize};

/// So many pairs of points have their distance measured.
const MAX_PAIRS: usize = 100;
/// For every so many other signals, a filter has one chance to draw the body's travel.
const SIGNALS_PER_TRAVEL: usize = 4;
/// A deviation below this share of a signal's mean is rounding noise.
const CONSTANT_BELOW: f64 = 1e-12;
/// Values are held within so many deviations, so that a wild one overflows nothing in f32.
const MAX_DEVIATIONS: f64 = 1e6;

/// The numbers are columns of the take, and a point is a column for each of its axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Source {
    Value(usize),
    /// The sine of an angle that has been turned further by `lead` radians.
    Wave {
        column: usize,
        turn: f64,
        lead: f64,
    },
    /// A coordinate, measured from the middle of its group in the same frame.
    Pose {
        column: usize,
        group: usize,
    },
    /// How far the middle of a group has moved since the frame before.
    Travel {
        group: usize,
    },
    Distance([Vec<usize>; 2]),
    /// The root of a point's speed, which tells small movements apart as well as large ones.
    Speed(Vec<usize>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Signal {
    source: Source,
    mean: f64,
    /// It takes the signal to deviation 1 in training, and is 0 for a constant one.
    factor: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Signals {
    /// The columns of each group share an origin that means nothing.
    groups: Vec<Vec<usize>>,
    signals: Vec<Signal>,
}

/// Some frames of a take. Beyond its ends the first and the last frame go on.
#[derive(Clone, Copy)]
pub(crate) struct Excerpt<'a> {
    pub values: ArrayView2<'a, f64>,
    /// The take's frame that the values begin with.
    pub first: usize,
}

impl Excerpt<'_> {
    fn frame(&self, frame: isize) -> Vec<f64> {
        let row = (frame - self.first as isize).clamp(0, self.values.nrows() as isize - 1);
        self.values.row(row as usize).to_vec()
    }
}

impl Signals {
    /// They are in their own units until they are standardised.
    pub fn new(channels: &[Channel], random: &mut Generator) -> Self {
        let of_kind = |kind| -> Vec<_> {
            (0..channels.len()).filter(|&column| channels[column].kind == kind).collect()
        };
        let mut axes: Vec<_> = (0..3).map(|axis| of_kind(Kind::Position(axis))).collect();
        axes.retain(|columns| !columns.is_empty());
        let headings = of_kind(Kind::Heading).into_iter().map(|column| vec![column]);
        let groups: Vec<_> = axes.iter().cloned().chain(headings).collect();

        let mut sources = Vec::new();
        for (column, channel) in channels.iter().enumerate() {
            let group = groups.iter().position(|group| group.contains(&column));
            match (group, channel.kind.turn()) {
                (Some(group), _) => sources.push(Source::Pose { column, group }),
                (None, Some(turn)) => {
                    sources.extend([0.0, TAU / 4.0].map(|lead| Source::Wave {
                        column,
                        turn,
                        lead,
                    }));
                }
                (None, None) => sources.push(Source::Value(column)),
            }
        }
        sources.extend((0..groups.len()).map(|group| Source::Travel { group }));

        let points = points_of(&axes);
        let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
        let mut pairs: Vec<_> = pairs.collect();
        pairs.shuffle(random);
        let distance = |pair: &[usize; 2]| Source::Distance(pair.map(|at| points[at].clone()));
        sources.extend(pairs.iter().take(MAX_PAIRS).map(distance));
        sources.extend(points.into_iter().map(Source::Speed));

        let signals = sources.into_iter().map(|source| Signal { source, mean: 0.0, factor: 1.0 });
        Self { groups, signals: signals.collect() }
    }

    /// Gives each signal mean 0 and deviation 1 in some frames, of which there is at least one.
    pub fn standardise<'a>(&mut self, frames: impl Iterator<Item = (Excerpt<'a>, usize)>) {
        let mut values = Vec::new();
        for (take, frame) in frames {
            let frame = frame as isize;
            self.each_frame(take, frame..frame + 1, |_, signals| values.extend_from_slice(signals));
        }
        let count = self.signals.len();
        let values = ArrayView2::from_shape((values.len() / count, count), &values);
        let values = values.expect("each frame gave every signal");
        for (signal, values) in self.signals.iter_mut().zip(values.columns()) {
            let (mean, deviation) = (values.mean().unwrap_or_default(), values.std(0.0));
            let varies = deviation > CONSTANT_BELOW * mean.abs() && deviation.is_normal();
            (signal.mean, signal.factor) =
                if varies { (mean, 1.0 / deviation) } else { (0.0, 0.0) };
        }
    }

    /// Gives a way to draw a signal that varies. Travel has few signals, but tells much.
    pub fn lottery(&self) -> impl Fn(&mut Generator) -> usize + use<> {
        let varying = (0..self.count()).filter(|&signal| self.signals[signal].factor > 0.0);
        let (travel, mut lots): (Vec<_>, Vec<_>) = varying
            .partition(|&signal| matches!(self.signals[signal].source, Source::Travel { .. }));
        let chances = (lots.len() / SIGNALS_PER_TRAVEL).div_ceil(travel.len().max(1)).max(1);
        lots.extend(iter::repeat_n(travel, chances).flatten());
        move |random| lots.choose(random).copied().unwrap_or_default()
    }

    pub fn count(&self) -> usize {
        self.signals.len()
    }

    /// Each signal in a row. It also reads the frame before the first.
    pub fn of(&self, take: Excerpt, frames: Range<isize>) -> Array2<f32> {
        let mut rows = Array2::zeros((self.count(), frames.len()));
        self.each_frame(take, frames, |position, values| {
            let cells = rows.column_mut(position).into_iter().zip(values).zip(&self.signals);
            for ((cell, value), Signal { mean, factor, .. }) in cells {
                let scaled = ((value - mean) * factor).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS);
                *cell = if scaled.is_nan() { 0.0 } else { scaled as f32 };
            }
        });
        rows
    }

    fn each_frame(
        &self,
        take: Excerpt,
        frames: Range<isize>,
        mut take_in: impl FnMut(usize, &[f64]),
    ) {
        let mut before = Moment::new(take.frame(frames.start - 1), &self.groups);
        let mut values = Vec::with_capacity(self.count());
        for (position, frame) in frames.enumerate() {
            let now = Moment::new(take.frame(frame), &self.groups);
            values.clear();
            values.extend(self.signals.iter().map(|signal| signal.source.at(&before, &now)));
            take_in(position, &values);
            before = now;
        }
    }

    /// Whether signals that were read from a file can be taken from so many channels.
    pub fn fit(&self, channel_count: usize) -> bool {
        let are_columns = |columns: &[usize]| columns.iter().all(|&column| column < channel_count);
        let fits = |signal: &Signal| match &signal.source {
            Source::Value(column) | Source::Wave { column, .. } => *column < channel_count,
            Source::Pose { column, group } => *column < channel_count && *group < self.groups.len(),
            Source::Travel { group } => *group < self.groups.len(),
            Source::Distance(points) => points.iter().all(|point| are_columns(point)),
            Source::Speed(point) => are_columns(point),
        };
        self.groups.iter().all(|group| are_columns(group)) && self.signals.iter().all(fits)
    }
}

/// The first coordinates on each axis make the first point, and so on. Where a study has left out
/// single coordinates, there are no points.
fn points_of(axes: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let count = axes.first().map_or(0, Vec::len);
    let are_whole = axes.iter().all(|columns| columns.len() == count);
    let point = |point: usize| axes.iter().map(|columns| columns[point]).collect();
    (0..if are_whole { count } else { 0 }).map(point).collect()
}

/// One frame, with the middle of each group.
struct Moment {
    values: Vec<f64>,
    middles: Vec<f64>,
}

impl Moment {
    fn new(values: Vec<f64>, groups: &[Vec<usize>]) -> Self {
        let middle = |group: &Vec<usize>| {
            group.iter().map(|&column| values[column]).sum::<f64>() / group.len() as f64
        };
        Self { middles: groups.iter().map(middle).collect(), values }
    }

    /// The distance from one of its points to a point of `other`.
    fn distance(&self, point: &[usize], other: &Self, other_point: &[usize]) -> f64 {
        let columns = point.iter().zip(other_point);
        columns.map(|(&a, &b)| (self.values[a] - other.values[b]).powi(2)).sum::<f64>().sqrt()
    }
}

impl Source {
    fn at(&self, before: &Moment, now: &Moment) -> f64 {
        match self {
            Self::Value(column) => now.values[*column],
            Self::Wave { column, turn, lead } => libm::sin(now.values[*column] * TAU / turn + lead),
            Self::Pose { column, group } => now.values[*column] - now.middles[*group],
            Self::Travel { group } => now.middles[*group] - before.middles[*group],
            Self::Distance([a, b]) => now.distance(a, now, b),
            Self::Speed(point) => now.distance(point, before, point).sqrt(),
        }
    }
}
