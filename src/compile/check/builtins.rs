//! The built-in functions. A new one is a row of [`FUNCTIONS`], and a case of [`Builtin`] with its evaluation.

use super::Typed;
use super::operators::Operators;
use super::order::Order;
use crate::base::dice::Reading;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Measure, Number, Value};
use crate::compile::context::Place;
use crate::compile::errors::ExpressionError;
use crate::ir::{Builtin, ExprKind as Ir, Local, Owner, Question, Role, Shape, Sort, Type, slot};

pub(super) struct Function {
    pub name: &'static str,
    /// Shown when it is used wrongly.
    pub examples: &'static [&'static str],
    pub dice: Dice,
    /// The call in IR, or `None` if its arguments do not fit. There is at least one.
    check: fn(&mut Call) -> Option<Typed>,
}

/// What a function makes of dice as its first argument.
#[derive(Clone, Copy)]
pub(super) enum Dice {
    /// It needs what they come to.
    Total,
    /// It takes them as they are.
    Kept,
    /// It reads a roll's faces, sorted.
    Faces,
    /// It picks one of a roll's faces.
    OneFace(Reading),
    /// It counts a roll's faces, or a list of dice.
    Counted,
    /// It takes from a roll's faces in order, or from a list of dice of which the rest are never rolled.
    Chosen,
}

const fn row(
    name: &'static str,
    examples: &'static [&'static str],
    dice: Dice,
    check: fn(&mut Call) -> Option<Typed>,
) -> Function {
    Function { name, examples, dice, check }
}

pub(super) const FUNCTIONS: &[Function] = &[
    row("min", &["min(a, b)"], Dice::Kept, |call| call.in_order(|call| call.extreme(Arithmetic::Min))),
    row("max", &["max(a, b)"], Dice::Kept, |call| call.in_order(|call| call.extreme(Arithmetic::Max))),
    row("round_down", &["round_down(x)", "round_down(time, 1 s)"], Dice::Total, |call| call.round(Builtin::Floor)),
    row("round_up", &["round_up(x)", "round_up(time, 1 s)"], Dice::Total, |call| call.round(Builtin::Ceil)),
    row("floor", &["floor(x)", "floor(time, 1 s)"], Dice::Total, |call| call.round(Builtin::Floor)),
    row("ceil", &["ceil(x)", "ceil(time, 1 s)"], Dice::Total, |call| call.round(Builtin::Ceil)),
    row("round", &["round(x)", "round(time, 1 s)"], Dice::Total, |call| call.round(Builtin::Round)),
    row("abs", &["abs(x)"], Dice::Total, |call| call.of(Shape::AMOUNT)?.unary(Builtin::Abs, amounts)),
    row("is_whole", &["is_whole(x)"], Dice::Total, |call| call.of(Shape::NUMBER)?.unary(Builtin::IsWhole, yes_or_no)),
    row("double_dice", &["double_dice(2d6 + 2)"], Dice::Kept, |call| call.double_dice()),
    row("count", &["count(list)"], Dice::Counted, |call| call.unary(Builtin::Count, whole)),
    row("sum", &["sum(list)"], Dice::Total, |call| call.sum()),
    row("highest", &["highest(list)"], Dice::OneFace(Reading::Highest), |call| {
        call.in_order(|call| call.unary(Builtin::Highest, one_amount))
    }),
    row("lowest", &["lowest(list)"], Dice::OneFace(Reading::Lowest), |call| {
        call.in_order(|call| call.unary(Builtin::Lowest, one_amount))
    }),
    row("first", &["first(list)", "first(list, 3)"], Dice::Chosen, |call| call.first()),
    row("sorted", &["sorted(list)"], Dice::Faces, |call| {
        call.in_order(|call| call.unary(Builtin::Sorted, |ty| Some(amounts(ty)?.list())))
    }),
    row("distinct", &["distinct(list)"], Dice::Faces, |call| {
        call.unary(Builtin::Distinct, |ty| Some(ty.items().list()))
    }),
    row("values", &["values(map)"], Dice::Total, |call| {
        call.unary(Builtin::Values, |ty| Some(ty.entries.as_ref()?.value.clone().list()))
    }),
    row("starts_with", &["starts_with(name, \"Fire\")"], Dice::Total, |call| call.starts_with()),
    row("distance", &["distance(caster, target)"], Dice::Total, |call| call.distance()),
    row("given", &["given(option)", "given(spell.field)"], Dice::Kept, |call| call.given()),
    row("uncapped", &["uncapped(skill)"], Dice::Total, |call| call.uncapped()),
    row("chance", &["expect chance(outcome == success) > 1/2"], Dice::Total, |call| {
        call.of(Shape::YES_NO)?.question(Question::Chance)
    }),
    row("mean", &["expect mean(total) == 7/2"], Dice::Total, |call| call.of(Shape::AMOUNT)?.question(Question::Mean)),
];

