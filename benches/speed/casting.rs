//! Casting, simulating and starting up.

use crate::{best, library, output, peer_system, python, row};
use spellwright::{Datum, Library, Table};

const CASTS: usize = 400_000;
const GURPS: &str = include_str!("../gurps.spell");

/// Seconds per cast, and the mean cost.
fn lua(program: &str) -> (f64, f64) {
    let figures: Vec<f64> =
        output(program, &["benches/peers/cast.lua"]).split_whitespace().map(|figure| figure.parse().unwrap()).collect();
    (figures[0] / 1e9, figures[1])
}

/// The peers' cycle of skills and base costs.
fn cycle(action: &str) -> impl Iterator<Item = String> {
    (0..40).map(move |n| format!("{action} skill={} base={}", 10 + n % 8, 1 + n % 5))
}

/// As in Lua, the loop reads each cast's cost and success, and replaces a caster who drops. Returns the mean cost.
fn cast_loop(table: &mut Table) -> f64 {
    let casts: Vec<_> = cycle("cast").map(|command| table.prepare(&command).unwrap()).collect();
    let revive = table.prepare("revive").unwrap();
    table.perform(&casts[0]).unwrap();
    let [cost, succeeds, fatigue] =
        ["cost", "succeeds", "Caster.fatigue"].map(|expression| table.reading(expression).unwrap());
    let (mut spent, mut made) = (0, 0);
    for n in 0..CASTS {
        table.perform(&casts[n % 40]).unwrap();
        spent += if let Ok(Datum::Whole(cost)) = table.read(&cost) { cost } else { 0 };
        made += usize::from(matches!(table.read(&succeeds), Ok(Datum::YesNo(true))));
        if matches!(table.read(&fatigue), Ok(Datum::Whole(0))) {
            table.perform(&revive).unwrap();
        }
        if n % 1000 == 0 {
            table.fold_history();
        }
    }
    std::hint::black_box(made);
    spent as f64 / CASTS as f64
}

/// Seconds for one cast of a shipped-system spell, its caster refreshed each time.
fn gurps_cast(library: &Library, spell: &str) -> f64 {
    let work = |table: &mut Table| {
        let cast = table.prepare(&format!("cast {spell}")).unwrap();
        (0..2000).for_each(|_| table.perform(&cast).unwrap());
    };
    best(|| Table::new(library, 1), work) / 2000.0
}

pub fn casting() {
    let (system, (lua_time, lua_cost), (jit_time, _)) = (peer_system(), lua("lua5.4"), lua("luajit"));
    let cost = cast_loop(&mut Table::new(&system, 1));
    assert!((cost - lua_cost).abs() < 0.02, "the mean cost is {cost}, and Lua's {lua_cost}");
    row("one cast through the library", best(|| Table::new(&system, 1), cast_loop) / CASTS as f64, "Lua 5.4", lua_time);

    let simulate =
        format!("simulate 250000 trials of {} for Caster.fatigue", cycle("grind").collect::<Vec<_>>().join(" then "));
    row(
        "simulation, per cast",
        best(|| Table::new(&system, 1), |table| table.command(&simulate).unwrap()) / 1e7,
        "LuaJIT",
        jit_time,
    );
    let chain = "simulate 1000000 trials of 50 times cast Spark for Aldric.hits";
    let through_binary = best(
        || (),
        |()| {
            output(
                env!("CARGO_BIN_EXE_spellwright"),
                &["run", "benches/gurps.spell", "-c", "set Aldric.fatigue=60", "-c", chain],
            )
        },
    );
    row(
        "simulation of `gurps` with `skill_costs`, per cast, through the binary",
        through_binary / 5e7,
        "LuaJIT",
        jit_time,
    );

    let gurps = library(GURPS);
    let plain = gurps_cast(&gurps, "Spark");
    row("one cast of `gurps` with `skill_costs`", plain, "Lua 5.4, on the small rule", lua_time);
    row("the same with a one-line hook", gurps_cast(&gurps, "Hooked"), "without it", plain);
    let with_receipt =
        best(|| Table::new(&gurps, 1), |table| (0..200).for_each(|_| drop(table.command("cast Spark").unwrap())));
    row("the same as a command, with its receipt", with_receipt / 200.0, "without", plain);
}

pub fn starting() {
    let python = best(|| (), |()| output(&python(), &["-c", "import d20; print(d20.roll('3d6').total)"]));
    let run = |arguments: &[&str]| best(|| (), |()| output(env!("CARGO_BIN_EXE_spellwright"), arguments));
    row(
        "start, load the small rule, cast once",
        run(&["run", "benches/peer.spell", "-c", "cast"]),
        "Python with `d20`",
        python,
    );
    row(
        "start, load `gurps` and its house rules, cast once",
        run(&["run", "tests/cases/published_energy_costs.spell", "-c", "as Aldric", "-c", "cast Shield bonus=1"]),
        "Python with `d20`",
        python,
    );
    row(
        "start the demo's three systems, cast once",
        run(&["run", "-c", "as Aldric", "-c", "cast Shield bonus=1"]),
        "Python with `d20`",
        python,
    );
}
