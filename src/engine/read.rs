//! Reading: formulas, fields, an action's values, and what a spell remembers of its cast.

use super::link::Linked;
use super::{Fault, FaultKind, Outcome, Run, Stored, WORLD, temporary, world};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Number, RecordId, SheetId, Value, Word};
use crate::ir::{Contextual, Expr, Formula, Ladder, RuleId, Setting, Sort, Written, slot};

impl Run<'_> {
    #[inline]
    pub fn value(&mut self, formula: &Formula) -> Outcome<Value> {
        self.engine.linked(formula).value(self)
    }

    #[inline(always)]
    pub fn holds(&mut self, formula: &Formula) -> Outcome<bool> {
        self.engine.linked(formula).holds(self, formula.expr.span)
    }

    /// Whether a condition holds, if there is one.
    pub fn allows(&mut self, condition: Option<&Formula>) -> Outcome<bool> {
        condition.map_or(Ok(true), |condition| self.holds(condition))
    }

    pub fn text(&mut self, formula: &Formula) -> Outcome<String> {
        self.value(formula).map(|value| self.spoken(&value))
    }

    #[inline]
    pub(super) fn amount(&mut self, formula: &Formula) -> Outcome<Number> {
        let value = self.value(formula)?;
        value.amount().ok_or_else(|| Fault::trouble(formula.expr.span, crate::base::value::Trouble::NotANumber(value)))
    }

    /// For an expression that is run once, such as a command's.
    pub fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        Linked::new(self.engine, expr).value(self)
    }

    #[inline]
    pub fn apply(&mut self, operator: Arithmetic, left: &Value, right: &Value, span: Span) -> Outcome<Value> {
        if matches!(left, Value::List(_)) || matches!(right, Value::List(_)) {
            let (left, right) = (left.size(), right.size());
            self.spend(if operator == Arithmetic::Add { left + right } else { left * right })?;
        }
        operator.apply(left, right).map_err(|trouble| Fault::trouble(span, trouble))
    }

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
                    changed => return temporary::shown(self, record, id, &changed.clone()),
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
            Some(body) => {
                self.spend(2)?;
                self.with_this(base.clone(), |run| run.value(body))
            }
            None if matches!(rule.sort, Sort::Holds(_)) => Ok(Value::list([])),
            None => Ok(Value::None),
        }
    }

    fn spell_formula(&mut self, sheet: SheetId, field: RuleId, formula: &Formula) -> Outcome<Value> {
        let (program, span) = (self.program(), formula.expr.span);
        let spell = program[sheet].owner.unwrap_or(sheet);
        if self.machine.frame.spell != Some(spell) {
            let message = format!(
                "the {} of {} is known only while it is being cast",
                program[field].name.spoken(),
                program[spell].name
            );
            return Err(Fault::new(FaultKind::Unknown, Problem::new(Code::RuleFailed, message).at(span)));
        }
        let value = self.deeper(|run| run.value(formula))?;
        match self.with_this(Value::Sheet(sheet), |run| run.objection(&program[field].domain, &value))? {
            None => Ok(value),
            Some(allowed) => {
                let message = format!(
                    "the {} of {} comes to {value}, and must be {allowed}",
                    program[field].name.spoken(),
                    program[spell].name
                );
                Err(Fault::refused(Problem::new(Code::OutOfRange, message).at(span)))
            }
        }
    }

    pub(super) fn is_written(&self, sheet: SheetId, field: RuleId) -> bool {
        let setting = self.program()[sheet].setting(self.program()[field].slot);
        setting.is_some_and(|setting| !matches!(setting.written, Written::Constant(Value::None)))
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
            (Sort::Derived, Some(body)) => return self.as_opened(|run| run.engine.linked(body).store(run, rule.slot)),
            (Sort::Option(inherited), _) => self.as_opened(|run| run.default_of(id, *inherited))?,
            _ => {
                let problem =
                    Problem::new(Code::NotRolled, format!("`{}` is not known until its step has run", rule.name));
                return Err(Fault::new(FaultKind::Unknown, problem.at(rule.span)));
            }
        };
        self.machine.frame.cells[rule.slot] = Some(value);
        Ok(())
    }

    pub(super) fn call(&mut self, this: Option<Value>, id: RuleId, arguments: Vec<Value>) -> Outcome<Value> {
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
            Some(this) => self.with_this(this, |run| run.value(body)),
            None => self.as_opened(|run| run.value(body)),
        }
    }

    /// A value of the cast by name: a choice, a value of this action, or what its entry remembers.
    pub fn recall(&mut self, name: Word) -> Outcome<Value> {
        let frame = &self.machine.frame;
        if let Some((_, chosen)) = frame.choices.iter().find(|choice| choice.0 == name) {
            return Ok(chosen.clone());
        }
        let is_choice =
            frame.spell.is_some_and(|spell| self.program()[spell].choices.iter().any(|choice| choice.name == name));
        let own = frame.action.and_then(|action| self.program().value(action, name));
        match (own.filter(|&rule| !is_choice && !matches!(self.program()[rule].sort, Sort::Function(_))), frame.subject)
        {
            (Some(rule), _) => self.cell(rule),
            (None, Some(entry)) => Ok(self.remembered(entry, &Value::Word(name)).unwrap_or_default()),
            (None, None) => Err(Fault::new(
                FaultKind::Unknown,
                Problem::new(Code::RuleFailed, format!("`{name}` is known only while the spell is being cast")),
            )),
        }
    }

    fn remembered(&self, entry: RecordId, key: &Value) -> Option<Value> {
        let pairs = self.state().value(entry, slot::MEMORY).items();
        pairs.iter().map(Value::items).find(|pair| pair.first() == Some(key)).and_then(|pair| pair.get(1).cloned())
    }

    pub(super) fn aimed<T>(&mut self, target: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.machine.frame.aim.replace(target);
        let result = work(self);
        self.machine.frame.aim = outer;
        result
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

    /// Who is at the table, as of the moment being read.
    pub(super) fn present(&self) -> impl Iterator<Item = RecordId> + use<> {
        self.state().present_as_of(self.machine.as_of).into_iter()
    }

    #[cold]
    pub(super) fn off_the_ladder(&self, ladder: &Ladder, key: &Value) -> Box<Fault> {
        let name = ladder.key.rule().map_or("this".into(), |rule| self.program()[rule].name.to_string());
        let last = ladder.rungs.last().map(|rung| &rung.key).unwrap_or(&Value::None);
        let problem = Problem::new(
            Code::OutOfRange,
            format!("{name} is {key}, which is off its ladder: the last rung is {last}"),
        );
        Fault::refused(problem.help(format!("write `{name}={last}` or less")))
    }
}

fn as_list(value: &Value) -> Value {
    static EMPTY: std::sync::LazyLock<Value> = std::sync::LazyLock::new(|| Value::list([]));
    if *value == Value::None { EMPTY.clone() } else { value.clone() }
}
