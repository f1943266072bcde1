//! The functions through which a hook acts at the table.

use super::convert::{Amount, Cast, Parts, Thing, from_rhai, is_same};
use super::error::{HookError, HookLimit, ScriptError};
use super::fields::{get, part_kind, read, write};
use super::host::{Host, Reply, give, refusal, system, with_host};
use super::variables::cast_value;
use crate::base::dice::{Die, Term};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::{Source, SourceId, Sources, Span};
use crate::base::value::{Arithmetic, AssignMode, Measure, RecordId, SheetId, Value, Word};
use crate::compile::command::{CommandChecker, Context, Nobody, Place};
use crate::engine::{Fault, Linked, Note, Outcome, Roller, Roster, Run};
use crate::ir::{self, Builtin, Contextual, Program, Role, SystemId, Type};
use rhai::{Array, Dynamic, Engine, INT, ImmutableString};
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// Each function, and how many values it takes.
pub(super) const FUNCTIONS: [(&str, usize); 15] = [
    ("roll", 1),
    ("pick", 1),
    ("pick_weighted", 1),
    ("say", 1),
    ("summon", 1),
    ("dismiss", 1),
    ("characters", 0),
    ("within", 2),
    ("distance", 2),
    ("change", 3),
    ("boost", 3),
    ("raise", 3),
    ("lower", 3),
    ("give", 3),
    ("end_spell", 1),
];

/// A character's part, made with its defaults if they lack it.
fn give_part(thing: Thing, kind: &str, name: &str) -> Reply<Dynamic> {
    give(|host| {
        let mut run = host.run();
        let name = Value::Text(name.into());
        let owner = record_in(&run, &thing, Role::Character)?;
        let parts = read(&mut run, &thing.0, kind)?;
        run.spend(parts.items().len())?;
        match (run.part(&parts, &name), part_kind(&run, &thing.0, kind)) {
            (_, None) => Err(refusal(HookError::NotAPart { name: kind.into() })),
            (Value::None, Some(kind)) => run.add_part(owner, kind, &name, Vec::new()).map(Value::Record),
            (known, _) => Ok(known),
        }
    })
}

pub(super) fn dice(program: &Program, system: SystemId, text: &str) -> Result<(ir::Expr, usize), Problem> {
    let source = Source::new("", text);
    let sources = Sources { files: &[], command: Some(&source) };
    let checker = CommandChecker { program, sources, context: Context::new(system, Place::Command), people: &Nobody };
    let checked = crate::syntax::parse_roll(text, Span::new(SourceId::COMMAND, 0, text.len()))
        .and_then(|expr| checker.roll(&expr));
    let within_text = |cause: Problem| Problem::of(ScriptError::BadDice { text: text.into(), cause });
    checked.map(|checked| (checked.value.expr, checked.locals)).map_err(within_text)
}

/// The dice that one hook has rolled, each with how many locals it needs.
#[derive(Default)]
pub(super) struct KnownDice(Mutex<FxHashMap<String, Arc<(Linked, usize)>>>);

impl KnownDice {
    /// A hook that builds its dice from values may never repeat itself.
    const MOST: usize = 64;

    fn read(&self, run: &Run, system: SystemId, text: &str) -> Outcome<Arc<(Linked, usize)>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(read) = known.get(text) {
            return Ok(read.clone());
        }
        let (expr, locals) = dice(run.program(), system, text).map_err(Fault::refused)?;
        let read = Arc::new((Linked::new(run.engine, &expr), locals));
        if known.len() < Self::MOST {
            known.insert(text.to_owned(), read.clone());
        }
        Ok(read)
    }
}

fn roll(text: &str) -> Reply<Dynamic> {
    give(|host| {
        host.charge(4096 + 1024 * text.len())?;
        let system = system(host);
        let known = host.dice.clone();
        let mut run = host.run();
        let (linked, locals) = &*known.read(&run, system, text)?;
        run.reserve_locals(*locals);
        linked.value(&mut run)
    })
}

