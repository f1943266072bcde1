//! A question being answered, perhaps many times over as its options or the table are varied.

use super::Progress;
use super::answer::Answer;
use super::budget::is_over_budget;
use super::diagram::Node;
use super::dice::plain_roll;
use super::exact::{Exact, Routes};
use super::figures::Figures;
use super::memo::{LARGEST_MEMO, Memo, Place, Register, Slots};
use super::player::Player;
use super::question::Question;
use super::sample::{self, Job};
use crate::base::limits;
use crate::engine::{Call, Engine, Machine, Outcome, Run, Stored};
use crate::ir::Program;
use std::rc::Rc;

/// What it costs to play one trial's play alone. Taking trials together is tried only while it costs less.
const WORK_OF_A_PLAY: usize = 30;

/// All that has been learned of a question.
struct Learned<'a> {
    player: Player<'a>,
    figures: Figures,
    routes: Routes,
}

pub(crate) struct Explorer<'a> {
    engine: &'a Engine,
    /// The memo has the machine meanwhile.
    home: &'a mut Machine,
    learned: Option<Learned<'a>>,
    /// The fields of new records that are known to be read.
    read: Slots,
    question: Rc<Question>,
    varies_options: bool,
    supposed: Vec<(Place, Stored)>,
    work: usize,
}

fn write(fields: &[(Place, Stored)], machine: &mut Machine) {
    for (place, stored) in fields {
        machine.state.set(place.record, place.slot, stored.clone(), Default::default());
    }
}

impl Drop for Explorer<'_> {
    fn drop(&mut self) {
        self.forget();
    }
}

impl<'a> Explorer<'a> {
    pub fn new(engine: &'a Engine, machine: &'a mut Machine, question: Question) -> Self {
        let question = Rc::new(question);
        let (read, supposed) = (Slots::default(), Vec::new());
        Self { engine, home: machine, learned: None, read, question, varies_options: false, supposed, work: 0 }
    }

    pub fn question(&self) -> &Question {
        &self.question
    }

    pub fn into_question(mut self) -> Question {
        self.forget();
        Rc::unwrap_or_clone(std::mem::replace(&mut self.question, Rc::new(Question::new(Vec::new(), 0))))
    }

    /// How much exact odds have cost so far.
    pub fn work(&self) -> usize {
        self.work
    }

    /// The calls, for their options to be varied.
    pub fn calls(&mut self) -> impl Iterator<Item = &mut Call> {
        self.varies_options = true;
        Rc::make_mut(&mut self.question).calls_mut()
    }

    /// For reading the table as it stands.
    pub fn run(&mut self) -> Run<'_> {
        Run::new(self.engine, self.machine())
    }

    pub fn program(&self) -> &'a Program {
        &self.engine.program
    }

    /// Reads the table that answers start from.
    pub fn as_supposed<T>(&mut self, read: impl FnOnce(&mut Run) -> T) -> T {
        let supposed = std::mem::take(&mut self.supposed);
        let mut run = self.run();
        let mark = run.state().mark();
        write(&supposed, run.machine);
        let result = read(&mut run);
        run.machine.state.roll_back(mark);
        self.supposed = supposed;
        result
    }

    fn machine(&mut self) -> &mut Machine {
        self.learned.as_mut().map_or(&mut *self.home, |learned| &mut learned.player.memo.machine)
    }

    /// Later answers start from the table as `change` leaves it. It may write fields, and nothing else.
    pub fn suppose(&mut self, change: impl FnOnce(&mut Run) -> Outcome<()>) -> Outcome<()> {
        let mut run = self.run();
        let mark = run.state().mark();
        let outcome = change(&mut run);
        let state = &mut run.machine.state;
        let changes = state.journal[mark.changes..].iter().map(|change| (change.record, change.slot as usize));
        let supposed =
            changes.map(|(record, slot)| (Place { record, slot }, state.stored(record, slot).clone())).collect();
        state.roll_back(mark);
        self.supposed = supposed;
        outcome
    }

    /// Past `limits::ODDS_WORK` it gives up; see [`is_over_budget`].
    pub fn exact(&mut self, progress: Progress) -> Outcome<Answer> {
        if self.supposed.is_empty()
            && self.learned.is_none()
            && let Some(answer) = plain_roll(self.engine, self.home, &self.question)?
        {
            return Ok(answer);
        }
        self.within(limits::ODDS_WORK, |Learned { player, figures, routes }, start| {
            Exact { player, figures, routes, start, progress }.answer()
        })
    }

    /// So many trials, and no fewer.
    pub fn simulate(&mut self, trials: usize, progress: Progress) -> Outcome<Answer> {
        let alone = trials.saturating_mul(self.question.plays()).saturating_mul(WORK_OF_A_PLAY);
        // How far it gets must not depend on what was asked before.
        self.forget();
        let together = self.within(alone.clamp(100_000, limits::ODDS_WORK / 2), |learned, start| {
            sample::by_counts(&mut learned.player, &mut learned.figures, start, trials, progress)
        });
        if is_over_budget(&together) { self.one_by_one(trials, trials, progress) } else { together }
    }

    /// `fewer` trials will do if each is slow.
    pub fn one_by_one(&mut self, trials: usize, fewer: usize, progress: Progress) -> Outcome<Answer> {
        self.forget();
        let mut table = self.home.copy();
        write(&self.supposed, &mut table);
        let dice = &self.home.dice.generator;
        Job { engine: self.engine, question: &self.question, table: &table, dice, progress }.one_by_one(trials, fewer)
    }

    fn forget(&mut self) {
        if let Some(Learned { player: Player { mut memo, .. }, .. }) = self.learned.take() {
            *self.home = memo.take_machine();
            self.read = memo.pool.read.unwrap_or_default();
        }
    }

    fn within(
        &mut self,
        mut budget: usize,
        mut work: impl FnMut(&mut Learned<'a>, &[(Register, Node)]) -> Outcome<Answer>,
    ) -> Outcome<Answer> {
        let question = self.question.clone();
        let still_serves = |Learned { player, .. }: &mut Learned| {
            player.memo.size() < LARGEST_MEMO
                && (Rc::ptr_eq(&player.question, &question) || player.vary(question.clone()))
        };
        if !self.learned.as_mut().is_some_and(still_serves) {
            self.forget();
        }
        loop {
            let learned = self.learned.get_or_insert_with(|| {
                let memo = Memo::new(self.engine, std::mem::take(self.home), Some(std::mem::take(&mut self.read)));
                let mut player = Player::new(memo, question.clone(), self.varies_options);
                Learned { figures: Figures::new(&mut player.memo, &question), player, routes: Routes::default() }
            });
            let memo = &mut learned.player.memo;
            memo.diagrams.budget.left = budget;
            let start: Vec<_> =
                self.supposed.iter().map(|(place, stored)| memo.entry(*place, stored.clone())).collect();
            let answer = work(learned, &start);
            let memo = &learned.player.memo;
            self.work += budget.saturating_sub(memo.diagrams.budget.left);
            if !memo.pool.is_stale {
                return answer;
            }
            budget = memo.diagrams.budget.left;
            self.forget();
        }
    }
}
