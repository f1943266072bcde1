//! Each script in `tests/runaways/` is turned down by `check` or refused at the cast, under a cap on memory and processor time.

use crate::support::{Folder, entries, ran};

/// The system kills a run that passes these, which fails the test. No clock is read, so a busy machine does not matter.
const CAPS: &str = "ulimit -v 4000000; ulimit -t 2";

fn library(hook: &str, duration: &str) -> String {
    format!(
        "use gurps\ncreature \"Wolf\" {{}}\ncharacter \"Ada\" {{ magery: 1; knows \"X\": 14 }}\nspell \"X\" {{ cost: 1; duration: {duration}\n{hook}\n}}"
    )
}

#[test]
fn no_hook_runs_away() {
    let folder = Folder::with(&[]);
    for script in entries("tests/runaways") {
        folder.write(
            "a.spell",
            library(&format!("hook success {{\n{}\n}}", std::fs::read_to_string(&script).unwrap()), "1 min"),
        );
        eprintln!("{}", script.display());
        let ran = ran(
            folder.limited(CAPS, "run a.spell"),
            "cast X rolled 10\nexpect refused\nexpect Ada.fatigue == 10 and count(characters) == 1",
        );
        let is_turned_down = ran.status == 1
            && ran.out.is_empty()
            && ran.errors.starts_with("error[")
            && ran.errors.contains("a.spell:")
            && !ran.errors.contains("command:");
        assert!(ran.status == 0 || is_turned_down, "{}{}", ran.out, ran.errors);
    }
}

#[test]
fn many_small_hooks_do_not_add_up_to_a_runaway() {
    for script in [
        "let s = \"x\"; for n in 0..13 { s += s; } for n in 0..100 { say(s); }",
        "let a = [0]; for n in 0..14 { a = a + a; } for n in 0..150 { let b = a; }",
    ] {
        let folder = Folder::with(&[("a.spell", &library(&format!("hook every 1 s {{ {script} }}"), "1 year"))]);
        ran(
            folder.limited("ulimit -v 4000000; ulimit -t 20", "run a.spell"),
            "cast X rolled 10\nwait 1 year\nexpect refused\nexpect clock == 0 s",
        )
        .ok();
    }
}
