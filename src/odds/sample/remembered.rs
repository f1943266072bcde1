//! Trials that go through the memo, with one path for each roll. Once the tasks have seen their inputs, a play is
//! little more than some look-ups.

use super::{Job, Trials};
use crate::base::dice::Generator;
use crate::base::limits;
use crate::engine::Outcome;
use crate::odds::answer::Answer;
use crate::odds::course::Stage;
use crate::odds::diagram::{Diagrams, Node, RollId};
use crate::odds::figures::Figures;
use crate::odds::graph::slots_kept;
use crate::odds::memo::{LARGEST_MEMO, Memo, Register, Values};
use crate::odds::player::Player;
use dashu_int::UBig;
use std::rc::Rc;

/// What the first batch may spend on each play. At more, the engine alone is quicker.
const WORK_OF_A_PLAY: usize = 400;

pub(in crate::odds) struct Dice {
    generator: Generator,
    /// For each roll, the draws from which its branches after the first are taken.
    bounds: Vec<Box<[u64]>>,
}

impl Dice {
    #[inline]
    pub fn branch(&mut self, roll: RollId, diagrams: &Diagrams) -> usize {
        while self.bounds.len() <= roll.0 as usize {
            self.bounds.push(bounds(diagrams, RollId(self.bounds.len() as u32)));
        }
        let draw = self.generator.draw();
        self.bounds[roll.0 as usize].partition_point(|&bound| bound <= draw)
    }
}

#[cold]
fn bounds(diagrams: &Diagrams, roll: RollId) -> Box<[u64]> {
    let roll = diagrams.roll(roll);
    let mut sum = UBig::ZERO;
    let bound = |weight: &UBig| {
        sum += weight;
        u64::try_from((&sum << 64) / &roll.all).unwrap_or(u64::MAX)
    };
    roll.weights[..roll.weights.len() - 1].iter().map(bound).collect()
}

pub(super) struct Remembered<'a> {
    player: Player<'a>,
    figures: Figures,
    state: Vec<(Register, Node)>,
    values: Values,
}

impl<'a> Trials<'a> for Remembered<'a> {
    fn new(job: &Job<'a>) -> Self {
        let mut memo = Memo::new(job.engine, job.table.copy(), None);
        memo.dice = Some(Dice { generator: Generator::default(), bounds: Vec::new() });
        let mut player = Player::new(memo, Rc::new(job.question.clone()), false);
        let figures = Figures::new(&mut player.memo, job.question);
        Self { player, figures, state: Vec::new(), values: Values::default() }
    }

    fn begin_batch(&mut self, job: &Job<'a>, generator: Generator, is_first: bool) {
        if self.player.memo.size() > LARGEST_MEMO {
            *self = Self::new(job);
        }
        let memo = &mut self.player.memo;
        memo.diagrams.budget.left = match is_first {
            true => WORK_OF_A_PLAY * job.batch_size() * job.question.plays(),
            false => 4 * limits::ODDS_WORK,
        };
        if let Some(dice) = &mut memo.dice {
            dice.generator = generator;
        }
    }

    fn begin(&mut self) {
        self.state.clear();
    }

    #[inline]
    fn turn(&mut self, stage: &Stage) -> Outcome<bool> {
        let Self { player, state, values, .. } = self;
        player.memo.diagrams.budget.spend(player.memo.registers.len() / 16)?;
        player.memo.load(state, values);
        let failure = player.turn(stage, values)?;
        let memo = &player.memo;
        if failure != Node::YES {
            memo.diagrams.leaves.outcome(failure)?;
        }
        state.clear();
        slots_kept(player, stage, values, state);
        let changed = memo.places.variables.iter().filter(|variable| values[variable.now] != variable.start);
        state.extend(changed.map(|variable| (variable.now, values[variable.now])));
        memo.tidy(state);
        Ok(values[Register::LEFT_LOOP] == Node::YES)
    }

    fn end(&mut self, answer: &mut Answer) -> Outcome<()> {
        let with_fields = self.player.question.with_fields;
        self.player.memo.load(&self.state, &mut self.values);
        self.figures.count(&mut self.player.memo, &mut self.values, with_fields, &UBig::ONE, answer)
    }
}
