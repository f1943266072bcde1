//! `odds` and `simulate`.

use super::distribution::{self, answer, explore};
use crate::base::dice::words::in_words;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::value::{DiceSum, RecordId, Value, Word};
use crate::command::resolve::inquiry::{Inquiry, cell};
use crate::engine::{Call, Outcome, Run};
use crate::game::{Asked, Game};
use crate::ir::{Action, Expr, ExprKind, Formula, Program, RuleId, Shape, Sort};
use crate::odds::{self, Answer, Explorer, Play, Progress, Question, Site, Step};
use crate::report::{Datum, Distribution, Odds};
use dashu_int::UBig;
use indexmap::IndexSet;

/// An action that cannot even start is refused, as it would be in play.
pub(crate) fn check_first(game: &mut Game, question: &Question) -> Outcome<()> {
    let first = question.steps.first().filter(|step| step.condition.is_none()).and_then(Step::call);
    first.map_or(Ok(()), |call| game.read(|run| run.begin(call)))
}

/// With no probes, the odds of all that the dice have a say in.
pub(crate) fn find(
    game: &mut Game,
    mut inquiry: Inquiry,
    trials: Option<usize>,
    progress: Progress,
) -> Outcome<(Odds, Asked)> {
    if inquiry.asked.is_empty() {
        ask_the_usual(game, &mut inquiry)?;
    }
    // A plain roll's total is what was asked for, even if it never varies.
    let is_asked_for = !inquiry.question.with_fields;
    let total = inquiry.total(Site::End).cloned();
    let Inquiry { question, title, asked, probes, .. } = inquiry;
    explore(game, progress, |engine, machine| {
        let mut explorer = Explorer::new(engine, machine, question);
        let found = answer(&mut explorer, trials, progress)?;
        let question = explorer.into_question();
        let run = &mut Run::new(engine, machine);
        let mut distributions =
            asked.iter().map(|own| distribution::told(run, own, &found)).collect::<Outcome<Vec<_>>>()?;
        distributions.retain(|distribution| is_asked_for || varies(distribution));
        distributions.extend(fields(run, &found)?);
        let odds = Odds {
            question: title,
            read_as: dice_in_words(&question),
            trials: found.trials(),
            fell_back: found.is_sampled && trials.is_none(),
            refused: question.last_call().map(|_| distribution::refused(&found)),
            never_ends: distribution::never_ends(&question, &found),
            distributions,
            more_fields: found.fields.len().saturating_sub(limits::FIELDS_CHARTED),
            wants_fractions: false,
        };
        Ok((odds, Asked { question, total, probes, answer: found }))
    })
}

fn node(shape: Shape, kind: ExprKind) -> Expr {
    Expr::new(Span::NOWHERE, shape, kind)
}

/// The total of a roll; or an action's outcome and the figures that it shows, with the statuses of those it touches.
fn ask_the_usual(game: &Game, inquiry: &mut Inquiry) -> Outcome<()> {
    let program = game.program();
    let [total, _, completed, tries] = odds::outcome_locals(program);
    let question = &inquiry.question;
    let count = |name: &str, local| (name.to_owned(), &[][..], node(Shape::WHOLE, ExprKind::Local(local)));
    let mut usual = match question.steps.last().map(|step| &step.play) {
        _ if question.has_until() => vec![count("tries", tries)],
        Some(Play::Roll(_)) => vec![("total".into(), &[][..], node(Shape::OTHER, ExprKind::Local(total)))],
        Some(Play::Act(call)) if question.is_one_play() => {
            let shown = |rule: RuleId| as_shown(program, &program[call.action], rule);
            let value = |rule: RuleId| (program[rule].name.spoken(), &program[rule].domain.ty.words[..], shown(rule));
            telling_values(program, call).into_iter().map(value).collect()
        }
        _ => vec![count("actions completed", completed)],
    };
    let characters = question.calls().flat_map(|call| std::iter::once(call.caster).chain(call.targets.records()));
    for character in characters.collect::<IndexSet<RecordId>>() {
        let record = &game.state()[character];
        for &(status, text) in &program[record.kind].flags {
            let owner = node(Shape::OTHER, ExprKind::Constant(Value::Record(character)));
            let holds = node(Shape::YES_NO, ExprKind::Get(Box::new(owner), status));
            usual.push((format!("{} {}", record.name, program[text].label), &[], holds));
        }
    }
    inquiry.question.with_fields = !matches!(question.steps[..], [Step { play: Play::Roll(_), .. }]);
    usual.into_iter().try_for_each(|(name, words, expr)| inquiry.tell(program, name, words, expr))
}

