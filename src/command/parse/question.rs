//! `odds`, `simulate`, `compare` and `advise`: a sequence, and clauses about it.

use super::clauses::{Clauses, with_names_whole};
use super::reading::expect_value;
use super::{Expected, Parser, arguments, play};
use crate::base::problem::Problem;
use crate::command::Verb;
use crate::command::error::{CommandError, Wanted};
use crate::command::line::{Line, is_sign};
use crate::command::tree::{
    AdviseLine, Alternative, CompareLine, Doing, Goal, Name, OddsLine, Sequence, Step, Sweep, Swept,
};
use crate::syntax::ast::Expr;
use crate::syntax::command::TokenKind;
use crate::syntax::{parse_rule_set, parse_values};

pub(in crate::command) fn simulation(parser: &Parser, line: Line) -> Result<OddsLine, Problem> {
    let (trials, rest) = line.counted(&["trials", "of"]).ok_or_else(|| CommandError::NoTrials.at(line.whole))?;
    odds(parser, rest, Some(trials))
}

pub(in crate::command) fn odds(parser: &Parser, line: Line, trials: Option<usize>) -> Result<OddsLine, Problem> {
    let (unlabelled, label) = line.cut_label();
    let labels_dice = label.is_some() && line.tokens.iter().any(|token| token.is("roll") || token.starts_with_dice());
    let tokens = with_names_whole(parser, if labels_dice { unlabelled } else { line });
    let line = Line::new(&tokens, line.whole);
    let clauses = Clauses::new(line, &["for", "exactly", "to"]);
    let sequence = sequence(parser, clauses.head);
    expect_clauses(parser, line, &["then ", "until ", "if ", "for ", "exactly"]);
    Ok(OddsLine {
        sequence: sequence?,
        trials,
        probes: values(parser, clauses.one("for")?, Wanted::Probe)?,
        wants_fractions: clauses.one("exactly")?.map(Line::nothing).transpose()?.is_some(),
        file: parser.file(clauses.one("to")?)?,
    })
}

fn expect_clauses(parser: &Parser, line: Line, keywords: &'static [&'static str]) {
    let is_after_sign = line.tokens.last().is_some_and(|last| last.kind != TokenKind::Word);
    if !parser.is_on_first_word(line) && !is_after_sign {
        parser.expect_word(line, Expected::Keywords(keywords));
    }
}

fn values(parser: &Parser, clause: Option<Line>, wanted: Wanted) -> Result<Vec<Expr>, Problem> {
    let Some(line) = clause else { return Ok(Vec::new()) };
    expect_value(parser, line);
    parser.expressions(line, wanted)
}

fn sequence(parser: &Parser, whole: Line) -> Result<Sequence, Problem> {
    let (rounds, line) = whole.counted(&["rounds", "of"]).unwrap_or((1, whole));
    let clauses = Clauses::new(line, &["then"]);
    let steps = std::iter::once(clauses.head).chain(clauses.all("then")).map(|step| self::step(parser, step));
    Ok(Sequence { rounds, steps: steps.collect::<Result<_, _>>()?, span: whole.span() })
}

/// `as NAME`, and the rest.
fn actor<'t>(parser: &Parser, line: Line<'t>) -> Result<(Option<Name>, Line<'t>), Problem> {
    let Some(rest) = line.after("as").filter(|_| !parser.is_on_first_word(line)) else { return Ok((None, line)) };
    let known = parser.longest(rest, |name| parser.names.is_character(name), |_| true);
    let before_step = || (1..rest.len()).find(|&at| starts_step(parser, rest.slice(at..)));
    let length = known.or_else(before_step).unwrap_or(rest.len());
    let name = parser.name(rest.slice(..length), Wanted::Character, Expected::Character)?;
    Ok((Some(name), rest.slice(length..)))
}

fn starts_step(parser: &Parser, line: Line) -> bool {
    let Some(first) = line.tokens.first().filter(|_| !line.tokens.get(1).is_some_and(is_sign)) else { return false };
    let is_counted = line.counted(&["times"]).or(line.counted(&["rounds", "of"])).is_some();
    let is_verb = matches!(parser.verb(first), Some(Verb::Roll | Verb::Wait | Verb::Rest | Verb::As));
    is_counted || is_verb || parser.starts_roll(first) || parser.names.is_action(&first.text)
}

