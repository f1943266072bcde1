//! The chance of each leaf of a diagram.

use super::{Diagrams, Node};
use crate::engine::Outcome;
use crate::odds::weight::{Shares, lcm};
use dashu_int::UBig;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::cmp::Reverse;

/// Weight flows from the root down. It starts as the product of every level's denominator, so each division is exact.
pub(in crate::odds) fn chances(diagrams: &mut Diagrams, root: Node) -> Outcome<Shares<Node>> {
    if root.is_leaf() {
        return Ok(Shares::certain(root));
    }
    let mut weights = IndexMap::<Node, UBig, FxBuildHasher>::from_iter([(root, UBig::ZERO)]);
    let mut levels = FxHashMap::<u32, UBig>::default();
    let mut forks = Vec::new();
    let mut branches = 0;
    let mut next = 0;
    while let Some((&node, _)) = weights.get_index(next) {
        if let Some(fork) = diagrams.fork_of(node) {
            let over = levels.entry(fork.level).or_insert(UBig::ONE);
            *over = lcm(over, &diagrams.roll(fork.roll).all);
            weights.extend(fork.branches.iter().map(|&branch| (branch, UBig::ZERO)));
            branches += fork.branches.len();
            forks.push((node, next));
        }
        next += 1;
    }
    let over: UBig = levels.into_values().product();
    diagrams.budget.spend(branches * (6 + over.as_words().len() / 4))?;

    // A fork is made after its branches.
    forks.sort_unstable_by_key(|(node, _)| Reverse(node.number()));
    weights[0] = over.clone();
    for (node, index) in forks {
        let Some(fork) = diagrams.fork_of(node) else { continue };
        let roll = diagrams.roll(fork.roll);
        let unit = std::mem::take(&mut weights[index]) / &roll.all;
        for (branch, weight) in fork.branches.iter().zip(&roll.weights) {
            weights[branch] += &unit * weight;
        }
    }
    Ok(Shares { parts: weights.into_iter().filter(|(node, _)| node.is_leaf()).collect(), over })
}
