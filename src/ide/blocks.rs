//! The braces of a file. Unlike the parser, this copes with a file that is half typed.

use std::ops::Range;

pub(crate) struct Block {
    /// From the start of its item to its `{`.
    pub head: Range<usize>,
    /// Just past its `}`, or the end of the file.
    pub end: usize,
    pub depth: usize,
}

impl Block {
    pub fn whole(&self) -> Range<usize> {
        self.head.start..self.end
    }

    pub fn holds(&self, offset: usize) -> bool {
        (self.head.end + 1..self.end).contains(&offset)
    }
}

/// In the order in which they open.
pub(crate) fn blocks(text: &str) -> Vec<Block> {
    let (mut blocks, mut open) = (Vec::<Block>::new(), Vec::new());
    let (mut item, mut is_quoted, mut is_comment, mut is_escaped) = (None, false, false, false);
    for (at, byte) in text.bytes().enumerate() {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        match byte {
            b'\n' | b'\r' => (item, is_quoted, is_comment) = (None, false, false),
            _ if is_comment || was_escaped => {}
            b'"' => is_quoted = !is_quoted,
            b'\\' => is_escaped = is_quoted,
            _ if is_quoted => {}
            b'/' if text[at..].starts_with("//") => is_comment = true,
            b';' => item = None,
            b'{' => {
                blocks.push(Block { head: item.take().unwrap_or(at)..at, end: text.len() + 1, depth: open.len() });
                open.push(blocks.len() - 1);
            }
            b'}' => open.pop().into_iter().for_each(|block| (blocks[block].end, item) = (at + 1, None)),
            _ if byte.is_ascii_alphabetic() => _ = item.get_or_insert(at),
            _ => {}
        }
    }
    blocks.iter_mut().for_each(|block| block.end = block.end.min(text.len()));
    blocks
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The words outside quotes.
pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let outside: Vec<_> = text.split('"').step_by(2).collect();
    outside.into_iter().flat_map(|part| part.split(|letter| !is_in_word(letter))).filter(|word| !word.is_empty())
}

/// What stands at a place in a line.
pub(crate) struct Token {
    /// Without its quotes.
    pub range: Range<usize>,
    pub is_quoted: bool,
    pub line_start: usize,
}

pub(crate) fn token_at(text: &str, offset: usize) -> Token {
    let (before, after) = text.split_at(offset);
    let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let is_quoted = before[line_start..].matches('"').count() % 2 == 1;
    let is_inside = |letter| if is_quoted { !['"', '\n', '\r'].contains(&letter) } else { is_in_word(letter) };
    let range = before.trim_end_matches(is_inside).len()..text.len() - after.trim_start_matches(is_inside).len();
    Token { range, is_quoted, line_start }
}
