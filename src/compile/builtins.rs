//! Calls: the built-in functions, and a system's own.

use super::checker::{Checker, Typed};
use super::context::Place;
use crate::base::code::Code;
use crate::base::dice::Reading;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Measure, Number, Value};
use crate::ir::{Builtin, ExprKind as Ir, Owner, Question, Role, Shape, Sort, Type, slot};
use crate::syntax::ast::{self, ExprKind, Name};

/// Each function, with an example of its use.
const FUNCTIONS: [(&str, &str); 21] = [
    ("min", "min(a, b)"),
    ("max", "max(a, b)"),
    ("round_down", "round_down(x)` or `round_down(time, 1 s)"),
    ("round_up", "round_up(x)` or `round_up(time, 1 s)"),
    ("floor", "floor(x)` or `floor(time, 1 s)"),
    ("ceil", "ceil(x)` or `ceil(time, 1 s)"),
    ("round", "round(x)` or `round(time, 1 s)"),
    ("abs", "abs(x)"),
    ("is_whole", "is_whole(x)"),
    ("count", "count(list)"),
    ("sum", "sum(list)"),
    ("highest", "highest(list)"),
    ("lowest", "lowest(list)"),
    ("first", "first(list)` or `first(list, 3)"),
    ("sorted", "sorted(list)"),
    ("distinct", "distinct(list)"),
    ("distance", "distance(caster, target)"),
    ("given", "given(option)` or `given(spell.field)"),
    ("uncapped", "uncapped(skill)"),
    ("chance", "expect chance(outcome == success) > 1/2"),
    ("mean", "expect mean(total) == 7/2"),
];

