//! Random questions about lively systems: exact odds and each way of sampling, against playing every path.

use super::every_path::{TOTALS, Turn, played_out};
use super::lively::{Cast, STATE, cast, system};
use crate::odds::{Chances, chances, odds};
use crate::support::{play, seeded, table};
use proptest::prelude::*;
use proptest::sample::select;
use spellwright::Table;

const CONDITIONS: &[&str] = &["Bo.wounds > 1", "Ada.power < 4", "Cy.wounds == 0", "count(Ada.running) > 0"];

const READINGS: &[&str] = &[
    STATE,
    STATE,
    "Ada.wounds",
    "Bo.power",
    "count(each one in characters where one.wounds > 1)",
    "highest(characters.wounds)",
    TOTALS[0],
    "[sum(doubled), completed, Bo.wounds]",
];

/// Rolls that leave the table alone, but whose totals keep trials apart: not at all, from the graph of states, and from
/// the memo too.
const SCATTERINGS: [&str; 3] = ["roll 1", "2 times roll d3000", "roll d30000 * d2"];

const TRIALS: usize = 400;

#[derive(Clone, Debug)]
enum Form {
    Once,
    Twice,
    If(&'static str),
    Until(&'static str),
}

#[derive(Clone, Debug)]
struct Step {
    actor: &'static str,
    cast: Cast,
    form: Form,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let condition = || select(CONDITIONS);
    let form = prop_oneof![3 => Just(Form::Once), 1 => Just(Form::Twice), 1 => condition().prop_map(Form::If), 1 => condition().prop_map(Form::Until)];
    let step =
        (select(vec!["Ada", "Ada", "Cy"]), cast(), form).prop_map(|(actor, cast, form)| Step { actor, cast, form });
    proptest::collection::vec(step, 1..=3)
}

impl Step {
    fn typed(&self, system: &str) -> String {
        let action = format!("as {} {}", self.actor, self.cast.command(system));
        match self.form {
            Form::Once => action,
            Form::Twice => format!("2 times {action}"),
            Form::If(condition) => format!("{action} if {condition}"),
            Form::Until(condition) => format!("{action} until {condition} at most 2 times"),
        }
    }

    fn turns(&self, system: &str) -> Vec<Turn> {
        let turn = |condition: &str, is_retry| Turn {
            actor: self.actor,
            command: self.cast.command(system),
            condition: condition.into(),
            is_retry,
        };
        match self.form {
            Form::Once => vec![turn("yes", false)],
            Form::Twice => vec![turn("yes", false), turn("yes", false)],
            Form::If(condition) => vec![turn(condition, false)],
            Form::Until(condition) => vec![turn("yes", false), turn(&format!("not ({condition})"), true)],
        }
    }
}

/// The table, the question as it is typed, and its true answer.
fn posed(system: &str, steps: &[Step], reading: &str) -> Result<(Table, String, Chances), TestCaseError> {
    let mut table = table(system);
    play(&mut table, "as Ada");
    let turns: Vec<Turn> = steps.iter().flat_map(|step| step.turns(system)).collect();
    let expected = played_out(&mut table, &turns, reading).ok_or(TestCaseError::reject("too many paths"))?;
    let typed: Vec<String> = steps.iter().map(|step| step.typed(system)).collect();
    Ok((table, typed.join(" then "), expected))
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn odds_are_those_of_playing_every_path(system in system(), steps in steps(), reading in select(READINGS)) {
        let (mut table, question, expected) = posed(&system, &steps, reading)?;
        let exact = odds(&mut table, &format!("odds {question} for {reading}"));
        prop_assert_eq!(exact.trials, None);
        prop_assert_eq!(chances(&exact), expected, "{}\n{}", system, question);
    }
}

proptest! {
    #![proptest_config(seeded(18))]

    #[test]
    fn samples_are_near_the_odds_of_playing_every_path(
        system in system(),
        steps in steps(),
        reading in select(READINGS),
        scattering in select(&SCATTERINGS[..]),
    ) {
        let (mut table, question, expected) = posed(&system, &steps, reading)?;
        let asked = format!("simulate {TRIALS} trials of {question} then {scattering} for {reading}, highest(total), lowest(total)");
        let sample = odds(&mut table, &asked);
        for (value, share) in &sample.distributions[0].outcomes {
            let chance = expected.get(&value.to_string()).map_or(0.0, |chance| chance.to_f64().value());
            let deviation = (chance * (1.0 - chance) / TRIALS as f64).sqrt();
            prop_assert!(chance > 0.0, "{value} cannot come up in\n{system}\n{asked}");
            prop_assert!((share.value() - chance).abs() <= 5.0 * deviation + 0.01, "{value} in\n{system}\n{asked}");
        }
    }
}
