//! Lays the sensors of one recording on one clock.

use nnksc_config::Align;
use nnksc_core::{Error, Recording, Result, Timing, count_of};

use super::Part;

/// Times above this many seconds are dates, which a float holds only to a fifth of a microsecond.
const DATES_FROM: f64 = 1e8;
const MICROSECONDS: f64 = 1e6;
/// A time within this share of a step from a frame is that frame's, so that no gap spreads.
const ON_A_FRAME: f64 = 1e-9;
/// Keeps rounding from losing a last frame that falls exactly on the end.
const FRAME_SLACK: f64 = 1e-6;
/// A clock that would make a recording so many times longer than all its sensors has been misread.
const MAX_GROWTH: f64 = 100.0;
/// A step is a dropped stretch if it lasts this many seconds, and this many usual steps.
const DROP_SECONDS: f64 = 0.2;
const DROP_STEPS: f64 = 3.5;
/// The user is told when less than this share of a sensor's time is kept.
const KEPT_SHARE: f64 = 0.75;

/// The joined frames, and where each sensor has them.
pub(super) struct Alignment {
    pub timing: Timing,
    /// For each sensor and joined frame, the sensor's frame, with a fraction where it lies between two.
    pub places: Vec<Vec<f64>>,
    pub warnings: Vec<String>,
}

/// A sensor's frames in seconds, or else in frames, since the moment that all count from.
struct Clock {
    times: Vec<f64>,
    rate: f64,
}

pub(super) fn align(parts: &[Part], named: Option<Align>) -> Result<Alignment> {
    if let [only] = parts {
        return Ok(side_by_side(parts, only.recording().timing.clone()));
    }
    match named {
        Some(Align::Clock) => by_clock(parts),
        Some(Align::Start) => from_start(parts),
        Some(Align::Stretch) => stretched(parts),
        None if parts.iter().all(Part::has_clock) => by_clock(parts),
        None if are_alike(parts) => {
            Ok(side_by_side(parts, fastest(parts).recording().timing.clone()))
        }
        None => Err(Error::new(
            format!("it is not clear how the sensors line up: {}", described(parts)),
            "set data.align = \"stretch\" if they start and end together, or \"start\" if they start \
             together and each has its rate",
        )),
    }
}

impl Part<'_> {
    pub(super) fn recording(&self) -> &Recording {
        &self.entry.recording
    }

    fn rate(&self) -> Option<f64> {
        self.recording().timing.rate
    }

    fn has_clock(&self) -> bool {
        self.rate().is_some() && (self.is_of_capture || !self.entry.origin.stamps.is_empty())
    }

    fn start(&self) -> f64 {
        self.entry.origin.stamps.first().copied().unwrap_or(self.recording().timing.start)
    }

    /// Its frames' times since `zero`.
    fn clock(&self, zero: f64) -> Clock {
        let Recording { timing, values, .. } = self.recording();
        let stamps = &self.entry.origin.stamps;
        let rate = self.rate().unwrap_or(1.0);
        let since = |time: f64| match time - zero {
            seconds if zero.abs() < DATES_FROM => seconds,
            seconds => (seconds * MICROSECONDS).round() / MICROSECONDS,
        };
        let mut times: Vec<_> = match if stamps.is_empty() { &timing.times } else { stamps } {
            written if written.len() == values.nrows() => {
                written.iter().copied().map(since).collect()
            }
            _ => {
                (0..values.nrows()).map(|frame| since(self.start()) + frame as f64 / rate).collect()
            }
        };
        make_rising(&mut times, rate);
        Clock { times, rate }
    }
}

/// A coarse clock repeats itself, and samples may arrive out of order. Such frames are spread out.
fn make_rising(times: &mut [f64], rate: f64) {
    let mut first = 0;
    while let Some(&time) = times.get(first) {
        let count = 1 + times[first + 1..].iter().take_while(|&&later| later <= time).count();
        if count > 1 {
            let room = times.get(first + count).map_or(f64::INFINITY, |next| next - time);
            let step = (room / count as f64).min(1.0 / rate);
            (1..count).for_each(|frame| times[first + frame] = time + frame as f64 * step);
        }
        first += count;
    }
}

impl Clock {
    fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The frame at each of these rising times.
    fn places(&self, wanted: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut before = 0;
        let places = wanted.map(|time| {
            before += self.times[before + 1..].iter().take_while(|&&next| next <= time).count();
            let Some(next) = self.times.get(before + 1) else { return before as f64 };
            let share = ((time - self.times[before]) / (next - self.times[before])).max(0.0);
            before as f64 + if share.min(1.0 - share) < ON_A_FRAME { share.round() } else { share }
        });
        places.collect()
    }

    /// Tells of the longest dropped stretch between two times.
    fn drop_warning(&self, sensor: &str, start: f64, end: f64) -> Option<String> {
        let steps = self.times.iter().zip(&self.times[1..]).enumerate();
        let within = steps.filter(|&(_, (&from, &to))| to > start && from < end);
        let (frame, step) = within
            .map(|(frame, (from, to))| (frame, to - from))
            .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        (step > DROP_SECONDS.max(DROP_STEPS / self.rate)).then(|| {
            format!(
                "the clock of \"{sensor}\" skips {step:.2} s after its frame {}, and a straight line bridges that",
                frame + 1
            )
        })
    }
}

/// Whether every way to align them would give the same.
fn are_alike(parts: &[Part]) -> bool {
    let fastest = fastest(parts);
    parts.iter().all(|part| {
        part.recording().frames() == fastest.recording().frames()
            && part.rate().is_none_or(|rate| Some(rate) == fastest.rate())
            && part.recording().timing.times == fastest.recording().timing.times
    })
}

