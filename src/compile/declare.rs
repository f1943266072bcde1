//! Gives each field, option and rule its slot, and applies house rules' edits to them by name.

use super::Compiler;
use super::gather::{Item, unknown};
use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Word};
use crate::ir::{self, Local, Origin, Owner, RuleId, Scope, Shape, Sort, SystemId, Type, VariantId};
use crate::syntax::ast::{self, Edit, ExprKind, MemberKind, Name};

/// What a rule's value is written as.
#[derive(Clone)]
pub(super) enum Body<'a> {
    Nothing,
    Expr(&'a ast::Expr),
    /// Starts from `previous`, if there is one.
    Sum(Vec<(Origin, &'a ast::Term)>),
    Let {
        /// The `var` statements before it.
        variables: Vec<&'a ast::Statement>,
        value: &'a ast::Expr,
        /// It takes one item of a list.
        is_item: bool,
        /// Its step may pass it by.
        is_conditional: bool,
    },
}

#[derive(Clone)]
pub(super) struct Definition<'a> {
    pub body: Body<'a>,
    /// The rule as it stood before an `adjust` or `add to`.
    pub previous: Option<RuleId>,
    pub parameters: Vec<Word>,
    /// The type that the body must have, for a field's or option's default.
    pub expected: Option<Type>,
    /// The low and high limits, which are checked once every type is known.
    pub limits: [Option<&'a ast::Expr>; 2],
}

/// Two house rules that both replace or declare one thing.
pub(super) struct Clash {
    pub variants: [VariantId; 2],
    pub verb: &'static str,
    pub name: Word,
    pub spans: [Span; 2],
}

impl<'a> Body<'a> {
    fn of(expr: &'a ast::Expr, origin: Origin) -> Self {
        match &expr.kind {
            ExprKind::Sum(terms) => Self::Sum(terms.iter().map(|term| (origin, term)).collect()),
            _ => Self::Expr(expr),
        }
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn scope(&self, owner: Owner) -> &Scope {
        match owner {
            Owner::Kind(kind) => &self.program[kind].scope,
            Owner::Action(action) => &self.program[action].scope,
        }
    }

    pub(super) fn system_of(&self, owner: Owner) -> SystemId {
        match owner {
            Owner::Kind(kind) => self.program[kind].system,
            Owner::Action(action) => self.program[action].system,
        }
    }

    /// A rule that no name leads to.
    pub(super) fn unnamed_rule(
        &mut self,
        owner: Owner,
        name: Name,
        sort: Sort,
        origin: Origin,
        body: Body<'a>,
    ) -> RuleId {
        let id = RuleId(self.program.rules.len() as u32);
        let slot = match (owner, &sort) {
            (_, Sort::Function(_)) | (Owner::Kind(_), Sort::Derived) => 0,
            (Owner::Kind(kind), _) => {
                self.program[kind].slots.push(id);
                self.program[kind].slots.len() - 1
            }
            (Owner::Action(action), _) => {
                self.program[action].cells.push(id);
                self.program[action].cells.len() - 1
            }
        };
        self.ready.push(!matches!(sort, Sort::Derived | Sort::Function(_) | Sort::Rolled));
        self.definitions.push(Definition {
            body,
            previous: None,
            parameters: Vec::new(),
            expected: None,
            limits: [None; 2],
        });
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
        });
        id
    }

    pub(super) fn new_rule(&mut self, owner: Owner, name: Name, sort: Sort, origin: Origin, body: Body<'a>) -> RuleId {
        let id = self.unnamed_rule(owner, name, sort, origin, body);
        let scope = match owner {
            Owner::Kind(kind) => &mut self.program[kind].scope,
            Owner::Action(action) => &mut self.program[action].scope,
        };
        scope.entry(name.word).or_default().push(id);
        id
    }

    /// A record keeps the fields and rules of house rules that are off; an action does not.
    pub(super) fn declare_rules(&mut self, owner: Owner, items: &[Item<'a>]) {
        let first = self.program.rules.len();
        for &item in items.iter().filter(|item| item.on || matches!(owner, Owner::Kind(_))) {
            match (&item.member.kind, item.member.edit) {
                (MemberKind::Field(field), _) => self.declare_field(owner, item, field),
                (MemberKind::Rule(rule), Edit::Define) => self.declare_rule(owner, item, rule),
                _ => {}
            }
        }
        let edits = || items.iter().filter(|item| item.on).map(|item| (*item, &item.member.kind, item.member.edit));
        let mut replaced = Vec::new();
        for (item, kind, edit) in edits() {
            if let (MemberKind::Rule(rule), Edit::Replace) = (kind, edit) {
                self.replace(owner, item, rule, &mut replaced);
            }
        }
        for (item, kind, _) in edits() {
            if let MemberKind::AddTo(name, terms) = kind {
                self.add_to(owner, item, *name, terms);
            }
        }
        for rule in first..self.program.rules.len() {
            self.declare_uncapped(RuleId(rule as u32));
        }
        for (item, kind, edit) in edits() {
            if let (MemberKind::Rule(rule), Edit::Adjust) = (kind, edit)
                && let Some(id) = self.edited(owner, item, rule.name)
            {
                self.wrap(id, item.origin, rule.name, Body::of(&rule.body, item.origin));
            }
        }
    }

    /// Whether `name` is free for a new rule. House rules may each have a helper of one name.
    pub(super) fn is_free(&mut self, owner: Owner, origin: Origin, name: Name) -> bool {
        let rivals = self.scope(owner).get(&name.word).into_iter().flatten().map(|&id| &self.program[id]);
        let is_helper = |rule: &ir::Rule| matches!(rule.sort, Sort::Derived | Sort::Function(_) | Sort::Rolled);
        let mut rivals = rivals.filter(|rival| {
            rival.definer.is_none() || origin.is_none() || rival.definer == origin || !is_helper(rival)
        });
        let Some(rival) = rivals.next() else { return true };
        if let (Some(first), Some(second)) = (rival.definer, origin)
            && first != second
        {
            if !(self.program[first].on && self.program[second].on) {
                return true;
            }
            self.clashes.push(Clash {
                variants: [first, second],
                verb: "declare",
                name: name.word,
                spans: [rival.span, name.span],
            });
            return false;
        }
        let problem =
            Problem::new(Code::Duplicate, format!("`{}` is declared twice", name.word)).mark(name.span, "again here");
        let help = match rival.span {
            Span::NOWHERE => format!("`{}` is built in; choose another name", name.word),
            _ => format!("to change it, write `replace {} = ...`", name.word),
        };
        self.problems.push(problem.mark(rival.span, "first here").help(help));
        false
    }

    fn declare_field(&mut self, owner: Owner, item: Item<'a>, field: &'a ast::Field) {
        let (domain, limits) = self.declared_domain(self.system_of(owner), &field.domain);
        let body = field.default.as_ref().map_or(Body::Nothing, Body::Expr);
        // House rules that declare the same field share it, so that a character can carry it under either.
        let shared = self.program.find(self.scope(owner), field.name.word, item.origin).filter(|&rival| {
            let rival = &self.program[rival];
            rival.is_writable() && item.origin.is_some() && rival.definer.is_some() && rival.definer != item.origin
        });
        let id = match shared {
            Some(rival) if self.program[rival].domain.ty != domain.ty => {
                let problem = Problem::new(
                    Code::Duplicate,
                    format!("two house rules give `{}` different types", field.name.word),
                );
                return self
                    .problems
                    .push(problem.at(field.name.span).mark(self.program[rival].span, "the other").help("rename one"));
            }
            Some(rival) if !item.on || self.program.is_on(self.program[rival].origin) => return,
            Some(rival) => rival,
            None if !self.is_free(owner, item.origin, field.name) => return,
            None => {
                let sort = match owner {
                    Owner::Action(_) => Sort::Option(None),
                    Owner::Kind(_) if field.starts => Sort::Starting,
                    Owner::Kind(_) => Sort::Field,
                };
                self.new_rule(owner, field.name, sort, item.origin, Body::Nothing)
            }
        };
        let definition = &mut self.definitions[id.0 as usize];
        (definition.body, definition.limits, definition.expected) = (body, limits, Some(domain.ty.clone()));
        let rule = &mut self.program[id];
        (rule.domain, rule.doc, rule.span) = (domain, item.member.doc.clone(), field.name.span);
        (rule.origin, rule.definer) = (item.origin, item.origin);
        if let Owner::Action(action) = owner {
            self.program[action].options.push(id);
        }
    }

    fn declare_rule(&mut self, owner: Owner, item: Item<'a>, rule: &'a ast::Rule) {
        if !self.is_free(owner, item.origin, rule.name) {
            return;
        }
        if rule.name.word == "d" && rule.parameters.is_some() {
            let problem = Problem::new(Code::Duplicate, "`d(...)` is a die, so no function can be called `d`");
            self.problems.push(problem.at(rule.name.span).help("choose another name"));
        }
        let system = self.system_of(owner);
        let parameter = |parameter: &'a ast::Parameter| {
            let ty = parameter
                .domain
                .as_ref()
                .map_or(Shape::NUMBER.into(), |domain| self.declared_domain(system, domain).0.ty);
            self.program.local_count += 1;
            (Local(self.program.local_count - 1), ty)
        };
        let sort =
            rule.parameters.as_ref().map_or(Sort::Derived, |list| Sort::Function(list.iter().map(parameter).collect()));
        let id = self.new_rule(owner, rule.name, sort, item.origin, Body::of(&rule.body, item.origin));
        self.program[id].doc = item.member.doc.clone();
        self.definitions[id.0 as usize].parameters =
            rule.parameters.iter().flatten().map(|parameter| parameter.name.word).collect();
    }

    /// The rule that an edit names.
    fn edited(&mut self, owner: Owner, item: Item, name: Name) -> Option<RuleId> {
        let found = self.program.find(self.scope(owner), name.word, item.origin);
        let problem = match found.map(|id| &self.program[id].sort) {
            Some(Sort::Holds(_) | Sort::Kept | Sort::Rolled) => {
                Problem::new(Code::Misplaced, format!("`{}` is not a rule, so it cannot be edited", name.word))
                    .at(name.span)
                    .help("to change what is rolled, replace its step: `replace step NAME { ... }`")
            }
            Some(_) => return found,
            None => self.elsewhere(owner, name),
        };
        self.problems.push(problem);
        None
    }

    fn elsewhere(&self, owner: Owner, name: Name) -> Problem {
        let known = self.program.visible(self.scope(owner)).map(|rule| self.program[rule].name);
        let system = self.system_of(owner);
        let mut actions = self.members.iter().filter_map(|(other, items)| match *other {
            Owner::Action(action) if self.program[action].system == system => Some((self.program[action].name, items)),
            Owner::Kind(kind) if self.program[kind].system == system => Some((self.program[kind].name, items)),
            _ => None,
        });
        let defines = |item: &Item| matches!(&item.member.kind, MemberKind::Rule(rule) if rule.name.word == name.word && item.member.edit == Edit::Define);
        match actions.find(|(_, items)| items.iter().any(defines)) {
            Some((home, _)) => unknown("rule here", name, [""; 0])
                .help(format!("it belongs to `{home}`: write this inside `in {home} {{ ... }}`")),
            None if owner == Owner::Kind(self.program[system].scene) => unknown("rule here", name, [""; 0])
                .help("say whose rule it is: put it inside `in ACTION { ... }` or `character { ... }`"),
            None => unknown("rule here", name, known),
        }
    }

    fn replace(&mut self, owner: Owner, item: Item<'a>, rule: &'a ast::Rule, replaced: &mut Vec<RuleId>) {
        let Some(id) = self.edited(owner, item, rule.name) else { return };
        if replaced.contains(&id) {
            self.replaced_twice(
                rule.name,
                [(self.program[id].origin, self.program[id].span), (item.origin, rule.name.span)],
            );
        }
        replaced.push(id);
        (self.program[id].origin, self.program[id].span) = (item.origin, rule.name.span);
        if !item.member.doc.is_empty() {
            self.program[id].doc = item.member.doc.clone();
        }
        let definition = &mut self.definitions[id.0 as usize];
        definition.body = Body::of(&rule.body, item.origin);
        for (name, parameter) in definition.parameters.iter_mut().zip(rule.parameters.iter().flatten()) {
            *name = parameter.name.word;
        }
    }

    /// A house rule may replace what the system replaced in a group, but not what another house rule did.
    pub(super) fn replaced_twice(&mut self, name: Name, [first, second]: [(Origin, Span); 2]) {
        match (first.0, second.0) {
            (a, b) if a == b => {
                let problem = Problem::new(Code::Duplicate, format!("`{}` is replaced twice", name.word));
                self.problems.push(problem.mark(second.1, "again here").mark(first.1, "first here"));
            }
            (Some(a), Some(b)) => self.clashes.push(Clash {
                variants: [a, b],
                verb: "replace",
                name: name.word,
                spans: [first.1, second.1],
            }),
            _ => {}
        }
    }

    fn add_to(&mut self, owner: Owner, item: Item<'a>, name: Name, terms: &'a [ast::Term]) {
        let Some(id) = self.edited(owner, item, name) else { return };
        let added = terms.iter().map(|term| (item.origin, term));
        match &mut self.definitions[id.0 as usize].body {
            Body::Sum(terms) => terms.extend(added),
            _ => self.wrap(id, item.origin, name, Body::Sum(added.collect())),
        }
    }

    /// Moves a rule's body to an unnamed rule, which its new body knows as `previous`.
    fn wrap(&mut self, id: RuleId, origin: Origin, name: Name, body: Body<'a>) {
        if matches!(self.definitions[id.0 as usize].body, Body::Nothing) {
            let problem = Problem::new(Code::Misplaced, format!("`{}` has no default to adjust", name.word));
            return self.problems.push(problem.at(name.span).help(format!("write `replace {} = ...`", name.word)));
        }
        let earlier = self.copy(id);
        let definition = &mut self.definitions[id.0 as usize];
        (definition.body, definition.previous) = (body, Some(earlier));
        (self.program[id].origin, self.program[id].span) = (origin, name.span);
    }

    fn copy(&mut self, id: RuleId) -> RuleId {
        let rule = &self.program[id];
        let sort = if matches!(rule.sort, Sort::Function(_)) { rule.sort.clone() } else { Sort::Derived };
        let copy =
            self.unnamed_rule(rule.owner, Name { word: rule.name, span: rule.span }, sort, rule.origin, Body::Nothing);
        self.definitions[copy.0 as usize] = Definition { limits: [None; 2], ..self.definitions[id.0 as usize].clone() };
        copy
    }

    fn declare_uncapped(&mut self, id: RuleId) {
        let Body::Sum(terms) = &self.definitions[id.0 as usize].body else { return };
        let plain: Vec<_> = terms.iter().copied().filter(|(_, term)| term.operator == Arithmetic::Add).collect();
        if plain.len() < terms.len() {
            let copy = self.copy(id);
            self.definitions[copy.0 as usize].body = Body::Sum(plain);
            self.program[id].uncapped = Some(copy);
        }
    }

    /// One problem for each pair of house rules.
    pub(super) fn report_clashes(&mut self) {
        self.clashes.sort_by_key(|clash| (clash.variants, clash.verb));
        for clashes in self.clashes.chunk_by(|a, b| (a.variants, a.verb) == (b.variants, b.verb)) {
            let [first, second] = clashes[0].variants.map(|variant| self.program[variant].name);
            let names: indexmap::IndexSet<_> = clashes.iter().map(|clash| format!("`{}`", clash.name)).collect();
            let message =
                format!("{first} and {second} cannot both be on: both {} {}", clashes[0].verb, series(names, "and"));
            let problem = Problem::new(Code::Clash, message).at(clashes[0].spans[0]).at(clashes[0].spans[1]);
            self.problems.push(problem.help("leave one of them out"));
        }
    }
}
