//! The warnings that a system declares with `warn`.

use crate::base::problem::Problem;
use crate::base::value::{SheetId, Value, Word};
use crate::engine::{Machine, Run};
use crate::ir::{Contextual, ExprKind, Handler, Op, Program};
use crate::library::Rulebook;
use crate::library::errors::Warning;

pub(super) fn check(rulebook: &Rulebook) -> Vec<Problem> {
    let program = &rulebook.engine.program;
    let mut machine = Machine::default();
    machine.state = rulebook.start.without_history();
    let mut problems = Vec::new();
    for (index, sheet) in program.sheets.iter().enumerate() {
        for caution in &program[sheet.kind].cautions {
            let Some(effect) = sheet.handlers.iter().find(|effect| changes(program, effect, caution.field)) else {
                continue;
            };
            let told = Run::new(&rulebook.engine, &mut machine).with_this(Value::Sheet(SheetId(index as u32)), |run| {
                run.holds(&caution.condition)?.then(|| run.text(&caution.text)).transpose()
            });
            // A condition that only a cast could settle warns of nothing.
            if let Ok(Some(message)) = told {
                problems.push(Problem::of(Warning::Declared(message.to_string())).at(effect.span));
            }
        }
    }
    problems
}

/// Whether an effect itself changes this field of anyone but the caster.
fn changes(program: &Program, effect: &Handler, name: Word) -> bool {
    effect.code().iter().any(|step| match &step.op {
        Op::Write { record, field, .. } => {
            program[*field].name == name && !matches!(record.expr.kind, ExprKind::Contextual(Contextual::Caster))
        }
        _ => false,
    })
}
