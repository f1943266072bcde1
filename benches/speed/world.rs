//! A generated group's files: a library, a party, and a campaign in progress.

use crate::library;
use spellwright::{Library, Table};
use std::path::PathBuf;

/// A library and a saved game, in memory and on disk. Aldric acts, and has just cast Shield on Brenna.
pub struct World {
    pub library: Library,
    pub saved: String,
    pub folder: tempfile::TempDir,
}

pub const SPELL_FILE: &str = "library.spell";
pub const CAST: &str = "cast Shield on Brenna bonus=1 rolled 9";

fn name(n: usize) -> String {
    let (kinds, forms) =
        (["Amber", "Brine", "Cinder", "Dusk", "Elm", "Flint", "Gale"], ["Arc", "Bond", "Call", "Veil"]);
    format!("{} {} {n}", kinds[n % 7], forms[n % 4])
}

/// Each spell builds on an earlier one, and some on a count of their college. A few have effects or hooks.
fn spell(n: usize) -> String {
    let college = format!("\"College {}\"", n % 24);
    let more = match n % 10 {
        0 => "  choose level: 1..4\n  cost: 2 * level\n  effect { target.hits += level }",
        1 => "  class: area\n  cost: 1/2",
        2 => "  cost: 3\n  resisted_by: target.will - 1",
        3 => "  cost: 2\n  hook success { caster.hits -= roll(\"1d3\"); }",
        _ => "  cost: 2\n  maintain: half\n  duration: 10 min",
    };
    let requires = match (n, n % 9) {
        (..24, _) => String::new(),
        (240.., 0) => format!("  requires \"{}\" and spells_of({college}) >= 6\n", name(n / 3)),
        _ => format!("  requires \"{}\"\n", name(n / 2)),
    };
    format!(
        "spell \"{}\" {{\n  description: \"What spell {n} does.\"\n  college: {college}\n{more}\n{requires}}}\n",
        name(n)
    )
}

/// Something for Aldric to learn.
fn goal(needed: &str) -> String {
    format!("spell \"Ember Storm\" {{ cost: 9; requires \"{needed}\" }}\n")
}

fn knowing(spells: usize) -> String {
    (0..spells).map(|n| format!("  knows \"{}\": 14\n", name(n))).collect()
}

impl World {
    pub fn demo() -> Self {
        Self::new(format!("use gurps\n{}{}", include_str!("../../spells/demo.spell"), goal("Shield")), Vec::new())
    }

    /// For each unit of `size`: 1,000 spells, 50 tests, 10 mages with a spell running, 20 goblins and 2,000 commands.
    pub fn generated(size: usize) -> Self {
        let mut text = String::from("use gurps\ninclude \"gurps party\"\n");
        text.extend((0..1_000 * size).map(spell));
        text += &goal(&name(1_000 * size - 1));
        text += "spell \"Ward\" { cost: 0; maintain: 0; duration: 1 hour }\n";
        text += &format!("amend character \"Aldric\" {{\n{}}}\n", knowing(40 * size));
        let mut commands = vec![format!("add {} Goblin", 20 * size)];
        for n in 0..10 * size {
            text += &format!(
                "character \"Mage {n}\" {{\n  magery: 1\n  knows \"Ward\": 14\n  stone \"Opal\": 5\n{}}}\n",
                knowing(40)
            );
            commands.extend([format!("as Mage {n}"), "cast Ward keep=yes rolled 9".into()]);
        }
        text.extend(
            (0..50 * size).map(|n| format!("test \"{n}\" {{\n  as Aldric\n  {CAST}\n  expect energy == 2\n}}\n")),
        );
        let round = ["as Aldric", CAST, "set Brenna.hits -= 1", "rest 1 hour", "set Brenna.hits = 10"];
        commands.extend(round.iter().cycle().take(2_000 * size).map(|&command| command.into()));
        Self::new(text, commands)
    }

    fn new(text: String, commands: Vec<String>) -> Self {
        let (library, folder) = (library(&text), tempfile::tempdir().unwrap());
        let mut table = Table::new(&library, 1);
        for command in commands.iter().map(String::as_str).chain(["add Goblin", "as Aldric", CAST]) {
            table.command(command).unwrap_or_else(|error| panic!("{command}: {error}"));
        }
        std::fs::write(folder.path().join(SPELL_FILE), text).unwrap();
        Self { saved: table.save().into(), library, folder }
    }

    /// A fresh copy of the saved game.
    pub fn campaign(&self, name: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, &self.saved).unwrap();
        path
    }
}
