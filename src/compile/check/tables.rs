//! Cases, tables, ladders and sums.

use super::order::Order;
use super::{Checker, Typed, dice};
use crate::base::dice::{Die, Term};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, DiceSum, Number, Trouble, Value};
use crate::compile::errors::{ExpressionError, TableError};
use crate::ir::{self, ExprKind as Ir, Origin, Pattern, Shape, Type};
use crate::syntax::ast;
use std::sync::Arc;

/// Results of which one is taken. Their types must agree.
pub(in crate::compile) struct Branches<'c, 'a> {
    checker: &'c mut Checker<'a>,
    hint: Option<&'c Type>,
    /// Of the results so far.
    ty: Type,
}

impl<'c, 'a> Branches<'c, 'a> {
    pub fn new(checker: &'c mut Checker<'a>, hint: Option<&'c Type>) -> Self {
        Self { checker, hint, ty: Type::default() }
    }

    fn result(&mut self, result: &ast::Expr) -> ir::Expr {
        let result = self.checker.check(result, self.hint);
        self.ty = self.checker.operators().join(std::mem::take(&mut self.ty), &result);
        result.expr
    }

    pub fn cases(mut self, span: Span, written: &[(Option<ast::Expr>, ast::Expr)]) -> Typed {
        let mut arms = Vec::new();
        let mut otherwise = None;
        for (condition, result) in written {
            match condition {
                _ if otherwise.is_some() => return self.checker.report(result.span, TableError::AfterElse),
                Some(condition) => arms.push((self.checker.condition(condition), self.result(result))),
                None => otherwise = Some(Box::new(self.result(result))),
            }
        }
        Typed::new(span, Ir::Guards(arms, otherwise), self.ty)
    }

    /// The value of whichever row of a table with statements is taken.
    pub fn any_of(mut self, branching: &ast::Branching) -> Type {
        for branch in &branching.rows {
            self.result(&branch.row.cells[0]);
        }
        self.ty
    }

    /// A table with columns becomes a table of tables.
    pub fn table(mut self, span: Span, table: &ast::Table) -> Typed {
        let key = Key::of(self.checker, &table.key);
        let columns = table.columns.as_ref().map(|(key, heading)| {
            let key = Key(self.checker.check(key, None));
            Columns { heading: key.patterns(self.checker, heading), key: key.0.expr }
        });
        let width = columns.as_ref().map_or(1, |columns| columns.heading.len());
        let mut rows = Vec::new();
        let mut otherwise = None;
        for row in &table.rows {
            if otherwise.is_some() {
                return self.checker.report(row.span, TableError::AfterElse);
            }
            if !has_cells(self.checker, row, width) {
                continue;
            }
            let result = match &columns {
                None => self.result(&row.cells[0]),
                Some(columns) => self.row_of_cells(row, columns),
            };
            if row.patterns.is_empty() {
                otherwise = Some(result);
            } else {
                rows.push((key.patterns(self.checker, &row.patterns), result));
            }
        }
        Typed::new(span, Ir::Table(Box::new(ir::Table { key: key.0.expr, rows, otherwise })), self.ty)
    }

    fn row_of_cells(&mut self, row: &ast::Row, columns: &Columns) -> ir::Expr {
        let cells = columns.heading.iter().zip(&row.cells);
        let rows = cells.map(|(pattern, cell)| (vec![pattern.clone()], self.result(cell))).collect();
        let table = ir::Table { key: columns.key.clone(), rows, otherwise: None };
        Typed::new(row.span, Ir::Table(Box::new(table)), self.ty.clone()).expr
    }
}

/// The number of the row that is taken, from 0.
pub(in crate::compile) fn row_taken(checker: &mut Checker, branching: &ast::Branching) -> Typed {
    let span = branching.span;
    let number = |row: usize| Typed::constant(span, Value::whole(row as i64)).expr;
    let Some(key) = &branching.key else {
        let Some((die, ranges)) = weighted(checker, branching) else { return Typed::unknown(span) };
        let rows = ranges.into_iter().enumerate().map(|(row, range)| (vec![range], number(row))).collect();
        return Typed::new(span, Ir::Table(Box::new(ir::Table { key: die, rows, otherwise: None })), Shape::WHOLE);
    };
    let key = Key::of(checker, key);
    let mut table = ir::Table { key: key.0.expr.clone(), rows: Vec::new(), otherwise: None };
    for (index, ast::Branch { row, .. }) in branching.rows.iter().enumerate() {
        match &row.patterns[..] {
            _ if table.otherwise.is_some() => return checker.report(row.span, TableError::AfterElse),
            [] => table.otherwise = Some(number(index)),
            patterns => table.rows.push((key.patterns(checker, patterns), number(index))),
        }
    }
    Typed::new(span, Ir::Table(Box::new(table)), Shape::WHOLE)
}

