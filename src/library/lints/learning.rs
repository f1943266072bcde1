//! A character in thought: what they could learn, were they to know one set of spells or another.

use crate::base::source::{Sources, Span};
use crate::base::value::{RecordId, SheetId, Value};
use crate::engine::{Engine, Machine, Run, State, WORLD};
use crate::ir::{Formula, KindId, Need, SystemId, slot};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) type Spells = IndexSet<SheetId, FxBuildHasher>;

pub(crate) struct Student<'a> {
    engine: &'a Engine,
    sources: Sources<'a>,
    machine: Machine,
    character: RecordId,
    kind: KindId,
    slot: usize,
    /// Their part for each spell, real or supposed.
    parts: FxHashMap<SheetId, RecordId>,
    /// What they really know.
    pub own: Spells,
    /// Takes every test that is not about spells as met.
    pub is_gifted: bool,
    /// The answers of tests, by their text.
    answers: FxHashMap<&'a str, bool>,
    is_list_stale: bool,
    /// A test that counts spells has just failed.
    was_too_few: bool,
}

impl<'a> Student<'a> {
    /// With no `character`, someone gifted who knows nothing yet. `None` if nobody learns spells in this system.
    pub fn new(
        engine: &'a Engine,
        sources: Sources<'a>,
        state: &State,
        system: SystemId,
        character: Option<RecordId>,
    ) -> Option<Self> {
        let program = &engine.program;
        let mut machine = Machine::default();
        let (kind, list) = program.learning(system)?;
        machine.state = state.without_history();
        let anyone = Run::new(engine, &mut machine).new_record(program[system].character, "".into(), WORLD, None);
        let mut student = Self {
            engine,
            sources,
            machine,
            character: anyone,
            kind,
            slot: program[list].slot,
            parts: FxHashMap::default(),
            own: Spells::default(),
            is_gifted: true,
            answers: FxHashMap::default(),
            is_list_stale: true,
            was_too_few: false,
        };
        if let Some(character) = character {
            student.turn_to(character);
        }
        Some(student)
    }

    /// Turns to another character at the same table.
    pub fn turn_to(&mut self, character: RecordId) {
        let state = &self.machine.state;
        let parts: Vec<_> = state
            .value(character, self.slot)
            .records()
            .filter_map(|part| Some((state.value(part, slot::SPELL).sheet()?, part)))
            .collect();
        self.own = parts.iter().map(|&(spell, _)| spell).collect();
        self.parts = parts.into_iter().collect();
        self.character = character;
        self.is_gifted = false;
        self.forget_answers();
    }

    /// Where it is written that they know a spell.
    pub fn place_of(&self, spell: SheetId) -> Span {
        let sheet = self.parts.get(&spell).and_then(|&part| self.machine.state[part].sheet);
        sheet.map_or(Span::NOWHERE, |sheet| self.engine.program[sheet].span)
    }

