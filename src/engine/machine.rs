//! All that running a program changes: the state, the frame, the source of chance and the registers.

use super::budget::Budget;
use super::chance::{Dice, Rolled};
use super::place::Place;
use super::temporary::Filter;
use super::trace::Trace;
use super::{Call, Decided, Decisions, Outcome, State};
use crate::base::dice::Term;
use crate::base::problem::Problem;
use crate::base::value::{Number, RecordId, SheetId, Value, Word};
use crate::ir::{ActionId, Program, ReasonId, RuleId, slot};

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// `as_of` for reading the state as it is now.
const LIVE: usize = usize::MAX;

/// One action, or one event of a running spell.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub action: Option<ActionId>,
    pub caster: RecordId,
    pub spell: Option<SheetId>,
    pub subject: Option<RecordId>,
    /// The running spell that summons and bonuses belong to.
    pub running: Option<RecordId>,
    pub targets: Value,
    pub focus: Focus,
    pub unasked: bool,
    /// The action's values, each worked out at most once.
    pub cells: Vec<Option<Value>>,
    /// Empty but for `odds`, which keeps here those that may differ from one run to the next.
    pub watched_cells: Vec<Option<Outcome<Value>>>,
    pub typed: Vec<RuleId>,
    pub choices: Vec<(Word, Value)>,
    /// The length of the journal when the action began. Its rules read the state as it was then.
    pub opened: usize,
}

/// What the code that is running is about, within its frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Focus {
    pub is_in_handler: bool,
    /// Those whom the event being handled reaches, if not all the targets.
    pub reached: Option<Value>,
    /// That event's values.
    pub event_values: Vec<(Word, Value)>,
    pub aim: Option<Value>,
    /// The frame's spell, where the handler is not to see it.
    pub hidden_spell: Option<SheetId>,
}

impl Frame {
    pub fn reached(&self) -> &Value {
        self.focus.reached.as_ref().unwrap_or(&self.targets)
    }

    #[inline(always)]
    pub(super) fn is_watched(&self) -> bool {
        !self.watched_cells.is_empty()
    }

    /// Whether a value of the action can be worked out in it just as it stands.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        !self.is_watched() && !self.focus.is_in_handler && self.focus.aim.is_none()
    }

    /// Becomes the frame of a call, reusing its own memory.
    #[inline]
    pub(super) fn open(&mut self, call: &Call, program: &Program, state: &State) {
        self.action = Some(call.action);
        self.caster = call.caster;
        self.spell = call.spell;
        self.subject = call.subject;
        self.running = None;
        self.unasked = call.unasked;
        self.opened = state.journal.len();
        self.targets.clone_from(&call.targets);
        if !(self.choices.is_empty() && call.choices.is_empty()) {
            self.choices.clone_from(&call.choices);
        }
        self.cells.resize_with(program[call.action].cells.len(), || None);
        self.cells.fill_with(|| None);
        self.typed.clear();
        for (option, value) in &call.options {
            self.typed.push(*option);
            self.cells[program[*option].slot] = Some(value.clone());
        }
        if let Some(entry) = call.subject {
            self.spell = state.value(entry, slot::SPELL).sheet();
            if program[call.action].targets.is_none() {
                self.targets = state.value(entry, slot::SUBJECTS).clone();
            }
            self.running = program.is_running_spell(state[entry].kind).then_some(entry);
        }
    }
}

/// Something that a receipt tells, other than a change to a field.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Rolled(Box<Rolled>),
    Decided(Box<Decided>),
    /// With the character whom the code was dealing with, if any.
    Said(String, ReasonId, Option<RecordId>),
    /// An effect speaks of `target`, and none was named.
    NoTarget(ReasonId),
    Started(RecordId),
    Renewed(RecordId, i64),
    Ended {
        entry: RecordId,
        at: Number,
        why: Option<Problem>,
    },
    Joined(RecordId, ReasonId),
    /// A character or a part.
    Left(RecordId),
    Offered(ActionId, RuleId),
}

