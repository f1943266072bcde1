//! Sampling, in the quickest of three ways that a question allows.
//!
//! | Way | For | Trials go |
//! |---|---|---|
//! | `counts` | few states | together, over the graph |
//! | `remembered` | many states, whose tasks see the same inputs again | one by one, through the memo |
//! | `direct` | anything | one by one, through the engine alone |

mod counts;
mod direct;
mod remembered;

pub(super) use counts::by_counts;
pub(super) use remembered::Dice;

use super::Progress;
use super::answer::Answer;
use super::budget::is_over_budget;
use super::course::{Course, Stage, slots_read};
use super::question::{Question, slots};
use crate::base::dice::Generator;
use crate::base::limits;
use crate::engine::{Engine, FaultKind, Machine, Outcome};
use dashu_int::UBig;
use direct::Direct;
use remembered::Remembered;
use std::sync::atomic::{AtomicUsize, Ordering};

/// About how many plays make one batch.
const BATCH: usize = 16_384;

/// A way to play trials one by one. An error that is no halt ends only its trial.
trait Trials<'a> {
    fn new(job: &Job<'a>) -> Self;
    /// The first batch is a test of whether this way suits the question.
    fn begin_batch(&mut self, job: &Job<'a>, dice: Generator, is_first: bool);
    fn begin(&mut self);
    /// Says whether the stage's loop is over.
    fn turn(&mut self, stage: &Stage) -> Outcome<bool>;
    fn end(&mut self, answer: &mut Answer) -> Outcome<()>;
}

/// Trials come in batches that each have their own dice, so the threads cannot change the result.
pub(super) struct Job<'a> {
    pub engine: &'a Engine,
    pub question: &'a Question,
    pub table: &'a Machine,
    pub dice: &'a Generator,
    pub progress: Progress<'a>,
}

pub(super) fn course(question: &Question) -> Course {
    Course::of(question, question.probes.iter().flat_map(slots_read).chain([slots::REFUSED]).collect())
}

impl<'a> Job<'a> {
    /// `fewer` trials will do if the slowest way must be taken.
    pub fn one_by_one(&self, trials: usize, fewer: usize) -> Outcome<Answer> {
        let answer = self.run::<Remembered>(trials);
        if is_over_budget(&answer) { self.run::<Direct>(fewer) } else { answer }
    }

    fn batch_size(&self) -> usize {
        (BATCH / self.question.plays()).max(1)
    }

    fn run<T: Trials<'a>>(&self, trials: usize) -> Outcome<Answer> {
        let course = course(self.question);
        let size = self.batch_size();
        let batches = trials.div_ceil(size);
        let batch = |way: &mut T, index: usize| {
            way.begin_batch(self, self.dice.fork(index as u64), index == 0);
            let mut answer = Answer::of_no_trials(self.question.probes.len());
            (0..size.min(trials - index * size)).try_for_each(|_| trial(way, &course, &mut answer))?;
            Outcome::Ok(answer)
        };
        let next = AtomicUsize::new(1);
        let work = |mut way: T| {
            let mut done = Vec::new();
            while let Some(index) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < batches) {
                (self.progress)(index * size, trials);
                let answer = batch(&mut way, index).inspect_err(|_| next.store(batches, Ordering::Relaxed))?;
                // Only the first error is told, so batches are joined early unless that could change which it is.
                match done.pop_if(|(_, so_far): &mut (usize, Answer)| so_far.fault.is_some() || answer.fault.is_none())
                {
                    Some((first, so_far)) => done.push((first, so_far.join(answer))),
                    None => done.push((index, answer)),
                }
            }
            Outcome::Ok(done)
        };
        let mut way = T::new(self);
        let first = batch(&mut way, 0)?;
        let mut rest: Vec<_> = with_helpers(batches - 1, || work(way), || work(T::new(self)))?;
        rest.sort_by_key(|(index, _)| *index);
        Ok(rest.into_iter().fold(first, |all, (_, more)| all.join(more)))
    }
}

fn trial<'a>(way: &mut impl Trials<'a>, course: &Course, answer: &mut Answer) -> Outcome<()> {
    way.begin();
    answer.all += UBig::ONE;
    let mut is_over = false;
    let mut play = || {
        for leg in &course.legs {
            let stage = &course.stages[leg.stage];
            for _ in 0..leg.times.unwrap_or(limits::TRIES - 1) {
                if stage.is_again && is_over {
                    break;
                }
                is_over = way.turn(stage)?;
            }
            if leg.times.is_none() && !is_over {
                answer.endless += UBig::ONE;
                return Ok(());
            }
        }
        way.end(answer)
    };
    match play() {
        Err(fault) if fault.kind != FaultKind::Halted => {
            answer.fail(fault, &UBig::ONE);
            Ok(())
        }
        outcome => outcome,
    }
}

/// Runs `own` here, and `help` on each other core, as far as there are `jobs` for them. Gives all that they give.
#[cfg(feature = "threads")]
pub(crate) fn with_helpers<T: Send>(
    jobs: usize,
    own: impl FnOnce() -> Outcome<Vec<T>>,
    help: impl Fn() -> Outcome<Vec<T>> + Sync,
) -> Outcome<Vec<T>> {
    if jobs < 2 {
        return own();
    }
    let mut helped: Vec<_> = (1..rayon::current_num_threads().min(jobs)).map(|_| Ok(Vec::new())).collect();
    let own = rayon::in_place_scope(|scope| {
        helped.iter_mut().for_each(|result| scope.spawn(|_| *result = help()));
        own()
    });
    helped.into_iter().try_fold(own?, |mut all, more| more.map(|more| all.extend(more)).map(|()| all))
}

#[cfg(not(feature = "threads"))]
pub(crate) fn with_helpers<T>(
    _jobs: usize,
    own: impl FnOnce() -> Outcome<Vec<T>>,
    _help: impl Fn() -> Outcome<Vec<T>>,
) -> Outcome<Vec<T>> {
    own()
}
