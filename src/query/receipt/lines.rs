//! A receipt's figures, each with its parts and its dice.

use crate::base::dice::{Die, Sorting, Term, words};
use crate::base::value::{Arithmetic, Number, Value};
use crate::engine::{FaultKind, Note, Outcome, Rolled, Run, if_known};
use crate::ir::{RuleId, Shown};
use crate::report::{Datum, Part, ReceiptLine, Roll};

/// The lines that `shown` asks for, of the action or of the record `this`.
pub(in crate::query) fn lines(
    run: &mut Run,
    this: Option<&Value>,
    shown: &[Shown],
    is_quote: bool,
) -> Outcome<Vec<ReceiptLine>> {
    let mut lines = Vec::new();
    for shown in shown.iter().filter(|shown| is_quote || !shown.only_in_quotes) {
        match run.with_this(this.cloned().unwrap_or_default(), |run| line(run, this, shown, is_quote)) {
            // A quote that hid a refusal, such as a value off its ladder, would promise a cast that cannot happen.
            Err(fault) if is_quote && fault.is_refusal() => return Err(fault),
            Err(fault) if matches!(fault.kind, FaultKind::Broken | FaultKind::Failed) => lines.push(ReceiptLine {
                name: run.program()[shown.rule].name.to_string(),
                error: Some(fault.problem.words().message),
                ..ReceiptLine::default()
            }),
            line => lines.extend(if_known(line)?.flatten()),
        }
    }
    Ok(lines)
}

fn line(run: &mut Run, this: Option<&Value>, shown: &Shown, is_quote: bool) -> Outcome<Option<ReceiptLine>> {
    let program = run.program();
    let rule = &program[shown.rule];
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
    let own_origin = run.machine.frame.action.and_then(|action| program[action].origin);
    for share in &mut shares {
        share.origin = share.origin.filter(|_| this.is_none() && share.origin != own_origin);
    }
    let origin = shares.iter().find_map(|share| share.origin);
    if shares.len() > 1 {
        shares.retain(|share| share.amount.amount() != Some(Number::ZERO) || is_quote && !share.neighbours.is_empty());
    }
    let only_repeats_name = matches!(&shares[..], [only] if only.label == rule.name.spoken());
    if value.amount().is_none() || only_repeats_name || this.is_some() && shown.note.is_some() {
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
    let note = shown.note.as_ref().map(|note| if_known(run.text(note))).transpose()?;
    Ok(Some(ReceiptLine {
        name: rule.name.to_string(),
        value: Datum::of(run, &value),
        note: note.flatten().unwrap_or_default(),
        error: None,
        house_rule: program.house_rule(origin.filter(|_| parts.is_empty())),
        rolls: take_rolls(run, |rolled| rolled == Some(shown.rule)),
        parts,
    }))
}

/// Takes from the notes the rolls that were made for a wanted value.
pub(super) fn take_rolls(run: &mut Run, is_wanted: impl Fn(Option<RuleId>) -> bool) -> Vec<Roll> {
    let is_taken = |note: &mut Note| matches!(note, Note::Rolled(roll) if is_wanted(roll.value));
    let taken: Vec<Note> = run.machine.notes.iter_mut().flat_map(|notes| notes.extract_if(.., is_taken)).collect();
    let as_roll = |note| match note {
        Note::Rolled(rolled) => Some(roll(run, *rolled)),
        _ => None,
    };
    taken.into_iter().filter_map(as_roll).collect()
}

fn roll(run: &Run, mut rolled: Rolled) -> Roll {
    let program = run.program();
    let term = &rolled.term;
    match term.sorting {
        Some(Sorting::Rising) => rolled.faces.sort_unstable(),
        Some(Sorting::Falling) => rolled.faces.sort_unstable_by(|a, b| b.cmp(a)),
        None => {}
    }
    let total = match &rolled.drawn {
        Some(drawn) => drawn.clone(),
        None if term.has_several_counts() => Value::list(term.counts(rolled.total).map(Value::whole)),
        None => Value::whole(rolled.total),
    };
    let dice = match &rolled.drawn {
        Some(Value::List(_)) => format!("draw {} of {}", term.count, term.die.sides()),
        Some(_) => format!("pick 1 of {}", term.die.sides()),
        None => Term { label: None, ..term.clone() }.to_string(),
    };
    let mut result = total.clone();
    for (operator, operand) in [(Arithmetic::Multiply, &rolled.factor), (Arithmetic::Add, &rolled.bonus)] {
        result = operand.as_ref().and_then(|operand| operator.apply(&result, operand).ok()).unwrap_or(result);
    }
    let reason = &program[rolled.reason];
    let datum = |value: Value| Datum::of(run, &value);
    Roll {
        dice,
        label: term.label.as_deref().map(String::from),
        is_fate: term.die == Die::Fate,
        read_as: words::in_words(term),
        kept_among: rolled.kept_among,
        total: datum(total),
        factor: rolled.factor.map(datum),
        bonus: rolled.bonus.map(datum),
        later_bonus: rolled.later_bonus.map(datum),
        result: datum(result),
        reason: rolled.value.map_or(reason.label.replace('_', " "), |value| program[value].name.spoken()),
        about: (rolled.about != Value::None).then(|| run.spoken(&rolled.about)),
        house_rule: program.house_rule(reason.origin),
        order: rolled.order,
        faces: rolled.faces,
    }
}
