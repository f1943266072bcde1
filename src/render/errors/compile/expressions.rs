//! Mistakes in expressions.

use crate::base::code::Code;
use crate::base::diagnostic::{counted, series};
use crate::base::problem::{Hint, ProblemKind, Words};
use crate::base::value::Arithmetic;
use crate::compile::errors::{Advice, ExpressionError, Fixed, Mismatch, Operand, TableError};

impl ProblemKind for ExpressionError {
    fn words(&self) -> Words {
        match self {
            Self::Unreadable => Words::new(Code::Syntax, "this cannot be read"),
            Self::UnknownName(written) => Words::new(Code::UnknownName, format!("nothing here is called `{written}`")),
            Self::UnknownMember { kind, name } => Words::new(Code::UnknownField, format!("a {kind} has no `{name}`"))
                .help(format!("`help {kind}` lists its fields")),
            Self::UnknownCharacter(name) => {
                Words::new(Code::UnknownCharacter, format!("nobody at the table is called {name}"))
            }
            Self::UnknownSpell { system, name } => {
                Words::new(Code::UnknownSpell, format!("{system} has no spell called \"{name}\""))
            }
            Self::BadValue { about, written, needed } => {
                let about =
                    about.as_ref().map_or("this".into(), |(field, sheet)| format!("the {} of {sheet}", field.spoken()));
                Words::new(Code::UnknownName, format!("{about} cannot be `{written}`")).label(needed_here(needed))
            }

            Self::Mismatch(found) => mismatch(found),
            Self::NotConstant => Words::new(Code::NotConstant, "a plain value is needed here, not a formula"),
            Self::NotANumber(Operand { written, ty }) => {
                Words::new(Code::WrongType, format!("`{written}` is {ty}")).label(needed_here("a number"))
            }
            Self::NotAList(Operand { written, ty }) => {
                Words::new(Code::WrongType, format!("`{written}` is {ty}, not a list"))
            }
            Self::HasNoFields(Operand { written, ty }) => {
                Words::new(Code::WrongType, format!("`{written}` is {ty}, which has no fields"))
            }
            Self::NoSuchEntry(name) => Words::new(Code::UnknownField, format!("this has no field called `{name}`")),
            Self::LacksField(name) => Words::new(Code::MissingField, format!("this needs its `{name}` too")),
            Self::NotOfSpell => Words::new(Code::WrongType, "only a field of a spell is worked out against someone")
                .help("write it like `spell.damage against someone`"),
            Self::NoOrder { words, has_several } => {
                let words = series(super::quoted(words), "and");
                let message = if *has_several {
                    format!("two types put {words} in different orders")
                } else {
                    format!("no one type has {words}, so they have no order")
                };
                Words::new(Code::WrongType, message).help("words are in the order of their `type`, the lowest first")
            }
            Self::ResultsDiffer { found, earlier, is_unit } => {
                Words::new(wrong(*is_unit), format!("this is {found}, but the result before it is {earlier}"))
            }
            Self::NeverEqual { left, right, is_unit } => {
                Words::new(wrong(*is_unit), format!("this compares {left} with {right}"))
                    .label("these can never be the same")
            }
            Self::UnitsClash { operator, left, right } => Words::new(Code::WrongUnit, clash(*operator, left, right))
                .help("give both the same kind of unit, or divide one by its unit, as in `range / 1 yd`"),
            Self::Arithmetic(trouble) => Words::new(Code::Arithmetic, trouble.to_string()),
            Self::AllWithoutCondition => {
                Words::new(Code::Syntax, "`all` needs a condition").help("write `all x in list: condition`")
            }

            Self::MissingOperator => {
                Words::new(Code::Syntax, "an operator is missing before this bracket").help("to multiply, write `*`")
            }
            Self::WrongCount { function, needed } => {
                let needed = counted(*needed, "value");
                Words::new(Code::WrongCount, format!("`{function}` needs {needed} in brackets after it"))
            }
            Self::TakesNoArguments(name) => Words::new(Code::WrongCount, format!("`{name}` takes nothing in brackets")),
            Self::FunctionOfAction(name) => {
                Words::new(Code::Misplaced, format!("`{name}` belongs to the action, and a spell cannot use it"))
            }
            Self::ProcedureInFormula(name) => {
                Words::new(Code::Misplaced, format!("`{name}` is a procedure, and cannot be part of a formula")).help(
                    format!(
                        "declare it with `gives TYPE`, and call it alone after `=`, as in `let result = {name}(...)`"
                    ),
                )
            }
            Self::NotInTrigger { name, action } => {
                Words::new(Code::UnknownName, format!("`{action}` triggers this effect, and has no `{name}`")).help(
                    "give the event the value, as in `events hurt(amount)`, or give each action an event of its own",
                )
            }
            Self::Misused { function, examples } => {
                let examples = series(examples.iter().map(|example| format!("`{example}`")), "or");
                Words::new(Code::WrongType, format!("`{function}` cannot be used like this"))
                    .help(format!("write {examples}"))
            }

            Self::RolledOutsideStep => {
                Words::new(Code::Misplaced, "dice are rolled only in a step, so that their order is certain")
                    .help("write `step dice { let roll = rolled 3d6 }`, and use `roll` here")
            }
            Self::PickedOutsideStep => {
                Words::new(Code::Misplaced, "a pick is made only in a step, so that the order of chance is certain")
                    .help("write `step picking { let picked = pick from ... }`, and use `picked` here")
            }
            Self::RolledInPlace => Words::new(Code::Misplaced, "chance must settle which one this is beforehand")
                .help("name it first, as in `let which = rolled 1d6`, and use `which` here"),
            Self::NothingToDrawFrom(Operand { written, ty }) => {
                Words::new(Code::WrongType, format!("`{written}` is {ty}, so nothing can be drawn from it"))
                    .help("draw from a field or `var` that is a bag, a set or a list")
            }
            Self::RolledInDecision => Words::new(Code::Misplaced, "a decision rolls no dice of its own")
                .help("roll first, as in `let whim = rolled 1d2`, and read that here"),
            Self::NotRolled(written) => Words::new(Code::WrongType, format!("`{written}` is dice"))
                .label(needed_here("a number"))
                .help(Advice::RollInStep.words()),
            Self::CountsNotRolled => {
                Words::new(Code::Misplaced, "dice that count several kinds of face are rolled at once")
                    .help("write `let hits, ones = rolled 5d10 counting 8..10, 1`")
            }
            Self::FacesNeeded { written, of_faces } => {
                let help = match of_faces {
                    Some(of_faces) => format!("write `{of_faces}` to read the faces, or `{written}` for the total"),
                    None => "give one term of dice, such as `3d6`, or a list in square brackets".into(),
                };
                Words::new(Code::AmbiguousDice, format!("`{written}` is one total, and faces are needed here"))
                    .help(help)
            }
            Self::ImpossibleFigures(trouble) => Words::new(Code::ImpossibleDice, trouble.to_string()),
            Self::ImpossibleDice(fault) => Words::new(Code::ImpossibleDice, fault.to_string()),

            Self::NotWritable { written, why } => not_writable(written, why),
            Self::NothingAdds(ty) => {
                Words::new(Code::WrongType, format!("nothing can be added to {ty}")).help("write `=`")
            }
        }
    }
}

