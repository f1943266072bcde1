//! What the next command may refer back to. None of it is saved.

use super::Game;
use crate::base::value::Value;
use crate::engine::Frame;
use crate::ir::{Expr, Type};
use crate::odds::{Answer, Question};
use std::sync::Arc;

/// What `expect` and `why` read first.
#[derive(Clone, Default)]
pub(crate) enum Last {
    #[default]
    Nothing,
    /// Its values are in the game's frame.
    Action,
    Roll(Value, Type),
    Odds(Arc<Asked>),
}

/// The last `odds` or `simulate`, kept so that `expect` can ask more of it.
pub(crate) struct Asked {
    pub question: Question,
    /// The type of its total, if it ends with a roll.
    pub total: Option<Type>,
    /// Each probe as it was asked for, so that `expect` can find its tally.
    pub probes: Vec<Expr>,
    pub answer: Answer,
}

#[derive(Default)]
pub(crate) struct Conversation {
    pub last: Last,
    pub was_refused: bool,
    /// An action that did not go through, if nothing has happened since.
    pub failed: Option<Arc<str>>,
    /// What was last after each undone turn, so that `redo` brings it back.
    undone: Vec<(Last, Frame)>,
}

impl Conversation {
    /// The table has moved on.
    #[inline]
    pub fn note_turn(&mut self) {
        self.failed = None;
        self.undone.clear();
        // A new question about the odds is worked out from the table, so they hold only while that stands still.
        if matches!(self.last, Last::Odds(_)) {
            self.last = Last::Nothing;
        }
    }

    pub fn step_back(&mut self, game: &mut Game) {
        let last = std::mem::take(&mut self.last);
        self.undone.push((last, game.replace_frame(Frame::default())));
    }

    pub fn step_forward(&mut self, game: &mut Game) {
        let (last, frame) = self.undone.pop().unwrap_or_default();
        self.last = last;
        game.replace_frame(frame);
    }
}
