//! A sequence and its clauses, as a question for `odds`.

use super::{Scope, action, answers, operation, outcome_names};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Value, Word};
use crate::command::error::{Advice, CommandError};
use crate::command::tree::{
    ActionLine, AdviseLine, Alternative, CompareLine, Doing, Given, Name, Sequence, Sweep, Swept,
};
use crate::compile::command::Checked;
use crate::compile::command::{Context, Typed, unrolled};
use crate::engine::{Call, Outcome};
use crate::game::Field;
use crate::game::form::{self, Parameter};
use crate::ir::{Builtin, Expr, ExprKind, Program, RuleId, Shape, Type};
use crate::ir::{Role, Sort, slot};
use crate::odds::{self, Play, Question};
use crate::syntax::command::place;
use crate::syntax::{ast, parse_values};

/// A question whose probes are being added.
pub(crate) struct Inquiry {
    pub question: Question,
    /// The type of its total, if it ends with a roll.
    pub total: Option<Type>,
    /// Its sequence, as it was typed.
    pub title: String,
    /// One for each probe.
    pub probes: Vec<Probe>,
}

pub(crate) struct Probe {
    pub name: String,
    /// The words that it may come to.
    pub words: Vec<Word>,
}

/// One alternative of a comparison.
pub(crate) struct Trial {
    pub inquiry: Inquiry,
    pub settings: Vec<(Field, Value)>,
    pub axes: Vec<Axis>,
}

/// Something that is swept.
pub(crate) struct Axis {
    pub name: Name,
    pub varied: Varied,
    /// `None` for all that it can take.
    pub values: Option<Vec<Value>>,
}

pub(crate) enum Varied {
    Field(Field),
    Option(Word),
}

/// What `advise` searches through. The probes after the goals are conditions that must be certain.
pub(crate) struct Search {
    pub inquiry: Inquiry,
    pub call: Call,
    /// For each goal, whether more is better.
    pub directions: Vec<bool>,
    pub varied: Vec<Word>,
    /// A choice of the spell that is neither given nor varied.
    pub open_choice: Option<Word>,
}

impl Inquiry {
    pub fn of(scope: Scope, sequence: &Sequence) -> Outcome<Self> {
        let mut question =
            Question { plays: Vec::new(), rounds: sequence.rounds, probes: Vec::new(), locals: 0, with_fields: false };
        let mut total = None;
        for step in &sequence.steps {
            total = None;
            let play = match &step.doing {
                Doing::Act(line) => Play::Act(call_in_sequence(scope, line, question.plays.is_empty())?),
                Doing::Wait { time, is_rest } => {
                    Play::Wait { time: operation::duration(scope, time)?, resting: *is_rest }
                }
                Doing::Roll(dice) => {
                    let rolled = scope.checker(scope.context()?).roll(dice)?;
                    question.locals = question.locals.max(rolled.locals);
                    total = Some(rolled.value.ty);
                    Play::Roll { unrolled: unrolled(&rolled.value.expr), rolled: rolled.value.expr }
                }
            };
            question.plays.push((play, step.times));
        }
        if sequence.steps.iter().any(|step| step.times == 0) || !(1..=limits::PLAYS).contains(&question.steps()) {
            return Err(CommandError::TooManyPlays.refused());
        }
        Ok(Self { question, total, title: scope.sources.text(sequence.span).into(), probes: Vec::new() })
    }

    /// Adds a probe, and gives its type. `chance(...)` or `mean(...)` around it says nothing more.
    pub fn ask(&mut self, scope: Scope, written: &ast::Expr) -> Outcome<Type> {
        let ends_with_action = self.question.last_call().is_some();
        let advised = |problem: Problem| match ends_with_action || problem.has_help() {
            true => problem,
            false => problem.help(Advice::ActionMustComeLast),
        };
        let checker = scope.checker(scope.context_after(&self.question)?);
        let checked = checker.value(written, &outcome_names(self.total.as_ref())).map_err(advised)?;
        let Typed { expr, ty } = match checked.value.expr.kind {
            ExprKind::Question(_, inner, _) => Typed { ty: inner.shape.into(), expr: *inner },
            _ => checked.value,
        };
        if let Some(span) = total_of_one_value(&expr).filter(|_| self.question.steps() > 1) {
            return Err(CommandError::TotalOfLastAction.at(span).into());
        }
        self.question.locals = self.question.locals.max(checked.locals);
        self.question.probes.push(expr);
        self.probes.push(Probe { name: scope.sources.text(written.span).into(), words: ty.words.clone() });
        Ok(ty)
    }

