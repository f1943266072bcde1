//! A table to and from text.

use super::Table;
use crate::library::Library;
use crate::query;
use crate::render;
use crate::report::{OpenError, Recap, View};
use crate::save::{self, Opened};

/// How many turns a recap shows.
const RECENT: usize = 3;

impl Table {
    /// The whole game as text, for [`Table::open`].
    pub fn save(&mut self) -> &str {
        self.save_log.catch_up(&mut self.game, &self.history);
        self.save_log.text()
    }

    /// What to add to the end of the text that was last handed over, to bring it up to date.
    pub fn take_unsaved(&mut self) -> &str {
        self.save_log.catch_up(&mut self.game, &self.history);
        self.save_log.take_unsaved()
    }

    /// Goes on with a game from [`Table::save`], under a library that may have been edited since.
    pub fn open(library: &Library, text: &str) -> Result<(Self, Recap), OpenError> {
        let Opened { game, history, save_log, missing, notices, whole_bytes } = save::open(library, text)?;
        let recap = Recap {
            turns: history.turns().len(),
            recent: render::page(View::Log(query::state::log(&history, Some(RECENT)))),
            missing: missing.iter().map(render::lost).collect(),
            notices,
            whole_bytes,
        };
        Ok((Self::resuming(save_log, game, history), recap))
    }

    /// Records the paths of the party's files, with the next turn.
    #[cfg(feature = "terminal")]
    pub(crate) fn set_party(&mut self, paths: Vec<String>) {
        self.save_log.set_party(paths);
    }

    #[cfg(feature = "terminal")]
    pub(crate) fn party(&self) -> Option<&[String]> {
        self.save_log.party()
    }
}
