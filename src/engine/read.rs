//! Reading what has a name: fields, an action's values, and what a spell remembers of its cast.

use super::options::Admission;
use super::place::{Limits, Place};
use super::{Eval, Fault, FaultKind, Memory, Outcome, Refusal, RuleError, Stored, WORLD, world};
use crate::base::problem::Problem;
use crate::base::value::{Number, RecordId, SheetId, Value, Word};
use crate::ir::{Contextual, Formula, RuleId, Setting, Sort, Written};

impl Eval<'_> {
    #[inline(always)]
    pub(super) fn stored(&self, record: RecordId, slot: usize) -> Option<&Value> {
        self.state().stored_as_of(record, slot, self.machine.as_of).plain()
    }

    /// A field or rule of a record or sheet. Anything of `none` is `none`.
    pub fn get(&mut self, base: &Value, id: RuleId) -> Outcome<Value> {
        let rule = &self.program()[id];
        match (base, &rule.sort) {
            (Value::Record(_) | Value::Sheet(_), Sort::Derived) => {}
            (&Value::Record(record), _) => {
                self.spend(self.state().journal.len().saturating_sub(self.machine.as_of) / 16)?;
                match self.state().stored_as_of(record, rule.slot, self.machine.as_of) {
                    Stored::Own(value) => return Ok(value.clone()),
                    Stored::Default => {}
                    changed => {
                        let changed = changed.clone();
                        return Place { record, field: id }.shown(self, &changed);
                    }
                }
            }
            (&Value::Sheet(sheet), _) => match self.program()[sheet].setting(rule.slot) {
                Some(Setting { written: Written::Constant(value), .. }) => return Ok(value.clone()),
                Some(Setting { written: Written::Formula(formula), .. }) => {
                    return self.spell_formula(sheet, id, formula);
                }
                None => {}
            },
            _ => return Ok(Value::None),
        }
        self.body_value(base, id)
    }

    /// What a field would be if it had never been written.
    pub fn default_value(&mut self, record: RecordId, field: RuleId) -> Outcome<Value> {
        self.body_value(&Value::Record(record), field)
    }

    #[inline]
    fn body_value(&mut self, base: &Value, id: RuleId) -> Outcome<Value> {
        let rule = &self.program()[id];
        match &rule.body {
            Some(body) if !rule.rolls_default => {
                self.spend(2)?;
                self.with_this(base.clone(), |eval| eval.value(body))
            }
            None if matches!(rule.sort, Sort::Holds(_)) => Ok(Value::list([])),
            _ => Ok(Value::None),
        }
    }

    pub fn field_limits(&mut self, record: RecordId, field: RuleId) -> Outcome<Limits> {
        let domain = &self.program()[field].domain;
        self.with_this(Value::Record(record), |eval| eval.limits(domain))
    }

    fn spell_formula(&mut self, sheet: SheetId, field: RuleId, formula: &Formula) -> Outcome<Value> {
        let program = self.program();
        let span = formula.expr.span;
        let spell = program[sheet].owner.unwrap_or(sheet);
        let name = program[field].name;
        if self.machine.frame.spell != Some(spell) {
            let error = RuleError::FieldOutsideCast { field: name, spell: program[spell].name.clone() };
            return Err(Fault::new(FaultKind::Unknown, Problem::of(error).at(span)));
        }
        let value = self.deeper(|eval| eval.value(formula))?;
        match self.with_this(Value::Sheet(sheet), |eval| eval.objection(&program[field].domain, &value))? {
            None => Ok(value),
            Some(allowed) => {
                let error =
                    Refusal::FormulaOutOfRange { field: name, spell: program[spell].name.clone(), value, allowed };
                Err(Fault::refused(Problem::of(error).at(span)))
            }
        }
    }

    pub(super) fn is_written(&self, sheet: SheetId, field: RuleId) -> bool {
        let setting = self.program()[sheet].setting(self.program()[field].slot);
        setting.is_some_and(|setting| !matches!(setting.written, Written::Constant(Value::None)))
    }

    /// Whether a sheet, a rule or the GM has given the field a value, if only for now.
    pub(super) fn has_own(&self, record: RecordId, field: RuleId) -> bool {
        *self.state().stored_as_of(record, self.program()[field].slot, self.machine.as_of) != Stored::Default
    }

    /// A value of the action being run.
    #[inline]
    pub fn cell(&mut self, rule: RuleId) -> Outcome<Value> {
        let slot = self.program()[rule].slot;
        if self.machine.frame.cells[slot].is_none() {
            self.fill_cell(rule)?;
        }
        Ok(self.machine.frame.cells[slot].clone().unwrap_or_default())
    }

    pub(super) fn fill_cell(&mut self, id: RuleId) -> Outcome<()> {
        let rule = &self.program()[id];
        let value = match (&rule.sort, &rule.body) {
            (Sort::Derived, Some(body)) => {
                return self.as_opened(|eval| eval.engine.linked(body).store(eval, rule.slot));
            }
            (Sort::Option(inherited), _) => self.as_opened(|eval| Admission::new(eval).default_of(id, *inherited))?,
            _ => {
                let problem = Problem::of(RuleError::NotRolled { name: rule.name });
                return Err(Fault::new(FaultKind::Unknown, problem.at(rule.span)));
            }
        };
        self.machine.frame.cells[rule.slot] = Some(value);
        Ok(())
    }

    pub fn call(&mut self, this: Option<Value>, id: RuleId, arguments: Vec<Value>) -> Outcome<Value> {
        let rule = &self.program()[id];
        let (Sort::Function(parameters), Some(body), false) = (&rule.sort, &rule.body, this == Some(Value::None))
        else {
            return Ok(Value::None);
        };
        self.spend(4)?;
        for ((local, _), argument) in parameters.iter().zip(arguments) {
            self.machine.locals[local.0 as usize] = argument;
        }
        match this {
            Some(this) => self.with_this(this, |eval| eval.value(body)),
            None => self.as_opened(|eval| eval.value(body)),
        }
    }

    /// A value of the cast by name: the event's, a choice, a value of this action, or what its entry remembers.
    pub fn recall(&mut self, name: Word) -> Outcome<Value> {
        let frame = &self.machine.frame;
        if let Some((_, chosen)) = frame.event_values.iter().chain(&frame.choices).find(|choice| choice.0 == name) {
            return Ok(chosen.clone());
        }
        let is_choice =
            frame.spell.is_some_and(|spell| self.program()[spell].choices.iter().any(|choice| choice.name == name));
        let own = frame.action.and_then(|action| self.program().value(action, name));
        match (own.filter(|&rule| !is_choice && !matches!(self.program()[rule].sort, Sort::Function(_))), frame.subject)
        {
            (Some(rule), _) => self.cell(rule),
            (None, Some(entry)) => Ok(Memory::of(self.state(), entry).cast_value(name).unwrap_or_default()),
            (None, None) => Err(Fault::new(FaultKind::Unknown, Problem::of(RuleError::ValueOutsideCast { name }))),
        }
    }

    #[inline]
    pub fn contextual(&mut self, contextual: Contextual) -> Outcome<Value> {
        let frame = &self.machine.frame;
        let reached = frame.reached.as_ref().unwrap_or(&frame.targets);
        Ok(match contextual {
            Contextual::This => self.machine.this.clone(),
            Contextual::Caster => Value::Record(frame.caster),
            Contextual::Spell => frame.spell.map_or(Value::None, Value::Sheet),
            Contextual::Subject => frame.subject.map_or(Value::None, Value::Record),
            Contextual::Targets => as_list(&frame.targets),
            Contextual::Reached => as_list(reached),
            Contextual::Aim => frame.aim.as_ref().or(reached.items().first()).cloned().unwrap_or_default(),
            Contextual::Unasked => Value::YesNo(frame.unasked),
            Contextual::Resting => Value::YesNo(self.machine.resting),
            Contextual::Clock | Contextual::Now => {
                self.machine.clock_was_read = true;
                self.stored(WORLD, world::CLOCK).cloned().unwrap_or(Value::seconds(Number::ZERO))
            }
            Contextual::Characters(kind) => {
                self.spend(self.state().headcount())?;
                Value::list(self.present().filter(|&character| self.state()[character].kind == kind).map(Value::Record))
            }
        })
    }
}

fn as_list(value: &Value) -> Value {
    static EMPTY: std::sync::LazyLock<Value> = std::sync::LazyLock::new(|| Value::list([]));
    if *value == Value::None { EMPTY.clone() } else { value.clone() }
}
