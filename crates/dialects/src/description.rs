//! What a dialect says of a table.

use nnksc_core::Recording;
use nnksc_tables::grid::Sheet;
use nnksc_tables::heading::Heading;

/// A change to a recording that takes its values, and so cannot be stated from the header.
type Amendment = Box<dyn Fn(&Sheet, &mut Recording)>;

/// What a table's columns hold, and how they make recordings.
#[derive(Default)]
pub struct Description {
    /// The dialect's name, as `inspect` shows it. A plain table has none.
    pub dialect: Option<&'static str>,
    pub heading: Heading,
    pub division: Division,
    /// The time and the name of each event.
    pub events: Vec<(f64, String)>,
    pub amendment: Option<Amendment>,
}

/// How a table's rows and columns are shared out.
#[derive(Default)]
pub enum Division {
    /// Each row is a frame of all the columns.
    #[default]
    Whole,
    /// Each individual is a recording, with its name and its columns.
    Individuals(Vec<(String, Vec<usize>)>),
    /// Each row is of the individual that the column `track` names, in the video's `frame`.
    Tracks { track: usize, frame: usize },
    /// Each channel runs down its column at a pace of its own.
    Streams(Vec<Stream>),
}

/// The columns of one channel that has its own clock, rate or length.
pub struct Stream {
    pub column: usize,
    pub clock: Option<usize>,
    pub rate: Option<f64>,
    /// How many samples the header declares.
    pub samples: Option<usize>,
}

impl Description {
    pub(crate) fn new(dialect: &'static str, heading: Heading) -> Self {
        Self { dialect: Some(dialect), ..heading.into() }
    }

    pub(crate) fn amended(self, amend: impl Fn(&Sheet, &mut Recording) + 'static) -> Self {
        Self { amendment: Some(Box::new(amend)), ..self }
    }
}

impl From<Heading> for Description {
    fn from(heading: Heading) -> Self {
        Self { heading, ..Self::default() }
    }
}
