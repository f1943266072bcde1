//! A spreadsheet of spells, one to a row, into any system.

mod columns;
mod prerequisites;

use super::book::Book;
use super::cells::{self, Cells, Fields};
use super::draft::{Draft, tidy};
use super::gurps::{self, Listing};
use super::problems::ImportError;
use super::{Options, slots, srd};
use crate::base::problem::Problem;
use crate::base::value::fold;
use columns::{Column, Matcher};
use rustc_hash::FxHashSet;

/// A title and the like may take this many rows above the header.
const ROWS_ABOVE_HEADER: usize = 20;

/// The line that a row starts on, and its cells.
type Row = (u64, Vec<String>);

pub(super) fn system(options: &Options) -> Result<&str, Problem> {
    let system = options
        .system
        .as_deref()
        .map(str::trim)
        .ok_or_else(|| Problem::of(ImportError::NoSystem { examples: ["gurps", srd::SYSTEM] }))?;
    match system.chars().all(|letter| letter.is_alphanumeric() || "_, ".contains(letter)) {
        true => Ok(system),
        false => Err(Problem::of(ImportError::MalformedSystem { examples: ["gurps", "gurps with fourth_edition"] })),
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Text that is already UTF-8, in rows of any length, gives the reader nothing to fail on.
    let rows = reader.into_records().flatten().map(|record| {
        (
            record.position().map_or(0, csv::Position::line),
            record.iter().map(|cell| cell.trim().to_owned()).collect::<Vec<_>>(),
        )
    });
    rows.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

pub(super) fn read(text: &str, system: &str, fields: &Fields, options: &Options) -> Result<Book, Problem> {
    let matcher = Matcher::new(fields, options)?;
    // The separator and the header are those that name the most fields.
    let candidates = [b',', b';', b'\t', b'|'].into_iter().flat_map(|separator| {
        rows(text, separator).take(ROWS_ABOVE_HEADER).enumerate().map(move |(index, row)| (separator, index, row.1))
    });
    let (separator, skipped, header) = if options.columns.is_empty() {
        let best = candidates.min_by_key(|(_, index, row)| {
            (std::cmp::Reverse(matcher.score(row)), *index, std::cmp::Reverse(row.len()))
        });
        let (separator, index, header) = best.ok_or_else(|| Problem::of(ImportError::NoRows))?;
        (separator, index + 1, header)
    } else {
        let best = candidates.min_by_key(|(_, index, row)| (row.len().abs_diff(options.columns.len()), *index));
        (best.map_or(b',', |best| best.0), 0, options.columns.clone())
    };
    let columns = matcher.columns(&header)?;
    // The reader lets an open quote swallow the rest of the file, and so it would swallow one more row.
    if let Some((line, _)) = rows(&format!("{text}\nend"), separator).last().filter(|(_, row)| row != &["end"]) {
        return Err(Problem::of(ImportError::UnclosedQuote { line }));
    }

    let mut book = Book::new(system);
    let place_of =
        |name: &str| columns.iter().position(|column| matches!(column, Column::Field(field) if field == name));
    book.summary.free_fields =
        fields.all().map(|field| field.name.to_string()).filter(|name| place_of(name).is_none()).collect();
    let name_column = place_of(prerequisites::REQUIRES).and(place_of("name"));
    let names: FxHashSet<String> = name_column
        .into_iter()
        .flat_map(|at| rows(text, separator).filter_map(move |row| Some(fold(row.1.get(at)?))))
        .collect();
    let mut count = 0;
    for (index, (line, row)) in rows(text, separator).enumerate() {
        let place = format!("line {line}");
        if index < skipped || row == header {
            if row != header {
                book.summary.leave_out("rows above the header", &place);
            }
        } else if row.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
            return Err(Problem::of(ImportError::TooManyCells { line, cells: row.len(), columns: columns.len() }));
        } else if columns.len() > 1 && row.iter().filter(|cell| !cell.is_empty()).count() == 1 {
            book.summary.leave_out("rows with a single cell, taken for headings", &place);
        } else {
            match spell(&columns, &row, fields, &names, &mut book) {
                spell if spell.name.is_empty() => book.summary.leave_out("rows with no name", &place),
                spell if matches!(spell.name.to_lowercase().trim_end_matches(':'), "total" | "totals") => {
                    book.summary.leave_out("rows of totals", &place);
                }
                spell => {
                    book.add(spell);
                    count += 1;
                }
            }
        }
    }
    if count == 0 { Err(Problem::of(ImportError::NoSpellRows)) } else { Ok(book) }
}

fn spell(columns: &[Column], row: &[String], fields: &Fields, names: &FxHashSet<String>, book: &mut Book) -> Draft {
    let mut spell = Draft::default();
    let mut cells = Cells::new();
    for (column, text) in columns.iter().zip(row.iter().map(String::as_str).chain(std::iter::repeat(""))) {
        match column {
            Column::Field(field) if field == "name" => spell.name = tidy(text),
            Column::Field(field) => _ = cells.insert(field.clone(), text.into()),
            Column::Unmatched(heading) if !text.is_empty() => {
                spell.note(heading, &cells::prose(text));
                if !book.summary.noted_columns.contains(heading) {
                    book.summary.noted_columns.push(heading.clone());
                }
            }
            Column::Unmatched(_) | Column::Skipped => {}
        }
    }
    let requires = cells.shift_remove(prerequisites::REQUIRES);
    let colleges = cells.get("college").map_or(Vec::new(), |text| cells::items(text));
    match fields.system.as_str() {
        "gurps" => write_gurps(&mut spell, cells, fields),
        srd::SYSTEM => slots::write(&mut spell, cells, fields),
        _ => fields.write(&mut spell, &cells),
    }
    requires.inspect(|text| prerequisites::write(&mut spell, text, &colleges, names, fields));
    spell
}

fn write_gurps(spell: &mut Draft, mut cells: Cells, fields: &Fields) {
    if let Some(difficulty) = cells.get_mut("difficulty") {
        match difficulty.to_lowercase().rsplit('/').next() {
            Some("h") => *difficulty = "hard".into(),
            Some("vh") => *difficulty = "very hard".into(),
            _ => {}
        }
    }
    let mut take = |field: &str| cells.shift_remove(field);
    let listing = Listing {
        // A sheet with no such column has no text to misread, so the system's defaults hold.
        class: take("class").unwrap_or("regular".into()),
        time: take("time").unwrap_or("1 sec".into()),
        duration: take("duration").unwrap_or("instant".into()),
        resist: take("resisted_by").unwrap_or_default(),
        cost: take("cost").unwrap_or_default(),
        upkeep: take("maintain").unwrap_or_default(),
    };
    fields.write(spell, &cells);
    gurps::write(spell, &listing);
}
