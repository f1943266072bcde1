//! A game in progress. Nothing here reads a command or words an answer.

mod conversation;
mod error;
pub(crate) mod form;
mod history;
mod operation;
mod rules;

pub(crate) use conversation::{Asked, Conversation, Last};
pub(crate) use error::GameError;
pub(crate) use history::{Extent, History, Turn};
pub(crate) use operation::{Assignment, Field, Operation};
pub(crate) use rules::HouseRules;

use crate::base::dice::{Generator, Shown};
use crate::base::value::{RecordId, Word};
use crate::compile::command::People;
use crate::engine::Answers;
use crate::engine::{Call, Engine, Fault, Frame, Kept, Machine, Outcome, Run, State, Undone, WORLD, world};
use crate::ir::{KindId, Program, SystemId};
use crate::library::{Library, Rulebook, Rules};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// The rulebook, the state and the dice. Play changes them only through [`Game::transact`] and [`Game::perform`].
pub(crate) struct Game {
    library: Library,
    house_rules: HouseRules,
    rulebook: Arc<Rulebook>,
    machine: Machine,
    /// Where each name was last found. It is only a hint, checked at each use, so nothing has to keep it right.
    roster: RefCell<FxHashMap<Word, RecordId>>,
    /// Changes whenever what was resolved against this game may have gone. No two games share one.
    epoch: u64,
}

/// What a transaction has for its dice and decisions, before the generator and the defaults.
#[derive(Default)]
pub(crate) struct Supplies {
    pub rolls: Vec<Shown>,
    /// An action brings its own.
    pub answers: Answers,
    /// A decision with no answer stops it.
    pub asks: bool,
}

/// A transaction that went through.
pub(crate) struct Committed<T> {
    pub result: T,
    pub extent: Extent,
    pub unused_rolls: Vec<Shown>,
}

