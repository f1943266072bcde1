//! One character, scene, part or running spell as it stands.

use super::receipt;
use crate::base::value::{Number, RecordId, Value};
use crate::engine::{Outcome, Run, Stored, WORLD, if_known};
use crate::ir::{KindId, Program, Role, RuleId, Sort, slot};
use crate::report::{Datum, Fact, Held, RecordName, RecordView, Running, TimeLeft};
use rustc_hash::FxHashMap;

pub(crate) fn view(run: &mut Run, record: RecordId) -> Outcome<RecordView> {
    let program = run.program();
    let kind = &program[run.state()[record].kind];
    let owner = Some(run.state()[record].owner).filter(|&owner| owner != WORLD);
    let family = if owner.is_none() { run.family(record) } else { Vec::new() };
    let mut held = Vec::with_capacity(family.len());
    // A character may hold hundreds of parts, of a few kinds.
    let mut fields_by_kind = FxHashMap::default();
    for part in family.into_iter().skip(1) {
        let kind = run.state()[part].kind;
        let fields = fields_by_kind.entry(kind).or_insert_with(|| visible_fields(program, kind));
        let own = self::held(run, part, fields)?;
        let is_spent = matches!(&own, Held::Record { running, .. } if running.left == TimeLeft::Ending && running.statuses.is_empty());
        if !is_spent || run.is_spell_entry(part) {
            held.push(own);
        }
    }
    let mut under = Vec::new();
    for spell in run.spells_on(&Value::Record(record))? {
        if run.state()[spell].owner != record {
            under.push(running(run, spell)?);
        }
    }
    let mut own = Vec::new();
    for rule in program.visible(&kind.scope) {
        if if_known(lacks(run, record, rule))? != Some(true) {
            own.push(rule);
        }
    }
    Ok(RecordView {
        name: run.state()[record].name.to_string(),
        system: program[kind.system].name.to_string(),
        kind: kind.name.to_string(),
        owner: owner.map(|owner| run.state()[owner].name.to_string()),
        fields: facts_among(run, record, own.into_iter(), |_, _| true)?,
        statuses: statuses(run, record)?,
        lines: receipt::lines(run, Some(&Value::Record(record)), &kind.shown, false)?,
        held,
        under,
    })
}

/// Whether it is something that a character does not have: a pool that holds nothing, or a trait that nobody gave.
fn lacks(run: &mut Run, record: RecordId, id: RuleId) -> Outcome<bool> {
    let program = run.program();
    let rule = &program[id];
    if program[run.state()[record].kind].role != Role::Character {
        return Ok(false);
    }
    if rule.sort == Sort::Starting {
        return Ok(!program.is_on(rule.definer) || run.field_limits(record, id)? == [Some(Number::ZERO); 2]);
    }
    let is_unset = rule.is_writable() && *run.state().stored(record, rule.slot) == Stored::Default;
    if is_unset && (rule.slot == slot::POSITION || rule.constant() == Some(&Value::whole(0))) {
        return Ok(true);
    }
    let is_told = is_unset || (rule.sort == Sort::Derived && !rule.doc.is_empty());
    Ok(is_told && run.get(&Value::Record(record), id)? == Value::YesNo(false))
}

fn visible_fields(program: &Program, kind: KindId) -> Vec<RuleId> {
    program.visible(&program[kind].scope).filter(|&rule| program[rule].is_writable()).collect()
}

fn held(run: &mut Run, part: RecordId, fields: &[RuleId]) -> Outcome<Held> {
    let program = run.program();
    let kind = &program[run.state()[part].kind];
    if kind.role == Role::Entry {
        return Ok(Held::Record { kind: kind.name.to_string(), running: running(run, part)? });
    }
    let first_field = kind.slots.iter().copied().find(|&field| program[field].is_writable());
    Ok(Held::Part {
        kind: kind.name.to_string(),
        name: run.state()[part].name.to_string(),
        fields: facts_among(run, part, fields.iter().copied(), |field, is_set| is_set || Some(field) == first_field)?,
        statuses: statuses(run, part)?,
    })
}

/// The fields and documented rules of a record. `is_wanted` hears whether each is a field that is not its default.
pub(super) fn facts(run: &mut Run, record: RecordId, is_wanted: impl Fn(RuleId, bool) -> bool) -> Outcome<Vec<Fact>> {
    let program = run.program();
    let rules = program.visible(&program[run.state()[record].kind].scope);
    facts_among(run, record, rules, is_wanted)
}

fn facts_among(
    run: &mut Run,
    record: RecordId,
    rules: impl Iterator<Item = RuleId>,
    is_wanted: impl Fn(RuleId, bool) -> bool,
) -> Outcome<Vec<Fact>> {
    let program = run.program();
    let mut facts = Vec::new();
    for id in rules {
        let rule = &program[id];
        let is_set = rule.is_writable() && *run.state().stored(record, rule.slot) != Stored::Default;
        let is_documented = rule.sort == Sort::Derived && !rule.doc.is_empty();
        let is_told = is_set || program.is_on(rule.definer) && (rule.is_writable() || is_documented);
        if is_told
            && is_wanted(id, is_set)
            && let Some(value) = if_known(run.get(&Value::Record(record), id))?
        {
            // Most parts have one fact, and a first push would make room for four.
            facts.reserve_exact(usize::from(facts.is_empty()));
            facts.push(Fact { name: rule.name.to_string(), value: Datum::of(run, &value) });
        }
    }
    Ok(facts)
}

/// The statuses that hold for a record.
pub(super) fn statuses(run: &mut Run, record: RecordId) -> Outcome<Vec<String>> {
    let mut texts = Vec::new();
    for (text, condition) in &run.program()[run.state()[record].kind].statuses {
        let status =
            run.with_this(Value::Record(record), |run| run.holds(condition)?.then(|| run.text(text)).transpose());
        texts.extend(if_known(status)?.flatten());
    }
    Ok(texts)
}

/// Whether its kind has no way to be renewed.
pub(super) fn is_final(run: &Run, entry: RecordId) -> bool {
    run.program()[run.state()[entry].kind].renewal.is_none()
}

pub(super) fn running(run: &mut Run, entry: RecordId) -> Outcome<Running> {
    let state = run.state();
    let left = match state.value(entry, slot::DUE).amount().and_then(|due| due.minus(state.clock())) {
        Some(left) if left <= Number::ZERO && is_final(run, entry) => TimeLeft::Ending,
        Some(left) if left <= Number::ZERO => TimeLeft::Due,
        Some(left) => TimeLeft::Time(Datum::of(run, &Value::seconds(left))),
        None => TimeLeft::Length(Datum::of(run, state.value(entry, slot::LENGTH))),
    };
    Ok(Running {
        record: RecordName::of(state, entry),
        owner: state[state[entry].owner].name.to_string(),
        left,
        summons: run.summons(entry).map(|creature| state[creature].name.to_string()).collect(),
        statuses: statuses(run, entry)?,
    })
}
