//! Builds a receipt from the rules' own labels, the journal and the engine's notes.

mod changes;
mod events;

use super::phrases::LISTED;
use super::{Datum, Part, Receipt, ReceiptLine, Roll};
use crate::base::dice::{Die, Sorting, Term, words};
use crate::base::value::{Arithmetic, Number, Value};
use crate::engine::{FaultKind, Mark, Note, Outcome, Rolled, Run, if_known};
use crate::ir::{RuleId, Shown};
use changes::changes;
use events::events;

/// The lines that `shown` asks for, of the action or of the record `this`.
pub(super) fn lines(run: &mut Run, this: Option<&Value>, shown: &[Shown], is_quote: bool) -> Outcome<Vec<ReceiptLine>> {
    let mut lines = Vec::new();
    for shown in shown.iter().filter(|shown| is_quote || !shown.only_in_quotes) {
        let line = run.with_this(this.cloned().unwrap_or_default(), |run| line(run, this, shown, is_quote));
        // A quote that hid a refusal, such as a value off its ladder, would promise a cast that cannot happen.
        match line {
            Err(fault) if is_quote && fault.is_refusal() => return Err(fault),
            Err(fault) if matches!(fault.kind, FaultKind::Broken | FaultKind::Failed) => lines.push(ReceiptLine {
                name: run.program()[shown.rule].name.to_string(),
                note: format!("cannot be worked out: {}", fault.problem.words().message),
                ..ReceiptLine::default()
            }),
            line => lines.extend(if_known(line)?.flatten()),
        }
    }
    Ok(lines)
}

fn line(run: &mut Run, this: Option<&Value>, shown: &Shown, is_quote: bool) -> Outcome<Option<ReceiptLine>> {
    let (program, rule) = (run.program(), &run.program()[shown.rule]);
    if !run.allows(shown.condition.as_ref())? {
        return Ok(None);
    }
    let value = match this {
        Some(this) => run.get(this, shown.rule)?,
        None => run.cell(shown.rule)?,
    };
    if value == Value::None {
        return Ok(None);
    }
    let mut shares = run.shares(this.cloned(), shown.rule)?;
    // Within a house rule's own action or part, it goes without saying where a figure comes from.
    let own = run.machine.frame.action.and_then(|action| program[action].origin);
    shares.iter_mut().for_each(|share| share.origin = share.origin.filter(|_| this.is_none() && share.origin != own));
    let house_rule = shares.iter().find_map(|share| share.origin);
    let is_lone = shares.len() == 1;
    shares.retain(|share| {
        is_lone || share.amount.amount() != Some(Number::ZERO) || (is_quote && !share.neighbours.is_empty())
    });
    if value.amount().is_none()
        || (this.is_some() && shown.note.is_some())
        || (shares.len() == 1 && shares[0].label == rule.name.spoken())
    {
        shares.clear();
    }
    let rung = |(key, price): &(Value, Number)| (Datum::of(run, key), Datum::of(run, &Value::number(*price)));
    let parts = shares.iter().map(|share| Part {
        amount: Datum::of(run, &share.amount),
        reason: share.label.clone(),
        house_rule: program.house_rule(share.origin),
        rungs: share.neighbours.iter().filter(|_| is_quote).map(rung).collect(),
    });
    let parts: Vec<Part> = parts.collect();
    Ok(Some(ReceiptLine {
        name: rule.name.to_string(),
        value: Datum::of(run, &value),
        note: shown.note.as_ref().map(|note| if_known(run.text(note))).transpose()?.flatten().unwrap_or_default(),
        house_rule: program.house_rule(house_rule.filter(|_| parts.is_empty())),
        rolls: take_rolls(run, |rolled| rolled == Some(shown.rule)),
        parts,
    }))
}

