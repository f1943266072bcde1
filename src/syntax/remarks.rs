//! What follows dice and changes no figure by itself: labels, armour divisors, and `adv`. Each may stand after a
//! number that is added to the dice, so it is applied once its whole expression is known.

use super::ast::{Dice, Expr, ExprKind};
use super::readings::Offers;
use super::{Node, Rule, errors};
use crate::base::code::Code;
use crate::base::dice::{Die, Keep};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::unit;

/// A shorter word is too often one slip from a unit by chance.
const SHORTEST_SLIP: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Remark {
    kind: Kind,
    span: Span,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// In square brackets.
    Label,
    Word,
    Divisor,
    Advantage,
    /// `8d6 min 2`
    SpacedBound,
}

impl Remark {
    pub fn of(node: &Node) -> Self {
        let kind = match node.rule() {
            Rule::label | Rule::index => Kind::Label,
            Rule::divisor => Kind::Divisor,
            Rule::advantage => Kind::Advantage,
            Rule::spaced_bound => Kind::SpacedBound,
            _ => Kind::Word,
        };
        Self { kind, span: node.span() }
    }

    pub fn divisor(span: Span) -> Self {
        Self { kind: Kind::Divisor, span }
    }
}

/// Whether the square brackets after `operand` hold a label, as in `(1d8 + 3)[fire]`, and no place in a list.
pub(super) fn labels(index: &Node, operand: &mut Expr) -> bool {
    let is_a_total = matches!(operand.kind, ExprKind::Binary(..) | ExprKind::Dice(_) | ExprKind::KeptTotals(..));
    is_a_total && index.text()[1..].starts_with(char::is_alphabetic) && !operand.dice_mut().is_empty()
}

pub(super) fn apply(offers: Offers, expr: &mut Expr, remarks: &[Remark]) -> Result<(), Problem> {
    let whole = expr.span;
    let mut dice = expr.dice_mut();
    for (index, &Remark { kind, span }) in remarks.iter().enumerate() {
        let text = offers.written(span);
        if kind == Kind::Advantage {
            give_advantage(offers, &mut dice, whole, span)?;
            continue;
        }
        let Some(own) = dice.iter_mut().rfind(|dice| dice.head.start < span.start) else {
            return Err(without_dice(kind, text, span));
        };
        let label = match kind {
            Kind::Label => text[1..text.len() - 1].trim().to_owned(),
            Kind::Divisor => format!("armour divisor {text}"),
            Kind::SpacedBound => return Err(spaced_bound(offers, own.head, span)),
            _ => bare_label(offers, own.head, &remarks[index..])?.to_owned(),
        };
        own.term.label = Some(match &own.term.label {
            Some(earlier) => format!("{earlier} {label}").into(),
            None => label.into(),
        });
    }
    Ok(())
}

fn without_dice(kind: Kind, text: &str, span: Span) -> Problem {
    match kind {
        Kind::Word => errors::unknown_unit(text, span),
        Kind::Divisor => Problem::new(Code::Syntax, "an operator is missing before this bracket")
            .at(span)
            .help("to multiply, write `*`"),
        _ => Problem::new(Code::Syntax, format!("`{text}` can follow only dice")).at(span),
    }
}

/// The first of `remarks`, which is a word, if it may be a label.
fn bare_label<'a>(offers: Offers<'a>, dice: Span, remarks: &[Remark]) -> Result<&'a str, Problem> {
    let span = remarks[0].span;
    let word = offers.written(span);
    let before = offers.written(Span { end: span.start, ..dice }).trim_end();
    let lower = word.to_lowercase();
    let is_one_slip = |known: &&str| word.len() >= SHORTEST_SLIP && strsim::osa_distance(&lower, known) == 1;
    if let Some(meant) = unit::spellings().chain(["advantage", "disadvantage"]).find(is_one_slip) {
        let readings = [(format!("{before} {meant}"), ""), (format!("{before}[{word}]"), "for a label")];
        return Err(offers.refusal(dice.to(span), &format!("could have a slip for `{meant}`, or a label"), &readings));
    }
    if offers.mode.is_roll {
        return Ok(word);
    }
    let mut words = span;
    for next in remarks[1..].iter().take_while(|next| next.kind == Kind::Word) {
        if !offers.written(Span { start: words.end, end: next.span.start, ..span }).trim().is_empty() {
            break;
        }
        words = words.to(next.span);
    }
    let readings = [(format!("{before}[{}]", offers.written(words)), "for a label")];
    Err(offers.refusal(dice.to(words), "has a word that is no unit", &readings))
}

fn spaced_bound(offers: Offers, dice: Span, span: Span) -> Problem {
    let text = offers.written(span);
    let bound = text.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    let (own, opposite) = if text.to_lowercase().starts_with("mi") { ("min", "max") } else { ("max", "min") };
    let total = offers.written(Span { end: span.start, ..dice }).trim_end();
    let rest = &total[dice.range().len().min(total.len())..];
    let readings = [
        (format!("{}{own}{bound}{rest}", offers.written(dice)), "for each die"),
        (format!("{opposite}({bound}, {total})"), "for the total"),
    ];
    offers.refusal(dice.to(span), "could bound each die, or the total", &readings)
}

fn give_advantage(offers: Offers, dice: &mut [&mut Dice], whole: Span, span: Span) -> Result<(), Problem> {
    let is_better = offers.written(span).starts_with(['a', 'A']);
    let keep = if is_better { Keep::Highest(1) } else { Keep::Lowest(1) };
    let first = dice.first().map(|first| (first.head, first.term.clone()));
    let mut twenties: Vec<_> = dice.iter_mut().filter(|dice| dice.term.die == Die::Sides(20)).collect();
    if let [only] = &mut twenties[..]
        && only.term.count == 1
        && only.term.keep == Keep::All
        && only.term.counting.is_empty()
        && only.formulas.iter().all(|(parameter, _)| *parameter != crate::base::dice::Parameter::Count)
    {
        only.term.count = 2;
        only.term.keep = keep;
        return Ok(());
    }
    let mut readings = Vec::new();
    if let Some((head, mut term)) = first.filter(|(head, _)| head.end <= span.start) {
        term.count = term.count.max(2);
        term.keep = keep;
        let before = Span { end: span.start, ..whole };
        let rewritten = offers.replacing(before, head, &term.to_string());
        let after = offers.written(Span { start: span.end, ..whole.to(span) });
        readings.push((format!("{}{after}", rewritten.trim_end()), "to keep one of the dice"));
    }
    Err(offers.refusal(whole.to(span), "needs exactly one d20 to roll twice", &readings))
}
