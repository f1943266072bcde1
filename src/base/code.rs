//! The families that errors fall into. Users see them as `spell::wrong_unit` and the like.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(not(feature = "terminal"), allow(dead_code, reason = "some arise only with a feature"))]
pub(crate) enum Code {
    Ambiguous,
    AmbiguousDice,
    AmbiguousNumber,
    AmbiguousRoll,
    Arithmetic,
    Barred,
    Campaign,
    Clash,
    Cycle,
    Decision,
    Dice,
    Duplicate,
    Expect,
    File,
    HookFailed,
    HookSyntax,
    HouseRuleOff,
    Import,
    ImpossibleDice,
    ImpossibleRoll,
    Interrupted,
    Limit,
    Misplaced,
    MissingField,
    MissingOption,
    NeverRunning,
    NeverTriggered,
    NewPart,
    NoActor,
    NoExpect,
    NoFile,
    NoName,
    NoOdds,
    NoOrder,
    NoSystem,
    NotAllowed,
    NotConstant,
    NotExact,
    NotRolled,
    NotRunning,
    NotWritable,
    NothingDue,
    NothingToRedo,
    NothingToUndo,
    NothingToWrite,
    OneTarget,
    OtherSystem,
    OutOfRange,
    Refused,
    Reload,
    RuleFailed,
    RulesDisagree,
    Script,
    Shadowed,
    Stalled,
    Syntax,
    Table,
    TableGap,
    SystemWarning,
    TableOverlap,
    TooManyPaths,
    UnknownBook,
    UnknownCharacter,
    UnknownCommand,
    UnknownField,
    UnknownName,
    UnknownOption,
    UnknownPart,
    UnknownSpell,
    UnknownSystem,
    UnknownUnit,
    Unlearnable,
    UnmetRequirement,
    Unused,
    WrongCount,
    WrongType,
    WrongUnit,
}

impl Code {
    /// The text names something that is not declared.
    pub fn is_unknown_name(self) -> bool {
        use Code::*;
        matches!(
            self,
            UnknownBook
                | UnknownCharacter
                | UnknownCommand
                | UnknownField
                | UnknownName
                | UnknownOption
                | UnknownPart
                | UnknownSpell
                | UnknownSystem
        )
    }
}
