//! The words by which labs name people, classes, sensors and repetitions.

use nnksc_tables::people::{means_kind_of_person, means_person};

/// These stand for a person before a number, though also for a setup or a segment.
const PERSON_INITIALS: &str = "s p u";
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
/// These words name the people with whom patients are compared.
const CONTROLS: &str = "control ctrl healthy injured";
const CONDITIONS: &str = "healthy injured control controls patients normal abnormal impaired ill \
    correct incorrect good bad fast slow heavy medium light high low";
/// These words name parts of a take or of a split, or remarks on it.
const PARTS: &str = "trials takes reps block lap round bout cycle stride step window seg segment \
    clip chunk fold split partition start end onset offset begin stop from to frame frames \
    duration note notes comment comments remark camera cam view channel";
/// These words count a person's visits, unlike the other repetitions.
const VISITS: &str = "ses session day visit date exp experiment";
const TRAITS: &str = "age sex gender height weight mass bmi birth hand handedness side leg site \
    lab team centre center hospital country cohort condition diagnosis severity score rating \
    speed load level quality status operator rater";
const IDENTIFIERS: &str = "id code name initials who";
const MAX_CODE_LETTERS: usize = 3;
const YES_AND_NO: &str = "yes no true false";

/// The runs of letters in a name, in lower case. A capital after a small letter begins a word.
pub fn words(name: &str) -> Vec<String> {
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

pub(crate) fn is_person_initial(word: &str) -> bool {
    is_among(word, PERSON_INITIALS) || means_kind_of_person(word)
}

pub fn means_class(word: &str) -> bool {
    is_among(word, CLASSES)
}

pub(crate) fn is_class_initial(word: &str) -> bool {
    is_among(word, CLASS_INITIALS)
}

pub(crate) fn means_repetition(word: &str) -> bool {
    is_among(word, REPETITIONS)
}

pub(crate) fn means_device(word: &str) -> bool {
    is_among(word, DEVICES)
}

pub(crate) fn mentions_calibration(name: &str) -> bool {
    words(name).iter().any(|word| is_among(word, CALIBRATIONS))
}

pub(crate) fn mentions_still_pose(name: &str) -> bool {
    words(name).iter().any(|word| is_among(word, STILL_POSES))
}

pub(crate) fn is_side_of_split(value: &str) -> bool {
    is_among(&value.to_lowercase(), SIDES_OF_SPLIT)
}

/// Whether a value names a sensor, its place on the body or a form of a recording, and nothing else.
pub(crate) fn is_sensor(value: &str) -> bool {
    let fits = |word: &String| is_among(word, SENSORS) || is_among(word, SENSOR_QUALIFIERS);
    mentions_sensor(value) && words(value).iter().all(fits)
}

pub(crate) fn mentions_sensor(value: &str) -> bool {
    words(value).iter().any(|word| is_among(word, SENSORS))
}

/// Whether a value has a word for something that people do, such as "walk", "Running" or "squats".
pub(crate) fn mentions_action(value: &str) -> bool {
    let is_form_of = |word: &str, action: &str| {
        let stem = action.trim_end_matches('e');
        let doubled = format!("{}ing", &action[action.len() - 1..]);
        word.strip_prefix(action).is_some_and(|rest| ["", "s", &doubled].contains(&rest))
            || word.strip_prefix(stem) == Some("ing")
    };
    words(value).iter().any(|word| ACTIONS.split(' ').any(|action| is_form_of(word, action)))
}

/// Whether a third or more of some values name something that people do.
pub(crate) fn are_actions<'v>(values: impl ExactSizeIterator<Item = &'v str>) -> bool {
    let count = values.len();
    3 * values.filter(|value| mentions_action(value)).count() >= count.max(1)
}

/// Whether a name is such as "healthy", "gesture_2" or "a01".
pub(crate) fn mentions_class(name: &str) -> bool {
    let words = words(name);
    mentions_condition(name)
        || words.iter().any(|word| means_class(word))
        || (ends_in_digit(name) && matches!(&words[..], [word] if is_class_initial(word)))
}

pub(crate) fn mentions_condition(name: &str) -> bool {
    words(name).iter().any(|word| is_among(word, CONDITIONS))
}

pub(crate) fn means_control(word: &str) -> bool {
    is_among(word, CONTROLS)
}

pub(crate) fn means_identifier(word: &str) -> bool {
    is_among(word, IDENTIFIERS)
}

pub(crate) fn describes_people(word: &str) -> bool {
    is_among(word, TRAITS) || is_among(word, VISITS)
}

/// Whether a word in a column's name says that it holds labels, sensors, trials or parts.
pub(crate) fn rules_out_people(word: &str) -> bool {
    (means_repetition(word) && !is_among(word, VISITS))
        || [CLASSES, DEVICES, SIDES_OF_SPLIT, PARTS].iter().any(|list| is_among(word, list))
}

pub(crate) fn is_yes_or_no(value: &str) -> bool {
    is_among(&value.to_lowercase(), YES_AND_NO)
}

/// Whether a value is such as "P3" or "sub-01".
pub(crate) fn is_numbered_person(value: &str) -> bool {
    ends_in_digit(value)
        && matches!(&words(value)[..], [word] if is_person_initial(word) || means_person(word))
}

/// Whether a value is such as "trial2".
pub(crate) fn is_numbered_take(value: &str) -> bool {
    ends_in_digit(value) && matches!(&words(value)[..], [word] if rules_out_people(word))
}

/// Whether a value is a few letters and then several digits, as the codes of people often are.
pub(crate) fn is_code(value: &str) -> bool {
    let letters = value.trim_end_matches(|letter: char| letter.is_ascii_digit());
    value.len() > letters.len() + 1
        && matches!(&words(letters)[..], [word] if word.len() <= MAX_CODE_LETTERS)
}

fn ends_in_digit(value: &str) -> bool {
    value.ends_with(|letter: char| letter.is_ascii_digit())
}
