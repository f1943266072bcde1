//! What an action still needs at each point of its steps. Paths that agree on that much can be merged there.

use crate::base::value::{Value, Word};
use crate::engine::Call;
use crate::ir::{Action, ActionId, Expr, ExprKind, Handler, Local, Op, Owner, Program, RuleId, Sort, Trigger, Written};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Plan<'a> {
    program: &'a Program,
    pub action: &'a Action,
    id: ActionId,
    /// What the spell's own formulas read, by field.
    formulas: FxHashMap<RuleId, Vec<RuleId>>,
    /// Read by the probes, and by hooks and effects.
    read_at_the_end: Vec<RuleId>,
    /// For each rule met, the last instruction whose roll it depends on, if any.
    waits_for: FxHashMap<RuleId, Option<usize>>,
    /// The cells that depend on a roll. All others are the same on every path, and are kept.
    pub changing: Vec<RuleId>,
    pub may_roll: Vec<bool>,
    needs: FxHashMap<usize, Needs>,
}

#[derive(Default)]
pub(super) struct Needs {
    pub cells: Vec<RuleId>,
    pub locals: Vec<Local>,
}

impl<'a> Plan<'a> {
    pub fn new(program: &'a Program, call: &Call, spell: Option<crate::base::value::SheetId>, probes: &[Expr]) -> Self {
        let (action, sheet) = (&program[call.action], spell.map(|spell| &program[spell]));
        let handlers = || sheet.iter().flat_map(|sheet| &sheet.handlers).chain(&action.handlers);
        let handles = |event: &Word| {
            handlers()
                .any(|handler: &Handler| matches!(&handler.trigger, Trigger::Events(events) if events.contains(event)))
        };
        let may_roll =
            action.steps.code.iter().map(|instruction| {
                instruction.rolls || matches!(&instruction.op, Op::Fire(event, _) if handles(event))
            });
        let mut plan = Self {
            program,
            action,
            id: call.action,
            formulas: FxHashMap::default(),
            read_at_the_end: Vec::new(),
            waits_for: FxHashMap::default(),
            changing: Vec::new(),
            may_roll: may_roll.collect(),
            needs: FxHashMap::default(),
        };
        let parts = sheet
            .iter()
            .flat_map(|sheet| &sheet.settings)
            .flat_map(|setting| if let Written::Constant(parts) = &setting.written { parts.items() } else { &[] });
        for sheet in sheet.into_iter().chain(parts.filter_map(Value::sheet).map(|part| &program[part])) {
            for setting in &sheet.settings {
                if let Written::Formula(formula) = &setting.written {
                    let reads = plan.reads(&formula.expr);
                    plan.formulas.entry(program[sheet.kind].slots[setting.slot]).or_default().extend(reads);
                }
            }
        }
        let recalled =
            handlers().flat_map(|handler| &handler.reads).filter_map(|&name| program.value(call.action, name));
        // An effect may read any field of its spell.
        let fields = plan.formulas.keys().copied().filter(|_| handlers().next().is_some());
        plan.read_at_the_end =
            probes.iter().flat_map(|probe| plan.reads(probe)).chain(recalled).chain(fields).collect();
        for (at, instruction) in action.steps.code.iter().enumerate() {
            if let Op::Let(names, _) = &instruction.op {
                plan.waits_for.extend(names.iter().map(|&name| (name, Some(at))));
            }
        }
        plan.changing = action.cells.iter().copied().filter(|&cell| plan.wait(cell).is_some()).collect();
        plan
    }

    fn reads(&self, expr: &Expr) -> Vec<RuleId> {
        expr.walk()
            .filter_map(|(expr, _)| {
                if let ExprKind::Recall(name) = expr.kind { self.program.value(self.id, name) } else { expr.rule() }
            })
            .collect()
    }

    fn inputs(&self, rule: RuleId) -> impl Iterator<Item = RuleId> + use<'a> {
        self.program[rule].reads.iter().copied().chain(self.formulas.get(&rule).cloned().unwrap_or_default())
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

    /// The instructions that can run from `at` on, not going past those that `stops`.
    fn reachable(&self, at: usize, stops: impl Fn(&Op) -> bool) -> Vec<&'a Op> {
        let code = &self.action.steps.code;
        let (mut waiting, mut seen, mut found) = (vec![at], FxHashSet::default(), Vec::new());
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

    /// The cells nearest to the code from `at` on that `is_kept` accepts. What lies behind them no longer matters.
    fn frontier(&mut self, at: usize, is_kept: impl Fn(Option<usize>) -> bool) -> Vec<RuleId> {
        let formulas = self.reachable(at, |_| false).into_iter().flat_map(Op::formulas);
        let mut waiting: Vec<RuleId> =
            formulas.flat_map(|formula| self.reads(&formula.expr)).chain(self.read_at_the_end.clone()).collect();
        let (mut seen, mut kept) = (FxHashSet::default(), Vec::new());
        while let Some(rule) = waiting.pop() {
            match self.wait(rule) {
                _ if !seen.insert(rule) => {}
                wait if self.is_cell(rule) && is_kept(wait) => kept.push(rule),
                None if self.is_cell(rule) => {}
                _ if self.program[rule].sort == Sort::Rolled => {}
                _ => waiting.extend(self.inputs(rule)),
            }
        }
        kept
    }

    /// All that the dice have no say in, and that the steps or probes read. Casts that agree on these have the same odds.
    pub fn fixed_inputs(&mut self) -> Vec<RuleId> {
        self.frontier(0, |wait| wait.is_none())
    }

    pub fn needs(&mut self, at: usize) -> &Needs {
        if !self.needs.contains_key(&at) {
            let is_live = |local: &Local| {
                let sets = |op: &Op| matches!(op, Op::Assign(own, _) | Op::Next { item: own, .. } if own == local);
                let in_formula = |op: &Op| {
                    op.formulas()
                        .iter()
                        .flat_map(|formula| formula.expr.walk())
                        .any(|(expr, _)| matches!(expr.kind, ExprKind::Local(own) if own == *local))
                };
                self.reachable(at, sets).into_iter().any(|op| {
                    in_formula(op) || matches!(op, Op::Next { list, index, .. } if list == local || index == local)
                })
            };
            let assigned = self.action.steps.code.iter().filter_map(|instruction| {
                if let Op::Assign(local, _) | Op::Next { item: local, .. } = instruction.op {
                    Some(local.0)
                } else {
                    None
                }
            });
            let locals =
                assigned.collect::<std::collections::BTreeSet<_>>().into_iter().map(Local).filter(is_live).collect();
            let cells = self.frontier(at, |wait| wait.is_some_and(|wait| wait < at));
            self.needs.insert(at, Needs { cells, locals });
        }
        &self.needs[&at]
    }
}
