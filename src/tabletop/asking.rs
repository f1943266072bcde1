//! `odds` and `simulate`, and what `compare` and `advise` share with them.

use super::chances::{Distribution, Figure, Odds};
use super::error::{Attempt, Trouble};
use super::line::Line;
use super::{Datum, Last, Report, Table};
use crate::compile::command::{Context, Typed};
use crate::diagnostic::Problem;
use crate::engine::{Engine, Machine, Outcome, Run};
use crate::ir::{self, Expr, ExprKind, RuleId, Shape, Sort, Type};
use crate::limits;
use crate::odds::{self, Answer, Explorer, Play, Progress, Question};
use crate::source::Span;
use crate::syntax::ast;
use crate::syntax::command::{Token, TokenKind};
use crate::value::{RecordId, Value, Word};
use std::sync::Arc;

/// Words that start a clause of these commands.
const KEYWORDS: [&str; 9] = ["then", "for", "under", "vs", "over", "if", "to", "exactly", "of"];

/// The last `odds` or `simulate`, kept so that `expect` can ask more of it.
pub(super) struct Asked {
    pub question: Question,
    pub total: Option<Type>,
    trials: Option<usize>,
}

/// A command's clauses, by the word that starts each.
pub(super) struct Clauses<'t> {
    pub head: Line<'t>,
    rest: Vec<(&'static str, Line<'t>)>,
}

impl<'t> Clauses<'t> {
    pub fn new(line: Line<'t>, keywords: &[&'static str]) -> Self {
        let starts: Vec<_> = line
            .tokens
            .iter()
            .enumerate()
            .filter_map(|(at, token)| Some((at, *keywords.iter().find(|word| token.is(word))?)))
            .collect();
        let ends = starts.iter().map(|start| start.0).chain([line.tokens.len()]);
        Self {
            head: line.slice(..ends.clone().next().unwrap_or(0)),
            rest: starts.iter().zip(ends.skip(1)).map(|(&(at, word), end)| (word, line.slice(at + 1..end))).collect(),
        }
    }

    pub fn all(&self, keyword: &'static str) -> impl Iterator<Item = Line<'t>> + '_ {
        self.rest.iter().filter(move |clause| clause.0 == keyword).map(|clause| clause.1)
    }

    pub fn in_order(&self) -> impl Iterator<Item = (&'static str, Line<'t>)> + '_ {
        self.rest.iter().copied()
    }

    pub fn one(&self, keyword: &'static str) -> Attempt<Option<Line<'t>>> {
        match self.all(keyword).nth(1) {
            Some(second) => {
                Err(Problem::new("duplicate", format!("`{keyword}` is given twice")).at(second.span()).into())
            }
            None => Ok(self.all(keyword).next()),
        }
    }
}

/// Exact if that is within the budget, and otherwise sampled.
pub(super) fn answer(
    explorer: &mut Explorer,
    machine: &mut Machine,
    trials: Option<usize>,
    progress: Progress,
) -> Outcome<Answer> {
    if let Some(trials) = trials {
        return explorer.sample(machine, trials, true, progress);
    }
    let exact = explorer.exact(machine);
    if !odds::is_over_budget(&exact) {
        return exact;
    }
    let trials = (limits::FALLBACK_PLAYS / explorer.question().steps()).clamp(100, limits::FALLBACK_TRIALS);
    explorer.sample(machine, trials, false, progress)
}

pub(super) fn refused(answer: &Answer) -> Figure {
    Figure::chance(
        answer.endings.iter().filter(|(ending, _)| ending.refusals > 0).map(|(_, weight)| weight).sum(),
        answer,
    )
}

pub(super) fn distribution(run: &Run, name: String, answer: &Answer, index: usize, order: &[Word]) -> Distribution {
    Distribution::new(name, answer, |ending| &ending.values[index], order, |value| Datum::of(run, value))
}

pub(super) fn cell(program: &ir::Program, rule: RuleId) -> Expr {
    Expr { span: Span::NOWHERE, shape: program[rule].domain.ty.outline(), kind: ExprKind::Cell(rule) }
}

