//! The tree of a file as written: no name is resolved and no type known.

mod expressions;
mod statements;

pub(crate) use expressions::*;
pub(crate) use statements::*;

use crate::base::source::Span;
use crate::base::value::Word;
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub word: Word,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub text: Arc<str>,
    /// Includes the quotes.
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Declaration {
    Use(RuleSet),
    Rules(RuleSet),
    Include(Text),
    Script(Text),
    System(Block),
    /// More of a system, after `amend`.
    Amendment(Block),
    Variant {
        of: RuleSet,
        block: Block,
    },
    Group(Block),
    Sheet(Sheet),
    Test(Test),
}

impl Declaration {
    /// The system that it names or declares.
    pub fn system(&self) -> Option<Word> {
        match self {
            Self::Use(rules) | Self::Rules(rules) | Self::Variant { of: rules, .. } => Some(rules.system.word),
            Self::System(block) | Self::Amendment(block) => Some(block.name.word),
            _ => None,
        }
    }
}

/// `gurps with skill_costs, power_pools`
#[derive(Clone, Debug)]
pub(crate) struct RuleSet {
    pub system: Name,
    pub variants: Vec<Name>,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub name: Name,
    pub doc: String,
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub(crate) struct Test {
    pub name: Text,
    pub commands: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SheetKind {
    Spell,
    Character,
    Creature,
}

#[derive(Debug)]
pub(crate) struct Sheet {
    pub amends: bool,
    pub kind: SheetKind,
    pub name: Text,
    pub entries: Vec<Entry>,
    /// The whole text of each entry.
    pub written: Vec<Span>,
}

#[derive(Debug)]
pub(crate) enum Entry {
    Setting(Name, Expr),
    Ask(Name, Option<Text>),
    Requires(Expr),
    Choice(Box<Field>),
    Part {
        kind: Name,
        name: Text,
        first: Option<Expr>,
        entries: Vec<Entry>,
    },
    Handler(Box<Handler>),
    /// A field whose value is a row of a table.
    Table(Box<SpellTable>),
    /// Did not parse. Its sheet is excused from having every field.
    Broken,
}

#[derive(Debug)]
pub(crate) struct SpellTable {
    pub field: Name,
    /// Its rows' values, as a formula.
    pub value: Expr,
    /// Its rows' statements.
    pub branching: Branching,
}

/// A hook or a plain effect.
#[derive(Debug)]
pub(crate) struct Handler {
    /// Its heading.
    pub span: Span,
    pub whole: Span,
    pub trigger: Trigger,
    pub body: HandlerBody,
}

#[derive(Debug)]
pub(crate) enum Trigger {
    Events(Vec<Name>),
    Every(Expr),
    /// An event that reaches someone, or a condition.
    When(Expr),
}

#[derive(Debug)]
pub(crate) enum HandlerBody {
    Script(Span),
    Statements(Vec<Statement>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edit {
    Define,
    Replace,
    Adjust,
}

#[derive(Debug)]
pub(crate) struct Member {
    pub edit: Edit,
    pub doc: String,
    pub span: Span,
    pub kind: MemberKind,
}

#[derive(Debug)]
pub(crate) enum MemberKind {
    Rule(Rule),
    Field(Field),
    AddTo(Name, Vec<Term>),
    /// `remove TERM from SUM`, or with a term `replace TERM in SUM: ...`.
    EditTerm {
        term: Name,
        sum: Name,
        with: Option<Box<Term>>,
    },
    Unit(Unit),
    Options {
        condition: Expr,
        reason: Option<Text>,
        members: Vec<Member>,
    },
    Check {
        name: Name,
        condition: Expr,
        refusal: Refusal,
    },
    Step {
        name: Name,
        placement: Option<Placement>,
        condition: Option<Expr>,
        body: Vec<Statement>,
    },
    Procedure(Procedure),
    Action(Action),
    /// `character { ... }` and its like, or `in cast { ... }`.
    Inside(Name, Vec<Member>),
    Part {
        name: Name,
        sort: PartSort,
        members: Vec<Member>,
    },
    Together(Name, Vec<Member>),
    Include(Vec<Name>),
    Group(Block),
    Type(Name, Domain),
    Events(Vec<Event>),
    Show {
        names: Vec<Name>,
        placement: Option<Placement>,
        note: Option<Text>,
        condition: Option<Expr>,
        only_in_quotes: bool,
    },
    Says(Text),
    /// Phrases, and last what to tell someone who types one.
    Hint(Vec<Text>),
    /// A goal, and whether more of it is better.
    Prefer {
        name: Name,
        more: bool,
    },
    Advise(Vec<Name>),
    Status(Text, Expr),
    /// `warn of FIELD when c "text"`.
    Caution(Name, Expr, Text),
    Regain {
        /// `None` for `after TIME of CONDITION`.
        field: Option<Name>,
        every: Expr,
        ceiling: Option<Expr>,
        condition: Option<Expr>,
        then: Vec<Statement>,
    },
    Periodic {
        every: Expr,
        condition: Option<Expr>,
        body: Vec<Statement>,
    },
    WhenEnded(Vec<Statement>),
    Renew(Name, Expr),
    Handler(Handler),
}

#[derive(Debug)]
pub(crate) struct Unit {
    /// The singular, the plural, and any others.
    pub spellings: Vec<Name>,
    pub size: UnitSize,
}

#[derive(Debug)]
pub(crate) enum UnitSize {
    /// It is the first unit of a new measure.
    BaseOf(Name),
    Equals(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartSort {
    Named,
    OfSpell,
    /// Made in play by `start`.
    Started,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub name: Name,
    pub parameters: Option<Vec<Parameter>>,
    pub body: Expr,
}

#[derive(Debug)]
pub(crate) struct Procedure {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub gives: Option<Domain>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub(crate) struct Event {
    pub name: Name,
    pub values: Vec<Parameter>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub name: Name,
    pub domain: Option<Domain>,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: Name,
    pub domain: Domain,
    pub default: Option<Expr>,
    /// `starts at` copies the default once; `=` follows it until the field is written.
    pub starts: bool,
    /// `moves with`: once written, it still shifts by as much as its default does.
    pub moves: bool,
}

impl Field {
    /// `A` and `B`, if it says `starts at A.B`.
    pub fn kept_from(&self) -> Option<(Word, Name)> {
        let ExprKind::Field(base, value) = &self.default.as_ref().filter(|_| self.starts)?.kind else { return None };
        let ExprKind::Name(action) = base.kind else { return None };
        Some((action, *value))
    }
}

#[derive(Debug)]
pub(crate) struct Action {
    pub name: Name,
    pub subject: Subject,
    pub targets: Option<Name>,
    pub like: Option<Name>,
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub(crate) enum Subject {
    Nothing,
    Spell { without: Option<Name> },
    Entry { name: Name, kind: Name },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Placement {
    pub before: bool,
    pub anchor: Name,
}

#[derive(Debug)]
pub(crate) struct Refusal {
    pub message: Text,
    pub help: Option<Text>,
}

#[derive(Debug)]
pub(crate) struct Domain {
    pub span: Span,
    pub alternatives: Vec<Alternative>,
}

#[derive(Debug)]
pub(crate) enum Alternative {
    /// `word duration`: a word, even if a type has that name.
    Word(Name),
    Named(Name),
    /// Follows the name of its type, or stands alone.
    Range(Option<Expr>, Option<Expr>),
    Literal(Expr),
    ListOf(Domain),
    SetOf(Domain),
    BagOf(Domain),
    MapOf(Domain, Domain),
    Structure(Vec<(Name, Domain)>),
}
