//! `predict --stream` gives the timeline of the whole take, row by row.

use std::io::{BufRead, Write};
use std::process::{Child, Stdio};

use nnksc_core::Seed;
use rand::RngExt;
use serde_json::Value;

use crate::lab::{Lab, column, sets};

const RATE: f64 = 25.0;
/// A rest and an action take so many frames together.
const ROUND: usize = 100;
const REST: usize = 40;
const CLASSES: [&str; 2] = ["slow", "quick"];
const NEW_FRAMES: usize = 12 * ROUND;
/// Made actions are so alike that a window which is a little off would be unknown.
const ALL_KNOWN: &[&str] = &["--refuse", "0"];

/// Four channels that rest, and swing slowly or quickly in turn.
fn frames(seed: u64, count: usize) -> Vec<[f64; 4]> {
    let mut random = Seed(seed).generator();
    let frame = |frame: usize| {
        let pace = [0.3, 0.9][frame / ROUND % 2];
        let swing = (frame % ROUND).checked_sub(REST).map(|frame| pace * frame as f64);
        [0.0, 1.5, 0.7, 2.2].map(|phase: f64| {
            let value = swing.map_or(0.0, |angle| (angle + phase).sin());
            ((value + random.random_range(-0.05..0.05)) * 1e4).round() / 1e4
        })
    };
    (0..count).map(frame).collect()
}

fn text(header: &str, frames: &[[f64; 4]], line: impl Fn(usize, [f64; 4]) -> String) -> String {
    let lines = frames.iter().enumerate().map(|(frame, &values)| line(frame, values) + "\n");
    header.to_owned() + &String::from_iter(lines)
}

fn timed(frames: &[[f64; 4]]) -> String {
    text("time,a,b,c,d\n", frames, |frame, [a, b, c, d]| {
        format!("{},{a},{b},{c},{d}", frame as f64 / RATE)
    })
}

/// A lab with `model.nnksc`, which has learned the spans of four takes. `write` saves each take in
/// a folder, and `new` has one more.
fn lab_with(keys: &str, write: impl Fn(&Lab, &str, &str, &[[f64; 4]])) -> Lab {
    let lab = Lab::empty();
    let mut spans = "recording,start_frame,end_frame,label\n".to_owned();
    for take in 0..4 {
        write(&lab, "takes", &format!("t{take}"), &frames(take, 6 * ROUND + REST));
        for round in 0..6 {
            let (start, end) = (round * ROUND + REST + 1, (round + 1) * ROUND);
            spans += &format!("t{take},{start},{end},{}\n", CLASSES[round % 2]);
        }
    }
    write(&lab, "new", "t9", &frames(9, NEW_FRAMES));
    lab.write("spans.csv", spans);
    lab.write("study.toml", format!("data.path = 'takes'\nsegment.table = 'spans.csv'\n{keys}"));
    lab.text(&["export", "study.toml", "model", "model.nnksc", "--split", "all"]);
    lab
}

fn timed_lab(keys: &str) -> Lab {
    lab_with(keys, |lab, folder, name, frames| {
        lab.write(&format!("{folder}/{name}.csv"), timed(frames));
    })
}

fn start(lab: &Lab, more: &[&str]) -> Child {
    let mut command =
        lab.command(&[&["predict", "model.nnksc", "-", "--stream"], ALL_KNOWN, more].concat());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The rows and the messages of a stream that must succeed. Its rows must leave no frame out.
#[track_caller]
fn streamed(lab: &Lab, bytes: impl AsRef<[u8]>, more: &[&str]) -> (Vec<Value>, String) {
    lab.write("sent", bytes);
    let mut command =
        lab.command(&[&["predict", "model.nnksc", "-", "--stream"], ALL_KNOWN, more].concat());
    let output = command.stdin(std::fs::File::open(lab.path("sent")).unwrap()).output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{messages}");
    let rows = Vec::from_iter(output.stdout.lines().map(|line| row_of(&line.unwrap())));
    let mut end = 0;
    for (first, last, _) in spans(&rows) {
        assert!(first == end + 1 && last >= first, "{:?}", spans(&rows));
        end = last;
    }
    (rows, messages)
}

#[track_caller]
fn streamed_spans(lab: &Lab, bytes: impl AsRef<[u8]>, more: &[&str]) -> Vec<(u64, u64, Value)> {
    let (rows, _) = streamed(lab, bytes, more);
    spans(&rows)
}

/// Each row as it is printed.
#[cfg(unix)]
fn rows_from(child: &mut Child) -> std::sync::mpsc::Receiver<Value> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut lines = std::io::BufReader::new(child.stdout.take().unwrap()).lines();
    std::thread::spawn(move || lines.try_for_each(|line| sender.send(row_of(&line.unwrap()))));
    receiver
}

