//! Tables' clocks and counters: dates, several at once, coarse, wrapping, late and skipping.

use nnksc_core::{Recording, Seed};
use rand::RngExt;

use super::{assert_refused, names, only_recording, parse, parse_with};
use crate::Options;

/// The seconds from 1970 to 16:00 UTC on 11 January 2019.
const FOUR_PM: f64 = 1_547_222_400.0;

/// Checks a table of the channel x at 2 Hz, whose first frame is at `start` and has this `stamp`.
#[track_caller]
fn assert_times(text: &str, start: f64, stamp: f64) {
    let entry = parse("a.csv", text).unwrap().remove(0);
    assert_eq!(names(&entry.recording), ["x"]);
    assert_eq!((entry.recording.timing.rate, entry.recording.timing.start), (Some(2.0), start));
    assert_eq!(entry.origin.stamps.len(), entry.recording.frames());
    for (frame, found) in (0..).zip(entry.origin.stamps) {
        assert!((found - stamp - f64::from(frame) / 2.0).abs() < 5e-7, "{found}");
    }
}

#[test]
fn iso_dates_are_a_clock_under_any_name() {
    for text in [
        "Zeit,x\n2019-01-11T16:00:00.25,1\n2019-01-11T16:00:00.75,2\n",
        "when;x\n2019-01-11 16:00:00,25;1\n2019-01-11 16:00:00,75;2\n",
        "time,x\n2019-01-11 17:00:00.25+01:00,1\n2019-01-11 17:00:00.75+01:00,2\n",
        "t,x\n2019-01-11T16:00:00.25Z,1\n2019-01-11T16:00:00.75Z,2\n",
    ] {
        assert_times(text, 0.0, FOUR_PM + 0.25);
    }
    let midnight = "when,x\n2019-01-11 23:59:59.5,1\n2019-01-12 00:00:00,2\n";
    assert_times(midnight, 0.0, FOUR_PM + 8.0 * 3600.0 - 0.5);
}

#[test]
fn the_first_clock_gives_the_timing_and_the_longest_running_the_stamps() {
    let three = "epoch (ms),time (01:00),elapsed (s),x\n\
                 1547222400431,2019-01-11T17:00:00.431,3.0,1\n\
                 1547222400931,2019-01-11T17:00:00.931,3.5,2\n";
    assert_times(three, 3.0, FOUR_PM + 0.431);
    assert_times(&three.replace("17:00:00", "17.00.00"), 3.0, FOUR_PM + 0.431);
    assert_times("elapsed,time,x\n0,10:00:00,1\n0.5,10:00:00.5,2\n", 0.0, 36_000.0);
    // A date that never changes is no clock, and one in whole seconds only places the finer times.
    assert_times("begun,time,x\n2019-01-11 16:00:00,1,1\n2019-01-11 16:00:00,1.5,2\n", 1.0, 1.0);
    let coarse = "time,timestamp,x\n0,1547222400,1\n0.5,1547222400,2\n1,1547222401,3\n";
    assert_times(coarse, 0.0, FOUR_PM);
}

#[test]
fn frame_numbers_and_rates_give_no_stamps() {
    let entries = parse("a.csv", "Sample rate: 50 Hz\n\nframe,x\n1,1\n2,2\n").unwrap();
    assert_eq!(entries[0].recording.timing.rate, Some(50.0));
    assert!(entries[0].origin.stamps.is_empty());
}

#[test]
fn times_that_cannot_be_read_are_refused_with_their_cause() {
    let total = "when,x\n2019-01-11 16:00:00,1\n2019-01-11 16:00:01,2\nTotal,3\n";
    assert_refused("a.csv", total, "line 4: \"Total\" stands where a time");
    assert_refused("a.csv", "when,x\n11.01.2019 16:00:00,1\n", "call it \"time\"");
}

/// A table with a row for each of `frames`, whose channel x is the frame's number.
fn table(
    header: &str,
    frames: impl IntoIterator<Item = u64>,
    cells: impl Fn(u64) -> String,
) -> String {
    let rows = frames.into_iter().map(|frame| format!("{},{frame}\n", cells(frame)));
    format!("{header},x\n{}", String::from_iter(rows))
}

/// Checks that each row of such a table is where its number says, at this rate.
#[track_caller]
fn assert_placed(Recording { values, timing, .. }: &Recording, rate: f64) {
    assert!((timing.rate.unwrap() / rate - 1.0).abs() < 2e-3, "{:?}", timing.rate);
    for (row, frame) in values.column(0).iter().enumerate() {
        let place = (timing.time_of(row).unwrap() - timing.start) * timing.rate.unwrap();
        let expected = frame - values[[0, 0]];
        assert!((place - expected).abs() < 0.45, "row {row} is at {place}, not at {expected}");
    }
}

fn whole_seconds(frame: u64) -> String {
    format!("2024-03-05 10:00:{:02}", frame / 30)
}

#[test]
fn coarse_stamps_give_the_rate_by_their_whole_ticks() {
    for frames in [0..150, 22..128, 0..60] {
        let entry = parse("a.csv", table("time", frames.clone(), whole_seconds)).unwrap().remove(0);
        assert_eq!(entry.recording.timing, nnksc_core::Timing::even(Some(30.0), 0.0));
        let past_the_minute = entry.origin.stamps[0] % 60.0;
        assert!((past_the_minute - frames.start as f64 / 30.0).abs() < 1e-5, "{past_the_minute}");
    }
    let hundredths = |frame| format!("{:.2}", (frame * 100 / 240) as f64 / 100.0);
    assert_placed(&only_recording("a.csv", table("time", 0..1200, hundredths)), 240.0);
    // Parts of two seconds do not tell how many frames a whole one has.
    assert_eq!(only_recording("a.csv", table("time", 25..40, whole_seconds)).timing.rate, None);
}