    fn need(&self, spell: SheetId) -> Option<&'a Need> {
        self.engine.program[spell].requires.as_ref().map(|requires| &requires.1)
    }

    /// Must be called when `known` has changed, before tests that count spells are asked again.
    fn forget_answers(&mut self) {
        self.answers.clear();
        self.is_list_stale = true;
    }

    fn passes(&mut self, test: &Formula, counts_spells: bool, known: &Spells) -> bool {
        let text = self.sources.text(test.expr.span);
        if counts_spells && !self.answers.contains_key(text) && std::mem::take(&mut self.is_list_stale) {
            let mut run = Run::new(self.engine, &mut self.machine);
            let mut part = |spell: SheetId| {
                *self.parts.entry(spell).or_insert_with(|| {
                    let part = run.new_record(self.kind, run.program()[spell].name.clone(), self.character, None);
                    run.preset(part, slot::SPELL, Value::Sheet(spell));
                    part
                })
            };
            let list = Value::list(known.iter().map(|&spell| Value::Record(part(spell))));
            run.preset(self.character, self.slot, list);
        }
        *self.answers.entry(text).or_insert_with(|| {
            // What cannot be worked out is not held against anyone.
            Run::new(self.engine, &mut self.machine)
                .with_this(Value::Record(self.character), |run| run.holds(test))
                .unwrap_or(true)
        })
    }

    /// Whether `need` comes out as `wanted`. A name of no spell is reported once elsewhere, and counts as met.
    fn meets(&mut self, need: &Need, known: &Spells, wanted: bool) -> bool {
        match (need, wanted) {
            (Need::All(needs), true) | (Need::Any(needs), false) => {
                needs.iter().all(|need| self.meets(need, known, wanted))
            }
            (Need::All(needs) | Need::Any(needs), _) => needs.iter().any(|need| self.meets(need, known, wanted)),
            (Need::Not(need), _) => stacker::maybe_grow(64 << 10, 4 << 20, || self.meets(need, known, !wanted)),
            (Need::Spell(Some(spell), _), true) => known.contains(spell),
            (Need::Spell(spell, _), _) => spell.is_none_or(|spell| !self.own.contains(&spell)),
            (Need::Test { counts_spells: true, .. }, false) => true,
            (Need::Test { counts_spells: false, .. }, _) if self.is_gifted => true,
            (&Need::Test { ref test, counts_spells }, _) => {
                let is_met = self.passes(test, counts_spells, known) == wanted;
                self.was_too_few |= counts_spells && !is_met;
                is_met
            }
        }
    }

    fn can_learn(&mut self, spell: SheetId, known: &Spells) -> bool {
        self.forget_answers();
        self.need(spell).is_none_or(|need| self.meets(need, known, true))
    }

    /// Where the parts of a spell's requirement that are not met are written.
    pub fn lacks(&mut self, spell: SheetId, known: &Spells) -> Vec<Span> {
        self.forget_answers();
        let mut waiting = Vec::from_iter(self.need(spell).map(|need| (need, true)));
        let mut lacking = Vec::new();
        while let Some((need, wanted)) = waiting.pop() {
            match need {
                _ if self.meets(need, known, wanted) => {}
                Need::All(needs) | Need::Any(needs) => waiting.extend(needs.iter().rev().map(|need| (need, wanted))),
                Need::Not(need) => waiting.push((need, !wanted)),
                Need::Spell(_, span) => lacking.push(*span),
                Need::Test { test, .. } => lacking.push(test.expr.span),
            }
        }
        lacking
    }

    /// `known`, and then all of `wanted` that can be learned, in an order in which they can.
    ///
    /// Forward chaining to a fixed point, in waves. A spell is tried again only when one that it names was just
    /// learned, or when it waits for a count. If C needs B and B needs A, the waves learn A, then B, then C.
    pub fn learn_all(&mut self, mut known: Spells, wanted: &Spells) -> Spells {
        let mut unlocks = FxHashMap::<SheetId, Vec<SheetId>>::default();
        for (spell, need) in wanted.iter().filter_map(|&spell| Some((spell, self.need(spell)?))) {
            for needed in need.spells() {
                unlocks.entry(needed).or_default().push(spell);
            }
        }
        let mut wave: Vec<SheetId> = wanted.iter().copied().collect();
        self.forget_answers();
        while !wave.is_empty() {
            // Learning more undoes nothing, so a test that was passed is not set again.
            self.answers.retain(|_, has_passed| *has_passed);
            self.is_list_stale = true;
            // Any spell may be the one that a count waits for; the rest wait for a spell by name.
            let mut counting = Vec::new();
            wave.retain(|spell| {
                self.was_too_few = false;
                let is_learned =
                    !known.contains(spell) && self.need(*spell).is_none_or(|need| self.meets(need, &known, true));
                if self.was_too_few && !is_learned {
                    counting.push(*spell);
                }
                is_learned
            });
            known.extend(&wave);
            let unlocked = wave.iter().filter_map(|spell| unlocks.get(spell)).flatten();
            wave = unlocked
                .chain(counting.iter().filter(|_| !wave.is_empty()))
                .copied()
                .collect::<Spells>()
                .into_iter()
                .collect();
        }
        known
    }

    /// The spells to learn, in order, with `goal` last.
    ///
    /// It walks back from the goal through the order of `learn_all`. For each spell on the path, a binary search finds
    /// the shortest run of earlier spells that lets it be learned. The last of that run cannot be done without, so it
    /// joins the path, and the search repeats until the spell needs no more.
    pub fn path(&mut self, goal: SheetId, library: &Spells) -> Option<Vec<SheetId>> {
        let order = self.learn_all(self.own.clone(), library);
        let mut path = std::collections::BTreeSet::from([order.get_index_of(&goal)?]);
        let mut next = path.last().copied();
        while let Some(at) = next {
            let mut helpers: Vec<usize> = match self.need(order[at]) {
                Some(need) if !need.counts_spells() => {
                    need.spells().filter_map(|spell| order.get_index_of(&spell)).collect()
                }
                need => need.map_or(0..0, |_| 0..at).collect(),
            };
            helpers.retain(|helper| (self.own.len()..at).contains(helper));
            helpers.sort();
            let counts: Vec<usize> = (0..=helpers.len()).collect();
            loop {
                let chosen: Spells =
                    self.own.iter().copied().chain(path.range(..at).map(|&earlier| order[earlier])).collect();
                let with = |count: usize| {
                    chosen.iter().copied().chain(helpers[..count].iter().map(|&helper| order[helper])).collect()
                };
                if self.can_learn(order[at], &chosen) {
                    break;
                }
                let enough = counts.partition_point(|&count| !self.can_learn(order[at], &with(count)));
                if !enough.checked_sub(1).and_then(|last| helpers.get(last)).is_some_and(|&helper| path.insert(helper))
                {
                    break;
                }
            }
            next = path.range(..at).next_back().copied();
        }
        Some(path.into_iter().map(|at| order[at]).collect())
    }
}
