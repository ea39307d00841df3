//! Joins labelled pieces of a take, which may overlap, into rows that cover each frame once.
//!
//! A frame goes to the piece whose middle is nearest, among those that hold it. So a row never
//! says what none of its pieces said, and a frame is settled once no further piece can hold it.

use std::ops::Range;

use crate::event::Event;

/// Some frames that have been judged together, such as a window.
#[derive(Clone, Debug)]
pub struct Piece<T> {
    pub frames: Range<usize>,
    pub label: Option<String>,
    /// Whether it is a whole occurrence of its class, and so joins no neighbour.
    pub is_event: bool,
    /// Of the pieces in a row, the one with the least stands for it.
    pub residual: f64,
    /// What the caller wants back from the piece that stands for a row.
    pub content: T,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row<T> {
    pub frames: Range<usize>,
    /// There is none where nothing known happens.
    pub label: Option<String>,
    /// How many pieces have frames in it.
    pub pieces: usize,
    /// The content of the piece that stands for it. Frames that no piece holds have none.
    pub typical: Option<T>,
}

/// Takes the pieces in the order of their starts, and keeps only those that reach unsettled frames.
#[derive(Clone, Debug)]
pub struct Joiner<T> {
    waiting: Vec<Waiting<T>>,
    /// The frames before this one are in rows.
    settled: usize,
    open: Option<OpenRow<T>>,
}

#[derive(Clone, Debug)]
struct Waiting<T> {
    piece: Piece<T>,
    /// The start of the last row that it gave frames to.
    last_row: Option<usize>,
}

/// The last row, which later frames may still lengthen.
#[derive(Clone, Debug)]
struct OpenRow<T> {
    row: Row<T>,
    is_event: bool,
    least_residual: f64,
}

/// The rows of a take of so many `frames`. The pieces may come in any order.
pub fn rows_of<T: Clone>(pieces: impl IntoIterator<Item = Piece<T>>, frames: usize) -> Vec<Row<T>> {
    let mut pieces = Vec::from_iter(pieces.into_iter().filter(|piece| piece.frames.start < frames));
    pieces.sort_by_key(|piece| piece.frames.start);
    let mut joiner = Joiner::default();
    let mut rows = Vec::from_iter(pieces.into_iter().flat_map(|piece| joiner.push(piece)));
    rows.extend(joiner.finish(frames));
    rows
}

impl<T> Piece<T> {
    /// A piece that joins its neighbours of the same label.
    pub fn new(frames: Range<usize>, label: Option<String>, content: T) -> Self {
        Self { frames, label, is_event: false, residual: 0.0, content }
    }

    /// The distance of a frame's middle from its own, in half frames.
    fn distance_to(&self, frame: usize) -> usize {
        (self.frames.start + self.frames.end).abs_diff(2 * frame + 1)
    }
}

impl<T> Row<T> {
    /// A row without a label is no event.
    pub fn event(&self) -> Option<Event> {
        Some(Event { frames: self.frames.clone(), label: self.label.clone()? })
    }
}

impl<T> Default for Joiner<T> {
    fn default() -> Self {
        Self { waiting: Vec::new(), settled: 0, open: None }
    }
}

impl<T: Clone> Joiner<T> {
    /// Gives the rows that are known to have ended before this piece starts.
    pub fn push(&mut self, piece: Piece<T>) -> Vec<Row<T>> {
        let rows = self.settle(piece.frames.start);
        self.waiting.push(Waiting { piece, last_row: None });
        rows
    }

    /// Gives the rows that are known to have ended, if no further piece starts before `until`.
    pub fn settle(&mut self, until: usize) -> Vec<Row<T>> {
        let mut rows = Vec::new();
        while self.settled < until {
            let frame = self.settled;
            self.waiting.retain(|waiting| waiting.piece.frames.end > frame);
            // Only overlapping pieces need a choice for each frame.
            self.settled = match self.waiting.as_slice() {
                [] => until,
                [only] => only.piece.frames.end.min(until),
                _ => frame + 1,
            };
            rows.extend(self.assign(frame..self.settled));
        }
        rows
    }

    /// Gives the remaining rows of a take that has turned out to have so many `frames`.
    pub fn finish(mut self, frames: usize) -> Vec<Row<T>> {
        let mut rows = self.settle(frames);
        rows.extend(self.open.map(|open| open.row));
        rows
    }

    /// Gives frames to the nearest piece, or to none. If they begin a row, the one before is returned.
    fn assign(&mut self, frames: Range<usize>) -> Option<Row<T>> {
        let nearest = self.waiting.iter_mut().min_by_key(|Waiting { piece, .. }| {
            (piece.distance_to(frames.start), piece.frames.len())
        });
        let piece = nearest.as_ref().map(|waiting| &waiting.piece);
        let label = piece.and_then(|piece| piece.label.as_ref());
        let is_event = label.is_some() && piece.is_some_and(|piece| piece.is_event);
        let last_row = nearest.as_ref().and_then(|waiting| waiting.last_row);

        let ended = self.open.take_if(|open| {
            let is_same_piece = last_row == Some(open.row.frames.start);
            !is_same_piece && (is_event || open.is_event || open.row.label.as_ref() != label)
        });
        let OpenRow { row, least_residual, .. } = self.open.get_or_insert_with(|| OpenRow {
            row: Row { frames: frames.clone(), label: label.cloned(), pieces: 0, typical: None },
            is_event,
            least_residual: f64::INFINITY,
        });
        row.frames.end = frames.end;
        if let Some(Waiting { piece, last_row }) = nearest
            && last_row.replace(row.frames.start) != Some(row.frames.start)
        {
            row.pieces += 1;
            if row.typical.is_none() || piece.residual < *least_residual {
                row.typical = Some(piece.content.clone());
                *least_residual = piece.residual;
            }
        }
        ended.map(|open| open.row)
    }
}
