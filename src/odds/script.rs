//! An action as one flat list of moves: its checks, its steps, and the effects that they set off.
//!
//! The moves do only what needs no evaluator: they jump, loop and copy. All else is a task for the engine.

use super::diagram::Node;
use super::memo::{Code, Event, FrameId, Memo, Name, Register, Setting, TaskId, Work};
use crate::engine::Firing;
use crate::ir::{Action, Audience, Expr, ExprKind, Formula, HandlerBody, Instruction, Local, Op, RuleId, Shape};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

pub(super) enum Move<'a> {
    /// For what it writes, or only for its faults.
    Do(TaskId),
    Set(Register, TaskId),
    /// The same, for a value of the action, with those that must then be worked out again.
    SetCell(Register, TaskId, &'a [RuleId]),
    /// What is unset becomes `none`.
    Blank(Register),
    Clear(Register),
    Jump(usize),
    JumpUnless(TaskId, usize),
    /// The instruction before `done` jumps back here.
    Next {
        list: Register,
        index: Register,
        item: Register,
        done: usize,
    },
    /// Starts the loop over those whom an event reaches.
    Aim,
    /// A hook runs once, and its target is the first whom the event reaches.
    AimAtFirst,
    Notice(TaskId),
}

pub(super) struct Script<'a> {
    pub frame: FrameId,
    pub targets: Node,
    pub moves: Vec<Move<'a>>,
    /// For each move, the instruction that it is part of.
    origins: Vec<Option<&'a Instruction>>,
    live: RefCell<FxHashMap<(usize, Local), bool>>,
    pub threading: RefCell<Threading>,
}

/// Jump threading: most of an action's tests come out the same all through a question.
#[derive(Default)]
pub(super) struct Threading {
    /// For each move, a later one to which it is known to lead with nothing done; or 0.
    leads_to: Vec<usize>,
    /// The memo's count, when those were found.
    forgettings: usize,
}

impl Threading {
    pub fn note(&mut self, from: usize, to: usize) {
        if to > from {
            self.leads_to.resize(self.leads_to.len().max(from + 1), 0);
            self.leads_to[from] = to;
        }
    }

    /// The first move from `start` on that may do something.
    #[inline]
    pub fn next(&mut self, memo: &Memo, start: usize) -> usize {
        if self.forgettings != memo.forgettings {
            *self = Self { leads_to: Vec::new(), forgettings: memo.forgettings };
        }
        let mut at = start;
        while let Some(&to @ 1..) = self.leads_to.get(at) {
            at = to;
            self.leads_to[start] = to;
        }
        at
    }
}

impl<'a> Script<'a> {
    pub fn of_one(only: Move<'a>) -> Self {
        Self {
            frame: FrameId::NONE,
            targets: Node::NONE,
            moves: vec![only],
            origins: vec![None],
            live: RefCell::default(),
            threading: RefCell::default(),
        }
    }

    pub fn of_action(memo: &mut Memo<'a>, frame: FrameId, action: &'a Action) -> Self {
        let targets = memo.frame(frame).targets.clone();
        let targets = memo.diagrams.leaves.of(targets);
        let script = Self {
            frame,
            targets,
            moves: Vec::new(),
            origins: Vec::new(),
            live: RefCell::default(),
            threading: RefCell::default(),
        };
        let mut writer = Writer { memo, script, setting: Setting::of(frame), origin: None };
        writer.work(Work::Admit);
        writer.routine(&action.checks.code);
        writer.routine(&action.steps.code);
        if let Some(firing) = Firing::always(writer.memo.program(), writer.memo.frame(frame)) {
            writer.event(firing, None);
        }
        writer.work(Work::Close);
        writer.script
    }

