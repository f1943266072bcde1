//! `odds` and `simulate`.

use super::Datum;
use super::asking::{Asked, answer, cell, distribution, refused};
use super::chances::{Distribution, Odds};
use super::clauses::Clauses;
use super::error::{Attempt, Trouble};
use super::line::Line;
use super::{Last, Report, Table};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{DiceSum, RecordId, Value, Word};
use crate::engine::{Outcome, Run};
use crate::ir::{Action, Expr, ExprKind, Formula, Program, RuleId, Shape, Sort};
use crate::odds::{self, Answer, Explorer, Play, Question};
use dashu_int::UBig;
use std::sync::Arc;

/// How many of the fields that change are charted unasked.
const FIELDS_CHARTED: usize = 24;

impl Table {
    pub(super) fn simulate(&mut self, line: Line) -> Attempt<Report> {
        let (trials, line) = line
            .count()
            .and_then(|(trials, rest)| Some((trials, rest.after("trials")?.after("of")?)))
            .ok_or_else(|| {
                Problem::new(Code::Syntax, "`simulate` needs a number of trials")
                    .at(line.whole)
                    .help("write `simulate 10000 trials of cast ...`")
            })?;
        self.odds(line, Some(trials))
    }

    pub(super) fn odds(&mut self, line: Line, trials: Option<usize>) -> Attempt<Report> {
        let rolls = line.tokens.iter().any(|token| token.is("roll") || token.starts_with_dice());
        let tokens = self.with_names_whole(if rolls { line.cut_label().0 } else { line });
        let clauses = Clauses::new(Line::new(&tokens, line.whole), &["for", "exactly", "to"]);
        let (mut question, total) = self.plays(clauses.head)?;
        if trials.is_some_and(|trials| trials == 0 || trials.saturating_mul(question.steps()) > limits::SIMULATED_PLAYS)
        {
            return Err(Trouble::refused(Problem::new(
                Code::Limit,
                format!("a simulation is of 1 to {} actions in all", limits::SIMULATED_PLAYS),
            )));
        }
        self.check_first(&question)?;
        let names = match clauses.one("for")? {
            Some(wanted) => {
                let probes = self.listed(wanted, "something to find the odds of")?;
                probes
                    .iter()
                    .map(|written| {
                        Ok((
                            self.text(written.span).to_owned(),
                            self.word_order(&self.probe(&mut question, total.as_ref(), written)?.words),
                        ))
                    })
                    .collect::<Attempt<_>>()?
            }
            None => self.usual_probes(&mut question),
        };
        let wants_fractions = clauses.one("exactly")?.map(Line::nothing).transpose()?.is_some();
        let (title, is_asked_for) = (self.text(clauses.head.span()).to_owned(), !question.with_fields);
        let (odds, question) = self.asking(|engine, machine, progress| {
            let mut explorer = Explorer::new(engine, machine, question);
            let found = answer(&mut explorer, machine, trials, progress)?;
            let mut run = Run::new(engine, machine);
            let mut distributions: Vec<_> = names
                .into_iter()
                .enumerate()
                .map(|(index, (name, order))| distribution(&run, name, &found, index, &order))
                .collect();
            distributions.retain(|distribution| is_asked_for || varies(distribution));
            distributions.extend(fields(&mut run, &found)?);
            let sampled = found.trials();
            let refused = (explorer.question().actions() > 0).then(|| refused(&found));
            Ok((
                Odds {
                    question: title,
                    read_as: dice_in_words(explorer.question()),
                    trials: sampled,
                    fell_back: sampled.is_some() && trials.is_none(),
                    refused,
                    distributions,
                    more_fields: found.fields.len().saturating_sub(FIELDS_CHARTED),
                    wants_fractions,
                },
                explorer.into_question(),
            ))
        })?;
        let trials = odds.trials;
        self.last = Last::Odds(Arc::new(Asked { question, total, trials }));
        self.exported(Report::Odds(Box::new(odds)), clauses.one("to")?)
    }

