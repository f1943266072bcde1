//! Where a value came from: the shares of a receipt's line, and the tree behind `why`. Both are read off traces.

mod derivation;
mod inputs;
mod shares;

pub(super) use derivation::derive;
pub(crate) use derivation::{Derivation, Provenance};
pub(crate) use shares::Share;
pub(super) use shares::shares;

use super::{Eval, Outcome, Stored};
use crate::base::value::{Arithmetic, Value};
use crate::ir::{Expr, ExprKind, Formula, RuleId, Sort};

const DEEPEST: usize = 24;

/// A rule being read.
#[derive(Clone, PartialEq)]
struct Reading {
    /// `None` for a value of the action.
    this: Option<Value>,
    rule: RuleId,
}

impl Reading {
    fn value(&self, eval: &mut Eval) -> Outcome<Value> {
        match &self.this {
            Some(this) => eval.get(this, self.rule),
            None => eval.cell(self.rule),
        }
    }

    /// What it holds, if it is a writable field of a record.
    fn stored<'e>(&self, eval: &'e Eval) -> Option<&'e Stored> {
        let rule = &eval.program()[self.rule];
        let record = self.this.as_ref()?.record().filter(|_| rule.is_writable())?;
        Some(eval.state().stored_as_of(record, rule.slot, eval.machine.as_of))
    }

    /// The body that gives it its value, unless the value was typed, written or rolled.
    fn body<'a>(&self, eval: &Eval<'a>) -> Option<&'a Formula> {
        let program = eval.program();
        let rule = &program[self.rule];
        let is_given = match (&self.this, &rule.sort) {
            (_, Sort::Derived) => false,
            (Some(Value::Record(_)), Sort::Field) => self.stored(eval) != Some(&Stored::Default),
            (Some(Value::Sheet(sheet)), Sort::Field) => program[*sheet].setting(rule.slot).is_some(),
            (None, Sort::Option(None)) => eval.machine.frame.typed.contains(&self.rule),
            _ => true,
        };
        rule.body.as_ref().filter(|_| !is_given)
    }

    /// What `this` is inside its body.
    fn scope(&self, eval: &Eval) -> Value {
        self.this.as_ref().unwrap_or(&eval.machine.this).clone()
    }
}

/// Whether `expr` is just a rule, or its negative.
fn names_a_rule(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Arithmetic(Arithmetic::Multiply, sign, inner) if sign.constant() == Some(&Value::whole(-1)) => {
            inner.rule().is_some()
        }
        _ => expr.rule().is_some(),
    }
}
