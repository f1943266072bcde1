//! Trees in, a program out. Names and types are resolved here, once.

mod actions;
mod arrange;
mod behaviour;
mod builtins;
mod checker;
pub(crate) mod command;
mod context;
mod cycles;
mod declare;
mod dice;
mod domains;
mod gather;
mod infer;
mod kinds;
mod names;
mod operators;
mod places;
mod repeats;
mod requirements;
mod sheets;
mod steps;
mod tables;

use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::Word;
use crate::ir::{self, Formula, Names, Origin, Program, ReasonId, SystemId};
use crate::syntax::ast;
use checker::{Checker, Scratch};
use context::Context;

/// A library's declarations, sorted by system.
pub(crate) struct Input<'a> {
    pub sources: Sources<'a>,
    pub systems: Vec<SystemInput<'a>>,
    pub groups: Names<&'a ast::Block>,
    pub sheets: Vec<(SystemId, &'a ast::Sheet)>,
}

pub(crate) struct SystemInput<'a> {
    pub block: &'a ast::Block,
    /// Every house rule of the system, sorted by name so that no order of loading or typing matters.
    pub variants: Vec<&'a ast::Block>,
    pub on: Vec<Word>,
}

struct Compiler<'a> {
    sources: Sources<'a>,
    program: Program,
    problems: Vec<Problem>,
    /// What each system and its house rules declare, before any of it is merged.
    gathered: Vec<gather::Gathered<'a>>,
    /// One for each rule.
    definitions: Vec<declare::Definition<'a>>,
    /// Whether each rule's type is known yet.
    ready: Vec<bool>,
    /// The members of each kind and action, once groups and house rules are folded in.
    members: Vec<(ir::Owner, Vec<gather::Item<'a>>)>,
    clashes: Vec<declare::Clash>,
    statements: usize,
    has_cycle: bool,
}

/// The program is whole only if there are no problems.
pub(crate) fn compile(input: &Input) -> (Program, Vec<Problem>) {
    let mut compiler = Compiler {
        sources: input.sources,
        program: Program { suggestions_left: crate::base::limits::SUGGESTIONS.into(), ..Program::default() },
        problems: Vec::new(),
        gathered: Vec::new(),
        definitions: Vec::new(),
        ready: Vec::new(),
        members: Vec::new(),
        clashes: Vec::new(),
        statements: 0,
        has_cycle: false,
    };
    // In the order that `ReasonId` expects.
    compiler.reason(String::new(), None);
    compiler.reason("a spell ended".into(), None);
    for system in &input.systems {
        compiler.declare_system(system, &input.groups);
    }
    let sheets = compiler.name_sheets(&input.sheets);
    compiler.infer_rules();
    compiler.lower_behaviour();
    compiler.report_clashes();
    compiler.check_cycles();
    compiler.fill_sheets(sheets);
    compiler.program.suggestions_left = usize::MAX.into();
    let mut problems = compiler.problems;
    // A group's mistake is found again in each action that includes it.
    let mut seen = rustc_hash::FxHashSet::default();
    problems.retain(|problem| seen.insert((problem.code(), problem.place().ok_or_else(|| problem.words().message))));
    (compiler.program, problems)
}

impl Compiler<'_> {
    /// Runs `check` with a checker over the program as it stands.
    fn checking<T>(&mut self, context: &Context, scratch: &mut Scratch, check: impl FnOnce(&mut Checker) -> T) -> T {
        scratch.next_local = self.program.local_count;
        let checked = check(&mut Checker::new(&self.program, self.sources, context, scratch, Some(&self.ready)));
        self.program.local_count = scratch.next_local;
        self.problems.append(&mut scratch.problems);
        checked
    }

    fn formula(&mut self, expr: ir::Expr) -> Formula {
        self.program.formula_count += 1;
        Formula { id: self.program.formula_count - 1, expr }
    }

    /// Checks an expression that needs no locals.
    fn lower(&mut self, context: &Context, check: impl FnOnce(&mut Checker) -> ir::Expr) -> Formula {
        let expr = self.checking(context, &mut Scratch::default(), check);
        self.formula(expr)
    }

    fn reason(&mut self, label: String, origin: Origin) -> ReasonId {
        self.program.reasons.push(ir::Reason { label, origin });
        ReasonId(self.program.reasons.len() as u32 - 1)
    }
}
