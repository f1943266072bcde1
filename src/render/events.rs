//! A receipt's deed and events in sentences.

use super::phrases::{LISTED, from, record_title, some_of, spoken};
use crate::base::diagnostic::{counted, series};
use crate::base::dice::words;
use crate::report::{Datum, Deed, Event, Fact, Lasting, Receipt, ReceiptLine, Roll};

/// What the log calls turns that were folded into one.
pub(crate) const FOLDED_TURNS: &str = "several commands";

/// Fills in the words of a receipt that has only its data.
pub(crate) fn worded_receipt(mut receipt: Receipt) -> Receipt {
    let mut events = receipt.happenings.iter().map(event);
    receipt.headline = receipt.deed.as_ref().map(deed).or_else(|| events.next()).unwrap_or_default();
    receipt.events = events.collect();
    if let Some(Deed::Design { written, .. }) = &receipt.deed {
        receipt.events.push(format!("To keep it, write: {written}"));
    }
    for line in &mut receipt.lines {
        line.note = note(line);
    }
    for roll in receipt.lines.iter_mut().flat_map(|line| &mut line.rolls).chain(&mut receipt.rolls) {
        roll.read_as = read_as(roll);
    }
    receipt
}

pub(super) fn note(line: &ReceiptLine) -> String {
    line.error.as_ref().map_or_else(|| line.note.clone(), |error| format!("cannot be worked out: {error}"))
}

/// The term's own words, then its bonus and what is kept of it.
fn read_as(roll: &Roll) -> Option<String> {
    let bonus = match roll.bonus.as_ref().map(Datum::to_string) {
        Some(bonus) => bonus.strip_prefix('-').map_or(format!(", plus {bonus}"), |size| format!(", minus {size}")),
        None => String::new(),
    };
    let factor = roll.factor.as_ref().map(|factor| format!(", times {factor}")).unwrap_or_default();
    let own = roll.read_as.as_ref().map(|words| format!("{words}{factor}{bonus}"));
    let Some((keep, totals)) = roll.kept_among else { return own };
    Some(format!(
        "{}; then {} of {totals} totals",
        own.unwrap_or(roll.dice.clone()),
        words::kept(keep).unwrap_or_default()
    ))
}

fn deed(deed: &Deed) -> String {
    match deed {
        Deed::Action { caster, action, subject, targets, options, says } => {
            let subject = subject.as_ref().map(|subject| format!(" {subject}")).unwrap_or_default();
            let mut headline = says.clone().unwrap_or_else(|| format!("{caster}: {}{subject}", spoken(action)));
            if !targets.is_empty() {
                headline += &format!(" on {}", targets.join(", "));
            }
            if !options.is_empty() {
                headline += &format!(" ({})", options.iter().map(option).collect::<Vec<_>>().join(", "));
            }
            headline
        }
        Deed::Design { name, .. } => name.clone(),
        Deed::Roll { dice } => format!("roll {dice}"),
        Deed::Wait { is_rest, passed, until } => {
            format!("Everyone {} {passed}, until {until}", if *is_rest { "rests" } else { "waits" })
        }
        Deed::Acts { character } => format!("{character} acts"),
        Deed::Returns { character } => format!("{character} is back at the table"),
        Deed::Rules { rules, needed } if needed.is_empty() => format!("Playing {rules}"),
        Deed::Rules { rules, needed } => format!("Playing {rules} (the library needs {})", series(needed, "and")),
        Deed::Note { text } => format!("Note: {text}"),
        Deed::Set { field } => format!("{field} is set"),
        Deed::SetAsItWas { was_temporary: false } => "It was that already".into(),
        Deed::SetAsItWas { was_temporary: true } => "It was that for now, and stays so when the spell ends".into(),
        Deed::Undo { first, last, told } if first == last => format!("Undid {last}: {told}"),
        Deed::Undo { first, last, .. } => format!("Undid {first} to {last}"),
        Deed::Redo { turn, told } => format!("Redid {turn}: {told}"),
        Deed::KnowsAlready { character, spell } => format!("{character} knows {spell} already"),
    }
}

fn option(Fact { name, value }: &Fact) -> String {
    match value {
        Datum::YesNo(true) => spoken(name),
        _ => format!("{} {value}", spoken(name)),
    }
}

fn event(event: &Event) -> String {
    let ending = |names: &[String]| if names.len() == 1 { "s" } else { "" };
    match event {
        Event::Said { text, house_rule, times: 1, .. } => format!("{text}{}", from(house_rule.as_deref())),
        Event::Said { text, house_rule, times, .. } => format!("{text}{} ({times} times)", from(house_rule.as_deref())),
        Event::NoTarget { house_rule } => {
            format!("No target was named with `on`, so the effect is the GM's to apply.{}", from(house_rule.as_deref()))
        }
        Event::Runs { record, lasting, statuses } => {
            let lasting = match lasting {
                Lasting::Moment(due) => format!("runs until {due}"),
                Lasting::Open(end) => format!("runs {end}"),
                Lasting::Permanent => "is permanent".into(),
                Lasting::Indefinite => "runs until it is ended".into(),
            };
            let statuses: String = statuses.iter().map(|status| format!("; {status}")).collect();
            format!("{} {lasting}{statuses}", record_title(record))
        }
        Event::KeptUp { record, times: 1 } => format!("{} was kept up once", record_title(record)),
        Event::KeptUp { record, times } => format!("{} was kept up {}", record_title(record), counted(*times, "time")),
        Event::Ended { record, at, why } => {
            let at = at.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
            let why = why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            format!("{} ends{at}{why}", record_title(record))
        }
        Event::Ending { record } => format!("{} is ending now", record_title(record)),
        Event::Due { record } => format!("{} is due now", record_title(record)),
        Event::Joined { names, house_rule } => {
            format!("{} join{} the table{}", some_of(names), ending(names), from(house_rule.as_deref()))
        }
        Event::Left { names } => format!("{} leave{} the table", some_of(names), ending(names)),
        Event::Gained { character, kind, name } => format!("New for {character}: {kind} \"{name}\""),
        Event::Lost { character, kind, name } => format!("Gone from {character}: {kind} \"{name}\""),
        Event::Status { character, status } => format!("{character}: {status}"),
    }
}

/// A worded receipt in one line, for the log.
pub(crate) fn summary(receipt: &Receipt) -> String {
    let lines = receipt.lines.iter().map(|line| match line.note.as_str() {
        "" => format!("{} {}", spoken(&line.name), line.value),
        note => format!("{} {} ({note})", spoken(&line.name), line.value),
    });
    let decisions =
        receipt.decisions.iter().take(LISTED).map(|decided| format!("{} {}", spoken(&decided.name), decided.answer));
    let lines = lines.chain(decisions).collect::<Vec<_>>().join(", ");
    let changes = receipt.changes.iter().take(LISTED).map(super::phrases::change);
    let changes = changes.collect::<Vec<_>>().join(", ");
    let pieces = [&receipt.headline, &lines, &changes].into_iter().chain(receipt.events.iter().take(LISTED));
    pieces.filter(|piece| !piece.is_empty()).map(|piece| piece.trim_end_matches('.')).collect::<Vec<_>>().join("; ")
}
