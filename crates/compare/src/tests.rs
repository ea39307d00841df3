use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};

use ndarray::Array2;
use nnksc_core::{Channel, Generator, Seed, Silent};
use rand::RngExt;

use crate::design::Labellings;
use crate::*;

/// A recording, with its class and its person.
struct Take {
    values: Array2<f64>,
    class: usize,
    person: usize,
}

/// What the second class does otherwise.
#[derive(Clone, Copy, Default)]
struct Change {
    /// The height of a bump in channel 1, around 40% of the movement.
    bump: f64,
    /// The share of the recording by which it is ahead in the middle.
    lead: f64,
    more_frames: usize,
}

/// Four angles at an uneven pace. Each person has levels of their own.
fn take(random: &mut Generator, person: usize, change: Change) -> Array2<f64> {
    let frames = random.random_range(50..60) + change.more_frames;
    let lead = change.lead + random.random_range(-0.06..0.06);
    let level = 20.0 * (person as f64).sin();
    Array2::from_shape_fn((frames, 4), |(frame, channel)| {
        let time = frame as f64 / (frames - 1) as f64;
        let phase = time + lead * (PI * time).sin();
        let bump =
            if channel == 1 { change.bump * (-((phase - 0.4) / 0.08).powi(2)).exp() } else { 0.0 };
        level + 30.0 * (TAU * phase + channel as f64).sin() + bump + random.random_range(-2.0..2.0)
    })
}

/// Three takes for each class of each person.
fn study(
    Design { paired, unpaired: [first, second] }: Design,
    change: Change,
    seed: u64,
) -> Vec<Take> {
    let mut random = Seed(seed).generator();
    let classes = [vec![&[0, 1][..]; paired], vec![&[0]; first], vec![&[1]; second]].concat();
    let mut takes = Vec::new();
    for (person, classes) in classes.into_iter().enumerate() {
        for class in classes.repeat(3) {
            let values =
                take(&mut random, person, if class == 1 { change } else { Change::default() });
            takes.push(Take { values, class, person });
        }
    }
    takes
}

fn angles(count: usize) -> Vec<Channel> {
    (0..count).map(|channel| Channel::new(channel.to_string(), "deg")).collect()
}

fn compared(takes: &[Take], alignment: Alignment) -> Comparison {
    let members = takes.iter().map(|Take { values, class, person }| Member {
        values: values.view(),
        class: *class,
        unit: *person,
        rate: Some(50.0),
    });
    let settings = Settings { alignment, permutations: 1024, ..Settings::default() };
    compare(&Vec::from_iter(members), &angles(takes[0].values.ncols()), settings, &Silent).unwrap()
}

fn timing_of(comparison: &Comparison) -> &[Difference] {
    &comparison.timing.as_ref().unwrap().differences
}

const PAIRED: Design = Design { paired: 10, unpaired: [0, 0] };
const UNPAIRED: Design = Design { paired: 0, unpaired: [7, 9] };
const MIXED: Design = Design { paired: 8, unpaired: [3, 2] };
const BUMP: Change = Change { bump: 15.0, lead: 0.0, more_frames: 0 };

#[test]
fn every_labelling_is_tried_once_and_the_true_one_first() {
    for (paired, unpaired, count) in
        [(5, [0, 0], 32), (0, [3, 4], 35), (2, [2, 2], 24), (0, [1, 90], 91)]
    {
        let labellings = Labellings::new(Design { paired, unpaired }, 100, Seed(0));
        assert_eq!((labellings.count, labellings.is_exact), (count, true));
        let signs = labellings.signs(0..count).mapv(|sign| sign as i8);
        let [first, second] = unpaired;
        assert_eq!(
            signs.row(0).to_vec(),
            [vec![1; paired], vec![-1; first], vec![1; second]].concat()
        );
        let distinct: BTreeSet<_> = signs.rows().into_iter().map(|row| row.to_vec()).collect();
        assert_eq!(distinct.len(), count);
        assert!(
            distinct
                .iter()
                .all(|row| row[paired..].iter().filter(|&&sign| sign < 0).count() == first)
        );
    }
    let many = Labellings::new(Design { paired: 3000, unpaired: [3000, 2000] }, 100, Seed(0));
    assert_eq!((many.count, many.is_exact, many.signs(0..2).row(0).sum()), (100, false, 2000.0));
}

