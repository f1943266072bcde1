//! What follows an action's name, in any order and with as little punctuation as leaves it plain:
//! `Shield 3 at Brenna unseen rolled 10 range 4`.
//!
//! A scanner. Each piece runs to the next marker, and a known name is never cut.

use super::arguments::name_start;
use super::{Expected, Parser};
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::command::error::{CommandError, Wanted};
use crate::command::line::{Line, is_sign};
use crate::command::names::{Signature, Takes};
use crate::command::tree::{ActionLine, Given, Name, Setting};
use crate::report::Datum;
use crate::syntax::command::{Token, TokenKind};

/// What starts a piece.
#[derive(Clone, Copy, PartialEq)]
enum Marker {
    Targets,
    Rolls,
    /// `name=`, with the place of its sign.
    Setting(usize),
    /// An option's name, with no sign.
    Option(Takes),
}

struct Scanner<'p, 't> {
    parser: &'p Parser<'p>,
    line: Line<'t>,
    signature: Signature,
    /// For each token, the sign of the setting that it starts.
    signs: Vec<Option<usize>>,
    is_in_brackets: Vec<bool>,
}

pub(super) fn read(parser: &Parser, line: Line, verb: Option<Word>, action: &mut ActionLine) -> Result<(), Problem> {
    let spell = parser.longest(line, |name| parser.names.is_spell(name), |_| true);
    let signature = parser.names.signature(verb, spell.and_then(|length| parser.word_of(line.slice(..length))));
    let mut scanner = Scanner::new(parser, line, signature)?;
    let mut at = scanner.subject_length(spell);
    scanner.check_one_reading(at)?;
    if at > 0 {
        action.subject = Some(parser.name_of(line.slice(..at)));
        action.span = action.span.to(line.slice(..at).span());
    }
    // The spell may have been given by the start of its name.
    if let Some(subject) = action.subject.as_ref().filter(|_| spell != Some(at)) {
        scanner.signature = parser.names.signature(verb, parser.names.spell_starting(&subject.text));
    }
    while at < line.len() {
        let marker = scanner.marker(at);
        let end = scanner.piece(at, marker, action)?;
        if marker != Some(Marker::Rolls) {
            action.span = action.span.to(line.slice(..end).span());
        }
        at = end;
    }
    Ok(())
}

fn is_figure(token: &Token) -> bool {
    let is_number =
        token.text.trim_start_matches(['+', '-', '−', '(']).starts_with(|first: char| first.is_ascii_digit());
    token.kind == TokenKind::Word && (is_number || token.starts_with_dice())
}

