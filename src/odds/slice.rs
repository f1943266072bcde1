//! Program slicing, for an effect that rolls for each of many targets.
//!
//! With n targets who each lose 1d6, the table can end in 6^n ways, and yet an answer tallies each field apart. So the
//! question is asked once for each target, and once for all else. Within a slice, a field is dead if nothing still to
//! run can touch it and the slice does not report it. Dead fields are forgotten, so that the paths through the other
//! targets merge, and the work grows as n^2.

use super::explore::Explorer;
use super::plan::{Plan, Point, reachable};
use super::weight::lcm;
use super::{Answer, Tally};
use crate::base::value::{RecordId, Value};
use crate::engine::{Call, Cursor, Eval, Machine, Outcome, State, Stored, WORLD};
use crate::ir::{Base, Footprint, HandlerBody, Op, Program, RuleId, Trigger};
use dashu_int::UBig;
use rustc_hash::FxHashMap;

/// With fewer targets, one pass over every path is quicker.
const FEWEST_TARGETS: usize = 3;

/// The part of a question that is being answered.
pub(super) struct Slice {
    targets: Vec<RecordId>,
    /// `None` for all that belongs to no target.
    subject: Option<RecordId>,
    with_fields: bool,
    /// For each probe, whether this slice answers it.
    pub probes: Vec<bool>,
    /// What those probes read.
    probed: Footprint,
}

impl Slice {
    pub fn reports(&self, state: &State, record: RecordId) -> bool {
        let head = state.head_of(record);
        self.with_fields && self.subject == self.targets.contains(&head).then_some(head)
    }
}

/// Finds the dead fields of one slice.
#[derive(Default)]
pub(super) struct DeadFields {
    /// What may still be touched, by step and handler.
    ahead: FxHashMap<(usize, usize), Footprint>,
}

impl DeadFields {
    /// `reached` is whom the event reaches, if not all the targets.
    pub fn forget(
        &mut self,
        fields: &mut Vec<(RecordId, u32, Stored)>,
        slice: &Slice,
        plan: &Plan,
        point: Point,
        reached: Option<&Value>,
        eval: &Eval,
    ) {
        let Some(Cursor { handler, target, .. }) = point.cursor else { return };
        let program = eval.program();
        let ahead = self
            .ahead
            .entry((point.at, handler))
            .or_insert_with(|| ahead(program, plan, point.at, handler, &slice.probed));
        let frame = &eval.machine.frame;
        let aims = reached.unwrap_or(&frame.targets).items().get(target..).unwrap_or_default();
        fields.retain(|(record, slot, stored)| {
            // A change in force decides whether its spell is remembered.
            if ahead.is_unbounded || *record == WORLD || !stored.temporaries().is_empty() {
                return true;
            }
            let field = program[eval.state()[*record].kind].slots[*slot as usize];
            let is_read = |base| ahead.reads.contains(&(base, field));
            !program[field].is_writable()
                || slice.reports(eval.state(), *record)
                || may_be_anyones(ahead, field)
                || is_read(Base::Record(*record))
                || (is_read(Base::Caster) && *record == frame.caster)
                || (is_read(Base::Aim) && aims.contains(&Value::Record(*record)))
        });
    }
}

fn may_be_anyones(footprint: &Footprint, field: RuleId) -> bool {
    [Base::Any, Base::This].into_iter().any(|base| footprint.reads.contains(&(base, field)))
}

/// All that may be touched from inside a handler that the step at `at` fired. `Aim` is that handler's.
fn ahead(program: &Program, plan: &Plan, at: usize, handler: usize, probed: &Footprint) -> Footprint {
    let code = &plan.action.steps.code;
    let event = match code.get(at).map(|instruction| &instruction.op) {
        Some(Op::Fire(event, _)) => event.as_str(),
        _ => "always",
    };
    let later_ops = reachable(code, at + 1, |_| false);
    let mut footprint = plan.handlers.get(handler).map(|own| Footprint::of_handler(program, own)).unwrap_or_default();
    footprint.is_unbounded |= program.listening.events.iter().any(|heard| *heard == event);
    footprint.add_unaimed(probed);
    for op in &later_ops {
        footprint.add_unaimed(&Footprint::of_op(program, op));
    }
    for (index, other) in plan.handlers.iter().enumerate() {
        let is_fired_later =
            later_ops.iter().any(|op| matches!(op, Op::Fire(event, _) if other.handles(event.as_str())));
        if is_fired_later || (index > handler && other.handles(event)) || (at < code.len() && other.handles("always")) {
            footprint.add_unaimed(&Footprint::of_handler(program, other));
        }
        if let Trigger::Every(interval) = &other.trigger {
            footprint.add_unaimed(program.footprint(interval));
        }
    }
    for (&field, formulas) in &plan.formulas {
        let domain = &program[field].domain;
        for formula in formulas.iter().copied().chain(&domain.low).chain(&domain.high) {
            footprint.add_unaimed(program.footprint(formula));
        }
    }
    footprint
}

