//! Dice as people write them.

use crate::support::{answer, library, root, seeded};
use proptest::prelude::*;
use spellwright::{Datum, Odds, Report, Table};
use std::collections::BTreeMap;

fn table() -> Table {
    Table::new(&library("use gurps\ncharacter \"Ann\" {}"), 1)
}

fn odds(table: &mut Table, dice: &str) -> Result<Odds, String> {
    match table.command(&format!("odds roll {dice}")) {
        Ok(Report::Odds(odds)) => Ok(*odds),
        Ok(other) => panic!("{other:?}"),
        Err(error) => Err(format!("{}; {}", error.diagnostic.message, error.diagnostic.help.unwrap_or_default())),
    }
}

/// Notation, its mean or `refused`, and a note or what the refusal must hold.
fn cases() -> Vec<[String; 3]> {
    let text = std::fs::read_to_string(root().join("tests/cases/dice.tsv")).unwrap();
    let row = |line: &str| line.split('\t').map(String::from).collect::<Vec<_>>().try_into().unwrap();
    text.lines().skip(1).map(row).collect()
}

#[test]
fn each_notation_has_its_exact_mean_or_is_refused() {
    let mut table = table();
    for [dice, mean, note] in cases() {
        match (odds(&mut table, &dice), mean.parse::<f64>()) {
            (Ok(odds), Ok(mean)) => {
                let found = odds.distributions[0].expected.as_ref().unwrap().value();
                assert!(odds.trials.is_none() && (found - mean).abs() < 1e-5, "{dice} has the mean {found}");
            }
            (Err(why), Err(_)) => assert!(note.split(" | ").all(|text| why.contains(text)), "{dice}: {why}"),
            (found, _) => panic!("{dice} should be {mean}, and is {found:?}"),
        }
    }
}

#[test]
fn each_reading_that_is_offered_is_accepted() {
    let mut table = table();
    let more =
        ["2d6r<2", "5d10x10", "3d6x(2)", "4d6kh3>=5", "4d6kh3ro1", "d666", "8d6fire", "1d6! adv", "3d6!<(1 + 1)"];
    let refused = cases().into_iter().filter(|[_, mean, _]| mean == "refused").map(|[dice, ..]| dice);
    let mut tried = 0;
    for dice in refused.chain(more.map(String::from)) {
        let why = odds(&mut table, &dice).unwrap_err();
        for offer in why.split_once("; write ").map_or("", |(_, offers)| offers).split('`').skip(1).step_by(2) {
            assert!(odds(&mut table, offer).is_ok(), "{dice} offers {offer}");
            tried += 1;
        }
    }
    assert!(tried > 50);
}

#[test]
fn a_spell_s_dice_mean_what_they_do_at_the_prompt_and_survive_saving() {
    let is_for_files = |[dice, mean, note]: &[String; 3]| {
        let is_a_condition = mean.starts_with("0.") && (dice.contains(['<', '>']) || dice.contains("!="));
        mean != "refused" && !is_a_condition && !note.contains("label") && !dice.contains("hours")
    };
    let formulas = [
        ["if 1d20 + 2 >= 15 then floor(8d6 / 2) else 8d6", "22.3", ""],
        ["1d6 * 1d4 + abs(d2 - d2)", "9.25", ""],
        ["highest((1d2)d2)", "1.625", ""],
        ["sum([1d4, 1d6]) + (if 6 in 2d6 then 36 else 0)", "17", ""],
    ];
    for [dice, mean, _] in cases().into_iter().filter(is_for_files).chain(formulas.map(|row| row.map(String::from))) {
        let library = library(&format!(
            "system s {{ character {{ kept: dice = 0 }}; spell {{ harm: dice }}
               action cast spell {{ step a {{ caster.kept = spell.harm }} }}
               action go {{ step a {{ let n = rolled caster.kept }} }} }}
             spell \"S\" {{ harm: {dice} }}
             character \"A\" {{}}"
        ));
        let mut played = Table::new(&library, 1);
        played.command("cast S").unwrap();
        let (mut table, _) = Table::open(&library, played.save()).unwrap();
        let written = table.value("A.kept").unwrap().to_string();
        for question in ["odds go for n".into(), format!("odds roll {written}")] {
            let Ok(Report::Odds(odds)) = table.command(&question) else { panic!("{dice}: {question}") };
            let found = odds.distributions[0].expected.as_ref().unwrap().value();
            assert!((found - mean.parse::<f64>().unwrap()).abs() < 1e-5, "{dice}: {question} has the mean {found}");
        }
    }
}

