//! Guesses what was meant by a name that resolves to nothing.

use super::names::Resolver;
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::compile::context::Place;
use crate::compile::errors::{Advice, ExpressionError};
use crate::ir::{KindId, Shape, Type};
use crate::syntax::ast::Name;

pub(super) struct Unknown<'a> {
    pub resolver: Resolver<'a>,
    pub name: Name,
    pub written: &'a str,
}

impl Unknown<'_> {
    /// A name that stands alone, where a value of type `hint` would fit.
    pub fn value(&self, hint: Option<&Type>) -> Problem {
        let words = hint.map(|hint| hint.items().words).unwrap_or_default();
        if let Some(problem) = hint.and_then(|hint| self.wrong_value(hint, &words)) {
            return problem;
        }
        let problem = ExpressionError::UnknownName(self.written.into()).at(self.name.span);
        if !self.resolver.program.take_suggestion() {
            return problem;
        }
        if let Some(advice) = self.other_way_to_write_it() {
            return problem.help(advice);
        }
        let mut known: Vec<String> = words.iter().chain(&self.resolver.visible()).map(Word::to_string).collect();
        known.extend(self.resolver.people.iter().flat_map(|people| people.names()));
        let suggested = problem.clone().suggest(self.written, &known);
        match self.resolver.context.place {
            _ if suggested.fix.is_some() => suggested,
            _ if !words.is_empty() => problem.suggest(self.written, words),
            Place::Spell if hint.is_none_or(|hint| hint.has(Shape::NUMBER)) => {
                problem.help(Advice::AddChoice(self.name.word))
            }
            Place::Rule if hint.is_none() => problem.help(Advice::DeclareWord(self.name.word)),
            _ => problem,
        }
    }

    /// In a field or an option, the name is more likely a bad value than a bad formula.
    fn wrong_value(&self, hint: &Type, words: &[Word]) -> Option<Problem> {
        let context = self.resolver.context;
        if context.about.is_none() && context.place != Place::Constant {
            return None;
        }
        let needed = hint.describe(self.resolver.program);
        let error = ExpressionError::BadValue { about: context.about.clone(), written: self.written.into(), needed };
        let problem = error.at(self.name.span);
        if hint.items().has(Shape::TEXT) || hint.items().kind.is_some() {
            Some(problem.help(Advice::Quote(self.written.into())))
        } else if hint.has(Shape::YES_NO) {
            Some(problem.help(Advice::YesOrNo))
        } else if context.place == Place::Constant || !hint.has(Shape::AMOUNT) {
            Some(problem.suggest(self.written, words))
        } else {
            None
        }
    }

    fn other_way_to_write_it(&self) -> Option<Advice> {
        let Resolver { program, context, .. } = self.resolver;
        let word = self.name.word;
        let system = &program[context.system];
        let is_field_of = |kind| context.action.is_some() && program.field(kind, word).is_some();
        if let Some((owner, field)) = self.written.split_once("'s ").or(self.written.split_once("’s ")) {
            Some(Advice::ReadWithDot { owner: owner.into(), field: field.trim().replace(' ', "_") })
        } else if let Some(advice) = self.part(true) {
            Some(advice)
        } else if system.types.contains(&word) {
            Some(Advice::IsType(word))
        } else if is_field_of(system.character) && context.place.is_in_spell() {
            Some(Advice::SayWhoseField(word))
        } else if is_field_of(system.character) {
            Some(Advice::FieldOfCaster(word))
        } else {
            is_field_of(system.spell).then_some(Advice::FieldOfSpell(word))
        }
    }

    /// A name after a dot.
    pub fn member(&self, kind: KindId) -> Problem {
        let program = self.resolver.program;
        let problem =
            ExpressionError::UnknownMember { kind: program[kind].name, name: self.name.word }.at(self.name.span);
        let known = program.visible(&program[kind].scope).map(|rule| program[rule].name);
        match self.part(false) {
            Some(advice) => problem.help(advice),
            None => problem.suggest(self.name.word.as_str(), known),
        }
    }

    /// At the prompt, a capitalised name before a dot.
    pub fn character(&self, present: Vec<String>) -> Problem {
        let written = self.written.trim_matches('"');
        let problem = ExpressionError::UnknownCharacter(written.into()).at(self.name.span);
        match self.part(true) {
            Some(advice) => problem.help(advice),
            None => problem.suggest(written, present),
        }
    }

    /// At the prompt, how to write the part that has this name.
    fn part(&self, with_owner: bool) -> Option<Advice> {
        self.resolver.people?;
        let program = self.resolver.program;
        let parts = program.sheets.iter().filter(|sheet| sheet.key == self.name.word && !program[sheet.kind].is_static);
        let (part, owner) = parts.filter_map(|part| Some((part, part.owner?))).next()?;
        let owner = with_owner.then(|| program[owner].name.clone());
        Some(Advice::WritePart { owner, kind: program[part.kind].name, name: part.name.clone() })
    }
}