/// A weighted table is one die with a side for each weight, so that it can be rolled at a real table too.
fn weighted(checker: &mut Checker, branching: &ast::Branching) -> Option<(ir::Expr, Vec<Pattern>)> {
    let mut sides: i64 = 0;
    let mut ranges = Vec::new();
    for ast::Branch { row, .. } in &branching.rows {
        let weight = match &row.patterns[..] {
            [ast::Pattern::Is(weight)] => checker.check(weight, None).expr.constant().and_then(Value::as_whole),
            _ => None,
        };
        let Some(weight) = weight.filter(|weight| (0..=limits::SIDES).contains(weight)) else {
            checker.report(row.span, TableError::BadWeight);
            return None;
        };
        ranges.push(Pattern::Range(Some(Number::whole(sides + 1)), Some(Number::whole(sides + weight))));
        sides += weight;
    }
    if sides == 0 {
        checker.report(branching.span, TableError::NoWeight);
        return None;
    }
    let die = Term::plain(1, Die::Sides(sides));
    if let Err(error) = die.check() {
        checker.report(branching.span, ExpressionError::ImpossibleFigures(Trouble::Dice(error)));
        return None;
    }
    Some((dice::roll(Typed::constant(branching.span, Value::Dice(Arc::new(DiceSum::of(die))))).expr, ranges))
}

struct Columns {
    key: ir::Expr,
    heading: Vec<Pattern>,
}

/// What a table is read by. Each row's heading must be a constant that it could equal.
struct Key(Typed);

impl Key {
    fn of(checker: &mut Checker, written: &ast::Expr) -> Self {
        let key = checker.check(written, None);
        let is_unrolled = key.ty.has(Shape::ANY_DICE) && !key.ty.has(Shape::AMOUNT);
        Self(if is_unrolled { checker.report(written.span, TableError::UnrolledKey) } else { key })
    }

    fn value(&self, checker: &mut Checker, written: &ast::Expr) -> Option<Value> {
        let typed = checker.check(written, Some(&self.0.ty));
        checker.operators().comparable(written.span, &self.0.ty, &typed.ty);
        if typed.expr.constant().is_none() && !typed.ty.is_unknown() {
            checker.report(written.span, TableError::FormulaAsHeading);
        }
        typed.expr.constant().cloned()
    }

    fn patterns(&self, checker: &mut Checker, written: &[ast::Pattern]) -> Vec<Pattern> {
        let pattern = |pattern: &ast::Pattern| match pattern {
            ast::Pattern::Is(value) => Pattern::Is(self.value(checker, value).unwrap_or_default()),
            ast::Pattern::Range(low, high) => self.range(checker, low.as_ref(), high.as_ref()),
        };
        written.iter().map(pattern).collect()
    }

    /// `pair or more`
    fn words_between(&self, checker: &mut Checker, span: Span, ends: [Option<Value>; 2]) -> Pattern {
        let types = ends.each_ref().map(|end| end.as_ref().map(Type::of).unwrap_or_default());
        let order = Order::of(&mut checker.operators(), span, &[&self.0.ty, &types[0], &types[1]]);
        Pattern::Among(order.map(|order| order.between(ends)).unwrap_or_default())
    }

    fn range(&self, checker: &mut Checker, low: Option<&ast::Expr>, high: Option<&ast::Expr>) -> Pattern {
        let ends = [low, high].map(|end| self.value(checker, end?));
        if let Some(end) = low.or(high).filter(|_| ends.iter().any(|end| matches!(end, Some(Value::Word(_))))) {
            return self.words_between(checker, end.span, ends);
        }
        let [from, to] = ends.map(|end| end?.amount());
        if let (Some(low), Some(high)) = (low, high)
            && from.zip(to).is_some_and(|(from, to)| from > to)
        {
            let [first, last] = [low, high].map(|end| checker.sources.text(end.span).into());
            checker.report(low.span.to(high.span), TableError::Backwards { first, last });
        }
        Pattern::Range(from, to)
    }
}

