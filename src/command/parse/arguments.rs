//! What follows an action's name: `[SUBJECT] [on TARGET, ...] [option=value ...] [rolled ROLL, ...]`.

use super::pieces;
use super::{Expected, Head, LONGEST_NAME, Parser};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;
use crate::command::error::{CommandError, Wanted};
use crate::command::line::{Line, is_sign};
use crate::command::tree::{ActionLine, Given, Name, Setting};
use crate::syntax::command::{Token, TokenKind};

pub(in crate::command) fn action(parser: &Parser, line: Line, takes_rolls: bool) -> Result<ActionLine, Problem> {
    if parser.is_on_first_word(line) {
        parser.expect(line, Expected::Action);
    }
    line.something(Wanted::Action)?;
    let mut action = ActionLine::bare(parser.name_of(line.slice(..1)));
    if !parser.is_completing(line) {
        let rest = line.slice(1..);
        let read = match Word::known(&action.verb.text).filter(|&verb| parser.names.has_signature(verb)) {
            Some(verb) => pieces::read(parser, rest, Some(verb), &mut action),
            None => design(parser, rest, &mut action),
        };
        action.unreadable = read.err();
    } else if !parser.is_on_first_word(line) {
        parser.expect(line.slice(1..), Expected::Subject { verb: action.verb.text.clone() });
        expect_more(parser, Some(&action.verb), line.slice(1..), takes_rolls);
    }
    Ok(action)
}

/// What follows `again`.
pub(in crate::command) fn corrections(parser: &Parser, verb: Name, line: Line) -> Result<ActionLine, Problem> {
    if parser.is_completing(line) {
        expect_more(parser, None, line, true);
    }
    let mut corrections = ActionLine::bare(verb);
    pieces::read(parser, line, None, &mut corrections)?;
    Ok(corrections)
}

/// What follows a word that is no action, and so may be a kind of part: a name, and then fields.
fn design(parser: &Parser, line: Line, action: &mut ActionLine) -> Result<(), Problem> {
    let (line, rolls) = parser.rolled(line)?;
    action.rolls = rolls;
    if !line.is_empty() {
        action.span = action.span.to(line.span());
    }
    let (head, settings) = settings(parser, line)?;
    action.settings = settings;
    action.subject = (!head.is_empty()).then(|| parser.name_of(head));
    Ok(())
}

/// A spell's name may have `on` in it.
pub(super) fn subject_and_targets(parser: &Parser, line: Line) -> Result<(Option<Name>, Vec<Name>), Problem> {
    let first_on = line.tokens.iter().position(|token| token.is("on"));
    let is_spell = |name| parser.names.is_spell(name);
    let known = first_on.and_then(|_| parser.longest(line, is_spell, |next| next.is("on")));
    let last_on = line.tokens.iter().rposition(|token| token.is("on"));
    let end = known.or(first_on.filter(|&at| at == 0)).or(last_on).filter(|&end| end < line.len());
    let (subject, targets) = line.around(end);
    let subject = (!subject.is_empty()).then(|| parser.name_of(subject));
    let targets = targets.map(|targets| characters(parser, targets, Expected::Character)).transpose()?;
    Ok((subject, targets.unwrap_or_default()))
}

/// Names with commas or `and` between them. A name may have either in it.
pub(super) fn characters(parser: &Parser, mut line: Line, expected: Expected) -> Result<Vec<Name>, Problem> {
    let is_gap = |token: &Token| token.kind == TokenKind::Comma || token.is("and");
    let last_gap = line.tokens.iter().rposition(is_gap);
    parser.expect(last_gap.map_or(line, |gap| line.slice(gap + 1..)), expected);
    line.something(Wanted::Character)?;
    let mut names = Vec::new();
    while !line.is_empty() {
        let first_gap = line.tokens.iter().position(is_gap);
        let known = first_gap.and_then(|_| parser.longest(line, |name| parser.names.is_character(name), is_gap));
        let length = known.or(first_gap).unwrap_or(line.len()).max(1);
        names.push(parser.name_of(line.slice(..length)));
        let gaps = line.tokens[length..].iter().take_while(|token| is_gap(token)).count();
        line = line.slice(length + gaps..);
    }
    Ok(names)
}