impl Checker<'_> {
    pub(super) fn call(&mut self, span: Span, callee: &ast::Expr, arguments: &[ast::Expr]) -> Typed {
        let word = match &callee.kind {
            ExprKind::Name(word) => *word,
            ExprKind::Field(base, name) => {
                let base = self.record(base);
                return self.field(base, *name, Some(arguments));
            }
            _ => {
                return self.report(
                    span,
                    Problem::new(Code::Syntax, "an operator is missing before this bracket")
                        .help("to multiply, write `*`"),
                );
            }
        };
        if let Some(mut own) = self.lookup(Name { word, span: callee.span }, Some(arguments)) {
            own.expr.span = span;
            return own;
        }
        let Some((_, example)) = FUNCTIONS.iter().find(|(name, _)| word == *name) else {
            let problem = Problem::new(Code::UnknownName, format!("there is no function called `{word}`"));
            return self.report(callee.span, problem.suggest(word.as_str(), FUNCTIONS.map(|function| function.0)));
        };
        let check = |(place, argument)| match place {
            0 => self.first_argument(word.as_str(), argument),
            _ => self.check(argument, None),
        };
        let arguments: Vec<Typed> = arguments.iter().enumerate().map(check).collect();
        if arguments.iter().any(|argument| argument.ty.items().is_unknown()) {
            // The arguments stay, so that a cycle through them is still seen.
            return Typed::new(
                span,
                Ir::List(arguments.into_iter().map(|argument| argument.expr).collect()),
                Type::unknown(),
            );
        }
        self.builtin(span, word.as_str(), arguments).unwrap_or_else(|| {
            self.report(
                span,
                Problem::new(Code::WrongType, format!("`{word}` cannot be used like this"))
                    .help(format!("write `{example}`")),
            )
        })
    }

    /// What a function makes of dice: their faces, or their total.
    fn first_argument(&mut self, function: &str, argument: &ast::Expr) -> Typed {
        let typed = match function {
            "first" if matches!(argument.kind, ExprKind::List(_)) => return self.unrolled_choices(argument),
            "first" => return self.listed(argument, None, Reading::InOrder, function),
            "count" | "sorted" | "distinct" => self.listed(argument, None, Reading::Sorted, function),
            "highest" => self.listed(argument, None, Reading::Highest, function),
            "lowest" => self.listed(argument, None, Reading::Lowest, function),
            _ => self.check(argument, None),
        };
        let takes_dice = matches!(function, "min" | "max" | "given" | "count");
        if typed.ty.items().has(Shape::ANY_DICE) && !takes_dice { self.not_rolled(&typed) } else { typed }
    }

    fn builtin(&mut self, span: Span, name: &str, mut arguments: Vec<Typed>) -> Option<Typed> {
        let first = arguments.first()?.ty.clone();
        let amounts = Type::from(first.items().shape & Shape::AMOUNT);
        let (is_number, is_amount) = (first.has(Shape::NUMBER), first.has(Shape::AMOUNT));
        let (name, rounding) = match name {
            "round_down" | "floor" => ("round", Builtin::Floor),
            "round_up" | "ceil" => ("round", Builtin::Ceil),
            _ => (name, Builtin::Round),
        };
        let (builtin, ty) = match (name, arguments.len()) {
            ("min" | "max", 2..=crate::base::limits::TERMS) => {
                let operator = if name == "min" { Arithmetic::Min } else { Arithmetic::Max };
                return arguments.into_iter().reduce(|left, right| self.arithmetic(span, operator, left, right));
            }
            ("round", 1) if is_number => (rounding, Shape::WHOLE.into()),
            ("round", 2) if is_amount => {
                let (step, amount) = (arguments.pop()?, arguments.pop()?);
                let again = Typed { expr: step.expr.clone(), ty: step.ty.clone() };
                let steps = self.arithmetic(span, Arithmetic::Divide, amount, again);
                let steps = self.fit(steps, &Shape::NUMBER.into());
                let steps = Typed::new(span, Ir::Builtin(rounding, vec![steps.expr]), Shape::WHOLE);
                return Some(self.arithmetic(span, Arithmetic::Multiply, steps, step));
            }
            ("abs", 1) if is_amount => (Builtin::Abs, amounts),
            ("is_whole", 1) if is_number => (Builtin::IsWhole, Shape::YES_NO.into()),
            ("count", 1) => (Builtin::Count, Shape::WHOLE.into()),
            ("sum", 1) if amounts.has(Shape::AMOUNT) => {
                arguments.push(Typed::constant(span, Value::Amount(Number::ZERO, amounts.shape.measure()?)));
                (Builtin::Sum, amounts)
            }
            ("highest", 1) if amounts.has(Shape::AMOUNT) => (Builtin::Highest, amounts.or(Shape::NONE)),
            ("lowest", 1) if amounts.has(Shape::AMOUNT) => (Builtin::Lowest, amounts.or(Shape::NONE)),
            ("sorted", 1) if amounts.has(Shape::AMOUNT) => (Builtin::Sorted, amounts.list()),
            ("distinct", 1) => (Builtin::Distinct, first.items().list()),
            ("first", 1) => (Builtin::First, first.items().or(Shape::NONE)),
            ("first", 2) if arguments[1].ty.has(Shape::NUMBER) => (Builtin::Take, first.items().list()),
            ("distance", 2) => {
                arguments = arguments.into_iter().map(|argument| self.point(argument)).collect();
                (Builtin::Distance, Shape::DISTANCE.into())
            }
            ("given", 1) => return self.given(span, arguments.pop()?),
            ("uncapped", 1) => {
                let mut sum = arguments.pop()?;
                let (Ir::Cell(rule) | Ir::Get(_, rule)) = &mut sum.expr.kind else { return None };
                *rule = self.program[*rule].uncapped.unwrap_or(*rule);
                return Some(sum);
            }
            ("chance", 1) if self.context.place == Place::Command && first.has(Shape::YES_NO) => {
                return Some(Typed::new(
                    span,
                    Ir::Question(Question::Chance, arguments.pop()?.boxed(), self.new_local()),
                    Shape::NUMBER,
                ));
            }
            ("mean", 1) if self.context.place == Place::Command && is_amount => {
                let shape = Shape::amount(first.shape.measure().unwrap_or(Measure::Plain));
                return Some(Typed::new(
                    span,
                    Ir::Question(Question::Mean, arguments.pop()?.boxed(), self.new_local()),
                    shape,
                ));
            }
            _ => return None,
        };
        Some(Typed::new(span, Ir::Builtin(builtin, arguments.into_iter().map(|argument| argument.expr).collect()), ty))
    }

    /// A place, or where a character stands.
    fn point(&mut self, argument: Typed) -> Typed {
        match argument.ty.kind.map(|kind| &self.program[kind]).filter(|kind| kind.role == Role::Character) {
            Some(character) => self.read(argument.expr.span, Some(argument), character.slots[slot::POSITION], None),
            None => self.fit(argument, &Type::point()),
        }
    }

    fn given(&mut self, span: Span, argument: Typed) -> Option<Typed> {
        let rule = argument.expr.rule()?;
        let test = match (argument.expr.kind, &self.program[rule].sort, self.program[rule].owner) {
            (Ir::Cell(_), Sort::Option(_), _) => Ir::Typed(rule),
            (Ir::Get(sheet, _), Sort::Field, Owner::Kind(kind)) if self.program[kind].is_static => {
                Ir::Written(sheet, rule)
            }
            _ => return None,
        };
        Some(Typed::new(span, test, Shape::YES_NO))
    }
}
