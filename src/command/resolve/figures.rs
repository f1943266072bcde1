//! Arithmetic on the figures of an answer: `mean(energy) / chance(takes_effect)`.

use crate::base::value::{Arithmetic, Measure};
use crate::command::error::CommandError;
use crate::engine::Outcome;
use crate::ir::{self, Expr, ExprKind};
use crate::odds;

pub(crate) enum Reckoning {
    /// Of one of the question's probes.
    Statistic(ir::Question, usize),
    /// Read from the table as it stands.
    Plain(Expr),
    Of(Arithmetic, Box<[Self; 2]>),
}

pub(crate) struct Formula {
    pub reckoning: Reckoning,
    pub measure: Measure,
}

pub(super) fn has_statistics(expr: &Expr) -> bool {
    expr.walk().any(|(part, _)| matches!(part.kind, ExprKind::Question(..)))
}

impl Reckoning {
    /// `probe` adds one to the question, and gives its number. `own_locals` is the number of the program's own.
    pub(super) fn of(expr: Expr, own_locals: u32, probe: &mut impl FnMut(Expr) -> Outcome<usize>) -> Outcome<Self> {
        let reads_outcome =
            || odds::reads_action(&expr) || expr.free_locals().iter().any(|local| local.0 >= own_locals);
        let refusal = CommandError::NotArithmeticOnFigures.at(expr.span);
        if !has_statistics(&expr) {
            return if reads_outcome() { Err(refusal.into()) } else { Ok(Self::Plain(expr)) };
        }
        match expr.kind {
            ExprKind::Question(sort, of, _) if !has_statistics(&of) => Ok(Self::Statistic(sort, probe(*of)?)),
            ExprKind::Arithmetic(operator, left, right)
                if !matches!(operator, Arithmetic::Remainder | Arithmetic::Power) =>
            {
                let operands = [*left, *right]
                    .map(|operand| stacker::maybe_grow(64 << 10, 4 << 20, || Self::of(operand, own_locals, probe)));
                let [left, right] = operands;
                Ok(Self::Of(operator, Box::new([left?, right?])))
            }
            _ => Err(refusal.into()),
        }
    }
}
