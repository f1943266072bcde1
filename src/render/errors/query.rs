//! The errors of `query`.

use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::{Problem, ProblemKind, Words};
use crate::query::decision::Stopped;
use crate::query::{HowOften, QueryError, Side};
use crate::render::phrases::typed;
use crate::render::views::sampled;
use crate::report::Figure;

/// A longer fraction tells a reader nothing.
const SHORT_FRACTION: usize = 15;

impl ProblemKind for QueryError {
    fn words(&self) -> Words {
        match self {
            Self::NotRefused => Words::new(Code::Expect, "the command before was not refused"),
            Self::Unmet { condition, sides } => {
                let label = |Side { value, trials }: &Side| format!("this is {value}{}", sampled(*trials));
                sides.iter().map(label).fold(Words::new(Code::Expect, format!("expected {condition}")), Words::label)
            }
            Self::NothingToExplain => {
                Words::new(Code::Syntax, "`why` explains one value of the last action, or one field")
            }
            Self::NoOddsBefore => {
                Words::new(Code::NoOdds, "`chance` and `mean` read the `odds` or `simulate` just before them")
            }
            Self::NotOneFigure => Words::new(Code::NoOdds, "after `odds`, the action's values are not single figures")
                .help("ask for `chance(...)` or `mean(...)`"),
            Self::NotExact => Words::new(Code::NotExact, "this has too many ways to go for an exact figure")
                .help("ask it after `simulate`"),
            Self::NoMean => {
                Words::new(Code::RuleFailed, "this has no mean: it is always refused, or not always a number")
            }
            Self::SometimesFails { error, chance, how_often } => {
                followed_by(error, &format!("; the chance of an error is {}", chance_of_error(chance, how_often)))
            }
            Self::AtPoint { error, point } => {
                let point: Vec<String> = point.iter().map(|(name, value)| format!("{name}={}", typed(value))).collect();
                followed_by(error, &format!(", at {}", point.join(" ")))
            }
            Self::TooManyChoices => {
                Words::new(Code::Limit, format!("there are over {} ways to choose these options", limits::ADVICE))
                    .help("fix some of them, or name a few with `over`")
            }
            Self::NothingToLearn { system } => {
                Words::new(Code::Unlearnable, format!("nobody needs to learn spells in {system}"))
            }
            Self::Unlearnable { character, spell } => {
                Words::new(Code::Unlearnable, format!("{character} could never learn {spell}"))
                    .help("`spellwright check` says why")
            }
            Self::NoImprovisation => Words::new(Code::NothingToWrite, "the last action was no improvisation")
                .help("improvise, or `quote` an improvisation, first"),
            Self::SpellExists { name } => {
                Words::new(Code::Duplicate, format!("there is already a spell called \"{name}\""))
                    .help("choose another name")
            }
            Self::NeedsPrompt => Words::new(Code::Misplaced, "this works only at the prompt and in `run`"),
            Self::ExpectsNothing => {
                Words::new(Code::NoExpect, "this test expects nothing").help("add a line such as `expect energy == 3`")
            }
        }
    }
}

fn followed_by(error: &Problem, more: &str) -> Words {
    let mut words = error.words();
    words.message += more;
    words
}

fn chance_of_error(chance: &Figure, how_often: &HowOften) -> String {
    let percent = 100.0 * chance.value();
    let percent = if percent < 0.05 { format!("{percent:.1e}") } else { format!("{percent:.1}") };
    match (how_often, chance.fraction()) {
        (HowOften::Sampled { failed, trials }, _) => format!("{percent}% (in {failed} of {trials} trials)"),
        (HowOften::Exact, fraction) if fraction.len() <= SHORT_FRACTION => format!("{percent}% ({fraction})"),
        (HowOften::Exact, _) => format!("{percent}% (rounded)"),
    }
}

impl ProblemKind for Stopped {
    fn words(&self) -> Words {
        Words::new(Code::Decision, format!("`{}` is waiting for its answer", self.decision.input.name))
    }
}
