//! Turns: each command that changes anything is one, and can be undone, redone and logged.

use super::error::{Attempt, Trouble};
use super::line::Line;
use super::{Last, Receipt, Report, Request, Section, Table, prepared, receipt, saved};
use crate::base::code::Code;
use crate::base::dice::Shown;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Value, Word};
use crate::engine::{Frame, Mark, Outcome, Run, Undone, WORLD, world};
use crate::library::Rules;
use std::sync::Arc;

/// How many turns a bare `log` shows.
const RECENT: usize = 20;

pub(super) struct Turn {
    pub command: Arc<str>,
    /// What came of it, in one line; `None` if no receipt was made.
    pub told: Option<Box<str>>,
    /// The state before it.
    pub mark: Mark,
    /// The generator's position before and after it.
    pub dice: [u64; 2],
}

pub(super) struct History {
    pub turns: Vec<Turn>,
    pub undone: Vec<(Turn, Undone, Last, Frame)>,
    /// An action that did not go through, if nothing has happened since.
    pub failed: Option<Arc<str>>,
    /// In force until a `rules` command says otherwise.
    pub first_rules: Rules,
    /// On whatever is chosen, because the library needed them when the game began.
    pub needed_rules: Rules,
}

impl History {
    pub fn new(first_rules: Rules, needed_rules: Rules) -> Self {
        Self { turns: Vec::new(), undone: Vec::new(), failed: None, first_rules, needed_rules }
    }
}

impl Turn {
    fn summary(&self) -> &str {
        self.told.as_deref().filter(|told| !told.is_empty()).unwrap_or(&self.command)
    }
}

impl Table {
    /// A turn whose receipt has only a headline of its own.
    pub(super) fn turn(
        &mut self,
        command: Span,
        rolls: Vec<Shown>,
        work: impl FnOnce(&mut Run) -> Outcome<String>,
    ) -> Attempt<Report> {
        self.recorded_turn(command, rolls, |run| Ok(Receipt { headline: work(run)?, ..Receipt::default() }))
    }

    pub(super) fn recorded_turn(
        &mut self,
        command: Span,
        rolls: Vec<Shown>,
        work: impl FnOnce(&mut Run) -> Outcome<Receipt>,
    ) -> Attempt<Report> {
        let (mark, dice) = (self.machine.state.mark(), self.machine.dice.generator.position());
        self.machine.dice.supply(rolls);
        self.machine.notes = Some(Vec::new());
        let outcome = self.run().transaction(|run| {
            let mut receipt = work(run)?;
            run.machine.dice.check_leftovers()?;
            receipt::complete(&mut Run::new(run.engine, run.machine), &mut receipt, mark).map(|()| receipt)
        });
        self.machine.notes = None;
        let unused_rolls = self.machine.dice.take_unused().iter().map(Shown::to_string).collect();
        let receipt = Receipt { unused_rolls, ..outcome? };
        self.machine.state.compact(mark);
        self.commit(self.text(command).into(), Some(receipt::summary(&receipt).into()), mark, dice);
        Ok(receipt.into())
    }

    #[inline]
    pub(super) fn commit(&mut self, command: Arc<str>, told: Option<Box<str>>, mark: Mark, dice: u64) {
        self.history.turns.push(Turn { command, told, mark, dice: [dice, self.machine.dice.generator.position()] });
        self.history.undone.clear();
        self.history.failed = None;
        // Odds are worked out again for each question about them, so they hold only while the table stands still.
        if matches!(self.last, Last::Odds(_)) {
            self.last = Last::Nothing;
        }
    }

    /// Takes back the last turn, and the dice with it, so that undoing is no reroll.
    pub(super) fn step_back(&mut self) -> Option<()> {
        let turn = self.history.turns.pop()?;
        let undone = self.machine.state.undo(turn.mark);
        self.machine.dice.generator.seek(turn.dice[0]);
        self.history.undone.push((
            turn,
            undone,
            std::mem::take(&mut self.last),
            std::mem::take(&mut self.machine.frame),
        ));
        self.epoch = prepared::next_epoch();
        Some(())
    }