/// Takes `at most N times` off the end.
fn limit(line: Line) -> (Line, Option<usize>) {
    let limit = |at: usize| {
        let (count, rest) = line.slice(at..).after("at")?.after("most")?.count()?;
        (rest.is_empty() || ["times", "time", "tries"].iter().any(|word| rest.is_just(word))).then_some((at, count))
    };
    match (0..line.len()).rev().find_map(limit) {
        Some((at, count)) => (line.slice(..at).without_last_comma(), Some(count)),
        None => (line, None),
    }
}

fn step(parser: &Parser, line: Line) -> Result<Step, Problem> {
    let counted = |line: Line<'_>| line.counted(&["times"]).map(|(times, rest)| (times, line.len() - rest.len()));
    let (first_actor, line) = actor(parser, line)?;
    let (repeats, length) = counted(line).unzip();
    let (second_actor, line) = actor(parser, line.slice(length.unwrap_or(0)..))?;
    let (line, limit) = limit(line);
    let clauses = Clauses::new(line, &["if", "until"]);
    let doing = doing(parser, clauses.head)?;
    let condition = |keyword| {
        let clause = clauses.one(keyword)?.inspect(|&clause| expect_value(parser, clause));
        clause.map(|clause| parser.expression(clause, Wanted::Condition)).transpose()
    };
    let (condition, until) = (condition("if")?, condition("until")?);
    let times = match (repeats, limit) {
        (Some(_), Some(_)) => return Err(CommandError::ClauseTwice { keyword: "times" }.at(line.whole)),
        (None, Some(_)) if until.is_none() => return Err(CommandError::LimitWithoutUntil.at(line.span())),
        (repeats, limit) => repeats.or(limit).or(until.is_none().then_some(1)),
    };
    Ok(Step { times, actor: second_actor.or(first_actor), doing, condition, until })
}

fn doing(parser: &Parser, line: Line) -> Result<Doing, Problem> {
    if parser.rolled(line.slice(1..))?.1.span.is_some() {
        return Err(CommandError::RollsInOdds.at(line.span()));
    }
    let first = line.tokens.first().filter(|_| !parser.is_on_first_word(line));
    Ok(match first.and_then(|first| parser.verb(first)) {
        Some(Verb::Roll) => Doing::Roll(play::dice(parser, line.slice(1..))?),
        Some(verb @ (Verb::Wait | Verb::Rest)) => {
            Doing::Wait { time: play::time(parser, line.slice(1..))?, is_rest: verb == Verb::Rest }
        }
        _ if first.is_some_and(|first| parser.starts_roll(first)) => Doing::Roll(play::dice(parser, line)?),
        _ => {
            if parser.is_on_first_word(line) {
                parser.expect(line, Expected::Keywords(&["roll ", "wait ", "rest ", "as "]));
            }
            Doing::Act(Box::new(arguments::action(parser, line, false)?))
        }
    })
}

pub(in crate::command) fn comparison(parser: &Parser, line: Line) -> Result<CompareLine, Problem> {
    let tokens = with_names_whole(parser, line);
    let line = Line::new(&tokens, line.whole);
    let clauses = Clauses::new(line, &["under", "vs", "over", "for", "to"]);
    let (head, switched) = with_and_without(parser, clauses.head);
    let sequence = sequence(parser, head);
    for alternative in clauses.all("under").chain(clauses.all("vs")) {
        play::expect_rules(parser, alternative);
    }
    expect_clauses(
        parser,
        line,
        if clauses.rest.is_empty() { &["under ", "over ", "for "] } else { &["vs ", "over ", "for "] },
    );

    // Without `under`, the game as it stands comes first.
    let mut alternatives =
        vec![clauses.one("under")?.map(|line| alternative(parser, line)).transpose()?.unwrap_or_default()];
    if let Some(name) = switched {
        if let Some(other) = clauses.all("under").chain(clauses.all("vs")).next() {
            return Err(CommandError::LeftOver.at(other.span()));
        }
        let switched = |is_on| Alternative { switched: Some((name.clone(), is_on)), ..Alternative::default() };
        alternatives = vec![switched(false), switched(true)];
    }
    let is_question = |line: Line| starts_step(parser, line) && !parser.names.is_system(&line.tokens[0].text);
    let has_questions = clauses.all("vs").any(is_question);
    for line in clauses.all("vs") {
        alternatives.push(match (has_questions, is_question(line)) {
            (false, _) => alternative(parser, line)?,
            (true, false) => return Err(CommandError::QuestionsAndRules.at(line.span())),
            // `under` then holds for every question.
            (true, true) => {
                let under = clauses.one("under")?.map(|line| alternative(parser, line)).transpose()?;
                Alternative {
                    span: Some(line.span()),
                    sequence: Some(self::sequence(parser, line)?),
                    ..under.unwrap_or_default()
                }
            }
        });
    }
    if has_questions {
        alternatives[0].span = Some(head.span());
    }
    let sweeps: Vec<Sweep> = clauses.all("over").map(|line| sweep(parser, line)).collect::<Result<_, _>>()?;
    if sweeps.is_empty() && matches!(alternatives[..], [Alternative { span: None, .. }]) {
        return Err(CommandError::NothingToCompare.at(line.whole));
    }
    Ok(CompareLine {
        sequence: sequence?,
        alternatives,
        sweeps,
        measures: values(parser, clauses.one("for")?, Wanted::Measure)?,
        file: parser.file(clauses.one("to")?)?,
    })
}