fn row_of(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

fn spans(rows: &[Value]) -> Vec<(u64, u64, Value)> {
    let frame = |row: &Value, name: &str| row[name].as_u64().unwrap();
    let span = |row| (frame(row, "start_frame"), frame(row, "end_frame"), row["label"].clone());
    rows.iter().map(span).collect()
}

fn whole(lab: &Lab, more: &[&str]) -> Vec<Value> {
    let predicted = lab.json(&[&["predict", "model.nnksc", "new"], ALL_KNOWN, more].concat());
    let rows = predicted["timeline"].as_array().unwrap().clone();
    assert!(CLASSES.iter().all(|class| rows.iter().any(|row| row["label"] == *class)), "{rows:?}");
    rows
}

/// A whole take's samples are coded together, which can change a weight's last digits.
#[track_caller]
fn assert_same_codes(rows: &[Value], predictions: &Value) {
    let codes = column(predictions, "atoms");
    assert_eq!(rows.len(), codes.len());
    for (row, code) in rows.iter().zip(&codes) {
        assert_eq!(column(&row["atoms"], "atom"), column(code, "atom"));
        for (weight, other) in column(&row["atoms"], "weight").iter().zip(column(code, "weight")) {
            assert!((weight.as_f64().unwrap() - other.as_f64().unwrap()).abs() < 1e-6);
        }
    }
}

/// The share of frames that two timelines of one length label alike.
#[track_caller]
fn agreement(rows: &[Value], others: &[Value]) -> f64 {
    let [labels, other_labels] = [rows, others].map(|rows| {
        let spans = spans(rows).into_iter();
        Vec::from_iter(
            spans.flat_map(|(first, last, label)| (first..=last).map(move |_| label.clone())),
        )
    });
    assert_eq!(labels.len(), other_labels.len());
    labels.iter().zip(&other_labels).filter(|(a, b)| a == b).count() as f64 / labels.len() as f64
}

#[test]
fn a_stream_has_the_rows_codes_and_explanations_of_its_whole_take() {
    let lab = timed_lab("");
    let (rows, messages) = streamed(&lab, lab.read("new/t9.csv"), &[]);
    assert_eq!(spans(&rows), spans(&whole(&lab, &[])));
    let predictions = &lab.json(&["predict", "model.nnksc", "new"])["predictions"];
    assert_same_codes(&rows, predictions);
    assert_eq!(column(&rows.clone().into(), "explanation"), column(predictions, "explanation"));
    for (row, (first, last, _)) in rows.iter().zip(spans(&rows)) {
        assert_eq!(row["recording"], "stdin");
        for (name, frame) in [("start_time", first - 1), ("end_time", last)] {
            assert!((row[name].as_f64().unwrap() - frame as f64 / RATE).abs() < 1e-9, "{row}");
        }
    }

    let delay = &lab.json(&["inspect", "model.nnksc"])["models"][0]["delay"];
    let stated =
        format!("{:.2} s ({} frames)", delay["seconds"].as_f64().unwrap(), delay["frames"]);
    assert_eq!(messages, format!("delay: each row is printed at most {stated} after its end\n"));
    assert!(lab.text(&["inspect", "model.nnksc"]).contains(&stated));

    let named = lab.text(&["predict", "model.nnksc", "new/t9.csv", "--stream", "--json"]);
    let by_default = Vec::from_iter(named.lines().map(row_of));
    assert_eq!(by_default[0]["recording"], "t9");
    let predicted = lab.json(&["predict", "model.nnksc", "new"]);
    assert_eq!(agreement(&by_default, predicted["timeline"].as_array().unwrap()), 1.0);
}

#[test]
fn windows_make_the_rows_that_they_make_of_a_whole_take() {
    let lab = timed_lab("");
    for step in ["segment.step=0.4", "segment.step=2.4", "segment.step=4"] {
        let keys = sets(&["segment.by=window", "segment.length=2.4", step]);
        let (rows, _) = streamed(&lab, lab.read("new/t9.csv"), &keys);
        let of_whole = whole(&lab, &keys);
        assert_eq!(spans(&rows), spans(&of_whole), "{step}");
        assert_eq!(column(&rows.into(), "segments"), column(&of_whole.into(), "segments"));
    }
}

#[test]
fn a_model_of_whole_recordings_streams_by_windows_of_their_length() {
    let lab = Lab::empty();
    let actions = |seed| {
        let frames = frames(seed, 2 * ROUND);
        [frames[REST..ROUND].to_vec(), frames[ROUND + REST..].to_vec()]
    };
    for seed in 0..6 {
        for (class, action) in CLASSES.iter().zip(actions(seed)) {
            lab.write(&format!("takes/{class}/{class}{seed}.csv"), timed(&action));
        }
    }
    lab.write("study.toml", "data.path = 'takes'");
    lab.text(&["export", "study.toml", "model", "model.nnksc", "--split", "all"]);
    let [slow, quick] = actions(9);
    let take = timed(&[&slow[..], &slow, &quick, &quick, &slow[..7]].concat());
    let (rows, _) = streamed(&lab, take, &[]);
    assert_eq!(
        spans(&rows),
        [(1, 120, "slow".into()), (121, 240, "quick".into()), (241, 247, Value::Null)]
    );
    let (short, _) = streamed(&lab, timed(&quick[..55]), &[]);
    assert_eq!(spans(&short), [(1, 55, "quick".into())]);
}

#[test]
fn bouts_of_windows_at_another_rate_agree_after_smoothing() {
    let lab = timed_lab("segment.by = 'window'\nsegment.length = 1\nprepare.smooth = 8\n");
    let slow = frames(9, NEW_FRAMES);
    let fast = slow.array_windows().flat_map(|&[frame, next]| {
        [frame, std::array::from_fn(|channel| (frame[channel] + next[channel]) / 2.0)]
    });
    let take = text("time_ms,a,b,c,d\n", &Vec::from_iter(fast), |frame, [a, b, c, d]| {
        format!("{},{a},{b},{c},{d}", 20 * frame)
    });
    lab.write("new/t9.csv", &take);
    let (rows, _) = streamed(&lab, take, &[]);
    assert!(agreement(&rows, &whole(&lab, &[])) > 0.99);
}

#[test]
fn a_table_as_people_send_it_gives_the_same_rows() {
    let lab = timed_lab("");
    let clean = lab.read("new/t9.csv");
    let expected = spans(&whole(&lab, &[]));
    let frames = frames(9, NEW_FRAMES);
    let forms = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r").trim_end().to_owned(),
        clean.replace(',', ";").replace('.', ","),
        clean.replace(',', "  ").replace('\n', "\n\n"),
        format!("Recorded on Monday\n\n{}", clean.replace("\n4,", "\n# a comment\n4,")),
        text("D,note,c,b,a,battery\n", &frames, |_, [a, b, c, d]| {
            format!("{d},\"left, then right\",{c},{b},{a},97")
        }),
        text("timestamp,a,b,c,d\n", &frames, |frame, [a, b, c, d]| {
            let seconds = frame as f64 / RATE;
            format!("2024-05-01 10:00:{seconds:05.2},{a},{b},{c},{d}")
        }),
    ];
    for form in forms {
        assert_eq!(streamed_spans(&lab, &form, &[]), expected, "{}", &form[..80]);
    }
    let wide =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(streamed_spans(&lab, wide, &[]), expected);
    let (_, bare) = clean.split_once('\n').unwrap();
    let named = sets(&["data.columns=['time', 'a', 'b', 'c', 'd']"]);
    assert_eq!(streamed_spans(&lab, bare, &named), expected);
}