    /// The total of a roll; or an action's outcome and the figures that it shows, with the statuses of those it touches.
    fn usual_probes(&self, question: &mut Question) -> Vec<(String, Vec<Word>)> {
        let (program, [total, _, completed]) = (self.program(), odds::outcome_locals(self.program()));
        let node = |shape, kind| Expr { span: Span::NOWHERE, shape, kind };
        let mut probes = Vec::new();
        question.with_fields = !matches!(question.plays[..], [(Play::Roll { .. }, _)]);
        match (question.plays.last(), question.steps()) {
            (Some((Play::Roll { .. }, _)), _) => {
                probes.push(("total".to_owned(), node(Shape::OTHER, ExprKind::Local(total))))
            }
            (Some((Play::Act(call), _)), 1) => {
                let action = &program[call.action];
                let shown = action.shown.iter().filter(|shown| !shown.only_in_quotes).map(|shown| shown.rule);
                // Raw dice say nothing that `odds roll` does not, and a value that is none but their copy neither.
                let is_raw =
                    |rule: &RuleId| program[*rule].sort == Sort::Rolled && !program[*rule].domain.ty.has(Shape::NONE);
                let mut rules: Vec<RuleId> =
                    shown.filter(|rule| !is_raw(rule) && program[*rule].domain.ty.item.is_none()).collect();
                let chances =
                    action.goals.iter().map(|goal| goal.0).filter(|&goal| program[goal].domain.ty.has(Shape::YES_NO));
                rules.splice(0..0, chances.chain(program.value(call.action, Word::new("outcome"))));
                probes.extend(
                    rules
                        .into_iter()
                        .collect::<indexmap::IndexSet<_>>()
                        .into_iter()
                        .map(|rule| (program[rule].name.spoken(), as_shown(program, action, rule))),
                );
            }
            _ => probes.push(("actions completed".into(), node(Shape::WHOLE, ExprKind::Local(completed)))),
        }
        let people: indexmap::IndexSet<RecordId> =
            question.calls().flat_map(|call| std::iter::once(call.caster).chain(call.targets.records())).collect();
        for person in people {
            for &(status, text) in &program[self.machine.state[person].kind].flags {
                let test =
                    ExprKind::Get(Box::new(node(Shape::OTHER, ExprKind::Constant(Value::Record(person)))), status);
                probes.push((
                    format!("{} {}", self.machine.state[person].name, program[text].label),
                    node(Shape::YES_NO, test),
                ));
            }
        }
        let order = |probe: &Expr| {
            probe
                .children()
                .into_iter()
                .rev()
                .chain([probe])
                .find_map(Expr::rule)
                .map(|rule| self.word_order(&program[rule].domain.ty.words))
                .unwrap_or_default()
        };
        let names = probes.iter().map(|(name, probe)| (name.clone(), order(probe))).collect();
        question.probes = probes.into_iter().map(|probe| probe.1).collect();
        names
    }

    /// The declared type that has most of these words.
    fn word_order(&self, words: &[Word]) -> Vec<Word> {
        let sets = self.program().systems.iter().flat_map(|system| &system.word_sets).filter(|_| !words.is_empty());
        sets.max_by_key(|set| words.iter().filter(|word| set.contains(word)).count()).cloned().unwrap_or_default()
    }
}

/// The distributions of the first fields that change in any ending.
fn fields(run: &mut Run, answer: &Answer) -> Outcome<Vec<Distribution>> {
    let mut distributions = Vec::new();
    for (&(record, slot), changed) in answer.fields.iter().take(FIELDS_CHARTED) {
        let (field, mut tally) = (run.program()[run.state()[record].kind].slots[slot as usize], changed.clone());
        let unchanged = &answer.all - changed.weights.values().sum::<UBig>();
        if !unchanged.is_zero() {
            let value = run.get(&Value::Record(record), field)?;
            tally.add(&odds::without_records(run, value), &unchanged);
        }
        let (name, order) = (run.place_name(record, field), &run.program()[field].domain.ty.words);
        distributions.push(Distribution::new(name, answer, &tally, order, |value| Datum::of(run, value)));
    }
    Ok(distributions)
}

fn dice_in_words(question: &Question) -> Vec<String> {
    let rolls = question.plays.iter().filter_map(|(play, _)| match play {
        Play::Roll { rolled, .. } => Some(rolled),
        _ => None,
    });
    let dice = rolls.flat_map(Expr::walk).filter_map(|(expr, _)| expr.constant()?.dice());
    dice.flat_map(DiceSum::terms).filter_map(crate::base::dice::words::in_words).collect()
}

/// Whether the dice have a say in it, beyond whether its action is refused.
fn varies(distribution: &Distribution) -> bool {
    distribution.outcomes.iter().filter(|(value, _)| *value != Datum::Word("refused".into())).count() > 1
}

/// A value of an action, which is `none` where a receipt would leave its line out.
fn as_shown(program: &Program, action: &Action, rule: RuleId) -> Expr {
    let value = cell(program, rule);
    let lines = action.shown.iter().filter(|shown| shown.rule == rule && !shown.only_in_quotes);
    let conditions: Option<Vec<&Formula>> = lines.map(|shown| shown.condition.as_ref()).collect();
    let is_a_goal = action.goals.iter().any(|goal| goal.0 == rule);
    let Some(conditions) = conditions.filter(|conditions| !conditions.is_empty() && !is_a_goal) else { return value };
    // `show time when time is not 1 s` only spares the reader: the value is there either way.
    if conditions.iter().any(|condition| condition.expr.walk().any(|(part, _)| part.rule() == Some(rule))) {
        return value;
    }
    let arms = conditions.into_iter().map(|condition| (condition.expr.clone(), value.clone())).collect();
    let none = Expr { span: Span::NOWHERE, shape: Shape::NONE, kind: ExprKind::Constant(Value::None) };
    Expr { span: Span::NOWHERE, shape: value.shape | Shape::NONE, kind: ExprKind::Guards(arms, Some(Box::new(none))) }
}
