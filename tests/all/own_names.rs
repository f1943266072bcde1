//! A user's own name wins over one that a shipped system gained after the first release.

use crate::support::{entries, root};
use spellwright::{Library, Source};
use std::collections::BTreeSet;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The first name on each line that declares something, but for those of the first release.
fn later_names(system: &str) -> BTreeSet<String> {
    const DECLARING: [&str; 12] =
        ["option", "sum", "table", "ladder", "step", "check", "procedure", "part", "record", "action", "type", "let"];
    let first = std::fs::read_to_string(root().join(format!("spells/first_words/{system}.txt"))).unwrap();
    let first: BTreeSet<&str> = words(&first).collect();
    let mut later = BTreeSet::new();
    for path in entries(format!("spells/systems/{system}")) {
        for line in std::fs::read_to_string(path).unwrap().lines().map(str::trim) {
            let line = DECLARING.iter().find_map(|keyword| line.strip_prefix(&format!("{keyword} "))).unwrap_or(line);
            let name = words(line).next().filter(|name| line.starts_with(name) && !name.starts_with(char::is_numeric));
            let is_declared =
                |name: &&str| [":", " =", "(", " {"].iter().any(|mark| line[name.len()..].starts_with(mark));
            later.extend(name.filter(is_declared).filter(|name| !first.contains(name)).map(String::from));
        }
    }
    later
}

#[test]
fn every_later_name_can_be_a_users_own() {
    let mut tried = 0;
    for system in ["gurps", "fate", "spell_slots", "dimensions"] {
        let names = later_names(system);
        tried += names.len();
        let fields: String = names.iter().map(|name| format!("{name}: text = \"mine\"\n")).collect();
        for home in ["scene", "character", "spell", "running", "in cast"] {
            let text = format!("use {system} with mine\nvariant mine of {system} {{ {home} {{\n{fields} }} }}");
            let errors = Library::load(vec![Source::new("mine.spell", text)]).err().unwrap_or_default();
            let told = spellwright::render::diagnostics(&errors, spellwright::render::Look::Plain);
            assert!(errors.is_empty(), "{system}, {home}:\n{told}");
        }
    }
    assert!(tried > 0);
}

const CLASH: &str = r#"use gurps with mine
variant mine of gurps { character { magery_for: text = "mine" } }
spell "Spark" { cost: 1; college: "Fire" }
character "Ann" { iq: 12; one_college "Fire": 2; knows "Spark" { points: 4 } }
"#;

#[test]
fn each_side_keeps_its_own_meaning() {
    let warnings = crate::support::library(CLASH).warnings();
    assert!(warnings.len() == 1 && warnings[0].message.contains("`gurps_magery_for`"), "{warnings:?}");
    let mut table = crate::support::table(CLASH);
    crate::support::play(&mut table, "expect Ann.magery_for is \"mine\"\nexpect Ann.gurps_magery_for(\"Fire\") is 2");
    let mut plain = crate::support::table(&CLASH.replace("magery_for", "other"));
    let skill = "Ann.knows[\"Spark\"].skill";
    assert_eq!(crate::support::whole(&mut table, skill), crate::support::whole(&mut plain, skill));
}

#[test]
fn a_name_of_the_first_release_is_still_taken() {
    let errors = crate::support::errors("use gurps\nvariant mine of gurps { character { fatigue: whole = 1 } }");
    crate::support::assert_says(&errors, "declared twice");
}

#[test]
fn a_decision_in_a_loop_gives_way_to_an_option() {
    let mut table = crate::support::table(
        "use fate with mine
        variant mine of fate { in attempt { option invocation: whole = 0; add to effort: invocation } }
        character \"Jo\" { sorcery: 0 }",
    );
    crate::support::play(&mut table, "improvise invocation=1 fate_invocation=yes, no rolled 0\nexpect effort is 3");
}
