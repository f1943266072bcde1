//! What a formula read, on the way that it took.

use super::{Reading, names_a_rule};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Value};
use crate::engine::trace::Trace;
use crate::engine::{Eval, Outcome};
use crate::ir::{Expr, ExprKind, Formula, Origin, Term};

/// Something that a rule's value was worked out from.
#[derive(PartialEq)]
pub(super) enum Input {
    Rule {
        reading: Reading,
        label: Option<String>,
    },
    /// A term of a sum that is more than the name of a rule.
    Term {
        label: String,
        value: Option<Value>,
        span: Span,
        origin: Origin,
        inputs: Vec<Input>,
    },
}

#[derive(Default)]
pub(super) struct Inputs(pub Vec<Input>);

impl Inputs {
    pub fn of(eval: &mut Eval, reading: &Reading, body: &Formula) -> Outcome<Self> {
        eval.with_this(reading.scope(eval), |eval| {
            let trace = Trace::of_formula(eval, body)?;
            let mut inputs = Self::default();
            inputs.gather(eval, &body.expr, &trace)?;
            Ok(inputs)
        })
    }

    fn gather(&mut self, eval: &mut Eval, expr: &Expr, trace: &Trace) -> Outcome<()> {
        eval.spend(100)?;
        match &expr.kind {
            &ExprKind::Cell(rule) => self.add(Reading { this: None, rule }),
            &ExprKind::Get(ref base, rule) => {
                let this = trace.runs_of(base).find_map(|base| base.value.clone());
                if this.as_ref().is_some_and(|this| *this != Value::None) {
                    self.add(Reading { this, rule });
                }
            }
            ExprKind::Sum(terms) => {
                for term in terms {
                    for run in trace.runs_of(&term.amount) {
                        self.0.push(term_input(eval, term, run)?);
                    }
                }
            }
            ExprKind::Aimed(..) => {}
            _ => stacker::maybe_grow(128 << 10, 4 << 20, || self.gather_operands(eval, expr, trace))?,
        }
        Ok(())
    }

    fn gather_operands(&mut self, eval: &mut Eval, expr: &Expr, trace: &Trace) -> Outcome<()> {
        let mut operands = trace.operands(expr);
        match expr.kind {
            ExprKind::Each(_) => operands.truncate(1),
            ExprKind::Otherwise(..) => operands = trace.branch(expr).into_iter().collect(),
            _ => {}
        }
        for (operand, trace) in operands {
            self.gather(eval, operand, trace)?;
        }
        let is_lazy = matches!(
            expr.kind,
            ExprKind::Guards(..)
                | ExprKind::Table(_)
                | ExprKind::Otherwise(..)
                | ExprKind::And(..)
                | ExprKind::Or(..)
                | ExprKind::Each(_)
                | ExprKind::Labelled(..)
        );
        // It stopped for want of a roll, and would have read the rest whatever the roll.
        if trace.value.is_none() && !is_lazy {
            for operand in expr.children().into_iter().filter(|operand| trace.runs_of(operand).next().is_none()) {
                let trace = Trace::of_expr(eval, operand)?;
                self.gather(eval, operand, &trace)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, reading: Reading) {
        let input = Input::Rule { reading, label: None };
        if !self.0.contains(&input) {
            self.0.push(input);
        }
    }
}

/// One line of a sum, at one of the times that it counted.
fn term_input(eval: &mut Eval, term: &Term, trace: &Trace) -> Outcome<Input> {
    let amount = if let ExprKind::Labelled(inner, _) = &term.amount.kind { &**inner } else { &term.amount };
    let is_replaced = amount.walk().filter_map(|(part, _)| part.rule()).any(|rule| {
        let origin = eval.program()[rule].origin;
        origin.is_some() && origin != term.origin
    });
    let label = trace.label.as_ref().filter(|_| !(names_a_rule(amount) && is_replaced)).map(|text| eval.spoken(text));
    let mut inputs = Inputs::default();
    inputs.gather(eval, &term.amount, trace)?;
    let is_plain = term.operator == Arithmetic::Add && matches!(amount.kind, ExprKind::Cell(_) | ExprKind::Get(..));
    if is_plain && let Some(Input::Rule { reading, .. }) = inputs.0.pop() {
        return Ok(Input::Rule { reading, label });
    }
    let label = label.unwrap_or(match term.operator {
        Arithmetic::Min => "at most".into(),
        Arithmetic::Max => "at least".into(),
        _ => String::new(),
    });
    Ok(Input::Term { label, value: trace.value.clone(), span: amount.span, origin: term.origin, inputs: inputs.0 })
}
