//! Reading what has a name: fields, an action's values, and what a spell remembers of its cast.

use super::options::Admission;
use super::place::{Limits, Place};
use super::{Eval, Fault, FaultKind, Memory, Outcome, Read, Refusal, RuleError, Stored, WORLD, watch, world};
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
        if let Some(known) = &self.machine.frame.cells[slot] {
            return Ok(known.clone());
        }
        if self.machine.frame.is_watched() {
            return watch::cell(self, rule);
        }
        let value = self.work_out(rule)?;
        self.machine.frame.cells[slot] = Some(value.clone());
        Ok(value)
    }

    /// A value of the action that has none yet. It is the same whichever effect or `against` reads it first.
    pub fn work_out(&mut self, id: RuleId) -> Outcome<Value> {
        let rule = &self.program()[id];
        let focus = std::mem::take(&mut self.machine.frame.focus);
        let spell = self.machine.frame.spell;
        self.machine.frame.spell = spell.or(focus.hidden_spell);
        let value = self.as_opened(|eval| match (&rule.sort, &rule.body) {
            (Sort::Derived, Some(body)) => eval.value(body),
            (Sort::Option(inherited), _) => Admission::new(eval).default_of(id, *inherited),
            _ => Err(Fault::not_rolled(rule)),
        });
        self.machine.frame.spell = spell;
        self.machine.frame.focus = focus;
        value
    }

    /// A value that `odds` has worked out apart.
    pub(super) fn supplied(&self, index: u32) -> Outcome<Value> {
        self.state().log(|| Read::Supplied(index));
        self.machine.supplied.get(index as usize).cloned().unwrap_or(Ok(Value::None))
    }

    /// The clock, for something that would go otherwise at another time.
    pub(super) fn moment(&self) -> Number {
        self.state().log(|| Read::Moment);
        self.state().clock()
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
        let is_named = |(own, _): &&(Word, Value)| *own == name;
        if let Some((_, told)) = frame.focus.event_values.iter().find(is_named) {
            return Ok(told.clone());
        }
        if let Some((_, chosen)) = frame.choices.iter().find(is_named) {
            self.state().log(|| Read::Choices);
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
        let log = |read| {
            if frame.focus.is_in_handler {
                self.state().log(|| read);
            }
        };
        let reached = || {
            log(Read::Reached);
            frame.reached()
        };
        Ok(match contextual {
            Contextual::This => self.machine.this.clone(),
            Contextual::Caster => Value::Record(frame.caster),
            Contextual::Spell => frame.spell.map_or(Value::None, Value::Sheet),
            Contextual::Subject => frame.subject.map_or(Value::None, Value::Record),
            Contextual::Targets => as_list(&frame.targets),
            Contextual::Reached => as_list(reached()),
            Contextual::Aim => {
                log(Read::Aim);
                frame.focus.aim.as_ref().or_else(|| reached().items().first()).cloned().unwrap_or_default()
            }
            Contextual::Unasked => Value::YesNo(frame.unasked),
            Contextual::Resting => Value::YesNo(self.machine.resting),
            Contextual::Clock | Contextual::Now => {
                self.machine.clock_was_read = true;
                self.state().log(|| Read::Moment);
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
