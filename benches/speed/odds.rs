//! Exact odds, from the text of a command to its answer. Each answer must equal icepool's as fractions.

use crate::{best, output, peer_system, python, row};
use serde_json::Value;
use spellwright::{Datum, Distribution, Report, Table};
use std::collections::BTreeMap;

const RULES: [(&str, &str); 5] = [
    ("one cast", "odds price for cost"),
    ("10 casts", "odds 10 times chain for [Caster.fatigue, Caster.hp, Caster.successes]"),
    ("50 casts", "odds 50 times chain for [Caster.fatigue, Caster.hp, Caster.successes]"),
    ("contest", "odds contest for [cost, damage]"),
    ("sweep", "compare price over skill=3..25 over base=1..20 for cost"),
];

/// Ours, and xdy's spelling.
const DICE: [(&str, &str); 5] = [
    ("100d6", "100D6"),
    ("20d10kh10", "20D10 drop lowest 10"),
    ("4dF", "4D[-1, 0, 1]"),
    ("2d6 - 2d6", "2D6 - 2D6"),
    ("30d10 counting 8..10", "30D[0, 0, 0, 0, 0, 0, 0, 1, 1, 1]"),
];

fn fractions(report: &Report) -> BTreeMap<String, String> {
    let of = |at: &[Datum], distribution: &Distribution| {
        let key = |value: &Datum| {
            at.iter()
                .chain([value])
                .map(|figure| figure.to_string().replace(['[', ']', ','], ""))
                .collect::<Vec<_>>()
                .join(" ")
        };
        distribution.outcomes.iter().map(|(value, chance)| (key(value), chance.fraction())).collect::<Vec<_>>()
    };
    match report {
        Report::Odds(odds) if odds.trials.is_none() => of(&[], &odds.distributions[0]).into_iter().collect(),
        Report::Comparison(sweep) => {
            sweep.rows.iter().flat_map(|row| of(&row.at, &row.results[0].measures[0])).collect()
        }
        other => panic!("no exact odds in {other:?}"),
    }
}

pub fn odds() {
    let peer =
        |name, runs| serde_json::from_str::<Value>(&output(&python(), &["benches/peers/odds.py", name, runs])).unwrap();
    let (system, dyce, icepool) = (peer_system(), peer("dyce", "7"), peer("icepool", "1"));
    let ours = |name: &str, command: &str| {
        let expected: BTreeMap<String, String> = serde_json::from_value(icepool[name]["odds"].clone()).unwrap();
        assert!(
            fractions(&Table::new(&system, 1).command(command).unwrap()) == expected,
            "{name} differs from icepool"
        );
        best(|| Table::new(&system, 1), |table| table.command(command).unwrap())
    };
    for (name, command) in RULES {
        row(name, ours(name, command), "dyce", dyce[name]["seconds"].as_f64().unwrap());
    }
    let run = |command| {
        best(
            || (),
            |()| {
                output(
                    env!("CARGO_BIN_EXE_spellwright"),
                    &["run", "benches/gurps.spell", "-c", "set Aldric.fatigue=60", "-c", command],
                )
            },
        )
    };
    row(
        "50 casts of `gurps` with `skill_costs`, through the binary",
        run("odds 50 times cast Spark"),
        "dyce, on the small rule",
        dyce["50 casts"]["seconds"].as_f64().unwrap(),
    );
    for (name, theirs) in DICE {
        let xdy = |_: &mut ()| {
            xdy::Evaluator::new(xdy::compile(theirs).unwrap())
                .plan_distribution([])
                .unwrap()
                .build(xdy::Budget::UNLIMITED, &xdy::Unobserved)
                .unwrap()
        };
        row(&format!("`{name}`"), ours(name, &format!("odds roll {name}")), "xdy", best(|| (), xdy));
    }
}
