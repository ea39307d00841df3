//! Learns from the labelled spans of some takes to say what happens when in new ones.
//!
//! A [`Labeller`] moves through a take in steps of a few frames. Filters describe each step, a ridge
//! regression scores it for each half of each class, and a semi-Markov decoder finds the bouts that
//! best fit those scores and the classes' usual durations. It looks only a fixed time ahead, so a
//! stream gets the very bouts that the whole take would.
//!
//! ```
//! use ndarray::Array2;
//! use nnksc_core::{Channel, Silent};
//! use nnksc_timeline::{Bout, Gaps, Labeller, MarkedTake};
//!
//! // Rest and shaking take turns, every 40 frames.
//! let is_shaking = |frame: usize| frame / 40 % 2 == 1;
//! let value = |frame: usize| if is_shaking(frame) { (frame as f64).sin() } else { 0.0 };
//! let take = Array2::from_shape_fn((400, 1), |(frame, _)| value(frame));
//! let bout = |start| Bout { frames: start..start + 40, class: is_shaking(start).then_some(0) };
//! let bouts: Vec<_> = (0..400).step_by(40).map(bout).collect();
//!
//! let marked = [MarkedTake { values: take.view(), bouts: bouts.clone() }];
//! let channels = [Channel::new("x", "")];
//! let labeller = Labeller::fit(&marked, Gaps::Idle, &channels, None, &Silent)?.unwrap();
//! assert_eq!(labeller.label(take.view()), bouts);
//! # Ok::<(), nnksc_core::Error>(())
//! ```

mod bout;
mod decoder;
mod filters;
mod follower;
mod grammar;
mod labeller;
mod lessons;
mod scorer;
mod signals;

pub use bout::{Bout, Gaps, MarkedTake};
pub use follower::Follower;
pub use labeller::Labeller;

#[cfg(test)]
mod tests;
