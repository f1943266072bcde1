//! The tree behind `why`.

use super::inputs::{Input, Inputs};
use super::{DEEPEST, Reading};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, RecordId, Value};
use crate::engine::place::Place;
use crate::engine::{Eval, Outcome, Stored, WORLD, unless_unknown};
use crate::ir::{Origin, Role, RuleId, Sort, Written, slot};

/// A value, its rule, and the values that the rule read.
pub(crate) struct Derivation {
    /// Empty for a term of a sum that has no label.
    pub name: String,
    /// What the sum that it is a term of calls it.
    pub label: Option<String>,
    /// `None` if it needs a roll that was not made.
    pub value: Option<Value>,
    /// The rule, or the line of the sheet that gave the value.
    pub span: Span,
    pub origin: Origin,
    pub source: Option<Provenance>,
    pub inputs: Vec<Derivation>,
}

/// How a value came to be, where no rule worked it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Provenance {
    Rolled,
    Typed,
    Default,
    Played,
    /// What a field holds beneath the changes in force on it.
    Own,
    /// A running spell's change. With no operator, it takes the place of what came before.
    Change(Option<Arithmetic>),
}

impl Derivation {
    fn leaf(name: String, value: Option<Value>, span: Span, source: Option<Provenance>) -> Self {
        Self { name, label: None, value, span, origin: None, source, inputs: Vec::new() }
    }
}

pub(in crate::engine) fn derive(
    eval: &mut Eval,
    this: Option<Value>,
    rule: RuleId,
    is_full: bool,
) -> Outcome<Derivation> {
    Deriver { eval, is_full, seen: Vec::new() }.reading(Reading { this, rule }, 0)
}

struct Deriver<'e, 'a> {
    eval: &'e mut Eval<'a>,
    /// Conditions are taken apart too.
    is_full: bool,
    /// Each is taken apart only once.
    seen: Vec<Reading>,
}

impl Deriver<'_, '_> {
    fn reading(&mut self, reading: Reading, depth: usize) -> Outcome<Derivation> {
        self.eval.spend(100 + self.seen.len())?;
        let rule = &self.eval.program()[reading.rule];
        let name = self.name(&reading);
        let value = unless_unknown(reading.value(self.eval))?;
        if let (Some(stored @ Stored::Changed(_)), Some(Value::Record(record))) =
            (reading.stored(self.eval).cloned(), &reading.this)
        {
            let inputs = self.changes(&reading, *record, &stored, depth)?;
            return Ok(Derivation { origin: rule.origin, inputs, ..Derivation::leaf(name, value, rule.span, None) });
        }
        let body = reading.body(self.eval);
        let as_written = self.line_of_sheet(&reading, value.as_ref());
        let source = match rule.sort {
            Sort::Rolled => Some(Provenance::Rolled),
            Sort::Option(_) if self.eval.machine.frame.typed.contains(&reading.rule) => Some(Provenance::Typed),
            Sort::Option(_) | Sort::Field if body.is_some() => Some(Provenance::Default),
            Sort::Field | Sort::Starting if as_written.is_none() => Some(Provenance::Played),
            _ => None,
        };
        let is_figure = value.as_ref().is_none_or(|value| value.amount().is_some());
        let is_taken_apart =
            depth < DEEPEST && (self.is_full || depth == 0 || is_figure) && !self.seen.contains(&reading);
        let read = body.filter(|_| is_taken_apart).map(|body| Inputs::of(self.eval, &reading, body)).transpose()?;
        self.seen.push(reading);
        let mut inputs = self.inputs(read.unwrap_or_default().0, depth + 1)?;
        inputs.retain(|input| self.is_full || depth == 0 && !is_figure || input.value != Some(Value::YesNo(false)));
        // An `adjust` that passed its value through has nothing to tell.
        if matches!(&inputs[..], [earlier] if earlier.name == name && earlier.value == value) {
            return Ok(inputs.remove(0));
        }
        Ok(Derivation {
            origin: rule.origin,
            inputs,
            ..Derivation::leaf(name, value, as_written.unwrap_or(rule.span), source)
        })
    }

    /// A field's own value, and each change in force on it.
    fn changes(
        &mut self,
        reading: &Reading,
        record: RecordId,
        stored: &Stored,
        depth: usize,
    ) -> Outcome<Vec<Derivation>> {
        let program = self.eval.program();
        let rule = &program[reading.rule];
        let value = Place { record, field: reading.rule }.own_value(self.eval, stored)?;
        let span = self.line_of_sheet(reading, Some(&value)).unwrap_or(rule.span);
        let mut own = Derivation::leaf(self.name(reading), Some(value), span, Some(Provenance::Own));
        if let Some(default) = rule.body.as_ref().filter(|_| stored.own().is_none() && depth < DEEPEST) {
            let read = Inputs::of(self.eval, reading, default)?;
            own.inputs = self.inputs(read.0, depth + 1)?;
        }
        let mut parts = vec![own];
        let state = self.eval.state();
        for change in stored.temporaries() {
            let span =
                state.value(change.spell, slot::SPELL).sheet().map_or(Span::NOWHERE, |spell| program[spell].span);
            let name = state[change.spell].name.to_string();
            parts.push(Derivation::leaf(
                name,
                Some(change.value.clone()),
                span,
                Some(Provenance::Change(change.operator)),
            ));
        }
        Ok(parts)
    }

    /// Where its sheet gives it this value.
    fn line_of_sheet(&self, reading: &Reading, value: Option<&Value>) -> Option<Span> {
        let program = self.eval.program();
        let rule = &program[reading.rule];
        let this = reading.this.as_ref().filter(|_| rule.is_writable())?;
        let sheet = this.sheet().or_else(|| self.eval.state()[this.record()?].sheet)?;
        let setting = program[sheet].setting(rule.slot)?;
        let differs = matches!(&setting.written, Written::Constant(written) if Some(written) != value);
        (!differs).then_some(setting.span)
    }

    /// As it would be typed.
    fn name(&self, reading: &Reading) -> String {
        let program = self.eval.program();
        let state = self.eval.state();
        let name = program[reading.rule].name;
        match &reading.this {
            Some(Value::Record(part)) if state[*part].owner != WORLD => {
                let part = &state[*part];
                format!("{}.{}[\"{}\"].{name}", state[part.owner].name, program[part.kind].name, part.name)
            }
            Some(Value::Record(scene)) if program[state[*scene].kind].role == Role::Scene => name.to_string(),
            Some(this) => format!("{}.{name}", self.eval.name_of(this)),
            None => name.to_string(),
        }
    }

    fn inputs(&mut self, inputs: Vec<Input>, depth: usize) -> Outcome<Vec<Derivation>> {
        let mut derived = Vec::new();
        for input in inputs {
            derived.push(match input {
                Input::Rule { reading, label } => Derivation { label, ..self.reading(reading, depth)? },
                Input::Term { label, value, span, origin, inputs } => {
                    let mut inputs = self.inputs(inputs, depth + 1)?;
                    inputs.retain(|input| self.is_full || input.value != Some(Value::YesNo(false)));
                    Derivation { origin, inputs, ..Derivation::leaf(label, value, span, None) }
                }
            });
        }
        Ok(derived)
    }
}
