//! The search of long takes, against the oracle on what each match leaves.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};
use nnksc_core::{Generator, Seed, Silent};
use rand::RngExt;

use crate::{Level, Occurrence, Settings, occurrences, oracle};

/// Searches every piece afresh for each match.
fn expected(query: ArrayView2<f64>, takes: &[ArrayView2<f64>], top: usize) -> Vec<Occurrence> {
    let best_in = |take: usize, piece: Range<usize>| {
        let (cost, frames) = oracle::best_match(query, takes[take].slice(s![piece.clone(), ..]));
        let frames = piece.start + frames.start..piece.start + frames.end;
        (cost.0, piece, Occurrence { take, frames, distance: cost.distance() })
    };
    let mut pieces: Vec<_> =
        (0..takes.len()).map(|take| best_in(take, 0..takes[take].nrows())).collect();
    let mut found = Vec::new();
    while found.len() < top
        && let Some(best) = (0..pieces.len()).min_by(|&a, &b| pieces[a].0.total_cmp(&pieces[b].0))
    {
        let (_, piece, occurrence) = pieces[best].clone();
        let rest = [piece.start..occurrence.frames.start, occurrence.frames.end..piece.end];
        let rest = rest.into_iter().filter(|frames| !frames.is_empty());
        pieces.splice(best..=best, rest.map(|frames| best_in(occurrence.take, frames)));
        found.push(occurrence);
    }
    found
}

/// Whole numbers make many ties, and pauses make paths far longer than the query.
fn walk(random: &mut Generator, frames: usize, channels: usize, is_whole: bool) -> Array2<f64> {
    let mut values = Array2::zeros((frames, channels));
    let mut is_paused = false;
    for frame in 1..frames {
        is_paused ^= is_whole && random.random_bool(0.03);
        for channel in 0..channels {
            let step = if is_paused { 0.0 } else { random.random_range(-1.0..1.0) };
            let value: f64 = 0.9 * values[[frame - 1, channel]] + step;
            values[[frame, channel]] = if is_whole { value.round() } else { value };
        }
    }
    values
}

fn search(query: &Array2<f64>, takes: &[ArrayView2<f64>], top: usize) -> Vec<Occurrence> {
    let at = |level| occurrences(query.view(), takes, top, level, &Silent).unwrap();
    let found = at(Level::fastest());
    Level::available().into_iter().for_each(|level| assert_eq!(at(level), found, "{level}"));
    found
}

#[test]
fn every_level_finds_the_oracles_matches_with_the_same_bits() {
    for case in 0..300 {
        let mut random = Seed(case).generator();
        let channels = [1, 1, 2, 3, 7, 70][random.random_range(0..6)];
        let longest = match case % 20 {
            _ if channels == 70 => 400,
            0 | 1 if case < 120 => 90_000,
            0..10 => 1500,
            _ => 400,
        };
        let mut series = |longest: usize| {
            let frames = random.random_range(1..longest);
            walk(&mut random, frames, channels, case % 2 == 1)
        };
        // Powers of two keep the ties. Beyond f32's range, screening must still give true bounds.
        let scale = 2f64.powi([0, 0, 0, 0, -200, 200, -400][case as usize % 7]);
        let query = series(45) * scale;
        let mut takes: Vec<_> = (0..=case % 3).map(|_| series(longest) * scale).collect();
        if case % 11 == 0 {
            takes[0].row_mut(0).fill(1e90);
        }
        let takes: Vec<_> = takes.iter().map(|take| take.view()).collect();
        let top = [1, 4, 12, 30, 1000][case as usize % 5];

        let (found, expected) = (search(&query, &takes, top), expected(query.view(), &takes, top));
        assert_eq!(found.len(), expected.len(), "case {case}");
        for (found, expected) in found.iter().zip(&expected) {
            assert_eq!((found.take, &found.frames), (expected.take, &expected.frames), "{case}");
            let error = (found.distance.0 - expected.distance.0).abs();
            assert!(error <= 1e-12 * expected.distance.0, "case {case}");
        }
    }
}

/// Thousands of matches differ by less than f32 can tell.
#[test]
fn the_best_of_many_near_copies_is_found() {
    let mut random = Seed(2).generator();
    let cycle = walk(&mut random, 20, 2, false);
    for noise in [1e-9, 1e-4, 1e-2] {
        let take = Array2::from_shape_fn((70_000, 2), |(frame, channel)| {
            cycle[[frame % 20, channel]] + noise * random.random_range(-1.0..1.0)
        });
        for query in [cycle.clone(), &cycle + 0.01] {
            let frames =
                |found: Vec<Occurrence>| Vec::from_iter(found.into_iter().map(|one| one.frames));
            let takes = [take.view()];
            assert_eq!(
                frames(search(&query, &takes, 3)),
                frames(expected(query.view(), &takes, 3))
            );
        }
    }
}

#[test]
fn a_planted_query_is_found_at_any_speed_and_far_from_zero() {
    let mut random = Seed(1).generator();
    let query = walk(&mut random, 50, 3, false) + 1e6;
    let mut take = walk(&mut random, 40_000, 3, false) + 1e6;
    take.slice_mut(s![39_950.., ..]).assign(&query);
    // This copy rests for a long while in its middle.
    for frame in 0..5050_usize {
        let of_query = frame.min(25) + frame.saturating_sub(5025);
        take.row_mut(30_000 + frame).assign(&query.row(of_query));
    }
    let found = search(&query, &[take.view()], 3);
    assert_eq!([&found[0].frames, &found[1].frames], [&(30_000..35_050), &(39_950..40_000)]);
    assert_eq!([found[0].distance.0, found[1].distance.0], [0.0, 0.0]);

    let third = take.slice(s![found[2].frames.clone(), ..]);
    let plain = oracle::cost(query.view(), third, Settings::default()).distance();
    assert!((found[2].distance.0 - plain.0).abs() < 1e-9 && plain.0 > 1.0);
}
