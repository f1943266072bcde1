//! Loops, and procedures, which are written out wherever they are used.

use super::Lowering;
use crate::base::code::Code;
use crate::base::diagnostic::counted;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Comparison, Value};
use crate::compile::checker::Typed;
use crate::compile::gather::unknown;
use crate::ir::{ExprKind as Ir, Op, Shape};
use crate::syntax::ast::{self, MemberKind, Name, Statement};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn for_each(
        &mut self,
        span: Span,
        generator: &ast::Generator,
        filter: Option<&ast::Expr>,
        body: &'a [Statement],
    ) {
        let (item, source) = self.checking(|checker| checker.generator(generator));
        let (list, index) = (self.hidden_local(source), self.hidden_local(Typed::constant(span, Value::whole(0)).expr));
        let top = self.emit(span, Op::Next { list, index, item, done: 0 });
        let skip = filter.map(|filter| self.skip_unless(|checker| checker.condition(filter)));
        self.inner_block(body);
        skip.into_iter().for_each(|skip| self.land(skip));
        self.emit(span, Op::Jump(top));
        self.land(top);
        self.scratch.locals.pop();
    }

    pub(super) fn repeat(
        &mut self,
        span: Span,
        times: &ast::Expr,
        condition: Option<&ast::Expr>,
        body: &'a [Statement],
    ) {
        let times = self.checking(|checker| checker.expect(times, &Shape::WHOLE.into()));
        let left = self.hidden_local(times);
        let (count, number) = (
            || Typed::new(span, Ir::Local(left), Shape::WHOLE).boxed(),
            |n| Typed::constant(span, Value::whole(n)).boxed(),
        );
        let top = self.skip_unless(|_| {
            Typed::new(span, Ir::Compare(Comparison::Greater, count(), number(0)), Shape::YES_NO).expr
        });
        let exit = condition.map(|condition| self.skip_unless(|checker| checker.condition(condition)));
        self.inner_block(body);
        self.assign(
            left,
            Typed::new(span, Ir::Arithmetic(Arithmetic::Subtract, count(), number(1)), Shape::WHOLE).expr,
        );
        self.emit(span, Op::Jump(top));
        exit.into_iter().chain([top]).for_each(|jump| self.land(jump));
    }

    pub(super) fn call(&mut self, name: Name, arguments: &[ast::Expr]) {
        let procedures = self.procedures.iter().filter_map(|item| match &item.member.kind {
            MemberKind::Procedure { name, parameters, body } => Some((name.word, item.origin, parameters, body)),
            _ => None,
        });
        let named = procedures.clone().filter(|procedure| procedure.0 == name.word);
        let problem = match named.min_by_key(|procedure| procedure.1 != self.context.origin) {
            None => unknown("procedure", name, procedures.map(|procedure| procedure.0)),
            Some(_) if self.calls.contains(&name.word) => {
                Problem::new(Code::Cycle, format!("`{}` uses itself", name.word)).help("use `repeat` or `for`")
            }
            Some(_) if self.compiler.statements > limits::STATEMENTS || self.calls.len() > limits::NESTING => {
                Problem::new(
                    Code::Limit,
                    format!(
                        "procedures come to more than the limit of {} statements, or are nested too deeply",
                        limits::STATEMENTS
                    ),
                )
            }
            Some((_, _, parameters, _)) if parameters.len() != arguments.len() => {
                Problem::new(Code::WrongCount, format!("`{}` needs {}", name.word, counted(parameters.len(), "value")))
            }
            Some((_, origin, parameters, body)) => {
                let values: Vec<Typed> =
                    arguments.iter().map(|argument| self.checking(|checker| checker.check(argument, None))).collect();
                let outer =
                    (std::mem::take(&mut self.scratch.locals), std::mem::replace(&mut self.context.origin, origin));
                for (parameter, value) in parameters.iter().zip(values) {
                    let local = self.checking(|checker| checker.bind(parameter.name.word, value.ty, false));
                    self.assign(local, value.expr);
                }
                self.compiler.statements += 1;
                self.calls.push(name.word);
                self.inner_block(body);
                self.calls.pop();
                (self.scratch.locals, self.context.origin) = outer;
                return;
            }
        };
        self.compiler.problems.push(if problem.marks.is_empty() { problem.at(name.span) } else { problem });
    }

    /// The body of a loop or procedure, where a `let` is only a local name.
    fn inner_block(&mut self, body: &'a [Statement]) {
        let outer = std::mem::replace(&mut self.names_values, false);
        self.block(body);
        self.names_values = outer;
    }
}
