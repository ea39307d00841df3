//! Tables with dates, and with several time columns.

use super::{assert_refused, names, parse};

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
