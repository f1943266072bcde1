//! Mistakes in a system's members and statements.

use super::{quoted, twice};
use crate::base::code::Code;
use crate::base::diagnostic::{counted, series};
use crate::base::limits;
use crate::base::problem::{ProblemKind, Words};
use crate::base::value::Word;
use crate::compile::errors::{Conflict, DeclarationError, Home, Making, PartFault, Sought, StatementError};

const MOST_NAMES_IN_A_CYCLE: usize = 12;

impl ProblemKind for DeclarationError {
    fn words(&self) -> Words {
        let declared_twice = |name| twice(Words::new(Code::Duplicate, format!("`{name}` is declared twice")));
        match self {
            Self::Unknown(sought, name) => {
                Words::new(Code::UnknownName, format!("there is no {} called `{name}`", noun(*sought)))
            }
            Self::DeclaredTwice { name, is_built_in: true } => {
                declared_twice(name).help(format!("`{name}` is built in; choose another name"))
            }
            Self::DeclaredTwice { name, .. } => {
                declared_twice(name).help(format!("to change it, write `replace {name} = ...`"))
            }
            Self::StepDeclaredTwice(name) => declared_twice(name).help("to change it, write `replace` before it"),
            Self::ReplacedTwice(name) => twice(Words::new(Code::Duplicate, format!("`{name}` is replaced twice"))),
            Self::Clash { house_rules: [first, second], conflict, names } => {
                let verb = match conflict {
                    Conflict::Declare => "declare",
                    Conflict::Replace => "replace",
                };
                let names = series(quoted(names), "and");
                Words::new(Code::Clash, format!("{first} and {second} cannot both be on: both {verb} {names}"))
                    .help("leave one of them out")
            }
            Self::SharedFieldDiffers(name) => {
                Words::new(Code::Duplicate, format!("two house rules give `{name}` different types"))
                    .label("")
                    .label("the other")
                    .help("rename one")
            }
            Self::FunctionCalledD => Words::new(Code::Duplicate, "`d(...)` is a die, so no function can be called `d`")
                .help("choose another name"),
            Self::CommandTaken(name) => {
                Words::new(Code::Duplicate, format!("there is already a command called `{name}`"))
                    .help(format!("choose another name, or add to an action with `in {name} {{ ... }}`"))
            }
            Self::BadPart(name, fault) => Words::new(Code::Misplaced, format!("`{name}` cannot be declared here"))
                .label(match fault {
                    PartFault::NameTaken => "this name is taken",
                    PartFault::HoldsNoRecords => "only a character or the scene has records",
                    PartFault::HoldsNoParts => "only a character or a spell has parts",
                }),
            Self::Misplaced(home) => Words::new(Code::Misplaced, format!("this belongs in {}", place(home))),
            Self::NotEditable(name) => {
                Words::new(Code::Misplaced, format!("`{name}` is not a rule, so it cannot be edited"))
                    .help("to change what is rolled, replace its step: `replace step NAME { ... }`")
            }
            Self::AdjustsNoRule => Words::new(Code::Misplaced, "only a rule can be adjusted").help("write `replace`"),
            Self::NoDefaultToAdjust(name) => Words::new(Code::Misplaced, format!("`{name}` has no default to adjust"))
                .help(format!("write `replace {name} = ...`")),
            Self::RecursiveType => Words::new(Code::Cycle, "this type is made from itself"),
            Self::TypeAmongWords(word) => {
                Words::new(Code::Ambiguous, format!("`{word}` is the name of a type, but here it follows a word"))
                    .help(format!("for the word, write `word {word}`; for the type, put `{word}` before the words"))
            }
            Self::LimitOnAVariable => Words::new(Code::Misplaced, "a `var`, or what a procedure gives, has no limits")
                .help("leave out the range, and hold the value within it with `min` and `max`"),
            Self::LimitInside => {
                Words::new(Code::Misplaced, "a key, or a field of a structure, has a plain type with no limits")
                    .help("for fields with limits and defaults, declare a `part`")
            }
            Self::BuiltInUnit(unit) => {
                Words::new(Code::Duplicate, format!("`{unit}` is a built-in unit")).help("choose another spelling")
            }
            Self::UnitWithoutSize(unit) => Words::new(
                Code::WrongUnit,
                format!("`{unit}` needs a size above 0, in a unit that is known"),
            )
            .help(format!(
                "write `unit {unit} = 6 s`; only the first unit of a new measure is written `unit {unit} of weight`"
            )),
            Self::MeasureTwice { measure, unit } => {
                Words::new(Code::Duplicate, format!("`{measure}` has its first unit already"))
                    .help(format!("say how large this one is in a known unit: `unit {unit} = ...`"))
            }
            Self::NotASum(name) => Words::new(Code::Misplaced, format!("`{name}` is no sum, so it has no terms"))
                .help(format!("write `replace {name} = ...`, or `adjust {name} = ... previous ...`")),
            Self::RegainsNoNumber => Words::new(Code::WrongType, "only a number can be regained"),
            Self::EmptyInterval => Words::new(Code::OutOfRange, "the interval must be longer than 0 s"),
            Self::TimerReadsClock => {
                Words::new(Code::Misplaced, "what is regained or repeated cannot depend on `clock`")
                    .help("start a `record` for that long, and test whether its `remaining > 0 s`")
            }
            Self::ConditionReadsClock => Words::new(Code::Misplaced, "`when` cannot wait for `clock` or `resting`")
                .help("start a `record` for that long, and write `when ended` in it; or write `after TIME of resting`"),
            Self::EventDiffers(event) => {
                Words::new(Code::Duplicate, format!("`{event}` is declared already, with other values"))
                    .help("choose another name")
            }
            Self::Cycle(names) => cycle(names),
            Self::TooDeep(name) => {
                let limit = limits::RULE_DEPTH;
                Words::new(
                    Code::Limit,
                    format!("`{name}` and the rules that it reads go deeper than the limit of {limit}"),
                )
            }
        }
    }
}

