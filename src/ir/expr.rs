//! Expressions with every name resolved.

use super::{KindId, Origin, RuleId, Shape};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Builtin, Comparison, Number, Operation, Quantifier, Value, Word};

/// An expression that stands alone. The engine links each one once, under its number.
#[derive(Debug)]
pub(crate) struct Formula {
    pub id: u32,
    pub expr: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Local(pub u32);

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub span: Span,
    pub shape: Shape,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Constant(Value),
    Local(Local),
    Contextual(Contextual),
    /// A value of the action being run.
    Cell(RuleId),
    /// A value of the cast, found by name: a spell outlives the action that cast it.
    Recall(Word),
    /// Whether an option was typed.
    Typed(RuleId),
    /// A field or rule of a record or sheet.
    Get(Box<Expr>, RuleId),
    /// Whether a sheet has a value written for a field.
    Written(Box<Expr>, RuleId),
    /// Whether the record's field that this [`ExprKind::Get`] reads has a value other than its default.
    HasOwn(Box<Expr>),
    /// Works out the second with `target` standing for the first.
    Aimed(Box<Expr>, Box<Expr>),
    /// A function, on a record or else in the action.
    Call(Option<Box<Expr>>, RuleId, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    List(Vec<Expr>),
    /// The pieces of a text with holes.
    Template(Vec<Expr>),
    /// If an operand turns out to be dice, so is the result.
    Apply(Operation, Vec<Expr>),
    Roll(Box<Expr>),
    /// One item of a list, or one key of a map by its weight.
    Pick(Box<Expr>),
    /// So many items of a list, which is left as it is.
    Draw(Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    In(Box<Expr>, Box<Expr>),
    Otherwise(Box<Expr>, Box<Expr>),
    /// The result of the first condition that holds, or else the last.
    Guards(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    Table(Box<Table>),
    Ladder(Box<Ladder>),
    Each(Box<Each>),
    Sum(Vec<Term>),
    /// A value, and what a receipt calls it.
    Labelled(Box<Expr>, Box<Expr>),
    /// `chance(...)` or `mean(...)`, whose answer the table leaves in the local beforehand.
    Question(Question, Box<Expr>, Local),
    /// A value that `odds` works out apart, by its number. No file can write one.
    Supplied(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    Chance,
    Mean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Contextual {
    /// The record or sheet whose rule is being read.
    This,
    Caster,
    Spell,
    /// The entry that the action is about.
    Subject,
    /// The characters named after `on`.
    Targets,
    /// In a spell: those whom it reaches.
    Reached,
    /// In a spell: the one whom it is being worked out for.
    Aim,
    Unasked,
    Clock,
    /// The clock, as `remaining` reads it. A due moment is an event, so timers may depend on this.
    Now,
    Resting,
    Characters(KindId),
}

#[derive(Clone, Debug)]
pub(crate) enum Pattern {
    Is(Value),
    Range(Option<Number>, Option<Number>),
    /// A range of words.
    Among(Vec<Value>),
}

impl Pattern {
    pub fn matches(&self, key: &Value) -> bool {
        match self {
            Self::Is(value) => value.same(key),
            Self::Among(words) => words.contains(key),
            Self::Range(low, high) => {
                key.amount().is_some_and(|key| low.is_none_or(|low| key >= low) && high.is_none_or(|high| key <= high))
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub key: Expr,
    pub rows: Vec<(Vec<Pattern>, Expr)>,
    pub otherwise: Option<Expr>,
}

/// Rungs in ascending order. A key between two rungs pays the dearer.
#[derive(Clone, Debug)]
pub(crate) struct Ladder {
    pub key: Expr,
    pub rungs: Vec<Rung>,
    /// The last rung also covers everything past it.
    pub is_open: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Rung {
    pub key: Value,
    pub price: Number,
}

/// Dice count as the most that they can show.
pub(crate) fn size_on_a_ladder(key: &Value) -> Option<Number> {
    key.dice().map_or(key.amount(), |dice| Some(dice.extremes()?.1))
}

impl Rung {
    pub fn size(&self) -> Option<Number> {
        size_on_a_ladder(&self.key)
    }
}

impl Ladder {
    /// The rung whose price `key` pays.
    pub fn rung(&self, key: &Value) -> Option<usize> {
        if let Some(exact) = self.rungs.iter().position(|rung| rung.key.same(key)) {
            return Some(exact);
        }
        // An open end is longer than any figure.
        let size = if let Value::Until(_) = key { Number::whole(i64::MAX) } else { size_on_a_ladder(key)? };
        let last_figure = self.rungs.iter().rposition(|rung| rung.size().is_some())?;
        let above =
            self.rungs.iter().position(|rung| rung.size().is_some_and(|rung| rung >= size)).unwrap_or(last_figure + 1);
        match (above.checked_sub(1), self.rungs.get(above)) {
            (Some(below), Some(rung)) if rung.size() != Some(size) && self.rungs[below].price > rung.price => {
                Some(below)
            }
            (_, Some(_)) => Some(above),
            (below, None) => below.filter(|_| self.is_open),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Each {
    pub quantifier: Quantifier,
    pub generators: Vec<(Local, Expr)>,
    pub filter: Option<Expr>,
    pub body: Expr,
}

/// A line of a sum. `Min` and `Max` are caps, and come last.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    /// What a house rule calls it.
    pub name: Option<Word>,
    pub operator: Arithmetic,
    pub amount: Expr,
    pub generator: Option<(Local, Expr)>,
    pub condition: Option<Expr>,
    pub origin: Origin,
}

/// The operands of a node, by either sort of reference.
macro_rules! children {
    ($kind:expr, $iter:ident, $as_deref:ident, $as_ref:ident, $($by:tt)+) => {{
        use ExprKind::*;
        match $kind {
            Constant(_) | Local(_) | Contextual(_) | Cell(_) | Recall(_) | Typed(_) | Supplied(_) => Vec::new(),
            Get(one, _) | Written(one, _) | HasOwn(one) | Roll(one) | Pick(one) | Not(one) | Question(_, one, _) => {
                vec![one]
            }
            Aimed(a, b) | Draw(a, b) | Arithmetic(_, a, b) | Compare(_, a, b) | In(a, b) => vec![a, b],
            And(a, b) | Or(a, b) | Otherwise(a, b) | Labelled(a, b) => vec![a, b],
            Call(this, _, items) => this.$as_deref().into_iter().chain(items).collect(),
            Builtin(_, items) | Apply(_, items) | List(items) | Template(items) => items.$iter().collect(),
            Guards(arms, last) => {
                arms.$iter().flat_map(|(condition, result)| [condition, result]).chain(last.$as_deref()).collect()
            }
            Table(table) => {
                let self::Table { key, rows, otherwise } = table.$as_ref();
                [key].into_iter().chain(rows.$iter().map(|(_, result)| result)).chain(otherwise).collect()
            }
            Ladder(ladder) => vec![$($by)+ ladder.key],
            Each(each) => {
                let self::Each { generators, filter, body, .. } = each.$as_ref();
                generators.$iter().map(|(_, source)| source).chain(filter).chain([body]).collect()
            }
            Sum(terms) => terms
                .$iter()
                .flat_map(|Term { generator, condition, amount, .. }| {
                    generator.$iter().map(|(_, source)| source).chain(condition).chain([amount])
                })
                .collect(),
        }
    }};
}

impl Expr {
    pub fn new(span: Span, shape: Shape, kind: ExprKind) -> Self {
        Self { span, shape, kind }
    }

    pub fn constant(&self) -> Option<&Value> {
        match &self.kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn children(&self) -> Vec<&Expr> {
        children!(&self.kind, iter, as_deref, as_ref, &)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        children!(&mut self.kind, iter_mut, as_deref_mut, as_mut, &mut)
    }

    /// The locals that this very node gives values to.
    pub fn binds(&self) -> Vec<Local> {
        match &self.kind {
            ExprKind::Each(each) => each.generators.iter().map(|(local, _)| *local).collect(),
            ExprKind::Sum(terms) => terms.iter().filter_map(|term| Some(term.generator.as_ref()?.0)).collect(),
            _ => Vec::new(),
        }
    }

    /// The locals that it reads, and that come from outside it.
    pub fn free_locals(&self) -> Vec<Local> {
        let mut bound = Vec::new();
        let mut free = Vec::new();
        for (part, _) in self.walk() {
            match part.kind {
                ExprKind::Local(local) if !bound.contains(&local) && !free.contains(&local) => free.push(local),
                _ => bound.extend(part.binds()),
            }
        }
        free
    }

    /// This expression and all that are inside it, each with its depth.
    pub fn walk(&self) -> impl Iterator<Item = (&Expr, usize)> {
        let mut waiting = vec![(self, 1)];
        std::iter::from_fn(move || {
            let (expr, depth) = waiting.pop()?;
            waiting.extend(expr.children().into_iter().rev().map(|child| (child, depth + 1)));
            Some((expr, depth))
        })
    }

    pub fn has_roll(&self) -> bool {
        self.walk().any(|(expr, _)| matches!(expr.kind, ExprKind::Roll(_) | ExprKind::Pick(_) | ExprKind::Draw(..)))
    }

    /// Whether it speaks of one `target`.
    pub fn is_aimed(&self) -> bool {
        self.walk().any(|(expr, _)| matches!(expr.kind, ExprKind::Contextual(Contextual::Aim)))
    }

    /// The rule that this very node reads.
    pub fn rule(&self) -> Option<RuleId> {
        match self.kind {
            ExprKind::Cell(rule) | ExprKind::Get(_, rule) | ExprKind::Call(_, rule, _) => Some(rule),
            _ => None,
        }
    }
}
