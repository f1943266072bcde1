//! An expression about a sequence, as slots that its steps keep and a rest that reads those and the table.
//!
//! `sum(cost) > Ona.ink` becomes a slot to which each action adds its `cost`, and `slot > Ona.ink`.

use super::question::{IfRefused, Keep, Play, Question, Slot, Step, slot_value, slots};
use crate::base::source::Span;
use crate::base::value::{Measure, Number, Value};
use crate::ir::{Builtin, Contextual, Expr, ExprKind, Local, Owner, Program, RuleId, Shape, Sort};

/// The locals by which a command's expression names the slots that every question has.
pub(crate) fn outcome_locals(program: &Program) -> [Local; 4] {
    [slots::TOTAL, slots::REFUSED, slots::COMPLETED, slots::TRIES].map(|slot| Local(program.local_count + slot))
}

/// When an expression is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Site {
    Before(usize),
    After(usize),
    End,
}

pub(crate) fn reads_action(expr: &Expr) -> bool {
    expr.walk().any(|(expr, _)| {
        matches!(expr.kind, ExprKind::Cell(_) | ExprKind::Call(None, ..) | ExprKind::Recall(_) | ExprKind::Typed(_))
    })
}

fn reads_frame(expr: &Expr) -> bool {
    use Contextual::{Aim, Caster, Reached, Spell, Subject, Targets, Unasked};
    let is_of_frame = |part: &Expr| {
        matches!(part.kind, ExprKind::Contextual(Caster | Spell | Subject | Targets | Reached | Aim | Unasked))
    };
    reads_action(expr) || expr.walk().any(|(part, _)| is_of_frame(part))
}

fn reads_play(expr: &Expr) -> bool {
    reads_frame(expr) || expr.walk().any(|(part, _)| matches!(part.kind, ExprKind::Supplied(slots::TOTAL)))
}

/// Whether a later step could change it.
fn reads_table(expr: &Expr) -> bool {
    expr.walk().any(|(part, _)| match &part.kind {
        ExprKind::Get(base, _) => !matches!(base.kind, ExprKind::Contextual(Contextual::Spell)),
        ExprKind::Supplied(slot) => *slot != slots::TOTAL,
        ExprKind::Contextual(own) => matches!(own, Contextual::Clock | Contextual::Now | Contextual::Characters(_)),
        ExprKind::Builtin(builtin, _) => matches!(builtin, Builtin::Summons | Builtin::SpellsOn),
        ExprKind::Call(this, ..) => this.is_some(),
        _ => false,
    })
}

/// The outermost parts that `is_part` accepts.
fn outermost(expr: &mut Expr, is_part: impl Fn(&Expr) -> bool) -> Vec<&mut Expr> {
    let mut waiting = vec![expr];
    let mut parts = Vec::new();
    while let Some(expr) = waiting.pop() {
        if is_part(expr) { parts.push(expr) } else { waiting.extend(expr.children_mut().into_iter().rev()) }
    }
    parts
}

/// `sum`, `count`, `highest` or `lowest`, and the one value that it is of.
fn as_total(expr: &Expr) -> Option<(Builtin, &Expr)> {
    let ExprKind::Builtin(builtin @ (Builtin::Sum | Builtin::Count | Builtin::Highest | Builtin::Lowest), arguments) =
        &expr.kind
    else {
        return None;
    };
    let of = arguments.first()?;
    let is_one_value = (Shape::AMOUNT | Shape::YES_NO).intersects(of.shape) && of.free_locals().is_empty();
    is_one_value.then_some((*builtin, of))
}

/// It needs its action's frame, and cannot be taken apart.
fn is_indivisible(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Get(base, _) => !matches!(base.kind, ExprKind::Contextual(_)),
        ExprKind::Call(None, ..) | ExprKind::Aimed(..) | ExprKind::HasOwn(_) => true,
        _ => !expr.binds().is_empty(),
    }
}

/// An expression as it reads after a play, if that play has all the values that it names.
fn after_play(program: &Program, play: &Play, expr: &Expr) -> Option<Expr> {
    let reads_total = expr.walk().any(|(part, _)| matches!(part.kind, ExprKind::Supplied(slots::TOTAL)));
    let action = match play {
        Play::Act(call) if !reads_total => call.action,
        Play::Roll(_) if reads_total && !reads_frame(expr) => return Some(expr.clone()),
        _ => return None,
    };
    let mut expr = expr.clone();
    let mut waiting = vec![&mut expr];
    while let Some(part) = waiting.pop() {
        if let ExprKind::Cell(rule) | ExprKind::Typed(rule) | ExprKind::Call(None, rule, _) = &mut part.kind
            && program[*rule].owner != Owner::Action(action)
        {
            let arity =
                |rule: RuleId| if let Sort::Function(own) = &program[rule].sort { Some(own.len()) } else { None };
            *rule = program.value(action, program[*rule].name).filter(|&own| arity(own) == arity(*rule))?;
            if let ExprKind::Cell(own) = part.kind {
                part.shape |= program[own].domain.ty.outline();
            }
        }
        waiting.extend(part.children_mut());
    }
    Some(expr)
}

