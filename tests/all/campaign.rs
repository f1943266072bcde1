//! A saved game is never lost.

use crate::support::{Folder, PARTY, answer, library, play, ran, root, whole};
use spellwright::Table;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

const CAMPAIGN: &str = "a.campaign";
const RUN: &str = "run a.spell --campaign a.campaign --seed 4";
const EVENING: &str = "as Aldric; rules gurps with skill_costs; cast Might on Brenna rolled 9; cast Pack rolled 9; add Wolf; set Wolf 2.hits -= 1d6
set Wolf 1.stone[\"Collar\"].charge = 0; set Brenna.carries[\"Salt\"].count = 2; cast Shield bonus=3 keep=yes stone=Staff rolled 10; rest 100 s; set Brenna.hits = 1; undo";

fn party() -> Folder {
    Folder::with(&[("a.spell", PARTY)])
}

fn after_an_evening() -> Table {
    let mut table = Table::new(&library(PARTY), 4);
    play(&mut table, EVENING);
    table
}

fn going_on(table: &mut Table) -> String {
    ["show all", "show Brenna", "log all", "redo", "roll 9d6", "rest 2 hours", "show all", "undo to 4", "show all"]
        .map(|command| answer(table, command))
        .concat()
}

#[test]
fn a_reopened_game_goes_on_as_if_it_had_never_stopped() {
    let mut table = after_an_evening();
    let (mut reopened, recap) = Table::open(&library(PARTY), table.save()).unwrap();
    assert_eq!((recap.turns, recap.missing.len()), (10, 0));
    assert_eq!(going_on(&mut reopened), going_on(&mut table));
    assert_eq!(reopened.save(), table.save());
}

/// Never change a fixture: it is what a release wrote.
#[test]
fn a_campaign_of_each_format_opens_whole() {
    let fixture = |name: &str| std::fs::read_to_string(root().join("tests/campaigns").join(name)).unwrap();
    let library = library(&fixture("party.spell"));
    for format in ["format_1", "format_2"] {
        let (mut table, recap) = Table::open(&library, &fixture(&format!("{format}.campaign"))).unwrap();
        assert_eq!(recap.missing, [""; 0]);
        play(&mut table, &fixture("checks.commands"));
        let (mut reopened, _) = Table::open(&library, table.save()).unwrap();
        assert_eq!(answer(&mut reopened, "show all"), answer(&mut table, "show all"));
    }
}

#[test]
fn an_edit_arrives_and_wounds_stay() {
    let edited = PARTY
        .replace("\"Shield\": 13", "\"Shield\": 16")
        .replace("\"Wolf\" { st: 9", "\"Wolf\" { iq: 4; st: 9")
        .replace("cost: 2 * bonus", "cost: 9 * bonus");
    let mut before = after_an_evening();
    let (mut table, _) = Table::open(&library(&edited), before.save()).unwrap();
    for kept in
        ["Aldric.fatigue", "Wolf 2.hits", "Aldric.stone[\"Staff\"].charge", "Aldric.running[\"Shield\"].usual_upkeep"]
    {
        assert_eq!(whole(&mut table, kept), whole(&mut before, kept));
    }
    play(&mut table, "expect Aldric.knows[\"Shield\"].skill == 16 and Wolf 1.iq == 4");
}

#[test]
fn what_was_renamed_is_kept_reported_and_back_when_it_is() {
    let renamed =
        PARTY.replace("Brenna", "Brenda").replace("\"Wolf\"", "\"Hound\"").replace("\"Shield\"", "\"Buckler\"");
    let (mut table, recap) = Table::open(&library(&renamed), after_an_evening().save()).unwrap();
    assert_eq!(recap.missing, ["the character \"Brenna\"", "the creature \"Wolf\"", "the spell \"Shield\""]);
    play(
        &mut table,
        "expect Brenda.st == 11 and count(characters) == 2; cast Might on Brenda rolled 5; wait 1 s; show",
    );
    let (mut back, _) = Table::open(&library(PARTY), table.save()).unwrap();
    play(
        &mut back,
        "expect Brenna.st == 14 and Wolf 2.hits < 10 and count(Aldric.running) == 4 and Aldric.running[\"Shield\"].spell.maintain == half",
    );
}

#[test]
fn a_bonus_follows_its_spell_through_any_edit() {
    let reopened = |table: &mut Table, from: &str, to: &str| {
        Table::open(&library(&PARTY.replace(from, to)), table.save()).unwrap().0
    };
    let mut stronger = reopened(&mut after_an_evening(), "st: 11", "st: 15");
    play(&mut stronger, "expect Brenna.st == 18; end Might; expect Brenna.st == 15");

    let mut without_target = reopened(&mut after_an_evening(), "Brenna", "Brenda");
    play(&mut without_target, "wait 2 hours");
    play(&mut reopened(&mut without_target, "", ""), "expect Brenna.st == 11");

    let mut without_caster = reopened(&mut after_an_evening(), "Aldric", "Alaric");
    play(&mut without_caster, "expect Brenna.st == 11 and count(characters) == 3");
    play(&mut reopened(&mut without_caster, "", ""), "expect Brenna.st == 14 and count(Aldric.summons) == 1");

    let mut weaker = reopened(&mut after_an_evening(), "st: 12", "st: 3");
    play(&mut weaker, "undo to 3; expect Aldric.fatigue == 3");
}

#[test]
fn a_write_cut_off_at_any_byte_loses_only_itself() {
    let folder = party();
    folder.run(RUN, "set Brenna.hits = 7\nset Brenna.carries[\"Zoë\"].count = 1").ok();
    let saved = folder.read("a.campaign").into_bytes();
    let ends: Vec<usize> = (0..saved.len()).filter(|&at| saved[at] == b'\n').collect();
    let in_a_letter = saved.iter().position(|&byte| byte >= 0xC0).unwrap() + 1;
    let [header, facts, first, .., last] = ends[..] else { panic!("too few lines") };
    for cut in [0, 9, 40, header, header + 9, facts, facts + 9, first - 1, first, first + 1, in_a_letter, last - 1] {
        folder.write("a.campaign", &saved[..cut]);
        let hits = if cut >= first { 7 } else { 10 };
        folder.run(RUN, &format!("expect Brenna.hits == {hits}\nset Brenna.hits -= 1")).ok();
        folder.run(RUN, &format!("expect Brenna.hits == {hits} - 1 and count(Brenna.carries) == 0")).ok();
    }
}

#[test]
fn a_damaged_newer_or_unrelated_file_is_left_alone() {
    let (folder, good) = (party(), after_an_evening().save().to_owned());
    let without_a_line: String =
        good.split_inclusive('\n').enumerate().filter(|(index, _)| *index != 3).map(|(_, line)| line).collect();
    let files = [
        (good.replacen("\"set\"", "\"s\0t\"", 1), "line 3 is damaged"),
        (without_a_line, "turn 3 follows turn 1"),
        (good.replace("\"format\":2", "\"format\":3"), "upgrade Spellwright"),
        ("My notes".into(), "not a Spellwright campaign"),
        (PARTY.into(), "not a Spellwright campaign"),
    ];
    for (text, why) in files {
        folder.write("a.campaign", &text);
        folder.run(RUN, "set Brenna.hits = 1").fails_with(why);
        assert_eq!(folder.read("a.campaign"), text);
    }
}

#[test]
fn a_second_program_is_refused() {
    let folder = party();
    let mut first = folder.command(RUN).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    writeln!(first.stdin.as_mut().unwrap(), "as Aldric").unwrap();
    BufReader::new(first.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    folder.run(RUN, "show").fails_with("another Spellwright has it open");
    first.wait().unwrap();
    folder.run(RUN, "show").ok();
}

#[cfg(unix)]
#[test]
fn a_failed_write_takes_the_command_back() {
    let (folder, hurts) = (party(), "set Brenna.hits -= 1\n".repeat(40));
    let ran =
        ran(folder.limited("trap '' XFSZ; ulimit -f 2", &format!("{RUN} --json")), &format!("{hurts}show Brenna.hits"));
    let saved = ran.out.lines().take(40).filter(|line| line.contains("\"ok\":true")).count() as i64;
    assert!(
        (1..40).contains(&saved)
            && ran.out.contains("the command was taken back")
            && ran.out.contains(&format!("\"facts\":{{\"Brenna.hits\":{}}}", 10 - saved)),
        "{}",
        ran.out
    );
    folder.run(RUN, &format!("expect Brenna.hits == {}", 10 - saved)).ok();
}

#[test]
fn killing_the_program_loses_nothing_acknowledged() {
    let (folder, mut acknowledged) = (party(), 0);
    for round in 0..25_u64 {
        let mut child =
            folder.command(&format!("{RUN} --json")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all("set Brenna.hits -= 1\n".repeat(200).as_bytes()).unwrap();
        let mut out = BufReader::new(child.stdout.take().unwrap());
        // Any round may die while starting, and the others somewhere among their writes.
        let mut heard = (0..round % 5).map(|_| out.read_line(&mut String::new()).unwrap()).count();
        std::thread::sleep(std::time::Duration::from_micros(round * 7919 % 4000));
        child.kill().unwrap();
        child.wait().unwrap();
        heard += out.lines().count();
        let hits: i64 = folder.run(RUN, "show Brenna.hits").ok().trim().parse().unwrap();
        let saved = (10 - hits) as usize - acknowledged;
        assert!(saved == heard || saved == heard + 1, "{heard} were acknowledged, and {saved} saved");
        acknowledged += saved;
    }
    assert!(acknowledged >= 50);
}

#[test]
fn run_saves_only_when_asked_and_the_prompt_unless_asked_not_to() {
    let folder = Folder::with(&[("a.spell", PARTY), ("book/a.spell", PARTY)]);
    ["run a.spell", "a.spell --scratch"].iter().for_each(|arguments| drop(folder.run(arguments, "as Aldric\n").ok()));
    assert!(!folder.path("a.campaign").exists());
    for (arguments, file) in [("a.spell", "a.campaign"), ("book", "book/table.campaign")] {
        folder.run(arguments, "as Aldric\n").ok();
        assert!(folder.path(file).exists() && folder.run(arguments, "").ok().contains("Resuming after 1 command"));
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_is_replaced_during_play_loses_nothing() {
    let folder = party();
    let mut game =
        folder.command(&format!("{RUN} --json")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(game.stdout.take().unwrap()).lines();
    let mut goes_through = |command: &str| {
        writeln!(game.stdin.as_mut().unwrap(), "{command}").unwrap();
        answers.next().unwrap().unwrap().contains("\"ok\":true")
    };
    let replace = |text: &str| {
        folder.write("new", text);
        std::fs::rename(folder.path("new"), folder.path(CAMPAIGN)).unwrap();
    };
    assert!(goes_through("set Brenna.hits = 9"));
    let early = folder.read(CAMPAIGN);
    assert!(goes_through("set Aldric.hits = 8"));
    replace(&early);
    assert!(goes_through("set Brenna.fatigue = 7"));
    std::fs::remove_file(folder.path(CAMPAIGN)).unwrap();
    assert!(goes_through("remove Aldric") && goes_through("add Aldric"));

    let whole = folder.read(CAMPAIGN);
    let other = whole.replace("\"hits\",9", "\"hits\",1");
    replace(&other);
    assert!(!goes_through("wait 1 min") && !goes_through("wait 2 min") && goes_through("expect clock is 0 s"));
    assert_eq!(folder.read(CAMPAIGN), other);
    game.wait().unwrap();
    replace(&whole);
    folder.run(RUN, "expect Brenna.hits is 9 and Aldric.hits is 8 and Brenna.fatigue is 7").ok();
}
