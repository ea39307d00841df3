//! Tells the header, the frames and the bad lines apart among a stream's first lines.

use std::ops::Range;

use nnksc_tables::columns::{Role, role};
use nnksc_tables::number;

use super::Line;

/// So many of the latest lines show what a frame is like.
const SAMPLED_LINES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Letter(char),
    /// Any run of spaces and tabs.
    Spaces,
}

/// What the lines of frames have in common.
pub(super) struct Shape {
    pub separator: Separator,
    /// Whether each column holds numbers.
    is_numeric: Vec<bool>,
}

/// A stream's first lines, of which at least one is a frame.
pub(super) struct Head<'a> {
    pub shape: Shape,
    /// The lines down to the last that names the columns. There are none if no line does.
    pub header: &'a [Line],
    pub frames: Vec<&'a Line>,
}

impl Separator {
    /// In order of preference. A comma may also be a decimal mark.
    const ALL: [Self; 5] =
        [Self::Letter('\t'), Self::Letter(';'), Self::Letter('|'), Self::Letter(','), Self::Spaces];

    pub fn cells(self, line: &str) -> Vec<&str> {
        let Self::Letter(separator) = self else { return line.split_whitespace().collect() };
        let mut is_quoted = false;
        let cells = line.split(|letter| {
            is_quoted ^= letter == '"';
            letter == separator && !is_quoted
        });
        cells.map(|cell| cell.trim().trim_matches('"')).collect()
    }
}

/// A number, or a written mark for a missing one.
fn is_value(cell: &str) -> bool {
    !cell.is_empty() && number::parse_either_mark(cell).is_some()
}

fn count_values(cells: &[&str]) -> usize {
    cells.iter().filter(|cell| is_value(cell)).count()
}

impl Shape {
    /// Goes by the majority, as any one line may be bad.
    fn of(lines: &[Line]) -> Option<Self> {
        let filled = lines.iter().rev().filter(|line| !line.text.trim().is_empty());
        let sampled = Vec::from_iter(filled.take(SAMPLED_LINES));
        let rows_by = |separator: Separator| {
            let rows = sampled.iter().map(|line| separator.cells(&line.text));
            Vec::from_iter(rows.filter(|cells| count_values(cells) > 0))
        };
        let values_by =
            |separator| rows_by(separator).iter().map(|cells| count_values(cells)).sum::<usize>();
        let separator = Separator::ALL.into_iter().rev().max_by_key(|&each| values_by(each))?;

        let mut rows = rows_by(separator);
        let lines_of_width =
            |width: usize| rows.iter().filter(|cells| cells.len() == width).count();
        let width =
            rows.iter().map(Vec::len).max_by_key(|&width| (lines_of_width(width), width))?;
        rows.retain(|cells| cells.len() == width);
        let is_numeric = |column: usize| {
            let words =
                rows.iter().filter(|cells| number::parse_either_mark(cells[column]).is_none());
            2 * words.count() <= rows.len() && rows.iter().any(|cells| is_value(cells[column]))
        };
        Some(Self { separator, is_numeric: (0..width).map(is_numeric).collect() })
    }

    pub fn width(&self) -> usize {
        self.is_numeric.len()
    }

    fn is_frame(&self, line: &Line) -> bool {
        let cells = self.separator.cells(&line.text);
        let fits = |(cell, is_numeric): (&&str, &bool)| {
            !is_numeric || number::parse_either_mark(cell).is_some()
        };
        cells.len() == self.width()
            && count_values(&cells) > 0
            && cells.iter().zip(&self.is_numeric).all(fits)
            && line.text.matches('"').count().is_multiple_of(2)
            && !line.text.contains('\0')
    }

    /// R writes no name above its row numbers, so a header may lack one.
    fn could_name_columns(&self, line: &Line) -> bool {
        let mut cells = self.separator.cells(&line.text);
        let is_wide = cells.len() + usize::from(self.width() > 2) >= self.width();
        cells.retain(|cell| !cell.is_empty());
        let names_a_role = cells.iter().any(|cell| role(cell) != Role::Channel);
        is_wide && (2 * count_values(&cells) < cells.len() || names_a_role)
    }
}

impl<'a> Head<'a> {
    pub fn of(lines: &'a [Line]) -> Option<Self> {
        let shape = Shape::of(lines)?;
        let first_frame = lines.iter().position(|line| shape.is_frame(line))?;
        let names = lines[..first_frame].iter().rposition(|line| shape.could_name_columns(line));
        let header = &lines[..names.map_or(0, |names| names + 1)];
        let frames = lines[first_frame..].iter().filter(|line| shape.is_frame(line)).collect();
        Some(Self { shape, header, frames })
    }

    /// The header and some columns of the frames, as a file in which each line keeps its number.
    /// The frames fill a whole number of groups of `rows_per_frame` lines.
    pub fn text(&self, columns: &Range<usize>, rows_per_frame: usize) -> String {
        let separator = self.shape.separator;
        let is_whole = columns.len() == self.shape.width();
        let mut lines = Vec::from_iter(self.header.iter().map(|line| line.text.clone()));
        for line in &self.frames[..self.frames.len() / rows_per_frame * rows_per_frame] {
            lines.resize(line.number - 1, String::new());
            let cells = &separator.cells(&line.text)[columns.clone()];
            lines.push(match separator {
                Separator::Letter(_) if is_whole => line.text.clone(),
                Separator::Letter(letter) => cells.join(&letter.to_string()),
                Separator::Spaces => cells.join(" "),
            });
        }
        lines.join("\n") + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The separator, the number of lines in the header, and the line of the first frame.
    fn understood(top: &str, frame: &str) -> (Separator, usize, usize) {
        let texts = top.lines().chain([frame; 6]);
        let lines = Vec::from_iter(
            (1..).zip(texts).map(|(number, text)| Line { number, text: text.into() }),
        );
        let head = Head::of(&lines).unwrap();
        (head.shape.separator, head.header.len(), head.frames[0].number)
    }

    #[test]
    fn the_separator_is_the_one_that_gives_most_numbers() {
        assert_eq!(understood("", "1, 2, 3"), (Separator::Letter(','), 0, 1));
        assert_eq!(understood("x;y", "1,5;2,5"), (Separator::Letter(';'), 1, 2));
        assert_eq!(understood("", "1.5  2.5\t3.5 4"), (Separator::Spaces, 0, 1));
        assert_eq!(understood("x,note", "1,\"a, b\""), (Separator::Letter(','), 1, 2));
    }

    #[test]
    fn a_bad_first_frame_is_no_header() {
        assert_eq!(understood("5,3", "1,2,3"), (Separator::Letter(','), 0, 2));
        assert_eq!(
            understood("title\n\nx,y,z\n1,oops,3\nready", "1,2,3"),
            (Separator::Letter(','), 3, 6)
        );
    }
}