/// The amounts that a value or list may hold, if any.
fn amounts(argument: &Type) -> Option<Type> {
    let shape = argument.items().shape & Shape::AMOUNT;
    (!shape.is_empty()).then(|| shape.into())
}

/// An empty list gives `none`.
fn one_amount(argument: &Type) -> Option<Type> {
    Some(amounts(argument)?.or(Shape::NONE))
}

fn whole(_: &Type) -> Option<Type> {
    Some(Shape::WHOLE.into())
}

fn yes_or_no(_: &Type) -> Option<Type> {
    Some(Shape::YES_NO.into())
}

impl Function {
    pub fn apply(&self, mut call: Call) -> Typed {
        if call.arguments.iter().any(|argument| argument.ty.items().is_unknown()) {
            // The arguments stay, so that a cycle through them is still seen.
            let arguments = call.arguments.into_iter().map(|argument| argument.expr).collect();
            return Typed::new(call.span, Ir::List(arguments), Type::unknown());
        }
        if !call.arguments.is_empty()
            && let Some(typed) = (self.check)(&mut call)
        {
            return typed;
        }
        call.operators
            .faults
            .report(call.span, ExpressionError::Misused { function: self.name, examples: self.examples })
    }
}

/// A call whose arguments are checked.
pub(super) struct Call<'a> {
    pub span: Span,
    pub arguments: Vec<Typed>,
    pub operators: Operators<'a>,
    pub next_local: &'a mut u32,
}