fn cycle(names: &[Word]) -> Words {
    if let [only] = names {
        return Words::new(Code::Cycle, format!("`{only}` is worked out from itself"))
            .help("use other values only; to build on a rule as it was, write `adjust` and `previous`");
    }
    let round: Vec<String> = quoted(names).take(MOST_NAMES_IN_A_CYCLE).chain(quoted(names).take(1)).collect();
    Words::new(Code::Cycle, format!("these go round in a circle: {}", round.join(" needs ")))
        .help("give one of them a value that does not depend on the others")
}

fn noun(sought: Sought) -> &'static str {
    match sought {
        Sought::HouseRule => "house rule",
        Sought::Group => "group",
        Sought::Extended => "action, group or part",
        Sought::Rule => "rule here",
        Sought::Anchor => "step or line here",
        Sought::Replaced => "step or check here",
        Sought::Shown => "value to show",
        Sought::Goal => "number or condition",
        Sought::OfferedGoal => "number in that action",
        Sought::Option => "option",
        Sought::Renewal => "action on this record",
        Sought::Event => "event",
        Sought::Action => "action",
        Sought::SpellField => "field of a spell",
        Sought::Record => "record of a character",
        Sought::Type => "type",
        Sought::Procedure => "procedure",
        Sought::Function => "function",
        Sought::Term => "term of that sum",
        Sought::ValueOfAction => "value of that action",
    }
}

fn place(home: &Home) -> &'static str {
    match home {
        Home::Top => "the top of the system",
        Home::Action => "an action, as in `in cast { ... }`",
        Home::Character => "`character { ... }`",
        Home::Spell => "`spell { ... }`",
        Home::Running => "`running { ... }`",
        Home::Lasting => "a spell, an action, `running { ... }` or a record",
    }
}

impl ProblemKind for StatementError {
    fn words(&self) -> Words {
        match self {
            Self::OutsideAction => Words::new(Code::Misplaced, "this belongs in a step of an action"),
            Self::NamesNeedList => Words::new(Code::WrongType, "several names need a list, with one item for each"),
            Self::EndsNoRecord => Words::new(Code::WrongType, "only a running spell or a record can be ended"),
            Self::NoHolder(making) => Words::new(Code::WrongType, "nothing can be made here").help(match making {
                Making::Entry => "write it like `start caster.running for spell.duration`",
                Making::Part => "write it like `add caster.carries[\"Salt\"] { count: 2 }`",
            }),
            Self::NotASetting => Words::new(Code::Misplaced, "only `field: value` can stand in these braces"),
            Self::MissingField { kind, field } => {
                Words::new(Code::MissingField, format!("the new {kind} needs its `{field}`"))
                    .help(format!("add `{{ {field}: ... }}`, or give the field a default"))
            }
            Self::BreakOutsideLoop => Words::new(Code::Misplaced, "`break` belongs in a `for` or `repeat`")
                .help("`return` leaves a procedure, and `stop` an action"),
            Self::ReturnOutsideProcedure => Words::new(Code::Misplaced, "`return` belongs in a procedure")
                .help("to skip an action's remaining steps, write `stop`"),
            Self::WrongReturn { procedure, gives: true } => {
                Words::new(Code::WrongType, format!("`{procedure}` gives a value, and can end without one"))
                    .help("end each way through it with `return VALUE`")
            }
            Self::WrongReturn { procedure, gives: false } => {
                Words::new(Code::WrongType, format!("`{procedure}` does not say what it gives"))
                    .help(format!("write it like `procedure {procedure}(...) gives whole {{ ... }}`"))
            }
            Self::FollowsNoTable => Words::new(Code::WrongType, "only a field of the spell can be followed")
                .help("write `follow spell.NAME`, for a spell that has `table NAME by ... { ... }`"),
            Self::DecisionIsAnOption(name) => Words::new(
                Code::Duplicate,
                format!("`{name}` is an option already, so `{name}=` could not answer this"),
            )
            .help("choose another name"),
            Self::Recursive(name) => {
                Words::new(Code::Cycle, format!("`{name}` uses itself")).help("use `repeat` or `for`")
            }
            Self::TooManyStatements => {
                let limit = limits::STATEMENTS;
                let message =
                    format!("procedures come to more than the limit of {limit} statements, or are nested too deeply");
                Words::new(Code::Limit, message)
            }
            Self::WrongCount { procedure, needed } => {
                Words::new(Code::WrongCount, format!("`{procedure}` needs {}", counted(*needed, "value")))
            }
        }
    }
}
