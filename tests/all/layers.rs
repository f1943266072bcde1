//! Imports point down only, and Rust knows no game.

use crate::support::{entries, root};
use std::path::{Path, PathBuf};

/// Lowest first. A module may import those before it, unless `APART` says otherwise.
const ORDER: &str =
    "base ir syntax compile engine script odds library import report game command query save render table ide app";
const APART: [(&str, &str); 9] = [
    ("save", "command"),
    ("save", "query"),
    ("report", "compile"),
    ("game", "syntax"),
    ("syntax", "ir"),
    ("engine", "syntax"),
    ("engine", "compile"),
    ("odds", "syntax"),
    ("odds", "script"),
];
const FIRST_TO_TOUCH_THE_WORLD: &str = "app";

fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() { entries(path).iter().flat_map(|entry| files(entry)).collect() } else { vec![path.into()] }
}

/// Each file's module, and its code without comments.
fn modules() -> impl Iterator<Item = (String, PathBuf, String)> {
    files(&root().join("src")).into_iter().filter_map(|path| {
        let module = path.strip_prefix(root().join("src")).ok()?.iter().next()?.to_str()?.replace(".rs", "");
        let code = std::fs::read_to_string(&path)
            .ok()?
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect::<Vec<_>>()
            .join("\n");
        (module != "lib" && module != "main").then_some((module, path, code))
    })
}

fn rank(module: &str) -> usize {
    ORDER.split(' ').position(|known| known == module).unwrap_or_else(|| panic!("`{module}` has no layer"))
}

#[test]
fn imports_point_down() {
    // Every layer's errors are worded there, and no layer imports it.
    let words_errors = |path: &Path| path.starts_with(root().join("src/render/errors"));
    for (module, path, code) in modules().filter(|(_, path, _)| !words_errors(path)) {
        for import in code
            .split("crate::")
            .skip(1)
            .filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next())
        {
            // What the crate's root exports comes from `table` at the highest.
            let import = if import.is_empty()
                || import.starts_with(char::is_uppercase)
                || ["run_tests", "format"].contains(&import)
            {
                "table"
            } else {
                import
            };
            assert!(
                rank(import) <= rank(&module) && !APART.contains(&(&module, import)),
                "{} imports {import}",
                path.display()
            );
        }
    }
}

#[test]
fn each_outside_thing_is_known_in_one_place() {
    for (module, path, code) in modules() {
        assert!(module == "syntax" || !code.contains("pest::"), "{} knows pest", path.display());
        assert!(module == "script" || !code.contains("rhai::"), "{} knows Rhai", path.display());
        let touches =
            ["std::fs", "std::io", "std::env", "std::time", "println!"].iter().any(|outside| code.contains(outside));
        assert!(!touches || rank(&module) >= rank(FIRST_TO_TOUCH_THE_WORLD), "{} reaches outside", path.display());
    }
}

#[test]
fn rust_knows_no_game() {
    for (_, path, code) in modules().filter(|(module, ..)| module != "import") {
        let words = code.split(|letter: char| !letter.is_alphabetic()).map(str::to_lowercase);
        let game: Vec<_> = words
            .filter(|word| ["fatigue", "mana", "recoil", "magery", "wizardry", "gurps"].contains(&word.as_str()))
            .collect();
        assert!(game.is_empty(), "{} speaks of {game:?}", path.display());
    }
}

#[test]
fn errors_are_worded_only_in_render() {
    for (module, path, code) in modules().filter(|(_, path, _)| !path.ends_with("base/problem.rs")) {
        let words_errors =
            ["impl ProblemKind for", "impl Hint for", "Words::new"].iter().any(|sign| code.contains(sign));
        assert!(module == "render" || !words_errors, "{} words an error", path.display());
    }
}

#[test]
fn no_type_is_spread_over_many_files() {
    let mut files = std::collections::BTreeMap::<_, std::collections::BTreeSet<PathBuf>>::new();
    for (module, path, code) in modules() {
        for line in code.lines().filter(|line| line.starts_with("impl") && !line.contains(" for ")) {
            let after_generics =
                line.split_once("> ").filter(|_| line.starts_with("impl<")).map_or(&line[4..], |(_, rest)| rest);
            let name = after_generics.trim().split(['<', ' ']).next().unwrap().to_owned();
            files.entry((module.clone(), name)).or_default().insert(path.clone());
        }
    }
    assert!(files.contains_key(&("table".into(), "Table".into())));
    files.retain(|_, files| files.len() > 4);
    assert!(files.is_empty(), "{files:#?}");
}
