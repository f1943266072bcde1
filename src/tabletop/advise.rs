//! `advise`: tries an action's options, and keeps the choices that nothing else beats.

use super::asking::{answer, cell, distribution, refused};
use super::chances::{Advice, Figure};
use super::clauses::Clauses;
use super::error::{Attempt, Trouble};
use super::line::Line;
use super::parse_action::spell_out;
use super::{Report, Table};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::{Value, Word};
use crate::engine::if_known;
use crate::engine::{Call, Machine, Outcome, Run};
use crate::ir::RuleId;
use crate::odds::{Explorer, Progress, Question};
use crate::syntax::command::TokenKind;
use rustc_hash::FxHashSet;

const SHOWN: usize = 8;
/// How far a whole number is varied when it has only one limit.
const REACH: i64 = 16;

struct Search<'a, 'e> {
    explorer: Explorer<'e>,
    engine: &'e crate::engine::Engine,
    machine: &'a mut Machine,
    /// Casts that agree on these have the same odds, so only the simplest is weighed.
    inputs: Vec<RuleId>,
    /// For each goal, whether more is better. Any probe after them is a condition that must be certain.
    goals: Vec<bool>,
}

struct Candidate {
    call: Call,
    figures: Vec<Figure>,
    /// More is better in each.
    scores: Vec<f64>,
}

impl Table {
    pub(super) fn advise(&mut self, line: Line) -> Attempt<Report> {
        let tokens = self.with_names_whole(line);
        let clauses = Clauses::new(Line::new(&tokens, line.whole), &["for", "if", "over"]);
        let (mut question, _) = self.plays(clauses.head)?;
        let Some(call) = question.last_call().filter(|_| question.steps() == 1).cloned() else {
            return Err(Problem::new(Code::Syntax, "`advise` is about one action").at(clauses.head.span()).into());
        };
        let goals = self.goals(&mut question, &call, clauses.one("for")?)?;
        for condition in clauses.all("if") {
            let written = self.expression(condition, "a condition")?;
            self.checker(self.context_after(&question)?).condition(&written, &Self::outcome_names(None))?;
            self.probe(&mut question, None, &written)?;
        }
        let options = self.varied(&call, clauses.one("over")?)?;
        let title = self.text(clauses.head.span()).to_owned();
        let advice = self.asking(|engine, machine, progress| {
            let explorer = Explorer::new(engine, machine, question);
            let mut search = Search {
                inputs: explorer.fixed_inputs(machine),
                explorer,
                engine,
                machine,
                goals: goals.iter().map(|goal| goal.1).collect(),
            };
            let calls = search.calls(call, &options)?;
            let (tried, unbeaten) = search.unbeaten(calls, progress)?;
            let run = Run::new(engine, machine);
            let choices = spread_out(&unbeaten)
                .into_iter()
                .map(|choice| (spell_out(&run, &choice.call), choice.figures.clone()))
                .collect();
            let goals = goals
                .into_iter()
                .map(|(name, more)| format!("{} {name}", if more { "highest" } else { "lowest" }))
                .collect();
            Ok(Advice { question: title, goals, tried, unbeaten: unbeaten.len(), choices })
        })?;
        Ok(Report::Advice(Box::new(advice)))
    }

    /// `highest X, lowest Y`, or else what the action's system prefers.
    fn goals(&self, question: &mut Question, call: &Call, wanted: Option<Line>) -> Attempt<Vec<(String, bool)>> {
        let (program, help) = (self.program(), "write `for highest CONDITION, lowest VALUE`");
        let Some(wanted) = wanted else {
            let goals = &program[call.action].goals;
            question.probes = goals.iter().map(|goal| cell(program, goal.0)).collect();
            let named = goals.iter().map(|goal| (program[goal.0].name.spoken(), goal.1));
            return if goals.is_empty() {
                Err(Problem::new(Code::Syntax, "this needs a goal").help(help).into())
            } else {
                Ok(named.collect())
            };
        };
        let clauses = Clauses::new(wanted, &["highest", "lowest"]);
        if !clauses.head.is_empty() || wanted.is_empty() {
            return Err(Problem::new(Code::Syntax, "a goal starts with `highest` or `lowest`")
                .at(wanted.span())
                .help(help)
                .into());
        }
        let goal = |(word, line): (&str, Line)| {
            let line = line.slice(
                ..line.tokens.len() - usize::from(line.tokens.last().is_some_and(|last| last.kind == TokenKind::Comma)),
            );
            Ok((self.measure(question, None, &self.expression(line, "a value or condition")?)?, word == "highest"))
        };
        clauses.in_order().map(goal).collect()
    }

