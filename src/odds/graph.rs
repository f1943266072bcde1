//! The states between plays, cut down to what can still matter. The ways on from each are found once.
//!
//! A field that nothing has read is left out on trust. If something reads it after all, the graph is out of date, and
//! a new one is made. That costs little, since the tasks remember what they did.

use super::budget::over_budget;
use super::course::{Course, Stage};
use super::diagram::{Found, Node, Nodes, apply, chances};
use super::memo::{Memo, Register, Values, Variable};
use super::player::Player;
use super::weight::Shares;
use crate::engine::{Fault, Outcome};
use dashu_int::UBig;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The registers that differ from the table's own, in order.
pub(super) type State = [(Register, Node)];

/// States, each with a gain.
type Ends = IndexSet<(usize, i64), FxBuildHasher>;
type Entries = smallvec::SmallVec<[(Register, Node); 12]>;

/// Where all runs that meet an error stay, so that its chance can be told.
pub(super) const FAILED: usize = 0;
/// The same for those that never leave a loop.
pub(super) const ENDLESS: usize = 1;

/// What the budget is charged for finding the ways on from a state, besides its tasks; and for keeping a state.
pub(super) const STATE_PRICE: usize = 120;

/// The part of a question that a graph can answer.
#[derive(Clone, Default)]
pub(super) struct Slice {
    /// Those whose fields are kept, besides what play reads.
    pub figures: Vec<usize>,
    pub keeps_every_field: bool,
    /// A count that is in no state. Each edge says what it adds.
    pub tally: Option<u32>,
    /// Counts, each with a value past which it no longer matters how far it goes.
    pub caps: Vec<(u32, i64)>,
    /// From one state.
    pub most_ways: usize,
}

#[derive(Clone)]
pub(super) struct Edge {
    pub to: usize,
    pub gain: i64,
    pub weight: UBig,
}

/// Edges whose gains are spread alike, and do not depend on where they lead.
#[derive(Clone)]
pub(super) struct Bundle {
    pub gains: Vec<(i64, UBig)>,
    pub ends: Vec<(usize, UBig)>,
}

#[derive(Clone)]
pub(super) struct Ways {
    pub edges: Vec<Edge>,
    pub bundles: Vec<Bundle>,
    pub over: UBig,
}

/// Why a graph must be made again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outdated {
    FieldNeeded,
    /// The gains are not whole, or lie too far apart for a row of weights.
    SparseTally,
}

pub(super) struct Graph<'c> {
    course: &'c Course,
    slice: &'c Slice,
    states: IndexSet<Box<State>, FxBuildHasher>,
    /// By stage and state.
    ways: Vec<Vec<Option<Box<Ways>>>>,
    /// By stage, and the part of a state that its step touches: a state whose ways are known, and which has that part.
    models: Vec<FxHashMap<Box<State>, usize>>,
    /// For each variable, whether any play has left it other than the table has it; and whether a state lacks that.
    changed: Vec<bool>,
    dropped: Vec<bool>,
    needs_seen: usize,
    pub outdated: Option<Outdated>,
    pub fault: Option<Box<Fault>>,
    values: Values,
}

/// The live slots that differ from their starts, and whether a loop is over.
pub(super) fn slots_kept(player: &Player, stage: &Stage, values: &Values, entries: &mut Vec<(Register, Node)>) {
    let live = stage.live.iter().map(|&slot| player.slots[slot as usize]);
    let registers = [Register::LEFT_LOOP].into_iter().chain(live);
    let differing = registers.filter(|&register| values[register] != player.memo.registers.default(register));
    entries.extend(differing.map(|register| (register, values[register])));
}

