//! The words by which labs name people, classes, sensors and repetitions.

const PEOPLE: &str = "sub subj subject subjects sbj participant participants user users person \
    persons people volunteer performer actor athlete player signer pp vp";
/// These stand for a person before a number, though also for a setup, a segment or a diagnosis.
const PERSON_INITIALS: &str = "s p u pid patient";
const CLASSES: &str =
    "label labels class classes task activity act action gesture exercise movement category";
/// These letters stand for an action or a gesture before a number.
const CLASS_INITIALS: &str = "a g";
const REPETITIONS: &str = "t r trial take rep repetition run try attempt rec recording sample \
    ses session day set exp experiment seq sequence";
const SIDES_OF_SPLIT: &str = "train test training testing val valid validation";
const SENSORS: &str = "acc accel accelerometer acceleration gyr gyro gyroscope mag magn \
    magnetometer imu inertial emg eeg ecg ppg eda skeleton skel mocap marker markers angle \
    angles position positions orientation orientations quat quaternion quaternions euler \
    velocity velocities force forces grf pressure barometer gravity kinect vicon phone watch \
    wrist ankle waist chest thigh shank pocket";
/// These words only say which of several like sensors is meant.
const SENSOR_QUALIFIERS: &str = "left right upper lower raw linear angular joint total body x y z";
const CALIBRATIONS: &str = "calib calibration calibrate";
/// These words name a calibration in some labs, and a class in others.
const STILL_POSES: &str = "static cal tpose npose";
const DEVICES: &str = "sensor imu device node tracksys";
const ACTIONS: &str = "walk run jog sprint dash jump hop skip sit stand lie lying lay rest fall \
    climb stairs upstairs downstairs cycle bike swim row squat lunge bench deadlift curl press \
    pushup pullup situp plank lift push pull throw catch kick punch box clap wave bend turn reach \
    point swipe circle shake drink eat write dance crawl limp idle";

/// The runs of letters in a name, in lower case. A capital after a small letter begins a word.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut is_after_small = false;
    for letter in name.chars() {
        if is_after_small && letter.is_uppercase() {
            spaced.push(' ');
        }
        is_after_small = letter.is_lowercase();
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(crate) fn means_person(word: &str) -> bool {
    is_among(word, PEOPLE)
}

pub(super) fn is_person_initial(word: &str) -> bool {
    is_among(word, PERSON_INITIALS)
}

pub(crate) fn means_class(word: &str) -> bool {
    is_among(word, CLASSES)
}

pub(super) fn is_class_initial(word: &str) -> bool {
    is_among(word, CLASS_INITIALS)
}

pub(super) fn means_repetition(word: &str) -> bool {
    is_among(word, REPETITIONS)
}

pub(super) fn means_device(word: &str) -> bool {
    is_among(word, DEVICES)
}

pub(super) fn mentions_calibration(name: &str) -> bool {
    words(name).iter().any(|word| is_among(word, CALIBRATIONS))
}

pub(super) fn mentions_still_pose(name: &str) -> bool {
    words(name).iter().any(|word| is_among(word, STILL_POSES))
}

pub(super) fn is_side_of_split(value: &str) -> bool {
    is_among(&value.to_lowercase(), SIDES_OF_SPLIT)
}

/// Whether a value names a sensor, its place on the body or a form of a recording, and nothing else.
pub(super) fn is_sensor(value: &str) -> bool {
    let fits = |word: &String| is_among(word, SENSORS) || is_among(word, SENSOR_QUALIFIERS);
    mentions_sensor(value) && words(value).iter().all(fits)
}

pub(super) fn mentions_sensor(value: &str) -> bool {
    words(value).iter().any(|word| is_among(word, SENSORS))
}

/// Whether a value has a word for something that people do, such as "walk", "Running" or "squats".
pub(super) fn mentions_action(value: &str) -> bool {
    let is_form_of = |word: &str, action: &str| {
        let stem = action.trim_end_matches('e');
        let doubled = format!("{}ing", &action[action.len() - 1..]);
        word.strip_prefix(action).is_some_and(|rest| ["", "s", &doubled].contains(&rest))
            || word.strip_prefix(stem) == Some("ing")
    };
    words(value).iter().any(|word| ACTIONS.split(' ').any(|action| is_form_of(word, action)))
}
