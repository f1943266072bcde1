//! Setting the machine up for one task, as the registers have it.

use super::Memo;
use super::places::{Place, When};
use super::registers::{Name, Register, Values};
use super::task::{Inputs, Operands, TaskId, Work};
use crate::base::value::Value;
use crate::engine::{Answers, Mark};
use crate::ir::{ExprKind, Local, Op};
use crate::odds::diagram::{Diagrams, Node};
use std::rc::Rc;

/// A leaf for each register. Where the dice have yet to say, it is any that might be: a fact is true of the values
/// that it was found with, whether or not they come up.
pub(super) struct Guess<'v> {
    pub values: &'v Values,
    /// These take the place of the registers' own.
    pub narrowed: &'v [Register],
    pub nodes: &'v [Node],
}

impl Guess<'_> {
    #[inline]
    pub fn of(&self, register: Register, diagrams: &Diagrams) -> Node {
        let node = self.values[register];
        if node.is_leaf() {
            return node;
        }
        let narrowed = self.narrowed.iter().position(|&own| own == register);
        diagrams.example(narrowed.map_or(node, |at| self.nodes[at]))
    }
}

/// The journal is laid out as play would have left it: the fields as the action found them, then as they were when
/// conditions were last looked at, then as they are.
pub(super) struct Stage {
    pub table: Mark,
    opened: usize,
    pub noticed: usize,
    pub start: Mark,
    /// The variables that differ between the last two.
    pub unnoticed: Vec<usize>,
    pub operands: Operands,
    pub inputs: Rc<Inputs>,
}

impl Stage {
    /// The task's frame goes into the machine, until [`Self::clear`].
    pub fn set(memo: &mut Memo, task: TaskId, guess: &Guess) -> Self {
        let inputs = inputs(memo, task);
        let table = memo.machine.state.mark();
        let is_pure = memo.tasks[task.0 as usize].work.is_pure();
        let unnoticed = if is_pure { Node::UNSET } else { guess.values[Register::UNNOTICED] };
        let unnoticed = memo.diagrams.leaves.value(unnoticed);
        let unnoticed = unnoticed.items().iter().filter_map(Value::as_whole).map(|index| index as usize).collect();
        let operands = Operands::default();
        let mut stage = Self { table, opened: 0, noticed: 0, start: table, unnoticed, operands, inputs };
        stage.set_fields(memo, guess);
        stage.set_frame(memo, task, guess);
        stage.set_inputs(memo, task, guess);
        stage
    }

    pub fn clear(&self, memo: &mut Memo, task: TaskId) {
        memo.machine.state.roll_back(self.table);
        let frame = memo.tasks[task.0 as usize].setting.frame;
        std::mem::swap(&mut memo.machine.frame, &mut memo.frames[frame.0 as usize].frame);
    }

    pub fn when(&self, as_of: usize) -> When {
        match as_of {
            _ if as_of <= self.opened => When::Opened,
            _ if as_of < self.start.changes => When::Noticed,
            _ => When::Now,
        }
    }

    fn set_fields(&mut self, memo: &mut Memo, guess: &Guess) {
        let Memo { machine, diagrams, places, .. } = memo;
        let state = &mut machine.state;
        let set = |state: &mut crate::engine::State, Place { record, slot }, leaf| {
            state.set(record, slot, diagrams.leaves.stored(leaf), Default::default())
        };
        for variable in &places.variables {
            if let Some(opened) = variable.opened.filter(|&opened| guess.values[opened] != variable.start) {
                set(state, variable.place, guess.values[opened]);
            }
        }
        self.opened = state.journal.len();
        state.advance_journal();
        for (index, variable) in places.variables.iter().enumerate() {
            let register = variable.noticed.filter(|_| self.unnoticed.contains(&index)).unwrap_or(variable.now);
            let leaf = guess.of(register, diagrams);
            if leaf != variable.opened.map_or(variable.start, |opened| guess.values[opened]) {
                set(state, variable.place, leaf);
            }
        }
        self.noticed = state.journal.len();
        for variable in self.unnoticed.iter().map(|&index| &places.variables[index]) {
            set(state, variable.place, guess.of(variable.now, diagrams));
        }
        self.start = state.mark();
    }

