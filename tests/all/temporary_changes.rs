//! A field is its own value plus the changes in force.

use crate::support::{PARTY, answer, library, play, seeded, table, whole};
use proptest::prelude::*;
use proptest::sample::select;
use spellwright::{Library, Table};
use std::sync::LazyLock;

const SPELLS: &str = r#"use gurps
spell "Sap"    { cost: 0; duration: 1 min; effect { target.hits -= 5 until it ends } }
spell "Brace"  { cost: 0; duration: 3 min; effect { target.hits += 4 until it ends } }
spell "Fog"    { cost: 0; duration: 1 min; effect { target.iq -= 3 until it ends } }
spell "Nerve"  { cost: 0; duration: 4 min; effect { target.will += 1 until it ends } }
spell "Swell"  { cost: 0; duration: 2 min; effect { target.st += 2 until it ends } }
spell "Shrink" { cost: 0; duration: 90 s; effect { target.st -= 1 until it ends } }
spell "Frail"  { cost: 0; duration: 1 min; effect { target.ht -= 2 until it ends } }
spell "Giant"  { cost: 0; duration: 150 s; hook success { change(target, "st", 30); } }
spell "Snare"  { cost: 0; duration: 1 hour; hook every 1 s { change(target, "bound", true); } }
spell "Burn"   { cost: 0; duration: 3 min; effect every 1 min { target.hits -= 1 } }
character "Cy" { st: 12 }
"#;
const NAMES: [&str; 10] = ["Sap", "Brace", "Fog", "Nerve", "Swell", "Shrink", "Frail", "Giant", "Snare", "Burn"];

fn with_casters(casters: &[&str]) -> Library {
    let known = NAMES.map(|spell| format!("knows \"{spell}\": 16")).join("; ");
    let sheets: String =
        casters.iter().map(|name| format!("character \"{name}\" {{ magery: 1; {known} }}\n")).collect();
    library(&format!("{SPELLS}{sheets}"))
}

static WHOLE: LazyLock<Library> = LazyLock::new(|| with_casters(&["Ida", "Jo"]));
static WITHOUT_IDA: LazyLock<Library> = LazyLock::new(|| with_casters(&["Jo"]));

fn after(commands: &str) -> Table {
    let mut table = Table::new(&WHOLE, 1);
    play(&mut table, &format!("as Ida; {commands}"));
    table
}

#[test]
fn the_order_of_endings_does_not_matter() {
    for endings in ["end Sap; end Brace", "end Brace; end Sap", "wait 5 min"] {
        after(&format!("cast Sap on Cy rolled 8; cast Brace on Cy rolled 8; {endings}; expect Cy.hits == 10"));
    }
}

#[test]
fn a_changed_field_goes_on_following_its_default() {
    after("cast Fog on Cy rolled 8; cast Nerve on Cy rolled 8; expect Cy.will == 8; wait 2 min; expect Cy.will == 11");
}

#[test]
fn a_lasting_step_from_a_default_keeps_nothing_temporary() {
    let spells = r#"use gurps
        spell "Wit"  { cost: 1; duration: 1 hour; effect { target.iq += 4 until it ends } }
        spell "Dull" { cost: 1; duration: 1 hour; effect { target.iq -= 4 until it ends } }
        spell "Hex"  { cost: 1; effect { target.will -= 1 } }
        spell "Jinx" { cost: 1; hook success { target.will -= 1; } }
        character "A" { magery: 1; knows "Wit": 16; knows "Dull": 16; knows "Hex": 16; knows "Jinx": 16 }
        character "B" {}"#;
    for step in ["cast Hex on B rolled 8", "cast Jinx on B rolled 8", "set B.will -= 1"] {
        let wit = "as A; cast Wit on B rolled 8";
        play(&mut table(spells), &format!("{wit}; {step}; expect B.will == 13; end Wit; expect B.will == 9"));
        let both = format!("{wit}; cast Dull on B rolled 8; {step}; expect B.will == 9");
        play(&mut table(spells), &format!("{both}; end Wit; expect B.will == 5; end Dull; expect B.will == 9"));
    }
}

#[test]
fn why_shows_the_own_value_and_each_change() {
    let said = answer(&mut after("cast Swell on Cy rolled 8; cast Giant on Cy rolled 8"), "why Cy.st");
    for (name, rest) in [("12", "own value"), ("Swell", "added"), ("Giant", "in its place")] {
        assert!(said.lines().any(|line| line.contains(name) && line.contains(rest)), "{said}");
    }
}

#[test]
fn lasting_harm_shows_under_a_replacement_and_outlives_it() {
    after("cast Giant on Cy rolled 8; set Cy.st -= 3; expect Cy.st == 27; end Giant; expect Cy.st == 9");
}

#[test]
fn setting_what_a_spell_gave_says_that_it_now_lasts() {
    let mut table = after("cast Giant on Cy rolled 8");
    assert!(answer(&mut table, "set Cy.st = 30").contains("stays so when the spell ends"));
    play(&mut table, "end Giant; expect Cy.st == 30");
}

#[test]
fn no_hidden_surplus_soaks_up_harm() {
    after("cast Brace on Cy rolled 8; set Cy.hits -= 2; expect Cy.hits == 8; end Brace; expect Cy.hits == 8");
    after("cast Sap on Cy rolled 8; cast Brace on Cy rolled 8; end Sap; set Cy.hits -= 1; expect Cy.hits == 9");
}