#[test]
fn coarse_stamps_show_lost_ticks_and_a_counter_or_a_finer_clock_shows_lost_frames() {
    let frames = (0..100).chain(200..300);
    assert_placed(&only_recording("a.csv", table("time", frames, whole_seconds)), 30.0);
    let frames = || (0..70).chain(77..150);
    let counted =
        table("time,frame", frames(), |frame| format!("{},{frame}", whole_seconds(frame)));
    assert_placed(&only_recording("a.csv", counted), 30.0);
    let elapsed = |frame| format!("{},{:.4}", whole_seconds(frame), frame as f64 / 30.0);
    assert_placed(&only_recording("a.csv", table("time,elapsed", frames(), elapsed)), 30.0);
}

#[test]
fn late_rows_take_their_places_with_their_labels() {
    let swapped = Vec::from_iter((0..40).chain([41, 40]).chain(42..100));
    let packet = Vec::from_iter((0..40).chain(70..90).chain(40..70).chain(90..100));
    let at_the_ends = Vec::from_iter([1, 0].into_iter().chain(2..98).chain([99, 98]));
    for frames in [swapped, packet, at_the_ends] {
        for header in ["time_ms,label", "frame,label"] {
            let cells = |frame| format!("{},{}", 20 * frame, if frame < 41 { "a" } else { "b" });
            let read = |frames: &[u64]| parse("a.csv", table(header, frames.to_vec(), cells));
            assert_eq!(read(&frames).unwrap(), read(&Vec::from_iter(0..100)).unwrap());
        }
    }
}

#[test]
fn a_clock_that_is_set_back_a_little_moves_no_row() {
    let text = table("time_ms", 0..100, |frame| (20 * frame - 70 * (frame / 50)).to_string());
    assert!(only_recording("a.csv", text).values.iter().is_sorted());
}

#[test]
fn a_time_that_starts_again_is_refused() {
    for header in ["time_ms", "time", "frame"] {
        // The second take starts with the first, within it, before it, or so that it would fit before it.
        for (first, second) in [(0, 0), (0, 10), (0, 1000), (9000, 0), (2000, 0)] {
            let time =
                |frame| if frame < 100 { first + 20 * frame } else { second + 20 * (frame - 100) };
            let text = table(header, 0..200, |frame| time(frame).to_string());
            assert_refused("a.csv", text, "line 102: the");
        }
    }
    let coarse = table("time", 0..300, |frame| whole_seconds(frame % 150));
    assert_refused("a.csv", coarse, "the time falls");
}

#[test]
fn clocks_and_counters_go_on_where_they_wrap() {
    let at_50_hz = Options { rate: Some(50.0), ..Options::default() };
    let frames = || (0..30).chain([31, 30]).chain(32..40).chain(43..80);
    for (header, step, bits) in [
        ("time_ms", 20, 16),
        ("time_ms", 20, 32),
        ("time_us", 20_000, 32),
        ("timestamp", 20_000, 32),
        ("timestamp", 640, 24),
        ("packet", 1, 16),
        ("packet", 1, 8),
    ] {
        let period = 1_u64 << bits;
        let text = table(header, frames(), |frame| {
            ((period + step * frame - 31 * step) % period).to_string()
        });
        assert_placed(&parse_with("a.csv", text, &at_50_hz)[0].recording, 50.0);
    }
    let minutes = |frame: u64| {
        format!("{:02}:{:02}.{}", (3597 + frame / 10) / 60 % 60, (57 + frame / 10) % 60, frame % 10)
    };
    assert_placed(&only_recording("a.csv", table("time", 0..60, minutes)), 10.0);
}

#[test]
fn dates_count_their_days_and_their_zones() {
    let summer_time = "time,x\n2024-10-27T02:59:59+02:00,0\n2024-10-27T02:00:00+01:00,1\n\
                       2024-10-27T02:00:01+01:00,2\n";
    assert_placed(&only_recording("a.csv", summer_time), 1.0);
    let next_day = |frame| format!("2024-03-0{}T10:00:{:02}", 1 + frame / 86_400, frame % 86_400);
    let text = table("time", (0..20).chain(86_420..86_440), next_day);
    assert_placed(&only_recording("a.csv", text), 1.0);
}

#[test]
fn only_a_counter_with_a_steady_step_shows_skips() {
    let times = |header, frames: &[u64]| {
        only_recording("a.csv", table(header, frames.to_vec(), |frame| frame.to_string()))
            .timing
            .times
    };
    assert_eq!(times("frame", &[10, 12, 14, 20, 22]), [0.0, 1.0, 2.0, 5.0, 6.0]);
    assert!(times("frame", &[10, 14, 18, 20, 24, 24, 28, 34, 38, 42]).is_empty());
    assert!(times("", &[10, 12, 14, 20, 22]).is_empty());
}

#[test]
fn lost_and_late_rows_leave_every_other_row_at_its_time() {
    let mut random = Seed(19).generator();
    for _ in 0..200 {
        let rate = [25, 60, 100, 120][random.random_range(0..4)];
        let loss = random.random_range(0.0..0.2);
        let mut frames = Vec::from_iter((0..200).filter(|_| !random.random_bool(loss)));
        let late = random.random_range(5..100);
        frames[late..late + random.random_range(3..30)].rotate_left(random.random_range(1..3));
        let start = random.random_range(0..1_u64 << 32);
        let stamp = |frame: u64| ((start + frame * 1_000_000 / rate) % (1 << 32)).to_string();
        assert_placed(&only_recording("a.csv", table("time_us", frames, stamp)), rate as f64);
    }
}
