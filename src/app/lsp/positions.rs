//! The protocol counts lines from 0, and columns in UTF-16 units.

use crate::base::source::Source;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct Position {
    line: usize,
    character: usize,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct Range {
    start: Position,
    end: Position,
}

impl Position {
    fn of(source: &Source, offset: usize) -> Self {
        let offset = offset.min(source.text().len());
        let (line, start) = source.line_of(offset);
        Self {
            line: line - 1,
            character: source.text().get(start..offset).map_or(0, |before| before.encode_utf16().count()),
        }
    }

    /// A place past the end of its line, or of the file, means that end.
    pub fn offset(self, source: &Source) -> usize {
        let Some(start) = source.line_starts().get(self.line).map(|&start| start as usize) else {
            return source.text().len();
        };
        let mut units = 0;
        let rest = source.text()[start..].trim_start_matches(|letter: char| {
            units += letter.len_utf16();
            units <= self.character && letter != '\n' && letter != '\r'
        });
        source.text().len() - rest.len()
    }
}

impl Range {
    pub fn of(source: &Source, bytes: std::ops::Range<usize>) -> Self {
        Self { start: Position::of(source, bytes.start), end: Position::of(source, bytes.end) }
    }

    pub fn bytes(self, source: &Source) -> std::ops::Range<usize> {
        let start = self.start.offset(source);
        start..self.end.offset(source).max(start)
    }
}
