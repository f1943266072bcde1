//! What an action's odds rest on: its values that no roll has a say in, nearest to where its steps read them.

use super::question::Question;
use crate::base::value::{SheetId, Value};
use crate::ir::{Access, ActionId, Formula, Owner, Program, RuleId, Sort, Written};
use rustc_hash::{FxHashMap, FxHashSet};

/// For a question of one action. Calls that agree on these, and on their spell's choices, have the same odds.
pub(crate) fn fixed_inputs(program: &Program, question: &Question, spell: Option<SheetId>) -> Vec<RuleId> {
    let Some(call) = question.last_call() else { return Vec::new() };
    let action = &program[call.action];
    let formulas = spell.map(|spell| formulas_of(program, spell)).unwrap_or_default();
    let rolled = action.steps.code.iter().flat_map(|instruction| instruction.op.defined_cells());
    let is_rolled = rolled.map(|&cell| (cell, true)).collect();
    let mut rules = Rules { program, action: call.action, formulas, is_rolled };

    let of_steps = action.steps.code.iter().flat_map(|instruction| instruction.op.formulas());
    let of_keeps: Vec<Access> = question.steps[0].keeps.iter().map(|keep| Access::of(&keep.value)).collect();
    let accesses = of_steps.map(|formula| program.access(formula)).chain(&of_keeps);
    let accesses = accesses.chain(call.answers.formulas().map(|(_, access)| access));
    let mut waiting: Vec<RuleId> = accesses.flat_map(|access| rules.read_by(access)).collect();
    for handler in spell.iter().flat_map(|&spell| &program[spell].handlers).chain(&action.handlers) {
        waiting.extend(handler.reads.iter().filter_map(|&name| program.value(call.action, name)));
        // An effect may read any field of its spell.
        waiting.extend(rules.formulas.keys());
    }

    let mut seen = FxHashSet::default();
    let mut inputs = Vec::new();
    while let Some(rule) = waiting.pop() {
        let is_cell =
            program[rule].owner == Owner::Action(call.action) && !matches!(program[rule].sort, Sort::Function(_));
        match () {
            _ if !seen.insert(rule) || program[rule].sort == Sort::Rolled => {}
            _ if is_cell && !rules.is_rolled(rule) => inputs.push(rule),
            _ => waiting.extend(rules.inputs(rule)),
        }
    }
    inputs
}

struct Rules<'a> {
    program: &'a Program,
    action: ActionId,
    /// Those that the spell and its parts have for their fields.
    formulas: FxHashMap<RuleId, Vec<&'a Formula>>,
    /// For each rule met, whether it depends on something that a step sets.
    is_rolled: FxHashMap<RuleId, bool>,
}

impl Rules<'_> {
    fn read_by(&self, access: &Access) -> Vec<RuleId> {
        let recalled = access.recalled.iter().filter_map(|&name| self.program.value(self.action, name));
        access.rules.iter().copied().chain(recalled).collect()
    }

    fn inputs(&self, rule: RuleId) -> Vec<RuleId> {
        let formulas = self.formulas.get(&rule).into_iter().flatten();
        let of_spell = formulas.flat_map(|formula| self.read_by(self.program.access(formula)));
        self.program[rule].reads.iter().copied().chain(of_spell).collect()
    }

    fn is_rolled(&mut self, rule: RuleId) -> bool {
        if let Some(&known) = self.is_rolled.get(&rule) {
            return known;
        }
        // A choice may share its name with an option that falls back on it, which looks like a loop from here.
        self.is_rolled.insert(rule, false);
        let is_rolled = super::budget::with_stack(|| self.inputs(rule).into_iter().any(|input| self.is_rolled(input)));
        self.is_rolled.insert(rule, is_rolled);
        is_rolled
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
