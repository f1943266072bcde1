//! Gives each field, option and rule of one kind or action its slot.

use super::edits::Editor;
use super::{Body, Definition, Owned};
use crate::base::source::Span;
use crate::base::value::{Value, Word};
use crate::compile::builder::Builder;
use crate::compile::errors::{Conflict, DeclarationError};
use crate::compile::findings::Clash;
use crate::compile::gather::Item;
use crate::compile::{domains, index};
use crate::ir::{self, Origin, Owner, Role, RuleId, Scope, Shape, Sort};
use crate::syntax::ast::{self, Edit, MemberKind, Name};

static NONE: ast::Expr = ast::Expr { span: Span::NOWHERE, kind: ast::ExprKind::Literal(Value::None) };

/// The scope of one kind or action, while names are added to it.
pub(super) struct Rules<'b, 'a> {
    pub builder: &'b mut Builder<'a>,
    /// Kept in step with the program's rules.
    pub definitions: &'b mut Vec<Definition<'a>>,
    pub owner: Owner,
}

impl<'a> Rules<'_, 'a> {
    pub fn scope(&self) -> &Scope {
        self.builder.scope(self.owner)
    }

    pub fn definition(&mut self, rule: RuleId) -> &mut Definition<'a> {
        &mut self.definitions[rule.0 as usize]
    }

    /// A rule that no name leads to.
    pub fn unnamed(&mut self, name: Name, sort: Sort, origin: Origin, definition: Definition<'a>) -> RuleId {
        self.definitions.push(definition);
        self.builder.rule(self.owner, name, sort, origin)
    }

    pub fn named(&mut self, name: Name, sort: Sort, origin: Origin, definition: Definition<'a>) -> RuleId {
        let id = self.unnamed(name, sort, origin, definition);
        let scope = match self.owner {
            Owner::Kind(kind) => &mut self.builder.program[kind].scope,
            Owner::Action(action) => &mut self.builder.program[action].scope,
        };
        scope.entry(name.word).or_default().push(id);
        self.builder.findings.index.refer(name.span, || index::Definition::Rule(id));
        id
    }

    /// A record keeps the fields and rules of house rules that are off; an action does not.
    /// `owners` are those of the system, to say where a rule that is edited in the wrong place belongs.
    pub fn declare(&mut self, items: &[Item<'a>], owners: &[Owned]) {
        let first = self.definitions.len();
        let keeps_all = matches!(self.owner, Owner::Kind(_));
        for &item in items.iter().filter(|item| item.on || keeps_all) {
            match (&item.member.kind, item.member.edit) {
                (MemberKind::Field(field), _) => self.field(item, field),
                (MemberKind::Rule(rule), Edit::Define) => self.rule(item, rule),
                _ => {}
            }
        }
        Editor::new(self, owners).apply(items, first);
    }

    /// Whether `name` is free for a new rule; if not, says why. House rules may each have a helper of one name.
    pub fn claim(&mut self, name: Name, origin: Origin) -> bool {
        let program = &self.builder.program;
        let is_rival = |rule: &&ir::Rule| {
            let is_helper = matches!(rule.sort, Sort::Derived | Sort::Function(_) | Sort::Rolled);
            rule.definer.is_none() || origin.is_none() || rule.definer == origin || !is_helper
        };
        let namesakes = self.scope().get(&name.word).into_iter().flatten();
        let Some(rival) = namesakes.map(|&id| &program[id]).find(is_rival) else { return true };
        let spans = [rival.span, name.span];
        if let (Some(first), Some(second)) = (rival.definer, origin)
            && first != second
        {
            if !(program[first].on && program[second].on) {
                return true;
            }
            let clash = Clash { variants: [first, second], conflict: Conflict::Declare, name: name.word, spans };
            self.builder.findings.clashes.push(clash);
        } else {
            let error = DeclarationError::DeclaredTwice { name: name.word, is_built_in: rival.span == Span::NOWHERE };
            self.builder.report(error.at(name.span).at(rival.span));
        }
        false
    }

    fn field(&mut self, item: Item<'a>, field: &'a ast::Field) {
        let name = field.name;
        let system = self.builder.system_of(self.owner);
        let domains::Written { domain, limits } = domains::read(self.builder, system, &field.domain);
        let kept_from = self.kept_from(field);
        // House rules that declare the same field share it, so that a character can carry it under either.
        let program = &self.builder.program;
        let shared = program.find(self.scope(), name.word, item.origin).filter(|&rival| {
            let rival = &program[rival];
            rival.is_writable() && item.origin.is_some() && rival.definer.is_some() && rival.definer != item.origin
        });
        let id = match shared {
            Some(rival) if program[rival].domain.ty != domain.ty => {
                let problem = DeclarationError::SharedFieldDiffers(name.word).at(name.span).at(program[rival].span);
                return self.builder.report(problem);
            }
            Some(rival) if !item.on || program.is_on(program[rival].origin) => return,
            Some(rival) => rival,
            None => {
                if !self.claim(name, item.origin) {
                    return;
                }
                let sort = match self.owner {
                    Owner::Action(_) => Sort::Option(None),
                    Owner::Kind(_) if field.starts && kept_from.is_none() => Sort::Starting,
                    Owner::Kind(_) => Sort::Field,
                };
                self.named(name, sort, item.origin, Definition::default())
            }
        };
        let body = match &field.default {
            Some(_) if kept_from.is_some() && domain.ty.has(Shape::NONE) => Body::Expr(&NONE),
            Some(default) if kept_from.is_none() => Body::Expr(default),
            _ => Body::Nothing,
        };
        *self.definition(id) = Definition { body, limits, expected: Some(domain.ty.clone()), ..Definition::default() };
        let rule = &mut self.builder.program[id];
        rule.domain = domain;
        rule.kept_from = kept_from;
        rule.moves_with_default = field.moves;
        rule.rolls_default =
            rule.sort != Sort::Field && field.default.as_ref().is_some_and(ast::Expr::is_left_to_chance);
        rule.doc = item.member.doc.clone();
        rule.span = name.span;
        rule.origin = item.origin;
        rule.definer = item.origin;
        if let Owner::Action(action) = self.owner {
            self.builder.program[action].options.push(id);
        }
    }

    /// The value in `starts at ACTION.VALUE`.
    fn kept_from(&mut self, field: &ast::Field) -> Option<Word> {
        let (action, value) = field.kept_from()?;
        let actions = &self.builder.gathered(self.builder.system_of(self.owner)).actions;
        if !matches!(self.owner, Owner::Kind(kind) if self.builder.program[kind].role == Role::Entry) {
            return None;
        }
        actions.iter().any(|known| known.written.name.word == action).then_some(value.word)
    }

    fn rule(&mut self, item: Item<'a>, rule: &'a ast::Rule) {
        if !self.claim(rule.name, item.origin) {
            return;
        }
        let sort = match &rule.parameters {
            Some(parameters) => self.function(rule.name, parameters),
            None => Sort::Derived,
        };
        let definition = Definition {
            body: Body::of(&rule.body, item.origin),
            parameters: rule.parameters.iter().flatten().map(|parameter| parameter.name).collect(),
            ..Definition::default()
        };
        let id = self.named(rule.name, sort, item.origin, definition);
        self.builder.program[id].doc = item.member.doc.clone();
    }

    fn function(&mut self, name: Name, parameters: &'a [ast::Parameter]) -> Sort {
        if name.word == "d" {
            self.builder.report(DeclarationError::FunctionCalledD.at(name.span));
        }
        let system = self.builder.system_of(self.owner);
        let mut locals = Vec::new();
        for parameter in parameters {
            let ty = domains::of_parameter(self.builder, system, parameter);
            locals.push((self.builder.local(), ty));
        }
        Sort::Function(locals)
    }
}
