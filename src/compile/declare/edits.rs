//! Applies `replace`, edits of terms, `add to` and `adjust` to the rules of one kind or action, in that order.

use super::rules::Rules;
use super::{Body, Definition, Owned};
use crate::base::problem::Problem;
use crate::base::value::{Arithmetic, Word};
use crate::compile::domains::Limits;
use crate::compile::errors::{Advice, DeclarationError, Sought, unknown};
use crate::compile::findings::Replacement;
use crate::compile::gather::Item;
use crate::compile::index;
use crate::ir::{Origin, Owner, RuleId, Sort};
use crate::syntax::ast::{self, Edit, MemberKind, Name};
use rustc_hash::FxHashMap;

pub(super) struct Editor<'e, 'b, 'a> {
    rules: &'e mut Rules<'b, 'a>,
    /// The kinds and actions of the system.
    owners: &'e [Owned<'e>],
    replaced: Vec<RuleId>,
    edited_terms: FxHashMap<(RuleId, Word), Replacement>,
}

impl<'e, 'b, 'a> Editor<'e, 'b, 'a> {
    pub fn new(rules: &'e mut Rules<'b, 'a>, owners: &'e [Owned<'e>]) -> Self {
        Self { rules, owners, replaced: Vec::new(), edited_terms: FxHashMap::default() }
    }

    /// `first` is the number of the first rule that `items` declared.
    pub fn apply(mut self, items: &[Item<'a>], first: usize) {
        let items = || items.iter().copied().filter(|item| item.on);
        for item in items() {
            if let (MemberKind::Rule(rule), Edit::Replace) = (&item.member.kind, item.member.edit) {
                self.replace(item, rule);
            }
        }

        for item in items() {
            if let MemberKind::EditTerm { term, sum, with } = &item.member.kind {
                self.edit_term(item.origin, *sum, *term, with.as_deref());
            }
        }
        for item in items() {
            if let MemberKind::AddTo(name, terms) = &item.member.kind {
                self.add_to(item.origin, *name, terms);
            }
        }
        for rule in first..self.rules.definitions.len() {
            self.declare_uncapped(RuleId(rule as u32));
        }
        for item in items() {
            if let (MemberKind::Rule(rule), Edit::Adjust) = (&item.member.kind, item.member.edit)
                && let Some(id) = self.find(rule.name, item.origin)
            {
                self.wrap(id, item.origin, rule.name, Body::of(&rule.body, item.origin));
            }
        }
    }

    /// The rule that an edit names.
    fn find(&mut self, name: Name, origin: Origin) -> Option<RuleId> {
        let program = &self.rules.builder.program;
        let problem = match program.find(self.rules.scope(), name.word, origin) {
            Some(id) if matches!(program[id].sort, Sort::Holds(_) | Sort::Kept | Sort::Rolled) => {
                DeclarationError::NotEditable(name.word).at(name.span)
            }
            Some(id) => {
                self.rules.builder.findings.index.refer(name.span, || index::Definition::Rule(id));
                return Some(id);
            }
            None => self.not_here(name),
        };
        self.rules.builder.report(problem);
        None
    }

    fn not_here(&self, name: Name) -> Problem {
        let builder = &self.rules.builder;
        let program = &builder.program;
        let defines_it = |item: &Item| match &item.member.kind {
            MemberKind::Rule(rule) => rule.name.word == name.word && item.member.edit == Edit::Define,
            _ => false,
        };
        let home = self.owners.iter().find(|other| other.members.items.iter().any(defines_it));
        let scene = program[builder.system_of(self.rules.owner)].scene;
        let advice = match home.map(|home| home.owner) {
            Some(Owner::Action(action)) => Advice::RuleBelongsTo(program[action].name),
            Some(Owner::Kind(kind)) => Advice::RuleBelongsTo(program[kind].name),
            None if self.rules.owner == Owner::Kind(scene) => Advice::SayWhoseRule,
            None => {
                let known = program.visible(self.rules.scope()).map(|rule| program[rule].name);
                return unknown(Sought::Rule, name, known);
            }
        };
        DeclarationError::Unknown(Sought::Rule, name.word).at(name.span).help(advice)
    }

    fn replace(&mut self, item: Item<'a>, written: &'a ast::Rule) {
        let name = written.name;
        let Some(id) = self.find(name, item.origin) else { return };
        let builder = &mut *self.rules.builder;
        let rule = &mut builder.program[id];
        if self.replaced.contains(&id) {
            let first = Replacement { origin: rule.origin, span: rule.span };
            builder.findings.replaced_twice(name.word, first, Replacement { origin: item.origin, span: name.span });
        }
        self.replaced.push(id);
        rule.origin = item.origin;
        rule.span = name.span;
        rule.rolls_default = matches!(rule.sort, Sort::Option(_) | Sort::Starting) && written.body.is_left_to_chance();
        if !item.member.doc.is_empty() {
            rule.doc = item.member.doc.clone();
        }
        let definition = self.rules.definition(id);
        definition.body = Body::of(&written.body, item.origin);
        for (name, parameter) in definition.parameters.iter_mut().zip(written.parameters.iter().flatten()) {
            *name = parameter.name;
        }
    }

    fn add_to(&mut self, origin: Origin, name: Name, terms: &'a [ast::Term]) {
        let Some(id) = self.find(name, origin) else { return };
        let added = terms.iter().map(|term| (origin, term));
        match &mut self.rules.definition(id).body {
            Body::Sum(terms) => terms.extend(added),
            _ => self.wrap(id, origin, name, Body::Sum(added.collect())),
        }
    }

    /// Removes the terms of one name from a sum, or puts another in their place.
    fn edit_term(&mut self, origin: Origin, sum: Name, name: Name, with: Option<&'a ast::Term>) {
        let Some(id) = self.find(sum, origin) else { return };
        let edit = Replacement { origin, span: name.span };
        if let Some(first) = self.edited_terms.insert((id, name.word), edit) {
            return self.rules.builder.findings.replaced_twice(name.word, first, edit);
        }
        let Body::Sum(terms) = &mut self.rules.definition(id).body else {
            return self.rules.builder.report(DeclarationError::NotASum(sum.word).at(sum.span));
        };
        let is_it = |&(_, term): &(Origin, &ast::Term)| term.called() == Some(name.word);
        let Some(at) = terms.iter().position(is_it) else {
            let known: Vec<Word> = terms.iter().filter_map(|(_, term)| term.called()).collect();
            return self.rules.builder.report(unknown(Sought::Term, name, known));
        };
        terms.retain(|term| !is_it(term));
        if let Some(with) = with {
            terms.insert(at, (origin, with));
        }
    }

    /// Moves a rule's body to an unnamed rule, which its new body knows as `previous`.
    fn wrap(&mut self, id: RuleId, origin: Origin, name: Name, body: Body<'a>) {
        if matches!(self.rules.definition(id).body, Body::Nothing) || self.rules.builder.program[id].rolls_default {
            return self.rules.builder.report(DeclarationError::NoDefaultToAdjust(name.word).at(name.span));
        }
        let earlier = self.copy(id);
        let definition = self.rules.definition(id);
        definition.body = body;
        definition.previous = Some(earlier);
        let rule = &mut self.rules.builder.program[id];
        rule.origin = origin;
        rule.span = name.span;
    }

    fn copy(&mut self, id: RuleId) -> RuleId {
        let definition = Definition { limits: Limits::default(), ..self.rules.definition(id).clone() };
        let rule = &self.rules.builder.program[id];
        let sort = if matches!(rule.sort, Sort::Function(_)) { rule.sort.clone() } else { Sort::Derived };
        self.rules.unnamed(Name { word: rule.name, span: rule.span }, sort, rule.origin, definition)
    }

    /// For a sum with caps, the same sum without them.
    fn declare_uncapped(&mut self, id: RuleId) {
        let Body::Sum(terms) = &self.rules.definition(id).body else { return };
        let plain: Vec<_> = terms.iter().copied().filter(|(_, term)| term.operator == Arithmetic::Add).collect();
        if plain.len() < terms.len() {
            let copy = self.copy(id);
            self.rules.definition(copy).body = Body::Sum(plain);
            self.rules.builder.program[id].uncapped = Some(copy);
        }
    }
}
