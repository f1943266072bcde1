//! The endings of a task's paths, as a fact in terms of registers.

use super::Memo;
use super::observe::{Deeds, Ending};
use super::places::{Place, When};
use super::pool::shift;
use super::registers::Register;
use super::task::Fact;
use crate::engine::{Outcome, Stored};
use crate::odds::diagram::{Node, Roll};
use crate::odds::weight::{Merged, Shares, merge};

/// Also says whether any path made records. The engine numbered those from `first_new`.
pub(super) fn of(memo: &mut Memo, endings: Merged<Ending>, first_new: usize, newest: usize) -> Outcome<(Fact, bool)> {
    let mut makes_records = false;
    let mut leaf_of = |memo: &mut Memo, ending| match ending {
        Ending::Leaf(leaf) => Ok(leaf),
        Ending::Did(deeds) => {
            makes_records |= !deeds.records.is_empty();
            writes(memo, *deeds, first_new, newest)
        }
    };
    let is_sure = endings.len() == 1;
    let mut leaves = Merged::default();
    for (ending, weight) in endings {
        let leaf = leaf_of(memo, ending)?;
        if is_sure {
            return Ok((Fact::Sure(leaf), makes_records));
        }
        merge(&mut leaves, leaf, weight);
    }
    let Shares { parts, over } = Shares::new(leaves.into_iter().collect()).reduced();
    let (leaves, weights): (Vec<_>, _) = parts.into_iter().unzip();
    let roll = memo.diagrams.add_roll(Roll { weights, all: over });
    Ok((Fact::Chance { roll, leaves: leaves.into() }, makes_records))
}

fn writes(memo: &mut Memo, deeds: Deeds, first_new: usize, newest: usize) -> Outcome<Node> {
    let mut writes = Vec::with_capacity(deeds.fields.len());
    let mut kept_at = first_new;
    if !deeds.records.is_empty() {
        let pooled = memo.machine.state.records.len() - memo.pool.first;
        memo.diagrams.budget.spend(200 * deeds.records.len() + pooled / 4)?;
        kept_at = memo.pool.keep(&mut memo.machine.state, &deeds.records, first_new, newest);
        writes.push((Register::NEWEST, Node::numbered(kept_at + deeds.records.len() - 1)));
    }
    let renumber = shift(first_new, kept_at);
    let renumbered = |stored: Stored| if kept_at == first_new { stored } else { stored.renumbered(&renumber) };
    let fields = deeds.fields.into_iter().map(|field| (field, When::Now));
    for ((place, stored), when) in fields.chain(deeds.noticed.into_iter().map(|field| (field, When::Noticed))) {
        let place = Place { record: renumber(place.record), ..place };
        let stored = renumbered(stored);
        index_temporaries(memo, place, &stored);
        let index = memo.vary(place);
        memo.places.note_touch(place);
        let variable = &memo.places.variables[index];
        let register = if when == When::Now { Some(variable.now) } else { variable.noticed };
        memo.diagrams.budget.spend(stored.size())?;
        writes.extend(register.map(|register| (register, memo.diagrams.leaves.of_stored(stored))));
    }
    for (register, value) in deeds.registers {
        writes.push((register, memo.diagrams.leaves.of_stored(renumbered(Stored::Own(value)))));
    }
    Ok(Node::numbered(memo.writes.insert_full(writes.into()).0))
}

/// The end of a spell looks only where it is known to have changed something.
fn index_temporaries(memo: &mut Memo, place: Place, stored: &Stored) {
    for change in stored.temporaries() {
        if memo.temporaries.insert((change.spell, place)) {
            memo.machine.state.index_changes(place.record, place.slot, stored);
            memo.places.note_listed(place);
            memo.forget_readers(Place::TEMPORARIES, When::Now);
        }
    }
}
