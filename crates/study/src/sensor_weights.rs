//! How much each sensor counts in what was learned.

use std::collections::BTreeMap;

use nnksc_config::Chosen;
use nnksc_core::Channel;
use nnksc_estimator::channels_of_view;

use crate::samples::Samples;

impl Samples<'_> {
    /// Each sensor's share of the weight that the views of single channels have, as a mean over the
    /// splits. A view of several channels counts for each alike. Without such views there is none.
    pub fn sensor_weights(&self, splits: &[Chosen]) -> BTreeMap<String, f64> {
        let sensors = self.cut_recordings().map_or(&[][..], |cut| &cut.recordings().sensors);
        let mut weights = BTreeMap::<String, f64>::new();
        for (part, weight) in Chosen::mean_weights(splits, |chosen| &chosen.channels) {
            let channels = self.channels_of_part(&part);
            for sensor in channels.iter().filter_map(|channel| channel.sensor.as_deref()) {
                *weights.entry(sensor.to_owned()).or_default() += weight / channels.len() as f64;
            }
        }
        if weights.is_empty() {
            return weights;
        }
        let total: f64 = weights.values().sum();
        let share = |sensor: &String| weights.get(sensor).map_or(0.0, |weight| weight / total);
        sensors.iter().map(|sensor| (sensor.clone(), share(sensor))).collect()
    }

    /// The channel of that name, or else the channels of the views whose names end with `part`.
    fn channels_of_part(&self, part: &str) -> &[Channel] {
        if let Some(channel) = self.channels().iter().find(|channel| channel.name == part) {
            return std::slice::from_ref(channel);
        }
        let view = self.views.names.iter().position(|name| channels_of_view(name) == Some(part));
        let columns = view.and_then(|view| self.views.settings[view].treatment.channels);
        columns.and_then(|(first, end)| self.channels().get(first..end)).unwrap_or_default()
    }
}
