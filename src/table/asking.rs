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
    let end = command::end_of_settings(text, span, game)?;
    let offset = |byte: u32| (byte - span.start) as usize;
    // A `?` stays at the end of the list, so that a further asking is asked too.
    (decision.before, decision.after) = match open {
        Some(open) => {
            let rest = if open.is_last { ", ?" } else { "" };
            (text[..offset(open.span.start)].into(), format!("{rest}{}", &text[offset(open.span.end)..]))
        }
        None => (format!("{} {}=", &text[..end], decision.input.name), format!(", ?{}", &text[end..])),
    };
    let has_rolls = text[end..].split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("rolled"));
    decision.before_rolls = format!("{}{}", if has_rolls { ", " } else { " rolled " }, "_, ".repeat(*untyped_rolls));
    Ok(Report::Decision(Box::new(decision)))
}
