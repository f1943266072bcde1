//! Modifiers that stand apart from their dice or are spelled out: `4d6 kh3`, `4d6 drop lowest`. Read as labels, they
//! would silently change nothing. So they are refused, with the notation that was meant.

use super::lexer::{Kind, lexemes};
use super::problems::{Ambiguity, DiceError, Meaning, Reading};
use super::{Input, Node, Rule, readings};
use crate::base::problem::Problem;
use crate::base::source::Span;

/// The refusal of a word that would be a label of the dice at `head`, in the expression at `whole`.
pub(super) fn at_word(input: Input, whole: Span, head: Span, word: Span) -> Option<Problem> {
    let modifiers = input.match_at(input.offset(word), Rule::loose_modifiers)?;
    let between = input.written(Span { start: head.end, end: word.start, ..head });
    // A correction must not start inside a bracket that it closes.
    let start = if between.contains([')', ']', '}']) { whole } else { head };
    Some(refusal(input, start, head, &modifiers))
}

/// The refusal of the modifiers in which the parser stopped, at the offset `stop`, if it did.
pub(super) fn at_error(input: Input, stop: usize) -> Option<Problem> {
    if input.mode.is_trial {
        return None;
    }
    let line_start = input.text[..stop].rfind(['\n', '\r', ';']).map_or(0, |end| end + 1);
    let mut head: Option<Span> = None;
    let mut read_to = 0;
    for lexeme in lexemes(input.text).skip_while(|lexeme| lexeme.start < line_start) {
        if lexeme.start > stop {
            break;
        }
        if lexeme.start < read_to || !matches!(lexeme.kind, Kind::Word | Kind::Mark) {
            continue;
        }
        let modifiers = head.and_then(|_| input.match_at(lexeme.start, Rule::loose_modifiers));
        if let (Some(head), Some(modifiers)) = (head, &modifiers) {
            let end = lexeme.start + modifiers.text().len();
            if stop < end && head.end < modifiers.span().start {
                return Some(refusal(input, head, head, modifiers));
            }
            read_to = end;
        }
        if let Some(dice) = input.match_at(lexeme.start, Rule::dice_head) {
            read_to = lexeme.start + dice.text().len();
            head = Some(dice.span());
        }
    }
    None
}

/// Refuses the text from `start` to the end of `modifiers`.
fn refusal(input: Input, start: Span, head: Span, modifiers: &Node) -> Problem {
    let span = Span { end: modifiers.span().end, ..start };
    if input.mode.is_trial {
        return readings::refusal(input, span, Ambiguity::DetachedModifier, Vec::new());
    }
    let dice = input.written(Span { end: head.end, ..start });
    let between = input.written(Span { start: head.end, end: modifiers.span().start, ..head }).trim_end();
    let touching: String = modifiers.children().map(|modifier| notation(&modifier)).collect();
    let advantage = match modifiers.find(Rule::loose_advantage) {
        Some(word) if word.text().starts_with(['a', 'A']) => " adv",
        Some(_) => " dis",
        None => "",
    };
    let mut offers = readings_of(input, format!("{dice}{touching}{between}{advantage}"));
    let written = modifiers.text();
    if input.match_at(input.offset(modifiers.span()), Rule::dice_head).is_some() {
        offers.push(Meaning::AddDie.written(format!("{dice}{between} + {written}")));
    } else {
        offers.push(Meaning::Label.written(format!("{dice}{between}[{written}]")));
    }
    readings::refusal(input, span, Ambiguity::DetachedModifier, offers)
}

/// `joined`, or else its own readings: `2d6 reroll 1` is `2d6r1`, which has two.
fn readings_of(input: Input, joined: String) -> Vec<Reading> {
    let again = Input { text: &joined, whole: input.whole.part(0, joined.len()), ..input };
    if let Err(problem) = super::parse_in(again)
        && let Some(DiceError::Ambiguous { readings, .. }) = problem.kind()
        && let Some(place) = problem.place()
    {
        let in_place = |reading: &Reading| reading.meaning.written(again.replacing(again.whole, place, &reading.text));
        return readings.iter().map(in_place).collect();
    }
    vec![Meaning::Modifier.written(joined)]
}

/// A modifier as it is written when it touches its dice.
fn notation(modifier: &Node) -> String {
    let mut name = String::new();
    let mut figure = String::new();
    for part in modifier.children() {
        match part.rule() {
            Rule::keeping | Rule::on_faces | Rule::sorting => name = part.text().into(),
            Rule::keep_word => name = "kh".into(),
            Rule::drop_word => name = "dl".into(),
            Rule::high_word => name = if name == "dl" { "dh" } else { "kh" }.into(),
            Rule::low_word => name = if name == "dl" { "dl" } else { "kl" }.into(),
            Rule::explode_word => name = "!".into(),
            Rule::reroll_word => name = "r".into(),
            Rule::sort_word => name = "sa".into(),
            Rule::once_word => name = if name.starts_with(['r', 'R']) { "ro" } else { "xo" }.into(),
            Rule::relation | Rule::digits | Rule::formula => figure += part.text(),
            _ => {}
        }
    }
    // `!=` would be a comparison.
    name + figure.trim_start_matches('=')
}