impl Table {
    /// The tokens, with each name that holds a keyword made into one.
    pub(super) fn with_names_whole(&self, mut line: Line) -> Vec<Token> {
        let is_known = |name| {
            (self.program().systems.iter().any(|system| system.spells.contains_key(&name))
                || self.program().people.contains_key(&name))
            .then_some(())
        };
        let has_keyword = |line: Line| line.tokens.iter().any(|token| KEYWORDS.iter().any(|word| token.is(word)));
        let mut tokens = Vec::new();
        while let Some((first, rest)) = line.split_first() {
            let may_be_name = tokens
                .last()
                .is_some_and(|last: &Token| last.is("on") || last.kind == TokenKind::Comma || self.is_action(last));
            let found = (may_be_name && has_keyword(line)).then(|| self.longest(line, is_known, |_| true)).flatten();
            let name = found
                .map(|((), after)| line.slice(..line.tokens.len() - after.tokens.len()))
                .filter(|name| has_keyword(*name));
            tokens.push(name.map_or(first.clone(), |name| Token {
                kind: TokenKind::Quoted,
                text: self.name_in(name).into(),
                span: name.span(),
            }));
            line = name.map_or(rest, |name| line.slice(name.tokens.len()..));
        }
        tokens
    }

    pub(super) fn is_action(&self, token: &Token) -> bool {
        self.program().systems.iter().flat_map(|system| system.actions.keys()).any(|name| token.is(name.as_str()))
    }

    /// `[N rounds of] [K times] PLAY [then ...]`, and the type of its total if it ends with a roll.
    pub(super) fn plays(&self, line: Line) -> Attempt<(Question, Option<Type>)> {
        let rounds = line.count().and_then(|(rounds, rest)| Some((rounds, rest.after("rounds")?.after("of")?)));
        let (rounds, line) = rounds.unwrap_or((1, line));
        let clauses = Clauses::new(line, &["then"]);
        let (mut question, mut total) =
            (Question { plays: Vec::new(), rounds, probes: Vec::new(), locals: 0, with_fields: false }, None);
        for line in std::iter::once(clauses.head).chain(clauses.all("then")) {
            let (times, line) =
                line.count().and_then(|(times, rest)| Some((times, rest.after("times")?))).unwrap_or((1, line));
            if line.tokens.iter().any(|token| token.is("rolled")) && !self.rolled(line)?.1.is_empty() {
                return Err(Problem::new("syntax", "odds take every roll into account")
                    .at(line.span())
                    .help("leave out `rolled`")
                    .into());
            }
            total = None;
            let play = if let Some(dice) = line.after_roll() {
                let (checker, dice) =
                    (self.checker(self.context()?), self.expression(dice, "dice, as in `odds roll 3d6`")?);
                let rolled = checker.roll(&dice)?;
                let unrolled = checker
                    .value(&dice, &[])
                    .ok()
                    .map(|unrolled| unrolled.value.expr)
                    .filter(|unrolled| unrolled.constant().is_some_and(|dice| matches!(dice, Value::Dice(_))));
                (question.locals, total) = (question.locals.max(rolled.locals), Some(rolled.value.ty));
                Play::Roll(unrolled.unwrap_or(rolled.value.expr))
            } else if let Some(time) = line.after("wait").or(line.after("rest")) {
                Play::Wait { time: self.duration(time)?, resting: line.tokens[0].is("rest") }
            } else {
                Play::Act(self.call_in_sequence(line, question.plays.is_empty())?)
            };
            question.plays.push((play, times));
        }
        if question.plays.iter().any(|play| play.1 == 0) || !(1..=limits::PLAYS).contains(&question.steps()) {
            return Err(Trouble::refused(Problem::new(
                "limit",
                format!("a question is about 1 to {} actions in a row", limits::PLAYS),
            )));
        }
        Ok((question, total))
    }

    /// After the first play, a running spell that is not there yet is looked for when its turn comes.
    fn call_in_sequence(&self, line: Line, is_first: bool) -> Attempt<crate::engine::Call> {
        let (mut call, Some(wanted)) = self.parse_loose_call(line)? else { return self.parse_call(line) };
        let name = Word::new(self.name_in(wanted.line.cut("on").0));
        match self.find_entry(wanted) {
            Err(trouble) if trouble.problem.code == "not_running" && !is_first => {
                call.spell = self.program()[self.program()[call.action].system].spells.get(&name).copied();
            }
            found => call.subject = Some(found?),
        }
        Ok(call)
    }

    pub(super) fn context_after(&self, question: &Question) -> Attempt<Context> {
        question.last_call().map_or_else(|| self.context(), |call| Ok(self.context_of(call.action, call.spell)))
    }

