//! The members of a system, house rule, group, record or action.

use super::ast::{
    self, Action, Edit, Expr, ExprKind, Field, Member, MemberKind, Operator, Parameter, PartSort, Placement, Refusal,
    Subject, Term, UnitSize,
};
use super::{ItemBuilder, Node, Rule};
use crate::base::value::{Arithmetic, Value};

impl ItemBuilder<'_> {
    /// The members in the braces of `parent`, if it has any.
    pub(super) fn members(&mut self, parent: &Node) -> Vec<Member> {
        let mut members = Vec::new();
        for node in parent.find(Rule::members).iter().flat_map(Node::children) {
            let (edit, kind) = match node.rule() {
                Rule::member => self.edited(node.inner()),
                Rule::broken => {
                    self.report_broken(&node, Rule::only_member);
                    continue;
                }
                _ => continue,
            };
            members.push(Member { edit, doc: self.doc(&node), span: node.span(), kind });
        }
        members
    }

    fn edited(&mut self, node: Node) -> (Edit, MemberKind) {
        match (node.rule(), node.children().next_back()) {
            (Rule::edit, Some(edited)) if node.has(Rule::k_replace) => (Edit::Replace, self.member(edited)),
            (Rule::edit, Some(edited)) => (Edit::Adjust, self.member(edited)),
            _ => (Edit::Define, self.member(node)),
        }
    }

    fn member(&mut self, node: Node) -> MemberKind {
        let node = &node;
        let text = || node.child(Rule::text).as_text();
        match node.rule() {
            Rule::definition => MemberKind::Rule(self.rule(node)),
            Rule::field => MemberKind::Field(self.field(node)),
            Rule::add_to => self.add_to(node),
            Rule::term_edit => MemberKind::EditTerm {
                term: node.name(),
                sum: node.names()[1],
                // The new term takes over the name, unless it has one.
                with: self.terms(node).pop().map(|new| Box::new(Term { name: new.name.or(Some(node.name())), ..new })),
            },
            Rule::unit_line => MemberKind::Unit(self.unit(node)),
            Rule::options => MemberKind::Options {
                condition: self.required_condition(node),
                reason: node.quoted(),
                members: self.members(node),
            },
            Rule::check => MemberKind::Check {
                name: node.name(),
                condition: self.required_condition(node),
                refusal: refusal(node),
            },
            Rule::step => MemberKind::Step {
                name: node.name(),
                placement: placement(node),
                condition: self.condition(node),
                body: self.statements_in(node),
            },
            Rule::procedure => MemberKind::Procedure(ast::Procedure {
                name: node.name(),
                parameters: self.parameters(node).unwrap_or_default(),
                gives: node.find(Rule::domain).map(|domain| self.exprs.domain(domain)),
                body: self.statements_in(node),
            }),
            Rule::action => MemberKind::Action(self.action(node)),
            Rule::section => MemberKind::Inside(node.inner().as_name(), self.members(node)),
            Rule::inside => MemberKind::Inside(node.name(), self.members(node)),
            Rule::part => {
                let sort = match (node.has(Rule::k_record), node.has(Rule::k_of)) {
                    (true, _) => PartSort::Started,
                    (_, true) => PartSort::OfSpell,
                    _ => PartSort::Named,
                };
                MemberKind::Part { name: node.name(), sort, members: self.members(node) }
            }
            Rule::together => MemberKind::Together(node.name(), self.members(node)),
            Rule::include => MemberKind::Include(node.names()),
            Rule::group => MemberKind::Group(self.block(node)),
            Rule::type_alias => MemberKind::Type(node.name(), self.exprs.domain(node.child(Rule::domain))),
            Rule::events => {
                let event = |event: Node| ast::Event {
                    name: event.name(),
                    values: self.parameters(&event).unwrap_or_default(),
                };
                MemberKind::Events(node.all(Rule::event).map(event).collect())
            }
            Rule::show => MemberKind::Show {
                names: node.names(),
                placement: placement(node),
                note: node.quoted(),
                condition: self.condition(node),
                only_in_quotes: node.has(Rule::k_quote),
            },
            Rule::prefer => MemberKind::Prefer { name: node.name(), more: node.has(Rule::k_highest) },
            Rule::advise => MemberKind::Advise(node.names()),
            Rule::says => MemberKind::Says(text()),
            Rule::hint => MemberKind::Hint(node.all(Rule::text).map(|text| text.as_text()).collect()),
            Rule::caution => MemberKind::Caution(node.name(), self.required_condition(node), text()),
            Rule::status => MemberKind::Status(
                text(),
                self.condition(node).unwrap_or(Expr { span: node.span(), kind: ExprKind::Literal(Value::YesNo(true)) }),
            ),
            Rule::regain => MemberKind::Regain {
                field: Some(node.name()),
                every: self.exprs.expression_in(node),
                ceiling: node.find(Rule::ceiling).map(|ceiling| self.exprs.expression_in(&ceiling)),
                condition: self.condition(node),
                then: self.statements_in(node),
            },
            Rule::streak => MemberKind::Regain {
                field: None,
                every: self.exprs.expression_in(node),
                ceiling: None,
                condition: node.all(Rule::expression).nth(1).map(|condition| self.exprs.expression(condition)),
                then: self.statements_in(node),
            },
            Rule::periodic => MemberKind::Periodic {
                every: self.exprs.expression_in(node),
                condition: self.condition(node),
                body: self.statements_in(node),
            },
            Rule::when_ended => MemberKind::WhenEnded(self.statements_in(node)),
            Rule::renew => MemberKind::Renew(node.name(), self.required_condition(node)),
            _ => MemberKind::Handler(self.handler(node)),
        }
    }

    fn rule(&mut self, node: &Node) -> ast::Rule {
        if let Some(table) = node.find(Rule::table) {
            return ast::Rule {
                name: table.name(),
                parameters: self.parameters(&table),
                body: self.exprs.table(&table),
            };
        }
        let body = match node.find(Rule::terms) {
            Some(terms) => Expr { span: node.name().span, kind: ExprKind::Sum(self.terms(&terms)) },
            None => self.exprs.labelled(node.child(Rule::labelled)),
        };
        ast::Rule { name: node.name(), parameters: self.parameters(node), body }
    }

    fn parameters(&mut self, parent: &Node) -> Option<Vec<Parameter>> {
        let parameter = |node: Node| Parameter {
            name: node.name(),
            domain: node.find(Rule::domain).map(|domain| self.exprs.domain(domain)),
        };
        Some(parent.find(Rule::parameters)?.all(Rule::parameter).map(parameter).collect())
    }

    pub(super) fn field(&mut self, node: &Node) -> Field {
        Field {
            name: node.name(),
            domain: self.exprs.domain(node.child(Rule::domain)),
            default: node.find(Rule::values).map(|values| self.exprs.values(values)),
            starts: node.has(Rule::starts_at),
            moves: node.has(Rule::moves_with),
        }
    }

    fn unit(&mut self, node: &Node) -> ast::Unit {
        let size = match node.find(Rule::measure) {
            Some(measure) => UnitSize::BaseOf(measure.name()),
            None => UnitSize::Equals(self.exprs.expression_in(node)),
        };
        ast::Unit { spellings: node.names(), size }
    }

    fn add_to(&mut self, node: &Node) -> MemberKind {
        let mut terms = self.terms(&node.find(Rule::terms).unwrap_or_else(|| node.clone()));
        if let Some(shared) = self.condition(node) {
            for term in &mut terms {
                term.condition = both(Some(shared.clone()), term.condition.take());
            }
        }
        MemberKind::AddTo(node.name(), terms)
    }

    fn terms(&mut self, parent: &Node) -> Vec<Term> {
        let term = |node: Node| Term {
            name: node.find(Rule::term_name).map(|name| name.name()),
            operator: match (node.has(Rule::k_most), node.has(Rule::k_least)) {
                (true, _) => Arithmetic::Min,
                (_, true) => Arithmetic::Max,
                _ => Arithmetic::Add,
            },
            amount: self.exprs.labelled(node.child(Rule::labelled)),
            generator: node.find(Rule::generator).map(|generator| self.exprs.generator(generator)),
            condition: both(
                node.find(Rule::filter).map(|filter| self.exprs.expression_in(&filter)),
                self.condition(&node),
            ),
        };
        parent.all(Rule::term).map(term).collect()
    }

    fn action(&mut self, node: &Node) -> Action {
        let subject = match node.find(Rule::subject).map(|subject| (subject.has(Rule::k_spell), subject.names())) {
            Some((true, names)) => Subject::Spell { without: names.first().copied() },
            Some((false, names)) => Subject::Entry { name: names[0], kind: names[1] },
            None => Subject::Nothing,
        };
        let name_in = |rule| node.find(rule).map(|clause| clause.name());
        Action {
            name: node.name(),
            subject,
            targets: name_in(Rule::targets),
            like: name_in(Rule::model),
            members: self.members(node),
        }
    }

    fn condition(&mut self, parent: &Node) -> Option<Expr> {
        parent.has(Rule::condition).then(|| self.required_condition(parent))
    }

    fn required_condition(&mut self, parent: &Node) -> Expr {
        let clause = parent.child(Rule::condition);
        let condition = self.exprs.expression_in(&clause);
        if clause.has(Rule::k_unless) {
            Expr { span: condition.span, kind: ExprKind::Not(Box::new(condition)) }
        } else {
            condition
        }
    }
}

fn both(first: Option<Expr>, second: Option<Expr>) -> Option<Expr> {
    let and = |first, second: Expr| Expr {
        span: second.span,
        kind: ExprKind::Binary(Operator::And, Box::new(first), Box::new(second)),
    };
    first.into_iter().chain(second).reduce(and)
}

fn placement(parent: &Node) -> Option<Placement> {
    parent.find(Rule::placement).map(|node| Placement { before: node.has(Rule::k_before), anchor: node.name() })
}

pub(super) fn refusal(parent: &Node) -> Refusal {
    let node = parent.child(Rule::refusal);
    Refusal { message: node.child(Rule::text).as_text(), help: node.all(Rule::text).nth(1).map(|help| help.as_text()) }
}
