use ndarray::{Array2, ArrayView2, s};
use nnksc_core::Seed;
use pulp::Simd;
use rand::RngExt;

use crate::bank::{Bank, Kind};
use crate::lanes::{KERNELS, Lanes, PerKernel, WithLanes, dispatch};
use crate::respond::{Slider, normalising_factor};
use crate::signal::Signal;
use crate::{FeatureMap, Training};

fn walks(lengths: &[usize], channels: usize) -> Vec<Array2<f64>> {
    let mut random = Seed(3).generator();
    let mut walk = |&frames: &usize| {
        let mut steps =
            Array2::from_shape_simple_fn((frames, channels), || random.random_range(-1.0..1.0));
        steps.accumulate_axis_inplace(ndarray::Axis(0), |before, step| *step += before);
        steps
    };
    lengths.iter().map(&mut walk).collect()
}

fn views(recordings: &[Array2<f64>]) -> Vec<ArrayView2<'_, f64>> {
    recordings.iter().map(|values| values.view()).collect()
}

fn fitted(recordings: &[Array2<f64>], turn: Option<f64>) -> (FeatureMap, Array2<f32>) {
    FeatureMap::fit(Training {
        recordings: &views(recordings),
        order: &Vec::from_iter(0..recordings.len()),
        turns: &vec![turn; recordings[0].ncols()],
        classes: None,
    })
}

struct Responses<'a>(&'a Bank, &'a Signal, &'a mut Vec<PerKernel>);

impl WithLanes for Responses<'_> {
    fn run<S: Simd, const N: usize>(self, zero: Lanes<S, N>) {
        let Self(bank, signal, responses) = self;
        responses.extend(Slider::default().respond(zero, bank, signal));
    }
}

/// The response to one window, by its definition.
fn plain_response(bank: &Bank, kernel: usize, mut window: Vec<f32>) -> f32 {
    let taps = bank.taps.iter().map(|tap| tap[kernel]);
    let Kind::Shapelet { is_normalised } = bank.kind else {
        return taps.zip(window).map(|(tap, point)| tap * point).sum();
    };
    if is_normalised {
        for series in window.chunks_mut(bank.length()) {
            let mean = series.iter().sum::<f32>() / series.len() as f32;
            series.iter_mut().for_each(|point| *point -= mean);
        }
        let factor =
            normalising_factor(window.iter().map(|point| point * point).sum(), window.len());
        window.iter_mut().for_each(|point| *point *= factor);
    }
    -taps.zip(window).map(|(tap, point)| (tap - point).powi(2)).sum::<f32>().sqrt()
}

#[test]
fn every_response_is_that_of_its_definition() {
    let (map, _) = fitted(&walks(&[90, 100, 110], 4), None);
    for recording in walks(&[1, 7, 61], 4) {
        let signal = Signal::new(recording.view(), &map.scales);
        for bank in &map.banks {
            let (mut responses, mut slider) = (Vec::new(), Slider::default());
            dispatch(Responses(bank, &signal, &mut responses));
            assert_eq!(slider.lay_out(bank, &signal), responses.len());
            for (position, response) in responses.iter().enumerate() {
                let (window, _) = slider.window(bank, position);
                let kernel = position % KERNELS;
                let plain = plain_response(bank, kernel, window);
                assert!((response[kernel] - plain).abs() < 0.02, "{} {plain}", response[kernel]);
            }
        }
    }
}

#[test]
fn a_training_recording_gets_its_vector_again_and_odd_ones_get_finite_vectors() {
    let mut recordings = walks(&[1, 2, 30, 31, 400], 2);
    let (map, vectors) = fitted(&recordings, None);
    assert!(map.fits(2) && !map.fits(1));
    assert_eq!(map.vectors(&views(&recordings), 8).slice(s![..5, ..]), vectors);

    recordings[2].fill(0.0);
    recordings[3] *= 1e200;
    assert!(map.vectors(&views(&recordings), 5).iter().all(|feature| feature.is_finite()));
}

#[test]
fn neither_a_channels_unit_nor_a_whole_turn_changes_a_vector() {
    let mut recordings = walks(&[50, 60, 70, 80], 2);
    let (map, vectors) = fitted(&recordings, Some(360.0));
    let turned = &recordings[1] + 720.0;
    let apart = |a: ArrayView2<f32>, b: ArrayView2<f32>| (&a - &b).pow2().sum();
    assert!(apart(map.vectors(&[turned.view()], 1).view(), vectors.slice(s![1..2, ..])) < 1e-6);

    recordings.iter_mut().for_each(|values| values.column_mut(0).mapv_inplace(|mm| mm / 1024.0));
    let (_, in_other_unit) = fitted(&recordings, Some(360.0));
    assert!(apart(in_other_unit.view(), vectors.view()) < 1e-6);
}
