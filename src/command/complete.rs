//! What could come next in a command that is being typed: the parser's expectations, looked up in the game.

use super::Command;
use super::names::{actions, help_topics, verbs};
use super::parse::{Expectation, Expected, Head, expectations, parse};
use super::resolve::own_spells;
use crate::base::source::{SourceId, Span};
use crate::base::value::{RecordId, SheetId, Value, Word, fold};
use crate::compile::command::People;
use crate::engine::{Call, Outcome, Run};
use crate::game::Game;
use crate::game::form::{self, Parameter};
use crate::ir::{ActionId, Decider, KindId, Role, Rule, RuleId, Sort, Subject, slot};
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

/// Something whose values are wanted. Its limits may be formulas, which the game has to work out.
enum Valued {
    Option(Call, Word),
    Field(RecordId, RuleId),
}

pub(crate) fn complete(
    game: &mut Game,
    text: &str,
    last_action: Option<ActionId>,
    earlier: Option<&str>,
) -> Completions {
    let mut words = Completions::default();
    for Expectation { start, what } in expectations(text, Span::new(SourceId::COMMAND, 0, text.len()), game) {
        let completer = Completer { game, text, last_action, earlier };
        let found = match completer.valued(start, &what) {
            Some((start, valued)) => {
                game.read(|run| values(run, valued)).ok().and_then(|values| matching(text, start, values))
            }
            None => completer.candidates(start, &what),
        };
        let Some(mut found) = found.filter(|found| !found.candidates.is_empty()) else { continue };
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

/// The candidates that begin with what was typed from `start` on.
fn matching<S: AsRef<str>>(text: &str, start: usize, candidates: impl IntoIterator<Item = S>) -> Option<Completions> {
    let typed = begun(&text[start..]);
    let fitting = candidates.into_iter().filter(|candidate| fold(candidate.as_ref()).starts_with(&typed));
    let candidates: IndexSet<String> = fitting.take(MOST).map(|candidate| candidate.as_ref().into()).collect();
    Some(Completions { start, candidates: candidates.into_iter().collect() })
}

fn values(run: &mut Run, valued: Valued) -> Outcome<Vec<String>> {
    let program = run.program();
    let values = match valued {
        Valued::Option(call, name) => {
            run.open(&call);
            let decision = form::decisions(program, Some(&call)).find(|(_, decision)| decision.name == name);
            match (Parameter::named(program, &call, name), decision) {
                (Some(parameter), _) => parameter.candidates(run)?,
                (None, Some((_, decision))) => form::candidates(run, &decision.domain, call.caster)?,
                (None, None) => Vec::new(),
            }
        }
        Valued::Field(record, field) => {
            run.with_this(Value::Record(record), |run| form::candidates(run, &program[field].domain, record))?
        }
    };
    Ok(values.iter().map(|value| super::print::value(run, value)).collect())
}

impl Completer<'_> {
    /// What the text ends with a value of, if it does, and where that value starts.
    fn valued(&self, start: usize, expected: &Expected) -> Option<(usize, Valued)> {
        match expected {
            Expected::OptionValue { of, name } => {
                let call = self.call(of).filter(|_| self.game.actor().is_some())?;
                Some((start, Valued::Option(call, Word::known(name.rsplit('.').next()?)?)))
            }
            Expected::Place { .. } => {
                let (place, value) = self.text[start..].split_once('=')?;
                let (records, field) = self.owners(place)?;
                let field = Word::known(field)?;
                let with_field = |&(record, kind)| Some(Valued::Field(record, self.game.program().field(kind, field)?));
                let start = self.text.len() - value.trim_start_matches(['=', ' ']).len();
                Some((start, records.iter().find_map(with_field)?))
            }
            _ => None,
        }
    }

    /// The character before a dot, or else each scene; and the field as far as it is typed.
    fn owners<'t>(&self, place: &'t str) -> Option<(Vec<(RecordId, KindId)>, &'t str)> {
        let program = self.game.program();
        Some(match place.trim().rsplit_once('.') {
            Some((owner, field)) => (vec![self.game.named(Word::known(owner.trim_matches('"'))?)?], field),
            None => {
                (program.system_ids().map(|system| (system.scene(), program[system].scene)).collect(), place.trim())
            }
        })
    }

    fn candidates(&self, start: usize, expected: &Expected) -> Option<Completions> {
        let program = self.game.program();
        let state = self.game.state();
        let name = |record: RecordId| &state[record].name;
        match expected {
            Expected::Verb => matching(self.text, start, verbs(self.game)),
            Expected::Action => matching(self.text, start, actions(self.game)),
            Expected::Keywords(keywords) => matching(self.text, start, *keywords),
            Expected::Character => matching(self.text, start, state.present().map(name)),
            Expected::Target => {
                let actor = self.game.actor();
                let is_reached = |&other: &RecordId| actor.is_none_or(|actor| state[actor].kind == state[other].kind);
                matching(self.text, start, state.present().filter(is_reached).map(name))
            }
            Expected::Creature => {
                let sheets = program.people.values().map(|&sheet| &program[sheet]);
                matching(self.text, start, sheets.filter(|sheet| !sheet.at_table).map(|sheet| &sheet.name))
            }
            Expected::KindOfPart => {
                let kinds = self.game.systems_in_play().flat_map(|system| program[system].kinds.values());
                let parts =
                    kinds.map(|&kind| &program[kind]).filter(|kind| kind.role != Role::Entry && !kind.is_static);
                matching(self.text, start, parts.map(|kind| format!("{} ", kind.name)))
            }
            Expected::Spell => self.spells(start),
            Expected::RunningSpell => {
                let running = state.present().flat_map(|character| state.value(character, slot::RUNNING).records());
                matching(self.text, start, running.map(name))
            }
            Expected::HelpTopic => matching(self.text, start, help_topics(self.game)),
            Expected::System => matching(self.text, start, program.systems.iter().map(|system| system.name)),
            Expected::HouseRule { system } => {
                matching(self.text, start, program[program.system_named(Word::known(system)?)?].variants.keys())
            }
            Expected::Place { is_written } => self.place(start, *is_written),
            Expected::Subject { verb } => match program[self.action_named(verb)?].subject {
                Subject::Spell { .. } => self.spells(start),
                Subject::Entry(_, kind) => {
                    let (_, list) = program[kind].holder?;
                    matching(self.text, start, state.value(self.game.actor()?, program[list].slot).records().map(name))
                }
                Subject::Nothing => None,
            },
            Expected::OptionName { of, given, may_name_targets } => {
                let call = self.call(of)?;
                let is_open = |parameter: &Parameter| !given.iter().any(|name| parameter.name == fold(name).as_str());
                let options = form::parameters(program, &call).into_iter().filter(is_open);
                let on = (*may_name_targets && program[call.action].targets.is_some()).then(|| "on ".to_owned());
                let options = options.map(|option| format!("{}=", option.name));
                matching(
                    self.text,
                    start,
                    on.into_iter().chain(options).chain(self.decisions(&call, &self.text[start..])),
                )
            }
            Expected::OptionValue { .. } => None,
        }
    }

    /// Someone else's decisions are offered once a name is begun.
    fn decisions(&self, call: &Call, typed: &str) -> Vec<String> {
        let mut names = Vec::new();
        for (_, decision) in form::decisions(self.game.program(), Some(call)) {
            let is_other_spells = decision.surroundings.spell.is_some_and(|spell| Some(spell) != call.spell);
            match decision.decider {
                Decider::Someone if !typed.is_empty() => {
                    names.extend(self.game.names().iter().map(|who| format!("{who}.{}=", decision.name)))
                }
                Decider::Caster | Decider::Table if !is_other_spells => names.push(format!("{}=", decision.name)),
                _ => {}
            }
        }
        names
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

    /// A setting, a value of the last action, a character, or a field.
    fn place(&self, start: usize, is_written: bool) -> Option<Completions> {
        let program = self.game.program();
        let place = Some(&self.text[start..]).filter(|place| !place.contains('='))?;
        let (records, field) = self.owners(place)?;
        let has_owner = place.contains('.');
        let last = self.last_action.filter(|_| !has_owner && !is_written).map(|action| &program[action].scope);
        let scopes = last.into_iter().chain(records.iter().map(|&(_, kind)| &program[kind].scope));
        let is_worth_reading = |rule: &Rule| !rule.doc.is_empty() && !matches!(rule.sort, Sort::Function(_));
        let rules = scopes.flat_map(|scope| program.visible(scope)).map(|rule| &program[rule]);
        let rules = rules.filter(|rule| rule.is_writable() || !is_written && is_worth_reading(rule));
        let names = rules.map(|rule| rule.name.to_string());
        match has_owner {
            true => matching(self.text, self.text.strip_suffix(field)?.len(), names),
            false => matching(self.text, start, names.chain(self.game.names().into_iter().map(|name| name + "."))),
        }
    }
}
