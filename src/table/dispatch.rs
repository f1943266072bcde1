//! The handler of each command: resolve it, have the game or a query do it, and have `render` word the result.

use super::timeline::Timeline;
use super::{CommandText, Table, again, asking};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::value::Value;
use crate::command::resolve::inquiry::Inquiry;
use crate::command::resolve::{self, action, operation, roster};
use crate::command::tree::{ActionLine, Name, OddsLine, Supplied};
use crate::command::{self, Command, CommandError, Verb, print};
use crate::compile::command::People;
use crate::engine::{Fault, Outcome};
use crate::game::{GameError, Last, Operation, Supplies};
use crate::query::value::ValueQuery;
use crate::query::{self, QueryError};
use crate::render;
use crate::report::{Datum, Deed, ErrorKind, Receipt, Report, Request, View};
use crate::syntax::ast::RuleSet;
use std::sync::Arc;

impl Table {
    /// `span` is the command as typed, or a line of a test.
    pub(super) fn dispatch(&mut self, typed: &mut CommandText, span: Span) -> Outcome<Report> {
        let command = command::parse(typed.text(span), span, &self.game);
        let is_a_check = matches!(command, Ok(Command::Nothing | Command::Expect(_) | Command::ExpectRefused(_)));
        let outcome = command.map_err(Box::<Fault>::from).and_then(|command| self.handle(command, typed, span));
        let outcome = outcome.or_else(|fault| asking::question(&self.game, fault, typed.text(span), span));
        let outcome = outcome.map_err(|fault| command::hinted(&self.game, fault, typed.text(span), span));
        if !is_a_check {
            self.conversation.was_refused = outcome.as_ref().is_err_and(|fault| ErrorKind::of(fault).is_refusal());
        }
        outcome
    }

    /// Says whose the spell is, where the one who acts has none such running.
    fn with_owners(&mut self, mut fault: Box<Fault>, typed: &CommandText, line: &ActionLine) -> Box<Fault> {
        if matches!(fault.problem.code(), Code::NotRunning | Code::UnknownSpell)
            && let Ok(calls) = command::resolve::action::calls_by_owners(self.scope(typed), line)
            && let Some(advice) = super::whose::advice(&mut self.game, &calls)
        {
            fault.problem.set_help(advice);
        }
        fault
    }

    fn handle(&mut self, command: Command, typed: &mut CommandText, span: Span) -> Outcome<Report> {
        let text = typed.text(span);
        let scope = self.scope(typed);
        let page = |view: View| Ok(render::page(view));

        match command {
            Command::Nothing => Ok(Report::Nothing),

            Command::Act(line) => self.act(typed, &line, text).map_err(|fault| self.with_owners(fault, typed, &line)),
            Command::As(name) => self.play(Operation::ChooseActor(scope.character(&name)?), Supplies::default(), text),
            Command::Wait(line) => {
                self.play(operation::wait(scope, &line)?, self.supplies(typed, line.supplied)?, text)
            }
            Command::End(line) => self.play(operation::end(scope, &line)?, self.supplies(typed, line.supplied)?, text),
            Command::Roll(line) => self.play(
                operation::roll(scope, &line)?,
                Supplies { rolls: line.rolls.shown, ..Supplies::default() },
                text,
            ),
            Command::Set(line) => self.play(operation::set(scope, &line)?, self.supplies(typed, line.supplied)?, text),
            Command::Add(line) => self.play(roster::add(scope, &line)?, self.supplies(typed, line.supplied)?, text),
            Command::Remove(line) => {
                self.play(roster::remove(scope, &line)?, self.supplies(typed, line.supplied)?, text)
            }
            Command::Give(line) => self.play(roster::give(scope, &line)?, self.supplies(typed, line.supplied)?, text),
            Command::Take(line) => self.play(roster::take(scope, &line)?, self.supplies(typed, line.supplied)?, text),
            Command::Reset(line) => {
                self.play(operation::reset(scope, &line)?, self.supplies(typed, line.supplied)?, text)
            }
            Command::Note(note) => self.play(Operation::Note(note), Supplies::default(), text),
            Command::ChooseRules(written) => self.choose_rules(typed, &written, text),
            Command::Again(corrections) => self.again(typed, corrections),
            Command::Undo(kept) => self.timeline().undo(kept).map(saying),
            Command::Redo => self.timeline().redo().map(saying),

            Command::Quote(line) => self.quote(typed, &line),
            Command::Odds(line) => self.odds(typed, line),
            Command::Compare(line) => {
                let comparison = query::compare::compare(&mut self.game, typed.sources(), &line, &*self.progress)?;
                Ok(exported(Report::Comparison(Box::new(comparison)), line.file))
            }
            Command::Advise(line) => {
                let search = resolve::question::search(&mut self.game, typed.sources(), &line)?;
                Ok(Report::Advice(Box::new(query::advise::advise(&mut self.game, search, &*self.progress)?)))
            }
            Command::Why { value, is_full } => {
                let value = scope.value(&value)?;
                self.reader().why(&value, is_full).map(Report::Why)
            }
            Command::Expect(written) => {
                let condition = scope.condition(&written)?;
                self.reader().expect(&condition, typed.text(written.span), written.span).map(|()| Report::Nothing)
            }
            Command::ExpectRefused(_) if self.conversation.was_refused => Ok(Report::Nothing),
            Command::ExpectRefused(place) => Err(QueryError::NotRefused.at(place)),

            Command::ShowTable { is_all } => page(View::Table(query::state::of_play(&mut self.game, is_all)?)),
            Command::Show(name) => page(self.show(typed, &name)?),
            Command::Spells(search) => page(View::Spells(query::spells::list(&mut self.game, &search)?)),
            Command::Learn(spell) => self.learn(typed, &spell),
            Command::ListRules => page(View::Rules { systems: query::state::rule_sets(&self.game) }),
            Command::Log(line) => {
                Ok(exported(render::page(View::Log(query::state::log(&self.history, line.count))), line.file))
            }
            Command::Help(None) => page(View::Help { topics: query::help::overview(&self.game) }),
            Command::Help(Some(topic)) => page(View::Help { topics: query::help::on(&self.game, &topic)? }),

            Command::Write(line) => {
                query::writing::spell(&mut self.game, &self.conversation.last, &line).map(Report::Request)
            }
            Command::Reload => Ok(Report::Request(Request::Reload)),
            Command::Quit => Ok(Report::Request(Request::Quit)),
        }
    }

