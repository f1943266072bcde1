//! How a hook reads and writes the fields of characters, parts and spells.

use super::convert::{Parts, Thing, from_rhai, to_rhai};
use super::error::{HookError, ScriptError};
use super::host::{Reply, refusal, with_host};
use super::maps;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, RecordId, Value, Word};
use crate::engine::{Fault, Outcome, Run, WORLD, Write};
use crate::ir::{self, Builtin, KindId, Program, Role, RuleId, Sort, Type};
use rhai::Dynamic;

/// The properties that the engine works out, beside a kind's own fields.
pub(super) const PROPERTIES: [(&str, Builtin); 3] =
    [("name", Builtin::Name), ("owner", Builtin::Owner), ("summons", Builtin::Summons)];

pub(super) fn kind_of(run: &Run, thing: &Value) -> KindId {
    thing
        .record()
        .map(|record| run.state()[record].kind)
        .or(thing.sheet().map(|sheet| run.program()[sheet].kind))
        .unwrap_or_default()
}

fn field_named(program: &Program, kind: KindId, name: &str) -> Option<RuleId> {
    program
        .field(kind, Word::known(name)?)
        .filter(|&field| !program[field].is_hidden() && !matches!(program[field].sort, Sort::Function(_)))
}

pub(super) fn find_field(program: &Program, kind: KindId, name: &str) -> Result<RuleId, Problem> {
    field_named(program, kind, name).ok_or_else(|| {
        let known = program.visible(&program[kind].scope).map(|field| program[field].name);
        Problem::of(ScriptError::UnknownField { kind: program[kind].name, name: name.into() }).suggest(name, known)
    })
}

pub(super) fn read(run: &mut Run, thing: &Value, name: &str) -> Outcome<Value> {
    run.spend(16)?;
    let program = run.program();
    let kind = kind_of(run, thing);
    match PROPERTIES.iter().find(|property| property.0 == name).filter(|_| field_named(program, kind, name).is_none()) {
        Some(&(_, builtin)) => run
            .builtin(builtin, thing, &Value::None, Span::NOWHERE)
            .map(|value| if value.record() == Some(WORLD) { Value::None } else { value }),
        None => run.get(thing, find_field(program, kind, name).map_err(Fault::refused)?),
    }
}

/// The kind of part that a field holds, if it holds parts that have names.
pub(super) fn part_kind(run: &Run, thing: &Value, name: &str) -> Option<KindId> {
    let program = run.program();
    let Sort::Holds(kind) = program[field_named(program, kind_of(run, thing), name)?].sort else { return None };
    (program[kind].role != Role::Entry).then_some(kind)
}

/// The record and field, if what it shows may be partly temporary: by its own changes, or through its default.
fn changed_field(run: &Run, thing: &Value, name: &str) -> Option<(RecordId, RuleId)> {
    let program = run.program();
    let record = thing.record().filter(|_| run.state().may_have_changes())?;
    let field = field_named(program, kind_of(run, thing), name).filter(|&field| program[field].is_writable())?;
    run.state().get(record, program[field].slot).is_none().then_some((record, field))
}

pub(super) fn get(thing: &mut Thing, name: &str) -> Reply<Dynamic> {
    with_host(|host| {
        let value = read(&mut host.run(), &thing.0, name)?;
        let changed = changed_field(&host.run(), &thing.0, name);
        host.changed_fields_read.extend(changed);
        let value = if part_kind(&host.run(), &thing.0, name).is_some() {
            Dynamic::from(Parts(value))
        } else {
            to_rhai(&host.run(), value)
        };
        host.charge_for(&value).map(|()| value)
    })
}

pub(super) fn write(
    thing: &Thing,
    name: &str,
    operator: Option<Arithmetic>,
    value: &Dynamic,
    mode: AssignMode,
) -> Reply<()> {
    with_host(|host| {
        host.charge_for(value)?;
        let changed = changed_field(&host.run(), &thing.0, name);
        let was_read = changed.is_some_and(|changed| host.changed_fields_read.contains(&changed));
        let mut run = host.run();
        let program = run.program();
        let kind = kind_of(&run, &thing.0);
        let field = field_named(program, kind, name);
        let ty = field.map_or(Type::default(), |field| program[field].domain.ty.clone());
        let value = from_rhai(&run, value, &ty)?;
        let value = if ty.item.is_some() && !ty.has(ir::Shape::POINT) && !ty.admits(&value) {
            Value::list([value])
        } else {
            value
        };
        let value = if maps::has_map(&value) {
            let before = read(&mut run, &thing.0, name)?;
            maps::restored(&run, &before, value)
        } else {
            value
        };
        // Rhai writes back whatever it read on the way down a chain such as `caster.stone["Opal"].charge`.
        let is_word = matches!(value, Value::YesNo(_) | Value::Word(_));
        let has_changes = changed
            .is_some_and(|(record, field)| !run.state().stored(record, program[field].slot).temporaries().is_empty());
        let outlasts_a_change = has_changes && (is_word || !was_read);
        if mode == AssignMode::Exact && !outlasts_a_change && read(&mut run, &thing.0, name)? == value {
            return Ok(());
        }
        let mode = if mode == AssignMode::Exact && was_read { AssignMode::FromItself } else { mode };
        match (thing.0.record(), field.filter(|&field| program[field].is_writable())) {
            (Some(record), Some(field)) => {
                run.assign(Write { record, field, operator, value, mode, span: Span::NOWHERE })
            }
            _ => Err(refusal(HookError::NotWritable { field: name.into(), owner: run.name_of(&thing.0) })),
        }
    })
}
