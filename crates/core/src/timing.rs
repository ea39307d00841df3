/// When a recording's frames were taken, in seconds on its file's own clock.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timing {
    /// Frames per second, where it is known.
    pub rate: Option<f64>,
    pub start: f64,
    /// The time of each frame, rising. The list is empty where the rate says it all. With no
    /// rate it counts frames, which still shows those that were skipped.
    pub times: Vec<f64>,
}

impl Timing {
    pub fn even(rate: Option<f64>, start: f64) -> Self {
        let rate = rate.filter(|rate| rate.is_finite() && *rate > 0.0);
        Self { rate, start, times: Vec::new() }
    }

    /// The timing of a file that numbers its frames from `first`, where frame 1 is at time 0.
    pub fn from_frame(rate: f64, first: usize) -> Self {
        let mut timing = Self::even(Some(rate), 0.0);
        timing.start = timing.rate.map_or(0.0, |rate| first.saturating_sub(1) as f64 / rate);
        timing
    }

    /// Gives a rate to a timing that has none.
    pub fn assume_rate(&mut self, rate: Option<f64>) {
        if let (None, Some(rate)) = (self.rate, Self::even(rate, 0.0).rate) {
            self.times.iter_mut().for_each(|time| *time = self.start + (*time - self.start) / rate);
            self.rate = Some(rate);
        }
    }

    /// Counts frames from the first, in place of seconds.
    pub fn forget_rate(&mut self) {
        let rate = self.rate.take().unwrap_or(1.0);
        let start = std::mem::take(&mut self.start);
        self.times.iter_mut().for_each(|time| *time = (*time - start) * rate);
    }

    /// Makes every frame later by so many seconds.
    pub fn shift(&mut self, seconds: f64) {
        self.start += seconds;
        self.times.iter_mut().for_each(|time| *time += seconds);
    }

    /// The frame counts from 0, and may lie past the last.
    pub fn time_of(&self, frame: usize) -> Option<f64> {
        self.rate.map(|_| self.moment_of(frame))
    }

    /// The nearest frame, which may lie before the first or past the last.
    pub fn frame_at(&self, time: f64) -> Option<i64> {
        self.rate.map(|_| self.frame_near(time))
    }

    /// A frame's time, which is in frames where there is no rate.
    pub(crate) fn moment_of(&self, frame: usize) -> f64 {
        let known = frame.min(self.times.len().saturating_sub(1));
        self.times.get(known).unwrap_or(&self.start)
            + (frame - known) as f64 / self.rate.unwrap_or(1.0)
    }

    /// The reverse of [`Self::moment_of`].
    pub(crate) fn frame_near(&self, moment: f64) -> i64 {
        let known = self.times.partition_point(|&stamp| stamp <= moment).saturating_sub(1);
        let before = *self.times.get(known).unwrap_or(&self.start);
        let step = match self.times.get(known + 1) {
            Some(next) if moment >= before => next - before,
            _ => 1.0 / self.rate.unwrap_or(1.0),
        };
        (known as f64 + (moment - before) / step).round() as i64
    }
}

/// A length of time, as a manifest gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duration {
    Seconds(f64),
    Frames(f64),
    /// Seconds where there is a rate, and otherwise frames.
    Bare(f64),
}

impl Duration {
    /// Returns `None` for seconds without a rate.
    pub fn frames(self, rate: Option<f64>) -> Option<usize> {
        let frames = match self {
            Self::Seconds(seconds) => seconds * rate?,
            Self::Frames(frames) => frames,
            Self::Bare(length) => length * rate.unwrap_or(1.0),
        };
        Some(frames.round() as usize)
    }
}

impl std::fmt::Display for Duration {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Seconds(seconds) => write!(f, "{seconds} s"),
            Self::Frames(1.0) => f.write_str("1 frame"),
            Self::Frames(frames) => write!(f, "{frames} frames"),
            Self::Bare(length) => write!(f, "{length}"),
        }
    }
}
