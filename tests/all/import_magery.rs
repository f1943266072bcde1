//! Magery for one college, from GCS files of our own making.

use crate::support::{Folder, answer, library, play};
use serde_json::{Value as Json, json};
use spellwright::import::{Imported, Options, import};
use spellwright::{Source, Table};

fn imported(file: Json) -> Imported {
    import(&Source::new("sample", file.to_string()), &Options::default()).unwrap()
}

fn spell(name: &str, colleges: &[&str]) -> Json {
    json!({"id": "p", "name": name, "college": colleges, "spell_class": "Regular", "casting_cost": "1-Magery",
        "casting_time": "1 sec", "duration": "Instant", "calc": {"level": 12}})
}

fn mage(traits: Json) -> Imported {
    let spells = [spell("Spark", &["Fire"]), spell("Drip", &["Water"])];
    imported(json!({"version": 5, "profile": {"name": "Ada"}, "traits": traits, "spells": spells}))
}

fn magery(modifiers: Json) -> Json {
    json!({"name": "Magery", "levels": 2, "modifiers": modifiers})
}

fn one_college(notes: &str) -> Json {
    json!({"name": "One College", "local_notes": notes})
}

fn needs(level: i64, compare: &str, notes: &str) -> Json {
    json!({"type": "trait_prereq", "has": true, "name": {"compare": "is", "qualifier": "magery"},
        "level": {"compare": "at_least", "qualifier": level}, "notes": {"compare": compare, "qualifier": notes}})
}

fn blaze(colleges: &[&str], alternatives: &[Json]) -> Imported {
    let mut row = spell("Blaze", colleges);
    row["prereqs"] = json!({"type": "prereq_list", "all": false, "prereqs": alternatives});
    imported(json!({"version": 5, "rows": [row]}))
}

#[test]
fn a_character_keeps_the_college() {
    let ways = [
        magery(json!([one_college("Fire")])),
        magery(json!([{"name": "One College Only", "notes": "fire"}])),
        magery(json!([{"name": "Limits", "children": [one_college("Fire")]}])),
        magery(json!([{"name": "One College", "local_notes": "@C@", "replacements": {"C": "Fire"}}])),
        json!({"name": "Magery", "levels": 2, "replacements": {"C": "Fire"}, "modifiers": [one_college("@C@")]}),
        json!({"name": "Gifts", "modifiers": [one_college("Fire")], "children": [magery(json!([]))]}),
        json!({"name": "Magery (One College: Fire)", "levels": 2}),
        json!({"name": "Magery", "levels": 2, "notes": "One College (Fire)"}),
    ];
    for way in ways {
        let text = mage(json!([way])).text;
        assert!(text.contains("  one_college \"Fire\": 2\n"), "{text}");
        let mut table = Table::new(&library(&text), 1);
        play(&mut table, "as Ada; expect Ada.magery == 0 and not Ada.mage; cast Spark spend=2 rolled 9");
        assert!(answer(&mut table, "cast Drip spend=1").contains("Ada is no mage for Drip"));
        play(&mut table, "set mana=high; cast Drip spend=1 rolled 9");
        assert!(table.command("cast Drip spend=2 rolled 9").is_err());
    }
}

#[test]
fn each_magery_keeps_its_own_levels() {
    let off = json!({"name": "One College", "local_notes": "Air", "disabled": true});
    let traits = [json!([one_college("Fire")]), json!([one_college("Water")]), json!([off, {"name": "Song"}])];
    let Imported { text, summary } = mage(traits.map(magery).into());
    assert!(
        text.contains("  magery: 2\n  mage: yes\n  one_college \"Fire\": 2\n  one_college \"Water\": 2\n"),
        "{text}"
    );
    assert_eq!(summary.left_out["modifiers of Magery that no rule reads"], ["Song"]);
}

