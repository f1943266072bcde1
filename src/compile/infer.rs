//! The third pass: works out each rule's type and formula.
//!
//! Rules have no order, so this is a depth-first search on demand. A rule that reads one whose type is not known
//! is put back beneath that one, and checked again after it: with `a = b + 1` and `b = 2`, it checks `a`, `b`, `a`.
//! No rule waits twice, so each is checked at most twice. One that is needed while it waits is in a cycle,
//! which `dependencies` reports.

use super::builder::Builder;
use super::check::names::Binding;
use super::check::{Checker, Inference, Scratch, Typed, tables};
use super::context::{Context, Place};
use super::declare::{Body, Definition};
use super::foresee;
use crate::base::source::Span;
use crate::ir::{Formula, Program, RuleId, Sort, Type};

/// Each list has an item for each rule.
pub(super) struct Inferred {
    types: Vec<Option<Type>>,
    bodies: Vec<Option<Formula>>,
    limits: Vec<[Option<Formula>; 2]>,
}

impl Inferred {
    pub fn install(self, program: &mut Program) {
        let found = self.types.into_iter().zip(self.bodies).zip(self.limits);
        for (rule, ((ty, body), [low, high])) in program.rules.iter_mut().zip(found) {
            rule.domain.ty = ty.unwrap_or_else(Type::unknown);
            rule.domain.low = low;
            rule.domain.high = high;
            // A built-in field has its default already.
            if body.is_some() {
                rule.body = body;
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Untouched,
    Waiting,
    Done,
}

enum Outcome {
    Checked(Option<Typed>),
    WaitsFor(Vec<RuleId>),
}

pub(super) fn infer<'a>(builder: &mut Builder<'a>, definitions: &[Definition<'a>]) -> Inferred {
    let types = builder.program.rules.iter().map(|rule| match rule.sort {
        Sort::Derived | Sort::Function(_) | Sort::Rolled => None,
        _ => Some(rule.domain.ty.clone()),
    });
    let scratch = Scratch { locals: Vec::new(), inference: Inference { types: types.collect(), pending: Vec::new() } };
    let mut search = Search { builder, definitions, scratch, progress: vec![Progress::Untouched; definitions.len()] };
    let bodies = search.bodies();
    let limits = (0..definitions.len()).map(|rule| search.limits(RuleId(rule as u32))).collect();
    Inferred { types: search.scratch.inference.types, bodies, limits }
}

struct Search<'b, 'a> {
    builder: &'b mut Builder<'a>,
    definitions: &'b [Definition<'a>],
    /// Holds the types found so far.
    scratch: Scratch,
    progress: Vec<Progress>,
}

impl Search<'_, '_> {
    fn bodies(&mut self) -> Vec<Option<Formula>> {
        let mut bodies: Vec<Option<Formula>> = self.definitions.iter().map(|_| None).collect();
        let mut stack: Vec<RuleId> = (0..bodies.len() as u32).rev().map(RuleId).collect();
        while let Some(rule) = stack.pop() {
            let index = rule.0 as usize;
            if self.progress[index] == Progress::Done {
                continue;
            }
            match self.attempt(rule) {
                Outcome::WaitsFor(needed) => {
                    stack.push(rule);
                    stack.extend(needed);
                }
                Outcome::Checked(typed) => {
                    self.progress[index] = Progress::Done;
                    let ty = &mut self.scratch.inference.types[index];
                    if let Some(typed) = typed {
                        ty.get_or_insert_with(|| self.definitions[index].expected.clone().unwrap_or(typed.ty));
                        bodies[index] = Some(self.builder.formula(typed.expr));
                    }
                    ty.get_or_insert_with(Type::unknown);
                }
            }
        }
        bodies
    }

    fn attempt(&mut self, rule: RuleId) -> Outcome {
        let may_wait = std::mem::replace(&mut self.progress[rule.0 as usize], Progress::Waiting) == Progress::Untouched;
        let problem_count = self.builder.findings.problems.len();
        let local_count = self.builder.program.local_count;
        let typed = self.check(rule);
        let mut needed = std::mem::take(&mut self.scratch.inference.pending);
        needed.retain(|needed| may_wait && self.progress[needed.0 as usize] == Progress::Untouched);
        // A step reports its own mistakes when it is lowered.
        if !needed.is_empty() || self.builder.program[rule].sort == Sort::Rolled {
            self.builder.findings.problems.truncate(problem_count);
            self.builder.program.local_count = local_count;
        }
        if needed.is_empty() { Outcome::Checked(typed) } else { Outcome::WaitsFor(needed) }
    }

    fn check(&mut self, id: RuleId) -> Option<Typed> {
        let definition = &self.definitions[id.0 as usize];
        let rule = &self.builder.program[id];
        let span = rule.span;
        let place = if rule.sort == Sort::Rolled || rule.rolls_default { Place::Step } else { Place::Rule };
        let context = Context { previous: definition.previous, ..self.builder.context(rule.owner, rule.origin, place) };
        self.scratch.locals.clear();
        if let Sort::Function(parameters) = &rule.sort {
            for (&name, (local, ty)) in definition.parameters.iter().zip(parameters) {
                self.scratch.locals.push(Binding { name, local: *local, ty: ty.clone(), is_variable: false });
            }
        }
        if let Body::Let(named) = &definition.body {
            return Some(foresee::value(self.builder, &context, &mut self.scratch, named));
        }
        self.builder.check(&context, &mut self.scratch, |checker| body(checker, definition, span))
    }

    fn limits(&mut self, id: RuleId) -> [Option<Formula>; 2] {
        let rule = &self.builder.program[id];
        let context = self.builder.context(rule.owner, rule.definer, Place::Rule);
        let ty = rule.domain.ty.clone();
        self.scratch.locals.clear();
        self.definitions[id.0 as usize].limits.lower(self.builder, &context, &mut self.scratch, &ty)
    }
}

fn body(checker: &mut Checker, definition: &Definition, span: Span) -> Option<Typed> {
    let earlier = definition.previous.map(|previous| checker.type_of(previous)).filter(|ty| !ty.is_unknown());
    Some(match (&definition.body, &definition.expected) {
        (Body::Nothing | Body::Let(_), _) => return None,
        (Body::Expr(body), Some(expected)) => checker.fitted(body, expected),
        (Body::Expr(body), None) => checker.check(body, earlier.as_ref()),
        (Body::Sum(terms), _) => tables::Sum::check(checker, terms, span),
    })
}
