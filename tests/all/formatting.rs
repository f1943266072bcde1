//! `fmt` settles, and keeps meaning and comments, however a file was spaced.

use crate::support::{Folder, answer, entries, library, root, seeded};
use proptest::prelude::*;
use spellwright::{Source, Table, format};
use std::path::Path;

fn tidy(text: &str) -> String {
    format(&Source::new("a.spell", text)).unwrap_or_else(|errors| panic!("{errors:?}\n{text}"))
}

fn texts(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return entries(path).iter().flat_map(|entry| texts(entry)).collect();
    }
    path.extension()
        .filter(|extension| *extension == "spell")
        .map(|_| std::fs::read_to_string(path).unwrap())
        .into_iter()
        .collect()
}

/// Respaces each line and sows comments, by `whims`.
fn ruffled(text: &str, whims: &[u8]) -> String {
    let line = |(index, (line, whim)): (usize, (&str, &u8))| match whim % 8 {
        0 => format!("\t{}  \n", line.trim()),
        1 => format!("{line} // note {index}\n"),
        2 if !line.contains(['"', '/', '`']) => format!("{}\n", line.replace(' ', "  ")),
        3 if line.is_empty() => format!("\n\n// note {index}\n\n\n"),
        _ => format!("{}\n", line.trim()),
    };
    text.lines().zip(whims.iter().cycle()).enumerate().map(line).collect()
}

fn marks(text: &str) -> String {
    text.chars().filter(|&letter| !letter.is_whitespace() && letter != ';').collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn twice_is_once_and_no_word_or_comment_is_lost(file: prop::sample::Index, whims in prop::collection::vec(any::<u8>(), 1..40)) {
        let all: Vec<_> = ["spells", "examples", "tests/rules"].iter().flat_map(|folder| texts(&root().join(folder))).collect();
        let messy = ruffled(file.get::<String>(&all), &whims);
        let once = tidy(&messy);
        prop_assert_eq!(&tidy(&once), &once);
        prop_assert_eq!(marks(&once), marks(&messy));
        let notes = |text: &str| text.lines().filter_map(|line| Some(line.split_once("// note")?.1.trim().to_owned())).collect::<Vec<_>>();
        prop_assert_eq!(notes(&once), notes(&messy));
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_formatted_system_plays_the_same(whims in prop::collection::vec(any::<u8>(), 1..40)) {
        let rules = texts(&root().join("spells/systems/gurps")).concat() + crate::support::PARTY;
        let messy = ruffled(&rules, &whims);
        let game = |text: &str| {
            let mut table = Table::new(&library(text), 1);
            ["rules gurps with skill_costs, casting_modifiers", "as Aldric", "odds cast Shield bonus=3", "cast Pack rolled 8", "wait 1 hour"].map(|command| answer(&mut table, command))
        };
        let played = game(&tidy(&messy));
        prop_assert!(played.iter().all(|said| !said.starts_with("error")), "{played:?}");
        prop_assert_eq!(played, game(&messy));
    }
}

#[test]
fn hooks_line_ends_and_broken_files_are_left_as_they_are() {
    let (hook, broken) = ("{ let x=1;\r\n      x+=2; }", "spell   \"B\" { cost 3 }");
    let folder = Folder::with(&[
        ("a.spell", &format!("\u{feff}use   gurps\r\nspell \"A\"{{\r\ncost:1+2\r\nhook success {hook}\r\n}}")),
        ("b.spell", broken),
    ]);
    folder.run("fmt --check a.spell", "").fails_with("Not formatted: a.spell");
    folder.run("fmt .", "").fails_with("cannot stand here");
    assert_eq!(
        folder.read("a.spell"),
        format!("\u{feff}use gurps\r\n\r\nspell \"A\" {{\r\n  cost: 1 + 2\r\n  hook success {hook}\r\n}}\r\n")
    );
    assert_eq!(folder.read("b.spell"), broken);
    folder.run("fmt --check a.spell", "").ok();
}

#[test]
fn the_example_systems_come_back_from_losing_their_spacing() {
    for name in ["wild_die", "drain", "hexes", "rituals", "spell_checks"] {
        let text = std::fs::read_to_string(root().join(format!("examples/{name}.spell"))).unwrap();
        let squeezed = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
        assert_eq!(tidy(&text), text, "{name}");
        assert_eq!(tidy(&text.lines().map(squeezed).collect::<String>()), text, "{name}");
    }
}

#[test]
fn maps_units_decisions_and_terms_are_spaced() {
    let messy = r#"amend  system a{
unit ton ,tons=2000 lb
events hurt( amount:whole )
character{deck:bag of card=[ crow:3,key:1 ];m:map of text to[a:whole]=[ ]}
procedure f( x )gives whole{ask y of caster:yes_no"Go?"=no;trigger hurt( 1 )on caster;return pick from[ 1:2 ]}
in cast{remove toll from cost;replace fee in cost:2*m[ k ].a}
}"#;
    let tidied = r#"amend system a {
  unit ton, tons = 2000 lb
  events hurt(amount: whole)
  character { deck: bag of card = [crow: 3, key: 1]; m: map of text to [a: whole] = [] }
  procedure f(x) gives whole { ask y of caster: yes_no "Go?" = no; trigger hurt(1) on caster; return pick from [1: 2] }
  in cast { remove toll from cost; replace fee in cost: 2 * m[k].a }
}
"#;
    assert_eq!(tidy(messy), tidied);
}
