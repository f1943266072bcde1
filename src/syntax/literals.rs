//! Numbers, and amounts with their units.

use super::lexer::lexemes;
use super::problems::SyntaxError;
use super::{Node, Rule};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Number, Trouble, Value, unit};

pub(super) fn number(node: &Node) -> Result<Number, Problem> {
    let problem = |trouble| Problem::of(SyntaxError::BadNumber(trouble)).at(node.span());
    if node.rule() == Rule::fraction
        && let Some(bottom) = node.children().nth(1)
    {
        return number(&node.inner())?.over(number(&bottom)?).ok_or_else(|| problem(Trouble::DivisionByZero));
    }
    Number::parse(node.text()).ok_or_else(|| problem(Trouble::Overflow))
}

pub(super) fn one_unit(node: &Node) -> Result<Value, Problem> {
    let (size, measure) = unit::named(node.text()).ok_or_else(|| unknown_unit(node.text(), node.span()))?;
    Ok(Value::Amount(size, measure))
}

pub(super) fn unknown_unit(word: &str, span: Span) -> Problem {
    Problem::of(SyntaxError::UnknownUnit { word: word.into() }).at(span).suggest(word, unit::spellings())
}

/// `3 s`, `1/2 mile`, `1 hour 30 min`.
pub(super) fn quantity(node: &Node) -> Result<Value, Problem> {
    let mut sum = amount(&node.inner())?;
    for (before, next) in node.children().zip(node.children().skip(1)) {
        sum = Arithmetic::Add.apply(&sum, &amount_after(&before, &next)?).map_err(|trouble| mixed(trouble, node))?;
    }
    Ok(sum)
}

/// Straight after hours, `m` is minutes.
fn amount_after(before: &Node, node: &Node) -> Result<Value, Problem> {
    let follows_hours = unit::named(before.child(Rule::unit).text()) == unit::named("hour");
    match unit::named("min").filter(|_| follows_hours && node.child(Rule::unit).text().eq_ignore_ascii_case("m")) {
        Some((size, measure)) => {
            let count = Value::number(number(&node.inner())?);
            Arithmetic::Multiply.apply(&count, &Value::Amount(size, measure)).map_err(|trouble| mixed(trouble, node))
        }
        None => amount(node),
    }
}

pub(super) fn amount(node: &Node) -> Result<Value, Problem> {
    let count = Value::number(number(&node.inner())?);
    let unit = one_unit(&node.child(Rule::unit))?;
    Arithmetic::Multiply.apply(&count, &unit).map_err(|trouble| mixed(trouble, node))
}

fn mixed(trouble: Trouble, node: &Node) -> Problem {
    Problem::of(SyntaxError::MixedUnits(trouble)).at(node.span())
}

/// `1,500` and `0,5 s` could each be one number or a list of two.
pub(super) fn comma_in_number(values: &Node) -> Option<Problem> {
    let text = values.text();
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let mut rest = lexemes(text);
    let first = rest.next().filter(|first| is_digits(first.text))?;
    let comma = rest.next().filter(|comma| comma.text == "," && comma.start == first.end())?;
    let second = rest.next().filter(|second| is_digits(second.text) && second.start == comma.end())?;
    let as_number = if second.text.len() == 3 {
        text.replace(',', "")
    } else if rest.next()?.text.starts_with(char::is_alphabetic) {
        text.replacen(',', ".", 1)
    } else {
        return None;
    };
    Some(Problem::of(SyntaxError::NumberOrList { written: text.into(), as_number }).at(values.span()))
}
