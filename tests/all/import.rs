//! `import`, on small samples of our own.

use crate::support::{Folder, answer, library, play, seeded, whole};
use proptest::prelude::*;
use serde_json::json;
use spellwright::import::{Options, import};
use spellwright::{Datum, Source, Table};

const LIST: &str = include_str!("../import/list.spl");
const COOK: &str = include_str!("../import/cook.gcs");
const SRD: &str = include_str!("../import/srd.json");
const SHEET: &str = include_str!("../import/sheet.csv");

fn imported(text: &str, system: &str) -> String {
    let options = Options { system: Some(system.into()), ..Options::default() };
    import(&Source::new("sample", text), &options).unwrap_or_else(|errors| panic!("{errors:#?}")).text
}

fn one_spell(key: &str, text: &str) -> String {
    let mut row = json!({"id": "p", "name": "A", "spell_class": "Regular", "casting_cost": "3", "casting_time": "1 sec", "duration": "1 min"});
    match text.strip_prefix("area ") {
        Some(text) => (row["spell_class"], row[key]) = ("Area".into(), text.into()),
        None => row[key] = text.into(),
    }
    imported(&json!({"version": 5, "rows": [row]}).to_string(), "")
}

#[test]
fn a_list_and_a_character_read_well() {
    insta::assert_snapshot!(format!("{}\n{}", imported(LIST, ""), imported(COOK, "")));
}

#[test]
fn free_text_gives_the_right_figures() {
    let cases = [
        ("casting_cost", "2#", "", "energy == 2"),
        ("casting_cost", "1,5", "", "energy == 2"),
        ("casting_cost", "1,000", "", "energy == 1000"),
        ("casting_cost", "1_4", "spend=4", "energy == 4"),
        ("casting_cost", "2/4/6", "spend=6", "energy == 6"),
        ("casting_cost", "2-2×Magery", "spend=6", "energy == 6"),
        ("casting_cost", "2/lb", "pounds=4", "energy == 8"),
        ("casting_cost", "1/2 pts", "amount=5", "energy == 3"),
        ("casting_cost", "5+1/ton", "tons=2", "energy == 7"),
        ("casting_cost", "Half countered spell", "other_cost=9", "energy == 5"),
        ("casting_cost", "area 1/10", "radius=25", "energy == 3"),
        ("casting_cost", "area 1/2 (min 2)", "radius=3", "energy == 2"),
        ("casting_cost", "area 1/2 (min 2)", "radius=8", "energy == 4"),
        ("maintenance_cost", "Half", "", "upkeep == 2"),
        ("casting_time", "sec=cost", "", "time == 3 s"),
        ("casting_time", "4 sec/10 lbs", "pounds=11", "time == 8 s"),
        ("duration", "2d days", "", "Ada.running[1].length >= 2 days"),
        ("duration", "1d+1 hrs", "", "Ada.running[1].length >= 2 hours"),
        ("duration", "Until awakened", "", "count(Ada.running) == 1 and Ada.running[1].due == none"),
        ("resist", "(ST+Will)/2", "on Bo", "contest_cap == 19"),
        ("spell_class", "Regular/R-HT", "on Bo", "contest_cap == 17"),
    ];
    let party = "character \"Ada\" { ht: 2000; magery: 3; knows \"A\": 12 }\ncharacter \"Bo\" { st: 28; ht: 17 }";
    for (key, text, options, expected) in cases {
        let mut table = Table::new(&library(&(one_spell(key, text) + party)), 1);
        play(&mut table, &format!("as Ada; cast A {options} rolled 10; expect {expected}"));
    }
}

#[test]
fn what_cannot_be_read_is_asked() {
    let cases = [
        (
            "casting_cost",
            "cost",
            &["Varies", "4/2", "4-1", "2/lb (4 for iron)", "2 per lb per day", "1/0", "3 or so"][..],
        ),
        ("maintenance_cost", "maintain", &["Special", "1/min"]),
        ("casting_time", "time", &["2", "-", "1 moon"]),
        ("duration", "duration", &["Special", "1 min or 1 hr", "10"]),
        ("resist", "resisted_by", &["Special", "Will or luck"]),
        ("spell_class", "class", &["Odd"]),
    ];
    for (key, field, texts) in cases {
        for text in texts {
            assert!(one_spell(key, text).contains(&format!("  {field}: ask \"{text}\"\n")), "{}", one_spell(key, text));
        }
    }
}

#[test]
fn a_character_casts_and_rests() {
    let mut table = Table::new(&library(&imported(COOK, "")), 1);
    play(&mut table, "as Odo the Cook; cast Kindle spend=2 stone=Energy Reserve rolled 9; expect skill == 14");
    play(&mut table, "cast Scour cast_as=blocking rolled 9; rest 10 min");
    assert_eq!(whole(&mut table, "\"Odo the Cook\".stone[\"Energy Reserve\"].charge"), 2);
    assert_eq!(whole(&mut table, "\"Odo the Cook\".fatigue"), 11);
    assert!(answer(&mut table, "spells").contains("Scour"));
}

