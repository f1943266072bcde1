//! Each broken file in `tests/errors/`, and each bad command, with a snapshot of what the user is told.

use crate::support::{PARTY, answer, entries, library};
use spellwright::render::{self, Look};
use spellwright::{Library, Source, Table};

/// Every other file holds one mistake, which must give one error.
const MANY_MISTAKES: &str = "independent_mistakes.spell";

#[test]
fn broken_files() {
    for path in entries("tests/errors").into_iter().filter(|path| path.is_file()) {
        let name = path.file_name().unwrap().to_string_lossy();
        let Err(errors) = Library::load(vec![Source::new(&*name, std::fs::read_to_string(&path).unwrap())]) else {
            panic!("{name} has no errors")
        };
        let told = render::diagnostics(&errors, Look::Plain);
        assert!(errors.len() == 1 || name == MANY_MISTAKES, "{name} has more than one error:\n{told}");
        insta::with_settings!({ snapshot_path => "../errors/snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name.replace(".spell", ""), told);
        });
    }
}

const BAD_COMMANDS: &str = r#"cats Shield
cast
cast Sheild bonus=1
cast Shield on Brena bonus=1
cast Shield on Brenna, Brenna bonus=1
cast Shield
cast Shield bonus=9
cast Shield bonus=1 bonus=2
cast Shield bonsu=1
cast Shield bonus=1 range=3 min
cast Shield bonus=1 stone=Stafff
cast Shield bonus=1 gestures=none
cast Shield bonus=1 rolled 19
cast Shield bonus=1 rolled [1, 2]
cast Shield 1 2
cast Shield bonus=1 4
cast Shield bonus=1 on Wolf 2
cast Shield bonus=1 on "Brena"
cast Shield bonus=1 on all Wolves
cast Shield bonus=1 on Brenna on Aldric
add Wolff st=3
add Bandit
add Bandit sts=3
add Wolf as Brenna
give Brenna
give Brenna itme Wand
take Aldric stone Wand
reset Aldric.conscious
note
kill Brenna
end all
maintain Shield
set Aldric.fatigue=13
set Aldric.conscious=no
set Aldric.fatige=1
set Aldric.stone["Staf"].charge=1
set mana=lwo
wait 10
wait -1 s
roll 1d1!
roll d0
roll 3d6 and more
roll 10001d6
rules gurps with skill_cost
expect Aldric.fatigue == 3
redo"#;

#[test]
fn bad_commands_are_explained_and_change_nothing() {
    let mut table = Table::new(&library(PARTY), 1);
    table.command("as Aldric").unwrap();
    let before = table.save().to_owned();
    let transcript: String =
        BAD_COMMANDS.lines().map(|command| format!("> {command}\n{}\n", answer(&mut table, command))).collect();
    assert_eq!(table.save(), before);
    insta::with_settings!({ snapshot_path => "../errors/snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("commands", transcript);
    });
}

#[test]
fn a_typo_is_not_a_refusal() {
    let mut table = Table::new(&library(PARTY), 1);
    for (command, is_refusal) in [
        ("cast Might", false),
        ("as Aldric", false),
        ("cast Mihgt", false),
        ("cast Might rolled 2", true),
        ("cast Shield", true),
    ] {
        _ = table.command(command);
        assert_eq!(table.command("expect refused").is_ok(), is_refusal, "{command}");
    }
}