/// Rolls one die as large as all the weights together.
fn pick(rows: Vec<(INT, Dynamic)>) -> Reply<Dynamic> {
    with_host(|host| {
        let sides = rows.iter().try_fold(0, |sum: INT, row| sum.checked_add(row.0).filter(|_| row.0 >= 0));
        let term = Term::plain(1, Die::Sides(sides.unwrap_or(0)));
        term.check().map_err(|_| refusal(HookError::NothingToPick))?;
        host.charge(512)?;
        let mut left = Roller::new(&mut host.run(), Span::NOWHERE).roll_term(&term)?;
        let picked = rows.into_iter().find(|row| {
            left -= row.0;
            left <= 0
        });
        Ok(picked.map(|row| row.1).unwrap_or_default())
    })
}

fn weighted(rows: Array) -> Reply<Dynamic> {
    let row = |row: Dynamic| match <[Dynamic; 2]>::try_from(row.into_array().ok()?).ok()? {
        [weight, result] => Some((weight.as_int().ok()?, result)),
    };
    pick(with_host(|_| {
        rows.into_iter().map(row).collect::<Option<_>>().ok_or_else(|| refusal(HookError::BadWeightedRow))
    })?)
}

pub(super) fn creature(program: &Program, system: SystemId, name: &str) -> Result<SheetId, Problem> {
    let creatures = program.people.values().copied().filter(|&sheet| program[sheet].kind == program[system].character);
    creatures.clone().find(|&sheet| program[sheet].key == Word::new(name)).ok_or_else(|| {
        let problem = Problem::of(ScriptError::UnknownCreature { name: name.into() });
        problem.suggest(name, creatures.map(|sheet| &program[sheet].name))
    })
}

fn summon(name: &str) -> Reply<Dynamic> {
    give(|host| {
        host.summoned += 1;
        if host.summoned > limits::HOOK_SUMMONS {
            return Err(refusal(HookError::OverLimit(HookLimit::Summons)));
        }
        let system = system(host);
        let mut run = host.run();
        let sheet = creature(run.program(), system, name).map_err(Fault::refused)?;
        Roster::new(&mut run).summon(sheet).map(Value::Record)
    })
}

fn record_in(run: &Run, thing: &Thing, role: Role) -> Outcome<RecordId> {
    let record = thing.0.record().filter(|&record| run.program()[run.state()[record].kind].role == role);
    record.ok_or_else(|| {
        let name = run.name_of(&thing.0);
        refusal(if role == Role::Entry {
            HookError::NotARunningSpell { name }
        } else {
            HookError::NotACharacter { name }
        })
    })
}

fn place(run: &mut Run, place: &Dynamic) -> Outcome<Value> {
    match from_rhai(run, place, &Type::default())? {
        character @ Value::Record(_) => read(run, &character, "position"),
        point if Type::point().admits(&point) => Ok(point),
        other => Err(refusal(HookError::NotAPlace { value: run.written(&other) })),
    }
}

fn characters(host: &mut Host) -> Outcome<Value> {
    let system = system(host);
    let mut run = host.run();
    let kind = run.program()[system].character;
    run.contextual(Contextual::Characters(kind))
}

/// Everyone near a place or a character, nearest first, without that character.
fn within(centre: Dynamic, reach: Dynamic) -> Reply<Dynamic> {
    give(|host| {
        let everyone = characters(host)?;
        let mut run = host.run();
        let (Value::Amount(reach, Measure::Plain | Measure::Length), here) =
            (from_rhai(&run, &reach, &Type::default())?, place(&mut run, &centre)?)
        else {
            return Err(refusal(HookError::NeedsDistance));
        };
        let itself = from_rhai(&run, &centre, &Type::default())?;
        let mut near = Vec::new();
        for other in everyone.items().iter().filter(|other| **other != itself) {
            let there = read(&mut run, other, "position")?;
            near.extend(
                run.builtin(Builtin::Distance, &here, &there, Span::NOWHERE)?
                    .amount()
                    .filter(|&away| away <= reach)
                    .map(|away| (away, other)),
            );
        }
        near.sort_by_key(|(away, _)| *away);
        Ok(Value::list(near.into_iter().map(|(_, other)| other.clone())))
    })
}

