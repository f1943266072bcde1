//! What can be wrong with a command.

use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;
use crate::engine::Fault;
use crate::report::RecordName;
use std::sync::Arc;

type Text = Arc<str>;

#[derive(Debug)]
pub(crate) enum CommandError {
    // Its shape.
    LeftOver,
    Lacks(Wanted),
    NotASetting,
    GivenTwice {
        name: Text,
    },
    ClauseTwice {
        keyword: &'static str,
    },
    OnlyHooksOption,
    SetWithoutSign,
    UndoShape,
    NoTrials,
    RollsInOdds,
    NothingToCompare,
    DashedRange {
        low: String,
        high: String,
    },
    GoalWithoutDirection,

    // Its names.
    UnknownCommand {
        verb: Text,
        example: &'static str,
        is_a_command: bool,
    },
    OtherSystemsAction {
        verb: Text,
        system: Word,
        actor: Text,
    },
    /// `with` are the house rules to choose for it to be on.
    HouseRuleOff {
        name: Word,
        house_rule: Word,
        system: Word,
        with: Vec<Word>,
    },
    UnknownSpell {
        name: Text,
    },
    OtherSystemsSpell {
        name: Text,
        its_system: Word,
        own_system: Word,
    },
    AfterSpell {
        spell: Text,
    },
    NotTaken {
        action: Word,
    },
    /// `choices` are the spell's own.
    NotAChoice {
        spell: Text,
        action: Word,
        choices: Vec<Word>,
    },
    AfterName {
        name: Text,
        rest: Text,
    },
    /// `line` is what follows the name, as an action; `hint` is their system's for it.
    StartsWithName {
        name: Text,
        line: Option<String>,
        hint: Option<Text>,
    },
    SeveralGroups {
        typed: Text,
        groups: Vec<Vec<String>>,
    },
    UnknownCharacter {
        name: Text,
    },
    UnknownCreature {
        name: Text,
    },
    NamedTwice {
        name: Text,
    },
    ForeignTarget {
        name: Text,
        its_system: Word,
        own_system: Word,
    },
    UnknownOption {
        action: Word,
        option: Text,
    },
    NeverAsked {
        name: Word,
    },
    WhoseDecision {
        name: Word,
        example: Option<Text>,
    },
    OptionOfOtherSpells {
        option: Word,
    },
    UnknownPart {
        owner: Text,
        kind: Word,
        name: Text,
    },
    WrongKind {
        kind: Word,
    },
    UnknownField {
        kind: Word,
        field: Text,
    },
    UnknownSystem {
        name: Word,
    },
    UnknownHouseRule {
        system: Word,
        name: Word,
    },
    NothingCalled {
        name: Text,
    },
    NoHelpOn {
        topic: Word,
    },
    NotRunning(Box<Sought>),
    SeveralRunning {
        records: Vec<RecordName>,
    },
    NoneToAdd,
    SeveralFit {
        typed: Text,
        names: Vec<String>,
    },
    /// A value that any of `options` would take.
    Unnamed {
        typed: Text,
        options: Vec<Word>,
    },
    /// A word for what a command does.
    OtherWord {
        verb: Text,
        meant: super::Verb,
    },
    /// A phrase that a system has a `hint` for.
    Hinted {
        phrase: Text,
        hint: Text,
    },
    NameTaken {
        name: Text,
    },
    WhichSystem {
        name: Text,
        systems: Vec<Word>,
    },
    UnknownKindOfPart {
        name: Text,
        kinds: Vec<Word>,
    },
    TakesAll,
    /// Each roll has what it is for, and whom it is about.
    RollsWouldMove {
        position: usize,
        was: (String, Option<String>),
        is: (String, Option<String>),
    },
    HouseRuleNeeded {
        name: Word,
    },

    // Its question.
    TooManyPlays,
    TooManyTrials,
    TooManyPoints,
    /// It needs an action's values together with the table as a later step leaves it.
    ValuesLeftBehind,
    LimitWithoutUntil,
    QuestionsAndRules,
    NotArithmeticOnFigures,
    NotAMeasure {
        written: String,
    },
    NoMeasure,
    NoGoal,
    NoValues {
        name: Text,
    },
    UnlikeAlternatives,
    AdviceOnSequence,
}

/// The running spell or record that a command asked for.
#[derive(Debug)]
pub(crate) struct Sought {
    pub owner: Option<Text>,
    /// `None` for a running spell.
    pub kind: Option<Word>,
    pub name: Option<Text>,
    pub number: Option<usize>,
    pub targets: Vec<Text>,
}

/// What a command needs, and lacks.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wanted {
    Action,
    Character,
    Creature,
    Spell,
    SpellName,
    File,
    Dice,
    Rolls,
    Time,
    Place,
    Value,
    Values,
    Expression,
    Explained,
    Condition,
    Expectation,
    Probe,
    Measure,
    Goal,
    Sweep,
    NewName,
    Part,
    Reset,
    Note,
}

/// Help that only the command around an error can give.
#[derive(Debug)]
pub(crate) enum Advice {
    RollsComeLast,
    Hinted {
        hint: Text,
    },
    /// The running spells of others, each with its owner and the line that they could type.
    OthersRunning {
        spells: Vec<(RecordName, Text, Option<String>)>,
    },
    QuoteANewName {
        name: Text,
    },
    NameATarget,
    AddThem {
        name: Text,
    },
    ItIsAHouseRule {
        system: Word,
        name: Word,
    },
    ActionValuesAreGone,
    NoActionBefore,
    GiveOrVary {
        choice: Word,
    },
    RefusalNotExpected,
}

impl CommandError {
    pub fn at(self, span: Span) -> Problem {
        Problem::of(self).at(span)
    }

    /// It was understood, and turned down.
    pub fn refused(self) -> Box<Fault> {
        Fault::refused(Problem::of(self))
    }
}
