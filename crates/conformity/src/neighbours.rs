//! How far a recording is, over all its channels, from the class's recordings that are most like it.
//!
//! A mean would not do here, as a class may be done in several ways: with the left leg or the right.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use nnksc_compare::{Template, unwrap_near};
use nnksc_segment::thinned;
use rayon::prelude::*;

use crate::statistics::median;

/// Curves are compared by their means over so many equal parts of the movement.
const PARTS: usize = 16;
/// So many of the nearest recordings count.
const NEIGHBOURS: usize = 5;
/// Beyond about this share of its usual gap, a channel counts by the gap's logarithm. Many joints
/// that are a little off then outweigh one that the camera lost.
const KNEE: f64 = 0.2;
/// A gap between two curves is usual up to at least so many resolutions.
const MIN_GAP: f64 = 3.0;
/// A channel's size has this share of its resolution added, so that a still one has a logarithm.
const MIN_SIZE: f64 = 0.25;
/// A gap between the logarithms of two sizes is usual up to at least this.
const MIN_SIZE_GAP: f64 = 0.15;
/// The same for two shapes, each of which has a size of 1.
const MIN_SHAPE_GAP: f64 = 0.45;
/// The usual gaps are those between recordings that lie these shares of the list apart.
const PARTNERS: [f64; 3] = [0.25, 0.35, 0.5];

/// What is compared of a recording.
pub(crate) struct Profile {
    /// Each channel's mean.
    levels: Array1<f64>,
    /// Channels × parts, less the levels.
    courses: Array2<f64>,
    /// The same, each over its standard deviation.
    shapes: Array2<f64>,
    /// The logarithm of each channel's standard deviation.
    sizes: Array1<f64>,
}

/// The squared gaps between two recordings in one channel: in values, course, shape and size.
type Gaps = [f64; 4];

pub(crate) struct Neighbours {
    profiles: Vec<Profile>,
    /// For each channel.
    usual_gaps: Vec<Gaps>,
    weights: Array1<f64>,
}

impl Profile {
    /// The sizes come from every frame of the `recording`, since its curves may miss a tremor.
    pub fn new(
        recording: ArrayView2<f64>,
        mut curves: Array2<f64>,
        template: &Template,
        resolutions: &Array1<f64>,
    ) -> Self {
        // An angle that is half a turn from the template's has been cut there.
        unwrap_near(&mut curves, template.mean.view(), &template.turns);
        let parts = thinned(curves.into(), PARTS);
        let levels = parts.mean_axis(Axis(0)).expect("there are phases");
        let courses = (&parts - &levels).t().as_standard_layout().into_owned();
        let sizes = (recording.std_axis(Axis(0), 0.0) + MIN_SIZE * resolutions).ln();
        let deviations = courses.std_axis(Axis(1), 0.0) + MIN_SIZE * resolutions;
        let shapes = &courses / &deviations.insert_axis(Axis(1));
        Self { levels, courses, shapes, sizes }
    }

    fn gaps<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Gaps> {
        let in_courses = mean_squared_gaps(&self.courses, &other.courses);
        let in_shapes = mean_squared_gaps(&self.shapes, &other.shapes);
        in_courses.zip(in_shapes).enumerate().map(|(channel, (in_course, in_shape))| {
            let in_level = (self.levels[channel] - other.levels[channel]).powi(2);
            let in_size = (self.sizes[channel] - other.sizes[channel]).powi(2);
            [in_level + in_course, in_course, in_shape, in_size]
        })
    }
}

/// For each channel of two arrays of channels × parts.
fn mean_squared_gaps<'a>(a: &'a Array2<f64>, b: &'a Array2<f64>) -> impl Iterator<Item = f64> {
    let [(a, _), (b, _)] =
        [a, b].map(|parts| parts.as_slice().expect("it is row-major").as_chunks::<PARTS>());
    let squares = |(a, b): (&[f64; PARTS], &[f64; PARTS])| {
        a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>()
    };
    a.iter().zip(b).map(squares).map(|sum| sum / PARTS as f64)
}

impl Neighbours {
    /// There are two profiles or more.
    pub fn new(profiles: Vec<Profile>, resolutions: &Array1<f64>, weights: Array1<f64>) -> Self {
        let count = profiles.len();
        let shifts = PARTNERS.map(|share| ((share * count as f64) as usize).max(1));
        let pairs = shifts
            .iter()
            .flat_map(|shift| (0..count).map(move |first| (first, (first + shift) % count)));
        let gaps: Vec<Vec<Gaps>> =
            pairs.map(|(a, b)| profiles[a].gaps(&profiles[b]).collect()).collect();
        let usual = |(channel, resolution): (usize, &f64)| {
            let least = [MIN_GAP * resolution, MIN_GAP * resolution, MIN_SHAPE_GAP, MIN_SIZE_GAP];
            std::array::from_fn(|kind| {
                median(gaps.iter().map(|pair| pair[channel][kind])) + least[kind].powi(2)
            })
        };
        Self { usual_gaps: resolutions.iter().enumerate().map(usual).collect(), profiles, weights }
    }

    pub fn distance(&self, profile: &Profile) -> f64 {
        self.distance_among(profile, self.profiles.iter())
    }

    /// Each recording's distance from the other units, unit by unit.
    pub fn held_out_distances(&self, units: &[Vec<usize>]) -> Vec<f64> {
        let members = Vec::from_iter(
            units.iter().flat_map(|unit| unit.iter().map(move |&member| (member, unit))),
        );
        let distance = |&(member, unit): &(usize, &Vec<usize>)| {
            let others =
                (0..self.profiles.len()).filter(|other| unit.binary_search(other).is_err());
            self.distance_among(&self.profiles[member], others.map(|other| &self.profiles[other]))
        };
        members.par_iter().map(distance).collect()
    }

    fn distance_among<'a>(
        &self,
        profile: &Profile,
        others: impl Iterator<Item = &'a Profile>,
    ) -> f64 {
        let of_channel = |(gaps, usual): (Gaps, &Gaps)| {
            gaps.iter()
                .zip(usual)
                .map(|(gap, usual)| 1.0 + gap / (KNEE * usual))
                .product::<f64>()
                .ln()
        };
        let to = |other| {
            let of_channels = profile.gaps(other).zip(&self.usual_gaps).map(of_channel);
            of_channels.zip(&self.weights).map(|(distance, weight)| weight * distance).sum::<f64>()
        };
        let mut distances = Vec::from_iter(others.map(to));
        distances.sort_by(f64::total_cmp);
        distances.truncate(NEIGHBOURS);
        distances.iter().sum::<f64>() / distances.len() as f64
    }
}
