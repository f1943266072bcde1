//! Cases, tables, ladders and sums.

use super::{Checker, Typed};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Value};
use crate::compile::errors::TableError;
use crate::ir::{self, ExprKind as Ir, Origin, Pattern, Shape, Type};
use crate::syntax::ast;

/// Results of which one is taken. Their types must agree.
pub(super) struct Branches<'c, 'a> {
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

    /// A table with columns becomes a table of tables.
    pub fn table(mut self, span: Span, table: &ast::Table) -> Typed {
        let mut key = Key(self.checker.check(&table.key, None));
        if key.0.ty.has(Shape::ANY_DICE) && !key.0.ty.has(Shape::AMOUNT) {
            key = Key(self.checker.report(table.key.span, TableError::UnrolledKey));
        }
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

struct Columns {
    key: ir::Expr,
    heading: Vec<Pattern>,
}

/// What a table is read by. Each row's heading must be a constant that it could equal.
struct Key(Typed);

impl Key {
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

    fn range(&self, checker: &mut Checker, low: Option<&ast::Expr>, high: Option<&ast::Expr>) -> Pattern {
        let [from, to] = [low, high].map(|end| self.value(checker, end?)?.amount());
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
        let below = rungs.iter().rev().find_map(|rung| rung.key.amount());
        if below.zip(rung.amount()).is_some_and(|(below, rung)| rung <= below) {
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
            sum.terms.push(ir::Term { operator: Arithmetic::Add, amount, generator: None, condition: None, origin });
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
        self.terms.push(ir::Term { operator: term.operator, amount: amount.expr, generator, condition, origin });
    }
}
