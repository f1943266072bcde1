//! Everything that a turn can do, with every name resolved.

use super::{GameError, HouseRules};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Number, RecordId, Value, Word};
use crate::compile::command::{Checked, Typed, assigning};
use crate::engine::{Call, Newcomers, Outcome, Run, Write, reset, world};
use crate::ir::{Builtin, Expr, ExprKind, KindId, Role, RuleId, Sort, SystemId, slot};
use std::sync::Arc;

pub(crate) enum Operation {
    Act(Call),
    ChooseActor(RecordId),
    Add(Newcomers),
    Give {
        owner: RecordId,
        kind: KindId,
        name: Arc<str>,
        fields: Vec<(RuleId, Value)>,
    },
    Take(RecordId),
    Reset(Field),
    /// Every field of these characters, and of their parts.
    ResetAll(Vec<RecordId>),
    Note(String),
    BringBack(RecordId),
    Remove {
        leaving: Vec<RecordId>,
        with_hooks: bool,
    },
    /// With no time, until what is due next.
    Wait {
        time: Option<Number>,
        is_rest: bool,
    },
    End {
        entries: Vec<RecordId>,
        with_hooks: bool,
    },
    /// `written` is the dice as they were typed.
    Roll {
        dice: Checked<Typed>,
        written: String,
    },
    Set(Assignment),
    /// Records the choice. The game must be under those rules already. `needed` are on whatever is chosen.
    ChooseRules {
        system: SystemId,
        on: Vec<Word>,
        title: String,
        needed: Vec<Word>,
    },
}

impl Operation {
    /// Gives the total of a roll, and otherwise `none`.
    pub fn perform(&self, run: &mut Run) -> Outcome<Value> {
        match self {
            Self::Act(call) if call.outsiders.is_empty() => run.perform(call)?,
            Self::Act(call) => perform_on_outsiders(run, call)?,
            Self::ChooseActor(actor) => run.set_world(world::ACTOR, Value::Record(*actor)),
            Self::Add(newcomers) => _ = run.add_creatures(newcomers)?,
            Self::Give { owner, kind, name, fields } => {
                _ = run.add_part(*owner, *kind, &Value::Text(name.clone()), fields.clone())?
            }
            Self::Take(part) => run.end(*part, true, None)?,
            Self::Reset(field) => {
                let record =
                    field.record(run)?.ok_or_else(|| Problem::of(GameError::NothingToChange).at(field.span))?;
                reset::field(run, record, field.rule)?
            }
            Self::ResetAll(characters) => {
                characters.iter().try_for_each(|&character| reset::character(run, character))?
            }
            Self::Note(_) => {}
            Self::BringBack(character) => run.bring_back(*character)?,
            Self::Remove { leaving, with_hooks } => {
                leaving.iter().try_for_each(|&character| run.dismiss(character, *with_hooks))?
            }
            Self::Wait { time: Some(time), is_rest } => run.pass(*time, *is_rest)?,
            Self::Wait { time: None, is_rest } => run.pass_to_next(*is_rest)?,
            Self::End { entries, with_hooks } => {
                entries.iter().try_for_each(|&entry| run.end(entry, *with_hooks, None))?
            }
            Self::Roll { dice, .. } => {
                run.reserve_locals(dice.locals);
                return run.evaluate(&dice.value.expr);
            }
            Self::Set(Assignment { field, operator, value }) => {
                run.reserve_locals(value.locals);
                let mode = if operator.is_some() { AssignMode::Clamped } else { assigning(field.rule, &value.value) };
                let value = run.evaluate(&value.value)?;
                field.assign(run, *operator, value, mode)?
            }
            Self::ChooseRules { system, on, .. } => {
                HouseRules::choose(run, run.program()[*system].name, on);
                run.keep_within_limits(system.scene())?
            }
        }
        run.notice().map(|()| Value::None)
    }
}

/// No rule reads those who are not at the table, but the spell that is started goes by their names too.
fn perform_on_outsiders(run: &mut Run, call: &Call) -> Outcome<()> {
    let first_new = run.state().records.len();
    run.perform(call)?;
    if let Some(started) = run.machine.frame.running.filter(|entry| entry.0 as usize >= first_new) {
        run.preset(started, slot::OUTSIDERS, Value::list(call.outsiders.iter().cloned().map(Value::Text)));
    }
    Ok(())
}

/// `field = value`, or `+=` or `-=`.
pub(crate) struct Assignment {
    pub field: Field,
    pub operator: Option<Arithmetic>,
    pub value: Checked<Expr>,
}

/// A field of something at the table.
pub(crate) struct Field {
    pub record: Checked<Expr>,
    pub rule: RuleId,
    pub span: Span,
}

impl Field {
    /// `None` for a part that its character lacks.
    pub fn record(&self, run: &mut Run) -> Outcome<Option<RecordId>> {
        run.reserve_locals(self.record.locals);
        Ok(run.evaluate(&self.record.value)?.record())
    }

    pub fn assign(&self, run: &mut Run, operator: Option<Arithmetic>, value: Value, mode: AssignMode) -> Outcome<()> {
        match self.record(run)? {
            Some(record) => run.assign(Write { record, field: self.rule, operator, value, mode, span: Span::NOWHERE }),
            None => self.make_part(run, operator, value),
        }
    }

    /// As in a file, a part's first field is enough to make it.
    fn make_part(&self, run: &mut Run, operator: Option<Arithmetic>, value: Value) -> Outcome<()> {
        let program = run.program();
        let nothing = || Err(Problem::of(GameError::NothingToChange).at(self.span).into());
        let ExprKind::Builtin(Builtin::Part, arguments) = &self.record.value.kind else { return nothing() };
        let [parts @ Expr { kind: ExprKind::Get(owner, list), .. }, name] = &arguments[..] else { return nothing() };
        let Sort::Holds(kind) = program[*list].sort else { return nothing() };
        let Some(owner) = run.evaluate(owner)?.record() else { return nothing() };

        let name = run.evaluate(name)?;
        let first_field = program[kind].slots.iter().find(|&&field| program[field].is_writable());
        if first_field == Some(&self.rule) && operator.is_none() && program[kind].role != Role::Entry {
            return run.add_part(owner, kind, &name, vec![(self.rule, value)]).map(drop);
        }
        let name = run.spoken(&name);
        let known = run.evaluate(parts)?;
        let known = known.items().iter().map(|part| run.name_of(part));
        let owner = run.state()[owner].name.clone();
        let problem = Problem::of(GameError::NoSuchPart { owner, kind: program[kind].name, name: name.clone() });
        Err(problem.at(self.span).suggest(&name, known).into())
    }
}
