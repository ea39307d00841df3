use std::ops::Range;

use nnksc_core::{Seed, Timing};
use rand::{Rng, RngExt};

use crate::elan::{self, Tier};
use crate::{Event, Joiner, Piece, Row, TestedTake, TimelineScores, Unlabelled, rows_of};

fn piece(frames: Range<usize>, label: &str) -> Piece<()> {
    Piece::new(frames, Some(label.to_owned()).filter(|label| !label.is_empty()), ())
}

fn shown<T>(rows: &[Row<T>]) -> Vec<(Range<usize>, &str)> {
    rows.iter().map(|row| (row.frames.clone(), row.label.as_deref().unwrap_or(""))).collect()
}

fn events(events: &[(Range<usize>, &str)]) -> Vec<Event> {
    let event = |(frames, label): (_, &str)| Event { frames, label: label.to_owned() };
    events.iter().cloned().map(event).collect()
}

fn take(frames: usize, truth: Vec<Event>, found: Vec<Event>) -> TestedTake {
    let recording = "take".to_owned();
    TestedTake { recording, position: 0, split: 1, frames, rate: Some(10.0), truth, found }
}

/// Each piece's content is its position, and the pieces are in the order of their starts.
fn random_pieces(random: &mut impl Rng, frames: usize) -> Vec<Piece<usize>> {
    let mut starts: Vec<_> = (0..12).map(|_| random.random_range(0..frames)).collect();
    starts.sort_unstable();
    let pieces = starts.into_iter().enumerate().map(|(content, start)| Piece {
        frames: start..frames.min(start + random.random_range(1..30)),
        label: [None, Some("a"), Some("b")][random.random_range(0..3)].map(str::to_owned),
        is_event: random.random_range(0..4) == 0,
        residual: f64::from(random.random_range(0..100)),
        content,
    });
    pieces.collect()
}

#[test]
fn windows_meet_in_the_middle_of_their_overlap_and_other_frames_have_no_label() {
    let pieces = [piece(30..70, "b"), piece(10..50, "a"), piece(20..60, "a"), piece(80..90, "")];
    let rows = rows_of(pieces, 100);
    assert_eq!(shown(&rows), [(0..10, ""), (10..45, "a"), (45..70, "b"), (70..100, "")]);
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row.pieces)), [0, 2, 1, 1]);
}

#[test]
fn a_span_within_another_interrupts_it() {
    let rows = rows_of([piece(0..100, "walk"), piece(45..55, "wave")], 100);
    assert_eq!(shown(&rows), [(0..45, "walk"), (45..55, "wave"), (55..100, "walk")]);
}

#[test]
fn two_events_of_one_class_stay_two_rows() {
    let event = |frames, label| Piece { is_event: true, ..piece(frames, label) };
    let rows = rows_of([event(0..5, "a"), event(5..9, "a"), event(9..12, "")], 14);
    assert_eq!(shown(&rows), [(0..5, "a"), (5..9, "a"), (9..14, "")]);
}

#[test]
fn the_best_explained_piece_stands_for_its_row() {
    let pieces = [0.3, 0.1, 0.2].into_iter().zip(0..).map(|(residual, position)| Piece {
        residual,
        ..Piece::new(5 * position..5 * position + 10, Some("a".to_owned()), position)
    });
    assert_eq!(rows_of(pieces, 20)[0].typical, Some(1));
}

#[test]
fn rows_cover_each_frame_once_with_what_a_piece_said_of_it_however_they_are_settled() {
    let mut random = Seed(1).generator();
    for _ in 0..300 {
        let pieces = random_pieces(&mut random, 150);
        let rows = rows_of(pieces.clone(), 150);
        assert!(rows.iter().flat_map(|row| row.frames.clone()).eq(0..150));
        for row in &rows {
            assert!(!row.frames.is_empty());
            assert_eq!(row.typical.and_then(|piece| pieces[piece].label.clone()), row.label);
            for frame in row.frames.clone() {
                let holding = pieces.iter().filter(|piece| piece.frames.contains(&frame));
                let said: Vec<_> = holding.map(|piece| &piece.label).collect();
                assert!(said.contains(&&row.label) || said.is_empty() && row.label.is_none());
            }
        }

        let mut joiner = Joiner::default();
        let mut streamed = Vec::new();
        for frame in 0..150 {
            for piece in pieces.iter().filter(|piece| piece.frames.start == frame) {
                streamed.extend(joiner.push(piece.clone()));
            }
            let settled = joiner.settle(frame + 1);
            assert!(settled.iter().all(|row| row.frames.end == frame));
            streamed.extend(settled);
        }
        streamed.extend(joiner.finish(150));
        assert_eq!(streamed, rows);
    }
}

/// One hit, one of the wrong class, one that is too short, and one where nothing was marked.
fn mixed_take() -> TestedTake {
    let truth = events(&[(100..200, "a"), (200..300, "b"), (400..500, "a")]);
    let found = events(&[(90..180, "a"), (200..300, "a"), (400..449, "a"), (520..560, "b")]);
    take(600, truth, found)
}