fn wrong(is_unit: bool) -> Code {
    if is_unit { Code::WrongUnit } else { Code::WrongType }
}

fn needed_here(ty: &str) -> String {
    format!("{ty} is needed here")
}

fn mismatch(Mismatch { operand: Operand { written, ty }, needed, about, is_word, is_unit }: &Mismatch) -> Words {
    let message = match about {
        Some((field, sheet)) if *is_word => format!("the {} of {sheet} cannot be {ty}", field.spoken()),
        Some((field, sheet)) => format!("the {} of {sheet} is {ty}", field.spoken()),
        None if written.len() > 40 || written.contains('\n') => format!("this is {ty}"),
        None if *is_word => format!("{ty} does not belong here"),
        None => format!("`{written}` is {ty}"),
    };
    Words::new(wrong(*is_unit), message).label(needed_here(needed))
}

fn clash(operator: Arithmetic, left: &str, right: &str) -> String {
    match operator {
        Arithmetic::Add => format!("{right} cannot be added to {left}"),
        Arithmetic::Subtract => format!("{right} cannot be taken from {left}"),
        Arithmetic::Multiply => format!("{left} cannot be multiplied by {right}"),
        Arithmetic::Divide | Arithmetic::Remainder => format!("{left} cannot be divided by {right}"),
        Arithmetic::Power => format!("{left} cannot be raised to {right}"),
        Arithmetic::Min | Arithmetic::Max => format!("{left} cannot be compared with {right}"),
    }
}

