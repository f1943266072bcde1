//! An edit never silently alters a saved game, and no game is opened or started by accident.

use crate::support::{Folder, PARTY, answer, assert_says, library, play, table};
use spellwright::{Table, render};

/// The game under other text, and what it is told.
fn reopened(game: &mut Table, text: &str) -> (Table, String) {
    let (table, recap) = Table::open(&library(text), game.save()).unwrap();
    (table, render::notices(&recap.notices).join("\n"))
}

fn wounded() -> Table {
    let mut game = table(PARTY);
    play(&mut game, "as Aldric; cast Shield bonus=1 rolled 9; set Brenna.st -= 1");
    game
}

#[test]
fn a_game_keeps_its_house_rules_and_says_so_once() {
    let edited = PARTY.replace("use gurps", "use gurps with fourth_edition");
    let (mut game, told) = reopened(&mut wounded(), &edited);
    assert_says(&told, "This game stays under gurps, until you type `rules gurps with fourth_edition`");
    play(&mut game, "expect Aldric.max_fatigue == 12");
    assert_eq!(reopened(&mut game, &edited).1, "");
}

#[test]
fn an_edit_that_play_hides_is_told() {
    let (mut game, told) = reopened(&mut wounded(), &PARTY.replace("st: 11", "st: 17"));
    assert_says(&told, "Brenna's st (11 -> 17)");
    assert_says(&told, "its value stays: Brenna's st is 10");
    play(&mut game, "expect Brenna.st == 10");
}

const SMOKE: &str = r#"use gurps
spell "Smoke" { cost: 0; duration: 3 min; effect every 1 min { target.hits -= 1 } }
character "Ida" { magery: 1; knows "Smoke": 15 }"#;

#[test]
fn a_running_spell_never_lapses_without_its_effects() {
    let mut game = table(SMOKE);
    play(&mut game, "cast Smoke on Ida rolled 9; wait 1 min");
    let (mut renamed, told) = reopened(&mut game, &SMOKE.replace("Smoke", "Fume"));
    assert_says(&told, "goes on as \"Fume\"");
    assert!(!told.contains("no longer has"), "{told}");
    play(&mut renamed, "wait 1 min; expect Ida.hits == 8; end Fume");

    let (mut rewritten, told) = reopened(&mut game, &SMOKE.replace("Smoke", "Fume").replace("-= 1", "-= 2"));
    assert_says(&told, "No time can pass");
    play(&mut rewritten, "expect clock < 2 min");
    assert!(rewritten.command("wait 5 min").is_err());
    play(&mut rewritten, "end Smoke hooks=no; wait 5 min; expect Ida.hits == 9");
}

#[test]
fn a_new_character_does_not_share_a_name_with_an_added_one() {
    let mut game = table(PARTY);
    play(&mut game, "add Wolf; set Wolf 1.hits = 3");
    let (mut game, told) = reopened(&mut game, &format!("{PARTY}character \"Wolf 1\" {{}}"));
    assert_says(&told, "The Wolf 1 that play added is now Wolf 2");
    play(&mut game, "expect Wolf 1.hits == 10 and Wolf 2.hits == 3");
    assert_eq!(answer(&mut game, "show").matches("Wolf 1").count(), 1);

    let (mut game, told) = reopened(&mut game, PARTY);
    assert_eq!(told, "No longer at the table: Wolf 1.");
    play(&mut game, "expect Wolf 2.hits == 3");
}

#[test]
fn a_summoned_creature_goes_with_its_spell_even_while_the_library_lacks_it() {
    let mut game = table(PARTY);
    play(&mut game, "as Aldric; cast Pack rolled 9");
    let (mut without, _) = reopened(&mut game, &PARTY.replace("Wolf", "Dog"));
    play(&mut without, "wait 1 hour");
    play(&mut reopened(&mut without, PARTY).0, "expect count(characters) == 2");
}

#[test]
fn a_limit_that_holds_a_value_in_is_told_and_so_is_its_end() {
    let mut game = table(PARTY);
    play(&mut game, "set Brenna.hits = 8");
    let frail = PARTY.replace("st: 11", "ht: 6");
    let (mut game, told) = reopened(&mut game, &frail);
    assert_says(&told, "Brenna's hits (8 -> 6)");
    let (mut game, told) = reopened(&mut game, &frail);
    assert_eq!(told, "");
    assert_says(&reopened(&mut game, PARTY).1, "Within the limits again: Brenna's hits is 8");
}

#[test]
fn a_word_that_a_field_no_longer_takes_is_named() {
    let text = "system s { character { mood: calm | wild = calm } }\ncharacter \"Ida\" {}";
    let mut game = table(text);
    play(&mut game, "set Ida.mood = wild");
    assert_says(&reopened(&mut game, &text.replace("wild", "mad")).1, "`wild` as a value for Ida's mood");
}

const BOOK: &str = "use gurps\nspell \"Spark\" { cost: 1 }\n";
const IDA: &str = "use gurps\ncharacter \"Ida\" {}\n";

#[test]
fn a_game_belongs_to_its_party() {
    let folder =
        Folder::with(&[("book/a.spell", BOOK), ("north/a.spell", IDA), ("south/a.spell", IDA), ("b.spell", BOOK)]);
    folder.run("book north", "set Ida.hits = 4").ok();
    folder.run("book south", "expect Ida.hits == 10\nset Ida.hits = 5").ok();
    for paths in ["north", "north book", "b.spell north"] {
        folder.run(paths, "expect Ida.hits == 4").ok();
    }
    folder.run("north south", "").fails_with("this could be the game in");
}

#[test]
fn a_damaged_last_line_is_reported_and_kept_aside() {
    let folder = Folder::with(&[("a.spell", IDA)]);
    folder.run("a.spell", "set Ida.hits = 4\nset Ida.hits = 2").ok();
    folder.write("a.campaign", folder.read("a.campaign").replace("\"turn\":2,", "\"turn\":2"));
    let ran = folder.run("a.spell", "expect Ida.hits == 4");
    assert_says(&format!("{}{}", ran.out, ran.errors), "a.campaign.damaged");
    ran.ok();
    assert_says(&folder.read("a.campaign.damaged"), "set Ida.hits = 2");
}

#[test]
fn again_retries_a_refused_action_after_a_reload() {
    let folder = Folder::with(&[("a.spell", PARTY)]);
    let commands = "as Aldric\ncast Might on Brenna rolled 9\ncast Shield rolled 9\nreload\nagain bonus=1\nlog";
    let log = folder.run("run a.spell", commands).out;
    assert_says(&log, "2 Aldric casts Might on Brenna");
    assert_says(&log, "3 Aldric casts Shield");
}

#[test]
fn only_a_log_is_written_over_a_log() {
    let folder = Folder::with(&[("a.spell", IDA)]);
    let commands = "set Ida.hits = 4\nlog to a.md\nset Ida.hits = 2\nlog to a.md\nodds roll d6 to a.md";
    folder.run("run a.spell", commands).fails_with("a.md");
    assert_says(&folder.read("a.md"), "4 -> 2");
}
