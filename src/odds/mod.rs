//! Exact odds and sampling. Both run the engine's own code, and differ only in where its dice come from.

mod answer;
mod change;
mod dice;
mod explore;
mod graph;
mod paused;
mod plan;
mod reader;
mod sample;
mod slice;
mod weight;

pub(crate) use answer::{Answer, Tally};
pub(crate) use explore::Explorer;
pub(crate) use reader::without_records;
pub(crate) use sample::Progress;

use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::Number;
use crate::engine::{Call, ChanceError, Fault, FaultKind, Machine, Outcome};
use crate::ir::{Expr, ExprKind, Local, Program};
use answer::Ending;

/// What the budget is charged for keeping one value. At this price, one answer holds about 300 MB at most.
const KEEPING: usize = 12;

/// One thing that is done.
#[derive(Clone, Debug)]
pub(crate) enum Play {
    Act(Call),
    Roll {
        rolled: Expr,
        /// The same as dice that wait to be rolled, if it can be. Their odds are found without listing every path.
        unrolled: Option<Expr>,
    },
    Wait {
        time: Number,
        resting: bool,
    },
}

/// What is done, and what is asked about how it ends.
#[derive(Clone, Debug)]
pub(crate) struct Question {
    /// Each play, and how many times in a row.
    pub plays: Vec<(Play, usize)>,
    /// How many times the whole list is gone through.
    pub rounds: usize,
    pub probes: Vec<Expr>,
    pub locals: usize,
    /// Whether endings tell which fields changed.
    pub with_fields: bool,
}

/// The locals that probes may read: a plain roll's total, whether anything was refused, and how many actions went ahead.
pub(crate) fn outcome_locals(program: &Program) -> [Local; 3] {
    [0, 1, 2].map(|offset| Local(program.local_count + offset))
}

impl Question {
    pub fn steps(&self) -> usize {
        self.plays.iter().fold(0_usize, |sum, play| sum.saturating_add(play.1)).saturating_mul(self.rounds)
    }

    pub fn actions(&self) -> usize {
        self.plays.iter().filter(|play| matches!(play.0, Play::Act(_))).map(|play| play.1 * self.rounds).sum()
    }

    /// The play at each step.
    fn order(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.rounds)
            .flat_map(|_| self.plays.iter().enumerate().flat_map(|(index, play)| std::iter::repeat_n(index, play.1)))
    }

    pub fn calls(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.plays.iter().filter_map(|play| if let Play::Act(call) = &play.0 { Some(call) } else { None })
    }

    pub fn calls_mut(&mut self) -> impl Iterator<Item = &mut Call> {
        self.plays.iter_mut().filter_map(|play| if let Play::Act(call) = &mut play.0 { Some(call) } else { None })
    }

    pub fn last_call(&self) -> Option<&Call> {
        self.plays.last().and_then(|play| if let Play::Act(call) = &play.0 { Some(call) } else { None })
    }

    /// Whether the probes need the last play's own values, and not only the state that it leaves.
    fn reads_last_play(&self) -> bool {
        self.steps() == 1 || self.last_call().is_none() || self.probes.iter().any(reads_action)
    }
}

pub(crate) fn reads_action(expr: &Expr) -> bool {
    expr.walk().any(|(expr, _)| {
        matches!(expr.kind, ExprKind::Cell(_) | ExprKind::Call(None, ..) | ExprKind::Recall(_) | ExprKind::Typed(_))
    })
}

fn over_budget() -> Box<Fault> {
    Fault::new(FaultKind::Halted, Problem::of(ChanceError::TooManyPaths))
}

/// Whether exact odds gave up, so that sampling should take over.
pub(crate) fn is_over_budget<T>(outcome: &Outcome<T>) -> bool {
    outcome.as_ref().is_err_and(|fault| fault.problem.code() == Code::TooManyPaths)
}

fn check_interrupt(machine: &Machine) -> Outcome<()> {
    if machine.interrupt.load(std::sync::atomic::Ordering::Relaxed) { Err(Fault::interrupted()) } else { Ok(()) }
}
