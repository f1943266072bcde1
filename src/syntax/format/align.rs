//! Lines up the columns of tables, cases and sums.

use crate::syntax::pieces::Column;
use std::collections::BTreeMap;
use unicode_width::UnicodeWidthStr;

/// A cell wider than this does not widen its column.
const WIDEST: usize = 52;

#[derive(Default)]
pub(super) struct Line<'a> {
    pub indent: usize,
    pub cells: Vec<(Column, String)>,
    pub comment: Option<&'a str>,
    /// The table that it is a whole row of.
    pub table: Option<usize>,
    /// It ends with the `{` of a tall block.
    pub opens: bool,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.cells.is_empty() && self.comment.is_none()
    }

    pub fn push(&mut self, text: &str, is_spaced: bool, column: Option<Column>) {
        match (self.cells.last_mut(), column) {
            (Some((_, cell)), None) => cell.extend([if is_spaced { " " } else { "" }, text]),
            (_, column) => self.cells.push((column.unwrap_or(Column::First), text.into())),
        }
    }
}

/// A number's comma stands outside its column.
fn width(column: Column, text: &str) -> usize {
    if matches!(column, Column::Cell(_)) { text.trim_end_matches(',').width() } else { text.width() }
}

/// The width of each column of each table. It is that of the widest cell that has something to push aside.
struct Widths(BTreeMap<(usize, Column), usize>);

impl Widths {
    fn of(lines: &[Line]) -> Self {
        let mut widths = BTreeMap::new();
        for line in lines {
            let Some(table) = line.table else { continue };
            for (index, (column, text)) in line.cells.iter().enumerate() {
                let pushes_others = index + 1 < line.cells.len() || matches!(column, Column::Cell(_));
                let own = width(*column, text);
                let widest = widths.entry((table, *column)).or_insert(0);
                if pushes_others && own <= WIDEST {
                    *widest = own.max(*widest);
                }
            }
        }
        Self(widths)
    }

    /// Where a cell starts, counted from its line's indent.
    fn start(&self, table: usize, column: Column, text: &str) -> usize {
        let mut start = gap_before(column) - 1;
        for (&(_, earlier), &width) in self.0.range((table, Column::First)..(table, column)) {
            if width > 0 {
                start += width + if matches!(earlier, Column::Cell(_) | Column::Label) { 2 } else { 1 };
            }
        }
        if matches!(column, Column::Cell(_)) {
            start += self.0[&(table, column)].saturating_sub(width(column, text));
        }
        start
    }
}

fn gap_before(column: Column) -> usize {
    if matches!(column, Column::Label | Column::Clause) { 2 } else { 1 }
}

pub(super) fn write(lines: &[Line], line_end: &str) -> String {
    let widths = Widths::of(lines);
    let mut out = String::new();
    for line in lines {
        let mut text = " ".repeat(line.indent);
        for (index, (column, cell)) in line.cells.iter().enumerate() {
            let start = line.table.map_or(0, |table| line.indent + widths.start(table, *column, cell));
            let least_gap = if index > 0 { gap_before(*column) } else { 0 };
            text += &" ".repeat(start.saturating_sub(text.width()).max(least_gap));
            text += cell;
        }
        if let Some(comment) = line.comment {
            text.extend([if line.cells.is_empty() { "" } else { " " }, comment]);
        }
        out.extend([if line.is_blank() { "" } else { &text }, line_end]);
    }
    out
}
