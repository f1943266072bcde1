//! Cases, tables, ladders and sums.

use super::checker::{Checker, Typed};
use crate::base::code::Code;
use crate::base::diagnostic::counted;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Value};
use crate::ir::{self, ExprKind as Ir, Origin, Pattern, Shape, Type};
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn guards(
        &mut self,
        span: Span,
        written: &[(Option<ast::Expr>, ast::Expr)],
        hint: Option<&Type>,
    ) -> Typed {
        let (mut arms, mut last, mut ty) = (Vec::new(), None, Type::default());
        for (condition, result) in written {
            if last.is_some() {
                return self.report(result.span, after_else());
            }
            let condition = condition.as_ref().map(|condition| self.condition(condition));
            let result = self.result(result, hint, &mut ty);
            match condition {
                Some(condition) => arms.push((condition, result)),
                None => last = Some(Box::new(result)),
            }
        }
        Typed::new(span, Ir::Guards(arms, last), ty)
    }

    /// One of several results, whose types gather in `ty`.
    fn result(&mut self, result: &ast::Expr, hint: Option<&Type>, ty: &mut Type) -> ir::Expr {
        let result = self.check(result, hint);
        *ty = self.join(std::mem::take(ty), &result);
        result.expr
    }

    fn key_value(&mut self, written: &ast::Expr, key: &Type) -> Option<Value> {
        let typed = self.check(written, Some(key));
        self.comparable(written.span, key, &typed.ty);
        if typed.expr.constant().is_none() && !typed.ty.is_unknown() {
            let problem = Problem::new(Code::NotConstant, "a row starts with a plain value, not a formula");
            self.report(written.span, problem.help("for conditions, write `cases { condition: result }`"));
        }
        typed.expr.constant().cloned()
    }

    fn pattern(&mut self, pattern: &ast::Pattern, key: &Type) -> Pattern {
        match pattern {
            ast::Pattern::Is(value) => Pattern::Is(self.key_value(value, key).unwrap_or_default()),
            ast::Pattern::Range(low, high) => {
                let mut end = |end: &Option<ast::Expr>| self.key_value(end.as_ref()?, key)?.amount();
                let ends = (end(low), end(high));
                if let ((Some(from), Some(to)), Some(low), Some(high)) = (ends, low, high)
                    && from > to
                {
                    let help = format!("write `{}..{}`", self.sources.text(high.span), self.sources.text(low.span));
                    self.report(
                        low.span.to(high.span),
                        Problem::new(Code::Table, "this range runs backwards").help(help),
                    );
                }
                Pattern::Range(ends.0, ends.1)
            }
        }
    }

    fn has_cells(&mut self, row: &ast::Row, needed: usize) -> bool {
        if row.cells.len() != needed {
            let message = format!("this row has {}, and the table needs {needed}", counted(row.cells.len(), "cell"));
            self.report(row.span, Problem::new(Code::Table, message));
        }
        row.cells.len() == needed
    }

    /// A table with columns becomes a table of tables.
    pub(super) fn table(&mut self, span: Span, table: &ast::Table, hint: Option<&Type>) -> Typed {
        let mut key = self.check(&table.key, None);
        if key.ty.has(Shape::ANY_DICE) && !key.ty.has(Shape::AMOUNT) {
            let problem =
                Problem::new(Code::WrongType, "a table is read by a number, and these dice have not been rolled");
            key = self.report(
                table.key.span,
                problem.help("roll them in a step, as in `let mishap = rolled 1d6`, and write `by mishap`"),
            );
        }
        let columns = table.columns.as_ref().map(|(key, heading)| {
            let key = self.check(key, None);
            (heading.iter().map(|pattern| self.pattern(pattern, &key.ty)).collect::<Vec<_>>(), key.expr)
        });
        let (mut rows, mut otherwise, mut ty) = (Vec::new(), None, Type::default());
        for row in &table.rows {
            if otherwise.is_some() {
                return self.report(row.span, after_else());
            } else if !self.has_cells(row, columns.as_ref().map_or(1, |columns| columns.0.len())) {
                continue;
            }
            let mut cells: Vec<_> = row.cells.iter().map(|cell| self.result(cell, hint, &mut ty)).collect();
            let result = match &columns {
                None => cells.remove(0),
                Some((heading, key)) => {
                    let rows = heading.iter().map(|pattern| vec![pattern.clone()]).zip(cells).collect();
                    Typed::new(
                        row.span,
                        Ir::Table(Box::new(ir::Table { key: key.clone(), rows, otherwise: None })),
                        ty.clone(),
                    )
                    .expr
                }
            };
            match row.patterns.iter().map(|pattern| self.pattern(pattern, &key.ty)).collect::<Vec<_>>() {
                patterns if patterns.is_empty() => otherwise = Some(result),
                patterns => rows.push((patterns, result)),
            }
        }
        Typed::new(span, Ir::Table(Box::new(ir::Table { key: key.expr, rows, otherwise })), ty)
    }

    pub(super) fn ladder(&mut self, span: Span, ladder: &ast::Table) -> Typed {
        let key = self.check(&ladder.key, None);
        let (mut rungs, mut shape) = (Vec::<ir::Rung>::new(), Shape::WHOLE);
        for (index, row) in ladder.rows.iter().enumerate() {
            let (([ast::Pattern::Is(written)], _) | ([ast::Pattern::Range(Some(written), None)], true), None) =
                ((&row.patterns[..], index + 1 == ladder.rows.len()), &ladder.columns)
            else {
                let problem = Problem::new(Code::Table, "each rung of a ladder is one value and its price");
                self.report(row.span, problem.help("write `30 yd: +1`; the last rung may be `1 mile or more: +4`"));
                continue;
            };
            let price = self.has_cells(row, 1).then(|| self.constant(&row.cells[0], &Shape::NUMBER.into())).flatten();
            let (Some(rung), Some(price)) = (self.key_value(written, &key.ty), price) else { continue };
            let below = rungs.iter().rev().find_map(|rung| rung.key.amount());
            if below.zip(rung.amount()).is_some_and(|(below, rung)| rung <= below) {
                self.report(written.span, Problem::new(Code::Table, "the rungs of a ladder go from small to large"));
            }
            shape |= Shape::of(&price);
            rungs.extend(price.amount().map(|price| ir::Rung { key: rung, price }));
        }
        let is_open = ladder.rows.last().is_some_and(|row| matches!(row.patterns[..], [ast::Pattern::Range(..)]));
        Typed::new(span, Ir::Ladder(Box::new(ir::Ladder { key: key.expr, rungs, is_open })), shape)
    }

    pub(super) fn sum(&mut self, written: &[(Origin, &ast::Term)], span: Span) -> Typed {
        let own = self.origin;
        let mut terms = Vec::new();
        let mut total = self.context.previous.map(|previous| {
            let earlier = self.previous(previous, span);
            let origin = self.program[previous].origin;
            terms.push(ir::Term {
                operator: Arithmetic::Add,
                amount: earlier.expr,
                generator: None,
                condition: None,
                origin,
            });
            earlier.ty
        });
        for &(origin, term) in written {
            self.origin = origin;
            let outer = self.scratch.locals.len();
            let generator = term.generator.as_ref().map(|generator| self.generator(generator));
            let condition = term.condition.as_ref().map(|condition| self.condition(condition));
            let amount = self.check(&term.amount, None);
            self.scratch.locals.truncate(outer);
            let so_far = Typed::new(span, Ir::List(Vec::new()), total.unwrap_or(amount.ty.clone()));
            total = Some(match amount.ty.has(Shape::AMOUNT | Shape::UNKNOWN) {
                true => self.arithmetic_type(amount.expr.span, Arithmetic::Add, &so_far, &amount),
                false => self.not_a_number(&amount).ty,
            });
            terms.push(ir::Term { operator: term.operator, amount: amount.expr, generator, condition, origin });
        }
        self.origin = own;
        terms.sort_by_key(|term| term.operator != Arithmetic::Add);
        Typed::new(span, Ir::Sum(terms), total.unwrap_or(Shape::WHOLE.into()))
    }
}

fn after_else() -> Problem {
    Problem::new(Code::Table, "nothing after `else` can ever be reached").help("put `else` last")
}
