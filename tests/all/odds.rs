//! Exact odds against brute force over every face, and sampling against both.

use crate::support::{Folder, answer, library, play, ran, seeded};
use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::sample::select;
use spellwright::{Library, Odds, Report, Table};
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub type Chances = BTreeMap<String, RBig>;

/// Small dice, in loops, conditions, procedures, effects and hooks.
static SMALL: LazyLock<Library> = LazyLock::new(|| {
    library(
        r#"system small {
  character { power: whole 0.. starts at 4; wounds: whole = 0 }
  spell { cost: whole = 1; lasts: lasting = instant }
  action cast spell on targets {
    option tries: whole 0..2 = 1
    check able: refuse when caster.power == 0 "Spent."
    step effort {
      var strain = 0
      repeat tries times while strain < 2 { if rolled 1d2 == 1 { strain += 1 } }
      let strained = strain
    }
    step dice { let roll = rolled 1d3 }
    quotient = 6 / (roll - 1)
    works = roll > 1 and quotient + strained < 7
    step payment { lower caster.power by spell.cost + strained }
    step hits when works { for one in targets { if rolled 1d2 >= roll - 1 { one.wounds += roll } } }
    step effect { if works { start caster.running for spell.lasts; trigger success } }
    step backlash when strained == 2 { if rolled 1d2 == 2 { refuse "Too much." } }
    show strained
  }
}
creature "Imp" {}
spell "Plain" {}
spell "Greedy" { cost: roll - 1 }
spell "Sting" { lasts: 1d2 min; effect { target.wounds += 1d2 } }
spell "Call" { hook success { for n in 0..roll("1d2") { summon("Imp"); caster.wounds += roll; } } }
character "Ada" {}
character "Bo" {}"#,
    )
});

pub fn odds(table: &mut Table, command: &str) -> Odds {
    match table.command(command) {
        Ok(Report::Odds(odds)) => *odds,
        other => panic!("{command}: {other:?}"),
    }
}

pub fn chances(odds: &Odds) -> Chances {
    odds.distributions[0]
        .outcomes
        .iter()
        .map(|(value, chance)| (value.to_string(), chance.fraction().parse().unwrap()))
        .collect()
}

/// Plays `commands` with every possible face typed in. A command that has to reach for the generator shows which die it needs next.
pub fn brute_force(
    table: &mut Table,
    commands: &[String],
    faces: &mut Vec<i64>,
    chance: RBig,
    reading: &str,
    found: &mut Chances,
) {
    let Some((command, rest)) = commands.split_first() else {
        return *found.entry(table.value(reading).unwrap().to_string()).or_default() += chance;
    };
    let typed: String = faces.iter().map(|face| format!("{face}, ")).collect();
    // Spare rolls that no die can show make it say which die is next.
    let probe = table.command(&format!("{command} rolled {typed}99"));
    let next = probe
        .as_ref()
        .err()
        .and_then(|error| error.to_string().split_once(" cannot show 99")?.0.rsplit_once("1d")?.1.parse::<i64>().ok());
    match next {
        Some(sides) => (1..=sides).for_each(|face| {
            faces.push(face);
            brute_force(table, commands, faces, &chance / RBig::from(sides), reading, found);
            faces.pop();
        }),
        None => {
            brute_force(table, rest, &mut Vec::new(), chance, reading, found);
            probe.iter().for_each(|_| play(table, "undo"));
        }
    }
}

fn cast() -> impl Strategy<Value = String> {
    (select(vec!["Plain", "Greedy", "Sting", "Call"]), select(vec!["", "on Bo", "on Bo, Ada"]), 0..=2)
        .prop_map(|(spell, on, tries)| format!("cast {spell} {on} tries={tries}"))
}

