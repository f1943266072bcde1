//! Turns a command that a decision stopped into a question, with the text that will carry its answer.

use crate::base::source::Span;
use crate::command;
use crate::engine::{Fault, Outcome};
use crate::game::Game;
use crate::query::decision::Stopped;
use crate::render;
use crate::report::{Decision, Report};

/// `text` is the command, at `span`. Any other fault is given back.
pub(super) fn question(game: &Game, fault: Box<Fault>, text: &str, span: Span) -> Outcome<Report> {
    let Some(Stopped { decision, open, untyped_rolls }) = fault.problem.kind() else { return Err(fault) };
    let mut decision = Decision { receipt: render::worded_receipt(decision.receipt.clone()), ..decision.clone() };
    // Further dice are added at the end, so the rolls are moved there.
    let rolls = command::place_of_rolls(text, span, game)?;
    let tail = if text[rolls.end..].trim_start().starts_with("//") { "" } else { &text[rolls.end..] };
    let end = rolls.start + tail.len();
    let text = [&text[..rolls.start], tail, &text[rolls.clone()]].concat();
    let offset = |byte: u32| match (byte - span.start) as usize {
        later if later > rolls.start => later - rolls.len(),
        earlier => earlier,
    };
    // A `?` stays at the end of the list, so that a further asking is asked too.
    (decision.before, decision.after) = match open {
        Some(open) => {
            let rest = if open.is_last { ", ?" } else { "" };
            (text[..offset(open.span.start)].into(), format!("{rest}{}", &text[offset(open.span.end)..]))
        }
        None => (format!("{} {}=", &text[..end], decision.input.name), format!(", ?{}", &text[end..])),
    };
    let has_rolls = !rolls.is_empty();
    decision.before_rolls = format!("{}{}", if has_rolls { ", " } else { " rolled " }, "_, ".repeat(*untyped_rolls));
    Ok(Report::Decision(Box::new(decision)))
}
