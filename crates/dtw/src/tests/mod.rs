//! Seeded property tests of the kernel against the oracle.

mod subsequence;

use std::sync::atomic::{AtomicU64, Ordering};

use ndarray::{Array2, ArrayView2, array};
use nnksc_core::{Block, Distance, Generator, Progress, Seed, Silent};
use pulp::{Simd, WithSimd};
use rand::RngExt;

use crate::pairwise::Pairwise;
use crate::real::Real;
use crate::series::Series;
use crate::task::{BatchWidth, Costs, Task};
use crate::{Level, Precision, Radius, Settings, Warping, distances, oracle, work};

fn run(series: &[Array2<f64>], block: &Block, settings: Settings, level: Level) -> Vec<Distance> {
    let views: Vec<_> = series.iter().map(|array| array.view()).collect();
    distances(&views, block, settings, level, &Silent).unwrap()
}

/// The distance at every level and in both orders, which must all have the same bits.
fn distance(a: &Array2<f64>, b: &Array2<f64>, settings: Settings) -> f64 {
    let series = [a.clone(), b.clone()];
    let mut found = Vec::new();
    for level in Level::available() {
        for order in [vec![0, 1], vec![1, 0]] {
            found.extend(run(&series, &Block::Triangle(order), settings, level));
        }
    }
    assert!(found.iter().all(|distance| distance.0.to_bits() == found[0].0.to_bits()), "{found:?}");
    found[0].0
}

fn channel(values: &[f64]) -> Array2<f64> {
    ArrayView2::from_shape((values.len(), 1), values).unwrap().to_owned()
}

fn banded(radius: usize) -> Settings {
    Settings { radius: Some(Radius::Frames(radius)), ..Settings::default() }
}

fn random_case(random: &mut Generator, count: usize) -> (Vec<Array2<f64>>, Settings) {
    let channels = [1, 1, 2, 3, 5, 9, 17][random.random_range(0..7)];
    let longest = random.random_range(1..45);
    let shortest = if random.random_bool(0.3) { longest } else { random.random_range(1..=longest) };
    // Far from 0, the fast form must hand over to the plain one.
    let offset = [0.0, 0.0, 30.0, 300.0, 1e4, 1e8][random.random_range(0..6)];
    let series = (0..count).map(|_| {
        let shape = (random.random_range(shortest..=longest), channels);
        Array2::from_shape_simple_fn(shape, || offset + random.random_range(-1.0..1.0))
    });
    let series = series.collect();
    let warping = if random.random_bool(0.3) { Warping::Independent } else { Warping::Dependent };
    let radius = random.random_bool(0.6).then(|| match random.random_range(0..18) {
        frames @ ..12 => Radius::Frames(frames),
        draw => Radius::Percent(7 * (draw - 12) as u8),
    });
    (series, Settings { warping, radius, ..Settings::default() })
}

#[test]
fn every_level_agrees_with_the_oracle_and_has_the_same_bits() {
    for case in 0..400 {
        let mut random = Seed(case).generator();
        let count = random.random_range(2..22);
        let (series, settings) = random_case(&mut random, count);
        let cut = random.random_range(1..count);
        let block = match case % 2 {
            0 => Block::Triangle((0..count).collect()),
            _ => Block::Rectangle { rows: (0..cut).collect(), columns: (cut..count).collect() },
        };
        let fastest = run(&series, &block, settings, Level::fastest());
        assert_eq!(fastest.len(), block.pair_count());
        for ((a, b), found) in block.pairs().zip(&fastest) {
            let expected = oracle::cost(series[a].view(), series[b].view(), settings).distance().0;
            assert!(
                (found.0 - expected).abs() <= 5e-10 * expected,
                "case {case}: {found:?}, {expected}"
            );
        }
        for level in Level::available() {
            assert_eq!(run(&series, &block, settings, level), fastest, "case {case}, {level}");
        }
    }
}

#[test]
fn single_precision_stays_close_at_any_offset_and_scale() {
    for case in 0..200 {
        let (mut series, exact) = random_case(&mut Seed(case).generator(), 19);
        series
            .iter_mut()
            .for_each(|array| *array *= [1.0, 1.0, 1.0, 1e-30, 1e30][case as usize % 5]);
        let block = Block::Triangle((0..19).collect());
        let settings = Settings { precision: Precision::F32, ..exact };
        let found = run(&series, &block, settings, Level::fastest());
        for (found, expected) in found.iter().zip(run(&series, &block, exact, Level::fastest())) {
            assert!(
                (found.0 - expected.0).abs() <= 1e-3 * expected.0,
                "case {case}: {found:?} {expected:?}"
            );
        }
        assert_eq!(distance(&series[1], &series[0], settings), found[0].0, "case {case}");
        for level in Level::available() {
            assert_eq!(run(&series, &block, settings, level), found, "case {case} with {level}");
        }
    }
}

#[test]
fn a_distance_does_not_depend_on_its_block_or_its_order() {
    for case in 0..100 {
        let (series, settings) = random_case(&mut Seed(case).generator(), 11);
        let block = Block::Triangle((0..11).collect());
        for ((a, b), together) in
            block.pairs().zip(run(&series, &block, settings, Level::fastest()))
        {
            assert_eq!(distance(&series[a], &series[b], settings), together.0, "case {case}");
        }
    }
}

