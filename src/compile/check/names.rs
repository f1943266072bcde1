//! Name resolution: what a name means where it stands. It reports nothing and builds no IR, so an editor can ask too.

use crate::base::problem::Problem;
use crate::base::value::{RecordId, SheetId, Word};
use crate::compile::context::{Context, People, Place};
use crate::compile::errors::ExpressionError;
use crate::ir::{Contextual, KindId, Local, Origin, Program, Role, RuleId, Shape, Sort, Subject, SystemId, Type};
use crate::syntax::ast::{self, Name};

#[derive(Clone)]
pub(crate) struct Binding {
    pub name: Name,
    pub local: Local,
    pub ty: Type,
    pub is_variable: bool,
}

pub(crate) enum Resolution {
    Local(Binding),
    /// The rule as it was before this edit.
    Previous(RuleId),
    Choice(Type),
    /// `caster`, `clock` and their like.
    Contextual(Contextual, Type),
    /// `target`, in an action that takes several.
    FirstTarget(Type),
    OfAction(RuleId),
    /// A member of the record whose rule this is.
    OfThis(KindId),
    OfScene(SystemId, RuleId),
    Person(RecordId, KindId),
    /// At the prompt, a field of whoever is acting.
    OfActor(RecordId, KindId),
}

/// What follows a dot.
#[derive(Clone, Copy)]
pub(crate) enum Member {
    Rule(RuleId),
    Name,
    Owner(KindId),
    Summons,
    SpellsOn,
    Remaining,
}

/// The names that only some contexts know, in the order in which they are suggested.
const OF_THE_CAST: [&str; 4] = ["caster", "target", "targets", "spell"];

#[derive(Clone, Copy)]
pub(crate) struct Resolver<'a> {
    pub program: &'a Program,
    pub context: &'a Context,
    pub locals: &'a [Binding],
    /// Who wrote the name. A house rule sees its own helpers first.
    pub reader: Origin,
    pub people: Option<&'a dyn People>,
}

impl<'a> Resolver<'a> {
    /// Innermost first: locals, the cast, the record, the people at the table, then the scene.
    pub fn value(&self, word: Word) -> Option<Resolution> {
        let context = self.context;
        if let Some(local) = self.locals.iter().rfind(|local| local.name.word == word) {
            return Some(Resolution::Local(local.clone()));
        }
        if context.place == Place::Constant {
            return None;
        }
        if let Some(previous) = context.previous.filter(|_| word == "previous") {
            return Some(Resolution::Previous(previous));
        }
        if let Some((_, ty)) = context.choices.iter().find(|(name, _)| *name == word) {
            return Some(Resolution::Choice(ty.clone()));
        }
        self.of_the_cast(word)
            .or_else(|| self.of_action(word).map(Resolution::OfAction))
            .or_else(|| self.of_this(word))
            .or_else(|| self.people?.named(word).map(|(person, kind)| Resolution::Person(person, kind)))
            .or_else(|| self.of_scenes(word).next().map(|(system, rule)| Resolution::OfScene(system, rule)))
            .or_else(|| self.of_the_table(word))
            .or_else(|| self.of_triggers(word).next().map(Resolution::OfAction))
    }

    /// The same search for a name before brackets, which passes over all but functions.
    pub fn function(&self, word: Word) -> Option<Resolution> {
        let is_function = |rule: RuleId| matches!(self.program[rule].sort, Sort::Function(_));
        if let Some(rule) = self.of_action(word).filter(|&rule| is_function(rule)) {
            return Some(Resolution::OfAction(rule));
        }
        if let Some(kind) = self.context.this.filter(|&kind| self.rule(kind, word).is_some_and(is_function)) {
            return Some(Resolution::OfThis(kind));
        }
        let (system, rule) = self.of_scenes(word).find(|&(_, rule)| is_function(rule))?;
        Some(Resolution::OfScene(system, rule))
    }

    pub fn member(&self, kind: KindId, word: Word) -> Option<Member> {
        if let Some(rule) = self.rule(kind, word) {
            return Some(Member::Rule(rule));
        }
        let kind = &self.program[kind];
        match word.as_str() {
            "name" if kind.role != Role::Scene => Some(Member::Name),
            "owner" => kind.holder.map(|(holder, _)| Member::Owner(holder)),
            "summons" if matches!(kind.role, Role::Character | Role::Entry) => Some(Member::Summons),
            "spells_on" if kind.role == Role::Character => Some(Member::SpellsOn),
            "remaining" if kind.role == Role::Entry => Some(Member::Remaining),
            _ => None,
        }
    }

