//! Keeps the game, its history, its saved text and the conversation in step, as turns are played and taken back.

use crate::base::dice::Shown;
use crate::command::Advice;
use crate::engine::{FaultKind, Outcome};
use crate::game::{Conversation, Game, GameError, History, Last, Operation, Supplies, Turn};
use crate::report::{Deed, Receipt};
use crate::save::SaveLog;
use crate::{query, render};

pub(super) struct Timeline<'a> {
    pub game: &'a mut Game,
    pub history: &'a mut History,
    pub save_log: &'a mut SaveLog,
    pub conversation: &'a mut Conversation,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Back,
    Forward,
}

impl Timeline<'_> {
    /// `command` is what the log keeps.
    pub fn play(&mut self, operation: Operation, supplies: Supplies, command: &str) -> Outcome<Receipt> {
        let transact = |game: &mut Game| game.transact(supplies, |run| query::receipt::perform(run, &operation));
        let committed = match &operation {
            Operation::Act(call) => self.game.in_new_frame(transact).map_err(|mut fault| {
                let lacks_target =
                    self.game.program()[call.action].targets.is_some() && call.targets.items().is_empty();
                if lacks_target && fault.kind == FaultKind::MetNone {
                    fault.problem.set_help(Advice::NameATarget);
                }
                fault
            }),
            _ => transact(self.game),
        }?;
        let (mut receipt, total) = committed.result;
        receipt.unused_rolls = committed.unused_rolls.iter().map(Shown::to_string).collect();
        let receipt = render::worded_receipt(receipt);

        self.history.push(Turn {
            command: command.into(),
            told: Some(render::summary(&receipt).into()),
            extent: committed.extent,
        });
        self.conversation.note_turn();
        match operation {
            Operation::Act(_) => self.conversation.last = Last::Action,
            Operation::Roll { dice, .. } => self.conversation.last = Last::Roll(total, dice.value.ty),
            _ => {}
        }
        Ok(receipt)
    }

    /// Takes back the last turn, or all after the first `kept`.
    pub fn undo(&mut self, kept: Option<usize>) -> Outcome<Deed> {
        let played = self.history.turns().len();
        let kept = kept.unwrap_or(played.saturating_sub(1));
        let first =
            self.history.turns().get(kept).ok_or_else(|| GameError::NothingToUndo { played, kept }.refused())?;
        let deed = Deed::Undo { first: kept + 1, last: played, told: first.summary().into() };
        self.travel(played - kept, Direction::Back).map(|()| deed)
    }

    pub fn redo(&mut self) -> Outcome<Deed> {
        let turn = self.history.next_to_redo().ok_or_else(|| GameError::NothingToRedo.refused())?;
        let deed = Deed::Redo { turn: self.history.turns().len() + 1, told: turn.summary().into() };
        self.travel(1, Direction::Forward).map(|()| deed)
    }

    /// Moves through the history, or not at all if the house rules found there can no longer be used.
    fn travel(&mut self, turns: usize, direction: Direction) -> Outcome<()> {
        self.save_log.catch_up(self.game, self.history);
        self.step(turns, direction);
        if let Err(fault) = self.game.follow_chosen_rules() {
            self.step(turns, if direction == Direction::Back { Direction::Forward } else { Direction::Back });
            return Err(fault);
        }
        self.conversation.failed = None;
        match direction {
            Direction::Back => self.save_log.note_undo(turns),
            Direction::Forward => self.save_log.note_redo(turns),
        }
        Ok(())
    }

    fn step(&mut self, turns: usize, direction: Direction) {
        for _ in 0..turns {
            match direction {
                Direction::Back => {
                    self.history.step_back(self.game);
                    self.conversation.step_back(self.game);
                }
                Direction::Forward => {
                    self.history.step_forward(self.game);
                    self.conversation.step_forward(self.game);
                }
            }
        }
    }

    /// Takes the last turn back for now, so that another can be tried in its place.
    pub fn lift_last_turn(&mut self) {
        self.save_log.catch_up(self.game, self.history);
        self.step(1, Direction::Back);
    }

    pub fn settle_lifted_turn(&mut self, is_replaced: bool) {
        self.conversation.failed = None;
        match is_replaced {
            true => self.save_log.note_undo(1),
            false => self.step(1, Direction::Forward),
        }
    }
}
