//! The parts of a parsed command.

use crate::base::dice::Shown;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Word};
use crate::report::Datum;
use crate::syntax::ast::{Expr, RuleSet};
use std::sync::Arc;

/// One or more words that name something. One that a program built has no place.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// Without quotes.
    pub text: Arc<str>,
    pub span: Span,
    pub is_quoted: bool,
}

impl Name {
    pub fn built(text: &str) -> Self {
        Self { text: text.into(), span: Span::NOWHERE, is_quoted: true }
    }

    pub fn word(&self) -> Word {
        Word::new(&self.text)
    }
}

/// `ACTION [SUBJECT] [on TARGET, ...] [option=value ...] [rolled ROLL, ...]`
#[derive(Clone, Debug)]
pub(crate) struct ActionLine {
    pub verb: Name,
    pub subject: Option<Name>,
    pub targets: Vec<Name>,
    pub settings: Vec<Setting>,
    /// Values that were typed without their options' names.
    pub unnamed: Vec<Name>,
    pub rolls: Rolls,
    /// All but the rolls. A further option goes at its end.
    pub span: Span,
    /// Why what follows the verb could not be read. It waits, because an unknown verb is the better news.
    pub unreadable: Option<Problem>,
}

impl ActionLine {
    pub fn bare(verb: Name) -> Self {
        Self {
            span: verb.span,
            verb,
            subject: None,
            targets: Vec::new(),
            settings: Vec::new(),
            unnamed: Vec::new(),
            rolls: Rolls::default(),
            unreadable: None,
        }
    }
}

/// `name=value`
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    /// For a decision of someone else's, all of `Rival.counter`.
    pub name: Name,
    pub value: Given,
}

/// An option's value. Only its type can say how it is to be read.
#[derive(Clone, Debug)]
pub(crate) enum Given {
    Typed(Name),
    Built(Datum),
}

/// What real dice showed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rolls {
    pub shown: Vec<Shown>,
    /// What follows `rolled`.
    pub span: Option<Span>,
}

/// What may follow any command that changes the table, for whatever it sets off.
#[derive(Default)]
pub(crate) struct Supplied {
    pub answers: Vec<Setting>,
    pub rolls: Rolls,
}

pub(crate) struct WaitLine {
    pub time: Option<Expr>,
    pub is_rest: bool,
    pub supplied: Supplied,
}

pub(crate) struct EndLine {
    /// Every running spell that fits, and not the only one.
    pub is_all: bool,
    pub subject: Option<Name>,
    pub targets: Vec<Name>,
    pub with_hooks: bool,
    pub supplied: Supplied,
}

pub(crate) struct RollLine {
    pub dice: Expr,
    /// Without the label after a `#`.
    pub span: Span,
    pub rolls: Rolls,
}

pub(crate) struct SetLine {
    pub place: Expr,
    pub operator: Option<Arithmetic>,
    pub value: Expr,
    pub supplied: Supplied,
}

pub(crate) struct AddLine {
    pub count: usize,
    pub creature: Name,
    /// What follows `as`.
    pub name: Option<Name>,
    pub fields: Vec<Setting>,
    pub supplied: Supplied,
}

pub(crate) struct RemoveLine {
    pub leaving: Vec<Name>,
    pub with_hooks: bool,
    pub supplied: Supplied,
}

/// `give` or `take`.
pub(crate) struct PartLine {
    pub owner: Name,
    pub kind: Name,
    pub name: Name,
    /// A figure after the name, for its first field.
    pub first: Option<Name>,
    pub fields: Vec<Setting>,
    pub supplied: Supplied,
}

pub(crate) struct ResetLine {
    /// A field, or else a character.
    pub place: Expr,
    pub name: Name,
    pub supplied: Supplied,
}

/// `spells [all] [ready] [WORD ...] [field=value ...]`
pub(crate) struct Search {
    pub is_all: bool,
    pub only_ready: bool,
    pub words: Vec<Arc<str>>,
    pub filters: Vec<(Name, Name)>,
}

pub(crate) struct WriteLine {
    pub name: Name,
    pub file: Option<Name>,
}

pub(crate) struct LogLine {
    /// `None` for the usual few.
    pub count: Option<usize>,
    pub file: Option<Name>,
}

/// `[N rounds of] STEP [then STEP ...]`
pub(crate) struct Sequence {
    pub rounds: usize,
    pub steps: Vec<Step>,
    pub span: Span,
}

#[cfg(feature = "terminal")]
impl Sequence {
    pub fn actions(&self) -> impl Iterator<Item = &ActionLine> {
        self.steps.iter().filter_map(|step| match &step.doing {
            Doing::Act(action) => Some(&**action),
            _ => None,
        })
    }
}

pub(crate) struct Step {
    /// `None` for an `until` with no limit.
    pub times: Option<usize>,
    /// Who acts, if not the table's actor.
    pub actor: Option<Name>,
    pub doing: Doing,
    pub condition: Option<Expr>,
    pub until: Option<Expr>,
}

pub(crate) enum Doing {
    Act(Box<ActionLine>),
    Roll(Expr),
    Wait { time: Expr, is_rest: bool },
}

/// `odds`, or with `trials`, `simulate`.
pub(crate) struct OddsLine {
    pub sequence: Sequence,
    pub trials: Option<usize>,
    /// Empty for the usual ones.
    pub probes: Vec<Expr>,
    pub wants_fractions: bool,
    pub file: Option<Name>,
}

pub(crate) struct CompareLine {
    pub sequence: Sequence,
    pub alternatives: Vec<Alternative>,
    pub sweeps: Vec<Sweep>,
    /// Empty for what the action prefers.
    pub measures: Vec<Expr>,
    pub file: Option<Name>,
}

#[derive(Default)]
pub(crate) struct Alternative {
    /// `None` for the game as it stands.
    pub span: Option<Span>,
    /// In the place of the comparison's own.
    pub sequence: Option<Sequence>,
    pub rules: Option<RuleSet>,
    /// A house rule to switch on or off, with the others as they stand.
    pub switched: Option<(Name, bool)>,
    pub settings: Vec<Setting>,
}

/// `over NAME`, with or without its values.
pub(crate) struct Sweep {
    pub name: Name,
    pub values: Swept,
}

pub(crate) enum Swept {
    All,
    Range(Expr, Expr),
    Listed(Vec<Expr>),
}

pub(crate) struct AdviseLine {
    pub sequence: Sequence,
    /// Empty for what the action prefers.
    pub goals: Vec<Goal>,
    pub conditions: Vec<Expr>,
    pub varied: Option<Vec<Name>>,
}

pub(crate) struct Goal {
    pub measure: Expr,
    pub more_is_better: bool,
}