/// Takes `with and without HOUSE_RULE` off the end.
fn with_and_without<'t>(parser: &Parser, line: Line<'t>) -> (Line<'t>, Option<Name>) {
    let start = line.len().saturating_sub(4);
    let name = ["with", "and", "without"].iter().try_fold(line.slice(start..), |rest, word| rest.after(word));
    match name.filter(|name| !name.is_empty()) {
        Some(name) => (line.slice(..start), Some(parser.name_of(name))),
        None => (line, None),
    }
}

fn alternative(parser: &Parser, line: Line) -> Result<Alternative, Problem> {
    let (rules, settings) = arguments::settings(parser, line)?;
    let rules = (!rules.is_empty()).then(|| parse_rule_set(parser.text(rules.span()), rules.span())).transpose()?;
    Ok(Alternative { span: Some(line.span()), rules, settings, ..Alternative::default() })
}

/// `NAME`, `NAME=1..5` or `NAME=a, b`.
fn sweep(parser: &Parser, line: Line) -> Result<Sweep, Problem> {
    parser.expect(line, Expected::Place { is_written: true });
    let (name, values) = line.around(line.tokens.iter().position(|token| token.kind == TokenKind::Assign(None)));
    let span = name.something(Wanted::Sweep)?;
    let name = Name { text: parser.text(span).into(), span, is_quoted: false };
    let Some(values) = values.filter(|values| !values.is_empty()) else {
        return Ok(Sweep { name, values: Swept::All });
    };

    let span = values.span();
    let text = parser.text(span);
    let is_figure = |text: &str| text.trim().parse::<u64>().is_ok();
    if let Some((low, high)) = text.split_once(['-', '–']).filter(|(low, high)| is_figure(low) && is_figure(high)) {
        return Err(CommandError::DashedRange { low: low.trim().into(), high: high.trim().into() }.at(span));
    }
    let end = |start: usize, end: usize| parse_values(&text[start..end], span.part(start, end));
    let values = match text.find("..") {
        Some(dots) => Swept::Range(end(0, dots)?, end(dots + 2, text.len())?),
        None => Swept::Listed(parser.expressions(values, Wanted::Values)?),
    };
    Ok(Sweep { name, values })
}

pub(in crate::command) fn advice(parser: &Parser, line: Line) -> Result<AdviseLine, Problem> {
    let tokens = with_names_whole(parser, line);
    let line = Line::new(&tokens, line.whole);
    let clauses = Clauses::new(line, &["for", "if", "over"]);
    let sequence = sequence(parser, clauses.head);
    expect_clauses(parser, line, &["for ", "if ", "over "]);
    let names = |line: Line| {
        let words = (0..line.len()).filter(|&at| line.tokens[at].kind != TokenKind::Comma);
        words.map(|at| parser.name_of(line.slice(at..at + 1))).collect()
    };
    Ok(AdviseLine {
        sequence: sequence?,
        goals: clauses.one("for")?.map(|line| goals(parser, line)).transpose()?.unwrap_or_default(),
        conditions: clauses
            .all("if")
            .map(|line| parser.expression(line, Wanted::Condition))
            .collect::<Result<_, _>>()?,
        varied: clauses.one("over")?.map(names),
    })
}

/// `highest X, lowest Y`
fn goals(parser: &Parser, line: Line) -> Result<Vec<Goal>, Problem> {
    let clauses = Clauses::new(line, &["highest", "lowest"]);
    if !clauses.head.is_empty() || line.is_empty() {
        return Err(CommandError::GoalWithoutDirection.at(line.span()));
    }
    let mut goals = Vec::new();
    for clause in clauses.rest {
        let measure = parser.expression(clause.line.without_last_comma(), Wanted::Goal)?;
        goals.push(Goal { measure, more_is_better: clause.keyword == "highest" });
    }
    Ok(goals)
}
