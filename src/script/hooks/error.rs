//! What can go wrong in a hook. `render::errors::script` has the words.

use crate::base::problem::Problem;
use crate::base::value::Word;

/// A mistake that can be found by reading a script, though some are met only in running it.
#[derive(Debug)]
pub(crate) enum ScriptError {
    UnknownInSharedFunction {
        name: String,
    },
    UnknownVariable {
        name: String,
    },
    UnknownFunction {
        name: String,
    },
    UnknownField {
        kind: Word,
        name: String,
    },
    UnknownCreature {
        name: String,
    },
    Barred {
        word: String,
    },
    Closure,
    LongLiteral {
        most: usize,
    },
    TooDeep,
    NotAssignable,
    /// In the parser's own words.
    Unreadable {
        reason: String,
    },
    StatementInSharedScript,
    DuplicateFunction {
        name: String,
    },
    WrongCount {
        name: String,
        takes: usize,
    },
    SwitchOnVariable {
        name: String,
    },
    SwitchOnThing {
        name: String,
    },
    NeverEqual {
        rule: Word,
        text: String,
    },
    /// It reads what only the steps that use it have.
    ProcedureNeedsAction {
        name: Word,
        cause: Problem,
    },
    BadDice {
        text: String,
        cause: Problem,
    },
}

/// For what a hook's author may carry over from the rule language, or from a word processor.
#[derive(Debug)]
pub(crate) enum Habit {
    LogicWords,
    CurlyQuotes,
    BareDice,
}

/// Why a running hook stopped.
#[derive(Debug)]
pub(crate) enum HookError {
    Thrown {
        text: String,
    },
    /// In the interpreter's own words.
    Other {
        text: String,
    },
    /// `call` is the interpreter's signature for it.
    NoOverload {
        call: String,
    },
    FieldOfNothing {
        has_target: bool,
    },
    AssignsCastValue {
        name: String,
    },
    NoCastValue {
        name: String,
    },
    NotWritable {
        field: String,
        owner: String,
    },
    NotAPart {
        name: String,
    },
    NotACharacter {
        name: String,
    },
    NotARunningSpell {
        name: String,
    },
    NotAPlace {
        value: String,
    },
    WrongKind {
        name: String,
        expected: String,
    },
    WrongArgument {
        name: String,
        value: String,
        expected: String,
    },
    WrongEntry {
        key: String,
        value: String,
        expected: String,
    },
    NotInStructure {
        key: String,
        fields: Vec<Word>,
    },
    KeyTwice {
        key: String,
    },
    NoOrder {
        texts: Vec<String>,
    },
    CannotBeKept,
    NeedsDistance,
    NothingToPick,
    BadWeightedRow,
    OverLimit(HookLimit),
}

#[derive(Debug)]
pub(crate) enum HookLimit {
    Operations,
    Calls,
    ValueSize,
    Bytes,
    Nesting,
    Text,
    Summons,
}