/// One constant channel for each value. The second class starts at `first_person`.
fn constants([first, second]: [&[f64]; 2], first_person: usize) -> Vec<Take> {
    let take = |class, person, value: &f64| Take {
        values: Array2::from_elem((3, 1), *value),
        class,
        person,
    };
    let first = (0..).zip(first).map(|(person, value)| take(0, person, value));
    first
        .chain((first_person..).zip(second).map(|(person, value)| take(1, person, value)))
        .collect()
}

#[test]
fn the_statistic_and_p_are_those_of_the_textbook() {
    let values: [&[f64]; 2] =
        [&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], &[8.0, 10.0, 12.0, 11.0, 13.0, 15.0]];
    // The differences have a mean of 8 and a variance of 0.8. The classes have variances of 3.5 and 5.9.
    let paired = (0, 8.0 / (0.8_f64 / 6.0).sqrt(), 2.0 / 64.0);
    let unpaired = (6, 8.0 / (9.4_f64 / 6.0).sqrt(), 2.0 / 924.0);
    for (first_person, t, p) in [paired, unpaired] {
        let comparison = compared(&constants(values, first_person), Alignment::Linear);
        let [found] = &comparison.size.differences[..] else { panic!("{comparison:?}") };
        assert!(
            (found.statistic - t).abs() < 1e-9 && (found.difference - 8.0).abs() < 1e-9,
            "{found:?}"
        );
        assert_eq!((found.start, found.end, found.p, comparison.test.least_p), (0.0, 1.0, p, p));
    }
}

#[test]
fn a_bump_is_the_first_difference_with_its_size_in_every_design() {
    let large = Design { paired: 0, unpaired: [60, 50] };
    for design in [PAIRED, MIXED, large] {
        let comparison = compared(&study(design, BUMP, 1), Alignment::Dtw);
        let found = &comparison.size.differences[0];
        assert_eq!((&*found.channel, comparison.test.design), ("1", design));
        assert!(
            (found.peak - 0.4).abs() < 0.05 && (found.difference - 15.0).abs() < 15.0 / 3.0,
            "{found:?}"
        );
        // Of so few channels, one bump moves the warp a little. On its slope it is worth 8% of the time.
        assert!(timing_of(&comparison).iter().all(|shift| shift.difference.abs() < 0.03));
    }
}

#[test]
fn pace_is_timing_and_duration_and_only_linear_alignment_takes_it_for_size() {
    let takes = study(PAIRED, Change { bump: 0.0, lead: -0.1, more_frames: 25 }, 2);
    let comparison = compared(&takes, Alignment::Dtw);
    assert_eq!(comparison.size.differences, []);
    assert!(
        (timing_of(&comparison)[0].difference - 0.1).abs() < 0.03,
        "{:?}",
        timing_of(&comparison)
    );
    assert!((comparison.duration.difference - 0.5).abs() < 0.05 && comparison.duration.p <= LEVEL);
    assert!(compared(&takes, Alignment::Linear).size.differences.len() >= 4);
}

#[test]
fn whole_turns_change_no_difference_and_a_unit_changes_no_warp() {
    let mut takes = study(PAIRED, BUMP, 3);
    let before = compared(&takes, Alignment::Dtw);
    for (number, take) in takes.iter_mut().enumerate() {
        take.values += 180.0 - 360.0 * f64::from(number % 3 == 0);
        take.values
            .column_mut(3)
            .mapv_inplace(|angle| (angle - 180.0 + 360.0 * f64::from(number % 3 == 0)) / 1024.0);
    }
    let after = compared(&takes, Alignment::Dtw);
    let [before, found] = [&before, &after].map(|comparison| &comparison.size.differences[0]);
    assert!((found.difference - before.difference).abs() < 0.01, "{before:?} {found:?}");
    let [first_mean, _] = &after.size.curves[0].mean;
    assert!(first_mean.iter().all(|angle| (angle - 180.0).abs() < 45.0));
}

