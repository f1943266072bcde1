//! What `fate` and `dimensions` print and write, which a `test` block cannot see.

use crate::support::{Folder, answer, assert_says, play, table};

#[test]
fn an_intent_is_written_with_its_spell() {
    let folder = Folder::with(&[("jo.spell", "use fate\ncharacter \"Jo\" { sorcery: 3 }\n")]);
    folder.run("run jo.spell", "quote improvise intent=\"a wall of fog\" duration=5 min\nwrite Fog").ok();
    assert_says(&folder.read("jo.spell"), "intent: \"a wall of fog\"");
    assert_says(&folder.run("run jo.spell", "cast Fog rolled 0").ok(), "a wall of fog");
}

#[test]
fn the_gm_is_told_only_of_a_spell_that_takes_effect() {
    let mut table = table("use gurps\ncharacter \"Gil\" {}\nuse dimensions\ncharacter \"Dee\" {}");
    play(&mut table, "as Dee");
    for untold in ["improvise rolled 7, 7", "improvise on Gil rolled 2, 12", "improvise on Gil rolled 9, 7"] {
        let receipt = answer(&mut table, untold);
        assert!(receipt.contains("outcome") && !receipt.contains("For the GM"), "{receipt}");
    }
    assert_says(&answer(&mut table, "settle effects=2"), "apply to Gil: damage mild, duration 1 min, 2 effects.");
}

#[test]
fn hints_name_the_line_to_type() {
    for (system, typed, hint) in [
        ("fate", "end scene", "`end_scene`"),
        ("fate", "reroll", "invocation=reroll"),
        ("fate", "damage Jo 3", "`hurt NAME 3`"),
        ("dimensions", "hurt Jo 3", "keeps no wounds"),
        ("dimensions", "long rest", "`wait 1 day`"),
    ] {
        let mut table = table(&format!("use {system}\ncharacter \"Jo\" {{}}"));
        assert_says(&answer(&mut table, typed), hint);
    }
}
