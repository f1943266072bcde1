//! A value that depends on the dice, as a reduced, ordered decision diagram (Bryant, 1986; Bahar and others, 1993).
//!
//! A fork stands for one roll, and has a branch for each result that the code told apart. Each roll has a level, and
//! levels rise along every path. Equal diagrams are one node, and a fork whose branches agree is left out. So thirty
//! saving throws take thirty forks, and the number that were failed a few hundred, though they can go 2^30 ways.

mod chances;
mod leaves;
pub(super) mod lists;
mod spread;

pub(super) use chances::chances;
pub(super) use leaves::{Leaves, was_refused};
pub(super) use spread::{Gather, Spread, Spreads};

use super::budget::{Budget, over_budget, with_stack};
use crate::engine::{Fault, Outcome};
use dashu_int::UBig;
use indexmap::{Equivalent, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// What the budget is charged for keeping a fork, besides its branches.
const FORK_PRICE: usize = 24;

/// A leaf, a fork or a [`Spread`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Node(u32);

impl Node {
    /// A field that follows its default, or a register with nothing in it.
    pub const UNSET: Self = Self(0);
    pub const NONE: Self = Self(1);
    pub const NO: Self = Self(2);
    pub const YES: Self = Self(3);
    pub const EMPTY: Self = Self(4);
    pub const REFUSED: Self = Self(Self::FAULT);

    const FORK: u32 = 1 << 31;
    const SPREAD: u32 = 1 << 30;
    const FAULT: u32 = 1 << 29;

    /// A leaf that is only a number, for the caller's own use.
    pub fn numbered(number: usize) -> Self {
        Self(number as u32)
    }

    pub fn number(self) -> usize {
        (self.0 % Self::FAULT) as usize
    }

    pub fn flag(yes: bool) -> Self {
        if yes { Self::YES } else { Self::NO }
    }

    pub fn is_leaf(self) -> bool {
        self.0 < Self::SPREAD
    }

    pub fn is_fork(self) -> bool {
        self.0 & Self::FORK != 0
    }

    pub fn is_spread(self) -> bool {
        self.0 & Self::SPREAD != 0
    }

    /// Whether it is a fault on some path.
    pub fn may_fail(self) -> bool {
        self.0 & Self::FAULT != 0
    }
}

/// The weight of each branch of a fork.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Roll {
    pub weights: Vec<UBig>,
    pub all: UBig,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RollId(pub u32);

#[derive(PartialEq, Eq, Hash)]
struct Fork<Branches = SmallVec<[Node; 4]>> {
    level: u32,
    roll: RollId,
    branches: Branches,
}

impl Equivalent<Fork> for Fork<&[Node]> {
    fn equivalent(&self, other: &Fork) -> bool {
        (self.level, self.roll, self.branches) == (other.level, other.roll, &other.branches[..])
    }
}

pub(super) type Nodes = SmallVec<[Node; 4]>;

/// What [`apply`] has found so far, for one function.
#[derive(Default)]
pub(super) struct Found {
    /// Nearly every function is of four diagrams or fewer, which make a key of two words.
    of_few: FxHashMap<(u64, u64), Node>,
    of_many: FxHashMap<Box<[Node]>, Node>,
}

impl Found {
    /// Growing a small table costs more than its room.
    const FIRST_ROOM: usize = 24;

    #[inline]
    fn packed(nodes: &[Node]) -> Option<(u64, u64)> {
        let number = |at: usize| nodes.get(at).map_or(0, |node| u64::from(node.0));
        (nodes.len() <= 4).then(|| (number(0) << 32 | number(1), number(2) << 32 | number(3)))
    }

    #[inline]
    fn get(&self, nodes: &[Node]) -> Option<Node> {
        Self::packed(nodes).map_or_else(|| self.of_many.get(nodes), |key| self.of_few.get(&key)).copied()
    }

    #[inline]
    fn insert(&mut self, nodes: &[Node], result: Node) {
        let Some(key) = Self::packed(nodes) else {
            self.of_many.insert(nodes.into(), result);
            return;
        };
        if self.of_few.is_empty() {
            self.of_few.reserve(Self::FIRST_ROOM);
        }
        self.of_few.insert(key, result);
    }
}

pub(super) struct Diagrams {
    pub leaves: Leaves,
    pub spreads: Spreads,
    pub budget: Budget,
    forks: IndexSet<Fork, FxBuildHasher>,
    /// For each fork, the last level beneath it.
    deepest: Vec<u32>,
    rolls: IndexSet<Roll, FxBuildHasher>,
    chosen: Found,
}

impl AsMut<Self> for Diagrams {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

/// A function of several diagrams, by Shannon expansion on the earliest roll among them. `settle` is asked at each
/// step, and gives the result as soon as it can tell; of leaves alone, it must.
pub(super) fn apply<C: AsMut<Diagrams>, E: From<Box<Fault>>>(
    context: &mut C,
    found: &mut Found,
    nodes: &[Node],
    settle: &mut impl FnMut(&mut C, &[Node]) -> Result<Option<Node>, E>,
) -> Result<Node, E> {
    match settle(context, nodes)? {
        Some(result) => Ok(result),
        None => expand(context, found, nodes, settle),
    }
}

fn expand<C: AsMut<Diagrams>, E: From<Box<Fault>>>(
    context: &mut C,
    found: &mut Found,
    nodes: &[Node],
    settle: &mut impl FnMut(&mut C, &[Node]) -> Result<Option<Node>, E>,
) -> Result<Node, E> {
    let diagrams = context.as_mut();
    let forks = nodes.iter().filter_map(|&node| diagrams.fork_of(node));
    let earliest = forks.min_by_key(|fork| fork.level).ok_or_else(over_budget)?;
    let (level, roll, width) = (earliest.level, earliest.roll, earliest.branches.len());
    diagrams.budget.spend(4 + width * (1 + nodes.len() / 2))?;
    let mut branches = SmallVec::<[Node; 16]>::with_capacity(width);
    let mut beneath = Nodes::from_slice(nodes);
    for branch in 0..width {
        let diagrams = context.as_mut();
        let mut is_new = branch == 0;
        for (own, &node) in beneath.iter_mut().zip(nodes) {
            if let Some(fork) = diagrams.fork_of(node).filter(|fork| fork.level == level) {
                let next = *fork.branches.get(branch).filter(|_| fork.roll == roll).ok_or_else(over_budget)?;
                is_new |= std::mem::replace(own, next) != next;
            }
        }
        let result = if !is_new {
            branches[branch - 1]
        } else if let Some(result) = settle(context, &beneath)?.or_else(|| found.get(&beneath)) {
            result
        } else {
            let result = with_stack(|| expand(context, found, &beneath, settle))?;
            found.insert(&beneath, result);
            result
        };
        branches.push(result);
    }
    Ok(context.as_mut().fork(level, roll, &branches)?)
}

impl Diagrams {
    pub fn new(budget: Budget) -> Self {
        Self {
            leaves: Leaves::default(),
            spreads: Spreads::default(),
            budget,
            forks: IndexSet::default(),
            deepest: Vec::new(),
            rolls: IndexSet::default(),
            chosen: Found::default(),
        }
    }

    /// How many things it holds.
    pub fn size(&self) -> usize {
        self.forks.len() + self.leaves.len() + self.chosen.of_few.len()
    }

    #[inline]
    fn fork_of(&self, node: Node) -> Option<&Fork> {
        node.is_fork().then(|| &self.forks[node.number()])
    }

    pub fn add_roll(&mut self, roll: Roll) -> RollId {
        RollId(self.rolls.insert_full(roll).0 as u32)
    }

    pub fn roll(&self, roll: RollId) -> &Roll {
        &self.rolls[roll.0 as usize]
    }

    /// The last level that it depends on, or 0.
    pub fn deepest(&self, node: Node) -> u32 {
        if node.is_fork() { self.deepest[node.number()] } else { 0 }
    }

    /// `level` comes before that of any branch.
    pub fn fork(&mut self, level: u32, roll: RollId, branches: &[Node]) -> Outcome<Node> {
        if branches.iter().all(|&branch| branch == branches[0]) {
            return Ok(branches[0]);
        }
        let index = match self.forks.get_index_of(&Fork { level, roll, branches }) {
            Some(known) => known,
            None => {
                self.budget.spend(FORK_PRICE + branches.len())?;
                let deepest = branches.iter().map(|&branch| self.deepest(branch)).fold(level, u32::max);
                self.deepest.push(deepest);
                self.forks.insert_full(Fork { level, roll, branches: SmallVec::from_slice(branches) }).0
            }
        };
        let fault = if branches.iter().any(|branch| branch.may_fail()) { Node::FAULT } else { 0 };
        Ok(Node(Node::FORK | fault | index as u32))
    }

    /// A function of the leaves.
    pub fn map(&mut self, nodes: &[Node], of: impl FnMut(&mut Leaves, &[Node]) -> Node) -> Outcome<Node> {
        self.map_with(&mut Found::default(), nodes, of)
    }

    pub fn map_with(
        &mut self,
        found: &mut Found,
        nodes: &[Node],
        mut of: impl FnMut(&mut Leaves, &[Node]) -> Node,
    ) -> Outcome<Node> {
        apply(self, found, nodes, &mut |own: &mut Self, nodes| {
            Ok(nodes.iter().all(|node| node.is_leaf()).then(|| of(&mut own.leaves, nodes)))
        })
    }

    /// `yes` where `test` is yes, `test` itself where that is a fault, and `no` elsewhere.
    pub fn choose(&mut self, test: Node, yes: Node, no: Node) -> Outcome<Node> {
        let mut settle = |_: &mut Self, nodes: &[Node]| {
            Ok(match *nodes {
                [Node::YES, yes, _] => Some(yes),
                [test, _, no] if test.is_leaf() => Some(if test.may_fail() { test } else { no }),
                [test, yes, no] if yes == no && !test.may_fail() => Some(yes),
                _ => None,
            })
        };
        let nodes = [test, yes, no];
        if let Some(result) = settle(self, &nodes)?.or_else(|| self.chosen.get(&nodes)) {
            return Ok(result);
        }
        let mut found = std::mem::take(&mut self.chosen);
        let result: Outcome<Node> = expand(self, &mut found, &nodes, &mut settle);
        self.chosen = found;
        result.inspect(|&result| self.chosen.insert(&nodes, result))
    }

    pub fn and(&mut self, a: Node, b: Node) -> Outcome<Node> {
        self.choose(a, b, Node::NO)
    }

    pub fn not(&mut self, test: Node) -> Outcome<Node> {
        self.choose(test, Node::NO, Node::YES)
    }

    /// Yes where it is `wanted`, and no elsewhere.
    pub fn is(&mut self, node: Node, wanted: Node) -> Outcome<Node> {
        self.map(&[node], |_, leaf| Node::flag(leaf[0] == wanted))
    }

    /// Its faults, and yes elsewhere.
    pub fn faults(&mut self, node: Node) -> Outcome<Node> {
        let node = self.spreads.shell(node);
        apply(self, &mut Found::default(), &[node], &mut |_, nodes| {
            Ok(if nodes[0].may_fail() { Some(nodes[0]).filter(|node| node.is_leaf()) } else { Some(Node::YES) })
        })
    }

    /// Each leaf once, from the first branch to the last.
    pub fn leaves_of(&self, node: Node) -> Vec<Node> {
        if node.is_leaf() {
            return vec![node];
        }
        let mut seen = FxHashSet::default();
        let mut waiting = vec![node];
        let mut leaves = Vec::new();
        while let Some(node) = waiting.pop() {
            match self.fork_of(node) {
                _ if !seen.insert(node) => {}
                Some(fork) => waiting.extend(fork.branches.iter().rev()),
                None => leaves.push(node),
            }
        }
        leaves
    }

    /// A value that it might have. For a spread, that is only one of its type.
    #[inline]
    pub fn example(&self, mut node: Node) -> Node {
        while let Some(fork) = self.fork_of(node) {
            node = fork.branches[0];
        }
        if node.is_spread() { self.spreads.example(node) } else { node }
    }
}
