//! Importing and checking a generated GCS list, against only reading its JSON.

use crate::{best, row};
use serde_json::{Value, json};
use spellwright::Source;
use spellwright::import::{Options, import as import_text};

fn list(spells: usize) -> String {
    let needs = |n: usize| {
        json!({"type": "spell_prereq", "sub_type": "name", "has": true,
            "qualifier": {"compare": "is", "qualifier": format!("spell {n}")}, "quantity": {"compare": "at_least", "qualifier": 1}})
    };
    let spell = |n: usize| {
        let cost = ["3", "2", "1-4", "5", "2/lb", "4", "Varies"][n % 7];
        json!({"id": format!("p{n}"), "name": format!("Spell {n}"), "reference": format!("X{}", n % 200), "tags": ["Made up"],
            "difficulty": "iq/h", "college": [format!("College {}", n % 24)], "power_source": "Arcane", "spell_class": "Regular",
            "casting_cost": cost, "maintenance_cost": "Half", "casting_time": format!("{} sec", 1 + n % 5), "duration": "1 min",
            "prereqs": {"type": "prereq_list", "all": true, "prereqs": [needs(n / 2), needs(n / 3)]}, "points": 1})
    };
    format!("{:#}", json!({"version": 5, "rows": (0..spells).map(spell).collect::<Vec<_>>()}))
}

fn against_reading(work: &str, text: &str) -> f64 {
    let source = Source::new("list.spl", text);
    let ours = best(|| (), |()| import_text(&source, &Options::default()).unwrap());
    row(work, ours, "serde_json, into a Value", best(|| (), |()| serde_json::from_str::<Value>(text).unwrap()));
    ours
}

/// `GCS_LIST` may name a real list to time as well.
pub fn import() {
    let small = against_reading("Import and check 900 spells", &list(900));
    let large = against_reading("Import and check 9,000 spells", &list(9_000));
    row("Import and check 9,000 spells", large, "900 spells, ten times", 10.0 * small);
    if let Ok(path) = std::env::var("GCS_LIST") {
        against_reading("Import and check GCS_LIST", &std::fs::read_to_string(path).unwrap());
    }
}
