//! Each limit, with an input of any size against it. The tests try the quick ones, and the benchmark all.

use spellwright::limits::*;

pub struct Case {
    pub limit: &'static str,
    /// A file, and a command to run on it. With no command the file is a spreadsheet to import.
    input: fn(usize) -> (String, String),
    /// A size that is allowed, and one that is not.
    pub sizes: [usize; 2],
    /// What the program says of the second.
    pub says: &'static str,
    /// Whether a debug build gets through the first in about a second.
    pub is_quick: bool,
}

impl Case {
    /// Writes the input of one size, and returns the program's arguments.
    pub fn set_up(&self, folder: &std::path::Path, size: usize) -> Vec<String> {
        let (text, command) = (self.input)(size);
        let arguments = match command.as_str() {
            "" => vec!["import", "a.csv", "--system", "gurps", "--force", "-o", "out.spell"],
            command => vec!["run", "a.spell", "-c", command],
        };
        std::fs::write(folder.join(arguments[1]), text).unwrap();
        arguments.into_iter().map(String::from).collect()
    }
}

const PEOPLE: &str = "creature \"Wolf\" {}\ncharacter \"Ada\" { st: 9999; magery: 1; knows \"A\": 12 }";

fn typing(command: String) -> (String, String) {
    (format!("use gurps\nspell \"A\" {{ cost: 1 }}\n{PEOPLE}"), command)
}

fn casting(entries: String) -> (String, String) {
    (format!("use gurps\nspell \"A\" {{\n{entries}\n}}\n{PEOPLE}"), "cast A rolled 9".into())
}

fn hook(script: String) -> (String, String) {
    casting(format!("cost: 1\nhook success {{ {script} }}"))
}

