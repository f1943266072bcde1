//! The values that an action's steps name. Outside loops and procedures, each `let`, `var` and `ask` is one.

use super::rules::Rules;
use super::{Body, Definition, Let};
use crate::base::value::Word;
use crate::compile::gather::Members;
use crate::compile::procedures::Procedures;
use crate::ir::{ActionId, Origin, Program, Sort, Subject};
use crate::syntax::ast::{Edit, Giving, MemberKind, Name, Statement, StatementKind};

/// The names that mean something in every action.
const BUILT_IN: [&str; 9] =
    ["caster", "target", "targets", "spell", "clock", "resting", "characters", "unasked", "name"];

/// One name of one statement.
struct Named<'a> {
    name: Name,
    origin: Origin,
    statement: &'a Statement,
    /// The `var` statements in reach.
    variables: Vec<&'a Statement>,
    is_conditional: bool,
}

pub(super) fn declare<'a>(rules: &mut Rules<'_, 'a>, action: ActionId, members: &'a Members<'a>) {
    let mut walk = Walk { origin: None, variables: Vec::new(), found: Vec::new() };
    for step in &members.steps {
        if let MemberKind::Step { body, condition, .. } = &step.member.kind {
            walk.origin = step.origin;
            walk.block(body, condition.is_some());
        }
    }
    let program = &rules.builder.program;
    let is_variable = |named: &Named| matches!(named.statement.kind, StatementKind::Var(..));
    let is_local = |named: &&Named| is_variable(named) && is_taken(program, action, members, &walk.found, named);
    let locals: Vec<&Statement> = walk.found.iter().filter(is_local).map(|named| named.statement).collect();
    let is_among_locals = |statement: &Statement| locals.iter().any(|&local| std::ptr::eq(local, statement));
    for mut named in walk.found {
        if is_among_locals(named.statement) || !rules.claim(named.name, named.origin) {
            continue;
        }
        let is_variable = is_variable(&named);
        named.variables.retain(|variable| is_among_locals(variable));
        let Named { name, origin, statement, variables, is_conditional } = named;
        let body = Body::Let(Let { statement, variables, procedures: Procedures(&members.items), is_conditional });
        let rule = rules.named(name, Sort::Rolled, origin, Definition { body, ..Definition::default() });
        rules.builder.program[rule].is_variable = is_variable;
    }
}

/// A `var` whose name means anything else in the action is only a local of its block.
fn is_taken(program: &Program, action: ActionId, members: &Members, all: &[Named], variable: &Named) -> bool {
    let word = variable.name.word;
    let is_rival = |origin: Origin| origin.is_none() || variable.origin.is_none() || origin == variable.origin;
    let is_named_again =
        |other: &Named| other.name.word == word && other.name.span != variable.name.span && is_rival(other.origin);
    let is_member = members.items.iter().filter(|item| item.on).any(|item| match &item.member.kind {
        MemberKind::Field(field) => field.name.word == word,
        MemberKind::Rule(rule) => rule.name.word == word && item.member.edit == Edit::Define && is_rival(item.origin),
        _ => false,
    });
    all.iter().any(is_named_again) || is_member || is_known_around(program, action, word)
}

fn is_known_around(program: &Program, action: ActionId, word: Word) -> bool {
    let action = &program[action];
    let system = &program[action.system];
    BUILT_IN.contains(&word.as_str())
        || action.targets == Some(word)
        || matches!(action.subject, Subject::Entry(subject, _) if subject == word)
        || [system.scene, system.spell].iter().any(|&kind| program[kind].scope.contains_key(&word))
        || system.word_sets.iter().any(|words| words.contains(&word))
}

struct Walk<'a> {
    origin: Origin,
    variables: Vec<&'a Statement>,
    found: Vec<Named<'a>>,
}

impl<'a> Walk<'a> {
    fn block(&mut self, block: &'a [Statement], is_conditional: bool) {
        let outer = self.variables.len();
        for statement in block {
            if let Some(Giving::Branching(branching)) = statement.giving() {
                for branch in &branching.rows {
                    self.block(&branch.body, true);
                }
            }
            if let StatementKind::If(_, yes, no) = &statement.kind {
                self.block(yes, true);
                self.block(no, true);
            }
            for &name in statement.names() {
                self.found.push(Named {
                    name,
                    origin: self.origin,
                    statement,
                    variables: self.variables.clone(),
                    is_conditional,
                });
            }
            if let StatementKind::Var(..) = statement.kind {
                self.variables.push(statement);
            }
        }
        self.variables.truncate(outer);
    }
}
