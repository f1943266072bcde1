//! Parse errors in the user's words. No name from the grammar gets past this file.

use super::lexer::{Kind, lexemes};
use super::{Node, Rule};
use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use pest::error::{Error, ErrorVariant, InputLocation};

pub(super) fn too_deep(span: Span) -> Problem {
    Problem::new(Code::Limit, format!("this is nested past the limit of {} levels", limits::NESTING)).at(span)
}

pub(super) fn unknown_unit(word: &str, span: Span) -> Problem {
    Problem::new(Code::UnknownUnit, format!("`{word}` is not a unit"))
        .at(span)
        .help("the units are s, min, hour, day, week, month and year; ft, yd, m, km and mile")
        .suggest(word, crate::base::value::unit::spellings())
}

/// `1,500` and `0,5` could each be one number or a list of two.
pub(super) fn comma_in_number(text: &str, span: Span) -> Option<Problem> {
    let (units, rest) = text.split_once(',')?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let is_number = !units.is_empty() && units.bytes().all(|byte| byte.is_ascii_digit());
    let joined = match digits {
        3 => text.replace(',', ""),
        1.. if rest[digits..].trim_start().starts_with(char::is_alphabetic) => text.replacen(',', ".", 1),
        _ => return None,
    };
    let problem = Problem::new(Code::AmbiguousNumber, format!("`{text}` could be one number or a list")).at(span);
    is_number
        .then(|| problem.help(format!("write `{joined}` for one number, or `{}` for a list", text.replace(',', ", "))))
}

/// In `a otherwise 0 + 2`, readers disagree on whether the 2 is always added.
pub(super) fn sum_after_otherwise(expression: &Node) -> Option<Problem> {
    let mut is_fallback = false;
    let operator = expression.children().find(|child| {
        match child.rule() {
            Rule::k_otherwise => is_fallback = true,
            Rule::k_and | Rule::k_or | Rule::comparison | Rule::k_is | Rule::is_not | Rule::is_in | Rule::not_in => {
                is_fallback = false
            }
            _ => {}
        }
        is_fallback && matches!(child.rule(), Rule::plus | Rule::minus | Rule::times)
    })?;
    let sign = operator.text();
    let problem =
        Problem::new(Code::Ambiguous, format!("this `{sign}` could belong to the `otherwise`, or come after it"));
    Some(problem.at(operator.span()).help(format!("write `(a otherwise b) {sign} c`, or `a otherwise (b {sign} c)`")))
}

pub(super) fn explain(error: &Error<Rule>, text: &str, whole: Span) -> Problem {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else { return too_deep(whole.part(at, at)) };
    let rest = &text[at..];
    let word = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
    let found = &rest[..if word > 0 { word } else { rest.chars().next().map_or(0, char::len_utf8) }];
    let span = whole.part(at, at + found.len());
    if found.is_empty() && positives.contains(&Rule::close) || unclosed_brace(text).is_some() && found.is_empty() {
        let open = unclosed_brace(text).unwrap_or(0);
        return Problem::new(Code::Syntax, "this `{` is never closed")
            .at(whole.part(open, open + 1))
            .help("add the missing `}`");
    }
    let mut expected: Vec<String> = positives.iter().filter_map(|&rule| describe(rule)).collect();
    expected.sort();
    expected.dedup();
    if expected.iter().any(|thing| thing == A_VALUE) {
        expected.retain(|thing| thing != "a name" && thing != "text in double quotes");
    }
    let message = match found {
        "" | "\n" | "\r" => "this line stops too soon".into(),
        "\"" | "“" if rest.lines().next().is_some_and(|line| line.matches(['"', '“', '”']).count() == 1) => {
            return Problem::new(Code::Syntax, "this text is never closed")
                .at(span)
                .help("end it with `\"` on the same line");
        }
        _ => format!("`{found}` cannot stand here"),
    };
    let label = match expected.len() {
        1..=5 => format!("expected {}", series(expected, "or")),
        _ => String::new(),
    };
    let problem = Problem::new(Code::Syntax, message).mark(span, label);
    match (advice(found, text, at, positives), two_words(text, at, found)) {
        (Some(advice), _) => problem.help(advice),
        (None, Some(typed)) => {
            let joined = typed.split_whitespace().collect::<Vec<_>>().join("_");
            problem.correct(crate::base::problem::Fix { typed: typed.into(), meant: joined, is_spaced_name: true })
        }
        (None, None) => problem,
    }
}

/// The word `found`, with the word that stands just before it on its line.
fn two_words<'t>(text: &'t str, at: usize, found: &str) -> Option<&'t str> {
    let before = text[..at].trim_end_matches([' ', '\t']);
    let are_words = found.starts_with(char::is_alphabetic) && before.ends_with(char::is_alphabetic);
    let start = before.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
    (are_words && before.len() < at).then(|| &text[start..at + found.len()])
}