/// Whether some effect rolls for each target, and writes a field of theirs that can then be forgotten.
fn is_worthwhile(program: &Program, plan: &Plan, probed: &Footprint) -> bool {
    let code = &plan.action.steps.code;
    plan.handlers.iter().enumerate().any(|(index, handler)| {
        if !matches!(handler.body, HandlerBody::ForEachTarget(_))
            || !handler.code().iter().any(|instruction| instruction.rolls)
        {
            return false;
        }
        let own = Footprint::of_handler(program, handler);
        let fires_it = |&at: &usize| match code.get(at).map(|instruction| &instruction.op) {
            Some(Op::Fire(event, _)) => handler.handles(event.as_str()),
            Some(_) => false,
            None => handler.handles("always"),
        };
        (0..=code.len()).filter(fires_it).any(|at| {
            let ahead = ahead(program, plan, at, index, probed);
            !ahead.is_unbounded
                && own.writes.iter().any(|&(base, field)| base == Base::Aim && !may_be_anyones(&ahead, field))
        })
    })
}

/// The slices of a question of one action, the one with no subject first. Empty if slicing would not help.
fn slices(explorer: &Explorer, machine: &Machine, call: &Call) -> Vec<Slice> {
    let targets: Vec<RecordId> = call.targets.records().collect();
    if targets.len() < FEWEST_TARGETS || explorer.reader.engine.program.listening.has_conditions {
        return Vec::new();
    }
    let program = &explorer.reader.engine.program;
    let probes: Vec<Footprint> =
        explorer.reader.accesses().map(|access| Footprint::of_access(program, access)).collect();
    let union = |is_wanted: &[bool]| {
        let mut all = Footprint::default();
        for (probe, _) in probes.iter().zip(is_wanted).filter(|(_, is_wanted)| **is_wanted) {
            all.add(probe);
        }
        all
    };
    if !is_worthwhile(program, &explorer.plan(machine, call), &union(&vec![true; probes.len()])) {
        return Vec::new();
    }
    let subject_of = |probe: &Footprint| {
        targets.iter().copied().find(|&target| probe.reads.iter().any(|(base, _)| *base == Base::Record(target)))
    };
    let subjects: Vec<_> = probes.iter().map(subject_of).collect();
    let with_fields = explorer.question().with_fields;
    let slice = |subject| {
        let probes: Vec<bool> = subjects.iter().map(|&own| own == subject).collect();
        Slice { targets: targets.clone(), subject, with_fields, probed: union(&probes), probes }
    };
    let distinct: indexmap::IndexSet<_> = targets.iter().copied().map(Some).collect();
    let asked = distinct.into_iter().filter(|subject| with_fields || subjects.contains(subject));
    std::iter::once(None).chain(asked).map(slice).collect()
}

/// The exact answer to a question of one play, a slice at a time. `None` if it must be answered whole.
pub(super) fn answer(explorer: &mut Explorer, machine: &mut Machine) -> Outcome<Option<Answer>> {
    let Some(call) = explorer.question().last_call() else { return Ok(None) };
    let mut whole: Option<Answer> = None;
    for slice in slices(explorer, machine, call) {
        let probes = slice.probes.clone();
        explorer.reader.slice = Some(slice);
        let part = explorer.exact_once(machine);
        explorer.reader.slice = None;
        let part = part?;
        // The chance of an error is over all the probes together.
        if part.fault.is_some() {
            return Ok(None);
        }
        whole = Some(match whole {
            None => part,
            Some(whole) => combined(whole, part, &probes),
        });
    }
    Ok(whole)
}

fn combined(mut whole: Answer, mut part: Answer, probes: &[bool]) -> Answer {
    let all = lcm(&whole.all, &part.all);
    rescale(&mut whole, &all);
    rescale(&mut part, &all);
    for (index, tally) in part.probes.into_iter().enumerate().filter(|(index, _)| probes[*index]) {
        whole.probes[index] = tally;
    }
    whole.fields.append(&mut part.fields);
    whole
}

fn rescale(answer: &mut Answer, all: &UBig) {
    let factor = all / &answer.all;
    for Tally { weights, refused } in answer.probes.iter_mut().chain(answer.fields.values_mut()) {
        for weight in weights.values_mut().chain([refused]) {
            *weight *= &factor;
        }
    }
    answer.refused *= &factor;
    answer.all = all.clone();
}
