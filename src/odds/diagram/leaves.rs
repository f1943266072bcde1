//! Values and faults by number, so that they compare and hash as cheaply as numbers do.

use super::Node;
use crate::base::problem::Problem;
use crate::base::value::{Measure, Value};
use crate::engine::{Fault, FaultKind, Outcome, RuleError, Stored};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

/// The whole numbers that need no table.
const SMALL: std::ops::Range<i64> = -1024..3072;
const FIRST_SMALL: u32 = 8;
const FIRST_LISTED: u32 = FIRST_SMALL + (SMALL.end - SMALL.start) as u32;

pub(in crate::odds) struct Leaves {
    listed: IndexSet<Stored, FxBuildHasher>,
    /// By all that can be told of them. The first is [`Node::REFUSED`].
    faults: IndexMap<String, Box<Fault>, FxBuildHasher>,
    empty: Value,
}

pub(in crate::odds) fn was_refused() -> Box<Fault> {
    Fault::new(FaultKind::WasRefused, Problem::of(RuleError::OfRefusedAction))
}

impl Default for Leaves {
    fn default() -> Self {
        let faults = IndexMap::from_iter([(String::new(), was_refused())]);
        Self { listed: IndexSet::default(), faults, empty: Value::list([]) }
    }
}

impl Leaves {
    pub fn len(&self) -> usize {
        self.listed.len()
    }

    #[inline]
    pub fn of(&mut self, value: Value) -> Node {
        match value {
            Value::None => Node::NONE,
            Value::YesNo(yes) => Node::flag(yes),
            Value::Amount(amount, Measure::Plain) if let Some(whole) = amount.as_whole() => self.of_whole(whole),
            Value::List(items) if items.is_empty() => Node::EMPTY,
            other => self.list(Stored::Own(other)),
        }
    }

    #[inline]
    pub fn of_whole(&mut self, whole: i64) -> Node {
        if SMALL.contains(&whole) {
            Node(FIRST_SMALL + (whole - SMALL.start) as u32)
        } else {
            self.list(Stored::Own(Value::whole(whole)))
        }
    }

    pub fn of_stored(&mut self, stored: Stored) -> Node {
        match stored {
            Stored::Default => Node::UNSET,
            Stored::Own(value) => self.of(value),
            changed => self.list(changed),
        }
    }

    /// Nothing may catch a halt, so that is no leaf.
    pub fn of_outcome(&mut self, outcome: Outcome<Value>) -> Outcome<Node> {
        match outcome {
            Ok(value) => Ok(self.of(value)),
            Err(fault) if fault.kind == FaultKind::Halted => Err(fault),
            Err(fault) => Ok(self.of_fault(fault)),
        }
    }

    pub fn of_fault(&mut self, fault: Box<Fault>) -> Node {
        if fault.kind == FaultKind::WasRefused {
            return Node::REFUSED;
        }
        let (index, _) = self.faults.insert_full(format!("{fault:?}"), fault);
        Node(Node::FAULT | index as u32)
    }

    fn list(&mut self, stored: Stored) -> Node {
        Node(FIRST_LISTED + self.listed.insert_full(stored).0 as u32)
    }

    /// What a leaf holds, unless it is a plain number, yes, no, `none` or a fault.
    #[inline]
    pub fn listed(&self, leaf: Node) -> Option<&Stored> {
        self.listed.get_index(leaf.0.checked_sub(FIRST_LISTED)? as usize)
    }

    /// The items of a list, or else a value alone.
    pub fn items(&self, leaf: Node) -> Vec<Value> {
        self.value(leaf).items().to_vec()
    }

    /// One of those.
    #[inline]
    pub fn item(&mut self, leaf: Node, at: usize) -> Option<Node> {
        let item = match self.listed(leaf) {
            Some(Stored::Own(value)) => value.items().get(at)?.clone(),
            _ => self.value(leaf).items().get(at)?.clone(),
        };
        Some(self.of(item))
    }

    #[inline]
    pub fn whole(&self, leaf: Node) -> Option<i64> {
        match leaf.0 {
            FIRST_SMALL..FIRST_LISTED => Some(i64::from(leaf.0 - FIRST_SMALL) + SMALL.start),
            _ => self.listed(leaf)?.plain()?.as_whole(),
        }
    }

    /// `none` for what is unset, and for a fault.
    #[inline]
    pub fn value(&self, leaf: Node) -> Value {
        match leaf {
            Node::NO | Node::YES => Value::YesNo(leaf == Node::YES),
            Node::EMPTY => self.empty.clone(),
            Node(FIRST_SMALL..FIRST_LISTED) => Value::whole(i64::from(leaf.0 - FIRST_SMALL) + SMALL.start),
            _ => self.listed(leaf).and_then(Stored::plain).cloned().unwrap_or_default(),
        }
    }

    pub fn stored(&self, leaf: Node) -> Stored {
        match self.listed(leaf) {
            Some(stored) => stored.clone(),
            None if leaf == Node::UNSET => Stored::Default,
            None => Stored::Own(self.value(leaf)),
        }
    }

    pub fn fault(&self, leaf: Node) -> Option<&Fault> {
        self.faults.get_index(leaf.0.checked_sub(Node::FAULT)? as usize).map(|(_, fault)| &**fault)
    }

    pub fn outcome(&self, leaf: Node) -> Outcome<Value> {
        self.fault(leaf).map_or_else(|| Ok(self.value(leaf)), |fault| Err(Box::new(fault.clone())))
    }
}