/// Takes from the notes the rolls that were made for a wanted value.
pub(super) fn take_rolls(run: &mut Run, is_wanted: impl Fn(Option<RuleId>) -> bool) -> Vec<Roll> {
    let is_taken = |note: &mut Note| matches!(note, Note::Rolled(roll) if is_wanted(roll.value));
    let taken: Vec<Note> = run.machine.notes.iter_mut().flat_map(|notes| notes.extract_if(.., is_taken)).collect();
    let rolled =
        taken.into_iter().filter_map(|note| if let Note::Rolled(rolled) = note { Some(*rolled) } else { None });
    rolled.map(|rolled| roll(run, rolled)).collect()
}

fn roll(run: &Run, mut rolled: Rolled) -> Roll {
    let program = run.program();
    let term = &rolled.term;
    match term.sorting {
        Some(Sorting::Rising) => rolled.faces.sort_unstable(),
        Some(Sorting::Falling) => rolled.faces.sort_unstable_by(|a, b| b.cmp(a)),
        None => {}
    }
    let total = if term.has_several_counts() {
        Value::list(term.counts(rolled.total).map(Value::whole))
    } else {
        Value::whole(rolled.total)
    };
    let mut result = total.clone();
    for (operator, operand) in [(Arithmetic::Multiply, &rolled.factor), (Arithmetic::Add, &rolled.bonus)] {
        result = operand.as_ref().and_then(|operand| operator.apply(&result, operand).ok()).unwrap_or(result);
    }
    let mut read_as = words::in_words(term).map(|words| super::phrases::with_bonus(words, rolled.bonus.as_ref()));
    if let Some((keep, totals)) = rolled.kept_among {
        let own = read_as.unwrap_or_else(|| term.to_string());
        read_as = Some(format!("{own}; then {} of {totals} totals", words::kept(keep).unwrap_or_default()));
    }
    let reason = &program[rolled.reason];
    Roll {
        dice: Term { label: None, ..term.clone() }.to_string(),
        label: term.label.as_deref().map(String::from),
        later_bonus: rolled.later_bonus.map(|bonus| Datum::of(run, &bonus)),
        is_fate: term.die == Die::Fate,
        total: Datum::of(run, &total),
        factor: rolled.factor.map(|factor| Datum::of(run, &factor)),
        bonus: rolled.bonus.map(|bonus| Datum::of(run, &bonus)),
        result: Datum::of(run, &result),
        read_as,
        reason: rolled.value.map_or(reason.label.replace('_', " "), |value| program[value].name.spoken()),
        about: (rolled.about != Value::None).then(|| run.spoken(&rolled.about)),
        house_rule: program.house_rule(reason.origin),
        order: rolled.order,
        faces: rolled.faces,
    }
}

/// Adds what the engine noted and what changed since `mark`.
pub(super) fn complete(run: &mut Run, receipt: &mut Receipt, mark: Mark) -> Outcome<()> {
    receipt.rolls = take_rolls(run, |_| true);
    receipt.changes = changes(run, mark)?;
    receipt.events = events(run, mark)?;
    if receipt.headline.is_empty() && !receipt.events.is_empty() {
        receipt.headline = receipt.events.remove(0);
    }
    Ok(())
}

/// The receipt in one line, for the log.
pub(super) fn summary(receipt: &Receipt) -> String {
    let lines = receipt.lines.iter().map(|line| match line.note.as_str() {
        "" => format!("{} {}", line.name.replace('_', " "), line.value),
        note => format!("{} {} ({note})", line.name.replace('_', " "), line.value),
    });
    let changes = receipt
        .changes
        .iter()
        .take(LISTED)
        .map(|change| format!("{} {} -> {}", change.title(), change.from, change.to));
    let groups = [lines.collect::<Vec<_>>().join(", "), changes.collect::<Vec<_>>().join(", ")];
    let all =
        std::iter::once(receipt.headline.clone()).chain(groups).chain(receipt.events.iter().take(LISTED).cloned());
    all.filter(|piece| !piece.is_empty())
        .map(|piece| piece.trim_end_matches('.').to_owned())
        .collect::<Vec<_>>()
        .join("; ")
}
