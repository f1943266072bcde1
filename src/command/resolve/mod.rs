//! The names and expressions of a parsed command, looked up in the game.

pub(crate) mod action;
pub(crate) mod answers;
pub(crate) mod figures;
mod groups;
pub(crate) mod inquiry;
pub(crate) mod operation;
mod people;
pub(crate) mod question;
pub(crate) mod roster;
mod running;
mod unnamed;
mod value;

use super::error::{Advice, CommandError};
use super::tree::Name;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{RecordId, SheetId, Value, Word};
use crate::compile::command::{Checked, CommandChecker, Context, Place, Typed};
use crate::engine::Outcome;
use crate::game::{Field, Game, Last};
use crate::ir::{self, ActionId, Owner, Role, Shape, Sort, Subject, SystemId, Type};
use crate::library::Rules;
use crate::odds::Step;
use crate::syntax::ast;
use indexmap::IndexSet;

/// What a command's names can mean.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub game: &'a Game,
    pub sources: Sources<'a>,
    pub last: &'a Last,
}

/// The names that `odds::outcome_locals` go by. One with a space cannot be typed.
fn outcome_names(total: Option<&Type>, has_until: bool) -> Vec<(&'static str, Type)> {
    let total = total.map_or(("no total", Type::default()), |ty| ("total", ty.clone()));
    let tries = (if has_until { "tries" } else { "no tries" }, Shape::WHOLE.into());
    vec![total, ("refused", Shape::YES_NO.into()), ("completed", Shape::WHOLE.into()), tries]
}