/// The first of the sensors with the highest rate.
fn fastest<'p, 'a>(parts: &'p [Part<'a>]) -> &'p Part<'a> {
    parts.iter().fold(&parts[0], |best, part| if part.rate() > best.rate() { part } else { best })
}

fn side_by_side(parts: &[Part], timing: Timing) -> Alignment {
    let places = Vec::from_iter((0..parts[0].recording().frames()).map(|frame| frame as f64));
    Alignment { timing, places: vec![places; parts.len()], warnings: Vec::new() }
}

fn by_clock(parts: &[Part]) -> Result<Alignment> {
    if let Some(part) = parts.iter().find(|part| !part.has_clock()) {
        return Err(Error::new(
            format!("the sensor \"{}\" has no time column with a known unit", part.sensor),
            "name that column as in time_ms, or set data.align to \"start\" or \"stretch\"",
        ));
    }
    let zero = fastest(parts).start();
    over_common_time(parts, &Vec::from_iter(parts.iter().map(|part| part.clock(zero))))
}

fn from_start(parts: &[Part]) -> Result<Alignment> {
    let without_rate = parts.iter().find(|part| part.rate().is_none());
    if let Some(part) = without_rate.filter(|_| fastest(parts).rate().is_some()) {
        return Err(Error::new(
            format!("the sensor \"{}\" has no rate, and another has one", part.sensor),
            "give it a rate in its section of data.sensors, or set data.align = \"stretch\"",
        ));
    }
    over_common_time(parts, &Vec::from_iter(parts.iter().map(|part| part.clock(part.start()))))
}

/// Steps evenly, at the highest rate, through the time that all cover. On these clocks the fastest
/// sensor starts at 0.
fn over_common_time(parts: &[Part], clocks: &[Clock]) -> Result<Alignment> {
    let timing = &fastest(parts).recording().timing;
    if clocks.iter().all(|clock| clock.times == clocks[0].times) {
        return Ok(side_by_side(parts, timing.clone()));
    }
    let start = clocks.iter().map(|clock| clock.times[0]).fold(f64::MIN, f64::max);
    let end = clocks.iter().map(Clock::end).fold(f64::MAX, f64::min);
    let rate = timing.rate.unwrap_or(1.0);
    let steps = ((end - start) * rate + FRAME_SLACK).floor();
    if steps < 1.0 {
        let spans = parts.iter().zip(clocks).map(|(part, clock)| {
            let end = part.start() + clock.end() - clock.times[0];
            format!("\"{}\" runs from {:.3} to {end:.3} s", part.sensor, part.start())
        });
        return Err(Error::new(
            format!("the sensors do not overlap in time: {}", Vec::from_iter(spans).join(", and ")),
            "check that the files belong together; if each has a clock of its own, set data.align = \"start\"",
        ));
    }
    let frames = checked_frames(steps + 1.0, parts)?;
    let times = || (0..frames).map(|frame| start + frame as f64 / rate);
    let mut warnings = Vec::new();
    for (part, clock) in parts.iter().zip(clocks) {
        warnings.extend(clock.drop_warning(part.sensor, start, end));
        let kept = (end - start) / (clock.end() - clock.times[0]);
        if kept < KEPT_SHARE {
            warnings.push(format!(
                "only {:.0}% of the time of \"{}\" is kept, as another sensor covers no more; data.align says how they line up",
                100.0 * kept,
                part.sensor
            ));
        }
    }
    Ok(Alignment {
        timing: Timing::even(timing.rate, timing.start + start),
        places: clocks.iter().map(|clock| clock.places(times())).collect(),
        warnings,
    })
}

/// The sensor with the highest rate gives the frames. If a rate is unknown, that is the longest.
fn stretched(parts: &[Part]) -> Result<Alignment> {
    let steps_of = |part: &Part| match part.recording().timing.times.is_empty() {
        true => (part.recording().frames() - 1) as f64,
        false => (part.clock(part.start()).end() * part.rate().unwrap_or(1.0)).round(),
    };
    let timed = fastest(parts);
    let steps = if parts.iter().all(|part| part.rate().is_some()) {
        steps_of(timed)
    } else {
        parts.iter().map(steps_of).fold(0.0, f64::max)
    };
    let frames = checked_frames(steps + 1.0, parts)?;
    let mut places = Vec::new();
    let mut warnings = Vec::new();
    for part in parts {
        let clock = part.clock(part.start());
        let times = (0..frames).map(|frame| clock.end() * frame as f64 / steps.max(1.0));
        places.push(clock.places(times));
        warnings.extend(clock.drop_warning(part.sensor, 0.0, clock.end()));
    }
    let rate = timed.rate().map(|rate| rate * (steps / steps_of(timed)));
    Ok(Alignment { timing: Timing::even(rate, timed.recording().timing.start), places, warnings })
}

fn checked_frames(frames: f64, parts: &[Part]) -> Result<usize> {
    let longest = parts.iter().map(|part| part.recording().frames()).max().unwrap_or(0);
    if frames <= MAX_GROWTH * longest as f64 {
        return Ok(frames as usize);
    }
    Err(Error::new(
        format!("joining would give {frames:.0} frames, though {}", described(parts)),
        "look for a wrong time in the files, or give their true rates under [data.rates]",
    ))
}

fn described(parts: &[Part]) -> String {
    let each = parts.iter().map(|part| {
        let frames = count_of(part.recording().frames(), "frame");
        let rate = part.rate().map_or(String::new(), |rate| format!(" at {rate} Hz"));
        let clock = if part.has_clock() { "" } else { " and no clock" };
        format!("\"{}\" has {frames}{rate}{clock}", part.sensor)
    });
    Vec::from_iter(each).join(", and ")
}