const STATE: &str = "[Ada.power, Ada.wounds, Bo.wounds, count(Ada.summons), count(Ada.running)]";

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn actions_have_the_odds_of_their_faces(casts in proptest::collection::vec(cast(), 1..=2), power in 1..4) {
        let mut table = Table::new(&SMALL, 1);
        play(&mut table, &format!("as Ada; set Ada.power={power}"));
        let (before, mut expected) = (table.save().to_owned(), Chances::new());
        let exact = odds(&mut table, &format!("odds {} for {STATE}", casts.join(" then ")));
        prop_assert_eq!(table.save(), before);
        brute_force(&mut table, &casts, &mut Vec::new(), RBig::ONE, STATE, &mut expected);
        prop_assert_eq!((exact.trials, chances(&exact)), (None, expected));
    }

    #[test]
    fn dice_have_the_odds_of_their_faces(count in 0..=3_usize, die in select(vec!["2", "3", "F"]), explosions in 0..=2_u32, form in select(vec!["", "kh2", "kl1", "dh1", "dl1", " counting 1", " counting 1..2, 2..3"])) {
        let faces: Vec<i64> = die.parse().map_or(vec![-1, 0, 1], |sides| (1..=sides).collect());
        prop_assume!(!(die == "F" && form.contains("2..3")));
        let dice = if explosions > 0 { format!("{count}d{die}!{form} up to {explosions} times") } else { format!("{count}d{die}{form}") };
        // Each run of one die, with its chance.
        let mut runs: Vec<(Vec<i64>, RBig)> = vec![(Vec::new(), RBig::ONE)];
        for _ in 0..=explosions {
            let go_on = |(run, chance): (Vec<i64>, RBig)| match run.last().is_none_or(|last| Some(last) == faces.last()) {
                true => faces.iter().map(|&face| ([&run[..], &[face]].concat(), &chance / RBig::from(faces.len()))).collect(),
                false => vec![(run, chance)],
            };
            runs = runs.into_iter().flat_map(go_on).collect();
        }
        let throws = (0..count).fold(vec![(Vec::new(), RBig::ONE)], |throws, _| {
            throws.iter().flat_map(|(shown, chance)| runs.iter().map(move |(run, own)| ([&shown[..], run].concat(), chance * own))).collect()
        });
        let (mut table, mut expected) = (Table::new(&SMALL, 1), Chances::new());
        for (shown, chance) in throws {
            play(&mut table, &format!("roll {dice} rolled {shown:?}"));
            *expected.entry(table.value("total").unwrap().to_string()).or_default() += chance;
        }
        for total in (-10..30).filter(|_| !form.contains("counting") && count > 0) {
            prop_assert_eq!(table.command(&format!("roll {dice} rolled {total}")).is_ok(), expected.contains_key(&total.to_string()), "{} {}", dice, total);
        }
        prop_assert_eq!(chances(&odds(&mut table, &format!("odds roll {dice} for total"))), expected);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    /// Few trials are cast one by one, and many walk a map of the states.
    #[test]
    fn simulation_agrees_with_plain_casting(cast in cast(), trials in select(vec![300, 40_000])) {
        const CASTS: usize = 1_500;
        let mut table = Table::new(&SMALL, 5);
        play(&mut table, "as Ada");
        let sampled = odds(&mut table, &format!("simulate {trials} trials of 3 times {cast} for Ada.power + Ada.wounds + Bo.wounds"));
        let mean = sampled.distributions[0].expected.as_ref().unwrap();
        let totals = (0..CASTS).map(|seed| {
            let mut table = Table::new(&SMALL, seed as u64);
            play(&mut table, "as Ada");
            // A refusal gives its dice back, so they are used up before the next try.
(0..3).for_each(|_| _ = table.command(&cast).or_else(|_| table.command("roll 9d6")));
            crate::support::whole(&mut table, "Ada.power + Ada.wounds + Bo.wounds")
        });
        let plain = totals.sum::<i64>() as f64 / CASTS as f64;
        let allowed = 2.0 * mean.error.unwrap() * (1.0 + trials as f64 / CASTS as f64).sqrt();
        prop_assert!((mean.value() - plain).abs() <= allowed + 1e-9, "{} against {plain}, allowing {allowed}", mean.value());
    }
}

#[test]
fn a_simulation_is_the_same_on_any_number_of_threads() {
    let folder = Folder::with(&[("a.spell", crate::support::PARTY)]);
    let commands = "as Aldric\nsimulate 50000 trials of 3 times cast Pack\nsimulate 20000 trials of roll max(100d100, 100d100, 100d100)\nroll 5d6";
    let on = |threads| {
        let mut command = folder.command("run a.spell --seed 3 --json");
        command.env("RAYON_NUM_THREADS", threads);
        ran(command, commands).ok()
    };
    assert_eq!(on("1"), on("5"));
    assert!(on("1").ends_with(&folder.run("run a.spell --seed 3 --json", "roll 5d6").ok()), "simulating used up dice");
}

#[test]
fn odds_past_their_budget_are_sampled_and_say_so() {
    let mut table = Table::new(&SMALL, 1);
    let sampled = odds(&mut table, "odds roll 20d1000000kh3");
    assert!(
        sampled.fell_back
            && spellwright::render::text(&Report::Odds(Box::new(sampled)), Default::default()).contains("SAMPLED")
    );
}

#[test]
fn advice_is_unbeaten_and_can_be_typed() {
    let mut table = Table::new(
        &library("use gurps\nspell \"Hex\" { cost: 4; time: 4 s }\ncharacter \"Ada\" { magery: 1; knows \"Hex\": 11 }"),
        1,
    );
    play(&mut table, "rules gurps with casting_modifiers");
    let Ok(Report::Advice(advice)) =
        table.command("advise cast Hex for highest takes_effect, lowest time if time <= 16 s over slower, faster")
    else {
        panic!()
    };
    let commands: Vec<_> = advice.choices.iter().map(|choice| choice.0.as_str()).collect();
    assert_eq!(
        commands,
        ["cast Hex slower=2", "cast Hex slower=1", "cast Hex", "cast Hex faster=1", "cast Hex faster=2"]
    );
    for (command, figures) in &advice.choices {
        play(&mut table, &format!("odds {command}; expect chance(takes_effect) == {}", figures[0].fraction()));
    }
}

#[test]
fn fields_too_many_to_chart_are_counted() {
    let system = "system s { character { n: whole = 0 }\naction go { step all { let die = rolled 1d2\nfor one in characters { one.n += die } } } }";
    let people: String = (0..30).map(|n| format!("\ncharacter \"C{n}\" {{}}")).collect();
    let mut table = Table::new(&library(&format!("{system}{people}")), 1);
    play(&mut table, "as C0");
    let found = odds(&mut table, "odds go");
    assert_eq!((found.distributions.len(), found.more_fields), (24, 6));
    assert!(answer(&mut table, "odds go").contains("and 6 more fields"));
}

#[test]
fn advice_reaches_the_far_end_of_a_long_range() {
    let system =
        "system s { action go { option push: whole 0..99 = 0\ngain = push * (120 - push)\nprefer highest gain } }";
    let mut table = Table::new(&library(&format!("{system}\ncharacter \"Ada\" {{}}")), 1);
    assert!(answer(&mut table, "advise go").contains("go push=60\n"));
}
