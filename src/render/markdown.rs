//! Reports as Markdown.

use super::{Look, clean, page::cell_text, text};
use crate::report::{Report, Section};

/// What stands between backticks stays code, in which nothing is acted on.
pub(super) fn escaped(text: &str) -> String {
    let text = clean(text);
    let pieces: Vec<&str> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) || text.contains("``") {
        return plain(&text);
    }
    pieces
        .iter()
        .enumerate()
        .map(|(index, piece)| if index % 2 == 0 { plain(piece) } else { format!("`{piece}`") })
        .collect()
}

/// Every mark that Markdown or its HTML could act on is escaped.
fn plain(text: &str) -> String {
    let letters = text.char_indices().map(|(at, letter)| {
        let is_inside_word = text[..at].ends_with(char::is_alphanumeric)
            && text[at + letter.len_utf8()..].starts_with(char::is_alphanumeric);
        let starts_block = at == 0 && "+-=".contains(letter);
        let starts_link = text[at..].starts_with("://") || (letter == '.' && text[..at].ends_with("www"));
        if "\\`*[]<#|&~$@".contains(letter)
            || (letter == '_' && !is_inside_word)
            || (letter == '>' && at == 0)
            || starts_block
            || starts_link
        {
            format!("\\{letter}")
        } else {
            letter.into()
        }
    });
    letters.collect()
}

fn section(section: &Section) -> String {
    let mut blocks = Vec::new();
    blocks.extend((!section.title.is_empty()).then(|| format!("### {}\n", escaped(&section.title))));
    blocks.extend(section.text.lines().map(|paragraph| format!("{}\n", escaped(paragraph))));
    let item = |row: &Vec<_>| {
        let cells: Vec<String> = row.iter().map(|cell| escaped(&cell_text(cell))).collect();
        match cells.split_first() {
            Some((number, rest)) if number.parse::<usize>().is_ok() => format!("{number}. {}\n", rest.join(", ")),
            Some((name, rest)) => format!("- **{name}**: {}\n", rest.join(", ")),
            None => String::new(),
        }
    };
    blocks.extend((!section.rows.is_empty()).then(|| section.rows.iter().map(item).collect()));
    blocks.join("\n")
}

/// A page as headings and lists; any other report as an indented block.
pub fn markdown(report: &Report) -> String {
    match report {
        Report::Page(page) => page.sections.iter().map(section).collect::<Vec<_>>().join("\n"),
        other => text(other, Look::Plain).lines().map(|line| format!("    {line}\n")).collect(),
    }
}