#[test]
fn a_limit_that_falls_pulls_the_own_value_down_for_good() {
    after("cast Frail on Cy rolled 8; end Frail; expect Cy.ht == 10 and Cy.hits == 8");
}

#[test]
fn a_change_that_repeats_does_not_pile_up() {
    let mut table = after("cast Snare on Cy rolled 8; cast Snare on Cy rolled 8; wait 1 min");
    let after_a_minute = table.save().len();
    play(&mut table, "wait 30 min; expect Cy.bound");
    assert!(table.save().len() < 2 * after_a_minute);
    play(&mut table, "wait 30 min; expect not Cy.bound");
}

#[test]
fn someone_who_has_left_is_out_of_reach_and_comes_back_within_limits() {
    after("cast Burn on Cy rolled 8; wait 1 min; remove Cy; wait 5 min; add Cy; expect Cy.hits == 9");
    play(&mut table(PARTY), "remove Aldric; rules gurps with fourth_edition; add Aldric; expect Aldric.fatigue == 10");
}

#[test]
fn a_missing_caster_takes_only_their_changes_away() {
    let mut game = after("cast Sap on Cy rolled 8; set Cy.hits -= 2");
    play(&mut Table::open(&WITHOUT_IDA, game.save()).unwrap().0, "expect Cy.hits == 8");
    play(&mut game, "wait 2 min");
    play(&mut Table::open(&WITHOUT_IDA, game.save()).unwrap().0, "expect Cy.hits == 8");
}

#[derive(Clone, Debug)]
enum Step {
    Cast {
        caster: &'static str,
        spell: &'static str,
    },
    /// One point, for good.
    Harm(&'static str),
    End(&'static str),
    Wait(u32),
    /// A cast that is taken back.
    Regret(&'static str),
    Reopen,
}

fn step() -> impl Strategy<Value = Step> {
    let spell = || select(&NAMES[..8]);
    prop_oneof![
        5 => (select(vec!["Ida", "Jo"]), spell()).prop_map(|(caster, spell)| Step::Cast { caster, spell }),
        3 => select(vec!["hits", "st", "iq", "will"]).prop_map(Step::Harm),
        2 => spell().prop_map(Step::End),
        2 => (10..100_u32).prop_map(Step::Wait),
        1 => spell().prop_map(Step::Regret),
        1 => Just(Step::Reopen),
    ]
}

/// Cy's own values, kept without the engine. `hits` is the one with a limit that moves.
#[derive(Debug, PartialEq)]
struct Own {
    st: i64,
    iq: i64,
    will: i64,
    hits: i64,
}

fn own_values(table: &mut Table) -> Own {
    play(table, "wait 10 min; expect Cy.ht == 10");
    Own {
        st: whole(table, "Cy.st"),
        iq: whole(table, "Cy.iq"),
        will: whole(table, "Cy.will"),
        hits: whole(table, "Cy.hits"),
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn only_lasting_changes_last(steps in prop::collection::vec(step(), 1..25)) {
        let mut table = Table::new(&WHOLE, 1);
        let mut own = Own { st: 12, iq: 10, will: 10, hits: 10 };
        let mut will_follows_iq = true;
        for step in steps {
            match step {
                Step::Cast { caster, spell } => {
                    play(&mut table, &format!("as {caster}"));
                    _ = table.command(&format!("cast {spell} on Cy rolled 5"));
                }
                Step::Harm(field) => {
                    let before = whole(&mut table, &format!("Cy.{field}"));
                    let value = match field { "st" => &mut own.st, "iq" => &mut own.iq, "will" => &mut own.will, _ => &mut own.hits };
                    if *value > 5 && table.command(&format!("set Cy.{field} -= 1")).is_ok() {
                        *value -= 1;
                        will_follows_iq &= field != "will";
                        if will_follows_iq {
                            own.will = own.iq;
                        }
                        prop_assert_eq!(whole(&mut table, &format!("Cy.{field}")), before - 1);
                    }
                }
                Step::End(spell) => _ = table.command(&format!("end {spell}")),
                Step::Wait(seconds) => play(&mut table, &format!("wait {seconds} s")),
                Step::Regret(spell) => {
                    let before = answer(&mut table, "show Cy");
                    if table.command(&format!("cast {spell} on Cy rolled 5")).is_ok() {
                        play(&mut table, "undo");
                    }
                    prop_assert_eq!(answer(&mut table, "show Cy"), before);
                }
                Step::Reopen => {
                    let before = answer(&mut table, "show all");
                    table = Table::open(&WHOLE, table.save()).unwrap().0;
                    prop_assert_eq!(answer(&mut table, "show all"), before);
                }
            }
            own.hits = own.hits.min(whole(&mut table, "Cy.max_hits"));
            play(&mut table, "expect Cy.hits <= Cy.max_hits");
        }
        let mut without_ida = Table::open(&WITHOUT_IDA, table.save()).unwrap().0;
        prop_assert_eq!(&own_values(&mut without_ida), &own);
        prop_assert_eq!(&own_values(&mut table), &own);
    }
}
