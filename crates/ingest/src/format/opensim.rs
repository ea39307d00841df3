//! OpenSim's MOT and STO: lines of `key=value` down to `endheader`, and then a row of names.

use nnksc_core::{Channel, Error, Joint, Kind, Recording, Result, Skeleton};
use nnksc_tables::columns::Role;
use nnksc_tables::grid::Table;
use nnksc_tables::heading::{Field, Heading};
use nnksc_tables::number;
use nnksc_tables::text::filled_lines;

use crate::frames::read_text;
use crate::{Entry, Options};

/// A file says whether its angles are in degrees, but not which columns are angles.
const NOT_ANGLES: [&str; 13] = [
    "force",
    "torque",
    "moment",
    "speed",
    "activation",
    "excitation",
    "length",
    "power",
    "reserve",
    "trans",
    "veloc",
    "accel",
    "emg",
];
/// A name with one of these words is that of an angle.
const ANGLES: [&str; 6] = ["angle", "flex", "rotation", "adduction", "tilt", "list"];
/// The endings of speeds, and of the components of markers and forces.
const COMPONENTS: [&str; 10] = ["_u", "_x", "_y", "_z", "_px", "_py", "_pz", "_vx", "_vy", "_vz"];
/// The endings of a body's translations along x, y and z.
const TRANSLATIONS: [&str; 3] = ["_tx", "_ty", "_tz"];
/// The usual joint with the ground turns about z, x and y, in this order.
const ROOT_ROTATIONS: [(usize, &str); 3] = [(2, "_tilt"), (0, "_list"), (1, "_rotation")];

pub(crate) fn parse(text: &str, name: &str, options: &Options) -> Result<Vec<Entry>> {
    let mut header = Vec::new();
    let mut lines = filled_lines(text).map(|(_, line)| line.trim_matches([',', ';', '"', '\t']));
    let end = lines.find(|line| {
        header.push(line.to_lowercase());
        line.eq_ignore_ascii_case("endheader")
    });
    if end.is_none() {
        let remedy = "export it again; a plain table is read with data.format = \"csv\"";
        return Err(Error::new(
            "this is not a whole OpenSim file: the line endheader is missing",
            remedy,
        ));
    }
    let value = |key: &str| {
        let values =
            header.iter().filter_map(|line| line.strip_prefix(key)?.strip_prefix(['=', ' ', '\t']));
        values.map(|value| value.trim_start_matches(['=', ' ', '\t'])).next()
    };
    if let Some(kind) = value("datatype").filter(|&kind| kind != "double") {
        return Err(Error::new(
            format!("its cells are of type {}, not single numbers", number::excerpt(kind)),
            "save the table after flatten(), which gives each component a column",
        ));
    }
    // SIMM's files, which do not say, are in degrees.
    let says_radians = header.iter().any(|line| line.starts_with("angles are in radians"));
    let in_degrees = value("indegrees").map_or(!says_radians, |answer| answer == "yes");
    // Some writers count the row of names.
    let declared_frames = value("nrows").or(value("datarows")).and_then(number::parse_count);
    let mut entries = read_text(text, 1, name, options.id_columns(), |table| {
        Ok(Heading { declared_frames, may_lack: 1, ..heading(table, in_degrees)? })
    })?;
    for Entry { recording, .. } in &mut entries {
        recording.skeleton = root(recording);
    }
    Ok(entries)
}

fn heading(table: &Table, in_degrees: bool) -> Result<Heading> {
    let is_end =
        |row: &&usize| table.filled_cells(**row).any(|cell| cell.eq_ignore_ascii_case("endheader"));
    let names = table.rows.iter().find(is_end).and_then(|&end| table.rows_below(end).first());
    let &row = names.ok_or_else(|| Error::new("nothing follows the header", "export it again"))?;
    let mut names: Vec<_> = table.cells(row).collect();
    if table.filled_cells(row).count() == 1 {
        names = table.filled_cells(row).flat_map(str::split_whitespace).collect();
    }
    let says_angle = |name: &str| ANGLES.iter().any(|word| name.contains(word));
    // Muscles' and markers' files say inDegrees too.
    let has_coordinates = names.iter().any(|name| is_coordinate(name) && says_angle(name));
    let fields = names.iter().enumerate().map(|(column, name)| {
        let field = Field::named(name, "")?;
        let lower = name.to_lowercase();
        let bare = lower.trim_end_matches("/value");
        match TRANSLATIONS.iter().position(|ending| bare.ends_with(ending)) {
            _ if column == 0 && lower == "time" => Field::with_role(name, Role::Clock(Some(1.0))),
            _ if matches!(field.role, Role::Clock(_) | Role::Counter) => Some(field),
            Some(axis) => {
                Field::channel(Channel { kind: Kind::Position(axis), ..Channel::new(*name, "m") })
            }
            None if has_coordinates && is_coordinate(name) => {
                Field::channel(Channel::new(*name, if in_degrees { "deg" } else { "rad" }))
            }
            None => Field::channel(Channel::new(*name, "")),
        }
    });
    Ok(Heading { up: Some(1), ..Heading::on_rows(table, row, row, fields.collect()) })
}

fn is_coordinate(name: &str) -> bool {
    let name = name.to_lowercase();
    !NOT_ANGLES.iter().any(|word| name.contains(word))
        && !COMPONENTS.iter().any(|ending| name.ends_with(ending))
}

/// The body that is joined to the ground: the pelvis, or one that has translations.
fn root(recording: &Recording) -> Option<Skeleton> {
    let names = || {
        recording
            .names()
            .map(|name| name.trim_end_matches("/value").rsplit('/').next().unwrap_or(name))
    };
    let column =
        |body: &str, ending: &str| names().position(|name| name.strip_prefix(body) == Some(ending));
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
