//! The values that an action comes to before its dice, kept from one performance to the next.
//!
//! They hold while the fields that they read do. A field that has changed once is likely to again, so nothing that reads
//! it is kept after that.

use super::watch::{Read, take_reads};
use super::{Call, Frame, Outcome, Run, Stored};
use crate::base::value::{RecordId, Value};
use crate::ir::RuleId;
use rustc_hash::{FxHashMap, FxHashSet};

type Place = (RecordId, usize);

/// The fields that a value rests on. `None` if it rests on more than can be checked.
type Grounds = Option<FxHashSet<Place>>;

#[derive(Debug, Default)]
pub(crate) struct Kept {
    /// By the slot of their cells.
    values: Vec<(usize, Value)>,
    fields: Vec<(Place, Stored)>,
    changeable: FxHashSet<Place>,
    performances: usize,
}

impl Kept {
    /// What is done only once is not worth learning.
    const LEARNED_AFTER: usize = 2;

    /// As [`Run::perform`].
    #[inline]
    pub fn perform(&mut self, run: &mut Run, call: &Call) -> Outcome<()> {
        self.drop_if_stale(run);
        run.open(call);
        for (slot, value) in &self.values {
            run.machine.frame.cells[*slot] = Some(value.clone());
        }
        run.carry_out(call)
    }

    #[inline]
    fn drop_if_stale(&mut self, run: &Run) {
        let has_changed = |((record, slot), was): &&(Place, Stored)| run.state().stored(*record, *slot) != was;
        if self.fields.iter().any(|field| has_changed(&field)) {
            self.changeable.extend(self.fields.iter().filter(has_changed).map(|(place, _)| *place));
            self.values.clear();
            self.fields.clear();
            self.performances = Self::LEARNED_AFTER - 1;
        }
    }

    /// After a performance that went through, whose frame shows which values are worth having.
    #[inline]
    pub fn note_performed(&mut self, run: &mut Run, call: &Call) {
        self.performances = self.performances.saturating_add(1);
        // The targets of a call about a record are that record's, and so may change unseen.
        if self.performances == Self::LEARNED_AFTER && call.subject.is_none() {
            self.learn(run, call);
        }
    }

    #[cold]
    fn learn(&mut self, run: &mut Run, call: &Call) {
        let program = run.program();
        let performed = std::mem::take(&mut run.machine.frame);
        let is_used = |cell: &&RuleId| performed.cells[program[**cell].slot].is_some();
        let used: Vec<RuleId> = program[call.action].cells.iter().filter(is_used).copied().collect();
        let (log, opened) = watched(run, call, &used);
        let Frame { watched_cells, .. } = std::mem::replace(&mut run.machine.frame, performed);

        let mut places = FxHashSet::default();
        let grounds = self.grounds(run, log, opened);
        for cell in used {
            let slot = program[cell].slot;
            if let (Some(Some(own)), Some(Ok(value))) = (grounds.get(&cell), &watched_cells[slot]) {
                places.extend(own);
                self.values.push((slot, value.clone()));
            }
        }
        let as_it_is = |(record, slot): Place| ((record, slot), run.state().stored(record, slot).clone());
        self.fields = places.into_iter().map(as_it_is).collect();
    }

    fn grounds(&self, run: &Run, log: Vec<Read>, opened: usize) -> FxHashMap<RuleId, Grounds> {
        let mut all = FxHashMap::<RuleId, Grounds>::default();
        let mut entered: Vec<(RuleId, Grounds)> = Vec::new();
        for read in log {
            let more = match read {
                Read::Entered(rule) => {
                    entered.push((rule, (!run.program()[rule].rolls_default).then(FxHashSet::default)));
                    continue;
                }
                Read::Left(value) => {
                    let Some((rule, own)) = entered.pop() else { continue };
                    all.entry(rule).or_insert(own.filter(|_| value.is_ok())).clone()
                }
                Read::Cell(rule) => all.get(&rule).cloned().flatten(),
                Read::Field { record, slot, as_of }
                    if as_of <= opened && !self.changeable.contains(&(record, slot)) =>
                {
                    Some(FxHashSet::from_iter([(record, slot)]))
                }
                _ => None,
            };
            if let Some((_, own)) = entered.last_mut() {
                *own = own.take().zip(more).map(|(own, more)| &own | &more);
            }
        }
        all
    }
}

/// Works out some cells in a new frame. Gives what that read, and the length of the journal when the frame was opened.
fn watched(run: &mut Run, call: &Call, cells: &[RuleId]) -> (Vec<Read>, usize) {
    let start = run.state().mark();
    run.open(call);
    let machine = &mut *run.machine;
    machine.frame.watched_cells.resize(machine.frame.cells.len(), None);
    machine.state.advance_journal();
    machine.state.is_watched = true;
    cells.iter().for_each(|&cell| _ = run.cell(cell));
    run.machine.state.is_watched = false;
    run.machine.state.roll_back(start);
    let mut log = Vec::new();
    take_reads(&mut log);
    (log, start.changes)
}
