//! The errors of `command`.

use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::limits;
use crate::base::problem::{Hint, ProblemKind, Words};
use crate::command::{Advice, CommandError, Sought, Wanted};
use crate::render::commands::{About, about};
use crate::render::phrases::{LISTED, record_title, some_of};

const GOALS: &str = "write `for highest CONDITION, lowest VALUE`";

impl ProblemKind for CommandError {
    fn words(&self) -> Words {
        let syntax = |message: &str| Words::new(Code::Syntax, message);
        let no_spell = |name: &str| Words::new(Code::UnknownSpell, format!("there is no spell called {name}"));
        let no_command = |verb: &str| Words::new(Code::UnknownCommand, format!("there is no command called `{verb}`"));
        match self {
            Self::LeftOver => syntax("this is left over"),
            Self::Lacks(wanted) => syntax(&format!("this needs {}", self::wanted(*wanted))),
            Self::NotASetting => syntax("an option is written `name=value`"),
            Self::GivenTwice { name } => {
                Words::new(Code::Duplicate, format!("`{name}` is given twice")).label("again here").label("first here")
            }
            Self::ClauseTwice { keyword } => Words::new(Code::Duplicate, format!("`{keyword}` is given twice")),
            Self::OnlyHooksOption => Words::new(Code::UnknownOption, "the only option here is `hooks=no`"),
            Self::SetWithoutSign => syntax("`set` needs a `=`").help("write `set NAME.field = 5`, or use `+=` or `-=`"),
            Self::UndoShape => syntax("write `undo`, or `undo to N` with a number from `log`"),
            Self::NoTrials => {
                syntax("`simulate` needs a number of trials").help("write `simulate 10000 trials of cast ...`")
            }
            Self::RollsInOdds => syntax("odds take every roll into account").help("leave out `rolled`"),
            Self::NothingToCompare => syntax("`compare` needs something to compare")
                .help("add `under RULES vs RULES`, `under option=1 vs option=2`, or `over FIELD=1..5`"),
            Self::DashedRange { low, high } => {
                syntax("a range is written with two dots").help(format!("write `{low}..{high}`"))
            }
            Self::GoalWithoutDirection => syntax("a goal starts with `highest` or `lowest`").help(GOALS),

            Self::UnknownCommand { verb, example, is_a_command: true } => {
                Words::new(Code::UnknownCommand, format!("`{verb}` is a command, and an action is needed here"))
                    .help(format!("write an action, such as `{example}`"))
            }
            Self::UnknownCommand { verb, example, .. } => {
                no_command(verb).help(format!("`help` lists the commands; an action comes first, such as `{example}`"))
            }
            Self::OtherSystemsAction { verb, system, actor } => no_command(verb)
                .help(format!("`{verb}` belongs to {system}, and {actor} does not; choose someone else with `as`")),
            Self::HouseRuleOff { name, house_rule, system, with } => {
                let with: Vec<&str> = with.iter().map(|name| name.as_str()).collect();
                Words::new(Code::HouseRuleOff, format!("`{name}` belongs to the house rule {house_rule}, which is off"))
                    .help(format!("switch it on: `rules {system} with {}`", with.join(", ")))
            }
            Self::UnknownSpell { name } => no_spell(name).help("`spells all` lists them"),
            Self::OtherSystemsSpell { name, its_system, own_system } => {
                no_spell(name).help(format!("{name} belongs to {its_system}, and this character to {own_system}"))
            }
            Self::AfterSpell { spell } => syntax(&format!("this cannot follow {spell}"))
                .help("targets come after `on`, and an option is written `name=value`"),
            Self::NotTaken { action } => {
                syntax(&format!("`{action}` does not take this")).help(format!("`help {action}` shows what it takes"))
            }
            Self::NotAChoice { spell, action, choices } => {
                let choices = series(choices.iter().map(|choice| format!("`{choice}`")), "and");
                syntax(&format!("`{action}` does not take this"))
                    .help(format!("{spell} takes {choices}; `help {action}` shows the other options"))
            }
            Self::AfterName { name, rest } => syntax(&format!("`{rest}` is not understood after {name}"))
                .help("put a comma between targets, and write an option as `name=value`"),
            Self::StartsWithName { name, line, hint } => {
                Words::new(Code::UnknownCommand, format!("a command starts with what is done, and {name} is a name"))
                    .help(match (line, hint) {
                        (Some(line), _) => format!("type `as {name}`, then `{line}`"),
                        (None, Some(hint)) => format!("type `as {name}`; then {hint}"),
                        (None, None) => format!("type `as {name}` to act as them, or `show {name}`"),
                    })
            }
            Self::SeveralGroups { typed, groups } => {
                let groups: Vec<String> = groups.iter().map(|names| some_of(names)).collect();
                Words::new(Code::Ambiguous, format!("{typed} could be {}", groups.join("; or "))).help("name them")
            }
            Self::UnknownCharacter { name } => {
                Words::new(Code::UnknownCharacter, format!("nobody at the table is called {name}"))
            }
            Self::UnknownCreature { name } => {
                Words::new(Code::UnknownCharacter, format!("there is no creature called {name}"))
                    .help("none is in any file")
            }
            Self::NamedTwice { name } => Words::new(Code::Duplicate, format!("{name} is named twice")),
            Self::ForeignTarget { name, its_system, own_system } => Words::new(
                Code::OtherSystem,
                format!("{name} is a character of {its_system}, so the rules of {own_system} cannot read them"),
            )
            .help("leave out the target, and apply the effect with `set`"),
            Self::UnknownOption { action, option } => {
                Words::new(Code::UnknownOption, format!("`{action}` has no option `{option}`"))
                    .help(format!("`help {action}` lists its options"))
            }
            Self::NeverAsked { name } => Words::new(Code::UnknownOption, format!("this command never asks `{name}`")),
            Self::WhoseDecision { name, example } => {
                Words::new(Code::Decision, format!("say whose decision `{name}` is"))
                    .help(format!("write it like `{}.{name}=...`", example.as_deref().unwrap_or("NAME")))
            }
            Self::OptionOfOtherSpells { option } => {
                Words::new(Code::Refused, format!("`{option}` does not apply to this sort of spell"))
                    .help(format!("leave out `{option}`"))
            }
            Self::UnknownPart { owner, kind, name } => {
                Words::new(Code::UnknownPart, format!("{owner} has no `{kind}` called {name}"))
            }
            Self::WrongKind { kind } => Words::new(Code::WrongType, format!("a {kind} is needed here")),
            Self::UnknownField { kind, field } => {
                Words::new(Code::UnknownField, format!("a {kind} has no field `{field}`"))
            }
            Self::UnknownSystem { name } => {
                Words::new(Code::UnknownSystem, format!("no system called `{name}` is loaded"))
            }
            Self::UnknownHouseRule { system, name } => {
                Words::new(Code::UnknownName, format!("{system} has no house rule called `{name}`"))
            }
            Self::NothingCalled { name } => Words::new(Code::UnknownName, format!("nothing here is called {name}")),
            Self::NoHelpOn { topic } => Words::new(Code::UnknownName, format!("there is no help on `{topic}`"))
                .help("`help` lists the commands"),
            Self::NotRunning(sought) => {
                Words::new(Code::NotRunning, not_running(sought)).help("`show` lists what is running")
            }
            Self::SeveralRunning { records } => {
                let titles = series(records.iter().take(LISTED).map(record_title), "or");
                Words::new(Code::Ambiguous, format!("this could be {titles}")).help("give its number, or add `on NAME`")
            }
            Self::SeveralFit { typed, names } => {
                let mut told: Vec<String> = names.iter().take(LISTED).cloned().collect();
                told.extend((names.len() > LISTED).then(|| format!("{} more", names.len() - LISTED)));
                Words::new(Code::Ambiguous, format!("{typed} could be {}", series(told, "or")))
                    .help("type more of the name")
            }
            Self::Unnamed { typed, options } => {
                let written = series(options.iter().take(LISTED).map(|option| format!("`{option}={typed}`")), "or");
                Words::new(Code::Ambiguous, format!("it is not plain what {typed} is for"))
                    .help(format!("write {written}"))
            }
            Self::OtherWord { verb, meant } => {
                let About { usage, does, .. } = about(*meant);
                no_command(verb).help(format!("type `{usage}`: {does}"))
            }
            Self::Hinted { phrase, hint } => no_command(phrase).help(hint.to_string()),
            Self::NameTaken { name } => {
                Words::new(Code::Duplicate, format!("the name \"{name}\" is not free")).help("choose another")
            }
            Self::WhichSystem { name, systems } => {
                Words::new(Code::Ambiguous, format!("{name} could belong to {}", series(systems, "or")))
                    .help("choose someone of that system with `as` first")
            }
            Self::UnknownKindOfPart { name, kinds } => {
                let words = Words::new(Code::UnknownPart, format!("a character has no parts of the kind `{name}`"));
                let kinds = series(kinds.iter().map(|kind| format!("`{kind}`")), "or");
                if kinds.is_empty() { words } else { words.help(format!("before the thing's name, write {kinds}")) }
            }
            Self::RollsWouldMove { position, was, is } => {
                let [was, is] = [was, is].map(|(name, about)| match about {
                    Some(about) => format!("{name} ({about})"),
                    None => name.clone(),
                });
                Words::new(
                    Code::Refused,
                    format!("real roll number {position} was for {was}, and would now be for {is}"),
                )
                .help("give the rolls anew with `rolled`, in their new order; `_` leaves one to chance")
            }
            Self::TakesAll => syntax("`take` takes the whole of a thing").help("to change a figure of it, use `set`"),
            Self::HouseRuleNeeded { name } => {
                Words::new(Code::Refused, format!("{name} cannot be off: a file or another house rule needs it"))
            }
            Self::NoneToAdd => Words::new(Code::OutOfRange, "at least 1 must be added"),

            Self::TooManyPlays => {
                Words::new(Code::Limit, format!("a question is about 1 to {} actions in a row", limits::PLAYS))
            }
            Self::TooManyTrials => {
                Words::new(Code::Limit, format!("a simulation is of 1 to {} actions in all", limits::SIMULATED_PLAYS))
            }
            Self::TooManyPoints => Words::new(Code::Limit, format!("a sweep has at most {} points", limits::SWEEP)),
            Self::ValuesLeftBehind => Words::new(
                Code::WrongType,
                "this reads an action's values together with the table, which a later step may change",
            )
            .help("end the sequence with that action, or ask for the two apart"),
            Self::LimitWithoutUntil => {
                syntax("`at most` goes with `until`").help("to repeat a step, put `3 times` before it")
            }
            Self::QuestionsAndRules => syntax("`vs` compares either questions, or rules and options")
                .help("put a whole question here too, or ask `compare` twice"),
            Self::NotArithmeticOnFigures => syntax("figures can only be added, subtracted, multiplied and divided")
                .help("each value of an action must stand inside `chance(...)` or `mean(...)`"),
            Self::NotAMeasure { written } => Words::new(Code::WrongType, "a measure is a number or a condition")
                .help(format!("compare it with something: `{written} == ...`")),
            Self::NoMeasure => syntax("this needs something to measure")
                .help("add `for` and a value or condition, or give the action a line such as `prefer lowest cost`"),
            Self::NoGoal => syntax("this needs a goal").help(GOALS),
            Self::NoValues { name } => {
                syntax("this needs its values").help(format!("write `{name}=1..5`, or list them"))
            }
            Self::UnlikeAlternatives => syntax("these rules measure or allow different things")
                .help("say what to measure with `for`, and list the values after `over`"),
            Self::AdviceOnSequence => syntax("`advise` is about one action"),
        }
    }
}