impl Call<'_> {
    /// Goes on only if the first argument may have this shape.
    fn of(&mut self, shape: Shape) -> Option<&mut Self> {
        self.arguments.first()?.ty.has(shape).then_some(self)
    }

    /// The arguments, if there are just `N`.
    fn take<const N: usize>(&mut self) -> Option<[Typed; N]> {
        std::mem::take(&mut self.arguments).try_into().ok()
    }

    fn gives<const N: usize>(&self, builtin: Builtin, arguments: [Typed; N], ty: impl Into<Type>) -> Typed {
        Typed::new(self.span, Ir::Builtin(builtin, arguments.map(|argument| argument.expr).into()), ty)
    }

    /// A function of one argument. `result` gives its type from the argument's, or `None` if that does not fit.
    fn unary(&mut self, builtin: Builtin, result: fn(&Type) -> Option<Type>) -> Option<Typed> {
        let [argument] = self.take()?;
        let ty = result(&argument.ty)?;
        Some(self.gives(builtin, [argument], ty))
    }

    /// A function that compares numbers compares words by their places in their type.
    fn in_order(&mut self, of_numbers: fn(&mut Call) -> Option<Typed>) -> Option<Typed> {
        if !self.arguments.iter().all(|argument| argument.ty.items().is_words()) {
            return of_numbers(self);
        }
        let types: Vec<&Type> = self.arguments.iter().map(|argument| &argument.ty).collect();
        let Some(order) = Order::of(&mut self.operators, self.span, &types) else {
            return Some(Typed::unknown(self.span));
        };
        self.arguments = self.arguments.drain(..).map(|argument| order.rank(argument)).collect();
        Some(order.word(of_numbers(self)?))
    }

    fn extreme(&mut self, operator: Arithmetic) -> Option<Typed> {
        if !(2..=limits::TERMS).contains(&self.arguments.len()) {
            return None;
        }
        self.arguments.drain(..).reduce(|left, right| self.operators.arithmetic(self.span, operator, left, right))
    }

    /// `round(x, step)` is `round(x / step) * step`.
    fn round(&mut self, rounding: Builtin) -> Option<Typed> {
        if self.arguments.len() == 1 {
            return self.of(Shape::NUMBER)?.unary(rounding, whole);
        }
        let [amount, step] = self.of(Shape::AMOUNT)?.take()?;
        let divisor = Typed { expr: step.expr.clone(), ty: step.ty.clone() };
        let steps = self.operators.arithmetic(self.span, Arithmetic::Divide, amount, divisor);
        let steps = self.operators.fit(steps, &Shape::NUMBER.into());
        let steps = self.gives(rounding, [steps], Shape::WHOLE);
        Some(self.operators.arithmetic(self.span, Arithmetic::Multiply, steps, step))
    }

    /// Under `rolled`, the dice are doubled before they fall.
    fn double_dice(&mut self) -> Option<Typed> {
        let [dice] = self.take().filter(|[dice]| dice.ty.has(Shape::ANY_DICE | Shape::AMOUNT))?;
        if !dice.expr.has_roll() {
            let ty = dice.ty.clone();
            return Some(self.gives(Builtin::DoubleDice, [dice], ty));
        }
        let waiting = super::dice::deferred(self.span, dice)?;
        let ty = waiting.ty.clone();
        Some(super::dice::roll(self.gives(Builtin::DoubleDice, [waiting], ty)))
    }

    /// An empty list gives a zero of the right measure.
    fn sum(&mut self) -> Option<Typed> {
        let [list] = self.take()?;
        let ty = amounts(&list.ty)?;
        let zero = Typed::constant(self.span, Value::Amount(Number::ZERO, ty.shape.measure()?));
        Some(self.gives(Builtin::Sum, [list, zero], ty))
    }

    fn first(&mut self) -> Option<Typed> {
        if self.arguments.len() == 1 {
            return self.unary(Builtin::First, |list| Some(list.items().or(Shape::NONE)));
        }
        let [list, count] = self.take()?;
        let ty = list.ty.items().list();
        count.ty.has(Shape::NUMBER).then(|| self.gives(Builtin::Take, [list, count], ty))
    }

    fn starts_with(&mut self) -> Option<Typed> {
        let texts = self.take::<2>().filter(|texts| texts.iter().all(|text| text.ty.has(Shape::TEXT)))?;
        Some(self.gives(Builtin::StartsWith, texts, Shape::YES_NO))
    }

    fn distance(&mut self) -> Option<Typed> {
        let points = self.take::<2>()?.map(|argument| self.point(argument));
        Some(self.gives(Builtin::Distance, points, Shape::DISTANCE))
    }

    /// A place, or where a character stands.
    fn point(&mut self, argument: Typed) -> Typed {
        let program = self.operators.program;
        let Some(character) = argument.ty.kind.filter(|&kind| program[kind].role == Role::Character) else {
            return self.operators.fit(argument, &Type::point());
        };
        let ty = Type::point().or(argument.ty.shape & Shape::NONE);
        Typed::new(argument.expr.span, Ir::Get(argument.boxed(), program[character].slots[slot::POSITION]), ty)
    }

    fn given(&mut self) -> Option<Typed> {
        let [argument] = self.take()?;
        let program = self.operators.program;
        let rule = argument.expr.rule()?;
        let read = argument.expr.clone();
        let test = match (argument.expr.kind, &program[rule].sort, program[rule].owner) {
            (Ir::Cell(_), Sort::Option(_), _) => Ir::Typed(rule),
            (Ir::Get(sheet, _), Sort::Field, Owner::Kind(kind)) if program[kind].is_static => Ir::Written(sheet, rule),
            (Ir::Get(..), Sort::Field, _) => Ir::HasOwn(read.into()),
            _ => return None,
        };
        Some(Typed::new(self.span, test, Shape::YES_NO))
    }

    fn uncapped(&mut self) -> Option<Typed> {
        let [mut sum] = self.take()?;
        let (Ir::Cell(rule) | Ir::Get(_, rule)) = &mut sum.expr.kind else { return None };
        *rule = self.operators.program[*rule].uncapped.unwrap_or(*rule);
        Some(sum)
    }

    /// Only a command can ask for odds. The table leaves the answer in a new local.
    fn question(&mut self, question: Question) -> Option<Typed> {
        let [asked] = self.take().filter(|_| self.operators.context.place == Place::Command)?;
        let measure = match question {
            Question::Chance => Measure::Plain,
            Question::Mean => asked.ty.shape.measure()?,
        };
        let answer = Local(*self.next_local);
        *self.next_local += 1;
        Some(Typed::new(self.span, Ir::Question(question, asked.boxed(), answer), Shape::amount(measure)))
    }
}
