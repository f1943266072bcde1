//! The errors of `syntax`.

use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::limits;
use crate::base::problem::{Hint, ProblemKind, Words};
use crate::syntax::problems::{Advice, Ambiguity, DiceError, Expected, Meaning, Reading, SyntaxError};

/// A longer list of what was expected helps nobody.
const MOST_EXPECTED: usize = 5;
const SEE_NOTATION: &str = "`help dice` has the notation";

impl ProblemKind for SyntaxError {
    fn words(&self) -> Words {
        match self {
            Self::Empty => Words::new(Code::Syntax, "there is nothing to read here"),
            Self::Unreadable => Words::new(Code::Syntax, "this cannot be read"),
            Self::TooDeep => {
                Words::new(Code::Limit, format!("this is nested past the limit of {} levels", limits::NESTING))
            }
            Self::TooManyTerms => {
                Words::new(Code::Limit, format!("this expression is over the limit of {} terms", limits::TERMS))
                    .help("split it into several rules")
            }
            Self::UnclosedBrace => Words::new(Code::Syntax, "this `{` is never closed").help("add the missing `}`"),
            Self::UnclosedText => {
                Words::new(Code::Syntax, "this text is never closed").help("end it with `\"` on the same line")
            }
            Self::Unexpected { found, expected } => unexpected(found.as_deref(), expected),
            Self::UnknownUnit { word } => Words::new(Code::UnknownUnit, format!("`{word}` is not a unit"))
                .help("the units are s, min, hour, day, week, month and year; ft, yd, m, km and mile"),
            Self::NumberOrList { written, as_number } => {
                let as_list = written.replace(',', ", ");
                Words::new(Code::AmbiguousNumber, format!("`{written}` could be one number or a list"))
                    .help(format!("write `{as_number}` for one number, or `{as_list}` for a list"))
            }
            Self::OperatorAfterOtherwise { sign } => {
                Words::new(Code::Ambiguous, format!("this `{sign}` could belong to the `otherwise`, or come after it"))
                    .help(format!("write `(a otherwise b) {sign} c`, or `a otherwise (b {sign} c)`"))
            }
            Self::BadNumber(trouble) => Words::new(Code::Arithmetic, trouble.to_string()),
            Self::MixedUnits(trouble) => Words::new(Code::WrongUnit, trouble.to_string()),
            Self::TableHeading => Words::new(
                Code::Table,
                "a table with two keys starts with a line of column headings, and no other does",
            )
            .help("every other row is written `key: value`"),
            Self::MissingOperator => {
                Words::new(Code::Syntax, "an operator is missing before this bracket").help("to multiply, write `*`")
            }
            Self::FollowsOnlyDice { written } => Words::new(Code::Syntax, format!("`{written}` can follow only dice")),
            Self::ItemsAmongEntries => Words::new(Code::Syntax, "some of these have a key, and some do not")
                .help("write `[a, b]` for a list, or `[a: 1, b: 2]` for a map"),
            Self::ListAsCount => Words::new(Code::Syntax, "a list cannot count dice")
                .help("a formula for the count goes in round brackets, as in `(n)d6`"),
            Self::FormulaInGroupKeep => Words::new(Code::Syntax, "totals are kept or dropped by a plain number")
                .help("write `kh1`, `kl1`, `dh1` or `dl1`"),
        }
    }
}

fn unexpected(found: Option<&str>, expected: &[Expected]) -> Words {
    let words = match found {
        Some(found) => Words::new(Code::Syntax, format!("`{found}` cannot stand here")),
        None => Words::new(Code::Syntax, "this line stops too soon"),
    };
    let mut expected: Vec<String> = expected.iter().map(describe).collect();
    expected.sort();
    expected.dedup();
    match expected.len() {
        1..=MOST_EXPECTED => words.label(format!("expected {}", series(expected, "or"))),
        _ => words,
    }
}

