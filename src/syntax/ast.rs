//! The tree of a file as written: no name is resolved and no type known.

use crate::base::dice;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Comparison, Quantifier, Value, Word};
use std::sync::{Arc, OnceLock};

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

#[derive(Debug)]
pub(crate) struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

impl Statement {
    /// The values that it names.
    pub fn names(&self) -> &[Name] {
        match &self.kind {
            StatementKind::Let(names, _) => names,
            StatementKind::Var(name, ..) => std::slice::from_ref(name),
            StatementKind::Ask(ask) => std::slice::from_ref(&ask.name),
            _ => &[],
        }
    }

    pub fn giving(&self) -> Option<&Giving> {
        match &self.kind {
            StatementKind::Let(_, giving)
            | StatementKind::Var(_, _, giving)
            | StatementKind::Do(giving)
            | StatementKind::Assign { value: giving, .. } => Some(giving),
            StatementKind::Return(giving) => giving.as_ref(),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Let(Vec<Name>, Giving),
    Var(Name, Option<Domain>, Giving),
    Ask(Box<Ask>),
    Return(Option<Giving>),
    /// Its value is said, if it is a table's.
    Do(Giving),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(Generator, Option<Expr>, Vec<Statement>),
    Repeat {
        times: Expr,
        condition: Option<Expr>,
        body: Vec<Statement>,
    },
    Start {
        place: Expr,
        on: Option<Expr>,
        lasting: Option<Expr>,
        entries: Vec<Entry>,
    },
    AddPart(Expr, Vec<Entry>),
    End(Expr),
    Fire {
        event: Name,
        values: Vec<Expr>,
        on: Option<Expr>,
    },
    Say(Expr),
    Refuse(Refusal),
    Offer {
        action: Name,
        goal: Name,
    },
    Assign {
        place: Expr,
        operator: Option<Arithmetic>,
        value: Giving,
        mode: AssignMode,
    },
    Call(Name, Vec<Expr>),
}

#[derive(Debug)]
pub(crate) struct Ask {
    pub name: Name,
    pub who: Option<Expr>,
    pub domain: Domain,
    pub question: Option<Text>,
    pub default: Expr,
}

/// What stands after the `=` of a statement. Unlike an expression, it may change things.
#[derive(Debug)]
pub(crate) enum Giving {
    /// A formula, or the call of a procedure.
    Value(Expr),
    Draw(Box<Draw>),
    /// A table of the spell.
    Follow(Expr),
    Branching(Box<Branching>),
}

#[derive(Debug)]
pub(crate) struct Draw {
    pub span: Span,
    /// With none, it gives one thing and not a bag.
    pub count: Option<Expr>,
    pub from: Expr,
}

/// `cases KEY { ... }` or `pick { ... }`, whose rows may have statements.
#[derive(Debug)]
pub(crate) struct Branching {
    pub span: Span,
    /// `None` for `pick`, whose rows start with their weights.
    pub key: Option<Expr>,
    pub rows: Vec<Branch>,
}

#[derive(Debug)]
pub(crate) struct Branch {
    /// Its one cell is `none` if it has only statements.
    pub row: Row,
    pub body: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Literal(Value),
    Text(Text),
    Name(Word),
    Dice(Box<Dice>),
    /// `{1d8, 1d6}kh1`
    KeptTotals(dice::Keep, Vec<Expr>),
    List(Vec<Expr>),
    /// `[key: value]`: a map, a structure or a bag.
    Entries(Vec<(Expr, Expr)>),
    /// An amount, and a word that only a system can make a unit of.
    Measured(Box<Expr>, UnknownUnit),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Negative(Box<Expr>),
    Not(Box<Expr>),
    Rolled(Box<Expr>),
    Pick(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// Conditions with their results; `None` is `else`.
    Guards(Vec<(Option<Expr>, Expr)>),
    Table(Box<Table>),
    Each(Box<Each>),
    Sum(Vec<Term>),
    Labelled(Box<Expr>, Text),
    /// Reported already.
    Broken,
}

#[derive(Clone, Debug)]
pub(crate) struct UnknownUnit {
    pub name: Name,
    /// What is wrong if no system does. It is known once the expression around it is whole.
    pub otherwise: Arc<OnceLock<Problem>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Dice {
    /// With a stand-in for each figure that a formula gives.
    pub term: dice::Term,
    pub formulas: Vec<(dice::Parameter, Expr)>,
    /// Up to the last modifier that touches it.
    pub head: Span,
}

impl Expr {
    /// Whether it is `rolled ...` or `pick from ...`.
    pub fn is_left_to_chance(&self) -> bool {
        matches!(self.kind, ExprKind::Rolled(_) | ExprKind::Pick(_))
    }

    /// The dice whose totals make up its value, in the order in which they are written.
    pub fn dice_mut(&mut self) -> Vec<&mut Dice> {
        let mut waiting = vec![self];
        let mut found = Vec::new();
        while let Some(expr) = waiting.pop() {
            match &mut expr.kind {
                ExprKind::Dice(dice) => found.push(&mut **dice),
                ExprKind::Negative(inner) | ExprKind::Rolled(inner) | ExprKind::Measured(inner, _) => {
                    waiting.push(inner)
                }
                ExprKind::Binary(_, left, right) => waiting.extend([&mut **right, &mut **left]),
                ExprKind::Call(_, items) | ExprKind::KeptTotals(_, items) => waiting.extend(items.iter_mut().rev()),
                _ => {}
            }
        }
        found
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    And,
    Or,
    In,
    NotIn,
    Otherwise,
    Against,
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub is_ladder: bool,
    pub key: Expr,
    /// The second key and its heading, in a table with columns.
    pub columns: Option<(Expr, Vec<Pattern>)>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub span: Span,
    /// Empty for `else`.
    pub patterns: Vec<Pattern>,
    pub cells: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Is(Expr),
    Range(Option<Expr>, Option<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) struct Each {
    pub quantifier: Quantifier,
    pub generators: Vec<Generator>,
    pub filter: Option<Expr>,
    pub body: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct Generator {
    pub name: Name,
    pub source: Expr,
    /// With `n in 1..5`, the last number.
    pub last: Option<Expr>,
}

/// A line of a sum.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub name: Option<Name>,
    pub operator: Arithmetic,
    pub amount: Expr,
    pub generator: Option<Generator>,
    pub condition: Option<Expr>,
}

impl Term {
    /// The name that is written before it, or else that of the one rule or field that it is.
    pub fn called(&self) -> Option<Word> {
        let mut amount = &self.amount;
        while let ExprKind::Labelled(inner, _) | ExprKind::Negative(inner) = &amount.kind {
            amount = inner;
        }
        match (self.name, &amount.kind) {
            (Some(name), _) | (None, &ExprKind::Field(_, name)) => Some(name.word),
            (None, &ExprKind::Name(word)) => Some(word),
            _ => None,
        }
    }
}
