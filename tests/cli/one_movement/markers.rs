//! A walk, as optical systems write it.

use super::{
    Circumstances, Dialect, FRAMES, Movement, RATE, distances, joined, lines, moving_time,
};

/// Each marker with y up, in mm. The trunk is rigid, and the ankles swing.
const BODY: [(&str, [f64; 3]); 9] = [
    ("LASI", [120.0, 950.0, 90.0]),
    ("RASI", [-120.0, 950.0, 90.0]),
    ("LPSI", [50.0, 980.0, -90.0]),
    ("RPSI", [-50.0, 980.0, -90.0]),
    ("LSHO", [190.0, 1420.0, 0.0]),
    ("RSHO", [-190.0, 1420.0, 0.0]),
    ("STRN", [0.0, 1300.0, 110.0]),
    ("LANK", [100.0, 80.0, 0.0]),
    ("RANK", [-100.0, 80.0, 0.0]),
];

/// A take in one room, with one unit.
struct Take<'a> {
    movement: Movement,
    circumstances: &'a Circumstances,
    is_z_up: bool,
    is_in_metres: bool,
}

impl<'a> Take<'a> {
    fn new(movement: Movement, circumstances: &'a Circumstances) -> Self {
        let Circumstances { is_z_up, is_in_metres, .. } = *circumstances;
        Self { movement, circumstances, is_z_up, is_in_metres }
    }

    fn unit(&self) -> &'static str {
        if self.is_in_metres { "m" } else { "mm" }
    }

    fn point(&self, marker: usize, frame: usize) -> Option<[f64; 3]> {
        let Circumstances { place: [east, north], heading, .. } = *self.circumstances;
        let (name, [x, y, z]) = BODY[marker];
        let stride = if name.ends_with("ANK") { 6.0 * x * self.movement.swing(frame) } else { 0.0 };
        let time = moving_time(frame);
        let [x, z] = turned([x, z + stride], 0.1 * (5.0 * time).sin());
        let [x, z] = turned([x, z + 900.0 * time], heading);
        let point = if self.is_z_up { [x + east, -z - north, y] } else { [x + east, y, z + north] };
        let scale = if self.is_in_metres { 0.001 } else { 1.0 };
        (!self.circumstances.hides(marker, frame)).then(|| point.map(|part| part * scale))
    }

    /// A frame's markers. A hidden one has `hidden` for each coordinate.
    fn cells(&self, frame: usize, separator: &str, hidden: &str) -> String {
        let digits = if self.is_in_metres { 6 } else { 3 };
        let cells = (0..BODY.len()).flat_map(|marker| match self.point(marker, frame) {
            Some(point) => point.map(|part| format!("{part:.digits$}")),
            None => [hidden; 3].map(str::to_owned),
        });
        joined(cells, separator)
    }

    /// The same after the frame's number and its time.
    fn row(&self, frame: usize, separator: &str, hidden: &str) -> String {
        let number = self.circumstances.first_frame + frame;
        let time = format!("{:.4}", self.circumstances.time(frame));
        [number.to_string(), time, self.cells(frame, separator, hidden)].join(separator)
    }
}

fn turned([x, z]: [f64; 2], radians: f64) -> [f64; 2] {
    let (sine, cosine) = radians.sin_cos();
    [x * cosine + z * sine, z * cosine - x * sine]
}

/// A cell for each coordinate of each marker.
fn each_column(separator: &str, cell: impl Fn(&str, &str) -> String) -> String {
    joined(
        BODY.iter().flat_map(|(name, _)| ["X", "Y", "Z"].map(|axis| cell(name, axis))),
        separator,
    )
}

fn only_above_x(name: &str, axis: &str) -> String {
    if axis == "X" { name.to_owned() } else { String::new() }
}

fn trc(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let take = Take::new(movement, circumstances);
    let header = format!(
        "PathFileType\t4\t(X/Y/Z)\ttake.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n\
         {RATE}\t{RATE}\t{FRAMES}\t{}\t{}\nFrame#\tTime\t{}\n\t\t{}\n",
        BODY.len(),
        take.unit(),
        each_column("\t", only_above_x),
        joined((1..=BODY.len()).map(|number| format!("X{number}\tY{number}\tZ{number}")), "\t"),
    );
    lines(&header, |frame| take.row(frame, "\t", ""))
}

fn vicon(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let take = Take { is_z_up: true, is_in_metres: false, ..Take::new(movement, circumstances) };
    let header = format!(
        "Trajectories\n{RATE}\n,,{}\nFrame,Sub Frame,{}\n,,{}",
        each_column(",", |name, axis| only_above_x(&format!("Ann:{name}"), axis)),
        each_column(",", |_, axis| axis.to_owned()),
        each_column(",", |_, _| "mm".to_owned()),
    );
    lines(&header, |frame| {
        format!("{},0,{}", circumstances.first_frame + frame, take.cells(frame, ",", ""))
    })
}

fn qualisys(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let take = Take { is_in_metres: false, ..Take::new(movement, circumstances) };
    let header = format!(
        "NO_OF_FRAMES\t{FRAMES}\nNO_OF_CAMERAS\t8\nNO_OF_MARKERS\t{}\nFREQUENCY\t{RATE}\n\
         DATA_INCLUDED\t3D\nMARKER_NAMES\t{}\nFrame\tTime\t{}",
        BODY.len(),
        joined(BODY.map(|(name, _)| name), "\t"),
        each_column("\t", |name, axis| format!("{name} {axis}")),
    );
    lines(&header, |frame| take.row(frame, "\t", "0.000"))
}

