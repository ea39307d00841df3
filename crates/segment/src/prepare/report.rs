//! Counts what was done to recordings, and puts it into words.

use std::collections::BTreeSet;

use nnksc_core::{count_of, some_of};

use super::root::Placement;
use super::{Pose, Preparation, Standard, gaps, orientations};

/// What was done, in words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub steps: Vec<String>,
    pub warnings: Vec<String>,
    /// What was settled. Only [`Preparation::fit`] settles anything.
    pub standard: Standard,
}

impl Report {
    /// Appends the other report's steps and warnings, except those that this one has already.
    /// The standard stays as it is.
    pub fn absorb(&mut self, other: Report) {
        for (lines, more) in [(&mut self.steps, other.steps), (&mut self.warnings, other.warnings)]
        {
            for line in more {
                if !lines.contains(&line) {
                    lines.push(line);
                }
            }
        }
    }
}

/// What was done to some recordings, in numbers.
#[derive(Default)]
pub(super) struct Tally {
    /// The frames that a clock had skipped.
    pub skipped: usize,
    /// The frames that were cut from the ends.
    pub trimmed: usize,
    /// The values that were filled in short gaps.
    pub bridged: usize,
    /// The values that were filled in the dropouts of sensors.
    pub dropouts: usize,
    /// The values of hidden markers that were recalled.
    pub recalled: usize,
    pub placement: Option<Placement>,
    /// The markers and channels that were left out because their files set them aside.
    pub set_aside: BTreeSet<String>,
    /// The units that some values were converted to.
    pub units: BTreeSet<&'static str>,
    /// The recordings that were resampled.
    pub resampled: usize,
}

impl Tally {
    /// Adds what was done to later recordings.
    pub fn add(&mut self, later: Self) {
        self.skipped += later.skipped;
        self.trimmed += later.trimmed;
        self.bridged += later.bridged;
        self.dropouts += later.dropouts;
        self.recalled += later.recalled;
        self.placement = self.placement.into_iter().chain(later.placement).reduce(Placement::and);
        self.set_aside.extend(later.set_aside);
        self.units.extend(later.units);
        self.resampled += later.resampled;
    }

    /// All steps in their order. `suffix` ends those that are done only to recordings that need them.
    pub fn steps(&self, settings: &Preparation, standard: &Standard, suffix: &str) -> Vec<String> {
        let with_suffix = |step: String| step + suffix;
        let mut steps = Vec::new();
        if !standard.angles.is_empty() {
            let names = standard.angles.iter().map(|(name, _)| name);
            steps.push(format!("{} as angles that wrap", some_of(names)));
        }
        steps.extend(self.gap_steps(settings).into_iter().map(with_suffix));
        if standard.body.pose == Pose::Positions {
            steps.push("joint positions".to_owned());
        }
        steps.extend(self.placement.and_then(Placement::step));
        steps.extend(orientations::step(standard));
        steps.extend(self.conversion_steps(standard).into_iter().map(with_suffix));
        if let Some(cutoff) = settings.smooth {
            steps.push(format!("smoothed at {cutoff} Hz"));
        }
        if settings.differentiate > 0 {
            steps.push(["velocities", "accelerations"][settings.differentiate - 1].to_owned());
        }
        steps
    }

    pub fn gap_steps(&self, settings: &Preparation) -> Vec<String> {
        let mut steps = Vec::new();
        if self.skipped > 0 {
            steps.push(format!("{} filled in", count_of(self.skipped, "skipped frame")));
        }
        if self.trimmed > 0 {
            let frames = count_of(self.trimmed, "frame");
            steps.push(format!("without {frames} at the ends, in which most markers are hidden"));
        }
        if self.bridged > 0 {
            let values = count_of(self.bridged, "value");
            steps.push(format!("{values} filled in gaps up to {}", gaps::longest(settings)));
        }
        if self.dropouts > 0 {
            steps.push(format!(
                "{} filled in a sensor's short gaps",
                count_of(self.dropouts, "value")
            ));
        }
        if self.recalled > 0 {
            let values = count_of(self.recalled, "value");
            steps.push(format!("{values} of hidden markers recalled from the others"));
        }
        steps
    }

    fn conversion_steps(&self, standard: &Standard) -> Vec<String> {
        let mut steps = Vec::new();
        if !self.set_aside.is_empty() {
            let names = some_of(&self.set_aside);
            steps.push(format!("without the stray markers, model outputs or ids {names}"));
        }
        if !self.units.is_empty() {
            let units: Vec<_> = self.units.iter().copied().collect();
            steps.push(format!("converted to {}", units.join(" and ")));
        }
        if let Some(rate) = standard.rate.filter(|_| self.resampled > 0) {
            steps.push(format!("{} resampled to {rate} Hz", count_of(self.resampled, "recording")));
        }
        steps
    }
}

/// The first few warnings about a batch, and the number of the rest.
#[derive(Default)]
pub(super) struct Warnings {
    shown: Vec<String>,
    unshown: usize,
}

impl Warnings {
    /// An archive with no rate would otherwise give a warning for each of its recordings.
    const MOST_SHOWN: usize = 3;

    /// The warning is only worded if it will be shown.
    pub fn push(&mut self, warning: impl FnOnce() -> String) {
        if self.shown.len() < Self::MOST_SHOWN {
            self.shown.push(warning());
        } else {
            self.unshown += 1;
        }
    }

    /// Adds the warnings about later recordings.
    pub fn add(&mut self, later: Self) {
        later.shown.into_iter().for_each(|warning| self.push(|| warning));
        self.unshown += later.unshown;
    }

    pub fn into_lines(mut self) -> Vec<String> {
        if self.unshown > 0 {
            let rest = count_of(self.unshown, "more warning");
            self.shown.push(format!("preparing these recordings gave {rest}"));
        }
        self.shown
    }
}
