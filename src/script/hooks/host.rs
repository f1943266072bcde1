//! The table as a running hook reaches it. Rhai's functions must own what they touch, so the machine is lent to the thread.

use super::Compiled;
use super::convert::to_rhai;
use super::error::{HookError, HookLimit};
use super::game::KnownDice;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::{RecordId, Value};
use crate::engine::{Engine, Fault, Machine, Outcome, Run};
use crate::ir::{HookId, RuleId, SystemId};
use rhai::{Dynamic, EvalAltResult, Position};
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::sync::Arc;

pub(super) type Reply<T> = Result<T, Box<EvalAltResult>>;

/// What a step of the engine's work counts as, against a hook's allowance of bytes.
const BYTES_PER_STEP: usize = 32;
const STEPS_PER_OPERATION: usize = 8;

pub(super) struct Host {
    engine: Arc<Engine>,
    machine: Machine,
    pub hook: HookId,
    pub summoned: usize,
    pub dice: Arc<KnownDice>,
    /// The fields with changes in force that the hook has read. What it then assigns to one is taken as a step from there.
    pub changed_fields_read: FxHashSet<(RecordId, RuleId)>,
    bytes: usize,
    /// The most that one operation of this script can make without reading a variable.
    bytes_per_operation: usize,
    /// The first failure. It stays, whatever the script does with the error.
    fault: Option<Box<Fault>>,
}

thread_local! {
    static HOST: Cell<Option<Box<Host>>> = const { Cell::new(None) };
}

impl Host {
    pub fn lend<T>(
        engine: Arc<Engine>,
        hook: HookId,
        compiled: &Compiled,
        machine: &mut Machine,
        script: impl FnOnce() -> T,
    ) -> (T, Option<Box<Fault>>) {
        HOST.set(Some(Box::new(Self {
            engine,
            machine: std::mem::take(machine),
            hook,
            summoned: 0,
            changed_fields_read: FxHashSet::default(),
            dice: compiled.dice.clone(),
            bytes: 0,
            bytes_per_operation: compiled.bytes_per_operation,
            fault: None,
        })));
        let result = script();
        let Some(host) = HOST.take() else { return (result, None) };
        *machine = host.machine;
        (result, host.fault)
    }

    pub fn run(&mut self) -> Run<'_> {
        Run::resume(&self.engine, &mut self.machine)
    }

    /// Counts all that a hook makes or copies, which bounds its time as well as its memory.
    /// It counts towards the command's work too, so that many small hooks cannot add up to more.
    pub fn charge(&mut self, bytes: usize) -> Outcome<()> {
        self.count(bytes)?;
        self.run().spend(bytes / 8)
    }

    fn count(&mut self, bytes: usize) -> Outcome<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > limits::HOOK_BYTES {
            return Err(refusal(HookError::OverLimit(HookLimit::Bytes)));
        }
        Ok(())
    }

    pub fn charge_for(&mut self, value: &Dynamic) -> Outcome<()> {
        let too_deep = || refusal(HookError::OverLimit(HookLimit::Nesting));
        self.charge(weigh(value, 0).ok_or_else(too_deep)?)
    }
}

/// The host is taken out while it works, so that a hook which ends a spell can lend it on to that spell's hook.
pub(super) fn with_host<T>(work: impl FnOnce(&mut Host) -> Outcome<T>) -> Reply<T> {
    let stopped = || Box::new(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE));
    let mut host = HOST.take().ok_or_else(stopped)?;
    let before = host.machine.work_done();
    let outcome = host.fault.take().map_or_else(|| work(&mut host), Err).and_then(|result| {
        let steps = (host.machine.work_done() - before) as usize;
        host.count(steps.saturating_mul(BYTES_PER_STEP)).map(|()| result)
    });
    let reply = outcome.map_err(|fault| {
        host.fault = Some(fault);
        Box::new(EvalAltResult::ErrorRuntime(Dynamic::UNIT, Position::NONE))
    });
    HOST.set(Some(host));
    reply
}

/// Counts Rhai's own operations, and says whether to go on.
pub(super) fn may_go_on(operations: usize) -> bool {
    let Some(mut host) = HOST.take() else { return false };
    let bytes = operations * host.bytes_per_operation;
    host.fault = host
        .fault
        .take()
        .or_else(|| host.run().spend(operations * STEPS_PER_OPERATION).and_then(|()| host.count(bytes)).err());
    let may = host.fault.is_none();
    HOST.set(Some(host));
    may
}

pub(super) fn refusal(error: HookError) -> Box<Fault> {
    Fault::failed(Problem::of(error))
}

/// Bytes in a value, map keys included, which Rhai's own limits leave out. `None` if it is nested too deeply.
fn weigh(value: &Dynamic, depth: usize) -> Option<usize> {
    let inside = if depth > limits::NESTING {
        return None;
    } else if let Ok(array) = value.as_array_ref() {
        array.iter().map(|item| weigh(item, depth + 1)).sum::<Option<usize>>()? + 32
    } else if let Ok(map) = value.as_map_ref() {
        map.iter().map(|(key, item)| Some(key.len() + 64 + weigh(item, depth + 1)?)).sum::<Option<usize>>()? + 512
    } else {
        value.as_immutable_string_ref().map_or(0, |text| text.len())
    };
    Some(size_of::<Dynamic>() + inside)
}

pub(super) fn system(host: &mut Host) -> SystemId {
    let hook = host.hook;
    host.run().program()[hook].system
}

/// Gives a value to the script, and counts it.
pub(super) fn give(work: impl FnOnce(&mut Host) -> Outcome<Value>) -> Reply<Dynamic> {
    with_host(|host| {
        let value = work(host)?;
        let value = to_rhai(&host.run(), value);
        host.charge_for(&value).map(|()| value)
    })
}
