//! Dice notation that other tools and books read in different ways. Each refusal offers every reading, rewritten
//! from the user's own text.

use super::ast::Expr;
use super::problems::{Ambiguity, DiceError, Meaning, Reading};
use super::{Input, Mode, Node, Rule, lexer};
use crate::base::dice::{Keep, Term, words};
use crate::base::problem::Problem;
use crate::base::source::Span;

/// The refusal of the text at `span`, with those of `readings` that would be accepted in its place.
pub(super) fn refusal(
    input: Input,
    span: Span,
    why: Ambiguity,
    readings: impl IntoIterator<Item = Reading>,
) -> Problem {
    let mode = Mode { is_trial: true, ..input.mode };
    let is_accepted =
        |Reading { text, .. }: &Reading| super::parse_in(Input { text, whole: span.part(0, text.len()), mode }).is_ok();
    let readings = if input.mode.is_trial { Vec::new() } else { readings.into_iter().filter(is_accepted).collect() };
    Problem::of(DiceError::Ambiguous { written: input.written(span).into(), why, readings }).at(span)
}

/// `d66` and `2d666`, whose `sides` are digits in books. `is_plain` if they have no modifier, and a fixed count.
pub(super) fn digit_dice(input: Input, head: Span, sides: Span, is_plain: bool) -> Problem {
    let digits = input.written(sides);
    let mut readings = Vec::new();
    if is_plain {
        // The tens of two d66 are ten times 2d6, and their units another 2d6.
        let dice = input.replacing(head, sides, "6");
        let hundreds = if digits == "666" { format!("100 * {dice} + ") } else { String::new() };
        let sum = format!("{hundreds}10 * {dice} + {dice}");
        let binds_tighter = |neighbour: Option<lexer::Lexeme>| {
            neighbour
                .is_some_and(|lexeme| lexeme.text == "mod" || lexeme.text.starts_with(['*', '×', 'x', '/', '÷', '^']))
        };
        let before = lexer::lexemes(input.before(head).rsplit('\n').next().unwrap_or_default()).last();
        let is_subtracted = before.is_some_and(|lexeme| matches!(lexeme.text, "-" | "−" | "–"));
        let needs_brackets =
            is_subtracted || binds_tighter(before) || binds_tighter(lexer::lexemes(input.after(head)).next());
        readings.push(Meaning::DiePerDigit.written(if needs_brackets { format!("({sum})") } else { sum }));
    }
    readings.push(Meaning::OneLargeDie.written(input.replacing(head, sides, &format!("[1..{digits}]"))));
    refusal(input, head, Ambiguity::DigitDice, readings)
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
pub(super) fn count_or_comparison(input: Input, dice: Span, whole: Span, relation: &str, face: i64) -> Problem {
    let dice = input.written(dice);
    let faces = words::dotted(faces_named(relation, face));
    let sign = if relation == "=" { "==" } else { relation };
    let readings = [
        Meaning::CountShowing.written(format!("{dice} counting {faces}")),
        Meaning::CompareTheirTotal.written(format!("{dice} {sign} {face}")),
    ];
    refusal(input, whole, Ambiguity::CountOrComparison, readings)
}

/// What touches the end of a term, and would be part of it in another tool.
pub(super) fn touching(input: Input, head: Span, term: &Term, has_several: bool, has_sides: bool) -> Option<Problem> {
    const SIGNS: [&str; 10] = [">=", "<=", "==", "!=", ">", "<", "≥", "≤", "x", "X"];
    let rest = input.after(head);
    let sign = SIGNS.into_iter().find(|sign| rest.starts_with(sign))?;
    let number = &rest[sign.len()..];
    let digits = number.bytes().take_while(u8::is_ascii_digit).count();
    let goes_on = |after: &str| {
        let is_decimal = after.strip_prefix('.').is_some_and(|decimals| decimals.starts_with(char::is_numeric));
        is_decimal || after.starts_with(['d', 'D'])
    };
    let face: i64 = number[..digits].parse().ok().filter(|_| !goes_on(&number[digits..]))?;
    let whole = Span { end: head.end + (sign.len() + digits) as u32, ..head };
    let dice = input.written(head);
    match sign {
        "x" | "X" if has_sides && face == term.die.sides() => {
            let readings =
                [Meaning::Multiply.written(format!("{dice} * {face}")), Meaning::Explode.written(format!("{dice}!"))];
            Some(refusal(input, whole, Ambiguity::MultiplyOrExplode, readings))
        }
        "x" | "X" => None,
        _ if !term.die.shows(face) => None,
        "!=" => {
            let readings = [
                Meaning::Explode.written(format!("{dice}!{face}")),
                Meaning::CompareTotal.written(format!("{dice} is not {face}")),
            ];
            Some(refusal(input, whole, Ambiguity::ExplodeOrComparison, readings))
        }
        _ if has_several && term.counting.is_empty() => Some(count_or_comparison(input, head, whole, sign, face)),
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
pub(super) fn foreign_operator(input: Input, expression: &Node) -> Option<Problem> {
    let operator = expression.children().find(|child| matches!(child.rule(), Rule::percent | Rule::k_vs))?;
    let whole = expression.code_span();
    let before = input.written(Span { end: operator.span().start, ..whole }).trim_end();
    let after = input.written(Span { start: operator.span().end, ..whole }).trim_start();
    let with = |sign: &str| format!("{before} {sign} {after}");
    Some(match operator.rule() {
        Rule::percent => refusal(input, whole, Ambiguity::Percent, [Meaning::Remainder.written(with("mod"))]),
        _ => {
            let readings = [Meaning::RollUnder.written(with("<=")), Meaning::RollOver.written(with(">="))];
            refusal(input, whole, Ambiguity::Versus, readings)
        }
    })
}

/// `8d6//2`: a comment here, and a division in Avrae.
pub(super) fn double_slash(input: Input, node: &Node, expr: &mut Expr) -> Option<Problem> {
    let text = node.pair.as_str();
    if !text.contains("//") || expr.dice_mut().is_empty() {
        return None;
    }
    let comment = lexer::lexemes(text).find(|lexeme| lexeme.kind == lexer::Kind::Comment)?;
    let dice = &text[..comment.start];
    let divisor = comment.text[2..].trim_end();
    if dice.ends_with(char::is_whitespace) || !divisor.starts_with(|next: char| next.is_ascii_digit() || next == '(') {
        return None;
    }
    let readings = [
        Meaning::Divide.written(format!("round_down({dice} / {divisor})")),
        Meaning::Comment.written(format!("{dice} //{divisor}")),
    ];
    Some(refusal(input, node.span().part(0, dice.len() + 2 + divisor.len()), Ambiguity::DivisionOrComment, readings))
}
