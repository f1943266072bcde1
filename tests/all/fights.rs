//! What a GM trips on in a fight at the demo table.

use crate::support::{answer, assert_says, play, table};
use spellwright::{Library, Table};

fn demo(commands: &str) -> Table {
    let mut table = Table::new(&Library::demo().unwrap(), 1);
    play(&mut table, commands);
    table
}

#[track_caller]
fn says(table: &mut Table, command: &str, words: &str) {
    assert_says(&answer(table, command), words);
}

#[test]
fn a_word_that_means_two_groups_is_refused() {
    let mut table = table(
        r#"system fray {
          character { side: text = ""; town: text = "" }
          action greet on guests { step greeting { say "Hello, {guests}" } }
        }
        character "Ann" { side: "red"; town: "york" }
        character "Bo" { side: "york"; town: "hull" }
        character "Cy" { side: "red" }"#,
    );
    play(&mut table, "as Ann");
    says(&mut table, "greet all red", "Hello, Ann, Cy");
    says(&mut table, "greet all york", "could be Bo; or Ann");
}

#[test]
fn someone_elses_spell_is_answered_with_the_lines_to_type() {
    let mut table = demo("add Bugbear; as Tobin; cast Hold Person on Bugbear rolled 2; as Nyx");
    for command in ["resave", "resave Bugbear", "resave Hold Person on Bugbear"] {
        says(&mut table, command, "is Tobin's: type `as Tobin`, then `resave Hold Person");
    }
    play(&mut table, "as Aldric; cast Shield on Brenna 1 rolled 9; as Hesper");
    says(&mut table, "maintain Shield", "type `as Aldric`, then `maintain Shield`");
}

#[test]
fn resave_takes_the_only_captive_and_names_several() {
    let mut table = demo("add 2 Gnoll; as Tobin; cast Hold Person on Gnoll 1-2 slot 3 rolled 2, 2");
    says(&mut table, "resave", "it holds Gnoll 1");
    play(&mut table, "resave Gnoll 1 rolled 20");
    says(&mut table, "resave rolled 2", "Gnoll 2: fails");
}

#[test]
fn gurps_says_what_is_left_to_the_gm() {
    let mut table = demo("add 2 Goblin; as Aldric");
    says(&mut table, "cast Ember Dart on Goblin 2 dice 2 rolled 8, 7", "`hurt Goblin 2 7`");
    assert!(!answer(&mut table, "hurt Goblin 1 17").contains("death"));
    says(&mut table, "hurt Goblin 1 1", "rolls against death are the GM's");
    assert!(!answer(&mut table, "hurt Goblin 1 1").contains("death"));
}

#[test]
fn words_that_are_not_understood_lead_to_the_fix() {
    let mut table = demo("add 2 Gnoll; add Mage; add 2 Goblin; as Isolde");
    says(&mut table, "cast Fireball on Gnoll 1, Mage at level 4", "`at level` is not understood after Mage");
    for ending in ["Mage at level 4", "Mage level 4", "Gnoll 2 at level 4"] {
        says(&mut table, &format!("cast Fireball on Gnoll 1, {ending}"), "slot 4`");
    }
    says(&mut table, "cast Magic Missile on Gnoll 1, Mage, Mage", "`split=");
    says(&mut table, "hurt Brenna 1d+1 cut", "`cutting`");
    play(&mut table, "as Aldric");
    says(&mut table, "cast Ember Dart on Goblin 2 hard", "Ember Dart takes `dice`");
}

#[test]
fn targets_come_from_the_acting_system() {
    let mut table = demo("add 2 Gnoll; as Isolde");
    says(&mut table, "quote cast Fireball on all monsters", "on Gnoll 1, Gnoll 2");
    says(&mut table, "quote cast Fireball on the party", "on Isolde, Tobin, Nyx");
    let unknown = answer(&mut table, "cast Fireball on all villains");
    assert!(unknown.contains("Tobin") && !unknown.contains("Aldric"), "{unknown}");
}

#[test]
fn table_talk_is_answered_with_a_line_to_type() {
    let mut table = demo("add 2 Goblin; as Isolde");
    says(&mut table, "Aldric casts Shield on Brenna", "`as Aldric`, then `cast Shield on Brenna`");
    says(&mut table, "Goblin 2 attacks Brenna", "`hurt NAME 4`");
    says(&mut table, "rest short", "`rest 1 hour`");
    says(&mut table, "spend 2 hit dice", "`heal NAME");
    says(&mut table, "next", "`wait 1 round`");
    says(&mut table, "roll initiative", "the GM's");
}

#[test]
fn a_cure_is_ready_and_shows_its_default() {
    let mut table = demo("as Hesper");
    says(&mut table, "spells", "Knit Flesh ready");
    says(&mut table, "show Knit Flesh", "1..4 = 2");
    says(&mut table, "cast Knit Flesh on Aldric rolled 9", "(level 2)");
}

#[test]
fn a_sheet_has_the_spells_on_it_and_no_spent_records() {
    let mut table = demo("add Mage; as Aldric; cast Shield on Brenna 1 rolled 9; as Isolde");
    says(&mut table, "show Brenna", "#1 Shield on Brenna Aldric's");
    play(&mut table, "cast Magic Missile on Mage Mage.shield=yes");
    says(&mut table, "wait 1 round", "Shield on Mage 1 is ending now");
    let sheet = answer(&mut table, "show Mage 1");
    assert!(sheet.contains("ending now") && !sheet.contains("reacted"), "{sheet}");
}

#[test]
fn shots_are_told_in_order_with_their_targets() {
    let mut table = demo("add Mummy; as Isolde");
    let receipt = answer(&mut table, "cast Scorching Ray on Mummy rolled 2, 2, 18, 4");
    assert_eq!(
        receipt.lines().filter(|line| line.contains("1d20") && line.contains("Mummy 1")).count(),
        3,
        "{receipt}"
    );
    assert!(receipt.trim_end().ends_with("fire damage in all"), "{receipt}");
    assert_says(&receipt, "slots 2: 3 -> 2");
}
