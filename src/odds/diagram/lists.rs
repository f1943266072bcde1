//! What the language does with lists, for lists that are spread. `None` means that the engine must do it on whole ones.

use super::{Diagrams, Gather, Node, Spread};
use crate::base::value::{Arithmetic, Quantifier, Value};
use crate::engine::Outcome;
use crate::ir::Builtin;

/// `value`, where none of `operands` is a fault.
fn unless_failed(diagrams: &mut Diagrams, operands: &[Node], value: Node) -> Outcome<Node> {
    operands.iter().try_rfold(value, |value, &operand| {
        let faults = diagrams.faults(operand)?;
        diagrams.choose(faults, value, Node::NONE)
    })
}

/// A loop over `source`'s items. Each visit is what its body gives, and whether the filter lets it.
pub(in crate::odds) fn each(
    diagrams: &mut Diagrams,
    quantifier: Quantifier,
    source: Node,
    visits: &[(Node, Node)],
) -> Outcome<Node> {
    let mut result = match quantifier {
        Quantifier::Each => Node::EMPTY,
        Quantifier::First => Node::NONE,
        Quantifier::Any => Node::NO,
        Quantifier::All => Node::YES,
    };
    for &(value, passes) in visits.iter().rev() {
        let visited = match quantifier {
            Quantifier::Each => unless_failed(diagrams, &[value], result)?,
            Quantifier::First => value,
            Quantifier::Any => diagrams.choose(value, Node::YES, result)?,
            Quantifier::All => diagrams.choose(value, result, Node::NO)?,
        };
        result = diagrams.choose(passes, visited, result)?;
    }
    let result = unless_failed(diagrams, &[source], result)?;
    if quantifier != Quantifier::Each {
        return Ok(result);
    }
    let item = |&(value, passes): &(Node, Node)| Ok((value, diagrams.is(passes, Node::YES)?));
    let items = visits.iter().map(item).collect::<Outcome<_>>()?;
    diagrams.spread(Spread { gather: Gather::List, shell: result, items })
}

/// `count`, `sum`, `highest`, `lowest` or `first`.
pub(in crate::odds) fn gather(
    diagrams: &mut Diagrams,
    builtin: Builtin,
    list: Node,
    zero: &Value,
) -> Outcome<Option<Node>> {
    let Some(list) = diagrams.as_list(list)? else { return Ok(None) };
    let add = |a: &Value, b: &Value| Arithmetic::Add.apply(a, b).ok();
    let value = match builtin {
        Builtin::Count => {
            let [zero, one] = [0, 1].map(|whole| diagrams.leaves.of_whole(whole));
            let ones: Vec<_> = list.items.iter().map(|&(_, counts)| (one, counts)).collect();
            diagrams.fold(&ones, zero, add)?
        }
        Builtin::Sum => {
            let zero = diagrams.leaves.of(zero.clone());
            diagrams.fold(&list.items, zero, add)?
        }
        Builtin::Highest | Builtin::Lowest => {
            let operator = if builtin == Builtin::Highest { Arithmetic::Max } else { Arithmetic::Min };
            let extreme =
                |a: &Value, b: &Value| if *b == Value::None { Some(a.clone()) } else { operator.apply(a, b).ok() };
            diagrams.fold(&list.items, Node::NONE, extreme)?
        }
        _ => each(diagrams, Quantifier::First, Node::EMPTY, &list.items)?,
    };
    unless_failed(diagrams, &[list.shell], value).map(Some)
}

fn has(diagrams: &mut Diagrams, items: &[(Node, Node)], wanted: Node) -> Outcome<Node> {
    let is_it = |&(item, counts): &(Node, Node)| {
        let is_same = diagrams
            .map(&[item, wanted], |leaves, pair| Node::flag(leaves.value(pair[0]).same(&leaves.value(pair[1]))));
        Ok((is_same?, counts))
    };
    let visits: Vec<_> = items.iter().map(is_it).collect::<Outcome<_>>()?;
    each(diagrams, Quantifier::Any, Node::EMPTY, &visits)
}

pub(in crate::odds) fn contains(diagrams: &mut Diagrams, list: Node, item: Node) -> Outcome<Option<Node>> {
    let Some(list) = diagrams.as_list(list)? else { return Ok(None) };
    let item = diagrams.whole(item)?;
    let is_there = has(diagrams, &list.items, item)?;
    unless_failed(diagrams, &[item, list.shell], is_there).map(Some)
}

/// One list with another's items added or taken out.
pub(in crate::odds) fn combine(
    diagrams: &mut Diagrams,
    operator: Arithmetic,
    left: Node,
    right: Node,
) -> Outcome<Option<Node>> {
    if !diagrams.is_list(left) {
        return Ok(None);
    }
    let Some((left, right)) = diagrams.as_list(left)?.zip(diagrams.as_list(right)?) else { return Ok(None) };
    if diagrams.leaves_of(left.shell).into_iter().any(|leaf| leaf != Node::EMPTY && !leaf.may_fail()) {
        return Ok(None);
    }
    let mut items = left.items.clone();
    if operator == Arithmetic::Add {
        items.extend(&right.items);
    } else {
        // Of two items that are alike, only one might go.
        let mut records: Vec<_> = items.iter().filter_map(|&(item, _)| diagrams.leaves.value(item).record()).collect();
        records.sort_unstable();
        records.dedup();
        if records.len() < items.len() {
            return Ok(None);
        }
        diagrams.budget.spend(items.len() * right.items.len())?;
        for (item, counts) in &mut items {
            let is_taken = has(diagrams, &right.items, *item)?;
            *counts = diagrams.choose(is_taken, Node::NO, *counts)?;
        }
    }
    let shell = unless_failed(diagrams, &[left.shell, right.shell], Node::EMPTY)?;
    diagrams.spread(Spread { gather: Gather::List, shell, items }).map(Some)
}

/// Puts off an addition, since the total may never be read.
pub(in crate::odds) fn add(diagrams: &mut Diagrams, total: Node, addend: Node) -> Outcome<Option<Node>> {
    let addend = diagrams.whole(addend)?;
    if total.is_fork() && addend.is_leaf() {
        return Ok(None);
    }
    let Some(total) = diagrams.as_total(total)?.filter(|total| total.shell == Node::EMPTY) else { return Ok(None) };
    // A number that is not whole, or is none, might not add up.
    let is_plain = |leaf| diagrams.leaves.whole(leaf).is_some_and(|whole| whole.unsigned_abs() < 1 << 32);
    if !diagrams.leaves_of(addend).into_iter().all(is_plain) {
        return Ok(None);
    }
    let mut total = Spread::clone(&total);
    total.items.push((addend, Node::YES));
    diagrams.spread(total).map(Some)
}

/// Every item that a spread list may have, as one list.
pub(in crate::odds) fn at_most(diagrams: &mut Diagrams, list: Node) -> Option<Node> {
    let list = diagrams.spreads.get(list).filter(|list| list.gather == Gather::List && list.shell == Node::EMPTY)?;
    let items = list.items.iter().map(|&(item, _)| item.is_leaf().then(|| diagrams.leaves.value(item)));
    let items = Value::list(items.collect::<Option<Vec<_>>>()?);
    Some(diagrams.leaves.of(items))
}
