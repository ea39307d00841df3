//! `[gram]`: the kernel's width, and its landmarks.

use nnksc_estimator::Landmarks;
use nnksc_gram::Bandwidth;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::setting::Setting;
use crate::values::Within;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Section {
    pub sigma: Setting<Option<f64>>,
    pub sigma_scale: Setting<f64>,
    pub landmarks: Setting<Option<Within<10, 100_000>>>,
}

impl Section {
    pub fn bandwidth(&self) -> Bandwidth {
        let usual = Bandwidth::default();
        Bandwidth {
            sigma: self.sigma.or(usual.sigma),
            sigma_scale: self.sigma_scale.or(usual.sigma_scale),
        }
    }

    pub fn tunes_sigma(&self, is_paper: bool) -> bool {
        !(is_paper || self.sigma.is_set() || self.sigma_scale.is_set())
    }

    pub fn landmarks(&self, is_paper: bool) -> Landmarks {
        match self.landmarks.get() {
            Some(Some(Within(count))) => Landmarks::Count(count),
            None if !is_paper => Landmarks::AsNeeded,
            Some(None) | None => Landmarks::Never,
        }
    }

    pub fn of_bandwidth(Bandwidth { sigma, sigma_scale }: Bandwidth) -> Self {
        Self { sigma: sigma.into(), sigma_scale: sigma_scale.into(), ..Self::default() }
    }
}
