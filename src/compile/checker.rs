//! Checks an expression: what each name means, and whether the types go together.

use super::context::{Context, People, Place};
use super::dice::roll;
use crate::base::code::Code;
use crate::base::dice::Reading;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::base::value::{Arithmetic, Measure, Quantifier, Value, Word};
use crate::ir::{self, ExprKind as Ir, Local, Origin, Program, RuleId, Shape, SystemId, Type};
use crate::syntax::ast::{self, ExprKind};
use crate::syntax::parse_values;

#[derive(Clone)]
pub(super) struct Binding {
    pub name: Word,
    pub local: Local,
    pub ty: Type,
    pub is_variable: bool,
}

#[derive(Default)]
pub(super) struct Scratch {
    pub locals: Vec<Binding>,
    pub next_local: u32,
    pub problems: Vec<Problem>,
    /// Rules that were read before their types were known.
    pub pending: Vec<RuleId>,
}

pub(super) struct Checker<'a> {
    pub program: &'a Program,
    pub sources: Sources<'a>,
    pub context: &'a Context,
    pub scratch: &'a mut Scratch,
    pub people: Option<&'a dyn People>,
    /// Who wrote the code being checked; the terms of one sum may come from several house rules.
    pub origin: Origin,
    /// Under `rolled`, dice become numbers at once.
    pub rolling: bool,
    /// Dice were met where only their result can stand, and no formula around them has yet been made dice.
    pub needs_roll: bool,
    ready: Option<&'a [bool]>,
}

pub(crate) struct Typed {
    pub expr: ir::Expr,
    pub ty: Type,
}

impl Typed {
    pub fn new(span: Span, kind: Ir, ty: impl Into<Type>) -> Self {
        let ty = ty.into();
        Self { expr: ir::Expr { span, shape: ty.outline(), kind }, ty }
    }

    pub fn constant(span: Span, value: Value) -> Self {
        let ty = Type::of(&value);
        Self::new(span, Ir::Constant(value), ty)
    }

    pub fn unknown(span: Span) -> Self {
        Self::new(span, Ir::List(Vec::new()), Type::unknown())
    }

    pub fn boxed(self) -> Box<ir::Expr> {
        Box::new(self.expr)
    }
}

impl<'a> Checker<'a> {
    pub fn new(
        program: &'a Program,
        sources: Sources<'a>,
        context: &'a Context,
        scratch: &'a mut Scratch,
        ready: Option<&'a [bool]>,
    ) -> Self {
        Self {
            program,
            sources,
            context,
            scratch,
            people: None,
            origin: context.origin,
            rolling: false,
            needs_roll: false,
            ready,
        }
    }

    pub fn report(&mut self, span: Span, problem: Problem) -> Typed {
        self.scratch.problems.push(if problem.marks.is_empty() { problem.at(span) } else { problem });
        Typed::unknown(span)
    }

    pub fn type_of(&mut self, rule: RuleId) -> Type {
        if self.ready.is_some_and(|ready| !ready[rule.0 as usize]) {
            self.scratch.pending.push(rule);
        }
        self.program[rule].domain.ty.clone()
    }

    pub fn new_local(&mut self) -> Local {
        self.scratch.next_local += 1;
        Local(self.scratch.next_local - 1)
    }

    pub fn bind(&mut self, name: Word, ty: Type, is_variable: bool) -> Local {
        let local = self.new_local();
        self.scratch.locals.push(Binding { name, local, ty, is_variable });
        local
    }

    fn may_roll(&self) -> bool {
        matches!(self.context.place, Place::Step | Place::Effect | Place::Command)
    }

