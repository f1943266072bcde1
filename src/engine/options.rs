//! Admitting an action's options and its spell's choices: defaults, ranges, and what is missing.

use super::{Asker, Call, Eval, Example, Fault, FaultKind, Outcome, Refusal};
use crate::base::problem::Problem;
use crate::base::value::{Measure, Number, SheetId, Value, Word};
use crate::ir::{ActionId, Domain, Program, RuleId, Subject};
use std::sync::Arc;

/// A pass over the open frame, which it completes.
pub(super) struct Admission<'e, 'a> {
    eval: &'e mut Eval<'a>,
    program: &'a Program,
}

impl<'e, 'a> Admission<'e, 'a> {
    #[inline]
    pub fn new(eval: &'e mut Eval<'a>) -> Self {
        Self { program: eval.program(), eval }
    }

    #[inline]
    pub fn check(&mut self, call: &Call) -> Outcome<()> {
        if let Some(spell) = call.spell {
            self.complete_choices(spell, call.action)?;
        }
        for (option, value) in &call.options {
            let option = &self.program[*option];
            if !value.as_whole().is_some_and(|whole| option.domain.plainly_allows(whole)) {
                self.admit(option.name, &option.domain, value)?;
            }
        }
        for &option in &self.program[call.action].required {
            self.eval.cell(option)?;
        }
        Ok(())
    }

    fn complete_choices(&mut self, spell: SheetId, action: ActionId) -> Outcome<()> {
        let sheet = &self.program[spell];
        for choice in sheet.choices.iter().filter(|_| sheet.action == Some(action)) {
            let typed = self
                .eval
                .machine
                .frame
                .choices
                .iter()
                .find(|typed| typed.0 == choice.name)
                .map(|typed| typed.1.clone());
            let value = match (typed, &choice.default) {
                (Some(typed), _) => typed,
                (None, Some(default)) => {
                    let value = self.eval.value(default)?;
                    self.eval.machine.frame.choices.push((choice.name, value.clone()));
                    value
                }
                (None, None) => {
                    return Err(self.missing(
                        Asker::Spell(sheet.name.clone()),
                        choice.name,
                        &choice.domain,
                        choice.hint.clone(),
                    ));
                }
            };
            self.admit(choice.name, &choice.domain, &value)?;
        }
        Ok(())
    }

    /// An option that was not typed: what the spell or entry has for it, or else its default.
    pub(super) fn default_of(&mut self, option: RuleId, inherited: Option<RuleId>) -> Outcome<Value> {
        let program = self.program;
        let frame = &self.eval.machine.frame;
        let rule = &program[option];
        let action = &program[frame.action.unwrap_or_default()];
        let source = match (action.subject, inherited) {
            (Subject::Entry(..), Some(_)) => frame.subject.map(Value::Record),
            (_, Some(field)) => {
                frame.spell.filter(|&spell| program[spell].setting(program[field].slot).is_some()).map(Value::Sheet)
            }
            _ => None,
        };
        match (source.zip(inherited), &rule.body) {
            (Some((source, field)), _) => {
                let value = self.eval.get(&source, field)?;
                self.admit(rule.name, &rule.domain, &value).map(|()| value)
            }
            (None, Some(_)) if rule.rolls_default => Err(Fault::not_rolled(rule)),
            (None, Some(default)) => self.eval.value(default),
            (None, None) => Err(self.missing(Asker::Action(action.name), rule.name, &rule.domain, None)),
        }
    }

    #[inline]
    pub(super) fn admit(&mut self, name: Word, domain: &Domain, value: &Value) -> Outcome<()> {
        let Some(allowed) = self.eval.objection(domain, value)? else { return Ok(()) };
        let example = self.example(domain, value.amount());
        Err(Fault::refused(Problem::of(Refusal::OptionOutOfRange {
            name,
            value: self.eval.written(value),
            allowed,
            example,
        })))
    }

    /// Something allowed to type instead, as near as may be to `wanted`.
    #[cold]
    fn example(&mut self, domain: &Domain, wanted: Option<Number>) -> Option<Example> {
        let [low, high] = self.eval.limits(domain).ok()?;
        let measure = domain.ty.shape.measure().unwrap_or(Measure::Plain);
        let nearest = high.filter(|&high| wanted.is_some_and(|wanted| wanted > high)).or(low).or(high);
        let listed = domain.only.first().cloned().or(domain.ty.words.first().copied().map(Value::Word));
        Some(nearest.map(|amount| Value::Amount(amount, measure)).or(listed).map_or(Example::Anything, Example::Value))
    }

    #[cold]
    fn missing(&mut self, asker: Asker, name: Word, domain: &Domain, hint: Option<Arc<str>>) -> Box<Fault> {
        let [low, high] = self.eval.limits(domain).unwrap_or_default();
        let allowed = domain.allowed(low, high, self.program);
        let example = self.example(domain, None);
        Fault::new(
            FaultKind::Missing(name),
            Problem::of(Refusal::MissingOption { asker, name, allowed, hint, example }),
        )
    }
}
