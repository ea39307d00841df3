use ndarray::Array2;

/// One movement as it was recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    pub id: String,
    pub channels: Vec<String>,
    /// Frames × channels.
    pub values: Array2<f64>,
    /// Frames per second, where it is known.
    pub rate: Option<f64>,
    pub label: Option<String>,
}