    /// `hint` is the type by which bare words are read; it is not enforced.
    pub fn check(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Typed {
        let first_problem = self.scratch.problems.len();
        let needed_before = std::mem::take(&mut self.needs_roll);
        let mut typed = stacker::maybe_grow(128 << 10, 4 << 20, || self.check_kind(expr, hint));
        if self.needs_roll
            && !self.rolling
            && let Some(dice) = self.as_dice(expr, hint, first_problem)
        {
            typed = dice;
            self.needs_roll = false;
        }
        self.needs_roll |= needed_before;
        if self.rolling && typed.ty.has(Shape::ANY_DICE) { roll(typed) } else { typed }
    }

    pub fn expect(&mut self, expr: &ast::Expr, expected: &Type) -> ir::Expr {
        self.fitted(expr, expected).expr
    }

    pub fn condition(&mut self, expr: &ast::Expr) -> ir::Expr {
        self.expect(expr, &Shape::YES_NO.into())
    }

    pub fn fitted(&mut self, expr: &ast::Expr, expected: &Type) -> Typed {
        let typed = self.check(expr, Some(expected));
        self.fit(typed, expected)
    }

    pub fn fit(&mut self, typed: Typed, expected: &Type) -> Typed {
        let span = typed.expr.span;
        // A list of words is checked word by word: overlapping in one of them is not enough.
        let is_wrong = |value: &Value| matches!(value, Value::Word(_) | Value::List(_)) && !expected.admits(value);
        if typed.ty.overlaps(expected) && !typed.expr.constant().is_some_and(is_wrong) {
            typed
        } else if !expected.has(Shape::POINT) && expected.item.as_ref().is_some_and(|item| typed.ty.overlaps(item)) {
            list(span, vec![typed])
        } else if self.may_roll() && typed.ty.has(Shape::ANY_DICE) {
            self.fit(roll(typed), expected)
        } else {
            self.needs_roll |= typed.ty.has(Shape::ANY_DICE);
            let problem = self.mismatch(span, &typed.ty, expected);
            self.report(span, problem)
        }
    }

    fn mismatch(&self, span: Span, found: &Type, expected: &Type) -> Problem {
        let written = self.sources.text(span);
        let (found_words, needed) = (found.describe(self.program), expected.describe(self.program));
        let message = match &self.context.about {
            Some((field, owner)) if found.words.is_empty() => {
                format!("the {} of {owner} is {found_words}", field.spoken())
            }
            Some((field, owner)) => format!("the {} of {owner} cannot be {found_words}", field.spoken()),
            None if written.len() > 40 || written.contains('\n') => format!("this is {found_words}"),
            None if !found.words.is_empty() => format!("{found_words} does not belong here"),
            None => format!("`{written}` is {found_words}"),
        };
        let measures = found.shape.measure().zip(expected.shape.measure());
        let code =
            if measures.is_some_and(|(found, expected)| found != expected) { Code::WrongUnit } else { Code::WrongType };
        let problem = Problem::new(code, message).mark(span, format!("{needed} is needed here"));
        let figure = written.trim_end_matches(|letter: char| letter.is_alphabetic() || letter == ' ');
        let is_figure =
            !figure.is_empty() && figure.chars().all(|letter| letter.is_ascii_digit() || "./".contains(letter));
        match measures {
            Some((Measure::Plain, Measure::Plain)) if found.has(Shape::DICE) => {
                problem.help("dice are rolled in a step, with `rolled`")
            }
            Some((_, Measure::Time)) if is_figure => {
                problem.help(format!("write `{figure} s`, `{figure} min` or `{figure} hours`"))
            }
            Some((_, Measure::Length)) if is_figure => {
                problem.help(format!("write `{figure} yd`, `{figure} ft` or `{figure} m`"))
            }
            Some((_, Measure::Plain)) if is_figure => problem.help(format!("write `{figure}`, with no unit")),
            Some((Measure::Plain, Measure::Time)) => problem.help(format!("give it a unit: `({written}) * 1 s`")),
            Some((Measure::Plain, Measure::Length)) => problem.help(format!("give it a unit: `({written}) * 1 yd`")),
            _ if found.has(Shape::TEXT) && !expected.has(Shape::TEXT) && !expected.items().words.is_empty() => {
                problem.suggest(written.trim_matches(['"', '“', '”']), expected.items().words)
            }
            _ if found.has(Shape::TEXT) && written.starts_with('"') => problem.help("write it without quotes"),
            _ if expected.items().has(Shape::TEXT) => problem.help(format!("put it in quotes: `\"{written}\"`")),
            _ => problem,
        }
    }

    pub fn constant(&mut self, expr: &ast::Expr, expected: &Type) -> Option<Value> {
        let typed = self.fitted(expr, expected);
        let value = typed.expr.constant().cloned();
        if value.is_none() && !typed.ty.is_unknown() {
            self.report(expr.span, Problem::new(Code::NotConstant, "a plain value is needed here, not a formula"));
        }
        value
    }

    fn check_kind(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Typed {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(value) => Typed::constant(span, value.clone()),
            ExprKind::Text(text) => self.text(text, hint),
            ExprKind::Name(name) => self.name(*name, span, hint),
            ExprKind::Dice(dice) => self.dice(span, dice),
            ExprKind::KeptTotals(keep, totals) => self.kept_totals(span, *keep, totals),
            ExprKind::List(items) => {
                let hint = hint.map(Type::items);
                let items = items.iter().map(|item| self.check(item, hint.as_ref())).collect();
                list(span, items)
            }
            ExprKind::Field(base, name) => {
                let base = self.record(base);
                self.field(base, *name, None)
            }
            ExprKind::Index(base, key) => self.index(span, base, key),
            ExprKind::Call(callee, arguments) => self.call(span, callee, arguments),
            ExprKind::Negative(inner) => {
                let inner = self.check(inner, None);
                self.arithmetic(span, Arithmetic::Multiply, Typed::constant(span, Value::whole(-1)), inner)
            }
            ExprKind::Not(inner) => Typed::new(span, Ir::Not(Box::new(self.condition(inner))), Shape::YES_NO),
            ExprKind::Rolled(inner) if self.may_roll() => self.with_rolling(true, |checker| checker.check(inner, hint)),
            ExprKind::Rolled(_) => {
                let problem =
                    Problem::new(Code::Misplaced, "dice are rolled only in a step, so that their order is certain");
                self.report(span, problem.help("write `step dice { let roll = rolled 3d6 }`, and use `roll` here"))
            }
            ExprKind::Binary(operator, left, right) => self.binary(span, *operator, left, right, hint),
            ExprKind::Guards(arms) => self.guards(span, arms, hint),
            ExprKind::Table(table) if table.is_ladder => self.ladder(span, table),
            ExprKind::Table(table) => self.table(span, table, hint),
            ExprKind::Each(each) => self.each(span, each),
            ExprKind::Sum(terms) => self.sum(&terms.iter().map(|term| (self.origin, term)).collect::<Vec<_>>(), span),
            ExprKind::Labelled(inner, label) => {
                let (inner, label) = (self.check(inner, hint), self.template(label));
                Typed::new(span, Ir::Labelled(Box::new(inner.expr), Box::new(label)), inner.ty)
            }
            ExprKind::Broken => Typed::unknown(span),
        }
    }

    fn text(&mut self, text: &ast::Text, hint: Option<&Type>) -> Typed {
        let spells = &self.program[self.context.system];
        if hint.is_some_and(|hint| hint.items().kind == Some(spells.spell)) {
            return match find_spell(self.program, self.context.system, text) {
                Ok(spell) => Typed::new(text.span, Ir::Constant(Value::Sheet(spell)), spells.spell),
                Err(problem) => self.report(text.span, problem),
            };
        }
        match self.context.place {
            Place::Rule | Place::Step | Place::Effect => Typed { expr: self.template(text), ty: Shape::TEXT.into() },
            _ => Typed::constant(text.span, Value::Text(text.text.clone())),
        }
    }

    /// A text whose `{holes}` are filled in.
    pub fn template(&mut self, text: &ast::Text) -> ir::Expr {
        let literal = |piece: &str| Typed::constant(text.span, Value::Text(piece.into())).expr;
        let (mut pieces, mut rest, mut searched) = (Vec::new(), &*text.text, 0);
        let written = self.sources.text(text.span);
        while let Some((before, after)) = rest.split_once('{')
            && let Some((hole, after)) = after.split_once('}')
        {
            // Escapes shift the text against its source, so each hole is found there afresh.
            searched += written.get(searched..).and_then(|rest| rest.find('{')).map_or(0, |at| at + 1);
            pieces.push(literal(before));
            pieces.push(match parse_values(hole, text.span.part(searched, searched + hole.len())) {
                Ok(hole) => self.check(&hole, None).expr,
                Err(problem) => self.report(text.span, problem).expr,
            });
            rest = after;
        }
        if pieces.is_empty() {
            return literal(rest);
        }
        pieces.push(literal(rest));
        Typed::new(text.span, Ir::Template(pieces), Shape::TEXT).expr
    }

    pub fn generator(&mut self, generator: &ast::Generator) -> (Local, ir::Expr) {
        let source = match &generator.last {
            None => self.listed(&generator.source, None, Reading::InOrder, ""),
            Some(last) => {
                let ends = [&generator.source, last].map(|end| self.expect(end, &Shape::WHOLE.into()));
                Typed::new(
                    generator.source.span.to(last.span),
                    Ir::Builtin(ir::Builtin::Range, ends.into()),
                    Type::from(Shape::WHOLE).list(),
                )
            }
        };
        (self.bind(generator.name.word, source.ty.items(), false), source.expr)
    }

    fn each(&mut self, span: Span, each: &ast::Each) -> Typed {
        let outer = self.scratch.locals.len();
        let generators: Vec<_> = each.generators.iter().map(|generator| self.generator(generator)).collect();
        let filter = each.filter.as_ref().map(|filter| self.condition(filter));
        let is_test = matches!(each.quantifier, Quantifier::Any | Quantifier::All);
        let body = match (&each.body, self.scratch.locals.last()) {
            (Some(body), _) if is_test => self.fitted(body, &Shape::YES_NO.into()),
            (Some(body), _) => self.check(body, None),
            (None, _) if each.quantifier == Quantifier::All => self.report(
                span,
                Problem::new(Code::Syntax, "`all` needs a condition").help("write `all x in list: condition`"),
            ),
            (None, Some(last)) if !is_test => Typed::new(span, Ir::Local(last.local), last.ty.clone()),
            (None, _) => Typed::constant(span, Value::YesNo(true)),
        };
        self.scratch.locals.truncate(outer);
        let ty = match each.quantifier {
            Quantifier::Each => body.ty.list(),
            Quantifier::First => body.ty.or(Shape::NONE),
            Quantifier::Any | Quantifier::All => Shape::YES_NO.into(),
        };
        Typed::new(
            span,
            Ir::Each(Box::new(ir::Each { quantifier: each.quantifier, generators, filter, body: body.expr })),
            ty,
        )
    }
}

pub(super) fn find_spell(
    program: &Program,
    system: SystemId,
    name: &ast::Text,
) -> Result<crate::base::value::SheetId, Problem> {
    let spells = &program[system].spells;
    spells.get(&Word::new(&name.text)).copied().ok_or_else(|| {
        let problem =
            Problem::new(Code::UnknownSpell, format!("{} has no spell called \"{}\"", program[system].name, name.text));
        problem.at(name.span).suggest(&name.text, program.suggestable(spells))
    })
}

fn list(span: Span, items: Vec<Typed>) -> Typed {
    let ty = items.iter().fold(Type::default(), |all, item| all.union(&item.ty));
    let ty = if ty.is_unknown() { ty } else { ty.list() };
    match items.iter().map(|item| item.expr.constant().cloned()).collect() {
        Some(values) => Typed::new(span, Ir::Constant(Value::List(values)), ty),
        None => Typed::new(span, Ir::List(items.into_iter().map(|item| item.expr).collect()), ty),
    }
}
