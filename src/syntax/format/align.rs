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

pub(super) fn write(lines: &[Line], line_end: &str) -> String {
    let mut widths = BTreeMap::<(usize, Column), usize>::new();
    for (table, line) in lines.iter().filter_map(|line| Some((line.table?, line))) {
        for (index, (column, text)) in line.cells.iter().enumerate() {
            let pushes_others = index + 1 < line.cells.len() || matches!(column, Column::Cell(_));
            let known = widths.entry((table, *column)).or_default();
            *known = Some(width(*column, text)).filter(|&own| pushes_others && own <= WIDEST).unwrap_or(0).max(*known);
        }
    }
    let mut out = String::new();
    for line in lines {
        let mut text = " ".repeat(line.indent);
        for (index, (column, cell)) in line.cells.iter().enumerate() {
            let gap = |column: Column| if column > Column::Cell(usize::MAX) { 2 } else { 1 };
            let start = line.table.map_or(0, |table| {
                let earlier = widths.range((table, Column::First)..(table, *column)).filter(|(_, width)| **width > 0);
                let start: usize = earlier
                    .map(|((_, column), width)| {
                        width + 1 + usize::from(matches!(column, Column::Cell(_) | Column::Label))
                    })
                    .sum();
                let own = if matches!(column, Column::Cell(_)) {
                    widths[&(table, *column)].saturating_sub(width(*column, cell))
                } else {
                    0
                };
                line.indent + start + own + usize::from(gap(*column) == 2)
            });
            text += &" ".repeat(start.saturating_sub(text.width()).max(if index > 0 { gap(*column) } else { 0 }));
            text += cell;
        }
        line.comment
            .into_iter()
            .for_each(|comment| text.extend([if line.cells.is_empty() { "" } else { " " }, comment]));
        out.extend([if line.is_blank() { "" } else { &text }, line_end]);
    }
    out
}
