//! Takes a figure apart into shares that add up to it.

use super::{DEEPEST, Reading, names_a_rule};
use crate::base::value::{Arithmetic, Number, Value};
use crate::engine::trace::Trace;
use crate::engine::{Eval, Outcome};
use crate::ir::{Contextual, Expr, ExprKind, Ladder, Origin, RuleId, Sort, Term};

/// One part of a figure: "-1 range (1 yd)".
pub(crate) struct Share {
    pub amount: Value,
    pub label: String,
    pub origin: Origin,
    /// For a rung of a ladder: the rungs on either side, with their prices.
    pub neighbours: Vec<(Value, Number)>,
}

pub(in crate::engine) fn shares(eval: &mut Eval, this: Option<Value>, rule: RuleId) -> Outcome<Vec<Share>> {
    let mut splitter = Splitter { eval, shares: Vec::new() };
    splitter.rule(Reading { this, rule }, None, 0)?;
    Ok(splitter.shares)
}

/// What a share is put down to, unless something further in says better.
#[derive(Clone, Copy)]
struct Credit<'l> {
    label: &'l str,
    origin: Origin,
    depth: usize,
}

impl Credit<'_> {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }

    fn share(self, amount: Value) -> Share {
        Share { amount, label: self.label.into(), origin: self.origin, neighbours: Vec::new() }
    }
}

struct Splitter<'e, 'a> {
    eval: &'e mut Eval<'a>,
    shares: Vec<Share>,
}

impl Splitter<'_, '_> {
    fn rule(&mut self, reading: Reading, origin: Origin, depth: usize) -> Outcome<()> {
        let rule = &self.eval.program()[reading.rule];
        let credit = Credit { label: &rule.name.spoken(), origin: rule.origin.or(origin), depth: depth + 1 };
        let Some(body) = reading.body(self.eval).filter(|_| depth < DEEPEST && !matches!(rule.sort, Sort::Option(_)))
        else {
            self.shares.push(credit.share(reading.value(self.eval)?));
            return Ok(());
        };
        let this = reading.scope(self.eval);
        let outer = std::mem::replace(&mut self.eval.machine.this, this);
        let outcome = Trace::of_formula(self.eval, body).and_then(|trace| self.node(&body.expr, &trace, credit));
        self.eval.machine.this = outer;
        outcome
    }

    fn node(&mut self, expr: &Expr, trace: &Trace, credit: Credit) -> Outcome<()> {
        self.eval.spend(100)?;
        let program = self.eval.program();
        let is_namesake = |rule: RuleId| program[rule].name.spoken() == credit.label;
        let mut share = credit.share(trace.value.clone().unwrap_or_default());
        let first = self.shares.len();
        match &expr.kind {
            // What an `adjust` leaves as it was is none of its doing.
            &ExprKind::Cell(rule) => {
                return self.rule(
                    Reading { this: None, rule },
                    credit.origin.filter(|_| !is_namesake(rule)),
                    credit.depth,
                );
            }
            &ExprKind::Get(ref base, rule) if matches!(base.kind, ExprKind::Contextual(Contextual::This)) => {
                return self.rule(
                    Reading { this: Some(self.eval.machine.this.clone()), rule },
                    credit.origin,
                    credit.depth,
                );
            }
            ExprKind::Sum(terms) => return self.sum(terms, trace, credit),
            ExprKind::Arithmetic(Arithmetic::Multiply, sign, inner)
                if sign.constant() == Some(&Value::whole(-1)) && credit.depth < DEEPEST =>
            {
                self.operand(inner, trace, credit.deeper())?;
                for share in &mut self.shares[first..] {
                    share.amount =
                        self.eval.apply(Arithmetic::Multiply, &Value::whole(-1), &share.amount, expr.span)?;
                }
                return Ok(());
            }
            ExprKind::Labelled(inner, _) => {
                self.operand(inner, trace, credit.deeper())?;
                let behind = &self.shares[first..];
                // A label describes the rule that its author saw, which a house rule may since have replaced.
                let is_rewritten = |share: &Share| share.origin.is_some() && share.origin != credit.origin;
                if names_a_rule(inner) && !behind.is_empty() && behind.iter().all(is_rewritten) {
                    return Ok(());
                }
                share.origin = credit.origin.or(behind.iter().find_map(|share| share.origin));
                share.neighbours = self.shares.split_off(first).pop().map(|share| share.neighbours).unwrap_or_default();
                share.label = trace.label.as_ref().map_or(share.label, |text| self.eval.spoken(text));
            }
            ExprKind::Ladder(ladder) => self.rung(ladder, trace, &mut share),
            _ => {
                if let Some((branch, trace)) = trace.branch(expr) {
                    return self.node(branch, trace, credit.deeper());
                }
                let earlier = expr.walk().find_map(|(expr, _)| match expr.kind {
                    ExprKind::Cell(rule) if is_namesake(rule) => Some(rule),
                    _ => None,
                });
                if let Some(rule) = earlier {
                    let before = self.eval.cell(rule)?;
                    if before.amount().and(share.amount.amount()).is_some() {
                        self.rule(Reading { this: None, rule }, None, credit.depth)?;
                        share.amount = self.eval.apply(Arithmetic::Subtract, &share.amount, &before, expr.span)?;
                        share.label = "adjusted".into();
                    }
                }
            }
        }
        self.shares.push(share);
        Ok(())
    }

