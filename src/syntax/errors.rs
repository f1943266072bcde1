//! Turns pest's errors into the user's terms. No name from the grammar gets past this file.

use super::lexer::{Kind, Lexeme, lexemes};
use super::problems::{Advice, Expected, SyntaxError};
use super::{Input, Rule, detached};
use crate::base::problem::{Fix, Problem};
use pest::error::{Error, ErrorVariant, InputLocation};

pub(super) fn explain(error: &Error<Rule>, input: Input) -> Problem {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return Problem::of(SyntaxError::TooDeep).at(input.whole.part(at, at));
    };
    if let Some(problem) = detached::at_error(input, at) {
        return problem;
    }
    let stop = Stop::new(input.text, at, positives);
    let span = input.whole.part(at, at + stop.found.len());
    if stop.found.is_empty()
        && let Some(open) = unclosed_brace(input.text).or(stop.expects(Rule::close).then_some(0))
    {
        return Problem::of(SyntaxError::UnclosedBrace).at(input.whole.part(open, open + 1));
    }
    if stop.is_at_unclosed_text() {
        return Problem::of(SyntaxError::UnclosedText).at(span);
    }
    let found = (!matches!(stop.found, "" | "\n" | "\r")).then(|| stop.found.into());
    let problem = Problem::of(SyntaxError::Unexpected { found, expected: stop.expected() }).at(span);
    if let Some(advice) = stop.advice() {
        return problem.help(advice);
    }
    match stop.spaced_name() {
        Some(fix) => problem.correct(fix),
        None => problem,
    }
}

/// The place where the parser stopped, and what stands around it.
struct Stop<'a> {
    text: &'a str,
    at: usize,
    /// A word, or else one character. Empty at the end of the text.
    found: &'a str,
    before: Vec<Lexeme<'a>>,
    rules: &'a [Rule],
}

impl<'a> Stop<'a> {
    fn new(text: &'a str, at: usize, rules: &'a [Rule]) -> Self {
        let rest = &text[at..];
        // `3rd` is two lexemes, and one word to a reader.
        let mut length = 0;
        for lexeme in lexemes(rest) {
            if lexeme.kind != Kind::Word || lexeme.start > length {
                break;
            }
            length = lexeme.end();
        }
        let first_character = rest.chars().next().map_or(0, char::len_utf8);
        Self { text, at, found: &rest[..length.max(first_character)], before: lexemes(&text[..at]).collect(), rules }
    }

    fn expects(&self, rule: Rule) -> bool {
        self.rules.contains(&rule)
    }

    fn expected(&self) -> Vec<Expected> {
        let mut expected: Vec<Expected> = self.rules.iter().filter_map(|&rule| describe(rule)).collect();
        if expected.contains(&Expected::Value) {
            expected.retain(|thing| !matches!(thing, Expected::Name | Expected::Text));
        }
        expected
    }

    fn is_at_unclosed_text(&self) -> bool {
        let is_unclosed = |text: Lexeme| !text.text[self.found.len()..].ends_with(['"', '“', '”']);
        matches!(self.found, "\"" | "“") && lexemes(&self.text[self.at..]).next().is_some_and(is_unclosed)
    }

    /// Joins the word that was found to the one just before it.
    fn spaced_name(&self) -> Option<Fix> {
        let first = self.before.last().filter(|last| last.kind == Kind::Word && last.end() < self.at)?;
        let are_words = first.text.ends_with(char::is_alphabetic) && self.found.starts_with(char::is_alphabetic);
        are_words.then(|| Fix {
            typed: self.text[first.start..self.at + self.found.len()].into(),
            meant: format!("{}_{}", first.text, self.found),
            is_spaced_name: true,
        })
    }

    fn advice(&self) -> Option<Advice> {
        let all: Vec<&str> = self.before.iter().map(|lexeme| lexeme.text).collect();
        let item = all.rsplit(|&text| matches!(text, "\n" | "\r" | "{" | ";")).next().unwrap_or_default();
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let first_word = lexemes(self.text).next().map(|first| first.text.to_lowercase()).unwrap_or_default();
        let is_named = matches!(first_word.as_str(), "spell" | "character" | "creature" | "test");
        let is_word = self.found.starts_with(char::is_alphabetic);
        Some(match self.found {
            "-" | "–" if matches!(item, [only] if is_number(only)) => Advice::DashedRange,
            "'" | "’" if self.text[self.at + self.found.len()..].starts_with("s ") => Advice::Possessive,
            "/" if item.ends_with(&["yes"]) => Advice::SlashedYesNo,
            "%" if item.last().is_some_and(|last| last.ends_with("100")) => Advice::Percentile,
            ":" if item.contains(&":") && item.contains(&",") => Advice::CommaBetweenFields,
            "for" if item.contains(&"=") => Advice::ChangeWithDuration,
            _ if item.ends_with(&["=", "roll"]) => Advice::RollForRolled,
            _ if is_word && (item == ["ask"] || item.ends_with(&["=", "ask"])) => Advice::AskOutsideStep,
            _ if item.starts_with(&["ask"])
                && item.contains(&":")
                && !item.contains(&"=")
                && self.expects(Rule::equals_mark) =>
            {
                Advice::AskWithoutDefault
            }
            _ if item.ends_with(&["draw"])
                && self.text[self.at..].lines().next().is_some_and(|rest| rest.contains("from "))
                && !self.expects(Rule::k_from) =>
            {
                Advice::DrawInFormula
            }
            _ if item == ["regain"] => Advice::RegainAmount,
            "'" | "‘" | "’" => Advice::SingleQuotes,
            "—" => Advice::LongDash,
            "#" => Advice::HashComment,
            "&" => Advice::Ampersand,
            "|" if !self.expects(Rule::alternative) => Advice::Bar,
            "!" => Advice::Bang,
            "%" => Advice::Percentage,
            "=" if self.expects(Rule::colon_mark) => Advice::EqualsInField,
            "=" => Advice::EqualsInComparison,
            "}" if self.at == 0 => Advice::ExtraBrace,
            _ if self.expects(Rule::text) && is_named => Advice::UnquotedName,
            _ if self.expects(Rule::colon_mark) && self.expects(Rule::text) => Advice::FieldOrPart,
            _ if self.at == 0 && self.expects(Rule::declaration) => Advice::NoDeclaration,
            _ if self.at == 0 && self.expects(Rule::member) => Advice::NoMember,
            _ if self.expects(Rule::line_end) && all.contains(&":") && is_word => Advice::UnquotedText,
            _ if self.expects(Rule::k_else) && all.contains(&"then") => Advice::MissingElse,
            _ => return None,
        })
    }
}

