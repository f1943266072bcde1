//! An action stopped between two instructions, of its steps or of an effect.

use super::change::Difference;
use super::plan::{Plan, Point};
use crate::base::value::{RecordId, Value};
use crate::engine::Occasion;
use crate::engine::{Cursor, Firing, Machine, Mark, Outcome, Run, Unnoticed, execute, if_known};
use crate::ir::{Handler, Op, Sort};

/// All that is live at its point.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Paused {
    cells: Vec<(usize, Value)>,
    locals: Vec<(usize, Value)>,
    running: Option<RecordId>,
    /// Inside an event.
    pub occasion: Occasion,
    /// Where each list of answers stands.
    replies: Vec<usize>,
    unnoticed: Unnoticed,
    pub state: Difference,
}

impl Paused {
    pub fn at_start(machine: &Machine) -> Self {
        Self { running: machine.frame.running, replies: machine.decisions.next.clone(), ..Self::default() }
    }

    /// About how many values it holds.
    pub fn size(&self) -> usize {
        4 + self.cells.len() + self.locals.len() + self.state.size()
    }

    #[inline]
    pub fn restore(&self, run: &mut Run, plan: &Plan, mark: Mark) {
        let program = run.program();
        let machine = &mut *run.machine;
        machine.state.roll_back(mark);
        self.state.apply(&mut machine.state);
        self.unnoticed.restore(machine);
        machine.decisions.next.clone_from(&self.replies);
        for cell in plan.changing.iter().filter(|cell| !machine.frame.typed.contains(cell)) {
            machine.frame.cells[program[*cell].slot] = None;
        }
        for (slot, value) in &self.cells {
            machine.frame.cells[*slot] = Some(value.clone());
        }
        for (slot, value) in &self.locals {
            machine.locals[*slot] = value.clone();
        }
        machine.frame.running = self.running;
    }

    /// Runs from `from` through one roll. Returns where the next may come, or `None` at the end of the action.
    /// `occasion` is left as the next pause needs it.
    #[inline]
    pub fn run_to_next_roll(
        &self,
        run: &mut Run,
        plan: &Plan,
        from: Point,
        occasion: &mut Occasion,
    ) -> Outcome<Option<Point>> {
        let code = &plan.action.steps.code;
        let rolls = run.machine.dice.rolls;
        let mut pause = |run: &Run, handler: Option<&Handler>, cursor: Cursor| {
            run.machine.dice.rolls != rolls && may_roll(handler, cursor)
        };
        let Point { mut at, mut cursor } = from;
        *occasion = Occasion::default();
        while let Some(instruction) = code.get(at) {
            if plan.may_roll[at] && run.machine.dice.rolls != rolls {
                return Ok(Some(Point { at, cursor: None }));
            }
            let Op::Fire(event, audience) = &instruction.op else {
                at = execute(run, instruction)?.after(at);
                continue;
            };
            if let Some(mut firing) = Firing::of(run, event.as_str()) {
                firing.occasion = match cursor {
                    Some(_) => self.occasion.clone(),
                    None => Occasion::of(run, audience)?,
                };
                if let Some(paused) = firing.resume(run, cursor.take().unwrap_or_default(), &mut pause)? {
                    *occasion = firing.occasion;
                    return Ok(Some(Point { at, cursor: Some(paused) }));
                }
            }
            at += 1;
        }
        if let Some(firing) = Firing::always(run)
            && let Some(paused) = firing.resume(run, cursor.unwrap_or_default(), &mut pause)?
        {
            return Ok(Some(Point { at: code.len(), cursor: Some(paused) }));
        }
        run.close().map(|()| None)
    }

    pub fn capture(&mut self, run: &mut Run, plan: &mut Plan, point: Point, mark: Mark) -> Outcome<()> {
        let program = run.program();
        let live = plan.live(point);
        self.locals.clear();
        self.locals
            .extend(live.locals.iter().map(|local| (local.0 as usize, run.machine.locals[local.0 as usize].clone())));
        self.cells.clear();
        let mut needs_rolls = false;
        for &variable in &live.variables {
            let slot = program[variable].slot;
            if let Some(value) = &run.machine.frame.cells[slot] {
                self.cells.push((slot, value.clone()));
            }
        }
        for &cell in &live.cells {
            match if_known(run.cell(cell))? {
                Some(value) => self.cells.push((program[cell].slot, value)),
                // It may be guarded, and never read. If it is read, it must fail as it would in play.
                None => needs_rolls = true,
            }
        }
        if needs_rolls {
            let rolled = plan
                .changing
                .iter()
                .map(|&cell| &program[cell])
                .filter(|cell| cell.sort == Sort::Rolled || cell.rolls_default);
            self.cells.extend(rolled.filter_map(|cell| Some((cell.slot, run.machine.frame.cells[cell.slot].clone()?))));
        }
        self.running = run.machine.frame.running;
        self.replies.clone_from(&run.machine.decisions.next);
        self.unnoticed = Unnoticed::of(program, run.machine);
        self.state.capture(run.state(), mark);
        Ok(())
    }
}

/// A hook or a reaction always may.
fn may_roll(handler: Option<&Handler>, cursor: Cursor) -> bool {
    handler.and_then(|handler| handler.code().get(cursor.at)).is_none_or(|instruction| instruction.rolls)
}
