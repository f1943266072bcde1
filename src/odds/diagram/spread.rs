//! A list or a total that is kept as its items, each with the condition on which it counts.
//!
//! "Those who resisted" can be 2^n lists, but it is n conditions. It is made one diagram only for code that needs it
//! whole.

use super::{Diagrams, Found, Node, apply};
use crate::base::value::{Arithmetic, Value};
use crate::engine::Outcome;
use crate::odds::budget::over_budget;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::rc::Rc;

/// Making a list whole is given up past this many new nodes, since it then doubles with each item.
const WHOLE_LIST: usize = 150_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::odds) enum Gather {
    List,
    /// A sum of whole numbers.
    Total,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::odds) struct Spread {
    pub gather: Gather,
    /// [`Node::EMPTY`] where it is its items. Elsewhere, what it is instead: `none`, unset or a fault.
    pub shell: Node,
    /// Each item, and whether it counts.
    pub items: Vec<(Node, Node)>,
}

#[derive(Default)]
pub(in crate::odds) struct Spreads {
    all: IndexSet<Rc<Spread>, FxBuildHasher>,
    made_whole: FxHashMap<Node, Node>,
}

impl Spreads {
    pub fn get(&self, node: Node) -> Option<&Rc<Spread>> {
        node.is_spread().then(|| &self.all[node.number()])
    }

    /// Anything but a spread is its own.
    pub fn shell(&self, node: Node) -> Node {
        self.get(node).map_or(node, |spread| spread.shell)
    }

    pub(super) fn example(&self, node: Node) -> Node {
        if self.get(node).is_some_and(|spread| spread.gather == Gather::List) { Node::EMPTY } else { Node::NONE }
    }
}

fn is_shell(leaf: Node) -> bool {
    leaf.may_fail() || matches!(leaf, Node::UNSET | Node::NONE)
}

/// One order of which each list is a part, if there is one.
fn common_order(mut lists: Vec<Vec<Value>>) -> Option<Vec<Value>> {
    lists.sort_by_key(|list| std::cmp::Reverse(list.len()));
    let mut order: Vec<Value> = Vec::new();
    for list in lists {
        let mut next = 0;
        for item in list {
            match order.iter().position(|known| *known == item) {
                Some(at) if at < next => return None,
                Some(at) => next = at,
                None => order.insert(next, item),
            }
            next += 1;
        }
    }
    Some(order)
}

impl Diagrams {
    pub fn spread(&mut self, mut spread: Spread) -> Outcome<Node> {
        self.budget.spend(4 + spread.items.len())?;
        spread.items.retain(|&(_, counts)| counts != Node::NO);
        let is_known = |&(item, counts): &(Node, Node)| item.is_leaf() && counts == Node::YES;
        if spread.items.iter().all(is_known) {
            return self.join(&spread);
        }
        let fault = if spread.shell.may_fail() { Node::FAULT } else { 0 };
        Ok(Node(Node::SPREAD | fault | self.spreads.all.insert_full(Rc::new(spread)).0 as u32))
    }

    /// A spread as one diagram. Anything else stays as it is.
    #[inline]
    pub fn whole(&mut self, node: Node) -> Outcome<Node> {
        let Some(spread) = self.spreads.get(node).cloned() else { return Ok(node) };
        if let Some(&known) = self.spreads.made_whole.get(&node) {
            return Ok(known);
        }
        self.join(&spread).inspect(|&whole| _ = self.spreads.made_whole.insert(node, whole))
    }

    /// The same, with `instead` where it is unset.
    pub fn where_unset(&mut self, node: Node, instead: Node) -> Outcome<Node> {
        let shell = self.spreads.shell(node);
        let shell = self.map(&[shell], |_, leaf| if leaf[0] == Node::UNSET { instead } else { leaf[0] })?;
        match self.spreads.get(node) {
            Some(spread) => self.spread(Spread { shell, ..Spread::clone(spread) }),
            None => Ok(shell),
        }
    }

    fn join(&mut self, spread: &Spread) -> Outcome<Node> {
        let joined = match spread.gather {
            Gather::List => self.join_list(&spread.items)?,
            Gather::Total => {
                let zero = self.leaves.of_whole(0);
                self.fold(&spread.items, zero, |a, b| Arithmetic::Add.apply(a, b).ok())?
            }
        };
        self.in_shell(spread.shell, joined)
    }

    /// `inside` where the shell stands for its items.
    pub fn in_shell(&mut self, shell: Node, inside: Node) -> Outcome<Node> {
        let is_items = self.is(shell, Node::EMPTY)?;
        self.choose(is_items, inside, shell)
    }

    fn join_list(&mut self, items: &[(Node, Node)]) -> Outcome<Node> {
        let before = self.size();
        let mut list = Node::EMPTY;
        for &(item, counts) in items.iter().rev() {
            let longer = self.map(&[item, list], |leaves, pair| {
                let rest = leaves.items(pair[1]);
                leaves.of(Value::list(std::iter::once(leaves.value(pair[0])).chain(rest)))
            })?;
            self.budget.spend(items.len())?;
            list = self.choose(counts, longer, list)?;
            if self.size() - before > WHOLE_LIST {
                return Err(over_budget());
            }
        }
        Ok(list)
    }