/// The `{` that has no `}`. Braces pair off wrongly after a missing one, so the indentation is asked which it was:
/// the first block whose lines stop being indented while it is still open.
fn unclosed_brace(text: &str) -> Option<usize> {
    struct Open {
        at: usize,
        indent: usize,
    }
    let mut open = Vec::<Open>::new();
    let mut suspect = None;
    let mut line_start = 0;
    let mut indent = None;
    for lexeme in lexemes(text) {
        if lexeme.kind == Kind::LineEnd {
            line_start = lexeme.end();
            indent = None;
            continue;
        }
        let is_first = indent.is_none();
        let indent = *indent.get_or_insert(lexeme.start - line_start);
        let is_outdented = |last: &&Open| if lexeme.text == "}" { indent < last.indent } else { indent <= last.indent };
        if is_first {
            suspect = suspect.or(open.last().filter(is_outdented).map(|last| last.at));
        }
        match lexeme.text {
            "{" => open.push(Open { at: lexeme.start, indent }),
            "}" => _ = open.pop(),
            _ => {}
        }
    }
    open.pop().map(|innermost| suspect.unwrap_or(innermost.at))
}

/// What a rule is to a reader; `None` for those that would only clutter the list.
fn describe(rule: Rule) -> Option<Expected> {
    Some(match rule {
        Rule::expression
        | Rule::parenthesis
        | Rule::values
        | Rule::labelled
        | Rule::term
        | Rule::bound
        | Rule::pattern
        | Rule::place
        | Rule::number
        | Rule::quantity
        | Rule::guard
        | Rule::only_values => Expected::Value,
        Rule::name
        | Rule::rule_set
        | Rule::targets
        | Rule::model
        | Rule::parameter
        | Rule::generator
        | Rule::trigger
        | Rule::event
        | Rule::measure
        | Rule::typed_name
        | Rule::only_rule_set => Expected::Name,
        Rule::text | Rule::refusal => Expected::Text,
        Rule::open | Rule::entries | Rule::members | Rule::statements | Rule::terms | Rule::guards | Rule::branches => {
            Expected::Token("{")
        }
        Rule::close => Expected::Token("}"),
        Rule::close_paren => Expected::Token(")"),
        Rule::close_bracket => Expected::Token("]"),
        Rule::colon_mark => Expected::Token(":"),
        Rule::equals_mark | Rule::assigner => Expected::Token("="),
        Rule::line_end | Rule::EOI => Expected::LineEnd,
        Rule::plus | Rule::minus | Rule::times | Rule::divide | Rule::power | Rule::comparison => Expected::Operator,
        Rule::domain | Rule::alternative => Expected::Type,
        Rule::condition | Rule::k_when | Rule::k_unless => Expected::Condition,
        Rule::row | Rule::branch => Expected::Row,
        Rule::k_from => Expected::Token("from"),
        Rule::entry | Rule::only_entry => Expected::Entry,
        Rule::member | Rule::only_member => Expected::Member,
        Rule::statement | Rule::only_statement => Expected::Statement,
        Rule::roll | Rule::face | Rule::only_rolls => Expected::Roll,
        Rule::k_then => Expected::Token("then"),
        Rule::k_else => Expected::Token("else"),
        Rule::k_by => Expected::Token("by"),
        Rule::k_of => Expected::Token("of"),
        Rule::k_to => Expected::Token("to"),
        Rule::k_times => Expected::Token("times"),
        Rule::k_refuse => Expected::Token("refuse"),
        Rule::k_every => Expected::Token("every"),
        Rule::k_with => Expected::Token("with"),
        Rule::k_at => Expected::Token("at"),
        Rule::k_highest => Expected::Token("highest"),
        Rule::k_ends => Expected::Token("ends"),
        Rule::k_it => Expected::Token("it"),
        _ => return None,
    })
}
