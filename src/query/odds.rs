//! `odds` and `simulate`.

use super::distribution::{self, answer, explore};
use crate::base::dice::words::in_words;
use crate::base::source::Span;
use crate::base::value::{DiceSum, RecordId, Value, Word};
use crate::command::resolve::question::{Inquiry, Probe, cell};
use crate::engine::{Call, Outcome, Run};
use crate::game::{Asked, Game};
use crate::ir::{Action, Expr, ExprKind, Formula, Program, RuleId, Shape, Sort};
use crate::odds::{self, Answer, Explorer, Play, Progress, Question};
use crate::report::{Datum, Distribution, Odds};
use dashu_int::UBig;
use indexmap::IndexSet;

/// How many of the fields that change are charted unasked.
const FIELDS_CHARTED: usize = 24;

/// An action that cannot even start is refused, as it would be in play.
pub(crate) fn check_first(game: &mut Game, question: &Question) -> Outcome<()> {
    match question.plays.first() {
        Some((Play::Act(call), _)) => game.read(|run| run.begin(call)),
        _ => Ok(()),
    }
}

/// With no probes, the odds of all that the dice have a say in.
pub(crate) fn find(
    game: &mut Game,
    mut inquiry: Inquiry,
    trials: Option<usize>,
    progress: Progress,
) -> Outcome<(Odds, Asked)> {
    if inquiry.probes.is_empty() {
        ask_the_usual(game, &mut inquiry);
    }
    // A plain roll's total is what was asked for, even if it never varies.
    let is_asked_for = !inquiry.question.with_fields;
    let Inquiry { question, total, title, probes } = inquiry;
    explore(game, progress, |engine, machine| {
        let mut explorer = Explorer::new(engine, machine, question);
        let found = answer(&mut explorer, machine, trials, progress)?;
        let question = explorer.into_question();
        let run = &mut Run::new(engine, machine);
        let mut distributions = Vec::new();
        for (probe, tally) in probes.into_iter().zip(&found.probes) {
            let distribution =
                distribution::of(run, probe.name, &found, tally, word_order(run.program(), &probe.words));
            if is_asked_for || varies(&distribution) {
                distributions.push(distribution);
            }
        }
        distributions.extend(fields(run, &found)?);
        let odds = Odds {
            question: title,
            read_as: dice_in_words(&question),
            trials: found.trials(),
            fell_back: found.is_sampled && trials.is_none(),
            refused: (question.actions() > 0).then(|| distribution::refused(&found)),
            distributions,
            more_fields: found.fields.len().saturating_sub(FIELDS_CHARTED),
            wants_fractions: false,
        };
        Ok((odds, Asked { question, total, trials: found.trials() }))
    })
}

fn node(shape: Shape, kind: ExprKind) -> Expr {
    Expr { span: Span::NOWHERE, shape, kind }
}

/// The total of a roll; or an action's outcome and the figures that it shows, with the statuses of those it touches.
fn ask_the_usual(game: &Game, Inquiry { question, probes, .. }: &mut Inquiry) {
    let program = game.program();
    let [total, _, completed] = odds::outcome_locals(program);
    let mut exprs = Vec::new();
    let mut ask = |name: String, words: &[Word], expr: Expr| {
        probes.push(Probe { name, words: words.to_vec() });
        exprs.push(expr);
    };
    match (question.plays.last(), question.steps()) {
        (Some((Play::Roll { .. }, _)), _) => ask("total".into(), &[], node(Shape::OTHER, ExprKind::Local(total))),
        (Some((Play::Act(call), _)), 1) => {
            for rule in telling_values(program, call) {
                ask(
                    program[rule].name.spoken(),
                    &program[rule].domain.ty.words,
                    as_shown(program, &program[call.action], rule),
                );
            }
        }
        _ => ask("actions completed".into(), &[], node(Shape::WHOLE, ExprKind::Local(completed))),
    }
    let characters = question.calls().flat_map(|call| std::iter::once(call.caster).chain(call.targets.records()));
    for character in characters.collect::<IndexSet<RecordId>>() {
        let record = &game.state()[character];
        for &(status, text) in &program[record.kind].flags {
            let owner = node(Shape::OTHER, ExprKind::Constant(Value::Record(character)));
            ask(
                format!("{} {}", record.name, program[text].label),
                &[],
                node(Shape::YES_NO, ExprKind::Get(Box::new(owner), status)),
            );
        }
    }
    question.probes = exprs;
    question.with_fields = !matches!(question.plays[..], [(Play::Roll { .. }, _)]);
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

/// The declared type that has most of these words.
fn word_order<'p>(program: &'p Program, words: &[Word]) -> &'p [Word] {
    let sets = program.systems.iter().flat_map(|system| &system.word_sets).filter(|_| !words.is_empty());
    sets.max_by_key(|set| words.iter().filter(|word| set.contains(word)).count()).map_or(&[], Vec::as_slice)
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
    for (&(record, slot), changed) in answer.fields.iter().take(FIELDS_CHARTED) {
        let field = program[run.state()[record].kind].slots[slot as usize];
        let mut tally = changed.clone();
        let unchanged = &answer.all - changed.weights.values().sum::<UBig>();
        if !unchanged.is_zero() {
            let value = run.get(&Value::Record(record), field)?;
            tally.add(&odds::without_records(run, value), &unchanged);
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
    let rolls = question.plays.iter().filter_map(|(play, _)| match play {
        Play::Roll { rolled, .. } => Some(rolled),
        _ => None,
    });
    let dice = rolls.flat_map(Expr::walk).filter_map(|(expr, _)| expr.constant()?.dice());
    dice.flat_map(DiceSum::terms).filter_map(in_words).collect()
}
