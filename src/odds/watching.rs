//! `when` conditions, among diagrams. The engine looks at all that has changed at once, which for many targets would
//! mean every way that they can fall together. So it is shown one record at a time, where that comes to the same.

use super::diagram::Node;
use super::memo::{Memo, Register, TaskId, Values};
use crate::base::value::Value;
use crate::engine::Outcome;
use rustc_hash::FxHashMap;

/// With fewer records, one look is quicker.
const FEWEST_RECORDS: usize = 3;

fn unnoticed(memo: &Memo, values: &Values) -> Vec<usize> {
    let variables = memo.places.variables.iter().enumerate();
    let changed = variables.filter(|(_, own)| own.noticed.is_some_and(|noticed| values[noticed] != values[own.now]));
    changed.map(|(index, _)| index).collect()
}

fn set_unnoticed(memo: &mut Memo, values: &mut Values, variables: &[usize]) {
    let list = Value::list(variables.iter().map(|&index| Value::whole(index as i64)));
    values[Register::UNNOTICED] = memo.diagrams.leaves.of(list);
}

/// For a task that may look at conditions.
#[inline]
pub(super) fn list_unnoticed(memo: &mut Memo, values: &mut Values) {
    if memo.program().listening.has_conditions {
        let variables = unnoticed(memo, values);
        set_unnoticed(memo, values, &variables);
    }
}

pub(super) fn notice(memo: &mut Memo, task: TaskId, values: &mut Values) -> Outcome<Node> {
    let mut variables = unnoticed(memo, values);
    if variables.is_empty() {
        return Ok(Node::YES);
    }
    let record_of = |&index: &usize| memo.places.variables[index].place.record;
    variables.sort_by_key(record_of);
    let records: Vec<&[usize]> = variables.chunk_by(|a, b| record_of(a) == record_of(b)).collect();
    let is_apart = records.len() >= FEWEST_RECORDS && memo.dice.is_none() && !memo.program().listening.looks_afar;
    if is_apart && let Some(outcome) = one_at_a_time(memo, task, values, &records)? {
        return Ok(outcome);
    }
    memo.registers.extend(values);
    set_unnoticed(memo, values, &variables);
    memo.perform(task, values)
}

/// `None`, with nothing changed, if one record's reactions write what another's read or write.
fn one_at_a_time(memo: &mut Memo, task: TaskId, values: &mut Values, records: &[&[usize]]) -> Outcome<Option<Node>> {
    'afresh: loop {
        let variables = memo.places.variables.len();
        let mut trial = values.clone();
        let mut outcome = Node::YES;
        let mut writers = FxHashMap::default();
        let mut readers = Vec::new();
        for (turn, own) in records.iter().enumerate() {
            set_unnoticed(memo, &mut trial, own);
            let Some(touched) = memo.touch(task, &mut trial)? else { continue 'afresh };
            outcome = memo.diagrams.and(outcome, touched.value)?;
            readers.extend(touched.read.iter().chain(&touched.written).map(|&register| (register, turn)));
            writers.extend(touched.written.into_iter().map(|register| (register, turn)));
        }
        // An earlier turn may have read a new variable as a constant.
        if memo.places.variables.len() > variables {
            continue;
        }
        let is_shared = |register: &Register| ![Register::LEVELS, Register::NEWEST].contains(register);
        let clashes = |(register, turn): &(Register, usize)| writers.get(register).is_some_and(|writer| writer != turn);
        if readers.iter().filter(|(register, _)| is_shared(register)).any(clashes) {
            return Ok(None);
        }
        *values = trial;
        return Ok(Some(outcome));
    }
}
