//! Source texts, and places in them.

use std::sync::{Arc, OnceLock};

/// A named text: a file, or a command as typed.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
    line_starts: OnceLock<Arc<[u32]>>,
}

impl Source {
    /// A text under the name that messages will give it, usually its path.
    pub fn new(name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), text: text.into(), line_starts: OnceLock::new() }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line of a byte offset, counted from 1, and the offset at which that line starts.
    pub(crate) fn line_of(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line, starts[line - 1] as usize)
    }

    pub(crate) fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |at: usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
            let breaks = (0..bytes.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        })
    }
}

/// Which text a [`Span`] lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SourceId(pub u32);

impl SourceId {
    /// The command being run, which belongs to no file.
    pub const COMMAND: Self = Self(u32::MAX);
}

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// For what is built in, and so written nowhere.
    pub const NOWHERE: Self = Self { source: SourceId(u32::MAX - 1), start: 0, end: 0 };

    pub fn new(source: SourceId, start: usize, end: usize) -> Self {
        Self { source, start: start as u32, end: end as u32 }
    }

    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    /// A part of this span, by offsets from its start.
    pub fn part(self, start: usize, end: usize) -> Self {
        Self::new(self.source, self.start as usize + start, self.start as usize + end)
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The files of a library, and perhaps the command being run.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub files: &'a [Source],
    pub command: Option<&'a Source>,
}

impl<'a> Sources<'a> {
    pub fn get(self, id: SourceId) -> Option<&'a Source> {
        if id == SourceId::COMMAND { self.command } else { self.files.get(id.0 as usize) }
    }

    pub fn text(self, span: Span) -> &'a str {
        self.get(span.source).and_then(|source| source.text.get(span.range())).unwrap_or_default()
    }

    /// `file:line`.
    pub fn place(self, span: Span) -> Option<String> {
        let source = self.get(span.source)?;
        Some(format!("{}:{}", source.name, source.line_of(span.start as usize).0))
    }
}
