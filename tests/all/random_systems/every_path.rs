//! Odds by playing every path with typed dice and cards. No two paths are ever merged.

use crate::odds::Chances;
use crate::support::play;
use dashu_ratio::RBig;
use spellwright::Table;
use std::collections::BTreeMap;

/// Keeps the test quick.
const MOST_FORKS: usize = 600;

/// The chances of `reading` after `commands`, unless the paths are too many. A refused command changes nothing, and the
/// rest go on.
pub fn played_out(table: &mut Table, commands: &[String], reading: &str) -> Option<Chances> {
    let mut walk = Walk { table, reading, found: Chances::new(), forks: 0 };
    walk.follow(commands, "", RBig::ONE);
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

    fn follow(&mut self, commands: &[String], typed: &str, chance: RBig) {
        let Some((command, rest)) = commands.split_first() else {
            let value = self.table.value(self.reading).unwrap().to_string();
            return *self.found.entry(value).or_default() += chance;
        };
        let Err(error) = self.probe(command, typed, 1) else {
            self.follow(rest, "", chance);
            return play(self.table, "undo");
        };
        let Some(results) = self.next_results(command, typed, &error) else {
            assert!(error.kind.is_refusal(), "{command} rolled {typed}: {error}");
            return self.follow(rest, "", chance);
        };
        self.forks += 1;
        if self.forks > MOST_FORKS {
            return;
        }
        let share = chance / RBig::from(results.len());
        let mut ways = BTreeMap::<String, usize>::new();
        for result in results {
            *ways.entry(result).or_default() += 1;
        }
        for (result, count) in ways {
            self.follow(commands, &format!("{typed}{result}, "), &share * RBig::from(count));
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
