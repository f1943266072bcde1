//! `again` takes real dice in order once more. Another answer may change what is rolled, and then they must not be.

use super::Table;
use crate::command::CommandError;
use crate::engine::Outcome;
use crate::game::Game;
use crate::report::{Receipt, Report};

/// What a roll was for.
#[derive(PartialEq)]
struct Purpose {
    name: String,
    about: Option<String>,
}

fn purposes(receipt: &Receipt) -> Vec<Purpose> {
    let of_lines =
        receipt.lines.iter().flat_map(|line| line.rolls.iter().map(|roll| (line.name.replace('_', " "), roll)));
    let mut rolls: Vec<_> = of_lines.chain(receipt.rolls.iter().map(|roll| (roll.reason.clone(), roll))).collect();
    rolls.sort_by_key(|(_, roll)| roll.order);
    rolls.into_iter().map(|(name, roll)| Purpose { name, about: roll.about.clone() }).collect()
}

/// Tries both commands on copies of the game. The first `typed` rolls of each must be for the same things.
pub(super) fn check_real_dice(game: &Game, commands: [&str; 2], typed: usize, has_same_targets: bool) -> Outcome<()> {
    let receipt = |command: &str| match Table::of(game.copy()).run(command) {
        Ok(Report::Receipt(receipt)) => Some(receipt),
        _ => None,
    };
    let [Some(earlier), Some(later)] = commands.map(receipt) else { return Ok(()) };
    if earlier.decisions.is_empty() && later.decisions.is_empty() {
        return Ok(());
    }
    let differ = |(was, is): &(Purpose, Purpose)| if has_same_targets { was != is } else { was.name != is.name };
    let told = |purpose: Purpose| (purpose.name, purpose.about);
    match purposes(&earlier).into_iter().zip(purposes(&later)).take(typed).enumerate().find(|(_, pair)| differ(pair)) {
        Some((before, (was, is))) => {
            Err(CommandError::RollsWouldMove { position: before + 1, was: told(was), is: told(is) }.refused())
        }
        None => Ok(()),
    }
}
