//! `when CONDITION`: edge detection over the journal.
//!
//! No flag is stored. A condition has turned true if it holds now, and did not in the state as it was when conditions
//! were last looked at. That is done after each event, step and command, and only if something that they read changed.

use super::handlers::Handling;
use super::reactions::Reaction;
use super::{Eval, Fault, LimitError, Outcome, Read, Run, State, WORLD};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::{RecordId, Value};
use crate::ir::{Formula, Program, Trigger, slot};

pub(super) fn notice(run: &mut Run) -> Outcome<()> {
    if run.machine.is_reacting {
        return Ok(());
    }
    run.state().log(|| Read::Unnoticed);
    for _ in 0..limits::CHAIN {
        let now = run.state().journal.len();
        let since = std::mem::replace(&mut run.machine.watched_to, now).min(now);
        let turned = turned_true(run, since)?;
        if turned.is_empty() {
            return Ok(());
        }
        for watch in turned {
            // An earlier reaction may have undone it.
            if watch.holds(run)? {
                watch.reaction.run(run, &[])?;
            }
        }
    }
    Err(Fault::failed(Problem::of(LimitError::Chain)))
}

struct Watch<'a> {
    reaction: Reaction<'a>,
    condition: &'a Formula,
}

impl Watch<'_> {
    fn holds(&self, eval: &mut Eval) -> Outcome<bool> {
        let Reaction { holder, handler, .. } = self.reaction;
        eval.in_frame(self.reaction.frame(eval), |eval| {
            let holds = eval.with_this(Value::Record(holder), |eval| eval.holds(self.condition));
            holds.map_err(|fault| Handling(handler).blame(eval, fault))
        })
    }
}

/// Whether some condition may read a place.
pub(crate) fn is_watched(program: &Program, state: &State, record: RecordId, slot: usize) -> bool {
    if record == WORLD {
        return program.listening.looks_afar;
    }
    let field = &program[program[state[record].kind].slots[slot]];
    field.is_watched || program.listening.looks_afar && !field.is_writable()
}

fn turned_true<'a>(eval: &mut Eval<'a>, since: usize) -> Outcome<Vec<Watch<'a>>> {
    let mut turned = Vec::new();
    for holder in concerned(eval, since)? {
        for handler in eval.handlers_of(holder) {
            let Trigger::Becomes(condition) = &handler.trigger else { continue };
            let targets: Vec<Option<RecordId>> = match condition.expr.is_aimed() {
                true => eval.state().value(holder, slot::SUBJECTS).records().map(Some).collect(),
                false => vec![None],
            };
            for target in targets {
                let watch = Watch { reaction: Reaction { holder, handler, target }, condition };
                if watch.holds(eval)? && !eval.as_of(since, |eval| watch.holds(eval))? {
                    turned.push(watch);
                }
            }
        }
    }
    Ok(turned)
}

/// The records whose conditions may have changed, the oldest first.
fn concerned(eval: &mut Eval, since: usize) -> Outcome<Vec<RecordId>> {
    let program = eval.program();
    let state = eval.state();
    let changes =
        state.journal[since..].iter().filter(|change| is_watched(program, state, change.record, change.slot as usize));
    let mut records: Vec<RecordId> = changes.map(|change| change.record).collect();
    if program.listening.looks_afar && !records.is_empty() {
        let heads = program.system_ids().map(|system| system.scene()).chain(state.present());
        records = heads.flat_map(|head| eval.family(head)).collect();
    }
    records.retain(|&record| state.is_present(record) && state.is_present(state.head_of(record)));
    records.sort();
    records.dedup();
    eval.spend(4 * records.len())?;
    Ok(records)
}
