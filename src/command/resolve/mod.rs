//! The names and expressions of a parsed command, looked up in the game.

pub(crate) mod action;
pub(crate) mod answers;
pub(crate) mod operation;
pub(crate) mod question;
mod running;
mod value;

use super::error::{Advice, CommandError};
use super::tree::Name;
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{RecordId, SheetId, Word};
use crate::compile::command::{Checked, CommandChecker, Context, People, Place, Typed};
use crate::engine::Outcome;
use crate::game::{Field, Game, Last};
use crate::ir::{self, ActionId, Owner, Role, Shape, Sort, Subject, SystemId, Type};
use crate::library::Rules;
use crate::odds::Question;
use crate::syntax::ast;
use indexmap::IndexSet;

/// What a command's names can mean.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub game: &'a Game,
    pub sources: Sources<'a>,
    pub last: &'a Last,
}

/// The names that `odds::outcome_locals` go by.
fn outcome_names(total: Option<&Type>) -> Vec<(&'static str, Type)> {
    let total = total.map_or(("no total", Type::default()), |ty| ("total", ty.clone()));
    vec![total, ("refused", Shape::YES_NO.into()), ("completed", Shape::WHOLE.into())]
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

    fn context_after(self, question: &Question) -> Outcome<Context> {
        question.last_call().map_or_else(|| self.context(), |call| Ok(self.context_of(call.action, call.spell)))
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
            (Last::Odds(asked), _) => self.context_after(&asked.question),
            _ => self.context(),
        }
    }

    fn last_names(self) -> Vec<(&'static str, Type)> {
        match self.last {
            Last::Roll(_, ty) => vec![("total", ty.clone())],
            Last::Odds(asked) => outcome_names(asked.total.as_ref()),
            Last::Nothing | Last::Action => Vec::new(),
        }
    }

    /// An expression over the last action's values and the table.
    pub fn value(self, written: &ast::Expr) -> Outcome<Checked<ir::Expr>> {
        let context = self.last_context()?;
        let has_action = context.action.is_some();
        match self.checker(context).value(written, &self.last_names()) {
            Ok(Checked { value: Typed { expr, .. }, locals }) => Ok(Checked { value: expr, locals }),
            Err(problem) if problem.code() == Code::UnknownName && !has_action && !problem.has_help() => {
                Err(problem.help(Advice::ActionValuesAreGone).into())
            }
            Err(problem) => Err(problem.into()),
        }
    }

    /// The same for text that the parser left as it was.
    pub fn value_at(self, span: Span) -> Outcome<Checked<ir::Expr>> {
        self.value(&crate::syntax::parse_values(self.sources.text(span), span)?)
    }

    pub fn condition(self, written: &ast::Expr) -> Outcome<Checked<ir::Expr>> {
        Ok(self.checker(self.last_context()?).condition(written, &self.last_names())?)
    }

    fn field(self, place: &ast::Expr) -> Outcome<Field> {
        let Checked { value: (record, rule), locals } = self.checker(self.context()?).place(place)?;
        Ok(Field { record: Checked { value: record, locals }, rule, span: place.span })
    }

    pub fn character(self, name: &Name) -> Outcome<RecordId> {
        let found = Word::known(&name.text).and_then(|name| self.game.named(name));
        found.map(|(character, _)| character).ok_or_else(|| self.nobody(name).into())
    }

    fn nobody(self, name: &Name) -> Problem {
        let problem = CommandError::UnknownCharacter { name: name.text.clone() }.at(name.span);
        let is_in_library = self.game.program().people.contains_key(&name.word());
        let is_here = self.game.named(Word::new(&format!("{} 1", name.text))).is_some();
        match is_in_library && !is_here {
            true => problem.help(Advice::AddThem { name: name.text.clone() }),
            false => problem.suggest(&name.text, self.game.names()),
        }
    }

    /// Each once. `me` is the one who acts.
    fn characters(self, names: &[Name]) -> Outcome<Vec<RecordId>> {
        let mut characters = IndexSet::new();
        for name in names {
            let oneself = || self.game.actor().filter(|_| name.text.eq_ignore_ascii_case("me"));
            let character = self.character(name).or_else(|nobody| oneself().ok_or(nobody))?;
            if !characters.insert(character) {
                return Err(CommandError::NamedTwice { name: self.game.state()[character].name.clone() }.refused());
            }
        }
        Ok(characters.into_iter().collect())
    }

    pub fn spell(self, name: &Name, system: SystemId) -> Outcome<SheetId> {
        let spells = &self.game.program()[system].spells;
        let found = Word::known(&name.text).and_then(|name| spells.get(&name));
        found.copied().ok_or_else(|| self.no_spell(name, system).into())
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
                CommandError::AfterSpell { spell }.at(name.span.part(rest, written.len()))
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