/// Runs the layouts of AVX-512 and NEON in software, so that every machine tests them.
#[test]
fn other_vector_widths_give_the_same_bits() {
    fn check(simd: impl Simd) {
        for case in 0..150 {
            let width = BatchWidth::<f64>(std::marker::PhantomData).with_simd(simd);
            let (arrays, settings) = random_case(&mut Seed(case).generator(), width + 3);
            let series: Vec<_> =
                arrays.iter().map(|array| Series::<f64>::new(array.view())).collect();
            let block =
                &Block::Rectangle { rows: (0..3).collect(), columns: (3..3 + width).collect() };
            let task = &Task { rows: 0..3, columns: 0..width };
            let (rows, columns) = series.split_at(3);
            let costs = Costs { block, rows, columns, task, settings }.with_simd(simd);
            let found: Vec<_> = costs.into_iter().map(|cost| cost.distance()).collect();
            assert_eq!(found, run(&arrays, block, settings, Level::fastest()), "case {case}");
        }
    }
    check(pulp::Scalar512b);
    check(pulp::Scalar128b);
}

/// Which of the two a task gets depends on its size, so both must give the same.
#[test]
fn one_pair_at_a_time_has_the_bits_of_a_batch() {
    fn check<R: Real>(simd: impl Simd) {
        for case in 0..60 {
            let (arrays, settings) = random_case(&mut Seed(case).generator(), 5);
            let settings = Settings { radius: None, ..settings };
            let series: Vec<_> =
                arrays.iter().map(|array| Series::<R>::new(array.view())).collect();
            let block = &Block::Rectangle { rows: vec![0, 1, 2], columns: vec![3, 4] };
            let task = &Task { rows: 0..3, columns: 0..2 };
            let (rows, columns) = series.split_at(3);
            let costs = || Costs { block, rows, columns, task, settings };
            assert_eq!(Pairwise(costs()).with_simd(simd), costs().with_simd(simd), "case {case}");
        }
    }
    check::<f64>(pulp::Scalar512b);
    check::<f32>(pulp::Scalar128b);
}

#[test]
fn a_handful_of_long_series_agree_with_the_oracle() {
    for (case, channels) in (0..).zip([1, 2, 6, 70]) {
        let mut random = Seed(case).generator();
        let mut noise = |_| {
            let shape = (random.random_range(200..500), channels);
            Array2::from_shape_simple_fn(shape, || random.random_range(-1.0..1.0))
        };
        let [a, b] = [0, 1].map(&mut noise);
        let expected = oracle::cost(a.view(), b.view(), Settings::default()).distance().0;
        assert!((distance(&a, &b, Settings::default()) - expected).abs() <= 5e-10 * expected);
    }
}

#[test]
fn the_distance_is_the_root_of_the_summed_squares() {
    assert_eq!(distance(&channel(&[0., 0.]), &channel(&[3., 4.]), Settings::default()), 5.0);
}

#[test]
fn the_band_widens_by_the_difference_in_lengths() {
    let long = channel(&[0., 1., 2., 3., 3., 3., 3., 3.]);
    let short = channel(&[0., 1., 2., 3.]);
    assert_eq!(distance(&long, &short, banded(0)), 0.0);
    assert_eq!(distance(&channel(&[1.0; 3]), &channel(&[0.0; 30]), banded(1)), 30f64.sqrt());
    assert_eq!(distance(&long, &short, banded(usize::MAX)), 0.0);
}

#[test]
fn radius_zero_is_the_euclidean_distance() {
    assert_eq!(distance(&channel(&[0., 3., 0., 0.]), &channel(&[0., 0., 4., 0.]), banded(0)), 5.0);
}

#[test]
fn independent_warping_lets_each_channel_take_its_own_path() {
    let a = array![[0., 0.], [1., 0.], [1., 1.], [1., 1.]];
    let b = array![[0., 0.], [0., 1.], [1., 1.], [1., 1.]];
    assert_eq!(distance(&a, &b, Settings::default()), 2f64.sqrt());
    assert_eq!(
        distance(&a, &b, Settings { warping: Warping::Independent, ..Settings::default() }),
        0.0
    );
}

#[test]
fn near_copies_lose_no_digits() {
    let a = array![[1000.1, -2000.7], [1003.3, -2001.9], [999.2, -1998.4]];
    let mut b = a.clone();
    assert_eq!(distance(&a, &b, Settings::default()), 0.0);
    b[[1, 0]] += 1e-7;
    assert_eq!(distance(&a, &b, Settings::default()), b[[1, 0]] - a[[1, 0]]);
}

#[test]
fn progress_adds_up_to_the_stated_work() {
    struct Count(AtomicU64);
    impl Progress for Count {
        fn advance(&self, units: u64) {
            self.0.fetch_add(units, Ordering::Relaxed);
        }
    }
    let (series, settings) = random_case(&mut Seed(3).generator(), 30);
    let views: Vec<_> = series.iter().map(|array| array.view()).collect();
    let block = Block::Triangle((0..30).collect());
    let count = Count(AtomicU64::new(0));
    distances(&views, &block, settings, Level::fastest(), &count).unwrap();
    let cells: usize = block.pairs().map(|(a, b)| series[a].nrows() * series[b].nrows()).sum();
    assert_eq!((count.0.into_inner(), work(&views, &block)), (cells as u64, cells as u64));
}
