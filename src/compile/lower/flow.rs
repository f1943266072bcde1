//! Branches, loops, and procedures, which are inlined wherever they are used.

use super::statements::Lowering;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Comparison, Value, Word};
use crate::compile::check::Typed;
use crate::compile::domains;
use crate::compile::errors::{Sought, StatementError, unknown};
use crate::compile::index::Definition;
use crate::compile::procedures::{Procedure, always_leaves};
use crate::ir::{Collection, ExprKind as Ir, Local, Op, Shape, Type};
use crate::syntax::ast::{self, Giving, Name, Statement};

/// A procedure that is being written out.
pub(super) struct OpenCall {
    name: Word,
    result: Option<(Local, Type)>,
    /// The jump of each `return`.
    exits: Vec<usize>,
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
        self.loops.push(Vec::new());
        self.only_if(filter, |lowering| lowering.inner_block(body));
        self.emit(span, Op::Jump(top));
        self.end_loop(top);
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
        self.loops.push(Vec::new());
        self.only_if(condition, |lowering| {
            lowering.inner_block(body);
            lowering.assign(left, one_fewer.expr);
            lowering.emit(span, Op::Jump(top));
        });
        self.end_loop(top);
    }

    fn end_loop(&mut self, top: usize) {
        for jump in self.loops.pop().into_iter().flatten().chain([top]) {
            self.land(jump);
        }
    }

    pub fn break_loop(&mut self, span: Span) {
        self.emit(span, Op::LeaveLoop);
        let jump = self.emit(span, Op::Jump(0));
        if let Some(breaks) = self.loops.last_mut() {
            breaks.push(jump);
        }
    }

    /// Gives what it returns, if it gives anything.
    pub fn call(&mut self, name: Name, arguments: &[ast::Expr]) -> Option<Typed> {
        let procedure = self.callee(name, arguments.len()).map_err(|problem| self.builder.report(problem)).ok()?;
        self.builder.findings.index.refer(name.span, || Definition::Declaration(procedure.written.name.span));
        let parameters = &procedure.written.parameters;
        let values: Vec<Typed> =
            parameters.iter().zip(arguments).map(|(parameter, argument)| self.argument(parameter, argument)).collect();
        let first_instruction = self.routine.code.len();
        let outer_locals = std::mem::take(&mut self.scratch.locals);
        for (parameter, value) in parameters.iter().zip(values) {
            self.named_local(parameter.name, value, false);
        }
        let body = self.routine.code.len();
        let result = self.write_out(procedure);
        self.name_rolls_after(name, first_instruction, body);
        self.scratch.locals = outer_locals;
        result.map(|(local, ty)| Typed::new(name.span, Ir::Local(local), ty))
    }

    /// On a receipt, the dice of a procedure's arguments and tables have no better name than its own.
    fn name_rolls_after(&mut self, procedure: Name, arguments: usize, body: usize) {
        let mut label = None;
        for at in arguments..self.routine.code.len() {
            let instruction = &self.routine.code[at];
            if instruction.rolls
                && matches!(instruction.op, Op::Assign(..))
                && (at < body || instruction.reason == self.reason)
            {
                let label =
                    label.get_or_insert_with(|| self.builder.reason(procedure.word.spoken(), self.context.origin));
                self.routine.code[at].reason = *label;
            }
        }
    }

    /// A parameter has its argument's type, but for the lists and maps that only a declared type can tell apart.
    fn argument(&mut self, parameter: &'a ast::Parameter, argument: &ast::Expr) -> Typed {
        let declared =
            parameter.domain.as_ref().map(|domain| domains::read(self.builder, self.context.system, domain).domain.ty);
        self.check(|checker| match declared {
            Some(ty) if ty.collection != Collection::List || ty.entries.is_some() => {
                Typed { expr: checker.expect(argument, &ty), ty }
            }
            Some(ty) => {
                let value = checker.check(argument, Some(&ty));
                // Dice are rolled where the procedure uses them, and a list may be gone through there.
                let could_fit =
                    value.ty.overlaps(&ty) || value.ty.has(Shape::ANY_DICE) || value.ty.items().overlaps(&ty.items());
                if could_fit { value } else { checker.operators().fit(value, &ty) }
            }
            None => checker.check(argument, None),
        })
    }

    /// Its parameters must be in reach. Gives where its result is left.
    pub fn write_out(&mut self, Procedure { written, origin }: Procedure<'a>) -> Option<(Local, Type)> {
        let name = written.name;
        let gives =
            written.gives.as_ref().map(|gives| domains::without_limits(self.builder, self.context.system, gives));
        if gives.is_some() && !always_leaves(&written.body) {
            self.builder.report(StatementError::WrongReturn { procedure: name.word, gives: true }.at(name.span));
        }
        let result = gives.map(|ty| (self.builder.local(), ty));
        let outer_origin = std::mem::replace(&mut self.context.origin, origin);
        // A call counts too, or empty procedures could call each other without end.
        self.builder.statement_count += 1;
        self.calls.push(OpenCall { name: name.word, result, exits: Vec::new() });
        let outer_loops = std::mem::take(&mut self.loops);
        self.inner_block(&written.body);
        self.loops = outer_loops;
        self.context.origin = outer_origin;
        let OpenCall { result, exits, .. } = self.calls.pop()?;
        for exit in exits {
            self.land(exit);
        }
        result
    }

    /// `return`
    pub fn leave(&mut self, span: Span, value: Option<&'a Giving>) {
        let Some(call) = self.calls.last() else {
            return self.builder.report(StatementError::ReturnOutsideProcedure.at(span));
        };
        match (call.result.clone(), value) {
            (Some((result, ty)), Some(value)) => {
                let value = self.settled(value, Some(&ty));
                self.assign(result, value.expr);
            }
            (None, None) => {}
            (result, _) => self
                .builder
                .report(StatementError::WrongReturn { procedure: call.name, gives: result.is_some() }.at(span)),
        }
        if !self.loops.is_empty() {
            self.emit(span, Op::LeaveLoop);
        }
        let exit = self.emit(span, Op::Jump(0));
        if let Some(call) = self.calls.last_mut() {
            call.exits.push(exit);
        }
    }

    fn callee(&self, name: Name, argument_count: usize) -> Result<Procedure<'a>, Problem> {
        let Some(procedure) = self.procedures.find(self.builder, &self.context, name.word) else {
            if name.word == "break" {
                return Err(StatementError::BreakOutsideLoop.at(name.span));
            }
            let known = self.procedures.all(self.builder, &self.context).map(|procedure| procedure.written.name.word);
            return Err(unknown(Sought::Procedure, name, known));
        };
        let needed = procedure.written.parameters.len();
        let error = if self.calls.iter().any(|call| call.name == name.word) {
            StatementError::Recursive(name.word)
        } else if self.builder.statement_count > limits::STATEMENTS || self.calls.len() > limits::NESTING {
            StatementError::TooManyStatements
        } else if needed != argument_count {
            StatementError::WrongCount { procedure: name.word, needed }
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
