//! The points that pose estimators find in a video, and how sure they are of each.

use std::collections::HashMap;

use nnksc_core::{Channel, Kind};
use nnksc_tables::columns::Role;
use nnksc_tables::heading::Field;

/// DeepLabCut's default `pcutoff`.
pub(crate) const LEAST_LIKELIHOOD: f64 = 0.6;
/// SLEAP's default `peak_threshold`.
pub(crate) const LEAST_SCORE: f64 = 0.2;
/// MediaPipe draws no landmark whose visibility or presence is below this.
pub(crate) const LEAST_VISIBILITY: f64 = 0.5;
pub(crate) const PIXELS: &str = "px";

/// Numbers the points of a table, which ties each confidence to its coordinates.
#[derive(Default)]
pub(crate) struct Points(HashMap<String, usize>);

impl Points {
    pub fn coordinate(
        &mut self,
        point: &str,
        name: &str,
        axis: usize,
        unit: &str,
    ) -> Option<Field> {
        let channel = Channel { kind: Kind::Position(axis), ..Channel::new(name, unit) };
        Some(Field { point: Some(self.number(point)), ..Field::channel(channel)? })
    }

    /// Where this column is below `least`, its point is a gap.
    pub fn confidence(&mut self, point: &str, name: &str, least: f64) -> Option<Field> {
        let field = Field::with_role(name, Role::Confidence(least))?;
        Some(Field { point: Some(self.number(point)), ..field })
    }

    fn number(&mut self, point: &str) -> usize {
        let Self(numbers) = self;
        let next = numbers.len();
        *numbers.entry(point.to_owned()).or_insert(next)
    }
}
