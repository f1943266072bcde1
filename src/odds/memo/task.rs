//! One piece of work that the engine does whole, such as a formula, a write or a hook.

use super::forms::Opened;
use super::registers::Register;
use super::tree::Tree;
use crate::base::value::{AssignMode, Number, RecordId, Value};
use crate::engine::{self, Call, Engine, Firing, Frame, Handling, Linked, Occasion, Outcome, Run};
use crate::ir::{Audience, Expr, Formula, Handler, Instruction, Op, RuleId};
use crate::odds::diagram::{Node, RollId};
use crate::odds::question::entry_of;
use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::odds) struct TaskId(pub(super) u32);

#[derive(Clone, Copy, PartialEq)]
pub(in crate::odds) struct FrameId(pub(super) u32);

impl FrameId {
    /// Outside any action.
    pub const NONE: Self = Self(0);
}

/// An action's frame, whose cells hold the values that have been found to be constant.
#[derive(Default)]
pub(super) struct OpenFrame {
    pub call: Call,
    pub frame: Frame,
    /// The cells that it was opened with.
    pub typed: Vec<Option<Value>>,
    /// The cells that vary.
    pub varying: Vec<Varying>,
    /// Their tasks, by register.
    pub derivations: Vec<Option<TaskId>>,
}

pub(super) struct Varying {
    pub rule: RuleId,
    pub slot: usize,
    pub register: Register,
    /// How it is worked out, unless it is given.
    pub task: Option<TaskId>,
    /// What the frame has for it now.
    pub installed: Node,
}

