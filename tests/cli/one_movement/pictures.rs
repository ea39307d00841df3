//! A wave of the hand, as pose estimators find it in a video.

use super::{Circumstances, Dialect, Movement, assert_alike, joined, lines, moving_time};

/// In pixels. Only the wrist moves against the others.
const BODY: [(&str, [f64; 2]); 6] = [
    ("nose", [0.0, -200.0]),
    ("left_shoulder", [60.0, -140.0]),
    ("right_shoulder", [-60.0, -140.0]),
    ("left_hip", [40.0, 0.0]),
    ("right_hip", [-40.0, 0.0]),
    ("left_wrist", [150.0, -220.0]),
];

/// Each point's x, y and confidence. A lost point has the cells of `lost`.
fn cells(movement: Movement, circumstances: &Circumstances, frame: usize, lost: &str) -> String {
    let [left, top] = circumstances.place.map(|place| 800.0 + place / 10.0);
    let points = BODY.iter().enumerate().map(|(point, &(name, [x, y]))| {
        let is_wrist = name == "left_wrist";
        if !is_wrist && circumstances.hides(point, frame) {
            return lost.to_owned();
        }
        let wave = if is_wrist { 100.0 * movement.swing(frame) } else { 0.0 };
        format!("{:.4},{:.4},0.98", left + x + wave + 40.0 * moving_time(frame), top + y)
    });
    joined(points, ",")
}

fn each_column(parts: [&str; 3], cell: impl Fn(&str, &str) -> String) -> String {
    joined(BODY.iter().flat_map(|(name, _)| parts.map(|part| cell(name, part))), ",")
}

fn deeplabcut(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let parts = ["x", "y", "likelihood"];
    let header = format!(
        "scorer,{}\nbodyparts,{}\ncoords,{}",
        each_column(parts, |_, _| "DLC_resnet50".to_owned()),
        each_column(parts, |name, _| name.to_owned()),
        each_column(parts, |_, part| part.to_owned()),
    );
    lines(&header, |frame| {
        format!("{frame},{}", cells(movement, circumstances, frame, "4,7,0.002"))
    })
}

fn sleap(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let names = each_column(["x", "y", "score"], |name, part| format!("{name}.{part}"));
    lines(&format!("track,frame_idx,instance.score,{names}"), |frame| {
        let number = circumstances.first_frame + frame;
        format!("track_0,{number},0.9,{}", cells(movement, circumstances, frame, ",,0"))
    })
}

fn mediapipe(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let names = each_column(["x", "y", "visibility"], |name, part| format!("{name}_{part}"));
    lines(&format!("frame,{names}"), |frame| {
        let number = circumstances.first_frame + frame;
        format!("{number},{}", cells(movement, circumstances, frame, "0,0,0"))
    })
}

#[test]
fn a_wave_is_the_same_from_every_pose_estimator() {
    let dialects = [
        Dialect { name: "DeepLabCut", ending: "csv", write: deeplabcut },
        Dialect { name: "SLEAP", ending: "csv", write: sleap },
        Dialect { name: "MediaPipe", ending: "csv", write: mediapipe },
    ];
    // A lost point is estimated, to within a hundredth of a pixel in each frame.
    assert_alike(&dialects, 0.05);
}