    /// Adds a probe that must have a mean or a chance.
    fn measure(&mut self, scope: Scope, written: &ast::Expr) -> Outcome<()> {
        if self.ask(scope, written)?.has(Shape::AMOUNT | Shape::YES_NO) {
            return Ok(());
        }
        Err(CommandError::NotAMeasure { written: scope.sources.text(written.span).into() }.at(written.span).into())
    }

    /// Adds a probe for each goal of the last action. Says for each whether more is better.
    pub fn measure_preferred(&mut self, program: &Program) -> Vec<bool> {
        let goals = self.question.last_call().map_or(&[][..], |call| &program[call.action].goals);
        for &(goal, _) in goals {
            self.question.probes.push(cell(program, goal));
            self.probes.push(Probe { name: program[goal].name.spoken(), words: Vec::new() });
        }
        goals.iter().map(|&(_, more_is_better)| more_is_better).collect()
    }
}

/// A value of an action, as an expression.
pub(crate) fn cell(program: &Program, rule: RuleId) -> Expr {
    Expr { span: Span::NOWHERE, shape: program[rule].domain.ty.outline(), kind: ExprKind::Cell(rule) }
}

/// After the first play, a running spell that is not there yet is looked for when its turn comes.
fn call_in_sequence(scope: Scope, line: &ActionLine, is_first: bool) -> Outcome<Call> {
    let mut call = action::call_without_record(scope, line)?;
    match action::record_of(scope, line, &call) {
        Err(fault) if !is_first && fault.problem.code() == Code::NotRunning => {
            let program = scope.game.program();
            let spells = &program[program[call.action].system].spells;
            call.spell = line.subject.as_ref().and_then(|name| spells.get(&name.word())).copied();
        }
        found => call.subject = found?,
    }
    Ok(call)
}

/// Where `expr` has `sum(x)` or the like, and `x` is one value of an action.
fn total_of_one_value(expr: &Expr) -> Option<Span> {
    expr.walk().find_map(|(part, _)| {
        let ExprKind::Builtin(Builtin::Sum | Builtin::Count | Builtin::Highest | Builtin::Lowest, arguments) =
            &part.kind
        else {
            return None;
        };
        let argument = arguments.first()?;
        let is_one_value = (Shape::AMOUNT | Shape::YES_NO).intersects(argument.shape);
        (is_one_value && odds::reads_action(argument)).then_some(part.span)
    })
}

/// The game must be under the alternative's rules.
pub(crate) fn trial(scope: Scope, line: &CompareLine, alternative: &Alternative) -> Outcome<Trial> {
    let program = scope.game.program();
    let mut inquiry = Inquiry::of(scope, &line.sequence)?;
    let mut settings = Vec::new();
    for setting in &alternative.settings {
        // An option goes to every action that has it. Anything else is a field.
        let has_it = |call: &&mut Call| {
            Parameter::named(program, call, setting.name.word()).is_some()
                || answers::is_for_a_decision(scope, call, &setting.name)
        };
        let takers: Vec<&mut Call> = inquiry.question.calls_mut().filter(has_it).collect();
        if !takers.is_empty() {
            takers.into_iter().try_for_each(|call| action::give(scope, call, setting))?;
        } else if let Given::Typed(value) = &setting.value {
            let as_option = || action::parameter(scope, inquiry.question.calls().next_back()?, &setting.name).err();
            let field = field_at(scope, setting.name.span).map_err(|no_field| as_option().unwrap_or(no_field))?;
            let written = parse_values(scope.sources.text(value.span), value.span)?;
            let value = scope.checker(scope.context_for(&field)?).constant(&written, &program[field.rule].domain.ty)?;
            settings.push((field, value));
        }
    }
    for measure in &line.measures {
        inquiry.measure(scope, measure)?;
    }
    if line.measures.is_empty() && inquiry.measure_preferred(program).is_empty() {
        return Err(Problem::of(CommandError::NoMeasure).into());
    }
    let axes = line.sweeps.iter().map(|sweep| axis(scope, sweep, &inquiry.question)).collect::<Outcome<_>>()?;
    Ok(Trial { inquiry, settings, axes })
}

fn field_at(scope: Scope, span: Span) -> Outcome<Field> {
    scope.field(&place(scope.sources.text(span), span)?)
}