impl Question {
    /// Adds what the steps must keep for an expression, and gives what is left of it. An action's value is that of the
    /// last action that has one of its name.
    ///
    /// An error is the place of a part that needs such values together with the table as a later step leaves it.
    pub fn adopt(&mut self, program: &Program, site: Site, mut expr: Expr) -> Result<Expr, Span> {
        let locals = outcome_locals(program);
        for part in outermost(&mut expr, |part| matches!(part.kind, ExprKind::Local(local) if locals.contains(&local)))
        {
            if let ExprKind::Local(Local(number)) = part.kind {
                part.kind = ExprKind::Supplied(number - program.local_count);
            }
        }
        self.adopt_totals(program, &mut expr);
        let is_fresh = self.is_fresh(program, site, &expr);
        let is_part = |part: &Expr| reads_play(part) && (is_fresh || !reads_table(part) || is_indivisible(part));
        let if_refused = if site == Site::End { IfRefused::HasNoValues } else { IfRefused::HasNotHappened };
        for part in outermost(&mut expr, is_part) {
            if !is_fresh && reads_table(part) {
                return Err(part.span);
            }
            // The last roll's total has a slot already.
            if matches!(part.kind, ExprKind::Supplied(_)) {
                continue;
            }
            let slot = self.new_slot(Value::None, false);
            for step in &mut self.steps {
                let keep = |value| Keep { slot, value, if_refused: if_refused.clone(), is_lenient: false };
                step.keeps.extend(after_play(program, &step.play, part).map(keep));
            }
            part.kind = ExprKind::Supplied(slot);
        }
        Ok(expr)
    }

    /// Whether the last play before the site is always one after which the expression can be worked out whole.
    fn is_fresh(&self, program: &Program, site: Site, expr: &Expr) -> bool {
        let has_it = |step: &Step| after_play(program, &step.play, expr).is_some();
        let always_has_it = |step: &Step| step.condition.is_none() && has_it(step);
        let is_next_to_it = match site {
            Site::After(step) => has_it(&self.steps[step]),
            Site::End => self.steps.last().is_some_and(always_has_it),
            Site::Before(step) => {
                self.steps[step].times == Some(1) && self.steps[..step].last().is_some_and(always_has_it)
            }
        };
        is_next_to_it || self.steps.first().is_some_and(always_has_it) && self.steps.iter().all(has_it)
    }

    fn new_slot(&mut self, start: Value, is_count: bool) -> u32 {
        self.slots.push(Slot { start, is_count });
        self.slots.len() as u32 - 1
    }

    fn adopt_totals(&mut self, program: &Program, expr: &mut Expr) {
        let is_sequence = !self.is_one_play();
        for total in outermost(expr, |part| as_total(part).is_some_and(|(_, of)| is_sequence || reads_play(of))) {
            let Some((builtin, of)) = as_total(total) else { continue };
            let values: Vec<_> = self.steps.iter().map(|step| after_play(program, &step.play, of)).collect();
            let is_whole = values.iter().flatten().all(|value| value.shape - Shape::NONE == Shape::WHOLE);
            let measure = total.shape.measure().unwrap_or(Measure::Plain);
            // A sequence with an end can start again if a sum turns out not to be whole.
            let may_be_whole = measure == Measure::Plain && !self.has_no_limit();
            let is_count = builtin == Builtin::Count || builtin == Builtin::Sum && (is_whole || may_be_whole);
            let zero = Value::Amount(Number::ZERO, measure);
            let start = if matches!(builtin, Builtin::Sum | Builtin::Count) { zero } else { Value::None };
            let slots = [self.new_slot(Value::None, false), self.new_slot(start.clone(), is_count)];
            for (step, value) in self.steps.iter_mut().zip(values) {
                step.keeps.extend(value.into_iter().flat_map(|value| total_keeps(builtin, &value, slots, &start)));
            }
            total.kind = ExprKind::Supplied(slots[1]);
        }
    }
}

/// The latest value goes to one slot, and from there into the total.
fn total_keeps(builtin: Builtin, of: &Expr, [latest, slot]: [u32; 2], start: &Value) -> [Keep; 2] {
    let node = |shape, kind| Expr::new(of.span, shape, kind);
    let constant = |value: Value| node(Shape::of(&value), ExprKind::Constant(value));
    let mut addend = slot_value(latest, of.shape | Shape::NONE);
    if builtin == Builtin::Count {
        let nothings = constant(Value::list([Value::None, Value::YesNo(false)]));
        let is_nothing = node(Shape::YES_NO, ExprKind::In(Box::new(addend), Box::new(nothings)));
        let [zero, one] = [0, 1].map(|whole| constant(Value::whole(whole)));
        addend = node(Shape::WHOLE, ExprKind::Guards(vec![(is_nothing, zero)], Some(Box::new(one))));
    }
    let shape = Shape::AMOUNT | Shape::NONE;
    let both = node(Shape::OTHER, ExprKind::List(vec![slot_value(slot, shape), addend]));
    let builtin = if builtin == Builtin::Count { Builtin::Sum } else { builtin };
    let total = node(shape, ExprKind::Builtin(builtin, vec![both, constant(start.clone())]));
    [
        Keep { slot: latest, value: of.clone(), if_refused: IfRefused::Becomes(Value::None), is_lenient: true },
        Keep { slot, value: total, if_refused: IfRefused::Stays, is_lenient: false },
    ]
}
