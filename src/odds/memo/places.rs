//! Which fields vary, and which of those matter.
//!
//! Every field is taken for a constant until something writes it. What was learned from it as a constant is then
//! forgotten. A field that varies is part of the state only once something has read it for more than to change it.

use super::registers::Register;
use super::task::{FrameId, TaskId};
use crate::base::value::RecordId;
use crate::engine::WORLD;
use crate::odds::diagram::Node;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::odds) struct Place {
    pub record: RecordId,
    pub slot: usize,
}

impl Place {
    /// Stand for what the state keeps besides its fields, so that those who read it can be found.
    pub(super) const ROSTER: Self = Self { record: WORLD, slot: usize::MAX };
    pub(super) const TEMPORARIES: Self = Self { record: WORLD, slot: usize::MAX - 1 };
}

/// As of when a field is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum When {
    Opened,
    Noticed,
    Now,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reader {
    Task(TaskId),
    /// The values of an action that were found to be constant.
    Frame(FrameId),
}

#[derive(Clone)]
pub(in crate::odds) struct Variable {
    pub place: Place,
    pub now: Register,
    /// `None` while every action has found it as the table has it.
    pub opened: Option<Register>,
    /// `None` unless a `when` condition may read it.
    pub noticed: Option<Register>,
    /// What the table has.
    pub start: Node,
    pub need: Need,
}

/// Who reads a field for its value.
#[derive(Clone, Default)]
pub(in crate::odds) struct Need {
    pub by_play: bool,
    pub by_figures: SmallVec<[usize; 2]>,
    /// The steps that have read or written it at all, as [`step_bit`]s.
    steps: u64,
}

/// Late steps share a bit, which only makes them seem to touch more.
fn step_bit(step: usize) -> u64 {
    1 << step.min(63)
}

impl Need {
    pub fn includes(&self, figure: usize) -> bool {
        self.by_play || self.by_figures.contains(&figure)
    }
}

#[derive(Default)]
struct Use {
    variable: Option<usize>,
    /// Those who took it for a constant: as the action found it, and later.
    readers: [SmallVec<[Reader; 2]>; 2],
    /// Until it varies.
    need: Need,
}

#[derive(Default)]
pub(in crate::odds) struct Places {
    uses: FxHashMap<Place, Use>,
    pub variables: Vec<Variable>,
    /// Those that say whether a character is at the table.
    pub(super) presences: Vec<Place>,
    /// How often a variable has been found to be needed.
    pub needs_found: usize,
    /// The step that is being played.
    pub step: usize,
    /// For each register that holds a variable as it is now, the number of that.
    by_register: Vec<Option<usize>>,
}

impl Places {
    pub fn index(&self, place: Place) -> Option<usize> {
        self.uses.get(&place)?.variable
    }

    pub(super) fn add(&mut self, mut variable: Variable) -> usize {
        let used = self.uses.entry(variable.place).or_default();
        used.variable = Some(self.variables.len());
        variable.need = std::mem::take(&mut used.need);
        self.by_register.resize(variable.now.index(), None);
        self.by_register.push(used.variable);
        self.variables.push(variable);
        self.variables.len() - 1
    }

    #[inline]
    pub(super) fn of_register(&self, register: Register) -> Option<usize> {
        *self.by_register.get(register.index())?
    }

    /// A register that holds no field counts as touched.
    #[inline]
    pub fn is_touched(&self, register: Register, step: usize) -> bool {
        self.of_register(register).is_none_or(|index| self.variables[index].need.steps & step_bit(step) != 0)
    }

    fn need(&mut self, place: Place) -> &mut Need {
        let used = self.uses.entry(place).or_default();
        used.variable.map_or(&mut used.need, |index| &mut self.variables[index].need)
    }

    pub(super) fn note_touch(&mut self, place: Place) {
        let bit = step_bit(self.step);
        self.need(place).steps |= bit;
    }

    /// For a place that any step may come to look at, through a list that the state keeps.
    pub(super) fn note_listed(&mut self, place: Place) {
        self.need(place).steps = u64::MAX;
    }

    /// `figure` is the one that reads it, if play does not.
    pub(super) fn note_need(&mut self, place: Place, figure: Option<usize>) {
        let used = self.uses.entry(place).or_default();
        let need = used.variable.map_or(&mut used.need, |index| &mut self.variables[index].need);
        match figure {
            _ if need.by_play => return,
            None => need.by_play = true,
            Some(figure) if need.by_figures.contains(&figure) => return,
            Some(figure) => need.by_figures.push(figure),
        }
        self.needs_found += usize::from(used.variable.is_some());
    }

    pub(super) fn note_constant(&mut self, place: Place, when: When, reader: Reader) {
        let readers = &mut self.uses.entry(place).or_default().readers[usize::from(when != When::Opened)];
        if !readers.contains(&reader) {
            readers.push(reader);
        }
    }

    pub(super) fn take_readers(&mut self, place: Place, when: When) -> SmallVec<[Reader; 2]> {
        let used = self.uses.get_mut(&place);
        used.map(|used| std::mem::take(&mut used.readers[usize::from(when != When::Opened)])).unwrap_or_default()
    }
}
