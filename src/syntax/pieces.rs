//! A file as a flat run of its tokens, comments and line breaks, with what a formatter must know of each.

use super::{Input, ItemBuilder, Node, Rule};
use crate::base::problem::Problem;
use crate::base::source::{SourceId, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Piece<'a> {
    /// With whether it clings to the token before it, and to the one after.
    Token(&'a str, [bool; 2]),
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

struct Walk<'a> {
    text: &'a str,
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

impl<'a> Walk<'a> {
    /// What the grammar keeps no record of: comments, line breaks and some punctuation.
    fn gap(&mut self, end: usize) {
        while let Some(letter) = self.text.get(self.done..end).and_then(|rest| rest.chars().next()) {
            let rest = &self.text[self.done..end];
            let length =
                if rest.starts_with("//") { rest.find(['\n', '\r']).unwrap_or(rest.len()) } else { letter.len_utf8() };
            self.pieces.extend(match letter {
                '/' => Some(Piece::Comment(rest[..length].trim_end())),
                '\r' if rest.starts_with("\r\n") => None,
                '\n' | '\r' => Some(Piece::Break),
                ',' => Some(Piece::Token(",", [true, false])),
                '|' => Some(Piece::Token("|", [false; 2])),
                _ => None,
            });
            self.done += length;
        }
    }

    fn take(&mut self, length: usize, clings: [bool; 2]) {
        self.pieces.push(Piece::Token(&self.text[self.done..self.done + length], clings));
        self.done += length;
    }

    fn is_tall(&self, from: usize, to: usize) -> bool {
        self.text[from..to].contains(['\n', '\r'])
    }

    /// `above` is the rule of the parent's parent.
    fn children(&mut self, parent: &Node<'a>, above: Option<Rule>) {
        let (rule, children): (_, Vec<Node>) = (parent.rule(), parent.children().collect());
        let cells = children.iter().filter(|child| child.rule() == Rule::labelled).count();
        let (mut cell, mut has_clause) = (0, false);
        for (index, child) in children.iter().enumerate() {
            let beside = |other: Option<usize>| other.and_then(|other| children.get(other));
            let (before, after) = (beside(index.checked_sub(1)), beside(Some(index + 1)));
            if rule == Rule::hook && child.rule() == Rule::open {
                self.gap(child.start());
                self.done = end_of(parent);
                return self.pieces.push(Piece::Script(&self.text[child.start()..self.done]));
            }
            self.gap(child.start());
            let column = match (rule, child.rule()) {
                (Rule::row, Rule::labelled) if cells > 1 => Some(Column::Cell(cell)),
                (Rule::heading, Rule::pattern) => Some(Column::Cell(cell)),
                (Rule::row | Rule::guard, Rule::labelled) => Some(Column::Value),
                (Rule::labelled, Rule::text) if matches!(above, Some(Rule::row | Rule::guard | Rule::term)) => {
                    Some(Column::Label)
                }
                (Rule::term, Rule::k_for | Rule::condition) if !std::mem::replace(&mut has_clause, true) => {
                    Some(Column::Clause)
                }
                _ => None,
            };
            cell += usize::from(matches!(column, Some(Column::Cell(_))));
            let is_item = match child.rule() {
                Rule::term => rule == Rule::terms,
                item => matches!(
                    item,
                    Rule::declaration
                        | Rule::entry
                        | Rule::plain_entry
                        | Rule::member
                        | Rule::statement
                        | Rule::command_line
                        | Rule::row
                        | Rule::heading
                        | Rule::guard
                ),
            };
            self.pieces.extend(is_item.then(|| Piece::Item { is_tall: self.is_tall(child.start(), end_of(child)) }));
            self.pieces.extend(column.map(Piece::Column));
            let is_bound =
                |node: Option<&Node>| node.is_some_and(|node| matches!(node.rule(), Rule::bound | Rule::expression));
            let is_number = |node: Option<&Node>| node.is_some_and(|node| node.rule() == Rule::number);
            let clings = match child.rule() {
                Rule::open | Rule::close => {
                    let is_table = matches!(rule, Rule::table | Rule::cases | Rule::guards | Rule::terms);
                    let is_tall = self.is_tall(child.start(), end_of(parent));
                    self.pieces.push(if child.rule() == Rule::open {
                        Piece::Open { is_table, is_tall }
                    } else {
                        Piece::Close
                    });
                    self.done += 1;
                    continue;
                }
                Rule::arguments | Rule::index | Rule::parenthesis | Rule::list => {
                    self.take(1, [matches!(child.rule(), Rule::arguments | Rule::index), true]);
                    self.children(child, Some(rule));
                    continue;
                }
                Rule::open_paren => [rule == Rule::parameters, true],
                Rule::close_paren
                | Rule::close_bracket
                | Rule::colon_mark
                | Rule::dot_field
                | Rule::die
                | Rule::label
                | Rule::group_keep => [true, false],
                Rule::negative | Rule::positive | Rule::open_group => [false, true],
                Rule::dots => [is_bound(before), is_bound(after)],
                // `1/2` is one figure to the eye, if that is how it was written.
                Rule::divide => {
                    [is_number(before)
                        && is_number(after)
                        && before.map(end_of) == Some(child.start())
                        && after.map(Node::start) == Some(child.start() + 1); 2]
                }
                other if is_whole(other) || child.children().next().is_none() => [false; 2],
                _ => {
                    stacker::maybe_grow(64 << 10, 4 << 20, || self.children(child, Some(rule)));
                    continue;
                }
            };
            self.take(child.text().len(), clings);
        }
    }
}
