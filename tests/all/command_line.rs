//! The program, as scripts call it.

use crate::support::{Folder, PARTY, root};
use serde_json::{Value, json};

fn party() -> Folder {
    Folder::with(&[("party.spell", PARTY)])
}

#[test]
fn an_altered_figure_fails_with_what_was_found() {
    let cases = std::fs::read_to_string(root().join("tests/cases/published_energy_costs.spell")).unwrap();
    let folder = Folder::with(&[("a.spell", &cases.replacen("expect energy == 6", "expect energy == 7", 1))]);
    for words in
        ["expected energy == 7", "this is 6", "a.spell:39:10", "13 passed, 1 failed", "-2 for the roll (skill_costs)"]
    {
        folder.run("test a.spell", "").fails_with(words);
    }
}

#[test]
fn a_test_must_expect_something_and_own_its_refusals() {
    let folder = Folder::with(&[(
        "a.spell",
        &format!("{PARTY}test \"idle\" {{ as Aldric }}\ntest \"loud\" {{ as Aldric; cast Shield; expect yes }}"),
    )]);
    for words in ["this test expects nothing", "no `expect refused` follows", "0 passed, 2 failed"] {
        folder.run("test a.spell", "").fails_with(words);
    }
}

#[test]
fn one_cell_of_a_copied_house_rule_changes_the_next_cast() {
    let shipped = std::fs::read_to_string(root().join("spells/systems/gurps/skill_costs.spell")).unwrap();
    let copy =
        shipped.replace("variant skill_costs", "variant our_costs").replace("0,     -2,   -3,", "0,     -7,   -3,");
    let folder = Folder::with(&[("table/party.spell", PARTY), ("table/ours.spell", &copy)]);
    let cast = |rules: &str, energy: u32| {
        format!("rules gurps with {rules}\ncast Shield bonus=4 rolled 9\nexpect energy == {energy}\nundo\n")
    };
    folder.run("run table", &format!("as Aldric\n{}{}", cast("our_costs", 1), cast("skill_costs", 6))).ok();
}

#[test]
fn a_seed_repeats_a_game_in_every_release() {
    let rolls = |seed: u32| party().run(&format!("run party.spell --seed {seed}"), "roll 8d6\nroll 4dF\nroll d%").ok();
    assert_eq!(
        rolls(7),
        "roll 8d6\n  total  19  8d6 [1 1 2 2 2 5 1 5]\nroll 4dF\n  total  0  4dF [- 0 + 0]\nroll d%\n  total  25  1d100 [25]\n"
    );
    assert_ne!(rolls(7), rolls(8));
}

#[test]
fn json_gives_the_facts_of_the_receipt() {
    let ran = party().run(
        "run party.spell --json",
        "as Aldric\nrules gurps with skill_costs\ncast Shield on Brenna bonus=4 rolled [3, 4, 2], 5\ncast Shield",
    );
    let lines: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((ran.status, lines.len()), (1, 4));
    assert_eq!(lines[2]["lines"][1]["rolls"][0]["faces"], json!([3, 4, 2]));
    assert_eq!(
        lines[2]["lines"][2]["parts"][1],
        json!({"amount": -2, "reason": "for the roll", "house_rule": "skill_costs"})
    );
    assert_eq!(
        [&lines[2]["changes"][0]["from"], &lines[2]["changes"][0]["to"], &lines[2]["unused_rolls"][0]],
        [&json!(12), &json!(6), &json!("5")]
    );
    assert_eq!(
        [&lines[3]["ok"], &lines[3]["error"]["kind"], &lines[3]["error"]["option"]],
        [&json!(false), &json!("missing"), &json!("bonus")]
    );
}

#[test]
fn exit_statuses() {
    let folder = Folder::with(&[("party.spell", PARTY), ("bad.spell", "use gurps\nspell \"A\" {}")]);
    let runs = [
        ("check party.spell", "", 0),
        ("check bad.spell", "", 1),
        ("check nowhere", "", 1),
        ("check", "", 2),
        ("run --seed x", "", 2),
    ];
    let refusals = [
        ("run party.spell", "as Aldric\ncast Shield\nshow", 1),
        ("run party.spell", "as Aldric\ncast Shield\nexpect refused", 0),
    ];
    for (arguments, input, status) in runs.into_iter().chain(refusals) {
        assert_eq!(folder.run(arguments, input).status, status, "{arguments} {input}");
    }
}