    /// Whether some path from a move reads a local before setting it.
    pub fn is_live(&self, memo: &Memo, at: usize, local: Local) -> bool {
        *self.live.borrow_mut().entry((at, local)).or_insert_with(|| {
            let mut seen = vec![false; self.moves.len()];
            let mut waiting = vec![at];
            while let Some(at) = waiting.pop() {
                if seen.get_mut(at).is_none_or(|seen| std::mem::replace(seen, true)) {
                    continue;
                }
                let op = self.origins[at].map(|instruction| &instruction.op);
                // A formula that is typed as an answer may read any.
                if op.is_some_and(|op| matches!(op, Op::Ask(_)) || op.reads_local(memo.program(), local)) {
                    return true;
                }
                match self.moves[at] {
                    _ if op.and_then(Op::defined_local) == Some(local) => {}
                    Move::Jump(to) => waiting.push(to),
                    Move::JumpUnless(_, to) | Move::Next { done: to, .. } => waiting.extend([to, at + 1]),
                    _ => waiting.push(at + 1),
                }
            }
            false
        })
    }
}

struct Writer<'m, 'a> {
    memo: &'m mut Memo<'a>,
    script: Script<'a>,
    setting: Setting<'a>,
    origin: Option<&'a Instruction>,
}

impl<'a> Writer<'_, 'a> {
    fn push(&mut self, new: Move<'a>) {
        self.script.moves.push(new);
        self.script.origins.push(self.origin);
    }

    fn work(&mut self, work: Work<'a>) {
        let task = self.memo.task(work, self.setting);
        self.push(Move::Do(task));
    }

    fn value(&mut self, formula: &'a Formula) -> TaskId {
        self.memo.task(Work::Value(Code::Formula(formula)), self.setting)
    }

    fn set(&mut self, register: Register, formula: &'a Formula) {
        let value = self.value(formula);
        self.push(Move::Set(register, value));
    }

    fn local(&mut self, local: Local) -> Register {
        self.memo.registers.named(Name::Local(local))
    }

    fn cell(&mut self, rule: RuleId) -> Register {
        self.memo.given_cell(self.setting.frame, rule)
    }

    fn notice(&mut self) {
        if self.memo.program().listening.has_conditions {
            let task = self.memo.task(Work::Notice, self.setting);
            self.push(Move::Notice(task));
        }
    }

    fn routine(&mut self, code: &'a [Instruction]) {
        let is_in_outer_loop = self.setting.is_in_loop;
        let mut is_in_loop = vec![is_in_outer_loop; code.len()];
        for (at, instruction) in code.iter().enumerate() {
            if let Op::Jump(top) = instruction.op
                && top <= at
            {
                is_in_loop[top..=at].fill(true);
            }
        }
        let mut starts = Vec::with_capacity(code.len() + 1);
        for (instruction, is_in_loop) in code.iter().zip(is_in_loop) {
            starts.push(self.script.moves.len());
            self.setting.is_in_loop = is_in_loop;
            self.origin = Some(instruction);
            self.instruction(instruction);
        }
        starts.push(self.script.moves.len());
        self.setting.is_in_loop = is_in_outer_loop;
        self.origin = None;

        for (instruction, &start) in code.iter().zip(&starts) {
            if let Op::Jump(_) | Op::JumpUnless(..) | Op::Next { .. } | Op::Stop = instruction.op
                && let Move::Jump(to) | Move::JumpUnless(_, to) | Move::Next { done: to, .. } =
                    &mut self.script.moves[start]
            {
                *to = starts[code.len().min(*to)];
            }
        }
    }

    /// A jump's target is left as the instruction has it.
    fn instruction(&mut self, instruction: &'a Instruction) {
        match &instruction.op {
            Op::Let(cells, formula) if cells.len() == 1 => self.set_cell(cells[0], formula),
            Op::Change(cell, formula) => self.set_cell(*cell, formula),
            Op::RollDefault(option, _) if self.memo.frame(self.setting.frame).typed.contains(option) => {}
            Op::Blank(cells) => {
                for &cell in cells {
                    let register = self.cell(cell);
                    self.push(Move::Blank(register));
                }
            }
            Op::Assign(local, formula) => {
                let register = self.local(*local);
                self.set(register, formula);
            }
            Op::Jump(to) => self.push(Move::Jump(*to)),
            Op::Stop => self.push(Move::Jump(usize::MAX)),
            Op::JumpUnless(test, to) => {
                let test = self.memo.task(Work::Holds(Code::Formula(test)), self.setting);
                self.push(Move::JumpUnless(test, *to));
            }
            &Op::Next { list, index, item, done } => {
                let [list, index, item] = [list, index, item].map(|local| self.local(local));
                self.push(Move::Next { list, index, item, done });
            }
            Op::Write { record, value, .. } => {
                self.set(Register::HOLDER, record);
                self.set(Register::OPERAND, value);
                self.work(Work::Write(instruction));
            }
            Op::Fire(event, audience) if self.setting.event.is_none() => {
                if let Some(firing) =
                    Firing::of(self.memo.program(), self.memo.frame(self.setting.frame), event.as_str())
                {
                    self.event(firing, Some(audience));
                }
            }
            Op::Say(text) => self.say(&text.expr),
            Op::Notice => self.notice(),
            Op::LeaveLoop | Op::Offer { .. } => {}
            op => {
                op.defined_cells().iter().for_each(|&cell| _ = self.cell(cell));
                self.work(Work::Instruction(instruction));
            }
        }
    }

    fn set_cell(&mut self, cell: RuleId, formula: &'a Formula) {
        let (register, value) = (self.cell(cell), self.value(formula));
        self.push(Move::SetCell(register, value, &self.memo.program()[cell].dependents));
    }

    /// Nobody listens, so only what could fail is worked out.
    fn say(&mut self, text: &'a Expr) {
        match &text.kind {
            ExprKind::Template(pieces) => pieces.iter().for_each(|piece| self.say(piece)),
            ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Contextual(_) => {}
            _ => self.work(Work::Value(Code::borrowed(text))),
        }
    }

    /// As [`Firing::run`] goes.
    fn event(&mut self, firing: Firing<'a>, audience: Option<&'a Audience>) {
        let outer = self.setting;
        if let Some(Audience { on, values }) = audience {
            if let Some((_, first)) = values.first() {
                let values = values.iter().map(|(_, value)| value.expr.clone()).collect();
                let values = Expr::new(first.expr.span, Shape::OTHER, ExprKind::List(values));
                let values = self.memo.task(Work::Value(Code::owned(values)), outer);
                self.push(Move::Set(Register::EVENT, values));
            }
            on.iter().for_each(|on| self.set(Register::REACHED, on));
        }
        self.origin = None;
        for handler in firing.handlers() {
            self.setting.event = Some(Event { firing, audience, handler: Some(handler) });
            match &handler.body {
                HandlerBody::Script(_) => {
                    self.push(Move::AimAtFirst);
                    self.work(Work::Hook);
                    self.push(Move::Clear(Register::AIM));
                }
                HandlerBody::Once(routine) => self.routine(&routine.code),
                HandlerBody::ForEachTarget(routine) => self.for_each_aim(|writer| {
                    writer.routine(&routine.code);
                    writer.notice();
                }),
            }
        }
        if firing.is_heard {
            self.setting.event = Some(Event { firing, audience, handler: None });
            self.for_each_aim(|writer| writer.work(Work::Tell));
        }
        self.setting = outer;
        self.push(Move::Clear(Register::REACHED));
        self.push(Move::Clear(Register::EVENT));
        self.notice();
    }

    fn for_each_aim(&mut self, body: impl FnOnce(&mut Self)) {
        let was_in_loop = std::mem::replace(&mut self.setting.is_in_loop, true);
        self.push(Move::Aim);
        let top = self.script.moves.len();
        self.push(Move::Jump(top));
        body(self);
        self.push(Move::Jump(top));
        let done = self.script.moves.len();
        self.script.moves[top] =
            Move::Next { list: Register::AIMS, index: Register::NEXT_AIM, item: Register::AIM, done };
        [Register::AIMS, Register::NEXT_AIM, Register::AIM].into_iter().for_each(|own| self.push(Move::Clear(own)));
        self.setting.is_in_loop = was_in_loop;
    }
}
