//! The names that a hook starts with, and the memory that it keeps.

use super::convert::{Cast, Thing, from_rhai, to_rhai};
use super::host::{Reply, give, system, with_host};
use crate::base::value::Value;
use crate::engine::{Memory, Outcome};
use crate::ir::{Contextual, Type, slot};
use rhai::{Dynamic, Map, Scope};

/// The hook's variables, and its memory as it stood.
pub(super) fn variables() -> Reply<(Scope<'static>, Map)> {
    with_host(|host| {
        let scene = system(host).scene();
        let mut run = host.run();
        let mut scope = Scope::new();
        run.spend(20)?;
        let named = [
            ("caster", Contextual::Caster),
            ("target", Contextual::Aim),
            ("targets", Contextual::Reached),
            ("spell", Contextual::Spell),
        ];
        for (name, contextual) in named {
            scope.push_dynamic(name, to_rhai(run.contextual(contextual)?));
        }
        let entry = run.machine.frame.running;
        let pairs = entry.iter().flat_map(|&entry| run.state().value(entry, slot::MEMORY).items());
        let own = pairs.filter_map(|pair| {
            if let [Value::Text(key), value] = pair.items() {
                Some(((**key).into(), to_rhai(value.clone())))
            } else {
                None
            }
        });
        let memory: Map = own.collect();
        scope.push("scene", Thing(Value::Record(scene))).push("cast", Cast).push("memory", memory.clone());
        scope.push_dynamic("this_spell", to_rhai(entry.map_or(Value::None, Value::Record)));
        Ok((scope, memory))
    })
}

pub(super) fn keep_memory(scope: &Scope, before: &Map) -> Reply<()> {
    let Some(memory) = scope.get_value::<Map>("memory").filter(|memory| !memory.is_empty() || !before.is_empty())
    else {
        return Ok(());
    };
    with_host(|host| {
        host.charge_for(&memory.clone().into())?;
        let mut run = host.run();
        let pair = |(key, value): (&str, _)| {
            Ok(Value::list([Value::Text(key.into()), from_rhai(&run, value, &Type::default())?]))
        };
        let pairs = memory.iter().map(|(key, value)| pair((key, value))).collect::<Outcome<Vec<_>>>()?;
        run.spend(pairs.iter().map(|pair| 8 * pair.size()).sum())?;
        if let Some(entry) = run.machine.frame.running {
            Memory::of(run.state(), entry).keeping(&pairs).store(&mut run, entry);
        }
        Ok(())
    })
}

/// A value of the cast is worked out only if the script reaches it.
pub(super) fn cast_value(name: &str) -> Reply<Option<Dynamic>> {
    let value = with_host(|host| {
        let hook = host.hook;
        let mut run = host.run();
        match run.program()[hook].values.iter().find(|value| **value == name) {
            _ if name == "clock" => run.contextual(Contextual::Clock).map(Some),
            found => found.map(|&value| run.recall(value)).transpose(),
        }
    })?;
    value.map(|value| give(|_| Ok(value))).transpose()
}
