//! A receipt as text.

use super::phrases::from;
use super::{ACCENT, BOLD, DIM, Look, clean, hang, padded, unbroken};
use crate::base::diagnostic::series;
use crate::report::{Changed, Datum, Decided, Decision, InputKind, Page, Part, Receipt, ReceiptLine, Roll};
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

/// Past this many, faces, rolls, changes and events are counted and not listed.
pub(super) const LISTED: usize = 30;
/// A value wider than this does not widen the column.
const VALUE_WIDTH: usize = 6;

fn signed(amount: &Datum) -> String {
    let text = amount.to_string();
    if text.starts_with('-') || text == "0" { text } else { format!("+{text}") }
}

/// "2d6 [3 4] × 2 + 1". A typed total is left out where it is the line's own `value`.
fn faces(roll: &Roll, value: &Datum) -> String {
    let face = |face: &i64| match face {
        1 if roll.is_fate => "+".into(),
        -1 if roll.is_fate => "-".into(),
        _ => face.to_string(),
    };
    let listed = roll.faces.iter().take(LISTED).map(face).chain((roll.faces.len() > LISTED).then(|| "...".into()));
    let dice = match listed.collect::<Vec<_>>().join(" ") {
        faces if faces.is_empty() && roll.total == *value && roll.total == roll.result => roll.dice.clone(),
        faces if faces.is_empty() => format!("{}: {}", roll.dice, roll.total),
        faces => format!("{} [{faces}]", roll.dice),
    };
    let scaled = match &roll.factor {
        None => dice,
        Some(Datum::Whole(-1)) => format!("-{dice}"),
        Some(factor) => format!("{dice} × {factor}"),
    };
    let added = |lead: &str, bonus: &Option<Datum>| {
        bonus.as_ref().map(signed).map(|bonus| format!("{lead} {} {}", &bonus[..1], &bonus[1..])).unwrap_or_default()
    };
    format!("{scaled}{}{}", added("", &roll.bonus), added("; then", &roll.later_bonus))
}

fn detail(line: &ReceiptLine, with_parts: bool) -> String {
    let part = |(index, part): (usize, &Part)| {
        unbroken(&format!(
            "{} {}{}",
            if index == 0 { part.amount.to_string() } else { signed(&part.amount) },
            part.reason,
            from(part.house_rule.as_deref())
        ))
    };
    let parts = match &line.parts[..] {
        _ if !with_parts => String::new(),
        [] => from(line.house_rule.as_deref()).trim().into(),
        [only] if line.note.is_empty() => format!("{}{}", only.reason, from(only.house_rule.as_deref())),
        parts => format!("= {}", parts.iter().enumerate().map(part).collect::<Vec<_>>().join(", ")),
    };
    let rolls =
        line.rolls.iter().take(LISTED).map(|roll| unbroken(&faces(roll, &line.value))).collect::<Vec<_>>().join(", ");
    [rolls, line.note.clone(), parts].into_iter().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("  ")
}

/// The receipt's own lines, with loose rolls and decisions among them in the order in which they happened.
fn in_order(receipt: &Receipt) -> Vec<ReceiptLine> {
    // A decision comes after the roll of its own number.
    let of_roll = |roll: &Roll| 2 * roll.order;
    let rolls = receipt.rolls.iter().take(LISTED).map(|roll| (of_roll(roll), loose_roll(roll)));
    let decisions = receipt.decisions.iter().take(LISTED).map(|decided| (2 * decided.order + 1, decision(decided)));
    let mut lines: Vec<(Option<u64>, ReceiptLine)> =
        receipt.lines.iter().map(|line| (line.rolls.first().map(of_roll), line.clone())).collect();
    for (order, line) in rolls.chain(decisions) {
        // Before anything later, or else straight after the last that was earlier.
        let after = lines.iter().rposition(|(other, _)| other.is_some()).map_or(lines.len(), |last| last + 1);
        let at = lines.iter().position(|(other, _)| *other > Some(order)).unwrap_or(after);
        lines.insert(at, (Some(order), line));
    }
    lines.into_iter().map(|(_, line)| line).collect()
}

fn loose_roll(roll: &Roll) -> ReceiptLine {
    ReceiptLine {
        name: if roll.reason.is_empty() { "roll".into() } else { roll.reason.clone() },
        value: roll.result.clone(),
        rolls: vec![roll.clone()],
        house_rule: roll.house_rule.clone(),
        note: roll.about.clone().unwrap_or_default(),
        ..ReceiptLine::default()
    }
}

fn decision(decided: &Decided) -> ReceiptLine {
    let whose = decided.character.as_deref().unwrap_or("the table");
    let note = format!("{whose}'s {}", if decided.is_default { "default" } else { "decision" });
    ReceiptLine { name: decided.name.clone(), value: decided.answer.clone(), note, ..ReceiptLine::default() }
}

fn roll_orders(receipt: &Receipt) -> Vec<u64> {
    let rolls = receipt.lines.iter().flat_map(|line| &line.rolls).chain(&receipt.rolls);
    let mut orders: Vec<u64> = rolls.map(|roll| roll.order).collect();
    orders.sort_unstable();
    orders
}

/// What a receipt has that an earlier one of the same command had not.
pub(super) fn since(receipt: &Receipt, earlier: &Receipt) -> Receipt {
    let mut new = Receipt { headline: String::new(), ..receipt.clone() };
    // Each run numbers its rolls anew, but on the same dice, so the earliest are those that were shown.
    let last_shown = roll_orders(receipt).into_iter().take(roll_orders(earlier).len()).max();
    let is_new = |roll: &Roll| Some(roll.order) > last_shown;
    new.lines.retain(|line| !earlier.lines.contains(line) && (line.rolls.is_empty() || line.rolls.iter().any(is_new)));
    new.rolls.retain(is_new);
    new.changes.retain(|change| !earlier.changes.contains(change));
    new.events.retain(|event| !earlier.events.contains(event));
    new.decisions.clear();
    new
}

