//! Liveness analysis: what an action still needs at each point of its steps and effects.
//!
//! A cell or local is live at a point if some path from there reads it before setting it. Two runs that agree on all
//! that is live go on alike, so they can be merged. After `let roll = rolled 3d6`, if only `works = roll <= 12` is read
//! from then on, `works` is live and `roll` is not: 16 runs become 2.

use crate::base::value::{SheetId, Value};
use crate::engine::{Call, Cursor};
use crate::ir::{
    Access, Action, ActionId, DecisionId, Formula, Handler, Instruction, Local, Op, Owner, Program, RuleId, Sort,
    Written,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// A point in an action: before a step's instruction, or inside the effects that it fires.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Point {
    /// One past the last instruction is the `always` event.
    pub at: usize,
    pub cursor: Option<Cursor>,
}

pub(super) struct Plan<'a> {
    program: &'a Program,
    pub action: &'a Action,
    id: ActionId,
    /// The spell's and then the action's, as a cursor counts them.
    pub handlers: Vec<&'a Handler>,
    /// The formulas that the spell and its parts have for their fields.
    pub formulas: FxHashMap<RuleId, Vec<&'a Formula>>,
    /// Read by the probes, and by hooks and effects.
    read_at_the_end: Vec<RuleId>,
    /// The locals that typed formulas read, at each decision.
    answers: Vec<(DecisionId, Local)>,
    /// For each rule met, the last instruction whose roll it depends on, if any.
    waits_for: FxHashMap<RuleId, Option<usize>>,
    /// The cells that depend on a roll. All others are the same on every path, and are kept.
    pub changing: Vec<RuleId>,
    pub may_roll: Vec<bool>,
    live: FxHashMap<Point, Live>,
}

pub(super) struct Live {
    pub cells: Vec<RuleId>,
    /// Those that may still be given another value. They are kept as they are, if they have one yet.
    pub variables: Vec<RuleId>,
    pub locals: Vec<Local>,
}

