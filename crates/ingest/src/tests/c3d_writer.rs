//! A small C3D file, laid out as the specification says.

pub const INTEL: u8 = 84;
pub const DEC: u8 = 85;
pub const MIPS: u8 = 86;

/// Frames 101 to 160 at 100 Hz. Marker "LASI" is at (f, 2f, -3f) in frame f, from 1, and "RASI"
/// at (8, 8, 8) but hidden in the second. "EMG" has two samples a frame, which count up from 0.
/// The one event is at 1.5 s.
pub fn c3d(processor: u8, has_floats: bool) -> Vec<u8> {
    let word = |value: i16| {
        if processor == MIPS { value.to_be_bytes() } else { value.to_le_bytes() }.to_vec()
    };
    let float = |value: f32| match processor {
        MIPS => value.to_be_bytes().to_vec(),
        DEC => (value * 4.0).to_bits().rotate_left(16).to_le_bytes().to_vec(),
        _ => value.to_le_bytes().to_vec(),
    };
    let scale = float(if has_floats { -0.5 } else { 0.5 });
    let mut bytes = [
        vec![2, 0x50],
        [2, 2, 101, 160, 0].map(word).concat(),
        scale,
        word(3),
        word(2),
        float(100.0),
    ]
    .concat();
    bytes.resize(512, 0);
    bytes.extend([1, 0x50, 1, processor]);
    let mut add = |id: i8, name: &str, rest: Vec<u8>| {
        bytes.extend(
            [
                vec![name.len() as u8, id as u8],
                name.into(),
                word(rest.len() as i16 + 3),
                rest,
                vec![0],
            ]
            .concat(),
        );
    };
    let texts = |length: u8, text: &str| {
        [&[255, 2, length, text.len() as u8 / length], text.as_bytes()].concat()
    };
    add(1, "LABELS", texts(5, "LASI RASI "));
    add(-1, "POINT", vec![]);
    add(1, "UNITS", texts(2, "mm"));
    add(-2, "ANALOG", vec![]);
    add(2, "LABELS", texts(3, "EMG"));
    add(2, "OFFSET", [vec![2, 1, 1], word(10)].concat());
    add(2, "SCALE", [vec![4, 1, 1], float(2.0)].concat());
    add(2, "GEN_SCALE", [vec![4, 0], float(0.25)].concat());
    add(-3, "EVENT", vec![]);
    add(3, "LABELS", texts(6, "Strike"));
    add(3, "CONTEXTS", texts(4, "Left"));
    add(3, "TIMES", [vec![4, 2, 2, 1], float(0.0), float(1.5)].concat());
    bytes.resize(1024, 0);
    for frame in 1..=60 {
        let stored = |value: i16, steps: i16| {
            if has_floats { float(value.into()) } else { word(steps * value) }
        };
        bytes.extend([frame, 2 * frame, -3 * frame, 1].map(|value| stored(value, 2)).concat());
        bytes.extend(
            [8, 8, 8, if frame == 2 { -1 } else { 0 }].map(|value| stored(value, 2)).concat(),
        );
        bytes.extend([0, 1].map(|sample| stored(10 + 2 * (2 * frame - 2 + sample), 1)).concat());
    }
    bytes
}