#[test]
fn without_a_difference_one_comparison_in_twenty_finds_any() {
    let finds_any = |seed: &u64| {
        let takes = study([PAIRED, UNPAIRED, MIXED][*seed as usize % 3], Change::default(), *seed);
        let comparison = compared(&takes, Alignment::Dtw);
        comparison.size.differences.len() + timing_of(&comparison).len() > 0
            || comparison.duration.p <= LEVEL
    };
    let count = (0..150).filter(finds_any).count();
    assert!((1..=13).contains(&count), "{count}");
}

#[test]
fn few_people_have_no_threshold_and_those_without_a_partner_are_left_out() {
    let comparison =
        compared(&study(Design { paired: 5, unpaired: [2, 0] }, BUMP, 4), Alignment::Dtw);
    assert_eq!((comparison.test.least_p, comparison.size.threshold), (2.0 / 32.0, None));
    assert_eq!((comparison.test.left_out, comparison.recordings), (vec![5, 6], [15, 15]));
    assert_eq!(comparison.size.differences, []);
}

#[test]
fn single_frames_single_people_and_constants_give_finite_numbers() {
    for (frames, people, shift) in [(1, 1, 1.0), (2, 8, 0.0), (1, 8, 0.1), (700, 2, 1.0)] {
        let take = |number: usize| Take {
            values: Array2::from_elem((frames, 2), 0.3 + shift * (number % 2) as f64),
            class: number % 2,
            person: number / 2,
        };
        for alignment in Alignment::ALL {
            let comparison = compared(&Vec::from_iter((0..2 * people).map(take)), alignment);
            let text = format!("{comparison:?}");
            assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
            assert_eq!(comparison.size.differences.len(), if shift == 0.1 { 2 } else { 0 });
        }
    }
}

#[test]
fn threads_change_nothing_and_swapped_classes_only_the_sign() {
    let mut takes = study(MIXED, BUMP, 5);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| compared(&takes, Alignment::Dtw))
    });
    assert_eq!(one, three);
    takes.iter_mut().for_each(|take| take.class = 1 - take.class);
    let swapped = compared(&takes, Alignment::Dtw);
    let statistics = one.size.curves[1].statistic.iter().zip(&swapped.size.curves[1].statistic);
    assert!(statistics.into_iter().all(|(before, after)| (before + after).abs() < 1e-9));
}

#[test]
fn a_further_recording_keeps_its_bump_and_its_frames_are_found() {
    let takes = study(PAIRED, Change::default(), 6);
    let views: Vec<_> = takes.iter().map(|take| take.values.view()).collect();
    let (template, _) = Template::fit(&views, &angles(4), Alignment::Dtw, &Silent).unwrap();
    let late =
        take(&mut Seed(7).generator(), 0, Change { bump: 25.0, lead: -0.15, more_frames: 50 });
    let aligned = template.align(late.view());
    let departures = &aligned.values - &template.mean;
    let found = &stretches(departures.view(), departures.view(), 12.0)[0];
    assert!(found.channel == 1 && (found.difference - 25.0).abs() < 6.0, "{found:?}");
    assert!(aligned.frames(&found.phases, late.nrows()).contains(&(late.nrows() * 55 / 100)));
}

#[test]
fn amounts_have_three_digits_and_their_unit() {
    let amounts = [(-18.24, "degrees"), (0.04151, "m"), (1234.6, ""), (0.0, "s")];
    assert_eq!(
        amounts.map(|(value, unit)| amount(value, unit)),
        ["-18.2°", "0.0415 m", "1235", "0 s"]
    );
}
