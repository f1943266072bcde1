//! What the program's `when` blocks wait for: which events, and which fields their conditions read.

use super::declare::Owned;
use super::errors::DeclarationError;
use super::through_sheets;
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::ir::{
    Builtin, Contextual, Expr, ExprKind, Formula, Handler, Kind, Owner, Program, RuleId, SystemId, Trigger,
};
use crate::syntax::ast::{self, Entry, MemberKind};
use rustc_hash::FxHashSet;

/// The event that `when X` waits for, unless `X` is a condition.
pub(super) fn event_of(program: &Program, system: SystemId, written: &ast::Expr) -> Option<Word> {
    let ast::ExprKind::Name(word) = written.kind else { return None };
    Some(word).filter(|&word| program[system].events.contains_key(&word) && word != "end" && word != "always")
}

/// Steps must know this before any spell is lowered.
pub(super) fn has_conditions(program: &Program, owners: &[Owned], sheets: &[(SystemId, &ast::Sheet)]) -> bool {
    let is_condition = |system, handler: &ast::Handler| matches!(&handler.trigger, ast::Trigger::When(written) if event_of(program, system, written).is_none());
    let in_members = |owned: &Owned| {
        let system = match owned.owner {
            Owner::Kind(kind) => program[kind].system,
            Owner::Action(action) => program[action].system,
        };
        let mut members = owned.members.items.iter().filter(|item| item.on).map(|item| &item.member.kind);
        members.any(|member| matches!(member, MemberKind::Handler(handler) if is_condition(system, handler)))
    };
    let in_sheet = |&(system, sheet): &(SystemId, &ast::Sheet)| {
        sheet.entries.iter().any(|entry| matches!(entry, Entry::Handler(handler) if is_condition(system, handler)))
    };
    owners.iter().any(in_members) || sheets.iter().any(in_sheet)
}

pub(super) fn analyse(program: &mut Program, problems: &mut Vec<Problem>) {
    let mut events = Vec::new();
    let mut conditions = Vec::new();
    for (_, handler) in program.handlers() {
        match &handler.trigger {
            Trigger::Hears(event) if !events.contains(event) => events.push(*event),
            Trigger::Becomes(condition) => conditions.push(condition),
            _ => {}
        }
    }
    let Watched { fields, looks_afar } = watched(program, conditions, problems);
    program.listening.late_events = late_events(program);
    program.listening.events = events;
    program.listening.looks_afar = looks_afar;
    for field in fields {
        program[field].is_watched = true;
    }
}

fn late_events(program: &Program) -> Vec<Word> {
    let timers = program.kinds.iter().flat_map(Kind::routines);
    let handlers = program.handlers().map(|(_, handler)| handler).filter(|handler| handler.acts_later());
    let code = timers.flat_map(|routine| &routine.code).chain(handlers.flat_map(Handler::code));
    // A hook may call any procedure at the top of its system, at any time.
    let procedures = program.systems.iter().flat_map(|system| system.procedures.iter().flat_map(|all| all.values()));
    let code = code.chain(procedures.flatten().flat_map(|procedure| &procedure.routine.code));
    let fired = code.filter_map(|instruction| instruction.op.event());
    fired.collect::<indexmap::IndexSet<Word>>().into_iter().collect()
}

#[derive(Default)]
struct Watched {
    fields: FxHashSet<RuleId>,
    looks_afar: bool,
}

/// The transitive closure of what conditions read, through rules, limits and spells' formulas.
fn watched(program: &Program, conditions: Vec<&Formula>, problems: &mut Vec<Problem>) -> Watched {
    let mut watched = Watched::default();
    if conditions.is_empty() {
        return watched;
    }
    let of_sheets = through_sheets::formulas(program);
    for condition in conditions {
        let mut waiting = vec![condition];
        while let Some(formula) = waiting.pop() {
            for (part, _) in formula.expr.walk() {
                watched.looks_afar |= looks_afar(part);
                if matches!(part.kind, ExprKind::Contextual(Contextual::Clock | Contextual::Resting)) {
                    problems.push(DeclarationError::ConditionReadsClock.at(condition.expr.span).at(part.span));
                }
                if let Some(id) = part.rule().filter(|&id| watched.fields.insert(id)) {
                    let rule = &program[id];
                    waiting.extend(rule.body.iter().chain(&rule.domain.low).chain(&rule.domain.high));
                    waiting.extend(of_sheets.get(&id).into_iter().flatten());
                }
            }
        }
    }
    watched
}

/// Whether this very node may read anything but a field of `this`.
fn looks_afar(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Contextual(contextual) => *contextual != Contextual::This,
        ExprKind::Get(base, _) | ExprKind::Call(Some(base), ..) => {
            !matches!(base.kind, ExprKind::Contextual(Contextual::This))
        }
        ExprKind::Builtin(Builtin::Summons | Builtin::SpellsOn, _) => true,
        _ => false,
    }
}
