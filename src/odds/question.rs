//! What is done, and what is asked about how it ends.
//!
//! A question carries values from one step to the next in slots of its own: totals, and what is needed of the last
//! action's values. So nothing but a step's own keeps reads its action.

use super::diagram::was_refused;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Number, RecordId, Value};
use crate::engine::{Call, Eval, Fault, FaultKind, Frame, Outcome};
use crate::ir::{Expr, ExprKind, Program, Shape, Subject, slot};

/// The slots that every question has.
pub(crate) mod slots {
    /// Of the last roll.
    pub const TOTAL: u32 = 0;
    /// Whether any step was refused.
    pub const REFUSED: u32 = 1;
    /// How many actions were not.
    pub const COMPLETED: u32 = 2;
    /// The same, among the steps that have an `until`.
    pub const TRIES: u32 = 3;
}

/// One thing that is done.
#[derive(Clone, Debug)]
pub(crate) enum Play {
    Act(Call),
    Roll(Expr),
    Wait { time: Number, resting: bool },
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub play: Play,
    /// `None` for no limit, which takes an `until`.
    pub times: Option<usize>,
    /// Read just before each play.
    pub condition: Option<Expr>,
    /// Read just after.
    pub until: Option<Expr>,
    /// Worked out in order after each play.
    pub(super) keeps: Vec<Keep>,
}

#[derive(Clone, Debug)]
pub(super) struct Keep {
    pub slot: u32,
    pub value: Expr,
    pub if_refused: IfRefused,
    /// It is `none` where it cannot be worked out for want of a value.
    pub is_lenient: bool,
}

#[derive(Clone, Debug)]
pub(super) enum IfRefused {
    Stays,
    Becomes(Value),
    /// It is worked out with every value of the action as `none`.
    HasNoValues,
    /// The same, but its conditions are `no`: what is refused has not worked.
    HasNotHappened,
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub start: Value,
    /// Steps only add to it: whole numbers, as far as is known.
    pub is_count: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Question {
    pub steps: Vec<Step>,
    /// How many times the whole list is gone through.
    pub rounds: usize,
    /// They read the table and the slots.
    pub probes: Vec<Expr>,
    pub locals: usize,
    /// Whether the answer tells which fields changed.
    pub with_fields: bool,
    pub(super) slots: Vec<Slot>,
}

pub(crate) fn slot_value(slot: u32, shape: Shape) -> Expr {
    Expr::new(Span::NOWHERE, shape, ExprKind::Supplied(slot))
}

fn counting(slot: u32) -> Keep {
    let one = Expr::new(Span::NOWHERE, Shape::WHOLE, ExprKind::Constant(Value::whole(1)));
    let kind = ExprKind::Arithmetic(Arithmetic::Add, Box::new(slot_value(slot, Shape::WHOLE)), Box::new(one));
    Keep { slot, value: Expr::new(Span::NOWHERE, Shape::WHOLE, kind), if_refused: IfRefused::Stays, is_lenient: false }
}

impl Step {
    /// Its conditions are given later, since they may read any step's values. Until then they are `yes`.
    pub fn new(play: Play, times: Option<usize>, is_conditional: bool, is_loop: bool) -> Self {
        let mut keeps = vec![Keep {
            slot: slots::REFUSED,
            value: slot_value(slots::REFUSED, Shape::YES_NO),
            if_refused: IfRefused::Becomes(Value::YesNo(true)),
            is_lenient: false,
        }];
        keeps.extend(matches!(play, Play::Act(_)).then(|| counting(slots::COMPLETED)));
        keeps.extend(is_loop.then(|| counting(slots::TRIES)));
        let yes = || Expr::new(Span::NOWHERE, Shape::YES_NO, ExprKind::Constant(Value::YesNo(true)));
        Self { play, times, condition: is_conditional.then(yes), until: is_loop.then(yes), keeps }
    }