    fn set_frame(&mut self, memo: &mut Memo, task: TaskId, guess: &Guess) {
        let Memo { machine, diagrams, frames, tasks, .. } = memo;
        let task = &tasks[task.0 as usize];
        let open = &mut frames[task.setting.frame.0 as usize];
        // Admission completes the choices, so what it works out from them is its own affair.
        let is_admission = matches!(task.work, Work::Admit);
        for cell in &mut open.varying {
            let leaf =
                if is_admission && cell.task.is_some() { Node::UNSET } else { guess.of(cell.register, diagrams) };
            if std::mem::replace(&mut cell.installed, leaf) != leaf {
                open.frame.watched_cells[cell.slot] = (leaf != Node::UNSET).then(|| diagrams.leaves.outcome(leaf));
            }
        }
        if open.frame.action.is_some() && guess.values[Register::CHOICES] != Node::UNSET {
            let choices = diagrams.leaves.value(guess.of(Register::CHOICES, diagrams));
            let named = choices.entries().iter().filter_map(|(name, value)| match name {
                Value::Word(name) => Some((*name, value.clone())),
                _ => None,
            });
            open.frame.choices.clear();
            open.frame.choices.extend(named);
        }
        if is_admission {
            let mut call = open.call.clone();
            for (option, value) in &mut call.options {
                if let Some(cell) = open.varying.iter().find(|cell| cell.rule == *option) {
                    *value = diagrams.leaves.value(cell.installed);
                }
            }
            self.operands.call = Some(call);
        }
        let no_answers = Answers::default();
        machine.decisions.start(if task.work.is_pure() { &no_answers } else { &open.call.answers });
        open.frame.opened = self.opened;
        std::mem::swap(&mut machine.frame, &mut open.frame);
    }

    fn set_inputs(&mut self, memo: &mut Memo, task: TaskId, guess: &Guess) {
        let Memo { machine, diagrams, registers, tasks, .. } = memo;
        let value = |register| diagrams.leaves.value(guess.of(register, diagrams));
        let if_set = |register| (guess.values[register] != Node::UNSET).then(|| value(register));
        for &register in &self.inputs.registers {
            match (register, registers.name(register)) {
                (_, Name::Local(local)) => machine.locals[local.0 as usize] = value(register),
                (Register::HOLDER, _) => self.operands.holder = value(register),
                (Register::OPERAND, _) => self.operands.operand = value(register),
                (Register::RUNNING, _) => machine.frame.running = value(register).record(),
                (Register::REPLIES, _) => {
                    for (next, place) in machine.decisions.next.iter_mut().zip(value(register).items()) {
                        *next = place.as_whole().unwrap_or(0) as usize;
                    }
                }
                _ => {}
            }
        }
        for &(index, register) in &self.inputs.supplied {
            machine.supplied[index as usize] = diagrams.leaves.outcome(guess.of(register, diagrams));
        }
        if let Some(event) = tasks[task.0 as usize].setting.event {
            let names = event.audience.iter().flat_map(|audience| &audience.values).map(|(name, _)| *name);
            self.operands.occasion.values = names.zip(value(Register::EVENT).items().iter().cloned()).collect();
            self.operands.occasion.reached = if_set(Register::REACHED);
            self.operands.aim = if_set(Register::AIM);
        }
    }
}

pub(super) fn inputs(memo: &mut Memo, id: TaskId) -> Rc<Inputs> {
    let task = &memo.tasks[id.0 as usize];
    if let Some(known) = &task.inputs {
        return known.clone();
    }
    let open = &memo.frames[task.setting.frame.0 as usize];
    let mut registers = Vec::new();
    let mut locals: Vec<Local> = Vec::new();
    let mut supplied = Vec::new();
    match task.work {
        Work::Value(ref code) | Work::Holds(ref code) => {
            locals = code.expr().free_locals();
            for (part, _) in code.expr().walk() {
                if let ExprKind::Supplied(index) = part.kind {
                    supplied.push((index, memo.registers.named(Name::Supplied(index))));
                }
            }
        }
        Work::Instruction(instruction) => {
            locals.extend(instruction.op.formulas().into_iter().flat_map(|formula| formula.expr.free_locals()));
            if let Op::Ask(ask) = &instruction.op {
                let own = open.call.answers.formulas().filter(|(decision, _)| *decision == ask.decision);
                let is_in_sight = |local: &&Local| local.0 < memo.engine.program.local_count;
                locals.extend(own.flat_map(|(_, access)| &access.locals).filter(is_in_sight));
            }
        }
        Work::StartOn(instruction) => {
            let on = if let Op::Start { on: Some(on), .. } = &instruction.op { Some(on.id) } else { None };
            let others = instruction.op.formulas().into_iter().filter(|formula| Some(formula.id) != on);
            locals.extend(others.flat_map(|formula| formula.expr.free_locals()));
            registers.push(Register::OPERAND);
        }
        Work::Write(_) => registers.extend([Register::HOLDER, Register::OPERAND]),
        Work::Tell => registers.push(Register::AIM),
        Work::Admit => {
            let varied = open.varying.iter().filter(|cell| open.frame.typed.contains(&cell.rule));
            registers.extend(varied.map(|cell| cell.register).chain([Register::CHOICES]));
        }
        _ => {}
    }
    if task.work.may_reach_its_spell() && open.frame.action.is_some() {
        registers.push(Register::RUNNING);
    }
    if task.work.may_ask() && !open.call.answers.all().is_empty() {
        registers.push(Register::REPLIES);
    }
    if task.setting.event.and_then(|event| event.audience).is_some_and(|audience| !audience.values.is_empty()) {
        registers.push(Register::EVENT);
    }
    registers.extend(locals.into_iter().map(|local| memo.registers.named(Name::Local(local))));
    memo.tasks[id.0 as usize].inputs.insert(Rc::new(Inputs { registers, supplied })).clone()
}
