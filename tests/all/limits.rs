//! Input at and past each limit is answered, or refused by name. None of it may crash.

use crate::limit_cases::CASES;
use crate::support::{Folder, PARTY, answer, library, play, ran, root, whole};
use spellwright::{Library, Source, Table, limits};

fn error_in(text: &str) -> String {
    Library::load(vec![Source::new("a.spell", text)])
        .err()
        .map(|errors| spellwright::render::diagnostics(&errors, Default::default()))
        .unwrap_or_default()
}

fn costing(cost: &str) -> String {
    format!("use gurps\nspell \"A\" {{ cost: {cost} }}\ncharacter \"Ada\" {{ st: 9999; magery: 1; knows \"A\": 12 }}")
}

#[cfg(unix)]
#[test]
fn each_limit_allows_what_is_just_under_it_and_names_itself_far_over() {
    let folder = Folder::with(&[]);
    for case in CASES.iter().filter(|case| case.is_quick) {
        eprintln!("{}", case.limit);
        let [under, over] = case.sizes.map(|size| {
            let mut command = folder.limited("ulimit -v 4000000; ulimit -t 30", "\"$@\"");
            command.args(case.set_up(folder.0.path(), size));
            ran(command, "")
        });
        under.ok();
        over.fails_with(case.says);
    }
}

#[test]
fn long_and_deep_expressions() {
    let sum = |terms: usize| costing(&vec!["radius"; terms].join(" + "));
    let mut table = Table::new(&library(&sum(limits::TERMS - 1)), 1);
    assert!(
        answer(&mut table, "cast A rolled 9").contains("1999") && answer(&mut table, "why energy").contains("1999")
    );
    assert_eq!(error_in(&costing(&format!("{}1{}", "(".repeat(60), ")".repeat(60)))), "");
    let too_much = [
        sum(100_000),
        costing(&format!("{}1", "-".repeat(10_000))),
        costing(&"(".repeat(100_000)),
        costing(&format!("{}1", "if yes then 1 else ".repeat(5_000))),
        costing(&vec!["2"; 5_000].join(" ^ ")),
    ];
    too_much.iter().for_each(|text| assert!(error_in(text).contains("spell::limit"), "{}", error_in(text)));
}

#[test]
fn long_chains_of_rules() {
    let system = |rules: usize, each: &str| {
        let chain: String =
            (0..rules).map(|n| format!("r{} = {}\n", n + 1, each.replace('#', &format!("r{n}")))).collect();
        format!("system s {{ character {{ r0 = 1\n{chain} }} }}\ncharacter \"Ada\" {{}}")
    };
    assert_eq!(answer(&mut Table::new(&library(&system(350, "# + 1")), 1), "show Ada.r350"), "351\n");
    assert!(error_in(&system(20_000, "# + 1")).contains("spell::limit"));
    assert!(answer(&mut Table::new(&library(&system(60, "[#, #]")), 1), "show count(Ada.r60)").contains("limit"));
}

#[test]
fn commands_past_a_limit_are_refused() {
    let mut table = Table::new(&library(PARTY), 1);
    let too_much = [
        "roll 10001d6",
        "roll d1000001",
        "roll d6!101",
        "add 10001 Wolf",
        "add 99999999999999999999 Wolf",
        "roll 9223372036854775807 + d6",
        "odds 100001 times roll d6",
        "simulate 1000000001 trials of roll d6",
    ];
    too_much
        .iter()
        .for_each(|command| assert!(table.command(command).is_err_and(|error| error.kind.is_refusal()), "{command}"));
}

#[test]
fn a_mistake_far_along_one_line_is_shown_clipped() {
    let error = error_in(&format!("use gurps\nspell \"A\" {{ notes: \"{}\"; cots: 1 }}", "é".repeat(100_000)));
    assert!(error.contains("a.spell:2:100024") && error.len() < 1_500, "{error}");
}

#[test]
fn the_manual_lists_every_limit() {
    let [source, manual] =
        ["src/base/limits.rs", "docs/limits.md"].map(|path| std::fs::read_to_string(root().join(path)).unwrap());
    for (name, value) in source.lines().filter_map(|line| {
        Some((line.strip_prefix("pub const ")?.split_once(':')?.0, line.split_once("= ")?.1.trim_end_matches(';')))
    }) {
        let figure = value.replace('_', ",").replace(" << 20", " MB");
        assert!(
            manual.lines().any(|row| row.contains(&format!("`{name}`")) && row.contains(&figure)),
            "docs/limits.md lacks {name}, {figure}"
        );
    }
}

#[test]
fn every_misspelled_spell_is_reported_and_the_first_get_a_suggestion() {
    let people: String =
        (0..limits::SUGGESTIONS + 5).map(|n| format!("character \"C{n}\" {{ knows \"Lihgt\": 12 }}\n")).collect();
    let errors =
        Library::load(vec![Source::new("a.spell", format!("use gurps\nspell \"Light\" {{ cost: 1 }}\n{people}"))])
            .err()
            .unwrap();
    assert_eq!(
        (errors.len(), errors.iter().filter(|error| error.help.is_some()).count()),
        (limits::SUGGESTIONS + 5, limits::SUGGESTIONS)
    );
}

#[test]
fn a_house_rule_that_was_compiled_long_ago_still_plays_and_undoes() {
    let variants: String =
        (0..30).map(|n| format!("variant v{n} of s {{ in go {{ replace gain = {n} }} }}\n")).collect();
    let system = "system s { character { n: whole = 0 }\naction go { gain = 0\nstep all { caster.n += gain } } }";
    let mut table = Table::new(&library(&format!("{system}\n{variants}character \"Ada\" {{}}")), 1);
    (0..30).for_each(|n| play(&mut table, &format!("rules s with v{n}\ngo")));
    (0..56).for_each(|_| play(&mut table, "undo"));
    play(&mut table, "go");
    assert_eq!(whole(&mut table, "Ada.n"), 2);
}