#[test]
fn rows_with_no_header_are_read_as_the_training_files_were() {
    let keys = "data.columns = ['frame', 'x', 'y', '...']";
    // The frame numbers skip and repeat, as a Kinect's do.
    let lab = lab_with(keys, |lab, folder, name, frames| {
        let rows = text("", frames, |frame, [a, b, c, d]| {
            format!("{}   {a}  {b}  {c}  {d}  \r", 3 * frame - [0, 3, 1, 0, 2][frame % 5])
        });
        lab.write(&format!("{folder}/{name}.txt"), rows);
    });
    let expected = spans(&whole(&lab, &[]));
    let (rows, _) = streamed(&lab, lab.read("new/t9.txt"), &[]);
    assert_eq!((spans(&rows), &rows[0]["end_time"]), (expected.clone(), &Value::Null));

    let header = "joint2.x,joint2.y,joint1.x,joint1.y\n";
    let by_name =
        text(header, &frames(9, NEW_FRAMES), |_, [a, b, c, d]| format!("{c},{d},{a},{b}"));
    assert_eq!(streamed_spans(&lab, by_name, &[]), expected);
}

#[test]
fn doubtful_points_and_rows_of_joints_are_read_as_in_a_file() {
    let header = "frame,nose_x,nose_y,nose_confidence,wrist_x,wrist_y,wrist_confidence\n";
    let with_confidences = |frames: &[[f64; 4]]| {
        text(header, frames, |frame, [a, b, c, d]| match frame % 30 {
            7 => format!("{frame},{a},{b},0.9,900,900,0.01"),
            _ => format!("{frame},{a},{b},0.9,{c},{d},0.9"),
        })
    };
    let by_joint = |frames: &[[f64; 4]]| {
        text("", frames, |frame, [a, b, c, d]| format!("{frame},{a},{b}\n{frame},{c},{d}"))
    };
    let check = |keys: &str, table: &dyn Fn(&[[f64; 4]]) -> String| {
        let lab = lab_with(keys, |lab, folder, name, frames| {
            lab.write(&format!("{folder}/{name}.csv"), table(frames));
        });
        let (rows, _) = streamed(&lab, lab.read("new/t9.csv"), &[]);
        let predictions = &lab.json(&["predict", "model.nnksc", "new"])["predictions"];
        assert_eq!(spans(&rows), spans(&whole(&lab, &[])));
        assert_same_codes(&rows, predictions);
    };
    check("", &with_confidences);
    check("data.columns = ['frame', 'x', 'y']\ndata.rows_per_frame = 2", &by_joint);
}

