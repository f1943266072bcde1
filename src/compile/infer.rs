//! Works out each rule's type. Rules have no order, so one that reads an unchecked rule waits for it.

use super::Compiler;
use super::checker::{Binding, Checker, Scratch, Typed};
use super::context::{Context, Place};
use super::declare::{Body, Definition};
use crate::ir::{Origin, Owner, RuleId, Shape, Sort, Type};
use crate::syntax::ast::StatementKind;

impl Compiler<'_> {
    pub(super) fn context(&self, owner: Owner, origin: Origin, place: Place) -> Context {
        let (action, this) = match owner {
            Owner::Action(action) => (Some(action), None),
            Owner::Kind(kind) => (None, Some(kind)),
        };
        Context { origin, action, this, ..Context::new(self.system_of(owner), place) }
    }

    pub(super) fn infer_rules(&mut self) {
        let count = self.program.rules.len();
        let (mut begun, mut done) = (vec![false; count], vec![false; count]);
        let mut stack: Vec<RuleId> = (0..count as u32).rev().map(RuleId).collect();
        while let Some(&rule) = stack.last() {
            let index = rule.0 as usize;
            if !done[index] {
                // A rule that was begun and is needed again is in a cycle, which `cycles` reports.
                let was_begun = std::mem::replace(&mut begun[index], true);
                let needed = self.infer(rule, |needed| !was_begun && !begun[needed.0 as usize]);
                if !needed.is_empty() {
                    stack.extend(needed);
                    continue;
                }
                (done[index], self.ready[index]) = (true, true);
            }
            stack.pop();
        }
        for rule in (0..count as u32).map(RuleId) {
            let context = self.context(self.program[rule].owner, self.program[rule].definer, Place::Rule);
            let (limits, ty) = (self.definitions[rule.0 as usize].limits, self.program[rule].domain.ty.clone());
            let [low, high] = self.lower_limits(&context, limits, &ty);
            (self.program[rule].domain.low, self.program[rule].domain.high) = (low, high);
        }
    }

    /// Checks a rule, or returns the rules that it must wait for.
    fn infer(&mut self, id: RuleId, can_wait: impl Fn(RuleId) -> bool) -> Vec<RuleId> {
        let definition = self.definitions[id.0 as usize].clone();
        let rule = &self.program[id];
        let (span, is_rolled) = (rule.span, rule.sort == Sort::Rolled);
        let place = if is_rolled { Place::Step } else { Place::Rule };
        let context = Context { previous: definition.previous, ..self.context(rule.owner, rule.origin, place) };
        let mut scratch = Scratch::default();
        if let Sort::Function(parameters) = &rule.sort {
            let bind = |(&name, (local, ty)): (_, &(_, Type))| Binding {
                name,
                local: *local,
                ty: ty.clone(),
                is_variable: false,
            };
            scratch.locals = definition.parameters.iter().zip(parameters).map(bind).collect();
        }
        let (problems, locals) = (self.problems.len(), self.program.local_count);
        let checked = match &definition.body {
            Body::Let { variables, value, is_item, is_conditional } => {
                for variable in variables {
                    if let StatementKind::Var(name, domain, value) = &variable.kind {
                        self.declare_variable(&context, &mut scratch, *name, domain.as_ref(), value);
                    }
                }
                let typed = self.checking(&context, &mut scratch, |checker| checker.check(value, None));
                let ty = if *is_item { typed.ty.items() } else { typed.ty };
                Some(Typed { ty: if *is_conditional { ty.or(Shape::NONE) } else { ty }, ..typed })
            }
            _ => self.checking(&context, &mut scratch, |checker| checker.definition(&definition, span)),
        };
        scratch.pending.retain(|&needed| can_wait(needed));
        if !scratch.pending.is_empty() || is_rolled {
            // A step reports its own mistakes when it is lowered.
            self.problems.truncate(problems);
            self.program.local_count = locals;
        }
        if let (Some(typed), true) = (checked, scratch.pending.is_empty()) {
            if !self.ready[id.0 as usize] {
                self.program[id].domain.ty = definition.expected.unwrap_or(typed.ty);
            }
            self.program[id].body = Some(self.formula(typed.expr));
        }
        scratch.pending
    }
}

impl Checker<'_> {
    fn definition(&mut self, definition: &Definition, span: crate::base::source::Span) -> Option<Typed> {
        let earlier = definition.previous.map(|previous| self.type_of(previous)).filter(|ty| !ty.has(Shape::UNKNOWN));
        let typed = match (&definition.body, &definition.expected) {
            (Body::Nothing | Body::Let { .. }, _) => return None,
            (Body::Expr(body), Some(expected)) => self.fitted(body, expected),
            (Body::Expr(body), None) => self.check(body, earlier.as_ref()),
            (Body::Sum(terms), _) => self.sum(terms, span),
        };
        Some(typed)
    }
}
