//! `check` as a proofreader, `learn`, `export` and `new`.

use crate::support::{Folder, answer, entries, library, play};
use spellwright::Table;

/// Each warning's code, line and message.
fn warnings(text: &str) -> Vec<String> {
    let line = |found: spellwright::Diagnostic| {
        format!("{} {}: {}", found.code.replace("spell::", ""), found.locations[0].line, found.message)
    };
    library(&format!("use gurps\n{text}")).proofread().into_iter().map(line).collect()
}

#[test]
fn a_dangling_prerequisite_gets_the_likely_name_and_is_blamed_once() {
    let found = library("use gurps\nspell \"Scrywall\" { cost: 1 }\nspell \"A\" { cost: 1; requires \"Scry Wall\" }\nspell \"B\" { cost: 1; requires \"A\" }").proofread();
    assert_eq!(
        found.iter().map(|found| (found.locations[0].line, found.help.as_deref())).collect::<Vec<_>>(),
        [(3, Some("did you mean `Scrywall`?"))]
    );
}

#[test]
fn a_loop_is_a_fault_only_without_a_way_in() {
    let spells = |b: &str| {
        warnings(&format!(
            "spell \"A\" {{ cost: 1; requires \"B\" }}\nspell \"B\" {{ cost: 1; requires {b} }}\nspell \"C\" {{ cost: 1 }}"
        ))
    };
    assert_eq!(
        spells("\"A\""),
        ["unlearnable 2: nobody could ever learn A", "unlearnable 3: nobody could ever learn B"]
    );
    assert_eq!(spells("\"A\" or \"C\""), [""; 0]);
    assert_eq!(spells("\"A\" or magery >= 3"), [""; 0]);
}

#[test]
fn a_character_needs_an_order_of_learning() {
    let spells = r#"spell "A" { college: "Mind"; cost: 1; requires spells_of("Mind") >= 2 }
        spell "B" { college: "Mind"; cost: 1; requires "A" }
        spell "C" { college: "Mind"; cost: 1 }
        spell "D" { college: "Mind"; cost: 1 }"#;
    let knowing = |names: &str| {
        warnings(&format!(
            "{spells}\ncharacter \"Ada\" {{ {} }}",
            names.chars().map(|name| format!("knows \"{name}\": 12; ")).collect::<String>()
        ))
    };
    assert_eq!(knowing("ABCD"), [""; 0]);
    assert_eq!(
        knowing("ABC"),
        ["A", "B"].map(|spell| format!("no_order 6: there is no order in which Ada could have learned {spell}"))
    );
    assert_eq!(knowing("B"), ["unmet_requirement 6: Ada knows B, but does not meet `\"A\"`"]);
}

#[test]
fn tables_and_unused_rules() {
    let rule = |rows: &str| {
        warnings(&format!(
            "variant v of gurps {{ in cast {{\ntable luck by caster.iq {{ {rows} }}\nadd to skill: luck \"luck\" }} }}"
        ))
    };
    assert_eq!(rule("..9: 0; 10..12: 1; 13..: 2"), [""; 0]);
    assert_eq!(rule("..9: 0; 11..12: 1; 16..: 2"), ["table_gap 3: this table has no row for 10 or 13 to 15"]);
    assert_eq!(rule("..10: 0; 10..12: 1; 13..: 2"), ["table_overlap 3: two rows of this table fit 10"]);
    assert_eq!(warnings("variant v of gurps { in cast { windfall = 3 } }"), ["unused 2: nothing uses `windfall`"]);
}

#[test]
fn learn_takes_the_short_way() {
    let mut table = Table::new(
        &library(
            r#"use gurps
            spell "Spark" { cost: 1 }
            spell "Stray" { cost: 1 }
            spell "Flame" { cost: 1; requires "Spark" }
            spell "Blaze" { cost: 1; requires "Flame" }
            spell "Storm" { cost: 1; requires ("Blaze" or "Flame") and magery >= 2 }
            character "Ada" { magery: 1; knows "Spark": 12 }"#,
        ),
        1,
    );
    let path = answer(&mut table, "learn Storm");
    assert!(path.contains("1  Flame") && path.contains("2  Storm") && !path.contains("Stray"), "{path}");
    assert!(path.contains("would first have to meet `magery >= 2`"), "{path}");
    play(&mut table, "set magery = 2");
    assert!(!answer(&mut table, "learn Storm").contains("would first"));
    assert_eq!(answer(&mut table, "learn Spark").trim(), "Ada knows Spark already");
}

#[test]
fn every_system_has_a_starter_that_is_clean_and_passes() {
    for system in entries("spells/systems").iter().filter(|path| path.is_dir()) {
        let folder = Folder::with(&[]);
        folder.run(&format!("new mine --system {}", system.file_name().unwrap().display()), "").ok();
        assert!(folder.run("test mine", "").ok().ends_with("1 passed, 0 failed\n"));
        assert!(folder.run("check mine", "").ok().starts_with("No mistakes:"));
        folder.run("new mine", "").fails_with("it is not empty");
    }
}

