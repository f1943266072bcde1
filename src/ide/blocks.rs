//! The braces of a file. Unlike the parser, this copes with a file that is half typed.

use crate::syntax::lexer::{Kind, lexemes};
use std::ops::Range;

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// A pair of braces, with what leads up to it.
#[derive(Clone, Debug)]
pub struct Block {
    /// From the start of its item to its `{`.
    pub head: Range<usize>,
    /// Just past its `}`, or the end of the file.
    pub end: usize,
    /// How many blocks hold it.
    pub depth: usize,
}

impl Block {
    /// From its head to its end.
    pub fn whole(&self) -> Range<usize> {
        self.head.start..self.end
    }

    /// Whether `offset` lies between its braces.
    pub fn holds(&self, offset: usize) -> bool {
        (self.head.end + 1..self.end).contains(&offset)
    }
}

/// The blocks of a file, in the order in which they open: for an outline, or for folding.
pub fn blocks(text: &str) -> Vec<Block> {
    let mut blocks = Vec::<Block>::new();
    let mut open = Vec::new();
    let mut item = None;
    for lexeme in lexemes(text) {
        match (lexeme.kind, lexeme.text) {
            (Kind::LineEnd, _) | (Kind::Mark, ";") => item = None,
            (Kind::Open, "{") => {
                let head = item.take().unwrap_or(lexeme.start)..lexeme.start;
                blocks.push(Block { head, end: text.len(), depth: open.len() });
                open.push(blocks.len() - 1);
            }
            (Kind::Close, "}") => {
                if let Some(block) = open.pop() {
                    blocks[block].end = lexeme.end();
                    item = None;
                }
            }
            (Kind::Word, _) => _ = item.get_or_insert(lexeme.start),
            _ => {}
        }
    }
    blocks
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The words outside quotes.
pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = lexemes(text).filter(|lexeme| lexeme.kind == Kind::Word);
    words.map(|word| word.text).collect::<Vec<_>>().into_iter()
}

/// What stands at a place in a line.
pub(super) struct Token {
    /// Without its quotes.
    pub range: Range<usize>,
    pub is_quoted: bool,
    pub line_start: usize,
}

pub(super) fn token_at(text: &str, offset: usize) -> Token {
    let (before, after) = text.split_at(offset);
    let line_start = before.rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let is_open = |text: &str| text.chars().count() == 1 || !text.ends_with(QUOTES);
    let is_quoted =
        lexemes(&before[line_start..]).last().is_some_and(|last| last.kind == Kind::Text && is_open(last.text));
    let is_inside = |letter| {
        if is_quoted { !QUOTES.contains(&letter) && !['\n', '\r'].contains(&letter) } else { is_in_word(letter) }
    };
    let range = before.trim_end_matches(is_inside).len()..text.len() - after.trim_start_matches(is_inside).len();
    Token { range, is_quoted, line_start }
}
