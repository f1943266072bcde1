//! The commands that play: actions, quotes, rolls, waiting, and ending spells.

use super::error::{Attempt, Trouble};
use super::line::Line;
use super::running::Wanted;
use super::{Last, Receipt, ReceiptLine, Report, Table, receipt};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{Number, Value, Word, unit};
use crate::compile::command::{Context, Place};
use crate::engine::{Call, Note, Outcome, Run};
use crate::ir::Shape;
use std::sync::Arc;

impl Table {
    /// Runs `work` in a fresh frame, which becomes the last action's only if all goes well.
    fn in_new_frame<T>(&mut self, work: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        let earlier = std::mem::take(&mut self.machine.frame);
        let outcome = work(self);
        match outcome {
            Ok(_) => self.last = Last::Action,
            Err(_) => self.machine.frame = earlier,
        }
        outcome
    }

    pub(super) fn act(&mut self, line: Line) -> Attempt<Report> {
        let (line, rolls) = self.rolled(line)?;
        let call = self.parse_call(line)?;
        self.in_new_frame(|table| {
            table.recorded_turn(line.whole, rolls, |run| {
                run.perform(&call).map_err(|mut fault| {
                    let lacks_target = run.program()[call.action].targets.is_some() && call.targets.items().is_empty();
                    if lacks_target && fault.kind == crate::engine::FaultKind::MetNone {
                        fault.problem.set_help("no target was named; add `on NAME`");
                    }
                    fault
                })?;
                let offered = run.machine.notes.iter().flatten().filter_map(|note| {
                    if let Note::Offered(action, goal) = note { Some((*action, *goal)) } else { None }
                });
                let offers = offered
                    .collect::<Vec<_>>()
                    .into_iter()
                    .map(|(action, goal)| super::offers::nearest_fits(run, call.caster, action, goal));
                let offers = offers.collect::<Outcome<Vec<_>>>()?.concat();
                Ok(Receipt { offers, ..describe(run, &call, false)? })
            })
        })
    }

    pub(super) fn quote(&mut self, line: Line) -> Attempt<Report> {
        if let Some(design) = self.try_part(line) {
            return design;
        }
        let (line, rolls) = self.rolled(line)?;
        let call = self.parse_call(line)?;
        self.in_new_frame(|table| {
            let mut run = table.run();
            run.begin(&call)?;
            Ok(Receipt {
                unused_rolls: rolls.iter().map(ToString::to_string).collect(),
                ..describe(&mut run, &call, true)?
            }
            .into())
        })
    }

    pub(super) fn roll(&mut self, line: Line) -> Attempt<Report> {
        let (line, label) = line.cut_label();
        let (line, rolls) = self.rolled(line)?;
        let mut dice = self.dice(line)?;
        if let (Some(label), Some(last)) = (label, dice.dice_mut().pop()) {
            let labels = [last.term.label.as_deref().unwrap_or_default(), self.text(label).trim()];
            last.term.label = Some(labels.join(" ").trim().into()).filter(|label: &Arc<str>| !label.is_empty());
        }
        let checked = self.checker(self.context()?).roll(&dice)?;
        let (headline, mut total) = (format!("roll {}", self.text(line.span())), Value::None);
        let report = self.recorded_turn(line.whole, rolls, |run| {
            run.reserve_locals(checked.locals);
            total = run.evaluate(&checked.value.expr)?;
            let rolls = receipt::take_rolls(run, |_| true);
            let line = ReceiptLine {
                name: "total".into(),
                value: super::Datum::of(run, &total),
                rolls,
                ..ReceiptLine::default()
            };
            Ok(Receipt { headline, lines: vec![line], ..Receipt::default() })
        })?;
        self.last = Last::Roll(total, checked.value.ty);
        Ok(report)
    }

    pub(super) fn duration(&self, line: Line) -> Attempt<Number> {
        let line = line.after("for").unwrap_or(line);
        let context = Context {
            about: Some((Word::new("length"), "the wait".into())),
            ..Context::new(self.system()?, Place::Constant)
        };
        let time =
            self.checker(context).constant(&self.expression(line, "a length of time")?, &Shape::DURATION.into())?;
        time.amount().filter(|&time| time >= Number::ZERO).ok_or_else(|| {
            Trouble::refused(
                Problem::new(Code::OutOfRange, format!("the clock cannot go back, and this is {time}"))
                    .help("`undo` takes back a wait"),
            )
        })
    }

    pub(super) fn wait(&mut self, line: Line, resting: bool) -> Attempt<Report> {
        let (line, rolls) = self.rolled(line)?;
        let time = (!line.is_empty()).then(|| self.duration(line)).transpose()?;
        self.turn(line.whole, rolls, |run| {
            let before = run.state().clock();
            match time {
                Some(time) => run.pass(time, resting)?,
                None => run.pass_to_next(resting)?,
            }
            let now = run.state().clock();
            let passed = Value::seconds(now.minus(before).unwrap_or(now));
            Ok(format!("Everyone {} {passed}, until {}", if resting { "rests" } else { "waits" }, unit::moment(now)))
        })
    }

    /// Takes `hooks=no` off the end.
    pub(super) fn hooks_option<'t>(&self, line: Line<'t>) -> Attempt<(Line<'t>, bool)> {
        let (line, settings) = line.settings()?;
        match settings[..] {
            [] => Ok((line, true)),
            [only] if only.name.is("hooks") && ["yes", "no"].contains(&self.name_in(only.value)) => {
                Ok((line, self.name_in(only.value) == "yes"))
            }
            [first, ..] => {
                Err(Problem::new(Code::UnknownOption, "the only option here is `hooks=no`").at(first.name.span).into())
            }
        }
    }

    pub(super) fn end(&mut self, line: Line) -> Attempt<Report> {
        let (line, rolls) = self.rolled(line)?;
        let (line, with_hooks) = self.hooks_option(line)?;
        let entry = self.find_entry(Wanted { kind: None, line, owner: None })?;
        self.turn(line.whole, rolls, |run| run.end(entry, with_hooks, None).map(|()| String::new()))
    }
}

/// The headline and the lines of the action in the frame.
fn describe(run: &mut Run, call: &Call, is_quote: bool) -> Outcome<Receipt> {
    let action = &run.program()[call.action];
    let subject = call
        .spell
        .map(Value::Sheet)
        .or(call.subject.map(Value::Record))
        .map(|subject| format!(" {}", run.name_of(&subject)));
    let says = action
        .says
        .as_ref()
        .map(|says| crate::engine::unless_unknown(run.as_opened(|run| run.text(says))))
        .transpose()?
        .flatten();
    let mut headline = says.unwrap_or_else(|| {
        format!("{}: {}{}", run.state()[call.caster].name, action.name.spoken(), subject.unwrap_or_default())
    });
    if !call.targets.items().is_empty() {
        headline += &format!(" on {}", run.spoken(&call.targets));
    }
    let options = run.typed_options(call).into_iter().map(|(name, value)| match value {
        Value::YesNo(true) => name.spoken(),
        _ => format!("{} {}", name.spoken(), run.spoken(&value)),
    });
    match options.collect::<Vec<_>>().join(", ") {
        options if options.is_empty() => {}
        options => headline += &format!(" ({options})"),
    }
    let lines = run.as_opened(|run| receipt::lines(run, None, &action.shown, is_quote))?;
    Ok(Receipt { headline, is_quote, lines, ..Receipt::default() })
}