const HOSTILE: &str = r#"use gurps
spell "<script>" { cost: 1; college: "<b>Air</b>"; description: "</p><script>document.title = 1</script> [x](y)" }
spell "Éclair" { cost: 2; college: "Fire"; requires "<script>" }
spell "Ember" { cost: 3; college: "Fire" }
character "Ada" { magery: 1; knows "Ember": 12 }
"#;

#[test]
fn exports_keep_text_as_text() {
    let folder = Folder::with(&[("a.spell", HOSTILE)]);
    ["html", "md", "json"]
        .iter()
        .for_each(|form| _ = folder.run(&format!("export a.spell --character ada -o book.{form}"), "").ok());
    let (page, markdown) = (folder.read("book.html"), folder.read("book.md"));
    assert_eq!((page.matches("<script").count(), page.contains("<b>Air")), (1, false));
    assert!(
        markdown.contains("script") && !markdown.replace("\\<", "").contains("<script") && !markdown.contains("[x](y)"),
        "{markdown}"
    );
    let json: serde_json::Value = serde_json::from_str(&folder.read("book.json")).unwrap();
    assert_eq!(json["spells"][0]["name"], "<script>");
    // 3d6 rolls 12 or less 160 times in 216.
    assert!(page.contains("74.1%"), "{page}");
    folder.run("export a.spell -o a.spell --to json", "").fails_with("is no earlier export");
    folder.run("export a.spell -o book.pdf", "").fails_with("must end in");
    ["html", "md", "json"].iter().for_each(|form| _ = folder.run(&format!("export a.spell -o book.{form}"), "").ok());
    folder.write("notes.md", "mine");
    folder.run("export a.spell -o notes.md", "").fails_with("--force");
    assert_eq!(folder.read("notes.md"), "mine");
    folder.run("export a.spell -o notes.md --force", "").ok();
    assert_eq!(folder.read("a.spell"), HOSTILE);
}

#[test]
#[ignore = "needs Chromium; `.ci/run` runs it"]
fn a_browser_searches_the_page() {
    let folder = Folder::with(&[("a.spell", HOSTILE)]);
    folder.run("export a.spell -o book.html", "").ok();
    let player = r#"<script>
        const shown = () => [...document.querySelectorAll("article")].filter(card => card.checkVisibility()).map(card => card.querySelector("h2").textContent).sort().join();
        const enter = (control, value) => { control.value = value; control.dispatchEvent(new Event("input", { bubbles: true })); return shown(); };
        const [box, college] = ["input", "select[aria-label=college]"].map(control => document.querySelector(control));
        const seen = [document.title, enter(box, "ECLAIR"), enter(box, "<script"), enter(box, ""), enter(college, "college=Fire")];
        document.querySelector("article dd a").click();
        document.body.textContent = [...seen, shown()].join(" | ");
    </script>"#;
    folder.write("played.html", folder.read("book.html") + player);
    let profile = format!("--user-data-dir={}", folder.path("profile").display());
    let browser = std::process::Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--dump-dom", &profile])
        .arg(folder.path("played.html"))
        .output()
        .unwrap();
    let page = String::from_utf8_lossy(&browser.stdout).replace("&lt;script&gt;", "S");
    assert!(
        page.contains("<body>Spellbook | Éclair | S,Éclair | S,Ember,Éclair | Ember,Éclair | S,Ember,Éclair"),
        "{page}"
    );
}

#[test]
fn handlers_that_can_never_run_are_reported() {
    let text = r#"
        system s {
            events never
            character { n: whole = 0 }
            spell { duration: lasting = instant }
            action cast spell { step going { start caster.running for spell.duration; trigger success } }
        }
        spell "Ticks" { effect every 1 s { caster.n += 1 } }
        spell "Lends" { effect { caster.n += 1 until it ends } }
        spell "Waits" { effect never { caster.n += 1 } }
        spell "Sound" { duration: 1 min; effect { caster.n += 1 until it ends } }
    "#;
    let codes: Vec<_> = library(text).proofread().into_iter().map(|warning| warning.code).collect();
    assert_eq!(codes, ["spell::never_running", "spell::never_running", "spell::never_triggered"]);
}

#[test]
fn a_system_may_warn_of_an_effect_that_does_its_work_again() {
    let text = r#"
        use gurps
        spell "Twice" { cost: 1; harm: 1d6; effect { target.hits -= 1 } }
        spell "Mends Twice" { cost: 1; heals: 2; effect { raise target.hits by 2 } }
        spell "Reported" { cost: 1; damage: 1d6; harm: 1d6; effect { target.hits -= damage } }
        spell "Dear" { cost: 1; harm: 1d6; effect { caster.hits -= 1; target.fatigue -= 1 } }
    "#;
    let warnings: Vec<_> = library(text).proofread().into_iter().map(|warning| warning.message).collect();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].starts_with("Twice has `harm`") && warnings[1].starts_with("Mends Twice has `heals`"));
}