fn wanted(wanted: Wanted) -> &'static str {
    match wanted {
        Wanted::Action => "an action, such as `cast`",
        Wanted::Character => "a character's name",
        Wanted::Creature => "a creature's name, as in `add 4 Goblin`",
        Wanted::Spell => "the name of a spell; `spells` lists them",
        Wanted::SpellName => "a name for the spell, as in `write Ember Rain`",
        Wanted::File => "the name of a file",
        Wanted::Dice => "dice, as in `roll 3d6`",
        Wanted::Rolls => "what the dice showed, as in `rolled 9`",
        Wanted::Time => "a length of time",
        Wanted::Place => "something to set, as in `set Aldric.hits -= 2`",
        Wanted::Value => "a value",
        Wanted::Values => "values",
        Wanted::Expression => "an expression",
        Wanted::Explained => "a value, as in `why energy`",
        Wanted::Condition => "a condition",
        Wanted::Expectation => "a condition, as in `expect energy == 3`",
        Wanted::Probe => "something to find the odds of",
        Wanted::Measure => "something to measure",
        Wanted::Goal => "a value or condition",
        Wanted::NewName => "a name, as in `add Goblin as Grishnak`",
        Wanted::Part => "a character, a kind of part and its name, as in `give Brenna item Wand`",
        Wanted::Reset => "a field or a character, as in `reset Aldric.hits`",
        Wanted::Note => "some text",
        Wanted::Sweep => "something to sweep, as in `over FIELD=1..5`",
    }
}

