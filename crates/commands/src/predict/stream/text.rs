//! A stream whose frames come as the bytes of a table.

use nnksc_core::{Progress, Result};
use nnksc_stream::{Cutter, Line, LineSplitter, TableReader};

use super::Stream;
use crate::predict::ExplainedStretch;

pub struct TextStream<'a> {
    splitter: LineSplitter,
    reader: TableReader,
    stream: Stream<'a>,
}

impl<'a> TextStream<'a> {
    pub fn new(stream: Stream<'a>) -> Self {
        let reader =
            TableReader::new(&stream.name, &stream.manifest, &stream.preprocessor.standard);
        Self { splitter: LineSplitter::default(), reader, stream }
    }

    /// Gives the rows that these bytes settle. Each bad line is a warning.
    pub fn push(&mut self, bytes: &[u8], progress: &dyn Progress) -> Result<Vec<ExplainedStretch>> {
        let lines = self.splitter.push(bytes);
        self.read(lines, progress)
    }

    /// Gives the remaining rows at the end of the input, whose last line needs no line end.
    pub fn finish(mut self, progress: &dyn Progress) -> Result<Vec<ExplainedStretch>> {
        let lines = std::mem::take(&mut self.splitter).finish();
        let mut rows = self.read(lines, progress)?;
        rows.extend(self.interrupt(progress)?);
        Ok(rows)
    }

    /// Gives the remaining rows, without the line that has come only in part.
    pub fn interrupt(self, progress: &dyn Progress) -> Result<Vec<ExplainedStretch>> {
        let Self { reader, mut stream, .. } = self;
        let mut rows = match reader.finish(progress)? {
            Some(frames) => stream.push_checked(&frames, progress)?,
            None => Vec::new(),
        };
        rows.extend(stream.finish(progress)?);
        Ok(rows)
    }

    fn read(&mut self, lines: Vec<Line>, progress: &dyn Progress) -> Result<Vec<ExplainedStretch>> {
        let mut rows = Vec::new();
        for line in lines {
            self.reader.read(line, progress)?;
            let wanted = self.stream.cutter.as_ref().map_or(1, Cutter::frames_wanted);
            if let Some(frames) = self.reader.take(wanted) {
                rows.extend(self.stream.push_checked(&frames, progress)?);
            }
        }
        Ok(rows)
    }
}