fn is_whole(token: &Token) -> bool {
    token.kind == TokenKind::Word && token.text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_gap(token: &Token) -> bool {
    token.kind == TokenKind::Comma || token.is("and")
}

impl<'p, 't> Scanner<'p, 't> {
    fn new(parser: &'p Parser<'p>, line: Line<'t>, signature: Signature) -> Result<Self, Problem> {
        let mut signs = vec![None; line.len()];
        let mut is_in_brackets = Vec::with_capacity(line.len());
        let mut depth = 0_usize;
        for (at, token) in line.tokens.iter().enumerate() {
            is_in_brackets.push(depth > 0);
            if token.kind == TokenKind::Word {
                depth += token.text.matches(['(', '[', '{']).count();
                depth = depth.saturating_sub(token.text.matches([')', ']', '}']).count());
            }
            if is_sign(token) {
                let has_name = at > 0 && line.tokens[at - 1].kind == TokenKind::Word;
                if !has_name || token.kind != TokenKind::Assign(None) {
                    return Err(CommandError::NotASetting.at(token.span));
                }
                signs[name_start(parser, line, at)] = Some(at);
            }
        }
        Ok(Self { parser, line, signature, signs, is_in_brackets })
    }

    fn marker(&self, at: usize) -> Option<Marker> {
        if let Some(sign) = *self.signs.get(at)? {
            return Some(Marker::Setting(sign));
        }
        let token = &self.line.tokens[at];
        if token.kind != TokenKind::Word || self.is_in_brackets[at] {
            return None;
        }
        let next = self.line.tokens.get(at + 1);
        if token.is("rolled") && next.is_none_or(|next| !next.text.starts_with(char::is_alphabetic)) {
            return Some(Marker::Rolls);
        }
        if token.is("on") || token.is("at") && self.starts_target(at + 1) {
            return Some(Marker::Targets);
        }
        self.signature.option(&token.text).map(Marker::Option)
    }

    fn starts_target(&self, at: usize) -> bool {
        self.line.tokens.get(at).is_some_and(|token| {
            let is_general = ["all", "everyone", "me"].iter().any(|word| token.is(word));
            token.kind == TokenKind::Quoted || is_general || self.parser.names.starts_character(&token.text)
        })
    }

    /// The first place from `from` on at which `ends` holds, or else the line's end.
    fn first(&self, from: usize, ends: impl Fn(usize) -> bool) -> usize {
        (from..self.line.len()).find(|&at| ends(at)).unwrap_or(self.line.len())
    }

    /// `known` is the length of the longest spell's name that the line starts with.
    fn subject_length(&self, known: Option<usize>) -> usize {
        let Some(first) = self.line.tokens.first().filter(|_| self.signature.takes_subject) else { return 0 };
        let may_follow = |at: usize| {
            self.line.tokens.get(at).is_none_or(|next| {
                let is_target = self.signature.takes_targets && self.starts_target(at);
                self.marker(at).is_some() || is_figure(next) || is_target || self.signature.has_word(&next.text)
            })
        };
        let names = self.parser.names;
        let is_character = || {
            let is_creature = names.is_numbered(&first.text) && names.spell_starting(&first.text).is_none();
            is_creature || self.parser.longest(self.line, |name| names.is_character(name), |_| true).is_some()
        };
        match known {
            _ if self.signs[0].is_some() => 0,
            _ if first.kind == TokenKind::Quoted && may_follow(1) => 1,
            Some(length) if may_follow(length) => length,
            None if matches!(self.marker(0), Some(Marker::Targets | Marker::Rolls)) => 0,
            None if self.signature.may_omit_subject && self.signature.takes_targets && is_character() => 0,
            _ => {
                let begun = self.longest_start_of_spell(known.unwrap_or(1));
                if begun > known.unwrap_or(1) {
                    return begun;
                }
                self.first(begun, |at| self.marker(at).is_some() || is_figure(&self.line.tokens[at]))
            }
        }
    }

    /// How many words start a spell's name, of which `least` are taken anyway.
    fn longest_start_of_spell(&self, least: usize) -> usize {
        let starts_spell =
            |length| self.parser.names.spell_starting(&self.parser.name_of(self.line.slice(..length)).text);
        self.first(least, |at| !self.is_plain_word(at) || starts_spell(at + 1).is_none())
    }

    /// After a spell, the start of a target's name could also be more of another spell's.
    fn check_one_reading(&self, subject: usize) -> Result<(), Problem> {
        let is_cut_short = subject > 0 && self.is_plain_word(subject) && self.character_length(subject).is_none();
        let longer = self.parser.name_of(self.line.slice(..subject + 1));
        match is_cut_short.then(|| self.parser.names.spell_starting(&longer.text)).flatten() {
            Some(other) => {
                let spell = self.parser.name_of(self.line.slice(..subject)).text;
                let names = vec![other.to_string(), format!("{spell} and then {}", self.line.tokens[subject].text)];
                Err(CommandError::SeveralFit { typed: longer.text, names }.at(longer.span))
            }
            None => Ok(()),
        }
    }

    /// Reads the piece that starts at `at`, and gives its end.
    fn piece(&self, at: usize, marker: Option<Marker>, action: &mut ActionLine) -> Result<usize, Problem> {
        let token = &self.line.tokens[at];
        let twice = |keyword| Err(CommandError::ClauseTwice { keyword }.at(token.span));
        match marker {
            Some(Marker::Targets) if !action.targets.is_empty() => twice("on"),
            Some(Marker::Rolls) if action.rolls.span.is_some() => twice("rolled"),
            Some(Marker::Targets) => self.targets(at + 1, action),
            Some(Marker::Rolls) => {
                let end = self.first(at + 1, |at| self.marker(at).is_some() || self.is_name_after_figure(at));
                action.rolls = self.parser.rolled(self.line.slice(at..end))?.1;
                Ok(end)
            }
            Some(Marker::Setting(sign)) => {
                let name = self.parser.name_of(self.line.slice(at..sign));
                let takes = self.signature.option(&name.text).unwrap_or(Takes::Other);
                self.setting(name, sign + 1, takes, action)
            }
            Some(Marker::Option(takes)) => {
                let name = self.parser.name_of(self.line.slice(at..at + 1));
                let is_answer = |next: &Token| ["yes", "no", "true", "false"].iter().any(|word| next.is(word));
                if takes == Takes::YesNo && !self.line.tokens.get(at + 1).is_some_and(is_answer) {
                    return add(action, Setting { name, value: Given::Built(Datum::YesNo(true)) }).map(|()| at + 1);
                }
                self.setting(name, at + 1, takes, action)
            }
            None if token.kind == TokenKind::Comma => Ok(at + 1),
            None if self.is_first_target(at, action) => self.targets(at, action),
            None => {
                let end = if is_figure(token) { self.figure_end(at) } else { at + 1 };
                action.unnamed.push(self.parser.name_of(self.line.slice(at..end)));
                Ok(end)
            }
        }
    }

    /// Targets need no `on`. A word that is nothing else is taken for one, so that a slip in a name is told as such.
    fn is_first_target(&self, at: usize, action: &ActionLine) -> bool {
        let token = &self.line.tokens[at];
        let has_on = || (at..self.line.len()).any(|later| self.marker(later) == Some(Marker::Targets));
        let is_value = is_figure(token) || self.signature.has_word(&token.text);
        let is_named = self.character_length(at).is_some();
        self.signature.takes_targets && action.targets.is_empty() && (is_named || !is_value) && !has_on()
    }

    fn setting(&self, name: Name, from: usize, takes: Takes, action: &mut ActionLine) -> Result<usize, Problem> {
        let end = self.value_end(from, takes);
        let value = self.line.slice(from..end).without_last_comma();
        if value.is_empty() {
            return Err(CommandError::NotASetting.at(self.line.tokens[from - 1].span));
        }
        add(action, Setting { name, value: Given::Typed(self.parser.name_of(value)) }).map(|()| end)
    }

    /// An option's name ends a value, unless it starts the value or an item of it. Text needs no quotes, so only
    /// a sign or `rolled` ends that.
    fn value_end(&self, from: usize, takes: Takes) -> usize {
        let tokens = self.line.tokens;
        let is_open_text = takes == Takes::Text && tokens.get(from).is_none_or(|first| first.kind != TokenKind::Quoted);
        let mut at = from;
        while at < tokens.len() {
            let starts_item = at == from || tokens[at - 1].kind == TokenKind::Comma;
            match self.marker(at) {
                Some(Marker::Setting(_) | Marker::Rolls) => break,
                Some(_) if !starts_item && !is_open_text => break,
                None if !starts_item && takes == Takes::Other && self.is_word_after_figure(at) => break,
                _ if starts_item && takes == Takes::Names => at += self.name_length(at).unwrap_or(1),
                _ => at += 1,
            }
        }
        at
    }

    fn is_plain_word(&self, at: usize) -> bool {
        self.line.tokens.get(at).is_some_and(|token| !is_gap(token) && !is_figure(token)) && self.marker(at).is_none()
    }

    /// `Clara`, in `rolled 2 Clara`.
    fn is_name_after_figure(&self, at: usize) -> bool {
        !self.is_in_brackets[at] && is_figure(&self.line.tokens[at - 1]) && self.character_length(at).is_some()
    }

    /// `fire`, in `amount=8 fire`.
    fn is_word_after_figure(&self, at: usize) -> bool {
        let word = &self.line.tokens[at].text;
        !self.is_in_brackets[at]
            && is_figure(&self.line.tokens[at - 1])
            && self.signature.has_word(word)
            && !self.parser.names.is_unit(word)
    }

    fn name_length(&self, at: usize) -> Option<usize> {
        let names = self.parser.names;
        let is_known = |name| names.is_character(name) || names.is_spell(name) || names.is_part(name);
        self.parser.longest(self.line.slice(at..), is_known, |next| !is_sign(next))
    }

    fn character_length(&self, at: usize) -> Option<usize> {
        self.parser.longest(self.line.slice(at..), |name| self.parser.names.is_character(name), |next| !is_sign(next))
    }

    /// `2d6 + 2` and `30 yd` are one figure each.
    fn figure_end(&self, from: usize) -> usize {
        const OPERATORS: [char; 6] = ['+', '-', '−', '*', '/', '×'];
        let tokens = self.line.tokens;
        let goes_on = |at: usize| {
            let is_joined = tokens[at - 1].text.ends_with(OPERATORS) || tokens[at].text.starts_with(OPERATORS);
            let is_unit = is_figure(&tokens[at - 1]) && self.parser.names.is_unit(&tokens[at].text);
            self.signs[at].is_none() && (self.is_in_brackets[at] || is_joined || is_unit)
        };
        self.first(from + 1, |at| !goes_on(at))
    }

    fn targets(&self, mut at: usize, action: &mut ActionLine) -> Result<usize, Problem> {
        self.parser.expect(self.line.slice(at..), Expected::Character);
        if at == self.line.len() || self.signs[at].is_some() || self.marker(at) == Some(Marker::Rolls) {
            return Err(CommandError::Lacks(Wanted::Character).at(self.line.whole));
        }
        loop {
            let end = self.target_end(at);
            action.targets.push(self.parser.name_of(self.line.slice(at..end)));
            at = self.first(end, |at| !is_gap(&self.line.tokens[at]));
            let is_over = at == self.line.len() || self.marker(at).is_some() && self.character_length(at).is_none();
            if at == end || is_over {
                return Ok(at);
            }
        }
    }

    /// A number after the name of several is theirs: in `Goblin 4`, it is never an amount.
    fn target_end(&self, from: usize) -> usize {
        let tokens = self.line.tokens;
        if tokens[from].kind == TokenKind::Quoted || is_whole(&tokens[from]) && self.character_length(from).is_none() {
            return from + 1;
        }
        let is_several = tokens[from].is("all");
        let ends_name = |at: usize| {
            let token = &tokens[at];
            self.marker(at).is_some() || is_gap(token) || is_figure(token) || self.signature.has_word(&token.text)
        };
        let known = self.character_length(from).map(|length| from + length);
        let end = known.filter(|&end| end == tokens.len() || ends_name(end));
        let end = end.unwrap_or_else(|| {
            self.first(from + 1 + usize::from(is_several && self.is_plain_word(from + 1)), ends_name)
        });
        let is_number = |token: &Token| is_whole(token) || crate::command::names::range(&token.text).is_some();
        let stem = self.parser.name_of(self.line.slice(from..end)).text;
        let is_numbered = known != Some(end) && !is_several && self.parser.names.is_numbered(&stem);
        end + usize::from(is_numbered && tokens.get(end).is_some_and(is_number))
    }
}

fn add(action: &mut ActionLine, setting: Setting) -> Result<(), Problem> {
    let name = &setting.name;
    if let Some(earlier) = action.settings.iter().find(|earlier| earlier.name.text.eq_ignore_ascii_case(&name.text)) {
        return Err(CommandError::GivenTwice { name: name.text.clone() }.at(name.span).at(earlier.name.span));
    }
    action.settings.push(setting);
    Ok(())
}