    /// The names that `odds::outcome_locals` go by.
    pub(super) fn outcome_names(total: Option<&Type>) -> [(&'static str, Type); 3] {
        [
            total.map_or(("no total", Type::default()), |ty| ("total", ty.clone())),
            ("refused", Shape::YES_NO.into()),
            ("completed", Shape::WHOLE.into()),
        ]
    }

    /// Adds a probe. `chance(...)` or `mean(...)` around it says nothing more.
    pub(super) fn probe(&self, question: &mut Question, total: Option<&Type>, written: &ast::Expr) -> Attempt<Type> {
        let checked = self.checker(self.context_after(question)?).value(written, &Self::outcome_names(total)).map_err(
            |problem| match question.last_call() {
                None if problem.help.is_none() => {
                    problem.help("an action's own values can be asked for only if it comes last")
                }
                _ => problem,
            },
        )?;
        let Typed { mut expr, mut ty } = checked.value;
        if let ExprKind::Question(_, inner, _) = expr.kind {
            (ty, expr) = (inner.shape.into(), *inner);
        }
        question.locals = question.locals.max(checked.locals);
        question.probes.push(expr);
        Ok(ty)
    }

    /// Expressions with commas between them.
    pub(super) fn listed(&self, line: Line, wanted: &str) -> Attempt<Vec<ast::Expr>> {
        let all = self.expression(line, wanted)?;
        Ok(match all.kind {
            ast::ExprKind::List(items) if items.len() > 1 && items[0].span.start == all.span.start => items,
            _ => vec![all],
        })
    }

    /// Runs `work` with the engine and the machine, and leaves the last action's values as they were.
    pub(super) fn asking<T>(&mut self, work: impl FnOnce(&Engine, &mut Machine, Progress) -> Outcome<T>) -> Attempt<T> {
        let frame = std::mem::take(&mut self.machine.frame);
        let outcome = work(&self.rulebook.engine, &mut self.machine, &|done, all| {
            self.progress.iter().for_each(|tell| tell(done, all))
        });
        self.machine.frame = frame;
        self.progress.iter().for_each(|tell| tell(0, 0));
        Ok(outcome?)
    }

    /// An action that cannot even start is refused, as it would be in play.
    pub(super) fn check_first(&mut self, question: &Question) -> Attempt<()> {
        let Some((Play::Act(call), _)) = question.plays.first() else { return Ok(()) };
        self.aside(|run| run.begin(call))
    }

    pub(super) fn simulate(&mut self, line: Line) -> Attempt<Report> {
        let (trials, line) = line
            .count()
            .and_then(|(trials, rest)| Some((trials, rest.after("trials")?.after("of")?)))
            .ok_or_else(|| {
                Problem::new("syntax", "`simulate` needs a number of trials")
                    .at(line.whole)
                    .help("write `simulate 10000 trials of cast ...`")
            })?;
        self.odds(line, Some(trials))
    }

    pub(super) fn odds(&mut self, line: Line, trials: Option<usize>) -> Attempt<Report> {
        let tokens = self.with_names_whole(line);
        let clauses = Clauses::new(Line::new(&tokens, line.whole), &["for", "exactly", "to"]);
        let (mut question, total) = self.plays(clauses.head)?;
        if trials.is_some_and(|trials| trials == 0 || trials.saturating_mul(question.steps()) > limits::SIMULATED_PLAYS)
        {
            return Err(Trouble::refused(Problem::new(
                "limit",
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
            distributions.retain(|distribution| is_asked_for || distribution.outcomes.len() > 1);
            distributions.extend(fields(&mut run, &found)?);
            let sampled = found.is_sampled.then(|| usize::try_from(&found.all).unwrap_or(0));
            let refused = (explorer.question().actions() > 0).then(|| refused(&found));
            Ok((
                Odds {
                    question: title,
                    trials: sampled,
                    fell_back: sampled.is_some() && trials.is_none(),
                    refused,
                    distributions,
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
        question.with_fields = !matches!(question.plays[..], [(Play::Roll(_), _)]);
        match (question.plays.last(), question.steps()) {
            (Some((Play::Roll(_), _)), _) => {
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
                        .map(|rule| (program[rule].name.spoken(), cell(program, rule))),
                );
            }
            _ => probes.push(("actions completed".into(), node(Shape::WHOLE, ExprKind::Local(completed)))),
        }
        let calls =
            question.plays.iter().filter_map(|play| if let Play::Act(call) = &play.0 { Some(call) } else { None });
        let people: indexmap::IndexSet<RecordId> =
            calls.flat_map(|call| std::iter::once(call.caster).chain(call.targets.records())).collect();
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
        let order =
            |probe: &Expr| probe.rule().map(|rule| self.word_order(&program[rule].domain.ty.words)).unwrap_or_default();
        let names = probes.iter().map(|(name, probe)| (name.clone(), order(probe))).collect();
        question.probes = probes.into_iter().map(|probe| probe.1).collect();
        names
    }

    /// The declared type that has most of these words.
    fn word_order(&self, words: &[Word]) -> Vec<Word> {
        let sets = self.program().systems.iter().flat_map(|system| &system.word_sets).filter(|_| !words.is_empty());
        sets.max_by_key(|set| words.iter().filter(|word| set.contains(word)).count()).cloned().unwrap_or_default()
    }

    /// Works out each `chance(...)` and `mean(...)` in an expression, and leaves it where the engine will read it.
    pub(super) fn settle_questions(&mut self, expr: &Expr, locals: usize) -> Attempt<()> {
        let asked: Vec<_> = expr
            .walk()
            .filter_map(|(expr, _)| {
                if let ExprKind::Question(kind, inner, local) = &expr.kind {
                    Some((*kind, inner, *local))
                } else {
                    None
                }
            })
            .collect();
        let Last::Odds(last) = self.last.clone() else {
            let none = Problem::new("no_odds", "`chance` and `mean` read the `odds` or `simulate` just before them")
                .at(expr.span);
            return if asked.is_empty() { Ok(()) } else { Err(none.into()) };
        };
        let reads = |expr: &Expr| {
            expr.walk().filter(|(expr, _)| odds::reads_action(expr) && expr.children().is_empty()).count()
        };
        if reads(expr) > asked.iter().map(|asked| reads(asked.1)).sum()
            || expr.walk().any(|(expr, _)| matches!(expr.kind, ExprKind::Call(None, ..))) && asked.is_empty()
        {
            return Err(Problem::new("no_odds", "after `odds`, the action's values are not single figures")
                .at(expr.span)
                .help("ask for `chance(...)` or `mean(...)`")
                .into());
        }
        if asked.is_empty() {
            return Ok(());
        }
        let question = Question {
            probes: asked.iter().map(|asked| (**asked.1).clone()).collect(),
            locals: locals.max(last.question.locals),
            with_fields: false,
            ..last.question.clone()
        };
        self.asking(|engine, machine, progress| {
            let found = answer(&mut Explorer::new(engine, machine, question), machine, last.trials, progress)?;
            for (index, (kind, inner, local)) in asked.into_iter().enumerate() {
                let expected = distribution(&Run::new(engine, machine), String::new(), &found, index, &[]).expected;
                let value = expected
                    .filter(|figure| kind == ir::Question::Mean || figure.unit == "%")
                    .map_or(Some(Value::whole(0)), |figure| figure.to_value());
                machine.locals[local.0 as usize] = value.ok_or_else(|| crate::engine::Fault::overflow(inner.span))?;
            }
            Ok(())
        })
    }
}

/// The distribution of each field that changes in any ending.
fn fields(run: &mut Run, answer: &Answer) -> Outcome<Vec<Distribution>> {
    let places: std::collections::BTreeSet<(RecordId, u32)> =
        answer.endings.iter().flat_map(|(ending, _)| ending.fields.iter().map(|field| (field.0, field.1))).collect();
    let mut distributions = Vec::new();
    for (record, slot) in places.into_iter().take(24) {
        let field = run.program()[run.state()[record].kind].slots[slot as usize];
        let before = run.get(&Value::Record(record), field)?;
        let tally = answer.endings.iter().map(|(ending, weight)| {
            let value = ending.fields.iter().find(|own| (own.0, own.1) == (record, slot)).map_or(&before, |own| &own.2);
            (odds::Ending { values: vec![value.clone()], ..Default::default() }, weight.clone())
        });
        let own = Answer { endings: tally.collect(), all: answer.all.clone(), is_sampled: answer.is_sampled };
        distributions.push(distribution(
            run,
            run.place_name(record, field),
            &own,
            0,
            &run.program()[field].domain.ty.words,
        ));
    }
    Ok(distributions)
}
