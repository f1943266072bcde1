//! Well-typed systems that nobody wrote: their odds must be those of casting with every face.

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