    pub(super) fn step_forward(&mut self) -> Option<()> {
        let (turn, undone, last, frame) = self.history.undone.pop()?;
        self.machine.state.redo(undone);
        self.machine.dice.generator.seek(turn.dice[1]);
        self.history.turns.push(turn);
        (self.last, self.machine.frame) = (last, frame);
        Some(())
    }

    /// The house rules that the state asks for.
    pub(super) fn rules_in_state(&self) -> Rules {
        let chosen = self.machine.state.value(WORLD, world::RULES).items();
        let of = |(system, first): (crate::ir::SystemId, &Vec<Word>)| {
            let own = chosen
                .iter()
                .map(Value::items)
                .find(|own| own.first() == Some(&Value::Word(self.program()[system].name)));
            let names = own.map(|own| {
                own[1..].iter().filter_map(|name| if let Value::Word(name) = name { Some(*name) } else { None })
            });
            let known = names.map(|names| {
                names.filter(|name| self.program()[system].variants.contains_key(name)).collect::<Vec<_>>()
            });
            known.map_or_else(
                || first.clone(),
                |known| {
                    self.library
                        .with_their_needs(system, &[&known[..], &self.history.needed_rules[system.0 as usize]].concat())
                },
            )
        };
        self.program().system_ids().zip(&self.history.first_rules).map(of).collect()
    }

    pub(super) fn switch_rules(&mut self, rules: Rules) -> Attempt<()> {
        if rules != self.rules {
            let first = |problems: Vec<Problem>| {
                Trouble::refused(
                    problems.into_iter().next().unwrap_or(Problem::new(Code::Clash, "these rules cannot be used")),
                )
            };
            (self.rulebook, self.rules) = (self.library.rulebook(&rules).map_err(first)?, rules);
            (self.last, self.epoch) = (Last::Nothing, prepared::next_epoch());
        }
        Ok(())
    }

    /// Moves through the history, or not at all if the house rules found there can no longer be used.
    fn travel(&mut self, steps: usize, back: bool) -> Attempt<()> {
        self.write_ledger();
        let go = |table: &mut Self, back: bool| {
            (0..steps).for_each(|_| _ = if back { table.step_back() } else { table.step_forward() })
        };
        go(self, back);
        let last = self.last.clone();
        self.switch_rules(self.rules_in_state()).inspect_err(|_| go(self, !back))?;
        (self.last, self.history.failed) = (last, None);
        self.note_in_ledger(if back { saved::Entry::Undo(steps) } else { saved::Entry::Redo(steps) });
        Ok(())
    }

    pub(super) fn undo(&mut self, line: Line) -> Attempt<Report> {
        let played = self.history.turns.len();
        let keep = match line.after("to").map(Line::count) {
            Some(Some((number, rest))) => rest.nothing().map(|()| number)?,
            _ if line.is_empty() => played.saturating_sub(1),
            _ => {
                return Err(Problem::new(Code::Syntax, "write `undo`, or `undo to N` with a number from `log`")
                    .at(line.span())
                    .into());
            }
        };
        if keep >= played {
            let message = if played == 0 {
                "there is nothing to undo".into()
            } else {
                format!("the log ends at {played}, so there is nothing after {keep} to undo")
            };
            return Err(Trouble::refused(Problem::new(Code::NothingToUndo, message)));
        }
        let headline = match played - keep {
            1 => format!("Undid {played}: {}", self.history.turns[keep].summary()),
            _ => format!("Undid {} to {played}", keep + 1),
        };
        self.travel(played - keep, true).map(|()| Report::saying(headline))
    }

    pub(super) fn redo(&mut self) -> Attempt<Report> {
        let (turn, ..) = self
            .history
            .undone
            .last()
            .ok_or_else(|| Trouble::refused(Problem::new(Code::NothingToRedo, "there is nothing to redo")))?;
        let headline = format!("Redid {}: {}", self.history.turns.len() + 1, turn.summary());
        self.travel(1, false).map(|()| Report::saying(headline))
    }

