//! Large libraries and long campaigns, against small ones.

use crate::{best, library, measured, row};
use spellwright::{Library, Table};

fn spell_name(n: usize) -> String {
    format!(
        "{} {} {n}",
        ["Ember", "Frost", "Iron", "Moon", "Salt", "Thorn", "Vapour"][n % 7],
        ["Ward", "Lance", "Step", "Song", "Eye"][n % 5]
    )
}

/// The same records as a library and as TOML.
fn spellbook(spells: usize) -> [String; 2] {
    let mut texts = [String::from("use gurps\n"), String::new()];
    for n in 0..spells {
        let (name, about) = (spell_name(n), format!("The {n}th way to do what this spell does, as its maker told it."));
        let cost = if n % 4 == 0 { "1 + radius * 2".into() } else { (1 + n % 9).to_string() };
        texts[0] += &format!(
            "spell \"{name}\" {{\n  description: \"{about}\"\n  college: \"College {}\"\n  cost: {cost}\n  maintain: half\n  time: {} s\n  duration: 1 min\n}}\n",
            n % 24,
            1 + n % 5
        );
        texts[1] += &format!(
            "[[spell]]\nname = \"{name}\"\ndescription = \"{about}\"\ncollege = \"College {}\"\ncost = \"{cost}\"\nmaintain = \"half\"\ntime = \"{} s\"\nduration = \"1 min\"\n",
            n % 24,
            1 + n % 5
        );
    }
    texts[0] += &format!(
        "character \"Aldric\" {{ st: 20; magery: 1; knows \"{}\": 14 }}\ncharacter \"Brenna\" {{}}\n",
        spell_name(1)
    );
    texts
}

/// An evening's commands, over and over.
fn play(table: &mut Table, spell: &str, commands: usize) {
    let round = [
        format!("cast {spell} rolled 10"),
        "set Brenna.hits -= 1".into(),
        "rest 1 hour".into(),
        "set Brenna.hits = 10".into(),
    ];
    round.iter().cycle().take(commands).for_each(|command| drop(table.command(command).unwrap()));
}

fn seated(library: &Library, spell: &str, commands: usize) -> Table {
    let mut table = Table::new(library, 1);
    table.command("as Aldric").unwrap();
    play(&mut table, spell, commands);
    table.take_unsaved();
    table
}

/// Seconds for a command with its line of the campaign file, and for a completion.
fn at_the_prompt(table: &mut Table, spell: &str) -> [f64; 2] {
    let commands = best(|| (), |()| (play(table, spell, 4), table.take_unsaved().len()));
    let typed = [format!("cast {}", &spell[..2]), "cast Fr".into(), format!("cast {spell} mod"), "as Br".into()];
    [commands / 4.0, best(|| (), |()| typed.each_ref().map(|typed| table.complete(typed))) / 4.0]
}

fn megabytes_to_open(library: &str, campaign: &str) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.spell"), library).unwrap();
    std::fs::write(folder.path().join("a.campaign"), campaign).unwrap();
    let run = measured(folder.path(), &["run", "a.spell", "--campaign", "a.campaign", "-c", "show clock"]);
    assert_eq!(run.status, Some(0), "{}", run.said);
    run.megabytes
}

/// Misspells a field in the middle of the library, and mends it.
fn edit(library: &str) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.spell");
    std::fs::write(&file, library).unwrap();
    let line =
        library.lines().enumerate().position(|(index, line)| index > 40_000 && line.starts_with("  cost")).unwrap();
    let mut editor = crate::editor::Editor::open(&file);
    editor.diagnostics("a.spell");
    let mut retype = |word| {
        editor.replace(line, 2..6, word);
        editor.diagnostics("a.spell")[0].is_object()
    };
    let seconds = best(|| (), |()| assert_eq!(["cots", "cost"].map(&mut retype), [true, false])) / 2.0;
    editor.close();
    seconds
}

pub fn scale() {
    let ([small, _], [large, toml]) = (spellbook(1_000), spellbook(10_000));
    let check = best(|| (), |()| library(&large));
    row(
        "checking 10,000 spells",
        check,
        "`toml` on the same records",
        best(|| (), |()| toml.parse::<toml::Table>().unwrap()),
    );
    row("checking 10,000 spells", check, "1,000 spells", best(|| (), |()| library(&small)));

    row("an edit there, from the editor's message to its diagnostics", edit(&large), "checking it all", check);

    let (big, spell) = (library(&large), spell_name(1));
    let (mut long, mut short) = (seated(&big, &spell, 100_000), seated(&big, &spell, 10_000));
    let saved = [long.save().to_owned(), short.save().to_owned()];
    let [ours, demo] = [
        at_the_prompt(&mut long, &spell),
        at_the_prompt(&mut seated(&Library::demo().unwrap(), "Shield bonus=1", 0), "Shield bonus=1"),
    ];
    row("a command, with 10,000 spells and 100,000 commands played", ours[0], "the demo table", demo[0]);
    row("a completion there", ours[1], "the demo table", demo[1]);
    let [long_time, short_time] = saved.each_ref().map(|text| best(|| (), |()| Table::open(&big, text).unwrap()));
    row(&format!("reopening 100,000 commands ({} MB)", saved[0].len() >> 20), long_time, "10,000 commands", short_time);
    let [long, short, none] = [saved[0].as_str(), &saved[1], ""].map(|text| megabytes_to_open(&large, text));
    println!(
        "\nPeak memory with 10,000 spells: {none} MB new, {short} MB reopening 10,000 commands, {long} MB reopening 100,000."
    );
}
