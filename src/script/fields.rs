//! How a hook reads and writes the fields of characters, parts and spells.

use super::convert::{Parts, Thing, from_rhai, to_rhai};
use super::host::{Reply, refusal, with_host};
use crate::diagnostic::Problem;
use crate::engine::{Fault, Outcome, Run, WORLD};
use crate::ir::{self, Builtin, KindId, Program, Role, RuleId, Sort, Type};
use crate::source::Span;
use crate::value::{Arithmetic, AssignMode, Value, Word};
use rhai::Dynamic;

/// The properties that the engine works out, beside a kind's own fields.
pub(super) const PROPERTIES: [(&str, Builtin); 3] =
    [("name", Builtin::Name), ("owner", Builtin::Owner), ("summons", Builtin::Summons)];

fn kind_of(run: &Run, thing: &Value) -> KindId {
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
        Problem::new("unknown_field", format!("a {} has no `{name}`", program[kind].name)).suggest(name, known)
    })
}

pub(super) fn read(run: &mut Run, thing: &Value, name: &str) -> Outcome<Value> {
    run.spend(16)?;
    let (program, kind) = (run.program(), kind_of(run, thing));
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

pub(super) fn get(thing: &mut Thing, name: &str) -> Reply<Dynamic> {
    with_host(|host| {
        let value = read(&mut host.run(), &thing.0, name)?;
        let value =
            if part_kind(&host.run(), &thing.0, name).is_some() { Dynamic::from(Parts(value)) } else { to_rhai(value) };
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
        let mut run = host.run();
        let (program, kind) = (run.program(), kind_of(&run, &thing.0));
        let field = field_named(program, kind, name);
        let ty = field.map_or(Type::default(), |field| program[field].domain.ty.clone());
        let value = from_rhai(&run, value, &ty)?;
        let value = if ty.item.is_some() && !ty.has(ir::Shape::POINT) && !ty.admits(&value) {
            Value::list([value])
        } else {
            value
        };
        // Rhai writes back whatever it read on the way down a chain such as `caster.stone["Opal"].charge`.
        if mode == AssignMode::Exact && read(&mut run, &thing.0, name)? == value {
            return Ok(());
        }
        match (thing.0.record(), field.filter(|&field| program[field].is_writable())) {
            (Some(record), Some(field)) => run.assign(record, field, operator, value, mode, Span::NOWHERE),
            _ => Err(refusal(format!("`{name}` of {} cannot be changed", run.name_of(&thing.0)))),
        }
    })
}