fn say(text: Dynamic) -> Reply<()> {
    with_host(|host| {
        let text = from_rhai(&host.run(), &text, &Type::default()).map(|value| host.run().spoken(&value))?;
        // Lines are dear, so that a loop cannot bury the receipt.
        host.charge(limits::HOOK_BYTES / 2048 + 64 * text.len())?;
        let mut run = host.run();
        let reason = run.machine.reason();
        run.machine.note(|| Note::Said(text, reason, None));
        Ok(())
    })
}

pub(super) fn register(rhai: &mut Engine) {
    rhai.register_type_with_name::<Thing>("thing")
        .register_type_with_name::<Parts>("parts")
        .register_type_with_name::<Cast>("cast");
    rhai.register_indexer_get(get);
    rhai.register_indexer_set(|thing: &mut Thing, name: &str, value: Dynamic| {
        write(thing, name, None, &value, AssignMode::Exact)
    });
    rhai.register_indexer_get(|parts: &mut Parts, name: &str| {
        give(|host| {
            host.charge(16 * parts.0.size() + 8 * name.len())
                .map(|()| host.run().part(&parts.0, &Value::Text(name.into())))
        })
    });
    rhai.register_indexer_get(|_: &mut Cast, name: &str| {
        cast_value(name)?.map_or_else(|| with_host(|_| Err(refusal(HookError::NoCastValue { name: name.into() }))), Ok)
    });
    rhai.register_iterator::<Parts>().register_fn("len", |parts: Parts| parts.0.items().len() as INT);
    for (operator, if_same) in [("==", true), ("!=", false)] {
        let compare = move |a: Dynamic, b: Dynamic| -> Reply<bool> {
            with_host(|host| {
                let run = host.run();
                let a = from_rhai(&run, &a, &Type::default())?;
                let b = from_rhai(&run, &b, &Type::default())?;
                Ok(is_same(&run, &a, &b) == if_same)
            })
        };
        rhai.register_fn(operator, move |a: Thing, b: Thing| (a.0 == b.0) == if_same);
        rhai.register_fn(operator, move |a: Thing, b: ImmutableString| compare(Dynamic::from(a), b.into()));
        rhai.register_fn(operator, move |a: ImmutableString, b: Thing| compare(a.into(), Dynamic::from(b)));
    }
    for name in ["to_string", "to_debug"] {
        rhai.register_fn(name, |thing: Thing| with_host(|host| Ok(host.run().name_of(&thing.0))));
    }
    rhai.register_fn("roll", roll)
        .register_fn("roll", |dice: Amount| give(|host| Roller::new(&mut host.run(), Span::NOWHERE).roll(dice.0)));
    rhai.register_fn("pick", |items: Array| pick(items.into_iter().map(|item| (1, item)).collect()))
        .register_fn("pick_weighted", weighted);
    rhai.register_fn("say", say).register_fn("summon", summon).register_fn("within", within);
    rhai.register_fn("characters", || give(characters));
    rhai.register_fn("distance", |a: Dynamic, b: Dynamic| {
        give(|host| {
            let mut run = host.run();
            let a = place(&mut run, &a)?;
            let b = place(&mut run, &b)?;
            run.builtin(Builtin::Distance, &a, &b, Span::NOWHERE)
        })
    });
    rhai.register_fn("dismiss", |thing: Thing| {
        with_host(|host| {
            record_in(&host.run(), &thing, Role::Character).and_then(|creature| host.run().dismiss(creature, true))
        })
    });
    rhai.register_fn("end_spell", |thing: Thing| {
        with_host(|host| {
            record_in(&host.run(), &thing, Role::Entry).and_then(|entry| host.run().end(entry, true, None))
        })
    });
    rhai.register_fn("give", give_part);
    let writers = [
        ("change", None, AssignMode::UntilItEnds),
        ("boost", Some(Arithmetic::Add), AssignMode::UntilItEnds),
        ("raise", Some(Arithmetic::Add), AssignMode::Clamped),
        ("lower", Some(Arithmetic::Subtract), AssignMode::Clamped),
    ];
    for (function, operator, mode) in writers {
        rhai.register_fn(function, move |thing: Thing, name: &str, value: Dynamic| {
            write(&thing, name, operator, &value, mode)
        });
    }
}