    fn timeline(&mut self) -> Timeline<'_> {
        let Self { game, history, save_log, conversation, .. } = self;
        Timeline { game, history, save_log, conversation }
    }

    pub(super) fn reader(&mut self) -> ValueQuery<'_> {
        ValueQuery { game: &mut self.game, last: &self.conversation.last, progress: &*self.progress }
    }

    fn supplies(&self, typed: &CommandText, Supplied { answers, rolls }: Supplied) -> Outcome<Supplies> {
        let answers = resolve::answers::all(self.scope(typed), &answers)?;
        Ok(Supplies { rolls: rolls.shown, answers, asks: self.asks_decisions })
    }

    fn play(&mut self, operation: Operation, supplies: Supplies, text: &str) -> Outcome<Report> {
        self.timeline().play(operation, supplies, text).map(Report::from)
    }

    pub(super) fn act(&mut self, typed: &CommandText, line: &ActionLine, text: &str) -> Outcome<Report> {
        let call = action::call(self.scope(typed), line);
        let supplies = Supplies { rolls: line.rolls.shown.clone(), asks: self.asks_decisions, ..Supplies::default() };
        let outcome = call.and_then(|call| self.play(Operation::Act(call), supplies, text));
        if outcome.as_ref().is_err_and(|fault| fault.problem.code() != Code::UnknownCommand) {
            self.conversation.failed = Some(text.into());
        }
        outcome
    }

    /// The last action again, or the one that was just refused, on the same dice, with other targets or options.
    fn again(&mut self, typed: &mut CommandText, corrections: ActionLine) -> Outcome<Report> {
        let corrections = print::detached(corrections, typed.sources());
        *typed = CommandText::new(&self.game, self.correctable().map_or("", |command| command));
        let Ok(Command::Act(mut earlier)) = command::parse(typed.source.text(), typed.whole(), &self.game) else {
            return Err(GameError::NoActionToCorrect.refused());
        };
        if let Some(problem) = earlier.unreadable.take() {
            return Err(problem.into());
        }
        if corrections.unnamed.is_empty() {
            earlier = action::with_names(self.scope(typed), earlier);
        }
        let earlier = print::detached(earlier, typed.sources());
        let head = print::head(&earlier);
        let earlier_text = typed.source.text().to_owned();
        let kept_rolls = if corrections.rolls.span.is_none() { earlier.rolls.shown.len() } else { 0 };
        let has_same_targets = corrections.targets.is_empty();
        *typed = CommandText::new(&self.game, &print::corrected(earlier, corrections));
        if self.conversation.failed.is_some() {
            return self.dispatch(typed, typed.whole());
        }
        self.timeline().lift_last_turn();
        let checked = match kept_rolls > 0 && !self.game.program().decisions.is_empty() {
            true => {
                again::check_real_dice(&self.game, [&earlier_text, typed.source.text()], kept_rolls, has_same_targets)
            }
            false => Ok(()),
        };
        let mut outcome = checked.and_then(|()| self.dispatch(typed, typed.whole()));
        self.timeline().settle_lifted_turn(matches!(outcome, Ok(Report::Receipt(_))));
        // The answer must take the turn's place too.
        if let Ok(Report::Decision(decision)) = &mut outcome {
            decision.before.replace_range(..head.len(), Verb::Again.name());
        }
        outcome
    }

    fn choose_rules(&mut self, typed: &CommandText, written: &RuleSet, text: &str) -> Outcome<Report> {
        let (system, rules) = self.scope(typed).rules(written)?;
        let earlier = self.game.house_rules().on.clone();
        let is_new = rules != earlier;
        let on = rules[system.0 as usize].clone();
        self.game.switch_rules(rules)?;
        let needed = self.game.library().needed_rules().swap_remove(system.0 as usize);
        let operation = Operation::ChooseRules { system, on, title: self.game.rules_title(system), needed };
        let outcome = self.play(operation, Supplies::default(), text);
        match outcome {
            // The last action's values are laid out for the earlier rules.
            Ok(_) if is_new => self.conversation.last = Last::Nothing,
            Ok(_) => {}
            Err(_) => self.game.switch_rules(earlier)?,
        }
        outcome
    }

    fn quote(&mut self, typed: &CommandText, line: &ActionLine) -> Outcome<Report> {
        let mut receipt = match action::design(self.scope(typed), line)? {
            Some(design) => query::receipt::design(&mut self.game, design)?,
            None => {
                let call = action::call(self.scope(typed), line)?;
                let receipt = query::receipt::quote(&mut self.game, &call)?;
                self.conversation.last = Last::Action;
                receipt
            }
        };
        receipt.unused_rolls = line.rolls.shown.iter().map(ToString::to_string).collect();
        Ok(render::worded_receipt(receipt).into())
    }

    fn odds(&mut self, typed: &CommandText, line: OddsLine) -> Outcome<Report> {
        let mut inquiry = Inquiry::of(&mut self.game, typed.sources(), &line.sequence)?;
        let plays = line.trials.map(|trials| trials.saturating_mul(inquiry.question.plays()));
        if plays.is_some_and(|plays| !(1..=limits::SIMULATED_PLAYS).contains(&plays)) {
            return Err(CommandError::TooManyTrials.refused());
        }
        query::odds::check_first(&mut self.game, &inquiry.question)?;
        for probe in &line.probes {
            inquiry.ask(self.scope(typed), probe)?;
        }
        let (mut odds, asked) = query::odds::find(&mut self.game, inquiry, line.trials, &*self.progress)?;
        odds.wants_fractions = line.wants_fractions;
        self.conversation.last = Last::Odds(Arc::new(asked));
        Ok(exported(Report::Odds(Box::new(odds)), line.file))
    }

    fn show(&mut self, typed: &CommandText, name: &Name) -> Outcome<View> {
        let mut trials = None;
        let value = match query::state::thing_called(&self.game, name.word()) {
            Some(thing) => thing,
            None => {
                let scope = self.scope(typed);
                match scope.value_at(name.span) {
                    Ok(checked) => {
                        trials = self.reader().trials_behind(&checked.value);
                        self.reader().value(&checked.value, checked.locals)?
                    }
                    Err(fault) => {
                        scope.thing_starting(name)?.ok_or_else(|| self.nothing_called(name).unwrap_or(fault))?
                    }
                }
            }
        };
        match value {
            Value::Sheet(sheet) => Ok(View::Sheet(query::sheet::view(&self.game, sheet))),
            Value::Record(record) => self.game.read(|run| query::record::view(run, record)).map(View::Record),
            value => {
                let value = Datum::of(&self.game.run(), &value);
                Ok(View::Value { expression: typed.text(name.span).into(), value, trials })
            }
        }
    }

    /// Plain words were meant as a name, and not as an expression.
    fn nothing_called(&self, name: &Name) -> Option<Box<Fault>> {
        if !name.text.chars().all(|letter| letter.is_alphanumeric() || " '’".contains(letter)) {
            return None;
        }
        let program = self.game.program();
        let spells = program.systems.iter().flat_map(|system| system.spells.values());
        let known = self.game.names().into_iter().chain(spells.map(|&spell| program[spell].name.to_string()));
        Some(CommandError::NothingCalled { name: name.text.clone() }.at(name.span).suggest(&name.text, known).into())
    }

    fn learn(&self, typed: &CommandText, spell: &Name) -> Outcome<Report> {
        let character = self.game.acting()?;
        let goal = self.scope(typed).spell(spell, self.game.system_of(character))?;
        let path = query::learn::path(&self.game, character, goal)?;
        Ok(match path.lessons.is_empty() {
            true => saying(Deed::KnowsAlready { character: path.character, spell: path.goal }),
            false => render::page(View::Path(path)),
        })
    }
}

fn saying(deed: Deed) -> Report {
    render::worded_receipt(Receipt { deed: Some(deed), ..Receipt::default() }).into()
}

/// The report itself, or with `to FILE` a request to write it there.
fn exported(report: Report, file: Option<Name>) -> Report {
    match file {
        Some(file) => Report::Request(Request::Export { file: file.text.to_string(), report: Box::new(report) }),
        None => report,
    }
}
