//! Every command. To add one: give it a [`Verb`], a [`Command`] and an arm of [`Verb::parse`]. The compiler then asks
//! for its handler in `table/dispatch.rs` and its help in `render/commands.rs`.

use super::error::Wanted;
use super::line::Line;
use super::parse::{Expected, Parser, arguments, play, question, reading};
use super::tree::{
    ActionLine, AddLine, AdviseLine, CompareLine, EndLine, LogLine, Name, OddsLine, RemoveLine, RollLine, Search,
    SetLine, WaitLine, WriteLine,
};
use crate::base::problem::Problem;
use crate::syntax::ast::{Expr, RuleSet};

/// A word that starts a command, in the order of `help`. A system's action may take the same name, and the command is
/// then typed with a `/` before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Verb {
    As,
    Quote,
    Why,
    Again,
    Odds,
    Simulate,
    Compare,
    Advise,
    Show,
    Spells,
    Learn,
    Wait,
    Rest,
    End,
    Roll,
    Set,
    Add,
    Remove,
    Rules,
    Write,
    Log,
    Undo,
    Redo,
    Reload,
    Expect,
    #[strum(to_string = "help", serialize = "?")]
    Help,
    #[strum(to_string = "quit", serialize = "exit")]
    Quit,
}

/// A command whose shape is known, and whose names are still text.
pub(crate) enum Command {
    /// An empty line.
    Nothing,
    /// An action of the system, or a word that is no command.
    Act(ActionLine),
    As(Name),
    /// An action, or a design for a part.
    Quote(ActionLine),
    Why {
        value: Expr,
        is_full: bool,
    },
    /// Its targets, options and rolls are corrections.
    Again(ActionLine),
    Odds(OddsLine),
    Compare(CompareLine),
    Advise(AdviseLine),
    ShowTable {
        is_all: bool,
    },
    /// A name, or else an expression.
    Show(Name),
    Spells(Search),
    Learn(Name),
    Wait(WaitLine),
    End(EndLine),
    Roll(RollLine),
    Set(SetLine),
    Add(AddLine),
    Remove(RemoveLine),
    ListRules,
    ChooseRules(RuleSet),
    Write(WriteLine),
    Log(LogLine),
    /// With a number, back to that turn.
    Undo(Option<usize>),
    Redo,
    Reload,
    Expect(Expr),
    ExpectRefused(crate::base::source::Span),
    Help(Option<Name>),
    Quit,
}

impl Verb {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as strum::IntoEnumIterator>::iter()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// `rest` is what follows the verb. Whatever the parser is asked for at the end of it becomes completion.
    pub(super) fn parse(self, parser: &Parser, verb: Name, rest: Line) -> Result<Command, Problem> {
        Ok(match self {
            Self::As => Command::As(parser.name(rest, Wanted::Character, Expected::Character)?),
            Self::Quote => Command::Quote(arguments::action(parser, rest, true)?),
            Self::Why => reading::why(parser, rest)?,
            Self::Again => Command::Again(arguments::corrections(parser, verb, rest)?),
            Self::Odds => Command::Odds(question::odds(parser, rest, None)?),
            Self::Simulate => Command::Odds(question::simulation(parser, rest)?),
            Self::Compare => Command::Compare(question::comparison(parser, rest)?),
            Self::Advise => Command::Advise(question::advice(parser, rest)?),
            Self::Show => reading::show(parser, rest),
            Self::Spells => Command::Spells(reading::search(parser, rest)?),
            Self::Learn => Command::Learn(parser.name(rest, Wanted::Spell, Expected::Spell)?),
            Self::Wait | Self::Rest => Command::Wait(play::wait(parser, rest, self == Self::Rest)?),
            Self::End => Command::End(play::end(parser, rest)?),
            Self::Roll => Command::Roll(play::roll(parser, rest)?),
            Self::Set => Command::Set(play::set(parser, rest)?),
            Self::Add => Command::Add(play::add(parser, rest)?),
            Self::Remove => Command::Remove(play::remove(parser, rest)?),
            Self::Rules => play::rule_set(parser, rest)?.map_or(Command::ListRules, Command::ChooseRules),
            Self::Write => Command::Write(reading::write(parser, rest)?),
            Self::Log => Command::Log(reading::log(parser, rest)?),
            Self::Undo => Command::Undo(play::undo(rest)?),
            Self::Redo => rest.nothing().map(|()| Command::Redo)?,
            Self::Reload => rest.nothing().map(|()| Command::Reload)?,
            Self::Expect => reading::expect(parser, rest)?,
            Self::Help => Command::Help(parser.optional_name(rest, Expected::HelpTopic)),
            Self::Quit => rest.nothing().map(|()| Command::Quit)?,
        })
    }
}

#[cfg(feature = "terminal")]
impl Command {
    /// The actions that it names, in order.
    pub fn actions(&self) -> Vec<&ActionLine> {
        match self {
            Self::Act(action) | Self::Quote(action) | Self::Again(action) => vec![action],
            Self::Odds(OddsLine { sequence, .. })
            | Self::Compare(CompareLine { sequence, .. })
            | Self::Advise(AdviseLine { sequence, .. }) => sequence.actions().collect(),
            _ => Vec::new(),
        }
    }
}
