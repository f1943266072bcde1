//! Feeds one of the things that read users' text. `READER` names which.

#![no_main]

use spellwright::render::{self, Look};
use spellwright::{Library, Source, Table, format};
use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("READER names what to fuzz"));
static DEMO: LazyLock<Library> = LazyLock::new(|| Library::demo().unwrap());
static PARTY: LazyLock<Library> = LazyLock::new(|| load(include_str!("../tests/campaigns/party.spell")).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| match READER.as_str() {
    "spells" => spells(text),
    "commands" => commands(text),
    "formatter" => formatter(text),
    "campaign" => campaign(text),
    "importers" => importers(text),
    other => panic!("there is no reader called {other}"),
});

fn shown(text: String) {
    assert!(
        !text.contains(|letter: char| letter.is_control() && letter != '\n'),
        "a control code is shown in {text:?}"
    );
}

fn load(text: &str) -> Option<Library> {
    Library::load(vec![Source::new("a.spell", text)])
        .map_err(|errors| shown(render::diagnostics(&errors, Look::Plain)))
        .ok()
}

fn play(table: &mut Table, command: &str) {
    shown(
        table
            .command(command)
            .map_or_else(|error| render::error(&error, Look::Plain), |report| render::text(&report, Look::Plain)),
    );
}

fn spells(text: &str) {
    let Some(library) = load(text) else { return };
    shown(render::warnings(&library.proofread(), Look::Plain));
    spellwright::run_tests(&library).take(3).for_each(drop);
    _ = Table::new(&library, 1).book(None);
}

fn commands(text: &str) {
    let mut table = Table::new(&DEMO, 1);
    play(&mut table, "as Aldric");
    for command in text.lines().take(6) {
        table.complete(command);
        play(&mut table, command);
    }
    Table::open(&DEMO, table.save()).expect("what was saved opens");
}

fn formatter(text: &str) {
    let Ok(once) = format(&Source::new("a.spell", text)) else { return };
    let marks =
        |text: &str| text.chars().filter(|letter| letter.is_ascii_graphic() && *letter != ';').collect::<String>();
    assert_eq!(marks(&once), marks(text));
    assert_eq!(format(&Source::new("a.spell", once.as_str())).expect("what was formatted parses"), once);
}

fn campaign(text: &str) {
    let Ok((mut table, _)) = Table::open(&PARTY, text) else { return };
    for command in
        ["show", "log", "as Aldric", "show Aldric", "undo", "redo", "cast Shield bonus=1", "wait 1 hour", "undo 3"]
    {
        play(&mut table, command);
    }
}

fn importers(text: &str) {
    let options = spellwright::import::Options { system: Some("gurps".into()), ..Default::default() };
    match spellwright::import::import(&Source::new("a", text), &options) {
        Ok(imported) => formatter(&imported.text),
        Err(errors) => {
            let errors = render::diagnostics(&errors, Look::Plain);
            assert!(!errors.contains("[the imported text:"), "what was imported does not check: {errors}");
            shown(errors);
        }
    }
}
