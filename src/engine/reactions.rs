//! Those who wait with `when`: characters, their parts and records, the spells on them, and the scene.

use super::entry::Entry;
use super::handlers::Handling;
use super::{Eval, Focus, Frame, Outcome, Run};
use crate::base::value::{RecordId, Value, Word};
use crate::ir::{Handler, Role, Trigger};

/// One `when` of one record.
#[derive(Clone, Copy)]
pub(super) struct Reaction<'a> {
    pub holder: RecordId,
    pub handler: &'a Handler,
    /// Whom the event reached, or the condition is about.
    pub target: Option<RecordId>,
}

impl Reaction<'_> {
    /// An entry's is that of its spell. Any other holder stands in for the caster.
    pub fn frame(self, eval: &Eval) -> Frame {
        let state = eval.state();
        let frame = match eval.program()[state[self.holder].kind].role {
            Role::Entry => Entry(self.holder).frame(eval),
            _ => Frame { caster: state.head_of(self.holder), opened: state.journal.len(), ..Frame::default() },
        };
        let reached = self.target.map(|target| Value::list([Value::Record(target)]));
        Frame { focus: Focus { reached, ..Focus::default() }, ..frame }
    }

    /// It does nothing if an earlier reaction has ended its holder.
    pub fn run(self, run: &mut Run, values: &[(Word, Value)]) -> Outcome<()> {
        let state = run.state();
        if !state.is_present(self.holder) || !state.is_present(state.head_of(self.holder)) {
            return Ok(());
        }
        if run.is_spell_entry(self.holder) {
            Entry(self.holder).check_not_stalled(run)?;
        }
        let mut frame = self.frame(run);
        frame.focus.event_values = values.to_vec();
        let was_reacting = std::mem::replace(&mut run.machine.is_reacting, true);
        let about = std::mem::replace(&mut run.machine.about, Value::Record(self.holder));
        let react = |run: &mut Run| run.with_this(Value::Record(self.holder), |run| Handling(self.handler).run(run));
        let outcome = run.nested(frame, react);
        run.machine.is_reacting = was_reacting;
        run.machine.about = about;
        outcome
    }
}

/// An event reaches a character, then their parts and records, then the spells on them, and last the scene.
pub(super) fn tell(run: &mut Run, character: RecordId, event: &str, values: &[(Word, Value)]) -> Outcome<()> {
    let mut holders = run.family(character);
    holders.retain(|&record| !run.is_spell_entry(record));
    holders.extend(run.spells_on(&Value::Record(character))?);
    holders.push(run.program()[run.state()[character].kind].system.scene());
    run.spend(holders.len())?;
    for holder in holders {
        let hears = |handler: &&Handler| matches!(handler.trigger, Trigger::Hears(heard) if heard == event);
        for handler in run.handlers_of(holder).filter(hears) {
            Reaction { holder, handler, target: Some(character) }.run(run, values)?;
        }
    }
    Ok(())
}
