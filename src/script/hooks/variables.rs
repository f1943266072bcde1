//! The names that a hook starts with, and the memory that it keeps.

use super::convert::{Cast, Thing, from_rhai, to_rhai};
use super::error::{HookError, HookLimit};
use super::host::{Reply, give, refusal, system, with_host};
use super::maps;
use crate::base::limits;
use crate::base::value::{RecordId, Value};
use crate::engine::{Memory, Outcome, Run};
use crate::ir::{Contextual, Type, slot};
use rhai::{Dynamic, Map, Scope};

/// The hook's variables, and its memory as it stood.
pub(super) fn variables(with_targets: bool) -> Reply<(Scope<'static>, Map)> {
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
        for (name, contextual) in
            named.into_iter().filter(|(_, own)| with_targets || !matches!(own, Contextual::Reached))
        {
            let value = run.contextual(contextual)?;
            scope.push_dynamic(name, to_rhai(&run, value));
        }
        let entry = entry_at_hand(&run);
        let pairs = entry.iter().flat_map(|&entry| run.state().value(entry, slot::MEMORY).items());
        let own = pairs.filter_map(|pair| {
            if let [Value::Text(key), value] = pair.items() {
                Some(((**key).into(), to_rhai(&run, value.clone())))
            } else {
                None
            }
        });
        let memory: Map = own.collect();
        scope.push("scene", Thing(Value::Record(scene))).push("cast", Cast).push("memory", memory.clone());
        let holder = if run.machine.frame.action.is_none() { run.contextual(Contextual::This)? } else { Value::None };
        let frame = &run.machine.frame;
        scope.push_dynamic("this", to_rhai(&run, entry.or(frame.subject).map_or(holder, Value::Record)));
        scope.push_dynamic("this_spell", to_rhai(&run, frame.running.map_or(Value::None, Value::Record)));
        Ok((scope, memory))
    })
}

/// The running spell, or the record whose own hook this is.
fn entry_at_hand(run: &Run) -> Option<RecordId> {
    let frame = &run.machine.frame;
    frame.running.or(frame.subject.filter(|_| frame.action.is_none()))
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
        if pairs.iter().any(|pair| maps::saved_depth(pair) > limits::NESTING + 1) {
            return Err(refusal(HookError::OverLimit(HookLimit::Nesting)));
        }
        if let Some(entry) = entry_at_hand(&run) {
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
