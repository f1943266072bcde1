//! The log. Each command that changes anything is a turn, which can be undone and redone.

use super::Game;
use crate::engine::{Mark, Undone};
use std::sync::Arc;

/// Where a turn lies in the journal and in the stream of dice.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// The state before it.
    pub mark: Mark,
    pub dice_before: u64,
    pub dice_after: u64,
}

pub(crate) struct Turn {
    pub command: Arc<str>,
    /// What came of it, in one line; `None` if no receipt was made.
    pub told: Option<Box<str>>,
    pub extent: Extent,
}

impl Turn {
    pub fn summary(&self) -> &str {
        self.told.as_deref().filter(|told| !told.is_empty()).unwrap_or(&self.command)
    }
}

#[derive(Default)]
pub(crate) struct History {
    turns: Vec<Turn>,
    /// The last one is the next to be redone.
    undone: Vec<(Turn, Undone)>,
}

impl History {
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    pub fn next_to_redo(&self) -> Option<&Turn> {
        self.undone.last().map(|(turn, _)| turn)
    }

    #[inline]
    pub fn push(&mut self, turn: Turn) {
        self.turns.push(turn);
        self.undone.clear();
    }

    /// `None` if there is no turn to take back.
    pub fn step_back(&mut self, game: &mut Game) -> Option<()> {
        let turn = self.turns.pop()?;
        let undone = game.undo(turn.extent);
        self.undone.push((turn, undone));
        Some(())
    }

    pub fn step_forward(&mut self, game: &mut Game) -> Option<()> {
        let (turn, undone) = self.undone.pop()?;
        game.redo(turn.extent, undone);
        self.turns.push(turn);
        Some(())
    }

    /// Makes one turn, called `command`, of all after the first `kept`. Says whether there were any.
    pub fn fold(&mut self, kept: usize, command: &str, game: &mut Game) -> bool {
        let Some((first, last)) = self.turns.get(kept).zip(self.turns.last()) else { return false };
        let extent = Extent { dice_after: last.extent.dice_after, ..first.extent };
        game.machine.state.compact(extent.mark);
        self.turns.truncate(kept);
        self.turns.push(Turn { command: command.into(), told: None, extent });
        true
    }
}