fn describe(expected: &Expected) -> String {
    let words = match expected {
        Expected::Token(token) => return format!("`{token}`"),
        Expected::Value => "a value",
        Expected::Name => "a name",
        Expected::Text => "text in double quotes",
        Expected::LineEnd => "the end of the line",
        Expected::Operator => "an operator",
        Expected::Type => "a type, such as `whole`, `1..5` or `low | high`",
        Expected::Condition => "`when` or `unless`",
        Expected::Row => "a row such as `1..3: 2`",
        Expected::Entry => "a field such as `cost: 3`",
        Expected::Member => "a rule or a field",
        Expected::Statement => "something to do, such as `caster.hits -= 1`",
        Expected::Roll => "a total such as `9`, or faces or cards in brackets: `[3, 4, 2]`",
    };
    words.into()
}

impl Hint for Advice {
    fn words(&self) -> String {
        let words = match self {
            Self::DashedRange => "a range is written with two dots, as in `1..2`",
            Self::Possessive => "a field is read with a dot, as in `target.hits`",
            Self::SlashedYesNo => "the type is written `yes_no`",
            Self::Percentile => "percentile dice are `d100` or `d%`",
            Self::CommaBetweenFields => "`;` or a new line ends a field; a comma makes a list",
            Self::ChangeWithDuration => {
                "a change lasts as long as its spell: write `until it ends`, and give the spell a `duration`"
            }
            Self::RollForRolled => "write `rolled`, as in `let roll = rolled 1d20`",
            Self::AskOutsideStep => {
                "`ask` is a statement, and belongs in a step; what is known beforehand is an `option`"
            }
            Self::AskWithoutDefault => "a decision needs a default, as in `ask reroll: yes_no \"Again?\" = no`",
            Self::DrawInFormula => {
                "a draw stands alone after `=` in a step, as in `let hand = draw 5 from caster.deck`"
            }
            Self::RegainAmount => "one point is regained at a time: for two an hour, write `regain NAME every 30 min`",
            Self::SingleQuotes => "text goes in double quotes, as in \"Fire\"",
            Self::LongDash => "this is a long dash; a minus is `-`",
            Self::HashComment => "a comment starts with `//`",
            Self::Ampersand => "write `and`",
            Self::Bar => "write `or`",
            Self::Bang => "write `not`",
            Self::Percentage => "write a fraction, such as `1/2`",
            Self::EqualsInField => "a field is written `name: value`",
            Self::EqualsInComparison => "to compare two things, write `is` or `==`",
            Self::ExtraBrace => "there is one `}` too many",
            Self::UnquotedName => "the name goes in double quotes, as in `spell \"Light\" { ... }`",
            Self::FieldOrPart => "a field is written `name: value`, and a part `kind \"Name\": value`",
            Self::NoDeclaration => {
                "a file holds `use`, `spell`, `character`, `creature`, `amend`, `test`, `rules`, `system` and `variant`; a comment starts with `//`"
            }
            Self::NoMember => "a rule is written `name = value`, and a field `name: type = default`",
            Self::UnquotedText => "text goes in double quotes, and a new line or `;` ends a field",
            Self::MissingElse => "`if ... then ...` needs an `else`",
        };
        words.into()
    }
}

impl ProblemKind for DiceError {
    fn words(&self) -> Words {
        let message = match self {
            Self::Ambiguous { written, why, readings } => {
                return Words::new(Code::AmbiguousDice, format!("`{written}` {}", ambiguity(why)))
                    .help(offer(readings));
            }
            Self::Impossible => return Words::new(Code::ImpossibleDice, "these dice cannot be rolled"),
            Self::SecondKeep => "dice take only one keep, drop or count",
            Self::SecondBound => "these dice have such a bound already",
            Self::MixedRerolls => "dice are rerolled either once or until they fit, not both",
            Self::SecondExplosion => "these dice explode already",
            Self::CountWithoutFaces => "this needs the faces to count, as in `cs>=8`",
            Self::FailuresWithoutCount => "`df` takes faces from a count, as in `5d10cs>=8df=1`",
            Self::LimitWithoutExplosion => "this limits explosions, and these dice have no `!`",
        };
        Words::new(Code::Dice, message).help(SEE_NOTATION)
    }
}