fn next_epoch() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Game {
    pub fn new(library: &Library, seed: u64) -> Self {
        let rulebook = library.default_rulebook();
        let house_rules = HouseRules::new(library.default_rules().clone(), library.needed_rules());
        Self::under(library, house_rules, rulebook.start.clone(), rulebook, seed)
    }

    pub fn under(library: &Library, house_rules: HouseRules, state: State, rulebook: Arc<Rulebook>, seed: u64) -> Self {
        let mut machine = Machine::default();
        machine.state = state;
        machine.dice.generator = Generator::new(seed);
        Self {
            library: library.clone(),
            house_rules,
            rulebook,
            machine,
            roster: RefCell::default(),
            epoch: next_epoch(),
        }
    }

    /// The same table, with the last action's values but no past.
    pub fn copy(&self) -> Self {
        let mut copy = Self {
            library: self.library.clone(),
            house_rules: self.house_rules.clone(),
            rulebook: self.rulebook.clone(),
            machine: self.machine.copy(),
            roster: RefCell::default(),
            epoch: next_epoch(),
        };
        copy.machine.frame = Frame { opened: 0, ..self.machine.frame.clone() };
        copy
    }

    pub fn into_state(self) -> State {
        self.machine.state
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    #[inline]
    pub fn engine(&self) -> &Engine {
        &self.rulebook.engine
    }

    #[inline]
    pub fn program(&self) -> &Program {
        &self.rulebook.engine.program
    }

    #[inline]
    pub fn state(&self) -> &State {
        &self.machine.state
    }

    /// The table before play.
    pub fn start(&self) -> &State {
        &self.rulebook.start
    }

    /// The last action's values.
    #[inline]
    pub fn frame(&self) -> &Frame {
        &self.machine.frame
    }

    pub fn replace_frame(&mut self, frame: Frame) -> Frame {
        std::mem::replace(&mut self.machine.frame, frame)
    }

    #[inline]
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn seed(&self) -> u64 {
        self.machine.dice.generator.seed()
    }

    pub fn interrupt(&self) -> Arc<AtomicBool> {
        self.machine.interrupt.clone()
    }

    pub fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.machine.interrupt = flag;
    }

    /// The one who was chosen, or the only one there is.
    pub fn actor(&self) -> Option<RecordId> {
        let chosen = self.state().value(WORLD, world::ACTOR).record();
        let mut present = self.state().present();
        chosen.or_else(|| present.next().filter(|_| present.next().is_none()))
    }

    pub fn acting(&self) -> Outcome<RecordId> {
        let anyone = || self.state().present().next().map(|first| self.state()[first].name.clone());
        self.actor().ok_or_else(|| GameError::NoActor { anyone: anyone() }.mistake())
    }

    pub fn system_of(&self, record: RecordId) -> SystemId {
        self.program()[self.state()[record].kind].system
    }

    /// The actor's system, or else all of them.
    pub fn systems_in_play(&self) -> impl Iterator<Item = SystemId> + Clone + use<> {
        let own = self.actor().map(|actor| self.system_of(actor));
        let all = (0..self.program().systems.len() as u32).map(SystemId);
        all.filter(move |&system| own.is_none_or(|own| own == system))
    }

    /// The actor's system, or else the first.
    pub fn system(&self) -> Outcome<SystemId> {
        self.systems_in_play().next().ok_or_else(|| GameError::NoSystem.mistake())
    }

    pub fn house_rules(&self) -> &HouseRules {
        &self.house_rules
    }

    /// `gurps with skill_costs`, as it would be typed.
    pub fn rules_title(&self, system: SystemId) -> String {
        rules::title(self.program()[system].name, &self.house_rules.on[system.0 as usize])
    }

    pub fn switch_rules(&mut self, rules: Rules) -> Outcome<()> {
        if rules != self.house_rules.on {
            let first = |problems: Vec<_>| {
                problems.into_iter().next().map_or_else(|| GameError::UnusableRules.refused(), Fault::refused)
            };
            self.rulebook = self.library.rulebook(&rules).map_err(first)?;
            self.house_rules.on = rules;
            self.epoch = next_epoch();
        }
        Ok(())
    }

    /// Takes up the house rules that the state asks for.
    pub fn follow_chosen_rules(&mut self) -> Outcome<()> {
        self.switch_rules(self.house_rules.asked_by(self.state(), self.program(), &self.library))
    }

    /// Keeps on the house rules that the library needs now, and not only those that it needed at first.
    pub fn adopt_needed_rules(&mut self) {
        self.house_rules.needed = self.library.needed_rules();
    }

    /// A run over the last action's values.
    #[inline]
    pub fn run(&mut self) -> Run<'_> {
        Run::new(&self.rulebook.engine, &mut self.machine)
    }

    /// Reads in a frame of its own, so that the last action's values stay.
    pub fn read<T>(&mut self, work: impl FnOnce(&mut Run) -> Outcome<T>) -> Outcome<T> {
        self.run().nested(Frame::default(), work)
    }

    /// The same for `odds`, which starts many runs.
    pub fn explore<T>(&mut self, work: impl FnOnce(&Engine, &mut Machine) -> Outcome<T>) -> Outcome<T> {
        let frame = self.replace_frame(Frame::default());
        let outcome = work(&self.rulebook.engine, &mut self.machine);
        self.machine.frame = frame;
        outcome
    }

    /// Runs `work` in a fresh frame, which becomes the last action's only if all goes well.
    pub fn in_new_frame<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let earlier = self.replace_frame(Frame::default());
        work(self).inspect_err(|_| self.machine.frame = earlier)
    }

    /// Whatever `work` does to the state and the house rules is taken back. That is far cheaper than a copy.
    pub fn what_if<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.state().mark();
        let rules = self.house_rules.on.clone();
        let rulebook = self.rulebook.clone();
        let epoch = self.epoch;
        let result = work(self);
        self.machine.state.roll_back(mark);
        self.house_rules.on = rules;
        self.rulebook = rulebook;
        self.epoch = epoch;
        result
    }

    /// `work` happens whole, with notes for a receipt, or it changes nothing: not even the dice.
    pub fn transact<T>(
        &mut self,
        Supplies { rolls, answers, asks }: Supplies,
        work: impl FnOnce(&mut Run) -> Outcome<T>,
    ) -> Outcome<Committed<T>> {
        let mut extent = self.extent_from_here();
        self.machine.dice.supply(rolls);
        self.machine.decisions.start(&answers);
        self.machine.decisions.is_asking = asks;
        self.machine.notes = Some(Vec::new());
        let outcome = self.run().transaction(work);
        self.machine.notes = None;
        self.machine.decisions.is_asking = false;
        let unused_rolls = self.machine.dice.take_unused();
        let result = outcome?;
        self.machine.state.compact(extent.mark);
        extent.dice_after = self.machine.dice.generator.position();
        Ok(Committed { result, extent, unused_rolls })
    }

    /// An action as a transaction, with no notes.
    #[inline]
    pub fn perform(&mut self, call: &Call, kept: &mut Kept) -> Outcome<Extent> {
        let mut extent = self.extent_from_here();
        self.run().transaction(|run| kept.perform(run, call))?;
        kept.note_performed(&mut self.run(), call);
        extent.dice_after = self.machine.dice.generator.position();
        Ok(extent)
    }

    /// A saved turn: `work` writes what it changed, and the dice end where they did.
    pub fn replay<T>(&mut self, dice_after: u64, work: impl FnOnce(Run) -> T) -> Committed<T> {
        let extent = Extent { dice_after, ..self.extent_from_here() };
        let result = work(self.run());
        self.machine.dice.generator.seek(dice_after);
        Committed { result, extent, unused_rolls: Vec::new() }
    }

    #[inline]
    fn extent_from_here(&self) -> Extent {
        let dice = self.machine.dice.generator.position();
        Extent { mark: self.state().mark(), dice_before: dice, dice_after: dice }
    }

    /// The dice go back too, so that undoing is no reroll.
    fn undo(&mut self, extent: Extent) -> Undone {
        self.machine.dice.generator.seek(extent.dice_before);
        self.epoch = next_epoch();
        self.machine.state.undo(extent.mark)
    }

    fn redo(&mut self, extent: Extent, undone: Undone) {
        self.machine.state.redo(undone);
        self.machine.dice.generator.seek(extent.dice_after);
    }
}

impl People for Game {
    fn named(&self, name: Word) -> Option<(RecordId, KindId)> {
        let state = self.state();
        let mut roster = self.roster.borrow_mut();
        let still_fits = |id: &RecordId| state.is_character(*id) && state[*id].key == name && state.is_present(*id);
        let hinted = roster.get(&name).copied().filter(still_fits);
        let found = hinted.or_else(|| state.present().find(|&id| state[id].key == name))?;
        roster.insert(name, found);
        Some((found, state[found].kind))
    }

    fn actor(&self) -> Option<(RecordId, KindId)> {
        Game::actor(self).map(|actor| (actor, self.state()[actor].kind))
    }

    fn names(&self) -> Vec<String> {
        self.state().present().map(|character| self.state()[character].name.to_string()).collect()
    }
}
