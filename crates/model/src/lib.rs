//! A trained model, and what it says of new recordings: their codes and labels, whether they are
//! familiar, how they differ from a prototype, and how alike they are.
//!
//! ```
//! use ndarray::array;
//!
//! let channels = [nnksc_core::Channel::new("x", "")];
//! let low = array![[0.0], [2.0]];
//! let high = array![[4.0], [6.0]];
//! let motions = nnksc_model::Motions::new(vec![low.view(), high.view()], &channels);
//! assert_eq!(motions.prototype(&vec![(0, 0.75), (1, 0.25)]).values, array![[1.0], [3.0]]);
//! ```

mod anomaly;
mod compare;
mod explain;
mod familiar;
mod features;
mod model;
mod prototype;
mod ranges;
mod similarity;
mod space;
mod spreads;

pub use anomaly::Anomaly;
pub use compare::{Comparer, combine};
pub use explain::Explanation;
pub use features::{FeatureComparer, feature_vectors, fit_features};
pub use model::{Inference, Model};
pub use prototype::{Motions, Prototype};
pub use ranges::Ranges;
pub use similarity::CodeSimilarity;
pub use space::Space;
pub use spreads::Spreads;
