//! Runs a script along all its paths at once, by symbolic execution with merging.
//!
//! At a test that the dice decide, the paths part. The earliest in the script always goes next, so they meet again
//! where the branches end, and each register in which they differ becomes a diagram of both. Inside a branch, tasks are
//! done as if on every path: what they make of paths that are not there drops out at the meeting.

use super::budget::over_budget;
use super::diagram::{Node, lists};
use super::memo::{Memo, Name, Register, TaskId, Values};
use super::script::{Move, Script, Threading};
use super::watching;
use crate::base::value::Value;
use crate::engine::Outcome;
use crate::ir::Builtin;

/// Some paths that are at the same move.
struct Thread {
    at: usize,
    /// All of these hold on just those paths.
    conditions: Vec<Node>,
    values: Values,
}

struct Runner<'r, 'a> {
    memo: &'r mut Memo<'a>,
    script: &'r Script<'a>,
    threading: &'r mut Threading,
    current: Thread,
    /// The earliest last.
    waiting: Vec<Thread>,
    verdict: Node,
}

/// Gives yes where the script runs to its end, and elsewhere its first fault. Only there do the values mean anything.
pub(super) fn run<'a>(memo: &mut Memo<'a>, script: &Script<'a>, values: &mut Values) -> Outcome<Node> {
    memo.registers.extend(values);
    let current = Thread { at: 0, conditions: Vec::new(), values: std::mem::take(values) };
    let threading = &mut *script.threading.borrow_mut();
    let mut runner = Runner { memo, script, threading, current, waiting: Vec::new(), verdict: Node::YES };
    runner.run()?;
    *values = runner.current.values;
    Ok(runner.verdict)
}

impl Runner<'_, '_> {
    fn run(&mut self) -> Outcome<()> {
        loop {
            self.current.at = self.threading.next(self.memo, self.current.at);
            if let Some(other) = self.waiting.pop_if(|other| other.at <= self.current.at) {
                self.meet(other)?;
                continue;
            }
            let Some(next) = self.script.moves.get(self.current.at) else { return Ok(()) };
            self.current.at += 1;
            if !self.make(next)? {
                let Some(other) = self.waiting.pop() else { return Ok(()) };
                self.switch_to(other);
            }
        }
    }

    /// Gives the thread that was running.
    fn switch_to(&mut self, mut other: Thread) -> Thread {
        self.memo.registers.extend(&mut other.values);
        other.values.catch_up_with(&self.current.values);
        std::mem::replace(&mut self.current, other)
    }

    fn wait(&mut self, thread: Thread) {
        let place = self.waiting.partition_point(|other| other.at > thread.at);
        self.waiting.insert(place, thread);
    }

    /// Says whether any of the thread's paths go on.
    #[inline(always)]
    fn make(&mut self, next: &Move) -> Outcome<bool> {
        let values = &mut self.current.values;
        match *next {
            Move::Do(task) => {
                watching::list_unnoticed(self.memo, values);
                return Ok(self.perform(task)?.is_some());
            }
            Move::Set(register, task) => {
                let Some(value) = self.perform(task)? else { return Ok(false) };
                self.current.values[register] = value;
            }
            Move::SetCell(register, task, dependents) => {
                let Some(value) = self.perform(task)? else { return Ok(false) };
                self.set_cell(register, value);
                for stale in dependents.iter().filter_map(|&rule| self.memo.registers.find(Name::Derived(rule))) {
                    self.current.values[stale] = Node::UNSET;
                }
            }
            Move::Blank(register) => match values[register] {
                Node::UNSET => self.set_cell(register, Node::NONE),
                value if value.is_leaf() => {}
                value => {
                    let value = self.memo.diagrams.where_unset(value, Node::NONE)?;
                    self.set_cell(register, value);
                }
            },
            Move::Clear(register) => values[register] = Node::UNSET,
            Move::Jump(to) => {
                self.memo.diagrams.budget.spend(10)?;
                self.threading.note(self.current.at - 1, to);
                self.current.at = to;
            }
            Move::JumpUnless(task, to) => {
                let Some(test) = self.perform(task)? else { return Ok(false) };
                let from = self.current.at - 1;
                self.jump_unless(test, to)?;
                if self.memo.is_constant(task) {
                    self.threading.note(from, self.current.at);
                }
            }
            Move::Next { list, index, item, done } => self.next(list, index, item, done)?,
            Move::Aim => {
                values[Register::AIMS] = match values[Register::REACHED] {
                    Node::UNSET => self.script.targets,
                    reached => reached,
                };
                values[Register::NEXT_AIM] = self.memo.diagrams.leaves.of_whole(0);
            }
            Move::AimAtFirst if values[Register::REACHED].is_leaf() => {}
            Move::AimAtFirst => {
                let first =
                    lists::gather(&mut self.memo.diagrams, Builtin::First, values[Register::REACHED], &Value::None)?;
                values[Register::AIM] = first.unwrap_or(Node::UNSET);
            }
            Move::Notice(task) => {
                let outcome = watching::notice(self.memo, task, values)?;
                return Ok(self.unless_failed(outcome)?.is_some());
            }
        }
        Ok(true)
    }