/// What comes before the first `name=`, and each setting from there on.
pub(super) fn settings<'t>(parser: &Parser, line: Line<'t>) -> Result<(Line<'t>, Vec<Setting>), Problem> {
    let signs: Vec<usize> = (0..line.len()).filter(|&at| is_sign(&line.tokens[at])).collect();
    let mut settings: Vec<Setting> = Vec::new();
    for (index, &at) in signs.iter().enumerate() {
        let end = signs.get(index + 1).map_or(line.len(), |&next| name_start(parser, line, next));
        let value = line.slice(at + 1..end).without_last_comma();
        let has_name = at > 0 && line.tokens[at - 1].kind == TokenKind::Word;
        if !has_name || value.is_empty() || line.tokens[at].kind != TokenKind::Assign(None) {
            return Err(CommandError::NotASetting.at(line.tokens[at].span));
        }
        let name = parser.name_of(line.slice(name_start(parser, line, at)..at));
        if let Some(earlier) = settings.iter().find(|earlier| earlier.name.text.eq_ignore_ascii_case(&name.text)) {
            return Err(CommandError::GivenTwice { name: name.text }.at(name.span).at(earlier.name.span));
        }
        settings.push(Setting { name, value: Given::Typed(parser.name_of(value)) });
    }
    let head = line.slice(..signs.first().map_or(line.len(), |&first| name_start(parser, line, first)));
    Ok((head, settings))
}

/// Where the name before a sign starts. In `Old Tom.counter=yes` that is at `Old`.
pub(super) fn name_start(parser: &Parser, line: Line, sign: usize) -> usize {
    let last = sign.saturating_sub(1);
    let Some(dot) = line.tokens[..sign].last().and_then(|name| Some(name.span.start + name.text.rfind('.')? as u32))
    else {
        return last;
    };
    let starts_a_character = |&first: &usize| {
        let written = parser.text(Span { end: dot, ..line.tokens[first].span });
        Word::known(written.trim_matches(['"', '“', '”'])).is_some_and(|name| parser.names.is_character(name))
    };
    (last.saturating_sub(LONGEST_NAME)..=last).find(starts_a_character).unwrap_or(last)
}

/// Notes what could follow an action's subject: a value, a target, or the next option.
fn expect_more(parser: &Parser, verb: Option<&Name>, line: Line, takes_rolls: bool) {
    let spell = parser.longest(line, |name| parser.names.is_spell(name), |_| true);
    let head = Head {
        verb: verb.map(|verb| verb.text.clone()),
        spell: spell.and_then(|length| parser.word_of(line.slice(..length))),
    };
    let line = line.slice(spell.unwrap_or(0)..);
    let has_on = line.tokens.iter().any(|token| token.is("on") && token.span.end < parser.whole.end);
    let last_mark = line.tokens.iter().rposition(|token| token.kind != TokenKind::Word || token.is("on"));
    let after_mark = last_mark.map(|at| line.slice(at + 1..));
    let given: Vec<_> =
        line.tokens.windows(2).filter(|pair| is_sign(&pair[1])).map(|pair| pair[0].text.clone()).collect();
    match (given.last(), after_mark) {
        (Some(name), Some(value)) => {
            parser.expect(value, Expected::OptionValue { of: head.clone(), name: name.clone() })
        }
        (None, Some(target)) if has_on => parser.expect(target, Expected::Target),
        _ => {}
    }
    if line.tokens.last().is_some_and(is_sign) {
        return;
    }
    let may_name_targets = given.is_empty() && !has_on;
    parser.expect_word(line, Expected::OptionName { of: head, given, may_name_targets });
    if takes_rolls {
        parser.expect_word(line, Expected::Keywords(&["rolled "]));
    }
}