    /// Those named after `over`; or those that the system leaves to the caster; never one that was typed.
    fn varied(&self, call: &Call, named: Option<Line>) -> Attempt<Vec<Word>> {
        let (program, action) = (self.program(), &self.program()[call.action]);
        let names: Vec<Word> = match named {
            None if action.advised.is_empty() => action.options.iter().map(|&option| program[option].name).collect(),
            None => action.advised.iter().map(|&option| program[option].name).collect(),
            Some(named) => {
                let name = |token: &crate::syntax::command::Token| {
                    let problem =
                        Problem::new(Code::UnknownOption, format!("`{}` has no option `{}`", action.name, token.text))
                            .at(token.span);
                    let problem =
                        || problem.suggest(&token.text, action.options.iter().map(|&option| program[option].name));
                    Some(Word::new(&token.text))
                        .filter(|&name| call.choosable(program, name).is_some())
                        .ok_or_else(problem)
                };
                named
                    .tokens
                    .iter()
                    .filter(|token| token.kind != TokenKind::Comma)
                    .map(name)
                    .collect::<Result<_, _>>()?
            }
        };
        let is_typed = |name: &Word| {
            call.options.iter().any(|typed| program[typed.0].name == *name)
                || call.choices.iter().any(|typed| typed.0 == *name)
        };
        let mut choices = call.spell.iter().flat_map(|&spell| &program[spell].choices).map(|choice| choice.name);
        if let Some(open) = choices.find(|name| !is_typed(name) && !names.contains(name)) {
            Run::new(&self.rulebook.engine, &mut self.machine.copy())
                .begin(call)
                .map_err(|fault| Trouble::from(fault).helping(format!("give it, or add `over {open}`")))?;
        }
        Ok(names.into_iter().filter(|name| !is_typed(name)).collect())
    }
}

impl Search<'_, '_> {
    /// Every combination of the options. Each option's limits are read with those before it already chosen.
    fn calls(&mut self, call: Call, options: &[Word]) -> Outcome<Vec<Call>> {
        let (program, mut calls) = (&self.engine.program, vec![call]);
        for &name in options {
            let mut next = Vec::new();
            for call in calls {
                let mut run = Run::new(self.engine, self.machine);
                let Some((choosable, domain)) = call.choosable(program, name) else { continue };
                let option = choosable.option;
                run.open(&call);
                let usual = option
                    .filter(|_| !choosable.is_choice)
                    .map(|option| if_known(run.cell(option)))
                    .transpose()?
                    .flatten();
                let is_bounded = matches!(if_known(run.limits(domain))?, Some([Some(_), Some(_)]));
                let reach = if is_bounded { limits::ADVICE as i64 } else { REACH };
                let values =
                    if_known(super::offers::candidates(&mut run, call.action, option, domain, &Value::None, reach))?
                        .unwrap_or_default();
                next.push(call.clone());
                for value in values.into_iter().filter(|value| Some(value) != usual.as_ref()) {
                    let mut varied = call.clone();
                    varied.choose(choosable, value);
                    // An option that is refused alone is not built on. That keeps the search to what can be cast.
                    match run.begin(&varied) {
                        Err(fault)
                            if fault.problem.code() == Code::OutOfRange || fault.problem.code() == Code::Barred => {}
                        _ => next.push(varied),
                    }
                }
                run.spend(2048)?;
                if next.len() > limits::ADVICE {
                    let problem = Problem::new(
                        Code::Limit,
                        format!("there are over {} ways to choose these options", limits::ADVICE),
                    );
                    return Err(crate::engine::Fault::refused(
                        problem.help("fix some of them, or name a few with `over`"),
                    ));
                }
            }
            calls = next;
        }
        calls.sort_by_key(|call| call.options.len());
        Ok(calls)
    }