#[test]
fn a_receipt_says_how_dice_were_read_and_shows_every_flat_bonus() {
    let mut table = table();
    for (command, words) in [
        ("roll 2d6ro<3+4 rolled [1 5 6]", "[1 5 6] + 4\n    read as 2d6, rerolling 1 and 2 once, plus 4"),
        ("roll 1d20 + Ann.iq rolled 7", "1d20: 7 + 10"),
        ("roll 3 + 1d6 - Ann.iq rolled [2]", "1d6 [2] - 7"),
        ("roll max(1d6, 1d4) + 2 rolled [1], [3]", "1d4 [3]; then + 2"),
        ("set Ann.hits -= 2d4 + 1 rolled [1 2]", "4  2d4 [1 2] + 1"),
        ("roll 3d6sd # the Ogre's club", "sorted down, labelled \"the Ogre's club\""),
    ] {
        let receipt = answer(&mut table, command);
        assert!(receipt.contains(words), "{receipt}");
    }
}

/// The chance of each total, from typing in every run of faces that the dice accept.
fn by_typing(table: &mut Table, dice: &str, sides: i64) -> BTreeMap<i64, f64> {
    let mut chances = BTreeMap::new();
    let mut waiting: Vec<Vec<i64>> = (1..=sides).map(|face| vec![face]).collect();
    while let Some(faces) = waiting.pop() {
        match table.command(&format!("roll {dice} rolled {faces:?}")) {
            Ok(Report::Receipt(receipt)) => {
                let Some(&Datum::Whole(total)) = receipt.value("total") else { panic!("{receipt:?}") };
                *chances.entry(total).or_default() += (sides as f64).powi(-(faces.len() as i32));
            }
            Err(error) if error.to_string().contains("needs") => {
                waiting.extend((1..=sides).map(|face| [&faces[..], &[face]].concat()));
            }
            other => panic!("{dice} {faces:?}: {other:?}"),
        }
    }
    chances
}

fn some_dice() -> impl Strategy<Value = String> {
    let one_of = |choices: &'static [&'static str]| proptest::sample::select(choices);
    let term = (
        one_of(&["", "ro1", "ro>=3"]),
        one_of(&["", "min2", "max2"]),
        one_of(&["", "!", "!1", "!!", "!p", "!!2"]),
        one_of(&["", "kh1", "kl1", "dl1", "cs>=2", "cs>=3df1"]),
        one_of(&["", "highest", "lowest", "first", "count(distinct"]),
    );
    term.prop_map(|(reroll, bound, explode, last, function)| {
        let count = if reroll.is_empty() && explode.is_empty() { 4 } else { 2 };
        let limit = if explode.is_empty() { "" } else { " up to 1 time" };
        let dice = format!("{count}d3{reroll}{bound}{explode}{last}{limit}");
        format!("{function}({dice}){}", if function.contains('(') { ")" } else { "" })
    })
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn exact_odds_agree_with_every_way_that_the_dice_can_fall(dice in some_dice()) {
        let mut table = table();
        let odds = odds(&mut table, &dice);
        prop_assume!(odds.is_ok());
        let outcomes = &odds.unwrap().distributions[0].outcomes;
        let typed = by_typing(&mut table, &dice, 3);
        prop_assert_eq!(outcomes.len(), typed.len());
        for ((value, exact), (total, chance)) in outcomes.iter().zip(typed) {
            prop_assert!(*value == Datum::Whole(total) && (exact.value() - chance).abs() < 1e-9);
        }
    }
}
