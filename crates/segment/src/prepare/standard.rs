//! What a study settled for all its recordings, and the means to hold a new one to it.

use nnksc_core::{Channel, Error, Kind, Recording, Result, Timing, Unit, count_of, some_of};

use super::{Fault, Pose, Preparation, Report, angles, channels, gaps, resample, root, units};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standard {
    /// Before any differentiation.
    pub channels: Vec<Channel>,
    pub rate: Option<f64>,
    /// Channels that were taken as angles by their names and values.
    pub angles: Vec<(String, Kind)>,
    pub body: Body,
}

/// How the room is taken out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    pub pose: Pose,
    /// The vertical axis, for a format that does not fix it.
    pub up: usize,
    /// Left and right markers, in small letters.
    pub pairs: Vec<[String; 2]>,
}

impl Preparation {
    /// Gives what [`Self::apply`] would have given, had the recording been one of that study's.
    /// Channels that the study lacks are dropped.
    pub fn conform(&self, recording: &mut Recording, standard: &Standard) -> Result<Report, Fault> {
        let (mut report, all) = (Report::default(), std::slice::from_mut(recording));
        channels::declare(self, all)?;
        angles::mark(all, &standard.angles);
        self.close_gaps(all, &mut report)?;
        root::place(self, all, &standard.body, &mut report)?;
        channels::choose(self, all, &mut Report::default())?;
        pick(&mut all[0], standard).map_err(|error| Fault::Recording(0, None, error))?;
        gaps::refuse(all)?;
        units::convert(
            self,
            all,
            |_, column| Unit::parse(&standard.channels[column].unit),
            &mut report,
        )?;
        all[0].channels.clone_from(&standard.channels);
        if standard.rate.is_none() && all[0].timing.rate.is_some() {
            // Lengths and slopes were in frames, and must stay so.
            (all[0].timing, all[0].original) = (Timing::default(), None);
        }
        resample::to_rate(self, all, standard.rate, &mut report)?;
        self.filter(all, &mut report)?;
        Ok(report)
    }
}

fn pick(recording: &mut Recording, standard: &Standard) -> Result<()> {
    let wanted = || standard.channels.iter().map(|own| own.name.as_str());
    // Another case will do, unless that is the name of another of the model's channels.
    let is_free = |name: &str| wanted().all(|own| own != name);
    let column = |name: &str| {
        let in_any_case =
            || recording.names().position(|own| own.eq_ignore_ascii_case(name) && is_free(own));
        recording.names().position(|own| own == name).or_else(in_any_case)
    };
    let lacking: Vec<_> = wanted().filter(|name| column(name).is_none()).collect();
    let is_numbered = recording.names().all(|name| name.starts_with("dim_"));
    let problem = if !lacking.is_empty() {
        format!("it lacks the model's {}, and has {}", some_of(lacking), some_of(recording.names()))
    } else if is_numbered && recording.channels.len() > standard.channels.len() {
        let (own, known) = (count_of(recording.channels.len(), "channel"), standard.channels.len());
        format!("it has {own} with no names, and the model has {known}")
    } else {
        recording.select(&wanted().filter_map(column).collect::<Vec<_>>());
        return Ok(());
    };
    Err(Error::new(problem, "name the channels as `nnksc inspect MODEL` lists them, in any order"))
}
