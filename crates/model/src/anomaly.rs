//! The reasons for which a sample can be unfamiliar.

/// Why a sample is like none in training.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anomaly {
    /// The dictionary leaves more of it than of nearly all real recordings.
    Unexplained,
    /// It is further from its best class than nearly all real recordings are from theirs.
    Remote,
    /// The channel with this index goes far outside its range in training.
    OutOfRange(usize),
    /// It moves far less than the stillest training sample.
    TooStill,
    /// One frame says next to nothing of the next, as with a sensor that has failed.
    Noise,
}