    fn operand(&mut self, operand: &Expr, of: &Trace, credit: Credit) -> Outcome<()> {
        of.runs_of(operand).try_for_each(|trace| self.node(operand, trace, credit))
    }

    fn rung(&self, ladder: &Ladder, trace: &Trace, share: &mut Share) {
        let key = trace.runs_of(&ladder.key).find_map(|key| key.value.clone()).unwrap_or_default();
        let name = ladder.key.rule().map_or(share.label.clone(), |rule| self.eval.program()[rule].name.spoken());
        share.label = format!("{name} {}", self.eval.spoken(&key));
        let sides = ladder.rung(&key).into_iter().flat_map(|rung| [rung.checked_sub(1), Some(rung + 1)]);
        share.neighbours =
            sides.filter_map(|side| ladder.rungs.get(side?)).map(|rung| (rung.key.clone(), rung.price)).collect();
    }

    fn sum(&mut self, terms: &[Term], trace: &Trace, credit: Credit) -> Outcome<()> {
        let first = self.shares.len();
        for term in terms {
            let origin = term.origin.or(credit.origin.filter(|_| terms.len() == 1));
            for run in trace.runs_of(&term.amount) {
                let own = self.shares.len();
                self.node(&term.amount, run, Credit { origin, ..credit.deeper() })?;
                if term.operator == Arithmetic::Add {
                    continue;
                }
                let cap = run.value.clone().unwrap_or_default();
                let mut share =
                    self.shares.drain(own..).next().unwrap_or(Credit { label: "", ..credit }.share(Value::None));
                share.amount = self.moved_by_cap(term, &cap, first)?;
                if !matches!(term.amount.kind, ExprKind::Labelled(..)) {
                    share.label =
                        format!("{} {cap}", if term.operator == Arithmetic::Min { "at most" } else { "at least" });
                }
                self.shares.push(share);
            }
        }
        Ok(())
    }

    /// A cap's share is how far it moves the total of the shares from `first` on.
    fn moved_by_cap(&mut self, term: &Term, cap: &Value, first: usize) -> Outcome<Value> {
        let span = term.amount.span;
        let mut total = self.eval.apply(Arithmetic::Subtract, cap, cap, span)?;
        for share in &self.shares[first..] {
            total = self.eval.apply(Arithmetic::Add, &total, &share.amount, span)?;
        }
        let capped = self.eval.apply(term.operator, &total, cap, span)?;
        self.eval.apply(Arithmetic::Subtract, &capped, &total, span)
    }
}
