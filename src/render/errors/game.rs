//! The errors of `game`.

use crate::base::code::Code;
use crate::base::problem::{ProblemKind, Words};
use crate::game::GameError;

impl ProblemKind for GameError {
    fn words(&self) -> Words {
        match self {
            Self::NoSystem => Words::new(Code::NoSystem, "no magic system is loaded")
                .help("start a file with `use` and the name of a system"),
            Self::NoActor { anyone } => Words::new(Code::NoActor, "nobody is acting").help(match anyone {
                Some(name) => format!("choose with `as NAME`, such as `as {name}`"),
                None => "write a `character \"Name\" { ... }` in one of your files".into(),
            }),
            Self::UnusableRules => Words::new(Code::Clash, "these rules cannot be used"),
            Self::NothingToChange => Words::new(Code::UnknownPart, "there is no such thing to change"),
            Self::NoSuchPart { owner, kind, name } => {
                Words::new(Code::UnknownPart, format!("{owner} has no {kind} called {name}"))
            }
            Self::ClockBackwards { time } => {
                Words::new(Code::OutOfRange, format!("the clock cannot go back, and this is {time}"))
                    .help("`undo` takes back a wait")
            }
            Self::NothingToUndo { played: 0, .. } => Words::new(Code::NothingToUndo, "there is nothing to undo"),
            Self::NothingToUndo { played, kept } => Words::new(
                Code::NothingToUndo,
                format!("the log ends at {played}, so there is nothing after {kept} to undo"),
            ),
            Self::NothingToRedo => Words::new(Code::NothingToRedo, "there is nothing to redo"),
            Self::NoActionToCorrect => Words::new(Code::NothingToRedo, "the last thing in the log is not an action")
                .help("`undo` back to the one that you mean"),
        }
    }
}
