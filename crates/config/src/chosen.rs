//! What was chosen from the training data, as a run reports it and as a manifest can fix it.

use std::collections::{BTreeMap, BTreeSet};

use nnksc_estimator::{
    Choices, FrequencyBand, Grounds, Shapelet, channels_of_view, family_of_view,
};
use serde::Serialize;

use crate::key::Key;
use crate::setting::KeyValues;

/// This ends the name of a kind of view that has a view for each channel.
const BY_CHANNEL: &str = " by channel";

/// The choices of one split.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Chosen {
    /// With these keys, the split is run with nothing left to choose.
    pub settings: KeyValues,
    /// The views' weights by their kind, or the shares of the default model's parts. They add up to 1.
    pub views: BTreeMap<String, f64>,
    /// Each channel's share among the views of single channels, or in the default model's features.
    pub channels: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub band: Option<FrequencyBand>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shapelet: Option<Shapelet>,
}

impl Chosen {
    /// There is none where nothing was chosen.
    pub fn new(choices: &Choices) -> Option<Self> {
        let mut settings = KeyValues::new();
        if let Some(Grounds { parts, channels, band, shapelet }) = choices.grounds.clone() {
            return Some(Self { settings, views: parts, channels, band, shapelet });
        }
        let mut set = |key: Key, value: Option<serde_json::Value>| {
            settings.extend(value.map(|value| (key.name().to_owned(), value)));
        };
        let weighted = || choices.view_names.iter().zip(choices.weights.iter().copied());
        if !choices.view_names.is_empty() {
            let used = weighted().filter(|&(_, weight)| weight > 0.0);
            let (names, weights): (Vec<_>, Vec<_>) =
                used.map(|(name, weight)| (name.as_str(), weight)).unzip();
            set(Key::VIEWS, Some(names.into()));
            set(Key::WEIGHTS, Some(weights.into()));
        }
        set(Key::SIGMA_SCALE, choices.sigma_scale.map(Into::into));
        set(Key::ATOM_SHARE, choices.atom_share.map(Into::into));
        set(Key::SPARSITY, choices.sparsity.map(Into::into));
        set(Key::BETA, choices.beta.map(Into::into));

        let mut views = BTreeMap::new();
        for (name, weight) in weighted() {
            let suffix = if channels_of_view(name).is_some() { BY_CHANNEL } else { "" };
            *views.entry(format!("{}{suffix}", family_of_view(name))).or_default() += weight;
        }
        (!settings.is_empty()).then(|| Self {
            settings,
            views,
            channels: channel_shares(choices),
            band: None,
            shapelet: None,
        })
    }

    /// Whether the views of single channels have any weight. Their shares are known even if not.
    pub fn weighs_single_channels(&self) -> bool {
        self.views.iter().any(|(kind, &weight)| kind.ends_with(BY_CHANNEL) && weight > 0.0)
    }

    /// Whether a chosen key lists the views or their weights, which are too long for a table.
    pub fn is_about_views(key: &str) -> bool {
        [Key::VIEWS.name(), Key::WEIGHTS.name()].contains(&key)
    }

    /// The mean weights over some splits, the heaviest first. Those with no weight are left out.
    pub fn mean_weights(
        splits: &[Self],
        weights: fn(&Self) -> &BTreeMap<String, f64>,
    ) -> Vec<(String, f64)> {
        let mut means = BTreeMap::<_, f64>::new();
        for (name, weight) in splits.iter().flat_map(weights).filter(|&(_, &weight)| weight > 0.0) {
            *means.entry(name.clone()).or_default() += weight / splits.len() as f64;
        }
        let mut means = Vec::from_iter(means);
        means.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        means
    }

    /// Each key but those of the views, with every value that some split chose.
    pub fn settled(splits: &[Self]) -> Vec<(&str, String)> {
        let values_of = |key: &str| {
            let values = splits.iter().filter_map(|split| split.settings.get(key));
            let distinct: BTreeSet<_> = values.map(ToString::to_string).collect();
            Vec::from_iter(distinct).join(" or ")
        };
        let keys = splits.iter().take(1).flat_map(|first| first.settings.keys());
        keys.filter(|key| !Self::is_about_views(key)).map(|key| (&**key, values_of(key))).collect()
    }
}

fn channel_shares(choices: &Choices) -> BTreeMap<String, f64> {
    let views = choices.view_names.iter().zip(&choices.learned_weights);
    let of_channels: Vec<_> =
        views.filter_map(|(name, &weight)| Some((channels_of_view(name)?, weight))).collect();
    let total: f64 = of_channels.iter().map(|(_, weight)| weight).sum();
    let mut shares = BTreeMap::new();
    if total > 0.0 {
        for (channels, weight) in of_channels {
            *shares.entry(channels.to_owned()).or_default() += weight / total;
        }
    }
    shares
}
