//! Where a value came from: the shares of a receipt's line, and the tree behind `why`.
//! Both only choose what to look at; the evaluator gives every figure.

use super::{Eval, Outcome, Stored, unless_unknown};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Number, Value};
use crate::ir::{Expr, ExprKind, Ladder, Origin, RuleId, Sort, Term};

/// One part of a figure: "-1 range (1 yd)".
pub(crate) struct Share {
    pub amount: Value,
    pub label: String,
    pub origin: Origin,
    /// For a rung of a ladder: the rungs on either side, with their prices.
    pub neighbours: Vec<(Value, Number)>,
}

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

/// A rule being read, with the record that it belongs to.
type Reading = (Option<Value>, RuleId);

/// Something that a rule's value was worked out from.
#[derive(PartialEq)]
enum Input {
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

const DEEPEST: usize = 24;

pub(super) fn shares(eval: &mut Eval, this: Option<Value>, rule: RuleId) -> Outcome<Vec<Share>> {
    eval.list_shares(this, rule)
}

pub(super) fn derive(eval: &mut Eval, this: Option<Value>, rule: RuleId, is_full: bool) -> Outcome<Derivation> {
    eval.derive_reading((this, rule), 0, is_full, &mut Vec::new())
}

impl Eval<'_> {
    fn reading(&mut self, (this, rule): &Reading) -> Outcome<Value> {
        match this {
            Some(this) => self.get(this, *rule),
            None => self.cell(*rule),
        }
    }

    fn stored_at(&self, record: crate::base::value::RecordId, slot: usize) -> &Stored {
        self.state().stored_as_of(record, slot, self.machine.as_of)
    }

