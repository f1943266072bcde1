//! The commands that change the table, other than actions.

use super::arguments::{name_start, settings, subject_and_targets};
use super::{Expected, Parser};
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::command::error::{CommandError, Wanted};
use crate::command::line::{Line, is_sign};
use crate::command::tree::{EndLine, Given, ResetLine, RollLine, SetLine, Setting, Supplied, WaitLine};
use crate::syntax::ast::{Expr, RuleSet};
use crate::syntax::command::{TokenKind, place};
use crate::syntax::{parse_roll, parse_rule_set};
use std::sync::Arc;

pub(in crate::command) fn wait(parser: &Parser, line: Line, is_rest: bool) -> Result<WaitLine, Problem> {
    let (line, supplied) = supplied(parser, line, 0)?;
    let time = (!line.is_empty()).then(|| time(parser, line)).transpose()?;
    Ok(WaitLine { time, is_rest, supplied })
}

/// Takes rolls and answers off the end. So many signs of the line are the command's own.
pub(super) fn supplied<'t>(parser: &Parser, line: Line<'t>, own_signs: usize) -> Result<(Line<'t>, Supplied), Problem> {
    let (line, rolls) = parser.rolled(line)?;
    let is_answer = |&sign: &usize| {
        let name = line.tokens[..sign].last().and_then(|name| Word::known(name.text.rsplit('.').next()?));
        name.is_some_and(|name| parser.names.is_decision(name))
    };
    let mut signs = (0..line.len()).filter(|&at| is_sign(&line.tokens[at])).skip(own_signs);
    let Some(first) = signs.find(is_answer).map(|sign| name_start(parser, line, sign)) else {
        return Ok((line, Supplied { answers: Vec::new(), rolls }));
    };
    let (_, answers) = settings(parser, line.slice(first..))?;
    Ok((line.slice(..first), Supplied { answers, rolls }))
}

pub(super) fn time(parser: &Parser, line: Line) -> Result<Expr, Problem> {
    parser.expression(line.after("for").unwrap_or(line), Wanted::Time)
}

pub(in crate::command) fn end(parser: &Parser, line: Line) -> Result<EndLine, Problem> {
    parser.expect(line, Expected::RunningSpell);
    let (line, supplied) = supplied(parser, line, 0)?;
    let (line, with_hooks) = hooks_option(parser, line)?;
    let is_spell = parser.longest(line, |name| parser.names.is_spell(name), |next| next.is("on")).is_some();
    let after_all = line.after("all").or(line.after("everything")).filter(|_| !is_spell);
    let (subject, targets) = subject_and_targets(parser, after_all.unwrap_or(line))?;
    Ok(EndLine { is_all: after_all.is_some(), subject, targets, with_hooks, supplied })
}

/// Takes `hooks=no` off the end.
pub(super) fn hooks_option<'t>(parser: &Parser, line: Line<'t>) -> Result<(Line<'t>, bool), Problem> {
    let (line, settings) = settings(parser, line)?;
    let with_hooks = match &settings[..] {
        [] => true,
        [Setting { name, value: Given::Typed(value) }]
            if name.word() == "hooks" && ["yes", "no"].contains(&&*value.text) =>
        {
            &*value.text == "yes"
        }
        [first, ..] => return Err(CommandError::OnlyHooksOption.at(first.name.span)),
    };
    Ok((line, with_hooks))
}

pub(in crate::command) fn roll(parser: &Parser, line: Line) -> Result<RollLine, Problem> {
    let (line, label) = line.cut_label();
    let (line, rolls) = parser.rolled(line)?;
    let mut dice = dice(parser, line)?;
    if let (Some(label), Some(last)) = (label, dice.dice_mut().pop()) {
        let labels = [last.term.label.as_deref().unwrap_or_default(), parser.text(label).trim()].join(" ");
        last.term.label = Some(Arc::<str>::from(labels.trim())).filter(|label| !label.is_empty());
    }
    Ok(RollLine { dice, span: line.span(), rolls })
}

pub(super) fn dice(parser: &Parser, line: Line) -> Result<Expr, Problem> {
    let span = line.something(Wanted::Dice)?;
    parse_roll(parser.text(span), span)
}

pub(in crate::command) fn set(parser: &Parser, line: Line) -> Result<SetLine, Problem> {
    parser.expect(line, Expected::Place { is_written: true });
    parser.expect_word(line, Expected::Character);
    let (line, supplied) = supplied(parser, line, 1)?;
    let sign = line.tokens.iter().enumerate().find_map(|(at, token)| match token.kind {
        TokenKind::Assign(operator) => Some((at, operator)),
        _ => None,
    });
    let (at, operator) = sign.ok_or_else(|| CommandError::SetWithoutSign.at(line.whole))?;
    let span = line.slice(..at).something(Wanted::Place)?;
    let place = place(parser.text(span), span)?;
    let value = parser.expression(line.slice(at + 1..), Wanted::Value)?;
    Ok(SetLine { place, operator, value, supplied })
}

pub(in crate::command) fn reset(parser: &Parser, line: Line) -> Result<ResetLine, Problem> {
    super::reading::expect_value(parser, line);
    let (line, supplied) = supplied(parser, line, 0)?;
    let span = line.something(Wanted::Reset)?;
    Ok(ResetLine { place: place(parser.text(span), span)?, name: parser.name_of(line), supplied })
}

/// `SYSTEM with a, b`, if anything is written.
pub(in crate::command) fn rule_set(parser: &Parser, line: Line) -> Result<Option<RuleSet>, Problem> {
    expect_rules(parser, line);
    (!line.is_empty()).then(|| parse_rule_set(parser.text(line.span()), line.span())).transpose()
}

pub(super) fn expect_rules(parser: &Parser, line: Line) {
    match line.split_first().filter(|_| !parser.is_on_first_word(line)) {
        None => parser.expect(line, Expected::System),
        Some((_, rest)) if parser.is_on_first_word(rest) => parser.expect(rest, Expected::Keywords(&["with "])),
        Some((system, rest)) => parser.expect_word(rest, Expected::HouseRule { system: system.text.clone() }),
    }
}

pub(in crate::command) fn undo(line: Line) -> Result<Option<usize>, Problem> {
    match line.after("to").and_then(Line::count) {
        Some((turn, rest)) => rest.nothing().map(|()| Some(turn)),
        None if line.is_empty() => Ok(None),
        None => Err(CommandError::UndoShape.at(line.span())),
    }
}