impl<'a> Plan<'a> {
    pub fn new<'p>(
        program: &'a Program,
        call: &Call,
        spell: Option<SheetId>,
        probes: impl Iterator<Item = &'p Access>,
    ) -> Self {
        let action = &program[call.action];
        let handlers: Vec<_> =
            spell.iter().flat_map(|&spell| &program[spell].handlers).chain(&action.handlers).collect();
        let is_handled = |op: &Op| matches!(op, Op::Fire(event, _) if program.listening.events.contains(event) || handlers.iter().any(|handler| handler.handles(event.as_str())));
        let may_roll =
            action.steps.code.iter().map(|instruction| instruction.rolls || is_handled(&instruction.op)).collect();
        let mut plan = Self {
            program,
            action,
            id: call.action,
            handlers,
            formulas: spell.map(|spell| formulas_of(program, spell)).unwrap_or_default(),
            read_at_the_end: Vec::new(),
            answers: Vec::new(),
            waits_for: FxHashMap::default(),
            changing: Vec::new(),
            may_roll,
            live: FxHashMap::default(),
        };
        let recalled = plan
            .handlers
            .iter()
            .flat_map(|handler| &handler.reads)
            .filter_map(|&name| program.value(call.action, name));
        // An effect may read any field of its spell.
        let fields = plan.formulas.keys().copied().filter(|_| !plan.handlers.is_empty());
        plan.read_at_the_end = probes.flat_map(|probe| plan.reads(probe)).chain(recalled).chain(fields).collect();
        for (decision, formula) in call.answers.formulas() {
            let read: Vec<RuleId> = plan.reads(formula).collect();
            plan.read_at_the_end.extend(read);
            plan.answers.extend(formula.locals.iter().map(|&local| (decision, local)));
        }
        for (at, instruction) in action.steps.code.iter().enumerate() {
            for &cell in instruction.op.defined_cells() {
                let last = Some(end_of_loops(&action.steps.code, at));
                plan.waits_for.entry(cell).and_modify(|known| *known = last.max(*known)).or_insert(last);
            }
        }
        plan.changing = action.cells.iter().copied().filter(|&cell| plan.wait(cell).is_some()).collect();
        plan
    }

    fn reads(&self, access: &Access) -> impl Iterator<Item = RuleId> {
        let recalled = access.recalled.iter().filter_map(|&name| self.program.value(self.id, name));
        access.rules.iter().copied().chain(recalled)
    }

    fn inputs(&self, rule: RuleId) -> impl Iterator<Item = RuleId> + use<'a> {
        let formulas = self.formulas.get(&rule).into_iter().flatten();
        let of_spell: Vec<_> = formulas.flat_map(|formula| self.reads(self.program.access(formula))).collect();
        self.program[rule].reads.iter().copied().chain(of_spell)
    }

    fn wait(&mut self, rule: RuleId) -> Option<usize> {
        if let Some(&known) = self.waits_for.get(&rule) {
            return known;
        }
        // A choice may share its name with an option that falls back on it, which looks like a loop from here.
        self.waits_for.insert(rule, None);
        let latest =
            stacker::maybe_grow(64 << 10, 4 << 20, || self.inputs(rule).filter_map(|input| self.wait(input)).max());
        self.waits_for.insert(rule, latest);
        latest
    }

    fn is_cell(&self, rule: RuleId) -> bool {
        self.program[rule].owner == Owner::Action(self.id) && !matches!(self.program[rule].sort, Sort::Function(_))
    }

    /// The cells nearest to the code from `at` on that `is_kept` accepts. What lies behind them no longer matters.
    fn frontier(&mut self, at: usize, is_kept: impl Fn(RuleId, Option<usize>) -> bool) -> Vec<RuleId> {
        let formulas = reachable(&self.action.steps.code, at, |_| false).into_iter().flat_map(Op::formulas);
        let mut waiting: Vec<RuleId> = formulas.flat_map(|formula| self.reads(self.program.access(formula))).collect();
        waiting.extend(&self.read_at_the_end);
        let mut seen = FxHashSet::default();
        let mut kept = Vec::new();
        while let Some(rule) = waiting.pop() {
            match self.wait(rule) {
                _ if !seen.insert(rule) => {}
                wait if self.is_cell(rule) && is_kept(rule, wait) => kept.push(rule),
                None if self.is_cell(rule) => {}
                _ if self.program[rule].sort == Sort::Rolled => {}
                _ => waiting.extend(self.inputs(rule)),
            }
        }
        kept
    }

    /// All that the dice have no say in, and that the steps or probes read. Casts that agree on these have the same odds.
    pub fn fixed_inputs(&mut self) -> Vec<RuleId> {
        self.frontier(0, |_, wait| wait.is_none())
    }

    pub fn live(&mut self, point: Point) -> &Live {
        // It is the same for every target.
        let point = Point { cursor: point.cursor.map(|cursor| Cursor { target: 0, ..cursor }), ..point };
        if !self.live.contains_key(&point) {
            let mut locals = self.live_locals(&self.action.steps.code, point.at);
            if let Some(cursor) = point.cursor
                && let Some(handler) = self.handlers.get(cursor.handler)
            {
                locals.extend(self.live_locals(handler.code(), cursor.at));
            }
            let program = self.program;
            let is_settled = |wait: Option<usize>| wait.is_some_and(|wait| wait < point.at);
            let kept = self.frontier(point.at, |rule, wait| is_settled(wait) || program[rule].is_variable);
            let (variables, cells) = kept.into_iter().partition(|&rule| program[rule].is_variable);
            self.live.insert(point, Live { cells, variables, locals });
        }
        &self.live[&point]
    }

    fn live_locals(&self, code: &[Instruction], at: usize) -> Vec<Local> {
        let mut locals: Vec<Local> = code.iter().filter_map(|instruction| instruction.op.defined_local()).collect();
        locals.sort_unstable_by_key(|local| local.0);
        locals.dedup();
        locals.retain(|&local| {
            let is_answered_with_it =
                |op: &Op| matches!(op, Op::Ask(ask) if self.answers.contains(&(ask.decision, local)));
            let until_defined = reachable(code, at, |op| op.defined_local() == Some(local));
            until_defined.into_iter().any(|op| op.reads_local(self.program, local) || is_answered_with_it(op))
        });
        locals
    }
}

fn formulas_of(program: &Program, spell: SheetId) -> FxHashMap<RuleId, Vec<&Formula>> {
    let constants = program[spell].settings.iter().flat_map(|setting| match &setting.written {
        Written::Constant(value) => value.items(),
        Written::Formula(_) => &[],
    });
    let mut formulas = FxHashMap::<_, Vec<_>>::default();
    for sheet in std::iter::once(spell).chain(constants.filter_map(Value::sheet)).map(|sheet| &program[sheet]) {
        for setting in &sheet.settings {
            if let Written::Formula(formula) = &setting.written {
                formulas.entry(program[sheet.kind].slots[setting.slot]).or_default().push(formula);
            }
        }
    }
    formulas
}

/// The last instruction from which the one at `at` can be reached again, or else that one itself.
fn end_of_loops(code: &[Instruction], at: usize) -> usize {
    let jumps_back_over = |instruction: &Instruction| matches!(instruction.op, Op::Jump(to) if to <= at);
    code.iter().rposition(jumps_back_over).map_or(at, |end| end.max(at))
}

/// The instructions that can run from `at` on, not going past those that `stops`.
pub(super) fn reachable(code: &[Instruction], at: usize, stops: impl Fn(&Op) -> bool) -> Vec<&Op> {
    let mut waiting = vec![at];
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some(at) = waiting.pop() {
        let Some(instruction) = code.get(at).filter(|_| seen.insert(at)) else { continue };
        found.push(&instruction.op);
        match instruction.op {
            _ if stops(&instruction.op) => {}
            Op::Jump(to) => waiting.push(to),
            Op::JumpUnless(_, to) | Op::Next { done: to, .. } => waiting.extend([to, at + 1]),
            _ => waiting.push(at + 1),
        }
    }
    found
}
