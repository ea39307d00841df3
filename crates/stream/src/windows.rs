//! Cuts windows from frames that follow each other with no break.

use nnksc_segment::WindowSize;

use crate::kept::{Cut, Kept};

pub(crate) struct WindowCutter {
    size: WindowSize,
    /// The start of the next window.
    next: usize,
}

impl WindowCutter {
    pub fn new(size: WindowSize) -> Self {
        Self { size, next: 0 }
    }

    /// Gives the windows that are now whole, and forgets the frames that no later one has.
    pub fn advance(&mut self, kept: &mut Kept) -> Vec<Cut> {
        let mut windows = Vec::new();
        while kept.end().saturating_sub(self.next) >= self.size.length {
            windows.push(kept.cut(self.next..self.next + self.size.length));
            self.next = self.next.saturating_add(self.size.step);
        }
        kept.forget_before(self.next);
        windows
    }

    /// Frames that never filled a window are coded as they are, as a short file is.
    pub fn finish(self, kept: &Kept) -> Option<Cut> {
        (self.next == 0 && kept.end() > 0).then(|| kept.cut(0..kept.end()))
    }
}
