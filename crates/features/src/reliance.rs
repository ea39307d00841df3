//! Tells in terms of channels and frames what some weights on the features mean.

use serde::{Deserialize, Serialize};

use crate::bank::Origin;
use crate::lanes::KERNELS;
use crate::map::FeatureMap;

/// Sums of the features' weights. None is below 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FeatureShares {
    pub texture: f64,
    pub shapelets: f64,
    pub duration: f64,
    /// A bank's weight is shared equally among its channels.
    pub channels: Vec<f64>,
    /// The shapelet that has most weight.
    pub shapelet: Option<Piece>,
}

/// Some frames and channels of a training recording.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    /// The position among the training recordings.
    pub recording: usize,
    pub first_frame: usize,
    /// The frame after the last.
    pub end_frame: usize,
    pub channels: Vec<usize>,
}

impl FeatureMap {
    /// `weights` has an entry for each feature.
    pub fn shares(&self, weights: &[f64]) -> FeatureShares {
        let [texture, shapelets, duration] =
            self.parts().map(|part| weights[part].iter().sum::<f64>().max(0.0));
        let mut channels = vec![0.0; self.scales.len()];
        let (mut shapelet, mut heaviest) = (None, 0.0);
        let mut rest = weights;
        for bank in &self.banks {
            let weights = rest.split_off(..bank.width()).expect("each feature has a weight");
            for kernel in 0..KERNELS {
                let weight = weights[kernel..].iter().step_by(KERNELS).sum::<f64>().max(0.0);
                for &channel in &bank.channels {
                    channels[channel] += weight / bank.channels.len() as f64;
                }
                if !bank.is_convolution() && weight > heaviest {
                    let Origin { recording, first_frame, end_frame } = bank.origins[kernel];
                    let channels = bank.channels.clone();
                    shapelet = Some(Piece { recording, first_frame, end_frame, channels });
                    heaviest = weight;
                }
            }
        }
        FeatureShares { texture, shapelets, duration, channels, shapelet }
    }
}
