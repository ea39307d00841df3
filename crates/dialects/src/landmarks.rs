//! The names of MediaPipe's landmarks, in the order of their numbers.

#[rustfmt::skip]
const POSE: [&str; 33] = [
    "nose", "left_eye_inner", "left_eye", "left_eye_outer", "right_eye_inner", "right_eye",
    "right_eye_outer", "left_ear", "right_ear", "mouth_left", "mouth_right", "left_shoulder",
    "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist", "left_pinky",
    "right_pinky", "left_index", "right_index", "left_thumb", "right_thumb", "left_hip",
    "right_hip", "left_knee", "right_knee", "left_ankle", "right_ankle", "left_heel", "right_heel",
    "left_foot_index", "right_foot_index",
];
/// Each landmark of a hand has one of these in its name.
const OF_HANDS: [&str; 4] = ["wrist", "thumb", "finger", "pinky"];
/// Other estimators have no points of these names.
const TELLING: [&str; 3] = ["left_foot_index", "left_eye_inner", "index_finger_tip"];

/// Whether a point's name shows that MediaPipe found it.
pub(crate) fn is_telling(point: &str) -> bool {
    let point = point.to_lowercase();
    TELLING.iter().any(|name| point.ends_with(name))
}

/// Whether a name is like a landmark's. Those of the hands and the face have no visibility.
pub(crate) fn could_be_one(point: &str) -> bool {
    let point = point.to_lowercase();
    point.ends_with(|c: char| c.is_ascii_digit())
        || POSE.iter().chain(&OF_HANDS).any(|name| point.contains(name))
}

/// The names of a whole pose's points, if these are its 33 numbers, as in "landmark_0".
pub(crate) fn names_of_numbered(points: &[&str]) -> Option<[&'static str; 33]> {
    let number = |point: &str| point.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
    let counts_from = |first: usize| {
        points.iter().map(|point| number(point)).eq((first..first + POSE.len()).map(Some))
    };
    (counts_from(0) || counts_from(1)).then_some(POSE)
}