    /// `None` if it fails on every path.
    #[inline(always)]
    fn perform(&mut self, task: TaskId) -> Outcome<Option<Node>> {
        let value = self.memo.perform(task, &mut self.current.values)?;
        if value.may_fail() { self.unless_failed(value) } else { Ok(Some(value)) }
    }

    /// Ends the paths on which a value is a fault. What it is there no longer matters, so it is what it is elsewhere.
    fn unless_failed(&mut self, value: Node) -> Outcome<Option<Node>> {
        if !value.may_fail() {
            return Ok(Some(value));
        }
        let diagrams = &mut self.memo.diagrams;
        let mut faults = diagrams.faults(value)?;
        for &condition in self.current.conditions.iter().rev() {
            faults = diagrams.choose(condition, faults, Node::YES)?;
        }
        self.verdict = diagrams.and(self.verdict, faults)?;
        if value.is_spread() {
            return Ok(Some(value));
        }
        let Some(usual) = diagrams.leaves_of(value).into_iter().find(|leaf| !leaf.may_fail()) else { return Ok(None) };
        diagrams.map(&[value], |_, leaf| if leaf[0].may_fail() { usual } else { leaf[0] }).map(Some)
    }

    /// A value of the action that could not be worked out before may have been waiting for this one.
    #[inline]
    fn set_cell(&mut self, register: Register, value: Node) {
        let values = &mut self.current.values;
        values[register] = value;
        if self.memo.has_unknown_cells {
            for cell in self.memo.derived_cells(self.script.frame) {
                if values[cell].may_fail() {
                    values[cell] = Node::UNSET;
                }
            }
        }
    }

    #[inline]
    fn jump_unless(&mut self, test: Node, to: usize) -> Outcome<()> {
        match test {
            Node::YES => {}
            Node::NO => self.current.at = to,
            _ => {
                self.memo.diagrams.budget.spend(20 + self.memo.registers.len() / 8)?;
                let mut conditions = self.current.conditions.clone();
                conditions.push(self.memo.diagrams.not(test)?);
                self.current.conditions.push(test);
                self.wait(Thread { at: to, conditions, values: self.current.values.clone() });
            }
        }
        Ok(())
    }

    /// All paths go through a spread list in step. Those that lack an item skip to the end of the loop's body.
    fn next(&mut self, list: Register, index: Register, item: Register, done: usize) -> Outcome<()> {
        let values = &mut self.current.values;
        let diagrams = &mut self.memo.diagrams;
        let at = diagrams.leaves.whole(values[index]).ok_or_else(over_budget)? as usize;
        values[index] = diagrams.leaves.of_whole(at as i64 + 1);
        let next = if values[list].is_leaf() {
            diagrams.leaves.item(values[list], at).map(|own| (own, Node::YES))
        } else if let Some(spread) = diagrams.as_list(values[list])? {
            spread.items.get(at).copied()
        } else {
            // Lists with no order in common end at different times.
            let whole = diagrams.whole(values[list])?;
            let own = diagrams.map(&[whole], |leaves, list| leaves.item(list[0], at).unwrap_or(Node::UNSET))?;
            let is_over = diagrams.is(own, Node::UNSET)?;
            Some((own, diagrams.not(is_over)?)).filter(|_| is_over != Node::YES)
        };
        let Some((own, is_there)) = next else { return self.jump_unless(Node::NO, done) };
        values[item] = own;
        self.jump_unless(is_there, done - 1)
    }

    fn meet(&mut self, mut other: Thread) -> Outcome<()> {
        if other.at < self.current.at {
            let ahead = self.switch_to(other);
            self.wait(ahead);
            return Ok(());
        }
        let Self { memo, script, current, .. } = self;
        memo.registers.extend(&mut other.values);
        other.values.catch_up_with(&current.values);
        let shared = current.conditions.iter().zip(&other.conditions).take_while(|(own, other)| own == other).count();
        let mut all =
            |conditions: &[Node]| conditions.iter().try_fold(Node::YES, |all, &one| memo.diagrams.and(all, one));
        let [is_own, is_others] = [all(&current.conditions[shared..])?, all(&other.conditions[shared..])?];
        current.conditions.truncate(shared);
        let either = memo.diagrams.choose(is_own, Node::YES, is_others)?;
        current.conditions.extend(Some(either).filter(|&either| either != Node::YES));
        for register in current.values.differences(&other.values) {
            let is_dead = match memo.registers.name(register) {
                Name::Derived(_) | Name::Supplied(_) => true,
                Name::Local(local) => !script.is_live(memo, current.at, local),
                _ => [Register::HOLDER, Register::OPERAND, Register::UNNOTICED].contains(&register),
            };
            current.values[register] = match is_dead {
                true => Node::UNSET,
                false => memo.diagrams.blend(is_own, current.values[register], other.values[register])?,
            };
        }
        Ok(())
    }
}
