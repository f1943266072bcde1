//! Declares actions: their subjects, options, rules and the values that their steps roll.

use super::kinds::record_openers;
use super::rules::Rules;
use super::{Body, Definition, Owned, values};
use crate::base::problem::Problem;
use crate::compile::builder::Builder;
use crate::compile::errors::{DeclarationError, Sought, unknown};
use crate::compile::gather::{self, Members};
use crate::ir::{self, ActionId, Names, Owner, Program, Role, Sort, Subject, SystemId};
use crate::syntax::ast::{self, MemberKind};

/// Returns each action with its members.
pub(super) fn declare<'a>(
    builder: &mut Builder,
    system: SystemId,
    gathered: &'a [gather::Action<'a>],
) -> Vec<(Owner, &'a Members<'a>)> {
    let mut actions = Vec::new();
    for action in gathered {
        let name = action.written.name;
        let subject = subject(&builder.program, system, &action.written.subject).unwrap_or_else(|problem| {
            builder.report(problem);
            Subject::Nothing
        });
        if has_rival(&builder.program, system, name, subject) {
            builder.report(DeclarationError::CommandTaken(name.word).at(name.span));
            continue;
        }
        let owner = Owner::Action(new_action(&mut builder.program, system, action, subject));
        record_openers(builder, owner, name.span, &action.members);
        actions.push((owner, &action.members));
    }
    actions
}

/// Actions may share a name only if each takes a different sort of spell.
fn has_rival(program: &Program, system: SystemId, name: ast::Name, subject: Subject) -> bool {
    let takes_spell = |subject| matches!(subject, Subject::Spell { .. });
    let mut rivals = program[system].actions.get(&name.word).into_iter().flatten().map(|&rival| program[rival].subject);
    rivals.any(|rival| rival == subject || !takes_spell(rival) || !takes_spell(subject))
}

fn new_action(program: &mut Program, system: SystemId, action: &gather::Action, subject: Subject) -> ActionId {
    let id = ActionId(program.actions.len() as u32);
    let name = action.written.name.word;
    let mut dormant = Names::default();
    for item in action.members.items.iter().filter(|item| !item.on) {
        if let (MemberKind::Field(option), Some(variant)) = (&item.member.kind, item.origin) {
            dormant.insert(option.name.word, variant);
        }
    }
    program.actions.push(ir::Action {
        name,
        doc: action.item.member.doc.clone(),
        system,
        origin: action.item.origin,
        subject,
        model: action.written.like.map(|name| name.word),
        targets: action.targets.map(|name| name.word),
        scope: Names::default(),
        cells: Vec::new(),
        goals: Vec::new(),
        advised: Vec::new(),
        options: Vec::new(),
        required: Vec::new(),
        dormant,
        checks: Default::default(),
        steps: Default::default(),
        stages: Vec::new(),
        handlers: Vec::new(),
        shown: Vec::new(),
        says: None,
    });
    program[system].actions.entry(name).or_default().push(id);
    id
}

fn subject(program: &Program, system: SystemId, written: &ast::Subject) -> Result<Subject, Problem> {
    let &ir::System { spell, character, .. } = &program[system];
    match *written {
        ast::Subject::Nothing => Ok(Subject::Nothing),
        ast::Subject::Spell { without: None } => Ok(Subject::Spell { without: None }),
        ast::Subject::Spell { without: Some(name) } => match program.field(spell, name.word) {
            Some(field) if program[field].is_writable() => Ok(Subject::Spell { without: Some(field) }),
            _ => Err(unknown(Sought::SpellField, name, program[spell].scope.keys())),
        },
        ast::Subject::Entry { name, kind } => {
            let mut records = Names::default();
            for rule in program.visible(&program[character].scope) {
                if let Sort::Holds(held) = program[rule].sort
                    && program[held].role == Role::Entry
                {
                    records.insert(program[rule].name, held);
                }
            }
            match records.get(&kind.word) {
                Some(&held) => Ok(Subject::Entry(name.word, held)),
                None => Err(unknown(Sought::Record, kind, records.keys())),
            }
        }
    }
}

/// The options and rules of one action, and the values that its steps name.
pub(super) fn declare_values<'a>(mut rules: Rules<'_, 'a>, members: &'a Members<'a>, owners: &[Owned]) {
    let Owner::Action(action) = rules.owner else { return };
    values::declare(&mut rules, action, members);
    rules.declare(&members.items, owners);
    link_options(&mut rules.builder.program, action, rules.definitions);
}

/// An option that is not typed takes what the action's spell or entry has under the same name.
fn link_options(program: &mut Program, action: ActionId, definitions: &[Definition]) {
    let options = program[action].options.clone();
    let has_no_default = |option: &ir::RuleId| matches!(definitions[option.0 as usize].body, Body::Nothing);
    program[action].required = options.iter().copied().filter(has_no_default).collect();
    let kind = match program[action].subject {
        Subject::Nothing => return,
        Subject::Spell { .. } => program[program[action].system].spell,
        Subject::Entry(_, kind) => kind,
    };
    for option in options {
        let field = program.field(kind, program[option].name);
        let is_usable = |field: &ir::Rule| field.is_writable() && field.domain.ty.overlaps(&program[option].domain.ty);
        program[option].sort = Sort::Option(field.filter(|&field| is_usable(&program[field])));
    }
}