    /// How many calls the rules allow, and those that no other matches in every goal.
    fn unbeaten(&mut self, calls: Vec<Call>, progress: Progress) -> Outcome<(usize, Vec<Candidate>)> {
        let (mut seen, mut best, mut allowed, count) = (FxHashSet::default(), Vec::<Candidate>::new(), 0, calls.len());
        let mut first_refusal = None;
        for (index, call) in calls.into_iter().enumerate() {
            progress(index, count);
            let mut run = Run::new(self.engine, self.machine);
            run.spend(2048)?;
            if let Err(fault) = run.begin(&call) {
                if !fault.is_by_the_rules() {
                    return Err(fault);
                }
                first_refusal = first_refusal.or(Some(fault));
                continue;
            }
            allowed += 1;
            let inputs = self.inputs.iter().map(|&input| if_known(run.cell(input))).collect::<Outcome<Vec<_>>>()?;
            if seen.insert((inputs, call.choices.clone()))
                && let Some(candidate) = self.weigh(call)?
            {
                let matches = |a: &Candidate, b: &Candidate| a.scores.iter().zip(&b.scores).all(|(a, b)| a >= b);
                if !best.iter().any(|known| matches(known, &candidate)) {
                    best.retain(|known| !matches(&candidate, known));
                    best.push(candidate);
                }
            }
        }
        best.sort_by(|a, b| b.scores.partial_cmp(&a.scores).unwrap_or(std::cmp::Ordering::Equal));
        first_refusal.filter(|_| allowed == 0).map_or(Ok((allowed, best)), Err)
    }

    fn weigh(&mut self, call: Call) -> Outcome<Option<Candidate>> {
        self.explorer.calls().for_each(|own| own.clone_from(&call));
        let found = answer(&mut self.explorer, self.machine, None, &|_, _| {})?;
        let is_certain = found.probes[self.goals.len()..].iter().all(|tally| tally.weights.keys().all(Value::is_yes));
        let run = Run::new(self.engine, self.machine);
        let figures = (0..self.goals.len())
            .map(|index| distribution(&run, String::new(), &found, index, &[]).expected)
            .collect::<Option<Vec<_>>>();
        Ok(figures.filter(|_| is_certain && refused(&found).value() == 0.0).map(|figures| {
            let scores = figures
                .iter()
                .zip(&self.goals)
                .map(|(figure, &more)| if more { figure.value() } else { -figure.value() })
                .collect();
            Candidate { call, figures, scores }
        }))
    }
}

/// The best for each goal, the simplest, and then each time the one least like those already taken.
fn spread_out(all: &[Candidate]) -> Vec<&Candidate> {
    let goals = 0..all.first().map_or(0, |first| first.scores.len());
    let rank = |candidate: usize, goal: usize| {
        all.iter().filter(|other| other.scores[goal] > all[candidate].scores[goal]).count()
    };
    let ranks: Vec<Vec<usize>> =
        (0..all.len()).map(|candidate| goals.clone().map(|goal| rank(candidate, goal)).collect()).collect();
    let mut taken: std::collections::BTreeSet<usize> =
        goals.filter_map(|goal| (0..all.len()).min_by_key(|&index| ranks[index][goal])).collect();
    taken.extend((0..all.len()).min_by_key(|&index| all[index].call.options.len()));
    while taken.len() < SHOWN.min(all.len()) {
        let apart = |a: usize, b: usize| ranks[a].iter().zip(&ranks[b]).map(|(a, b)| a.abs_diff(*b)).sum::<usize>();
        taken.extend(
            (0..all.len())
                .filter(|index| !taken.contains(index))
                .max_by_key(|&index| taken.iter().map(|&other| apart(index, other)).min()),
        );
    }
    taken.into_iter().map(|index| &all[index]).collect()
}
