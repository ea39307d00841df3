//! What a page says, in its order.

use crate::figure::Figure;

#[derive(Default)]
pub struct Report {
    pub title: String,
    /// What the data are, in a line.
    pub subject: String,
    pub headlines: Vec<Headline>,
    /// What a reader who goes no further should know, a sentence or two each.
    pub summary: Vec<String>,
    /// A section without blocks is left out.
    pub sections: Vec<Section>,
    /// The method and its authors, for the footer.
    pub method: &'static str,
}

/// One of the few figures that matter most.
pub struct Headline {
    pub value: String,
    pub meaning: String,
}

pub struct Section {
    /// The name by which a link finds it.
    pub id: &'static str,
    pub title: &'static str,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Heading(String),
    Text(String),
    /// It explains the block before it, in smaller type.
    Note(String),
    List(Vec<String>),
    Table(Table),
    Figure(Figure),
    /// They stand side by side, as far as there is room.
    Row(Vec<Block>),
    /// Figures of one kind, each in a box.
    Cards(Vec<Figure>),
}

#[derive(Clone, Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The columns from this one on hold numbers.
    pub first_number: usize,
}

impl Block {
    pub fn heading(text: impl Into<String>) -> Self {
        Self::Heading(text.into())
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self::Note(text.into())
    }
}

impl Table {
    pub fn new(header: &[&str], rows: Vec<Vec<String>>, first_number: usize) -> Self {
        Self { header: header.iter().map(|&name| name.to_owned()).collect(), rows, first_number }
    }
}