#[test]
fn repeated_and_blank_names_lose_no_spell() {
    let row = |name, cost| json!({"id": "p", "name": name, "casting_cost": cost, "power_source": "Holy"});
    let rows = [row("A", "1"), row("a", "1"), row("A", "2"), row("A", "3"), row("", "1"), row("", "1")];
    let text = imported(&json!({"version": 5, "rows": rows}).to_string(), "");
    let names: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("spell ")?.split('"').nth(1)).collect();
    assert_eq!(names, ["A", "A (Holy)", "A (2)", "Unnamed spell (1)", "Unnamed spell (2)"]);
}

#[test]
fn srd_spells_cast() {
    let text = imported(SRD, "")
        + "character \"Ada\" { level: 5; ability_bonus: 3; gold: 2005; knows \"Hot Soup\"; knows \"Pinch\" }";
    let mut table = Table::new(&library(&text), 1);
    play(&mut table, "as Ada; cast Hot Soup slot=2 rolled 12; expect damage == 12 and gold == 1005 and save_dc == 14");
    play(
        &mut table,
        "cast Hot Soup slot=3 rolled 24; expect damage == 27 and gold == 1000 and count(Ada.running) == 1",
    );
    play(&mut table, "cast Pinch rolled 8; expect damage == 8 and Ada.running[2].length == 6 s");
}

#[test]
fn variants_of_a_spreadsheet_give_the_same_spells() {
    let plain = imported(SHEET, "gurps");
    assert!(
        plain.contains("college: \"Hearth\", \"Food\"\n  class: area\n  cost: 0.5\n")
            && plain.contains("resisted_by: target.ht")
    );
    let with = |separator: &str| SHEET.replace(',', separator).replace(&format!("{separator} "), ", ");
    let variants = [
        with(";").replace("0.5", "0,5"),
        with("\t"),
        format!("\u{FEFF}{}", SHEET.replace('\n', "\r\n")),
        format!("My spells,,\n\n{SHEET},,,\nTotal,,,9\n"),
        SHEET.replace("cost_to_cast", " Casting Cost ").replace("1 hr", "1\u{A0}hr"),
    ];
    variants.iter().for_each(|variant| assert_eq!(imported(variant, "gurps"), plain, "{variant}"));
}

#[test]
fn the_habits_of_5e_sheets_are_read() {
    let sheet = "Spell;Level;Casting Time;Duration;Components;Description\n\
        Hum (ritual);2nd-level;1 action;Concentration, up to one hour;['V', 'S'];\"<p>Low &amp; long</p>\"\n";
    let expected = "spell \"Hum\" {\n  description: \"Low & long\"\n  level: 2\n  time: action\n  duration: 1 hour\n  \
        concentration: yes\n  ritual: yes\n  components: \"V\", \"S\"\n}\n";
    assert!(imported(sheet, "spell_slots").ends_with(expected), "{}", imported(sheet, "spell_slots"));
}

#[test]
fn columns_go_into_a_system_of_ones_own() {
    let system = "system songs { spell { verses: whole 1..9; pitch: low | very_high = low; loud: yes_no = no } }";
    let rows = "Hum,2,Very High,X\nRoar,12,,\n";
    let folder =
        Folder::with(&[("songs.spell", system), ("a.csv", &format!("Name,Size,Pitch,Loud\n{rows}")), ("b.csv", rows)]);
    let run = |rest: &str| folder.run(&format!("import --system songs --beside songs.spell {rest}"), "");
    run("a.csv").fails_with("add `--map \"COLUMN=verses\"`");
    run("a.csv --map Size=verse").fails_with("did you mean `verses`?");
    run("b.csv").fails_with("--columns name,verses");
    for rest in ["a.csv --map Size=verses", "b.csv --columns name,verses,pitch,loud"] {
        let expected = "  verses: 2\n  pitch: very_high\n  loud: yes\n}\n\nspell \"Roar\" {\n  verses: ask \"12\"\n}\n";
        assert!(run(rest).ok().ends_with(expected));
    }
}

#[test]
fn what_cannot_be_imported_says_why() {
    let cases = [
        ("{\"version\": 1}", "JSON version 1"),
        ("{\"version\": 6}", "versions 2 to 5"),
        ("<?xml version=\"1.0\"?><character/>", "old XML format"),
        ("{\"version\": 5, \"rows\": [", "not well-formed JSON"),
        ("[{\"level\": 1}]", "holds no spells"),
        (" ", "it is empty"),
        ("Name,Cost,Energy\nA,1,2", "could both be `cost`"),
        ("Name,Cost,Duration (min)\nA,1,2", "may or may not be `duration`"),
        ("Name,Cost\nA,1,2", "line 2 has 3 cells"),
        ("Name,Cost\nA,\"1\nB,2\n", "never closed"),
    ];
    for (text, words) in cases {
        let folder = Folder::with(&[("in", text)]);
        folder.run("import in -o out.spell --system gurps", "").fails_with(words);
        assert!(!folder.path("out.spell").exists());
    }
    let folder = Folder::with(&[("in", SHEET)]);
    folder.run("import in", "").fails_with("--system gurps");
    std::fs::File::create(folder.path("big")).unwrap().set_len(spellwright::limits::IMPORT_BYTES as u64 + 1).unwrap();
    folder.run("import big", "").fails_with("limit of 64 MB");
}