fn ambiguity(why: &Ambiguity) -> String {
    let words = match why {
        Ambiguity::Slip { meant } => return format!("could have a slip for `{meant}`, or a label"),
        Ambiguity::SecondsOrSorted => "could be seconds, or sorted dice",
        Ambiguity::TouchingLetters => "has letters that touch its dice",
        Ambiguity::UnknownLetters => "has letters that are no modifier",
        Ambiguity::DigitDice => "is digits in books, and one large die in tools",
        Ambiguity::SidesOrDivisor => "could give the sides, or an armour divisor",
        Ambiguity::Order => "has an order that tools read differently",
        Ambiguity::AvraeDrop => "could drop the lowest, or as in Avrae every such face",
        Ambiguity::RerollBelowTwo => "rerolls 1 and 2 in Roll20, and only 1 elsewhere",
        Ambiguity::RerollOnceOrAlways => "rerolls once in Foundry, and repeatedly in Roll20",
        Ambiguity::StrictExplosion => "includes that face in Roll20, and not elsewhere",
        Ambiguity::MultiplyOrExplode => "could multiply, or explode as in Foundry",
        Ambiguity::CountOrCritical => "counts in Foundry, and only marks a critical in Roll20",
        Ambiguity::Roll20Count => "is Roll20's count, which includes that face",
        Ambiguity::CountOrComparison => "could count faces, or compare the total",
        Ambiguity::ExplodeOrComparison => "could explode, or compare the total",
        Ambiguity::Percent => "has a `%`, which is no operator",
        Ambiguity::Versus => "does not say whether to roll under or over",
        Ambiguity::DivisionOrComment => "could divide, or start a comment",
        Ambiguity::BareWord => "has a word that is no unit",
        Ambiguity::SpacedBound => "could bound each die, or the total",
        Ambiguity::Advantage => "needs exactly one d20 to roll twice",
        Ambiguity::DetachedModifier => "has a modifier that is not joined to its dice",
    };
    words.into()
}

fn offer(readings: &[Reading]) -> String {
    if readings.is_empty() {
        return SEE_NOTATION.into();
    }
    let one = |reading: &Reading| format!("`{}` {}", reading.text, purpose(reading.meaning)).trim_end().to_owned();
    let offers: Vec<String> = readings.iter().map(one).collect();
    format!("write {}", offers.join(", or "))
}

fn purpose(meaning: Meaning) -> &'static str {
    match meaning {
        Meaning::Evident => "",
        Meaning::Seconds => "for seconds",
        Meaning::Sort => "to sort the faces",
        Meaning::Label => "for a label",
        Meaning::DiePerDigit => "for a six-sided die to each digit",
        Meaning::OneLargeDie => "for one die with that many sides",
        Meaning::Sides => "for the sides",
        Meaning::Divisor => "for an armour divisor",
        Meaning::ApplyFirst => "to apply it to every die first",
        Meaning::LeaveOut => "to leave it out",
        Meaning::Include => "to include it",
        Meaning::DropLowest => "to drop the lowest",
        Meaning::CountShowing => "to count the dice that show it",
        Meaning::RerollOneAndTwo => "to reroll 1 and 2",
        Meaning::RerollOnlyOne => "to reroll only 1",
        Meaning::RerollOnce => "to reroll once",
        Meaning::RerollAlways => "to go on rerolling",
        Meaning::Multiply => "to multiply",
        Meaning::Explode => "to explode",
        Meaning::ExplodeOnFace => "to explode on that face",
        Meaning::Count => "to count",
        Meaning::PlainRoll => "for the plain roll",
        Meaning::CountLessFailures => "for Roll20's count less its failures",
        Meaning::Successes => "for the successes alone",
        Meaning::CompareTheirTotal => "to compare their total",
        Meaning::CompareTotal => "to compare the total",
        Meaning::Remainder => "for the remainder",
        Meaning::RollUnder => "to roll under",
        Meaning::RollOver => "to roll over",
        Meaning::Divide => "to divide",
        Meaning::Comment => "for a comment",
        Meaning::EachDie => "for each die",
        Meaning::Total => "for the total",
        Meaning::KeepOne => "to keep one of the dice",
        Meaning::Modifier => "for the modifier",
        Meaning::AddDie => "to add a die",
    }
}
