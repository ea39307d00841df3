//! Prepares the training recordings, which settle the standard among themselves.

use nnksc_core::Recording;
use rayon::prelude::*;

use super::fault::try_each;
use super::gaps::Gap;
use super::report::{Tally, Warnings};
use super::root::Placement;
use super::{Fault, Preparation, Report, Standard};
use super::{angles, channels, filter, gaps, recall, resample, root, skips, units};
use super::{gravity, orientations, quaternion_channels, room};

impl Preparation {
    /// Leaves the recordings with the same channels in the same order, at one rate and with no
    /// gap. The report's standard holds all that they settled.
    ///
    /// # Panics
    /// If there is no recording.
    pub fn fit(&self, training: &mut [Recording]) -> Result<Report, Fault> {
        assert!(!training.is_empty(), "a standard is settled by at least one recording");
        let mut tally = Tally::default();
        let mut warnings = Vec::new();

        let sensors = channels::sensors(&training[0].channels);
        channels::declare_all(self, training)?;
        let angles = angles::recognise(training);
        training.par_iter_mut().for_each(|recording| {
            angles::mark(recording, &angles);
            angles::make_continuous(recording);
            quaternion_channels::make_continuous(recording);
        });

        for filled in try_each(training, |recording| skips::fill(self, recording))? {
            tally.skipped += filled.frames;
            warnings.extend(filled.warning);
        }
        tally.trimmed = training.par_iter_mut().map(gaps::trim).sum();
        tally.bridged = try_each(training, |recording| gaps::bridge(self, recording))?.iter().sum();
        let mut of_recordings = Warnings::default();
        for recording in training.iter_mut() {
            tally.dropouts += gaps::bridge_dropouts(self, recording, &mut of_recordings);
        }
        if !self.drops_hidden {
            let counts = training.par_iter_mut().map(|recording| recall::fill_all(recording, &[]));
            tally.recalled = counts.sum();
        }

        let have_markers = training.iter().all(Recording::has_markers);
        let marker_sensors = channels::marker_sensors(&training[0]);
        let body = root::find_body(self, training)?;
        let room = room::settle(self, training, &body);
        if let Some(room) = &room {
            let conformed = try_each(training, |recording| {
                let mut warnings = Warnings::default();
                room::conform(self, recording, &body, room, &mut warnings).map(|()| warnings)
            });
            conformed?.into_iter().for_each(|warnings| of_recordings.add(warnings));
        }
        warnings.extend(of_recordings.into_lines());
        let body_sensors = channels::body_sensors(&training[0]);
        let placements = training
            .par_iter_mut()
            .map(|recording| root::place(self, recording, &body, body.up, None));
        tally.placement = placements.reduce_with(Placement::and);

        tally.set_aside = channels::choose(self, training, &mut warnings)?;
        if have_markers {
            gaps::leave_out_hidden(self, training, &marker_sensors, &mut warnings);
        }
        channels::align(training)?;
        refuse_gaps(training)?;
        let units::Unified { unstated_units, converted_to } = units::unify(self, training)?;
        tally.units = converted_to;
        gravity::check(training)?;

        orientations::mark_yaws(self, training, &body_sensors);
        let quaternions = orientations::settle(self, training, &body_sensors);
        training.par_iter_mut().for_each(|recording| {
            orientations::apply(self, recording, &quaternions);
        });

        let rate = self.rate.or_else(|| resample::median(training));
        if let Some(rate) = rate {
            tally.resampled = resample::unify(self, training, rate, &mut warnings)?;
        }

        let channels = training[0].channels.clone();
        let standard = Standard {
            channels,
            unstated_units,
            rate,
            angles,
            body,
            sensors,
            room,
            quaternions,
            is_legacy: false,
        };
        try_each(training, |recording| filter::smooth(self, recording))?;
        try_each(training, |recording| filter::differentiate(self, recording))?;
        Ok(Report { steps: tally.steps(self, &standard, ""), warnings, standard })
    }
}

fn refuse_gaps(training: &[Recording]) -> Result<(), Fault> {
    for (index, recording) in training.iter().enumerate() {
        if let Some(gap) = Gap::first(recording) {
            return Err(gap.refusal(index, gap.problem(), gap.remedy()));
        }
    }
    Ok(())
}
