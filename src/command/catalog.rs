//! Every command. To add one: give it a [`Verb`], a [`Command`] and an arm of [`Verb::parse`]. The compiler then asks
//! for its handler in `table/dispatch.rs` and its help in `render/commands.rs`.

use super::error::Wanted;
use super::line::Line;
use super::parse::{Expected, Parser, arguments, play, question, reading, roster};
use super::tree::{
    ActionLine, AddLine, AdviseLine, CompareLine, EndLine, LogLine, Name, OddsLine, PartLine, RemoveLine, ResetLine,
    RollLine, Search, SetLine, WaitLine, WriteLine,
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
    #[strum(to_string = "show", serialize = "who", serialize = "status", serialize = "look")]
    Show,
    Spells,
    Learn,
    Wait,
    Rest,
    End,
    Roll,
    Set,
    Reset,
    Add,
    Remove,
    Give,
    Take,
    Rules,
    Write,
    Note,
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
    Give(PartLine),
    Take(PartLine),
    Reset(ResetLine),
    Note(String),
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

    /// The command that does what someone who types this word is likely to want.
    pub fn meant_by(word: &str) -> Option<Self> {
        Some(match &*word.to_lowercase() {
            "list" | "ls" | "party" | "table" | "sheet" | "stats" | "info" | "view" | "state" | "time" | "clock" => {
                Self::Show
            }
            "search" | "find" | "spellbook" | "known" => Self::Spells,
            "be" | "switch" | "select" | "choose" | "play" | "use" => Self::As,
            "spawn" | "summon" | "new" | "create" => Self::Add,
            "kill" | "delete" | "dismiss" | "rm" => Self::Remove,
            "dispel" | "stop" | "drop" | "cancel" | "clear" => Self::End,
            "next" | "turn" | "round" | "pass" | "skip" | "tick" | "advance" => Self::Wait,
            "sleep" | "camp" => Self::Rest,
            "edit" | "change" | "move" => Self::Set,
            "restore" | "refresh" => Self::Reset,
            "equip" | "teach" => Self::Give,
            "history" | "save" | "export" => Self::Log,
            "back" | "oops" => Self::Undo,
            "chance" | "probability" => Self::Odds,
            "explain" => Self::Why,
            "r" | "dice" => Self::Roll,
            _ => return None,
        })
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
            Self::Reset => Command::Reset(play::reset(parser, rest)?),
            Self::Add => Command::Add(roster::add(parser, rest)?),
            Self::Remove => Command::Remove(roster::remove(parser, rest)?),
            Self::Give => Command::Give(roster::part(parser, rest)?),
            Self::Take => Command::Take(roster::part(parser, rest)?),
            Self::Note => Command::Note(parser.all_after(&verb)?),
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
