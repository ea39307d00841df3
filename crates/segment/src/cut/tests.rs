use std::f64::consts::TAU;
use std::ops::Range;

use ndarray::Array2;
use nnksc_core::{Channel, Duration, Recording, Seed, Timing};
use rand::RngExt;

use super::{Cutting, Method};

/// Two channels, as a function of the time, with a little noise.
fn take(seconds: f64, rate: f64, signal: impl Fn(f64) -> [f64; 2]) -> Recording {
    let mut random = Seed(1).generator();
    let values = Array2::from_shape_fn(((seconds * rate) as usize, 2), |(frame, channel)| {
        signal(frame as f64 / rate)[channel] + random.random_range(-0.05..0.05)
    });
    let channels = vec![Channel::new("a", ""), Channel::new("b", "")];
    Recording { timing: Timing::even(Some(rate), 0.0), ..Recording::new("take", channels, values) }
}

fn cut(method: Method, take: &Recording) -> Vec<Range<usize>> {
    Cutting { method, ..Cutting::default() }.cut(take, 0..take.frames()).unwrap()
}

/// A movement with a strong second harmonic, which must not pass for the period.
fn stride(turns: f64) -> [f64; 2] {
    [(TAU * turns).sin(), 0.6 * (2.0 * TAU * turns).cos()]
}

#[test]
fn windows_stay_within_their_span() {
    let take = take(10.0, 50.0, stride);
    let windows = |length, step| {
        Cutting { method: Method::Windows, length, step, ..Cutting::default() }.cut(&take, 10..135)
    };
    assert_eq!(windows(None, None).unwrap(), [10..60, 60..110]);
    assert_eq!(
        windows(Some(Duration::Bare(2.0)), Some(Duration::Frames(25.0))).unwrap(),
        [10..110, 35..135]
    );
    assert!(windows(Some(Duration::Seconds(0.001)), None).is_err());
}

#[test]
fn cycles_follow_a_changing_pace_in_one_phase() {
    for rate in [25.0, 120.0, 1000.0] {
        let turns = |time: f64| 0.3 + 0.8 * time + 0.005 * time * time;
        // A take that ended in its first pose would have its cycles begin in that.
        let cycles = cut(Method::Cycles, &take(19.6, rate, |time| stride(turns(time))));
        assert!((17..=18).contains(&cycles.len()), "{} at {rate} Hz", cycles.len());
        assert!(cycles.windows(2).all(|pair| pair[0].end == pair[1].start));
        let mut phases =
            cycles.iter().skip(1).map(|cycle| turns(cycle.start as f64 / rate).fract());
        assert!(phases.all(|phase| (phase - 0.75).abs() < 0.08), "at {rate} Hz");
    }
}

#[test]
fn cycles_leave_out_a_pause_and_are_found_under_a_change_of_posture() {
    let paused =
        take(
            20.0,
            100.0,
            |time| if (8.0..12.0).contains(&time) { [0.0, 0.6] } else { stride(time) },
        );
    let cycles = cut(Method::Cycles, &paused);
    assert!(
        cycles.len() >= 14 && cycles.iter().all(|cycle| cycle.end < 850 || cycle.start > 1150),
        "{cycles:?}"
    );

    let clapping = take(10.0, 100.0, |time| [(3.0 * TAU * time).sin(), 30.0 * (time - 2.0).tanh()]);
    let cycles = cut(Method::Cycles, &clapping);
    assert!(
        cycles.len() >= 20 && cycles.iter().all(|cycle| (25..42).contains(&cycle.len())),
        "{cycles:?}"
    );
}

#[test]
fn what_does_not_repeat_has_no_cycles() {
    for signal in [|_| [0.0; 2], |time: f64| [time, (-(time - 5.0).powi(2)).exp()]] {
        let take = take(10.0, 100.0, signal);
        assert_eq!(cut(Method::Cycles, &take), []);
        let otherwise =
            Cutting { method: Method::Cycles, falls_back_on_windows: true, ..Cutting::default() };
        assert_eq!(otherwise.cut(&take, 0..1000).unwrap().len(), 10);
    }
}

#[test]
fn changes_are_found_at_any_rate_and_only_where_there_are_some() {
    let activities = |time: f64| match time {
        ..7.0 => stride(time),
        ..19.0 => stride(2.5 * time).map(|value| 0.4 * value),
        ..24.0 => [1.0, -1.0],
        _ => stride(time),
    };
    for rate in [10.0, 120.0, 500.0] {
        let ends: Vec<_> = cut(Method::Changes, &take(32.0, rate, activities))
            .iter()
            .map(|segment| (segment.end as f64 / rate).round())
            .collect();
        assert_eq!(ends, [7.0, 19.0, 24.0, 32.0], "at {rate} Hz");
    }
    assert_eq!(cut(Method::Changes, &take(200.0, 50.0, |time| stride(0.77 * time))).len(), 1);
}

#[test]
fn any_short_or_constant_recording_can_be_cut() {
    let mut random = Seed(2).generator();
    for frames in 1..90 {
        for rate in [None, Some(0.1), Some(30.0)] {
            let mut take = Recording {
                timing: Timing::even(rate, 0.0),
                ..take(f64::from(frames), 1.0, |time| stride(time / 9.0))
            };
            take.values *= [0.0, 1.0, 1e99][random.random_range(0..3)];
            let changes = cut(Method::Changes, &take);
            assert_eq!(changes.iter().map(Range::len).sum::<usize>(), take.frames());
            assert!(
                cut(Method::Cycles, &take)
                    .iter()
                    .chain(&changes)
                    .all(|segment| !segment.is_empty() && segment.end <= take.frames())
            );
        }
    }
}
