//! The checker's walk over texts, operators, loops and assignments: which operand comes first, and under what hint.

use super::dice::{self, Listed};
use super::names::find_spell;
use super::places::{self, Change, Target};
use super::{Checker, Typed, collections};
use crate::base::dice::Reading;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Quantifier, SheetId, Value};
use crate::compile::context::Place;
use crate::compile::errors::ExpressionError;
use crate::compile::index::Definition;
use crate::ir::{self, ExprKind as Ir, Local, Shape, SystemId, Type};
use crate::syntax::ast::{self, ExprKind, Operator};
use crate::syntax::parse_values;

impl Checker<'_> {
    pub(super) fn text(&mut self, text: &ast::Text, hint: Option<&Type>) -> Typed {
        let spell_kind = self.program[self.context.system].spell;
        if hint.is_some_and(|hint| hint.items().kind == Some(spell_kind)) {
            return match self.spell(self.context.system, text) {
                Some(spell) => Typed::new(text.span, Ir::Constant(Value::Sheet(spell)), spell_kind),
                None => Typed::unknown(text.span),
            };
        }
        match self.context.place {
            Place::Rule | Place::Step | Place::Effect => Typed { expr: self.template(text), ty: Shape::TEXT.into() },
            _ => Typed::constant(text.span, Value::Text(text.text.clone())),
        }
    }

    pub(super) fn spell(&mut self, system: SystemId, name: &ast::Text) -> Option<SheetId> {
        let spell = find_spell(self.program, system, name).map_err(|problem| self.report(name.span, problem)).ok()?;
        self.index.refer(name.span, || Definition::Sheet(spell));
        Some(spell)
    }

    /// A text whose `{holes}` are filled in.
    pub fn template(&mut self, text: &ast::Text) -> ir::Expr {
        let literal = |piece: &str| Typed::constant(text.span, Value::Text(piece.into())).expr;
        let mut pieces = Vec::new();
        let mut rest = &*text.text;
        let mut searched = 0;
        let written = self.sources.text(text.span);
        while let Some((before, after)) = rest.split_once('{')
            && let Some((hole, after)) = after.split_once('}')
        {
            // Escapes shift the text against its source, so each hole is found there afresh.
            searched += written.get(searched..).and_then(|rest| rest.find('{')).map_or(0, |at| at + 1);
            pieces.push(literal(before));
            pieces.push(match parse_values(hole, text.span.part(searched, searched + hole.len())) {
                Ok(hole) => self.check(&hole, None).expr,
                Err(problem) => self.report(text.span, problem).expr,
            });
            rest = after;
        }
        if pieces.is_empty() {
            return literal(rest);
        }
        pieces.push(literal(rest));
        Typed::new(text.span, Ir::Template(pieces), Shape::TEXT).expr
    }

    pub(super) fn measured(&mut self, span: Span, amount: &ast::Expr, unit: &ast::UnknownUnit) -> Typed {
        let amount = self.check(amount, None);
        let units = &self.program[self.context.system].units;
        match (units.get(&unit.name.word), unit.otherwise.get()) {
            (Some(one), _) => self.operators().arithmetic(
                span,
                Arithmetic::Multiply,
                amount,
                Typed::constant(unit.name.span, one.clone()),
            ),
            (None, Some(problem)) if !amount.ty.is_unknown() => {
                let own: Vec<String> = units.keys().map(ToString::to_string).collect();
                self.report(span, problem.clone().suggest_closest(unit.name.word.as_str(), &own))
            }
            _ => Typed::unknown(span),
        }
    }

    pub fn generator(&mut self, generator: &ast::Generator) -> (Local, ir::Expr) {
        let source = match &generator.last {
            None => self.listed(&generator.source, Reading::InOrder, None),
            Some(last) => {
                let ends = [&generator.source, last].map(|end| self.expect(end, &Shape::WHOLE.into()));
                Typed::new(
                    generator.source.span.to(last.span),
                    Ir::Builtin(ir::Builtin::Range, ends.into()),
                    Type::from(Shape::WHOLE).list(),
                )
            }
        };
        (self.bind(generator.name, source.ty.items()), source.expr)
    }

    pub(super) fn each(&mut self, span: Span, each: &ast::Each) -> Typed {
        let quantifier = each.quantifier;
        let outer = self.scratch.locals.len();
        let generators: Vec<_> = each.generators.iter().map(|generator| self.generator(generator)).collect();
        let filter = each.filter.as_ref().map(|filter| self.condition(filter));
        let is_test = matches!(quantifier, Quantifier::Any | Quantifier::All);
        let body = match (&each.body, self.scratch.locals.last()) {
            (Some(body), _) if is_test => self.fitted(body, &Shape::YES_NO.into()),
            (Some(body), _) => self.check(body, None),
            (None, _) if quantifier == Quantifier::All => self.report(span, ExpressionError::AllWithoutCondition),
            (None, Some(last)) if !is_test => Typed::new(span, Ir::Local(last.local), last.ty.clone()),
            (None, _) => Typed::constant(span, Value::YesNo(true)),
        };
        self.scratch.locals.truncate(outer);
        let ty = match quantifier {
            Quantifier::Each => body.ty.list(),
            Quantifier::First => body.ty.or(Shape::NONE),
            Quantifier::Any | Quantifier::All => Shape::YES_NO.into(),
        };
        Typed::new(span, Ir::Each(Box::new(ir::Each { quantifier, generators, filter, body: body.expr })), ty)
    }

    pub(super) fn binary(
        &mut self,
        span: Span,
        operator: Operator,
        left: &ast::Expr,
        right: &ast::Expr,
        hint: Option<&Type>,
    ) -> Typed {
        let test = |kind| Typed::new(span, kind, Shape::YES_NO);
        match operator {
            Operator::And => test(Ir::And(Box::new(self.condition(left)), Box::new(self.condition(right)))),
            Operator::Or => test(Ir::Or(Box::new(self.condition(left)), Box::new(self.condition(right)))),
            Operator::Comparison(comparison) => {
                let left = self.check(left, None);
                let right = self.check(right, Some(&left.ty));
                self.operators().comparison(span, comparison, left, right)
            }
            Operator::Arithmetic(arithmetic) => {
                let left = self.check(left, hint.filter(|hint| hint.item.is_some()));
                let right = self.check(right, Some(&left.ty).filter(|ty| ty.item.is_some()));
                let Typed { expr, ty } = self.operators().arithmetic(span, arithmetic, left, right);
                Typed { expr: collections::arranged(expr, &ty), ty }
            }
            Operator::Otherwise => {
                let left = self.check(left, hint);
                let right = self.check(right, hint.or(Some(&left.ty)));
                let ty = self.operators().join(left.ty.clone().without(Shape::NONE), &right);
                Typed::new(span, Ir::Otherwise(left.boxed(), right.boxed()), ty)
            }
            Operator::Against => {
                let field = self.check(left, None);
                self.against(span, field, right)
            }
            Operator::In => test(self.membership(span, left, right)),
            Operator::NotIn => test(Ir::Not(test(self.membership(span, left, right)).boxed())),
        }
    }

    /// A bare word takes its meaning from the list; the words of a list in brackets take theirs from the item.
    fn membership(&mut self, span: Span, left: &ast::Expr, right: &ast::Expr) -> Ir {
        let item;
        let list;
        if matches!(right.kind, ExprKind::List(_)) {
            item = self.check(left, None);
            list = self.check(right, Some(&item.ty));
        } else {
            list = self.listed(right, Reading::Sorted, None);
            item = self.check(left, Some(&list.ty));
        }
        self.operators().comparable(span, &item.ty, &list.ty.items());
        Ir::In(item.boxed(), list.boxed())
    }

    /// Checks something that is gone through as a list. Dice there stand for their kept faces.
    /// `of_faces` is the function at hand, if it makes one number of those faces.
    pub(super) fn listed(&mut self, list: &ast::Expr, reading: Reading, of_faces: Option<&'static str>) -> Typed {
        match dice::listed(self.check(list, None), reading) {
            Listed::Items(items) => collections::keys_of_a_map(items),
            Listed::Unrolled(dice) => self.operators().not_rolled(&dice),
            Listed::Total(span) => self.report(span, dice::faces_needed(list, of_faces, self.sources)),
        }
    }

    /// Of a list of dice, only those that are chosen are rolled.
    pub(super) fn unrolled_choices(&mut self, list: &ast::Expr) -> Typed {
        let rolling = self.rolling && !matches!(list.kind, ExprKind::List(_));
        self.with_rolling(rolling, |checker| checker.check(list, None))
    }

    /// The left side of an assignment, and the type that it holds.
    pub fn target(&mut self, place: &ast::Expr) -> Option<(Target, Type)> {
        let typed = self.check(place, None);
        self.writable(place.span, typed)
    }

    fn writable(&mut self, span: Span, place: Typed) -> Option<(Target, Type)> {
        if place.ty.is_unknown() {
            return None;
        }
        let target = places::target(self.program, &self.scratch.locals, place, self.context.place == Place::Step);
        target.map_err(|fixed| self.report(span, fixed.problem(span, self.sources))).ok()
    }

    /// A whole assignment. One to an entry of a map becomes one to the map: `m[k] += 1` is `m = with(m, k, m[k] + 1)`.
    pub fn change(&mut self, place: &ast::Expr, operator: Option<Arithmetic>, value: &ast::Expr) -> Option<Change> {
        let typed = self.check(place, None);
        let whole = places::outermost(&typed.expr);
        if std::ptr::eq(whole, &typed.expr) {
            let (target, ty) = self.writable(place.span, typed)?;
            let value = self.assigned(operator, value, &ty);
            return Some(Change { target, ty, operator, value });
        }
        if typed.expr.has_roll() {
            self.report(place.span, ExpressionError::RolledInPlace);
            return None;
        }
        let (target, ty) = self.writable(place.span, Typed { expr: whole.clone(), ty: Shape::OTHER.into() })?;
        let value = self.assigned(operator, value, &typed.ty);
        Some(Change { target, ty, operator: None, value: places::with_entry(typed, operator, value) })
    }

    /// The right side, for a place of type `ty`.
    pub fn assigned(&mut self, operator: Option<Arithmetic>, value: &ast::Expr, ty: &Type) -> ir::Expr {
        let ty = if operator.is_some() && ty.item.is_some() { ty.items().list() } else { ty.clone() };
        if operator.is_some() && ty.item.is_none() && ty.shape.measure().is_none() {
            self.report(value.span, ExpressionError::NothingAdds(ty.describe(self.program)));
        }
        // Dice on the right are rolled, unless the place itself holds dice.
        let value = self.with_rolling(!ty.has(Shape::ANY_DICE), |checker| checker.expect(value, &ty));
        let is_harm =
            operator == Some(Arithmetic::Subtract) && matches!(self.context.place, Place::Effect | Place::Command);
        if is_harm { places::harm(value) } else { value }
    }
}
