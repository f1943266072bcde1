//! `ACTION [SPELL] [on TARGET, ...] [option=value ...]`, resolved against the library and the table.

use super::Table;
use super::error::{Attempt, Trouble};
use super::line::Line;
use super::running::Wanted;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{SheetId, Value, Word};
use crate::engine::{Call, Run};
use crate::ir::{ActionId, Subject, SystemId, VariantId, slot};
use crate::syntax::command::Token;

impl Table {
    pub(super) fn parse_call(&self, line: Line) -> Attempt<Call> {
        let (mut call, entry) = self.parse_loose_call(line)?;
        call.subject = entry.map(|entry| self.find_entry(entry)).transpose()?;
        Ok(call)
    }

    /// Leaves the entry, if the action takes one, to be found.
    pub(super) fn parse_loose_call<'t>(&self, line: Line<'t>) -> Attempt<(Call, Option<Wanted<'t>>)> {
        line.something("an action, such as `cast`")?;
        let (verb, (head, settings)) = (
            &line.tokens[0],
            line.slice(1..).settings().map_err(|trouble| self.unknown_verb(&line.tokens[0]).unwrap_or(trouble))?,
        );
        if let Some(trouble) = self.unknown_verb(verb) {
            return Err(trouble);
        }
        let (program, caster) = (self.program(), self.acting()?);
        let system = self.system_of(caster);
        let candidates = &program[system].actions[&Word::new(&verb.text)];
        let mut call = Call { action: candidates[0], caster, ..Call::default() };
        let (mut rest, mut entry) = (head, None);
        match program[call.action].subject {
            Subject::Nothing => {}
            Subject::Spell { .. } => {
                let spell;
                (spell, rest) = self.spell_in(head, system)?;
                call.spell = Some(spell);
                call.action = program[spell].action.filter(|action| candidates.contains(action)).unwrap_or(call.action);
            }
            Subject::Entry(_, kind) => {
                let own = if program[call.action].targets.is_some() { head.cut("on").0 } else { head };
                (entry, rest) =
                    (Some(Wanted { kind: Some(kind), line: own, owner: Some(caster) }), head.slice(own.tokens.len()..));
            }
        }
        if !rest.is_empty() {
            call.targets = self.targets(rest, call.action)?;
        }
        for setting in settings {
            self.apply_setting(&mut call, setting)?;
        }
        Ok((call, entry))
    }

    pub(super) fn is_action(&self, token: &Token) -> bool {
        self.program().systems.iter().flat_map(|system| system.actions.keys()).any(|name| token.is(name.as_str()))
    }

    pub(super) fn is_actors_action(&self, token: &Token) -> bool {
        let Some(actor) = self.actor() else { return self.is_action(token) };
        self.program()[self.system_of(actor)].actions.keys().any(|name| token.is(name.as_str()))
    }

    fn unknown_verb(&self, verb: &Token) -> Option<Trouble> {
        let (program, word) = (self.program(), Word::new(&verb.text));
        let own = self.actor().map(|actor| self.system_of(actor));
        let mut systems = program.system_ids().filter(|&system| own.is_none_or(|own| own == system));
        if systems.any(|system| program[system].actions.contains_key(&word)) {
            return None;
        }
        let dormant = program
            .system_ids()
            .filter(|&system| own.is_none_or(|own| own == system))
            .find_map(|system| Some((system, *program[system].dormant.get(&word)?)));
        if let Some((system, variant)) = dormant {
            return Some(self.dormant(word, system, variant));
        }
        let problem =
            Problem::new(Code::UnknownCommand, format!("there is no command called `{}`", verb.text)).at(verb.span);
        let other = program.systems.iter().find(|system| system.actions.contains_key(&word));
        Some(
            match other.zip(self.actor_name()) {
                Some((other, actor)) => problem.help(format!(
                    "`{word}` belongs to {}, and {actor} does not; choose someone else with `as`",
                    other.name
                )),
                None => {
                    let verbs: Vec<String> = self.verbs().into_iter().map(String::from).collect();
                    let help = match verbs.iter().any(|known| verb.is(known)) {
                        true => format!(
                            "`{}` is a command, and an action is needed here, such as `{}`",
                            verb.text, verbs[0]
                        ),
                        false => format!("`help` lists the commands; an action comes first, such as `{}`", verbs[0]),
                    };
                    problem.help(help).suggest_closest(&verb.text, &verbs)
                }
            }
            .into(),
        )
    }

    pub(super) fn dormant(&self, name: Word, system: SystemId, variant: VariantId) -> Trouble {
        let (system_name, variant) = (self.program()[system].name, self.program()[variant].name);
        let on =
            self.rules[system.0 as usize].iter().chain([&variant]).map(Word::to_string).collect::<Vec<_>>().join(", ");
        let problem =
            Problem::new(Code::HouseRuleOff, format!("`{name}` belongs to the house rule {variant}, which is off"));
        Trouble::refused(problem.help(format!("switch it on: `rules {system_name} with {on}`")))
    }

    pub(super) fn spell_in<'t>(&self, line: Line<'t>, system: SystemId) -> Attempt<(SheetId, Line<'t>)> {
        let (program, spells) = (self.program(), &self.program()[system].spells);
        line.something("the name of a spell; `spells` lists them")?;
        let find = |name| spells.get(&name).copied();
        self.longest(line, find, |next| next.is("on")).ok_or_else(|| {
            let written = line.slice(..line.cut("on").0.tokens.len().max(1));
            let name = self.name_in(written);
            let problem =
                Problem::new(Code::UnknownSpell, format!("there is no spell called {name}")).at(written.span());
            let suggested = problem
                .clone()
                .help("`spells all` lists them")
                .suggest(name, spells.values().map(|&spell| &program[spell].name));
            match (
                self.longest(line, find, |_| true),
                program.systems.iter().find(|other| other.spells.contains_key(&Word::new(name))),
            ) {
                (_, Some(other)) => problem
                    .help(format!("{name} belongs to {}, and this character to {}", other.name, program[system].name)),
                (Some((spell, rest)), _) if suggested.fix.is_none() => {
                    let problem = Problem::new(Code::Syntax, format!("this cannot follow {}", program[spell].name))
                        .at(rest.span());
                    problem.help("targets come after `on`, and an option is written `name=value`")
                }
                _ => suggested,
            }
            .into()
        })
    }

    fn targets(&self, line: Line, action: ActionId) -> Attempt<Value> {
        let action = &self.program()[action];
        let Some(names) = line.after("on").filter(|_| action.targets.is_some()) else {
            let problem = Problem::new(Code::Syntax, format!("`{}` does not take this", action.name)).at(line.span());
            return Err(problem.help(format!("`help {}` shows what it takes", action.name)).into());
        };
        let people = self.people(names)?;
        if let Some(&stranger) = people.iter().find(|&&person| self.system_of(person) != action.system) {
            let [own, other] = [action.system, self.system_of(stranger)].map(|system| self.program()[system].name);
            let message = format!(
                "{} is a character of {other}, so the rules of {own} cannot read them",
                self.machine.state[stranger].name
            );
            return Err(Trouble::refused(
                Problem::new(Code::OtherSystem, message).help("leave out the target, and apply the effect with `set`"),
            ));
        }
        Ok(Value::list(people.into_iter().map(Value::Record)))
    }
}

/// A call as it would be typed.
pub(super) fn spell_out(run: &Run, call: &Call) -> String {
    let mut words = vec![run.program()[call.action].name.to_string()];
    words.extend(call.spell.map(|spell| run.program()[spell].name.to_string()));
    words.extend(
        call.subject
            .and_then(|entry| run.state().value(entry, slot::NUMBER).as_whole())
            .map(|number| number.to_string()),
    );
    words.extend((!call.targets.items().is_empty()).then(|| format!("on {}", run.spoken(&call.targets))));
    words.extend(run.typed_options(call).iter().map(|(name, value)| format!("{name}={}", run.written(value))));
    words.join(" ")
}