    /// The last action again, or the one that was just refused, on the same dice, with other targets or options.
    pub(super) fn again(&mut self, line: Line) -> Attempt<Report> {
        let no_action = || {
            Trouble::refused(
                Problem::new(Code::NothingToRedo, "the last thing in the log is not an action")
                    .help("`undo` back to the one that you mean"),
            )
        };
        let (line, new_rolls) =
            (line.cut("rolled").0, line.cut("rolled").1.map(|rolls| self.text(rolls.span()).to_owned()));
        let (new_targets, corrections) = line.settings()?;
        let spell_out = |table: &Self, setting: &super::line::Setting| {
            (Word::new(&setting.name.text), table.text(setting.name.span.to(setting.value.span())).to_owned())
        };
        let corrections: Vec<_> = corrections.iter().map(|setting| spell_out(self, setting)).collect();
        let new_targets = new_targets
            .after("on")
            .map(|names| self.text(names.span()).to_owned())
            .map_or_else(|| new_targets.nothing().map(|()| None), |names| Ok(Some(names)))?;

        let failed = self.history.failed.clone();
        let earlier =
            failed.clone().or(self.history.turns.last().map(|turn| turn.command.clone())).ok_or_else(no_action)?;
        let span = self.retype(&earlier);
        let tokens = self.tokens(span)?;
        if tokens.first().is_none_or(|verb| crate::compile::command::COMMANDS.contains(&&*verb.text.to_lowercase())) {
            return Err(no_action());
        }
        let old = Line::new(&tokens, span);
        let without_rolls = self.rolled(old)?.0;
        let rolls = new_rolls.or(old
            .slice(without_rolls.tokens.len()..)
            .after("rolled")
            .map(|rolls| self.text(rolls.span()).to_owned()));
        let (mut head, settings) = without_rolls.settings()?;
        if new_targets.is_some() {
            // A spell's name may have `on` in it.
            let after_spell = self.spell_in(head.slice(1..), self.system()?).map(|found| found.1.tokens.len());
            head = after_spell.map_or(head.cut("on").0, |rest| head.slice(..head.tokens.len() - rest));
        }
        let options: indexmap::IndexMap<_, _> =
            settings.iter().map(|setting| spell_out(self, setting)).chain(corrections).collect();
        let mut words = vec![self.text(head.span()).to_owned()];
        words.extend(
            new_targets
                .map(|names| format!("on {names}"))
                .into_iter()
                .chain(options.into_values())
                .chain(rolls.map(|rolls| format!("rolled {rolls}"))),
        );

        let span = self.retype(&words.join(" "));
        if failed.is_some() {
            return self.dispatch(span);
        }
        self.write_ledger();
        self.step_back();
        let outcome = self.dispatch(span);
        self.history.failed = None;
        match outcome {
            Ok(_) => self.note_in_ledger(saved::Entry::Undo(1)),
            Err(_) => _ = self.step_forward(),
        }
        outcome
    }

    /// Makes `text` the command being run.
    pub(super) fn retype(&mut self, text: &str) -> Span {
        self.typed = crate::base::source::Source::new("command", text.trim());
        Span::new(crate::base::source::SourceId::COMMAND, 0, self.typed.text().len())
    }

    pub(super) fn log(&mut self, line: Line) -> Attempt<Report> {
        let (line, file) = line.cut("to");
        let count = match (line.count(), line.after("all")) {
            (Some((count, rest)), _) => rest.nothing().map(|()| count)?,
            (_, Some(rest)) => rest.nothing().map(|()| usize::MAX)?,
            _ => line.nothing().map(|()| if file.is_some() { usize::MAX } else { RECENT })?,
        };
        self.exported(self.log_page(count), file)
    }

    pub(super) fn log_page(&self, count: usize) -> Report {
        let (turns, mut section) = (&self.history.turns, Section::new("Log", ""));
        let skipped = turns.len().saturating_sub(count);
        section.text = match skipped {
            _ if turns.is_empty() => "Nothing has happened yet.".into(),
            0 => String::new(),
            _ => format!("The last {count} of {}; `log all` shows every one.", turns.len()),
        };
        turns
            .iter()
            .enumerate()
            .skip(skipped)
            .for_each(|(index, turn)| section.row([&(index + 1).to_string(), turn.summary()]));
        vec![section].into()
    }

    /// The report itself, or with `to FILE` a request to write it there.
    pub(super) fn exported(&self, report: Report, file: Option<Line>) -> Attempt<Report> {
        let Some(file) = file else { return Ok(report) };
        file.something("the name of a file")?;
        Ok(Report::Request(Request::Export { file: self.name_in(file).into(), report: Box::new(report) }))
    }
}