    /// Combines the amounts among the items. It starts from the last, whose rolls lie deepest: each step then finds
    /// nearly all that it needs among the steps before, and a count of n items takes n^2 and not n^3.
    pub fn fold(
        &mut self,
        items: &[(Node, Node)],
        start: Node,
        combine: impl Fn(&Value, &Value) -> Option<Value>,
    ) -> Outcome<Node> {
        let mut settle = |own: &mut Self, pair: &[Node]| {
            let &[item, rest] = pair else { return Ok(None) };
            let leaves = &mut own.leaves;
            if item.is_leaf() && leaves.value(item).amount().is_none() {
                return Ok(Some(rest));
            }
            if !(item.is_leaf() && rest.is_leaf()) {
                return Ok(None);
            }
            // An overflow is left to play, which can say where it is.
            let combined = combine(&leaves.value(item), &leaves.value(rest)).ok_or_else(over_budget)?;
            Outcome::Ok(Some(leaves.of(combined)))
        };
        let mut found = Found::default();
        let mut total = start;
        for &(item, counts) in items.iter().rev() {
            let item = self.choose(counts, item, Node::NONE)?;
            total = apply(self, &mut found, &[item, total], &mut settle)?;
        }
        Ok(total)
    }

    /// What a loop over it would go through. `None` if its lists have no order in common.
    pub fn as_list(&mut self, node: Node) -> Outcome<Option<Rc<Spread>>> {
        if let Some(spread) = self.spreads.get(node) {
            return Ok(Some(spread.clone()).filter(|spread| spread.gather == Gather::List));
        }
        let shell = self.map(&[node], |_, leaf| if is_shell(leaf[0]) { leaf[0] } else { Node::EMPTY })?;
        let mut items = Vec::new();
        if node.is_leaf() {
            items.extend(self.leaves.items(node).into_iter().map(|item| (self.leaves.of(item), Node::YES)));
        } else {
            let lists: Vec<_> = self.leaves_of(node).into_iter().map(|leaf| self.leaves.items(leaf)).collect();
            self.budget.spend(lists.iter().map(|list| list.len().pow(2)).sum())?;
            let Some(order) = common_order(lists) else { return Ok(None) };
            for item in order {
                let has =
                    self.map(&[node], |leaves, list| Node::flag(leaves.value(list[0]).items().contains(&item)))?;
                items.push((self.leaves.of(item), has));
            }
        }
        self.budget.spend(items.len())?;
        Ok(Some(Rc::new(Spread { gather: Gather::List, shell, items })))
    }

    pub fn as_total(&mut self, node: Node) -> Outcome<Option<Rc<Spread>>> {
        if let Some(spread) = self.spreads.get(node) {
            return Ok(Some(spread.clone()).filter(|spread| spread.gather == Gather::Total));
        }
        if !self.leaves_of(node).into_iter().all(|leaf| is_shell(leaf) || self.leaves.whole(leaf).is_some()) {
            return Ok(None);
        }
        let shell = self.map(&[node], |_, leaf| if is_shell(leaf[0]) { leaf[0] } else { Node::EMPTY })?;
        Ok(Some(Rc::new(Spread { gather: Gather::Total, shell, items: vec![(node, Node::YES)] })))
    }

    /// Whether it is a list on every path where it is anything.
    pub fn is_list(&self, node: Node) -> bool {
        match self.spreads.get(node) {
            Some(spread) => spread.gather == Gather::List,
            None => {
                let is_list = |leaf| is_shell(leaf) || matches!(self.leaves.value(leaf), Value::List(_));
                self.leaves_of(node).into_iter().all(is_list)
            }
        }
    }

    fn is_of_records(&self, node: Node) -> bool {
        let example = self.leaves.listed(self.example(node)).and_then(|stored| stored.plain());
        matches!(example, Some(Value::List(items)) if items[0].record().is_some())
    }

    /// [`Self::choose`] for values that may be spreads. Lists of records become one once both depend on the dice.
    pub fn blend(&mut self, test: Node, yes: Node, no: Node) -> Outcome<Node> {
        if test.is_leaf() || yes == no && !test.may_fail() {
            return self.choose(test, yes, no);
        }
        let known = [yes, no].into_iter().find_map(|node| Some(self.spreads.get(node)?.gather));
        let is_growing = yes.is_fork() && no.is_fork() && (self.is_of_records(yes) || self.is_of_records(no));
        let spreads = match known.or(is_growing.then_some(Gather::List)) {
            Some(Gather::List) if self.is_list(yes) && self.is_list(no) => self.as_list(yes)?.zip(self.as_list(no)?),
            Some(Gather::Total) => self.as_total(yes)?.zip(self.as_total(no)?),
            _ => None,
        };
        let Some((a, b)) = spreads else {
            let [yes, no] = [self.whole(yes)?, self.whole(no)?];
            return self.choose(test, yes, no);
        };
        let shell = self.choose(test, a.shell, b.shell)?;
        let test = self.is(test, Node::YES)?;
        let items = self.align(test, &a.items, &b.items)?;
        self.spread(Spread { gather: a.gather, shell, items })
    }

    /// Pairs off the items that both have, in order. Any other counts only on its own side.
    fn align(&mut self, test: Node, a: &[(Node, Node)], mut b: &[(Node, Node)]) -> Outcome<Vec<(Node, Node)>> {
        let mut items = Vec::new();
        for &(item, counts) in a {
            let mut counts_in_b = Node::NO;
            if let Some(at) = b.iter().position(|&(other, _)| other == item) {
                for &(earlier, counts) in &b[..at] {
                    items.push((earlier, self.choose(test, Node::NO, counts)?));
                }
                counts_in_b = b[at].1;
                b = &b[at + 1..];
            }
            items.push((item, self.choose(test, counts, counts_in_b)?));
        }
        for &(item, counts) in b {
            items.push((item, self.choose(test, Node::NO, counts)?));
        }
        Ok(items)
    }
}
