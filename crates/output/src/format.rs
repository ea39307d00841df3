//! The file formats, which are told by the ending of a file's name.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Json,
    Npy,
    Parquet,
    Toml,
    Nnksc,
    Bvh,
    Html,
    Svg,
    Text,
    Markdown,
    /// ELAN's annotations.
    Eaf,
}

impl Format {
    pub(crate) fn ending(self) -> &'static str {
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
            Self::Text => "txt",
            Self::Markdown => "md",
            Self::Eaf => "eaf",
        }
    }
}
