//! What the tests in the language cannot say of hooks: the words of their errors, saving, and asking.

use crate::support::{Folder, answer, library, root};
use spellwright::{Library, Source, Table};

fn forge(more: &str) -> String {
    std::fs::read_to_string(root().join("tests/rules/hooks_system.spell")).unwrap() + more
}

fn with_hook(script: &str) -> String {
    forge(&format!("spell \"Try\" {{ duration: 1 min; hook success {{ {script} }} }}"))
}

#[test]
fn a_value_that_does_not_fit_is_named() {
    for (script, told) in [
        ("burn(caster, \"much\");", "`burn` needs a whole number, and is given \"much\""),
        ("is_fierce(\"tin\");", "`is_fierce` needs `warm`, `hot` or `blazing`"),
        ("lb(lb(1));", "`lb` needs a number"),
        ("caster.tool.weight = 1;", "this structure has no `weight`: it has `metal` and `edge`"),
        ("caster.tool = #{ metal: \"tin\" };", "`edge` cannot be none: it must be a whole number"),
        ("caster.prices.tin = true;", "`tin` cannot be yes: it must be a whole number"),
        ("caster.prices.clay = 1;", "it must be a map (from `tin`, `iron` or `gold`"),
        ("caster.prices.TIN = 1;", "twice"),
        ("caster.hits = #{ a: 1 };", "it must be a whole number"),
        ("caster.load = 5;", "it must be a weight"),
        ("let a = caster.glow < \"tin\";", "\"warm\" and \"tin\" have no order"),
        ("let a = #{}; for n in 0..30 { a = #{ a: a }; } memory.a = a;", "nested past the limit"),
    ] {
        let mut table = Table::new(&library(&with_hook(script)), 1);
        table.command("as Ann").unwrap();
        let said = answer(&mut table, "cast Try on Bob").split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(said.starts_with("error") && said.contains(told), "{script}\n{said}");
    }
}

#[test]
fn a_wrong_call_is_found_without_running() {
    let needs_a_cast = "amend system forge { procedure spend { caster.hits -= price } }";
    for (text, told) in [
        (with_hook("doubled(1, 2);"), "`doubled` takes 1 value"),
        (with_hook("burn(caster);"), "`burn` takes 2 values"),
        (with_hook("caster.spare();"), "`spare` takes 1 value"),
        (with_hook("dubled(1);"), "did you mean `doubled`"),
        (with_hook("spend();") + "\n" + needs_a_cast, "a hook cannot call `spend`"),
    ] {
        let Err(errors) = Library::load(vec![Source::new("a.spell", text)]) else { panic!("no error: {told}") };
        let said = spellwright::render::diagnostics(&errors, spellwright::render::Look::Plain);
        assert!(errors.len() == 1 && said.contains(told), "{said}");
    }
}

#[test]
fn the_deepest_map_that_memory_takes_is_saved_and_reopened() {
    let deep = r#"spell "Deep" {
      duration: 1 min
      hook success { let a = #{ who: target }; for n in 0..20 { a = #{ a: a }; } memory.a = a; }
      hook end { let a = memory.a; for n in 0..20 { a = a.a; } burn(a.who, 5); }
    }"#;
    let folder = Folder::with(&[("a.spell", &forge(deep))]);
    let play = |commands| folder.run("run a.spell --campaign a.campaign", commands).ok();
    play("as Ann\ncast Deep on Bob\ncast Ledger on Bob rolled 2\ncast Stock on Bob");
    play("wait 3 min\nexpect Bob.hits == 3 and Ann.hits == 4 and Ann.grudges[Bob] == 2");
}

#[test]
fn a_procedure_that_a_hook_calls_may_stop_to_ask() {
    let mut table = Table::new(&library(&forge("")), 1);
    table.command("as Ann").unwrap();
    table.ask_decisions(true);
    let said = answer(&mut table, "cast Gamble on Bob rolled 3");
    assert!(said.contains("Dare?") && !said.starts_with("error"), "{said}");
}
