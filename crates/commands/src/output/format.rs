//! The file formats, which are told by the ending of a file's name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Json,
    Npy,
    Parquet,
    Toml,
    Nnksc,
    Bvh,
    Html,
    Svg,
}

impl Format {
    /// The formats that a list of records can be written in.
    pub const RECORDS: &[Self] = &[Self::Csv, Self::Parquet, Self::Json];

    pub(super) fn ending(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Npy => "npy",
            Self::Parquet => "parquet",
            Self::Toml => "toml",
            Self::Nnksc => "nnksc",
            Self::Bvh => "bvh",
            Self::Html => "html",
            Self::Svg => "svg",
        }
    }
}