fn motive(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let take = Take::new(movement, circumstances);
    let header = format!(
        "Format Version,1.23,Export Frame Rate,{RATE},Length Units,{},Coordinate Space,Global\n\n\
         ,Type,{}\n,Name,{}\n,ID,{}\n,,{}\nFrame,Time (Seconds),{}",
        if take.is_in_metres { "Meters" } else { "Millimeters" },
        each_column(",", |_, _| "Marker".to_owned()),
        each_column(",", |name, _| format!("Bob:{name}")),
        each_column(",", |_, _| "1".to_owned()),
        each_column(",", |_, _| "Position".to_owned()),
        each_column(",", |_, axis| axis.to_owned()),
    );
    lines(&header, |frame| take.row(frame, ",", ""))
}

fn opensim(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let take = Take { is_z_up: false, ..Take::new(movement, circumstances) };
    let header = format!(
        "DataRate={RATE}\nUnits={}\nDataType=Vec3\nversion=3\nendheader\ntime\t{}",
        take.unit(),
        joined(BODY.map(|(name, _)| name), "\t"),
    );
    lines(&header, |frame| {
        let points = (0..BODY.len()).map(|marker| take.point(marker, frame));
        let cells = points.map(|point| joined(point.unwrap_or([f64::NAN; 3]), ","));
        format!("{:.4}\t{}", circumstances.time(frame), joined(cells, "\t"))
    })
}

/// Triangulated points state neither a unit nor a rate.
fn deeplabcut(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let take = Take::new(movement, circumstances);
    let header = format!(
        "scorer,{}\nbodyparts,{}\ncoords,{}",
        each_column(",", |_, _| "DLC_3D".to_owned()),
        each_column(",", |name, _| name.to_owned()),
        each_column(",", |_, axis| axis.to_lowercase()),
    );
    lines(&header, |frame| format!("{frame},{}", take.cells(frame, ",", "")))
}

fn table(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    let take = Take::new(movement, circumstances);
    let column =
        |name: &str, axis: &str| format!("{name}.{} ({})", axis.to_lowercase(), take.unit());
    lines(&format!("frame,time,{}", each_column(",", column)), |frame| take.row(frame, ",", "NaN"))
}

/// A file of floats in Intel's order, which states no unit.
fn c3d(movement: Movement, circumstances: &Circumstances) -> Vec<u8> {
    const BLOCK: usize = 512;
    let take = Take::new(movement, circumstances);
    let words = |words: &[usize]| -> Vec<u8> {
        words.iter().flat_map(|&word| (word as u16).to_le_bytes()).collect()
    };
    let first = circumstances.first_frame;
    let mut bytes = vec![2, 0x50];
    bytes.extend(words(&[BODY.len(), 0, first, first + FRAMES - 1, 0]));
    bytes.extend((-1.0_f32).to_le_bytes());
    bytes.extend(words(&[3, 0]));
    bytes.extend((RATE as f32).to_le_bytes());
    bytes.resize(BLOCK, 0);

    bytes.extend([1, 0x50, 1, crate::c3d_writer::INTEL]);
    let labels = joined(BODY.map(|(name, _)| name), "");
    let labels = [&[255, 2, 4, BODY.len() as u8], labels.as_bytes()].concat();
    for (group, name, contents) in [(-1_i8, "POINT", Vec::new()), (1, "LABELS", labels)] {
        bytes.extend([name.len() as u8, group as u8]);
        bytes.extend([name.as_bytes(), &words(&[contents.len() + 3]), &contents, &[0]].concat());
    }
    bytes.resize(2 * BLOCK, 0);

    for frame in 0..FRAMES {
        for marker in 0..BODY.len() {
            // A negative residual says that the marker is hidden.
            let point = take.point(marker, frame);
            let values = point.map_or([0.0, 0.0, 0.0, -1.0], |[x, y, z]| [x, y, z, 0.0]);
            bytes.extend(values.iter().flat_map(|&value| (value as f32).to_le_bytes()));
        }
    }
    bytes
}

const DIALECTS: [Dialect; 8] = [
    Dialect { name: "TRC", ending: "trc", write: trc },
    Dialect { name: "Vicon", ending: "csv", write: vicon },
    Dialect { name: "Qualisys", ending: "tsv", write: qualisys },
    Dialect { name: "Motive", ending: "csv", write: motive },
    Dialect { name: "OpenSim", ending: "sto", write: opensim },
    Dialect { name: "DeepLabCut", ending: "csv", write: deeplabcut },
    Dialect { name: "a plain table", ending: "csv", write: table },
    Dialect { name: "C3D", ending: "c3d", write: c3d },
];

#[test]
fn a_walk_is_the_same_in_one_study_of_every_optical_dialect() {
    for seed in [0, 100, 200] {
        let takes = DIALECTS.iter().cycle().take(2 * DIALECTS.len()).zip(seed..);
        let mut files: Vec<_> = takes
            .map(|(dialect, seed)| {
                (dialect.ending, (dialect.write)(Movement::Usual, &Circumstances::random(seed)))
            })
            .collect();
        files.push(("trc", trc(Movement::Wider, &Circumstances::random(seed))));
        let distances = distances(files);

        // The study's unit is whichever most files have, so the other movement sets the scale.
        let contrast = distances[[0, 2 * DIALECTS.len()]];
        assert!(contrast > 0.5, "{distances}");
        for (take, dialect) in (0..2 * DIALECTS.len()).zip(DIALECTS.iter().cycle()) {
            let share = distances[[0, take]] / contrast;
            assert!(share < 1e-4, "{} with seed {}: {share}", dialect.name, seed + take as u64);
        }
    }
}
