//! Pages as text: columns that line up, a last column that wraps, and pools as bars.

use super::{BAD, BOLD, GOOD, Look, clean, hang, padded, unbroken};
use crate::report::{Cell, Page};
use anstyle::Style;
use std::borrow::Cow;
use unicode_width::UnicodeWidthStr;

const BAR: i64 = 10;
/// A cell wider than this does not widen its column.
const COLUMN: usize = 30;

pub(super) fn cell_text(cell: &Cell) -> Cow<'_, str> {
    match cell {
        Cell::Text(text) => clean(text),
        Cell::Gauge { value, most } => {
            let filled = if *most > 0 {
                ((i128::from(*value) * i128::from(BAR) + i128::from(*most) - 1) / i128::from(*most))
                    .clamp(0, i128::from(BAR - i64::from(value < most))) as usize
            } else {
                0
            };
            format!("{}{} {value}/{most}", "█".repeat(filled), "░".repeat(BAR as usize - filled)).into()
        }
    }
}

/// Keeps each item of a list, such as a field with its value, on one line.
fn in_phrases(text: &str) -> String {
    if !text.contains(',') {
        return unbroken(text);
    }
    text.split(", ").map(unbroken).collect::<Vec<_>>().join(", ")
}

pub(super) fn write(out: &mut String, page: &Page, look: Look) {
    let sections = &page.sections;
    let wrappable = |text: &str| if page.facts.is_empty() { text.to_owned() } else { in_phrases(text) };
    for (index, section) in sections.iter().enumerate() {
        if index > 0 {
            out.push('\n');
        }
        if !section.title.is_empty() {
            hang(out, "", 0, &section.title, look, BOLD);
        }
        let indent = if section.title.is_empty() { "" } else { "  " };
        for paragraph in section.text.lines() {
            hang(out, indent, indent.len(), &wrappable(paragraph), look, Style::new());
        }
        let mut widths: Vec<usize> = Vec::new();
        for row in &section.rows {
            widths.resize(widths.len().max(row.len()), 0);
            for (width, cell) in widths.iter_mut().zip(&row[..row.len().saturating_sub(1)]) {
                *width = Some(cell_text(cell).width()).filter(|&own| own <= COLUMN).unwrap_or(0).max(*width);
            }
        }
        section.rows.iter().for_each(|row| write_row(out, row, &widths, wrappable, look));
    }
}

fn write_row(out: &mut String, row: &[Cell], widths: &[usize], wrappable: impl Fn(&str) -> String, look: Look) {
    let style = |cell: &Cell| match *cell {
        Cell::Gauge { value, most } => [GOOD, BAD][usize::from(value.saturating_mul(3) <= most)],
        Cell::Text(_) => Style::new(),
    };
    let Some((last, before)) = row.split_last() else { return };
    let mut lead = String::with_capacity(2 * COLUMN);
    lead += "  ";
    let mut indent = 2;
    for (cell, &width) in before.iter().zip(widths) {
        let text = padded(&cell_text(cell), width);
        indent += text.width() + 2;
        lead += &look.paint(style(cell), &text);
        lead += "  ";
    }
    hang(out, &lead, indent, &wrappable(&cell_text(last)), look, style(last));
}
