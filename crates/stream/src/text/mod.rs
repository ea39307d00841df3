//! Makes frames of the lines of a table, as they come.
//!
//! The first lines go to the reader of files, which says what each column holds.

mod body;
mod head;
mod lines;
mod shares;

pub use lines::{Line, LineSplitter};

use nnksc_config::Manifest;
use nnksc_core::{Error, Progress, Recording, Result, count_of};
use nnksc_segment::Standard;

use body::Body;
use head::Head;
use shares::Share;

/// So many frames show what a stream's columns hold, and its rate.
pub(crate) const HEAD_FRAMES: usize = 32;
/// A stream that has not given those within so many further lines is no table.
const MAX_OTHER_LINES: usize = 1000;

pub struct TableReader {
    name: String,
    manifest: Manifest,
    standard: Standard,
    /// The first lines, until there are enough to be understood.
    first_lines: Vec<Line>,
    body: Option<Body>,
}

impl TableReader {
    /// The stream is read as the `manifest` says, for a model with this `standard`.
    pub fn new(name: &str, manifest: &Manifest, standard: &Standard) -> Self {
        Self {
            name: name.to_owned(),
            manifest: manifest.clone(),
            standard: standard.clone(),
            first_lines: Vec::new(),
            body: None,
        }
    }

    /// A bad line is only warned of. An error says that the first lines cannot be understood.
    pub fn read(&mut self, line: Line, progress: &dyn Progress) -> Result<()> {
        if let Some(body) = &mut self.body {
            read_or_warn(body, &line, &self.name, progress);
            return Ok(());
        }
        self.first_lines.push(line);
        let rows_per_frame = self.manifest.input.reading.options.rows_per_frame.unwrap_or(1);
        let wanted = HEAD_FRAMES * rows_per_frame;
        let is_whole = |lines| Head::of(lines).is_some_and(|head| head.frames.len() >= wanted);
        let count = self.first_lines.len();
        if count >= wanted + MAX_OTHER_LINES || count >= wanted && is_whole(&self.first_lines) {
            self.begin(progress)?;
        }
        Ok(())
    }

    /// Gives all the frames that have been read, if there are `wanted` of them.
    pub fn take(&mut self, wanted: usize) -> Option<Recording> {
        let frames = self.body.as_mut()?.take(wanted)?;
        Some(Recording { id: self.name.clone(), ..frames })
    }

    /// Gives the remaining frames. A stream may end before it has sent anything.
    pub fn finish(mut self, progress: &dyn Progress) -> Result<Option<Recording>> {
        if Head::of(&self.first_lines).is_some() {
            self.begin(progress)?;
        } else if self.body.is_none() {
            progress.warn(&format!("{} ended before its first frame", self.name));
        }
        self.body.iter_mut().for_each(Body::count_unread);
        Ok(self.take(1))
    }

    fn begin(&mut self, progress: &dyn Progress) -> Result<()> {
        let Self { name, manifest, standard, .. } = &*self;
        let lines = &self.first_lines;
        let Some(head) = Head::of(lines) else {
            let problem =
                format!("there is no row of numbers in {}", count_of(lines.len(), "line"));
            let remedy = "send one frame a line, with commas, semicolons, tabs or spaces between the channels";
            return Err(Error::new(problem, remedy).at(name));
        };
        let shares = shares::find(&head, manifest, standard).map_err(|error| error.at(name))?;
        if shares.len() > 1 {
            let order = Vec::from_iter(shares.iter().map(describe)).join(", ");
            progress.warn(&format!("{name} has no header, so its columns are taken to be {order}"));
        }
        // The reader of files may find that a line of numbers names the columns.
        let first_line = shares[0].layout.first_line;
        let header_length =
            if first_line > head.frames[0].number { first_line - 1 } else { head.header.len() };
        let (header, below) = lines.split_at(header_length);
        let mut body = Body::new(head.shape.separator, shares, header, name, manifest, standard);
        below.iter().for_each(|line| read_or_warn(&mut body, line, name, progress));
        self.body = Some(body);
        self.first_lines = Vec::new();
        Ok(())
    }
}

fn read_or_warn(body: &mut Body, line: &Line, name: &str, progress: &dyn Progress) {
    if let Err(error) = body.read(line) {
        let error = error.at_line(line.number).at(name);
        progress.warn(&format!("{error}; {}", error.remedy));
    }
}

fn describe(Share { columns, sensor, .. }: &Share) -> String {
    let sensor = sensor.as_deref().unwrap_or_default();
    format!("those of \"{sensor}\" from {} to {}", columns.start + 1, columns.end)
}