    /// The names to suggest here, innermost first.
    pub fn visible(&self) -> Vec<Word> {
        let program = self.program;
        let scopes = [
            self.context.action.map(|action| &program[action].scope),
            self.context.this.map(|kind| &program[kind].scope),
            Some(&program[program[self.context.system].scene].scope),
        ];
        let mut names: Vec<Word> = self.locals.iter().map(|local| local.name.word).collect();
        names.extend(self.context.choices.iter().map(|&(name, _)| name));
        let scopes =
            scopes.into_iter().flatten().chain(self.context.triggers.iter().map(|&action| &program[action].scope));
        names.extend(scopes.flat_map(|scope| program.visible(scope)).map(|rule| program[rule].name));
        if self.context.action.is_some() {
            names.extend(OF_THE_CAST.map(Word::new));
        }
        names
    }

    /// How `this` is found: a spell's formulas are worked out within a cast.
    pub fn this(&self) -> Contextual {
        if self.context.place.is_in_spell() { Contextual::Spell } else { Contextual::This }
    }

    fn rule(&self, kind: KindId, word: Word) -> Option<RuleId> {
        self.program.find(&self.program[kind].scope, word, self.reader)
    }

    fn of_action(&self, word: Word) -> Option<RuleId> {
        self.program.find(&self.program[self.context.action?].scope, word, self.reader)
    }

    pub(super) fn of_triggers(&self, word: Word) -> impl Iterator<Item = RuleId> {
        self.context
            .triggers
            .iter()
            .filter_map(move |&action| self.program.find(&self.program[action].scope, word, self.reader))
    }

    fn of_this(&self, word: Word) -> Option<Resolution> {
        let kind = self.context.this?;
        if word == "this" {
            return Some(Resolution::Contextual(self.this(), kind.into()));
        }
        self.member(kind, word).map(|_| Resolution::OfThis(kind))
    }

    /// A command may read the scene of any system.
    fn of_scenes(&self, word: Word) -> impl Iterator<Item = (SystemId, RuleId)> {
        let others = self.program.system_ids().filter(|_| self.context.place == Place::Command);
        let systems = std::iter::once(self.context.system).chain(others);
        systems.filter_map(move |system| Some((system, self.rule(self.program[system].scene, word)?)))
    }

    fn of_the_table(&self, word: Word) -> Option<Resolution> {
        let character = self.program[self.context.system].character;
        Some(match word.as_str() {
            "clock" => Resolution::Contextual(Contextual::Clock, Shape::DURATION.into()),
            "resting" => Resolution::Contextual(Contextual::Resting, Shape::YES_NO.into()),
            "characters" => Resolution::Contextual(Contextual::Characters(character), Type::from(character).list()),
            _ => {
                let (actor, kind) = self.people?.actor()?;
                self.program.field(kind, word)?;
                Resolution::OfActor(actor, kind)
            }
        })
    }

    /// `caster`, `spell`, `target` and their like.
    fn of_the_cast(&self, word: Word) -> Option<Resolution> {
        let in_spell = self.context.place.is_in_spell();
        let action = self.context.action.map(|action| &self.program[action]);
        if self.context.hears && word == "target" {
            return Some(Resolution::Contextual(Contextual::Aim, self.program[self.context.system].character.into()));
        }
        if action.is_none() && !in_spell {
            return None;
        }
        let system = &self.program[self.context.system];
        let one = Type::from(system.character);
        let subject = action.map_or(Subject::Nothing, |action| action.subject);
        let (contextual, ty) = match (word.as_str(), subject) {
            ("caster", _) => (Contextual::Caster, one),
            ("targets", _) if in_spell => (Contextual::Reached, one.list()),
            ("target", _) if in_spell => (Contextual::Aim, one.or(Shape::NONE)),
            _ if action.is_some_and(|action| action.scope.contains_key(&word)) => return None,
            ("spell", Subject::Spell { .. }) => (Contextual::Spell, system.spell.into()),
            ("spell", _) => (Contextual::Spell, Type::from(system.spell).or(Shape::NONE)),
            ("unasked", _) => (Contextual::Unasked, Shape::YES_NO.into()),
            (_, Subject::Entry(name, kind)) if name == word => (Contextual::Subject, kind.into()),
            ("target", _) if action?.has_one_target() => return Some(Resolution::FirstTarget(one)),
            ("target", _) if action?.targets.is_some() => return Some(Resolution::FirstTarget(one.or(Shape::NONE))),
            _ if action?.targets == Some(word) => (Contextual::Targets, one.list()),
            _ => return None,
        };
        Some(Resolution::Contextual(contextual, ty))
    }
}

pub(in crate::compile) fn find_spell(
    program: &Program,
    system: SystemId,
    name: &ast::Text,
) -> Result<SheetId, Problem> {
    let spells = &program[system].spells;
    spells.get(&Word::new(&name.text)).copied().ok_or_else(|| {
        let error = ExpressionError::UnknownSpell { system: program[system].name, name: name.text.clone() };
        error.at(name.span).suggest(&name.text, program.suggestable(spells))
    })
}
