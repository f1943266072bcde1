//! A place in a file that may have been edited since it was checked.

use super::blocks::{Block, Token, blocks, token_at, words};
use crate::base::source::{Source, SourceId, Span};
use crate::base::value::Word;

pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub offset: usize,
    pub token: Token,
    /// The blocks that hold it, outermost first.
    pub blocks: Vec<Block>,
    pub checked: Checked<'a>,
}

/// The file as it was checked. All edits since are taken as one, between a common prefix and a common suffix.
#[derive(Clone, Copy)]
pub(super) struct Checked<'a> {
    pub id: SourceId,
    pub text: &'a str,
    prefix: usize,
    suffix: usize,
}

impl<'a> Checked<'a> {
    /// The file that has most in common with `text`.
    fn closest(files: &'a [Source], text: &str) -> Self {
        let numbered = || (0..).map(SourceId).zip(files);
        // The usual case, and much quicker than going byte by byte.
        if let Some((id, file)) = numbered().find(|(_, file)| file.text() == text) {
            return Self { id, text: file.text(), prefix: text.len(), suffix: 0 };
        }
        let compared = numbered().map(|(id, file)| {
            let prefix = file.text().bytes().zip(text.bytes()).take_while(|(old, new)| old == new).count();
            let old_rest = file.text().as_bytes()[prefix..].iter().rev();
            let suffix =
                old_rest.zip(text.as_bytes()[prefix..].iter().rev()).take_while(|(old, new)| old == new).count();
            Self { id, text: file.text(), prefix, suffix }
        });
        let closest = compared.min_by_key(|file| (std::cmp::Reverse(file.prefix + file.suffix), file.text.len()));
        closest.unwrap_or(Self { id: SourceId::COMMAND, text: "", prefix: 0, suffix: 0 })
    }
}

impl<'a> Cursor<'a> {
    pub fn new(files: &'a [Source], text: &'a str, offset: usize) -> Self {
        let offset = (0..=offset.min(text.len())).rfind(|&offset| text.is_char_boundary(offset)).unwrap_or(0);
        let mut blocks = blocks(text);
        // A block that is never closed holds the end of the file.
        blocks.retain(|block| block.holds(offset) || (block.end == offset && !text[..offset].ends_with('}')));
        Self { text, offset, token: token_at(text, offset), blocks, checked: Checked::closest(files, text) }
    }

    /// Where an offset lay in the checked text. One inside the edit goes to the edit's start.
    pub fn as_checked(&self, offset: usize) -> usize {
        let from_end = self.text.len() - offset;
        if offset > self.checked.prefix && from_end <= self.checked.suffix {
            self.checked.text.len() - from_end
        } else {
            offset.min(self.checked.prefix)
        }
    }

    pub fn word(&self) -> &'a str {
        &self.text[self.token.range.clone()]
    }

    pub fn head(&self, block: &Block) -> &'a str {
        &self.text[block.head.clone()]
    }

    /// What comes before the token in its entry, member or statement.
    pub fn lead(&self) -> &'a str {
        self.text[self.token.line_start..self.token.range.start].rsplit(['{', ';']).next().unwrap_or_default()
    }

    /// In `caster.hits`, the word before the dot.
    pub fn base(&self) -> Option<&'a str> {
        let before = self.lead().strip_suffix('.').filter(|before| !before.ends_with('.'))?;
        Some(&before[token_at(before, before.len()).range])
    }

    /// The head of the outermost block that holds it, in the checked text.
    pub fn declaration(&self) -> Span {
        let Some(Block { head, .. }) = self.blocks.first() else { return Span::NOWHERE };
        Span::new(self.checked.id, self.as_checked(head.start), self.as_checked(head.end))
    }

    /// The house rule that it is in.
    pub fn house_rule(&self) -> Option<Word> {
        let mut words = words(self.head(self.blocks.first()?));
        if words.next()? == "variant" { Word::known(words.next()?) } else { None }
    }
}