fn not_running(sought: &Sought) -> String {
    let whose = sought.owner.as_ref().map_or("there is".into(), |owner| format!("{owner} has"));
    let what = match (&sought.name, sought.number, sought.kind) {
        (Some(name), ..) => format!("{name} running"),
        (_, Some(number), _) => format!("running spell number {number}"),
        (.., Some(kind)) => format!("{} spell", kind.spoken()),
        _ => "running spell".into(),
    };
    let targets = if sought.targets.is_empty() { String::new() } else { format!(" on {}", sought.targets.join(", ")) };
    format!("{whose} no {what}{targets}")
}

impl Hint for Advice {
    fn words(&self) -> String {
        match self {
            Self::Hinted { hint } => hint.to_string(),
            Self::OthersRunning { spells } => {
                let told = spells.iter().take(LISTED).map(|(record, owner, line)| {
                    let lines = line.as_ref().map(|line| format!(": type `as {owner}`, then `{line}`"));
                    format!("{} is {owner}'s{}", record_title(record), lines.unwrap_or_default())
                });
                told.collect::<Vec<_>>().join("; ")
            }
            Self::RollsComeLast => "`rolled` comes last".into(),
            Self::QuoteANewName { name } => format!("for someone new, write `add \"{name}\"` and any fields"),
            Self::NameATarget => "no target was named; add `on NAME`".into(),
            Self::AddThem { name } => format!("`add {name}` brings them"),
            Self::ItIsAHouseRule { system, name } => format!("it is a house rule: write `{system} with {name}`"),
            Self::ActionValuesAreGone => {
                "an action's values can be read only just after it, or after its `quote`".into()
            }
            Self::NoActionBefore => {
                "no action comes before this, so there are no values to read; to repeat one, use `until`".into()
            }
            Self::GiveOrVary { choice } => format!("give it, or add `over {choice}`"),
            Self::RefusalNotExpected => "refused, and no `expect refused` follows".into(),
        }
    }
}
