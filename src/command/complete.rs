//! What could come next in a command that is being typed: the parser's expectations, looked up in the game.

use super::names::{actions, help_topics, verbs};
use super::parse::{Expectation, Expected, Head, expectations};
use super::resolve::own_spells;
use super::{Command, parse};
use crate::base::source::{SourceId, Span};
use crate::base::value::{RecordId, SheetId, Value, Word, fold};
use crate::compile::command::People;
use crate::engine::{Call, Outcome, Run};
use crate::game::Game;
use crate::game::form::{self, Parameter};
use crate::ir::{ActionId, KindId, Rule, Shape, Sort, Subject, slot};
use indexmap::IndexSet;

/// The most candidates that are worth listing.
const MOST: usize = 100;

/// Ways to finish a command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// The byte at which the thing being typed starts. A name may have spaces in it.
    pub start: usize,
    /// What could replace the text from there on.
    pub candidates: Vec<String>,
}

struct Completer<'a> {
    game: &'a Game,
    text: &'a str,
    /// The action whose values can be read.
    last_action: Option<ActionId>,
    /// The command that `again` would correct.
    earlier: Option<&'a str>,
}

pub(crate) fn complete(game: &Game, text: &str, last_action: Option<ActionId>, earlier: Option<&str>) -> Completions {
    let completer = Completer { game, text, last_action, earlier };
    let mut words = Completions::default();
    for Expectation { start, what } in expectations(text, Span::new(SourceId::COMMAND, 0, text.len()), game) {
        let Some(mut found) = completer.candidates(start, &what).filter(|found| !found.candidates.is_empty()) else {
            continue;
        };
        // Options and keywords may stand in one place together. Anything else that fits is what was meant.
        if !matches!(what, Expected::Keywords(_) | Expected::OptionName { .. } | Expected::Action) {
            return found;
        }
        if words.candidates.is_empty() || words.start == found.start {
            words.start = found.start;
            words.candidates.append(&mut found.candidates);
        }
    }
    words
}

/// Folded, but a space at the end still counts.
fn begun(text: &str) -> String {
    let space = if text.ends_with(' ') && !text.trim().is_empty() { " " } else { "" };
    format!("{}{space}", fold(text))
}