#[test]
fn an_unclear_college_is_left_out_and_counted() {
    let ways = [
        magery(json!([one_college("")])),
        magery(json!([one_college("@College@")])),
        magery(json!([one_college("Fire and Water")])),
        magery(json!([one_college("Fire"), one_college("Water")])),
        magery(json!([{"name": "Two Colleges", "notes": "Fire, Water"}])),
        magery(vec![json!({"name": "Song"}); 40].into()),
        json!({"name": "Fire Magery", "levels": 2}),
    ];
    for way in ways {
        let Imported { text, summary } = mage(json!([way]));
        assert!(summary.to_string().contains("Magery whose college is unclear"), "{text}");
        let mut table = Table::new(&library(&text), 1);
        play(&mut table, "expect Ada.magery == 0 and not Ada.mage and count(Ada.one_college) == 0");
    }
}

#[test]
fn a_prerequisite_keeps_the_college() {
    let general = |level| needs(level, "does_not_contain", "one college");
    let fire = |level| needs(level, "contains", "one college (fire)");
    let air = |level| needs(level, "contains", "one college (air)");
    let cases = [
        (vec![general(2), fire(2)], r#"magery_for("Fire") >= 2"#),
        (vec![fire(0), general(0)], r#"mage_for("Fire")"#),
        (vec![fire(1), air(1), general(1)], r#"max(magery_for("Fire"), magery_for("Air")) >= 1"#),
        (vec![fire(0), air(0), general(0)], r#"(mage_for("Fire") or mage_for("Air"))"#),
        (vec![general(2)], "magery >= 2"),
        (vec![general(3), fire(1)], r#"magery >= 3 or one_college["Fire"] is not none and magery_for("Fire") >= 1"#),
        (vec![needs(2, "any", "")], r#"magery_for("Fire") >= 2"#),
    ];
    for (alternatives, expected) in cases {
        let text = blaze(&["Fire"], &alternatives).text;
        assert!(text.contains(&format!("  requires {expected}\n")), "{text}");
        library(&text);
    }

    let Imported { text, summary } = blaze(&["Fire"], &[needs(1, "contains", "two colleges")]);
    assert!(!text.contains("  requires "), "{text}");
    assert!(summary.to_string().contains("prerequisites that `requires` cannot say"));
}

#[test]
fn learn_and_check_hold_a_mage_to_their_college() {
    for (college, is_met) in [("Fire", true), ("Water", false)] {
        let own = needs(2, "contains", &format!("one college ({college})"));
        let list = blaze(&[college], &[needs(2, "does_not_contain", "one college"), own]).text;
        let ada = mage(json!([magery(json!([one_college("Fire")]))])).text;
        let folder = Folder::with(&[("list.spell", &list), ("ada.spell", &ada)]);
        let path = folder.run("run .", "as Ada\nlearn Blaze").ok();
        assert_eq!(!path.contains("would first have to meet"), is_met, "{path}");

        let text = format!("{list}character \"Bo\" {{ one_college \"Fire\": 2; knows \"Blaze\": 12 }}");
        let report = Folder::with(&[("all.spell", &text)]).run("check all.spell", "").ok();
        assert_eq!(!report.contains("warning"), is_met, "{report}");
    }
}

#[test]
fn a_spreadsheet_asks_for_magery_in_the_spells_college() {
    let options = Options { system: Some("gurps".into()), ..Options::default() };
    let sheet = Source::new("sheet", "Name,College,Cost,Prerequisites\nSpark,Fire,1,Magery 2\n");
    assert!(import(&sheet, &options).unwrap().text.contains("requires magery_for(\"Fire\") >= 2"));
}

#[test]
fn what_an_earlier_release_wrote_still_plays() {
    let text = "use gurps with fourth_edition\n\
        character \"Ada\" { magery: 2; mage: yes; trait \"Magery\": 2; knows \"Dart\" { skill: 12 } }\n\
        spell \"Dart\" { choose spend: 1..(max(1, caster.talent)); cost: spend; requires mage and magery >= 2 }";
    play(&mut Table::new(&library(text), 1), "as Ada; cast Dart spend=2 rolled 9; expect energy == 2");
}