fn has_cells(checker: &mut Checker, row: &ast::Row, needed: usize) -> bool {
    let found = row.cells.len();
    if found != needed {
        checker.report(row.span, TableError::WrongWidth { found, needed });
    }
    found == needed
}

pub(super) fn ladder(checker: &mut Checker, span: Span, ladder: &ast::Table) -> Typed {
    let key = Key(checker.check(&ladder.key, None));
    let mut rungs: Vec<ir::Rung> = Vec::new();
    let mut shape = Shape::WHOLE;
    for (index, row) in ladder.rows.iter().enumerate() {
        let is_last = index + 1 == ladder.rows.len();
        let written = match (&row.patterns[..], &ladder.columns) {
            ([ast::Pattern::Is(written)], None) => written,
            ([ast::Pattern::Range(Some(written), None)], None) if is_last => written,
            _ => {
                checker.report(row.span, TableError::BadRung);
                continue;
            }
        };
        let price =
            if has_cells(checker, row, 1) { checker.constant(&row.cells[0], &Shape::NUMBER.into()) } else { None };
        let (Some(rung), Some(price)) = (key.value(checker, written), price) else { continue };
        let below = rungs.iter().rev().find_map(ir::Rung::size);
        let size = ir::size_on_a_ladder(&rung);
        if below.zip(size).is_some_and(|(below, rung)| rung <= below) {
            checker.report(written.span, TableError::RungsDescend);
        }
        shape |= Shape::of(&price);
        if let Some(price) = price.amount() {
            rungs.push(ir::Rung { key: rung, price });
        }
    }
    let is_open = ladder.rows.last().is_some_and(|row| matches!(row.patterns[..], [ast::Pattern::Range(..)]));
    Typed::new(span, Ir::Ladder(Box::new(ir::Ladder { key: key.0.expr, rungs, is_open })), shape)
}

/// The lines of a sum so far.
pub(in crate::compile) struct Sum {
    span: Span,
    terms: Vec<ir::Term>,
    total: Option<Type>,
}

impl Sum {
    /// In an edited rule, the sum starts from `previous`. Caps come last.
    pub fn check(checker: &mut Checker, written: &[(Origin, &ast::Term)], span: Span) -> Typed {
        let mut sum = Self { span, terms: Vec::new(), total: None };
        if let Some(previous) = checker.context.previous {
            let Typed { expr: amount, ty } = checker.previous(previous, span);
            let origin = checker.program[previous].origin;
            sum.terms.push(ir::Term {
                name: None,
                operator: Arithmetic::Add,
                amount,
                generator: None,
                condition: None,
                origin,
            });
            sum.total = Some(ty);
        }
        let own = checker.origin;
        for &(origin, term) in written {
            checker.origin = origin;
            sum.add(checker, term);
        }
        checker.origin = own;
        sum.terms.sort_by_key(|term| term.operator != Arithmetic::Add);
        Typed::new(span, Ir::Sum(sum.terms), sum.total.unwrap_or(Shape::WHOLE.into()))
    }

    fn add(&mut self, checker: &mut Checker, term: &ast::Term) {
        let outer = checker.scratch.locals.len();
        let generator = term.generator.as_ref().map(|generator| checker.generator(generator));
        let condition = term.condition.as_ref().map(|condition| checker.condition(condition));
        let amount = checker.check(&term.amount, None);
        checker.scratch.locals.truncate(outer);
        let so_far = Typed::stand_in(self.span, self.total.take().unwrap_or_else(|| amount.ty.clone()));
        self.total = Some(if amount.ty.has(Shape::AMOUNT | Shape::UNKNOWN) {
            checker.operators().arithmetic_type(amount.expr.span, Arithmetic::Add, &so_far, &amount)
        } else {
            checker.operators().not_a_number(&amount).ty
        });
        let origin = checker.origin;
        self.terms.push(ir::Term {
            name: term.called(),
            operator: term.operator,
            amount: amount.expr,
            generator,
            condition,
            origin,
        });
    }
}