#[test]
fn the_rows_of_several_sensors_come_side_by_side() {
    let keys = "data.name = '{take}_{sensor}.txt'\ndata.rate = 25\n";
    let lab = lab_with(keys, |lab, folder, name, frames| {
        let of_sensor = |first: usize| {
            text("", frames, |_, values| format!("{} {}", values[first], values[first + 1]))
        };
        lab.write(&format!("{folder}/{name}_acc.txt"), of_sensor(0));
        lab.write(&format!("{folder}/{name}_gyro.txt"), of_sensor(2));
    });
    let expected = spans(&whole(&lab, &[]));
    let frames = frames(9, NEW_FRAMES);
    let pasted = text("", &frames, |_, [a, b, c, d]| format!("{a} {b}\t{c} {d}"));
    let (rows, messages) = streamed(&lab, pasted, &[]);
    assert_eq!(spans(&rows), expected);
    assert!(messages.contains("\"acc\" from 1 to 2, those of \"gyro\" from 3 to 4"), "{messages}");

    let header = "gyro.dim_0,gyro.dim_1,acc.dim_0,acc.dim_1\n";
    let by_name = text(header, &frames, |_, [a, b, c, d]| format!("{c},{d},{a},{b}"));
    assert_eq!(streamed_spans(&lab, by_name, &[]), expected);

    lab.write(
        "five.txt",
        text("", &frames, |frame, [a, b, c, d]| format!("{frame} {a} {b} {c} {d}")),
    );
    let message = lab.refusal(&["predict", "model.nnksc", "five.txt", "--stream"]);
    assert!(
        message.contains("which of its 5 columns") && message.contains("data.columns"),
        "{message}"
    );
}

