//! What follows dice and changes no figure by itself: labels, armour divisors, and `adv`. Each may stand after a
//! number that is added to the dice, so it is applied once its whole expression is known.

use super::ast::{Dice, Expr, ExprKind, UnknownUnit};
use super::problems::{Ambiguity, Meaning, SyntaxError};
use super::readings::refusal;
use super::{Input, Node, Rule, detached, literals};
use crate::base::dice::{Die, Keep, Parameter};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::unit;
use std::sync::{Arc, OnceLock};

/// A shorter word is too often one slip from a unit by chance.
const SHORTEST_SLIP: usize = 5;

pub(super) struct Remark {
    kind: Kind,
    span: Span,
    /// For a word that may yet be a unit: where what is wrong with it waits.
    verdict: Option<Arc<OnceLock<Problem>>>,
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
        Self { kind, span: node.span(), verdict: None }
    }

    pub fn unit(unit: &UnknownUnit) -> Self {
        Self { kind: Kind::Word, span: unit.name.span, verdict: Some(unit.otherwise.clone()) }
    }

    pub fn divisor(span: Span) -> Self {
        Self { kind: Kind::Divisor, span, verdict: None }
    }
}

/// Whether the square brackets after `operand` hold a label, as in `(1d8 + 3)[fire]`, and no place in a list.
pub(super) fn labels(index: &Node, operand: &mut Expr) -> bool {
    let is_a_total = matches!(operand.kind, ExprKind::Binary(..) | ExprKind::Dice(_) | ExprKind::KeptTotals(..));
    is_a_total && index.text()[1..].starts_with(char::is_alphabetic) && !operand.dice_mut().is_empty()
}

pub(super) fn apply(input: Input, expr: &mut Expr, remarks: &[Remark]) -> Result<(), Problem> {
    let whole = expr.span;
    let mut dice = expr.dice_mut();
    for (index, remark) in remarks.iter().enumerate() {
        match (apply_first(input, &mut dice, whole, &remarks[index..]), &remark.verdict) {
            (Err(problem), Some(verdict)) => _ = verdict.set(problem),
            (applied, _) => applied?,
        }
    }
    Ok(())
}

fn apply_first(input: Input, dice: &mut [&mut Dice], whole: Span, remarks: &[Remark]) -> Result<(), Problem> {
    let Remark { kind, span, .. } = remarks[0];
    let text = input.written(span);
    if kind == Kind::Advantage {
        return give_advantage(input, dice, whole, span);
    }
    let Some(own) = dice.iter_mut().rfind(|dice| dice.head.start < span.start) else {
        return Err(without_dice(kind, text, span));
    };
    let label = match kind {
        Kind::Label => text[1..text.len() - 1].trim().to_owned(),
        Kind::Divisor => format!("armour divisor {text}"),
        Kind::SpacedBound => return Err(spaced_bound(input, own.head, span)),
        _ => bare_label(input, whole, own.head, remarks)?.to_owned(),
    };
    own.term.label = Some(match &own.term.label {
        Some(earlier) => format!("{earlier} {label}").into(),
        None => label.into(),
    });
    Ok(())
}

fn without_dice(kind: Kind, text: &str, span: Span) -> Problem {
    match kind {
        Kind::Word => literals::unknown_unit(text, span),
        Kind::Divisor => Problem::of(SyntaxError::MissingOperator).at(span),
        _ => Problem::of(SyntaxError::FollowsOnlyDice { written: text.into() }).at(span),
    }
}

/// The first of `remarks`, which is a word, if it may be a label.
fn bare_label<'a>(input: Input<'a>, whole: Span, dice: Span, remarks: &[Remark]) -> Result<&'a str, Problem> {
    let span = remarks[0].span;
    let word = input.written(span);
    let before = input.written(Span { end: span.start, ..dice }).trim_end();
    let lower = word.to_lowercase();
    let is_one_slip = |known: &&str| word.len() >= SHORTEST_SLIP && strsim::osa_distance(&lower, known) == 1;
    if let Some(meant) = unit::spellings().chain(["advantage", "disadvantage"]).find(is_one_slip) {
        let readings = [
            Meaning::Evident.written(format!("{before} {meant}")),
            Meaning::Label.written(format!("{before}[{word}]")),
        ];
        return Err(refusal(input, dice.to(span), Ambiguity::Slip { meant }, readings));
    }
    if let Some(problem) = detached::at_word(input, whole, dice, span) {
        return Err(problem);
    }
    if input.mode.is_roll {
        return Ok(word);
    }
    let mut words = span;
    for next in remarks[1..].iter().take_while(|next| next.kind == Kind::Word) {
        if !input.written(Span { start: words.end, end: next.span.start, ..span }).trim().is_empty() {
            break;
        }
        words = words.to(next.span);
    }
    let readings = [Meaning::Label.written(format!("{before}[{}]", input.written(words)))];
    Err(refusal(input, dice.to(words), Ambiguity::BareWord, readings))
}

fn spaced_bound(input: Input, dice: Span, span: Span) -> Problem {
    let text = input.written(span);
    let bound = text.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    let is_least = text.to_lowercase().starts_with("mi");
    let own = if is_least { "min" } else { "max" };
    let opposite = if is_least { "max" } else { "min" };
    let total = input.written(Span { end: span.start, ..dice }).trim_end();
    let rest = &total[dice.range().len().min(total.len())..];
    let readings = [
        Meaning::EachDie.written(format!("{}{own}{bound}{rest}", input.written(dice))),
        Meaning::Total.written(format!("{opposite}({bound}, {total})")),
    ];
    refusal(input, dice.to(span), Ambiguity::SpacedBound, readings)
}

fn give_advantage(input: Input, dice: &mut [&mut Dice], whole: Span, span: Span) -> Result<(), Problem> {
    let is_better = input.written(span).starts_with(['a', 'A']);
    let keep = if is_better { Keep::Highest(1) } else { Keep::Lowest(1) };
    let first = dice.first().map(|first| (first.head, first.term.clone()));
    let mut twenties: Vec<_> = dice.iter_mut().filter(|dice| dice.term.die == Die::Sides(20)).collect();
    if let [only] = &mut twenties[..]
        && only.term.count == 1
        && only.term.keep == Keep::All
        && only.term.counting.is_empty()
        && only.formulas.iter().all(|(parameter, _)| *parameter != Parameter::Count)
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
        let rewritten = input.replacing(before, head, &term.to_string());
        let after = input.written(Span { start: span.end, ..whole.to(span) });
        readings.push(Meaning::KeepOne.written(format!("{}{after}", rewritten.trim_end())));
    }
    Err(refusal(input, whole.to(span), Ambiguity::Advantage, readings))
}