#[test]
fn files_load_together_and_amendments_survive() {
    let folder = Folder::with(&[
        ("list.spl", LIST),
        ("cook.gcs", COOK),
        ("slow.gcs", &COOK.replace("1 sec", "2 sec").replace("Odo", "Una")),
    ]);
    let summary = folder.run("import list.spl -o list.spell", "").ok();
    assert!(summary.contains("Taken whole: 2 spells\nNeeding a figure from the GM: 1 spell\n"), "{summary}");
    folder.run("import cook.gcs -o cook.spell", "").ok();
    assert!(folder.run("check .", "").ok().contains("5 spells"));

    folder.run("import slow.gcs -o slow.spell", "").ok();
    folder.run("check .", "").fails_with("`amend spell \"Kindle\" { time: 2 s }`");
    folder.write("mine.spell", "use gurps\namend spell \"Kindle\" { time: 2 s }");
    folder.run("import slow.gcs -o list.spell", "").fails_with("--force");
    folder.run("import slow.gcs -o slow.gcs --force", "").fails_with("the file to import");
    folder.run("import list.spl -o list.spell --force", "").ok();
    folder.run("run list.spell slow.spell mine.spell", "as Una the Cook\ncast Kindle spend=1\nexpect time == 2 s").ok();

    assert!(folder.run("import slow.gcs -o slow.spell --force --beside .", "").ok().contains("beside it define (3)"));
    assert!(folder.run("check .", "").ok().contains("2 characters"));
}

#[test]
fn copies_merge_and_an_amendment_chooses() {
    let load = |text: &str| spellwright::Library::load(vec![Source::new("a", format!("use gurps\n{text}"))]);
    assert!(load("spell \"A\" { cost: 1+2; notes: \"x\" }\nspell \"a\" {\n cost : 1 + 2 // same\n}").is_ok());
    assert!(load("spell \"A\" { cost: 1; college: \"a b\" }\nspell \"A\" { cost: 1; college: \"ab\" }").is_err());
    assert!(
        load("spell \"A\" { cost: 1; effect { say \"a\" } }\nspell \"A\" { cost: 1; effect { say \"b\" } }").is_err()
    );
    let two = "spell \"A\" { choose n: 1..3; cost: n }\nspell \"A\" { cost: 2 }\ncharacter \"Ada\" { magery: 1; knows \"A\": 12 }\n";
    assert!(load(&format!("{two}amend spell \"A\" {{ time: 2 s }}")).is_err());
    let mut table = Table::new(&load(&format!("{two}amend spell \"A\" {{ cost: 2 }}")).unwrap(), 1);
    play(&mut table, "as Ada; cast A rolled 9; expect energy == 2");
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_text_becomes_code(text in r#"(["\\{}\n\r\x00\x1b“”;/()]|\} spell "B" \{ cost: 1|until |[0-9a-z ]| per ){1,12}"#) {
        let keys = ["reference", "local_notes", "college", "spell_class", "resist", "casting_cost", "casting_time", "duration"];
        let mut row = json!({"id": "p", "name": format!("A{text}"), "calc": {"level": 9}, "prereqs":
            {"type": "spell_prereq", "sub_type": "name", "has": true, "qualifier": {"compare": "is", "qualifier": text}}});
        keys.iter().for_each(|key| row[key] = text.as_str().into());
        let file = json!({"version": 5, "profile": {"name": text}, "traits": [{"name": text}], "spells": [row]});
        let written = import(&Source::new(text.as_str(), file.to_string()), &Options::default()).unwrap().text;
        prop_assert!(!written.contains(|letter: char| letter.is_control() && letter != '\n'));
        let library = library(&written);
        prop_assert_eq!(library.summary(), "1 spell, 1 character and 0 tests in gurps");
        prop_assert_eq!(Table::new(&library, 1).value("characters[1].knows[1].skill").unwrap(), Datum::Whole(9));
    }
}

#[test]
fn a_column_of_prerequisites_becomes_requires() {
    let sheet = "Name,Cost,Prerequisites\nSpark,1,None\nGlow,1,-\nFlame,2,\"Magery 2, spark or Glow; a warm heart\"\n\
        Blaze,3,\"Spark, Glow, or Flame\"";
    let text = imported(sheet, "gurps");
    assert_eq!(text.matches("  requires ").count(), 1, "{text}");
    for part in
        ["requires magery >= 2 and (\"spark\" or \"Glow\")", "Also requires: a warm heart", "Spark, Glow, or Flame"]
    {
        assert!(text.contains(part), "{text}");
    }
}
