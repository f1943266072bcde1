//! Byte offsets to and from the protocol's positions, whose lines and columns count from 0.

use crate::base::source::Source;
use gen_lsp_types::{Position, PositionEncodingKind, Range};

/// The unit in which columns are counted.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn named(name: &PositionEncodingKind) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|encoding| encoding.name() == *name)
    }

    pub fn name(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    fn width(self, letter: char) -> usize {
        match self {
            Self::Utf8 => letter.len_utf8(),
            Self::Utf16 => letter.len_utf16(),
            Self::Utf32 => 1,
        }
    }

    fn position(self, source: &Source, offset: usize) -> Position {
        let offset = source.text().floor_char_boundary(offset);
        let (line, start) = source.line_of(offset);
        let column: usize = source.text()[start..offset].chars().map(|letter| self.width(letter)).sum();
        Position { line: line as u32 - 1, character: column as u32 }
    }

    /// A place past the end of its line, or of the file, means that end. One inside a character means its start.
    pub fn offset(self, source: &Source, position: Position) -> usize {
        let Some(&start) = source.line_starts().get(position.line as usize) else { return source.text().len() };
        let mut column = 0;
        let rest = source.text()[start as usize..].trim_start_matches(|letter: char| {
            column += self.width(letter);
            column <= position.character as usize && letter != '\n' && letter != '\r'
        });
        source.text().len() - rest.len()
    }

    pub fn range(self, source: &Source, bytes: std::ops::Range<usize>) -> Range {
        Range { start: self.position(source, bytes.start), end: self.position(source, bytes.end) }
    }

    pub fn bytes(self, source: &Source, range: Range) -> std::ops::Range<usize> {
        let start = self.offset(source, range.start);
        start..self.offset(source, range.end).max(start)
    }
}
