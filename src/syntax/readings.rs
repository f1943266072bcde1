//! Dice notation that other tools and books read in different ways. Each refusal offers every reading, rewritten
//! from the user's own text.

use super::ast::Expr;
use super::{Mode, Node, Rule, lexer};
use crate::base::code::Code;
use crate::base::dice::{Keep, Term, words};
use crate::base::problem::Problem;
use crate::base::source::Span;

/// The text being parsed, for rewriting it.
#[derive(Clone, Copy)]
pub(super) struct Offers<'a> {
    pub text: &'a str,
    pub whole: Span,
    pub mode: Mode,
}

/// A rewriting, and what it means.
pub(super) type Reading = (String, &'static str);

impl<'a> Offers<'a> {
    pub fn written(self, span: Span) -> &'a str {
        let start = (span.start - self.whole.start) as usize;
        &self.text[start..start + span.range().len()]
    }

    /// All that follows `span`.
    pub fn after(self, span: Span) -> &'a str {
        &self.text[(span.end - self.whole.start) as usize..]
    }

    /// The text of `whole`, with `part` of it replaced.
    pub fn replacing(self, whole: Span, part: Span, with: &str) -> String {
        let before = self.written(Span { end: part.start, ..whole });
        let after = self.written(Span { start: part.end, ..whole });
        format!("{before}{with}{after}")
    }

    /// The refusal of the text at `span`, with those of `readings` that would be accepted in its place.
    pub fn refusal(self, span: Span, why: &str, readings: &[Reading]) -> Problem {
        let problem = Problem::new(Code::AmbiguousDice, format!("`{}` {why}", self.written(span))).at(span);
        if self.mode.is_trial {
            return problem;
        }
        let trial = Mode { is_trial: true, ..self.mode };
        let is_accepted = |text: &str| super::parse_in(trial, text, span.part(0, text.len())).is_ok();
        let accepted = readings.iter().filter(|(text, _)| is_accepted(text));
        let offers: Vec<String> =
            accepted.map(|(text, meaning)| format!("`{text}` {meaning}").trim_end().into()).collect();
        match offers.len() {
            0 => problem.help("`help dice` has the notation"),
            _ => problem.help(format!("write {}", offers.join(", or "))),
        }
    }
}

/// The faces that `relation` and `face` name, read strictly.
pub(super) fn faces_named(relation: &str, face: i64) -> (i64, i64) {
    match relation {
        ">=" | "≥" => (face, i64::MAX),
        "<=" | "≤" => (i64::MIN, face),
        ">" => (face.saturating_add(1), i64::MAX),
        "<" => (i64::MIN, face.saturating_sub(1)),
        _ => (face, face),
    }
}

/// `10d10>=7` or `6d6=6`: a count of faces in some tools, and a comparison of the total in others.
pub(super) fn count_or_comparison(offers: Offers, dice: Span, whole: Span, relation: &str, face: i64) -> Problem {
    let dice = offers.written(dice);
    let faces = words::dotted(faces_named(relation, face));
    let sign = if relation == "=" { "==" } else { relation };
    let readings = [
        (format!("{dice} counting {faces}"), "to count the dice that show it"),
        (format!("{dice} {sign} {face}"), "to compare their total"),
    ];
    offers.refusal(whole, "could count faces, or compare the total", &readings)
}

/// What touches the end of a term, and would be part of it in another tool.
pub(super) fn touching(offers: Offers, head: Span, term: &Term, has_several: bool, has_sides: bool) -> Option<Problem> {
    const SIGNS: [&str; 10] = [">=", "<=", "==", "!=", ">", "<", "≥", "≤", "x", "X"];
    let rest = offers.after(head);
    let sign = SIGNS.into_iter().find(|sign| rest.starts_with(sign))?;
    let number = &rest[sign.len()..];
    let digits = number.bytes().take_while(u8::is_ascii_digit).count();
    let goes_on = |after: &str| {
        let is_decimal = after.strip_prefix('.').is_some_and(|decimals| decimals.starts_with(char::is_numeric));
        is_decimal || after.starts_with(['d', 'D'])
    };
    let face: i64 = number[..digits].parse().ok().filter(|_| !goes_on(&number[digits..]))?;
    let whole = Span { end: head.end + (sign.len() + digits) as u32, ..head };
    let dice = offers.written(head);
    match sign {
        "x" | "X" if has_sides && face == term.die.sides() => {
            let readings = [(format!("{dice} * {face}"), "to multiply"), (format!("{dice}!"), "to explode")];
            Some(offers.refusal(whole, "could multiply, or explode as in Foundry", &readings))
        }
        "x" | "X" => None,
        _ if !term.die.shows(face) => None,
        "!=" => {
            let readings =
                [(format!("{dice}!{face}"), "to explode"), (format!("{dice} is not {face}"), "to compare the total")];
            Some(offers.refusal(whole, "could explode, or compare the total", &readings))
        }
        _ if has_several && term.counting.is_empty() => Some(count_or_comparison(offers, head, whole, sign, face)),
        _ => None,
    }
}

/// Whether more than one die makes up the total.
pub(super) fn keeps_several(term: &Term, count_is_known: bool) -> bool {
    match term.keep {
        _ if count_is_known => term.keep.of(term.count).0 > 1,
        Keep::Highest(kept) | Keep::Lowest(kept) => kept > 1,
        Keep::All | Keep::DropHighest(_) | Keep::DropLowest(_) => true,
    }
}

/// `%` and `vs`, which the grammar reads only for this.
pub(super) fn foreign_operator(offers: Offers, expression: &Node) -> Option<Problem> {
    let operator = expression.children().find(|child| matches!(child.rule(), Rule::percent | Rule::k_vs))?;
    let whole = expression.code_span();
    let before = offers.written(Span { end: operator.span().start, ..whole }).trim_end();
    let after = offers.written(Span { start: operator.span().end, ..whole }).trim_start();
    let with = |sign: &str| format!("{before} {sign} {after}");
    Some(match operator.rule() {
        Rule::percent => {
            offers.refusal(whole, "has a `%`, which is no operator", &[(with("mod"), "for the remainder")])
        }
        _ => {
            let readings = [(with("<="), "to roll under"), (with(">="), "to roll over")];
            offers.refusal(whole, "does not say whether to roll under or over", &readings)
        }
    })
}

/// `8d6//2`: a comment here, and a division in Avrae.
pub(super) fn double_slash(offers: Offers, node: &Node, expr: &mut Expr) -> Option<Problem> {
    let text = node.pair.as_str();
    if !text.contains("//") || expr.dice_mut().is_empty() {
        return None;
    }
    let comment = lexer::lexemes(text).find(|lexeme| lexeme.kind == lexer::Kind::Comment)?;
    let (dice, divisor) = (&text[..comment.start], comment.text[2..].trim_end());
    if dice.ends_with(char::is_whitespace) || !divisor.starts_with(|next: char| next.is_ascii_digit() || next == '(') {
        return None;
    }
    let readings =
        [(format!("round_down({dice} / {divisor})"), "to divide"), (format!("{dice} //{divisor}"), "for a comment")];
    Some(offers.refusal(
        node.span().part(0, dice.len() + 2 + divisor.len()),
        "could divide, or start a comment",
        &readings,
    ))
}