#[test]
fn a_bad_line_is_named_and_its_frame_still_counts() {
    let lab = timed_lab("");
    let expected = whole(&lab, &[]);
    let untimed =
        text("a,b,c,d\n", &frames(9, NEW_FRAMES), |_, [a, b, c, d]| format!("{a},{b},{c},{d}"));
    let faults = [
        (2, "0.1"),
        (9, "0,1,oops,3,4"),
        (300, "\"\0\u{1b}"),
        (301, "1,2,3,4,5,6,7"),
        (1201, "47.9,"),
    ];
    for clean in [lab.read("new/t9.csv"), untimed] {
        let mut lines = Vec::from_iter(clean.lines());
        faults.iter().for_each(|&(number, text)| lines[number - 1] = text);
        let (rows, messages) = streamed(&lab, lines.join("\n"), &[]);
        assert!(agreement(&rows, &expected) > 0.99);
        for (number, _) in faults {
            assert!(messages.contains(&format!("warning: stdin, line {number}")), "{messages}");
        }
    }

    let first_times = ["", "#DIV/0!"].map(|cell| {
        let take = lab.read("new/t9.csv").replacen("\n0,", &format!("\n{cell},"), 1);
        let (rows, _) = streamed(&lab, take, &[]);
        assert!(agreement(&rows, &expected) > 0.99);
        rows[0]["start_time"].as_f64().unwrap()
    });
    assert!(first_times.iter().all(|time| time.abs() < 1e-9), "{first_times:?}");

    // The clock shows that these took the place of no frame.
    let inserted = lab.read("new/t9.csv").replace("\n8,", "\nlow battery\ntime,a,b,c,d\n8,");
    let (rows, messages) = streamed(&lab, inserted, &[]);
    assert_eq!(spans(&rows), spans(&expected));
    assert!(messages.contains("line 202: it has 1 column, and not 5"), "{messages}");
    assert!(messages.contains("line 203: the header comes again"), "{messages}");
}

#[test]
fn frames_that_are_lost_for_long_have_no_label_and_the_stream_goes_on() {
    let lab = timed_lab("");
    let expected = whole(&lab, &[]);
    let mut frames = frames(9, NEW_FRAMES);
    frames[5 * ROUND + 10..7 * ROUND + 10].fill([f64::NAN; 4]);
    let windows = sets(&["segment.by=window", "segment.length=1"]);
    for keys in [&[][..], &windows] {
        let (rows, messages) = streamed(&lab, timed(&frames), keys);
        // The gap begins at frame 511, and is bridged until it has lasted a second.
        assert!(messages.contains("\"stdin\" breaks off at frame 529"), "{messages}");
        let mut lost =
            spans(&rows).into_iter().filter(|&(first, last, _)| first < 690 && last > 528);
        assert!(lost.all(|(_, _, label)| label.is_null()));
        assert!(!keys.is_empty() || agreement(&rows, &expected) > 0.8);
    }
}