#[test]
fn what_the_demo_suggests_works() {
    let folder = Folder::with(&[]);
    let greeting = folder.run("--scratch", "").ok();
    let suggested: Vec<_> = greeting
        .lines()
        .skip_while(|line| !line.ends_with("Try:"))
        .filter_map(|line| line.strip_prefix("  "))
        .collect();
    assert_eq!(suggested.len(), 4);
    assert!(folder.run("run", &suggested.join("\n")).ok().contains("Hesper casts Cinder Storm"));
}

#[test]
fn an_improvisation_is_added_to_the_casters_file_and_cast_at_once() {
    let before = "\u{FEFF}// Ours.\r\nuse dimensions\r\ncharacter \"Esk\" {} // no line end";
    let folder = Folder::with(&[("esk.spell", before)]);
    let commands = "quote improvise distance=25 m duration=instant manifestation=\"a \\\"hiss\\\" {x}\"\nwrite Ember \"Rain\"\nquote cast \"Ember \\\"Rain\\\"\"\nexpect difficulty == 0";
    folder.run("run esk.spell", commands).ok();
    let spell = "spell \"Ember \\\"Rain\\\"\" {\r\n  distance: 25 m\r\n  duration: instant\r\n  manifestation: \"a \\\"hiss\\\" {x}\"\r\n}\r\n";
    assert_eq!(folder.read("esk.spell"), format!("{before}\r\n\r\n{spell}"));
    folder.run("run esk.spell", "quote improvise\nwrite ember \"rain\"").fails_with("there is already a spell");
}

#[test]
fn exports_keep_text_as_text_and_overwrite_nothing() {
    let folder = Folder::with(&[(
        "a.spell",
        "use gurps\nspell \"<script>*x*\" { cost: 2 }\ncharacter \"Ada\" { magery: 1; knows \"<script>*x*\": 12 }",
    )]);
    let compare = "compare cast \"<script>*x*\" under gurps vs gurps with skill_costs over modifier=-1..1 for -energy";
    folder
        .run(
            "run a.spell",
            &format!("cast \"<script>*x*\" rolled 9\nlog to log.md\n{compare} to c.html\n{compare} to c.csv"),
        )
        .ok();
    assert!(folder.read("log.md").contains("1. Ada casts \\<script>\\*x\\*"));
    assert!(!folder.read("c.html").contains("<script") && folder.read("c.html").matches("<circle").count() == 6);
    assert!(
        folder.read("c.csv").starts_with("modifier,under,mean -energy\n-1,gurps,-1.")
            && folder.read("c.csv").lines().count() == 7
    );
    folder.run("run a.spell", "log to log.md").fails_with("it exists already");
}

#[test]
fn no_escape_code_reaches_the_terminal() {
    let text = "use gurps\nspell \"A\u{1b}[2J\u{9b}\" { cost: 1; description: \"\u{1b}]0;x\u{7}\"; hook success { say(\"\\x1b[31m\"); } }\ncharacter \"B\u{1b}[1m\" { magery: 1; knows \"A\u{1b}[2J\u{9b}\": 14 }\n";
    let folder = Folder::with(&[
        ("a.spell", text),
        ("bad.spell", &format!("{text}spell \"\u{1b}[2J\" {{ \u{1b}c: 1; cots: 2 }}")),
    ]);
    let commands = "cast \"A\u{1b}[2J\u{9b}\" rolled 9\nwhy skill\nshow\nspells\nshow \"A\u{1b}[2J\u{9b}\"\nlog\nas B\nodds cast \"A\u{1b}[2J\u{9b}\"\nundo";
    for arguments in ["run a.spell", "run a.spell --json", "check bad.spell", "check --json bad.spell"] {
        let ran = folder.run(arguments, commands);
        let all = format!("{}{}", ran.out, ran.errors);
        assert!(
            all.contains(['\u{FFFD}', '\\']) && !all.contains(|letter: char| letter.is_control() && letter != '\n'),
            "{all:?}"
        );
    }
}