/// A system with one action, `go`.
fn going(members: String) -> (String, String) {
    (
        format!("system s {{\ncharacter {{ n: whole = 0 }}\naction go {{\n{members}\n}}\n}}\ncharacter \"Ada\" {{}}"),
        "go".into(),
    )
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// As many lines as fit in `bytes`, with some room to spare.
fn filling(bytes: usize, line: impl Fn(usize) -> String) -> String {
    lines((bytes - 200) / (line(0).len() + 1), line)
}

const fn case(
    limit: &'static str,
    sizes: [usize; 2],
    says: &'static str,
    input: fn(usize) -> (String, String),
) -> Case {
    Case { limit, input, sizes, says, is_quick: true }
}

const fn slow(case: Case) -> Case {
    Case { is_quick: false, ..case }
}

const PROSE: &str = "The caster names a thing, and for a while it answers to that name and to no other, \
    whoever calls it and however far away they stand from it.";

pub const CASES: [Case; 29] = [
    slow(case("SOURCE_BYTES", [SOURCE_BYTES, 10 * SOURCE_BYTES], "32 MB", |bytes| {
        let spell = |n| {
            format!("spell \"S{n:07}\" {{\n  description: \"{PROSE}\"\n  cost: 2\n  time: 2 s\n  duration: 1 min\n}}")
        };
        (format!("use gurps\n{}", filling(bytes, spell)), "roll d6".into())
    })),
    slow(case("IMPORT_BYTES", [IMPORT_BYTES, 10 * IMPORT_BYTES], "64 MB", |bytes| {
        let row = |n| format!("S{n:07},2,2 sec,1 min,\"{PROSE}\",\"{}\"", PROSE.repeat(3));
        (format!("Name,Cost,Time,Duration,Description,skip\n{}", filling(bytes, row)), String::new())
    })),
    case("NESTING", [NESTING - 1, 1_000_000], "64", |depth| {
        casting(format!("cost: {}1{}", "(".repeat(depth), ")".repeat(depth)))
    }),
    case("TERMS", [TERMS, 100_000], "2000", |terms| casting(format!("cost: {}", vec!["radius"; terms].join(" + ")))),
    case("RULE_DEPTH", [RULE_DEPTH / 6 - 1, 10_000], "2500", |rules| {
        going(format!("r0 = 1\n{}show r{rules}", lines(rules, |n| format!("r{} = r{n} + 1", n + 1))))
    }),
    slow(case("STATEMENTS", [18, 60], "1000000", |depth| {
        let procedures = lines(depth, |n| format!("procedure p{} {{ p{n}; p{n} }}", n + 1));
        going(format!("procedure p0 {{ caster.n += 1 }}\n{procedures}step all {{ p{depth} }}"))
    })),
    case("DICE", [DICE as usize, 1 << 40], "10000", |dice| typing(format!("roll {dice}d6"))),
    case("SIDES", [SIDES as usize, 1 << 40], "1000000", |sides| typing(format!("roll 10000d{sides}"))),
    case("EXPLOSIONS", [EXPLOSIONS as usize, 1 << 40], "100", |depth| {
        typing(format!("roll 10000d2! up to {depth} times"))
    }),
    case("REROLLS", [REROLLS / 1000, SIDES as usize], "1000000", |sides| {
        typing(format!("roll 1000d{sides}rr<{sides}"))
    }),
    case("DICE_NESTING", [DICE_NESTING, 60], "16", |depth| {
        typing(format!("show {}1d6{}", "max(1, ".repeat(depth), ")".repeat(depth)))
    }),
    case("LIST_ITEMS", [LIST_ITEMS - 1, 1 << 40], "100000", |items| {
        typing(format!("show count(each n in 1..{items})"))
    }),
    case("TEXT_BYTES", [16, 60], "65536", |times| {
        let texts = lines(times, |n| format!("t{} = \"{{t{n}}}{{t{n}}}\"", n + 1));
        going(format!("t0 = \"x\"\n{texts}step telling {{ say \"{{t{times}}}\" }}"))
    }),
    slow(case("WORK", [WORK as usize / 11, 1 << 40], "50000000", |times| {
        going(format!("step counting {{ repeat {times} times {{ caster.n += 1 }} }}"))
    })),
    case("CHAIN", [CHAIN - 1, 1_000], "32", |records| {
        let system = "system s {
            character { record link { when ended { end first(owner.link) } } }
            action go { step linking { repeat COUNT times { start caster.link }; end first(caster.link) } }
        }
        character \"Ada\" {}";
        (system.replace("COUNT", &records.to_string()), "go".into())
    }),
    case("CREATURES", [CREATURES, 1 << 40], "10000", |count| typing(format!("add {count} Wolf"))),
    case("HOOK_OPERATIONS", [HOOK_OPERATIONS as usize * 9 / 10, 1 << 40], "1000000", |times| {
        hook(format!("for n in 0..{times} {{}}"))
    }),
    case("HOOK_BYTES", [HOOK_BYTES / 8192 / 8, 100_000], "64 MB", |copies| {
        hook(format!("let s = \"x\"; for n in 0..13 {{ s += s; }} for n in 0..{copies} {{ let t = s + \"y\"; }}"))
    }),
    case("HOOK_TEXT", [14, 60], "16384", |times| hook(format!("let s = \"x\"; for n in 0..{times} {{ s += s; }}"))),
    case("HOOK_LITERAL", [HOOK_LITERAL - 2, 10_000], "512", |bytes| hook(format!("say(\"{}\");", "x".repeat(bytes)))),
    case("HOOK_ITEMS", [14, 60], "20000", |times| hook(format!("let a = [0]; for n in 0..{times} {{ a = a + a; }}"))),
    case("HOOK_CALLS", [HOOK_CALLS - 1, 1 << 40], "16", |depth| {
        hook(format!("fn f(n) {{ if n > 0 {{ f(n - 1) }} }} f({depth});"))
    }),
    case("HOOK_SUMMONS", [HOOK_SUMMONS, 1 << 40], "1000", |count| {
        hook(format!("for n in 0..{count} {{ summon(\"Wolf\"); }}"))
    }),
    slow(case("SPREAD_WORK", [SIDES as usize, 0], "SAMPLED", |sides| {
        typing(if sides > 0 { format!("odds roll d{sides}") } else { "odds roll 100d1000000".into() })
    })),
    slow(case("ODDS_WORK", [5, 50], "SAMPLED", |people| {
        let system = going("step all { for one in characters { one.n += 2d6 } }".into()).0;
        (
            format!("{system}\n{}", lines(people - 1, |n| format!("character \"C{n}\" {{}}"))),
            "as Ada\nodds go for characters.n".into(),
        )
    })),
    slow(case("PLAYS", [PLAYS, 1 << 40], "100000", |times| typing(format!("odds {times} times cast A")))),
    slow(case("SIMULATED_PLAYS", [SIMULATED_PLAYS, 1 << 50], "1000000000", |trials| {
        typing(format!("simulate {trials} trials of cast A"))
    })),
    slow(case("SWEEP", [SWEEP, 1 << 40], "10000", |points| {
        typing(format!("compare cast A over modifier=1..{points}"))
    })),
    slow(case("ADVICE", [ADVICE.isqrt(), 1_000], "300000", |most| {
        let options = format!("option a: whole 1..{most} = 1\noption b: whole 1..{most} = 1");
        (going(format!("{options}\ntotal = a + b\nprefer highest total")).0, "advise go".into())
    })),
];