#[test]
fn what_cannot_be_streamed_is_refused_with_its_remedy() {
    let lab = timed_lab("");
    let refusal = |text: &str, more: &[&str]| {
        lab.write("sent.csv", text);
        lab.refusal(&[&["predict", "model.nnksc", "sent.csv", "--stream"], more].concat())
    };
    let clean = lab.read("new/t9.csv");
    assert!(refusal(&clean.replace(",d\n", ",e\n"), &[]).contains("lacks the model's \"d\""));
    assert!(
        refusal(clean.trim_start_matches("time,a,b,c,d\n"), &[]).contains("--set data.columns")
    );
    assert!(refusal(&"words\n".repeat(2000), &[]).contains("no row of numbers"));
    assert!(refusal(&clean, &sets(&["segment.by=cycles"])).contains("needs a whole take"));
    assert!(
        lab.refusal(&["predict", "model.nnksc", "absent", "--stream"]).contains("cannot be read")
    );
    for call in [&["-"][..], &["-", "new", "--stream"], &["-", "--stream", "--out", "rows.csv"]] {
        assert_eq!(lab.call(&[&["predict", "model.nnksc"], call].concat()).status.code(), Some(2));
    }
    for nothing in ["", "time,a,b,c,d\n"] {
        let (rows, messages) = streamed(&lab, nothing, &[]);
        assert!(rows.is_empty() && messages.contains("before its first frame"), "{messages}");
    }
    assert_eq!(streamed_spans(&lab, "a,b,c,d\n0,0,0,0", &[]).len(), 1);
}

#[test]
#[cfg(unix)]
fn each_row_comes_within_the_delay_and_ctrl_c_gives_the_rest() {
    let lab = timed_lab("");
    let delay = &lab.json(&["inspect", "model.nnksc"])["models"][0]["delay"]["frames"];
    let delay = delay.as_u64().unwrap();
    let take = timed(&frames(9, NEW_FRAMES));
    let expected = streamed_spans(&lab, &take, &[]);
    let ends = Vec::from_iter(expected.iter().map(|&(_, last, _)| last));

    let mut child = start(&lab, &[]);
    let mut input = child.stdin.take().unwrap();
    let printed = rows_from(&mut child);
    let mut rows = Vec::new();
    for (frame, line) in (0..).zip(take.split_inclusive('\n')) {
        input.write_all(line.as_bytes()).unwrap();
        // No more is sent until the rows that are due have come.
        while ends[rows.len()] + delay <= frame {
            rows.push(
                printed.recv_timeout(std::time::Duration::from_secs(60)).expect("a row is due"),
            );
        }
    }
    assert!(rows.len() > 10);
    input.write_all(b"48,0.1,0.").unwrap();
    let id = child.id().to_string();
    std::process::Command::new("sh").args(["-c", "kill -INT $0", &id]).status().unwrap();
    rows.extend(printed);
    assert!(child.wait().unwrap().success());
    // The last frames may still have been on their way.
    let settled = rows.len() - 2;
    assert_eq!(spans(&rows[..settled]), expected[..settled]);
    assert!(rows[rows.len() - 1]["end_frame"].as_u64().unwrap() > ends[settled]);
}

#[test]
fn a_closed_output_ends_a_stream_quietly() {
    let lab = timed_lab("");
    let mut child = start(&lab, &[]);
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    // The input stays open, and the stream may end before it has read all of this.
    input.write_all(lab.read("new/t9.csv").as_bytes()).ok();
    let output = child.wait_with_output().unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && messages.lines().count() == 1, "{messages}");
}

#[test]
#[cfg(target_os = "linux")]
fn over_an_hour_of_one_class_takes_no_more_memory_than_minutes() {
    let lab = timed_lab("");
    let mut child = start(&lab, &["--threads", "1"]);
    let mut input = child.stdin.take().unwrap();
    let printed = rows_from(&mut child);
    let rest = text("", &frames(9, REST), |_, [a, b, c, d]| format!("{a},{b},{c},{d}"));
    input.write_all(b"a,b,c,d\n").unwrap();
    let mut peak_kilobytes_after = |minutes: usize| {
        let repeats = minutes * 60 * RATE as usize / REST;
        (0..repeats).for_each(|_| input.write_all(rest.as_bytes()).unwrap());
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse::<usize>().unwrap()
    };
    let (early, late) = (peak_kilobytes_after(15), peak_kilobytes_after(90));
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(printed.iter().count(), 1);
    // The frames alone would take 4,300 kB.
    assert!(late < early + 3000, "from {early} kB to {late} kB");
}