/// What may be answered, after what has happened so far.
pub(super) fn write_question(out: &mut String, decision: &Decision, look: Look) {
    let Decision { character, question, input, .. } = decision;
    let who = character.as_ref().map(|who| format!("{who}: ")).unwrap_or_default();
    let unworded = || format!("{}?", input.name.rsplit('.').next().unwrap_or_default().replace('_', " "));
    let question = question.clone().unwrap_or_else(unworded);
    let takes = match (&input.low, &input.high) {
        (Some(low), Some(high)) => format!("{low} to {high}"),
        _ if (1..=LISTED).contains(&input.candidates.len()) && input.kind != InputKind::Whole => {
            series(&input.candidates, if input.is_list { "and" } else { "or" })
        }
        _ => input.takes.clone(),
    };
    let any_of = if input.is_list { "any of " } else { "" };
    hang(out, "", 0, &format!("{who}{question} ({any_of}{takes}; Enter for {})", decision.default_answer), look, BOLD);
}

pub(super) fn write(out: &mut String, receipt: &Receipt, look: Look) {
    match super::targets::tabulate(receipt) {
        Some((rest, table)) => {
            write_lines(out, &rest, look);
            super::page::write(out, &Page { sections: vec![table], ..Page::default() }, look);
        }
        None => write_lines(out, receipt, look),
    }
}

fn write_lines(out: &mut String, receipt: &Receipt, look: Look) {
    if !receipt.headline.is_empty() {
        hang(out, "", 0, &format!("{}{}", if receipt.is_quote { "Quote: " } else { "" }, receipt.headline), look, BOLD);
    }
    let lines = in_order(receipt);
    let names = lines.iter().map(|line| line.name.width()).max().unwrap_or(0);
    let values = lines
        .iter()
        .map(|line| line.value.to_string().width())
        .filter(|&width| width <= VALUE_WIDTH)
        .max()
        .unwrap_or(0);
    let indent = if receipt.headline.is_empty() && receipt.deed.is_none() { "" } else { "  " };
    for line in &lines {
        let name = padded(&clean(&line.name.replace('_', " ")), names);
        let value = format!("{:>values$}", clean(&line.value.to_string()));
        let is_priced = line.parts.iter().any(|part| !part.rungs.is_empty());
        let lead = format!("{indent}{name}  {}  ", look.paint(BOLD, &value));
        hang(out, &lead, names + value.width() + 6, &detail(line, !is_priced), look, Style::new());
        for words in line.rolls.iter().take(LISTED).filter_map(|roll| roll.read_as.as_ref()) {
            hang(out, "    ", 6, &format!("read as {words}"), look, DIM);
        }
        if is_priced {
            write_prices(out, &line.parts, look);
        }
    }
    more(out, receipt.rolls.len(), "rolls");
    more(out, receipt.decisions.len(), "decisions");
    for change in receipt.changes.iter().take(LISTED) {
        let reason = [Some(&change.reason).filter(|reason| !reason.is_empty()), change.house_rule.as_ref()]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>();
        let reason = if reason.is_empty() { String::new() } else { format!("  ({})", reason.join(", ")) };
        hang(out, indent, 4, &format!("{}{reason}", super::phrases::change(change)), look, ACCENT);
    }
    more(out, receipt.changes.len(), "changes");
    receipt.events.iter().take(LISTED).for_each(|event| hang(out, "  ", 4, event, look, Style::new()));
    more(out, receipt.events.len(), "events");
    if !receipt.unused_rolls.is_empty() {
        hang(out, "  ", 4, &format!("Rolls left over: {}", receipt.unused_rolls.join(", ")), look, BOLD);
    }
    if !receipt.offers.is_empty() {
        *out += "  Nearest fits:\n";
        receipt.offers.iter().for_each(|offer| *out += &format!("    {}\n", look.paint(ACCENT, &clean(offer))));
    }
}

fn more(out: &mut String, count: usize, things: &str) {
    if count > LISTED {
        *out += &format!("  ... and {} more {things}\n", count - LISTED);
    }
}

/// One line for each price, with the rungs on either side.
fn write_prices(out: &mut String, parts: &[Part], look: Look) {
    let label = |part: &Part| clean(&format!("{}{}", part.reason, from(part.house_rule.as_deref()))).into_owned();
    let width = parts.iter().map(|part| label(part).width()).max().unwrap_or(0);
    for part in parts {
        let rungs = part
            .rungs
            .iter()
            .map(|(rung, price)| format!("{rung} is {}", signed(price)))
            .collect::<Vec<_>>()
            .join(", ");
        hang(
            out,
            &format!("    {:>3}  {}  ", clean(&signed(&part.amount)), padded(&label(part), width)),
            width + 11,
            &rungs,
            look,
            DIM,
        );
    }
}

impl Changed {
    /// "Corvin's Staff (stone) charge".
    pub fn title(&self) -> String {
        let owner = if self.character.is_empty() { String::new() } else { format!("{}'s ", self.character) };
        let part = self.part.as_ref().zip(self.part_kind.as_ref()).map(|(part, kind)| format!("{part} ({kind}) "));
        format!("{owner}{}{}", part.unwrap_or_default(), self.field.replace('_', " "))
    }
}
