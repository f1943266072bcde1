//! Well-typed systems that nobody wrote: their odds must be those of casting with every face.

mod every_path;
mod games;
mod lively;
mod questions;

use crate::odds::{Chances, brute_force, chances, odds};
use crate::support::{library, play, seeded};
use dashu_ratio::RBig;
use proptest::prelude::*;
use proptest::sample::select;
use spellwright::Table;

const STATE: [&str; 5] = ["caster.power", "caster.wounds", "spell.cost", "1", "2"];

fn number(names: &[&'static str]) -> BoxedStrategy<String> {
    let leaf = select([&STATE[..], names].concat()).prop_map(String::from);
    let joined = |inner: BoxedStrategy<String>| {
        (0..7, inner.clone(), inner).prop_map(|(form, a, b)| match form {
            0 => format!("({a} + {b})"),
            1 => format!("({a} - {b})"),
            2 => format!("({a} * {b})"),
            3 => format!("floor({a} / max(1, {b}))"),
            4 => format!("min({a}, {b})"),
            5 => format!("(if {a} > {b} then {b} else 3)"),
            _ => format!("(if {a} == {b} or caster.wounds > 1 then 0 else {a})"),
        })
    };
    leaf.prop_recursive(2, 6, 2, joined).boxed()
}

fn statements(names: &[&'static str]) -> BoxedStrategy<String> {
    let amount = number(names);
    let simple = (0..6, amount.clone()).prop_map(|(form, amount)| match form {
        0 => format!("caster.wounds += {amount}"),
        1 => format!("lower caster.power by max(0, {amount})"),
        2 => format!("caster.power = {amount}"),
        3 => format!("if rolled 1d2 < {amount} {{ caster.wounds += 1 }}"),
        4 => "start caster.running for 1 min".into(),
        _ => format!("if {amount} == 3 {{ refuse \"No.\" }}"),
    });
    let nested = move |inner: BoxedStrategy<String>| {
        (0..4, amount.clone(), inner.clone(), inner).prop_map(|(form, amount, a, b)| match form {
            0 => format!("if {amount} > 1 {{ {a} }} else {{ {b} }}"),
            1 => format!("repeat 2 times while caster.wounds < {amount} {{ {a} }}"),
            _ => format!("{a}; {b}"),
        })
    };
    simple.prop_recursive(2, 4, 2, nested).boxed()
}

prop_compose! {
    fn system()(early in number(&[]), late in number(&["early", "first"]), steps in [statements(&["early"]), statements(&["first", "late"]), statements(&["first", "second", "late"])]) -> String {
        let [before, between, after] = steps;
        format!(
            r#"system random {{
  character {{ power: whole 0..9 starts at 4; wounds: whole = 0 }}
  spell {{ cost: whole = 2 }}
  action cast spell {{
    early = {early}
    step before {{ {before}; let first = rolled 1d3 }}
    late = {late}
    step between {{ {between}; let second = rolled 1d2 }}
    step last when late != second {{ {after} }}
  }}
}}
spell "Any" {{}}
character "Ada" {{}}"#
        )
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn odds_and_casting_agree(system in system(), casts in 1..=2_usize) {
        let reading = "[Ada.power, Ada.wounds, count(Ada.running)]";
        let (mut table, mut expected) = (Table::new(&library(&system), 1), Chances::new());
        play(&mut table, "as Ada");
        let casts = vec!["cast Any".to_owned(); casts];
        let exact = odds(&mut table, &format!("odds {} for {reading}", casts.join(" then ")));
        brute_force(&mut table, &casts, &mut Vec::new(), RBig::ONE, reading, &mut expected);
        prop_assert_eq!(chances(&exact), expected);
    }
}

const CAST: &str = "cast Any on Ada, Bo, Cy";

/// Statements for a spell's effect. Some read only the target, and some tie the targets together.
fn effect() -> impl Strategy<Value = &'static str> {
    select(vec![
        "target.wounds += 1d2",
        "lower target.power by 1d2",
        "target.wounds += 1d2; caster.power = target.wounds",
        "if rolled 1d2 == 1 { for one in targets { target.wounds += one.wounds } }",
        "let blow = rolled 1d2; if blow == 2 { if rolled 1d2 == 1 { target.wounds += blow } }",
        "target.reach -= 1d2",
        "target.wounds += 1d2 until it ends",
        "target.wounds += rolled 1d2 + spell.cost",
        "if rolled 1d2 + target.wounds > 2 { refuse \"No.\" }; target.wounds += 1",
    ])
}

prop_compose! {
    fn system_with_effects()(
        effect in effect(),
        event in select(vec!["success", "always"]),
        cost in select(vec!["1", "caster.wounds", "first"]),
        trigger in select(vec!["trigger success", "trigger success on targets + [caster]"]),
        after in select(vec!["", "caster.power = caster.wounds", "if caster.wounds == 2 { refuse \"No.\" }", "for one in targets { caster.wounds += one.wounds }"]),
    ) -> String {
        format!(
            r#"system random {{
  character {{ reach: whole = 4; power: whole 0..reach starts at 4; wounds: whole = 0; status "hurt" when wounds > 1 }}
  spell {{ cost: whole = 2 }}
  action cast spell on targets {{
    step aim {{ let first = rolled 1d2; start caster.running for 1 min }}
    step land {{ {trigger} }}
    step last when first == 2 {{ {after} }}
  }}
}}
spell "Any" {{ cost: {cost}; effect {event} {{ {effect} }} }}
character "Ada" {{}}
character "Bo" {{ wounds: 1 }}
character "Cy" {{}}"#
        )
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn odds_of_effects_and_casting_agree(
        system in system_with_effects(),
        reading in select(vec!["Ada.power", "Bo.wounds", "Cy.power", "Cy.wounds", "[Ada.wounds, Cy.wounds]"]),
    ) {
        let mut table = Table::new(&library(&system), 1);
        play(&mut table, "as Ada");
        let asked = odds(&mut table, &format!("odds {CAST} for {reading}"));
        let unasked = odds(&mut table, &format!("odds {CAST}"));
        let mut expected = Chances::new();
        brute_force(&mut table, &[CAST.into()], &mut Vec::new(), RBig::ONE, reading, &mut expected);
        prop_assert_eq!(&chances(&asked), &expected);
        if let Some(field) = unasked.distributions.iter().find(|field| field.name == reading.replace('.', "'s ")) {
            let charted = field.outcomes.iter().map(|(value, chance)| (value.to_string(), chance.fraction().parse().unwrap()));
            prop_assert_eq!(charted.collect::<Chances>(), expected);
        }
    }
}

#[test]
fn an_effect_on_many_targets_has_exact_odds() {
    let names: Vec<String> = ('B'..='M').map(|letter| format!("{letter}o")).collect();
    let people: String = names.iter().map(|name| format!("character \"{name}\" {{ hits: 4 }}\n")).collect();
    let spell = "spell \"Hail\" { cost: 0; effect { target.hits -= 1d6 } }";
    let caster = "character \"Ada\" { magery: 1; knows \"Hail\": 25 }";
    let mut table = Table::new(&library(&format!("use gurps\n{spell}\n{caster}\n{people}")), 1);
    play(&mut table, "as Ada");
    for asked in ["", "for Mo.hits"] {
        let found = odds(&mut table, &format!("odds cast Hail on {} {asked}", names.join(", ")));
        assert_eq!(found.trials, None);
    }
}
