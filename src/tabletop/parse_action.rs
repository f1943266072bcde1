//! `ACTION [SPELL] [on TARGET, ...] [option=value ...]`, resolved against the library and the table.

use super::Table;
use super::error::{Attempt, Trouble};
use super::line::{Line, Setting};
use crate::compile::command::{Context, Place};
use crate::diagnostic::{Problem, series};
use crate::engine::{Call, Run};
use crate::ir::{ActionId, KindId, Role, Shape, Subject, SystemId, Type, VariantId, slot};
use crate::syntax::command::{Token, TokenKind};
use crate::value::{RecordId, SheetId, Value, Word};

/// Which running spell or other entry a command means.
pub(super) struct Wanted<'t> {
    pub kind: Option<KindId>,
    pub line: Line<'t>,
    /// Only this character's will do.
    pub owner: Option<RecordId>,
}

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
            Problem::new("unknown_command", format!("there is no command called `{}`", verb.text)).at(verb.span);
        let other = program.systems.iter().find(|system| system.actions.contains_key(&word));
        Some(
            match other.zip(self.actor_name()) {
                Some((other, actor)) => problem.help(format!(
                    "`{word}` belongs to {}, and {actor} does not; choose someone else with `as`",
                    other.name
                )),
                None => match crate::diagnostic::closest(
                    &verb.text,
                    &self.verbs().into_iter().map(String::from).collect::<Vec<_>>(),
                ) {
                    Some(near) => problem.help(format!("did you mean `{near}`?")),
                    None => problem.help(format!(
                        "`help` lists the commands; an action comes first, such as `{}`",
                        self.verbs()[0]
                    )),
                },
            }
            .into(),
        )
    }

    fn dormant(&self, name: Word, system: SystemId, variant: VariantId) -> Trouble {
        let (system_name, variant) = (self.program()[system].name, self.program()[variant].name);
        let on =
            self.rules[system.0 as usize].iter().chain([&variant]).map(Word::to_string).collect::<Vec<_>>().join(", ");
        let problem =
            Problem::new("house_rule_off", format!("`{name}` belongs to the house rule {variant}, which is off"));
        Trouble::refused(problem.help(format!("switch it on: `rules {system_name} with {on}`")))
    }

    pub(super) fn spell_in<'t>(&self, line: Line<'t>, system: SystemId) -> Attempt<(SheetId, Line<'t>)> {
        let (program, spells) = (self.program(), &self.program()[system].spells);
        line.something("the name of a spell; `spells` lists them")?;
        let find = |name| spells.get(&name).copied();
        self.longest(line, find, |next| next.is("on")).ok_or_else(|| {
            let written = line.slice(..line.cut("on").0.tokens.len().max(1));
            let name = self.name_in(written);
            let problem = Problem::new("unknown_spell", format!("there is no spell called {name}")).at(written.span());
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
                (Some((spell, rest)), _) if !suggested.help.as_ref().is_some_and(|help| help.starts_with("did")) => {
                    let problem =
                        Problem::new("syntax", format!("this cannot follow {}", program[spell].name)).at(rest.span());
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
            let problem = Problem::new("syntax", format!("`{}` does not take this", action.name)).at(line.span());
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
                Problem::new("other_system", message).help("leave out the target, and apply the effect with `set`"),
            ));
        }
        Ok(Value::list(people.into_iter().map(Value::Record)))
    }

    pub(super) fn apply_setting(&self, call: &mut Call, setting: Setting) -> Attempt<()> {
        let (program, name) = (self.program(), Word::new(&setting.name.text));
        let action = &program[call.action];
        let Some((domain, option, is_choice)) = self.option_named(call, name) else {
            if let Some(&variant) = action.dormant.get(&name) {
                return Err(self.dormant(name, action.system, variant));
            }
            let choices = call.spell.iter().flat_map(|&spell| &program[spell].choices);
            let known =
                choices.map(|choice| choice.name).chain(action.options.iter().map(|&option| program[option].name));
            let problem = Problem::new("unknown_option", format!("`{}` has no option `{name}`", action.name))
                .at(setting.name.span);
            let siblings =
                program[action.system].actions[&action.name].iter().flat_map(|&sibling| &program[sibling].options);
            return Err(match siblings.into_iter().any(|&option| program[option].name == name) {
                true => Trouble::refused(
                    Problem::new("refused", format!("`{name}` does not apply to this sort of spell"))
                        .help(format!("leave out `{name}`")),
                ),
                false => problem
                    .help(format!("`help {}` lists its options", action.name))
                    .suggest(name.as_str(), known)
                    .into(),
            });
        };
        let value = self.option_value(setting, &domain.ty, call.caster)?;
        call.choose(name, option, is_choice, value);
        Ok(())
    }

    /// Names and text need no quotes.
    pub(super) fn option_value(&self, Setting { name, value }: Setting, ty: &Type, caster: RecordId) -> Attempt<Value> {
        let (text, is_quoted) = (self.name_in(value), value.tokens[0].kind == TokenKind::Quoted);
        let is_word = !is_quoted
            && ((ty.has(Shape::NONE) && text.eq_ignore_ascii_case("none")) || ty.words.contains(&Word::new(text)));
        match ty.kind {
            _ if is_word => {}
            Some(kind) => return self.named_value(value, kind, caster),
            None if ty.has(Shape::TEXT) && !ty.has(Shape::AMOUNT) => return Ok(Value::Text(text.into())),
            None if ty.items().has(Shape::TEXT) && !is_quoted && !text.starts_with('[') => {
                return Ok(Value::list(text.split(',').map(|item| Value::Text(item.trim().into()))));
            }
            None => {}
        }
        let context = Context {
            about: Some((Word::new(&name.text), "this command".into())),
            ..Context::new(self.system_of(caster), Place::Constant)
        };
        let expr = self.expression(value, "a value").map_err(|mut trouble| {
            if value.tokens.iter().any(|token| token.is("on")) {
                trouble.problem.help = Some("targets come before the options".into());
            }
            trouble
        })?;
        Ok(self.checker(context).constant(&expr, ty)?)
    }

    fn named_value(&self, line: Line, kind: KindId, caster: RecordId) -> Attempt<Value> {
        let (program, state, declared) = (self.program(), &self.machine.state, &self.program()[kind]);
        let (name, key) = (self.name_in(line), Word::new(self.name_in(line)));
        let parts = match (declared.role, declared.holder) {
            (Role::Spell, _) => return self.spell_in(line, declared.system).map(|(spell, _)| Value::Sheet(spell)),
            (_, Some((holder, field))) if holder == state[caster].kind => state.value(caster, program[field].slot),
            _ => return self.targets_of_kind(line, kind),
        };
        if let Some(part) = parts.records().find(|&part| state[part].key == key) {
            return Ok(Value::Record(part));
        }
        let problem =
            Problem::new("unknown_part", format!("{} has no `{}` called {name}", state[caster].name, declared.name));
        let problem = problem.suggest(name, parts.records().map(|part| &state[part].name));
        // A name that the library has somewhere was understood; any other is a slip.
        let is_known = program.sheets.iter().any(|sheet| sheet.key == key && sheet.owner.is_some());
        Err(if is_known { Trouble::refused(problem) } else { problem.at(line.span()).into() })
    }

    fn targets_of_kind(&self, line: Line, kind: KindId) -> Attempt<Value> {
        let person = self.person(line)?;
        let wrong =
            Problem::new("wrong_type", format!("a {} is needed here", self.program()[kind].name)).at(line.span());
        if self.machine.state[person].kind == kind { Ok(Value::Record(person)) } else { Err(wrong.into()) }
    }

    /// By number, by name, by name and target, or because there is only one.
    pub(super) fn find_entry(&self, Wanted { kind, line, owner }: Wanted) -> Attempt<RecordId> {
        let (program, state) = (self.program(), &self.machine.state);
        let held = |character: RecordId| {
            let own = kind
                .filter(|&kind| kind != program[program[kind].system].running)
                .and_then(|kind| program[kind].holder);
            let lists = own.map_or([Some(slot::RUNNING), kind.is_none().then_some(slot::PERMANENT)], |(_, field)| {
                [Some(program[field].slot), None]
            });
            lists.into_iter().flatten().flat_map(move |slot| state.value(character, slot).records())
        };
        let mut entries: Vec<RecordId> =
            owner.map_or_else(|| state.present().flat_map(held).collect(), |owner| held(owner).collect());
        let is_spell = kind.is_none_or(|kind| kind == program[program[kind].system].running);
        let whose = owner.map_or("there is".into(), |owner| format!("{} has", state[owner].name));
        let known = |name| {
            (entries.iter().any(|&entry| state[entry].key == name)
                || program.systems.iter().any(|system| system.spells.contains_key(&name)))
            .then_some(name)
        };
        let (mut rest, mut what) = (
            line,
            if is_spell {
                "running spell".into()
            } else {
                format!("{} spell", kind.map(|kind| program[kind].name.spoken()).unwrap_or_default())
            },
        );
        if let Some((name, after)) = self.longest(line, known, |next| next.is("on")) {
            entries.retain(|&entry| state[entry].key == name);
            (rest, what) =
                (after, format!("{} running", self.name_in(line.slice(..line.tokens.len() - after.tokens.len()))));
        } else if let Some((number, after)) = line.count() {
            entries.retain(|&entry| state.value(entry, slot::NUMBER).as_whole() == i64::try_from(number).ok());
            (rest, what) = (after, format!("running spell number {number}"));
        }
        if let Some(names) = rest.after("on") {
            let people = self.people(names)?;
            entries.retain(|&entry| {
                people
                    .iter()
                    .all(|&person| state.value(entry, slot::SUBJECTS).records().any(|subject| subject == person))
            });
            what += &format!(" on {}", self.text(names.span()));
        } else if !rest.is_empty() {
            let problem = Problem::new("unknown_spell", format!("there is no spell called {}", self.name_in(rest)))
                .at(rest.span());
            return Err(problem.suggest(self.name_in(rest), entries.iter().map(|&entry| &state[entry].name)).into());
        }
        if entries.iter().any(|&entry| Some(state[entry].owner) == self.actor()) {
            entries.retain(|&entry| Some(state[entry].owner) == self.actor());
        }
        match entries[..] {
            [only] => Ok(only),
            [] => Err(Trouble::refused(
                Problem::new("not_running", format!("{whose} no {what}")).help("`show` lists what is running"),
            )),
            _ => {
                let choices = entries.iter().take(12).map(|&entry| super::receipt::entry_title(state, entry));
                let problem = Problem::new("ambiguous", format!("this could be {}", series(choices, "or")));
                Err(Trouble::refused(problem.help("give its number, or add `on NAME`")))
            }
        }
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
