//! Odds by playing every path with typed dice and cards. No two paths are ever merged.

use crate::odds::Chances;
use crate::support::{play, whole};
use dashu_ratio::RBig;
use spellwright::Table;
use std::collections::BTreeMap;

/// Keeps the test quick.
const MOST_FORKS: usize = 600;

/// In a reading, these stand for what the walk has added up.
pub const TOTALS: [&str; 2] = ["sum(doubled)", "completed"];

pub struct Turn {
    pub actor: &'static str,
    pub command: String,
    pub condition: String,
    /// It is passed over unless the turn before it went through.
    pub is_retry: bool,
}

#[derive(Clone)]
struct Path {
    chance: RBig,
    totals: [i64; 2],
    went: bool,
}

/// The chances of `reading` after `turns`, unless the paths are too many. A refused command changes nothing, and the
/// rest go on.
pub fn played_out(table: &mut Table, turns: &[Turn], reading: &str) -> Option<Chances> {
    let mut walk = Walk { table, reading, found: Chances::new(), forks: 0 };
    walk.follow(turns, "", Path { chance: RBig::ONE, totals: [0; 2], went: true });
    (walk.forks <= MOST_FORKS).then_some(walk.found)
}

struct Walk<'a> {
    table: &'a mut Table,
    reading: &'a str,
    found: Chances,
    forks: usize,
}

impl Walk<'_> {
    /// Cards that no deck has make a command say what it rolls or draws next.
    fn probe(&mut self, command: &str, typed: &str, cards: usize) -> Result<(), spellwright::Error> {
        self.table.command(&format!("{command} rolled {typed}[{}]", "unheard ".repeat(cards))).map(drop)
    }

    fn end(&mut self, path: Path) {
        let with_total = |reading: String, (name, total): (&&str, i64)| reading.replace(name, &total.to_string());
        let reading = TOTALS.iter().zip(path.totals).fold(self.reading.to_owned(), with_total);
        let value = self.table.value(&reading).unwrap().to_string();
        *self.found.entry(value).or_default() += path.chance;
    }

    fn follow(&mut self, turns: &[Turn], typed: &str, path: Path) {
        let Some((turn, rest)) = turns.split_first() else { return self.end(path) };
        if turn.is_retry && !path.went || self.table.command(&format!("expect {}", turn.condition)).is_err() {
            return self.follow(rest, "", Path { went: false, ..path });
        }
        if self.table.actor_name() != Some(turn.actor) {
            play(self.table, &format!("as {}", turn.actor));
            self.take(turns, typed, path);
            return play(self.table, "undo");
        }
        self.take(turns, typed, path)
    }

    /// For a first turn that is sure to be played.
    fn take(&mut self, turns: &[Turn], typed: &str, path: Path) {
        let (command, rest) = (&turns[0].command, &turns[1..]);
        let Err(error) = self.probe(command, typed, 1) else {
            let totals = [path.totals[0] + whole(self.table, "doubled"), path.totals[1] + 1];
            self.follow(rest, "", Path { totals, went: true, ..path });
            return play(self.table, "undo");
        };
        let Some(results) = self.next_results(command, typed, &error) else {
            assert!(error.kind.is_refusal(), "{command} rolled {typed}: {error}");
            return self.follow(rest, "", Path { went: false, ..path });
        };
        self.forks += 1;
        if self.forks > MOST_FORKS {
            return;
        }
        let share = &path.chance / RBig::from(results.len());
        let mut ways = BTreeMap::<String, usize>::new();
        for result in results {
            *ways.entry(result).or_default() += 1;
        }
        for (result, count) in ways {
            self.take(turns, &format!("{typed}{result}, "), Path { chance: &share * RBig::from(count), ..path });
        }
    }

    /// The equally likely results of the roll or draw that `error` is about, as they are typed.
    fn next_results(&mut self, command: &str, typed: &str, error: &spellwright::Error) -> Option<Vec<String>> {
        let message = &error.diagnostic.message;
        if let Some((die, _)) = message.split_once(" is rolled here") {
            let sides: usize = die.rsplit_once('d')?.1.parse().unwrap();
            return Some((1..=sides).map(|face| face.to_string()).collect());
        }
        let size = match message.strip_prefix("this draws ") {
            Some(counts) => counts.split_once(',')?.0.parse().unwrap(),
            None if message.contains("left to draw") => 1,
            None => return None,
        };
        let help = self.probe(command, typed, size).unwrap_err().diagnostic.help.unwrap();
        let deck: Vec<&str> = help.strip_prefix("it is drawn from ").unwrap().split(", ").flat_map(copies).collect();
        let hand = |places: u32| {
            let cards = deck.iter().enumerate().filter(|(place, _)| places >> place & 1 == 1);
            format!("[{}]", cards.map(|(_, card)| *card).collect::<Vec<_>>().join(" "))
        };
        Some((0..1_u32 << deck.len()).filter(|places| places.count_ones() as usize == size).map(hand).collect())
    }
}

/// `sun ×2` is two suns.
fn copies(counted: &str) -> Vec<&str> {
    let (card, count) = counted.split_once(" ×").unwrap_or((counted, "1"));
    vec![card; count.parse().unwrap()]
}
