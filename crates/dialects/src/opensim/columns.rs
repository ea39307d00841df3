//! What the columns of an OpenSim file are. Its title says what kind of file it is. Where people
//! chose the title, each column goes by its own name, and never by another's.

use nnksc_core::{Channel, Joint, Kind, Recording, Skeleton};
use nnksc_tables::columns::name_key;

/// The titles that OpenSim's tools give to files of forces, controls and muscles, as `name_key`
/// spells them. Their columns may be named after coordinates, and are no angles.
#[rustfmt::skip]
const TITLES_WITHOUT_ANGLES: [&str; 18] = [
    "staticoptimization", "inversedynamics", "inversedynamicsgeneralizedforces", "controls",
    "activations", "excitations", "force", "forces", "actuatorforces", "modelforces", "power",
    "speed", "jointreactionloads", "bodyforcesatjoints", "length", "fiberlength", "tendonforce",
    "accelerations",
];
/// A name with one of these in it is no angle's, in any file.
#[rustfmt::skip]
const NOT_ANGLES: [&str; 13] = [
    "force", "torque", "moment", "speed", "activation", "excitation", "length", "power", "reserve",
    "trans", "veloc", "accel", "emg",
];
/// The endings of speeds, and of the components of markers and forces.
const COMPONENTS: [&str; 10] = ["_u", "_x", "_y", "_z", "_px", "_py", "_pz", "_vx", "_vy", "_vz"];
/// A name with one of these words is that of an angle.
#[rustfmt::skip]
const ANGLES: [&str; 16] = [
    "angle", "flexion", "extension", "adduction", "abduction", "rotation", "tilt", "list",
    "bending", "deviation", "elevation", "obliquity", "pronation", "supination", "dorsiflexion",
    "inversion",
];
/// These are an angle's after its joint, as in "arm_flex_r". Muscles start with them: "flex_dig_r".
#[rustfmt::skip]
const SHORT_ANGLES: [&str; 16] = [
    "flex", "ext", "add", "abd", "rot", "dev", "elv", "ele", "sup", "plane", "r1", "r2", "r3",
    "rotx", "roty", "rotz",
];
/// The endings of a body's translations along x, y and z.
const TRANSLATIONS: [&str; 3] = ["_tx", "_ty", "_tz"];
/// The usual joint with the ground turns about z, x and y, in this order.
const ROOT_ROTATIONS: [(usize, &str); 3] = [(2, "_tilt"), (0, "_list"), (1, "_rotation")];

/// What a file's title says that it holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contents {
    Coordinates,
    /// The rates of change of coordinates, under the coordinates' names.
    Speeds,
    NoAngles,
    Unstated,
}

impl Contents {
    pub fn of_title(title: &str) -> Self {
        match name_key(title).as_str() {
            "coordinates" => Self::Coordinates,
            "speeds" => Self::Speeds,
            title if TITLES_WITHOUT_ANGLES.contains(&title) => Self::NoAngles,
            _ => Self::Unstated,
        }
    }

    pub fn channel(self, name: &str, angle_unit: &str) -> Channel {
        let lower = name.to_lowercase();
        let bare = lower.trim_end_matches("/value");
        let axis = TRANSLATIONS.iter().position(|ending| bare.ends_with(ending));
        let may_be_angle = !NOT_ANGLES.iter().any(|word| bare.contains(word))
            && !COMPONENTS.iter().any(|ending| bare.ends_with(ending));
        let is_joint_state = lower.contains("jointset/") && lower.ends_with("/value");
        match (self, axis) {
            (Self::NoAngles, _) => Channel::new(name, ""),
            (Self::Speeds, Some(_)) => Channel::new(name, "m/s"),
            (_, Some(axis)) => Channel { kind: Kind::Position(axis), ..Channel::new(name, "m") },
            _ if !may_be_angle => Channel::new(name, ""),
            (Self::Speeds, _) => Channel::new(name, &format!("{angle_unit}/s")),
            (Self::Unstated, _) if !is_joint_state && !names_an_angle(bare) => {
                Channel::new(name, "")
            }
            _ => Channel::new(name, angle_unit),
        }
    }
}

fn names_an_angle(name: &str) -> bool {
    let words = || name.split(|c: char| !c.is_alphanumeric());
    words().any(|word| ANGLES.iter().any(|angle| word.ends_with(angle)))
        || words().skip(1).any(|word| SHORT_ANGLES.contains(&word))
}

/// The body that is joined to the ground: the pelvis, or one that has translations.
pub(super) fn root(recording: &Recording) -> Option<Skeleton> {
    let names = || {
        recording
            .names()
            .map(|name| name.trim_end_matches("/value").rsplit('/').next().unwrap_or(name))
    };
    let column = |body: &str, ending: &str| {
        let column = names().position(|name| name.strip_prefix(body) == Some(ending))?;
        (recording.channels[column].kind != Kind::Plain).then_some(column)
    };
    let body = names().find_map(|name| name.strip_suffix("_tx")).unwrap_or("pelvis");
    let rotations =
        ROOT_ROTATIONS.iter().map(|&(axis, ending)| Some((axis, column(body, ending)?)));
    let joint = Joint {
        name: body.to_owned(),
        translations: TRANSLATIONS.map(|ending| column(body, ending)),
        rotations: rotations.collect::<Option<_>>()?,
        ..Joint::default()
    };
    Some(Skeleton { joints: vec![joint], has_bones: false, scale: 1.0, unit: "m" })
}