impl Completer<'_> {
    /// The candidates that begin with what was typed from `start` on.
    fn matching<S: AsRef<str>>(&self, start: usize, candidates: impl IntoIterator<Item = S>) -> Option<Completions> {
        let typed = begun(&self.text[start..]);
        let fitting = candidates.into_iter().filter(|candidate| fold(candidate.as_ref()).starts_with(&typed));
        let candidates: IndexSet<String> = fitting.take(MOST).map(|candidate| candidate.as_ref().into()).collect();
        Some(Completions { start, candidates: candidates.into_iter().collect() })
    }

    fn candidates(&self, start: usize, expected: &Expected) -> Option<Completions> {
        let program = self.game.program();
        let state = self.game.state();
        let name = |record: RecordId| &state[record].name;
        match expected {
            Expected::Verb => self.matching(start, verbs(self.game)),
            Expected::Action => self.matching(start, actions(self.game)),
            Expected::Keywords(keywords) => self.matching(start, *keywords),
            Expected::Character => self.matching(start, state.present().map(name)),
            Expected::Target => {
                let actor = self.game.actor();
                let is_reached = |&other: &RecordId| actor.is_none_or(|actor| state[actor].kind == state[other].kind);
                self.matching(start, state.present().filter(is_reached).map(name))
            }
            Expected::Creature => {
                let sheets = program.people.values().map(|&sheet| &program[sheet]);
                self.matching(start, sheets.filter(|sheet| !sheet.at_table).map(|sheet| &sheet.name))
            }
            Expected::Spell => self.spells(start),
            Expected::RunningSpell => {
                let running = state.present().flat_map(|character| state.value(character, slot::RUNNING).records());
                self.matching(start, running.map(name))
            }
            Expected::HelpTopic => self.matching(start, help_topics(self.game)),
            Expected::System => self.matching(start, program.systems.iter().map(|system| system.name)),
            Expected::HouseRule { system } => {
                self.matching(start, program[program.system_named(Word::known(system)?)?].variants.keys())
            }
            Expected::Place { is_written } => self.place(start, *is_written),
            Expected::Subject { verb } => match program[self.action_named(verb)?].subject {
                Subject::Spell { .. } => self.spells(start),
                Subject::Entry(_, kind) => {
                    let (_, list) = program[kind].holder?;
                    self.matching(start, state.value(self.game.actor()?, program[list].slot).records().map(name))
                }
                Subject::Nothing => None,
            },
            Expected::OptionName { of, given, may_name_targets } => {
                let call = self.call(of)?;
                let is_open = |parameter: &Parameter| !given.iter().any(|name| parameter.name == fold(name).as_str());
                let options = form::parameters(program, &call).into_iter().filter(is_open);
                let on = (*may_name_targets && program[call.action].targets.is_some()).then(|| "on ".to_owned());
                self.matching(start, on.into_iter().chain(options.map(|option| format!("{}=", option.name))))
            }
            Expected::OptionValue { of, name } => {
                let call = self.call(of).filter(|_| self.game.actor().is_some())?;
                let parameter = Parameter::named(program, &call, Word::known(name)?)?;
                // Only a name or a figure with a unit goes on after a space.
                let ty = parameter.domain.ty.items();
                if self.text[start..].contains(' ') && ty.kind.is_none() && !ty.has(Shape::DURATION | Shape::DISTANCE) {
                    return None;
                }
                self.values(start, |run| {
                    run.open(&call);
                    parameter.candidates(run)
                })
            }
        }
    }

    /// Limits may be formulas, and working them out takes a game that can be changed.
    fn values(&self, start: usize, list: impl FnOnce(&mut Run) -> Outcome<Vec<Value>>) -> Option<Completions> {
        let mut copy = self.game.copy();
        let typed =
            copy.read(|run| Ok(list(run)?.iter().map(|value| super::print::value(run, value)).collect::<Vec<_>>()));
        self.matching(start, typed.ok()?)
    }

    fn action_named(&self, verb: &str) -> Option<ActionId> {
        let actions = &self.game.program()[self.game.systems_in_play().next()?].actions;
        actions.get(&Word::known(verb)?)?.first().copied()
    }

    /// The call that an action's options belong to. One that takes a spell has none until that is named.
    fn call(&self, head: &Head) -> Option<Call> {
        let Some(verb) = &head.verb else { return self.call(&self.earlier_head()?) };
        let program = self.game.program();
        let action = self.action_named(verb)?;
        let mut call = Call { action, caster: self.game.actor().unwrap_or_default(), ..Call::default() };
        if let Subject::Spell { .. } = program[action].subject {
            let spell = *program[program[action].system].spells.get(&head.spell?)?;
            call.spell = Some(spell);
            call.action =
                program[spell].action.filter(|&own| program[own].name == program[action].name).unwrap_or(action);
        }
        Some(call)
    }

    fn earlier_head(&self) -> Option<Head> {
        let text = self.earlier?;
        let Ok(Command::Act(action)) = parse(text, Span::new(SourceId::COMMAND, 0, text.len()), self.game) else {
            return None;
        };
        Some(Head { verb: Some(action.verb.text), spell: action.subject.map(|subject| subject.word()) })
    }

    /// The actor's own spells if any fit, or else the library's.
    fn spells(&self, start: usize) -> Option<Completions> {
        let program = self.game.program();
        let typed = begun(&self.text[start..]);
        let fits = |spell: &SheetId| program[*spell].key.as_str().starts_with(&typed);
        let name = |spell: SheetId| program[spell].name.to_string();
        let own = self.game.actor().and_then(|actor| own_spells(self.game, actor)).unwrap_or_default();
        let mut candidates: Vec<String> = own.into_iter().filter(fits).take(MOST).map(name).collect();
        if candidates.is_empty() {
            let sorted = &program[self.game.systems_in_play().next()?].spells;
            let first = sorted.partition_point(|name, _| name.as_str() < typed.as_str());
            candidates = sorted[first..].values().copied().take_while(fits).take(MOST).map(name).collect();
        }
        Some(Completions { start, candidates })
    }

    /// A setting, a value of the last action, a character, a field, or a field's value.
    fn place(&self, start: usize, is_written: bool) -> Option<Completions> {
        let program = self.game.program();
        let typed = &self.text[start..];
        let (place, value) = typed.split_once('=').map_or((typed, None), |(place, value)| (place, Some(value)));
        let place = place.trim();
        let (owner, field) = place.rsplit_once('.').map_or((None, place), |(owner, field)| (Some(owner), field));
        let records: Vec<(RecordId, KindId)> = match owner {
            Some(owner) => vec![self.game.named(Word::known(owner.trim_matches('"'))?)?],
            None => program.system_ids().map(|system| (system.scene(), program[system].scene)).collect(),
        };
        if let Some(value) = value {
            let field = Word::known(field)?;
            let (record, field) =
                records.iter().find_map(|&(record, kind)| Some((record, program.field(kind, field)?)))?;
            let start = self.text.len() - value.trim_start_matches(['=', ' ']).len();
            return self.values(start, |run| {
                let domain = &run.program()[field].domain;
                run.with_this(Value::Record(record), |run| form::candidates(run, domain, record))
            });
        }

        let last = self.last_action.filter(|_| owner.is_none() && !is_written).map(|action| &program[action].scope);
        let scopes = last.into_iter().chain(records.iter().map(|&(_, kind)| &program[kind].scope));
        let is_worth_reading = |rule: &Rule| !rule.doc.is_empty() && !matches!(rule.sort, Sort::Function(_));
        let rules = scopes.flat_map(|scope| program.visible(scope)).map(|rule| &program[rule]);
        let rules = rules.filter(|rule| rule.is_writable() || !is_written && is_worth_reading(rule));
        let names = rules.map(|rule| rule.name.to_string());
        match owner {
            Some(_) => self.matching(self.text.strip_suffix(field)?.len(), names),
            None => self.matching(start, names.chain(self.game.names().into_iter().map(|name| name + "."))),
        }
    }
}
