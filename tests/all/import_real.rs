//! `import`, on other people's files. They are no part of the project: `REAL_FILES` names their folder.

use crate::support::{entries, library, play, whole};
use serde_json::Value as Json;
use spellwright::import::{Imported, Options, import};
use spellwright::{ErrorKind, Source, Table};
use std::path::{Path, PathBuf};

fn folder(name: &str) -> PathBuf {
    Path::new(&std::env::var("REAL_FILES").expect("REAL_FILES names the folder")).join(name)
}

fn imported(path: &Path) -> Result<Imported, String> {
    let options = Options { system: Some("spell_slots".into()), ..Options::default() };
    import(&Source::new("real", std::fs::read_to_string(path).unwrap()), &options)
        .map_err(|errors| errors[0].message.clone())
}

fn spell_rows(rows: &Json) -> Vec<&Json> {
    let inside = |row| if Json::get(row, "spell_class").is_some() { vec![row] } else { spell_rows(&row["children"]) };
    rows.as_array().into_iter().flatten().flat_map(inside).collect()
}

#[test]
#[ignore = "needs REAL_FILES"]
fn every_gcs_file_keeps_its_spells_and_levels() {
    let (mut files, mut levels) = (0, 0);
    for path in entries(folder("gcs")) {
        let json: Json = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap_or_default();
        if json["version"].as_i64() < Some(2) {
            assert!(imported(&path).unwrap_err().contains("it is a GCS file in"), "{path:?}");
            continue;
        }
        let Imported { text, summary } = imported(&path).unwrap();
        let rows = spell_rows(json.get("rows").unwrap_or(&json["spells"]));
        let repeats = summary.left_out.get("exact repeats of a spell that was taken").map_or(0, Vec::len);
        assert_eq!(summary.whole.len() + summary.asking.len() + repeats, rows.len(), "{path:?}");
        let mut table = Table::new(&library(&text), 1);
        for (number, level) in (1..).zip(rows.iter().filter_map(|row| row["calc"]["level"].as_i64())) {
            assert_eq!(whole(&mut table, &format!("characters[1].knows[{number}].skill")), level, "{path:?}");
            levels += 1;
        }
        files += 1;
    }
    println!("{files} GCS files, {levels} skill levels");
    assert!(files > 0 && levels > 0);
}

/// Casts every spell with the least of each choice, and a figure for each `ask`. Gives how many cast without and with one.
fn cast_all(Imported { text, .. }: &Imported, caster: &str, skill: &str, rest: &str) -> (usize, usize) {
    let spells: Vec<(&str, &str)> =
        text.split("\nspell ").skip(1).filter_map(|spell| spell.split_once(" {\n")).collect();
    let knows: String = spells.iter().map(|(name, _)| format!("knows {name}{skill}\n")).collect();
    let mut table = Table::new(&library(&format!("{text}character \"Tester\" {{ {caster}\n{knows} }}")), 1);
    play(&mut table, "as Tester");
    let (mut unaided, mut aided) = (0, 0);
    for (name, body) in spells.into_iter().filter(|(_, body)| !body.contains("class: recovery")) {
        let choices =
            body.lines().filter_map(|line| line.strip_prefix("  choose ")?.split_once(": ")).map(|(choice, domain)| {
                let least = if domain.starts_with("whole") || domain.starts_with("number") { "1" } else { domain };
                format!("{choice}={} ", least.split([' ', '.']).next().unwrap())
            });
        let mut command = format!("cast {name} on Tester {}", choices.collect::<String>());
        let mut count = &mut unaided;
        while let Err(error) = table.command(&format!("{command} {rest}")) {
            let ErrorKind::Missing(field) = &error.kind else { panic!("{command}: {error}") };
            assert!(body.contains(&format!("  {field}: ask ")), "{command}: {error}");
            command += &format!("{field}={} ", if field == "time" || field == "duration" { "1 min" } else { "1" });
            count = &mut aided;
        }
        *count += 1;
        play(&mut table, "undo");
    }
    (unaided, aided)
}

#[test]
#[ignore = "needs REAL_FILES"]
fn the_main_list_casts() {
    let list = imported(&folder("gcs/Magic Spells.spl")).unwrap();
    let (unaided, aided) = cast_all(&list, "ht: 100000; magery: 3", ": 14", "rolled 9");
    println!("main list: {unaided} cast given only their choices, and {aided} with the GM's figures");
    // Recover Energy is known, and never cast.
    assert_eq!((unaided, aided + 1), (list.summary.whole.len(), list.summary.asking.len()));
    assert!(unaided >= 710);
}

#[test]
#[ignore = "needs REAL_FILES"]
fn the_srd_and_the_spreadsheets_cast() {
    for path in entries(folder("csv")).into_iter().chain([folder("srd5e/5e-SRD-Spells.json")]) {
        let (unaided, aided) = cast_all(&imported(&path).unwrap(), "level: 20; gold: 100000", "", "");
        println!("{}: {unaided} cast given only their choices, and {aided} with the GM's figures", path.display());
        assert_eq!(unaided + aided, 319);
    }
}
