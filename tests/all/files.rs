//! Files as people really save and type them.

use crate::support::Folder;

const CLEAN: &str = "use gurps\nspell \"Zoë's Ward\" {\n  cost: 3 - 1\n  duration: 2 min\n  damage: 6d * 2\n}\ncharacter \"Ada\" { magery: 1; knows \"Zoë's Ward\": 12 }\n";

fn cast(bytes: &[u8]) -> crate::support::Ran {
    let folder = Folder::with(&[]);
    folder.write("a.spell", bytes);
    folder.run("run a.spell --seed 1", "cast zoe\u{308}’s  ward rolled 9, 20\nexpect energy == 2 and damage == 40 and Ada.running[1].remaining == 120 s")
}

#[test]
fn ordinary_variations_read_like_a_clean_file() {
    let edits = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "\n\n  \n"),
        ("use", "\u{FEFF}use"),
        (" ", "\t"),
        (" ", "\u{A0}"),
        (" - ", " − "),
        (" - ", " – "),
        ("2 min", "2min"),
        ("2 min", "2 Minutes"),
        ("2 min", "1 min 60 s"),
        ("cost", "Cost"),
        ("spell", "SPELL"),
        ("ë", "e\u{308}"),
        ("'", "’"),
        ("\"Ada\"", "“Ada”"),
        ("6d * 2", "6dx2"),
        ("6d * 2", "6d×2"),
        ("\" {\n", "\"\n{\n"),
    ];
    for (from, to) in edits {
        let ran = cast(CLEAN.replace(from, to).as_bytes());
        assert_eq!(ran.status, 0, "{to:?}\n{}", ran.errors);
    }
    for encode in [u16::to_le_bytes, u16::to_be_bytes] {
        cast(&format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(encode).collect::<Vec<u8>>()).ok();
    }
}

#[test]
fn what_is_ambiguous_is_named() {
    cast(&CLEAN.chars().map(|letter| letter as u8).collect::<Vec<u8>>()).fails_with("line 2 is not UTF-8");
    cast(CLEAN.replace("3 - 1", "1,500").as_bytes()).fails_with("write `1500` for one number");
    cast(CLEAN.replace("2 min", "1,5 min").as_bytes()).fails_with("write `1.5 min`");
}

#[test]
fn a_spell_in_two_files_points_at_both() {
    let light = "use gurps\nspell \"Light\" { cost: 1 }";
    let folder = Folder::with(&[("book/a.spell", light), ("book/deep/b.spell", &light.replace('1', "2"))]);
    ["a.spell:2:7", "b.spell:2:7"].iter().for_each(|place| folder.run("check book", "").fails_with(place));
    folder.run("check book/a.spell book/./a.spell", "").ok();
}

#[test]
fn files_that_disagree_on_the_rules_are_reported() {
    let folder = Folder::with(&[
        ("a.spell", "rules gurps with skill_costs"),
        ("b.spell", "rules gurps with margin_costs"),
        ("c.spell", "use gurps with power_pools"),
    ]);
    let ran = folder.run("run a.spell b.spell c.spell", "rules gurps");
    assert!(
        ran.errors.contains("rules_disagree") && ran.out.contains("Playing gurps with power_pools"),
        "{}{}",
        ran.errors,
        ran.out
    );
}

#[cfg(unix)]
#[test]
fn a_script_must_lie_inside_the_library() {
    let folder = Folder::with(&[("outside.rhai", "fn f() {}"), ("book/lib/inside.rhai", "fn f() {}")]);
    std::os::unix::fs::symlink(folder.path("outside.rhai"), folder.path("book/link.rhai")).unwrap();
    std::os::unix::fs::symlink(folder.path("book"), folder.path("book/itself")).unwrap();
    let check = |script: &str| {
        folder.write("book/a.spell", format!("use gurps\nscript \"{script}\""));
        folder.run("check book", "")
    };
    check("lib/inside.rhai").ok();
    for script in [
        "../outside.rhai",
        "link.rhai",
        "../book/lib/inside.rhai",
        "a.spell",
        &folder.path("outside.rhai").to_string_lossy(),
    ] {
        check(script).fails_with("inside the library's folder");
    }
}

#[test]
fn commands_may_end_with_any_line_end() {
    let folder = Folder::with(&[("a.spell", CLEAN)]);
    let said = ["\n", "\r\n", "\r"]
        .map(|end| folder.run("run a.spell --seed 1", &["roll 3d6", "wait 1 min", ""].join(end)).ok());
    assert!(said[0].contains("0:01:00") && said.iter().all(|text| *text == said[0]), "{said:?}");
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let folder = Folder::with(&[]);
    let output = folder.command("run -c help").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(1), ""));
}

/// Root may write anywhere, so the folder is one that the system keeps read-only for everyone.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let folder = Folder::with(&[("a.spell", CLEAN), ("a.csv", "Name,Cost\nGlow,1")]);
    folder.run("run a.spell --campaign /proc/a.campaign", "roll d6").fails_with("cannot use /proc/a.campaign");
    folder.run("run a.spell", "log to /proc/a.md").fails_with("cannot write /proc/a.md");
    folder.run("export a.spell -o /proc/a.md", "").fails_with("cannot write /proc/a.md");
    folder.run("import a.csv --system gurps -o /proc/a.spell", "").fails_with("cannot write /proc/a.spell");
    folder.run("new /proc/book", "").fails_with("cannot make /proc/book");
}