fn not_writable(written: &str, why: &Fixed) -> Words {
    let because = |why: &str| Words::new(Code::NotWritable, format!("`{written}` cannot be changed: {why}"));
    match why {
        Fixed::Local => because("it names one value").help(format!("declare it with `var {written} = ...`")),
        Fixed::OfSpell => because("it belongs to the spell").help("edit the spell's file"),
        Fixed::Derived(_) => {
            because("it is worked out from other things").label("").label("here").help("change those instead")
        }
        Fixed::ListOfParts => {
            because("it is a list of parts").help(format!("change a field of one: `{written}[\"Name\"].field`"))
        }
        Fixed::WholePart(fields) => {
            let fields = series(fields.iter().map(|field| format!("`.{field}`")), "or");
            because("it is a whole part").help(format!("add one of its fields: {fields}"))
        }
        Fixed::Kept => because("the table keeps it"),
        Fixed::CountInBag => because("it only counts what is in the bag")
            .help("change the bag itself, as in `deck += [thing]` or `deck -= [thing]`"),
        Fixed::EntryOfMap => {
            because("only a statement changes one entry").help("set the whole field, as in `[a: 1, b: 2]`")
        }
        Fixed::NoField => because("only the fields of characters, their parts and the scene can be"),
    }
}

impl ProblemKind for TableError {
    fn words(&self) -> Words {
        match self {
            Self::AfterElse => {
                Words::new(Code::Table, "nothing after `else` can ever be reached").help("put `else` last")
            }
            Self::UnrolledKey => {
                Words::new(Code::WrongType, "a table is read by a number, and these dice have not been rolled")
                    .help("roll them in a step, as in `let mishap = rolled 1d6`, and write `by mishap`")
            }
            Self::FormulaAsHeading => Words::new(Code::NotConstant, "a row starts with a plain value, not a formula")
                .help("for conditions, write `cases { condition: result }`"),
            Self::Backwards { first, last } => {
                Words::new(Code::Table, "this range runs backwards").help(format!("write `{last}..{first}`"))
            }
            Self::WrongWidth { found, needed } => Words::new(
                Code::Table,
                format!("this row has {}, and the table needs {needed}", counted(*found, "cell")),
            ),
            Self::BadRung => Words::new(Code::Table, "each rung of a ladder is one value and its price")
                .help("write `30 yd: +1`; the last rung may be `1 mile or more: +4`"),
            Self::NoWeight => Words::new(Code::Table, "a `pick` needs a row whose weight is above 0"),
            Self::BadWeight => Words::new(Code::Table, "each row of a `pick` starts with its weight, a whole number")
                .help("for weights that are formulas, write `pick from [a: weight, b: weight]`"),
            Self::RungsDescend => Words::new(Code::Table, "the rungs of a ladder go from small to large"),
        }
    }
}