    /// The body that gives a rule its value, unless the value was typed, written or rolled.
    fn body_of<'p>(&self, (this, id): &Reading, program: &'p crate::ir::Program) -> Option<&'p Expr> {
        let rule = &program[*id];
        let is_given = match (this, &rule.sort) {
            (_, Sort::Derived) => false,
            (Some(Value::Record(record)), Sort::Field) => *self.stored_at(*record, rule.slot) != Stored::Default,
            (Some(Value::Sheet(sheet)), Sort::Field) => program[*sheet].setting(rule.slot).is_some(),
            (None, Sort::Option(None)) => self.machine.frame.typed.contains(id),
            _ => true,
        };
        rule.body.as_ref().filter(|_| !is_given).map(|body| &body.expr)
    }

    fn inside<T>(&mut self, this: &Option<Value>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.with_this(this.clone().unwrap_or(self.machine.this.clone()), work)
    }

    /// The shares that add up to a rule's value. `this` is `None` for a value of the action.
    fn list_shares(&mut self, this: Option<Value>, rule: RuleId) -> Outcome<Vec<Share>> {
        let mut shares = Vec::new();
        self.share_rule(&(this, rule), None, 0, &mut shares)?;
        Ok(shares)
    }

    fn share_rule(&mut self, reading: &Reading, origin: Origin, depth: usize, shares: &mut Vec<Share>) -> Outcome<()> {
        let rule = &self.program()[reading.1];
        let (label, origin) = (rule.name.spoken(), rule.origin.or(origin));
        match self.body_of(reading, self.program()).filter(|_| depth < DEEPEST && !matches!(rule.sort, Sort::Option(_)))
        {
            Some(body) => self.inside(&reading.0, |run| run.share(body, &label, origin, depth + 1, shares)),
            None => {
                self.reading(reading).map(|amount| shares.push(Share { amount, label, origin, neighbours: Vec::new() }))
            }
        }
    }

    fn share(
        &mut self,
        expr: &Expr,
        label: &str,
        origin: Origin,
        depth: usize,
        shares: &mut Vec<Share>,
    ) -> Outcome<()> {
        self.spend(100)?;
        let mut share = Share { amount: Value::None, label: label.into(), origin, neighbours: Vec::new() };
        match &expr.kind {
            // What an `adjust` leaves as it was is none of its doing.
            ExprKind::Cell(rule) if self.program()[*rule].name.spoken() == label => {
                return self.share_rule(&(None, *rule), None, depth, shares);
            }
            ExprKind::Cell(rule) => return self.share_rule(&(None, *rule), origin, depth, shares),
            ExprKind::Get(base, rule) if matches!(base.kind, ExprKind::Contextual(crate::ir::Contextual::This)) => {
                return self.share_rule(&(Some(self.machine.this.clone()), *rule), origin, depth, shares);
            }
            ExprKind::Sum(terms) => return self.share_sum(terms, label, origin, depth, shares),
            ExprKind::Arithmetic(Arithmetic::Multiply, sign, inner)
                if sign.constant() == Some(&Value::whole(-1)) && depth < DEEPEST =>
            {
                let first = shares.len();
                self.share(inner, label, origin, depth + 1, shares)?;
                for share in &mut shares[first..] {
                    share.amount = self.apply(Arithmetic::Multiply, &Value::whole(-1), &share.amount, expr.span)?;
                }
                return Ok(());
            }
            ExprKind::Labelled(inner, text) => {
                let mut behind = Vec::new();
                self.share(inner, label, origin, depth + 1, &mut behind)?;
                // A label describes the rule that its author saw, which a house rule may since have replaced.
                let is_rewritten = |share: &Share| share.origin.is_some() && share.origin != origin;
                if names_a_rule(inner) && !behind.is_empty() && behind.iter().all(is_rewritten) {
                    shares.append(&mut behind);
                    return Ok(());
                }
                share.origin = origin.or(behind.iter().find_map(|share| share.origin));
                share.neighbours = behind.pop().map(|share| share.neighbours).unwrap_or_default();
                share.label = self.evaluate(text).map(|text| self.spoken(&text))?;
            }
            ExprKind::Ladder(ladder) => self.share_rung(ladder, &mut share)?,
            _ => {
                if let Some(branch) = self.branch(expr, &mut |_, _| Ok(()))? {
                    return self.share(branch, label, origin, depth + 1, shares);
                }
                let mut earlier = expr
                    .walk()
                    .filter_map(|(expr, _)| if let ExprKind::Cell(rule) = expr.kind { Some(rule) } else { None });
                if let Some(earlier) = earlier.find(|&rule| self.program()[rule].name.spoken() == label) {
                    let (before, after) = (self.cell(earlier)?, self.evaluate(expr)?);
                    if before.amount().and(after.amount()).is_some() {
                        self.share_rule(&(None, earlier), None, depth, shares)?;
                        shares.push(Share {
                            amount: self.apply(Arithmetic::Subtract, &after, &before, expr.span)?,
                            label: "adjusted".into(),
                            ..share
                        });
                        return Ok(());
                    }
                }
            }
        }
        shares.push(Share { amount: self.evaluate(expr)?, ..share });
        Ok(())
    }

    fn share_rung(&mut self, ladder: &Ladder, share: &mut Share) -> Outcome<()> {
        let key = self.evaluate(&ladder.key)?;
        let name = ladder.key.rule().map_or(share.label.clone(), |rule| self.program()[rule].name.spoken());
        share.label = format!("{name} {}", self.spoken(&key));
        let sides = ladder.rung(&key).into_iter().flat_map(|rung| [rung.checked_sub(1), Some(rung + 1)]);
        share.neighbours =
            sides.filter_map(|side| ladder.rungs.get(side?)).map(|rung| (rung.key.clone(), rung.price)).collect();
        Ok(())
    }

    fn share_sum(
        &mut self,
        terms: &[Term],
        label: &str,
        origin: Origin,
        depth: usize,
        shares: &mut Vec<Share>,
    ) -> Outcome<()> {
        let first = shares.len();
        for term in terms {
            self.each_time(term, |run| {
                let own = shares.len();
                run.share(&term.amount, label, term.origin.or(origin.filter(|_| terms.len() == 1)), depth + 1, shares)?;
                if term.operator == Arithmetic::Add {
                    return Ok(());
                }
                // A cap's share is how far it moved the total.
                let (cap, span) = (run.evaluate(&term.amount)?, term.amount.span);
                let zero = run.apply(Arithmetic::Subtract, &cap, &cap, span)?;
                let total = shares[first..own]
                    .iter()
                    .try_fold(zero, |sum, share| run.apply(Arithmetic::Add, &sum, &share.amount, span))?;
                let capped = run.apply(term.operator, &total, &cap, span)?;
                let amount = run.apply(Arithmetic::Subtract, &capped, &total, span)?;
                let mut share = shares.drain(own..).next().unwrap_or(Share {
                    amount: Value::None,
                    label: String::new(),
                    origin,
                    neighbours: Vec::new(),
                });
                if !matches!(term.amount.kind, ExprKind::Labelled(..)) {
                    share.label =
                        format!("{} {cap}", if term.operator == Arithmetic::Min { "at most" } else { "at least" });
                }
                shares.push(Share { amount, ..share });
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Calls `visit` each time that a line of a sum counts.
    fn each_time(&mut self, term: &Term, mut visit: impl FnMut(&mut Self) -> Outcome<()>) -> Outcome<()> {
        let items = term.generator.as_ref().map_or(Ok(Value::YesNo(true)), |(_, source)| self.evaluate(source))?;
        for item in items.items() {
            if let Some((local, _)) = term.generator {
                self.machine.locals[local.0 as usize] = item.clone();
            }
            if term
                .condition
                .as_ref()
                .map_or(Ok(true), |condition| self.evaluate(condition).map(|holds| holds.is_yes()))?
            {
                visit(self)?;
            }
        }
        Ok(())
    }

    /// The branch that an expression takes, if it has branches. `tested` sees each part that decided it.
    fn branch<'e>(
        &mut self,
        expr: &'e Expr,
        tested: &mut dyn FnMut(&mut Self, &Expr) -> Outcome<()>,
    ) -> Outcome<Option<&'e Expr>> {
        Ok(match &expr.kind {
            ExprKind::Guards(arms, last) => {
                for (condition, result) in arms {
                    tested(self, condition)?;
                    if self.evaluate(condition)?.is_yes() {
                        return Ok(Some(result));
                    }
                }
                last.as_deref()
            }
            ExprKind::Table(table) => {
                tested(self, &table.key)?;
                let key = self.evaluate(&table.key)?;
                table
                    .rows
                    .iter()
                    .find(|row| row.0.iter().any(|pattern| pattern.matches(&key)))
                    .map(|row| &row.1)
                    .or(table.otherwise.as_ref())
            }
            ExprKind::Otherwise(left, right) => Some(if self.evaluate(left)? == Value::None { right } else { left }),
            _ => None,
        })
    }

    fn derive_reading(
        &mut self,
        reading: Reading,
        depth: usize,
        is_full: bool,
        seen: &mut Vec<Reading>,
    ) -> Outcome<Derivation> {
        self.spend(100 + seen.len())?;
        let (program, (this, id)) = (self.program(), &reading);
        let (rule, body) = (&program[*id], self.body_of(&reading, program));
        let stored = this.as_ref().and_then(Value::record).filter(|_| rule.is_writable());
        let stored = stored.map(|record| self.stored_at(record, rule.slot).clone()).unwrap_or_default();
        let sheet = this.as_ref().and_then(|this| this.sheet().or_else(|| self.state()[this.record()?].sheet));
        let setting = sheet.filter(|_| rule.is_writable()).and_then(|sheet| program[sheet].setting(rule.slot));
        let value = unless_unknown(self.reading(&reading))?;
        let as_written = setting.filter(|setting| !matches!(&setting.written, crate::ir::Written::Constant(written) if Some(written) != value.as_ref()));
        let source = match rule.sort {
            Sort::Rolled => Some(Provenance::Rolled),
            Sort::Option(_) if self.machine.frame.typed.contains(id) => Some(Provenance::Typed),
            Sort::Option(_) | Sort::Field if body.is_some() => Some(Provenance::Default),
            Sort::Field | Sort::Starting if as_written.is_none() => Some(Provenance::Played),
            _ => None,
        };
        let is_own = this.as_ref().is_none_or(|this| {
            this.record().is_some_and(|record| program[self.state()[record].kind].role == crate::ir::Role::Scene)
        });
        let name = match this {
            Some(Value::Record(part)) if self.state()[*part].owner != super::WORLD => {
                let part = &self.state()[*part];
                format!(
                    "{}.{}[\"{}\"].{}",
                    self.state()[part.owner].name,
                    program[part.kind].name,
                    part.name,
                    rule.name
                )
            }
            Some(this) if !is_own => format!("{}.{}", self.name_of(this), rule.name),
            _ => rule.name.to_string(),
        };
        if let (Stored::Changed(_), Some(Value::Record(record))) = (&stored, this) {
            let own = super::place::Place { record: *record, field: *id }.own_value(self, &stored)?;
            let mut read = Vec::new();
            if let (None, Some(default)) = (stored.own(), rule.body.as_ref().filter(|_| depth < DEEPEST)) {
                self.inside(this, |run| run.inputs(&default.expr, &mut read))?;
            }
            let is_as_written = |setting: &&crate::ir::Setting| matches!(&setting.written, crate::ir::Written::Constant(written) if *written == own);
            let span = setting.filter(is_as_written).map_or(rule.span, |setting| setting.span);
            let part = |name, value, span, source| Derivation {
                name,
                label: None,
                value: Some(value),
                span,
                origin: None,
                source: Some(source),
                inputs: Vec::new(),
            };
            let behind = self.derive_inputs(read, depth + 1, is_full, seen)?;
            let mut inputs = vec![Derivation { inputs: behind, ..part(name.clone(), own, span, Provenance::Own) }];
            for change in stored.temporaries() {
                let spell = self.state().value(change.spell, crate::ir::slot::SPELL).sheet();
                let span = spell.map_or(Span::NOWHERE, |spell| program[spell].span);
                let name = self.state()[change.spell].name.to_string();
                inputs.push(part(name, change.value.clone(), span, Provenance::Change(change.operator)));
            }
            return Ok(Derivation {
                name,
                label: None,
                value,
                span: rule.span,
                origin: rule.origin,
                source: None,
                inputs,
            });
        }
        let is_figure = value.as_ref().is_none_or(|value| value.amount().is_some());
        let mut read = Vec::new();
        if let Some(body) =
            body.filter(|_| depth < DEEPEST && (is_full || depth == 0 || is_figure) && !seen.contains(&reading))
        {
            unless_unknown(self.inside(this, |run| run.inputs(body, &mut read)))?;
        }
        seen.push(reading);
        let mut inputs = self.derive_inputs(read, depth + 1, is_full, seen)?;
        inputs.retain(|input| is_full || depth == 0 && !is_figure || input.value != Some(Value::YesNo(false)));
        // An `adjust` that passed its value through has nothing to tell.
        if matches!(&inputs[..], [earlier] if earlier.name == name && earlier.value == value) {
            return Ok(inputs.remove(0));
        }
        Ok(Derivation {
            name,
            label: None,
            value,
            span: as_written.map_or(rule.span, |setting| setting.span),
            origin: rule.origin,
            source,
            inputs,
        })
    }

    fn derive_inputs(
        &mut self,
        inputs: Vec<Input>,
        depth: usize,
        is_full: bool,
        seen: &mut Vec<Reading>,
    ) -> Outcome<Vec<Derivation>> {
        let mut derived = Vec::new();
        for input in inputs {
            derived.push(match input {
                Input::Rule { reading, label } => {
                    Derivation { label, ..self.derive_reading(reading, depth, is_full, seen)? }
                }
                Input::Term { label, value, span, origin, inputs } => {
                    let mut inputs = self.derive_inputs(inputs, depth + 1, is_full, seen)?;
                    inputs.retain(|input| is_full || input.value != Some(Value::YesNo(false)));
                    Derivation { name: label, label: None, value, span, origin, source: None, inputs }
                }
            });
        }
        Ok(derived)
    }

    /// One line of a sum, at one of the times that it counts.
    fn term_input(&mut self, term: &Term) -> Outcome<Input> {
        let (amount, label) = match &term.amount.kind {
            ExprKind::Labelled(inner, text) => (&**inner, unless_unknown(self.evaluate(text))?),
            _ => (&term.amount, None),
        };
        let is_replaced = amount.walk().filter_map(|(part, _)| part.rule()).any(|rule| {
            let origin = self.program()[rule].origin;
            origin.is_some() && origin != term.origin
        });
        let label = label.filter(|_| !(names_a_rule(amount) && is_replaced)).map(|text| self.spoken(&text));
        let mut inputs = Vec::new();
        unless_unknown(self.inputs(amount, &mut inputs))?;
        let is_plain = term.operator == Arithmetic::Add && matches!(amount.kind, ExprKind::Cell(_) | ExprKind::Get(..));
        if is_plain && let Some(Input::Rule { reading, .. }) = inputs.pop() {
            return Ok(Input::Rule { reading, label });
        }
        let label = label.unwrap_or(match term.operator {
            Arithmetic::Min => "at most".into(),
            Arithmetic::Max => "at least".into(),
            _ => String::new(),
        });
        let value = unless_unknown(self.evaluate(amount))?;
        Ok(Input::Term { label, value, span: amount.span, origin: term.origin, inputs })
    }

    /// What `expr` reads on the way that it really takes.
    fn inputs(&mut self, expr: &Expr, read: &mut Vec<Input>) -> Outcome<()> {
        self.spend(100)?;
        let found = match &expr.kind {
            ExprKind::Cell(rule) => (None, *rule),
            ExprKind::Get(base, rule) => (Some(self.evaluate(base)?), *rule),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.inputs(left, read)?;
                let goes_on = self.evaluate(left)?.is_yes() == matches!(expr.kind, ExprKind::And(..));
                return if goes_on { self.inputs(right, read) } else { Ok(()) };
            }
            ExprKind::Sum(terms) => {
                for term in terms {
                    self.each_time(term, |run| run.term_input(term).map(|input| read.push(input)))?;
                }
                return Ok(());
            }
            ExprKind::Each(each) => return self.inputs(&each.generators[0].1, read),
            ExprKind::Labelled(inner, _) => return self.inputs(inner, read),
            ExprKind::Aimed(..) => return Ok(()),
            _ => {
                return stacker::maybe_grow(128 << 10, 4 << 20, || {
                    match self.branch(expr, &mut |run, test| run.inputs(test, read))? {
                        Some(branch) => self.inputs(branch, read),
                        None => expr.children().into_iter().try_for_each(|child| self.inputs(child, read)),
                    }
                });
            }
        };
        let is_of_nothing = found.0 == Some(Value::None);
        let input = Input::Rule { reading: found, label: None };
        if !is_of_nothing && !read.contains(&input) {
            read.push(input);
        }
        Ok(())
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