impl<'a> Scope<'a> {
    fn checker(self, context: Context) -> CommandChecker<'a> {
        CommandChecker { program: self.game.program(), sources: self.sources, context, people: self.game }
    }

    fn context(self) -> Outcome<Context> {
        Ok(Context::new(self.game.system()?, Place::Command))
    }

    /// For expressions that may read an action's values.
    fn context_of(self, action: ActionId, spell: Option<SheetId>) -> Context {
        let program = self.game.program();
        let choices = spell.iter().flat_map(|&spell| &program[spell].choices);
        let choices = choices.filter(|choice| program.value(action, choice.name).is_none());
        let choices = choices.map(|choice| (choice.name, choice.domain.ty.clone())).collect();
        Context { action: Some(action), choices, ..Context::new(program[action].system, Place::Command) }
    }

    /// Checks an expression after some steps, with the values of the last action among them that has all that it names.
    fn after_steps<T>(self, steps: &[Step], check: impl Fn(CommandChecker) -> Result<T, Problem>) -> Outcome<T> {
        let calls = steps.iter().rev().filter_map(Step::call);
        let actions: IndexSet<_> = calls.map(|call| (call.action, call.spell)).collect();
        let mut checked =
            actions.into_iter().map(|(action, spell)| check(self.checker(self.context_of(action, spell))));
        Ok(match checked.next() {
            Some(Err(problem)) if problem.code() == Code::UnknownName => checked.find_map(Result::ok).ok_or(problem)?,
            Some(last) => last?,
            None => check(self.checker(self.context()?))?,
        })
    }

    fn after_last<T>(self, check: impl Fn(CommandChecker) -> Result<T, Problem>) -> Outcome<T> {
        match self.last {
            Last::Odds(asked) => self.after_steps(&asked.question.steps, check),
            _ => Ok(check(self.checker(self.last_context()?))?),
        }
    }

    /// A field's own system decides what its words mean.
    fn context_for(self, field: &Field) -> Outcome<Context> {
        let program = self.game.program();
        let Owner::Kind(kind) = program[field.rule].owner else { return self.context() };
        Ok(Context { system: program[kind].system, ..self.context()? })
    }

    pub fn last_context(self) -> Outcome<Context> {
        let frame = self.game.frame();
        match (self.last, frame.action) {
            (Last::Action, Some(action)) => Ok(self.context_of(action, frame.spell)),
            (Last::Odds(asked), _) if let Some(call) = asked.question.last_call() => {
                Ok(self.context_of(call.action, call.spell))
            }
            _ => self.context(),
        }
    }

    fn last_names(self) -> Vec<(&'static str, Type)> {
        match self.last {
            Last::Roll(_, ty) => vec![("total", ty.clone())],
            Last::Odds(asked) => outcome_names(asked.total.as_ref(), asked.question.has_until()),
            Last::Nothing | Last::Action => Vec::new(),
        }
    }

    /// An expression over the last action's values and the table.
    pub fn value(self, written: &ast::Expr) -> Outcome<Checked<ir::Expr>> {
        let has_action = self.last_context()?.action.is_some();
        match self.after_last(|checker| checker.value(written, &self.last_names())) {
            Ok(Checked { value: Typed { expr, .. }, locals }) => Ok(Checked { value: expr, locals }),
            Err(fault) if fault.problem.code() == Code::UnknownName && !has_action && !fault.problem.has_help() => {
                Err(fault.problem.help(Advice::ActionValuesAreGone).into())
            }
            Err(fault) => Err(fault),
        }
    }

    /// The same for text that the parser left as it was.
    pub fn value_at(self, span: Span) -> Outcome<Checked<ir::Expr>> {
        self.value(&crate::syntax::parse_values(self.sources.text(span), span)?)
    }

    pub fn condition(self, written: &ast::Expr) -> Outcome<Checked<ir::Expr>> {
        self.after_last(|checker| checker.condition(written, &self.last_names()))
    }

    fn field(self, place: &ast::Expr) -> Outcome<Field> {
        let found = self.checker(self.context()?).place(place).or_else(|problem| -> Outcome<_> {
            let spelled_out = self.with_whole_name(place)?.ok_or(problem)?;
            Ok(self.checker(self.context()?).place(&spelled_out)?)
        });
        let Checked { value: (record, rule), locals } = found?;
        Ok(Field { record: Checked { value: record, locals }, rule, span: place.span })
    }

    /// `Clay.hits` as `"Clay Savilla".hits`, if it starts with the start of a name.
    fn with_whole_name(self, place: &ast::Expr) -> Outcome<Option<ast::Expr>> {
        let mut place = place.clone();
        let (ast::ExprKind::Field(owner, _) | ast::ExprKind::Index(owner, _)) = &mut place.kind else {
            return Ok(None);
        };
        if let Some(whole) = self.with_whole_name(owner)? {
            **owner = whole;
            return Ok(Some(place));
        }
        let root = &mut **owner;
        let written = self.sources.text(root.span).trim();
        let name = Name { text: written.into(), span: root.span, is_quoted: written.starts_with(['"', '“']) };
        let character = match self.character(&name) {
            Ok(character) => character,
            Err(fault) if fault.problem.code() == Code::Ambiguous => return Err(fault),
            _ => return Ok(None),
        };
        root.kind = ast::ExprKind::Text(ast::Text { text: self.game.state()[character].name.clone(), span: root.span });
        Ok(Some(place))
    }

    pub fn character(self, name: &Name) -> Outcome<RecordId> {
        people::one(self, name)
    }

    pub fn spell(self, name: &Name, system: SystemId) -> Outcome<SheetId> {
        let program = self.game.program();
        let key = Word::known(&name.text);
        if let Some(&spell) = key.and_then(|key| program[system].spells.get(&key)) {
            return Ok(spell);
        }
        let is_elsewhere = key.is_some_and(|key| program.systems.iter().any(|other| other.spells.contains_key(&key)));
        let spells = program[system].spells.iter().filter(|_| !is_elsewhere);
        let found = people::only_one_starting(name, spells.map(|(&key, &spell)| (spell, key, &program[spell].name)))?;
        found.ok_or_else(|| self.no_spell(name, system).into())
    }

    /// The one character or spell whose name starts so.
    pub fn thing_starting(self, name: &Name) -> Outcome<Option<Value>> {
        let program = self.game.program();
        let state = self.game.state();
        let characters = state.present().map(|one| (Value::Record(one), state[one].key, &state[one].name));
        let spells = self.game.systems_in_play().flat_map(|system| &program[system].spells);
        let spells = spells.map(|(&key, &spell)| (Value::Sheet(spell), key, &program[spell].name));
        Ok(people::only_one_starting(name, characters.chain(spells))?)
    }

    /// The table's house rules, with one switched on or off.
    pub fn switched(self, name: &Name, is_on: bool) -> Outcome<(SystemId, Rules)> {
        let program = self.game.program();
        let word = name.word();
        let Some(system) = self.game.systems_in_play().find(|&system| program[system].variants.contains_key(&word))
        else {
            let system = &program[self.game.system()?];
            let problem = CommandError::UnknownHouseRule { system: system.name, name: word }.at(name.span);
            return Err(problem.suggest(&name.text, system.variants.keys()).into());
        };
        let mut rules = self.game.house_rules().on.clone();
        let mut chosen = rules[system.0 as usize].clone();
        chosen.retain(|&other| other != word);
        chosen.extend(Some(word).filter(|_| is_on));
        let on = self.game.library().complete_rules(system, &chosen);
        if !is_on && on.contains(&word) {
            return Err(CommandError::HouseRuleNeeded { name: word }.at(name.span).into());
        }
        rules[system.0 as usize] = on;
        Ok((system, rules))
    }

    #[cold]
    fn no_spell(self, name: &Name, system: SystemId) -> Problem {
        let program = self.game.program();
        let spells = &program[system].spells;
        if let Some(other) = program.systems.iter().find(|other| other.spells.contains_key(&name.word())) {
            let own_system = program[system].name;
            return CommandError::OtherSystemsSpell { name: name.text.clone(), its_system: other.name, own_system }
                .at(name.span);
        }
        let unknown = CommandError::UnknownSpell { name: name.text.clone() }.at(name.span);
        let unknown = unknown.suggest(&name.text, spells.values().map(|&spell| &program[spell].name));
        let written = self.sources.text(name.span);
        let starts_with_spell = |(end, _): (usize, &str)| {
            let spell = spells.get(&Word::known(written[..end].trim_matches('"'))?)?;
            Some((program[*spell].name.clone(), written.len() - written[end..].trim_start().len()))
        };
        match written.rmatch_indices(' ').find_map(starts_with_spell) {
            Some((spell, rest)) if unknown.fix.is_none() => {
                let problem = CommandError::AfterSpell { spell }.at(name.span.part(rest, written.len()));
                super::hints::advised(self.game, problem, &written[rest..])
            }
            _ => unknown,
        }
    }

    /// The table's house rules, with one system's as they are written.
    pub fn rules(self, written: &ast::RuleSet) -> Outcome<(SystemId, Rules)> {
        let program = self.game.program();
        let name = written.system.word;
        let Some(system) = program.system_named(name) else {
            let problem = CommandError::UnknownSystem { name }.at(written.system.span);
            let problem = match program.systems.iter().find(|system| system.variants.contains_key(&name)) {
                Some(owner) => problem.help(Advice::ItIsAHouseRule { system: owner.name, name }),
                None => problem.suggest(name.as_str(), program.systems.iter().map(|system| system.name)),
            };
            return Err(problem.into());
        };
        let known = &program[system].variants;
        if let Some(unknown) = written.variants.iter().find(|variant| !known.contains_key(&variant.word)) {
            let problem = CommandError::UnknownHouseRule { system: name, name: unknown.word }.at(unknown.span);
            return Err(problem.suggest(unknown.word.as_str(), known.keys()).into());
        }
        let chosen: Vec<Word> = written.variants.iter().map(|variant| variant.word).collect();
        let mut rules = self.game.house_rules().on.clone();
        rules[system.0 as usize] = self.game.library().complete_rules(system, &chosen);
        Ok((system, rules))
    }
}

/// The spells that a character's parts name, unless their system has no such parts.
pub(crate) fn own_spells(game: &Game, character: RecordId) -> Option<IndexSet<SheetId>> {
    let program = game.program();
    let state = game.state();
    let mut has_parts_of_spells = false;
    let mut spells = IndexSet::new();
    for field in program[state[character].kind].slots.iter().map(|&field| &program[field]) {
        let Sort::Holds(kind) = field.sort else { continue };
        let Role::Part { of_spell } = program[kind].role else { continue };
        has_parts_of_spells |= of_spell;
        let parts = state.value(character, field.slot).records();
        spells.extend(parts.flat_map(|part| state[part].fields.iter().filter_map(|stored| stored.own()?.sheet())));
    }
    // A spell that its system casts in some other way is not one that has to be learned.
    let system = &program[game.system_of(character)];
    let is_other_way = |action: &ActionId| matches!(program[*action].subject, Subject::Spell { without: Some(_) });
    if system.actions.values().flatten().any(is_other_way) {
        spells
            .extend(system.spells.values().filter(|&&spell| program[spell].action.as_ref().is_some_and(is_other_way)));
    }
    has_parts_of_spells.then_some(spells)
}
