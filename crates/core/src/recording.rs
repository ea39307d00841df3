use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;

use crate::{Channel, Skeleton, Timing};

/// One movement, or a long take of several.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    pub id: String,
    pub channels: Vec<Channel>,
    /// The values, as frames × channels. A gap is NaN.
    pub values: Array2<f64>,
    pub timing: Timing,
    /// The timing and the number of frames in the file, if it has been trimmed or resampled since.
    pub original: Option<(Timing, usize)>,
    pub label: Option<String>,
    pub skeleton: Option<Skeleton>,
    /// The vertical axis (0 to 2), where the format fixes it.
    pub up: Option<usize>,
}

impl Recording {
    pub fn new(id: impl Into<String>, channels: Vec<Channel>, values: Array2<f64>) -> Self {
        Self { id: id.into(), channels, values, ..Self::default() }
    }

    pub fn frames(&self) -> usize {
        self.values.nrows()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.channels.iter().map(|channel| channel.name.as_str())
    }

    /// Whether it has points in the room that are not a skeleton's.
    pub fn has_markers(&self) -> bool {
        self.channels[self.skeleton_width()..].iter().any(|channel| channel.kind.is_position())
    }

    /// How many of the first channels belong to the skeleton. The rest are of other sensors.
    pub fn skeleton_width(&self) -> usize {
        let channels = self.channels.iter().filter(|_| self.skeleton.is_some());
        channels.take_while(|channel| channel.sensor == self.channels[0].sensor).count()
    }

    /// Puts a sensor's name before those of the channels and the joints.
    pub fn put_under_sensor(&mut self, sensor: &str) {
        let shared = Arc::<str>::from(sensor);
        for channel in &mut self.channels {
            channel.name = [sensor, &channel.name].join(".");
            channel.sensor = Some(shared.clone());
        }
        for joint in self.skeleton.iter_mut().flat_map(|skeleton| &mut skeleton.joints) {
            joint.name = [sensor, &joint.name].join(".");
        }
    }

    /// The timing and the number of frames that the recording has in its file.
    pub fn in_file(&self) -> (&Timing, usize) {
        self.original
            .as_ref()
            .map_or((&self.timing, self.frames()), |(timing, frames)| (timing, *frames))
    }

    /// Converts a boundary between the file's frames to one between this recording's.
    pub fn prepared_frame(&self, file_frame: usize) -> usize {
        carry(file_frame, self.in_file(), (&self.timing, self.frames()))
    }

    /// The reverse of [`Self::prepared_frame`].
    pub fn file_frame(&self, frame: usize) -> usize {
        carry(frame, (&self.timing, self.frames()), self.in_file())
    }

    /// The frames that some of the file's frames have become. There is at least one.
    pub fn prepared_frames(&self, in_file: &Range<usize>) -> Range<usize> {
        let start = self.prepared_frame(in_file.start).min(self.frames() - 1);
        start..self.prepared_frame(in_file.end).max(start + 1)
    }

    /// The reverse of [`Self::prepared_frames`].
    pub fn file_frames(&self, frames: &Range<usize>) -> Range<usize> {
        let (_, file_length) = self.in_file();
        let start = self.file_frame(frames.start).min(file_length - 1);
        start..self.file_frame(frames.end).max(start + 1)
    }

    /// Other frames take the place of the present ones, on the same clock.
    pub fn replace_frames(&mut self, values: Array2<f64>, timing: Timing) {
        let before = (std::mem::replace(&mut self.timing, timing), self.frames());
        self.original.get_or_insert(before);
        self.values = values;
    }

    /// Gives a rate to a recording that has none.
    pub fn assume_rate(&mut self, rate: f64) {
        self.timings().for_each(|timing| timing.assume_rate(Some(rate)));
    }

    /// Counts frames in place of seconds. The recording must not have been trimmed or resampled.
    pub fn forget_rate(&mut self) {
        self.timings().for_each(Timing::forget_rate);
    }

    fn timings(&mut self) -> impl Iterator<Item = &mut Timing> {
        std::iter::once(&mut self.timing).chain(self.original.as_mut().map(|(timing, _)| timing))
    }

    /// Keeps these channels, in this order.
    pub fn select(&mut self, columns: &[usize]) {
        if columns.iter().copied().eq(0..self.channels.len()) {
            return;
        }
        let mut values = Vec::with_capacity(self.frames() * columns.len());
        for frame in self.values.rows() {
            values.extend(columns.iter().map(|&column| frame[column]));
        }
        self.values = Array2::from_shape_vec((self.frames(), columns.len()), values)
            .expect("each frame gave one value for each column");
        self.channels = columns.iter().map(|&column| self.channels[column].clone()).collect();
        self.skeleton = None;
    }
}

/// Carries a boundary between frames from one timing to another. Each comes with its length.
fn carry(
    frame: usize,
    (from, from_length): (&Timing, usize),
    (to, to_length): (&Timing, usize),
) -> usize {
    if std::ptr::eq(from, to) {
        return frame;
    }
    let is_end = frame == from_length;
    let frame = (to.frame_near(from.moment_of(frame)).max(0) as usize).min(to_length);
    // Two rates end up to one frame of the slower apart, and yet the end stays the end.
    let slack = to.rate.zip(from.rate).map_or(0.0, |(to, from)| to / from).ceil() as usize;
    if is_end && to_length - frame <= slack { to_length } else { frame }
}
