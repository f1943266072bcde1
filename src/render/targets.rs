//! A receipt for many targets, as one row for each.

use super::phrases::spoken;
use crate::report::{Cell, Changed, Deed, Event, Receipt, Roll, Section};
use indexmap::IndexMap;
use std::collections::HashSet;

/// With fewer, sentences read better.
const FEWEST: usize = 4;

/// The cells of each column, by target.
type Columns = IndexMap<String, IndexMap<String, String>>;

/// Takes what concerns each target out of the receipt, and gives it as a table.
pub(super) fn tabulate(receipt: &Receipt) -> Option<(Receipt, Section)> {
    let Some(Deed::Action { caster, targets, .. }) = &receipt.deed else { return None };
    if targets.len() < FEWEST || receipt.events.len() != receipt.happenings.len() {
        return None;
    }
    let names: indexmap::IndexSet<&String> = targets.iter().collect();
    let mut rest = Receipt { rolls: Vec::new(), changes: Vec::new(), events: Vec::new(), ..receipt.clone() };
    let mut columns = Columns::new();
    for roll in &receipt.rolls {
        match roll.about.as_ref().filter(|about| names.contains(about)) {
            Some(target) => append(&mut columns, spoken(&roll.reason), target, &rolled(roll)),
            None => rest.rolls.push(roll.clone()),
        }
    }
    // What the caster paid keeps its own line, with its reason: it is a field that changed for no other target.
    let of_others = receipt.changes.iter().filter(|change| change.character != *caster);
    let shared: HashSet<&String> = of_others.map(|change| &change.field).collect();
    let is_a_targets = |change: &&Changed| names.contains(&change.character) && shared.contains(&change.field);
    rest.changes.extend(receipt.changes.iter().filter(|change| !is_a_targets(change)).cloned());
    for change in receipt.changes.iter().filter(is_a_targets) {
        let part = change.part.as_ref().map(|part| format!("{part} ")).unwrap_or_default();
        let column = columns.entry(format!("{part}{}", spoken(&change.field))).or_default();
        let cell = column.entry(change.character.clone()).or_insert_with(|| change.from.to_string());
        *cell += &format!(" -> {}", change.to);
    }
    for (event, told) in receipt.happenings.iter().zip(&receipt.events) {
        match event {
            Event::Status { character, status } if names.contains(character) => {
                append(&mut columns, String::new(), character, status);
            }
            Event::Said { about: Some(target), .. } if names.contains(target) => {
                let own = told.strip_prefix(target.as_str()).filter(|own| own.starts_with([' ', ':']));
                let own = own.map_or(told.as_str(), |own| own.trim_start_matches([' ', ':']));
                append(&mut columns, String::new(), target, own.trim_end_matches('.'));
            }
            _ => rest.events.push(told.clone()),
        }
    }
    (!columns.is_empty()).then(|| (rest, section(targets, &columns)))
}

fn rolled(roll: &Roll) -> String {
    if roll.result == roll.total {
        roll.total.to_string()
    } else {
        format!("{} ({} on the dice)", roll.result, roll.total)
    }
}

fn append(columns: &mut Columns, heading: String, target: &str, text: &str) {
    let separator = if heading.is_empty() { "; " } else { ", " };
    let cell = columns.entry(heading).or_default().entry(target.into()).or_default();
    if !cell.is_empty() {
        *cell += separator;
    }
    *cell += text;
}

fn section(targets: &[String], columns: &Columns) -> Section {
    let row = |first: &str, cells: Vec<String>| [first.to_owned()].into_iter().chain(cells).map(Cell::Text).collect();
    let mut section = Section::new("", "");
    section.rows.push(row("", columns.keys().cloned().collect()));
    for target in targets.iter().take(super::receipt::LISTED) {
        let cells = columns.values().map(|column| column.get(target).cloned().unwrap_or_default());
        section.rows.push(row(target, cells.collect()));
    }
    if let Some(more) = targets.len().checked_sub(super::receipt::LISTED).filter(|&more| more > 0) {
        section.row([format!("... and {more} more targets")]);
    }
    section
}
