//! The program under construction. It hands out ids, and runs the checker over the program as it stands.

use super::check::{Checker, Scratch};
use super::context::{Context, Place};
use super::findings::Findings;
use super::{Compiled, gather};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::ir::{self, Formula, Local, Origin, Owner, Program, ReasonId, RuleId, Scope, Sort, SystemId, Type};
use crate::syntax::ast::Name;
use rustc_hash::FxHashSet;

pub(super) struct Builder<'a> {
    pub sources: Sources<'a>,
    pub program: Program,
    pub findings: Findings,
    /// How many statements are written out so far, to hold inlining to its limit.
    pub statement_count: usize,
    systems: &'a [gather::System<'a>],
}

impl<'a> Builder<'a> {
    pub fn new(sources: Sources<'a>, systems: &'a [gather::System<'a>], findings: Findings) -> Self {
        let program = Program { suggestions_left: limits::SUGGESTIONS.into(), ..Program::default() };
        let mut builder = Self { sources, program, findings, statement_count: 0, systems };
        // In the order that `ReasonId` expects.
        builder.reason(String::new(), None);
        builder.reason("a spell ended".into(), None);
        builder.reason("reset".into(), None);
        builder
    }

    pub fn finish(mut self) -> Compiled {
        self.program.suggestions_left = usize::MAX.into();
        self.findings.report_clashes(&self.program);
        let Findings { mut problems, index, .. } = self.findings;
        // A group's mistake is found again in each action that includes it.
        let mut seen = FxHashSet::default();
        problems.retain(|problem| problem.place().is_none_or(|place| seen.insert((problem.code(), place))));
        Compiled { program: self.program, problems, index }
    }

    pub fn report(&mut self, problem: Problem) {
        self.findings.problems.push(problem);
    }

    /// For a system's named types and procedures.
    pub fn gathered(&self, system: SystemId) -> &'a gather::System<'a> {
        &self.systems[system.0 as usize]
    }

    pub fn scope(&self, owner: Owner) -> &Scope {
        match owner {
            Owner::Kind(kind) => &self.program[kind].scope,
            Owner::Action(action) => &self.program[action].scope,
        }
    }

    pub fn system_of(&self, owner: Owner) -> SystemId {
        match owner {
            Owner::Kind(kind) => self.program[kind].system,
            Owner::Action(action) => self.program[action].system,
        }
    }

    /// The context of an expression that `origin` wrote in a member of `owner`.
    pub fn context(&self, owner: Owner, origin: Origin, place: Place) -> Context {
        let context = Context { origin, ..Context::new(self.system_of(owner), place) };
        match owner {
            Owner::Action(action) => Context { action: Some(action), ..context },
            Owner::Kind(kind) => Context { this: Some(kind), ..context },
        }
    }

    pub fn check<T>(&mut self, context: &Context, scratch: &mut Scratch, check: impl FnOnce(&mut Checker) -> T) -> T {
        let mut checker = Checker::new(&self.program, self.sources, context, scratch, &mut self.findings.index);
        let checked = check(&mut checker);
        self.findings.problems.append(&mut checker.faults.problems);
        self.program.local_count = checker.next_local;
        checked
    }

    /// Checks an expression that stands where there are no locals.
    pub fn lower(&mut self, context: &Context, check: impl FnOnce(&mut Checker) -> ir::Expr) -> Formula {
        let expr = self.check(context, &mut Scratch::default(), check);
        self.formula(expr)
    }

    pub fn formula(&mut self, expr: ir::Expr) -> Formula {
        self.program.formula_count += 1;
        Formula { id: self.program.formula_count - 1, expr }
    }

    pub fn local(&mut self) -> Local {
        self.program.local_count += 1;
        Local(self.program.local_count - 1)
    }

    pub fn reason(&mut self, label: String, origin: Origin) -> ReasonId {
        self.program.reasons.push(ir::Reason { label, origin });
        ReasonId(self.program.reasons.len() as u32 - 1)
    }

    /// A rule with no type or body yet, and in no scope. It gets a slot if its value is stored.
    pub fn rule(&mut self, owner: Owner, name: Name, sort: Sort, origin: Origin) -> RuleId {
        let id = RuleId(self.program.rules.len() as u32);
        let slots = match (owner, &sort) {
            (_, Sort::Function(_)) | (Owner::Kind(_), Sort::Derived) => None,
            (Owner::Kind(kind), _) => Some(&mut self.program[kind].slots),
            (Owner::Action(action), _) => Some(&mut self.program[action].cells),
        };
        let mut slot = 0;
        if let Some(slots) = slots {
            slot = slots.len();
            slots.push(id);
        }
        self.program.rules.push(ir::Rule {
            name: name.word,
            doc: String::new(),
            span: name.span,
            owner,
            sort,
            slot,
            domain: Type::unknown().into(),
            body: None,
            reads: Vec::new(),
            definer: origin,
            origin,
            uncapped: None,
            moves_limits: false,
            moves_with_default: false,
            kept_from: None,
            rolls_default: false,
            is_variable: false,
            dependents: Vec::new(),
            is_watched: false,
        });
        id
    }
}