/// Braces pair off wrongly after a missing one, so the indentation is asked which it was.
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

fn advice(found: &str, text: &str, at: usize, expected: &[Rule]) -> Option<String> {
    let first_word = text.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    let (before, after) = (text[..at].trim_end(), &text[at + found.len()..]);
    let line = before.rsplit(['\n', '{', ';']).next().unwrap_or_default().trim_start();
    let advice = match found {
        "-" | "–" if !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_digit()) => {
            "a range is written with two dots, as in `1..2`"
        }
        "'" | "’" if after.starts_with("s ") => "a field is read with a dot, as in `target.hits`",
        "/" if before.ends_with("yes") => "the type is written `yes_no`",
        "%" if before.ends_with("100") => "percentile dice are `d100` or `d%`",
        ":" if line.contains(':') && line.contains(',') => "`;` or a new line ends a field; a comma makes a list",
        "for" if line.contains('=') => {
            "a change lasts as long as its spell: write `until it ends`, and give the spell a `duration`"
        }
        _ if before.ends_with("= roll") => "write `rolled`, as in `let roll = rolled 1d20`",
        _ if line == "regain" => "one point is regained at a time: for two an hour, write `regain NAME every 30 min`",
        "'" | "‘" | "’" => "text goes in double quotes, as in \"Fire\"",
        "—" => "this is a long dash; a minus is `-`",
        "#" => "a comment starts with `//`",
        "&" => "write `and`",
        "|" if !expected.contains(&Rule::alternative) => "write `or`",
        "!" => "write `not`",
        "%" => "write a fraction, such as `1/2`",
        "=" if expected.contains(&Rule::colon_mark) => "a field is written `name: value`",
        "=" => "to compare two things, write `is` or `==`",
        "}" if at == 0 => "there is one `}` too many",
        _ if expected.contains(&Rule::text) && matches!(&*first_word, "spell" | "character" | "creature" | "test") => {
            "the name goes in double quotes, as in `spell \"Light\" { ... }`"
        }
        _ if expected.contains(&Rule::colon_mark) && expected.contains(&Rule::text) => {
            "a field is written `name: value`, and a part `kind \"Name\": value`"
        }
        _ if at == 0 && expected.contains(&Rule::declaration) => {
            "a file holds `use`, `spell`, `character`, `creature`, `amend`, `test`, `rules`, `system` and `variant`; a comment starts with `//`"
        }
        _ if at == 0 && expected.contains(&Rule::member) => {
            "a rule is written `name = value`, and a field `name: type = default`"
        }
        _ if expected.contains(&Rule::line_end)
            && text[..at].contains(':')
            && found.starts_with(char::is_alphabetic) =>
        {
            "text goes in double quotes, and a new line or `;` ends a field"
        }
        _ if expected.contains(&Rule::k_else) && text.contains(" then ") => "`if ... then ...` needs an `else`",
        _ => return None,
    };
    Some(advice.into())
}

const A_VALUE: &str = "a value";

/// What a rule is to a reader; `None` for those that would only clutter the list.
fn describe(rule: Rule) -> Option<String> {
    use Rule::*;
    let words = match rule {
        expression | parenthesis | values | labelled | term | bound | pattern | place | number | quantity | guard
        | only_values => A_VALUE,
        name | rule_set | targets | model | parameter | generator | trigger | only_rule_set => "a name",
        text | refusal => "text in double quotes",
        open | entries | members | statements | terms | guards => "`{`",
        close => "`}`",
        close_paren => "`)`",
        close_bracket => "`]`",
        colon_mark => "`:`",
        equals_mark | assigner => "`=`",
        line_end | EOI => "the end of the line",
        plus | minus | times | divide | power | comparison => "an operator",
        domain | alternative => "a type, such as `whole`, `1..5` or `low | high`",
        condition | k_when | k_unless => "`when` or `unless`",
        row => "a row such as `1..3: 2`",
        entry | only_entry => "a field such as `cost: 3`",
        member | only_member => "a rule or a field",
        statement | only_statement => "something to do, such as `caster.hits -= 1`",
        roll | face | only_rolls => "a total such as `9`, or faces such as `[3, 4, 2]`",
        k_then | k_else | k_by | k_of | k_to | k_times | k_refuse | k_every | k_with | k_at | k_highest | k_ends
        | k_it => {
            return Some(format!("`{}`", format!("{rule:?}").trim_start_matches("k_")));
        }
        _ => return None,
    };
    Some(words.into())
}
