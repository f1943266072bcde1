//! Declares a system's scene, characters, spells and their parts, with the fields that are built in.

use super::Definition;
use super::rules::Rules;
use crate::base::source::Span;
use crate::base::value::{Number, Value, Word};
use crate::compile::builder::Builder;
use crate::compile::check::Typed;
use crate::compile::errors::{DeclarationError, PartFault};
use crate::compile::gather::{self, Item, Members};
use crate::compile::index;
use crate::ir::{self, KindId, Names, Owner, Program, Role, RuleId, Shape, Sort, SystemId, Type};
use crate::syntax::ast::{MemberKind, Name};

pub(super) fn new_kind(program: &mut Program, name: Word, role: Role, system: SystemId) -> KindId {
    program.kinds.push(ir::Kind {
        name,
        doc: String::new(),
        system,
        role,
        holder: None,
        scope: Names::default(),
        slots: Vec::new(),
        is_static: role == Role::Spell,
        shown: Vec::new(),
        statuses: Vec::new(),
        cautions: Vec::new(),
        flags: Vec::new(),
        regains: Vec::new(),
        periodics: Vec::new(),
        when_ended: Vec::new(),
        handlers: Vec::new(),
        renewal: None,
    });
    KindId(program.kinds.len() as u32 - 1)
}

/// Returns each kind with its members, a holder before its parts.
pub(super) fn declare<'a>(
    builder: &mut Builder<'a>,
    definitions: &mut Vec<Definition<'a>>,
    system: SystemId,
    gathered: &'a gather::System<'a>,
) -> Vec<(Owner, &'a Members<'a>)> {
    let &ir::System { scene, character, spell, running, .. } = &builder.program[system];
    let sections = [scene, character, spell, running];
    for kind in sections {
        built_in_fields(&mut Rules { builder, definitions, owner: Owner::Kind(kind) }, kind);
    }
    let mut kinds = Vec::new();
    for (kind, section) in sections.into_iter().zip(&gathered.sections) {
        let owner = Owner::Kind(kind);
        record_openers(builder, owner, Span::NOWHERE, &section.members);
        kinds.push((owner, &section.members));
        // A part has no parts of its own.
        for part in &section.parts {
            let Some(new) = declare_part(&mut Rules { builder, definitions, owner }, kind, part) else { continue };
            built_in_fields(&mut Rules { builder, definitions, owner: Owner::Kind(new) }, new);
            record_openers(builder, Owner::Kind(new), part.name.span, &part.kind.members);
            kinds.push((Owner::Kind(new), &part.kind.members));
        }
    }
    kinds
}

pub(super) fn record_openers(builder: &mut Builder, owner: Owner, name: Span, members: &Members) {
    for &opener in members.openers.iter().chain([&name]) {
        builder.findings.index.refer(opener, || index::Definition::Owner(owner, name));
    }
}

fn declare_part(rules: &mut Rules, holder: KindId, part: &gather::Part) -> Option<KindId> {
    let name = part.name;
    let program = &mut rules.builder.program;
    if program[holder].scope.contains_key(&name.word) {
        rules.builder.report(DeclarationError::BadPart(name.word, PartFault::NameTaken).at(name.span));
        return None;
    }
    let system = program[holder].system;
    let kind = new_kind(program, name.word, part.kind.role, system);
    let field = rules.named(name, Sort::Holds(kind), part.item.origin, Definition::default());
    let program = &mut rules.builder.program;
    program[field].domain = Type::from(kind).list().into();
    program[field].doc = part.item.member.doc.clone();
    program[kind].holder = Some((holder, field));
    program[kind].is_static = program[holder].role == Role::Spell;
    program[kind].doc = part.item.member.doc.clone();
    program[system].kinds.insert(name.word, kind);
    Some(kind)
}

