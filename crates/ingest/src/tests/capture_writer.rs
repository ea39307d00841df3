//! C3D files with subjects, poses or late frames.

use super::c3d_writer::INTEL;

/// A file of floats at 100 Hz, whose points and parameters the caller chooses.
#[derive(Default)]
pub struct Capture {
    pub points: u16,
    /// The numbers of the first and the last frame, as the header has them.
    pub frames: [u16; 2],
    /// Each key, such as "POINT:LABELS", with its texts between spaces.
    pub texts: Vec<(&'static str, &'static str)>,
    pub numbers: Vec<(&'static str, u16)>,
    /// All that follows from the third block on.
    pub floats: Vec<f32>,
}

impl Capture {
    pub fn bytes(&self) -> Vec<u8> {
        let [first, last] = self.frames;
        let words =
            |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let mut bytes = words(&[0x5002, self.points, 0, first, last, 0]);
        bytes.extend(
            [&(-1_f32).to_le_bytes(), &words(&[3, 0])[..], &100_f32.to_le_bytes()].concat(),
        );
        bytes.resize(512, 0);
        bytes.extend([1, 0x50, 1, INTEL]);
        let mut add = |id: i8, name: &str, rest: &[u8]| {
            let link = words(&[rest.len() as u16 + 3]);
            bytes.extend(
                [&[name.len() as u8, id as u8], name.as_bytes(), &link, rest, &[0]].concat(),
            );
        };
        let groups = ["POINT", "SUBJECTS", "ROTATION"];
        (1..).zip(groups).for_each(|(id, group)| add(-id, group, &[]));
        let texts = self.texts.iter().map(|(key, texts)| {
            let cells = Vec::from_iter(texts.split(' ').map(|text| format!("{text:14}")));
            (key, [&[255, 2, 14, cells.len() as u8], cells.concat().as_bytes()].concat())
        });
        let numbers = self.numbers.iter().map(|(key, number)| (key, words(&[2, *number])));
        for (key, rest) in texts.chain(numbers) {
            let (group, name) = key.split_once(':').unwrap();
            add(1 + groups.iter().position(|&known| known == group).unwrap() as i8, name, &rest);
        }
        bytes.resize(1024, 0);
        bytes.extend(self.floats.iter().flat_map(|float| float.to_le_bytes()));
        bytes
    }

    /// One frame of these markers.
    pub fn of_labels(labels: &'static str) -> Self {
        let points = labels.split(' ').count();
        Self {
            points: points as u16,
            frames: [1, 1],
            texts: vec![("POINT:LABELS", labels)],
            floats: [1.0, 2.0, 3.0, 0.0].repeat(points),
            ..Self::default()
        }
    }

    /// Two frames of two segments. The pelvis is at (10, 20, 30) and turned a quarter about z, and
    /// is lost in the second frame.
    pub fn of_poses() -> Self {
        let pose =
            |columns: [[f32; 4]; 4], reliability| [columns.as_flattened(), &[reliability]].concat();
        let turned = [[0., 1., 0., 0.], [-1., 0., 0., 0.], [0., 0., 1., 0.], [10., 20., 30., 1.]];
        let room =
            pose([[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]], 0.0);
        Self {
            frames: [1, 2],
            texts: vec![("ROTATION:LABELS", "pelvis_4X4 worldbody_4X4"), ("POINT:UNITS", "mm")],
            numbers: vec![("ROTATION:USED", 2), ("ROTATION:DATA_START", 3), ("ROTATION:RATIO", 1)],
            floats: [pose(turned, 0.0), room.clone(), pose(turned, -1.0), room].concat(),
            ..Self::default()
        }
    }
}