fn telling_values(program: &Program, call: &Call) -> IndexSet<RuleId> {
    let action = &program[call.action];
    let ty = |rule: RuleId| &program[rule].domain.ty;
    let conditions = action.goals.iter().map(|&(goal, _)| goal).filter(|&goal| ty(goal).has(Shape::YES_NO));
    let outcome = program.value(call.action, Word::new("outcome"));
    // Raw dice say nothing that `odds roll` does not.
    let is_raw = |rule: RuleId| program[rule].sort == Sort::Rolled && !ty(rule).has(Shape::NONE);
    let shown = action.shown.iter().filter(|shown| !shown.only_in_quotes).map(|shown| shown.rule);
    conditions.chain(outcome).chain(shown.filter(|&rule| !is_raw(rule) && ty(rule).item.is_none())).collect()
}

/// A value of an action, which is `none` where a receipt would leave its line out.
fn as_shown(program: &Program, action: &Action, rule: RuleId) -> Expr {
    let value = cell(program, rule);
    let lines = action.shown.iter().filter(|shown| shown.rule == rule && !shown.only_in_quotes);
    let conditions: Vec<&Formula> =
        lines.map(|shown| shown.condition.as_ref()).collect::<Option<_>>().unwrap_or_default();
    let is_a_goal = action.goals.iter().any(|&(goal, _)| goal == rule);
    // `show time when time is not 1 s` only spares the reader: the value is there either way.
    let reads_it = |condition: &&Formula| condition.expr.walk().any(|(part, _)| part.rule() == Some(rule));
    if conditions.is_empty() || is_a_goal || conditions.iter().any(reads_it) {
        return value;
    }
    let arms = conditions.into_iter().map(|condition| (condition.expr.clone(), value.clone())).collect();
    let none = node(Shape::NONE, ExprKind::Constant(Value::None));
    node(value.shape | Shape::NONE, ExprKind::Guards(arms, Some(Box::new(none))))
}

/// Whether the dice have a say in it, beyond whether its action is refused.
fn varies(distribution: &Distribution) -> bool {
    let is_refusal = |value: &Datum| matches!(value, Datum::Word(word) if word == Distribution::REFUSED);
    distribution.outcomes.iter().filter(|(value, _)| !is_refusal(value)).count() > 1
}

/// The distributions of the first fields that change in any ending.
fn fields(run: &mut Run, answer: &Answer) -> Outcome<Vec<Distribution>> {
    let program = run.program();
    let mut distributions = Vec::new();
    for (&(record, slot), changed) in answer.fields.iter().take(limits::FIELDS_CHARTED) {
        let field = program[run.state()[record].kind].slots[slot];
        let mut tally = changed.clone();
        let unchanged = &answer.all - &answer.endless - changed.weights.values().sum::<UBig>();
        let before = run.get(&Value::Record(record), field).map(|value| odds::without_records(run, value));
        if !unchanged.is_zero() {
            tally.add(before.clone()?, &unchanged);
        }
        // It may have changed only on the way.
        if tally.weights.keys().all(|value| before.as_ref().is_ok_and(|before| before == value)) {
            continue;
        }
        distributions.push(distribution::of(
            run,
            run.place_name(record, field),
            answer,
            &tally,
            &program[field].domain.ty.words,
        ));
    }
    Ok(distributions)
}

fn dice_in_words(question: &Question) -> Vec<String> {
    let rolls = question.steps.iter().filter_map(|step| match &step.play {
        Play::Roll(rolled) => Some(rolled),
        _ => None,
    });
    let dice = rolls.flat_map(Expr::walk).filter_map(|(expr, _)| expr.constant()?.dice());
    dice.flat_map(DiceSum::terms).filter_map(in_words).collect()
}
