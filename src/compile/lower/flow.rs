//! Branches, loops, and procedures, which are inlined wherever they are used.

use super::statements::Lowering;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Comparison, Value};
use crate::compile::check::Typed;
use crate::compile::errors::{Sought, StatementError, unknown};
use crate::compile::index::Definition;
use crate::ir::{ExprKind as Ir, Op, Origin, Shape};
use crate::syntax::ast::{self, MemberKind, Name, Statement};

struct Procedure<'a> {
    name: Name,
    origin: Origin,
    parameters: &'a [ast::Parameter],
    body: &'a [Statement],
}

impl<'a> Lowering<'_, 'a> {
    pub fn only_if(&mut self, condition: Option<&ast::Expr>, lower: impl FnOnce(&mut Self)) {
        let skip = condition.map(|condition| self.skip_unless(|checker| checker.condition(condition)));
        lower(self);
        if let Some(skip) = skip {
            self.land(skip);
        }
    }

    pub fn branch(&mut self, span: Span, condition: &ast::Expr, yes: &'a [Statement], no: &'a [Statement]) {
        let skip_yes = self.skip_unless(|checker| checker.condition(condition));
        self.block(yes);
        if no.is_empty() {
            return self.land(skip_yes);
        }
        let skip_no = self.emit(span, Op::Jump(0));
        self.land(skip_yes);
        self.block(no);
        self.land(skip_no);
    }

    pub fn for_each(
        &mut self,
        span: Span,
        generator: &ast::Generator,
        filter: Option<&ast::Expr>,
        body: &'a [Statement],
    ) {
        let (item, source) = self.check(|checker| checker.generator(generator));
        let list = self.hidden_local(source);
        let index = self.hidden_local(Typed::constant(span, Value::whole(0)).expr);
        let top = self.emit(span, Op::Next { list, index, item, done: 0 });
        self.only_if(filter, |lowering| lowering.inner_block(body));
        self.emit(span, Op::Jump(top));
        self.land(top);
        self.scratch.locals.pop();
    }

    pub fn repeat(&mut self, span: Span, times: &ast::Expr, condition: Option<&ast::Expr>, body: &'a [Statement]) {
        let times = self.check(|checker| checker.expect(times, &Shape::WHOLE.into()));
        let left = self.hidden_local(times);
        let count = || Typed::new(span, Ir::Local(left), Shape::WHOLE).boxed();
        let number = |number| Typed::constant(span, Value::whole(number)).boxed();
        let is_any_left = Typed::new(span, Ir::Compare(Comparison::Greater, count(), number(0)), Shape::YES_NO);
        let one_fewer = Typed::new(span, Ir::Arithmetic(Arithmetic::Subtract, count(), number(1)), Shape::WHOLE);
        let top = self.skip_unless(|_| is_any_left.expr);
        self.only_if(condition, |lowering| {
            lowering.inner_block(body);
            lowering.assign(left, one_fewer.expr);
            lowering.emit(span, Op::Jump(top));
        });
        self.land(top);
    }

    pub fn call(&mut self, name: Name, arguments: &[ast::Expr]) {
        let procedure = match self.callee(name, arguments.len()) {
            Ok(procedure) => procedure,
            Err(problem) => return self.builder.report(problem),
        };
        self.builder.findings.index.refer(name.span, || Definition::Declaration(procedure.name.span));
        let values: Vec<Typed> =
            arguments.iter().map(|argument| self.check(|checker| checker.check(argument, None))).collect();
        let outer_locals = std::mem::take(&mut self.scratch.locals);
        let outer_origin = std::mem::replace(&mut self.context.origin, procedure.origin);
        for (parameter, value) in procedure.parameters.iter().zip(values) {
            self.named_local(parameter.name, value);
        }
        // A call counts too, or empty procedures could call each other without end.
        self.builder.statement_count += 1;
        self.calls.push(name.word);
        self.inner_block(procedure.body);
        self.calls.pop();
        self.scratch.locals = outer_locals;
        self.context.origin = outer_origin;
    }

    /// A house rule finds its own procedure before any other of that name.
    fn callee(&self, name: Name, argument_count: usize) -> Result<Procedure<'a>, Problem> {
        let items = self.procedures.0.iter().chain(&self.builder.gathered(self.context.system).procedures);
        let procedures = items.filter(|item| item.on).filter_map(|item| match &item.member.kind {
            MemberKind::Procedure { name, parameters, body } => {
                Some(Procedure { name: *name, origin: item.origin, parameters, body })
            }
            _ => None,
        });
        let named = procedures.clone().filter(|procedure| procedure.name.word == name.word);
        let Some(procedure) = named.min_by_key(|procedure| procedure.origin != self.context.origin) else {
            return Err(unknown(Sought::Procedure, name, procedures.map(|procedure| procedure.name.word)));
        };
        let error = if self.calls.contains(&name.word) {
            StatementError::Recursive(name.word)
        } else if self.builder.statement_count > limits::STATEMENTS || self.calls.len() > limits::NESTING {
            StatementError::TooManyStatements
        } else if procedure.parameters.len() != argument_count {
            StatementError::WrongCount { procedure: name.word, needed: procedure.parameters.len() }
        } else {
            return Ok(procedure);
        };
        Err(error.at(name.span))
    }

    /// The body of a loop or procedure, where a `let` is only a local name.
    fn inner_block(&mut self, body: &'a [Statement]) {
        let outer = std::mem::replace(&mut self.names_values, false);
        self.block(body);
        self.names_values = outer;
    }
}
