//! A file as a flat run of its tokens, comments and line breaks, with what a formatter must know of each.

use super::lexer::{Kind, lexemes};
use super::{Input, ItemBuilder, Node, Rule};
use crate::base::problem::Problem;
use crate::base::source::{SourceId, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Piece<'a> {
    Token(&'a str, Cling),
    /// A hook's Rhai, with its braces.
    Script(&'a str),
    Comment(&'a str),
    Break,
    Open {
        is_table: bool,
        is_tall: bool,
    },
    Close,
    /// A declaration, or an item of a block, starts; with whether it takes several lines.
    Item {
        is_tall: bool,
    },
    /// What follows lines up with the same column of its neighbours.
    Column(Column),
}

/// The sides of a token on which no space is put.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cling {
    pub left: bool,
    pub right: bool,
}

impl Cling {
    pub const NEITHER: Self = Self { left: false, right: false };
    pub const LEFT: Self = Self { left: true, right: false };
    const RIGHT: Self = Self { left: false, right: true };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Column {
    First,
    Value,
    /// One of several values, which line up on the right.
    Cell(usize),
    Label,
    Clause,
}

/// Fails with the file's mistakes in syntax.
pub(crate) fn pieces(text: &str, source: SourceId) -> Result<Vec<Piece<'_>>, Vec<Problem>> {
    let mut builder = ItemBuilder::new(Input::new(text, Span::new(source, 0, text.len())));
    let mut walk = Walk { text, done: 0, pieces: Vec::new() };
    builder.file(|declaration, _| walk.children(declaration, None)).map_err(|problem| vec![problem])?;
    if !builder.exprs.problems.is_empty() {
        return Err(builder.exprs.problems);
    }
    walk.gap(text.len());
    Ok(walk.pieces)
}

/// Walks the tree in the order of the text. The grammar gives the tokens, and the lexer what lies between them.
struct Walk<'a> {
    text: &'a str,
    /// All before this offset is in `pieces`.
    done: usize,
    pieces: Vec<Piece<'a>>,
}

fn end_of(node: &Node) -> usize {
    match node.children().next_back() {
        Some(last) if !is_whole(node.rule()) => end_of(&last),
        _ => node.start() + node.text().len(),
    }
}

fn is_whole(rule: Rule) -> bool {
    matches!(rule, Rule::dice_head | Rule::die | Rule::face_range | Rule::group_keep | Rule::fraction | Rule::dot_field)
}

fn is_item(parent: Rule, child: Rule) -> bool {
    match child {
        Rule::term => parent == Rule::terms,
        Rule::declaration | Rule::entry | Rule::plain_entry | Rule::member | Rule::statement => true,
        Rule::command_line | Rule::row | Rule::branch | Rule::heading | Rule::guard => true,
        _ => false,
    }
}

/// The column that the child at `index` starts. `above` is the rule of the parent's parent.
fn column(above: Option<Rule>, parent: Rule, children: &[Node], index: usize) -> Option<Column> {
    let is_clause = |node: &Node| matches!(node.rule(), Rule::k_for | Rule::condition);
    // In a row, each cell follows the colon. A heading has nothing but its patterns.
    let colon = || children.iter().position(|child| child.rule() == Rule::colon_mark).unwrap_or(0);
    let has_several_cells = || children.get(colon() + 2).is_some_and(|second| second.rule() == Rule::labelled);
    match (parent, children[index].rule()) {
        (Rule::row, Rule::labelled) if has_several_cells() => Some(Column::Cell(index - colon() - 1)),
        (Rule::heading, Rule::pattern) => Some(Column::Cell(index)),
        (Rule::branch, Rule::statements) if children[index - 1].rule() == Rule::expression => Some(Column::Clause),
        (Rule::row | Rule::guard, Rule::labelled) | (Rule::branch, Rule::expression | Rule::statements) => {
            Some(Column::Value)
        }
        (Rule::labelled, Rule::text) if matches!(above, Some(Rule::row | Rule::guard | Rule::term)) => {
            Some(Column::Label)
        }
        (Rule::term, _) if index == 1 && children[0].rule() == Rule::term_name => Some(Column::Value),
        (Rule::term, _) if children.iter().position(is_clause) == Some(index) => Some(Column::Clause),
        _ => None,
    }
}

/// How the child at `index` clings, if it is one token.
fn cling(parent: Rule, children: &[Node], index: usize) -> Option<Cling> {
    let child = &children[index];
    let before = children[..index].last();
    let after = children.get(index + 1);
    let is_bound = |node: &Node| matches!(node.rule(), Rule::bound | Rule::expression);
    Some(match child.rule() {
        Rule::open_paren => Cling { left: parent == Rule::parameters, right: true },
        Rule::close_paren | Rule::close_bracket | Rule::colon_mark | Rule::dot_field => Cling::LEFT,
        Rule::die | Rule::label | Rule::group_keep => Cling::LEFT,
        Rule::negative | Rule::positive | Rule::open_group | Rule::open_bracket => Cling::RIGHT,
        Rule::dots => Cling { left: before.is_some_and(is_bound), right: after.is_some_and(is_bound) },
        // `1/2` is one figure to the eye, if that is how it was written.
        Rule::divide => {
            let is_fraction = before.is_some_and(|top| top.rule() == Rule::number && end_of(top) == child.start())
                && after.is_some_and(|bottom| bottom.rule() == Rule::number && bottom.start() == child.start() + 1);
            Cling { left: is_fraction, right: is_fraction }
        }
        other if is_whole(other) || child.children().next().is_none() => Cling::NEITHER,
        _ => return None,
    })
}

impl<'a> Walk<'a> {
    /// What the grammar keeps no record of: comments, line breaks and some punctuation.
    fn gap(&mut self, end: usize) {
        let Some(gap) = self.text.get(self.done..end) else { return };
        for lexeme in lexemes(gap) {
            self.pieces.push(match (lexeme.kind, lexeme.text) {
                (Kind::Comment, text) => Piece::Comment(text.trim_end()),
                (Kind::LineEnd, _) if gap[lexeme.start..].starts_with("\r\n") => continue,
                (Kind::LineEnd, _) => Piece::Break,
                (_, ",") => Piece::Token(",", Cling::LEFT),
                (_, "|") => Piece::Token("|", Cling::NEITHER),
                _ => continue,
            });
        }
        self.done = end;
    }

    fn take(&mut self, length: usize, cling: Cling) {
        self.pieces.push(Piece::Token(&self.text[self.done..self.done + length], cling));
        self.done += length;
    }

    /// Whether there is a line break between the start of `first` and the end of `last`.
    fn is_tall(&self, first: &Node, last: &Node) -> bool {
        self.text[first.start()..end_of(last)].contains(['\n', '\r'])
    }

    /// `above` is the rule of the parent's parent.
    fn children(&mut self, parent: &Node<'a>, above: Option<Rule>) {
        let rule = parent.rule();
        let children: Vec<Node> = parent.children().collect();
        for (index, child) in children.iter().enumerate() {
            self.gap(child.start());
            if is_item(rule, child.rule()) {
                self.pieces.push(Piece::Item { is_tall: self.is_tall(child, child) });
            }
            if let Some(column) = column(above, rule, &children, index) {
                self.pieces.push(Piece::Column(column));
            }
            match child.rule() {
                Rule::open if rule == Rule::hook => {
                    self.done = end_of(parent);
                    self.pieces.push(Piece::Script(&self.text[child.start()..self.done]));
                    return;
                }
                Rule::open => {
                    let is_table =
                        matches!(rule, Rule::table | Rule::branches | Rule::cases | Rule::guards | Rule::terms);
                    self.pieces.push(Piece::Open { is_table, is_tall: self.is_tall(child, parent) });
                    self.done += 1;
                }
                Rule::close => {
                    self.pieces.push(Piece::Close);
                    self.done += 1;
                }
                Rule::arguments | Rule::index | Rule::parenthesis | Rule::list => {
                    self.take(1, Cling { left: matches!(child.rule(), Rule::arguments | Rule::index), right: true });
                    self.children(child, Some(rule));
                }
                _ => match cling(rule, &children, index) {
                    Some(cling) => self.take(child.text().len(), cling),
                    None => stacker::maybe_grow(64 << 10, 4 << 20, || self.children(child, Some(rule))),
                },
            }
        }
    }
}