/// All that a run changes. It owns its parts, so that a hook can be lent the whole of it.
#[derive(Default)]
pub(crate) struct Machine {
    pub state: State,
    pub frame: Frame,
    pub locals: Vec<Value>,
    /// What [`crate::ir::ExprKind::Supplied`] reads.
    pub supplied: Vec<Outcome<Value>>,
    pub dice: Dice,
    pub decisions: Decisions,
    /// The length of the journal when `when` conditions were last looked at.
    pub watched_to: usize,
    /// While a reaction runs, conditions wait.
    pub(super) is_reacting: bool,
    pub(super) is_laying_table: bool,
    /// `None` when nobody will read a receipt.
    pub notes: Option<Vec<Note>>,
    pub interrupt: Arc<AtomicBool>,
    /// Fields are read as if no change were in force on them.
    pub reads_own_values: bool,
    /// The changed fields whose limits are being read.
    pub(super) being_limited: Vec<Place>,
    /// While it is set, only some spells' changes are read.
    pub(super) filter: Option<Box<Filter>>,
    /// Those of the node being traced, so far.
    pub(super) traces: Vec<Trace>,
    pub(super) this: Value,
    pub(super) as_of: usize,
    pub(super) reason: ReasonId,
    /// What a roll made now would be for: the item of a loop, say.
    pub(super) about: Value,
    pub(super) resting: bool,
    pub(super) clock_was_read: bool,
    pub(super) budget: Budget,
}

impl Machine {
    /// Readies the registers for a command, with a fresh budget.
    #[inline]
    pub(super) fn reset(&mut self) {
        self.budget = Budget::default();
        self.as_of = LIVE;
        self.watched_to = self.state.journal.len();
        self.reason = ReasonId::default();
        if self.notes.is_some() {
            self.about = Value::None;
        }
    }

    #[inline]
    pub fn note(&mut self, note: impl FnOnce() -> Note) {
        if let Some(notes) = &mut self.notes {
            notes.push(note());
        }
    }

    #[inline]
    pub(super) fn note_count(&self) -> usize {
        self.notes.as_ref().map_or(0, Vec::len)
    }

    pub(super) fn note_roll(&mut self, term: &Term, faces: Vec<i64>, total: i64) {
        let Some(notes) = &mut self.notes else { return };
        notes.push(Note::Rolled(Box::new(Rolled {
            term: term.clone(),
            drawn: None,
            faces,
            total,
            factor: None,
            bonus: None,
            later_bonus: None,
            kept_among: None,
            reason: self.reason,
            value: None,
            about: self.about.clone(),
            order: self.dice.rolls,
        })));
    }

    /// Says that the rolls after the first `earlier` notes were for a value.
    pub(super) fn credit_rolls(&mut self, earlier: usize, value: RuleId) {
        for note in self.notes.iter_mut().flat_map(|notes| &mut notes[earlier..]) {
            if let Note::Rolled(roll) = note {
                roll.value = Some(value);
            }
        }
    }

    /// Tells the receipt more of the roll that was just made.
    #[inline]
    pub(super) fn amend_last_roll(&mut self, amend: impl FnOnce(&mut Rolled)) {
        if let Some(Note::Rolled(roll)) = self.notes.as_mut().and_then(|notes| notes.last_mut()) {
            amend(roll);
        }
    }

    /// The step or hook that is running.
    #[cfg(feature = "hooks")]
    pub fn reason(&self) -> ReasonId {
        self.reason
    }

    pub fn work_done(&self) -> u64 {
        self.budget.spent
    }

    /// The same table with no history, for another thread.
    pub fn copy(&self) -> Self {
        let state = self.state.without_history();
        let mut copy =
            Self { state, locals: self.locals.clone(), interrupt: self.interrupt.clone(), ..Self::default() };
        copy.dice.generator = self.dice.generator.clone();
        copy
    }
}
