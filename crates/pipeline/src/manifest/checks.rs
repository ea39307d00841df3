//! Keys that are each in range, but do not go together.

use nnksc_core::{Error, Result};

use super::{Manifest, keys};

impl Manifest {
    pub(super) fn check_data(&self) -> Result<()> {
        let fault = |problem: &str, remedy: &str, keys: &[&str]| {
            Err(Error::new(problem, remedy).at(self.place_of(keys)))
        };
        let problem = match (&self.data.path, &self.data.train, &self.data.test) {
            _ if self.import.is_none()
                && let Some(key) = ["distance.values", "distance.variable"]
                    .into_iter()
                    .find(|key| self.written_at(key).is_some()) =>
            {
                let remedy = "name the matrix as distance.import, or remove the key";
                return fault(&format!("{key} is about an imported matrix"), remedy, &[key]);
            }
            (None, None, None) if self.import.is_some() => return Ok(()),
            (Some(_), None, None) | (None, Some(_), Some(_)) => return Ok(()),
            (None, None, None) => "no recordings are named",
            (Some(_), _, _) => "data.path cannot stand beside data.train or data.test",
            (None, _, _) => "a fixed split needs both data.train and data.test",
        };
        let remedy = "under [data], write path = \"recordings/*.csv\", or else train and test";
        fault(problem, remedy, &["data.train", "data.test"])
    }

    pub(super) fn check_views(&self) -> Result<()> {
        let single = keys::ABOUT_DTW.into_iter().find(|key| self.written_at(key).is_some());
        let (problem, remedy, key) = match single.filter(|_| !self.views.is_empty()) {
            Some(key) => (
                format!("{key} asks for one view, and distance.views for others"),
                "remove one of them",
                key,
            ),
            None if !self.weights.is_empty() && self.weights.len() != self.views.len() => (
                "distance.weights needs one number for each of distance.views".to_owned(),
                "list both, in one order",
                "distance.weights",
            ),
            None => return Ok(()),
        };
        Err(Error::new(problem, remedy).at(self.place_of(&[key])))
    }
}