#[test]
fn the_scores_are_those_worked_out_on_paper() {
    let scores = TimelineScores::new(vec![mixed_take()], Unlabelled::Scored);
    assert_eq!(scores.frame_accuracy, (80.0 + 49.0 + 250.0) / 600.0);
    assert_eq!(scores.frame_chance, 0.5);
    assert_eq!((scores.true_events, scores.hits, scores.false_alarms), (3, 1, 3));
    assert_eq!((scores.event_f1, scores.event_precision), (2.0 / 7.0, 0.25));
    assert_eq!(scores.false_alarms_per_minute, Some(3.0));
    assert_eq!((scores.start_error_frames, scores.end_error_seconds), (Some(10.0), Some(2.0)));
    let false_alarms = scores.per_class.iter().map(|class| class.false_alarms);
    assert_eq!(Vec::from_iter(false_alarms), [2, 1]);
}

#[test]
fn frames_that_are_left_out_are_neither_right_nor_wrong() {
    let scores = TimelineScores::new(vec![mixed_take()], Unlabelled::LeftOut);
    assert_eq!(scores.frame_accuracy, (80.0 + 49.0) / 300.0);
    assert_eq!((scores.hits, scores.false_alarms), (1, 2));
    assert_eq!(scores.false_alarms_per_minute, Some(4.0));
    assert_eq!((scores.start_error_frames, scores.end_error_frames), (Some(0.0), Some(20.0)));

    // The first runs far into unmarked frames, and the second only grazes marked ones.
    let found = events(&[(0..58, "a"), (58..100, "b")]);
    let loose = take(100, events(&[(50..60, "a")]), found);
    assert_eq!(TimelineScores::new(vec![loose], Unlabelled::LeftOut).event_f1, 1.0);
}

#[test]
fn two_halves_match_one_event_once() {
    let (whole, halves) = (events(&[(0..10, "a")]), events(&[(0..5, "a"), (5..10, "a")]));
    for take in [take(10, whole.clone(), halves.clone()), take(10, halves, whole)] {
        let scores = TimelineScores::new(vec![take], Unlabelled::Scored);
        assert_eq!((scores.hits, scores.event_f1, scores.frame_accuracy), (1, 2.0 / 3.0, 1.0));
    }
}

#[test]
fn without_a_rate_or_a_hit_there_are_no_such_figures() {
    let scores =
        TimelineScores::new(vec![TestedTake { rate: None, ..mixed_take() }], Unlabelled::Scored);
    assert_eq!((scores.false_alarms_per_minute, scores.start_error_seconds), (None, None));
    let blind = take(10, events(&[(0..4, "a")]), Vec::new());
    let scores = TimelineScores::new(vec![blind], Unlabelled::Scored);
    assert_eq!((scores.event_f1, scores.frame_accuracy, scores.end_error_frames), (0.0, 0.6, None));
}

#[test]
fn frame_accuracy_is_that_of_a_count_frame_by_frame() {
    let mut random = Seed(2).generator();
    for _ in 0..300 {
        let [truth, found] = [(); 2].map(|()| {
            let rows = rows_of(random_pieces(&mut random, 150), 150);
            Vec::from_iter(rows.iter().filter_map(Row::event))
        });
        let label_at = |events: &[Event], frame| {
            let holding = events.iter().find(|event| event.frames.contains(&frame));
            holding.map(|event| event.label.clone())
        };
        for unlabelled in [Unlabelled::Scored, Unlabelled::LeftOut] {
            let mut scored = Vec::from_iter(0..150);
            scored.retain(|&frame| {
                unlabelled == Unlabelled::Scored || label_at(&truth, frame).is_some()
            });
            let is_right = |&&frame: &&usize| label_at(&truth, frame) == label_at(&found, frame);
            let right = scored.iter().filter(is_right).count();
            let scores =
                TimelineScores::new(vec![take(150, truth.clone(), found.clone())], unlabelled);
            assert_eq!(scores.frame_accuracy, right as f64 / scored.len().max(1) as f64);
        }
    }
}

#[test]
fn elan_gets_milliseconds_from_the_first_frame_and_text_as_text() {
    let events = events(&[(1..2, "<a> & \"b\"\n\u{1}"), (2..4000, "c")]);
    let timing = Timing::even(Some(4000.0), 1.7e9);
    let tiers = [(); 2].map(|()| Tier::new("x\"y", &timing, &events).unwrap());
    let text = elan::document(&tiers, "2027-01-01T00:00:00Z");
    for expected in [
        ">&lt;a&gt; &amp; &quot;b&quot;&#10;\u{fffd}<",
        "TIER_ID=\"x&quot;y\"",
        "TIER_ID=\"x&quot;y_\"",
        "\"ts1\" TIME_VALUE=\"0\"",
        "\"ts2\" TIME_VALUE=\"1\"",
        "\"ts8\" TIME_VALUE=\"1000\"",
    ] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
    assert!(elan::are_alike(&text, &elan::document(&tiers, "2028-01-01T00:00:00Z")));
    assert!(!elan::are_alike(&text, &text.replace(">c<", ">d<")));
    assert!(Tier::new("x", &Timing::default(), &events).is_none());
}
