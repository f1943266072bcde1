//! Which rule reads which, once the formulas that spells have for their fields are counted in.

use super::dependencies::{reachable, reads_of};
use crate::ir::{ExprKind, Formula, Owner, Program, RuleId, Sort, Written};
use rustc_hash::FxHashMap;

/// For each field of a spell, the formulas that any sheet has for it.
pub(super) fn formulas(program: &Program) -> FxHashMap<RuleId, Vec<&Formula>> {
    let mut formulas = FxHashMap::<RuleId, Vec<&Formula>>::default();
    for sheet in &program.sheets {
        for setting in &sheet.settings {
            if let Written::Formula(formula) = &setting.written {
                formulas.entry(program[sheet.kind].slots[setting.slot]).or_default().push(formula);
            }
        }
    }
    formulas
}

/// A rule is worked out once and kept, so each that reads a `var` is forgotten when that changes.
pub(super) fn find_dependents(program: &mut Program) {
    let variables: Vec<RuleId> =
        (0..program.rules.len() as u32).map(RuleId).filter(|&rule| program[rule].is_variable).collect();
    if variables.is_empty() {
        return;
    }
    let readers = readers(program);
    for variable in variables {
        let owner = program[variable].owner;
        let reached = reachable(vec![variable], |rule| &readers[rule.0 as usize]);
        let is_kept = |rule: &RuleId| program[*rule].owner == owner && program[*rule].sort == Sort::Derived;
        let mut dependents: Vec<RuleId> = reached.into_iter().filter(is_kept).collect();
        dependents.sort();
        // Exact odds must agree on what is forgotten, whichever spell is cast.
        for &dependent in &dependents {
            program[dependent].reads.push(variable);
        }
        program[variable].dependents = dependents;
    }
}

/// For each rule, those that are worked out from it. A value that a step has set stays as it is.
fn readers(program: &Program) -> Vec<Vec<RuleId>> {
    let mut readers = vec![Vec::new(); program.rules.len()];
    for (reader, rule) in (0..).map(RuleId).zip(&program.rules).filter(|(_, rule)| rule.sort != Sort::Rolled) {
        for read in &rule.reads {
            readers[read.0 as usize].push(reader);
        }
    }
    for (field, formulas) in formulas(program) {
        let Owner::Kind(kind) = program[field].owner else { continue };
        let actions = || program[program[kind].system].actions.values().flatten();
        for expr in formulas.iter().map(|formula| &formula.expr) {
            let names = expr
                .walk()
                .filter_map(|(part, _)| if let ExprKind::Recall(name) = part.kind { Some(name) } else { None });
            let recalled = names.flat_map(|name| actions().filter_map(move |&action| program.value(action, name)));
            for read in reads_of(expr).chain(recalled) {
                readers[read.0 as usize].push(field);
            }
        }
    }
    readers
}