    pub fn call(&self) -> Option<&Call> {
        if let Play::Act(call) = &self.play { Some(call) } else { None }
    }
}

impl Question {
    pub fn new(steps: Vec<Step>, rounds: usize) -> Self {
        let count = Slot { start: Value::whole(0), is_count: true };
        let [total, refused] = [Value::None, Value::YesNo(false)].map(|start| Slot { start, is_count: false });
        let slots = vec![total, refused, count.clone(), count];
        Self { steps, rounds, probes: Vec::new(), locals: 0, with_fields: false, slots }
    }

    pub fn of_one(call: Call) -> Self {
        Self::new(vec![Step::new(Play::Act(call), Some(1), false, false)], 1)
    }

    /// How many plays it has at most. A loop with no limit counts as many as it is likely to.
    pub fn plays(&self) -> usize {
        let times = self.steps.iter().map(|step| step.times.unwrap_or(limits::TRIES / 10));
        times.fold(0, usize::saturating_add).saturating_mul(self.rounds)
    }

    pub fn is_one_play(&self) -> bool {
        self.plays() == 1
    }

    pub fn has_until(&self) -> bool {
        self.steps.iter().any(|step| step.until.is_some())
    }

    pub fn has_no_limit(&self) -> bool {
        self.steps.iter().any(|step| step.times.is_none())
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.steps.iter().filter_map(Step::call)
    }

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.steps.iter_mut().filter_map(|step| if let Play::Act(call) = &mut step.play { Some(call) } else { None })
    }

    pub fn last_call(&self) -> Option<&Call> {
        self.calls().next_back()
    }
}

/// The running spell or record that a call is about. It is looked for only now, since an earlier play may have made it.
pub(super) fn entry_of(eval: &Eval, call: &Call) -> Option<RecordId> {
    let (program, state) = (eval.program(), eval.state());
    let Subject::Entry(_, kind) = program[call.action].subject else { return None };
    let list = state.value(call.caster, program[program[kind].holder?.1].slot);
    list.records().find(|&entry| match call.subject {
        Some(known) => known == entry,
        None => call.spell.is_none_or(|spell| state.value(entry, slot::SPELL).sheet() == Some(spell)),
    })
}

impl IfRefused {
    /// Gives an open frame the values of an action that was refused.
    pub fn blank(&self, program: &Program, frame: &mut Frame) {
        for &cell in frame.action.iter().flat_map(|&action| &program[action].cells) {
            let is_no = matches!(self, Self::HasNotHappened) && program[cell].domain.ty.has(Shape::YES_NO);
            frame.cells[program[cell].slot] = Some(if is_no { Value::YesNo(false) } else { Value::None });
        }
    }

    /// Of what was worked out in such a frame.
    pub fn judge(outcome: Outcome<Value>) -> Outcome<Value> {
        match outcome {
            Err(halt) if halt.kind == FaultKind::Halted => Err(halt),
            Ok(Value::None) | Err(_) => Err(was_refused()),
            value => value,
        }
    }
}

/// `damage > 5` is `none` where there is no damage, and so is a figure that a receipt would leave out. But a rule that
/// is asked for by name, and cannot be worked out, is an error. `asked` is the place of the whole expression.
pub(super) fn excuses(asked: Span, fault: &Fault) -> bool {
    let is_own = |place: Span| place.source == asked.source && asked.range().contains(&place.range().start);
    match fault.kind {
        FaultKind::Unknown => true,
        FaultKind::MetNone => asked == Span::NOWHERE || fault.problem.place().is_some_and(is_own),
        _ => false,
    }
}

/// `none` in the place of a value that is missing.
pub(super) fn lenient(asked: Span, outcome: Outcome<Value>) -> Outcome<Value> {
    match outcome {
        Err(fault) if fault.kind == FaultKind::WasRefused || excuses(asked, &fault) => Ok(Value::None),
        other => other,
    }
}
