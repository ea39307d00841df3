//! `[segment]`: how recordings are cut, and which of the segments are kept.

use nnksc_core::{Duration, Pattern};
use nnksc_estimator::Segmenting;
use nnksc_segment::{Cutting, Method};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::setting::Setting;
use crate::values::{ColumnNames, PathText, checked, choice};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub by: Setting<CuttingMethod>,
    pub table: Setting<Option<PathText>>,
    pub columns: Setting<ColumnNames>,
    pub events: Setting<Events>,
    pub clock: Setting<FromStart>,
    pub unlabelled: Setting<IsIdle>,
    pub length: Setting<Option<Duration>>,
    pub step: Setting<Option<Duration>>,
    pub period: Setting<Option<Duration>>,
    pub otherwise: Setting<FallsBack>,
    pub labels: Setting<Vec<String>>,
    pub per_label: Setting<Option<AboveZero>>,
}

/// Which samples a study keeps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// With none listed, all classes are kept.
    pub labels: Vec<String>,
    /// The most samples of each class.
    pub per_label: Option<usize>,
}

impl Section {
    pub fn segmenting(&self) -> Segmenting {
        let has_marks = self.table.or_default().is_some() || self.events.is_set();
        let CuttingMethod(method) = self.by.or(CuttingMethod(has_marks.then_some(Method::Spans)));
        let Some(method) = method else { return Segmenting::default() };
        let cutting = Cutting {
            method,
            length: self.length.or_default(),
            step: self.step.or_default(),
            period: self.period.or_default(),
            falls_back_on_windows: self.otherwise.0 == Some(FallsBack(true)),
        };
        Segmenting {
            cutting: Some(cutting),
            events: self.events.get().map_or(Vec::new(), |Events(events)| events),
            times_from_start: self.clock.0 == Some(FromStart(true)),
            table_columns: self.columns.get().map_or(Vec::new(), |ColumnNames(names)| names),
        }
    }

    pub fn gaps_are_idle(&self) -> bool {
        self.unlabelled.get() != Some(IsIdle(false))
    }

    pub fn selection(&self) -> Selection {
        let per_label = self.per_label.or_default().map(|AboveZero(count)| count);
        Selection { labels: self.labels.or_default(), per_label }
    }

    /// Where nothing is cut no key is set, so that a table can later switch cutting on.
    pub fn of_segmenting(segmenting: &Segmenting) -> Self {
        let Segmenting { cutting, events, times_from_start, table_columns } = segmenting.clone();
        let Some(cutting) = cutting else { return Self::default() };
        Self {
            events: Setting((!events.is_empty()).then_some(Events(events))),
            columns: Setting((!table_columns.is_empty()).then_some(ColumnNames(table_columns))),
            clock: FromStart(times_from_start).into(),
            ..Self::of_cutting(cutting)
        }
    }

    pub fn of_cutting(cutting: Cutting) -> Self {
        let Cutting { method, length, step, period, falls_back_on_windows } = cutting;
        Self {
            by: CuttingMethod(Some(method)).into(),
            length: length.into(),
            step: step.into(),
            period: period.into(),
            otherwise: FallsBack(falls_back_on_windows).into(),
            ..Self::default()
        }
    }
}

choice! {
    CuttingMethod(Option<Method>) {
        "table" => Some(Method::Spans),
        "window" => Some(Method::Windows),
        "cycles" => Some(Method::Cycles),
        "changes" => Some(Method::Changes),
        "none" => None,
    }
}
choice! { FromStart(bool) { "file" => false, "start" => true } }
choice! { IsIdle(bool) { "idle" => true, "unknown" => false } }
choice! { FallsBack(bool) { "drop" => false, "window" => true } }

checked! {
    Events(Vec<Pattern>),
    |events| (1..=2).contains(&events.len()),
    "an event's name, or a list of the one that starts and the one that ends"
}
checked! { AboveZero(usize), |&count| count > 0, "a whole number above 0" }