fn built_in(rules: &mut Rules, name: &str, sort: Sort, ty: impl Into<Type>, doc: &str) -> RuleId {
    let name = Name { word: Word::new(name), span: Span::NOWHERE };
    let rule = rules.named(name, sort, None, Definition::default());
    rules.builder.program[rule].domain = ty.into().into();
    rules.builder.program[rule].doc = doc.into();
    rule
}

fn hidden(rules: &mut Rules, name: &str) {
    built_in(rules, name, Sort::Kept, Type::unknown(), "");
}

fn constant(builder: &mut Builder, value: Value) -> Option<ir::Formula> {
    Some(builder.formula(Typed::constant(Span::NOWHERE, value).expr))
}

/// In the order of `ir::slot`.
fn built_in_fields(rules: &mut Rules, kind: KindId) {
    let program = &rules.builder.program;
    let &ir::System { character, spell, running, .. } = &program[program[kind].system];
    let role = program[kind].role;
    let maybe = |ty: Type| ty.or(Shape::NONE);
    hidden(rules, "is present");
    match role {
        Role::Character => {
            let position = built_in(rules, "position", Sort::Field, Type::point(), "Where they stand, in yards.");
            let origin = Value::list([Value::whole(0), Value::whole(0)]);
            rules.builder.program[position].body = constant(rules.builder, origin);
            let spells = Type::from(running).list();
            let doc = "Their spells that are still going.";
            let holder = built_in(rules, "running", Sort::Holds(running), spells.clone(), doc);
            rules.builder.program[running].holder = Some((kind, holder));
            built_in(rules, "permanent spells", Sort::Holds(running), spells, "");
            built_in(rules, "summoner", Sort::Kept, maybe(character.into()), "Who summoned them, if anyone.");
            hidden(rules, "summoned by");
        }
        Role::Entry => {
            built_in(rules, "spell", Sort::Kept, maybe(spell.into()), "Its spell, unless it was improvised.");
            built_in(rules, "subjects", Sort::Kept, Type::from(character).list(), "Those whom it was cast on.");
            let length = maybe(Type::lasting().without(Shape::DICE_OF_TIME));
            built_in(rules, "length", Sort::Kept, length, "How long it was started for.");
            let doc = "The moment on the clock when its time is up.";
            let due = built_in(rules, "due", Sort::Field, Shape::DURATION | Shape::NONE, doc);
            rules.builder.program[due].domain.low = constant(rules.builder, Value::seconds(Number::ZERO));
            built_in(rules, "began", Sort::Kept, Shape::DURATION, "The moment on the clock when it started.");
            built_in(rules, "number", Sort::Kept, Shape::WHOLE | Shape::NONE, "Tells it from other running spells.");
            hidden(rules, "remembered values");
            hidden(rules, "is stalled");
            hidden(rules, "other subjects");
        }
        Role::Part { of_spell: true } => {
            built_in(rules, "spell", Sort::Kept, spell, "The spell that it is named after.");
        }
        Role::Spell => {
            for (name, doc) in [("description", "What it does, for players."), ("notes", "Anything else.")] {
                let field = built_in(rules, name, Sort::Field, Shape::TEXT, doc);
                rules.builder.program[field].body = constant(rules.builder, Value::Text("".into()));
            }
        }
        Role::Scene | Role::Part { .. } => {}
    }
}

/// The hidden fields that keep each recovery's remainder. They are named, so that saved games can find them.
pub(super) fn declare_progress(rules: &mut Rules, items: &[Item]) {
    for item in items {
        let MemberKind::Regain { field, every, .. } = &item.member.kind else { continue };
        let stem = match field {
            Some(field) => format!("{} regained", field.word),
            None => format!("part of {}", rules.builder.sources.text(every.span)),
        };
        let house_rule = rules.builder.program.house_rule(item.origin);
        let mut name = Word::new(&format!("{stem} {}", house_rule.unwrap_or_default())).to_string();
        while rules.scope().contains_key(&Word::new(&name)) {
            name.push_str(" again");
        }
        hidden(rules, &name);
    }
}
