//! What must hold of any cast, under every combination of the house rules.

use crate::support::{answer, library, play, seeded, whole};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use spellwright::{Library, Table};
use std::sync::LazyLock;

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    library(
        r#"use gurps
spell "Bolt" { class: missile; cost: 7; time: 3 s; damage: 2d6 }
spell "Ward" { cost: 3; maintain: 1; duration: 7 min }
spell "Haze" { class: area; cost: 5/2; maintain: half; duration: 2d6 min; time: 70 s }
spell "Sleep" { cost: 4; resisted_by: target.ht }
spell "Free" { cost: 1; maintain: 0; duration: 1 min; concentration: yes }
character "Ada" {
  st: 14; magery: 1
  knows "Bolt": 16; knows "Ward": 21; knows "Haze": 13; knows "Sleep": 18; knows "Free": 15
  stone "Opal" { capacity: 6; charge: 4 }
  item "Wand" { spell: "Ward"; power: 20 }
  pool "Well" { power: 3; rest_time: 7 min; tires: yes }
}
character "Bo" { stone "Twin" { capacity: 6; charge: 1 }; position: [1, 0] }"#,
    )
});

fn setup() -> impl Strategy<Value = String> {
    let rules =
        (select(vec!["", "skill_costs", "margin_costs"]), subsequence(vec!["casting_modifiers", "power_pools"], 0..=2));
    (rules, select(vec!["low", "normal", "high", "very_high"]), 1..=14).prop_map(
        |((costs, mut others), mana, fatigue)| {
            others.extend((!costs.is_empty()).then_some(costs));
            format!(
                "rules gurps{}{}; as Ada; set mana={mana}; set Ada.fatigue={fatigue}",
                if others.is_empty() { "" } else { " with " },
                others.join(", ")
            )
        },
    )
}

fn action() -> impl Strategy<Value = String> {
    let options = [
        "stone=Opal",
        "stone_share=1/3",
        "hits_share=1/3",
        "radius=2",
        "keep=yes",
        "ceremonial=yes",
        "item=Wand",
        "pool=none",
        "extra_cost=2",
        "gestures=exaggerated",
    ];
    let options = proptest::collection::vec(proptest::bool::weighted(0.15), options.len()).prop_map(move |on| {
        options.iter().zip(on).filter(|(_, on)| *on).map(|(option, _)| *option).collect::<Vec<_>>().join(" ")
    });
    let cast = (select(vec!["Bolt", "Ward", "Haze", "Sleep on Bo", "Free"]), options)
        .prop_map(|(spell, options)| format!("cast {spell} {options}"));
    prop_oneof![5 => cast, 1 => select(vec!["maintain Ward", "maintain Haze", "maintain Ward reroll=yes"]).prop_map(String::from)]
}

fn seated(setup: &str, seed: u64) -> Table {
    let mut table = Table::new(&LIBRARY, seed);
    play(&mut table, setup);
    table
}

fn everything(table: &mut Table) -> String {
    ["show all", "show Ada", "show Bo", "show Well"].map(|command| answer(table, command)).concat()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn energy_paid_is_energy_charged_and_a_refusal_changes_nothing(setup in setup(), seed in 0..1000_u64, actions in proptest::collection::vec(action(), 1..6)) {
        let (mut table, mut twin) = (seated(&setup, seed), seated(&setup, seed));
        for action in actions {
            let held = |table: &mut Table| ["Ada.fatigue + Ada.hits + Ada.stone[\"Opal\"].charge", "Ada.pool[\"Well\"].points", "Ada.fatigue"].map(|sum| whole(table, sum));
            let before = held(&mut table);
            if let Err(error) = table.command(&action) {
                prop_assert!(error.kind.is_refusal(), "{action}: {error}");
                continue;
            }
            twin.command(&action).unwrap();
            let after = held(&mut table);
            let or_zero = |table: &mut Table, name: &str| if table.value(name).is_ok() && !name.is_empty() { whole(table, name) } else { 0 };
            let (energy, exertion) = (whole(&mut table, "energy"), or_zero(&mut table, "exertion"));
            let (body, points) = (before[0] - after[0] - exertion, before[1] - after[1]);
            if setup.contains("power_pools") && table.value("pool != none").unwrap() == true.into() {
                let uncovered = if after[1] == 0 && whole(&mut table, "points_due") > points { (energy - 3 * points).max(0) } else { 0 };
                prop_assert_eq!(points, whole(&mut table, "points"));
                prop_assert_eq!(3 * points + uncovered, energy + whole(&mut table, "wasted"));
                prop_assert_eq!(body, uncovered + points.min((before[2] - exertion - uncovered).max(0)));
            } else {
                prop_assert_eq!((body, points), (energy, 0));
            }
        }
        // The twin was never given the refused actions, so its state and its dice must be the same.
        prop_assert_eq!(table.save(), twin.save());
        prop_assert_eq!(everything(&mut table), everything(&mut twin));
    }

    #[test]
    fn two_waits_equal_one(setup in setup(), seed in 0..1000_u64, actions in proptest::collection::vec(action(), 1..5), verb in select(vec!["wait", "rest"]), spans in [span(), span()]) {
        let (mut split, mut joined) = (seated(&setup, seed), seated(&setup, seed));
        for table in [&mut split, &mut joined] {
            actions.iter().for_each(|action| _ = table.command(&if action.starts_with("cast") && !action.contains("keep") { format!("{action} keep=yes") } else { action.clone() }));
        }
        play(&mut split, &format!("{verb} {} s; {verb} {} s", spans[0], spans[1]));
        play(&mut joined, &format!("{verb} {} s", spans[0] + spans[1]));
        // Going on in small steps brings out any difference in the remainders.
        for later in ["wait 0 s", "rest 4 min", "rest 4 min", "wait 7 hours", "wait 1 day"] {
            [&mut split, &mut joined].into_iter().for_each(|table| play(table, later));
            prop_assert_eq!(everything(&mut split), everything(&mut joined));
        }
    }
}

fn span() -> impl Strategy<Value = u64> {
    prop_oneof![0..900_u64, (0..30_u64).prop_map(|minutes| 60 * minutes), 0..200_000_u64]
}

#[test]
fn a_year_with_ten_stones_and_a_free_spell_is_told_in_a_few_lines() {
    let stones: String = (0..10)
        .map(|n| {
            format!(
                "character \"Keeper {n}\" {{ position: [{}, 0]; stone \"S\" {{ capacity: 20; charge: 0 }} }}\n",
                10 * n
            )
        })
        .collect();
    let text = format!(
        "use gurps\nspell \"Glow\" {{ cost: 1; maintain: 1; duration: 1 s }}\ncharacter \"Ada\" {{ magery: 1; knows \"Glow\": 15 }}\n{stones}"
    );
    let mut table = Table::new(&library(&text), 1);
    play(&mut table, "as Ada; cast Glow keep=yes rolled 9");
    // Running all 31 million upkeeps would be over the limit of work.
    let told = answer(&mut table, "wait 1 year");
    assert!(
        told.contains("kept up 31535999 times") && told.matches("0 -> 20").count() == 10 && told.lines().count() < 15,
        "{told}"
    );
}