/// `skill`, for `knows["Shield"].skill`: a field of the caster's only part that is named after the spell and has it.
fn of_spells_part(scope: Scope, name: &Name, question: &Question) -> Option<Field> {
    let program = scope.game.program();
    let state = scope.game.state();
    let call = question.calls().rev().find(|call| call.spell.is_some())?;
    let lists = program[state[call.caster].kind].slots.iter().map(|&list| &program[list]);
    let parts = lists
        .filter(|list| matches!(list.sort, Sort::Holds(_)))
        .flat_map(|list| state.value(call.caster, list.slot).records());
    let mut fields = parts.filter_map(|part| {
        let kind = state[part].kind;
        let is_its = program[kind].role == (Role::Part { of_spell: true })
            && state.value(part, slot::SPELL).sheet() == call.spell;
        let rule = program.field(kind, name.word()).filter(|&rule| is_its && program[rule].is_writable())?;
        let record = Typed::constant(name.span, Value::Record(part)).expr;
        Some(Field { record: Checked { value: record, locals: 0 }, rule, span: name.span })
    });
    fields.next().filter(|_| fields.next().is_none())
}

fn axis(scope: Scope, sweep: &Sweep, question: &Question) -> Outcome<Axis> {
    let program = scope.game.program();
    let word = sweep.name.word();
    let option = question.calls().rev().find_map(|call| Some((call, Parameter::named(program, call, word)?)));
    let (ty, context, varied) = match option {
        Some((call, option)) => (&option.domain.ty, scope.context_of(call.action, call.spell), Varied::Option(word)),
        None => {
            let field = field_at(scope, sweep.name.span)
                .or_else(|fault| of_spells_part(scope, &sweep.name, question).ok_or(fault))?;
            (&program[field.rule].domain.ty, scope.context_for(&field)?, Varied::Field(field))
        }
    };
    let checker = scope.checker(Context { action: None, ..context });
    let values = match &sweep.values {
        Swept::All => None,
        Swept::Listed(values) => {
            Some(values.iter().map(|value| checker.constant(value, ty)).collect::<Result<_, _>>()?)
        }
        Swept::Range(low, high) => {
            let ends = checker.constant(low, ty)?.as_whole().zip(checker.constant(high, ty)?.as_whole());
            let wholes = ends.into_iter().flat_map(|(low, high)| low..=high);
            Some(wholes.take(limits::SWEEP + 1).map(Value::whole).collect())
        }
    };
    Ok(Axis { name: sweep.name.clone(), varied, values })
}

pub(crate) fn search(scope: Scope, line: &AdviseLine) -> Outcome<Search> {
    let program = scope.game.program();
    let mut inquiry = Inquiry::of(scope, &line.sequence)?;
    let Some(call) = inquiry.question.last_call().filter(|_| inquiry.question.steps() == 1).cloned() else {
        return Err(CommandError::AdviceOnSequence.at(line.sequence.span).into());
    };
    let mut directions = Vec::new();
    for goal in &line.goals {
        inquiry.measure(scope, &goal.measure)?;
        directions.push(goal.more_is_better);
    }
    if line.goals.is_empty() {
        directions = inquiry.measure_preferred(program);
    }
    if directions.is_empty() {
        return Err(Problem::of(CommandError::NoGoal).into());
    }
    for condition in &line.conditions {
        scope.checker(scope.context_after(&inquiry.question)?).condition(condition, &outcome_names(None))?;
        inquiry.ask(scope, condition)?;
    }

    // Those named after `over`; or those that the system leaves to the caster; never one that was typed.
    let action = &program[call.action];
    let usual = if action.advised.is_empty() { &action.options } else { &action.advised };
    let mut varied: Vec<Word> = match &line.varied {
        Some(names) => {
            names.iter().map(|name| Ok(action::parameter(scope, &call, name)?.name)).collect::<Outcome<_>>()?
        }
        None => usual.iter().map(|&option| program[option].name).collect(),
    };
    let mut open = form::parameters(program, &call);
    open.retain(|parameter| parameter.given(&call).is_none());
    varied.retain(|&name| open.iter().any(|parameter| parameter.name == name));
    let open_choice = open.iter().find(|parameter| parameter.choice.is_some() && !varied.contains(&parameter.name));
    Ok(Search { inquiry, open_choice: open_choice.map(|choice| choice.name), call, directions, varied })
}