impl<'c> Graph<'c> {
    pub fn new(course: &'c Course, slice: &'c Slice) -> Self {
        let apart = |state: usize| [(Register::LEVELS, Node::numbered(state))].into();
        Self {
            course,
            slice,
            states: [FAILED, ENDLESS].into_iter().map(apart).collect(),
            ways: course.stages.iter().map(|_| Vec::new()).collect(),
            models: vec![FxHashMap::default(); course.stages.len()],
            changed: Vec::new(),
            dropped: Vec::new(),
            needs_seen: usize::MAX,
            outdated: None,
            fault: None,
            values: Values::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn state(&self, state: usize) -> &State {
        &self.states[state]
    }

    pub fn is_in_loop(&self, state: usize) -> bool {
        state > ENDLESS && self.states[state].first().is_none_or(|&(register, _)| register != Register::LEFT_LOOP)
    }

    pub fn has_changed(&self, variable: usize) -> bool {
        self.changed.get(variable) == Some(&true)
    }

    /// Whether it has left out a field that play or a figure reads.
    pub fn lacks(&self, memo: &Memo, figure: usize) -> bool {
        let mut dropped = memo.places.variables.iter().zip(&self.dropped);
        dropped.any(|(variable, &is_dropped)| is_dropped && variable.need.includes(figure))
    }

    pub fn check(&mut self, memo: &Memo) -> Outcome<()> {
        let has_news = std::mem::replace(&mut self.needs_seen, memo.places.needs_found) != memo.places.needs_found;
        if has_news && self.slice.figures.iter().any(|&figure| self.lacks(memo, figure)) {
            self.outdated = Some(Outdated::FieldNeeded);
            return Err(over_budget());
        }
        Ok(())
    }

    fn keeps(&self, variable: &Variable) -> bool {
        let is_wanted = self.slice.keeps_every_field && variable.place.record != crate::engine::WORLD;
        is_wanted || self.slice.figures.iter().any(|&figure| variable.need.includes(figure))
    }

    fn fields_kept(&mut self, memo: &Memo, values: &Values, entries: &mut Vec<(Register, Node)>) {
        let variables = &memo.places.variables;
        self.changed.resize(variables.len(), false);
        self.dropped.resize(variables.len(), false);
        for (index, variable) in variables.iter().enumerate().filter(|(_, own)| values[own.now] != own.start) {
            self.changed[index] = true;
            if self.keeps(variable) {
                entries.push((variable.now, values[variable.now]));
            } else {
                self.dropped[index] = true;
            }
        }
    }

    pub fn start(&mut self, memo: &mut Memo, start: &State) -> usize {
        let mut values = std::mem::take(&mut self.values);
        memo.load(start, &mut values);
        let mut entries = Vec::new();
        self.fields_kept(memo, &values, &mut entries);
        self.values = values;
        self.states.insert_full(entries.into()).0
    }

    pub fn known(&self, stage: usize, state: usize) -> Option<&Ways> {
        self.ways[stage].get(state)?.as_deref()
    }

    pub fn ways(&mut self, player: &mut Player, stage: usize, state: usize) -> Outcome<&mut Ways> {
        if self.known(stage, state).is_none() {
            let is_passed_over = state <= ENDLESS || self.course.stages[stage].is_again && !self.is_in_loop(state);
            let stays = || Ways {
                edges: vec![Edge { to: state, gain: 0, weight: UBig::ONE }],
                bundles: Vec::new(),
                over: UBig::ONE,
            };
            let found = if is_passed_over { stays() } else { self.shared_ways(player, stage, state)? };
            let known = &mut self.ways[stage];
            known.resize_with(known.len().max(state + 1), || None);
            known[state] = Some(Box::new(found));
        }
        self.ways[stage][state].as_deref_mut().ok_or_else(over_budget)
    }

    /// The part of a state that a stage has ever read or written, if that is not all of it. Records that play has made
    /// are kept or dropped by the whole state, so one that has any is not taken apart.
    fn touched_part(&self, memo: &Memo, stage: usize, state: usize) -> Option<Entries> {
        let step = self.course.stages[stage].step;
        let whole = &self.states[state];
        let touched = whole.iter().filter(|&&(register, _)| memo.places.is_touched(register, step));
        let touched: Entries = touched.copied().collect();
        let has_records = whole.last().is_some_and(|&(register, _)| register == Register::NEWEST);
        (touched.len() < whole.len() && !has_records).then_some(touched)
    }

    /// States that differ only in what a step leaves alone go the same ways (the frame rule).
    fn shared_ways(&mut self, player: &mut Player, stage: usize, state: usize) -> Outcome<Ways> {
        if let Some(touched) = self.touched_part(&player.memo, stage, state)
            && let Some(&model) = self.models[stage].get(&touched[..])
            && let Some(ways) = self.known(stage, model).cloned()
        {
            return self.transplanted(&mut player.memo, ways, &touched, [model, state]);
        }
        let ways = self.find_ways(player, stage, state)?;
        if let Some(touched) = self.touched_part(&player.memo, stage, state) {
            self.models[stage].insert(touched[..].into(), state);
        }
        Ok(ways)
    }

    /// A model's ways, with the untouched part of `state` in the place of its own.
    fn transplanted(&mut self, memo: &mut Memo, mut ways: Ways, touched: &State, states: [usize; 2]) -> Outcome<Ways> {
        let untouched = |state: usize| self.states[state].iter().copied().filter(|entry| !touched.contains(entry));
        let [models, own]: [Entries; 2] = states.map(|state| untouched(state).collect());
        memo.diagrams.budget.spend(STATE_PRICE / 4)?;
        let of_bundles = ways.bundles.iter_mut().flat_map(|bundle| &mut bundle.ends).map(|(to, _)| to);
        for to in ways.edges.iter_mut().map(|edge| &mut edge.to).chain(of_bundles).filter(|to| **to > ENDLESS) {
            let mut end = Entries::from_slice(&own);
            self.states[*to].iter().filter(|entry| !models.contains(entry)).for_each(|&entry| end.push(entry));
            end.sort_unstable_by_key(|&(register, _)| (register == Register::NEWEST, register));
            *to = self.number(memo, &end)?;
        }
        Ok(ways)
    }

    fn find_ways(&mut self, player: &mut Player, stage: usize, state: usize) -> Outcome<Ways> {
        let stage = &self.course.stages[stage];
        let mut values = std::mem::take(&mut self.values);
        player.memo.diagrams.budget.spend(STATE_PRICE + player.memo.registers.len() / 8)?;
        player.memo.load(&self.states[state], &mut values);
        let caps = self.slice.caps.iter().map(|&(slot, cap)| (player.slots[slot as usize], cap));
        let caps: Vec<_> = caps.map(|(register, cap)| Cap { register, cap, before: values[register] }).collect();
        let failure = player.turn(stage, &mut values)?;
        self.check(&player.memo)?;

        let mut entries = Vec::new();
        slots_kept(player, stage, &values, &mut entries);
        self.fields_kept(&player.memo, &values, &mut entries);
        self.values = values;
        let tally = self.slice.tally.map(|slot| player.slots[slot as usize]);
        let (ends, shares) = self.ends(&mut player.memo, failure, entries, tally, &caps)?;
        let edge =
            |(leaf, weight): (Node, UBig)| Edge { to: ends[leaf.number()].0, gain: ends[leaf.number()].1, weight };
        Ok(Ways { edges: shares.parts.into_iter().map(edge).collect(), bundles: Vec::new(), over: shares.over })
    }

    /// Each state and gain that the entries can come to together, and the chances of those by number.
    fn ends(
        &mut self,
        memo: &mut Memo,
        failure: Node,
        entries: Vec<(Register, Node)>,
        tally: Option<Register>,
        caps: &[Cap],
    ) -> Outcome<(Ends, Shares<Node>)> {
        let mut nodes = Nodes::from_slice(&[failure]);
        for &(_, node) in entries.iter().filter(|(_, node)| !node.is_leaf()) {
            nodes.push(memo.diagrams.whole(node)?);
        }
        let mut ends = IndexSet::default();
        let mut state = Vec::with_capacity(entries.len() + 1);
        let mut settle = |memo: &mut Memo, nodes: &[Node]| {
            let mut failure = nodes[0];
            if !(failure.is_leaf() && failure.may_fail() || nodes.iter().all(|node| node.is_leaf())) {
                return Ok(None);
            }
            state.clear();
            let mut gain = 0;
            let mut leaves = nodes[1..].iter().copied();
            for &(register, node) in entries.iter().filter(|_| nodes[0] == Node::YES) {
                let mut leaf = if node.is_leaf() { node } else { leaves.next().unwrap_or_default() };
                if let Some(cap) = caps.iter().find(|cap| cap.register == register) {
                    leaf = cap.of(memo, leaf)?;
                }
                match () {
                    _ if Some(register) == tally && leaf.may_fail() => failure = leaf,
                    _ if Some(register) == tally => {
                        let Some(whole) = memo.diagrams.leaves.whole(leaf) else {
                            self.outdated = Some(Outdated::SparseTally);
                            return Err(over_budget());
                        };
                        gain = whole;
                    }
                    _ if leaf != memo.registers.default(register) => state.push((register, leaf)),
                    _ => {}
                }
            }
            let end = match memo.diagrams.leaves.fault(failure) {
                Some(fault) => {
                    self.fault.get_or_insert_with(|| Box::new(fault.clone()));
                    (FAILED, 0)
                }
                None => {
                    memo.tidy(&mut state);
                    (self.number(memo, &state)?, gain)
                }
            };
            let number = ends.insert_full(end).0;
            if number < self.slice.most_ways { Ok(Some(Node::numbered(number))) } else { Err(over_budget()) }
        };
        let joint: Outcome<Node> = apply(memo, &mut Found::default(), &nodes, &mut settle);
        let shares = chances(&mut memo.diagrams, joint?)?.reduced();
        Ok((ends, shares))
    }

    fn number(&mut self, memo: &mut Memo, state: &State) -> Outcome<usize> {
        memo.diagrams.budget.spend(4 + state.len())?;
        if let Some(known) = self.states.get_index_of(state) {
            return Ok(known);
        }
        memo.diagrams.budget.spend(STATE_PRICE / 4 + 2 * state.len())?;
        Ok(self.states.insert_full(state.into()).0)
    }
}

struct Cap {
    register: Register,
    cap: i64,
    before: Node,
}

impl Cap {
    /// A count that falls from its cap might have been anywhere above it.
    fn of(&self, memo: &mut Memo, leaf: Node) -> Outcome<Node> {
        let leaves = &mut memo.diagrams.leaves;
        match leaves.whole(leaf) {
            Some(count) if count >= self.cap => Ok(leaves.of_whole(self.cap)),
            Some(_) if leaves.whole(self.before) == Some(self.cap) => Err(over_budget()),
            _ => Ok(leaf),
        }
    }
}
