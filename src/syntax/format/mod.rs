//! One layout for every file. It moves only white space and `;`, and leaves it to the author which blocks take one line.

mod align;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, SourceId, Sources};
use crate::syntax::lexer::{Kind, lexemes};
use crate::syntax::pieces::{Cling, Column, Piece, pieces};
use align::Line;

const INDENT: usize = 2;

struct Block {
    /// Of its items.
    indent: usize,
    is_tall: bool,
    /// Its rows line up under this number.
    table: Option<usize>,
    items: usize,
    /// Its last item took several lines.
    last_was_tall: bool,
}

#[derive(Default)]
struct Layout<'a> {
    lines: Vec<Line<'a>>,
    blocks: Vec<Block>,
    /// Line breaks met since the last thing was written.
    breaks: usize,
    clings: bool,
    is_after_brace: bool,
    column: Option<Column>,
    /// Whether the run of comments being written stands in the middle of an item.
    comments_are_inside: Option<bool>,
}

/// The source in the standard layout, with its own line ends. A source with mistakes in syntax gives those instead.
pub fn format(source: &Source) -> Result<String, Vec<Diagnostic>> {
    let text = source.text();
    let sources = Sources { files: std::slice::from_ref(source), command: None };
    let pieces = pieces(text, SourceId(0))
        .map_err(|problems| problems.into_iter().map(|problem| problem.locate(sources)).collect::<Vec<_>>())?;
    let top = Block { indent: 0, is_tall: true, table: None, items: 0, last_was_tall: false };
    let mut layout = Layout { blocks: vec![top], ..Layout::default() };
    for (index, &piece) in pieces.iter().enumerate() {
        layout.add(piece, &pieces[index + 1..]);
    }
    let line_end = match lexemes(text).find(|lexeme| lexeme.kind == Kind::LineEnd).map(|first| &text[first.start..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    };
    Ok(align::write(&layout.lines, line_end))
}

impl<'a> Layout<'a> {
    fn block(&self) -> &Block {
        &self.blocks[self.blocks.len() - 1]
    }

    /// One empty line is kept, except at the start of a block.
    fn new_line(&mut self, indent: usize, may_leave_gap: bool) {
        if may_leave_gap && self.breaks > 1 && self.lines.last().is_some_and(|last| !last.opens) {
            self.lines.push(Line::default());
        }
        self.lines.push(Line { indent, ..Line::default() });
        self.breaks = 0;
        self.clings = true;
    }

    fn write(&mut self, text: &'a str, Cling { left, right }: Cling) {
        let is_spaced = !left && !self.clings;
        let column = self.column.take();
        if let Some(line) = self.lines.last_mut() {
            line.push(text, is_spaced, column);
        }
        self.breaks = 0;
        self.clings = right;
        self.is_after_brace = false;
    }

    /// Goes on with an item: on the same line, or on the next if the author broke it there.
    fn go_on(&mut self, text: &'a str, clings: Cling, may_join: bool) {
        let follows_comment = self.lines.last().is_some_and(|line| line.comment.is_some());
        if follows_comment || (self.breaks > 0 && !may_join) {
            let is_closing = matches!(text, ")" | "]") || may_join;
            if let Some(line) = self.lines.last_mut() {
                line.table = None;
            }
            self.new_line(self.block().indent + if is_closing { 0 } else { INDENT }, false);
        }
        self.write(text, clings);
    }

    fn add(&mut self, piece: Piece<'a>, rest: &[Piece]) {
        match piece {
            Piece::Break => self.breaks += 1,
            Piece::Column(column) => self.column = Some(column),
            Piece::Token(text, clings) => {
                self.go_on(text, clings, self.is_after_brace && text.eq_ignore_ascii_case("else"))
            }
            Piece::Script(text) => self.go_on(text, Cling::NEITHER, true),
            Piece::Comment(text) => self.comment(text, rest),
            Piece::Open { is_table, is_tall } => {
                let is_empty = rest.iter().find(|piece| **piece != Piece::Break) == Some(&Piece::Close);
                self.open_block(is_table, is_tall && !is_empty);
            }
            Piece::Close => {
                let Some(block) = self.blocks.pop() else { return };
                if block.is_tall {
                    self.new_line(block.indent - INDENT, false);
                }
                self.write("}", Cling { left: block.items == 0, right: false });
                self.is_after_brace = true;
            }
            Piece::Item { is_tall } => self.start_item(is_tall),
        }
        self.comments_are_inside =
            self.comments_are_inside.filter(|_| matches!(piece, Piece::Break | Piece::Comment(_)));
        // Only the rows of a table that takes several lines have columns.
        self.column = self.column.filter(|_| self.block().table.is_some());
    }

    /// A comment on a line of its own is indented like what follows it.
    fn comment(&mut self, text: &'a str, rest: &[Piece]) {
        if self.breaks > 0 || self.lines.is_empty() {
            let next = || rest.iter().find(|piece| !matches!(piece, Piece::Break | Piece::Comment(_)));
            let is_inside_item = *self
                .comments_are_inside
                .get_or_insert_with(|| matches!(next(), Some(Piece::Token(..) | Piece::Column(_))));
            self.new_line(self.block().indent + if is_inside_item { INDENT } else { 0 }, !is_inside_item);
        }
        if let Some(line) = self.lines.last_mut() {
            line.comment = Some(text);
        }
    }

    fn open_block(&mut self, is_table: bool, is_tall: bool) {
        self.go_on("{", Cling::NEITHER, true);
        let outer = self.lines.last().filter(|_| is_table).map_or(self.block().indent, |line| line.indent);
        if is_tall && let Some(line) = self.lines.last_mut() {
            line.opens = true;
            line.table = None;
        }
        let table = (is_table && is_tall).then_some(self.lines.len());
        self.blocks.push(Block { indent: outer + INDENT, is_tall, table, items: 0, last_was_tall: false });
    }

    fn start_item(&mut self, is_tall: bool) {
        let is_top = self.blocks.len() == 1;
        let last = self.blocks.len() - 1;
        let Block { indent, is_tall: is_own_line, table, items, last_was_tall } = self.blocks[last];
        if is_own_line {
            self.new_line(indent, true);
            if let Some(line) = self.lines.last_mut() {
                line.table = table;
            }
        } else if items > 0 {
            self.write(";", Cling::LEFT);
        }
        // A tall declaration stands apart, together with the comments just above it.
        let own_line = self.lines.len().saturating_sub(1);
        if is_top
            && items > 0
            && (is_tall || last_was_tall)
            && let Some(above) =
                self.lines[..own_line].iter().rposition(|line| !line.cells.is_empty() || line.is_blank())
            && !self.lines[above].is_blank()
        {
            self.lines.insert(above + 1, Line::default());
        }
        self.blocks[last].items += 1;
        self.blocks[last].last_was_tall = is_tall;
    }
}
