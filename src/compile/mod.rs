//! Trees in, a program out. Names and types are resolved here, once.
//!
//! | Pass | Gives |
//! |---|---|
//! | [`gather`] | the members of each kind and action, with groups and house rules folded in |
//! | [`declare`] | an id and a slot for every name, and what each rule and sheet is written as |
//! | [`infer`] | each rule's type and formula |
//! | [`lower`] | the instructions of steps, timers and effects |
//! | [`dependencies`] | which rule reads which, and whether any go round in a circle |
//! | [`lower::sheets`] | the values of spells and characters |
//! | [`through_sheets`], [`listening`] | what a changed `var` makes stale; what the `when` blocks wait for |
//!
//! The passes that meet an expression hand it to [`check`].

mod builder;
mod check;
pub(crate) mod command;
mod context;
mod declare;
mod dependencies;
mod domains;
pub(crate) mod errors;
mod findings;
mod foresee;
mod gather;
pub(crate) mod index;
mod infer;
mod listening;
mod lower;
mod procedures;
mod through_sheets;

use crate::base::problem::Problem;
use crate::base::source::Sources;
use crate::base::value::Word;
use crate::ir::{Names, Program, SystemId};
use crate::syntax::ast;
use builder::Builder;
use findings::Findings;
use index::Index;

/// A library's declarations, sorted by system.
pub(crate) struct Input<'a> {
    pub sources: Sources<'a>,
    pub systems: Vec<SystemInput<'a>>,
    pub groups: Names<&'a ast::Block>,
    pub sheets: Vec<(SystemId, &'a ast::Sheet)>,
}

pub(crate) struct SystemInput<'a> {
    pub block: &'a ast::Block,
    /// What `amend system` adds to it.
    pub amendments: Vec<&'a ast::Block>,
    /// Every house rule of the system, sorted by name so that no order of loading or typing matters.
    pub variants: Vec<&'a ast::Block>,
    pub on: Vec<Word>,
}

pub(crate) struct Compiled {
    /// Whole only if there are no problems, and no index was asked for.
    pub program: Program,
    pub problems: Vec<Problem>,
    pub index: Index,
}

/// `index` is [`Index::recording`] for an editor, and otherwise the default, which records nothing.
pub(crate) fn compile(input: &Input, index: Index) -> Compiled {
    let mut findings = Findings::new(index);
    let systems = gather::gather(input, &mut findings);

    let mut builder = Builder::new(input.sources, &systems, findings);
    let declared = declare::declare(&mut builder, &systems);
    let sheets = declare::sheets::name(&mut builder, &input.sheets);

    let inferred = infer::infer(&mut builder, &declared.definitions);
    inferred.install(&mut builder.program);

    builder.program.listening.has_conditions =
        listening::has_conditions(&builder.program, &declared.owners, &input.sheets);
    let behaviour = lower::lower(&mut builder, &declared.owners);
    behaviour.install(&mut builder.program);

    let dependencies = dependencies::analyse(&builder.program, &mut builder.findings.problems);
    let has_cycle = dependencies.has_cycle;
    dependencies.install(&mut builder.program);

    lower::sheets::fill(&mut builder, sheets, &declared.definitions, has_cycle);
    through_sheets::find_dependents(&mut builder.program);
    listening::analyse(&mut builder.program, &mut builder.findings.problems);
    builder.finish()
}