#[derive(Clone)]
pub(in crate::odds) enum Code<'a> {
    Formula(&'a Formula),
    /// Linked when it is first run.
    Other(Rc<(Cow<'a, Expr>, OnceCell<Linked>)>),
}

impl<'a> Code<'a> {
    pub fn owned(expr: Expr) -> Self {
        Self::Other(Rc::new((Cow::Owned(expr), OnceCell::new())))
    }

    pub fn borrowed(expr: &'a Expr) -> Self {
        Self::Other(Rc::new((Cow::Borrowed(expr), OnceCell::new())))
    }

    pub fn expr(&self) -> &Expr {
        match self {
            Self::Formula(formula) => &formula.expr,
            Self::Other(other) => &other.0,
        }
    }

    fn linked<'c>(&'c self, engine: &'c Engine) -> &'c Linked {
        match self {
            Self::Formula(formula) => engine.linked(formula),
            Self::Other(other) => other.1.get_or_init(|| Linked::new(engine, &other.0)),
        }
    }
}

#[derive(Clone)]
pub(in crate::odds) enum Work<'a> {
    Value(Code<'a>),
    Holds(Code<'a>),
    /// An option that was not typed.
    Default(RuleId),
    /// The entry that a call is about, with its spell and subjects; or `none`.
    Subject(Rc<Call>),
    Admit,
    Instruction(&'a Instruction),
    /// Of [`Register::OPERAND`], to a field of [`Register::HOLDER`].
    Write(&'a Instruction),
    /// On some of [`Register::OPERAND`]. [`Register::HOLDER`] says which.
    StartOn(&'a Instruction),
    Hook,
    /// An event reaches [`Register::AIM`].
    Tell,
    Notice,
    Close,
    Wait {
        time: Number,
        resting: bool,
    },
}

/// The event in whose handling a task runs.
#[derive(Clone, Copy)]
pub(in crate::odds) struct Event<'a> {
    pub firing: Firing<'a>,
    pub audience: Option<&'a Audience>,
    /// `None` among the reactions.
    pub handler: Option<&'a Handler>,
}

/// Where a task runs.
#[derive(Clone, Copy)]
pub(in crate::odds) struct Setting<'a> {
    pub frame: FrameId,
    pub event: Option<Event<'a>>,
    /// It reads the state as the action found it.
    pub is_as_opened: bool,
    pub is_in_loop: bool,
    /// The figure that it is part of, if it is no part of play.
    pub figure: Option<usize>,
}

impl Setting<'_> {
    pub fn of(frame: FrameId) -> Self {
        Self { frame, event: None, is_as_opened: false, is_in_loop: false, figure: None }
    }
}

/// What the engine made of one set of inputs. For work that writes, a leaf is the number of its writes.
pub(super) enum Fact {
    Sure(Node),
    Chance { roll: RollId, leaves: Box<[Node]> },
}

/// What a task made of one set of diagrams.
pub(super) struct Done {
    pub value: Node,
    pub writes: Box<[(Register, Node)]>,
}

#[derive(Clone)]
pub(super) enum Grain {
    /// It has not been looked at for dice that could be rolled apart.
    Unexamined,
    /// It may be taken apart if it reads too much.
    Whole,
    Indivisible,
    Opened(Rc<Opened>),
}

/// What a task is given before it starts, since the engine does not log these.
pub(super) struct Inputs {
    pub registers: Vec<Register>,
    /// These are logged, if they are read.
    pub supplied: Vec<(u32, Register)>,
}

pub(super) struct Task<'a> {
    pub work: Work<'a>,
    pub setting: Setting<'a>,
    pub grain: Grain,
    pub inputs: Option<Rc<Inputs>>,
    pub facts: Tree<Fact>,
    pub shortcuts: Tree<Done>,
}

/// The values of the registers that only a task's own work reads.
#[derive(Default)]
pub(super) struct Operands {
    pub call: Option<Call>,
    pub holder: Value,
    pub operand: Value,
    pub aim: Option<Value>,
    pub occasion: Occasion,
}

impl Work<'_> {
    /// Whether it gives a value, and changes nothing.
    pub(super) fn is_pure(&self) -> bool {
        matches!(self, Self::Value(_) | Self::Holds(_) | Self::Default(_) | Self::Subject(_))
    }

    pub(super) fn may_ask(&self) -> bool {
        !self.is_pure() && !matches!(self, Self::Write(_) | Self::Admit)
    }

    /// Whether it may read or set the spell that the action has started.
    pub(super) fn may_reach_its_spell(&self) -> bool {
        self.may_ask()
            || matches!(self, Self::Write(Instruction { op: Op::Write { mode: AssignMode::UntilItEnds, .. }, .. }))
    }

    pub(super) fn code(&self) -> Option<&Code<'_>> {
        if let Self::Value(code) | Self::Holds(code) = self { Some(code) } else { None }
    }

    /// A write gives whether it would go through whatever its field held.
    pub(super) fn run(&self, run: &mut Run, setting: &Setting, operands: &Operands) -> Outcome<Value> {
        let Some(Event { firing, handler: Some(handler), .. }) = setting.event else {
            return match setting.is_as_opened {
                true => run.as_opened(|run| self.run_plainly(run, setting, operands)),
                false => self.run_plainly(run, setting, operands),
            };
        };
        firing.within(run, operands.occasion.clone(), |run| {
            run.machine.frame.focus.aim.clone_from(&operands.aim);
            self.run_plainly(run, setting, operands).map_err(|fault| Handling(handler).blame(run, fault))
        })
    }

    fn run_plainly(&self, run: &mut Run, setting: &Setting, operands: &Operands) -> Outcome<Value> {
        let engine = run.engine;
        let aim: Option<RecordId> = operands.aim.as_ref().and_then(Value::record);
        match *self {
            Self::Value(ref code) => return code.linked(engine).value(run),
            Self::Holds(ref code) => return code.linked(engine).holds(run, code.expr().span).map(Value::YesNo),
            Self::Default(option) => return run.work_out(option),
            Self::Subject(ref call) => return Ok(subject(run, call)),
            Self::Write(instruction) => {
                let value = operands.operand.clone();
                return engine::write_to(run, instruction, &operands.holder, value).map(Value::YesNo);
            }
            Self::Admit => operands.call.iter().try_for_each(|call| run.admit(call))?,
            Self::Instruction(instruction) => _ = engine::execute(run, instruction)?,
            Self::StartOn(instruction) => engine::start_on(run, instruction, operands.operand.clone())?,
            Self::Hook => {
                setting.event.and_then(|event| event.handler).map_or(Ok(()), |hook| Handling(hook).run(run))?
            }
            Self::Tell => {
                if let Some((event, character)) = setting.event.zip(aim) {
                    event.firing.tell(run, character, &operands.occasion)?;
                }
            }
            Self::Notice => run.notice()?,
            Self::Close => run.close()?,
            Self::Wait { time, resting } => run.pass(time, resting)?,
        }
        Ok(Value::None)
    }
}

fn subject(run: &Run, call: &Call) -> Value {
    let Some(entry) = entry_of(run, call) else { return Value::None };
    let kept = [crate::ir::slot::SPELL, crate::ir::slot::SUBJECTS].map(|slot| run.state().value(entry, slot).clone());
    Value::list([Value::Record(entry)].into_iter().chain(kept))
}
