//! Random systems that decide, react, draw and pick.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

/// Each `N` stands for a number.
const STATEMENTS: &[&str] = &[
    "tally += N",
    "tally = rolled 1d2",
    "tally += rolled 1d2; caster.wounds += doubled",
    "spare = tally; tally = N",
    "caster.wounds += N",
    "lower caster.power by 1d2",
    "target.wounds = N",
    "if N == 3 { refuse \"Stop.\" }",
    "repeat 2 times { ask more: yes_no = N < 2; if not more { break }; tally += rolled 1d2 }",
    "for one in targets { ask bid of one: whole 0..2 = min(1, max(0, N)); one.wounds += bid; if bid == 2 { break } }",
    "for one in targets { if rolled 1d2 == 1 { break }; spare += one.wounds + 1 }",
    "spare = gamble(N)",
    "tally = deal(caster, 2)",
    "spare += 1; tally = deal(target, 1)",
    "if count(caster.deck) > 0 { held = draw 1 from caster.deck }",
    "caster.deck += held; held = []",
    "tally += pick from [1, 1, 2]",
    "spare = pick from [0: 1, 2: max(0, min(2, N))]",
    "pick { 1: { tally += 1 }; 2: { caster.wounds += 1 } }",
    "cases tally { 0: { spare += 1 }; 1..2: { target.wounds += 1 }; else: { tally = 0 } }",
    "trigger hurt(N) on targets",
    "trigger hurt(tally) on caster",
    "start caster.ward for 1 min",
    "start caster.running for 1 min; trigger success",
    "target.wounds += 2; spare = rolled 1d2; target.wounds -= spare",
    "for one in targets { if rolled 1d2 == 1 { struck += [one] } }",
    "for one in targets { tally += rolled 1d2 }",
    "trigger hurt(1) on struck",
    "start caster.running for 1 min; trigger success on targets - struck",
    "caster.wounds += strain",
    "for one in targets - struck { one.wounds += N }",
    "spare = count(struck) + sum(each one in struck: one.wounds)",
    "if caster in struck { struck = [] }",
    "if any one in targets: one.wounds > 1 { start caster.running on struck for 1 min }",
];

/// A list of answers must keep its place across a roll. That is too rare among the other statements.
const CLOSINGS: &[&str] = &["", "repeat 2 times { ask more: yes_no = no; if more { caster.wounds += 1d2 } }"];

const NUMBERS: &[&str] = &["1", "2", "tally", "spare", "doubled", "caster.wounds", "target.power", "held[sun]"];

const REACTIONS: &[&str] = &[
    "when hurt { wounds += amount }",
    "when hurt { if rolled 1d2 == 1 { lower power by 1 } }",
    "when hurt { ask brace: yes_no = amount > 1; if brace { raise power by 1 } }",
    "when wounds >= 2 { lower power by 1d2 }",
    "when power < 4 { wounds += 1 }",
    "when count(deck) < 3 { raise power by 2 }",
];

const WARDS: &[&str] = &[
    "",
    "when hurt { owner.wounds -= 1; end this }",
    "when owner.wounds > 1 { owner.wounds = rolled 1d2 - 1; end this }",
    "when ended { owner.wounds += 1d2 }",
];

const EFFECTS: &[&str] = &[
    "",
    "effect { target.wounds += tally }",
    "effect { target.wounds += 2 until it ends }",
    "effect { if rolled 1d2 == 1 { target.wounds += doubled } }",
    "when hurt { caster.wounds += amount + spare }",
    r#"hook success { if target != () { target.wounds += roll("1d2"); } }"#,
    "when target.wounds > 1 { lower caster.power by 1 }",
];

/// Each is given only to a system that asks its decision.
const ANSWERS: &[(&str, &[&str])] = &[
    ("ask more", &["", "more=yes", "more=yes, no", "more=no, yes, no", "more=(spare < tally)", "more=?, no"]),
    ("ask bid", &["", "Bo.bid=2", "Bo.bid=0, 1", "Bo.bid=(one.wounds)", "Ada.bid=1, 2 Bo.bid=(doubled)"]),
    ("ask brace", &["", "Bo.brace=yes, no", "Ada.brace=(amount < 2)"]),
];

fn statements() -> impl Strategy<Value = String> {
    let simple = || (select(STATEMENTS), select(NUMBERS)).prop_map(|(form, number)| form.replace('N', number));
    (0..4, select(NUMBERS), simple(), simple()).prop_map(|(form, number, a, b)| match form {
        0 => format!("if {number} > 0 {{ {a} }} else {{ {b} }}"),
        1 => format!("{a}; {b}"),
        _ => a,
    })
}

prop_compose! {
    pub fn system()(
        steps in [statements(), statements(), statements()],
        reactions in subsequence(REACTIONS, 0..=2),
        closing in select(CLOSINGS),
        ward in select(WARDS),
        effect in select(EFFECTS),
    ) -> String {
        let [first, second, third] = steps;
        let reactions = reactions.join("; ");
        format!(
            r#"system random {{
  type card = sun | moon | star
  events hurt(amount: whole)
  character {{
    power: whole 0..9 starts at 4; wounds: whole = 0; deck: bag of card = [sun: 2, moon: 1, star: 1]
    record ward {{ {ward} }}
    {reactions}
  }}
  procedure gamble(stake: whole) gives whole {{ if rolled 1d2 == 1 {{ return stake }}; return 0 }}
  procedure deal(player: character, size: whole) gives whole {{
    let hand = draw size from player.deck
    for card in hand {{ if card is moon {{ return 3 }} }}
    return hand[sun]
  }}
  action cast spell on targets {{
    doubled = 2 * tally
    strain = 4 - min(caster.power, target.power)
    step first {{ var tally = 1; var spare = 0; var struck: list of character = []; var held: bag of card = []; {first} }}
    step second {{ {second} }}
    step third when doubled != 4 {{ {third} }}
    step last {{ caster.wounds += spare; {closing} }}
  }}
}}
spell "Any" {{ {effect} }}
character "Ada" {{}}
character "Bo" {{ wounds: 1 }}
character "Cy" {{}}"#
        )
    }
}

/// A cast that can be worded for any system.
#[derive(Clone, Debug)]
pub struct Cast {
    targets: &'static str,
    answers: [usize; 3],
}

impl Cast {
    pub fn command(&self, system: &str) -> String {
        let asked = ANSWERS.iter().zip(self.answers).filter(|((decision, _), _)| system.contains(decision));
        let answers: Vec<&str> = asked.map(|((_, answers), choice)| answers[choice % answers.len()]).collect();
        format!("cast Any on {} {}", self.targets, answers.join(" "))
    }
}

pub fn cast() -> impl Strategy<Value = Cast> {
    (select(vec!["Bo", "Bo, Ada", "Cy, Bo, Ada"]), [0..30_usize, 0..30, 0..30])
        .prop_map(|(targets, answers)| Cast { targets, answers })
}

pub const STATE: &str =
    "characters.power + characters.wounds + [Ada.deck[sun], count(Bo.deck), count(Ada.running), count(Ada.ward)]";
