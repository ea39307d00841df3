//! `[prepare]`: what makes the recordings comparable.

use nnksc_core::{Duration, Pattern, Unit};
use nnksc_segment::{Pose, Preparation};
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};
use toml::Value;

use crate::setting::{Expected, Form, Setting};
use crate::values::{Choice, checked, choice, either, of_type};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub channels: Setting<Vec<Pattern>>,
    pub exclude: Setting<Vec<Pattern>>,
    pub angles: Setting<Vec<Pattern>>,
    pub positions: Setting<Vec<Pattern>>,
    pub max_gap: Setting<Duration>,
    pub long_gaps: Setting<DropsHidden>,
    pub skeleton: Setting<Pose>,
    pub root: Setting<KeepsRoot>,
    pub up: Setting<VerticalAxis>,
    pub heading: Setting<HeadingMarkers>,
    pub units: Setting<Units>,
    pub rate: Setting<Option<f64>>,
    pub smooth: Setting<Option<f64>>,
    pub differentiate: Setting<Order>,
}

impl Section {
    pub fn preparation(&self) -> Preparation {
        Preparation {
            channels: self.channels.or_default(),
            exclude: self.exclude.or_default(),
            angles: self.angles.or_default(),
            positions: self.positions.or_default(),
            max_gap: self.max_gap.get(),
            drops_hidden: self.long_gaps.0 == Some(DropsHidden(true)),
            skeleton: self.skeleton.get(),
            keeps_root: self.root.0 == Some(KeepsRoot(true)),
            up: self.up.get().map(|VerticalAxis(axis)| axis),
            heading: self.heading.get().and_then(|HeadingMarkers(names)| names.try_into().ok()),
            units: self.units.get().map_or(Vec::new(), |Units(units)| units),
            rate: self.rate.or_default(),
            smooth: self.smooth.or_default(),
            differentiate: self.differentiate.get().map_or(0, |Order(order)| order),
        }
    }

    pub fn of_preparation(preparation: &Preparation) -> Self {
        let Preparation {
            channels,
            exclude,
            angles,
            positions,
            max_gap,
            drops_hidden,
            skeleton,
            keeps_root,
            up,
            heading,
            units,
            rate,
            smooth,
            differentiate,
        } = preparation.clone();
        Self {
            channels: channels.into(),
            exclude: exclude.into(),
            angles: angles.into(),
            positions: positions.into(),
            max_gap: Setting(max_gap),
            long_gaps: DropsHidden(drops_hidden).into(),
            skeleton: Setting(skeleton),
            root: KeepsRoot(keeps_root).into(),
            up: Setting(up.map(VerticalAxis)),
            heading: Setting(heading.map(|names| HeadingMarkers(names.into()))),
            units: Units(units).into(),
            rate: rate.into(),
            smooth: smooth.into(),
            differentiate: Order(differentiate).into(),
        }
    }
}

choice! { DropsHidden(bool) { "recall" => false, "drop" => true } }
choice! { KeepsRoot(bool) { "remove" => false, "keep" => true } }
choice! { VerticalAxis(usize) { "x" => 0, "y" => 1, "z" => 2 } }

impl Choice for Pose {
    const WORDS: &[(&str, Self)] = &[("positions", Self::Positions), ("angles", Self::Angles)];
}

checked! {
    HeadingMarkers(Vec<String>),
    |names| names.len() == 2,
    "a left and a right marker, such as [\"LASI\", \"RASI\"]"
}

checked! {
    Units(Vec<Unit>),
    |units| (1..units.len()).all(|at| units[..at].iter().all(|a| a.quantity != units[at].quantity)),
    "one unit for each quantity, such as [\"m\", \"deg\", \"m/s^2\", \"rad/s\"]"
}

impl Form for Unit {
    fn read(value: &Value) -> Result<Self, Expected> {
        Self::parse(&String::read(value)?).ok_or("a unit".into())
    }

    fn write(&self) -> Value {
        self.name.into()
    }

    fn schema() -> Schema {
        of_type("string")
    }
}

/// How often to differentiate. True stands for once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Order(usize);

impl Form for Order {
    fn read(value: &Value) -> Result<Self, Expected> {
        bool::read(value).map(usize::from).or_else(|_| usize::read(value)).map(Self)
    }

    fn write(&self) -> Value {
        self.0.write()
    }

    fn schema() -> Schema {
        either(usize::schema(), bool::schema())
    }
}
